//! Textures from functions, and materials.

use std::sync::Arc;

use flinders_mesh::{Image, ImageFormat, Map, Material, Slot};
use flinders_value::{Color, Random};
use glam::{DVec2, DVec3};

pub fn rgb(hex: u32) -> DVec3 {
    Color::hex(hex).0.into()
}

pub fn plain(name: &str, hex: u32, roughness: f64) -> Material {
    Material { color: Color::hex(hex).linear(), roughness, ..Material::plain(name) }
}

/// A material whose colour at each UV is `paint`'s, in sRGB.
pub fn textured(
    name: &str,
    [width, height]: [u32; 2],
    roughness: f64,
    paint: impl Fn(DVec2) -> DVec3,
) -> Arc<Material> {
    let pixels = image::RgbImage::from_fn(width, height, |x, y| {
        let corners = [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)];
        let samples = corners.map(|(u, v)| {
            paint(DVec2::new((f64::from(x) + u) / f64::from(width), (f64::from(y) + v) / f64::from(height)))
        });
        (samples.iter().sum::<DVec3>() / 4.0).to_array().map(|level| (255.0 * level).round() as u8).into()
    });
    let mut bytes = Vec::new();
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 85)
        .encode_image(&pixels)
        .expect("the image is small");
    let map = Map::new(Arc::new(Image { name: name.to_owned(), format: ImageFormat::Jpeg, bytes }));
    Arc::new(Material { maps: vec![(Slot::Color, map)], ..plain(name, 0xffffff, roughness) })
}

/// A random number from 0 to 1 for each cell of a grid.
pub fn cell_noise(cell: DVec2, seed: u64) -> f64 {
    Random::new(seed).with(cell.x as i64 as u64).with(cell.y as i64 as u64).unit()
}

/// Smooth noise from 0 to 1, with features one unit apart.
pub fn noise(at: DVec2, seed: u64) -> f64 {
    let (cell, eased) = (at.floor(), (at - at.floor()).map(|t| t * t * (3.0 - 2.0 * t)));
    let row = |y: f64| {
        cell_noise(cell + DVec2::new(0.0, y), seed) * (1.0 - eased.x)
            + cell_noise(cell + DVec2::new(1.0, y), seed) * eased.x
    };
    row(0.0) * (1.0 - eased.y) + row(1.0) * eased.y
}
