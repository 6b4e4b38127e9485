//! Divides a graph into clusters of comparable area: a Voronoi diagram, evened out by a few steps of Lloyd's algorithm.
//!
//! Distances are measured straight through space, but labels travel only along the graph. So a cluster never jumps a
//! gap, and in the end each one is connected.

use flinders_job::{Context, Result};
use flinders_mesh::NONE;
use flinders_value::Random;
use glam::DVec3;

use super::graph::Graph;
use super::sites::scatter;
use crate::cancel::{try_by_chunks, try_indices_where, try_repeat, try_tabulate};
use crate::groups::Groups;
use crate::sets::Sets;

/// More steps would make a honeycomb, which no broken thing looks like.
const LLOYD_STEPS: usize = 2;

pub(super) struct Clusters {
    /// The cluster of each node. It is `NONE` only while the clusters are being made.
    pub labels: Vec<u32>,
    /// The node that is the site of each cluster.
    pub sites: Vec<u32>,
}

/// Which nodes may change their label.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Relabel {
    All,
    Unlabelled,
}

/// A node, and the cluster that it moves to.
struct Move {
    node: u32,
    label: u32,
}

impl Clusters {
    /// Makes `counts[s]` clusters of each shell `s`, or one for each of its nodes if it has fewer.
    pub fn even(graph: &Graph, counts: &[usize], random: Random, context: &Context) -> Result<Self> {
        let sites = scatter(graph, counts, random, context)?;
        let mut labels = try_repeat(NONE, graph.len(), context)?;
        for (label, &site) in sites.iter().enumerate() {
            labels[site as usize] = label as u32;
        }
        let mut clusters = Self { labels, sites };
        for _ in 0..LLOYD_STEPS {
            clusters.propagate_labels(graph, Relabel::All, context)?;
            clusters.centre_sites(graph, context)?;
        }
        clusters.assign_to_nearest_sites(graph, context)?;
        Ok(clusters)
    }

    /// Gives each node to the nearest site whose label can reach it, and leaves every cluster connected.
    pub fn assign_to_nearest_sites(&mut self, graph: &Graph, context: &Context) -> Result<()> {
        self.propagate_labels(graph, Relabel::All, context)?;
        self.unlabel_detached_nodes(graph, context)?;
        self.propagate_labels(graph, Relabel::Unlabelled, context)
    }

    /// The position of the site of the cluster that `node` is in.
    pub fn site_position(&self, graph_positions: &[DVec3], node: u32) -> DVec3 {
        graph_positions[self.sites[self.labels[node as usize] as usize] as usize]
    }

    /// Label propagation: in rounds, each node takes the label of a neighbour whose site is nearer than its own. A round
    /// reads only the labels of the round before, so it runs in parallel and does not depend on the threads.
    fn propagate_labels(&mut self, graph: &Graph, relabel: Relabel, context: &Context) -> Result<()> {
        let site_positions =
            try_tabulate(self.sites.len(), context, |label| graph.position(self.sites[label]))?;
        let may_change = |label: u32| relabel == Relabel::All || label == NONE;
        let mut active = try_indices_where(graph.len(), context, |node| may_change(self.labels[node]))?;
        let mut queued_in_round = vec![0u32; graph.len()];
        let mut round = 0;
        while !active.is_empty() {
            round += 1;
            let find_move = |&node: &u32| {
                let current = self.labels[node as usize];
                if !may_change(current) {
                    return None;
                }
                let label = self.nearest_label(graph, &site_positions, node);
                (label != current).then_some(Move { node, label })
            };
            let moves: Vec<Vec<Move>> = try_by_chunks(active.len(), context, |range| {
                active[range].iter().filter_map(find_move).collect()
            })?;

            // Only the neighbours of a node that has moved can have a better choice in the next round.
            active.clear();
            for chunk in moves {
                context.check()?;
                for Move { node, label } in chunk {
                    self.labels[node as usize] = label;
                    for &other in graph.neighbours.get(node as usize) {
                        if queued_in_round[other as usize] != round {
                            queued_in_round[other as usize] = round;
                            active.push(other);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Of the labels of a node and its neighbours, the first one whose site is nearest to the node.
    #[inline]
    fn nearest_label(&self, graph: &Graph, site_positions: &[DVec3], node: u32) -> u32 {
        let position = graph.position(node);
        // `NONE` has no site, so any label is nearer.
        let distance_squared = |label: u32| {
            site_positions.get(label as usize).map_or(f64::INFINITY, |site| site.distance_squared(position))
        };
        let mut nearest = self.labels[node as usize];
        for &other in graph.neighbours.get(node as usize) {
            let label = self.labels[other as usize];
            if label != nearest && distance_squared(label) < distance_squared(nearest) {
                nearest = label;
            }
        }
        nearest
    }

    /// Lloyd's step: moves each site to the node of its cluster that is nearest to the cluster's centroid.
    fn centre_sites(&mut self, graph: &Graph, context: &Context) -> Result<()> {
        let members = Groups::from_dense_labels(self.sites.len(), &self.labels, context)?;
        self.sites = members
            .try_map(context, |label, nodes| central_node(graph, nodes, self.sites[label], context))?;
        Ok(())
    }

    /// Takes the label from each node that other clusters have cut off from its site.
    fn unlabel_detached_nodes(&mut self, graph: &Graph, context: &Context) -> Result<()> {
        let labels = &self.labels;
        let components = Sets::try_joined(graph.len(), graph.len(), context, |sets, node| {
            for &other in graph.neighbours.get(node) {
                if labels[other as usize] == labels[node] {
                    sets.join(node as u32, other);
                }
            }
        })?;
        self.labels = try_tabulate(graph.len(), context, |node| {
            let site = self.sites[labels[node] as usize];
            if components.root(node as u32) == components.root(site) { labels[node] } else { NONE }
        })?;
        Ok(())
    }
}

/// The one of `nodes` that is nearest to their centroid, or `site` if none is nearer.
fn central_node(graph: &Graph, nodes: &[u32], site: u32, context: &Context) -> Result<u32> {
    let site_position = graph.position(site);
    let offset = |node: u32| graph.position(node) - site_position;
    let mut area = 0.0;
    let mut moment = DVec3::ZERO;
    for (index, &node) in nodes.iter().enumerate() {
        context.check_at(index + 1)?;
        area += graph.area(node);
        moment += offset(node) * graph.area(node);
    }
    let centroid = moment / area;
    let mut nearest = site;
    let mut least_distance_squared = offset(site).distance_squared(centroid);
    for (index, &node) in nodes.iter().enumerate() {
        context.check_at(index + 1)?;
        let distance_squared = offset(node).distance_squared(centroid);
        if distance_squared < least_distance_squared {
            nearest = node;
            least_distance_squared = distance_squared;
        }
    }
    Ok(nearest)
}
