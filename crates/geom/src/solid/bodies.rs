//! The input of one level of cutting: a triangulated mesh whose triangles are grouped into closed bodies.

use flinders_job::{Context, Result};
use flinders_mesh::{Bounds, Mesh, tabulate};
use glam::DVec3;

use crate::pieces::Pieces;
use crate::{Groups, try_triangulate};

/// One of the triangles of [`Bodies`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TriangleId(pub u32);

/// Closed surfaces, each with its cavities.
pub(crate) struct Bodies {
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

    /// The body of each of the mesh's faces.
    pub fn body_of_face(&self) -> Vec<i32> {
        let mut labels = vec![0; self.mesh.face_count()];
        for (triangles, body) in self.members.iter().zip(0..) {
            for &triangle in triangles {
                labels[self.face(TriangleId(triangle)) as usize] = body;
            }
        }
        labels
    }

    /// The mesh, with each body numbered as a piece.
    pub fn into_pieces(self, context: &Context) -> Result<Mesh> {
        let pieces = Pieces::of_labels(&self.mesh, self.body_of_face(), context)?;
        let mut mesh = self.mesh;
        mesh.set_pieces(pieces.labels);
        Ok(mesh)
    }

    /// The points of every triangle.
    pub fn all_points(&self) -> Vec<[u32; 3]> {
        tabulate(self.triangle_corners.len(), |triangle| self.points(TriangleId(triangle as u32)))
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        self.mesh.bytes()
            + 2 * size_of_val(&self.triangle_corners[..])
            + size_of_val(&self.face_of_corner[..])
    }

    /// The box around some of the `members`.
    pub fn bounds(&self, triangles: &[u32]) -> Bounds {
        Bounds::of(triangles.iter().flat_map(|&triangle| self.positions(TriangleId(triangle))))
    }
}
