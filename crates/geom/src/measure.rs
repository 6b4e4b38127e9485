//! Areas, volumes and boxes.

use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, Mesh, by_chunks};
use glam::DVec3;

use crate::{Groups, each_triangle};

/// The area of a face's triangles.
pub fn face_area(mesh: &Mesh, face: usize) -> f64 {
    sum_over_triangles(mesh, face, |corners| double_area(corners).length()) / 2.0
}

/// The signed volume of the cone from `apex` to a face.
pub fn face_volume(mesh: &Mesh, face: usize, apex: DVec3) -> f64 {
    sum_over_triangles(mesh, face, |corners| (corners[0] - apex).dot(double_area(corners))) / 6.0
}

/// The mean of a face's corners.
pub fn face_centre(mesh: &Mesh, face: usize) -> DVec3 {
    mesh.face_positions(face).sum::<DVec3>() / mesh.topology.range(face).len() as f64
}

#[inline]
fn sum_over_triangles(mesh: &Mesh, face: usize, term: impl Fn([DVec3; 3]) -> f64) -> f64 {
    let mut sum = 0.0;
    each_triangle(mesh, face, |corners| sum += term(corners.map(|corner| mesh.corner_position(corner))));
    sum
}

/// The extent of some faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measures {
    pub faces: usize,
    pub bounds: Bounds,
    pub area: f64,
    /// Signed, and taken from the centre of `bounds`. It is the enclosed volume where the faces are closed.
    pub volume: f64,
}

impl Measures {
    pub fn of(mesh: &Mesh) -> Self {
        Self::of_faces(mesh, mesh.face_count(), |face| face)
    }

    /// The measures of each group of faces.
    pub fn of_groups(mesh: &Mesh, groups: &Groups) -> Vec<Self> {
        groups.map(|_, faces| Self::of_faces(mesh, faces.len(), |at| faces[at] as usize))
    }

    fn of_faces(mesh: &Mesh, faces: usize, face: impl Fn(usize) -> usize + Sync) -> Self {
        let boxes = by_chunks(faces, |range| Bounds::of(range.flat_map(|at| mesh.face_positions(face(at)))));
        let bounds = Bounds::around(boxes);
        let add = |sum: (f64, f64), term: (f64, f64)| (sum.0 + term.0, sum.1 + term.1);
        let term = |at| (face_area(mesh, face(at)), face_volume(mesh, face(at), bounds.centre()));
        let sums = by_chunks(faces, |range| range.map(term).fold((0.0, 0.0), add));
        let (area, volume) = sums.into_iter().fold((0.0, 0.0), add);
        Self { faces, bounds, area, volume }
    }
}
