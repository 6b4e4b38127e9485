//! Finds out whether bodies pass through themselves or each other, and says so.
//!
//! Surfaces cross where an edge of one triangle passes through another. A body can also lie in another without that,
//! wholly or flush with its sides, so some points just under each surface are tested too.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use glam::DVec3;

use super::bodies::Bodies;
use crate::Rays;

/// Raises the notes `self_intersecting` and `shells_overlap`.
pub(crate) fn note_overlaps(bodies: &Bodies, context: &Context) -> Result<()> {
    let triangles = bodies.all_points();
    let body_of_triangle = bodies.members.try_labels(triangles.len(), context)?;
    let rays = Rays::new(&bodies.mesh.positions[..], triangles);
    let bounds = bodies.mesh.bounds();
    // Solids that only touch may pass into each other by this much, through rounding.
    let depth = (1e-5 * bounds.size()).max(1e-12 * bounds.reach());

    let crosses_itself = AtomicBool::new(false);
    let crosses_another = AtomicBool::new(false);
    let is_settled =
        || crosses_itself.load(Relaxed) && (bodies.members.len() == 1 || crosses_another.load(Relaxed));
    rays.each_close_pair_of_strangers(&|| is_settled() || context.check().is_err(), &|first, second| {
        let found = if body_of_triangle[first] == body_of_triangle[second] {
            &crosses_itself
        } else {
            &crosses_another
        };
        if !found.load(Relaxed) && triangles_cross(rays.corners(first), rays.corners(second), depth) {
            found.store(true, Relaxed);
        }
    });
    context.check()?;

    if crosses_itself.into_inner() {
        let text =
            "the surface passes through itself; the pieces are closed, but some overlap. --fuse mends that";
        context.note("self_intersecting", text);
    }
    if crosses_another.into_inner() || lies_in_another(bodies, &rays, &body_of_triangle, depth, context)? {
        let text =
            "shells pass through each other, so their pieces overlap too; --fuse joins them into one solid";
        context.note("shells_overlap", text);
    }
    Ok(())
}

/// Whether each triangle passes through the other's plane by more than `depth`, and the two segments in which they do
/// so overlap (Möller, "A fast triangle-triangle intersection test").
pub(crate) fn triangles_cross(first: [DVec3; 3], second: [DVec3; 3], depth: f64) -> bool {
    let [first_normal, second_normal] = [first, second].map(double_area);
    let line = first_normal.cross(second_normal);
    let Some([first_start, first_end]) = span_in_plane(first, second[0], second_normal, line, depth) else {
        return false;
    };
    let Some([second_start, second_end]) = span_in_plane(second, first[0], first_normal, line, depth) else {
        return false;
    };
    first_end.min(second_end) - first_start.max(second_start) > depth * line.length()
}

/// Where along `line` a triangle starts and ends to cut the plane through `origin`, if it reaches `depth` to each side.
#[inline]
fn span_in_plane(
    corners: [DVec3; 3],
    origin: DVec3,
    normal: DVec3,
    line: DVec3,
    depth: f64,
) -> Option<[f64; 2]> {
    let heights = DVec3::from_array(corners.map(|corner| (corner - origin).dot(normal)));
    let reach = heights.max_element().min(-heights.min_element());
    if reach <= 0.0 || reach * reach <= depth * depth * normal.length_squared() {
        return None;
    }
    let mut start = f64::INFINITY;
    let mut end = f64::NEG_INFINITY;
    for [from, to] in [[0, 1], [1, 2], [2, 0]] {
        if (heights[from] > 0.0) != (heights[to] > 0.0) {
            let along =
                corners[from].lerp(corners[to], heights[from] / (heights[from] - heights[to])).dot(line);
            start = start.min(along);
            end = end.max(along);
        }
    }
    Some([start, end])
}

/// Whether some point at `depth` under the surface of a body is inside another.
fn lies_in_another(
    bodies: &Bodies,
    rays: &Rays,
    body_of_triangle: &[u32],
    depth: f64,
    context: &Context,
) -> Result<bool> {
    const SAMPLES_PER_BODY: usize = 12;
    if bodies.members.len() < 2 {
        return Ok(false);
    }
    let found = bodies.members.try_map(context, |body, triangles| {
        let mut samples = triangles.iter().step_by(triangles.len().div_ceil(SAMPLES_PER_BODY));
        Ok(samples.any(|&triangle| {
            let point = point_under(rays.corners(triangle as usize), depth);
            let mut own_winding = 0;
            let mut other_winding = 0;
            rays.cast_out(point, |hit| {
                let is_own = body_of_triangle[hit.triangle] as usize == body;
                *(if is_own { &mut own_winding } else { &mut other_winding }) += hit.winding();
            });
            own_winding > 0 && other_winding > 0
        }))
    })?;
    Ok(found.contains(&true))
}

/// A point at `depth` behind a triangle, near its middle but on none of its lines of symmetry.
pub(crate) fn point_under(corners @ [a, b, c]: [DVec3; 3], depth: f64) -> DVec3 {
    a + (b - a) * 0.3137 + (c - a) * 0.3571 - double_area(corners).normalize_or_zero() * depth
}
