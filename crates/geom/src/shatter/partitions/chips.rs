//! Adds the sites of chips: shallow flakes where cracks meet the outside.
//!
//! A chip's site lies on the surface. Guard sites just below and above it confine its cell, and belong to the pieces
//! that it breaks from.

use std::f64::consts::TAU;

use flinders_job::Result;
use flinders_mesh::math::double_area;
use glam::DVec3;

use super::blocks::site_tree;
use super::partition::{PatternSpace, Subject};
use crate::cancel::try_tabulate;
use crate::walls::complex::Label;

/// A point of the surface.
struct Spot {
    position: DVec3,
    normal: DVec3,
    /// How far it is from a crack, and a little how far from where two cracks meet.
    distance: f64,
}

/// Appends to the `sites` of the pattern and to their `labels`. The chips get the labels from `first_chip` on.
pub(super) fn add_chips(
    sites: &mut Vec<DVec3>,
    labels: &mut Vec<Label>,
    first_chip: Label,
    subject: &Subject,
    space: &PatternSpace,
) -> Result<()> {
    const SPOTS_PER_CHIP: usize = 40;
    const GUARDS: usize = 5;
    /// The slope of a chip's sides, in radians.
    const SLOPE: f64 = 0.45;
    let count = subject.chip_count();
    if count == 0 {
        return Ok(());
    }
    let random = subject.random.named("chips");
    let tree = site_tree(sites);
    let mut spots = try_tabulate(SPOTS_PER_CHIP * count, subject.context, |index| {
        let point = subject.surface.sample(random.with(index as u64));
        let place = space.in_pattern(point.position).to_array();
        // The nearest site of each of the three nearest pieces.
        let mut nearest: Vec<(Label, f64)> = Vec::new();
        for (entry, squared_distance) in tree.nearest_neighbor_iter_with_distance_2(place).take(8) {
            if nearest.iter().all(|&(label, _)| label != labels[entry.data]) {
                nearest.push((labels[entry.data], squared_distance.sqrt()));
            }
        }
        let distance_of = |rank: usize| nearest.get(rank).map_or(f64::MAX, |&(_, distance)| distance);
        let to_corner = (distance_of(2) - distance_of(0)).min(space.piece_size);
        let normal = double_area(subject.surface.bodies.positions(point.triangle)).normalize_or(DVec3::Y);
        Spot {
            position: point.position,
            normal,
            distance: distance_of(1) - distance_of(0) + 0.15 * to_corner,
        }
    })?;
    spots.sort_by(|a, b| a.distance.total_cmp(&b.distance));

    let mut chips = site_tree(&[]);
    let stretch = space.shrink.inverse();
    for (spot, index) in spots.iter().zip(0..) {
        subject.context.check()?;
        let random = random.named("size").with(index);
        let radius = space.piece_size * (0.1 + 0.16 * random.unit().powi(2));
        let centre = space.shrink * spot.position;
        if chips.size() == count {
            break;
        }
        if chips.locate_within_distance(centre.to_array(), (2.0 * radius).powi(2)).next().is_some() {
            continue;
        }
        sites.push(space.warp.undo(centre));
        labels.push(Label(first_chip.0 + chips.size() as u32));
        chips.insert(rstar::primitives::GeomWithData::new(centre.to_array(), 0));

        let outward = (stretch * spot.normal).normalize();
        let (across, along) = outward.any_orthonormal_pair();
        let below = (0..GUARDS).map(|guard| {
            let random = random.with(guard as u64);
            let (sine, cosine) = libm::sincos(TAU * (guard as f64 + 0.6 * random.unit()) / GUARDS as f64);
            let direction = (across * cosine + along * sine) * libm::sin(SLOPE) - outward * libm::cos(SLOPE);
            direction * 2.0 * radius * libm::sin(SLOPE) * (1.0 + 0.15 * random.with(1).signed())
        });
        for offset in below.chain([outward * radius]) {
            let guard = space.warp.undo(centre + offset);
            labels.push(
                tree.nearest_neighbor(guard.to_array()).map_or(Label(0), |nearest| labels[nearest.data]),
            );
            sites.push(guard);
        }
    }
    Ok(())
}
