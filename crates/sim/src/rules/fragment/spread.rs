//! Cracks: a fragment that is set off takes those around it, the later the further away they are.

use flinders_job::Result;
use flinders_mesh::{Bounds, indices_where, tabulate};
use flinders_value::Gradient;
use glam::DVec3;
use rstar::RTree;

use super::source::Sensed;
use crate::{Given, Input};

#[derive(Clone)]
pub struct Spreading {
    /// How far a crack runs. At 0 there are none.
    pub reach: Input,
    pub time: Input,
    pub gradient: Given<Gradient>,
}

/// The cracks that are running through one source.
#[derive(Clone, Default)]
pub(super) struct Cracks {
    /// When each fragment will break, by `clock`. Empty while no crack runs.
    due: Vec<f64>,
    /// It goes by the rule's clock, but stands while the rule is suspended.
    clock: f64,
}

impl Cracks {
    pub fn are_running(&self) -> bool {
        !self.due.is_empty()
    }

    /// Moves on by `seconds`. The fragments that are `set_off` start cracks, and those that cracks have reached are
    /// returned. Both lists ascend.
    pub fn run(
        &mut self,
        rule: &Spreading,
        source: &Sensed,
        seconds: f64,
        set_off: &[usize],
    ) -> Result<Vec<usize>> {
        self.clock += seconds;
        let is_attached =
            |fragment: usize| source.remains.attached[fragment] && set_off.binary_search(&fragment).is_err();
        let reached =
            indices_where(self.due.len(), |at| self.due[at] <= self.clock + 1e-9 && is_attached(at));
        let reached: Vec<usize> = reached.into_iter().map(|fragment| fragment as usize).collect();
        if set_off.is_empty() && reached.is_empty() {
            return Ok(reached);
        }
        let (scope, is_left) =
            (&source.scope, |at: usize| is_attached(at) && reached.binary_search(&at).is_err());
        let (reach, gradient) =
            (source.length(&rule.reach)? / source.scale(), scope.step.streams.gradient(&rule.gradient));
        if reach > 0.0 {
            let (random, chance) = (scope.random.named("pre-tension"), 2.0 * gradient.black_until());
            let onward = reached.iter().filter(|&&fragment| random.with(fragment as u64).unit() < chance);
            let starts: Vec<DVec3> =
                set_off.iter().chain(onward).map(|&fragment| source.centres[fragment]).collect();
            let (time, soonest) = (scope.number(&rule.time)?, soonest(&starts, reach, &gradient));
            self.due = tabulate(source.centres.len(), |at| {
                let share = if is_left(at) { soonest(source.centres[at]) } else { None };
                let due =
                    share.map_or(f64::INFINITY, |share| self.clock + (time * share).max(scope.step.seconds));
                self.due.get(at).map_or(due, |earlier| earlier.min(due))
            });
        }
        if !(0..self.due.len()).any(|at| self.due[at].is_finite() && is_left(at)) {
            self.due = Vec::new();
        }
        Ok(reached)
    }
}

/// A function for the least level of `gradient` among the cracks from `starts` that reach a place.
fn soonest<'a>(
    starts: &[DVec3],
    reach: f64,
    gradient: &'a Gradient,
) -> impl Fn(DVec3) -> Option<f64> + Sync + use<'a> {
    let (bounds, nearest_wins) = (Bounds::of(starts.iter().copied()), gradient.never_falls());
    let tree = RTree::bulk_load(starts.iter().map(DVec3::to_array).collect());
    move |place| {
        let level = |start: &[f64; 3]| {
            Some(place.distance((*start).into()) / reach).filter(|x| *x <= 1.0).map(|x| gradient.at(x))
        };
        match nearest_wins {
            _ if (bounds.min - place).max(place - bounds.max).max_element() > reach => None,
            true => tree.nearest_neighbor(place.to_array()).and_then(level),
            false => tree
                .locate_within_distance(place.to_array(), reach * reach)
                .filter_map(level)
                .reduce(f64::min),
        }
    }
}
