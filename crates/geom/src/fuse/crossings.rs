//! Finds the segments in which triangles cross, if they are in general position.
//!
//! Each end of a segment is where an edge of one triangle passes through the other. Whether it does is decided by the
//! signs of five tetrahedra, with Shewchuk's exact predicates, so neighbouring triangles always agree.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use glam::{DVec2, DVec3};
use robust::{Coord, Coord3D};

use crate::Rays;

/// Where an edge passes through a triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Piercing {
    /// Its points, the lesser first.
    pub edge: [u32; 2],
    pub triangle: u32,
}

/// The segment that two triangles have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Crossing {
    /// The lesser is first.
    pub triangles: [u32; 2],
    pub ends: [Piercing; 2],
}

/// Two things meet other than by passing cleanly through each other.
struct Touch;

/// All crossings in ascending order, or nothing if any triangles touch or overlap in a plane.
pub(super) fn crossings(
    positions: &[DVec3],
    rays: &Rays,
    context: &Context,
) -> Result<Option<Vec<Crossing>>> {
    let found = Mutex::new(Vec::new());
    let has_touch = AtomicBool::new(false);
    rays.each_close_pair(&|| has_touch.load(Relaxed) || context.check().is_err(), &|first, second| {
        match crossing(positions, rays, [first.min(second), first.max(second)]) {
            Ok(None) => {}
            Ok(Some(crossing)) => found.lock().unwrap_or_else(|error| error.into_inner()).push(crossing),
            Err(Touch) => has_touch.store(true, Relaxed),
        }
    });
    context.check()?;
    let mut found = found.into_inner().unwrap_or_else(|error| error.into_inner());
    found.sort_unstable();
    Ok((!has_touch.into_inner()).then_some(found))
}

fn crossing(
    positions: &[DVec3],
    rays: &Rays,
    [first, second]: [usize; 2],
) -> Result<Option<Crossing>, Touch> {
    let second_points = rays.points(second);
    let shared = rays.points(first).iter().filter(|point| second_points.contains(point)).count();
    if shared >= 2 {
        let [own, other] = [first, second].map(|triangle| rays.corners(triangle));
        let is_folded_flat = double_area(own).dot(double_area(other)) <= 0.0
            && own.iter().all(|&corner| volume(other, corner) == 0.0);
        return if is_folded_flat { Err(Touch) } else { Ok(None) };
    }

    let mut ends = Vec::new();
    for [own, other] in [[first, second], [second, first]] {
        let points = rays.points(own);
        let other_points = rays.points(other);
        let corners = rays.corners(other);
        let is_free = points.map(|point| !other_points.contains(&point));
        let heights: [f64; 3] = std::array::from_fn(|corner| {
            if is_free[corner] { volume(corners, positions[points[corner] as usize]) } else { 0.0 }
        });
        let mut free_heights = (0..3).filter(|&corner| is_free[corner]).map(|corner| heights[corner]);
        if free_heights.clone().all(|height| height > 0.0) || free_heights.all(|height| height < 0.0) {
            return Ok(None);
        }
        for [from, to] in [[0, 1], [1, 2], [2, 0]] {
            let edge = [points[from], points[to]];
            let edge_ends = edge.map(|point| positions[point as usize]);
            if is_free[from] && is_free[to] && pierces(edge_ends, [heights[from], heights[to]], corners)? {
                ends.push(Piercing {
                    edge: [edge[0].min(edge[1]), edge[0].max(edge[1])],
                    triangle: other as u32,
                });
            }
        }
    }
    match ends[..] {
        [] => Ok(None),
        [start, end] if shared == 0 => {
            Ok(Some(Crossing { triangles: [first as u32, second as u32], ends: [start, end] }))
        }
        _ => Err(Touch),
    }
}

/// Whether an edge, whose ends have these `heights` over a triangle, passes through it.
fn pierces(
    [from, to]: [DVec3; 2],
    heights: [f64; 2],
    corners @ [a, b, c]: [DVec3; 3],
) -> Result<bool, Touch> {
    if heights.iter().all(|&height| height > 0.0) || heights.iter().all(|&height| height < 0.0) {
        return Ok(false);
    }
    if heights == [0.0; 2] {
        return if is_apart_in_plane([from, to], corners) { Ok(false) } else { Err(Touch) };
    }
    let sides = [[a, b], [b, c], [c, a]].map(|[start, end]| volume([from, to, start], end));
    if sides.iter().any(|&side| side > 0.0) && sides.iter().any(|&side| side < 0.0) {
        return Ok(false);
    }
    if sides.contains(&0.0) || heights.contains(&0.0) { Err(Touch) } else { Ok(true) }
}

/// Whether the line of an edge, or that of a side of a triangle in its plane, separates the two.
fn is_apart_in_plane(edge: [DVec3; 2], corners: [DVec3; 3]) -> bool {
    let axis = double_area(corners).abs().max_position();
    let flat = |point: DVec3| DVec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3]);
    let [from, to] = edge.map(flat);
    let [a, b, c] = corners.map(flat);
    let sense = area([a, b, c]);
    let is_beyond =
        |[start, end]: [DVec2; 2]| [from, to].iter().all(|&point| area([start, end, point]) * sense < 0.0);
    let sides = [a, b, c].map(|corner| area([from, to, corner]));
    sides.iter().all(|&side| side > 0.0)
        || sides.iter().all(|&side| side < 0.0)
        || [[a, b], [b, c], [c, a]].into_iter().any(is_beyond)
}

/// Twice the signed area. The sign is exact.
pub(super) fn area(corners: [DVec2; 3]) -> f64 {
    let [a, b, c] = corners.map(|DVec2 { x, y }| Coord { x, y });
    robust::orient2d(a, b, c)
}

/// Six times the signed volume of a tetrahedron. The sign is exact.
pub(super) fn volume([a, b, c]: [DVec3; 3], apex: DVec3) -> f64 {
    let [a, b, c, apex] = [a, b, c, apex].map(|DVec3 { x, y, z }| Coord3D { x, y, z });
    robust::orient3d(a, b, c, apex)
}
