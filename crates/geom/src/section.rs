//! The moments of an area in space, such as the faces over which two pieces touch.

use flinders_mesh::math::{double_area, outer};
use glam::{DMat3, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    pub area: f64,
    /// The centroid.
    pub centre: DVec3,
    /// The integral of the normal. It is shorter than `area` unless the section is flat.
    pub area_vector: DVec3,
    /// The integral of r rᵀ, with r measured from the centroid.
    pub second_moment: DMat3,
}

impl Section {
    pub const EMPTY: Self =
        Self { area: 0.0, centre: DVec3::ZERO, area_vector: DVec3::ZERO, second_moment: DMat3::ZERO };

    pub fn of_triangle(corners: [DVec3; 3]) -> Self {
        let area_vector = double_area(corners) / 2.0;
        let area = area_vector.length();
        let centre = corners.iter().sum::<DVec3>() / 3.0;
        let spread: DMat3 = corners.iter().map(|corner| outer(corner - centre, corner - centre)).sum();
        Self { area, centre, area_vector, second_moment: spread * (area / 12.0) }
    }

    /// A flat square that faces along the unit vector `normal`.
    pub fn square(centre: DVec3, normal: DVec3, side: f64) -> Self {
        let area = side * side;
        let second_moment = (DMat3::IDENTITY - outer(normal, normal)) * (area * area / 12.0);
        Self { area, centre, area_vector: normal * area, second_moment }
    }

    /// Takes in `other`, by the parallel axis theorem.
    pub fn add(&mut self, other: &Self) {
        if self.area == 0.0 {
            *self = *other;
            return;
        }
        let area = self.area + other.area;
        let apart = other.centre - self.centre;
        self.second_moment += other.second_moment + outer(apart, apart) * (self.area * other.area / area);
        self.centre = self.centre.lerp(other.centre, other.area / area);
        self.area_vector += other.area_vector;
        self.area = area;
    }
}
