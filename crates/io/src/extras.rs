//! What a piece or a fragment carries into an engine: its mass and other numbers, its neighbours, and its colliders.

use std::sync::Arc;

use flinders_geom::measure::Measures;
use flinders_geom::pieces::{Contact, contacts};
use flinders_geom::{EdgeCounts, Groups, Mass};
use flinders_job::{Context, Result};
use flinders_mesh::{Actor, Assembly, Mesh, Shape, Story};
use flinders_value::Random;
use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::objects::{object_name, objects};
use crate::track::Track;

/// In kilograms a cubic metre: what a piece weighs, as a fragment does by default.
const DENSITY: f64 = 1000.0;

/// Whose importer the colliders are named for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Godot,
    Unreal,
}

/// Gives the convex shapes that stand for a mesh.
type MakeHulls = dyn Fn(&Mesh, &Context) -> Result<Vec<Mesh>> + Send + Sync;

#[derive(Clone)]
pub struct Colliders {
    pub make: Arc<MakeHulls>,
    pub engine: Engine,
}

impl Engine {
    pub(crate) fn collider_name(self, object: &str, index: usize) -> String {
        match self {
            Self::Godot => format!("{object}_{index}-convcolonly"),
            Self::Unreal => format!("UCX_{object}_{index:02}"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Extras {
    mass: Option<f64>,
    parent: Option<f64>,
    birth: Option<f64>,
    random: Option<f64>,
    /// The number of each, and the area shared with it.
    pub neighbours: Vec<(u64, f64)>,
    /// About the object's pivot.
    pub colliders: Vec<Mesh>,
}

/// Those of each object of a file.
pub(crate) type ExtrasByName = FxHashMap<String, Extras>;

impl Extras {
    fn of(number: u64) -> Self {
        Self { random: Some(Random::new(number).named("extras").unit()), ..Self::default() }
    }

    pub fn numbers(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let all =
            [("mass", self.mass), ("parent", self.parent), ("birth", self.birth), ("random", self.random)];
        all.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }
}

/// Tells each of two things that touch of the other. `of` gives a label's name and number.
fn introduce(by_name: &mut ExtrasByName, contacts: &[Contact], of: impl Fn(u32) -> Option<(String, u64)>) {
    for (area, [a, b]) in contacts
        .iter()
        .flat_map(|Contact { pieces: [a, b], area, .. }| [(*area, [*a, *b]), (*area, [*b, *a])])
    {
        if let (Some(own), Some(other)) = (of(a), of(b)) {
            by_name.entry(own.0).or_default().neighbours.push((other.1, area));
        }
    }
}

/// For pieces with these faces and numbers. Finding neighbours is slow, so it is done only `with_neighbours`.
pub(crate) fn of_pieces(
    mesh: &Mesh,
    groups: &Groups,
    numbers: &[i32],
    with_neighbours: bool,
    context: &Context,
) -> Result<ExtrasByName> {
    let of =
        |at: u32| u64::try_from(numbers[at as usize]).ok().map(|number| (format!("piece_{number}"), number));
    let extras = |(at, measures): (usize, Measures)| {
        of(at as u32).map(|(name, number)| {
            (name, Extras { mass: Some(DENSITY * measures.volume.abs()), ..Extras::of(number) })
        })
    };
    let mut by_name = Measures::of_groups(mesh, groups).into_iter().enumerate().filter_map(extras).collect();
    if with_neighbours {
        introduce(&mut by_name, &contacts(mesh, &groups.labels(mesh.face_count()), None, context)?, of);
    }
    Ok(by_name)
}

fn about_pivot(
    colliders: &Colliders,
    mesh: &Mesh,
    pivot: glam::DVec3,
    context: &Context,
) -> Result<Vec<Mesh>> {
    Ok((colliders.make)(mesh, context)?
        .iter()
        .map(|hull| hull.transformed(&DAffine3::from_translation(-pivot)))
        .collect())
}

/// Puts each object's pivot at its centre of mass, and gives it colliders.
pub(crate) fn add_colliders(
    assembly: &mut Assembly,
    colliders: &Colliders,
    by_name: &mut ExtrasByName,
    context: &Context,
) -> Result<()> {
    let (groups, parts) = objects(&assembly.mesh);
    let made = groups.map(|_, faces| {
        let mesh = assembly.mesh.subset(faces.to_vec());
        let centre = Mass::of(&mesh, 0..mesh.face_count(), EdgeCounts::of(&mesh).is_closed()).centre;
        (centre, about_pivot(colliders, &mesh, centre, context))
    });
    assembly.pivots.resize(assembly.mesh.parts.len(), Default::default());
    for ((centre, hulls), part) in made.into_iter().zip(parts).filter(|made| made.1 >= 0) {
        assembly.pivots[part as usize] = centre;
        by_name.entry(object_name(&assembly.mesh, part).to_owned()).or_default().colliders = hulls?;
    }
    Ok(())
}

/// For the fragments among `tracks`. They get neighbours along with `colliders`.
pub(crate) fn of_fragments(
    tracks: &[Track],
    story: &Story,
    colliders: Option<&Colliders>,
    context: &Context,
) -> Result<ExtrasByName> {
    let extras = |birth: &flinders_mesh::Birth| Extras {
        mass: Some(birth.mass),
        parent: Some(birth.parent as f64),
        birth: Some(birth.time),
        ..Extras::of(birth.id)
    };
    let mut by_name: ExtrasByName =
        story.births.iter().map(|birth| (format!("fragment_{}", birth.id), extras(birth))).collect();
    let Some(colliders) = colliders else { return Ok(by_name) };
    let fragments: Vec<_> =
        tracks.iter().map(|track| &track.actor).filter(|actor| actor.kind == Actor::FRAGMENT).collect();
    let hulls: Vec<Vec<Mesh>> = fragments
        .par_iter()
        .map(|actor| about_pivot(colliders, &actor.shape.mesh(), actor.shape.pivot(), context))
        .collect::<Result<_>>()?;
    fragments
        .iter()
        .zip(hulls)
        .for_each(|(actor, hulls)| by_name.entry(actor.name()).or_default().colliders = hulls);
    // The fragments of one break have one set of shapes, and IDs that follow its order.
    let cut_of =
        |actor: &Actor| (Arc::as_ptr(&actor.shape.set), actor.id.wrapping_sub(actor.shape.index as u64));
    for run in fragments.chunk_by(|a, b| cut_of(a) == cut_of(b)) {
        let (Shape { set, .. }, by_index) = (
            &run[0].shape,
            run.iter().map(|actor| (actor.shape.index as u32, actor)).collect::<FxHashMap<_, _>>(),
        );
        let labels = Groups::runs(set.offsets.clone()).labels(set.mesh.face_count());
        introduce(&mut by_name, &contacts(&set.mesh, &labels, None, context)?, |index| {
            by_index.get(&index).map(|actor| (actor.name(), actor.id))
        });
    }
    Ok(by_name)
}
