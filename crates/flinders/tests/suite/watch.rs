//! Looks at what a simulation's particles do.

use flinders_mesh::{Actor, Birth, Bounds, Pose};
use glam::DVec3;

use crate::job::Job;

pub fn span(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values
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
pub fn furthest_move(from: &[Actor], to: &[Actor]) -> f64 {
    let moves = from.iter().zip(to).filter(|(a, b)| a.shown && b.shown && a.pose != b.pose).map(|(a, b)| {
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

    /// The pose of the particle `id` in each frame in which it shows.
    pub fn path_of(&self, id: u64) -> Vec<Pose> {
        self.frames()
            .iter()
            .filter_map(|actors| shown(actors).find(|actor| actor.id == id).map(|actor| actor.pose))
            .collect()
    }

    pub fn place_at(&self, frame: usize) -> DVec3 {
        self.path_of(0)[frame].position
    }

    /// Each birth, with the box of its fragment as it lay on the source.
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
        self.births().into_iter().map(|birth| (birth.clone(), bounds(birth.id))).collect()
    }
}
