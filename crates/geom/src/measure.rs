//! Areas, volumes and bounding boxes of faces.
//!
//! A volume is a sum of signed cones from one point to each face. Sums run over fixed chunks, so their rounding does
//! not depend on the number of threads.

use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, Mesh};
use glam::DVec3;

use crate::cancel::{Cancel, Never, try_by_chunks};
use crate::groups::Groups;
use crate::triangulate::each_triangle;

/// The area of a face's triangles.
pub fn face_area(mesh: &Mesh, face: usize) -> f64 {
    sum_over_triangles(mesh, face, |corners| double_area(corners).length()) / 2.0
}

/// The signed volume of the cone from `apex` to a face.
#[inline]
pub fn face_volume(mesh: &Mesh, face: usize, apex: DVec3) -> f64 {
    sum_over_triangles(mesh, face, |corners @ [a, _, _]| (a - apex).dot(double_area(corners))) / 6.0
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

impl Default for Measures {
    /// The measures of no faces.
    fn default() -> Self {
        Self { faces: 0, bounds: Bounds::EMPTY, area: 0.0, volume: 0.0 }
    }
}

impl Measures {
    pub fn of(mesh: &Mesh) -> Self {
        let Ok(measures) = Self::try_of(mesh, &Never);
        measures
    }

    /// [`of`](Self::of), which can be cancelled.
    pub fn try_of<C: Cancel>(mesh: &Mesh, cancel: &C) -> Result<Self, C::Error> {
        Self::of_faces(mesh, mesh.face_count(), cancel, |face| face)
    }

    /// The measures of each group of faces.
    pub fn of_groups(mesh: &Mesh, groups: &Groups) -> Vec<Self> {
        let Ok(measures) = Self::try_of_groups(mesh, groups, &Never);
        measures
    }

    /// [`of_groups`](Self::of_groups), which can be cancelled.
    pub fn try_of_groups<C: Cancel>(mesh: &Mesh, groups: &Groups, cancel: &C) -> Result<Vec<Self>, C::Error> {
        groups.try_map(cancel, |_, faces| {
            Self::of_faces(mesh, faces.len(), cancel, |index| faces[index] as usize)
        })
    }

    /// The measures of the faces `face_at(i)`, for each `i` below `count`.
    fn of_faces<C: Cancel>(
        mesh: &Mesh,
        count: usize,
        cancel: &C,
        face_at: impl Fn(usize) -> usize + Sync,
    ) -> Result<Self, C::Error> {
        let bounds = Bounds::around(try_by_chunks(count, cancel, |range| {
            Bounds::of(range.flat_map(|index| mesh.face_positions(face_at(index))))
        })?);
        let centre = bounds.centre();
        let chunks = try_by_chunks(count, cancel, |range| {
            let mut sums = Sums::default();
            for face in range.map(&face_at) {
                sums.area += face_area(mesh, face);
                sums.volume += face_volume(mesh, face, centre);
            }
            sums
        })?;
        let mut measures = Self { faces: count, bounds, area: 0.0, volume: 0.0 };
        for sums in chunks {
            measures.area += sums.area;
            measures.volume += sums.volume;
        }
        Ok(measures)
    }
}

/// What one chunk of faces adds to the measures.
#[derive(Default)]
struct Sums {
    area: f64,
    volume: f64,
}
