//! Gathers small cells into blocks whose sizes follow a power law, as those of real rubble do.
//!
//! The largest block grows first, outward from a cell, and the smaller ones then fill what is left. So small pieces lie
//! between large, concave ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use flinders_job::{Context, Result};
use flinders_value::Random;
use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::cancel::try_tabulate;
use crate::walls::complex::Label;

pub(super) type SiteTree = RTree<GeomWithData<[f64; 3], usize>>;

pub(super) fn site_tree(sites: &[DVec3]) -> SiteTree {
    RTree::bulk_load(
        sites.iter().enumerate().map(|(index, site)| GeomWithData::new(site.to_array(), index)).collect(),
    )
}

/// How many cells make `count` blocks at this `spread`.
pub(super) fn cell_count(count: usize, spread: f64) -> usize {
    if count == 1 { 1 } else { (count as f64 * (1.0 + 2.0 * spread)).round() as usize }
}

/// The block of each of the `sites`, from 0 up to `count`. The large ones keep away from `focus`.
pub(super) fn gather_blocks(
    sites: &[DVec3],
    count: usize,
    focus: Option<DVec3>,
    random: Random,
    context: &Context,
) -> Result<Vec<Label>> {
    const NEIGHBOURS: usize = 7;
    if sites.len() <= count {
        return Ok((0..sites.len() as u32).map(Label).collect());
    }
    let tree = site_tree(sites);
    let nearest = |site: usize| tree.nearest_neighbor_iter(sites[site].to_array()).map(|entry| entry.data);
    let neighbours: Vec<Vec<usize>> =
        try_tabulate(sites.len(), context, |site| nearest(site).skip(1).take(NEIGHBOURS).collect())?;
    let chance = |site: usize| random.with(site as u64).unit();
    let mut seeds: Vec<usize> = (0..sites.len()).collect();
    let urge = |site: usize| focus.map_or(1.0, |focus| focus.distance(sites[site])) * (0.5 + chance(site));
    seeds.sort_by(|&a, &b| urge(b).total_cmp(&urge(a)));

    let mut labels = vec![None; sites.len()];
    let mut free = sites.len();
    let mut seeds = seeds.into_iter();
    for (block, quota) in quotas(sites.len(), count).into_iter().enumerate() {
        context.check()?;
        let Some(seed) = seeds.find(|&seed| labels[seed].is_none()) else { break };
        // Each later block must be left a cell.
        let last_free = free.saturating_sub(quota).max(count - block - 1);
        let mut frontier = BinaryHeap::from([Reverse((0, seed))]);
        while free > last_free
            && let Some(Reverse((_, site))) = frontier.pop()
        {
            if labels[site].is_none() {
                labels[site] = Some(Label(block as u32));
                free -= 1;
                // The bits of a positive number are in its order.
                let cost = |other: usize| {
                    (sites[other].distance(sites[seed]) * (1.0 + 0.4 * chance(other))).to_bits()
                };
                frontier.extend(neighbours[site].iter().map(|&other| Reverse((cost(other), other))));
            }
        }
    }
    // What a block could not reach goes to the largest one near it.
    try_tabulate(sites.len(), context, |site| {
        labels[site]
            .or_else(|| nearest(site).filter_map(|other| labels[other]).take(2).min())
            .unwrap_or(Label(0))
    })
}

/// How many of `total` cells each of `count` blocks gets, the largest first.
fn quotas(total: usize, count: usize) -> Vec<usize> {
    const EXPONENT: f64 = -0.8;
    let weights: Vec<f64> = (0..count).map(|rank| libm::pow(rank as f64 + 2.0, EXPONENT)).collect();
    let quotas_at = |scale: f64| weights.iter().map(move |weight| (scale * weight).round().max(1.0) as usize);
    let mut low = 0.0;
    let mut high = 2.0 * total as f64;
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        *(if quotas_at(middle).sum::<usize>() < total { &mut low } else { &mut high }) = middle;
    }
    quotas_at(high).collect()
}
