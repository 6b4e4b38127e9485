//! Props: meshes that are not particles themselves, but that rules test particles against, such as deflectors,
//! volumes and obstacles.
//!
//! A mesh whose parts are animated separately is split into one prop for each distinct animation. So every prop is
//! rigid, and its ray tree is built once and queried in the mesh's own coordinates. A mesh that deforms is split into
//! small patches, each of which follows its part of the skin rigidly.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use flinders_geom::{Groups, Rays};
use flinders_job::{Context, Key, Result, locked};
use flinders_mesh::{Bounds, Mesh, Mover, Pose, names};
use glam::DVec3;

use crate::deformer::Deformer;
use crate::patches::patches;

/// Which animation moves each face of a mesh.
pub(crate) struct FaceMovers {
    /// The distinct animations, in the order of their first faces. `None` is that of the faces which stay at rest.
    pub movers: Vec<Option<Mover>>,
    /// For each face, an index into `movers`.
    pub of_face: Vec<i32>,
}

impl FaceMovers {
    pub fn of(mesh: &Mesh, context: &Context) -> Result<Self> {
        const NO_PART: i32 = -1;
        let by_name = movers_by_name(mesh);
        let parts = mesh.labels(names::PART);
        let mut movers: Vec<Option<Mover>> = Vec::new();
        let mut index_of_part = BTreeMap::new();
        let mut of_face = Vec::with_capacity(mesh.face_count());
        for face in 0..mesh.face_count() {
            context.check_at(face)?;
            let part = parts.map_or(NO_PART, |parts| parts[face]);
            let index = *index_of_part.entry(part).or_insert_with(|| {
                let name = mesh.parts.get(part as usize);
                let mover = name.and_then(|name| *by_name.get(name.as_str())?);
                find_or_push(&mut movers, mover.cloned())
            });
            of_face.push(index as i32);
        }
        Ok(Self { movers, of_face })
    }
}

/// The animation of each object of `mesh`, by the name that it shares with its part.
fn movers_by_name(mesh: &Mesh) -> BTreeMap<&str, Option<&Mover>> {
    let mut by_name = BTreeMap::new();
    for object in mesh.objects.iter() {
        let mover = object.mover.as_ref();
        let known = by_name.entry(object.name.as_str()).or_insert(mover);
        // The faces of objects with one name can't be told apart. If the objects move differently, all stay at rest.
        if *known != mover {
            *known = None;
        }
    }
    by_name
}

/// The index of `item` in `list`, to which it is added if it is missing.
fn find_or_push<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    if let Some(index) = list.iter().position(|known| *known == item) {
        return index;
    }
    list.push(item);
    list.len() - 1
}

/// Faces that move as one rigid body.
pub(crate) struct Prop {
    pub mesh: Mesh,
    /// The pivot of the whole mesh that it was split from.
    pub pivot: DVec3,
    /// The diagonal of that whole mesh's box.
    pub size: f64,
    pub mover: Option<Mover>,
    rays: OnceLock<Rays<'static>>,
}

impl Prop {
    /// `mesh` is taken from `whole`, which has these `bounds`.
    fn new(mesh: Mesh, whole: &Mesh, bounds: Bounds, mover: Option<Mover>) -> Self {
        let pivot = whole.pivot.unwrap_or(bounds.centre());
        Self { mesh, pivot, size: bounds.size(), mover, rays: OnceLock::new() }
    }

    /// The tree for ray and distance queries, which is built at the first call.
    pub fn rays(&self) -> &Rays<'static> {
        self.rays.get_or_init(|| Rays::of_mesh(&self.mesh))
    }

    /// Converts a `point` of the world to the mesh's coordinates, given the prop's `pose`.
    pub fn local(&self, pose: &Pose, point: DVec3) -> DVec3 {
        self.pivot + pose.offset_of(point)
    }
}

/// A mesh, split into props.
#[derive(Clone, Default)]
pub struct Props {
    parts: Arc<Vec<Arc<Prop>>>,
    /// The whole mesh, if it deforms.
    deforming: Option<Arc<DeformingVolume>>,
}

/// Patches leave gaps where a mesh bends, so what it encloses is found from the whole.
struct DeformingVolume {
    mesh: Mesh,
    deformer: Arc<Deformer>,
    /// The mesh at the last time that was asked for.
    latest: Mutex<Option<(f64, Arc<Prop>)>>,
}

impl Props {
    /// Splits `mesh`, or finds the result in the cache. `key` stands for the content of `mesh`.
    pub fn of(mesh: &Mesh, key: Key, context: &Context) -> Result<Self> {
        // The estimate leaves room for the ray trees, which are built later.
        let bytes = 4 * mesh.bytes();
        let deformer = Deformer::of(mesh);
        let parts =
            context.cached(key.with("props"), |_| bytes, || split(mesh, deformer.as_ref(), context))?;
        let volume =
            |deformer| Arc::new(DeformingVolume { mesh: mesh.clone(), deformer, latest: Mutex::default() });
        Ok(Self { parts, deforming: deformer.map(volume) })
    }

    pub(crate) fn as_slice(&self) -> &[Arc<Prop>] {
        &self.parts
    }

    /// The whole mesh as it is at `time`, if it deforms.
    pub(crate) fn frozen(&self, time: f64, context: &Context) -> Result<Option<Arc<Prop>>> {
        let Some(volume) = &self.deforming else { return Ok(None) };
        if let Some((_, known)) =
            locked(&volume.latest).as_ref().filter(|(known_time, _)| *known_time == time)
        {
            return Ok(Some(known.clone()));
        }
        let mesh = volume.deformer.frozen(&volume.mesh, time, context)?;
        let prop = Arc::new(Prop::new(mesh, &volume.mesh, volume.mesh.bounds(), None));
        *locked(&volume.latest) = Some((time, prop.clone()));
        Ok(Some(prop))
    }
}

fn split(mesh: &Mesh, deformer: Option<&Arc<Deformer>>, context: &Context) -> Result<Vec<Arc<Prop>>> {
    let FaceMovers { movers, of_face } = match deformer {
        Some(deformer) => {
            let (movers, of_face) = patches(mesh, deformer, context)?;
            FaceMovers { movers: movers.into_iter().map(Some).collect(), of_face }
        }
        None => FaceMovers::of(mesh, context)?,
    };
    let (faces_by_mover, _) = Groups::by_label(&of_face);
    let bounds = mesh.bounds();
    let mut props = Vec::with_capacity(movers.len());
    for (faces, mover) in faces_by_mover.iter().zip(movers) {
        context.check()?;
        props.push(Arc::new(Prop::new(mesh.subset(faces.to_vec()), mesh, bounds, mover)));
    }
    Ok(props)
}
