//! Moves the points of walls by a warp and a relief. Wherever triangles have come to cross, it lowers the relief, and
//! then smooths the warp.
//!
//! The warp itself never folds, but flat triangles between warped points can. A movement that is smooth enough is nearly
//! affine, and an affine map makes no crossing.

use std::sync::Mutex;

use flinders_job::{Context, Result, locked};
use flinders_mesh::Bounds;
use glam::DVec3;

use super::complex::Walls;
use super::warp::Warp;
use crate::cancel::{try_by_chunks, try_tabulate};
use crate::solid::overlap::triangles_cross;
use crate::{Groups, Rays};

/// Warps `walls`, and moves each point by one of the `lifts`. Only a crossing whose box `matters` is mended.
pub(crate) fn warp_untangled(
    walls: &mut Walls,
    warp: &Warp,
    mut lifts: Vec<DVec3>,
    matters: impl Fn(Bounds) -> bool + Sync,
    context: &Context,
) -> Result<()> {
    /// After so many rounds that have not helped, all of the warp is weakened.
    const PATIENCE: usize = 8;
    const MOST_ROUNDS: usize = 8 * PATIENCE;
    let rest = walls.points.clone();
    let triangles = walls.triangle_points();
    let corners = triangles.as_flattened();
    let corners_at = Groups::try_new(rest.len(), corners.len(), context, |corner| corners[corner])?;
    let triangles_at = |point: u32| corners_at.get(point as usize).iter().map(|&corner| corner as usize / 3);
    let neighbours = |point: u32| triangles_at(point).flat_map(|triangle| triangles[triangle]);
    let mut offsets = try_tabulate(rest.len(), context, |point| warp.apply(rest[point]) - rest[point])?;

    // The triangles that have moved since they were last looked at, or none for all.
    let mut moved: Option<Vec<usize>> = None;
    for round in 1..=MOST_ROUNDS {
        walls.points = (0..rest.len()).map(|point| rest[point] + offsets[point] + lifts[point]).collect();
        let tangled = find_tangled(
            &Rays::new(&walls.points[..], &triangles[..]),
            moved.as_deref(),
            &rest,
            &matters,
            context,
        )?;
        if tangled.is_empty() {
            return Ok(());
        }
        if round % PATIENCE == 0 {
            for offset in &mut offsets {
                *offset *= 0.5;
            }
            moved = None;
            continue;
        }
        // A tangle that is left takes in more of its surroundings, and is smoothed more, with each round.
        let mut points = sorted_set(tangled.iter().flat_map(|&triangle| triangles[triangle]));
        let stubbornness = (round % PATIENCE).saturating_sub(2);
        for _ in 0..stubbornness / 2 {
            points = sorted_set(points.iter().flat_map(|&point| neighbours(point)));
        }
        for &point in &points {
            lifts[point as usize] *= 0.3;
        }
        for _ in 0..2 * stubbornness {
            for &point in &points {
                // Near neighbours count most, since they are what a point can pass.
                let mut sum = DVec3::ZERO;
                let mut total_weight = 0.0;
                for other in neighbours(point).filter(|&other| other != point) {
                    let weight =
                        rest[other as usize].distance(rest[point as usize]).max(f64::MIN_POSITIVE).recip();
                    sum += offsets[other as usize] * weight;
                    total_weight += weight;
                }
                offsets[point as usize] = offsets[point as usize].lerp(sum / total_weight, 0.7);
            }
        }
        moved = Some(sorted_set(points.iter().flat_map(|&point| triangles_at(point))));
    }
    walls.points = rest;
    Ok(())
}

fn sorted_set<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// The triangles that cross another, of which one is among the `suspects`. Those that rounding has made cross at `rest`
/// are left out, since no smoothing would part them.
fn find_tangled(
    rays: &Rays,
    suspects: Option<&[usize]>,
    rest: &[DVec3],
    matters: &(impl Fn(Bounds) -> bool + Sync),
    context: &Context,
) -> Result<Vec<usize>> {
    let tangled = Mutex::new(Vec::new());
    let test = |first: usize, second: usize| {
        let points = rays.points(first);
        let shared = rays.points(second).iter().filter(|point| points.contains(point)).count();
        if shared < 2 {
            let [own, other] = [first, second].map(|triangle| rays.corners(triangle));
            let depth = 1e-9 * own[0].distance(own[1]);
            let at_rest = |triangle: usize| rays.points(triangle).map(|point| rest[point as usize]);
            if triangles_cross(own, other, depth)
                && !triangles_cross(at_rest(first), at_rest(second), depth)
                && matters(Bounds::of(own))
                && matters(Bounds::of(other))
            {
                locked(&tangled).extend([first, second]);
            }
        }
    };
    match suspects {
        None => rays.each_close_pair(&|| context.check().is_err(), &|a, b| test(a.min(b), a.max(b))),
        Some(suspects) => {
            try_by_chunks(suspects.len(), context, |range| {
                for &own in &suspects[range] {
                    rays.around(Bounds::of(rays.corners(own)), 0.0, |other| {
                        test(own.min(other), own.max(other))
                    });
                }
            })?;
        }
    }
    context.check()?;
    Ok(sorted_set(locked(&tangled).iter().copied()))
}
