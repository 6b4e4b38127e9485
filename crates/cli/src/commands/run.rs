//! `flinders run`.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};
use flinders_graph::{Facts, Graph, Runner};
use flinders_value::{Error, Notes, Result};

use super::{
    Subcommand, add_export, apply_timing, check_output, examples, path_of, run_and_save, set_path,
    writing_args,
};
use crate::flags::{self, Flag};
use crate::outcome::Outcome;

pub const COMMAND: Subcommand = Subcommand { name: "run", declare, run };

fn export_flags() -> Vec<Flag> {
    Flag::of_kind("export", &["path"])
}

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Run a graph of nodes")
        .arg(flags::path("graph", "GRAPH", "A .toml file, such as --save-graph writes").required(true))
        .arg(
            Arg::new("set")
                .long("set")
                .value_name("ID.KEY=VALUE")
                .action(ArgAction::Append)
                .help("Change a parameter of a node or a rule"),
        )
        .args(writing_args(
            "Write here instead of where the graph's Export node says; without one, write its last node",
            false,
        ))
        .args(flags::args(&export_flags(), "Writing"))
        .args(flags::args(&Flag::timing(), "Simulation"))
        .mut_arg("frame", |arg| arg.conflicts_with("frames"))
        .after_help(examples(&[
            "flinders run vase.toml",
            "flinders run vase.toml -o take2.glb --set break.seed=2 --set break.count=300",
        ]))
}

fn run(matches: &ArgMatches, runner: &Runner) -> Result<Outcome> {
    check_output(matches, None)?;
    let (mut graph, mut notes) =
        (Graph::load(path_of(matches, "graph").unwrap_or(Path::new("")), flinders::KINDS)?, Notes::default());
    apply_timing(&mut graph, matches)?;
    redirect(&mut graph, matches)?;
    for (kind, flags) in [("import", Flag::reading()), ("export", export_flags())] {
        let ids = graph.node_ids(|other| other.name == kind);
        ids.iter().try_for_each(|id| flags::apply(&flags, matches, &mut graph, id))?;
        for flag in flags.iter().filter(|flag| ids.is_empty() && flag.given(matches).is_some()) {
            notes
                .add("no_effect", format!("--{} has no effect: the graph has no `{kind}` node", flag.long()));
        }
    }
    for change in matches.get_many::<String>("set").into_iter().flatten() {
        let (name, value) = change
            .split_once('=')
            .ok_or_else(|| Error::new(format!("--set {change}: give ID.KEY=VALUE")).usage())?;
        let (id, key) = name.split_once('.').unwrap_or(("", name));
        graph
            .set(id, &key.replace('-', "_"), value)
            .map_err(|error| error.about(format_args!("--set {name}")))?;
    }

    let mut report = run_and_save(&graph, matches, runner)?;
    report.notes.extend(&notes);
    let nodes = std::mem::take(&mut report.facts);
    let summary = nodes
        .iter()
        .flat_map(|(id, facts)| describe(facts).into_iter().map(move |line| format!("{id}: {line}")))
        .collect();
    let nodes: Facts = nodes.into_iter().map(|(id, facts)| (id, facts.into())).collect();
    Ok(Outcome::of(report, Facts::from_iter([("nodes".into(), nodes.into())]), summary))
}

/// Makes `-o` the graph's output.
fn redirect(graph: &mut Graph, matches: &ArgMatches) -> Result<()> {
    if !matches.contains_id("out") {
        return Ok(());
    }
    match (
        &graph.node_ids(|kind| kind.name == "export")[..],
        graph.node_ids(|kind| !kind.outputs.is_empty()).last(),
    ) {
        ([only], _) => set_path(graph, only, matches, "out"),
        ([], Some(last)) => add_export(graph, &format!("{last}_export"), last, matches),
        ([], None) => Ok(()),
        ([first, ..], _) => Err(Error::new(format!(
            "-o is unclear: the graph has several exports; use --set {first}.path=FILE"
        ))
        .usage()),
    }
}

fn describe(facts: &Facts) -> Vec<String> {
    if facts.contains_key("level") {
        vec![super::fragment::describe(facts)]
    } else if facts.contains_key("bounds") {
        super::info::describe(facts)
    } else {
        facts.get("status").and_then(|status| status.as_str()).map(str::to_owned).into_iter().collect()
    }
}
