//! Normals from smoothing groups, as angle-weighted means of the normals of the faces around each point.

use std::sync::Arc;

use flinders_mesh::{Attribute, Meaning, Mesh, names};
use glam::DVec3;

use crate::cancel::{Cancel, Never};
use crate::equal::Classes;

/// The smoothing group of the faces that are shaded flat.
const FLAT: u32 = 0;

/// Normals that are smooth across the faces of one group. `groups` has one for each face, and those of group 0 are
/// flat.
pub fn smooth_normals(mesh: &Mesh, groups: &[u32]) -> Attribute {
    let Ok(normals) = try_smooth_normals(mesh, groups, &Never);
    normals
}

/// [`smooth_normals`], which can be cancelled.
pub fn try_smooth_normals<C: Cancel>(mesh: &Mesh, groups: &[u32], cancel: &C) -> Result<Attribute, C::Error> {
    let face_of_corner = mesh.topology.corner_faces();
    let points = mesh.topology.corners();
    // Corners share a normal if they are in one flat face, or at one point in one group.
    let key = |corner: usize| {
        let face = face_of_corner[corner];
        let group = groups[face as usize];
        (group, if group == FLAT { face } else { points[corner] })
    };
    let Classes { class_of, firsts } = Classes::by_key(face_of_corner.len(), cancel, key)?;

    // The two sides of a sheet would cancel out. So each class has two rows in the table: one for the side of its first
    // face, and one for the faces against that. A corner's class is replaced by its row.
    let mut rows = class_of;
    let mut sums = vec![[DVec3::ZERO; 2]; firsts.len()];
    for face in 0..mesh.face_count() {
        cancel.check_at(face)?;
        let normal = mesh.area_vector(face).normalize_or_zero();
        for (corner, angle) in corner_angles(mesh, face) {
            let class = rows[corner];
            let [front, back] = &mut sums[class as usize];
            let opposes_front = normal.dot(front.normalize_or_zero()) < -0.5;
            if opposes_front || normal.dot(back.normalize_or_zero()) > 0.5 {
                *back += normal * angle;
                rows[corner] = 2 * class + 1;
            } else {
                *front += normal * angle;
                rows[corner] = 2 * class;
            }
        }
    }
    let table =
        sums.as_flattened().iter().flat_map(|sum| sum.normalize_or_zero().as_vec3().to_array()).collect();
    Ok(Attribute::table(names::NORMAL, Meaning::Normal, 3, table, Arc::new(rows)))
}

/// Each corner of a face, with its angle in radians.
pub(crate) fn corner_angles(mesh: &Mesh, face: usize) -> impl Iterator<Item = (usize, f64)> {
    mesh.topology.range(face).map(move |previous| {
        let corner = mesh.topology.next(face, previous);
        let next = mesh.topology.next(face, corner);
        let position = mesh.corner_position(corner);
        (corner, angle(mesh.corner_position(previous) - position, mesh.corner_position(next) - position))
    })
}

/// The angle between two vectors, in radians; 0 if either has no length.
pub(crate) fn angle(a: DVec3, b: DVec3) -> f64 {
    // Adding 0 turns −0 into 0, for which the angle would otherwise be π.
    libm::atan2(a.cross(b).length(), a.dot(b) + 0.0)
}
