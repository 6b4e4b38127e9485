//! Rounds a divided mesh by Phong tessellation (Boubekeur and Alexa): a new point moves towards the tangent planes
//! of the old points around it.
//!
//! At a place x, between old points p with normals n and weights w, the move is Σ w (p·n) n − (Σ w n nᵀ) x. Both sums
//! and x are linear in w, so they ride on the points as plain attributes, through any cut and onto any back or wall.

use std::sync::Arc;

use flinders_mesh::{Attribute, Domain, Meaning, Mesh, Values, names, tabulate};
use glam::{DMat3, DVec3, DVec4, Vec4Swizzles};

use crate::normals::corner_angles;
use crate::{first_by_key, number_firsts};

/// They hold the first sum, x, and the diagonal of the second; with one of its other three entries each. No file can
/// give an attribute such a name.
const NAMES: [&str; 3] = ["\0pull", "\0place", "\0squares"];

/// The sum of the normals at the corners of each of `count` groups, weighted by angle, at unit length.
fn normals(mesh: &Mesh, group_of: &[u32], count: usize) -> Vec<DVec3> {
    let mut sums = vec![DVec3::ZERO; count];
    for face in 0..mesh.face_count() {
        let normal = mesh.area_vector(face).normalize_or_zero();
        for (corner, angle) in corner_angles(mesh, face) {
            sums[group_of[corner] as usize] += normal * angle;
        }
    }
    // The two sides of a sheet cancel out, but for rounding.
    sums.into_iter().map(|sum| if sum.length() > 1e-6 { sum.normalize() } else { DVec3::ZERO }).collect()
}

/// The mesh with the attributes, unless it has them from an earlier source.
pub(super) fn with_curvature(mesh: &Mesh) -> Mesh {
    let mut marked = mesh.clone();
    if mesh.attribute(NAMES[0]).is_some() {
        return marked;
    }
    let (normals, centre) =
        (normals(mesh, mesh.topology.corners(), mesh.positions.len()), mesh.bounds().centre());
    for (at, name) in NAMES.into_iter().enumerate() {
        let values = Values::Double(Arc::default()).like(normals.len(), 4, |point| {
            let (p, n) = (mesh.positions[point] - centre, normals[point]);
            [n * p.dot(n), p, n * n][at].extend([n.x * n.y, n.x * n.z, n.y * n.z][at])
        });
        marked.set_attribute(Attribute::new(name, Domain::Point, Meaning::Plain, 4, values));
    }
    marked
}

/// Moves the points by the attributes, if the mesh has them, and removes those.
pub(super) fn apply(flat: Mesh, tension: f64) -> Mesh {
    let on_points = |name| flat.attribute(name).filter(|attribute| attribute.domain == Domain::Point);
    let [Some(pull), Some(place), Some(squares)] = NAMES.map(on_points) else { return flat };
    let mut mesh = flat.clone();
    mesh.attributes.retain(|attribute| !NAMES.contains(&attribute.name.as_str()));
    mesh.positions = Arc::new(tabulate(flat.positions.len(), |point| {
        let [pull, place, squares] = [pull, place, squares].map(|attribute| attribute.get(point));
        let (xy, xz, yz) = (pull.w, place.w, squares.w);
        let planes = DMat3::from_cols_array(&[squares.x, xy, xz, xy, squares.y, yz, xz, yz, squares.z]);
        // Half the way puts the new points of a sphere on the sphere.
        flat.positions[point] + (pull.xyz() - planes * place.xyz()) * (tension / 2.0)
    }));
    turn_normals(&flat, &mut mesh);
    mesh
}

/// Turns each normal as the faces that share it have turned, so that what was smooth stays so, and what was sharp.
fn turn_normals(flat: &Mesh, bulged: &mut Mesh) {
    let Some(old) = flat.attribute(names::NORMAL).map(|old| old.on_corners(&flat.topology)) else { return };
    let points = flat.topology.corners();
    let key = |corner: usize| {
        (points[corner], (old.get(corner).xyz() * 997.0).round().to_array().map(|x| x as i32))
    };
    let (groups, firsts) = number_firsts(first_by_key(points.len(), key));
    let [before, after] = [flat, &*bulged].map(|mesh| normals(mesh, &groups, firsts.len()));
    let turned = old.with_rows(firsts.len(), |group| match old.get(firsts[group] as usize).xyz() {
        DVec3::ZERO => DVec4::ZERO,
        normal => (normal + after[group] - before[group]).normalize_or(normal).extend(0.0),
    });
    bulged.set_attribute(Attribute { index: Some(Arc::new(groups)), ..turned });
}
