//! Normals from smoothing groups.

use std::sync::Arc;

use flinders_mesh::{Attribute, Meaning, Mesh, names};
use glam::DVec3;

use crate::{first_by_key, number_firsts};

/// Normals that are smooth across the faces of one group, weighted by angle. Faces of group 0 are flat.
pub fn smooth_normals(mesh: &Mesh, groups: &[u32]) -> Attribute {
    let (faces, points) = (mesh.topology.corner_faces(), mesh.topology.corners());
    let key = |corner: usize| match groups[faces[corner] as usize] {
        0 => (0, faces[corner]),
        group => (group, points[corner]),
    };
    let (mut rows, firsts) = number_firsts(first_by_key(faces.len(), key));
    // The two sides of a sheet would cancel out, so faces against the first at a point have a normal of their own.
    let mut sums = vec![[DVec3::ZERO; 2]; firsts.len()];
    for face in 0..mesh.face_count() {
        let normal = mesh.area_vector(face).normalize_or_zero();
        for (corner, angle) in corner_angles(mesh, face) {
            let [front, back] = &mut sums[rows[corner] as usize];
            let is_back =
                normal.dot(front.normalize_or_zero()) < -0.5 || normal.dot(back.normalize_or_zero()) > 0.5;
            *(if is_back { back } else { front }) += normal * angle;
            rows[corner] = 2 * rows[corner] + u32::from(is_back);
        }
    }
    let table =
        sums.as_flattened().iter().flat_map(|sum| sum.normalize_or_zero().as_vec3().to_array()).collect();
    Attribute::table(names::NORMAL, Meaning::Normal, 3, table, Arc::new(rows))
}

/// Each corner of a face, with its angle in radians.
pub(crate) fn corner_angles(mesh: &Mesh, face: usize) -> impl Iterator<Item = (usize, f64)> {
    mesh.topology.range(face).map(move |before| {
        let corner = mesh.topology.next(face, before);
        let [a, b, c] = [before, corner, mesh.topology.next(face, corner)].map(|at| mesh.corner_position(at));
        (corner, angle(a - b, c - b))
    })
}

/// The angle between two vectors, in radians; 0 if either has no length.
pub(crate) fn angle(a: DVec3, b: DVec3) -> f64 {
    libm::atan2(a.cross(b).length(), a.dot(b) + 0.0)
}
