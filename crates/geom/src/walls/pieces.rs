//! Gathers the facets of carved solids into pieces, and merges those that are too small or too many.
//!
//! A lump is a connected part of one label. Two lumps are merged by leaving out the facets between them.

use flinders_job::{Context, Result};
use flinders_mesh::NONE;
use flinders_mesh::math::double_area;
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::carve::{Carved, Facet};
use super::complex::Label;
use crate::solid::assemble::BodyLump;
use crate::solid::cycle::edges_of;
use crate::solid::lumps::{Lump, split_into_lumps};
use crate::solid::manifold::make_manifold;
use crate::solid::merge::Grouping;
use crate::solid::slivers::remove_slivers;
use crate::solid::triangle::Triangle;
use crate::{Groups, Sets};

/// What is merged.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub most_pieces: usize,
    pub least_volume: f64,
}

/// A piece, and the label that most of it had.
pub(crate) struct LabelledLump {
    pub lump: BodyLump,
    pub label: Label,
}

/// One side of a facet, which is a face of the label there. Side `2f` is the back of facet `f`, and `2f + 1` its front.
fn side(facets: &[Facet], side: usize) -> (Label, Triangle) {
    let Facet { triangle, back, front } = facets[side / 2];
    let [a, b, c] = triangle.points;
    if side.is_multiple_of(2) {
        (back, triangle)
    } else {
        (front, Triangle { points: [a, c, b], ..triangle })
    }
}

/// The lumps of one carved solid.
struct Lumps {
    /// The lump that each side of each facet bounds, or `NONE`.
    of_side: Vec<u32>,
    labels: Vec<Label>,
    volumes: Vec<f64>,
}

impl Lumps {
    fn find(carved: &Carved, context: &Context) -> Result<Self> {
        let facets = &carved.facets;
        let side_count = 2 * facets.len();
        let label_of = |index: usize| side(facets, index).0;
        let as_number = |index: usize| label_of(index).0 as i32;
        let by_label = Groups::try_by_label(&(0..side_count).map(as_number).collect::<Vec<_>>(), context)?;
        let sets = Sets::new(side_count);
        by_label.try_map(context, |_, sides| {
            if label_of(sides[0] as usize) != Label::GAP {
                join_along_edges(facets, sides, &sets);
            }
            Ok(())
        })?;

        let mut lumps = Self { of_side: vec![NONE; side_count], labels: Vec::new(), volumes: Vec::new() };
        let mut apexes = Vec::new();
        for index in 0..side_count {
            context.check_at(index)?;
            let (label, triangle) = side(facets, index);
            if label == Label::GAP {
                continue;
            }
            let corners = triangle.points.map(|point| carved.points[point as usize]);
            // A root is the least of its set, so it has come already.
            let root = sets.root(index as u32) as usize;
            if root == index {
                lumps.of_side[root] = lumps.labels.len() as u32;
                lumps.labels.push(label);
                lumps.volumes.push(0.0);
                apexes.push(corners[0]);
            }
            let lump = lumps.of_side[root];
            lumps.of_side[index] = lump;
            lumps.volumes[lump as usize] +=
                (corners[0] - apexes[lump as usize]).dot(double_area(corners)) / 6.0;
        }
        Ok(lumps)
    }
}

/// Joins each two of one label's `sides` that share an edge. Where four meet, two parts of the label only touch.
fn join_along_edges(facets: &[Facet], sides: &[u32], sets: &Sets) {
    let mut edges = Vec::with_capacity(3 * sides.len());
    for &index in sides {
        let (_, triangle) = side(facets, index as usize);
        edges.extend(edges_of(triangle.points).map(|[from, to]| ([from.min(to), from.max(to)], index)));
    }
    edges.sort_unstable();
    for run in edges.chunk_by(|(a, _), (b, _)| a == b) {
        if let [(_, first), (_, second)] = *run {
            sets.join(first, second);
        }
    }
}

