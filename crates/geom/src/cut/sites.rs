//! Scatters the sites of a Voronoi diagram evenly over a graph, by stratified sampling along a Morton curve.
//!
//! The curve through a shell's nodes is divided into strata of equal area, and each stratum gets one random site.

use flinders_job::{Context, Result};
use flinders_mesh::Bounds;
use flinders_value::Random;
use glam::DVec3;

use super::graph::{Graph, KeyedNode, sorted_nodes};
use crate::groups::Groups;

/// Picks `counts[s]` distinct nodes of each shell `s`, or all its nodes if it has fewer.
pub(super) fn scatter(
    graph: &Graph,
    counts: &[usize],
    random: Random,
    context: &Context,
) -> Result<Vec<u32>> {
    let nodes_by_shell = Groups::from_dense_labels(counts.len(), &graph.shells, context)?;
    let sites_by_shell = nodes_by_shell.try_map(context, |shell, nodes| {
        scatter_in_shell(graph, nodes, counts[shell].min(nodes.len()), random.with(shell as u64), context)
    })?;
    Ok(sites_by_shell.concat())
}

/// Picks `count` of the `nodes`.
fn scatter_in_shell(
    graph: &Graph,
    nodes: &[u32],
    count: usize,
    random: Random,
    context: &Context,
) -> Result<Vec<u32>> {
    let mut bounds = Bounds::EMPTY;
    let mut area = 0.0;
    for (index, &node) in nodes.iter().enumerate() {
        context.check_at(index)?;
        bounds = bounds.with(graph.position(node));
        area += graph.area(node);
    }
    let size = bounds.size();
    let curve = sorted_nodes(nodes.len(), context, |index| {
        let node = nodes[index];
        KeyedNode { key: morton_code((graph.position(node) - bounds.min) / size), node }
    })?;

    let stratum_area = area / count as f64;
    let mut sites = Vec::with_capacity(count);
    let mut area_passed = 0.0;
    for (index, &KeyedNode { node, .. }) in curve.iter().enumerate() {
        context.check_at(index)?;
        let stratum = sites.len();
        if stratum == count {
            break;
        }
        area_passed += graph.area(node);
        let area_at_site = (stratum as f64 + random.with(stratum as u64).unit()) * stratum_area;
        let needs_every_node = curve.len() - index <= count - stratum;
        if area_passed >= area_at_site || needs_every_node {
            sites.push(node);
        }
    }
    Ok(sites)
}

/// The place along the Morton curve of a point in the unit cube: 21 bits of each coordinate, interleaved.
fn morton_code(point: DVec3) -> u64 {
    const LARGEST: f64 = ((1 << 21) - 1) as f64;
    let [x, y, z] = point.to_array().map(|coordinate| spread_bits((coordinate * LARGEST) as u64));
    x | y << 1 | z << 2
}

/// Moves bit `i` of the lowest 21 to bit `3i`.
fn spread_bits(mut bits: u64) -> u64 {
    bits = (bits | bits << 32) & 0x001f_0000_0000_ffff;
    bits = (bits | bits << 16) & 0x001f_0000_ff00_00ff;
    bits = (bits | bits << 8) & 0x100f_00f0_0f00_f00f;
    bits = (bits | bits << 4) & 0x10c3_0c30_c30c_30c3;
    (bits | bits << 2) & 0x1249_2492_4924_9249
}
