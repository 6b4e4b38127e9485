//! Builds the rules of a simulation from their checked values.

use flinders_job::{Context, Result, bail};
use flinders_sim::Entry;
use flinders_value::Timeline;

use crate::declare::cook::Cook;
use crate::declare::data::Results;
use crate::declare::kind::Work;
use crate::place::NodeIndex;
use crate::plan::member::Member;

/// The rules of the node `simulation`, in the order of the file.
pub(super) fn build_rules(
    simulation: &Member,
    results: &Results,
    timeline: Timeline,
    context: &Context,
) -> Result<Vec<Entry>> {
    let inputs: Vec<NodeIndex> = simulation.rule_inputs().collect();
    let mut entries = Vec::new();
    for (rule, wired) in simulation.rules.iter().zip(wired_outputs(&simulation.rules)) {
        let mut cook = Cook::new(&rule.params, results, timeline, context.clone());
        cook.simulation_inputs = &inputs;
        entries.push(build_rule(rule, &cook, wired).map_err(|error| rule.rule_error(error))?);
    }
    Ok(entries)
}

/// For each rule, the indices of its outputs that other rules read.
fn wired_outputs(rules: &[Member]) -> Vec<Vec<usize>> {
    let mut wired = vec![Vec::new(); rules.len()];
    for stream in rules.iter().flat_map(|rule| rule.params.all_streams()) {
        wired[stream.rule].push(stream.output);
    }
    wired
}

fn build_rule(rule: &Member, cook: &Cook, wired: Vec<usize>) -> Result<Entry> {
    let Work::Rule(build) = rule.kind.work else { bail!("it is not a rule") };
    Ok(Entry {
        id: rule.id.clone(),
        rule: build(cook)?,
        turn: rule.turn,
        particle: rule.declared_particles("particle"),
        on: rule.declared_input("on"),
        time: rule.declared_input("time"),
        wired,
    })
}
