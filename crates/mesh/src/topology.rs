//! Which points each face uses, in compressed sparse row form. Edges are not stored.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::math::offsets;
use crate::parallel::tabulate;

/// No element: a missing neighbour, or a label that is not set yet.
pub const NONE: u32 = u32::MAX;

/// Polygons as runs of corners, each of which is the index of a point.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Topology {
    /// Where each face starts, and where the last ends. A mesh of triangles needs none.
    offsets: Option<Arc<Vec<u32>>>,
    corners: Arc<Vec<u32>>,
}

impl Topology {
    pub fn triangles(corners: Vec<u32>) -> Self {
        Self { offsets: None, corners: Arc::new(corners) }
    }

    /// Faces with the given numbers of corners.
    pub fn polygons(sizes: impl Iterator<Item = u32> + Clone, corners: Vec<u32>) -> Self {
        if sizes.clone().all(|size| size == 3) {
            return Self::triangles(corners);
        }
        Self { offsets: Some(Arc::new(offsets(sizes))), corners: Arc::new(corners) }
    }

    /// The same faces on other points.
    pub fn with_corners(&self, corners: Vec<u32>) -> Self {
        Self { offsets: self.offsets.clone(), corners: Arc::new(corners) }
    }

    #[inline]
    pub fn face_count(&self) -> usize {
        self.offsets.as_ref().map_or(self.corners.len() / 3, |offsets| offsets.len() - 1)
    }

    /// How many triangles the faces come to.
    pub fn triangle_count(&self) -> usize {
        self.corners.len() - 2 * self.face_count()
    }

    #[inline]
    pub fn is_triangles(&self) -> bool {
        self.offsets.is_none()
    }

    /// The point of each corner.
    #[inline]
    pub fn corners(&self) -> &Arc<Vec<u32>> {
        &self.corners
    }

    /// The first corner of `face`; for the face after the last, the number of corners.
    #[inline]
    pub fn start(&self, face: usize) -> usize {
        self.offsets.as_ref().map_or(3 * face, |offsets| offsets[face] as usize)
    }

    /// The corners of `face`.
    #[inline]
    pub fn range(&self, face: usize) -> Range<usize> {
        self.start(face)..self.start(face + 1)
    }

    /// The points of `face`.
    #[inline]
    pub fn face(&self, face: usize) -> &[u32] {
        &self.corners[self.range(face)]
    }

    /// The number of corners of each face.
    pub fn sizes(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.face_count()).map(|face| self.range(face).len() as u32)
    }

    /// The face of each corner.
    pub fn corner_faces(&self) -> Vec<u32> {
        if self.is_triangles() {
            return tabulate(self.corners.len(), |corner| corner as u32 / 3);
        }
        let mut faces = Vec::with_capacity(self.corners.len());
        for face in 0..self.face_count() {
            faces.extend(std::iter::repeat_n(face as u32, self.range(face).len()));
        }
        faces
    }

    /// The corner after `corner`, which belongs to `face`.
    #[inline]
    pub fn next(&self, face: usize, corner: usize) -> usize {
        if corner + 1 == self.start(face + 1) { self.start(face) } else { corner + 1 }
    }

    pub(crate) fn bytes(&self) -> usize {
        let offset_count = self.offsets.as_ref().map_or(0, |offsets| offsets.len());
        size_of::<u32>() * (self.corners.len() + offset_count)
    }
}
