//! Volume, centre of mass and inertia.
//!
//! A solid is a sum of signed tetrahedra, each from one fixed point to a triangle. A sheet is a sum of its triangles.
//! The moments of each have a closed form (Tonon, "Explicit exact formulas for the 3-D tetrahedron inertia tensor in
//! terms of its vertex coordinates").

use std::ops::Range;

use flinders_mesh::Mesh;
use flinders_mesh::math::outer;
use glam::{DMat3, DVec3};

use crate::cancel::{Cancel, Never};
use crate::triangulate::each_triangle;

/// How the matter of a shape is spread, at uniform density.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mass {
    /// Negative for a solid that faces inward, and 0 for a sheet.
    pub volume: f64,
    pub area: f64,
    pub centre: DVec3,
    /// About the centre, for each kilogram.
    pub inertia: DMat3,
}

impl Mass {
    /// The mass of the solid that `faces` enclose if they are `closed`. Otherwise, or if they enclose nothing, that of
    /// the sheet.
    pub fn of(mesh: &Mesh, faces: Range<usize>, closed: bool) -> Self {
        let Ok(mass) = Self::try_of(mesh, faces, closed, &Never);
        mass
    }

    /// [`of`](Self::of), which can be cancelled.
    pub fn try_of<C: Cancel>(
        mesh: &Mesh,
        faces: Range<usize>,
        closed: bool,
        cancel: &C,
    ) -> Result<Self, C::Error> {
        /// A volume below this many times the area to the power of 1.5 is only rounding.
        const LEAST_VOLUME: f64 = 1e-9;

        // Moments about a point of the shape stay precise however far the shape is from the world's origin.
        let origin = if faces.is_empty() {
            DVec3::ZERO
        } else {
            mesh.corner_position(mesh.topology.start(faces.start))
        };
        let mut solid = Moments::ZERO;
        let mut sheet = Moments::ZERO;
        for face in faces {
            cancel.check_at(face)?;
            each_triangle(mesh, face, |corners| {
                let [a, b, c] = corners.map(|corner| mesh.corner_position(corner) - origin);
                let normal = (b - a).cross(c - a);
                let sum = a + b + c;
                let squares = outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum);
                solid.add_tetrahedron(a.dot(normal) / 6.0, sum, squares);
                sheet.add_triangle(normal.length() / 2.0, sum, squares);
            });
        }
        let volume = if closed { solid.measure } else { 0.0 };
        let area = sheet.measure;
        let has_volume = volume.abs() > LEAST_VOLUME * area * area.sqrt();
        let of_solid = solid.distribution();
        let Distribution { mean, covariance } = if has_volume && of_solid.is_physical() {
            of_solid
        } else if area > 0.0 {
            sheet.distribution()
        } else {
            Distribution { mean: DVec3::ZERO, covariance: DMat3::ZERO }
        };
        let inertia = DMat3::IDENTITY * covariance.diagonal().element_sum() - covariance;
        Ok(Self { volume, area, centre: origin + mean, inertia })
    }
}

/// Integrals over some simplices. A simplex is given by the `sum` of its corners, and by `squares`: the sum of the
/// outer products of each corner, and of `sum`, with itself.
struct Moments {
    /// The integral of 1: the volume or the area.
    measure: f64,
    /// The integral of x.
    first: DVec3,
    /// The integral of x xᵀ.
    second: DMat3,
}

impl Moments {
    const ZERO: Self = Self { measure: 0.0, first: DVec3::ZERO, second: DMat3::ZERO };

    #[inline]
    fn add_tetrahedron(&mut self, volume: f64, sum: DVec3, squares: DMat3) {
        self.measure += volume;
        self.first += sum * (volume / 4.0);
        self.second += squares * (volume / 20.0);
    }

    #[inline]
    fn add_triangle(&mut self, area: f64, sum: DVec3, squares: DMat3) {
        self.measure += area;
        self.first += sum * (area / 3.0);
        self.second += squares * (area / 12.0);
    }

    fn distribution(&self) -> Distribution {
        let mean = self.first / self.measure;
        Distribution { mean, covariance: self.second / self.measure - outer(mean, mean) }
    }
}

/// Where the matter is on average, and how it is spread about there.
struct Distribution {
    mean: DVec3,
    covariance: DMat3,
}

impl Distribution {
    /// A solid that passes through itself can have moments that no real body has.
    fn is_physical(&self) -> bool {
        self.covariance.determinant() > 0.0 && self.covariance.diagonal().min_element() > 0.0
    }
}
