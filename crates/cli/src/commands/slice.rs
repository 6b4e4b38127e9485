//! `flinders slice`: cuts a model where it is told.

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

pub const COMMAND: Subcommand = Subcommand { name: "slice", declare, run };

/// The ID of the Slice node.
const SLICE: &str = "slice";

fn slice_flags() -> Vec<Flag> {
    Flag::of_kind("slice", &[])
}

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Cut a model by planes, by a grid, or to fit a printer, with dowels")
        .arg(model_arg())
        .args(writing_args(MESH_OUTPUT))
        .args(flags::args(&[Flag::writing(), explode_flags()].concat(), "Writing"))
        .args(flags::args_under_headings(&slice_flags(), "What is cut"))
        .args(preview::args())
        .after_help(examples(&[
            "flinders slice statue.stl -o 'parts/{piece}.stl' --unit mm --up z --fit 220mm,250mm,220mm --dowels 5mm",
            "flinders slice house.glb -o quarters.glb --fuse --grid 2,1,2 --split",
            "flinders slice vase.glb -o halves.glb --planes 0,0.2,0,0,1,0 --inside-color white",
        ]))
}

fn run(invocation: Invocation) -> Result<Outcome> {
    check_output(invocation.matches, None)?;
    write_pieces(&graph(invocation.matches)?, SLICE, invocation)
}

pub fn graph(matches: &ArgMatches) -> Result<Graph> {
    let mut graph = reading("import", matches)?;
    graph.add(SLICE, "slice");
    graph.preset(SLICE, "input", MODEL)?;
    flags::apply(&slice_flags(), matches, &mut graph, SLICE)?;
    add_ends_of_cut(&mut graph, SLICE, matches)?;
    Ok(graph)
}
