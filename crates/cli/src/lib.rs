//! The `flinders` command, for its own binary and for the Python package. Each subcommand builds or loads a graph
//! and runs it; there is no second code path.
//!
//! This crate is internal. The stable interface is the command itself, and the `flinders` crate.

mod commands;
mod flags;
mod outcome;
mod progress;

use std::ffi::OsString;
use std::sync::Arc;

use clap::{ArgMatches, Command};
use flinders_graph::{Graph, Runner, thread_pool};
use flinders_job::{Context, Error, Notes, Progress, Result};
use outcome::{Outcome, Printer};

fn command() -> Command {
    Command::new("flinders")
        .bin_name("flinders")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Takes 3D models apart: separates their pieces, and breaks them into fragments")
        .after_help(commands::examples(&[
            "flinders fragment vase.glb -o broken.glb",
            "flinders separate kit.glb -o exploded.glb --explode 20cm",
            "flinders shatter rock.glb -o pieces.glb --count 200 --split",
            "flinders edit kit.glb",
            "flinders fragment --help",
        ]))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .max_term_width(110)
        .args(flags::everywhere())
        .subcommands(commands::ALL.iter().map(|subcommand| (subcommand.declare)()))
}

/// Runs the process's `arguments`, the first of which is its name. Returns the exit code.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let matches = match command().try_get_matches_from(&arguments) {
        Ok(matches) => matches,
        Err(error) => return outcome::bad_usage(&error, &arguments),
    };
    // Without a handler an interrupt would still leave the old files alone, but the temporary ones too.
    _ = ctrlc::set_handler(|| flinders_io::abandon_outputs(130));
    flinders_job::silence_guarded_panics();
    let printer = Printer::of(&matches);
    let bar = Arc::new(progress::Bar::new(!printer.quiet && matches.subcommand_name() != Some("edit")));
    let outcome = run(&matches, bar.clone());
    bar.clear();
    printer.print(outcome)
}

fn parse(arguments: &[String]) -> Result<ArgMatches> {
    let all = ["flinders"].into_iter().chain(arguments.iter().map(String::as_str));
    command().try_get_matches_from(all).map_err(|error| Error::new(outcome::usage_cause(&error)).usage())
}

/// Runs a subcommand with its flags, and returns what `--json` would print, with the `stamps` of its inputs.
pub fn answer(arguments: &[String]) -> serde_json::Value {
    let outcome = || run(&parse(arguments)?, Arc::new(flinders_job::Silent));
    match flinders_job::guarded("the job", outcome).flatten() {
        Ok(outcome) => {
            let mut json = outcome.to_json();
            let stamp = |file: &flinders_io::Stamp| (file.path.to_string_lossy().into_owned(), file.text());
            json["stamps"] = outcome.inputs.iter().map(stamp).collect();
            json
        }
        Err(error) => outcome::json_error(&error.to_string()),
    }
}

/// The graph that `flinders fragment` builds for these flags. Its nodes are `model`, `sim` and `out`.
pub fn fragment_graph(flags: &[String], runner: &Runner) -> Result<(Graph, Notes)> {
    let matches = parse(&[&["fragment", "model.glb", "--out=out.glb"].map(String::from), flags].concat())?;
    commands::fragment::graph(matches.subcommand().map_or(&matches, |own| own.1), runner)
}

/// The name and the help of each flag that shapes the effect of `flinders fragment`.
pub fn fragment_flags() -> Vec<(String, String)> {
    let declared = (commands::fragment::COMMAND.declare)();
    let shapes = |arg: &&clap::Arg| !matches!(arg.get_help_heading(), None | Some("Writing" | "Preview"));
    let describe = |arg: &clap::Arg| {
        (arg.get_id().to_string(), arg.get_help().map(ToString::to_string).unwrap_or_default())
    };
    declared.get_arguments().filter(shapes).map(describe).collect()
}

fn run(matches: &ArgMatches, progress: Arc<dyn Progress>) -> Result<Outcome> {
    let chosen = commands::ALL.iter().find_map(|one| Some((one, matches.subcommand_matches(one.name)?)));
    let (subcommand, matches) = chosen.ok_or_else(|| Error::new("give a command").usage())?;
    let runner = Runner {
        context: Context { limits: flags::limits(matches), progress, ..Context::default() },
        force: flags::is_set(matches, "force"),
        timings: flags::is_set(matches, "timings").then(Arc::default),
        ..Runner::default()
    };
    // The job runs inside the pool, so that its many small parallel steps need not wake it each time.
    let pool = thread_pool(matches.get_one::<u16>("threads").map_or(0, |&threads| threads.into()))?;
    let outcome = pool.install(|| (subcommand.run)(matches, &runner))?;
    Ok(Outcome { timings: runner.timings.as_ref().map(|timings| timings.all()), ..outcome })
}
