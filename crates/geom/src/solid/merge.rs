//! Joins lumps that were cut from one body and touch.
//!
//! The lumps become one solid again, whose caps in each plane are added up as outlines. What two lumps share then
//! cancels, so the result is closed however their cut faces were triangulated.

use std::collections::{BTreeMap, BTreeSet};

use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, Topology};
use glam::DVec3;

use super::assemble::BodyLump;
use super::cycle::{Cap, Solid, edges_of, unmatched_edges};
use super::lumps::Lump;
use crate::pieces::{Contact, contacts};
use crate::weld::weld;

/// One solid of `lumps`, whose caps are flat and were clipped with `tolerance`.
pub(crate) fn solid_of(lumps: &[&Lump], tolerance: f64, context: &Context) -> Result<Solid> {
    let mut apart =
        Mesh::new(lumps.iter().flat_map(|lump| lump.points.clone()).collect(), Topology::default());
    let mut corners = Vec::new();
    let mut first_point = 0;
    for lump in lumps {
        corners.extend(
            lump.triangles.iter().flat_map(|triangle| triangle.points).map(|point| first_point + point),
        );
        first_point += lump.points.len() as u32;
    }
    apart.topology = Topology::triangles(corners);
    let welded = if lumps.len() > 1 { weld(&apart, tolerance / 2.0, |_| 0, context)? } else { apart };
    let (welded_triangles, _) = welded.topology.corners().as_chunks::<3>();

    let mut solid = Solid { points: welded.positions.to_vec(), ..Solid::default() };
    let mut caps = BTreeMap::new();
    let triangles = lumps.iter().flat_map(|lump| lump.triangles.iter().map(move |triangle| (lump, triangle)));
    for ((lump, triangle), &points @ [a, b, c]) in triangles.zip(welded_triangles) {
        if let Some(plane) = lump.plane_of(triangle) {
            caps.entry(plane.key())
                .or_insert(Cap { plane, edges: Vec::new() })
                .edges
                .extend(edges_of(points));
        } else if let Some(source) = triangle.origin.source()
            && a != b
            && b != c
            && c != a
        {
            solid.corners.extend(points);
            solid.end_polygon(source);
        }
    }
    for Cap { plane, edges } in caps.into_values() {
        let edges = unmatched_edges(edges);
        let offset = |point: u32| solid.points[point as usize] - plane.point;
        let area: DVec3 = edges.iter().map(|&[from, to]| offset(from).cross(offset(to))).sum();
        if !edges.is_empty() {
            solid.caps.push(Cap {
                plane: if area.dot(plane.normal) < 0.0 { plane.reversed() } else { plane },
                edges,
            });
        }
    }
    Ok(solid)
}

/// Where the caps of lumps of one body lie against each other.
pub(crate) fn lump_contacts(lumps: &[BodyLump], context: &Context) -> Result<Vec<Contact>> {
    let mut positions = Vec::new();
    let mut labels = Vec::new();
    for (BodyLump { lump, .. }, index) in lumps.iter().zip(0..) {
        context.check()?;
        for triangle in lump.triangles.iter().filter(|triangle| triangle.origin.is_cap()) {
            positions.extend(lump.corners(triangle));
            labels.push(index);
        }
    }
    let corners = (0..positions.len() as u32).collect();
    let caps = Mesh::new(positions, Topology::triangles(corners));
    let mut found = contacts(&caps, &labels, Some(1e-6 * caps.bounds().size()), context)?;
    found.retain(|&Contact { pieces: [a, b], .. }| lumps[a as usize].body == lumps[b as usize].body);
    Ok(found)
}

/// Lumps that are being gathered into groups, each of which is connected.
pub(crate) struct Grouping {
    /// A group has the index of one of its lumps. The other entries are empty.
    pub members: Vec<Vec<usize>>,
    pub volumes: Vec<f64>,
    /// For each group, the area that it shares with each of its neighbours.
    pub neighbours: Vec<BTreeMap<usize, f64>>,
    /// For each group: it is small on purpose, and is the last to be merged for the count.
    pub is_wanted: Vec<bool>,
    pub count: usize,
}

impl Grouping {
    /// Each lump by itself.
    pub fn of_lumps(lumps: &[BodyLump], context: &Context) -> Result<Self> {
        let mut grouping = Self::new(lumps.iter().map(|one| one.lump.volume).collect());
        for Contact { pieces: [a, b], section } in lump_contacts(lumps, context)? {
            let area = section.area;
            grouping.add_contact([a as usize, b as usize], area);
        }
        Ok(grouping)
    }

    /// Lumps of these `volumes`, none of which touch yet. One with a negative volume is a cavity, and is not counted.
    pub fn new(volumes: Vec<f64>) -> Self {
        Self {
            members: (0..volumes.len()).map(|lump| vec![lump]).collect(),
            neighbours: vec![BTreeMap::new(); volumes.len()],
            is_wanted: vec![false; volumes.len()],
            count: volumes.iter().filter(|&&volume| volume > 0.0).count(),
            volumes,
        }
    }

    pub fn add_contact(&mut self, [a, b]: [usize; 2], area: f64) {
        *self.neighbours[a].entry(b).or_default() += area;
        *self.neighbours[b].entry(a).or_default() += area;
    }

    /// Moves the lumps of the group `from` to its neighbour `into`.
    pub fn join(&mut self, from: usize, into: usize) {
        let moved = std::mem::take(&mut self.members[from]);
        self.members[into].extend(moved);
        let is_counted = |volume: f64| usize::from(volume > 0.0);
        self.count -= is_counted(self.volumes[from]) + is_counted(self.volumes[into]);
        self.volumes[into] += self.volumes[from];
        self.count += is_counted(self.volumes[into]);
        for (neighbour, area) in std::mem::take(&mut self.neighbours[from]) {
            self.neighbours[neighbour].remove(&from);
            if neighbour != into {
                *self.neighbours[neighbour].entry(into).or_default() += area;
                *self.neighbours[into].entry(neighbour).or_default() += area;
            }
        }
    }

    /// Gives the smallest group to the neighbour that it shares most area with, again and again, until there are at
    /// most `most_groups` and none has less than `least_volume`. A group without neighbours stays.
    pub fn absorb_smallest(
        &mut self,
        most_groups: usize,
        least_volume: f64,
        context: &Context,
    ) -> Result<()> {
        // The bits of a positive number are in its order.
        let entry = |grouping: &Self, group: usize| {
            let volume = grouping.volumes[group];
            let may_stay = grouping.is_wanted[group] && volume >= least_volume;
            (volume > 0.0).then_some((may_stay, volume.to_bits(), group))
        };
        let groups = (0..self.members.len()).filter(|&group| !self.members[group].is_empty());
        let mut by_volume: BTreeSet<_> = groups.filter_map(|group| entry(self, group)).collect();
        while let Some((_, _, smallest)) = by_volume.pop_first() {
            context.check()?;
            if self.count <= most_groups && self.volumes[smallest] >= least_volume {
                break;
            }
            let best = self.neighbours[smallest].iter().max_by(|(_, a), (_, b)| a.total_cmp(b));
            if let Some((&into, _)) = best {
                if let Some(old) = entry(self, into) {
                    by_volume.remove(&old);
                }
                self.join(smallest, into);
                by_volume.extend(entry(self, into));
            }
        }
        Ok(())
    }
}
