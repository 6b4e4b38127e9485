//! `flinders separate`: finds the pieces of a model, and makes exploded views of them.

use clap::{ArgMatches, Command};
use flinders_graph::Graph;
use flinders_job::{Notes, Result};

use super::motion;
use super::pieces::{add_ends, write_pieces};
use crate::arguments::{MESH_OUTPUT, check_output, model_arg, writing_args};
use crate::flags::{self, Flag};
use crate::graphs::{MODEL, apply_timing, reading};
use crate::outcome::Outcome;
use crate::preview;
use crate::subcommand::{Invocation, Subcommand, examples};

pub const COMMAND: Subcommand = Subcommand { name: "separate", declare, run };

// The IDs of the Separate Pieces node and the Explode node.
const PIECES: &str = "pieces";
const APART: &str = "apart";

fn piece_flags() -> Vec<Flag> {
    Flag::of_kind("separate_pieces", &[])
}

/// Any of these adds an Explode node, which then takes `--explode` as its distance.
fn view_flags() -> Vec<Flag> {
    Flag::of_kind("explode", &["distance"])
}

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Find and number the pieces of a model, and explode them or keep some")
        .arg(model_arg())
        .args(flags::args(&piece_flags(), "Pieces"))
        .args(flags::args(&[view_flags(), Flag::timing()].concat(), "Exploded view"))
        .mut_arg("frame", |arg| arg.conflicts_with("frames"))
        .args(writing_args(MESH_OUTPUT))
        .args(flags::args(&Flag::writing(), "Writing"))
        .args(preview::args_for_any_picture())
        .after_help(format!(
            "--piece, --count and --invert imply --output some. With --animate, the output may be a .png, .gif or .mp4.\n\n{}",
            examples(&[
                "flinders separate kit.glb -o exploded.glb --by part --explode 20cm --split",
                "flinders separate kit.glb -o view.mp4 --by part --explode 30cm --animate 2s --reassemble",
                "flinders separate scan.ply -o clean.ply --piece 0",
                "flinders separate plate.stl -o 'parts/{piece}.stl' --unit mm --by body --table parts.csv",
            ])
        ))
}

fn run(invocation: Invocation) -> Result<Outcome> {
    let matches = invocation.matches;
    if matches.contains_id("animate") {
        motion::check(matches)?;
    } else {
        preview::refuse_idle_flags(matches)?;
        check_output(matches, None)?;
    }
    let (graph, notes) = graph(matches)?;
    let mut outcome = write_pieces(&graph, PIECES, invocation)?;
    outcome.notes.extend(&notes);
    Ok(outcome)
}

/// The job's graph, and notes on its flags.
pub fn graph(matches: &ArgMatches) -> Result<(Graph, Notes)> {
    let mut notes = Notes::default();
    let (mut graph, last) = graph_without_ends(matches)?;
    if matches.contains_id("animate") {
        motion::add_ends(&mut graph, last, &Flag::writing(), matches, &mut notes)?;
        return Ok((graph, notes));
    }
    if !matches.contains_id("preview") {
        for flag in flags::given(&Flag::timing(), matches) {
            notes.add("no_effect", format!("--{} has no effect without --animate", flag.long()));
        }
    }
    add_ends(&mut graph, last, matches)?;
    Ok((graph, notes))
}

/// Also gives the ID of its last node.
fn graph_without_ends(matches: &ArgMatches) -> Result<(Graph, &'static str)> {
    let mut graph = reading("import", matches)?;
    apply_timing(&Flag::timing(), &mut graph, matches)?;
    graph.add(PIECES, "separate_pieces");
    graph.preset(PIECES, "input", MODEL)?;
    if flags::may_be_on(matches, "invert") || matches.contains_id("piece") || matches.contains_id("count") {
        graph.preset(PIECES, "output", "some")?;
    }
    if flags::given(&view_flags(), matches).is_empty() {
        flags::apply(&piece_flags(), matches, &mut graph, PIECES)?;
        return Ok((graph, PIECES));
    }
    flags::apply(&Flag::of_kind("separate_pieces", &["explode"]), matches, &mut graph, PIECES)?;
    graph.add(APART, "explode");
    graph.preset(APART, "input", PIECES)?;
    if matches.contains_id("axis") {
        graph.preset(APART, "mode", "axis")?;
    }
    flags::apply(
        &[view_flags(), Flag::renamed("explode", "distance", "explode")].concat(),
        matches,
        &mut graph,
        APART,
    )?;
    Ok((graph, APART))
}
