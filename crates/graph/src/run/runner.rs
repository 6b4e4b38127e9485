//! Runs a graph to its end or to its first error, and reports what it did.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_files::{Staging, Stamp, folder_of};
use flinders_job::{Context, Error, Key, Notes, Result};
use flinders_mesh::{Clip, Mesh};

use super::lookahead::{Lookahead, Refusal};
use super::node::{NodeCooker, Products};
use super::timings::{TimedClip, Timings};
use crate::declare::data::{Data, Facts, NodeResult, Results};
use crate::declare::kind::Kind;
use crate::file::graph::Graph;
use crate::plan::Plan;
use crate::plan::member::Member;

/// What a run did.
#[derive(Debug, Default)]
pub struct Report {
    pub notes: Notes,
    /// The facts of each node that has any, by its ID.
    pub facts: BTreeMap<String, Facts>,
    /// The files that were written.
    pub files: Vec<PathBuf>,
    /// The files that the nodes read.
    pub inputs: Vec<Stamp>,
}

impl Report {
    fn add_node(&mut self, id: &str, products: &Products) {
        self.inputs.extend_from_slice(&products.files);
        self.notes.extend(&products.notes);
        if !products.facts.is_empty() {
            self.facts.insert(id.to_owned(), products.facts.clone());
        }
    }

    /// Adds what happened in the clip of the node `id`. That plays the clip, unless it has been played.
    fn add_clip(&mut self, id: &str, clip: &dyn Clip) -> Result<()> {
        let summary = clip.summary()?;
        self.notes.extend(&summary.notes);
        if summary.levels.is_empty() {
            return Ok(());
        }
        let facts = self.facts.entry(id.to_owned()).or_default();
        facts.insert("fragments".into(), summary.births.len().into());
        facts.insert("level".into(), summary.levels.clone().into());
        if let Some(loading) = summary.loading {
            facts.insert("first_break".into(), loading.first_break.into());
            facts.insert("max_stress".into(), loading.max_stress.into());
        }
        Ok(())
    }
}

/// Runs graphs, and keeps their results for the next run.
#[derive(Clone, Default)]
pub struct Runner {
    pub context: Context,
    /// Outputs may replace inputs.
    pub force: bool,
    /// Where to add each node's time.
    pub timings: Option<Arc<Timings>>,
    /// Meshes from memory that take the place of the nodes with these IDs, each with a key of its own.
    pub given: BTreeMap<String, (Mesh, Key)>,
}

impl Runner {
    /// Cooks the graph's ends and writes their files, with the graph itself as `saved_as`: all of them, or none.
    pub fn run(&self, graph: &Graph, saved_as: Option<&Path>) -> Result<Report> {
        self.run_ends(graph, |_, _| true, saved_as)
    }

    /// The same for the ends for whose ID and kind `is_wanted` holds.
    pub fn run_ends(
        &self,
        graph: &Graph,
        is_wanted: impl Fn(&str, &Kind) -> bool,
        saved_as: Option<&Path>,
    ) -> Result<Report> {
        let plan = Plan::of(graph, &self.context)?;
        let is_wanted_end =
            |node: &Member| node.kind.is_sink() && !node.is_bypassed && is_wanted(&node.id, node.kind);
        if !plan.nodes.values().any(is_wanted_end) {
            let cause = "the graph has no `export` node, so there is nothing to write; add one, or give -o";
            return Err(graph.name_file(Error::new(cause)));
        }

        let mut staging = Staging::new(self.force, self.context.paths.clone());
        if let Some(file) = &graph.file {
            staging.protect(file);
        }
        if let Some(path) = saved_as {
            staging.write(path, |out| out.write_all(graph.to_toml(folder_of(path)).as_bytes()))?;
        }
        let (mut report, _) = self.cook_wanted(graph, &plan, is_wanted_end, &mut staging)?;
        self.context.check()?;
        report.files = staging.commit()?;
        Ok(report)
    }

    /// Cooks one node that is not an end of the graph, and what it needs.
    pub fn cook(&self, graph: &Graph, id: &str) -> Result<(Data, Report)> {
        let plan = Plan::of(graph, &self.context)?;
        let is_wanted = |node: &Member| node.id == id;
        let (report, mut results) = self.cook_wanted(graph, &plan, is_wanted, &mut Staging::default())?;
        if let Some((index, _)) = plan.nodes.iter().find(|(_, node)| is_wanted(node))
            && let Some(result) = results[index].take()
        {
            return Ok((result.data, report));
        }
        Err(Error::new(format!("no node `{id}` gives a result")).usage())
    }

    pub(super) fn node_cooker(&self, plan: &Plan) -> NodeCooker<'_> {
        NodeCooker { context: &self.context, given: &self.given, timeline: plan.timeline }
    }

    /// Cooks the wanted nodes and those that they need.
    fn cook_wanted(
        &self,
        graph: &Graph,
        plan: &Plan,
        is_wanted: impl Fn(&Member) -> bool,
        staging: &mut Staging,
    ) -> Result<(Report, Results)> {
        let needed = plan.needed(is_wanted);
        let cooker = self.node_cooker(plan);
        let mut lookahead = Lookahead::new(plan, &needed, graph.kinds, &self.given, &self.context.limits);
        let mut report = Report { notes: plan.notes.clone(), ..Report::default() };
        let mut results: Results = plan.nodes.map(|_| None);
        for &index in &needed {
            if let Some(Refusal { node, error }) = lookahead.next_refusal() {
                return Err(node_error(graph, &plan.nodes[node], error));
            }
            let node = &plan.nodes[index];
            let cooked = self
                .timed(node, || cooker.cook(node, &results, staging))
                .map_err(|error| node_error(graph, node, error))?;
            for file in &cooked.products.files {
                staging.protect(&file.path);
            }
            report.add_node(&node.id, &cooked.products);
            results[index] = cooked.result().map(|result| self.with_timed_clip(node, result));
            lookahead.record(index, results[index].as_ref());
        }
        // This comes last because an export plays its clip, which then need not be played again.
        for (index, node) in plan.nodes.iter() {
            if let Some(NodeResult { data: Data::Clip(clip), .. }) = &results[index] {
                report.add_clip(&node.id, clip.as_ref()).map_err(|error| node_error(graph, node, error))?;
            }
        }
        Ok((report, results))
    }

    fn timed<T>(&self, node: &Member, work: impl FnOnce() -> T) -> T {
        match &self.timings {
            Some(timings) => timings.time(&node.id, work),
            None => work(),
        }
    }

    /// If the run is timed and `result` is a clip, makes the time spent playing it count for `node`.
    fn with_timed_clip(&self, node: &Member, mut result: NodeResult) -> NodeResult {
        if let Some(timings) = &self.timings
            && let Data::Clip(clip) = &mut result.data
        {
            *clip =
                Arc::new(TimedClip { clip: clip.clone(), node: node.id.clone(), timings: timings.clone() });
        }
        result
    }
}

/// Names `node` and its line in `error`, unless that is about another file.
///
/// A graph without a file was built by a command. Its user has never seen its nodes, so they go unnamed.
fn node_error(graph: &Graph, node: &Member, error: Error) -> Error {
    if graph.file.is_none() || error.has_file() {
        return error;
    }
    graph.locate(error.about(format_args!("`{}`", node.id)), node.place, "id")
}
