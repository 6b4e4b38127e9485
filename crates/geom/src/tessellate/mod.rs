//! Tessellation: divides each face from its centre (`divide`), and may round the shape with the new points (`bulge`).

mod bulge;
mod divide;

use flinders_job::{Context, Result};
use flinders_mesh::Mesh;
use flinders_value::choice;

choice! {
    /// Which faces are divided.
    #[derive(serde::Serialize)]
    pub enum TessellateOn {
        /// Polygons are made triangles first.
        Triangles = ("triangles", "Triangles"),
        Polygons = ("polygons", "Polygons"),
    }
}

choice! {
    /// Where the cuts run from the centre of a face.
    #[derive(serde::Serialize)]
    pub enum TessellateMethod {
        /// To the middle of each edge.
        Edge = ("edge", "Edge"),
        /// To each corner.
        FaceCenter = ("face_center", "Face centre"),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Tessellation {
    /// Polygons are made triangles first.
    pub on_triangles: bool,
    /// The cuts run from the centre to each corner, instead of to the middle of each edge.
    pub to_corners: bool,
    /// From −1 to 1. Above 0, new points move outward.
    pub tension: f64,
    pub iterations: usize,
}

impl Tessellation {
    /// Two iterations are one, applied twice.
    pub fn apply(&self, mesh: &Mesh, context: &Context) -> Result<Mesh> {
        self.check(mesh, context)?;
        let once = Self { iterations: 1, ..*self };
        (0..self.iterations)
            .try_fold(mesh.clone(), |mesh, _| Ok(once.finish(&once.prepare(&mesh), context)?.0))
    }

    /// Notes on the points how the surface curves, for `finish`. What is made from the result inherits that.
    pub fn prepare(&self, mesh: &Mesh) -> Mesh {
        if self.tension == 0.0 { mesh.clone() } else { bulge::with_curvature(mesh) }
    }

    /// Tessellates a prepared mesh, or any shapes cut from one; those that fitted each other still do. Also returns
    /// the old face of each new one, which ascend.
    pub fn finish(&self, mesh: &Mesh, context: &Context) -> Result<(Mesh, Vec<u32>)> {
        self.check(mesh, context)?;
        let (mut mesh, mut origins) = (mesh.clone(), (0..mesh.face_count() as u32).collect::<Vec<_>>());
        for _ in 0..self.iterations {
            let whole = divide::triangulated(&mesh, self.on_triangles);
            let divided = divide::from_centres(&whole.0, self.to_corners);
            origins = divided.1.iter().map(|&face| origins[whole.1[face as usize] as usize]).collect();
            mesh = divided.0;
        }
        Ok((bulge::apply(mesh, self.tension), origins))
    }

    fn check(&self, mesh: &Mesh, context: &Context) -> Result<()> {
        let topology = &mesh.topology;
        let first = if self.on_triangles { 3 * topology.triangle_count() } else { topology.corners().len() };
        let growth = match (self.to_corners, self.on_triangles) {
            (true, _) => 3,
            (false, false) => 4,
            (false, true) => 6,
        };
        context.limits.check_faces((1..self.iterations).fold(first, |count, _| count.saturating_mul(growth)))
    }
}
