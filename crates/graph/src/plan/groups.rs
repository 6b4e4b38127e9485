//! Checks the groups of particles that a simulation's rules name.

use std::collections::{BTreeMap, BTreeSet};

use flinders_job::text::suggestion;
use flinders_job::{Error, Result};
use flinders_sim::Selector;

use super::member::Member;
use super::order::{Cycle, topological_order};
use crate::file::graph::Graph;

/// Each group that a rule names must be one that a rule fills. No rule may fill the group that it runs on, by itself
/// or by way of others that make particles.
pub(super) fn check_groups(graph: &Graph, node: &Member) -> Result<()> {
    let filled: BTreeSet<&str> = node.rules.iter().flat_map(Member::groups_filled).collect();
    for rule in &node.rules {
        check_groups_exist(graph, rule, &filled)?;
        check_no_direct_feedback(graph, rule)?;
    }
    check_no_indirect_feedback(graph, &node.rules)
}

fn check_groups_exist(graph: &Graph, rule: &Member, filled: &BTreeSet<&str>) -> Result<()> {
    for param in rule.kind.params {
        for name in groups_named(rule, param.key) {
            if !filled.contains(name.as_str()) {
                let cause = format!("no rule fills the group `{name}`{}", suggestion(&name, filled));
                return Err(fault(graph, rule, param.key, cause));
            }
        }
    }
    Ok(())
}

fn check_no_direct_feedback(graph: &Graph, rule: &Member) -> Result<()> {
    for name in groups_named(rule, "particle") {
        if rule.groups_filled().any(|filled| filled == name) {
            let cause =
                format!("it puts particles in the group `{name}` that it runs on, which would never end");
            return Err(fault(graph, rule, "particle", cause));
        }
    }
    Ok(())
}

/// Looks for a cycle among the rules, where a rule depends on those that make the particles of its groups.
fn check_no_indirect_feedback(graph: &Graph, rules: &[Member]) -> Result<()> {
    let mut makers_of_group = BTreeMap::<&str, Vec<usize>>::new();
    for (index, rule) in rules.iter().enumerate() {
        if rule.kind.makes_particles() {
            for name in rule.groups_filled() {
                makers_of_group.entry(name).or_default().push(index);
            }
        }
    }
    let mut makers_for_rule: Vec<Vec<usize>> = Vec::new();
    for rule in rules {
        let names = groups_named(rule, "particle");
        let makers = names.iter().filter_map(|name| makers_of_group.get(name.as_str()));
        makers_for_rule.push(makers.flatten().copied().collect());
    }

    let Err(Cycle { items }) = topological_order(&makers_for_rule) else { return Ok(()) };
    let rule = &rules[items[0]];
    let consumer = &rules[items[items.len() - 1]];
    let cause =
        format!("by way of `{}` it fills the group that it runs on, which would never end", consumer.id);
    Err(fault(graph, rule, "particle", cause))
}

/// The groups that the rule's parameter `key` names, if any.
fn groups_named(rule: &Member, key: &str) -> Vec<String> {
    if let Some(Selector::Groups(names)) = rule.declared_particles(key) { names } else { Vec::new() }
}

fn fault(graph: &Graph, rule: &Member, key: &str, cause: String) -> Error {
    graph.locate(Error::new(cause).about(format_args!("`{}`", rule.id)), rule.place, key)
}
