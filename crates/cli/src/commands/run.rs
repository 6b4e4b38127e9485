//! `flinders run`.

use clap::{Arg, ArgAction, ArgMatches, Command};
use flinders_graph::{Facts, Graph, Kind, Runner};
use flinders_job::{Error, Notes, Result};

use super::{
    Subcommand, add_export, apply_timing, check_output, examples, export_flags, path_of, render,
    required_path, set_path, writing_args,
};
use crate::flags::{self, Flag};
use crate::outcome::Outcome;

pub const COMMAND: Subcommand = Subcommand { name: "run", declare, run };

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Run a graph of nodes")
        .arg(flags::path("graph", "GRAPH", "A .toml file, such as --save-graph writes").required(true))
        .arg(set_arg())
        .args(writing_args(
            "Write here instead of where the graph's Export node says; without one, write its last node",
            false,
        ))
        .args(flags::args(&export_flags(), "Writing"))
        .args(flags::args(&Flag::timing(), "Simulation"))
        .mut_arg("frame", |arg| arg.conflicts_with("frames"))
        .args(render::preview_args())
        .after_help(examples(&[
            "flinders run vase.toml",
            "flinders run vase.toml -o take2.glb --set break.seed=2 --set break.count=300",
        ]))
}

fn run(matches: &ArgMatches, runner: &Runner) -> Result<Outcome> {
    check_output(matches, None)?;
    let (mut graph, mut notes) =
        (Graph::load(required_path(matches, "graph"), flinders::KINDS)?, Notes::default());
    apply_timing(&Flag::timing(), &mut graph, matches)?;
    redirect(&mut graph, matches)?;
    apply_to_all(&mut graph, &["import", "playback"], &Flag::reading(), matches, &mut notes)?;
    apply_to_all(&mut graph, &["export"], &export_flags(), matches, &mut notes)?;
    apply_changes(&mut graph, matches)?;

    let last = graph.result_id().unwrap_or_default();
    let preview = format!("{last}_preview");
    render::add_preview_as(&preview, &mut graph, &last, matches)?;

    // With an output of the user's own, the graph's pictures are not made again.
    let is_wanted =
        |id: &str, kind: &Kind| kind.name != "render" || id == preview || !matches.contains_id("out");
    let mut report = runner.run_ends(&graph, is_wanted, path_of(matches, "save-graph"))?;
    report.notes.extend(&notes);
    let nodes = std::mem::take(&mut report.facts);
    let summary = nodes
        .iter()
        .flat_map(|(id, facts)| describe(facts).into_iter().map(move |line| format!("{id}: {line}")))
        .collect();
    let nodes: Facts = nodes.into_iter().map(|(id, facts)| (id, facts.into())).collect();
    let inputs = report.inputs.iter().map(|file| file.path.to_string_lossy()).collect();
    Ok(Outcome::of(
        report,
        Facts::from_iter([("nodes".into(), nodes.into()), ("inputs".into(), inputs)]),
        summary,
    ))
}

pub fn set_arg() -> Arg {
    Arg::new("set")
        .long("set")
        .value_name("ID.KEY=VALUE")
        .action(ArgAction::Append)
        .help("Change a parameter of a node or a rule")
}

/// The ID and the key of `ID.KEY`. A key of the whole graph has no ID.
pub fn split_change(name: &str) -> (&str, String) {
    let (id, key) = name.split_once('.').unwrap_or(("", name));
    (id, key.replace('-', "_"))
}

/// The two sides of each `ID.KEY=VALUE` that `flag` was given.
pub fn pairs<'a>(matches: &'a ArgMatches, flag: &'a str) -> impl Iterator<Item = Result<(&'a str, &'a str)>> {
    let all = matches.get_many::<String>(flag).into_iter().flatten();
    all.map(move |text| {
        text.split_once('=').ok_or_else(|| Error::new(format!("--{flag} {text}: give ID.KEY=VALUE")).usage())
    })
}

/// Makes each change of `--set`.
pub fn apply_changes(graph: &mut Graph, matches: &ArgMatches) -> Result<()> {
    for pair in pairs(matches, "set") {
        let (name, value) = pair?;
        let (id, key) = split_change(name);
        graph.set(id, &key, value).map_err(|error| error.about(format_args!("--set {name}")))?;
    }
    Ok(())
}

/// Sets `flags` on every node of the given `kinds`.
pub fn apply_to_all(
    graph: &mut Graph,
    kinds: &[&str],
    flags: &[Flag],
    matches: &ArgMatches,
    notes: &mut Notes,
) -> Result<()> {
    let ids = graph.node_ids(|kind| kinds.contains(&kind.name));
    for flag in flags.iter().filter(|flag| ids.is_empty() && flag.given(matches).is_some()) {
        notes.add(
            "no_effect",
            format!("--{} has no effect: the graph has no `{}` node", flag.long(), kinds[0]),
        );
    }
    ids.iter().try_for_each(|id| flags::apply(flags, matches, graph, id))
}

/// Makes `-o` the graph's output.
fn redirect(graph: &mut Graph, matches: &ArgMatches) -> Result<()> {
    if !matches.contains_id("out") {
        return Ok(());
    }
    match (&graph.node_ids(|kind| kind.name == "export")[..], &graph.result_id()) {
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
    } else if facts.contains_key("camera") {
        vec![super::render::describe(facts)]
    } else if facts.contains_key("bounds") {
        super::info::describe(facts)
    } else {
        facts.get("status").and_then(|status| status.as_str()).map(str::to_owned).into_iter().collect()
    }
}
