//! `flinders separate`: finds the pieces of a model.

use clap::Command;
use flinders_job::Result;

use super::pieces::write_pieces;
use crate::arguments::{MESH_OUTPUT, check_output, model_arg, writing_args};
use crate::flags::{self, Flag};
use crate::graphs::{MODEL, reading};
use crate::outcome::Outcome;
use crate::preview;
use crate::subcommand::{Invocation, Subcommand, examples};

pub const COMMAND: Subcommand = Subcommand { name: "separate", declare, run };

/// The ID of the Separate Pieces node.
const PIECES: &str = "pieces";

fn piece_flags() -> Vec<Flag> {
    Flag::of_kind("separate_pieces", &[])
}

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Find and number the pieces of a model, and explode them or keep some")
        .arg(model_arg())
        .args(flags::args(&piece_flags(), "Pieces"))
        .args(writing_args(MESH_OUTPUT))
        .args(flags::args(&Flag::writing(), "Writing"))
        .args(preview::args())
        .after_help(format!(
            "--piece, --count and --invert imply --output some.\n\n{}",
            examples(&[
                "flinders separate kit.glb -o exploded.glb --by part --explode 20cm --split",
                "flinders separate scan.ply -o clean.ply --piece 0",
                "flinders separate plate.stl -o 'parts/{piece}.stl' --unit mm --by body --table parts.csv",
            ])
        ))
}

fn run(invocation: Invocation) -> Result<Outcome> {
    let matches = invocation.matches;
    check_output(matches, None)?;
    let mut graph = reading("import", matches)?;
    graph.add(PIECES, "separate_pieces");
    graph.preset(PIECES, "input", MODEL)?;
    if flags::may_be_on(matches, "invert") || matches.contains_id("piece") || matches.contains_id("count") {
        graph.preset(PIECES, "output", "some")?;
    }
    flags::apply(&piece_flags(), matches, &mut graph, PIECES)?;
    write_pieces(graph, PIECES, PIECES, invocation)
}
