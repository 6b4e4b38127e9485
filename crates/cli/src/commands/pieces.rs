//! The end of a command whose result is a mesh of pieces.

use flinders_graph::{Graph, Report};
use flinders_job::Result;

use crate::flags::{self, Flag};
use crate::graphs::{OUT, add_export, run_and_save};
use crate::outcome::Outcome;
use crate::preview::{self, PICTURE};
use crate::subcommand::Invocation;

/// Ends the graph with the preview and the export of the node `last`, and runs it. The outcome has the facts of the
/// node `subject`.
pub fn write_pieces(mut graph: Graph, last: &str, subject: &str, invocation: Invocation) -> Result<Outcome> {
    let Invocation { matches, runner, .. } = invocation;
    preview::add(&mut graph, PICTURE, last, matches)?;
    add_export(&mut graph, OUT, last, matches)?;
    flags::apply(&Flag::writing(), matches, &mut graph, OUT)?;
    Ok(outcome_of(run_and_save(&graph, matches, runner)?, subject))
}

/// The outcome of a run, with the facts and the status of the node `subject`.
pub fn outcome_of(mut report: Report, subject: &str) -> Outcome {
    let facts = report.facts.remove(subject).unwrap_or_default();
    let status = facts["status"].as_str().unwrap_or_default().to_owned();
    Outcome::of(report, facts, vec![status])
}

/// `--explode`.
pub fn explode_flags() -> Vec<Flag> {
    Flag::only("separate_pieces", &["explode"])
}

/// [`write_pieces`] for the node `cutter`, with the pieces moved apart if `--explode` was given.
pub fn write_cut_pieces(mut graph: Graph, cutter: &str, invocation: Invocation) -> Result<Outcome> {
    /// The ID of the node that moves them.
    const APART: &str = "apart";
    if !invocation.matches.contains_id("explode") {
        return write_pieces(graph, cutter, cutter, invocation);
    }
    graph.add(APART, "separate_pieces");
    graph.preset(APART, "input", cutter)?;
    graph.preset(APART, "by", "body")?;
    flags::apply(&explode_flags(), invocation.matches, &mut graph, APART)?;
    write_pieces(graph, APART, cutter, invocation)
}
