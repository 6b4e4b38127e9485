//! A glazed floor vase, 1.2 m tall: one closed surface with an inside.

use std::f64::consts::TAU;

use flinders_geom::primitives::{Outline, lathe};
use flinders_mesh::Mesh;
use glam::{DVec2, DVec3};

use crate::paint::{rgb, textured};

const HEIGHT: f64 = 1.2;
/// The share of the texture's height that the outside takes. The rest is the inside's.
const OUTSIDE: f64 = 0.9;

/// Radius and height, up the outside from the foot, over the lip and down the inside.
#[rustfmt::skip]
const PROFILE: [(f64, f64); 21] = [
    (0.17, 0.0), (0.19, 0.03), (0.17, 0.08), (0.24, 0.22), (0.35, 0.45), (0.385, 0.63), (0.33, 0.8), (0.19, 0.91),
    (0.135, 1.0), (0.15, 1.1), (0.215, 1.175), (0.2, 1.2), (0.16, 1.175), (0.105, 1.1), (0.09, 1.0), (0.15, 0.885),
    (0.29, 0.775), (0.335, 0.63), (0.3, 0.46), (0.19, 0.23), (0.1, 0.11),
];
const LIP: usize = 11;
const STEPS: usize = 4;

/// A Catmull-Rom spline through the profile.
fn profile(at: f64) -> DVec2 {
    let (index, t) = (at.floor() as i64, at - at.floor());
    let [a, b, c, d] = [-1, 0, 1, 2]
        .map(|offset| DVec2::from(PROFILE[(index + offset).clamp(0, PROFILE.len() as i64 - 1) as usize]));
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}

pub fn vase() -> Mesh {
    let last = (PROFILE.len() - 1) * STEPS;
    let mut body: Vec<Outline> = (0..=last)
        .map(|step| {
            let at = step as f64 / STEPS as f64;
            let (position, inside) = (profile(at), (at - LIP as f64) / (PROFILE.len() - 1 - LIP) as f64);
            let v = if inside > 0.0 {
                (1.0 - OUTSIDE) * (1.0 - 0.9 * inside)
            } else {
                0.995 - (OUTSIDE - 0.005) * position.y / HEIGHT
            };
            Outline {
                position,
                normal: -(profile(at + 0.01) - profile(at - 0.01)).normalize().perp(),
                v: Some(v),
            }
        })
        .collect();
    body.push(Outline { position: DVec2::new(0.0, 0.09), normal: DVec2::Y, v: Some(0.005) });
    let foot = [(0.0, 0.999), (PROFILE[0].0, 0.995)].map(|(x, v)| Outline {
        position: DVec2::new(x, 0.0),
        normal: DVec2::NEG_Y,
        v: Some(v),
    });
    let mut mesh = lathe(&[foot.to_vec(), body], 48);
    mesh.set_material(textured("glaze", [1024, 768], 0.25, glaze));
    mesh.set_part("Vase");
    mesh
}

fn glaze(uv: DVec2) -> DVec3 {
    let (cream, cobalt, teal, gold, clay) =
        (rgb(0xf3ecdc), rgb(0x1b3f8f), rgb(0x2f9a9a), rgb(0xd9a441), rgb(0xc4683c));
    let y = (0.995 - uv.y) / (OUTSIDE - 0.005) * HEIGHT;
    // Across one of `count` repeats around the vase, from −0.5 to 0.5.
    let across = |count: f64| (uv.x * count).fract() - 0.5;
    let is_line = |at: f64| (y - at).abs() < 0.008;
    match y {
        _ if !(0.02..=HEIGHT + 0.01).contains(&y) => clay,
        _ if y > 1.165 || [0.1, 0.34, 0.37, 0.77, 0.8, 0.93].into_iter().any(is_line) => gold,
        _ if y > 0.93 => {
            let diamond = 2.0 * across(12.0).abs() + ((y - 1.045) / 0.08).abs();
            if (0.45..0.8).contains(&diamond) { cream } else { cobalt }
        }
        _ if y > 0.8 => {
            if y < 0.86 + 0.03 * libm::sin(TAU * 16.0 * uv.x) {
                teal
            } else {
                cream
            }
        }
        _ if y > 0.77 || (0.34..0.37).contains(&y) || y < 0.1 => cobalt,
        _ if y > 0.37 => {
            let from_heart = DVec2::new(across(6.0) * 0.39, y - 0.57);
            let petal = 0.075 + 0.085 * libm::cos(4.0 * libm::atan2(from_heart.y, from_heart.x)).abs();
            let bud = DVec2::new((0.5 - across(6.0).abs()) * 0.39, (y - 0.57).abs() - 0.135).length();
            match from_heart.length() {
                ..0.03 => gold,
                ..0.045 => cream,
                distance if distance < 0.7 * petal => teal,
                distance if distance < petal => cobalt,
                _ if bud < 0.028 => clay,
                _ => cream,
            }
        }
        _ => {
            let leaf = 0.42 * libm::sin(TAU / 2.0 * (y - 0.1) / 0.23);
            if across(18.0).abs() < 0.4 * leaf {
                teal
            } else if across(18.0).abs() < leaf {
                cobalt
            } else {
                cream
            }
        }
    }
}
