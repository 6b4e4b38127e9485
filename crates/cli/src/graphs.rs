//! The steps from which subcommands build their graphs: the node that reads, the one that writes, and the timeline.

use clap::ArgMatches;
use flinders_graph::{Graph, Report, Runner};
use flinders_job::{Notes, Result};

use crate::arguments::{path_of, required_path, unicode};
use crate::flags::{self, Flag};

/// The ID of the node that reads the model.
pub const MODEL: &str = "model";
/// The ID of the node that writes the result.
pub const OUT: &str = "out";
/// The ID under which the graph's own keys, such as `fps`, are set.
pub const WHOLE_GRAPH: &str = "";

/// The kinds of node that read a model.
pub const READING_KINDS: [&str; 2] = ["import", "playback"];

/// Sets a node's `path` to the one that the argument `name` gives.
pub fn set_path(graph: &mut Graph, id: &str, matches: &ArgMatches, name: &str) -> Result<()> {
    graph.preset(id, "path", unicode(required_path(matches, name))?)
}

/// A graph that reads the command's model, with a node of this `kind`.
pub fn reading(kind: &str, matches: &ArgMatches) -> Result<Graph> {
    let mut graph = Graph::new(flinders::KINDS);
    graph.add(MODEL, kind);
    set_path(&mut graph, MODEL, matches, "model")?;
    flags::apply(&Flag::reading(), matches, &mut graph, MODEL)?;
    Ok(graph)
}

/// Ends the graph with a node that writes `input` to the command's output.
pub fn add_export(graph: &mut Graph, id: &str, input: &str, matches: &ArgMatches) -> Result<()> {
    graph.add(id, "export");
    graph.preset(id, "input", input)?;
    set_path(graph, id, matches, "out")
}

/// Sets `timing`, which is some or all of `--fps`, `--frames` and `--frame`.
pub fn apply_timing(timing: &[Flag], graph: &mut Graph, matches: &ArgMatches) -> Result<()> {
    if matches.contains_id("frames") {
        graph.unset("frame");
    }
    flags::apply(timing, matches, graph, WHOLE_GRAPH)
}

/// Sets `flags` on every node of the given `kinds`. If there is none, the notes name the first of those kinds.
pub fn apply_to_all(
    graph: &mut Graph,
    kinds: &[&str],
    flags: &[Flag],
    matches: &ArgMatches,
    notes: &mut Notes,
) -> Result<()> {
    let ids = graph.node_ids(|kind| kinds.contains(&kind.name));
    if ids.is_empty() {
        for flag in flags::given(flags, matches) {
            let text = format!("--{} has no effect: the graph has no `{}` node", flag.long(), kinds[0]);
            notes.add("no_effect", text);
        }
    }
    for id in &ids {
        flags::apply(flags, matches, graph, id)?;
    }
    Ok(())
}

/// Runs the graph, and writes it too if `--save-graph` was given.
pub fn run_and_save(graph: &Graph, matches: &ArgMatches, runner: &Runner) -> Result<Report> {
    runner.run(graph, path_of(matches, "save-graph"))
}
