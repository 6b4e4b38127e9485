//! Materials for the samples, and the noise that their procedural textures use.

use std::sync::Arc;

use flinders_mesh::{Image, ImageFormat, Map, Material, Slot};
use flinders_value::{Color, Random};
use glam::{DVec2, DVec3, dvec2};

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
    /// Each texel is the mean of these four places in it.
    const SUBTEXELS: [DVec2; 4] =
        [dvec2(0.25, 0.25), dvec2(0.75, 0.25), dvec2(0.25, 0.75), dvec2(0.75, 0.75)];

    let size = dvec2(width.into(), height.into());
    let pixels = image::RgbImage::from_fn(width, height, |x, y| {
        let corner = dvec2(x.into(), y.into());
        let sum: DVec3 = SUBTEXELS.iter().map(|&offset| paint((corner + offset) / size)).sum();
        (sum / 4.0).to_array().map(|level| (255.0 * level).round() as u8).into()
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

/// Value noise from 0 to 1, with features one unit apart.
pub fn noise(position: DVec2, seed: u64) -> f64 {
    let cell = position.floor();
    let smoothstep = |t: f64| t * t * (3.0 - 2.0 * t);
    let weight = (position - cell).map(smoothstep);
    let at_corner = |x: f64, y: f64| cell_noise(cell + dvec2(x, y), seed);
    let along_row = |y: f64| at_corner(0.0, y) * (1.0 - weight.x) + at_corner(1.0, y) * weight.x;
    along_row(0.0) * (1.0 - weight.y) + along_row(1.0) * weight.y
}
