//! Volume, centre of mass and inertia.

use std::ops::Range;

use flinders_mesh::Mesh;
use flinders_mesh::math::outer;
use glam::{DMat3, DVec3};

use crate::each_triangle;

/// How the matter of a shape is spread, at uniform density.
#[derive(Clone, Copy, Debug)]
pub struct Mass {
    /// Negative for a solid that faces inward, and 0 for a sheet.
    pub volume: f64,
    pub area: f64,
    pub centre: DVec3,
    /// About the centre, for each kilogram.
    pub inertia: DMat3,
}

/// The integrals of 1, x and x xᵀ over some simplices (Tonon, "Explicit exact formulas for the 3-D tetrahedron
/// inertia tensor in terms of its vertex coordinates").
struct Moments(f64, DVec3, DMat3);

impl Mass {
    /// Of the solid that `faces` enclose if they are `closed`; otherwise, or if that is nothing, of the sheet.
    pub fn of(mesh: &Mesh, faces: Range<usize>, closed: bool) -> Self {
        let origin =
            faces.clone().next().map_or(DVec3::ZERO, |face| mesh.corner_position(mesh.topology.start(face)));
        let [mut solid, mut sheet] = [(); 2].map(|()| Moments(0.0, DVec3::ZERO, DMat3::ZERO));
        for face in faces {
            each_triangle(mesh, face, |corners| {
                let [a, b, c] = corners.map(|corner| mesh.corner_position(corner) - origin);
                let (sum, normal) = (a + b + c, (b - a).cross(c - a));
                let squares = outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum);
                let (volume, area) = (a.dot(normal) / 6.0, normal.length() / 2.0);
                solid = Moments(
                    solid.0 + volume,
                    solid.1 + sum * (volume / 4.0),
                    solid.2 + squares * (volume / 20.0),
                );
                sheet =
                    Moments(sheet.0 + area, sheet.1 + sum * (area / 3.0), sheet.2 + squares * (area / 12.0));
            });
        }
        let (volume, area) = (if closed { solid.0 } else { 0.0 }, sheet.0);
        let about_centre = |Moments(whole, first, second): &Moments| {
            let centre = *first / *whole;
            (centre, *second / *whole - outer(centre, centre))
        };
        // A solid that passes through itself can have moments that no real body has.
        let is_real = |(_, spread): &(DVec3, DMat3)| {
            spread.determinant() > 0.0 && spread.diagonal().min_element() > 0.0
        };
        let of_solid =
            (volume.abs() > 1e-9 * area * area.sqrt()).then(|| about_centre(&solid)).filter(is_real);
        let of_sheet = || (area > 0.0).then(|| about_centre(&sheet));
        let (centre, spread) = of_solid.or_else(of_sheet).unwrap_or((DVec3::ZERO, DMat3::ZERO));
        let inertia = DMat3::IDENTITY * spread.diagonal().element_sum() - spread;
        Self { volume, area, centre: origin + centre, inertia }
    }
}
