//! Rounds a divided mesh by Phong tessellation (Boubekeur and Alexa): a new point moves towards the tangent planes
//! of the old points around it.
//!
//! At a place x, between old points p with normals n and weights w, the move is Σ w (p·n) n − (Σ w n nᵀ) x. Both sums
//! and x are linear in w. So they are kept on the points as scratch attributes, which any remap interpolates, through a
//! cut and onto any back or wall.

use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::{Attribute, Domain, Meaning, Mesh, Values, names};
use glam::{DMat3, DVec3, DVec4, Vec4Swizzles};

use crate::cancel::{Cancel, try_tabulate};
use crate::equal::Classes;
use crate::normals::corner_angles;

// The terms come to twelve numbers, which are packed into three attributes of four. The last number of each is one of
// the entries off the diagonal of the symmetric matrix n nᵀ.

/// (p·n) n, the foot of the tangent plane, and then the entry xy.
const FOOT: &str = "bulge_foot";
/// x, and then the entry xz.
const PLACE: &str = "bulge_place";
/// The diagonal of n nᵀ, and then the entry yz.
const DIAGONAL: &str = "bulge_diagonal";

/// The mesh with the attributes that [`apply`] reads, unless it has them from an earlier source.
pub(super) fn with_curvature<C: Cancel>(mesh: &Mesh, cancel: &C) -> Result<Mesh, C::Error> {
    let mut prepared = mesh.clone();
    if mesh.scratch(FOOT).is_some() {
        return Ok(prepared);
    }
    let normals = mean_normals(mesh, mesh.topology.corners(), mesh.positions.len(), cancel)?;
    // Places are measured from the centre, so that the two sums stay small and their difference precise.
    let centre = mesh.bounds().centre();
    let mut add = |name: &str, term: fn(DVec3, DVec3) -> DVec4| {
        let row = |point: usize| term(mesh.positions[point] - centre, normals[point]).to_array();
        let values = Values::Double(Arc::new(try_tabulate(normals.len(), cancel, row)?.into_flattened()));
        prepared.set_scratch(Attribute::new(name, Domain::Point, Meaning::Plain, 4, values));
        Ok(())
    };
    add(FOOT, |place, normal| (normal * place.dot(normal)).extend(normal.x * normal.y))?;
    add(PLACE, |place, normal| place.extend(normal.x * normal.z))?;
    add(DIAGONAL, |_, normal| (normal * normal).extend(normal.y * normal.z))?;
    Ok(prepared)
}

/// Moves the points by the attributes of [`with_curvature`], if the mesh has them, and removes those.
pub(super) fn apply(flat: Mesh, tension: f64, context: &Context) -> Result<Mesh> {
    let on_points = |name| flat.scratch(name).filter(|attribute| attribute.domain == Domain::Point);
    let [Some(feet), Some(places), Some(diagonals)] = [FOOT, PLACE, DIAGONAL].map(on_points) else {
        return Ok(flat);
    };
    let positions = try_tabulate(flat.positions.len(), context, |point| {
        let foot = feet.get(point);
        let place = places.get(point);
        let diagonal = diagonals.get(point);
        let projection = DMat3::from_cols(
            DVec3::new(diagonal.x, foot.w, place.w),
            DVec3::new(foot.w, diagonal.y, diagonal.w),
            DVec3::new(place.w, diagonal.w, diagonal.z),
        );
        // Half the way puts the new points of a sphere on the sphere.
        flat.positions[point] + (foot.xyz() - projection * place.xyz()) * (tension / 2.0)
    })?;
    let mut rounded = Mesh { positions: Arc::new(positions), ..flat.clone() };
    for name in [FOOT, PLACE, DIAGONAL] {
        rounded.remove_scratch(name);
    }
    turn_normals(&flat, &mut rounded, context)?;
    Ok(rounded)
}

/// Turns each normal as the faces that share it have turned, so that what was smooth or sharp stays so.
fn turn_normals(flat: &Mesh, rounded: &mut Mesh, context: &Context) -> Result<()> {
    /// Normals are the same if they round to the same multiples of 1 / `STEPS`. It is a prime, so that no round number
    /// lies on the border between two.
    const STEPS: f64 = 997.0;

    let Some(normals) = flat.attribute(names::NORMAL) else { return Ok(()) };
    let normals = normals.on_corners(&flat.topology);
    let points = flat.topology.corners();
    let key =
        |corner: usize| (points[corner], (normals.get(corner).xyz() * STEPS).round().as_ivec3().to_array());
    let Classes { class_of, firsts } = Classes::by_key(points.len(), context, key)?;
    let before = mean_normals(flat, &class_of, firsts.len(), context)?;
    let after = mean_normals(rounded, &class_of, firsts.len(), context)?;
    let turned = normals.with_rows(firsts.len(), |class| {
        let normal = normals.get(firsts[class] as usize).xyz();
        // Zero stands for the normal of the face, which has turned with the face.
        if normal == DVec3::ZERO {
            return DVec4::ZERO;
        }
        (normal + after[class] - before[class]).normalize_or(normal).extend(0.0)
    });
    rounded.set_attribute(Attribute { index: Some(Arc::new(class_of)), ..turned });
    Ok(())
}

/// For each of `count` groups of corners, the angle-weighted mean of the normals of their faces, at unit length.
fn mean_normals<C: Cancel>(
    mesh: &Mesh,
    group_of_corner: &[u32],
    count: usize,
    cancel: &C,
) -> Result<Vec<DVec3>, C::Error> {
    /// The two sides of a sheet cancel out, and leave less than this.
    const ROUNDING: f64 = 1e-6;

    let mut sums = vec![DVec3::ZERO; count];
    for face in 0..mesh.face_count() {
        cancel.check_at(face)?;
        let normal = mesh.area_vector(face).normalize_or_zero();
        for (corner, angle) in corner_angles(mesh, face) {
            sums[group_of_corner[corner] as usize] += normal * angle;
        }
    }
    for (group, sum) in sums.iter_mut().enumerate() {
        cancel.check_at(group)?;
        *sum = if sum.length() > ROUNDING { sum.normalize() } else { DVec3::ZERO };
    }
    Ok(sums)
}
