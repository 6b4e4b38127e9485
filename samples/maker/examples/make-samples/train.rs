//! A toy locomotive, 1.5 m long: a kit of named parts that touch and overlap. Its front is towards +X.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use flinders_geom::primitives::{Outline, cuboid, cylinder, lathe, sphere, torus};
use flinders_mesh::{Material, Mesh, names};
use glam::{DAffine3, DQuat, DVec2, DVec3, dvec3};

use crate::paint::plain;

/// The radius and the height of each point of an outline for a lathe.
type Profile = &'static [[f64; 2]];

const SMOKEBOX: Profile = &[[0.0, 0.0], [0.21, 0.0], [0.21, 0.14], [0.15, 0.18], [0.0, 0.2]];
const FUNNEL: Profile =
    &[[0.0, 0.0], [0.06, 0.0], [0.06, 0.14], [0.125, 0.27], [0.11, 0.32], [0.08, 0.32], [0.0, 0.2]];
const WHISTLE: Profile =
    &[[0.0, 0.0], [0.015, 0.0], [0.015, 0.08], [0.035, 0.09], [0.035, 0.16], [0.0, 0.18]];
const BUFFER: Profile = &[[0.0, 0.0], [0.02, 0.0], [0.02, 0.05], [0.045, 0.05], [0.04, 0.07], [0.0, 0.075]];

/// The height of the boiler's axis.
const BOILER_Y: f64 = 0.54;

struct Axle {
    wheel_name: &'static str,
    x: f64,
    /// It is also the axle's height.
    wheel_radius: f64,
}

const AXLES: [Axle; 3] = [
    Axle { wheel_name: "Rear wheel", x: -0.46, wheel_radius: 0.2 },
    Axle { wheel_name: "Middle wheel", x: -0.03, wheel_radius: 0.2 },
    Axle { wheel_name: "Front wheel", x: 0.5, wheel_radius: 0.12 },
];

/// Turns a shape's upright axis to `axis`, which is X or Z.
fn along(axis: DVec3, mesh: Mesh) -> Mesh {
    mesh.transformed(&DAffine3::from_quat(DQuat::from_axis_angle(DVec3::Y.cross(axis), FRAC_PI_2)))
}

fn block(x: f64, y: f64, z: f64) -> Mesh {
    cuboid(dvec3(x, y, z), 1)
}

fn rod(radius: f64, length: f64) -> Mesh {
    let sides = if radius < 0.05 { 12 } else { 28 };
    cylinder(radius, length, sides, 1, true)
}

/// A surface of revolution, with a crease at each point of its profile.
fn lathed(profile: Profile) -> Mesh {
    let mut segments = Vec::new();
    for ends in profile.windows(2) {
        let start = DVec2::from(ends[0]);
        let end = DVec2::from(ends[1]);
        let normal = -(end - start).normalize().perp();
        segments.push(vec![
            Outline { position: start, normal, v: None },
            Outline { position: end, normal, v: None },
        ]);
    }
    lathe(&segments, 24)
}

/// A tyre, a hub and spokes: one part of several loose shells.
fn wheel(radius: f64) -> Mesh {
    const TYRE_RADIUS: f64 = 0.026;

    let tyre = torus(radius - TYRE_RADIUS, TYRE_RADIUS, 24, 8);
    let hub = rod(0.04, 0.06);
    let mut shells = vec![tyre, hub];
    // Each bar goes through the hub, and makes two spokes.
    for bar in 0..4 {
        let rotation = DAffine3::from_rotation_y(TAU * f64::from(bar) / 8.0);
        shells.push(block(1.7 * radius, 0.02, 0.025).transformed(&rotation));
    }
    along(DVec3::Z, Mesh::merge(&shells))
}

pub fn train() -> Mesh {
    let green = Arc::new(plain("green", 0x1f7a5a, 0.35));
    let red = Arc::new(plain("red", 0xc93a2c, 0.4));
    let iron = Arc::new(plain("iron", 0x33363d, 0.5));
    let brass = Arc::new(plain("brass", 0xe3b04b, 0.3));
    let cream = Arc::new(plain("cream", 0xf2e6c8, 0.5));

    let mut parts = Vec::new();
    let mut add = |name: &str, material: &Arc<Material>, shape: Mesh, position: DVec3| {
        let mut part = shape.transformed(&DAffine3::from_translation(position));
        part.remove_attribute(&names::uv(0));
        part.set_material(material.clone());
        part.set_part(name);
        parts.push(part);
    };
    add("Frame", &iron, block(1.4, 0.08, 0.4), dvec3(0.0, 0.3, 0.0));
    add("Boiler", &green, along(DVec3::X, rod(0.2, 0.72)), dvec3(0.14, BOILER_Y, 0.0));
    add("Smokebox", &iron, along(DVec3::X, lathed(SMOKEBOX)), dvec3(0.5, BOILER_Y, 0.0));
    add("Lamp", &cream, sphere(0.055, 16, 8), dvec3(0.71, BOILER_Y, 0.0));
    add("Funnel", &red, lathed(FUNNEL), dvec3(0.55, 0.72, 0.0));
    add("Dome", &brass, sphere(0.095, 20, 10), dvec3(0.21, 0.76, 0.0));
    add("Whistle", &brass, lathed(WHISTLE), dvec3(-0.06, 0.73, 0.0));
    add("Cab", &red, block(0.44, 0.32, 0.46), dvec3(-0.44, 0.5, 0.0));
    add("Roof", &cream, block(0.58, 0.05, 0.56), dvec3(-0.45, 0.945, 0.0));
    add("Buffer beam", &red, block(0.05, 0.13, 0.52), dvec3(0.72, 0.28, 0.0));
    for (number, x) in (1..).zip([-0.14, 0.06, 0.38]) {
        let band = along(DVec3::X, torus(0.2, 0.012, 28, 6));
        add(&format!("Band {number}"), &brass, band, dvec3(x, BOILER_Y, 0.0));
    }
    for (side, sign) in [("left", -1.0), ("right", 1.0)] {
        let name = |part: &str| format!("{part} {side}");
        for Axle { wheel_name, x, wheel_radius } in AXLES {
            add(&name(wheel_name), &red, wheel(wheel_radius), dvec3(x, wheel_radius, 0.262 * sign));
        }
        add(&name("Rod"), &cream, block(0.85, 0.03, 0.018), dvec3(-0.05, 0.29, 0.305 * sign));
        add(&name("Cylinder"), &brass, along(DVec3::X, rod(0.06, 0.22)), dvec3(0.44, 0.31, 0.28 * sign));
        add(&name("Buffer"), &iron, along(DVec3::X, lathed(BUFFER)), dvec3(0.74, 0.28, 0.18 * sign));
        add(&name("Rear post"), &green, block(0.05, 0.26, 0.05), dvec3(-0.63, 0.79, 0.2 * sign));
        add(&name("Front post"), &green, block(0.05, 0.26, 0.05), dvec3(-0.25, 0.79, 0.2 * sign));
    }
    for (number, axle) in (1..).zip(AXLES) {
        let position = dvec3(axle.x, axle.wheel_radius, 0.0);
        add(&format!("Axle {number}"), &iron, along(DVec3::Z, rod(0.02, 0.6)), position);
    }
    Mesh::merge(&parts)
}
