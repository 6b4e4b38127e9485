//! Polygons as triangles: quads along a diagonal, and larger polygons by ear clipping.
//!
//! A polygon of n corners always gives n − 2 triangles, which have its winding and all its edges.

use std::collections::BTreeMap;

use flinders_mesh::Mesh;
use glam::DVec3;

use crate::cancel::{Cancel, Never, try_concat_chunks, try_tabulate};

/// The corners of each triangle, face by face.
pub fn triangulate(mesh: &Mesh) -> Vec<[u32; 3]> {
    let Ok(triangles) = try_triangulate(mesh, &Never);
    triangles
}

/// [`triangulate`], which can be cancelled.
pub fn try_triangulate<C: Cancel>(mesh: &Mesh, cancel: &C) -> Result<Vec<[u32; 3]>, C::Error> {
    if mesh.topology.is_triangles() {
        return try_tabulate(mesh.face_count(), cancel, |face| [0, 1, 2].map(|k| 3 * face as u32 + k));
    }
    try_concat_chunks(mesh.face_count(), cancel, |faces| {
        let mut triangles = Vec::new();
        for face in faces {
            each_triangle(mesh, face, |corners| triangles.push(corners.map(|corner| corner as u32)));
        }
        triangles
    })
}

/// The points of each triangle, face by face.
pub fn triangle_points(mesh: &Mesh) -> Vec<[u32; 3]> {
    let points = |corners: [u32; 3]| corners.map(|corner| mesh.topology.corners()[corner as usize]);
    triangulate(mesh).into_iter().map(points).collect()
}

/// Calls `emit` with the corners of each triangle of `face`.
#[inline]
pub fn each_triangle(mesh: &Mesh, face: usize, mut emit: impl FnMut([usize; 3])) {
    let corners = mesh.topology.range(face);
    let in_mesh = |triangle: [usize; 3]| triangle.map(|k| corners.start + k);
    match corners.len() {
        3 => emit(in_mesh([0, 1, 2])),
        4 => {
            for triangle in split_quad([0, 1, 2, 3].map(|k| mesh.corner_position(corners.start + k))) {
                emit(in_mesh(triangle));
            }
        }
        _ => {
            for triangle in split_polygon(mesh, face) {
                emit(in_mesh(triangle));
            }
        }
    }
}

/// Splits along the diagonal from the first corner, unless that folds the quad. The reversed quad gets the same
/// diagonal, so the walls of neighbouring fragments match.
fn split_quad([a, b, c, d]: [DVec3; 4]) -> [[usize; 3]; 2] {
    let along_ac = agreement_of_halves([a, b, c, d]);
    if along_ac > 0.0 || along_ac >= agreement_of_halves([b, c, d, a]) {
        [[0, 1, 2], [0, 2, 3]]
    } else {
        [[0, 1, 3], [1, 2, 3]]
    }
}

/// The dot product of the normals on either side of the diagonal from a quad's first corner. It is negative at a fold.
#[inline]
fn agreement_of_halves([a, b, c, d]: [DVec3; 4]) -> f64 {
    (b - a).cross(c - a).dot((c - a).cross(d - a))
}

/// A line between two corners of a polygon. It cuts off the corners between `first` and `last`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Chord {
    first: usize,
    last: usize,
}

/// The triangles of a face, with its corners counted from 0.
///
/// Earcut leaves out corners that lie in line with their neighbours. Walking its triangles inward from the closing
/// edge finds those gaps and fills them, so that no edge of the polygon is lost.
fn split_polygon(mesh: &Mesh, face: usize) -> Vec<[usize; 3]> {
    let corner_count = mesh.topology.range(face).len();
    let apexes = clip_ears(mesh, face);
    let mut triangles = Vec::with_capacity(corner_count - 2);
    let mut chords = vec![Chord { first: 0, last: corner_count - 1 }];
    while let Some(chord @ Chord { first, last }) = chords.pop() {
        if last <= first + 1 {
            continue;
        }
        let apex = if let Some(&apex) = apexes.get(&chord) {
            apex
        } else if let Some((longest_inside, _)) = apexes.range(Chord { first, last: 0 }..chord).next_back() {
            longest_inside.last
        } else {
            first + 1
        };
        triangles.push([first, apex, last]);
        chords.push(Chord { first: apex, last });
        chords.push(Chord { first, last: apex });
    }
    triangles
}

/// Earcut's triangles of a face in its plane. Each is the chord from its lowest corner to its highest, and its apex.
fn clip_ears(mesh: &Mesh, face: usize) -> BTreeMap<Chord, usize> {
    let (u, v) = mesh.face_normal(face).any_orthonormal_pair();
    let origin = mesh.corner_position(mesh.topology.start(face));
    let projected = mesh.face_positions(face).map(|point| [(point - origin).dot(u), (point - origin).dot(v)]);
    let mut ears: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(projected, &[], &mut ears);

    let chord_and_apex = |ear: &[u32; 3]| {
        let mut corners = ear.map(|corner| corner as usize);
        corners.sort_unstable();
        let [first, apex, last] = corners;
        (first < apex && apex < last).then_some((Chord { first, last }, apex))
    };
    let (ears, _) = ears.as_chunks();
    ears.iter().filter_map(chord_and_apex).collect()
}
