//! Oriented boxes for the nodes of a ray tree (Gottschalk, Lin and Manocha, "OBBTree").
//!
//! CAD programs make cones and cylinders of long, thin triangles. Along the world's axes, the box of each holds
//! thousands of its neighbours. A box that is turned to lie along the triangles holds only its own.

use flinders_mesh::Bounds;
use flinders_mesh::math::double_area;
use glam::{DMat3, DVec3};

pub(super) struct OrientedBox {
    /// The rotation from the world's axes to its own.
    to_own_axes: DMat3,
    /// In its own axes.
    bounds: Bounds,
}

impl OrientedBox {
    /// The box that lies along `triangle`, and holds `points` with a `margin`.
    pub fn along(triangle: [DVec3; 3], points: impl Iterator<Item = DVec3>, margin: f64) -> Self {
        let to_own_axes = to_axes_of(triangle);
        Self { to_own_axes, bounds: Bounds::of(points.map(|point| to_own_axes * point)).grown(margin) }
    }

    /// Whether the ray passes through it within `limit` lengths of `direction`, by the slab test.
    pub fn meets_ray(&self, origin: DVec3, direction: DVec3, limit: f64) -> bool {
        let origin = self.to_own_axes * origin;
        let direction = self.to_own_axes * direction;
        let to_min = (self.bounds.min - origin) / direction;
        let to_max = (self.bounds.max - origin) / direction;
        to_min.min(to_max).max_element().max(0.0) <= to_min.max(to_max).min_element().min(limit)
    }

    /// Whether none of its axes parts it from these `points` by more than `reach`.
    pub fn may_meet(&self, points: &[DVec3], reach: f64) -> bool {
        self.overlaps(Bounds::of(points.iter().map(|&point| self.to_own_axes * point)).grown(reach))
    }

    /// The same for another box.
    pub fn may_meet_box(&self, other: &Self) -> bool {
        let rotation = self.to_own_axes * other.to_own_axes.transpose();
        let centre = rotation * other.bounds.centre();
        let half = rotation.abs() * other.bounds.extent() / 2.0;
        self.overlaps(Bounds { min: centre - half, max: centre + half })
    }

    fn overlaps(&self, other: Bounds) -> bool {
        other.min.cmple(self.bounds.max).all() && other.max.cmpge(self.bounds.min).all()
    }
}

/// The rotation that lays a triangle's longest side along X, and its normal along Z.
fn to_axes_of(corners @ [a, b, c]: [DVec3; 3]) -> DMat3 {
    let mut longest = b - a;
    for side in [c - b, a - c] {
        if side.length_squared() > longest.length_squared() {
            longest = side;
        }
    }
    let along = longest.normalize_or(DVec3::X);
    let across = double_area(corners).cross(along).normalize_or(along.any_orthonormal_vector());
    DMat3::from_cols(along, across, along.cross(across)).transpose()
}
