//! Makes a closed surface manifold, by separating the parts that only touch along an edge or at a point.
//!
//! Where more than two triangles meet in an edge, they are paired by their angles around it. Then each fan of
//! triangles around a point gets its own copy of the point. A half-edge has the index of the corner at which it starts.

use std::f64::consts::TAU;

use flinders_job::{Context, Result};
use flinders_mesh::NONE;
use glam::DVec3;

use super::triangle::Triangle;
use crate::cut::{Surface, fans, next, part_double_edges};
use crate::edges::edges;
use crate::equal::Classes;

/// The manifold surface of some triangles. Its origins are the bits of theirs.
pub(crate) fn make_manifold(triangles: &[Triangle], points: &[DVec3], context: &Context) -> Result<Surface> {
    let corners = Corners { triangles, points };
    let mut twins = vec![NONE; 3 * triangles.len()];
    let mut had_non_manifold_edge = false;
    let ends = |half: usize| [corners.point(half), corners.point(next(half))];
    let edges = edges(points.len(), twins.len(), context, ends)?;
    for (edge, halves) in edges.iter().enumerate() {
        context.check_at(edge)?;
        if let [a, b] = *halves {
            twins[a as usize] = b;
            twins[b as usize] = a;
        } else {
            had_non_manifold_edge = true;
            pair_by_angle(&corners, halves, &mut twins);
        }
    }
    let Classes { class_of: fan_of_corner, firsts: first_corners } = fans(&twins, context)?;
    let (new_triangles, _) = fan_of_corner.as_chunks();
    let surface = Surface {
        positions: first_corners.iter().map(|&corner| corners.position(corner as usize)).collect(),
        blends: Vec::new(),
        triangles: new_triangles.to_vec(),
        twins,
        origins: triangles.iter().map(|triangle| triangle.origin.to_bits()).collect(),
    };
    if had_non_manifold_edge { part_double_edges(surface, context) } else { Ok(surface) }
}

/// Looks up corners by their index, three to a triangle.
struct Corners<'a> {
    triangles: &'a [Triangle],
    points: &'a [DVec3],
}

impl Corners<'_> {
    #[inline]
    fn point(&self, corner: usize) -> u32 {
        self.triangles[corner / 3].points[corner % 3]
    }

    #[inline]
    fn position(&self, corner: usize) -> DVec3 {
        self.points[self.point(corner) as usize]
    }
}

/// Pairs the half-edges along one edge. Each triangle gets the first opposite one that it meets when it is rotated
/// about the edge through the solid behind it.
fn pair_by_angle(corners: &Corners, halves: &[u32], twins: &mut [u32]) {
    let first = halves[0] as usize;
    let start = corners.position(first);
    let axis = (corners.position(next(first)) - start).normalize_or_zero();
    // The direction from the edge to the third corner of a half-edge's triangle, at right angles to the edge.
    let to_apex =
        |half: u32| (corners.position(next(next(half as usize))) - start).reject_from_normalized(axis);
    let angle_between = |half: u32, other: u32| {
        let sine = -to_apex(half).cross(to_apex(other)).dot(axis);
        let cosine = to_apex(half).dot(to_apex(other));
        libm::atan2(sine, cosine).rem_euclid(TAU)
    };

    let (forward, mut backward): (Vec<u32>, Vec<u32>) =
        halves.iter().partition(|&&half| corners.point(half as usize) == corners.point(first));
    for half in forward {
        let angle_to = |index: usize| angle_between(half, backward[index]);
        if let Some(nearest) = (0..backward.len()).min_by(|&a, &b| angle_to(a).total_cmp(&angle_to(b))) {
            let twin = backward.swap_remove(nearest);
            twins[half as usize] = twin;
            twins[twin as usize] = half;
        }
    }
}
