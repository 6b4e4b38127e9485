//! Moves, turns and scales a mesh, with the attributes that have a direction.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec4};

use crate::attribute::{Attribute, Meaning};
use crate::mesh::Mesh;
use crate::parallel::tabulate;
use crate::selection::FaceSet;

/// What a linear map does to normals and tangents.
pub struct DirectionMap {
    tangents: DMat3,
    normals: DMat3,
    /// −1 for a mirror, and else 1.
    handedness: f64,
}

impl DirectionMap {
    pub fn new(matrix: DMat3) -> Self {
        let handedness = if is_mirror(matrix) { -1.0 } else { 1.0 };
        // The cofactors point as the inverse transpose does, and exist even when the map flattens the mesh.
        let DMat3 { x_axis, y_axis, z_axis } = matrix;
        let cofactors = DMat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
        Self { tangents: matrix, normals: cofactors * handedness, handedness }
    }

    pub fn apply(&self, meaning: Meaning, value: DVec4) -> DVec4 {
        let matrix = if meaning == Meaning::Normal { &self.normals } else { &self.tangents };
        (*matrix * value.truncate()).normalize_or_zero().extend(value.w * self.handedness)
    }
}

fn is_mirror(matrix: DMat3) -> bool {
    matrix.determinant() < 0.0
}

impl Mesh {
    /// The whole mesh under `matrix`. A mirror leaves the faces pointing outward.
    pub fn transformed(&self, matrix: &DAffine3) -> Mesh {
        if *matrix == DAffine3::IDENTITY {
            return self.clone();
        }
        let mut mesh = self.clone();
        let positions =
            tabulate(self.positions.len(), |point| matrix.transform_point3(self.positions[point]));
        mesh.positions = Arc::new(positions);
        mesh.pivot = self.pivot.map(|pivot| matrix.transform_point3(pivot));
        mesh.objects = Arc::new(self.objects.iter().map(|object| object.transformed(matrix)).collect());
        mesh.rig = self.rig.as_ref().and_then(|rig| rig.transformed(matrix));
        if matrix.matrix3 != DMat3::IDENTITY {
            let map = DirectionMap::new(matrix.matrix3);
            for attribute in mesh.directions_mut() {
                let mapped = |row: usize| map.apply(attribute.meaning, attribute.row(row));
                *attribute = attribute.with_rows(attribute.row_count(), mapped);
            }
        }
        if is_mirror(matrix.matrix3) { mesh.with_winding_reversed(|_| true) } else { mesh }
    }

    /// The mesh with the points of `faces` under `matrix`. Other faces that use those points stretch.
    pub fn transformed_faces(&self, matrix: &DAffine3, faces: &FaceSet) -> Mesh {
        if faces.is_full() {
            return self.transformed(matrix);
        }
        let mesh = self.moved(std::slice::from_ref(matrix), |face| faces.contains(face).then_some(0));
        if is_mirror(matrix.matrix3) { mesh.with_winding_reversed(|face| faces.contains(face)) } else { mesh }
    }

    /// The mesh with each face under the one of `matrices` whose index `matrix_of_face` gives, if it gives one. A point
    /// that faces share follows the last of them that moves. No face has its winding reversed.
    pub fn moved(
        &self,
        matrices: &[DAffine3],
        matrix_of_face: impl Fn(usize) -> Option<usize> + Sync + Send,
    ) -> Mesh {
        let mut matrix_of_point = vec![None; self.positions.len()];
        for face in 0..self.face_count() {
            let Some(matrix) = matrix_of_face(face) else { continue };
            for &point in self.topology.face(face) {
                matrix_of_point[point as usize] = Some(matrix as u32);
            }
        }
        let mut mesh = self.clone();
        mesh.positions = Arc::new(tabulate(self.positions.len(), |point| match matrix_of_point[point] {
            Some(matrix) => matrices[matrix as usize].transform_point3(self.positions[point]),
            None => self.positions[point],
        }));
        if !self.attributes.iter().any(|attribute| attribute.meaning.is_direction()) {
            return mesh;
        }

        // Corners that shared a row may turn differently, so each gets a row of its own.
        let maps: Vec<_> = matrices.iter().map(|matrix| DirectionMap::new(matrix.matrix3)).collect();
        let corner_faces = self.topology.corner_faces();
        let identity = Arc::new(tabulate(corner_faces.len(), |corner| corner as u32));
        for attribute in mesh.directions_mut() {
            let mapped = |corner: usize| match matrix_of_face(corner_faces[corner] as usize) {
                Some(matrix) => maps[matrix].apply(attribute.meaning, attribute.get(corner)),
                None => attribute.get(corner),
            };
            *attribute = Attribute {
                index: Some(identity.clone()),
                ..attribute.with_rows(corner_faces.len(), mapped)
            };
        }
        mesh
    }

    /// The normals and the tangents.
    pub(crate) fn directions_mut(&mut self) -> impl Iterator<Item = &mut Attribute> {
        self.attributes.iter_mut().filter(|attribute| attribute.meaning.is_direction())
    }
}
