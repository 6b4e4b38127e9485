//! `flinders convert`.

use clap::{ArgMatches, Command};
use flinders_graph::{Facts, Runner};
use flinders_job::Result;

use super::{
    MESH_OUTPUT, MODEL, OUT, Subcommand, add_export, check_output, examples, export_flags, model_arg,
    reading, run_and_save, writing_args,
};
use crate::flags;
use crate::outcome::Outcome;

pub const COMMAND: Subcommand = Subcommand { name: "convert", declare, run };

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Write a model in another format")
        .arg(model_arg())
        .args(writing_args(MESH_OUTPUT, true))
        .args(flags::args(&export_flags(), "Writing"))
        .after_help(examples(&[
            "flinders convert prop.fbx -o prop.glb --compress",
            "flinders convert hero.fbx -o hero.usdz --pose 1.5s",
            "cat part.stl | flinders convert - -o - --format 3mf > part.3mf",
        ]))
}

fn run(matches: &ArgMatches, runner: &Runner) -> Result<Outcome> {
    check_output(matches, None)?;
    let mut graph = reading("import", matches)?;
    add_export(&mut graph, OUT, MODEL, matches)?;
    flags::apply(&export_flags(), matches, &mut graph, OUT)?;
    Ok(Outcome::of(run_and_save(&graph, matches, runner)?, Facts::new(), Vec::new()))
}
