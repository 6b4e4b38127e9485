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

fn land_and_sea(uv: DVec2) -> DVec3 {
    let ((across, along), (ring, height)) = (libm::sincos(TAU * uv.x), libm::sincos(PI * uv.y));
    let place = DVec3::new(ring * across, height, ring * along);
    let level = clouds(Random::new(4), place * 1.3) + 0.15 * clouds(Random::new(5), place * 7.0) - 0.6;
    match level {
        _ if height.abs() + 0.3 * level > 0.92 => rgb(0xf2f5f7),
        ..0.0 => rgb(0x3f8fc4).lerp(rgb(0x1b4a86), (-5.0 * level).min(1.0)),
        _ => rgb(0x5f9b4c).lerp(rgb(0xc2a666), (4.0 * level).min(1.0)),
    }
}
