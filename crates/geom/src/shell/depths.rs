//! Finds the inward offset of each point of a cut's surface.
//!
//! Offsets are found for the points that the source had (`offsets`), and corrected where they would fold the back
//! (`folds`). For the points that the cut added they are interpolated. So the back of a box is a smaller box, however
//! finely it was cut, and no added point can fold it.

use flinders_job::{Context, Result};
use glam::DVec3;

use super::folds::{shorten_folds, smooth_folds};
use super::offsets::OffsetField;
use crate::cancel::{try_extend, try_tabulate_heavy};
use crate::cut::Cut;

/// The least depth, as a share of the source's size.
const LEAST_DEPTH: f64 = 1e-4;

/// The way from each point of a cut's surface to the back of its shell.
pub struct Depths {
    pub(super) offsets: Vec<DVec3>,
    /// No point is nearer than this to its back.
    pub(super) least: f64,
}

impl Depths {
    /// Offsets of an even `thickness`, shortened where the shell would fold or reach the far side of a thin wall.
    pub fn new(cut: &Cut, thickness: f64, context: &Context) -> Result<Self> {
        context.check()?;
        let least = LEAST_DEPTH * cut.source.bounds().size();
        let surface = &cut.surface;
        let (base_positions, added_positions) = surface.positions.split_at(surface.base_point_count());
        let mut field = OffsetField::new(&cut.base, base_positions, thickness.max(least), least, context)?;
        smooth_folds(&mut field, context)?;
        shorten_folds(&mut field, context)?;

        let added = try_tabulate_heavy(added_positions.len(), context, |index| {
            field.interpolate(added_positions[index], &surface.blends[index])
        })?;
        let mut offsets = field.offsets;
        offsets.reserve_exact(added.len());
        try_extend(&mut offsets, &added, context)?;
        Ok(Self { offsets, least })
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of::<DVec3>() * self.offsets.len()
    }
}
