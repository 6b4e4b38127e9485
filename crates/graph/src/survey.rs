//! Cooks as much of a graph as can be cooked, and says how each node is doing. It writes nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use flinders_io::Staging;
use flinders_job::{Error, Key, Notes, Result};
use flinders_value::Timeline;

use crate::cook::Results;
use crate::plan::{Member, Plan};
use crate::{Data, Facts, Graph, Runner, Work};

/// What is known of one node.
#[derive(Clone, Default)]
pub struct Finding {
    pub notes: Notes,
    pub facts: Facts,
    /// Its result, with a key that stands for the content.
    pub result: Option<(Data, Key)>,
    /// The nodes that it or its rules are wired to.
    pub inputs: Vec<String>,
    /// The first of those that has no result.
    pub waits_for: Option<String>,
}

#[derive(Clone, Default)]
pub struct Survey {
    pub timeline: Timeline,
    pub nodes: BTreeMap<String, Finding>,
    /// Each names its node or rule.
    pub errors: Vec<Error>,
    /// The files that were read, or would have been.
    pub files: Vec<PathBuf>,
}

impl Runner {
    /// Cooks the node `only` and what it needs, or else every node. It fails only if the graph as a whole is at fault.
    pub fn survey(&self, graph: &Graph, only: Option<&str>) -> Result<Survey> {
        let plan = Plan::with_faults(graph, &self.context.limits)?;
        let needed = plan.needed(|node| only.is_none_or(|id| node.id == id));
        let mut results: Box<Results> = vec![None; needed.len()].into();
        let mut survey = Survey { timeline: plan.timeline, errors: plan.faults.clone(), ..Survey::default() };
        for &at in plan.order.iter().filter(|&&at| needed[at]) {
            let (node, name) = (&plan.nodes[at], |input: usize| plan.nodes[input].id.clone());
            let mut finding = Finding {
                inputs: node.inputs().map(name).collect(),
                waits_for: node.inputs().find(|&input| results[input].is_none()).map(name),
                ..Finding::default()
            };
            let is_own = |id: &str| node.id == id || node.rules.iter().any(|rule| rule.id == id);
            let is_faulty =
                plan.faults.iter().any(|fault| fault.member().is_some_and(|member| is_own(member.0)));
            survey.files.extend(node.files_read().cloned());
            let outcome = match is_faulty || finding.waits_for.is_some() || writes(node) {
                true => self.check_paths(node).map(|()| None),
                false => self.cook_node(node, &plan, &results, &mut Staging::default()).map(Some),
            };
            self.context.check()?;
            match outcome {
                Ok(Some((cooked, key))) => {
                    survey.files.extend(cooked.files.iter().map(|file| file.path.clone()));
                    results[at] = cooked.data.clone().map(|data| (data, key));
                    (finding.notes, finding.facts) = (cooked.notes.clone(), cooked.facts.clone());
                    finding.result = results[at].clone();
                }
                Ok(None) => {}
                Err(error) => survey.errors.push(error.of_member(&node.id, "")),
            }
            survey.nodes.insert(node.id.clone(), finding);
        }
        Ok(survey)
    }
}

fn writes(node: &Member) -> bool {
    matches!(node.kind.work, Work::Sink(_)) && node.params.paths().next().is_some()
}

impl Graph {
    /// The files that its nodes and rules name as inputs.
    pub fn files_read(&self) -> Vec<PathBuf> {
        let nodes = Plan::with_faults(self, &Default::default()).map(|plan| plan.nodes).unwrap_or_default();
        nodes.iter().flat_map(Member::files_read).cloned().collect()
    }
}
