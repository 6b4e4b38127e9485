//! What is drawn over a picture: piece numbers, a legend, and the frame numbers of a contact sheet.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont, point};
use flinders_job::text::rounded;
use flinders_job::{Result, bail};
use flinders_value::Color;
use glam::{Vec2, Vec3};
use image::RgbaImage;

use crate::paint::{Legend, ramp};

static FONT: LazyLock<Option<FontRef>> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).ok());

const INK: Color = Color([1.0; 3]);
const PLATE: Color = Color([0.1, 0.11, 0.13]);

/// A picture, and the height of a line of text that suits it.
struct Canvas<'a> {
    picture: &'a mut RgbaImage,
    line: f32,
}

impl<'a> Canvas<'a> {
    fn new(picture: &'a mut RgbaImage) -> Self {
        Self { line: (picture.height() as f32 / 34.0).max(13.0).round(), picture }
    }

    fn blend(&mut self, at: Vec2, color: Color, cover: f32) {
        let Some(pixel) = self
            .picture
            .get_pixel_mut_checked(at.x as u32, at.y as u32)
            .filter(|_| at.min_element() >= 0.0 && cover > 0.0)
        else {
            return;
        };
        let (under, behind) = (
            Vec3::from([0, 1, 2].map(|at| f32::from(pixel[at]))),
            f32::from(pixel[3]) / 255.0 * (1.0 - cover),
        );
        let mixed = (Vec3::from(color.0.map(|level| 255.0 * level as f32)) * cover + under * behind)
            / (cover + behind);
        pixel.0 = mixed.extend(255.0 * (cover + behind)).to_array().map(|level| level.round() as u8);
    }

    /// A rectangle with round corners, whose colour may change from its left, at 0, to its right, at 1.
    fn plate(&mut self, corner: Vec2, size: Vec2, opacity: f32, color: impl Fn(f32) -> Color) {
        let radius = (0.25 * self.line).min(size.min_element() / 2.0);
        for at in (0..size.y.ceil() as u32)
            .flat_map(|y| (0..size.x.ceil() as u32).map(move |x| Vec2::new(x as f32, y as f32) + 0.5))
        {
            let outside = ((at - size / 2.0).abs() - size / 2.0 + radius).max(Vec2::ZERO).length() - radius;
            self.blend(corner + at, color(at.x / size.x), opacity * (0.5 - outside).clamp(0.0, 1.0));
        }
    }

    fn width(&self, text: &str) -> f32 {
        FONT.iter()
            .map(|font| font.as_scaled(self.line).h_advance(font.glyph_id('0')) * text.chars().count() as f32)
            .sum()
    }

    fn text(&mut self, corner: Vec2, text: &str) {
        let (Some(font), advance) = (FONT.as_ref(), self.width("0")) else { return };
        for (place, character) in text.chars().enumerate() {
            let origin = point(
                corner.x + advance * place as f32,
                (corner.y + font.as_scaled(self.line).ascent()).round(),
            );
            if let Some(outline) =
                font.outline_glyph(font.glyph_id(character).with_scale_and_position(self.line, origin))
            {
                let start = Vec2::new(outline.px_bounds().min.x, outline.px_bounds().min.y);
                outline.draw(|x, y, cover| {
                    self.blend(start + Vec2::new(x as f32, y as f32), INK, cover.min(1.0).sqrt())
                });
            }
        }
    }

    fn tag_size(&self, text: &str) -> Vec2 {
        Vec2::new(self.width(text) + 0.45 * self.line, 1.1 * self.line).round()
    }

    fn tag(&mut self, corner: Vec2, text: &str) {
        self.plate(corner, self.tag_size(text), 0.8, |_| PLATE);
        self.text(corner + Vec2::new(0.22, 0.05) * self.line, text);
    }
}

