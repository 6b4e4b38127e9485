//! A stone cat on a plinth, 1.3 m tall.

use std::sync::Arc;

use flinders_geom::smooth_normals;
use flinders_mesh::Mesh;
use glam::{DVec3, USizeVec3, dvec3};

use crate::field::{Field, Limb, smooth_min};
use crate::paint::plain;

const FIELD: Field = Field {
    distance: signed_distance,
    origin: dvec3(-0.3405, -0.0245, -0.4205),
    cell_size: 0.016,
    size: USizeVec3::new(43, 86, 53),
};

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

pub fn statue() -> Mesh {
    let mut mesh = FIELD.surface_net();
    let one_smoothing_group = vec![1; mesh.face_count()];
    mesh.set_attribute(smooth_normals(&mesh, &one_smoothing_group));
    mesh.set_material(Arc::new(plain("sandstone", 0xc9a26b, 0.85)));
    mesh.set_part("Statue");
    mesh
}
