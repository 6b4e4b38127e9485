//! Organic shapes as signed distance fields of tapered capsules, joined by a smooth minimum.
//!
//! Surface nets (Gibson) turn a field into a mesh: a point in each cell of a grid that the surface passes through, and a
//! quad across each edge that it crosses.

use std::collections::BTreeMap;

use flinders_mesh::{Mesh, Topology};
use glam::{DVec3, USizeVec3};

/// A tapered capsule.
pub struct Limb {
    pub start: DVec3,
    pub end: DVec3,
    /// At its start and at its end.
    pub radii: [f64; 2],
    /// The width of the fillet where it joins the rest.
    pub blend: f64,
}

impl Limb {
    pub fn distance(&self, point: DVec3) -> f64 {
        let Self { start, end, radii: [start_radius, end_radius], .. } = *self;
        let share = ((point - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
        let radius = start_radius + (end_radius - start_radius) * share;
        point.distance(start.lerp(end, share)) - radius
    }
}

/// The quadratic smooth minimum. It differs from the plain one where `a` and `b` are within `width` of each other.
pub fn smooth_min(a: f64, b: f64, width: f64) -> f64 {
    let closeness = (1.0 - (a - b).abs() / width).max(0.0);
    a.min(b) - closeness * closeness * width / 4.0
}

/// A field, and the grid on which it is sampled.
pub struct Field {
    /// About how far a point is outside the shape.
    pub distance: fn(DVec3) -> f64,
    pub origin: DVec3,
    pub cell_size: f64,
    pub size: USizeVec3,
}

/// The steps along the two axes that follow `axis`.
fn other_axes(axis: usize) -> [USizeVec3; 2] {
    [USizeVec3::AXES[(axis + 1) % 3], USizeVec3::AXES[(axis + 2) % 3]]
}

impl Field {
    fn node_position(&self, node: USizeVec3) -> DVec3 {
        self.origin + node.as_dvec3() * self.cell_size
    }

    fn is_inside(&self, node: USizeVec3) -> bool {
        (self.distance)(self.node_position(node)) < 0.0
    }

    /// The mean of the places at which the surface crosses the twelve edges of a cell.
    fn cell_point(&self, cell: USizeVec3) -> DVec3 {
        let mut sum = DVec3::ZERO;
        let mut count = 0.0;
        for axis in 0..3 {
            let [u, v] = other_axes(axis);
            for node in [cell, cell + u, cell + v, cell + u + v] {
                let start = self.node_position(node);
                let end = self.node_position(node + USizeVec3::AXES[axis]);
                let start_distance = (self.distance)(start);
                let end_distance = (self.distance)(end);
                if (start_distance < 0.0) != (end_distance < 0.0) {
                    sum += start.lerp(end, start_distance / (start_distance - end_distance));
                    count += 1.0;
                }
            }
        }
        sum / count
    }

    pub fn surface_net(&self) -> Mesh {
        let mut positions = Vec::new();
        let mut point_of_cell = BTreeMap::new();
        let mut corners = Vec::new();
        for index in 0..self.size.element_product() {
            let node = USizeVec3::new(
                index % self.size.x,
                index / self.size.x % self.size.y,
                index / self.size.x / self.size.y,
            );
            let starts_inside = self.is_inside(node);
            for axis in 0..3 {
                if self.is_inside(node + USizeVec3::AXES[axis]) == starts_inside {
                    continue;
                }
                // The quad joins the four cells around this edge, and faces the end that is outside.
                let [u, v] = other_axes(axis);
                let mut cells = [node - u - v, node - v, node, node - u];
                if !starts_inside {
                    cells.reverse();
                }
                for cell in cells {
                    let point = point_of_cell.entry(cell.to_array()).or_insert_with(|| {
                        positions.push(self.cell_point(cell));
                        positions.len() as u32 - 1
                    });
                    corners.push(*point);
                }
            }
        }
        Mesh::new(positions, Topology::polygons(std::iter::repeat_n(4, corners.len() / 4), corners))
    }
}
