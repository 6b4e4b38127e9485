//! Cooks as much of a graph as can be cooked, and says how each node is doing. It goes on past errors and writes
//! nothing, which is what the editor needs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use flinders_files::Staging;
use flinders_job::{Error, Key, Notes, Result};
use flinders_value::Timeline;

use super::lookahead::{Lookahead, Refusal};
use super::node::{Cooked, NodeCooker};
use super::runner::Runner;
use crate::declare::data::{Data, Facts, Results};
use crate::file::graph::Graph;
use crate::place::{NodeIndex, PerNode};
use crate::plan::Plan;

/// What is known of one node.
#[derive(Clone, Default)]
pub struct Finding {
    pub notes: Notes,
    pub facts: Facts,
    /// Its result, with a key that stands for the content.
    pub result: Option<(Data, Key)>,
    /// The IDs of the nodes that it or its rules are wired to.
    pub inputs: Vec<String>,
    /// The ID of the node that keeps it from being cooked: its first input without a result, or a node that is over a
    /// limit and so makes it useless.
    pub waits_for: Option<String>,
}

/// What is known of a graph.
#[derive(Clone, Default)]
pub struct Survey {
    pub timeline: Timeline,
    /// By ID.
    pub nodes: BTreeMap<String, Finding>,
    /// Each names its node or rule.
    pub errors: Vec<Error>,
    /// The files that were read, or would have been.
    pub files: Vec<PathBuf>,
}

impl Runner {
    /// Cooks the node `only` and what it needs, or else every node. It fails only if the graph as a whole is at fault,
    /// or if it is cancelled.
    pub fn survey(&self, graph: &Graph, only: Option<&str>) -> Result<Survey> {
        let plan = Plan::with_faults(graph, &self.context)?;
        let needed = plan.needed(|node| only.is_none_or(|id| node.id == id));
        let mut surveyor = Surveyor {
            plan: &plan,
            needed: &needed,
            cooker: self.node_cooker(&plan),
            lookahead: Lookahead::new(&plan, &needed, graph.kinds, &self.given, &self.context.limits),
            useless_because_of: plan.nodes.map(|_| None),
            results: plan.nodes.map(|_| None),
            survey: Survey { timeline: plan.timeline, errors: plan.faults.clone(), ..Survey::default() },
        };
        for &index in &needed {
            surveyor.look_ahead();
            surveyor.visit(index);
            // An error that came from the cancellation says nothing about the graph.
            self.context.check()?;
        }
        Ok(surveyor.survey)
    }
}

/// A survey under way.
struct Surveyor<'a> {
    plan: &'a Plan,
    /// The nodes to visit, each after its inputs.
    needed: &'a [NodeIndex],
    cooker: NodeCooker<'a>,
    lookahead: Lookahead<'a>,
    /// For each node that is not worth cooking, the refused node that is the reason.
    useless_because_of: PerNode<Option<NodeIndex>>,
    results: Results,
    survey: Survey,
}

impl Surveyor<'_> {
    /// Records an error for each node that has turned out to be over a limit.
    fn look_ahead(&mut self) {
        let errors_before = self.survey.errors.len();
        while let Some(Refusal { node, error }) = self.lookahead.next_refusal() {
            self.survey.errors.push(error.of_member(&self.plan.nodes[node].id, ""));
        }
        if self.survey.errors.len() > errors_before {
            self.mark_useless();
        }
    }

    /// Marks the refused nodes, those that need them, and those that only such nodes need. The last can be nearly as
    /// large as the limit.
    fn mark_useless(&mut self) {
        let mut reasons: PerNode<Option<NodeIndex>> = self.plan.nodes.map(|_| None);
        for &index in self.needed {
            reasons[index] = if self.lookahead.is_refused(index) {
                Some(index)
            } else {
                self.plan.nodes[index].inputs().find_map(|input| reasons[input])
            };
        }
        for &index in self.needed.iter().rev() {
            let consumers = self.lookahead.consumers(index);
            if reasons[index].is_none() && consumers.iter().all(|&consumer| reasons[consumer].is_some()) {
                reasons[index] = consumers.first().and_then(|&consumer| reasons[consumer]);
            }
        }
        self.useless_because_of = reasons;
    }

    fn visit(&mut self, index: NodeIndex) {
        let nodes = &self.plan.nodes;
        let node = &nodes[index];
        let missing_input = node.inputs().find(|&input| self.results[input].is_none());
        let can_be_cooked = missing_input.is_none()
            && !self.plan.is_faulty(node)
            && !self.lookahead.is_refused(index)
            && node.files_written().is_empty();
        let useless_because_of = self.useless_because_of[index];

        let outcome = if !can_be_cooked {
            self.cooker.check_paths(node).map(|()| None)
        } else if useless_because_of.is_some() {
            // What was cooked before the limit was passed costs nothing, and the editor's pickers draw on it.
            Ok(self.cooker.recall(node, &self.results))
        } else {
            self.cooker.cook(node, &self.results, &mut Staging::default()).map(Some)
        };

        let inputs = node.inputs().map(|input| nodes[input].id.clone()).collect();
        let mut finding = Finding { inputs, ..Finding::default() };
        self.survey.files.extend(node.files_read().into_iter().cloned());
        match outcome {
            Ok(Some(cooked)) => self.record(index, &cooked, &mut finding),
            Ok(None) => {}
            Err(error) => self.survey.errors.push(error.of_member(&node.id, "")),
        }
        if finding.result.is_none()
            && let Some(obstacle) = useless_because_of.or(missing_input)
            && obstacle != index
        {
            finding.waits_for = Some(nodes[obstacle].id.clone());
        }
        self.survey.nodes.insert(node.id.clone(), finding);
    }

    fn record(&mut self, index: NodeIndex, cooked: &Cooked, finding: &mut Finding) {
        let products = &cooked.products;
        self.survey.files.extend(products.files.iter().map(|file| file.path.clone()));
        self.results[index] = cooked.result();
        self.lookahead.record(index, self.results[index].as_ref());
        finding.notes = products.notes.clone();
        finding.facts = products.facts.clone();
        finding.result = cooked.result().map(|result| (result.data, result.key));
    }
}
