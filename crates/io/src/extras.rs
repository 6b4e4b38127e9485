//! What a piece or a fragment carries into a game engine besides its faces: its mass and other numbers, its
//! neighbours, and its colliders. glTF calls such data a node's extras.

use std::sync::Arc;

use flinders_geom::measure::Measures;
use flinders_geom::pieces::{Contact, contacts};
use flinders_geom::{EdgeCounts, Groups, Mass};
use flinders_job::{Context, Result};
use flinders_mesh::{Actor, Assembly, Birth, Mesh};
use flinders_value::Random;
use glam::{DAffine3, DVec3};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::objects::{object_name, objects};

/// The mass of the piece that has `face`, and this `volume`.
pub(crate) fn piece_mass(mesh: &Mesh, face: u32, volume: f64) -> f64 {
    mesh.density_of(face as usize).unwrap_or(Mesh::USUAL_DENSITY) * volume.abs()
}

/// The game engine whose importer the colliders are named for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Godot,
    Unreal,
}

impl Engine {
    pub(crate) fn collider_name(self, object: &str, index: usize) -> String {
        match self {
            Self::Godot => format!("{object}_{index}-convcolonly"),
            Self::Unreal => format!("UCX_{object}_{index:02}"),
        }
    }

    /// Whether `name` is that of a collider, for either engine.
    pub(crate) fn is_collider_name(name: &str) -> bool {
        name.ends_with("-convcolonly") || name.starts_with("UCX_")
    }
}

/// Gives the convex shapes that stand for a mesh.
type MakeHulls = dyn Fn(&Mesh, &Context) -> Result<Vec<Mesh>> + Send + Sync;

/// How the colliders of each object are made and named.
#[derive(Clone)]
pub struct Colliders {
    pub make: Arc<MakeHulls>,
    /// Without one, it is Unreal in FBX, and else Godot.
    pub engine: Option<Engine>,
}

impl Colliders {
    /// The convex hulls of `mesh`, with `pivot` as their origin.
    fn hulls_about(&self, pivot: DVec3, mesh: &Mesh, context: &Context) -> Result<Vec<Mesh>> {
        let to_pivot = DAffine3::from_translation(-pivot);
        let hulls = (self.make)(mesh, context)?;
        Ok(hulls.iter().map(|hull| hull.transformed(&to_pivot)).collect())
    }
}

/// Another object that this one touches.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    pub id: u64,
    pub shared_area: f64,
}

/// The extras of one object.
#[derive(Default)]
pub(crate) struct Extras {
    pub mass: Option<f64>,
    /// The ID of the particle that it broke off from.
    parent: Option<f64>,
    /// The time at which it broke off, in seconds.
    birth: Option<f64>,
    /// A number from 0 to 1 that depends only on its ID, for shaders to vary objects by.
    random: Option<f64>,
    /// The pieces of one cluster hold together more strongly.
    cluster: Option<f64>,
    pub neighbours: Vec<Neighbour>,
    /// Convex hulls, with the object's pivot as their origin.
    pub colliders: Vec<Mesh>,
}

/// The extras of each object of a file, by the object's name. A plain hash map would keep room for twice as many.
pub(crate) type ExtrasByName = IndexMap<String, Extras, FxBuildHasher>;

impl Extras {
    fn new(id: u64, mass: f64) -> Self {
        let random = Random::new(id).named("extras").unit();
        Self { mass: Some(mass), random: Some(random), ..Self::default() }
    }

