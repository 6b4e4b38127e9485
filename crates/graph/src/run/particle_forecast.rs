//! Refuses a simulation that is certain to pass the limit on particles, without playing it.
//!
//! The limit counts every particle that is ever made. The first tick is always run, whatever the frames, and there the
//! rules that make particles take their turns in a known order. So this follows that one tick with a lower bound for
//! each group in place of its particles. After a rule that may kill or regroup particles, the bounds are 0 again.

use std::collections::BTreeMap;

use flinders_job::{Limits, Result};
use flinders_sim::{Selector, Stream};
use flinders_value::Timeline;

use crate::declare::forecast::{Births, Forecast, RuleOutlook};
use crate::declare::kind::Output;
use crate::declare::registry::Registry;
use crate::plan::member::Member;

/// Particles that one rule is certain to have made in the first tick, and that no rule can have touched since.
struct Batch<'a> {
    /// The index of that rule.
    maker: usize,
    rule: &'a Member,
    count: usize,
    has_parents: bool,
}

impl Batch<'_> {
    fn is_selected_by(&self, selector: &Selector) -> bool {
        match selector {
            Selector::Groups(names) => {
                self.rule.groups_filled().any(|group| names.iter().any(|name| name == group))
            }
            Selector::Free => false,
            Selector::Stream(Stream { rule, output }) => {
                *rule == self.maker && self.rule.kind.outputs[*output].name == Output::BORN
            }
        }
    }
}

/// Fails, naming a rule, if the rules of `simulation` are certain to pass a limit. Otherwise it gives the least number
/// of particles with a shape.
pub(super) fn check_particles(
    simulation: &Member,
    kinds: &Registry,
    timeline: Timeline,
    limits: &Limits,
) -> Result<usize> {
    let by_turn: BTreeMap<usize, usize> =
        simulation.rules.iter().enumerate().map(|(index, rule)| (rule.turn, index)).collect();
    let mut batches: Vec<Batch> = Vec::new();
    let mut in_first_tick: usize = 0;
    let mut in_all: usize = 0;
    let mut actors: usize = 0;
    for index in by_turn.into_values() {
        let rule = &simulation.rules[index];
        if rule.is_bypassed || rule.kind.is_helper() {
            continue;
        }
        let selector = rule.declared_particles("particle");
        let outlook = RuleOutlook {
            params: &rule.params,
            simulation_params: &simulation.params,
            limits,
            end_time: timeline.seconds(timeline.last),
            earlier_particles: in_first_tick,
            sources: count_selected(batches.iter(), selector.as_ref()),
            parentless_sources: count_selected(
                batches.iter().filter(|batch| !batch.has_parents),
                selector.as_ref(),
            ),
        };
        let births = forecast_births(rule, kinds, &outlook).map_err(|error| rule.rule_error(error))?;
        in_first_tick = in_first_tick.saturating_add(births.in_first_tick);
        in_all = in_all.saturating_add(births.in_all);
        limits.check_particles(in_all).map_err(|error| rule.rule_error(error))?;

        if births.have_shapes {
            actors = actors.saturating_add(births.in_all);
        }
        if births.may_remove_sources {
            batches.clear();
        }
        if births.in_first_tick > 0 {
            let has_parents = selector.is_some();
            batches.push(Batch { maker: index, rule, count: births.in_first_tick, has_parents });
        }
    }
    Ok(actors)
}

fn count_selected<'a>(batches: impl Iterator<Item = &'a Batch<'a>>, selector: Option<&Selector>) -> usize {
    let Some(selector) = selector else { return 0 };
    let selected = batches.filter(|batch| batch.is_selected_by(selector));
    selected.map(|batch| batch.count).fold(0, usize::saturating_add)
}

/// What the rule's kind declares. A rule without a forecast, or one that is not always on, may do anything.
fn forecast_births(rule: &Member, kinds: &Registry, outlook: &RuleOutlook) -> Result<Births> {
    if let Some(Forecast::Rule(forecast)) = kinds.forecast(rule.kind)
        && rule.params.switch("on")
    {
        return forecast(outlook);
    }
    Ok(Births { may_remove_sources: true, ..Births::default() })
}
