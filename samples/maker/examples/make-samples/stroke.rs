//! A mask for the wall: one zigzag stroke of a soft brush, which is whitest where it starts.

use flinders_mesh::Image;
use glam::{DVec2, dvec2};

use crate::paint::noise;

/// In metres from the wall's top left corner.
const PATH: [DVec2; 5] =
    [dvec2(0.55, 0.45), dvec2(1.05, 1.4), dvec2(1.5, 0.6), dvec2(1.95, 1.45), dvec2(2.5, 0.5)];
const TEXELS_PER_METRE: f64 = 100.0;

/// From 0 to 1.
fn brightness(position: DVec2) -> f64 {
    let roughness = 0.85 + 0.3 * noise(position * 6.0, 1);
    let mut brightest: f64 = 0.0;
    for segment in 0..PATH.len() - 1 {
        let start = PATH[segment];
        let end = PATH[segment + 1];
        let share = ((position - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
        let distance = position.distance(start.lerp(end, share)) * roughness;
        let on_path = 1.0 - 0.07 * (segment as f64 + share);
        brightest = brightest.max(on_path / (1.0 + 22.0 * distance * distance));
    }
    brightest
}

pub fn stroke() -> Image {
    let pixels = image::GrayImage::from_fn(300, 200, |x, y| {
        let position = dvec2(x.into(), y.into()) / TEXELS_PER_METRE;
        image::Luma([(255.0 * brightness(position)).round() as u8])
    });
    flinders_io::images::png("stroke", &pixels.into())
}
