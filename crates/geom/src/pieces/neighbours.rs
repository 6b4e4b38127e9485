//! Which pieces touch, and over what area: where a face of one lies against a face of another.

use flinders_job::{Context, Result};
use std::collections::BTreeMap;

use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, Mesh, by_chunks};
use glam::DVec3;

use crate::{Rays, triangulate};

/// Two pieces that touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The lesser first.
    pub pieces: [u32; 2],
    pub area: f64,
    pub centre: DVec3,
}

/// The area and the centre of the part of `other` that lies over `own`, if it is within `reach` there.
fn overlap(own: [DVec3; 3], normal: DVec3, other: [DVec3; 3], reach: f64) -> Option<(f64, DVec3)> {
    let mut polygon = other.to_vec();
    for (from, to) in [(own[0], own[1]), (own[1], own[2]), (own[2], own[0])] {
        let depth = |point: DVec3| (to - from).cross(point - from).dot(normal);
        let clipped = polygon.iter().zip(polygon.iter().cycle().skip(1)).flat_map(|(&a, &b)| {
            let crosses = (depth(a) >= 0.0) != (depth(b) >= 0.0);
            [(depth(a) >= 0.0).then_some(a), crosses.then(|| a.lerp(b, depth(a) / (depth(a) - depth(b))))]
        });
        polygon = clipped.flatten().collect();
    }
    let first = *polygon.first()?;
    let parts = polygon[1..].windows(2).map(|edge| {
        ((edge[1] - first).cross(edge[0] - first).dot(normal) / 2.0, (edge[0] + edge[1] - 2.0 * first) / 3.0)
    });
    let (area, moment) =
        parts.fold((0.0, DVec3::ZERO), |sum, (area, centre)| (sum.0 + area, sum.1 + centre * area));
    let centre = first + moment / area;
    (area > 0.0 && (centre - own[0]).dot(normal).abs() <= reach).then_some((area, centre))
}

/// The contacts between the pieces that `labels` gives the faces, in their order. Faces touch if they face each
/// other and are within `reach`; without one, within a hair, or the mesh's gap.
pub fn contacts(mesh: &Mesh, labels: &[u32], reach: Option<f64>, context: &Context) -> Result<Vec<Contact>> {
    context.check()?;
    Ok(find_contacts(mesh, labels, reach))
}

fn find_contacts(mesh: &Mesh, labels: &[u32], reach: Option<f64>) -> Vec<Contact> {
    /// The cosine of the most that two faces may be from facing each other.
    const FACING: f64 = 0.95;
    let size = mesh.bounds().size();
    let (reach, rays) = (reach.unwrap_or(1.5 * mesh.gap + 1e-5 * size), Rays::of_mesh(mesh));
    let face_of = mesh.topology.corner_faces();
    let pieces: Vec<u32> =
        triangulate(mesh).iter().map(|corners| labels[face_of[corners[0] as usize] as usize]).collect();
    let normals =
        flinders_mesh::tabulate(pieces.len(), |at| double_area(rays.corners(at)).normalize_or_zero());
    let found = by_chunks(pieces.len(), |range| {
        let mut found = Vec::new();
        for own in range {
            let (corners, mut others) = (rays.corners(own), Vec::new());
            rays.around(Bounds::of(corners), reach, |other| {
                others.extend(
                    (pieces[other] > pieces[own] && normals[own].dot(normals[other]) < -FACING)
                        .then_some(other),
                )
            });
            others.sort_unstable();
            found.extend(others.into_iter().filter_map(|other| {
                Some((
                    [pieces[own], pieces[other]],
                    overlap(corners, normals[own], rays.corners(other), reach)?,
                ))
            }));
        }
        found
    });
    let mut all = BTreeMap::<[u32; 2], Contact>::new();
    for (pieces, (area, centre)) in found.into_iter().flatten() {
        let sum = all.entry(pieces).or_insert(Contact { pieces, area: 0.0, centre });
        sum.area += area;
        sum.centre = sum.centre.lerp(centre, area / sum.area);
    }
    // Pieces that meet only along an edge overlap by its rounding.
    all.into_values().filter(|contact| contact.area > 1e-10 * size * size).collect()
}
