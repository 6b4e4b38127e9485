//! Linear blend skinning, after the morph targets.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::binding::Binding;
use super::keys::Trs;
use super::playing::RigPose;
use crate::attribute::Attribute;
use crate::mesh::Mesh;
use crate::parallel::tabulate;
use crate::transform::DirectionMap;

impl Binding {
    /// What takes `point` from its place at rest to its place in `pose`: its morphs, and then the mean of its bones.
    #[inline]
    pub fn matrix(&self, point: usize, pose: &RigPose) -> DAffine3 {
        let mut matrix = DAffine3::IDENTITY;
        if let [first, others @ ..] = self.influences(point) {
            // Weights are taken against the first bone, so their rounding does not grow with the distance from the origin.
            let base = pose.bones[first.bone as usize];
            matrix = base;
            for influence in others {
                let bone = &pose.bones[influence.bone as usize];
                matrix.matrix3 += (bone.matrix3 - base.matrix3) * f64::from(influence.weight);
                matrix.translation += (bone.translation - base.translation) * f64::from(influence.weight);
            }
        }
        for delta in self.deltas(point) {
            let offset = delta.offset.as_dvec3() * pose.morph_weights[delta.morph as usize];
            matrix.translation += matrix.matrix3 * offset;
        }
        matrix
    }

    /// The bound `points`, where `pose` puts them.
    pub fn moved(&self, points: &[DVec3], pose: &RigPose) -> Vec<DVec3> {
        tabulate(points.len(), |point| self.matrix(point, pose).transform_point3(points[point]))
    }

    /// The bound `mesh` in `pose`, as an ordinary mesh.
    pub fn deformed(&self, mesh: &Mesh, pose: &RigPose) -> Mesh {
        let mut deformed = Mesh { positions: Arc::new(self.moved(&mesh.positions, pose)), ..mesh.clone() };
        deformed.take_rig();
        if !mesh.attributes.iter().any(|attribute| attribute.meaning.is_direction()) {
            return deformed;
        }
        let maps =
            tabulate(mesh.positions.len(), |point| DirectionMap::new(self.matrix(point, pose).matrix3));
        let points = mesh.topology.corners();
        let own_rows = Arc::new(tabulate(points.len(), |corner| corner as u32));
        for attribute in deformed.directions_mut() {
            let turned =
                |corner: usize| maps[points[corner] as usize].apply(attribute.meaning, attribute.get(corner));
            *attribute =
                Attribute { index: Some(own_rows.clone()), ..attribute.with_rows(points.len(), turned) };
        }
        deformed
    }

    /// The rigid motion that comes nearest to what `pose` does to some `faces` of the bound `mesh`. It moves the mean of
    /// a sample of their corners exactly, and turns as their bones do on average.
    pub fn rigid_fit(&self, mesh: &Mesh, faces: Range<usize>, pose: &RigPose) -> DAffine3 {
        const SAMPLES: usize = 24;
        let corners =
            &mesh.topology.corners()[mesh.topology.start(faces.start)..mesh.topology.start(faces.end)];
        let count = corners.len().min(SAMPLES);
        let mut from = DVec3::ZERO;
        let mut to = DVec3::ZERO;
        let mut mean = DMat3::ZERO;
        for sample in 0..count {
            let point = corners[sample * corners.len() / count] as usize;
            let matrix = self.matrix(point, pose);
            from += mesh.positions[point] / count as f64;
            to += matrix.transform_point3(mesh.positions[point]) / count as f64;
            mean += matrix.matrix3;
        }
        let rotation = Trs::of(&DAffine3::from_mat3(mean)).rotation;
        DAffine3::from_rotation_translation(rotation, to - rotation * from)
    }
}

/// How a set of shapes is bent in one frame. It applies before the actor's pose does.
#[derive(Debug)]
pub struct Deformation {
    /// For the points of the whole set.
    pub binding: Arc<Binding>,
    pub pose: Arc<RigPose>,
}
