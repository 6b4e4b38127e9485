//! Splits a deforming mesh into patches that are each nearly rigid, so that it can stand in the way of things.
//!
//! A patch is the faces in one cell of a grid that have the same heaviest bone.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_job::{Context, Result};
use flinders_mesh::rig::Binding;
use flinders_mesh::{Animation, Mesh, Mover};
use glam::{DAffine3, DVec3};

use crate::deformer::Deformer;

/// How many cells would lie along the diagonal of the mesh's box.
const CELLS: f64 = 14.0;

struct Patches {
    /// With the faces of each patch together.
    mesh: Mesh,
    faces: Groups,
    binding: Binding,
    deformer: Arc<Deformer>,
}

impl fmt::Debug for Patches {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} patches", self.faces.len())
    }
}

impl Animation for Patches {
    fn change(&self, patch: usize, time: f64) -> DAffine3 {
        self.binding.rigid_fit(&self.mesh, self.faces.range(patch), &self.deformer.pose_at(time))
    }
}

/// What moves each patch, and the patch of each face.
pub(crate) fn patches(
    mesh: &Mesh,
    deformer: &Arc<Deformer>,
    context: &Context,
) -> Result<(Vec<Mover>, Vec<i32>)> {
    let binding = deformer.binder.bind(mesh, context)?;
    let bounds = mesh.bounds();
    let mut numbers = BTreeMap::new();
    let mut patch_of_face = Vec::with_capacity(mesh.face_count());
    for face in 0..mesh.face_count() {
        context.check_at(face)?;
        let points = mesh.topology.face(face);
        let centre = mesh.face_positions(face).sum::<DVec3>() / points.len() as f64;
        let cell = ((centre - bounds.min) * (CELLS / bounds.size())).to_array().map(|along| along as u32);
        let heaviest = points.iter().filter_map(|&point| binding.influences(point as usize).first());
        let bone = heaviest.max_by(|a, b| a.weight.total_cmp(&b.weight)).map(|influence| influence.bone);
        let next = numbers.len() as i32;
        patch_of_face.push(*numbers.entry((bone, cell)).or_insert(next));
    }
    let (faces, _) = Groups::by_label(&patch_of_face);
    let mesh = mesh.subset(faces.items.clone());
    let binding = deformer.binder.bind(&mesh, context)?;
    let patches = Arc::new(Patches { mesh, faces, binding, deformer: deformer.clone() });
    Ok(((0..numbers.len()).map(|patch| Mover::new(patches.clone(), patch)).collect(), patch_of_face))
}
