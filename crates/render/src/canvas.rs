//! Draws antialiased text and rounded rectangles over a picture. Positions are in pixels from its top left.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont, point};
use flinders_value::Color;
use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};

/// All its characters are equally wide.
static FONT: LazyLock<Option<FontRef>> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).ok());

const TEXT_COLOR: Color = Color([1.0; 3]);
const PANEL_COLOR: Color = Color([0.1, 0.11, 0.13]);
const PANEL_OPACITY: f32 = 0.8;

pub(crate) struct Canvas<'a> {
    picture: &'a mut RgbaImage,
    /// The height of a line of text. It grows with the picture.
    pub line_height: f32,
}

impl<'a> Canvas<'a> {
    pub fn new(picture: &'a mut RgbaImage) -> Self {
        const LINES_PER_PICTURE: f32 = 34.0;
        const LEAST_LINE_HEIGHT: f32 = 13.0;

        let line_height = (picture.height() as f32 / LINES_PER_PICTURE).max(LEAST_LINE_HEIGHT).round();
        Self { picture, line_height }
    }

    /// Porter and Duff's "over" for one pixel, whose colour is not premultiplied. Outside the picture it does nothing.
    fn blend(&mut self, position: Vec2, color: Color, alpha: f32) {
        let shows = position.min_element() >= 0.0 && alpha > 0.0;
        if shows && let Some(pixel) = self.picture.get_pixel_mut_checked(position.x as u32, position.y as u32)
        {
            let Rgba([red, green, blue, old_alpha]) = *pixel;
            let old_color = Vec3::new(red.into(), green.into(), blue.into());
            let old_weight = f32::from(old_alpha) / 255.0 * (1.0 - alpha);
            let new_color = Vec3::from(color.0.map(|level| 255.0 * level as f32));
            let total = alpha + old_weight;
            let mixed = (new_color * alpha + old_color * old_weight) / total;
            *pixel = Rgba(mixed.extend(255.0 * total).to_array().map(|level| level.round() as u8));
        }
    }

    /// Its `color` may change from its left, at 0, to its right, at 1.
    pub fn rounded_rectangle(
        &mut self,
        corner: Vec2,
        size: Vec2,
        opacity: f32,
        color: impl Fn(f32) -> Color,
    ) {
        let radius = (0.25 * self.line_height).min(size.min_element() / 2.0);
        let half_size = size / 2.0;
        for y in 0..size.y.ceil() as u32 {
            for x in 0..size.x.ceil() as u32 {
                let centre = Vec2::new(x as f32, y as f32) + 0.5;
                // The signed distance to the outline gives the share of the pixel that is covered.
                let distance =
                    ((centre - half_size).abs() - half_size + radius).max(Vec2::ZERO).length() - radius;
                let coverage = (0.5 - distance).clamp(0.0, 1.0);
                self.blend(corner + centre, color(centre.x / size.x), opacity * coverage);
            }
        }
    }

    /// A line one pixel wide, by Xiaolin Wu's method.
    pub fn line(&mut self, from: Vec2, to: Vec2, color: Color, opacity: f32) {
        let span = (to - from).abs();
        let across = if span.x > span.y { Vec2::Y } else { Vec2::X };
        let steps = span.max_element().ceil().max(1.0);
        for step in 0..=steps as u32 {
            let point = from.lerp(to, step as f32 / steps) - across * 0.5;
            let share = point.dot(across).rem_euclid(1.0);
            self.blend(point, color, opacity * (1.0 - share));
            self.blend(point + across, color, opacity * share);
        }
    }

    /// A dark background for text.
    pub fn panel(&mut self, corner: Vec2, size: Vec2) {
        self.rounded_rectangle(corner, size, PANEL_OPACITY, |_| PANEL_COLOR);
    }

    fn character_width(&self) -> f32 {
        FONT.as_ref().map_or(0.0, |font| font.as_scaled(self.line_height).h_advance(font.glyph_id('0')))
    }

    pub fn text_width(&self, text: &str) -> f32 {
        self.character_width() * text.chars().count() as f32
    }

    /// One line, with its top left at `corner`.
    pub fn text(&mut self, corner: Vec2, text: &str) {
        let Some(font) = FONT.as_ref() else { return };
        let character_width = self.character_width();
        let baseline = (corner.y + font.as_scaled(self.line_height).ascent()).round();
        for (column, character) in text.chars().enumerate() {
            let origin = point(corner.x + character_width * column as f32, baseline);
            let glyph = font.glyph_id(character).with_scale_and_position(self.line_height, origin);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let top_left = Vec2::new(outline.px_bounds().min.x, outline.px_bounds().min.y);
            outline.draw(|x, y, coverage| {
                // Blending in sRGB makes light strokes on a dark panel look thin. The root makes up for that.
                let alpha = coverage.min(1.0).sqrt();
                self.blend(top_left + Vec2::new(x as f32, y as f32), TEXT_COLOR, alpha);
            });
        }
    }

    pub fn label_size(&self, text: &str) -> Vec2 {
        Vec2::new(self.text_width(text) + 0.45 * self.line_height, 1.1 * self.line_height).round()
    }

    /// Text on a panel that fits it.
    pub fn label(&mut self, corner: Vec2, text: &str) {
        /// In lines of text.
        const PADDING: Vec2 = Vec2::new(0.22, 0.05);

        self.panel(corner, self.label_size(text));
        self.text(corner + PADDING * self.line_height, text);
    }
}
