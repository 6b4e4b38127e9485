//! Connected components, by union-find over the mesh's points. The root of a set is always its least member.
//!
//! A piece's points mostly lie together in the list, even where its faces do not. So each thread owns a range of the
//! points, and needs no atomics for the faces that lie within it. The few faces that reach into two ranges are joined
//! afterwards.

use flinders_job::{Context, Result};
use flinders_mesh::{CHUNK, Mesh, tabulate};
use rayon::prelude::*;

use crate::number_firsts;

/// Labels that say only which elements are connected. They are not the numbers of pieces.
#[derive(Default)]
pub struct Components<Label> {
    /// The component of each element.
    pub labels: Vec<Label>,
    /// How many components there are. A point without a face is one too.
    pub count: usize,
}

/// The component of each face.
pub fn connected_labels(mesh: &Mesh, context: &Context) -> Result<Components<i32>> {
    let points = point_components(mesh, None, context)?;
    Ok(Components { labels: face_labels(mesh, &points.labels), count: points.count })
}

/// The component of each point. With `connects`, only the faces for which it holds connect their points.
pub(super) fn point_components(
    mesh: &Mesh,
    connects: Option<&dyn Fn(usize) -> bool>,
    context: &Context,
) -> Result<Components<u32>> {
    /// The thread of each range reads every face, so more ranges stop paying.
    const MOST_RANGES: usize = 8;
    context.check()?;
    let made_triples;
    let triples = if mesh.topology.is_triangles() && connects.is_none() {
        let (triangles, _) = mesh.topology.corners().as_chunks();
        triangles
    } else {
        made_triples = connecting_triples(mesh, connects, context)?;
        &made_triples[..]
    };

    let mut parents = vec![0; mesh.positions.len()];
    let range_count = rayon::current_num_threads().min(MOST_RANGES);
    let range_length = parents.len().div_ceil(range_count).max(CHUNK);
    let crossing: Vec<Vec<[u32; 3]>> = parents
        .par_chunks_mut(range_length)
        .enumerate()
        .map(|(range, own)| join_within_range(own, (range * range_length) as u32, triples, context))
        .collect::<Result<_>>()?;
    for triples in crossing.iter().flat_map(|triples| triples.chunks(CHUNK)) {
        context.check()?;
        for &triple in triples {
            join(&mut parents, triple);
        }
    }
    let (labels, roots) = number_firsts(parents);
    Ok(Components { labels, count: roots.len() })
}

/// Gives each face the label of its first point.
pub(super) fn face_labels(mesh: &Mesh, point_labels: &[u32]) -> Vec<i32> {
    let label = |point: u32| point_labels[point as usize] as i32;
    if mesh.topology.is_triangles() {
        let (triangles, _) = mesh.topology.corners().as_chunks::<3>();
        tabulate(triangles.len(), |face| label(triangles[face][0]))
    } else {
        tabulate(mesh.face_count(), |face| label(mesh.topology.face(face)[0]))
    }
}

/// Triples of points that connect what the faces do: each face's first point with each two of its others.
fn connecting_triples(
    mesh: &Mesh,
    connects: Option<&dyn Fn(usize) -> bool>,
    context: &Context,
) -> Result<Vec<[u32; 3]>> {
    let mut triples = Vec::new();
    for face in 0..mesh.face_count() {
        context.check_at(face)?;
        if connects.is_none_or(|connects| connects(face)) {
            let points = mesh.topology.face(face);
            triples.extend(points[1..].chunks(2).map(|pair| [points[0], pair[0], pair[pair.len() - 1]]));
        }
    }
    Ok(triples)
}

/// Fills `parents`, which stands for the points from `first` on, and joins the `triples` that lie within that range.
/// Returns those that start in the range and leave it.
fn join_within_range(
    parents: &mut [u32],
    first: u32,
    triples: &[[u32; 3]],
    context: &Context,
) -> Result<Vec<[u32; 3]>> {
    const BLOCK: usize = 512;
    let length = parents.len() as u32;
    // Until the end, points are counted from `first`. One before the range wraps around, and so is past its end too.
    for (parent, member) in parents.iter_mut().zip(0..) {
        *parent = member;
    }
    let mut starting_here = [[0; 3]; BLOCK];
    let mut crossing = Vec::new();
    for (index, block) in triples.chunks(BLOCK).enumerate() {
        context.check_at(index * BLOCK)?;
        // Where the faces are in the order of their points, most blocks lie wholly within the range or outside it.
        let is_within = |point: &u32| point.wrapping_sub(first) < length;
        let points = block.as_flattened();
        if points.iter().step_by(BLOCK / 4).all(|point| is_within(point) == is_within(&points[0])) {
            let within_count: u32 = points.iter().map(|point| u32::from(is_within(point))).sum();
            if within_count as usize == points.len() {
                for &[a, b, c] in block {
                    join(parents, [a - first, b - first, c - first]);
                }
            }
            if (within_count as usize).is_multiple_of(points.len()) {
                continue;
            }
        }
        // Each triple is written, and the next overwrites it unless it counts. A branch would often be mispredicted.
        let mut count = 0;
        for triple in block {
            // The remainder changes nothing, but saves a bounds check.
            starting_here[count % BLOCK] = triple.map(|point| point.wrapping_sub(first));
            count += usize::from(triple[0].wrapping_sub(first) < length);
        }
        for &triple in &starting_here[..count] {
            let [_, second, third] = triple;
            if second.max(third) < length {
                join(parents, triple);
            } else {
                crossing.push(triple.map(|point| point.wrapping_add(first)));
            }
        }
    }
    for parent in parents {
        *parent += first;
    }
    Ok(crossing)
}

/// Joins the sets of three members, with path halving. It climbs from all three at once, which takes a third of the
/// branches that two joins would.
#[inline(always)]
fn join(parents: &mut [u32], mut members: [u32; 3]) {
    loop {
        let own_parents = members.map(|member| parents[member as usize]);
        let grandparents = own_parents.map(|parent| parents[parent as usize]);
        let differs = |k: usize| grandparents[k] ^ own_parents[k];
        let parents_are_roots = differs(0) | differs(1) | differs(2) == 0;
        if parents_are_roots {
            let [a, b, c] = grandparents;
            let root = a.min(b).min(c);
            for &member in [members, own_parents].as_flattened() {
                parents[member as usize] = root;
            }
            return;
        }
        for k in 0..3 {
            parents[members[k] as usize] = grandparents[k];
        }
        members = grandparents;
    }
}
