//! `flinders convert`: writes a model in another format.

use clap::Command;
use flinders_graph::Facts;
use flinders_job::Result;

use crate::arguments::{MESH_OUTPUT, check_output, model_arg, writing_args};
use crate::flags::{self, Flag};
use crate::graphs::{MODEL, OUT, add_export, reading, run_and_save};
use crate::outcome::Outcome;
use crate::subcommand::{Invocation, Subcommand, examples};

pub const COMMAND: Subcommand = Subcommand { name: "convert", declare, run };

/// The ID of the Fuse node.
const FUSE: &str = "fuse";

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Write a model in another format")
        .arg(model_arg())
        .arg(flags::switch("fuse", "Join the shells into one solid, and fill what is open"))
        .args(writing_args(MESH_OUTPUT))
        .args(flags::args(&Flag::writing(), "Writing"))
        .after_help(examples(&[
            "flinders convert prop.fbx -o prop.glb --compress",
            "flinders convert hero.fbx -o hero.usdz --pose 1.5s",
            "cat part.stl | flinders convert - -o - --format 3mf > part.3mf",
        ]))
}

fn run(Invocation { matches, runner, .. }: Invocation) -> Result<Outcome> {
    check_output(matches, None)?;
    let mut graph = reading("import", matches)?;
    let mut last = MODEL;
    if flags::is_set(matches, "fuse") {
        graph.add(FUSE, "fuse");
        graph.preset(FUSE, "input", MODEL)?;
        last = FUSE;
    }
    add_export(&mut graph, OUT, last, matches)?;
    flags::apply(&Flag::writing(), matches, &mut graph, OUT)?;
    let report = run_and_save(&graph, matches, runner)?;
    Ok(Outcome::of(report, Facts::new(), Vec::new()))
}
