//! Bonds the parts of a model that share no face: those that pass through each other, and those that float.
//!
//! Chunks of different parts that touch or overlap are all bonded. What is still apart is then joined by a minimum
//! spanning tree of the gaps (Kruskal), in which all anchored parts count as one.

use flinders_geom::{Rays, Section, Sets};
use flinders_job::{Context, Result};
use flinders_mesh::Bounds;
use glam::DVec3;
use rayon::prelude::*;

use crate::asset::{Asset, Bond, ChunkId};

/// The side of such a bond's section, as a share of that of the smaller chunk.
const SECTION_SHARE: f64 = 0.7;

/// The shortest way between two chunks.
struct Gap {
    chunks: [ChunkId; 2],
    width: f64,
    middle: DVec3,
}

/// The bonds that make `asset` one connected thing. Chunks touch if they come within `tolerance`.
pub fn bonds_between_parts(asset: &Asset, tolerance: f64, context: &Context) -> Result<Vec<Bond>> {
    let sets = Sets::new(asset.chunk_count());
    for (_, bond) in asset.bonds() {
        sets.join(bond.chunks[0].0, bond.chunks[1].0);
    }
    let parts = |sets: &Sets| -> Vec<u32> { asset.chunk_ids().map(|chunk| sets.root(chunk.0)).collect() };
    let is_one_part = |parts: &[u32]| parts.iter().all(|&part| part == parts[0]);
    let first_parts = parts(&sets);
    if is_one_part(&first_parts) {
        return Ok(Vec::new());
    }
    let boxes: Vec<Bounds> = asset.chunk_ids().map(|chunk| Bounds::of(asset.points_of(chunk))).collect();

    let mut bonds = Vec::new();
    for gap in find_gaps(asset, &boxes, &first_parts, Some(tolerance), context)? {
        if gap.width <= tolerance {
            sets.join(gap.chunks[0].0, gap.chunks[1].0);
            bonds.push(bond_across(asset, &gap));
        }
    }
    for [first, second] in asset.anchors().array_windows() {
        sets.join(first.chunk.0, second.chunk.0);
    }
    while !is_one_part(&parts(&sets)) {
        let mut gaps = find_gaps(asset, &boxes, &parts(&sets), None, context)?;
        gaps.sort_by(|a, b| a.width.total_cmp(&b.width));
        for gap in gaps {
            let [ChunkId(first), ChunkId(second)] = gap.chunks;
            if sets.root(first) != sets.root(second) {
                sets.join(first, second);
                bonds.push(bond_across(asset, &gap));
            }
        }
    }
    Ok(bonds)
}

/// The gaps from each chunk to chunks of other parts: to all whose boxes are within `reach`, or else to the nearest.
fn find_gaps(
    asset: &Asset,
    boxes: &[Bounds],
    parts: &[u32],
    reach: Option<f64>,
    context: &Context,
) -> Result<Vec<Gap>> {
    let gaps_from = |own: usize| -> Result<Vec<Gap>> {
        context.check()?;
        let others = (0..boxes.len()).filter(|&other| parts[other] != parts[own]);
        let distance = |other: usize| {
            let apart = (boxes[own].min - boxes[other].max).max(boxes[other].min - boxes[own].max);
            apart.max(DVec3::ZERO).length()
        };
        // Among boxes that overlap, the distance between their middles decides.
        let nearness =
            |other: usize| distance(other) + 0.1 * boxes[own].centre().distance(boxes[other].centre());
        let candidates: Vec<usize> = match reach {
            Some(reach) => others.filter(|&other| distance(other) <= reach).collect(),
            None => others.min_by(|&a, &b| nearness(a).total_cmp(&nearness(b))).into_iter().collect(),
        };
        if candidates.is_empty() {
            return Ok(Vec::new());
        }
        let own = ChunkId::from_index(own);
        let surface = Rays::of_mesh(&asset.chunk(own).shape().mesh());
        Ok(candidates
            .into_iter()
            .map(|other| measure_gap(asset, own, &surface, ChunkId::from_index(other)))
            .collect())
    };
    let of_chunks: Vec<Vec<Gap>> = (0..boxes.len()).into_par_iter().map(gaps_from).collect::<Result<_>>()?;
    // A pair may have been measured from both sides.
    let mut gaps: Vec<Gap> = of_chunks.into_iter().flatten().collect();
    gaps.sort_by(|a, b| a.chunks.cmp(&b.chunks).then(a.width.total_cmp(&b.width)));
    gaps.dedup_by_key(|gap| gap.chunks);
    Ok(gaps)
}

/// From the `surface` of `own` to the nearest of a sample of the points of `other`.
fn measure_gap(asset: &Asset, own: ChunkId, surface: &Rays, other: ChunkId) -> Gap {
    const MOST_POINTS: usize = 64;
    let centres = [own, other].map(|chunk| asset.centre_of(chunk));
    let mut gap = Gap {
        chunks: [own.min(other), own.max(other)],
        width: centres[0].distance(centres[1]),
        middle: centres[0].midpoint(centres[1]),
    };
    let points = asset.points_of(other);
    let stride = points.len().div_ceil(MOST_POINTS).max(1);
    for point in points.step_by(stride) {
        if surface.encloses(point) {
            return Gap { width: 0.0, middle: point, ..gap };
        }
        if let Some(nearest) = surface.nearest(point, gap.width) {
            gap.width = nearest.distance(point);
            gap.middle = nearest.midpoint(point);
        }
    }
    gap
}

fn bond_across(asset: &Asset, gap: &Gap) -> Bond {
    let [first, second] = gap.chunks;
    let normal = (asset.centre_of(second) - asset.centre_of(first)).normalize_or(DVec3::Y);
    let side = SECTION_SHARE * libm::cbrt(asset.volume_of(first).min(asset.volume_of(second)));
    Bond { chunks: gap.chunks, section: Section::square(gap.middle, normal, side), is_in_cluster: false }
}
