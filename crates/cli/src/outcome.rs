//! Prints what a command did. Results go to stdout; notes and errors to stderr.

use std::io::Write;
use std::process::ExitCode;

use flinders_graph::{Facts, Report, Timing};
use flinders_value::text::counted;
use flinders_value::{Notes, Result};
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
}

impl Outcome {
    /// The outcome of a run that wrote files, with `json` and `summary` of its own.
    pub fn of(report: Report, mut json: Facts, mut summary: Vec<String>) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let files: Vec<String> = report
            .files
            .iter()
            .map(|file| file.strip_prefix(&here).unwrap_or(file).display().to_string())
            .collect();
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
        Self { json, summary, notes: report.notes, ..Self::default() }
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

fn print_json_error(text: &str) {
    say(std::io::stdout(), json!({ "error": text, "notes": [] }));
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

    pub fn print(&self, outcome: Result<Outcome>) -> ExitCode {
        let Outcome { mut json, answer, summary, notes, timings } = match outcome {
            Ok(outcome) => outcome,
            Err(error) => {
                say(std::io::stderr(), format_args!("error: {error}"));
                if self.json {
                    print_json_error(&error.to_string());
                }
                return ExitCode::from(if error.is_usage() { BAD_USAGE } else { BAD_INPUT });
            }
        };
        let notes = notes.as_slice().iter();
        notes
            .clone()
            .filter(|_| !self.quiet)
            .for_each(|note| say(std::io::stderr(), format_args!("note: {}", note.text)));
        if let Some(timings) = timings {
            print_timings(&timings);
            let row = |one: &Timing| json!({ "node": one.node, "seconds": one.seconds, "peak_bytes": one.peak_bytes });
            json.insert("timings".into(), timings.iter().map(row).collect());
        }
        if self.json {
            json.insert(
                "notes".into(),
                notes.map(|note| json!({ "code": note.code, "text": note.text })).collect(),
            );
            say(std::io::stdout(), Value::Object(json));
        } else {
            answer
                .iter()
                .chain(summary.iter().filter(|_| !self.quiet))
                .for_each(|line| say(std::io::stdout(), line));
        }
        ExitCode::SUCCESS
    }
}

/// Prints what the flag parser found, which may also be a request for help.
pub fn bad_usage(error: &clap::Error) -> ExitCode {
    _ = error.print();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    if std::env::args_os().any(|arg| arg == "--json" || arg == "--json=true") {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        print_json_error(&cause.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    ExitCode::from(BAD_USAGE)
}
