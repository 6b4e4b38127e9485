//! A glazed floor vase, 1.2 m tall: one closed surface with an inside.

use std::f64::consts::TAU;

use flinders_geom::primitives::{Outline, lathe};
use flinders_mesh::Mesh;
use glam::DVec2;

use crate::paint::{rgb, textured};

const HEIGHT: f64 = 1.2;
/// The share of the texture's height that the outside takes. The rest is the inside's.
const OUTSIDE: f64 = 0.9;

/// Radius and height, up the outside from the foot, over the lip and down the inside.
#[rustfmt::skip]
const PROFILE: [[f64; 2]; 21] = [
    [0.17, 0.0], [0.19, 0.03], [0.17, 0.08], [0.24, 0.22], [0.35, 0.45], [0.385, 0.63], [0.33, 0.8], [0.19, 0.91],
    [0.135, 1.0], [0.15, 1.1], [0.215, 1.175], [0.2, 1.2], [0.16, 1.175], [0.105, 1.1], [0.09, 1.0], [0.15, 0.885],
    [0.29, 0.775], [0.335, 0.63], [0.3, 0.46], [0.19, 0.23], [0.1, 0.11],
];
/// The index in `PROFILE` of the highest point.
const LIP: usize = 11;
/// How many rings of faces lie between two points of `PROFILE`.
const RINGS_PER_SPAN: usize = 4;
/// The V of the rim of the foot.
const FOOT_V: f64 = 0.995;
/// How much V changes from there to the lip.
const OUTSIDE_V_SPAN: f64 = OUTSIDE - 0.005;

const CREAM: u32 = 0xf3ecdc;
const COBALT: u32 = 0x1b3f8f;
const TEAL: u32 = 0x2f9a9a;
const GOLD: u32 = 0xd9a441;
const CLAY: u32 = 0xc4683c;

/// A Catmull-Rom spline through the profile. At a whole `parameter` it gives the point with that index.
fn profile(parameter: f64) -> DVec2 {
    let index = parameter.floor() as i64;
    let t = parameter - parameter.floor();
    let control_point =
        |offset: i64| DVec2::from(PROFILE[(index + offset).clamp(0, PROFILE.len() as i64 - 1) as usize]);
    let [a, b, c, d] = [-1, 0, 1, 2].map(control_point);
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}

fn outline_at(parameter: f64) -> Outline {
    let position = profile(parameter);
    let tangent = (profile(parameter + 0.01) - profile(parameter - 0.01)).normalize();
    // From 0 at the lip to 1 at the bottom of the inside.
    let depth = (parameter - LIP as f64) / (PROFILE.len() - 1 - LIP) as f64;
    let v = if depth > 0.0 {
        (1.0 - OUTSIDE) * (1.0 - 0.9 * depth)
    } else {
        FOOT_V - OUTSIDE_V_SPAN * position.y / HEIGHT
    };
    Outline { position, normal: -tangent.perp(), v: Some(v) }
}

pub fn vase() -> Mesh {
    let last_ring = (PROFILE.len() - 1) * RINGS_PER_SPAN;
    let mut body: Vec<Outline> =
        (0..=last_ring).map(|ring| outline_at(ring as f64 / RINGS_PER_SPAN as f64)).collect();
    // This point on the axis closes the inside.
    body.push(Outline { position: DVec2::new(0.0, 0.09), normal: DVec2::Y, v: Some(0.005) });
    let underside = vec![
        Outline { position: DVec2::ZERO, normal: DVec2::NEG_Y, v: Some(0.999) },
        Outline { position: PROFILE[0].into(), normal: DVec2::NEG_Y, v: Some(FOOT_V) },
    ];
    let mut mesh = lathe(&[underside, body], 48);
    mesh.set_material(textured("glaze", [1024, 768], 0.25, |uv| rgb(glaze(uv))));
    mesh.set_part("Vase");
    mesh
}

/// The colour at `uv`: bands of patterns between gold lines. Here and below, `y` is the height in metres.
fn glaze(uv: DVec2) -> u32 {
    const GOLD_LINES: [f64; 6] = [0.1, 0.34, 0.37, 0.77, 0.8, 0.93];

    let y = (FOOT_V - uv.y) / OUTSIDE_V_SPAN * HEIGHT;
    let is_on_gold_line = GOLD_LINES.iter().any(|line| (y - line).abs() < 0.008);
    if !(0.02..=HEIGHT + 0.01).contains(&y) {
        CLAY
    } else if y > 1.165 || is_on_gold_line {
        GOLD
    } else if y > 0.93 {
        diamonds(uv.x, y)
    } else if y > 0.8 {
        waves(uv.x, y)
    } else if y > 0.77 || (0.34..0.37).contains(&y) || y < 0.1 {
        COBALT
    } else if y > 0.37 {
        flowers(uv.x, y)
    } else {
        leaves(uv.x, y)
    }
}

/// Where `u` lies in one of `count` repeats around the vase, from −0.5 to 0.5.
fn within_repeat(u: f64, count: f64) -> f64 {
    (u * count).fract() - 0.5
}

fn diamonds(u: f64, y: f64) -> u32 {
    let distance = 2.0 * within_repeat(u, 12.0).abs() + ((y - 1.045) / 0.08).abs();
    if (0.45..0.8).contains(&distance) { CREAM } else { COBALT }
}

fn waves(u: f64, y: f64) -> u32 {
    if y < 0.86 + 0.03 * libm::sin(TAU * 16.0 * u) { TEAL } else { CREAM }
}

/// Six flowers of eight petals, with two buds between each pair.
fn flowers(u: f64, y: f64) -> u32 {
    const REPEAT_WIDTH: f64 = 0.39;
    const CENTRE_HEIGHT: f64 = 0.57;

    let across = within_repeat(u, 6.0);
    let from_centre = DVec2::new(across * REPEAT_WIDTH, y - CENTRE_HEIGHT);
    let from_bud = DVec2::new((0.5 - across.abs()) * REPEAT_WIDTH, from_centre.y.abs() - 0.135);
    let petal_radius = 0.075 + 0.085 * libm::cos(4.0 * libm::atan2(from_centre.y, from_centre.x)).abs();
    let radius = from_centre.length();
    if radius < 0.03 {
        GOLD
    } else if radius < 0.045 {
        CREAM
    } else if radius < 0.7 * petal_radius {
        TEAL
    } else if radius < petal_radius {
        COBALT
    } else if from_bud.length() < 0.028 {
        CLAY
    } else {
        CREAM
    }
}

fn leaves(u: f64, y: f64) -> u32 {
    let half_width = 0.42 * libm::sin(TAU / 2.0 * (y - 0.1) / 0.23);
    let from_midrib = within_repeat(u, 18.0).abs();
    if from_midrib < 0.4 * half_width {
        TEAL
    } else if from_midrib < half_width {
        COBALT
    } else {
        CREAM
    }
}
