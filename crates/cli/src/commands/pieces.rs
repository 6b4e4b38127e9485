//! The end of a command whose result is a mesh of pieces.

use clap::ArgMatches;
use flinders_graph::Graph;
use flinders_job::Result;

use crate::flags::{self, Flag};
use crate::graphs::{OUT, add_export, run_and_save};
use crate::outcome::Outcome;
use crate::preview::{self, PICTURE};
use crate::subcommand::Invocation;

/// Ends the graph with the preview and the export of the node `last`.
pub fn add_ends(graph: &mut Graph, last: &str, matches: &ArgMatches) -> Result<()> {
    preview::add(graph, PICTURE, last, matches)?;
    add_export(graph, OUT, last, matches)?;
    flags::apply(&Flag::writing(), matches, graph, OUT)
}

/// Runs the graph. The outcome has the facts of the node `subject`.
pub fn write_pieces(graph: &Graph, subject: &str, invocation: Invocation) -> Result<Outcome> {
    let mut report = run_and_save(graph, invocation.matches, invocation.runner)?;
    let facts = report.facts.remove(subject).unwrap_or_default();
    let status = facts["status"].as_str().unwrap_or_default().to_owned();
    Ok(Outcome::of(report, facts, vec![status]))
}

/// `--explode`.
pub fn explode_flags() -> Vec<Flag> {
    Flag::only("separate_pieces", &["explode"])
}

/// [`add_ends`] for the node `cutter`, with the pieces moved apart if `--explode` was given.
pub fn add_ends_of_cut(graph: &mut Graph, cutter: &str, matches: &ArgMatches) -> Result<()> {
    /// The ID of the node that moves them.
    const APART: &str = "apart";
    if !matches.contains_id("explode") {
        return add_ends(graph, cutter, matches);
    }
    graph.add(APART, "separate_pieces");
    graph.preset(APART, "input", cutter)?;
    graph.preset(APART, "by", "body")?;
    flags::apply(&explode_flags(), matches, graph, APART)?;
    add_ends(graph, APART, matches)
}
