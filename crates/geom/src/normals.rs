//! Normals from smoothing groups.

use std::sync::Arc;

use flinders_mesh::{Attribute, Meaning, Mesh, names};
use glam::DVec3;

use crate::{first_equal, hash_of, number_firsts};

/// Normals that are smooth across the faces of one group, weighted by angle. Faces of group 0 are flat.
pub fn smooth_normals(mesh: &Mesh, groups: &[u32]) -> Attribute {
    let (faces, points) = (mesh.topology.corner_faces(), mesh.topology.corners());
    let key = |corner: usize| match groups[faces[corner] as usize] {
        0 => (0, faces[corner]),
        group => (group, points[corner]),
    };
    let (rows, firsts) =
        number_firsts(first_equal(faces.len(), |at| hash_of(key(at)), |a, b| key(a) == key(b)));
    let mut sums = vec![DVec3::ZERO; firsts.len()];
    for face in 0..mesh.face_count() {
        let normal = mesh.area_vector(face).normalize_or_zero();
        for before in mesh.topology.range(face) {
            let corner = mesh.topology.next(face, before);
            let [a, b, c] =
                [before, corner, mesh.topology.next(face, corner)].map(|at| mesh.corner_position(at));
            sums[rows[corner] as usize] += normal * angle(a - b, c - b);
        }
    }
    let table = sums.iter().flat_map(|sum| sum.normalize_or_zero().as_vec3().to_array()).collect();
    Attribute::table(names::NORMAL, Meaning::Normal, 3, table, Arc::new(rows))
}

/// The angle between two vectors, in radians; 0 if either has no length.
pub(crate) fn angle(a: DVec3, b: DVec3) -> f64 {
    libm::atan2(a.cross(b).length(), a.dot(b) + 0.0)
}
