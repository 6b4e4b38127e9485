//! Prints what a command did. Results go to stdout; notes and errors to stderr.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use flinders_graph::{Facts, Report, Timing};
use flinders_io::Stamp;
use flinders_job::text::counted;
use flinders_job::{Notes, Result};
use serde_json::{Value, json};

const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;

#[derive(Default)]
pub struct Outcome {
    pub json: Facts,
    /// The answer to a question, which `--quiet` keeps.
    pub answer: Vec<String>,
    /// What was done, which `--quiet` drops.
    pub summary: Vec<String>,
    pub notes: Notes,
    pub timings: Option<Vec<Timing>>,
    /// The files that were read, as they were then.
    pub inputs: Vec<Stamp>,
    /// Of those parts of the work that failed while the rest went on.
    pub errors: Vec<String>,
}

/// A path as the user would write it.
pub fn shown(path: &Path) -> String {
    path.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(path).display().to_string()
}

impl Outcome {
    /// The outcome of a run that wrote files, with `json` and `summary` of its own.
    pub fn of(report: Report, mut json: Facts, mut summary: Vec<String>) -> Self {
        let files: Vec<String> = report.files.iter().map(|file| shown(file)).collect();
        // The model is all that may go to standard output.
        if files.iter().any(|file| file == flinders_io::STANDARD) {
            return Self { notes: report.notes, ..Self::default() };
        }
        match &files[..] {
            [] => {}
            [first, .., last] if files.len() > 4 => {
                summary.push(format!("Wrote {}: {first} … {last}", counted(files.len(), "file")))
            }
            all => summary.push(format!("Wrote {}", all.join(", "))),
        }
        json.insert("files".into(), files.into());
        Self { json, summary, notes: report.notes, inputs: report.inputs, ..Self::default() }
    }

    pub fn to_json(&self) -> Value {
        let mut json = self.json.clone();
        json.insert("notes".into(), json!(self.notes.as_slice()));
        let row =
            |one: &Timing| json!({ "node": one.node, "seconds": one.seconds, "peak_bytes": one.peak_bytes });
        json.extend(self.timings.iter().map(|timings| ("timings".into(), timings.iter().map(row).collect())));
        json.extend(self.errors.first().map(|first| ("error".into(), first.clone().into())));
        Value::Object(json)
    }
}

pub struct Printer {
    pub json: bool,
    pub quiet: bool,
}

/// A closed pipe is the reader's choice, not a fault.
fn say(mut stream: impl Write, line: impl std::fmt::Display) {
    _ = writeln!(stream, "{line}");
}

pub fn json_error(text: &str) -> Value {
    json!({ "error": text, "notes": [] })
}

fn print_timings(timings: &[Timing]) {
    let total: f64 = timings.iter().map(|timing| timing.seconds).sum();
    let width = timings.iter().map(|timing| timing.node.chars().count()).fold(4, usize::max);
    say(std::io::stderr(), format_args!("{:width$}  seconds  share  peak so far", "node"));
    for Timing { node, seconds, peak_bytes } in timings {
        let (share, peak) = (
            100.0 * seconds / total,
            peak_bytes.map_or(String::new(), |bytes| format!("{} MB", bytes / 1_000_000)),
        );
        say(std::io::stderr(), format_args!("{node:width$} {seconds:8.3} {share:4.0} % {peak:>12}"));
    }
}

impl Printer {
    pub fn of(matches: &clap::ArgMatches) -> Self {
        Self { json: matches.get_flag("json"), quiet: matches.get_flag("quiet") }
    }

    /// Returns the exit code.
    pub fn print(&self, outcome: Result<Outcome>) -> u8 {
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(error) => {
                say(std::io::stderr(), format_args!("error: {error}"));
                if self.json {
                    say(std::io::stdout(), json_error(&error.to_string()));
                }
                return if error.is_usage() { BAD_USAGE } else { BAD_INPUT };
            }
        };
        let Outcome { answer, summary, notes, timings, errors, .. } = &outcome;
        let notes = notes.as_slice().iter().filter(|_| !self.quiet);
        notes.for_each(|note| say(std::io::stderr(), format_args!("note: {}", note.text)));
        errors.iter().for_each(|error| say(std::io::stderr(), format_args!("error: {error}")));
        timings.iter().for_each(|timings| print_timings(timings));
        if self.json {
            say(std::io::stdout(), outcome.to_json());
        } else {
            answer
                .iter()
                .chain(summary.iter().filter(|_| !self.quiet))
                .for_each(|line| say(std::io::stdout(), line));
        }
        if errors.is_empty() { 0 } else { BAD_INPUT }
    }
}

/// What the flag parser found, on one line.
pub fn usage_cause(error: &clap::Error) -> String {
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    cause.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Prints what the flag parser found, which may also be a request for help. Returns the exit code.
pub fn bad_usage(error: &clap::Error, arguments: &[OsString]) -> u8 {
    _ = error.print();
    if !error.use_stderr() {
        return 0;
    }
    if arguments.iter().any(|arg| arg == "--json" || arg == "--json=true") {
        say(std::io::stdout(), json_error(&usage_cause(error)));
    }
    BAD_USAGE
}
