//! Looks at what a simulation's particles do.

use flinders_mesh::{Actor, Birth, Bounds, Pose};
use glam::DVec3;

use crate::job::{Job, non_empty};

/// The least and the greatest of `values`, of which there must be some.
#[track_caller]
pub fn span(values: impl Iterator<Item = f64>) -> (f64, f64) {
    non_empty(values)
        .into_iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), value| (least.min(value), most.max(value)))
}

pub fn placed(actor: &Actor) -> Bounds {
    actor.shape.mesh().transformed(&actor.shape.matrix(&actor.pose)).bounds()
}

pub fn shown(actors: &[Actor]) -> impl Iterator<Item = &Actor> {
    actors.iter().filter(|actor| actor.shown)
}

/// The shown actors of one kind, such as `fragment`.
pub fn of_kind<'a>(actors: &'a [Actor], kind: &'a str) -> impl Iterator<Item = &'a Actor> {
    shown(actors).filter(move |actor| actor.kind == kind)
}

/// How far the shown actors of one frame are from where they are in another, at most.
#[track_caller]
pub fn furthest_move(from: &[Actor], to: &[Actor]) -> f64 {
    let in_both = non_empty(from.iter().zip(to).filter(|(a, b)| a.shown && b.shown));
    let moves = in_both.into_iter().filter(|(a, b)| a.pose != b.pose).map(|(a, b)| {
        a.pose.position.distance(b.pose.position)
            + a.pose.turn_since(&b.pose).length() * placed(a).size() / 2.0
    });
    moves.fold(0.0, f64::max)
}

impl Job {
    /// A simulation with one grain at the origin, at rest, in the group `it`. Its ID is 0.
    pub fn grain(self, settings: &str) -> Self {
        self.add("sim", "simulation", "").add(
            "source",
            "emitter",
            &format!("burst=1; speed=0; group=it; {settings}"),
        )
    }

    /// The last node's mesh as a particle in the group `it`. Its ID is 0.
    pub fn object(self, settings: &str) -> Self {
        let source = format!("mesh={}; group=it; {settings}", self.last);
        self.add("sim", "simulation", "").add("source", "object_to_particle", &source)
    }

    /// The pose of the particle `id` in each frame in which it shows. It must show in some.
    #[track_caller]
    pub fn path_of(&self, id: u64) -> Vec<Pose> {
        let pose_in =
            |actors: &Vec<Actor>| shown(actors).find(|actor| actor.id == id).map(|actor| actor.pose);
        non_empty(self.frames().iter().filter_map(pose_in))
    }

    pub fn place_at(&self, frame: usize) -> DVec3 {
        self.path_of(0)[frame].position
    }

    /// Each birth, with the box of its fragment as it lay on the source. There must be some.
    #[track_caller]
    pub fn born(&self) -> Vec<(Birth, Bounds)> {
        let actors = self.frames().pop().unwrap();
        let bounds = |id: u64| {
            actors
                .iter()
                .find(|actor| actor.kind == "fragment" && actor.id == id)
                .unwrap()
                .shape
                .mesh()
                .bounds()
        };
        non_empty(self.births().into_iter().map(|birth| (birth.clone(), bounds(birth.id))))
    }
}
