//! Corrects the offsets that would turn a triangle inside out on the way to its back.
//!
//! Near a crease, the offsets of a fine mesh run into each other. Laplacian smoothing makes them parallel, and keeps
//! their depth. What still folds after that is made thinner, down to the least depth.

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use glam::DVec3;

use super::mitre::LONGEST_MITRE;
use super::offsets::{FaceNormal, OffsetField};
use crate::cancel::{try_concat_chunks, try_indices_where};
use crate::cut::quality;

/// Smooths the offsets around folds, for a fixed number of rounds at most.
pub(super) fn smooth_folds(field: &mut OffsetField, context: &Context) -> Result<()> {
    const MOST_ROUNDS: usize = 32;
    const STEPS_PER_ROUND: usize = 2;
    const SLIVER_SLACK: f64 = 0.01;

    let mut suspects: Vec<u32> = (0..field.positions.len() as u32).collect();
    let mut was_smoothed = vec![false; suspects.len()];
    for _ in 0..MOST_ROUNDS {
        let folded = points_at_folds(field, &suspects, SLIVER_SLACK, context)?;
        if folded.is_empty() {
            break;
        }
        let region = with_neighbours(field, &folded, context)?;
        for _ in 0..STEPS_PER_ROUND {
            field.update(&region, context, smoothed_offset)?;
        }
        for &point in &region {
            was_smoothed[point as usize] = true;
        }
        suspects = with_neighbours(field, &region, context)?;
    }
    // An offset that points a new way may meet a thin wall there.
    let smoothed = try_indices_where(was_smoothed.len(), context, |point| was_smoothed[point])?;
    field.update(&smoothed, context, |field, point| {
        field.limit_to_wall(field.positions[point], point, field.offsets[point])
    })
}

/// One step of smoothing: towards the mean of the neighbours' offsets, and then back behind each face at the point.
fn smoothed_offset(field: &OffsetField, point: usize) -> DVec3 {
    /// The share of the way to the mean.
    const STEP: f64 = 0.8;
    /// Keeps the weight of a neighbour at the same position finite. It is in squares of the least depth.
    const SOFTENING: f64 = 1e-4;
    /// An offset below this share of the depth has no direction to speak of.
    const SHORTEST: f64 = 1e-3;

    let mut sum = DVec3::ZERO;
    let mut total_weight = 0.0;
    for other in field.neighbours(point) {
        let distance_squared = field.positions[other].distance_squared(field.positions[point]);
        let weight = 1.0 / (distance_squared + SOFTENING * field.least * field.least);
        sum += field.offsets[other] * weight;
        total_weight += weight;
    }
    let old_offset = field.offsets[point];
    let depth = field.depths[point];
    let mut offset = old_offset.lerp(sum / total_weight, STEP);
    for triangle in field.triangles_at(point) {
        let FaceNormal { normal, trust } = field.normals[triangle];
        let missing_depth = (depth + normal.dot(offset)).max(0.0);
        offset -= normal * missing_depth * trust;
    }
    if offset.length() > SHORTEST * depth {
        offset.clamp_length_max(LONGEST_MITRE * depth)
    } else {
        old_offset
    }
}

/// Shortens the offsets at folds, down to the least depth. The longest offsets of a fold give way first.
pub(super) fn shorten_folds(field: &mut OffsetField, context: &Context) -> Result<()> {
    const MOST_ROUNDS: usize = 64;
    const SLIVER_SLACK: f64 = 0.1;
    /// What each round leaves of a folded triangle's longest offset.
    const SHRINK: f64 = 0.75;
    /// An offset of up to this many least depths is as short as it can be.
    const AT_LEAST_DEPTH: f64 = 1.001;

    let mut suspects: Vec<u32> = (0..field.positions.len() as u32).collect();
    for _ in 0..MOST_ROUNDS {
        let mut folded = points_at_folds(field, &suspects, SLIVER_SLACK, context)?;
        folded.retain(|&point| field.offsets[point as usize].length() > AT_LEAST_DEPTH * field.least);
        if folded.is_empty() {
            break;
        }
        field.update(&folded, context, |field, point| {
            let folds =
                field.triangles_at(point).filter(|&triangle| is_folded(field, triangle, SLIVER_SLACK));
            let limit = folds.map(|triangle| longest_offset(field, triangle)).fold(f64::INFINITY, f64::min);
            field.offsets[point].clamp_length_max((SHRINK * limit).max(field.least))
        })?;
        suspects = with_neighbours(field, &folded, context)?;
    }
    Ok(())
}

fn longest_offset(field: &OffsetField, triangle: usize) -> f64 {
    let lengths = field.base.triangles[triangle].map(|point| field.offsets[point as usize].length());
    lengths.into_iter().fold(0.0, f64::max)
}

/// Whether a triangle turns inside out anywhere on the way to its back. Almost any two offsets flip a sliver, and nothing
/// shows, so a sliver may turn over by `sliver_slack` times its depth.
fn is_folded(field: &OffsetField, triangle: usize, sliver_slack: f64) -> bool {
    /// A triangle that shrinks to this share of its area counts as folded.
    const LEAST_AREA: f64 = 1e-4;
    const SLIVER_QUALITY: f64 = 0.05;

    let FaceNormal { normal, trust } = field.normals[triangle];
    if trust < 1.0 {
        return false;
    }
    let points = field.base.triangles[triangle];
    let corners @ [a, b, c] = points.map(|point| field.positions[point as usize]);
    let [at_a, at_b, at_c] = points.map(|point| field.offsets[point as usize]);
    // At a share s of the way, twice the area, seen along the normal, is: constant + linear s + quadratic s².
    let constant = double_area(corners).dot(normal);
    let linear = ((b - a).cross(at_c - at_a) + (at_b - at_a).cross(c - a)).dot(normal);
    let quadratic = (at_b - at_a).cross(at_c - at_a).dot(normal);
    let s = if quadratic > 0.0 { (-linear / (2.0 * quadratic)).clamp(0.0, 1.0) } else { 1.0 };
    let smallest = constant + linear * s + quadratic * s * s;
    if smallest > LEAST_AREA * constant {
        return false;
    }
    let quality = quality(corners);
    let depth = at_a.length().max(at_b.length()).max(at_c.length());
    let longest_side = (constant / quality).sqrt();
    quality > SLIVER_QUALITY || -smallest >= sliver_slack * depth * longest_side
}

/// Those of `points` that are corners of a folded triangle.
fn points_at_folds(
    field: &OffsetField,
    points: &[u32],
    sliver_slack: f64,
    context: &Context,
) -> Result<Vec<u32>> {
    let is_at_fold = |point: &u32| {
        field.triangles_at(*point as usize).any(|triangle| is_folded(field, triangle, sliver_slack))
    };
    try_concat_chunks(points.len(), context, |range| {
        points[range].iter().copied().filter(is_at_fold).collect()
    })
}

/// `points` and their neighbours, in ascending order.
fn with_neighbours(field: &OffsetField, points: &[u32], context: &Context) -> Result<Vec<u32>> {
    let mut is_marked = vec![false; field.positions.len()];
    for (index, &point) in points.iter().enumerate() {
        context.check_at(index)?;
        is_marked[point as usize] = true;
        for other in field.neighbours(point as usize) {
            is_marked[other] = true;
        }
    }
    try_indices_where(is_marked.len(), context, |point| is_marked[point])
}
