//! The `flinders` command, for its own binary and for the Python package. Each subcommand builds or loads a graph
//! and runs it; there is no second code path.
//!
//! This crate is internal. The stable interface is the command itself, and the `flinders` crate.

mod arguments;
mod changes;
mod commands;
mod flags;
mod global_flags;
mod graphs;
mod help;
mod outcome;
mod preview;
mod printer;
mod progress;
mod subcommand;
mod summary;

use std::ffi::OsString;
use std::sync::Arc;

use clap::{ArgMatches, Command};
use flinders_graph::{Graph, Runner, thread_pool};
use flinders_job::{Context, Error, Notes, Progress, Result, Silent};
use outcome::Outcome;
use printer::Printer;
use serde_json::Value;
use subcommand::{Invocation, Program, examples};

/// The exit code after an interrupt: 128, and the number of SIGINT.
const INTERRUPTED: i32 = 130;

fn command() -> Command {
    Command::new("flinders")
        .bin_name("flinders")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Takes 3D models apart: smashes, shatters, crumbles, slices and separates them")
        .after_help(examples(&[
            "flinders smash tower.glb -o tower.mp4 --substance stone --by ball",
            "flinders fragment vase.glb -o broken.glb",
            "flinders separate kit.glb -o exploded.glb --explode 20cm",
            "flinders shatter rock.glb -o pieces.glb --count 200 --split",
            "flinders edit kit.glb",
            "flinders smash -h",
        ]))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .max_term_width(110)
        .args(global_flags::args())
        .subcommands(commands::ALL.iter().map(|subcommand| help::arranged((subcommand.declare)())))
}

/// Runs the process's `arguments`, the first of which is its name. Returns the exit code.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let matches = match command().try_get_matches_from(&arguments) {
        Ok(matches) => matches,
        Err(error) => return printer::print_usage(&error, &arguments),
    };
    // An interrupt removes the temporary files and ends the process at once, so the job need not be cancelled.
    _ = ctrlc::set_handler(|| flinders_io::abandon_outputs(INTERRUPTED));
    // Passing the limit on a file's size would end the process. With a handler, the write fails as on a full disk.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    flinders_job::silence_guarded_panics();

    let printer = Printer::of(&matches);
    let bar = Arc::new(progress::Bar::hidden());
    // The editor shows its progress on its page.
    if !printer.quiet && matches.subcommand_name() != Some("edit") {
        bar.show_soon();
    }
    let outcome = run(&matches, bar.clone());
    bar.clear();
    printer.print(outcome)
}

/// Parses a subcommand with its flags.
fn parse(arguments: &[String]) -> Result<ArgMatches> {
    let line = std::iter::once("flinders").chain(arguments.iter().map(String::as_str));
    command().try_get_matches_from(line).map_err(|error| Error::new(printer::usage_cause(&error)).usage())
}

/// Runs a subcommand with its flags, and returns what `--json` would print, with the `stamps` of its inputs.
pub fn answer(arguments: &[String]) -> Value {
    let job = || run(&parse(arguments)?, Arc::new(Silent));
    let outcome = match flinders_job::guarded("the job", job).flatten() {
        Ok(outcome) => outcome,
        Err(error) => return outcome::json_error(&error.to_string()),
    };
    let stamps = outcome.inputs.iter().map(|stamp| (stamp.path.to_string_lossy().into_owned(), stamp.text()));
    let mut json = outcome.to_json();
    json["stamps"] = stamps.collect();
    json
}

/// The graph that a subcommand builds for its flags, without running it. It has the nodes `model` and `out`, and for
/// `fragment` and `smash` the node `sim`.
pub fn command_graph(arguments: &[String], runner: &Runner) -> Result<(Graph, Notes)> {
    match parse(arguments)?.subcommand() {
        Some(("smash", matches)) => commands::smash::graph(matches, runner),
        Some(("fragment", matches)) => commands::fragment::graph(matches, runner),
        Some(("separate", matches)) => commands::separate::graph(matches),
        Some(("shatter", matches)) => Ok((commands::shatter::graph(matches)?, Notes::default())),
        Some(("slice", matches)) => Ok((commands::slice::graph(matches)?, Notes::default())),
        _ => Err(Error::new("that command builds no graph").usage()),
    }
}

/// [`command_graph`] for a model that the runner is given in memory.
pub fn motion_graph(name: &str, flags: &[String], runner: &Runner) -> Result<(Graph, Notes)> {
    let start = [name, "model.glb", "--out=out.glb"].map(String::from);
    command_graph(&[&start, flags].concat(), runner)
}

/// The name and the help of each flag that shapes the effect of the command `name`.
pub fn effect_flags(name: &str) -> Vec<(String, String)> {
    let Some(subcommand) = commands::ALL.iter().find(|subcommand| subcommand.name == name) else {
        return Vec::new();
    };
    let declared = (subcommand.declare)();
    let mut flags = Vec::new();
    for arg in declared.get_arguments() {
        let is_about_files = matches!(arg.get_help_heading(), None | Some("Writing" | "Preview"));
        if !is_about_files {
            let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
            flags.push((arg.get_id().to_string(), help));
        }
    }
    flags
}

fn run(matches: &ArgMatches, progress: Arc<dyn Progress>) -> Result<Outcome> {
    let no_command = || Error::new("give a command").usage();
    let (name, matches) = matches.subcommand().ok_or_else(no_command)?;
    let subcommand =
        commands::ALL.iter().find(|subcommand| subcommand.name == name).ok_or_else(no_command)?;

    let mut runner = Runner {
        context: Context { limits: global_flags::limits(matches), progress, ..Context::default() },
        force: flags::is_set(matches, "force"),
        ..Runner::default()
    };
    if flags::is_set(matches, "timings") {
        runner.timings = Some(Arc::default());
    }
    let invocation = Invocation {
        matches,
        runner: &runner,
        program: Program { declare: command, answer, graph: command_graph },
    };
    // The job runs inside the pool, so that its many small parallel steps need not wake it each time.
    let pool = thread_pool(global_flags::threads(matches))?;
    let mut outcome = pool.install(|| (subcommand.run)(invocation))?;
    outcome.timings = runner.timings.as_ref().map(|timings| timings.all());
    Ok(outcome)
}
