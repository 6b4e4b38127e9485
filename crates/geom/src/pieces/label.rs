//! Finds which points the faces join, by disjoint sets whose root is their least member.
//!
//! A piece's points mostly lie together even where its faces do not. So each thread owns a run of the points, and
//! needs no atomics for the faces that lie within it. The few that reach into two runs are joined afterwards.

use flinders_mesh::{Mesh, tabulate};
use rayon::prelude::*;

use crate::number_firsts;

/// Every run reads every face, so more of them stop paying.
const MOST_RUNS: usize = 8;

/// Climbs from three members at once, which takes a third of the branches that two joins would.
#[inline(always)]
fn join(parents: &mut [u32], mut members: [u32; 3]) {
    loop {
        let above = members.map(|member| parents[member as usize]);
        let [a, b, c] = above.map(|member| parents[member as usize]);
        if (a ^ above[0]) | (b ^ above[1]) | (c ^ above[2]) == 0 {
            return [members, above]
                .as_flattened()
                .iter()
                .for_each(|&member| parents[member as usize] = a.min(b).min(c));
        }
        (0..3).for_each(|k| parents[members[k] as usize] = [a, b, c][k]);
        members = [a, b, c];
    }
}

/// Joins the `triples` within the points from `first` on that `parents` stands for. Returns those that start there
/// and leave.
fn join_run(parents: &mut [u32], first: u32, triples: &[[u32; 3]]) -> Vec<[u32; 3]> {
    const BLOCK: usize = 512;
    let (width, mut own, mut leaving) = (parents.len() as u32, [[0; 3]; BLOCK], Vec::new());
    parents.iter_mut().zip(0..).for_each(|(parent, member)| *parent = member);
    for block in triples.chunks(BLOCK) {
        let mut count = 0;
        // Without a branch, which would be a coin toss.
        for triple in block {
            own[count % BLOCK] = triple.map(|point| point.wrapping_sub(first));
            count += usize::from(triple[0].wrapping_sub(first) < width);
        }
        for &triple in &own[..count] {
            if triple[1].max(triple[2]) < width {
                join(parents, triple);
            } else {
                leaving.push(triple.map(|point| point.wrapping_add(first)));
            }
        }
    }
    parents.iter_mut().for_each(|parent| *parent += first);
    leaving
}

/// The number of each point's set, and how many sets there are. Only faces for which `linking` holds join any.
pub(super) fn point_sets(mesh: &Mesh, linking: Option<&dyn Fn(usize) -> bool>) -> (Vec<u32>, usize) {
    let (topology, mut fans) = (&mesh.topology, Vec::new());
    let triples = if topology.is_triangles() && linking.is_none() {
        topology.corners().as_chunks().0
    } else {
        for points in (0..mesh.face_count())
            .filter(|&face| linking.is_none_or(|linking| linking(face)))
            .map(|face| topology.face(face))
        {
            fans.extend(points[1..].chunks(2).map(|pair| [points[0], pair[0], pair[pair.len() - 1]]));
        }
        &fans[..]
    };
    let mut parents = vec![0; mesh.positions.len()];
    let width = parents.len().div_ceil(rayon::current_num_threads().min(MOST_RUNS)).max(flinders_mesh::CHUNK);
    let runs = parents.par_chunks_mut(width).enumerate();
    let leaving: Vec<_> = runs.map(|(run, own)| join_run(own, (run * width) as u32, triples)).collect();
    leaving.into_iter().flatten().for_each(|triple| join(&mut parents, triple));
    let (of_point, firsts) = number_firsts(parents);
    (of_point, firsts.len())
}

pub(super) fn of_faces(mesh: &Mesh, of_point: &[u32]) -> Vec<i32> {
    if !mesh.topology.is_triangles() {
        return tabulate(mesh.face_count(), |face| of_point[mesh.topology.face(face)[0] as usize] as i32);
    }
    let triangles = mesh.topology.corners().as_chunks::<3>().0;
    tabulate(triangles.len(), |face| of_point[triangles[face][0] as usize] as i32)
}

/// A label for each face that only says which are connected, and how many labels there are. A point without a face
/// takes one too.
pub fn connected_labels(mesh: &Mesh) -> (Vec<i32>, usize) {
    let (of_point, count) = point_sets(mesh, None);
    (of_faces(mesh, &of_point), count)
}
