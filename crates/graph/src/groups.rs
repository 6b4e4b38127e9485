//! Checks the groups of a simulation's rules.

use std::collections::{BTreeMap, BTreeSet};

use flinders_job::text::suggestion;
use flinders_job::{Error, Result};
use flinders_sim::Selector;

use crate::order::after_inputs;
use crate::plan::Member;
use crate::{Graph, Type};

fn filled(rule: &Member) -> impl Iterator<Item = &str> {
    rule.kind.params.iter().filter(|param| param.ty == Type::Group).map(|param| rule.params.text(param.key))
}

fn named(rule: &Member, key: &str) -> Vec<String> {
    match rule.kind.param(key).and_then(|param| rule.params.particles(param.key)) {
        Some(Selector::Groups(names)) => names,
        _ => Vec::new(),
    }
}

/// Each group that a rule names must be one that a rule fills. No rule may fill the group that it runs on, by itself
/// or by way of others that make particles.
pub(crate) fn check_groups(graph: &Graph, node: &Member) -> Result<()> {
    let fault = |rule: &Member, key: &str, cause: String| {
        Err(graph.blame(Error::new(cause).about(format_args!("`{}`", rule.id)), rule.place, key))
    };
    let known: BTreeSet<&str> = node.rules.iter().flat_map(filled).collect();
    let mut bearers = BTreeMap::<&str, Vec<usize>>::new();
    for (at, rule) in node.rules.iter().enumerate() {
        for key in rule.kind.params.iter().map(|param| param.key) {
            if let Some(name) = named(rule, key).iter().find(|name| !known.contains(name.as_str())) {
                return fault(
                    rule,
                    key,
                    format!("no rule fills the group `{name}`{}", suggestion(name, &known)),
                );
            }
        }
        if let Some(name) = named(rule, "particle").iter().find(|name| filled(rule).any(|own| own == *name)) {
            return fault(
                rule,
                "particle",
                format!("it puts particles in the group `{name}` that it runs on, which would never end"),
            );
        }
        filled(rule).filter(|_| rule.kind.bears()).for_each(|name| bearers.entry(name).or_default().push(at));
    }
    let feeders = |rule| {
        named(rule, "particle")
            .iter()
            .filter_map(|name| bearers.get(name.as_str()))
            .flatten()
            .copied()
            .collect()
    };
    let Err(cycle) = after_inputs(&node.rules.iter().map(feeders).collect::<Vec<_>>()) else { return Ok(()) };
    let (rule, next) = (&node.rules[cycle[0]], &node.rules[cycle[cycle.len() - 1]]);
    fault(
        rule,
        "particle",
        format!("by way of `{}` it fills the group that it runs on, which would never end", next.id),
    )
}
