//! `flinders edit`: starts the editor's server, and prints its address.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};
use flinders_editor::{Editor, Options};
use flinders_job::Result;

use crate::arguments::path_of;
use crate::flags::{self, Flag};
use crate::outcome::Outcome;
use crate::printer::Printer;
use crate::subcommand::{Invocation, Subcommand, examples};

pub const COMMAND: Subcommand = Subcommand { name: "edit", declare, run };

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Edit a graph in the browser, with a live viewport")
        .arg(flags::path(
            "file",
            "GRAPH_OR_MODEL",
            "A graph, or a model to start one from. Without it, choose on the page",
        ))
        .arg(
            Arg::new("port")
                .long("port")
                .value_name("N")
                .value_parser(value_parser!(u16))
                .help("The port on 127.0.0.1 [default: any that is free]"),
        )
        .arg(flags::switch("no-open", "Only print the address, and open no browser"))
        .arg(
            flags::path("allow", "FOLDER", "Also read and write below this folder")
                .long("allow")
                .action(ArgAction::Append),
        )
        .after_help(examples(&[
            "flinders edit",
            "flinders edit kit.glb",
            "flinders edit vase.toml --no-open --port 8080",
        ]))
}

fn run(Invocation { matches, runner, program }: Invocation) -> Result<Outcome> {
    flinders_editor::check_page()?;
    let mut reading = Vec::new();
    for flag in Flag::reading() {
        if let Some(text) = flag.given(matches) {
            reading.push((flag.param.key, text.clone()));
        }
    }
    let editor = Editor::start(Options {
        file: path_of(matches, "file").map(Into::into),
        port: matches.get_one("port").copied().unwrap_or(0),
        allowed: matches.get_many::<PathBuf>("allow").unwrap_or_default().cloned().collect(),
        reading,
        command_graph: Some(program.graph),
        runner: runner.clone(),
        threads: rayon::current_num_threads(),
    })?;

    let mut outcome = Outcome::default();
    outcome.json.insert("address".into(), editor.address().into());
    outcome.answer.push(editor.address().to_owned());
    outcome.summary.push("Ctrl-C stops the editor".into());
    if !flags::is_set(matches, "no-open") && !editor.open_browser() {
        outcome.notes.add("no_browser", "no browser could be started; open the address in one");
    }
    // The server returns only if it fails, so the outcome is printed first.
    Printer::of(matches).print(Ok(outcome));
    let Err(error) = editor.serve();
    Err(error)
}
