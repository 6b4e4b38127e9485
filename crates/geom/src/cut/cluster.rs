//! Divides a graph into connected clusters of comparable area: a Voronoi diagram that grows along the graph,
//! evened out by a few of Lloyd's steps.

use flinders_mesh::{Bounds, NONE, by_chunks, indices_where, tabulate};
use flinders_value::Random;
use glam::DVec3;
use rayon::prelude::*;

use super::units::Graph;
use crate::{Groups, Sets};

/// More steps would make a honeycomb, which no broken thing looks like.
const LLOYD_STEPS: usize = 2;

pub(super) struct Clusters {
    /// The cluster of each node.
    pub labels: Vec<u32>,
    /// The node at the heart of each cluster.
    pub sites: Vec<u32>,
}

/// Makes `shares[s]` clusters of each shell `s`, or one for each node if it has fewer.
pub(super) fn cluster(graph: &Graph, shares: &[usize], random: Random) -> Clusters {
    let mut clusters = Clusters { labels: vec![NONE; graph.len()], sites: scatter(graph, shares, random) };
    clusters.sites.iter().zip(0..).for_each(|(&site, label)| clusters.labels[site as usize] = label);
    clusters.spread(graph, true);
    for _ in 0..LLOYD_STEPS {
        clusters.centre_sites(graph);
        clusters.spread(graph, true);
    }
    clusters.connect(graph);
    clusters
}

/// Picks one random node from each equal stretch of area along a space-filling curve through each shell.
fn scatter(graph: &Graph, shares: &[usize], random: Random) -> Vec<u32> {
    let by_shell = Groups::new(shares.len(), graph.len(), |node| graph.shells[node]);
    let sites = by_shell.map(|shell, nodes| {
        let (count, random) = (shares[shell].min(nodes.len()), random.with(shell as u64));
        let bounds = Bounds::of(nodes.iter().map(|&node| graph.positions[node as usize]));
        let place = |node: u32| morton((graph.positions[node as usize] - bounds.min) / bounds.size());
        let mut curve = tabulate(nodes.len(), |at| (place(nodes[at]), nodes[at]));
        curve.par_sort_unstable();
        let stretch = nodes.iter().map(|&node| graph.areas[node as usize]).sum::<f64>() / count as f64;
        let (mut sites, mut passed) = (Vec::with_capacity(count), 0.0);
        for (at, &(_, node)) in curve.iter().enumerate() {
            passed += graph.areas[node as usize];
            let due = (sites.len() as f64 + random.with(sites.len() as u64).unit()) * stretch;
            if sites.len() < count && (passed >= due || curve.len() - at <= count - sites.len()) {
                sites.push(node);
            }
        }
        sites
    });
    sites.concat()
}

/// The place along Morton's curve of a point in the unit cube.
fn morton(point: DVec3) -> u64 {
    let spread = |coordinate: f64| {
        let steps = [
            (32, 0x1f_0000_0000_ffff),
            (16, 0x1f_0000_ff00_00ff),
            (8, 0x100f_00f0_0f00_f00f),
            (4, 0x10c3_0c30_c30c_30c3),
            (2, 0x1249_2492_4924_9249),
        ];
        steps
            .iter()
            .fold((coordinate * 2_097_151.0) as u64, |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    spread(point.x) | spread(point.y) << 1 | spread(point.z) << 2
}

impl Clusters {
    /// Gives each node to the nearest site that it has a way to.
    pub fn straighten(&mut self, graph: &Graph) {
        self.spread(graph, true);
        self.connect(graph);
    }

    fn connect(&mut self, graph: &Graph) {
        self.release_islands(graph);
        self.spread(graph, false);
    }

    /// In rounds, each node takes the label of a neighbour whose site is nearer than its own. A round reads only
    /// the round before, so it runs in parallel. Without `steal`, a node that has a label keeps it.
    fn spread(&mut self, graph: &Graph, steal: bool) {
        let sites = tabulate(self.sites.len(), |site| graph.positions[self.sites[site] as usize]);
        let mut active = indices_where(graph.len(), |node| steal || self.labels[node] == NONE);
        let mut seen = vec![0; graph.len()];
        for round in 1u32.. {
            let labels = &self.labels;
            let better = |&node: &u32| {
                let (own, position) = (labels[node as usize], graph.positions[node as usize]);
                let distance = |label: u32| {
                    sites.get(label as usize).map_or(f64::INFINITY, |site| site.distance_squared(position))
                };
                let offers = graph.neighbours.get(node as usize).iter().map(|&other| labels[other as usize]);
                let nearer = |best: u32, offer: u32| {
                    if offer != best && distance(offer) < distance(best) { offer } else { best }
                };
                (steal || own == NONE)
                    .then(|| (node, offers.fold(own, nearer)))
                    .filter(|change| change.1 != own)
            };
            let changes =
                by_chunks(active.len(), |range| active[range].iter().filter_map(better).collect::<Vec<_>>());
            active.clear();
            for (node, label) in changes.into_iter().flatten() {
                self.labels[node as usize] = label;
                let neighbours = graph.neighbours.get(node as usize).iter();
                active.extend(
                    neighbours.filter(|&&other| std::mem::replace(&mut seen[other as usize], round) != round),
                );
            }
            if active.is_empty() {
                break;
            }
        }
    }

    /// Moves each site to the node of its cluster that is nearest to the cluster's centre.
    fn centre_sites(&mut self, graph: &Graph) {
        let members = Groups::new(self.sites.len(), graph.len(), |node| self.labels[node]);
        self.sites = members.map(|label, nodes| {
            let site = self.sites[label];
            let offset = |node: u32| graph.positions[node as usize] - graph.positions[site as usize];
            let area: f64 = nodes.iter().map(|&node| graph.areas[node as usize]).sum();
            let centre =
                nodes.iter().map(|&node| offset(node) * graph.areas[node as usize]).sum::<DVec3>() / area;
            let miss = |node: u32| offset(node).distance_squared(centre);
            nodes.iter().fold(site, |best, &node| if miss(node) < miss(best) { node } else { best })
        });
    }

    /// Takes the label from each node that stealing has cut off from its site.
    fn release_islands(&mut self, graph: &Graph) {
        let labels = &self.labels;
        let sets = Sets::joined(graph.len(), graph.len(), |sets, node| {
            let alike =
                graph.neighbours.get(node).iter().filter(|&&other| labels[other as usize] == labels[node]);
            alike.for_each(|&other| sets.join(node as u32, other));
        });
        let is_home = |node: usize| sets.root(node as u32) == sets.root(self.sites[labels[node] as usize]);
        self.labels = tabulate(graph.len(), |node| if is_home(node) { labels[node] } else { NONE });
    }
}
