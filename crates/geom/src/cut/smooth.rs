//! Smooth and Distance: patches grown from random faces, up to creases and a radius.

use flinders_job::{Context, Result};
use flinders_mesh::{NONE, indices_where, tabulate};
use flinders_value::{Angle, Random};
use glam::DVec3;
use rayon::prelude::*;

use super::cluster::Clusters;
use super::surface::{fans, is_empty, next};
use super::units::Graph;
use super::{Surface, Units, count};
use crate::Sets;

/// Whether two triangles bend by no more than `angle`.
fn smoothness(surface: &Surface, angle: Angle) -> impl Fn(usize, usize) -> bool + Sync + Send + use<> {
    let normals = tabulate(surface.len(), |triangle| {
        (!is_empty(surface.corners(triangle))).then(|| surface.area_vector(triangle).normalize())
    });
    let least_cosine = angle.cos() - 1e-9;
    move |a, b| normals[a].zip(normals[b]).is_some_and(|(a, b)| a.dot(b) >= least_cosine)
}

fn grow(graph: &Graph, radius: f64, random: Random) -> Clusters {
    let mut order = tabulate(graph.len(), |unit| (random.with(unit as u64).bits(), unit));
    order.par_sort_unstable();
    let (mut labels, mut front, mut sites) = (vec![NONE; graph.len()], Vec::new(), Vec::new());
    for (_, first) in order {
        if labels[first] != NONE {
            continue;
        }
        labels[first] = sites.len() as u32;
        front.push(first);
        while let Some(unit) = front.pop() {
            for other in graph.neighbours.get(unit).iter().map(|&other| other as usize) {
                if labels[other] == NONE && graph.positions[other].distance(graph.positions[first]) <= radius
                {
                    labels[other] = sites.len() as u32;
                    front.push(other);
                }
            }
        }
        sites.push(first as u32);
    }
    Clusters { labels, sites }
}

/// The patch of each triangle.
pub(super) fn patches(
    surface: &Surface,
    units: &Units,
    angle: Angle,
    radius: f64,
    random: Random,
) -> Vec<u32> {
    let labels = grow(&units.graph(surface, smoothness(surface, angle)), radius, random).labels;
    tabulate(surface.len(), |triangle| labels[units.of_triangle[triangle] as usize])
}

/// The same with cracks that run straight across the faces between the creases, and the surface that has them.
pub(super) fn clean_patches(
    surface: Surface,
    angle: Angle,
    radius: f64,
    random: Random,
    context: &Context,
) -> Result<(Surface, Vec<u32>)> {
    let area: f64 = (0..surface.len()).map(|triangle| surface.area_vector(triangle).length()).sum();
    context.limits.check_faces((12.0 * area / (radius * radius)) as usize)?;
    let surface = count::refine(surface, |_| 0.6 * radius, random, context)?;
    // With a point on each side of a crease, the patches can't cross it.
    let is_smooth = smoothness(&surface, angle);
    let joins =
        |half: usize| surface.twins[half] != NONE && is_smooth(half / 3, surface.twins[half] as usize / 3);
    let twins = tabulate(surface.twins.len(), |half| if joins(half) { surface.twins[half] } else { NONE });
    let (fan_of, firsts) = fans(&twins);
    let positions: Vec<DVec3> =
        tabulate(firsts.len(), |fan| surface.positions[surface.point(firsts[fan] as usize) as usize]);
    let parted = Surface {
        positions,
        triangles: fan_of.as_chunks().0.to_vec(),
        twins,
        origins: Vec::new(),
        blends: Vec::new(),
    };
    let graph = Graph::of_points(&parted, |_| 0);
    let mut clusters = grow(&graph, radius, random);
    clusters.straighten(&graph);

    let label = |corner: usize| clusters.labels[fan_of[corner] as usize];
    let site = |corner: usize| graph.positions[clusters.sites[label(corner) as usize] as usize];
    let is_cut =
        |half: usize| label(half) != label(next(half)) && (joins(half) || surface.twins[half] == NONE);
    let whole = Surface { origins: (0..surface.len() as u32).collect(), ..surface.clone() };
    let mut cracked = count::crack(whole, is_cut, site);
    // The new points on edges follow the old ones, in the order of their half-edges.
    let cut_halves =
        indices_where(surface.twins.len(), |half| surface.twins[half] > half as u32 && is_cut(half));
    let labels = tabulate(cracked.len(), |triangle| {
        let (parent, own) = (cracked.origins[triangle] as usize, cracked.triangles[triangle]);
        let cut_edges = own
            .iter()
            .filter_map(|&point| cut_halves.get((point as usize).checked_sub(surface.positions.len())?));
        let ends_a_cut_edge = |corner: &usize| {
            cut_edges.clone().any(|&half| surface.ends(half as usize).contains(&surface.point(*corner)))
        };
        let kept = (3 * parent..3 * parent + 3).filter(|&corner| own.contains(&surface.point(corner)));
        label(kept.max_by_key(ends_a_cut_edge).unwrap_or(3 * parent))
    });
    let patches = Sets::joined(cracked.len(), cracked.len(), |sets, own| {
        let alike = cracked.neighbours(own).filter(|&other| {
            let [a, b] = [own, other].map(|triangle| cracked.origins[triangle] as usize);
            labels[other] == labels[own] && (a == b || is_smooth(a, b))
        });
        alike.for_each(|other| sets.join(own as u32, other as u32));
    });
    cracked.origins = tabulate(cracked.len(), |triangle| surface.origins[cracked.origins[triangle] as usize]);
    Ok((cracked, patches.numbered().0))
}
