//! Tessellation: divides each face from its centre (`divide`), and may round the shape with the new points (`bulge`).
//!
//! The two are separate steps, so that a mesh can be cut into fragments between noting its curvature and dividing it.

mod bulge;
mod divide;
mod options;

use flinders_job::{Context, Result};
use flinders_mesh::Mesh;

pub use options::{TessellateMethod, TessellateOn};

use crate::cancel::try_tabulate;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Tessellation {
    pub on: TessellateOn,
    pub method: TessellateMethod,
    /// From −1 to 1. Above 0, new points move outward.
    pub tension: f64,
    pub iterations: usize,
}

impl Tessellation {
    /// Tessellates a mesh. Each iteration rounds the result of the one before, so two are the same as one applied twice.
    pub fn apply(&self, mesh: &Mesh, context: &Context) -> Result<Mesh> {
        context.limits.check_faces(self.foreseen_faces(mesh))?;
        let once = Self { iterations: 1, ..*self };
        let mut mesh = mesh.clone();
        for _ in 0..self.iterations {
            (mesh, _) = once.finish(&once.prepare(&mesh, context)?, context)?;
        }
        Ok(mesh)
    }

    /// Notes on the points how the surface curves, for [`finish`](Self::finish). What is made from the result inherits
    /// that.
    pub fn prepare(&self, mesh: &Mesh, context: &Context) -> Result<Mesh> {
        if self.tension == 0.0 { Ok(mesh.clone()) } else { bulge::with_curvature(mesh, context) }
    }

    /// Tessellates a prepared mesh, or any shapes cut from one. Those that fitted each other still do. Also returns the
    /// old face of each new one, in ascending order.
    pub fn finish(&self, mesh: &Mesh, context: &Context) -> Result<(Mesh, Vec<u32>)> {
        context.limits.check_faces(self.foreseen_faces(mesh))?;
        let mut mesh = mesh.clone();
        let mut first_faces: Vec<u32> = (0..mesh.face_count() as u32).collect();
        for _ in 0..self.iterations {
            let triangulated = divide::triangulate_first(&mesh, self.on, context)?;
            let divided = divide::from_centres(&triangulated.mesh, self.method, context)?;
            first_faces = try_tabulate(divided.old_faces.len(), context, |face| {
                let before_dividing = divided.old_faces[face] as usize;
                first_faces[triangulated.old_faces[before_dividing] as usize]
            })?;
            mesh = divided.mesh;
        }
        Ok((bulge::apply(mesh, self.tension, context)?, first_faces))
    }

    /// How many faces all the iterations make of `mesh`. There are more if some are concave, and so are triangulated.
    fn foreseen_faces(&self, mesh: &Mesh) -> usize {
        // An iteration makes a face of each corner.
        let mut faces = match self.on {
            TessellateOn::Triangles => 3 * mesh.topology.triangle_count(),
            TessellateOn::Polygons => mesh.topology.corners().len(),
        };
        let corners_per_new_face = match (self.method, self.on) {
            (TessellateMethod::FaceCenter, TessellateOn::Triangles | TessellateOn::Polygons) => 3,
            (TessellateMethod::Edge, TessellateOn::Polygons) => 4,
            (TessellateMethod::Edge, TessellateOn::Triangles) => 6,
        };
        for _ in 1..self.iterations {
            faces = faces.saturating_mul(corners_per_new_face);
        }
        faces
    }
}

#[cfg(test)]
mod tests {
    use flinders_job::testing::assert_cancellable;

    use super::*;
    use crate::primitives::torus;

    const ROUNDING: Tessellation = Tessellation {
        on: TessellateOn::Polygons,
        method: TessellateMethod::Edge,
        tension: 0.5,
        iterations: 1,
    };

    /// How often a serial loop checks as it passes over the 64 × 64 quads of the test's mesh.
    const PER_PASS: usize = 4;

    #[test]
    fn dividing_can_be_cancelled() {
        let mesh = torus(1.0, 0.4, 64, 64);
        // Finding the edges takes two passes over the corners, and numbering their middles one over half as many.
        assert_cancellable((2 * 4 + 2) * PER_PASS, |context| {
            divide::from_centres(&mesh, TessellateMethod::Edge, context)
        });
        assert_cancellable(PER_PASS, |context| {
            divide::triangulate_first(&mesh, TessellateOn::Triangles, context)
        });
    }

    #[test]
    fn rounding_can_be_cancelled() {
        let mesh = torus(1.0, 0.4, 64, 64);
        assert_cancellable(PER_PASS, |context| ROUNDING.prepare(&mesh, context));
        let prepared = ROUNDING.prepare(&mesh, &Context::default()).unwrap();
        // Turning the normals takes one pass over the corners and two over the faces.
        assert_cancellable((4 + 2) * PER_PASS, |context| bulge::apply(prepared.clone(), 0.5, context));
    }

    #[test]
    fn the_curvature_is_hidden_from_the_user_and_removed_in_the_end() {
        let mesh = torus(1.0, 0.4, 8, 8);
        let user_attributes =
            |mesh: &Mesh| mesh.attributes.iter().filter(|attribute| !attribute.is_scratch).count();
        let prepared = ROUNDING.prepare(&mesh, &Context::default()).unwrap();
        assert!(prepared.attributes.len() > mesh.attributes.len());
        assert_eq!(user_attributes(&prepared), mesh.attributes.len());
        let (rounded, _) = ROUNDING.finish(&prepared, &Context::default()).unwrap();
        assert_eq!(rounded.attributes.len(), mesh.attributes.len());
    }
}
