//! Polygons as triangles. A polygon of n corners always gives n − 2, with its winding and all its edges.

use std::collections::BTreeMap;

use flinders_mesh::{Mesh, by_chunks, tabulate};
use glam::DVec3;

/// The corners of each triangle, face by face.
pub fn triangulate(mesh: &Mesh) -> Vec<[u32; 3]> {
    if mesh.topology.is_triangles() {
        return tabulate(mesh.face_count(), |face| [0, 1, 2].map(|k| 3 * face as u32 + k));
    }
    let chunks = by_chunks(mesh.face_count(), |faces| {
        let mut triangles = Vec::new();
        faces.for_each(|face| {
            each_triangle(mesh, face, |corners| triangles.push(corners.map(|at| at as u32)))
        });
        triangles
    });
    chunks.concat()
}

/// The points of those triangles.
pub fn triangle_points(mesh: &Mesh) -> Vec<[u32; 3]> {
    let points = |corners: [u32; 3]| corners.map(|corner| mesh.topology.corners()[corner as usize]);
    triangulate(mesh).into_iter().map(points).collect()
}

/// Calls `emit` with the corners of each triangle of `face`.
#[inline]
pub fn each_triangle(mesh: &Mesh, face: usize, mut emit: impl FnMut([usize; 3])) {
    let corners = mesh.topology.range(face);
    let mut emit = |triangle: [usize; 3]| emit(triangle.map(|k| corners.start + k));
    match corners.len() {
        3 => emit([0, 1, 2]),
        4 => quad([0, 1, 2, 3].map(|k| mesh.corner_position(corners.start + k))).into_iter().for_each(emit),
        _ => polygon(mesh, face).into_iter().for_each(emit),
    }
}

/// Splits along the diagonal from the first corner unless that folds the quad. The reversed quad gets the same
/// diagonal, so the walls of neighbouring fragments match.
fn quad([a, b, c, d]: [DVec3; 4]) -> [[usize; 3]; 2] {
    let agreement = |a: DVec3, b: DVec3, c: DVec3, d: DVec3| (b - a).cross(c - a).dot((c - a).cross(d - a));
    let first = agreement(a, b, c, d);
    if first > 0.0 || first >= agreement(b, c, d, a) {
        [[0, 1, 2], [0, 2, 3]]
    } else {
        [[0, 1, 3], [1, 2, 3]]
    }
}

fn polygon(mesh: &Mesh, face: usize) -> Vec<[usize; 3]> {
    let (u, v) = mesh.face_normal(face).any_orthonormal_pair();
    let origin = mesh.corner_position(mesh.topology.start(face));
    let flat = mesh.face_positions(face).map(|point| [(point - origin).dot(u), (point - origin).dot(v)]);
    let count = flat.len();
    let mut ears: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut ears);

    // Earcut leaves out corners that lie in line with their neighbours. Walking its triangles from the closing
    // edge inward finds those gaps, and fills them, so that no edge of the polygon is lost.
    let apexes: BTreeMap<(usize, usize), usize> = ears
        .chunks_exact(3)
        .map(|ear| {
            let mut ear = [ear[0], ear[1], ear[2]].map(|corner| corner as usize);
            ear.sort_unstable();
            ((ear[0], ear[2]), ear[1])
        })
        .filter(|((first, last), apex)| first < apex && apex < last)
        .collect();
    let (mut triangles, mut chords) = (Vec::with_capacity(count - 2), vec![(0, count - 1)]);
    while let Some((first, last)) = chords.pop() {
        if last > first + 1 {
            let longest_inside =
                || apexes.range((first, 0)..(first, last)).next_back().map(|(chord, _)| chord.1);
            let apex = apexes.get(&(first, last)).copied().or_else(longest_inside).unwrap_or(first + 1);
            triangles.push([first, apex, last]);
            chords.extend([(apex, last), (first, apex)]);
        }
    }
    triangles
}
