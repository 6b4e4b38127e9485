//! The `flinders` command. Each subcommand builds or loads a graph and runs it; there is no second code path.

mod commands;
mod flags;
mod outcome;
mod progress;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{ArgMatches, Command};
use flinders_graph::Runner;
use flinders_value::{Error, Result};
use outcome::{Outcome, Printer};

/// It keeps freed memory and asks for large pages. With the system's, page faults take a third of a short job.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn command() -> Command {
    Command::new("flinders")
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

fn main() -> ExitCode {
    let matches = match command().try_get_matches() {
        Ok(matches) => matches,
        Err(error) => return outcome::bad_usage(&error),
    };
    // Without a handler an interrupt would still leave the old files alone, but the temporary ones too.
    _ = ctrlc::set_handler(|| flinders_io::abandon_outputs(130));
    let printer = Printer::of(&matches);
    let bar = Arc::new(progress::Bar::new(!printer.quiet && matches.subcommand_name() != Some("edit")));
    let outcome = run(&matches, bar.clone());
    bar.clear();
    printer.print(outcome)
}

fn run(matches: &ArgMatches, progress: Arc<progress::Bar>) -> Result<Outcome> {
    let chosen = commands::ALL.iter().find_map(|one| Some((one, matches.subcommand_matches(one.name)?)));
    let (subcommand, matches) = chosen.ok_or_else(|| Error::new("give a command").usage())?;
    let runner = Runner {
        limits: flags::limits(matches),
        force: flags::is_set(matches, "force"),
        progress,
        timings: flags::is_set(matches, "timings").then(Arc::default),
        ..Runner::default()
    };
    let threads = matches.get_one::<u16>("threads").map_or(0, |&threads| threads.into());
    // The job runs inside the pool, so that its many small parallel steps need not wake it each time.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(16 << 20).build();
    let pool = pool.map_err(|error| Error::new(format!("can't start the threads: {error}")))?;
    let outcome = pool.install(|| (subcommand.run)(matches, &runner))?;
    Ok(Outcome { timings: runner.timings.as_ref().map(|timings| timings.all()), ..outcome })
}