/// The pieces of all the `bodies`. Those of a label that `is_wanted` are kept in preference to larger ones.
pub(crate) fn gather_pieces(
    bodies: &[Carved],
    budget: Budget,
    is_wanted: impl Fn(Label) -> bool,
    context: &Context,
) -> Result<Vec<LabelledLump>> {
    let lumps: Vec<Lumps> =
        bodies.par_iter().map(|carved| Lumps::find(carved, context)).collect::<Result<_>>()?;
    let firsts = flinders_mesh::math::offsets(lumps.iter().map(|own| own.labels.len() as u32));
    let labels: Vec<Label> = lumps.iter().flat_map(|own| own.labels.clone()).collect();
    let mut grouping = Grouping::new(lumps.iter().flat_map(|own| own.volumes.clone()).collect());
    grouping.is_wanted = labels.iter().map(|&label| is_wanted(label)).collect();
    if grouping.count > budget.most_pieces
        || grouping.volumes.iter().any(|&volume| volume < budget.least_volume)
    {
        for ((carved, own), &first) in bodies.iter().zip(&lumps).zip(&firsts) {
            add_contacts(&mut grouping, carved, own, first as usize);
        }
        grouping.absorb_smallest(budget.most_pieces, budget.least_volume, context)?;
    }

    let mut group_of_lump = vec![0; labels.len()];
    for (group, members) in grouping.members.iter().enumerate() {
        for &member in members {
            group_of_lump[member] = group;
        }
    }
    let mut pieces = Vec::new();
    for (body, (carved, own)) in bodies.iter().zip(&lumps).enumerate() {
        let first = firsts[body] as usize;
        let groups = &mut group_of_lump[first..first + own.labels.len()];
        unite_with_cavities(groups, &own.labels, &grouping.volumes);
        let group_of_side = |index: usize| match own.of_side[index] {
            NONE => NONE,
            lump => (groups[lump as usize] - first) as u32,
        };
        // A facet that has the group on both sides is inside it.
        let sides = Groups::try_new(groups.len(), own.of_side.len(), context, |index| {
            if group_of_side(index) == group_of_side(index ^ 1) { NONE } else { group_of_side(index) }
        })?;
        let made = sides.try_map(context, |_, sides| make_lumps(carved, sides, context))?;
        for (made, label) in made.into_iter().zip(&labels[first..]) {
            pieces.extend(
                made.into_iter().map(|lump| LabelledLump { lump: BodyLump { lump, body }, label: *label }),
            );
        }
    }
    Ok(pieces)
}

fn add_contacts(grouping: &mut Grouping, carved: &Carved, lumps: &Lumps, first: usize) {
    let (pairs, _) = lumps.of_side.as_chunks::<2>();
    let facets: Vec<(&[u32; 2], &Facet)> =
        pairs.iter().zip(&carved.facets).filter(|(pair, _)| !pair.contains(&NONE)).collect();
    for run in facets.chunk_by(|(a, _), (b, _)| a == b) {
        let area = |(_, facet): &(_, &Facet)| {
            double_area(facet.triangle.points.map(|point| carved.points[point as usize])).length()
        };
        let (pair, _) = run[0];
        grouping.add_contact(pair.map(|lump| first + lump as usize), run.iter().map(area).sum());
    }
}

/// Makes one group of all those that have a lump of the same label as a cavity. The cavity then finds its host
/// when the group is split into manifold lumps.
fn unite_with_cavities(groups: &mut [usize], labels: &[Label], volumes: &[f64]) {
    for cavity in 0..groups.len() {
        let into = groups[cavity];
        if volumes[into] < 0.0 {
            let united: Vec<usize> = (0..groups.len())
                .filter(|&lump| labels[lump] == labels[cavity])
                .map(|lump| groups[lump])
                .collect();
            let host =
                united.iter().copied().max_by(|&a, &b| volumes[a].total_cmp(&volumes[b])).unwrap_or(into);
            groups.iter_mut().filter(|group| united.contains(group)).for_each(|group| *group = host);
        }
    }
}

/// The manifold lumps that these `sides` enclose.
fn make_lumps(carved: &Carved, sides: &[u32], context: &Context) -> Result<Vec<Lump>> {
    let mut points: Vec<DVec3> = Vec::new();
    let mut own_points = FxHashMap::default();
    let mut triangles = Vec::with_capacity(sides.len());
    for &index in sides {
        let (_, triangle) = side(&carved.facets, index as usize);
        let own = triangle.points.map(|point| {
            *own_points.entry(point).or_insert_with(|| {
                points.push(carved.points[point as usize]);
                points.len() as u32 - 1
            })
        });
        triangles.push(Triangle { points: own, ..triangle });
    }
    remove_slivers(&mut triangles, Vec::new(), &points, carved.tolerance / 2.0, context)?;
    split_into_lumps(&make_manifold(&triangles, &points, context)?, carved.tolerance, context)
}
