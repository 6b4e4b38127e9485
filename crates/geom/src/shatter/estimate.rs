//! Estimates the size of a shatter, to refuse one that would pass the limits before it takes the time and memory.
//!
//! How many pieces a level gives is known only once it is cut. So each forecast of pieces is a low one, which refuses
//! only a job that would be refused later anyway.

use flinders_job::{Context, Result};

use super::settings::{Level, Pattern, Settings};
use crate::solid::bodies::Bodies;
use crate::solid::rough::Roughness;

/// About how many triangles the piece in one cell has.
const FACES_PER_CELL: usize = 50;

/// Checks that the pieces of so many cells are within the limit on faces.
pub(super) fn check_cells(cell_count: usize, context: &Context) -> Result<()> {
    context.limits.check_faces(cell_count.saturating_mul(FACES_PER_CELL))
}

/// A low estimate of how many pieces the first level gives.
pub(super) fn fewest_first_pieces(settings: &Settings) -> usize {
    match settings.pattern {
        // These sites lie in the solid, but three in four fall together in an impact without a radius.
        Pattern::Uniform | Pattern::Impact(_) | Pattern::Wood { .. } => (settings.count / 4).max(1),
        // Any number of these cells may miss the solid.
        Pattern::Glass { .. } | Pattern::Bricks | Pattern::Points(_) => 1,
        Pattern::Window { .. } | Pattern::Splinters { .. } | Pattern::Masonry(_) => 1,
    }
}

/// Checks the cells of all the `levels` that are still to come, if the first of them starts from `piece_count` pieces.
pub(super) fn check_levels(piece_count: usize, levels: &[Level], gap: f64, context: &Context) -> Result<()> {
    let mut pieces = piece_count as f64;
    for level in levels {
        let expected_to_break = (level.share * pieces) as usize;
        check_cells(expected_to_break.saturating_mul(level.count), context)?;
        if gap > 0.0 {
            // Pieces that are thinner than the gap vanish, so their number need not grow.
            break;
        }
        pieces = fewest_pieces_after(level, pieces);
    }
    Ok(())
}

/// A low estimate of how many pieces `level` makes of so many.
fn fewest_pieces_after(level: &Level, pieces: f64) -> f64 {
    // The number of pieces that break is binomial. Take four standard deviations under its mean.
    let mean = level.share * pieces;
    let deviation = (mean * (1.0 - level.share)).sqrt();
    let broken = (mean - 4.0 * deviation).max(0.0);
    // Some cells miss a concave piece. At worst it is a thin ring, which meets only the cells at the rim of a disc.
    let count = level.count as f64;
    let filled_cells = (0.75 * count).min(3.0 * count.sqrt());
    pieces + broken * (filled_cells - 1.0)
}

/// Checks the triangles that rough cut faces would have, if each of the `bodies` were cut into `cell_count` cells.
pub(super) fn check_roughness(
    bodies: &Bodies,
    cell_count: usize,
    roughness: &Roughness,
    context: &Context,
) -> Result<()> {
    // The model is a cube with the volume of each body's box, cut into equal smaller cubes.
    let mut side_areas = 0.0;
    for (body, triangles) in bodies.members.iter().enumerate() {
        context.check_at(body)?;
        let volume = bodies.bounds(triangles).extent().element_product();
        side_areas += libm::pow(volume, 2.0 / 3.0);
    }
    let cut_area = 6.0 * libm::cbrt(cell_count as f64) * side_areas;
    let spacing = roughness.spacing();
    let triangle_count = (2.0 * cut_area / (spacing * spacing)) as usize;
    context.limits.check_faces(triangle_count).map_err(|error| error.about("`roughness_scale` is too small"))
}
