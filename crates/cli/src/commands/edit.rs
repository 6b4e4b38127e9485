//! `flinders edit`.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use flinders_editor::{Editor, Options};
use flinders_graph::Runner;
use flinders_job::Result;

use super::{Subcommand, examples, path_of};
use crate::flags::{self, Flag};
use crate::outcome::Outcome;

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
        .arg(flags::switch("no-open", false, "Only print the address, and open no browser"))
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

fn run(matches: &ArgMatches, runner: &Runner) -> Result<Outcome> {
    flinders_editor::check_page()?;
    let reading =
        Flag::reading().into_iter().filter_map(|flag| Some((flag.param.key, flag.given(matches)?.clone())));
    let editor = Editor::start(Options {
        file: path_of(matches, "file").map(Into::into),
        port: matches.get_one("port").copied().unwrap_or(0),
        allowed: matches.get_many::<PathBuf>("allow").into_iter().flatten().cloned().collect(),
        reading: reading.collect(),
        runner: runner.clone(),
        threads: rayon::current_num_threads(),
    })?;
    let address = editor.address();
    let json = [("address".to_owned(), address.into())].into_iter().collect();
    let mut outcome = Outcome {
        json,
        answer: vec![address.to_owned()],
        summary: vec!["Ctrl-C stops the editor".into()],
        ..Outcome::default()
    };
    if !flags::is_set(matches, "no-open") && !editor.open_browser() {
        outcome.notes.add("no_browser", "no browser could be started; open the address in one");
    }
    crate::outcome::Printer::of(matches).print(Ok(outcome));
    editor.serve().map(|never| match never {})
}
