//! Clips a solid to each of many cells.
//!
//! The cells are split at the median of their longest axis, recursively, as in a k-d tree. Each half gets only the
//! part of the solid in its box, so a cell's planes meet only the faces near it.

use std::borrow::Cow;

use flinders_job::{Context, Result};
use flinders_mesh::{Bounds, CHUNK, HAS_THREADS};
use rayon::prelude::*;

use super::cell::NumberedCell;
use super::clip::clip;
use super::cycle::{Plane, Solid};

/// Calls `finish` with the number of each cell that holds some of `solid`, and with that part. The results are in no
/// useful order, and `cells` is reordered.
pub(crate) fn partition<T: Send>(
    solid: &Solid,
    cells: &mut [NumberedCell],
    tolerance: f64,
    finish: &(impl Fn(usize, &Solid) -> Result<T> + Sync),
    context: &Context,
) -> Result<Vec<T>> {
    context.check()?;
    if cells.is_empty() {
        return Ok(Vec::new());
    }
    if let [only] = cells {
        let part = clip_by_all(solid, only.cell.planes.iter().copied(), tolerance, context)?;
        return Ok(if part.is_empty() { Vec::new() } else { vec![finish(only.number, &part)?] });
    }

    let part = clip_to_box_of(solid, cells, tolerance, context)?;
    if part.is_empty() {
        return Ok(Vec::new());
    }
    sort_along_longest_axis(cells);
    let (lower_cells, upper_cells) = cells.split_at_mut(cells.len() / 2);
    let (lower, upper) = rayon::join(
        || partition(&part, lower_cells, tolerance, finish, context),
        || partition(&part, upper_cells, tolerance, finish, context),
    );
    let mut results = lower?;
    results.extend(upper?);
    Ok(results)
}

fn clip_by_all<'a>(
    solid: &'a Solid,
    planes: impl Iterator<Item = Plane>,
    tolerance: f64,
    context: &Context,
) -> Result<Cow<'a, Solid>> {
    let mut part = Cow::Borrowed(solid);
    for plane in planes {
        if let Some(smaller) = clip(&part, plane, tolerance, context)? {
            part = Cow::Owned(smaller);
        }
    }
    Ok(part)
}

/// A part of `solid` that includes all that is in the `cells`.
fn clip_to_box_of<'a>(
    solid: &'a Solid,
    cells: &[NumberedCell],
    tolerance: f64,
    context: &Context,
) -> Result<Cow<'a, Solid>> {
    /// A clip that takes less than this share of the solid's width away is not worth its copy.
    const LEAST_OVERHANG: f64 = 0.2;
    // The margin keeps these cuts well clear of the cells, so that none shows in a piece.
    let margin = 1000.0 * tolerance;
    let cells_box = Bounds::around(cells.iter().map(|one| one.cell.bounds)).grown(margin);
    let solid_box = solid.bounds();
    let is_worthwhile = |plane: &Plane| {
        let overhang = plane.height(solid_box.min).max(plane.height(solid_box.max));
        let width = solid_box.extent().dot(plane.normal.abs());
        overhang / width > LEAST_OVERHANG
    };
    clip_by_all(solid, Plane::around(&cells_box).filter(is_worthwhile), tolerance, context)
}

/// Sorts the cells by their centres. The sort is stable, so the halves do not depend on the threads.
fn sort_along_longest_axis(cells: &mut [NumberedCell]) {
    let axis = Bounds::of(cells.iter().map(|one| one.cell.bounds.centre())).extent().max_position();
    for one in cells.iter_mut() {
        one.sort_key = one.cell.bounds.centre()[axis];
    }
    let by_key = |a: &NumberedCell, b: &NumberedCell| a.sort_key.total_cmp(&b.sort_key);
    if HAS_THREADS && cells.len() > CHUNK {
        cells.par_sort_by(by_key);
    } else {
        cells.sort_by(by_key);
    }
}
