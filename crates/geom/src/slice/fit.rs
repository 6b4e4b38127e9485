//! Cuts a solid until each lump fits into a box.
//!
//! A lump that is too large is cut once across an axis, anywhere that adds no further cut along that axis. Of several
//! such places, the one is taken that leaves the fewest slivers and pieces. Then each new lump is treated alike.

use flinders_job::{Context, Result};
use glam::DVec3;
use rayon::prelude::*;

use crate::solid::clip::clip;
use crate::solid::cycle::{Plane, Solid};
use crate::solid::lumps::{Lump, lumps_of};
use crate::solid::merge::solid_of;

pub(super) fn cut_to_fit(solid: &Solid, size: DVec3, context: &Context) -> Result<Vec<Lump>> {
    let tolerance = solid.tolerance();
    // A lump that is too large only by rounding fits.
    let fitter = Fitter { size, slack: 2.0 * tolerance, tolerance, context };
    fitter.fit_all(lumps_of(solid, tolerance, None, context)?)
}

struct Fitter<'a> {
    size: DVec3,
    slack: f64,
    tolerance: f64,
    context: &'a Context,
}

/// The lumps that one cut gives.
struct Trial {
    lumps: Vec<Lump>,
    cost: f64,
}

impl Fitter<'_> {
    /// How many boxes `lump` spans along each axis.
    fn spans(&self, lump: &Lump) -> DVec3 {
        ((lump.bounds().extent() - self.slack) / self.size).ceil().max(DVec3::ONE)
    }

    fn fit_all(&self, lumps: Vec<Lump>) -> Result<Vec<Lump>> {
        Ok(lumps.into_par_iter().map(|lump| self.fit(lump)).collect::<Result<Vec<_>>>()?.concat())
    }

    fn fit(&self, lump: Lump) -> Result<Vec<Lump>> {
        /// Where cuts are tried, between the even place (0) and the furthest that adds no cut (±1).
        const SHIFTS: [f64; 7] = [0.0, -0.3, 0.3, -0.6, 0.6, -0.95, 0.95];
        let spans = self.spans(&lump);
        if spans == DVec3::ONE {
            return Ok(vec![lump]);
        }
        let axis = spans.max_position();
        let bounds = lump.bounds();
        let lower_spans = (spans[axis] / 2.0).floor();
        let even = bounds.min[axis] + bounds.extent()[axis] * lower_spans / spans[axis];
        let lowest = (bounds.max[axis] - (spans[axis] - lower_spans) * self.size[axis]).min(even);
        let highest = (bounds.min[axis] + lower_spans * self.size[axis]).max(even);

        let solid = solid_of(&[&lump], self.tolerance, self.context)?;
        let try_shift = |&shift: &f64| {
            let place = even + shift * if shift < 0.0 { even - lowest } else { highest - even };
            let mut point = bounds.centre();
            point[axis] = place;
            let lumps = self.cut(&solid, Plane { point, normal: DVec3::AXES[axis] })?;
            Ok(Trial {
                cost: self.cost(&lumps, lump.volume / spans.element_product()) + 0.1 * shift.abs(),
                lumps,
            })
        };
        let trials: Vec<Trial> = SHIFTS.par_iter().map(try_shift).collect::<Result<_>>()?;
        let best =
            trials.into_iter().filter(|trial| trial.lumps.len() > 1).min_by(|a, b| a.cost.total_cmp(&b.cost));
        match best {
            Some(best) => self.fit_all(best.lumps),
            None => Ok(vec![lump]),
        }
    }

    fn cut(&self, solid: &Solid, plane: Plane) -> Result<Vec<Lump>> {
        let mut lumps = Vec::new();
        for side in [plane, plane.reversed()] {
            if let Some(part) = clip(solid, side, self.tolerance, self.context)? {
                lumps.extend(lumps_of(&part, self.tolerance, None, self.context)?);
            }
        }
        Ok(lumps)
    }

    /// About how many pieces `lumps` will give. A sliver counts as several.
    fn cost(&self, lumps: &[Lump], usual_volume: f64) -> f64 {
        const SLIVER_COST: f64 = 4.0;
        /// Less than this share of the usual piece is a sliver.
        const SLIVER: f64 = 0.1;
        let cost = |lump: &Lump| {
            self.spans(lump).element_product()
                + SLIVER_COST * (1.0 - lump.volume / (SLIVER * usual_volume)).max(0.0)
        };
        lumps.iter().map(cost).sum()
    }
}
