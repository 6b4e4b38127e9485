//! Cooks a graph, each node after its inputs, and reuses what has not changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_io::{Staging, Stamp, folder_of};
use flinders_job::{Context, Error, Key, Notes, Result};
use flinders_mesh::Mesh;

use crate::cook::Results;
use crate::plan::{Member, Plan};
use crate::timings::{Timed, Timings};
use crate::value::Value;
use crate::{Cook, Data, Graph, Kind, Work};

/// What a node says about its result, by name.
pub type Facts = serde_json::Map<String, serde_json::Value>;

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

/// A thread with a stack of this many bytes holds the deepest job.
pub const STACK: usize = 16 << 20;

/// A pool to run jobs on. With 0 `threads`, it has one for each core.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK).build();
    pool.map_err(|error| Error::new(format!("can't start the threads: {error}")))
}

#[derive(Default)]
pub(crate) struct Cooked {
    pub data: Option<Data>,
    pub notes: Notes,
    pub facts: Facts,
    pub files: Vec<Stamp>,
}

impl Cooked {
    fn of(data: Option<Data>, cook: Cook) -> Self {
        Self { data, notes: cook.context.notes(), facts: cook.facts, files: cook.files }
    }

    fn bytes(&self) -> usize {
        if let Some(Data::Mesh(mesh)) = &self.data { mesh.bytes() } else { 0 }
    }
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
        let (plan, mut staging) =
            (Plan::of(graph, &self.context.limits)?, Staging::new(self.force, self.context.paths.clone()));
        let is_end = |node: &Member| {
            matches!(node.kind.work, Work::Sink(_)) && !node.is_bypassed && is_wanted(&node.id, node.kind)
        };
        if !plan.nodes.iter().any(is_end) {
            let error = Error::new(
                "the graph has no `export` node, so there is nothing to write; add one, or give -o",
            );
            return Err(graph.file.iter().fold(error, |error, file| error.in_file(file)));
        }
        graph.file.iter().for_each(|file| staging.protect(file));
        if let Some(path) = saved_as {
            staging.write(path, |out| out.write_all(graph.to_toml(folder_of(path)).as_bytes()))?;
        }
        let (mut report, _) = self.cook_all(graph, &plan, is_end, &mut staging)?;
        self.context.check()?;
        report.files = staging.commit()?;
        Ok(report)
    }

    /// Cooks one node that is no end of the graph, and what it needs.
    pub fn cook(&self, graph: &Graph, id: &str) -> Result<(Data, Report)> {
        let plan = Plan::of(graph, &self.context.limits)?;
        let (report, mut results) =
            self.cook_all(graph, &plan, |node| node.id == id, &mut Staging::default())?;
        let result = plan.nodes.iter().position(|node| node.id == id).and_then(|at| results[at].take());
        Ok((result.ok_or_else(|| Error::new(format!("no node `{id}` gives a result")).usage())?.0, report))
    }

    fn timed<T>(&self, node: &str, work: impl FnOnce() -> T) -> T {
        match &self.timings {
            Some(timings) => timings.time(node, work),
            None => work(),
        }
    }

    fn cook_all(
        &self,
        graph: &Graph,
        plan: &Plan,
        is_wanted: impl Fn(&Member) -> bool,
        staging: &mut Staging,
    ) -> Result<(Report, Box<Results>)> {
        let needed = plan.needed(is_wanted);
        let mut report = Report { notes: plan.notes.clone(), ..Report::default() };
        let mut results: Box<Results> = vec![None; needed.len()].into();
        // A command's graph is not something that its user wrote, so there its nodes go unnamed.
        let blame = |error: Error, node: &Member| match graph.file.is_some() && !error.has_file() {
            true => graph.blame(error.about(format_args!("`{}`", node.id)), node.place, "id"),
            false => error,
        };
        for &at in plan.order.iter().filter(|&&at| needed[at]) {
            let node = &plan.nodes[at];
            let (cooked, key) = self
                .timed(&node.id, || self.cook_node(node, plan, &results, staging))
                .map_err(|error| blame(error, node))?;
            cooked.files.iter().for_each(|file| staging.protect(&file.path));
            report.inputs.extend_from_slice(&cooked.files);
            report.notes.extend(&cooked.notes);
            if !cooked.facts.is_empty() {
                report.facts.insert(node.id.clone(), cooked.facts.clone());
            }
            results[at] = cooked.data.clone().map(|data| match (data, self.timings.clone()) {
                (Data::Clip(clip), Some(timings)) => {
                    (Data::Clip(Arc::new(Timed { clip, node: node.id.clone(), timings })), key)
                }
                (data, _) => (data, key),
            });
        }
        // A clip knows what happened in it only once it has been played, which an export has done by now.
        for (node, result) in plan.nodes.iter().zip(&results) {
            if let Some((Data::Clip(clip), _)) = result {
                let story = clip.story().map_err(|error| blame(error, node))?;
                report.notes.extend(&story.notes);
                let facts = [
                    ("fragments".into(), story.births.len().into()),
                    ("level".into(), story.levels.clone().into()),
                ];
                report.facts.entry(node.id.clone()).or_default().extend(facts);
            }
        }
        Ok((report, results))
    }

    /// A digest of what a node reads. Hidden parameters are left out, so changing one cooks nothing.
    fn key(&self, node: &Member, results: &Results) -> Key {
        let shown = node
            .params
            .declared
            .iter()
            .zip(&node.params.values)
            .filter(|(param, _)| node.params.is_shown(param));
        // A simulation makes a node read more of its file.
        let reads_more =
            node.is_simulated && node.inputs().next().is_none() && node.params.paths().next().is_some();
        let own = Key::default().and((node.kind.name, node.is_bypassed, self.context.limits, reads_more));
        let with_rules =
            node.rules.iter().fold(own, |key, rule| key.and((&rule.id, rule.turn, self.key(rule, results))));
        shown.fold(with_rules, |key, (_, value)| match value {
            Value::Wires(wires) => key.and(
                wires.iter().map(|&wire| results[wire].as_ref().map(|result| result.1)).collect::<Vec<_>>(),
            ),
            value => key.and(value),
        })
    }

    pub(crate) fn check_paths(&self, node: &Member) -> Result<()> {
        node.files_read().try_for_each(|path| self.context.paths.check_read(path))?;
        let written = node.params.paths().filter(|_| matches!(node.kind.work, Work::Sink(_)));
        written.into_iter().try_for_each(|path| self.context.paths.check_write(path))
    }

    pub(crate) fn cook_node(
        &self,
        node: &Member,
        plan: &Plan,
        results: &Results,
        staging: &mut Staging,
    ) -> Result<(Arc<Cooked>, Key)> {
        self.context.check()?;
        if let Some((mesh, key)) = self.given.get(&node.id) {
            return Ok((
                Arc::new(Cooked { data: Some(Data::Mesh(mesh.clone())), ..Cooked::default() }),
                *key,
            ));
        }
        self.check_paths(node)?;
        let mut key = self.key(node, results);
        if node.is_bypassed {
            let input = node.params.wires().next().and_then(|input| results[input].clone());
            let (data, key) = input.unwrap_or((Data::Mesh(Default::default()), key));
            return Ok((Arc::new(Cooked { data: Some(data), ..Cooked::default() }), key));
        }
        let start = || Cook::new(node, results, plan.timeline, self.context.with_own_notes());
        let make = |work: fn(&mut Cook) -> Result<Data>| {
            self.context.report(node.kind.label, 0, 0);
            let mut cook = start();
            let data = work(&mut cook)?;
            if let Data::Mesh(mesh) = &data {
                mesh.check_positions()?;
                debug_assert!(mesh.validate().is_ok(), "{}: {:?}", node.kind.name, mesh.validate());
            }
            Ok(Cooked::of(Some(data), cook))
        };
        match node.kind.work {
            Work::Node(work) => {
                // A result from the cache counts only if its files are as they were. If not, their new stamps
                // lead to the next key.
                loop {
                    let mut is_fresh = false;
                    let cooked = self
                        .context
                        .cached(key, Cooked::bytes, || make(work).inspect(|_| is_fresh = true))?;
                    let renew = if is_fresh { Stamp::clone } else { Stamp::renewed };
                    let now: Vec<Stamp> = cooked.files.iter().map(renew).collect();
                    key = key.and(&now);
                    if now == cooked.files {
                        return Ok((cooked, key));
                    }
                }
            }
            // A simulation is only rules until it is played. It caches its cuts itself.
            Work::Simulation(work) | Work::Timed(work) => {
                let cooked = make(work)?;
                key = key.and((plan.timeline, &cooked.files));
                Ok((Arc::new(cooked), key))
            }
            Work::Sink(work) => {
                let mut cook = start();
                work(&mut cook, staging)?;
                Ok((Arc::new(Cooked::of(None, cook)), key))
            }
            Work::Rule(_) => Err(Error::new("a rule runs only inside a simulation")),
        }
    }
}