/// Writes each piece's number on it, those that show most first. Returns how many found no room.
pub(crate) fn label_pieces(picture: &mut RgbaImage, pieces: &[i32]) -> usize {
    let (width, limit) =
        (picture.width() as usize, Vec2::new(picture.width() as f32, picture.height() as f32));
    let mut shown = BTreeMap::<i32, Vec<Vec2>>::new();
    for (at, &piece) in pieces.iter().enumerate().filter(|(_, piece)| **piece >= 0) {
        shown.entry(piece).or_default().push(Vec2::new((at % width) as f32, (at / width) as f32));
    }
    let mut shown: Vec<_> = shown.into_iter().collect();
    shown.sort_by_key(|(_, pixels)| std::cmp::Reverse(pixels.len()));
    let (mut canvas, mut taken, total) = (Canvas::new(picture), Vec::<(Vec2, Vec2)>::new(), shown.len());
    for (piece, mut pixels) in shown {
        let (text, middle) = (
            piece.to_string(),
            (pixels.iter().map(|at| at.as_dvec2()).sum::<glam::DVec2>() / pixels.len() as f64).as_vec2(),
        );
        let size = canvas.tag_size(&text);
        // The middle of a ring is not on it.
        pixels.sort_by(|a, b| a.distance_squared(middle).total_cmp(&b.distance_squared(middle)));
        let mut corners = pixels
            .iter()
            .step_by(1 + pixels.len() / 200)
            .map(|&at| (at - size / 2.0).min(limit - size).max(Vec2::ZERO).round());
        let is_free = |corner: &Vec2| {
            taken.iter().all(|(from, to)| corner.cmpgt(*to).any() || (corner + size).cmplt(*from).any())
        };
        if let Some(corner) = corners.find(is_free) {
            taken.push((corner, corner + size));
            canvas.tag(corner, &text);
        }
    }
    total - taken.len()
}

pub(crate) fn draw_legend(picture: &mut RgbaImage, legend: &Legend) {
    let (bottom, mut canvas) = (picture.height() as f32, Canvas::new(picture));
    let line = canvas.line;
    let size = (line
        * if matches!(legend, Legend::Range { .. }) { Vec2::new(11.0, 3.9) } else { Vec2::new(6.2, 4.3) })
    .round();
    let corner = Vec2::new(0.6 * line, bottom - size.y - 0.6 * line).round();
    canvas.plate(corner, size, 0.8, |_| PLATE);
    let at = |right: f32, down: f32| (corner + Vec2::new(0.5 + right, 0.4 + down) * line).round();
    match legend {
        Legend::Range { title, least, most } => {
            let [least, most] =
                [least, most].map(|value| format!("{:?}", rounded(*value)).trim_end_matches(".0").to_owned());
            canvas.text(at(0.0, 0.0), &title.chars().take(19).collect::<String>());
            canvas.plate(at(0.0, 1.2), Vec2::new(10.0, 0.8) * line, 1.0, |share| ramp(share.into()));
            canvas.text(at(0.0, 2.2), &least);
            canvas.text(at(10.0, 2.2) - Vec2::X * canvas.width(&most), &most);
        }
        Legend::Swatches(swatches) => {
            for (row, (name, color)) in swatches.iter().enumerate() {
                canvas.plate(at(0.0, 1.25 * row as f32), Vec2::splat(line), 1.0, |_| *color);
                canvas.text(at(1.5, 1.25 * row as f32), name);
            }
        }
    }
}

/// Frames side by side in one picture.
pub(crate) struct Sheet {
    pub picture: RgbaImage,
    columns: u32,
    rows: u32,
    filled: u32,
}

impl Sheet {
    /// The columns and the rows for so many tiles.
    pub fn grid(count: usize) -> (u32, u32) {
        let columns = (count as f64).sqrt().ceil() as u32;
        (columns, (count as u32).div_ceil(columns))
    }

    pub fn new([width, height]: [u32; 2], count: usize, background: Option<Color>) -> Result<Self> {
        let (columns, rows) = Self::grid(count);
        if width < 8 * columns || height < 8 * rows {
            bail!("{count} frames do not fit on a sheet of {width}x{height}; give a larger size");
        }
        let fill = background.map_or([0; 4], |Color([red, green, blue])| {
            [red, green, blue, 1.0].map(|level| (255.0 * level).round() as u8)
        });
        Ok(Self { picture: RgbaImage::from_pixel(width, height, fill.into()), columns, rows, filled: 0 })
    }

    pub fn tile_size(&self) -> [u32; 2] {
        [self.picture.width() / self.columns, self.picture.height() / self.rows]
    }

    pub fn add(&mut self, label: &str, mut tile: RgbaImage) {
        let (x, y) = (self.filled % self.columns * tile.width(), self.filled / self.columns * tile.height());
        Canvas::new(&mut tile).tag(Vec2::splat(6.0), label);
        image::imageops::replace(&mut self.picture, &tile, x.into(), y.into());
        self.filled += 1;
    }
}
