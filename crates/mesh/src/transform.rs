//! Moves, turns and scales a mesh, with the attributes that have a direction.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec4};

use crate::{Attribute, FaceSet, Meaning, Mesh, tabulate};

/// What a linear map does to normals and tangents.
struct Turn {
    tangents: DMat3,
    normals: DMat3,
    /// −1 for a mirror.
    handedness: f64,
}

impl Turn {
    fn new(matrix: DMat3) -> Self {
        let handedness = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        // The cofactors point as the inverse transpose does, and exist even when the map flattens the mesh.
        let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let normals = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness;
        Self { tangents: matrix, normals, handedness }
    }

    fn apply(&self, meaning: Meaning, value: DVec4) -> DVec4 {
        let matrix = if meaning == Meaning::Normal { &self.normals } else { &self.tangents };
        (*matrix * value.truncate()).normalize_or_zero().extend(value.w * self.handedness)
    }
}

impl Mesh {
    /// The whole mesh under `matrix`. A mirror leaves the faces pointing outward.
    pub fn transformed(&self, matrix: &DAffine3) -> Mesh {
        if *matrix == DAffine3::IDENTITY {
            return self.clone();
        }
        let mut mesh = self.clone();
        mesh.positions =
            Arc::new(tabulate(self.positions.len(), |at| matrix.transform_point3(self.positions[at])));
        mesh.pivot = self.pivot.map(|pivot| matrix.transform_point3(pivot));
        mesh.objects = Arc::new(self.objects.iter().map(|object| object.transformed(matrix)).collect());
        let turn = Turn::new(matrix.matrix3);
        if matrix.matrix3 != DMat3::IDENTITY {
            for old in mesh.attributes.iter_mut().filter(|attribute| attribute.meaning.is_direction()) {
                *old = old.with_rows(old.row_count(), |row| turn.apply(old.meaning, old.row(row)));
            }
        }
        if turn.handedness < 0.0 { mesh.rewound(|_| true) } else { mesh }
    }

    /// The mesh with the points of `faces` under `matrix`. Other faces that use those points stretch.
    pub fn transformed_faces(&self, matrix: &DAffine3, faces: &FaceSet) -> Mesh {
        if faces.is_full() {
            return self.transformed(matrix);
        }
        let mut mesh = self.moved(std::slice::from_ref(matrix), |face| faces.contains(face).then_some(0));
        if matrix.matrix3.determinant() < 0.0 {
            mesh = mesh.rewound(|face| faces.contains(face));
        }
        mesh
    }

    /// The mesh with each face under the one of `matrices` that `choice` gives it. No face is rewound.
    pub fn moved(
        &self,
        matrices: &[DAffine3],
        choice: impl Fn(usize) -> Option<usize> + Sync + Send,
    ) -> Mesh {
        let mut of_point = vec![None; self.positions.len()];
        for (face, chosen) in (0..self.face_count()).filter_map(|face| Some((face, choice(face)? as u32))) {
            self.topology.face(face).iter().for_each(|&point| of_point[point as usize] = Some(chosen));
        }
        let mut mesh = self.clone();
        mesh.positions = Arc::new(tabulate(of_point.len(), |at| {
            of_point[at].map_or(self.positions[at], |chosen| {
                matrices[chosen as usize].transform_point3(self.positions[at])
            })
        }));
        if self.attributes.iter().any(|attribute| attribute.meaning.is_direction()) {
            let turns: Vec<_> = matrices.iter().map(|matrix| Turn::new(matrix.matrix3)).collect();
            let faces = self.topology.corner_faces();
            let own_rows = Arc::new(tabulate(faces.len(), |corner| corner as u32));
            for old in mesh.attributes.iter_mut().filter(|attribute| attribute.meaning.is_direction()) {
                let table = old.with_rows(faces.len(), |corner| match choice(faces[corner] as usize) {
                    Some(chosen) => turns[chosen].apply(old.meaning, old.get(corner)),
                    None => old.get(corner),
                });
                *old = Attribute { index: Some(own_rows.clone()), ..table };
            }
        }
        mesh
    }
}
