//! Prints what a command did, and gives its exit code. Results go to stdout; notes and errors to stderr.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{Write, stderr, stdout};

use flinders_graph::Timing;
use flinders_job::{Error, Result};

use crate::outcome::{Outcome, json_error};

const SUCCESS: u8 = 0;
const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;

pub struct Printer {
    pub json: bool,
    pub quiet: bool,
}

/// Prints a line. Unlike `println!` it does not panic at a closed pipe, which is the reader's choice.
fn print_line(mut stream: impl Write, line: impl Display) {
    _ = writeln!(stream, "{line}");
}

impl Printer {
    pub fn of(matches: &clap::ArgMatches) -> Self {
        Self { json: matches.get_flag("json"), quiet: matches.get_flag("quiet") }
    }

    /// Returns the exit code.
    pub fn print(&self, result: Result<Outcome>) -> u8 {
        match result {
            Ok(outcome) => self.print_outcome(&outcome),
            Err(error) => self.print_error(&error),
        }
    }

    fn print_error(&self, error: &Error) -> u8 {
        print_line(stderr(), format_args!("error: {error}"));
        if self.json {
            print_line(stdout(), json_error(&error.to_string()));
        }
        if error.is_usage() { BAD_USAGE } else { BAD_INPUT }
    }

    fn print_outcome(&self, outcome: &Outcome) -> u8 {
        if !self.quiet {
            for note in outcome.notes.as_slice() {
                print_line(stderr(), format_args!("note: {}", note.text));
            }
        }
        for error in &outcome.errors {
            print_line(stderr(), format_args!("error: {error}"));
        }
        if let Some(timings) = &outcome.timings {
            print_timings(timings);
        }
        if self.json {
            print_line(stdout(), outcome.to_json());
        } else {
            self.print_text(outcome);
        }
        if outcome.errors.is_empty() { SUCCESS } else { BAD_INPUT }
    }

    fn print_text(&self, outcome: &Outcome) {
        for line in &outcome.answer {
            print_line(stdout(), line);
        }
        if !self.quiet {
            for line in &outcome.summary {
                print_line(stdout(), line);
            }
        }
    }
}

fn print_timings(timings: &[Timing]) {
    let total: f64 = timings.iter().map(|timing| timing.seconds).sum();
    let longest_id = timings.iter().map(|timing| timing.node.chars().count()).max().unwrap_or(0);
    let width = longest_id.max("node".len());
    print_line(stderr(), format_args!("{:width$}  seconds  share  peak so far", "node"));
    for Timing { node, seconds, peak_bytes } in timings {
        let percent = 100.0 * seconds / total;
        let peak = peak_bytes.map(|bytes| format!("{} MB", bytes / 1_000_000)).unwrap_or_default();
        print_line(stderr(), format_args!("{node:width$} {seconds:8.3} {percent:4.0} % {peak:>12}"));
    }
}

/// What the flag parser found, on one line.
pub fn usage_cause(error: &clap::Error) -> String {
    let text = error.to_string();
    let first_paragraph = text.split("\n\n").next().unwrap_or_default();
    let words: Vec<&str> = first_paragraph.trim_start_matches("error: ").split_whitespace().collect();
    let cause = words.join(" ");
    if names_further_file(error) { format!("{cause}. {SEVERAL_FILES}") } else { cause }
}

const SEVERAL_FILES: &str =
    "A command takes one model. For many, save its graph with --save-graph, and use `flinders batch --each`.";

/// Whether the parser stopped at the name of a file that it had no place for, as a shell's `*.glb` gives.
fn names_further_file(error: &clap::Error) -> bool {
    let argument = error.get(clap::error::ContextKind::InvalidArg).map(ToString::to_string);
    error.kind() == clap::error::ErrorKind::UnknownArgument
        && argument.is_some_and(|name| std::path::Path::new(&name).is_file())
}

/// Prints what the flag parser found, which may also be a request for help. Returns the exit code.
pub fn print_usage(error: &clap::Error, arguments: &[OsString]) -> u8 {
    _ = error.print();
    if names_further_file(error) {
        print_line(stderr(), format_args!("\n{SEVERAL_FILES}"));
    }
    if !error.use_stderr() {
        return SUCCESS;
    }
    // The flags could not be parsed, so this one is looked for by its text.
    if arguments.iter().any(|arg| arg == "--json" || arg == "--json=true") {
        print_line(stdout(), json_error(&usage_cause(error)));
    }
    BAD_USAGE
}
