//! What a command did, both as JSON and as lines for the terminal.

use std::path::Path;

use flinders_graph::{Facts, Report, Timing};
use flinders_io::Stamp;
use flinders_job::Notes;
use flinders_job::text::counted;
use serde_json::{Value, json};

/// Of more files than this, the summary names only the first and the last.
const MOST_FILES_NAMED: usize = 4;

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
    /// The errors of those parts of the work that failed while the rest went on.
    pub errors: Vec<String>,
}

/// A path as the user would write it.
pub fn shown(path: &Path) -> String {
    let current_folder = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(current_folder).unwrap_or(path).display().to_string()
}

/// The JSON of a command that failed.
pub fn json_error(text: &str) -> Value {
    json!({ "error": text, "notes": [] })
}

impl Outcome {
    /// The outcome of a run that wrote files, with `json` and `summary` of its own.
    pub fn of(report: Report, mut json: Facts, mut summary: Vec<String>) -> Self {
        let files: Vec<String> = report.files.iter().map(|file| shown(file)).collect();
        // If the model goes to standard output, nothing else may.
        if files.iter().any(|file| file == flinders_io::STANDARD) {
            return Self { notes: report.notes, ..Self::default() };
        }
        match &files[..] {
            [] => {}
            [first, .., last] if files.len() > MOST_FILES_NAMED => {
                summary.push(format!("Wrote {}: {first} … {last}", counted(files.len(), "file")));
            }
            all => summary.push(format!("Wrote {}", all.join(", "))),
        }
        json.insert("files".into(), files.into());
        Self { json, summary, notes: report.notes, inputs: report.inputs, ..Self::default() }
    }

    pub fn to_json(&self) -> Value {
        let mut json = self.json.clone();
        json.insert("notes".into(), json!(self.notes.as_slice()));
        if let Some(timings) = &self.timings {
            json.insert("timings".into(), timings.iter().map(timing_json).collect());
        }
        if let Some(first) = self.errors.first() {
            json.insert("error".into(), first.clone().into());
        }
        Value::Object(json)
    }
}

fn timing_json(timing: &Timing) -> Value {
    json!({ "node": timing.node, "seconds": timing.seconds, "peak_bytes": timing.peak_bytes })
}
