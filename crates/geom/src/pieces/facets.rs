//! Pairs the two sides of a flat cut as wholes.
//!
//! Along a finely divided outline, the sides are filled with slivers that cross each other, so overlapping them
//! triangle by triangle takes quadratic time. But two facets that lie in one plane, and have the same area and moments,
//! are one shape. Whatever is not paired here is left to the search.

use flinders_job::{Context, Result};
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::equal::Classes;
use crate::{Rays, Section};

/// The triangles of one piece in one plane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FacetKey {
    piece: u32,
    /// Its normal and its offset, rounded. The other side of it has the negatives.
    plane: [i32; 4],
}

/// Two facets that cover each other.
pub(super) struct FacetPair {
    /// The lesser comes first.
    pub pieces: [u32; 2],
    /// It faces from the first to the second.
    pub section: Section,
}

/// Finds the pairs, and sets the `normals` of their triangles to zero. `size` is that of the whole mesh.
pub(super) fn pair_facets(
    rays: &Rays,
    piece_of_triangle: &[u32],
    normals: &mut [DVec3],
    size: f64,
    context: &Context,
) -> Result<Vec<FacetPair>> {
    const STEP: f64 = 1e-4;
    /// A facet of fewer triangles is quick to search.
    const LEAST_TRIANGLES: usize = 32;
    let origin = rays.position(0);
    let key_of = |triangle: usize| {
        let normal = normals[triangle];
        let plane = normal.extend((rays.corners(triangle)[0] - origin).dot(normal) / size) / STEP;
        FacetKey {
            piece: piece_of_triangle[triangle],
            plane: plane.round().to_array().map(|term| term as i32),
        }
    };
    let Classes { class_of: facet_of, firsts } = Classes::by_key(normals.len(), context, key_of)?;
    let mut sections = vec![Section::EMPTY; firsts.len()];
    let mut counts = vec![0; firsts.len()];
    for (triangle, &facet) in facet_of.iter().enumerate() {
        context.check_at(triangle)?;
        if normals[triangle] != DVec3::ZERO {
            sections[facet as usize].add(&Section::of_triangle(rays.corners(triangle)));
            counts[facet as usize] += 1;
        }
    }

    let mut pairs = Vec::new();
    let mut is_paired = vec![false; firsts.len()];
    let mut waiting_in_plane = FxHashMap::<[i32; 4], Vec<usize>>::default();
    for own in (0..firsts.len()).filter(|&facet| counts[facet] >= LEAST_TRIANGLES) {
        context.check()?;
        let FacetKey { piece, plane } = key_of(firsts[own] as usize);
        let piece_of = |facet: usize| piece_of_triangle[firsts[facet] as usize];
        let covers = |&&other: &&usize| {
            !is_paired[other] && piece_of(other) != piece && are_alike(&sections[own], &sections[other])
        };
        match waiting_in_plane.get(&plane.map(|term| -term)).into_iter().flatten().find(covers) {
            Some(&other) => {
                let [first, second] = if piece < piece_of(other) { [own, other] } else { [other, own] };
                pairs.push(FacetPair {
                    pieces: [piece_of(first), piece_of(second)],
                    section: sections[first],
                });
                is_paired[own] = true;
                is_paired[other] = true;
            }
            None => waiting_in_plane.entry(plane).or_default().push(own),
        }
    }
    for (normal, &facet) in normals.iter_mut().zip(&facet_of) {
        if is_paired[facet as usize] {
            *normal = DVec3::ZERO;
        }
    }
    Ok(pairs)
}

fn are_alike(a: &Section, b: &Section) -> bool {
    const TOLERANCE: f64 = 1e-4;
    (a.area - b.area).abs() <= TOLERANCE * a.area
        && a.centre.distance(b.centre) <= TOLERANCE * a.area.sqrt()
        && a.second_moment.abs_diff_eq(b.second_moment, TOLERANCE * a.second_moment.diagonal().element_sum())
}
