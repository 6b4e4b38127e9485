//! Meshes that rules test particles against: deflectors, volumes and obstacles.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use flinders_geom::Rays;
use flinders_job::{Context, Key, Result};
use flinders_mesh::{Mesh, Mover, Pose, names};
use glam::DVec3;

use crate::Placement;
use crate::scope::Scope;

/// The distinct motions of a mesh's parts, and the place among them of each face's.
pub(crate) fn motions(mesh: &Mesh) -> (Vec<Option<Mover>>, Vec<i32>) {
    let mut by_name = BTreeMap::<&str, Option<&Mover>>::new();
    for object in mesh.objects.iter() {
        // Parts of one name that move apart cannot be told from each other, and stay at rest.
        let known = by_name.entry(&object.name).or_insert(object.mover.as_ref());
        *known = known.filter(|known| object.mover.as_ref() == Some(known));
    }
    let (parts, mut distinct, mut of_part) = (mesh.labels(names::PART), Vec::new(), BTreeMap::new());
    let of_face = |face: usize| {
        *of_part.entry(parts.map_or(-1, |parts| parts[face])).or_insert_with_key(|&part| {
            let mover = mesh.parts.get(part as usize).and_then(|name| *by_name.get(name.as_str())?).cloned();
            distinct.iter().position(|known| *known == mover).unwrap_or_else(|| {
                distinct.push(mover);
                distinct.len() - 1
            }) as i32
        })
    };
    let labels = (0..mesh.face_count()).map(of_face).collect();
    (distinct, labels)
}

/// Faces that move as one.
pub(crate) struct Prop {
    pub mesh: Mesh,
    pub pivot: DVec3,
    pub size: f64,
    mover: Option<Mover>,
    rays: OnceLock<Rays<'static>>,
}

impl Prop {
    pub fn rays(&self) -> &Rays<'static> {
        self.rays.get_or_init(|| Rays::of_mesh(&self.mesh))
    }

    /// A point of the world in the mesh's coordinates, where the prop has this `pose`.
    pub fn local(&self, pose: &Pose, point: DVec3) -> DVec3 {
        self.pivot + pose.offset_of(point)
    }
}

/// A mesh as a prop for each set of its parts that move as one.
#[derive(Clone, Default)]
pub struct Props(pub(crate) Arc<Vec<Arc<Prop>>>);

impl Props {
    /// `key` stands for the content of `mesh`.
    pub fn of(mesh: &Mesh, key: Key, context: &Context) -> Result<Self> {
        let make = || {
            let ((movers, labels), bounds) = (motions(mesh), mesh.bounds());
            let (groups, _) = flinders_geom::Groups::by_label(&labels);
            let prop = |(faces, mover): (&[u32], _)| {
                let (pivot, size) = (mesh.pivot.unwrap_or(bounds.centre()), bounds.size());
                Arc::new(Prop {
                    mesh: mesh.subset(faces.to_vec()),
                    pivot,
                    size,
                    mover,
                    rays: OnceLock::new(),
                })
            };
            Ok(groups.iter().zip(movers).map(prop).collect::<Vec<_>>())
        };
        context.cached(key.and("props"), |_| 4 * mesh.bytes(), make).map(Self)
    }

    /// Each prop, and where it is.
    pub(crate) fn posed(&self, placement: &Placement, scope: &Scope) -> Result<Vec<(Arc<Prop>, Pose)>> {
        self.0
            .iter()
            .map(|prop| Ok((prop.clone(), placement.pose(prop.mover.as_ref(), prop.pivot, scope)?)))
            .collect()
    }
}
