//! The subcommands, a file each, and the ends that their graphs share.

mod batch;
mod convert;
mod edit;
pub mod fragment;
mod generate;
mod info;
mod nodes;
mod render;
mod run;
mod separate;
mod shatter;

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command};
use flinders_graph::{Graph, Report, Runner};
use flinders_job::{Error, Notes, Result};
use flinders_value::Timeline;

use crate::flags::{self, Flag};
use crate::outcome::Outcome;

pub struct Subcommand {
    pub name: &'static str,
    pub declare: fn() -> Command,
    pub run: fn(&ArgMatches, &Runner) -> Result<Outcome>,
}

pub const ALL: [Subcommand; 11] = [
    info::COMMAND,
    separate::COMMAND,
    fragment::COMMAND,
    shatter::COMMAND,
    convert::COMMAND,
    run::COMMAND,
    batch::COMMAND,
    render::COMMAND,
    edit::COMMAND,
    nodes::COMMAND,
    generate::COMMAND,
];

/// The IDs of the nodes that read and write.
const MODEL: &str = "model";
const OUT: &str = "out";

const MESH_OUTPUT: &str = "A .glb, .gltf, .obj, .ply, .stl, .3mf, .usda, .usdc or .usdz file, or - with --format. {piece} in it writes one for each piece";

pub fn examples(lines: &[&str]) -> String {
    format!("Examples:\n  {}", lines.join("\n  "))
}

fn model_arg() -> Arg {
    flags::path("model", "MODEL", "A glTF, OBJ, PLY, STL, FBX, 3MF or USD file, or - for standard input")
        .required(true)
}

fn writing_args(help: &'static str, is_required: bool) -> [Arg; 3] {
    [
        flags::path("out", "OUT", help).short('o').long("out").required(is_required),
        flags::path("save-graph", "FILE", "Also write the graph of this job, for `flinders run`")
            .long("save-graph"),
        flags::switch("force", false, "Allow an output to replace an input"),
    ]
    .map(|arg| arg.help_heading("Writing"))
}

fn path_of<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a Path> {
    matches.get_one::<PathBuf>(name).map(PathBuf::as_path)
}

fn required_path<'a>(matches: &'a ArgMatches, name: &str) -> &'a Path {
    path_of(matches, name).unwrap_or(Path::new(""))
}

fn unicode(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| Error::new("the name is not valid Unicode; rename the file").in_file(path))
}

/// Sets a node's `path` to the one that the argument `name` gives.
fn set_path(graph: &mut Graph, id: &str, matches: &ArgMatches, name: &str) -> Result<()> {
    graph.preset(id, "path", unicode(required_path(matches, name))?)
}

/// A graph that reads the command's model, with a node of this `kind`.
fn reading(kind: &str, matches: &ArgMatches) -> Result<Graph> {
    let mut graph = Graph::new(flinders::KINDS);
    graph.add(MODEL, kind);
    set_path(&mut graph, MODEL, matches, "model")?;
    flags::apply(&Flag::reading(), matches, &mut graph, MODEL)?;
    Ok(graph)
}

/// Refuses an output that cannot hold the result, before any work is done.
fn check_output(matches: &ArgMatches, timeline: Option<&Timeline>) -> Result<()> {
    let Some(path) = path_of(matches, "out") else { return Ok(()) };
    if path == Path::new(flinders_io::STANDARD) && matches.get_flag("json") {
        return Err(Error::new("--json and -o - can't both have standard output").usage());
    }
    let format = matches.get_one::<String>("format").and_then(|name| flinders_io::Format::named(name));
    flinders_io::check_output(path, format, timeline).map(drop).map_err(Error::usage)
}

/// Ends the graph with a node that writes `input` to the command's output.
fn add_export(graph: &mut Graph, id: &str, input: &str, matches: &ArgMatches) -> Result<()> {
    graph.add(id, "export");
    graph.preset(id, "input", input)?;
    set_path(graph, id, matches, "out")
}

fn export_flags() -> Vec<Flag> {
    Flag::of_kind("export", &["path"])
}

/// Sets `timing`, which is some or all of `--fps`, `--frames` and `--frame`.
fn apply_timing(timing: &[Flag], graph: &mut Graph, matches: &ArgMatches) -> Result<()> {
    if matches.contains_id("frames") {
        graph.unset("frame");
    }
    flags::apply(timing, matches, graph, "")
}

fn run_and_save(graph: &Graph, matches: &ArgMatches, runner: &Runner) -> Result<Report> {
    runner.run(graph, path_of(matches, "save-graph"))
}

/// Ends the graph with the preview and the export of `last`, and runs it. The outcome has the facts of `subject`.
fn write_pieces(
    mut graph: Graph,
    last: &str,
    subject: &str,
    matches: &ArgMatches,
    runner: &Runner,
) -> Result<Outcome> {
    render::add_preview(&mut graph, last, matches)?;
    add_export(&mut graph, OUT, last, matches)?;
    flags::apply(&export_flags(), matches, &mut graph, OUT)?;
    let mut report = run_and_save(&graph, matches, runner)?;
    let facts = report.facts.remove(subject).unwrap_or_default();
    let status = facts["status"].as_str().unwrap_or_default().to_owned();
    Ok(Outcome::of(report, facts, vec![status]))
}

/// A note for each flag about reading that a command without a model was given.
fn reads_no_model(matches: &ArgMatches) -> Notes {
    let mut notes = Notes::default();
    for flag in Flag::reading().iter().filter(|flag| flag.given(matches).is_some()) {
        notes.add("no_effect", format!("--{} has no effect: this command reads no model", flag.long()));
    }
    notes
}
