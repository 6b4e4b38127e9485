//! The input of one level of cutting: a triangulated mesh whose triangles are grouped into closed bodies.

use flinders_job::{Context, Result};
use flinders_mesh::{Bounds, Mesh, tabulate};
use glam::DVec3;

use crate::{Groups, try_triangulate};

/// One of the triangles of [`Bodies`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TriangleId(pub u32);

/// Closed surfaces, each with its cavities.
pub(super) struct Bodies {
    pub mesh: Mesh,
    /// The triangles of each body, as the numbers of [`TriangleId`]s.
    pub members: Groups,
    triangle_corners: Vec<[u32; 3]>,
    face_of_corner: Vec<u32>,
}

impl Bodies {
    pub fn new(mesh: Mesh, body_of_face: &[i32], context: &Context) -> Result<Self> {
        let triangle_corners = try_triangulate(&mesh, context)?;
        let face_of_corner = mesh.topology.corner_faces();
        let body_of_triangle = tabulate(triangle_corners.len(), |triangle| {
            let first_corner = triangle_corners[triangle][0];
            body_of_face[face_of_corner[first_corner as usize] as usize]
        });
        let members = Groups::try_by_label(&body_of_triangle, context)?;
        Ok(Self { mesh, members, triangle_corners, face_of_corner })
    }

    /// The mesh's face that `triangle` is a part of.
    pub fn face(&self, triangle: TriangleId) -> u32 {
        let [first_corner, ..] = self.corners(triangle);
        self.face_of_corner[first_corner as usize]
    }

    /// The indices of the mesh's corners at `triangle`.
    pub fn corners(&self, TriangleId(index): TriangleId) -> [u32; 3] {
        self.triangle_corners[index as usize]
    }

    /// The indices of the mesh's points at `triangle`.
    pub fn points(&self, triangle: TriangleId) -> [u32; 3] {
        self.corners(triangle).map(|corner| self.mesh.topology.corners()[corner as usize])
    }

    pub fn positions(&self, triangle: TriangleId) -> [DVec3; 3] {
        self.corners(triangle).map(|corner| self.mesh.corner_position(corner as usize))
    }

    /// The box around some of the `members`.
    pub fn bounds(&self, triangles: &[u32]) -> Bounds {
        Bounds::of(triangles.iter().flat_map(|&triangle| self.positions(TriangleId(triangle))))
    }
}
