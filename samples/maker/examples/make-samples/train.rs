//! A toy locomotive, 1.5 m long: a kit of named parts that touch and overlap.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use flinders_geom::primitives::{Outline, cuboid, cylinder, lathe, sphere, torus};
use flinders_mesh::{Material, Mesh, names};
use glam::{DAffine3, DQuat, DVec2, DVec3};

use crate::paint::plain;

fn at(mesh: Mesh, x: f64, y: f64, z: f64) -> Mesh {
    mesh.transformed(&DAffine3::from_translation(DVec3::new(x, y, z)))
}

/// Turns a shape's upright axis to `axis`, which is X or Z.
fn along(mesh: Mesh, axis: DVec3) -> Mesh {
    mesh.transformed(&DAffine3::from_quat(DQuat::from_axis_angle(DVec3::Y.cross(axis), FRAC_PI_2)))
}

fn block(x: f64, y: f64, z: f64) -> Mesh {
    cuboid(DVec3::new(x, y, z), 1)
}

fn rod(radius: f64, length: f64) -> Mesh {
    cylinder(radius, length, if radius < 0.05 { 12 } else { 28 }, 1, true)
}

/// An outline of radii and heights, turned with a crease at each point.
fn turned(points: &[(f64, f64)]) -> Mesh {
    let stroke = |pair: &[(f64, f64)]| {
        let [from, to] = [pair[0], pair[1]].map(DVec2::from);
        [from, to]
            .map(|position| Outline { position, normal: -(to - from).normalize().perp(), v: None })
            .to_vec()
    };
    lathe(&points.windows(2).map(stroke).collect::<Vec<_>>(), 24)
}

/// A tyre, a hub and spokes: one part of several loose shells.
fn wheel(radius: f64) -> Mesh {
    let spoke = |index: i32| {
        block(1.7 * radius, 0.02, 0.025).transformed(&DAffine3::from_rotation_y(TAU * f64::from(index) / 8.0))
    };
    let shells: Vec<Mesh> =
        [torus(radius - 0.026, 0.026, 24, 8), rod(0.04, 0.06)].into_iter().chain((0..4).map(spoke)).collect();
    along(Mesh::merge(&shells), DVec3::Z)
}

pub fn train() -> Mesh {
    let paints = [
        ("green", 0x1f7a5a, 0.35),
        ("red", 0xc93a2c, 0.4),
        ("iron", 0x33363d, 0.5),
        ("brass", 0xe3b04b, 0.3),
        ("cream", 0xf2e6c8, 0.5),
    ];
    let [green, red, iron, brass, cream] =
        paints.map(|(name, hex, roughness)| Arc::new(plain(name, hex, roughness)));
    let mut parts = Vec::new();
    let mut add = |name: &str, paint: &Arc<Material>, mut mesh: Mesh| {
        mesh.remove_attribute(&names::uv(0));
        mesh.set_material(paint.clone());
        mesh.set_part(name);
        parts.push(mesh);
    };
    let (x, z) = (DVec3::X, DVec3::Z);
    add("Frame", &iron, at(block(1.4, 0.08, 0.4), 0.0, 0.3, 0.0));
    add("Boiler", &green, at(along(rod(0.2, 0.72), x), 0.14, 0.54, 0.0));
    add(
        "Smokebox",
        &iron,
        at(
            along(turned(&[(0.0, 0.0), (0.21, 0.0), (0.21, 0.14), (0.15, 0.18), (0.0, 0.2)]), x),
            0.5,
            0.54,
            0.0,
        ),
    );
    add("Lamp", &cream, at(sphere(0.055, 16, 8), 0.71, 0.54, 0.0));
    add(
        "Funnel",
        &red,
        at(
            turned(&[
                (0.0, 0.0),
                (0.06, 0.0),
                (0.06, 0.14),
                (0.125, 0.27),
                (0.11, 0.32),
                (0.08, 0.32),
                (0.0, 0.2),
            ]),
            0.55,
            0.72,
            0.0,
        ),
    );
    add("Dome", &brass, at(sphere(0.095, 20, 10), 0.21, 0.76, 0.0));
    add(
        "Whistle",
        &brass,
        at(
            turned(&[(0.0, 0.0), (0.015, 0.0), (0.015, 0.08), (0.035, 0.09), (0.035, 0.16), (0.0, 0.18)]),
            -0.06,
            0.73,
            0.0,
        ),
    );
    add("Cab", &red, at(block(0.44, 0.32, 0.46), -0.44, 0.5, 0.0));
    add("Roof", &cream, at(block(0.58, 0.05, 0.56), -0.45, 0.945, 0.0));
    add("Buffer beam", &red, at(block(0.05, 0.13, 0.52), 0.72, 0.28, 0.0));
    for (number, place) in [(1, -0.14), (2, 0.06), (3, 0.38)] {
        add(&format!("Band {number}"), &brass, at(along(torus(0.2, 0.012, 28, 6), x), place, 0.54, 0.0));
    }
    for (side, sign) in [("left", -1.0), ("right", 1.0)] {
        for (name, place, radius) in
            [("Rear wheel", -0.46, 0.2), ("Middle wheel", -0.03, 0.2), ("Front wheel", 0.5, 0.12)]
        {
            add(&format!("{name} {side}"), &red, at(wheel(radius), place, radius, 0.262 * sign));
        }
        add(&format!("Rod {side}"), &cream, at(block(0.85, 0.03, 0.018), -0.05, 0.29, 0.305 * sign));
        add(&format!("Cylinder {side}"), &brass, at(along(rod(0.06, 0.22), x), 0.44, 0.31, 0.28 * sign));
        add(
            &format!("Buffer {side}"),
            &iron,
            at(
                along(
                    turned(&[
                        (0.0, 0.0),
                        (0.02, 0.0),
                        (0.02, 0.05),
                        (0.045, 0.05),
                        (0.04, 0.07),
                        (0.0, 0.075),
                    ]),
                    x,
                ),
                0.74,
                0.28,
                0.18 * sign,
            ),
        );
        for (name, place) in [("Rear post", -0.63), ("Front post", -0.25)] {
            add(&format!("{name} {side}"), &green, at(block(0.05, 0.26, 0.05), place, 0.79, 0.2 * sign));
        }
    }
    for (number, place, height) in [(1, -0.46, 0.2), (2, -0.03, 0.2), (3, 0.5, 0.12)] {
        add(&format!("Axle {number}"), &iron, at(along(rod(0.02, 0.6), z), place, height, 0.0));
    }
    Mesh::merge(&parts)
}
