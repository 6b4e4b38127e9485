//! Writes each piece's number on it.
//!
//! The placement is greedy. The pieces that show most come first, and each takes the free place that is nearest to the
//! centroid of its pixels. No two labels overlap.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use flinders_job::{Context, Result};
use glam::{DVec2, Vec2};
use image::RgbaImage;

use crate::cancel::abandonable_if_large;
use crate::canvas::Canvas;

/// The most places that are tried for one label.
const MOST_CANDIDATES: usize = 200;

struct Rectangle {
    min: Vec2,
    max: Vec2,
}

impl Rectangle {
    fn is_apart_from(&self, other: &Self) -> bool {
        self.min.cmpgt(other.max).any() || self.max.cmplt(other.min).any()
    }
}

/// `pieces` holds the piece that each pixel shows, or −1. Returns how many labels found no room.
pub(crate) fn label_pieces(picture: &mut RgbaImage, pieces: &[i32], context: &Context) -> Result<usize> {
    let width = picture.width() as usize;
    let picture_size = Vec2::new(picture.width() as f32, picture.height() as f32);
    let mut pixels_by_piece = BTreeMap::<i32, Vec<Vec2>>::new();
    for (index, &piece) in pieces.iter().enumerate() {
        context.check_at(index)?;
        if piece >= 0 {
            let pixel = Vec2::new((index % width) as f32, (index / width) as f32);
            pixels_by_piece.entry(piece).or_default().push(pixel);
        }
    }
    let mut largest_first: Vec<_> = pixels_by_piece.into_iter().collect();
    largest_first.sort_by_key(|(_, pixels)| Reverse(pixels.len()));

    let mut canvas = Canvas::new(picture);
    let mut placed = Vec::<Rectangle>::new();
    let mut left_out = 0;
    for (piece, pixels) in largest_first {
        let text = piece.to_string();
        let size = canvas.label_size(&text);
        // The centroid itself may not be on the piece, as with a ring.
        let pixels = abandonable_if_large(pixels.len(), context, move || nearest_to_centroid_first(pixels))?;
        let mut candidates = pixels.iter().step_by(1 + pixels.len() / MOST_CANDIDATES).map(|&centre| {
            let min = (centre - size / 2.0).min(picture_size - size).max(Vec2::ZERO).round();
            Rectangle { min, max: min + size }
        });
        let is_free = |candidate: &Rectangle| placed.iter().all(|other| candidate.is_apart_from(other));
        if let Some(place) = candidates.find(is_free) {
            canvas.label(place.min, &text);
            placed.push(place);
        } else {
            left_out += 1;
        }
    }
    Ok(left_out)
}

fn nearest_to_centroid_first(mut pixels: Vec<Vec2>) -> Vec<Vec2> {
    let sum: DVec2 = pixels.iter().map(|pixel| pixel.as_dvec2()).sum();
    let centroid = (sum / pixels.len() as f64).as_vec2();
    pixels.sort_by(|a, b| a.distance_squared(centroid).total_cmp(&b.distance_squared(centroid)));
    pixels
}

#[cfg(test)]
mod tests {
    use flinders_job::testing::assert_cancellable;

    use super::*;

    #[test]
    fn labelling_can_be_cancelled_between_pieces() {
        let pieces: Vec<i32> = (0..64 * 64).map(|pixel| pixel / 64).collect();
        assert_cancellable(64, |context| label_pieces(&mut RgbaImage::new(64, 64), &pieces, context));
    }
}
