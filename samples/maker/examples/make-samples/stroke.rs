//! A mask for the wall: one zigzag stroke of a soft brush, which is whitest where it starts.

use flinders_mesh::Image;
use glam::DVec2;

use crate::paint::noise;

/// In metres from the wall's top left corner.
const PATH: [(f64, f64); 5] = [(0.55, 0.45), (1.05, 1.4), (1.5, 0.6), (1.95, 1.45), (2.5, 0.5)];

fn level(at: DVec2) -> f64 {
    let of_leg = |leg: usize| {
        let (from, to) = (DVec2::from(PATH[leg]), DVec2::from(PATH[leg + 1]));
        let share = ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        let distance = at.distance(from.lerp(to, share)) * (0.85 + 0.3 * noise(at * 6.0, 1));
        (1.0 - 0.07 * (leg as f64 + share)) / (1.0 + 22.0 * distance * distance)
    };
    (0..PATH.len() - 1).map(of_leg).fold(0.0, f64::max)
}

pub fn stroke() -> Image {
    let texel =
        |x: u32, y: u32| [(255.0 * level(DVec2::new(x.into(), y.into()) / 100.0)).round() as u8].into();
    flinders_io::images::png("stroke", &image::GrayImage::from_fn(300, 200, texel).into())
}
