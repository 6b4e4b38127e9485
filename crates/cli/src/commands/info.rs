//! `flinders info`: counts and measures a model.

use clap::Command;
use flinders_job::Result;

use crate::arguments::model_arg;
use crate::graphs::{MODEL, reading};
use crate::outcome::Outcome;
use crate::subcommand::{Invocation, Subcommand, examples};
use crate::summary;

pub const COMMAND: Subcommand = Subcommand { name: "info", declare, run };

const INFO: &str = "info";

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Count and measure a model")
        .arg(model_arg())
        .after_help(examples(&["flinders info kit.glb", "flinders info part.stl --unit mm --up z --json"]))
}

fn run(Invocation { matches, runner, .. }: Invocation) -> Result<Outcome> {
    let mut graph = reading("import", matches)?;
    graph.add(INFO, "info");
    graph.preset(INFO, "input", MODEL)?;
    let mut report = runner.run(&graph, None)?;
    let facts = report.facts.remove(INFO).unwrap_or_default();
    Ok(Outcome { answer: summary::of_info(&facts), json: facts, notes: report.notes, ..Outcome::default() })
}
