//! Checks a graph against the declarations, and puts its nodes in the order in which they are cooked. Each error
//! points at its line.

mod checker;
mod groups;
mod listing;
pub(crate) mod member;
mod order;
mod wiring;

use std::path::PathBuf;

use flinders_job::{Context, Error, Notes, Result};
use flinders_value::Timeline;

use self::checker::{Checker, read_timeline};
use self::groups::check_groups;
use self::listing::Listing;
use self::member::Member;
use crate::declare::kind::Kind;
use crate::file::graph::Graph;
use crate::place::{NodeIndex, PerNode, Place};

/// A checked graph.
pub(crate) struct Plan {
    pub timeline: Timeline,
    pub nodes: PerNode<Member>,
    /// Every node, each after its inputs.
    order: Vec<NodeIndex>,
    pub notes: Notes,
    /// What is wrong with single nodes and rules. The values at fault are unset.
    pub faults: Vec<Error>,
}

impl Plan {
    /// The plan of a graph that has no fault at all.
    pub fn of(graph: &Graph, context: &Context) -> Result<Self> {
        let plan = Self::with_faults(graph, context)?;
        match plan.faults.first() {
            Some(fault) => Err(fault.clone()),
            None => Ok(plan),
        }
    }

    /// It fails only for faults of the whole graph: its format, its timeline, its kinds and IDs, or a cycle.
    pub fn with_faults(graph: &Graph, context: &Context) -> Result<Self> {
        let timeline = read_timeline(graph, &context.limits)?;
        // All IDs are listed first, so that a wire may come from further down the file.
        let listing = Listing::of(graph)?;
        let mut checker = Checker::new(graph, &listing, &context.limits, timeline.fps);
        // Each member is read after those that it is wired to, because the unit of a helper's output is that of
        // the helper's own values.
        let mut members = Vec::new();
        for (turn, table) in listing.in_wire_order(graph)?.into_iter().enumerate() {
            context.check_at(turn)?;
            members.push(checker.read_member(table, turn));
        }

        let mut nodes = gather_rules_into_nodes(members);
        let mut faults = checker.faults;
        faults.extend(nodes.values().filter_map(|node| check_groups(graph, node).err()));
        let mut order: Vec<NodeIndex> = nodes.iter().map(|(index, _)| index).collect();
        order.sort_by_key(|&index| nodes[index].turn);
        mark_simulated(&mut nodes, &order);
        Ok(Self { timeline, nodes, order, notes: checker.notes, faults })
    }

    /// The nodes for which `is_wanted` holds and those that they need, each after its inputs.
    pub fn needed(&self, is_wanted: impl Fn(&Member) -> bool) -> Vec<NodeIndex> {
        let mut is_needed = self.nodes.map(is_wanted);
        for &index in self.order.iter().rev() {
            if is_needed[index] {
                for input in self.nodes[index].inputs() {
                    is_needed[input] = true;
                }
            }
        }
        self.order.iter().copied().filter(|&index| is_needed[index]).collect()
    }

    /// Whether the node or any of its rules has a fault.
    pub fn is_faulty(&self, node: &Member) -> bool {
        let mut ids_at_fault = self.faults.iter().filter_map(Error::member).map(|(id, _key)| id);
        ids_at_fault.any(|id| node.is_or_holds(id))
    }
}

/// Moves each rule into its node. Nodes and rules end up in the order of the file.
fn gather_rules_into_nodes(members: Vec<Member>) -> PerNode<Member> {
    let (mut rules, mut nodes): (Vec<_>, Vec<_>) =
        members.into_iter().partition(|member| member.place.is_rule());
    nodes.sort_by_key(|node| node.place);
    rules.sort_by_key(|rule| rule.place);
    let mut nodes = PerNode::from(nodes);
    for rule in rules {
        if let Place::Rule { node, .. } = rule.place {
            nodes[node].rules.push(rule);
        }
    }
    nodes
}

/// Marks the nodes whose results reach a simulation.
fn mark_simulated(nodes: &mut PerNode<Member>, order: &[NodeIndex]) {
    for &index in order.iter().rev() {
        let node = &nodes[index];
        if node.is_simulated || !node.rules.is_empty() {
            let inputs: Vec<NodeIndex> = node.inputs().collect();
            for input in inputs {
                nodes[input].is_simulated = true;
            }
        }
    }
}

impl Graph {
    /// The files that its nodes and rules name as inputs.
    pub fn files_read(&self) -> Vec<PathBuf> {
        let Ok(plan) = Plan::with_faults(self, &Context::default()) else { return Vec::new() };
        plan.nodes.values().flat_map(Member::files_read).cloned().collect()
    }

    /// The outputs that are named by the ends for whose ID and kind `is_wanted` holds. They may be patterns.
    pub fn files_written(&self, is_wanted: impl Fn(&str, &Kind) -> bool) -> Vec<PathBuf> {
        let Ok(plan) = Plan::with_faults(self, &Context::default()) else { return Vec::new() };
        let ends = plan.nodes.values().filter(|node| !node.is_bypassed && is_wanted(&node.id, node.kind));
        ends.flat_map(Member::files_written).cloned().collect()
    }
}
