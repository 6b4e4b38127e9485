//! Removes the triangles without area from a closed surface.
//!
//! One with a very short edge goes by collapsing that edge. One whose corners are apart but in line goes by flipping
//! its longest edge. Both steps leave the surface closed, and neither moves a point.

use flinders_job::{Context, Result};
use flinders_mesh::NONE;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::triangle::Triangle;
use crate::Sets;

/// Merges each pair of points in `to_merge`, and removes the triangles that are no higher than `tolerance`.
pub(crate) fn remove_slivers(
    triangles: &mut Vec<Triangle>,
    mut to_merge: Vec<[u32; 2]>,
    points: &[DVec3],
    tolerance: f64,
    context: &Context,
) -> Result<()> {
    /// A collapse or a flip can make new slivers, and nothing proves that this ends.
    const MOST_ROUNDS: usize = 40;
    let longest_collapse = 3.0 * tolerance;
    to_merge.retain(|[a, b]| a != b);
    // The points of the last round's slivers. Only around those can triangles have come to lie back to back, so only the
    // first search needs to take all.
    let mut is_near_sliver = Vec::new();
    let mut has_searched = false;
    for round in 0..MOST_ROUNDS {
        // Flips can leave triangles back to back, so later rounds need this even without any points to merge.
        if round > 0 || !to_merge.is_empty() {
            let is_suspect = |point: u32| !has_searched || is_near_sliver[point as usize];
            merge_points(triangles, &to_merge, points.len(), is_suspect, context)?;
            has_searched = true;
            to_merge.clear();
        }
        let mut slivers = Vec::new();
        for (index, triangle) in triangles.iter().enumerate() {
            context.check_at(index)?;
            if Shape::of(triangle, points).height <= tolerance {
                slivers.push(index);
            }
        }
        if slivers.is_empty() {
            return Ok(());
        }
        is_near_sliver = vec![false; points.len()];
        for &sliver in &slivers {
            let [a, b, c] = triangles[sliver].points;
            for [from, to] in [[a, b], [b, c], [c, a]] {
                is_near_sliver[from as usize] = true;
                if points[from as usize].distance(points[to as usize]) <= longest_collapse {
                    to_merge.push([from, to]);
                }
            }
        }
        if to_merge.is_empty()
            && flip_longest_edges(triangles, &slivers, &is_near_sliver, points, tolerance, context)? == 0
        {
            return Ok(());
        }
    }
    merge_points(triangles, &to_merge, points.len(), |_| true, context)
}

/// A triangle, measured from its longest edge.
struct Shape {
    longest_edge: [u32; 2],
    /// The point opposite that edge.
    apex: u32,
    /// The distance of the apex from that edge's line.
    height: f64,
}

impl Shape {
    #[inline]
    fn of(triangle: &Triangle, points: &[DVec3]) -> Self {
        let [a, b, c] = triangle.points.map(|point| points[point as usize]);
        let squared_lengths = DVec3::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a));
        let height = ((b - a).cross(c - a).length_squared() / squared_lengths.max_element()).sqrt();
        let [from, to, apex] = rotated(triangle.points, squared_lengths.max_position());
        // The height is NaN if all three corners are at one place.
        Self { longest_edge: [from, to], apex, height: if height > 0.0 { height } else { 0.0 } }
    }
}

/// The same triangle, starting at its corner `first`.
#[inline]
fn rotated(points: [u32; 3], first: usize) -> [u32; 3] {
    [points[first], points[(first + 1) % 3], points[(first + 2) % 3]]
}

/// Makes each pair of points one. It removes the triangles that collapse, and each two that lie back to back
/// at a point that `is_suspect`.
fn merge_points(
    triangles: &mut Vec<Triangle>,
    pairs: &[[u32; 2]],
    point_count: usize,
    is_suspect: impl Fn(u32) -> bool,
    context: &Context,
) -> Result<()> {
    /// This counts as collapsed, so it is removed at the end.
    const REMOVED: [u32; 3] = [NONE; 3];
    let sets = Sets::new(point_count);
    for &[a, b] in pairs {
        sets.join(a, b);
    }
    // The triangles whose reverse has not come yet, by their points from the lowest on.
    let mut unmatched = FxHashMap::<[u32; 3], usize>::default();
    for index in 0..triangles.len() {
        context.check_at(index)?;
        let points = triangles[index].points.map(|point| sets.root(point));
        if !points.into_iter().any(&is_suspect) {
            triangles[index].points = points;
            continue;
        }
        let lowest_corner = (0..3).min_by_key(|&corner| points[corner]).unwrap_or(0);
        let [a, b, c] = rotated(points, lowest_corner);
        if let Some(reverse) = unmatched.remove(&[a, c, b]) {
            triangles[index].points = REMOVED;
            triangles[reverse].points = REMOVED;
        } else {
            triangles[index].points = points;
            unmatched.insert([a, b, c], index);
        }
    }
    triangles.retain(|&Triangle { points: [a, b, c], .. }| a != b && b != c && c != a);
    Ok(())
}

/// The triangle on the left of a directed edge.
#[derive(Clone, Copy)]
struct EdgeOwner {
    triangle: usize,
    /// Its point that is not on the edge.
    apex: u32,
}

/// Flips the longest edge of each of the `slivers` that it can, and returns how many.
///
/// A sliver's apex lies on that edge. So the flip splits the neighbour in two at the apex, and both new triangles take
/// the neighbour's origin.
fn flip_longest_edges(
    triangles: &mut [Triangle],
    slivers: &[usize],
    is_near_sliver: &[bool],
    points: &[DVec3],
    tolerance: f64,
    context: &Context,
) -> Result<usize> {
    let mut owners = FxHashMap::default();
    for (triangle, &Triangle { points: [a, b, c], .. }) in triangles.iter().enumerate() {
        context.check_at(triangle)?;
        for [from, to, apex] in [[a, b, c], [b, c, a], [c, a, b]] {
            if is_near_sliver[from as usize] && is_near_sliver[to as usize] {
                owners.insert([from, to], EdgeOwner { triangle, apex });
            }
        }
    }
    let mut is_changed = vec![false; triangles.len()];
    let mut flip_count = 0;
    for &sliver in slivers {
        let Shape { longest_edge: [from, to], apex, .. } = Shape::of(&triangles[sliver], points);
        let Some(&neighbour) = owners.get(&[to, from]) else { continue };
        if is_changed[sliver] || is_changed[neighbour.triangle] {
            continue;
        }
        // If the neighbour is a sliver with a longer edge, it goes first. Otherwise the two could flip for ever.
        let neighbour_shape = Shape::of(&triangles[neighbour.triangle], points);
        if neighbour_shape.height > tolerance || neighbour_shape.longest_edge == [to, from] {
            let origin = triangles[neighbour.triangle].origin;
            triangles[sliver] = Triangle { points: [apex, from, neighbour.apex], origin };
            triangles[neighbour.triangle] = Triangle { points: [to, apex, neighbour.apex], origin };
            is_changed[sliver] = true;
            is_changed[neighbour.triangle] = true;
            flip_count += 1;
        }
    }
    Ok(flip_count)
}
