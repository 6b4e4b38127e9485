//! `flinders run`: runs a graph file, with the changes that the flags ask for.

use clap::{ArgMatches, Command};
use flinders_graph::{Facts, Graph, Kind, Report};
use flinders_job::{Error, Notes, Result};

use crate::arguments::{check_output, graph_arg, path_of, required_path, writing_args};
use crate::changes::{self, set_arg};
use crate::flags::{self, Flag};
use crate::graphs::{READING_KINDS, add_export, apply_timing, apply_to_all, set_path};
use crate::outcome::Outcome;
use crate::subcommand::{Invocation, Subcommand, examples};
use crate::{preview, summary};

pub const COMMAND: Subcommand = Subcommand { name: "run", declare, run };

const OUTPUT: &str =
    "Write here instead of where the graph's Export node says; without one, write its last node";

fn declare() -> Command {
    let [out, save_graph, force] = writing_args(OUTPUT);
    Command::new(COMMAND.name)
        .about("Run a graph of nodes")
        .arg(graph_arg())
        .arg(set_arg())
        .args([out.required(false), save_graph, force])
        .args(flags::args(&Flag::writing(), "Writing"))
        .args(flags::args(&Flag::timing(), "Simulation"))
        .mut_arg("frame", |arg| arg.conflicts_with("frames"))
        .args(preview::args())
        .after_help(examples(&[
            "flinders run vase.toml",
            "flinders run vase.toml -o take2.glb --set break.seed=2 --set break.count=300",
        ]))
}

fn run(Invocation { matches, runner, .. }: Invocation) -> Result<Outcome> {
    // Whether the result moves is not known yet, so there is no timeline to check the output against.
    check_output(matches, None)?;
    let mut graph = Graph::load(required_path(matches, "graph"), flinders::KINDS)?;
    let mut notes = Notes::default();
    let has_own_output = matches.contains_id("out");
    apply_timing(&Flag::timing(), &mut graph, matches)?;
    if has_own_output {
        redirect_output(&mut graph, matches)?;
    }
    // The flags for reading are global, so `declare` does not list them.
    apply_to_all(&mut graph, &READING_KINDS, &Flag::reading(), matches, &mut notes)?;
    apply_to_all(&mut graph, &["export"], &Flag::writing(), matches, &mut notes)?;
    changes::apply(&mut graph, matches)?;

    let last = graph.result_id().unwrap_or_default();
    let preview_id = format!("{last}_preview");
    preview::add(&mut graph, &preview_id, &last, matches)?;

    // With an output of the user's own, the graph's pictures are not made again.
    let is_graphs_picture = |id: &str, kind: &Kind| kind.name == "render" && id != preview_id;
    let is_wanted = |id: &str, kind: &Kind| !(has_own_output && is_graphs_picture(id, kind));
    let mut report = runner.run_ends(&graph, is_wanted, path_of(matches, "save-graph"))?;
    report.notes.extend(&notes);
    Ok(outcome_of(report))
}

/// Makes `-o` the graph's output.
fn redirect_output(graph: &mut Graph, matches: &ArgMatches) -> Result<()> {
    let exports = graph.node_ids(|kind| kind.name == "export");
    match &exports[..] {
        [] => match graph.result_id() {
            Some(last) => add_export(graph, &format!("{last}_export"), &last, matches),
            None => Ok(()),
        },
        [only] => set_path(graph, only, matches, "out"),
        [first, ..] => {
            let cause = format!("-o is unclear: the graph has several exports; use --set {first}.path=FILE");
            Err(Error::new(cause).usage())
        }
    }
}

/// An outcome with the facts of every node, and the files that were read.
fn outcome_of(mut report: Report) -> Outcome {
    let mut lines = Vec::new();
    let mut nodes = Facts::new();
    for (id, facts) in std::mem::take(&mut report.facts) {
        for line in summary::of_node(&facts) {
            lines.push(format!("{id}: {line}"));
        }
        nodes.insert(id, facts.into());
    }
    let mut json = Facts::new();
    json.insert("nodes".into(), nodes.into());
    json.insert("inputs".into(), report.inputs.iter().map(|stamp| stamp.path.to_string_lossy()).collect());
    Outcome::of(report, json, lines)
}
