//! The colour ramp for values, and the legend that explains false colours in a corner of the picture.

use flinders_job::text::rounded;
use flinders_value::Color;
use glam::{DVec3, Vec2};
use image::RgbaImage;

use crate::canvas::Canvas;

/// The values at the two ends of the ramp.
#[derive(Clone, Copy)]
pub(crate) struct ValueRange {
    pub least: f64,
    pub most: f64,
}

impl ValueRange {
    /// Where `value` lies, from 0 to 1. If all values are the same, they lie in the middle.
    pub fn share(self, value: f64) -> f64 {
        if self.most > self.least { (value - self.least) / (self.most - self.least) } else { 0.5 }
    }
}

/// From dark blue through green to yellow, lighter all the way, so that it also reads without colour vision.
pub(crate) fn ramp(share: f64) -> Color {
    const STOPS: [u32; 5] = [0x35246e, 0x2c64a8, 0x1fa39a, 0x7fcf52, 0xfbe43c];
    const SEGMENTS: usize = STOPS.len() - 1;

    let stop = |index: usize| DVec3::from(Color::hex(STOPS[index]).0);
    let along = share.clamp(0.0, 1.0) * SEGMENTS as f64;
    let segment = (along as usize).min(SEGMENTS - 1);
    Color(stop(segment).lerp(stop(segment + 1), along - segment as f64).to_array())
}

pub(crate) struct Swatch {
    pub name: &'static str,
    pub color: Color,
}

pub(crate) enum Legend {
    Ramp { title: String, range: ValueRange },
    Swatches(Vec<Swatch>),
}

impl Legend {
    /// Draws it at the bottom left. The lengths here are in lines of text.
    pub fn draw(&self, picture: &mut RgbaImage) {
        const MARGIN: f32 = 0.6;
        const PADDING: Vec2 = Vec2::new(0.5, 0.4);
        const RAMP_SIZE: Vec2 = Vec2::new(10.0, 0.8);
        const RAMP_TOP: f32 = 1.2;
        const NUMBERS_TOP: f32 = 2.2;
        const SWATCH_SPACING: f32 = 1.25;
        const MOST_TITLE_CHARACTERS: usize = 19;

        let bottom = picture.height() as f32;
        let mut canvas = Canvas::new(picture);
        let line = canvas.line_height;
        let size_in_lines = match self {
            Self::Ramp { .. } => Vec2::new(11.0, 3.9),
            Self::Swatches(_) => Vec2::new(6.2, 4.3),
        };
        let size = (line * size_in_lines).round();
        let corner = Vec2::new(MARGIN * line, bottom - size.y - MARGIN * line).round();
        canvas.panel(corner, size);

        let position = |right: f32, down: f32| (corner + (PADDING + Vec2::new(right, down)) * line).round();
        match self {
            Self::Ramp { title, range } => {
                let title: String = title.chars().take(MOST_TITLE_CHARACTERS).collect();
                canvas.text(position(0.0, 0.0), &title);
                canvas.rounded_rectangle(position(0.0, RAMP_TOP), RAMP_SIZE * line, 1.0, |share| {
                    ramp(share.into())
                });
                canvas.text(position(0.0, NUMBERS_TOP), &short_number(range.least));
                let most = short_number(range.most);
                canvas.text(position(RAMP_SIZE.x, NUMBERS_TOP) - Vec2::X * canvas.text_width(&most), &most);
            }
            Self::Swatches(swatches) => {
                for (row, swatch) in swatches.iter().enumerate() {
                    let top = SWATCH_SPACING * row as f32;
                    canvas.rounded_rectangle(position(0.0, top), Vec2::splat(line), 1.0, |_| swatch.color);
                    canvas.text(position(1.5, top), swatch.name);
                }
            }
        }
    }
}

fn short_number(value: f64) -> String {
    // Unlike `{}`, `{:?}` writes a very large or very small float with an exponent.
    format!("{:?}", rounded(value)).trim_end_matches(".0").to_owned()
}