    /// The name and the value of each single number that it has.
    pub fn numbers(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let all = [
            ("mass", self.mass),
            ("parent", self.parent),
            ("birth", self.birth),
            ("random", self.random),
            ("cluster", self.cluster),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }
}

/// How an object is known: by its name in the file, and by its ID in lists of neighbours.
struct Identity {
    name: String,
    id: u64,
}

/// Makes the two objects of each contact neighbours. `identify` gives the object for a contact's label, if any.
fn add_neighbours(
    by_name: &mut ExtrasByName,
    contacts: &[Contact],
    identify: impl Fn(u32) -> Option<Identity>,
    context: &Context,
) -> Result<()> {
    for (index, contact) in contacts.iter().enumerate() {
        context.check_at(index)?;
        let [Some(first), Some(second)] = contact.pieces.map(&identify) else { continue };
        let neighbour = |id| Neighbour { id, shared_area: contact.section.area };
        by_name.entry(first.name).or_default().neighbours.push(neighbour(second.id));
        by_name.entry(second.name).or_default().neighbours.push(neighbour(first.id));
    }
    Ok(())
}

/// The extras of the pieces whose faces are `groups`. A piece with a negative number gets none.
///
/// Finding neighbours is slow, so it is done only `with_neighbours`.
pub(crate) fn of_pieces(
    mesh: &Mesh,
    groups: &Groups,
    numbers: &[i32],
    with_neighbours: bool,
    context: &Context,
) -> Result<ExtrasByName> {
    let identify = |group: u32| {
        let id = u64::try_from(numbers[group as usize]).ok()?;
        Some(Identity { name: format!("piece_{id}"), id })
    };
    let mut by_name = ExtrasByName::default();
    by_name.reserve_exact(groups.len());
    for (group, measures) in Measures::try_of_groups(mesh, groups, context)?.into_iter().enumerate() {
        context.check_at(group)?;
        if let Some(piece) = identify(group as u32) {
            let face = groups.get(group)[0];
            let extras = Extras::new(piece.id, piece_mass(mesh, face, measures.volume));
            by_name.insert(
                piece.name,
                Extras { cluster: mesh.cluster_of(face as usize).map(f64::from), ..extras },
            );
        }
    }
    if with_neighbours {
        let contacts = contacts(mesh, &groups.labels(mesh.face_count()), None, context)?;
        add_neighbours(&mut by_name, &contacts, identify, context)?;
    }
    Ok(by_name)
}

/// Puts each object's pivot at its centre of mass, and gives it colliders.
pub(crate) fn add_colliders(
    assembly: &mut Assembly,
    colliders: &Colliders,
    by_name: &mut ExtrasByName,
    context: &Context,
) -> Result<()> {
    struct Body {
        centre: DVec3,
        hulls: Vec<Mesh>,
    }

    let (groups, parts) = objects(&assembly.mesh);
    let bodies = groups.map(|_, faces| -> Result<Body> {
        context.check()?;
        let mesh = assembly.mesh.subset(faces.to_vec());
        let is_closed = EdgeCounts::of(&mesh).is_closed();
        let centre = Mass::of(&mesh, 0..mesh.face_count(), is_closed).centre;
        Ok(Body { centre, hulls: colliders.hulls_about(centre, &mesh, context)? })
    });
    context.check()?;

    assembly.pivots.resize(assembly.mesh.parts.len(), DVec3::ZERO);
    for (body, part) in bodies.into_iter().zip(parts) {
        // Faces of no part have no pivot to set.
        let Ok(part_index) = usize::try_from(part) else { continue };
        let body = body?;
        assembly.pivots[part_index] = body.centre;
        let name = object_name(&assembly.mesh, part).to_owned();
        by_name.entry(name).or_default().colliders = body.hulls;
    }
    Ok(())
}

/// The extras of the fragments among `actors`.
pub(crate) fn of_fragments<'a>(
    actors: impl Iterator<Item = &'a Actor>,
    births: &[Birth],
    colliders: Option<&Colliders>,
    with_neighbours: bool,
    context: &Context,
) -> Result<ExtrasByName> {
    let mut by_name = ExtrasByName::default();
    by_name.reserve(births.len());
    for (index, birth) in births.iter().enumerate() {
        context.check_at(index)?;
        let extras = Extras {
            parent: Some(birth.parent as f64),
            birth: Some(birth.time),
            ..Extras::new(birth.id, birth.mass)
        };
        by_name.insert(format!("fragment_{}", birth.id), extras);
    }
    let fragments: Vec<&Actor> = actors.filter(|actor| actor.kind == Actor::FRAGMENT).collect();
    for fragment in &fragments {
        if let Some(cluster) = fragment.shape.set.mesh.cluster_of(fragment.shape.faces().start) {
            by_name.entry(fragment.name()).or_default().cluster = Some(cluster.into());
        }
    }
    if with_neighbours {
        for siblings in fragments.chunk_by(|a, b| are_siblings(a, b)) {
            add_sibling_neighbours(&mut by_name, siblings, context)?;
        }
    }
    let Some(colliders) = colliders else { return Ok(by_name) };

    let hulls_of = |fragment: &&Actor| {
        context.check()?;
        colliders.hulls_about(fragment.shape.pivot(), &fragment.shape.mesh(), context)
    };
    let all_hulls: Vec<Vec<Mesh>> = fragments.par_iter().map(hulls_of).collect::<Result<_>>()?;
    for (index, (fragment, hulls)) in fragments.iter().zip(all_hulls).enumerate() {
        context.check_at(index)?;
        by_name.entry(fragment.name()).or_default().colliders = hulls;
    }
    Ok(by_name)
}

/// Whether two fragments were cut from one source. Those share a set of shapes, and their IDs follow its order.
fn are_siblings(a: &Actor, b: &Actor) -> bool {
    let first_id = |fragment: &Actor| fragment.id.wrapping_sub(fragment.shape.index as u64);
    Arc::ptr_eq(&a.shape.set, &b.shape.set) && first_id(a) == first_id(b)
}

/// Finds which of the fragments of one source touch each other.
fn add_sibling_neighbours(by_name: &mut ExtrasByName, siblings: &[&Actor], context: &Context) -> Result<()> {
    let shapes = &siblings[0].shape.set;
    let by_shape: FxHashMap<u32, &Actor> =
        siblings.iter().map(|&fragment| (fragment.shape.index as u32, fragment)).collect();
    let identify = |shape: u32| {
        let fragment = by_shape.get(&shape)?;
        Some(Identity { name: fragment.name(), id: fragment.id })
    };
    let shape_of_face = Groups::runs(shapes.offsets.clone()).labels(shapes.mesh.face_count());
    let contacts = contacts(&shapes.mesh, &shape_of_face, None, context)?;
    add_neighbours(by_name, &contacts, identify, context)
}
