//! A globe, 1 m across, with made-up continents.

use std::f64::consts::{PI, TAU};

use flinders_geom::noise::clouds;
use flinders_geom::primitives::sphere;
use flinders_mesh::Mesh;
use flinders_value::Random;
use glam::{DVec2, DVec3};

use crate::paint::{rgb, textured};

pub fn globe() -> Mesh {
    let mut mesh = sphere(0.5, 48, 24);
    mesh.set_material(textured("land and sea", [768, 384], 0.5, land_and_sea));
    mesh.set_part("Globe");
    mesh
}

/// The noise is taken on the sphere, not in the texture, so it has no seam and is not stretched at the poles.
fn land_and_sea(uv: DVec2) -> DVec3 {
    const SEA_LEVEL: f64 = 0.6;
    const ICE: u32 = 0xf2f5f7;
    const SHALLOW_SEA: u32 = 0x3f8fc4;
    const DEEP_SEA: u32 = 0x1b4a86;
    const LOWLAND: u32 = 0x5f9b4c;
    const HIGHLAND: u32 = 0xc2a666;

    let (longitude_sine, longitude_cosine) = libm::sincos(TAU * uv.x);
    let (radius, y) = libm::sincos(PI * uv.y);
    let position = DVec3::new(radius * longitude_sine, y, radius * longitude_cosine);
    let continents = clouds(Random::new(4), position * 1.3);
    let detail = clouds(Random::new(5), position * 7.0);
    let elevation = continents + 0.15 * detail - SEA_LEVEL;
    if y.abs() + 0.3 * elevation > 0.92 {
        rgb(ICE)
    } else if elevation < 0.0 {
        rgb(SHALLOW_SEA).lerp(rgb(DEEP_SEA), (-5.0 * elevation).min(1.0))
    } else {
        rgb(LOWLAND).lerp(rgb(HIGHLAND), (4.0 * elevation).min(1.0))
    }
}
