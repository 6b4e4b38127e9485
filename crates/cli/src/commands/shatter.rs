//! `flinders shatter`: cuts a model through its volume.

use clap::{ArgMatches, Command};
use flinders_graph::Graph;
use flinders_job::Result;

use super::pieces::{add_ends_of_cut, explode_flags, write_pieces};
use crate::arguments::{MESH_OUTPUT, check_output, model_arg, writing_args};
use crate::flags::{self, Flag};
use crate::graphs::{MODEL, reading};
use crate::outcome::Outcome;
use crate::preview;
use crate::subcommand::{Invocation, Subcommand, examples};

pub const COMMAND: Subcommand = Subcommand { name: "shatter", declare, run };

/// The ID of the Shatter node.
const SHATTER: &str = "shatter";

fn shatter_flags() -> Vec<Flag> {
    Flag::of_kind("shatter", &[])
}

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Cut a model through its volume into closed pieces")
        .arg(model_arg())
        .args(writing_args(MESH_OUTPUT))
        .args(flags::args(&[Flag::writing(), explode_flags()].concat(), "Writing"))
        .args(flags::args_under_headings(&shatter_flags(), "What breaks"))
        .args(preview::args())
        .after_help(examples(&[
            "flinders shatter pillar.glb -o pieces.glb --substance concrete --count 200 --split",
            "flinders shatter barrel.glb -o prop.glb --hollow 5cm --count 25 --exact-count --colliders hull",
            "flinders shatter pane.glb -o pane-broken.glb --substance glass --at 0.2,1,0",
            "flinders shatter part.stl -o 'pieces/{piece}.stl' --sites sites.csv --gap 0.2mm --unit mm",
        ]))
}

fn run(invocation: Invocation) -> Result<Outcome> {
    check_output(invocation.matches, None)?;
    write_pieces(&graph(invocation.matches)?, SHATTER, invocation)
}

pub fn graph(matches: &ArgMatches) -> Result<Graph> {
    let mut graph = reading("import", matches)?;
    graph.add(SHATTER, "shatter");
    graph.preset(SHATTER, "input", MODEL)?;
    // `--pattern` itself is set later, and so wins.
    if let Some(pattern) = flinders::implied_pattern(|key| matches.contains_id(key)) {
        graph.preset(SHATTER, "pattern", pattern)?;
    }
    flags::apply(&shatter_flags(), matches, &mut graph, SHATTER)?;
    add_ends_of_cut(&mut graph, SHATTER, matches)?;
    Ok(graph)
}
