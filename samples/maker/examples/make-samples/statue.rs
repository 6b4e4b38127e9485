//! A stone cat on a plinth, 1.3 m tall.
//!
//! It is a signed distance field of tapered capsules, joined by a smooth minimum. Surface nets (Gibson) turn that into a
//! mesh: a point in each cell of a grid that the surface passes through, and a quad across each edge that it crosses.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_geom::smooth_normals;
use flinders_mesh::{Mesh, Topology};
use glam::{DVec3, USizeVec3, dvec3};

use crate::paint::plain;

const CELL_SIZE: f64 = 0.016;
const GRID_ORIGIN: DVec3 = DVec3::new(-0.3405, -0.0245, -0.4205);
const GRID_SIZE: USizeVec3 = USizeVec3::new(43, 86, 53);

/// A tapered capsule.
struct Limb {
    start: DVec3,
    end: DVec3,
    /// At its start and at its end.
    radii: [f64; 2],
    /// The width of the fillet where it joins the rest.
    blend: f64,
}

/// Each is mirrored left to right.
#[rustfmt::skip]
const LIMBS: [Limb; 10] = [
    // Body
    Limb { start: dvec3(0.0, 0.33, -0.11), end: dvec3(0.0, 0.70, 0.05), radii: [0.185, 0.135], blend: 0.01 },
    // Neck
    Limb { start: dvec3(0.0, 0.72, 0.06), end: dvec3(0.0, 0.98, 0.07), radii: [0.12, 0.075], blend: 0.05 },
    // Head
    Limb { start: dvec3(0.02, 1.05, 0.08), end: dvec3(0.03, 1.04, 0.11), radii: [0.105, 0.095], blend: 0.03 },
    // Muzzle
    Limb { start: dvec3(0.0, 1.03, 0.15), end: dvec3(0.0, 1.0, 0.225), radii: [0.06, 0.035], blend: 0.03 },
    // Ear
    Limb { start: dvec3(0.068, 1.12, 0.075), end: dvec3(0.098, 1.27, 0.085), radii: [0.048, 0.014], blend: 0.02 },
    // Foreleg
    Limb { start: dvec3(0.075, 0.66, 0.11), end: dvec3(0.06, 0.2, 0.2), radii: [0.062, 0.038], blend: 0.04 },
    // Forepaw
    Limb { start: dvec3(0.06, 0.175, 0.2), end: dvec3(0.06, 0.168, 0.26), radii: [0.042, 0.036], blend: 0.02 },
    // Haunch
    Limb { start: dvec3(0.13, 0.28, -0.13), end: dvec3(0.14, 0.35, 0.0), radii: [0.125, 0.085], blend: 0.025 },
    // Hind paw
    Limb { start: dvec3(0.16, 0.175, -0.08), end: dvec3(0.165, 0.168, 0.12), radii: [0.045, 0.037], blend: 0.02 },
    // Tail
    Limb { start: dvec3(0.0, 0.18, -0.26), end: dvec3(0.0, 0.5, -0.33), radii: [0.035, 0.022], blend: 0.02 },
];

impl Limb {
    fn distance(&self, point: DVec3) -> f64 {
        let Self { start, end, radii: [start_radius, end_radius], .. } = *self;
        let share = ((point - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
        let radius = start_radius + (end_radius - start_radius) * share;
        point.distance(start.lerp(end, share)) - radius
    }
}

/// The quadratic smooth minimum. It differs from the plain one where `a` and `b` are within `width` of each other.
fn smooth_min(a: f64, b: f64, width: f64) -> f64 {
    let closeness = (1.0 - (a - b).abs() / width).max(0.0);
    a.min(b) - closeness * closeness * width / 4.0
}

/// A box with rounded edges.
fn plinth_distance(point: DVec3) -> f64 {
    const CENTRE: DVec3 = dvec3(0.0, 0.07, -0.01);
    const HALF_SIZE: DVec3 = dvec3(0.26, 0.055, 0.35);
    const ROUNDING: f64 = 0.015;

    let past_sides = (point - CENTRE).abs() - HALF_SIZE;
    past_sides.max(DVec3::ZERO).length() + past_sides.max_element().min(0.0) - ROUNDING
}

/// About how far `point` is outside the statue.
fn signed_distance(point: DVec3) -> f64 {
    let point = point.with_x(point.x.abs());
    let mut distance = plinth_distance(point);
    for limb in &LIMBS {
        distance = smooth_min(limb.distance(point), distance, limb.blend);
    }
    // The eyes are hollows.
    let eye_distance = point.distance(dvec3(0.055, 1.075, 0.205)) - 0.028;
    distance.max(-eye_distance)
}

fn node_position(node: USizeVec3) -> DVec3 {
    GRID_ORIGIN + node.as_dvec3() * CELL_SIZE
}

fn is_inside(node: USizeVec3) -> bool {
    signed_distance(node_position(node)) < 0.0
}

/// The steps along the two axes that follow `axis`.
fn other_axes(axis: usize) -> [USizeVec3; 2] {
    [USizeVec3::AXES[(axis + 1) % 3], USizeVec3::AXES[(axis + 2) % 3]]
}

/// The mean of the places at which the surface crosses the twelve edges of a cell.
fn cell_point(cell: USizeVec3) -> DVec3 {
    let mut sum = DVec3::ZERO;
    let mut count = 0.0;
    for axis in 0..3 {
        let [u, v] = other_axes(axis);
        for node in [cell, cell + u, cell + v, cell + u + v] {
            let start = node_position(node);
            let end = node_position(node + USizeVec3::AXES[axis]);
            let start_distance = signed_distance(start);
            let end_distance = signed_distance(end);
            if (start_distance < 0.0) != (end_distance < 0.0) {
                sum += start.lerp(end, start_distance / (start_distance - end_distance));
                count += 1.0;
            }
        }
    }
    sum / count
}

fn surface_net() -> Mesh {
    let mut positions = Vec::new();
    let mut point_of_cell = BTreeMap::new();
    let mut corners = Vec::new();
    for index in 0..GRID_SIZE.element_product() {
        let node = USizeVec3::new(
            index % GRID_SIZE.x,
            index / GRID_SIZE.x % GRID_SIZE.y,
            index / GRID_SIZE.x / GRID_SIZE.y,
        );
        let starts_inside = is_inside(node);
        for axis in 0..3 {
            if is_inside(node + USizeVec3::AXES[axis]) == starts_inside {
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
                    positions.push(cell_point(cell));
                    positions.len() as u32 - 1
                });
                corners.push(*point);
            }
        }
    }
    Mesh::new(positions, Topology::polygons(std::iter::repeat_n(4, corners.len() / 4), corners))
}

pub fn statue() -> Mesh {
    let mut mesh = surface_net();
    let one_smoothing_group = vec![1; mesh.face_count()];
    mesh.set_attribute(smooth_normals(&mesh, &one_smoothing_group));
    mesh.set_material(Arc::new(plain("sandstone", 0xc9a26b, 0.85)));
    mesh.set_part("Statue");
    mesh
}
