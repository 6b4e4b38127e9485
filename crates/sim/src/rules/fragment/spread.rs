//! Cracks: a fragment that breaks off takes those around it along, the later the further away they are.
//!
//! Each fragment has a time at which it is due to break. A crack that starts at one fragment brings that time forward
//! for all those whose centres are within its reach, in a straight line. A gradient maps their distance to their delay.

use flinders_job::Result;
use flinders_mesh::{Bounds, indices_where, tabulate};
use flinders_value::Gradient;
use glam::DVec3;
use rstar::RTree;

use super::sensed::Sensed;
use crate::input::Input;
use crate::rules::stop::StopFlag;
use crate::wire::Given;

/// Fragment's settings for cracks.
#[derive(Clone)]
pub struct Spreading {
    /// How far a crack runs. At 0 there are none.
    pub reach: Input,
    /// The delay of a fragment for which the gradient is white.
    pub time: Input,
    /// From a fragment's distance, as a fraction of `reach`, to its delay, as a fraction of `time`.
    pub gradient: Given<Gradient>,
}

/// The cracks that are running through one source.
#[derive(Clone, Default)]
pub(super) struct Cracks {
    /// When each fragment will break, by `clock`. It is infinite for one that no crack reaches. The list is empty
    /// while no crack runs.
    due: Vec<f64>,
    /// In seconds. It runs with the rule's clock, but stands still while the rule is suspended.
    clock: f64,
}

impl Cracks {
    pub fn are_running(&self) -> bool {
        !self.due.is_empty()
    }

    /// Advances by `seconds`, and returns the fragments that cracks have reached. `triggered` are the fragments that
    /// break in this tick for other reasons, and start new cracks. Both lists ascend.
    pub fn run(
        &mut self,
        settings: &Spreading,
        source: &Sensed,
        seconds: f64,
        triggered: &[usize],
    ) -> Result<Vec<usize>> {
        /// In seconds. Without it, rounding could make a fragment that is due exactly on a tick break one tick late.
        const TOLERANCE: f64 = 1e-9;
        self.clock += seconds;
        let is_candidate =
            |fragment: usize| source.may_break(fragment) && triggered.binary_search(&fragment).is_err();
        let is_reached =
            |fragment: usize| self.due[fragment] <= self.clock + TOLERANCE && is_candidate(fragment);
        let reached = indices_where(self.due.len(), is_reached);
        let reached: Vec<usize> = reached.into_iter().map(|fragment| fragment as usize).collect();
        if triggered.is_empty() && reached.is_empty() {
            return Ok(reached);
        }

        let stays_attached =
            |fragment: usize| is_candidate(fragment) && reached.binary_search(&fragment).is_err();
        let reach = source.length(&settings.reach)? / source.scale();
        if reach > 0.0 {
            let gradient = source.scope.step.streams.gradient(&settings.gradient);
            let origins = crack_origins(source, &gradient, triggered, &reached);
            let full_delay = source.scope.number(&settings.time)?;
            let new_cracks = NewCracks::new(&origins, reach, &gradient, full_delay);
            self.schedule(&new_cracks, source, stays_attached)?;
        }

        let is_pending = |fragment: usize| self.due[fragment].is_finite() && stays_attached(fragment);
        if !(0..self.due.len()).any(is_pending) {
            self.due = Vec::new();
        }
        Ok(reached)
    }

    /// Brings forward the time of each fragment that one of `new_cracks` reaches sooner than any older crack.
    fn schedule(
        &mut self,
        new_cracks: &NewCracks,
        source: &Sensed,
        stays_attached: impl Fn(usize) -> bool + Sync,
    ) -> Result<()> {
        let step = source.scope.step;
        let stop = StopFlag::new(step.context);
        let due = tabulate(source.centres.len(), |fragment| {
            let mut due = f64::INFINITY;
            if !stop.is_raised_at(fragment)
                && stays_attached(fragment)
                && let Some(delay) = new_cracks.delay_at(source.centres[fragment])
            {
                due = self.clock + delay.max(step.seconds);
            }
            self.due.get(fragment).map_or(due, |earlier| earlier.min(due))
        });
        stop.finish()?;
        self.due = due;
        Ok(())
    }
}

/// The centres of the fragments at which new cracks start: all that were `triggered`, and some that cracks have
/// `reached`.
///
/// The latter is pre-tension, as in toughened glass. The longer the gradient stays black, the likelier a crack is to
/// start another, and from half its length on it always does.
fn crack_origins(source: &Sensed, gradient: &Gradient, triggered: &[usize], reached: &[usize]) -> Vec<DVec3> {
    let random = source.scope.random.named("pre-tension");
    let chance = 2.0 * gradient.black_until();
    let chained = reached.iter().filter(|&&fragment| random.with(fragment as u64).unit() < chance);
    triggered.iter().chain(chained).map(|&fragment| source.centres[fragment]).collect()
}

/// The cracks that start in one tick, with an R-tree of their origins. All is in the cut's coordinates.
struct NewCracks<'a> {
    origins: RTree<[f64; 3]>,
    origin_bounds: Bounds,
    reach: f64,
    gradient: &'a Gradient,
    /// The gradient never falls, so the nearest crack is the first to arrive.
    nearest_is_first: bool,
    /// The delay in seconds where the gradient is white.
    full_delay: f64,
}

impl<'a> NewCracks<'a> {
    fn new(origins: &[DVec3], reach: f64, gradient: &'a Gradient, full_delay: f64) -> Self {
        Self {
            origins: RTree::bulk_load(origins.iter().map(DVec3::to_array).collect()),
            origin_bounds: Bounds::of(origins.iter().copied()),
            reach,
            gradient,
            nearest_is_first: gradient.never_falls(),
            full_delay,
        }
    }

    /// The seconds until the first of the cracks arrives at `point`, if any does.
    fn delay_at(&self, point: DVec3) -> Option<f64> {
        let outside_bounds = (self.origin_bounds.min - point).max(point - self.origin_bounds.max);
        if outside_bounds.max_element() > self.reach {
            return None;
        }
        let level_from = |origin: &[f64; 3]| {
            let fraction = point.distance((*origin).into()) / self.reach;
            if fraction <= 1.0 { Some(self.gradient.at(fraction)) } else { None }
        };
        let least_level = if self.nearest_is_first {
            self.origins.nearest_neighbor(point.to_array()).and_then(level_from)
        } else {
            let in_reach = self.origins.locate_within_distance(point.to_array(), self.reach * self.reach);
            in_reach.filter_map(level_from).reduce(f64::min)
        };
        Some(self.full_delay * least_level?)
    }
}
