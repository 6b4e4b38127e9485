//! `flinders shatter`.

use clap::{ArgMatches, Command};
use flinders_graph::Runner;
use flinders_job::Result;

use super::{
    MESH_OUTPUT, MODEL, Subcommand, check_output, examples, export_flags, model_arg, reading, render,
    write_pieces, writing_args,
};
use crate::flags::{self, Flag};
use crate::outcome::Outcome;

pub const COMMAND: Subcommand = Subcommand { name: "shatter", declare, run };

const SHATTER: &str = "shatter";
const APART: &str = "apart";

fn shatter_flags() -> Vec<Flag> {
    Flag::of_kind("shatter", &[])
}

fn explode_flags() -> Vec<Flag> {
    Flag::only("separate_pieces", &["explode"])
}

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Cut a model through its volume into closed pieces")
        .arg(model_arg())
        .args(writing_args(MESH_OUTPUT, true))
        .args(flags::args(&[export_flags(), explode_flags()].concat(), "Writing"))
        .args(flags::args_under_headings(&shatter_flags(), "What breaks"))
        .args(render::preview_args())
        .after_help(examples(&[
            "flinders shatter rock.glb -o pieces.glb --count 200 --roughness 1% --split",
            "flinders shatter pane.glb -o pane-broken.glb --pattern glass --at 0.2,1,0",
            "flinders shatter part.stl -o 'pieces/{piece}.stl' --sites sites.csv --gap 0.2mm --unit mm",
        ]))
}

fn run(matches: &ArgMatches, runner: &Runner) -> Result<Outcome> {
    check_output(matches, None)?;
    let (mut graph, mut last) = (reading("import", matches)?, SHATTER);
    graph.add(SHATTER, "shatter");
    graph.preset(SHATTER, "input", MODEL)?;
    let implied = [("points", "points"), ("sites", "points"), ("at", "impact"), ("grain", "wood")];
    if let Some((_, pattern)) = implied.iter().find(|(flag, _)| matches.contains_id(flag)) {
        graph.preset(SHATTER, "pattern", pattern)?;
    }
    flags::apply(&shatter_flags(), matches, &mut graph, SHATTER)?;
    if matches.contains_id("explode") {
        graph.add(APART, "separate_pieces");
        graph.preset(APART, "input", std::mem::replace(&mut last, APART))?;
        graph.preset(APART, "by", "body")?;
        flags::apply(&explode_flags(), matches, &mut graph, APART)?;
    }
    write_pieces(graph, last, SHATTER, matches, runner)
}
