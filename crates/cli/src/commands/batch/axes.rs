//! What a batch varies. Each `--each` or `--wedge` is an axis: a parameter, and the values that it takes in turn.

use std::ops::RangeInclusive;
use std::path::Path;

use clap::ArgMatches;
use flinders_graph::Graph;
use flinders_job::{Error, Result, bail};

use crate::arguments::unicode;
use crate::changes::{self, Change};

pub const MOST_JOBS: usize = 100_000;

pub struct Axis {
    /// `ID.KEY`, as it was typed.
    pub name: String,
    key: String,
    /// The words that stand for it, in braces, in the pattern of the output.
    pub placeholders: Vec<String>,
    pub values: Vec<AxisValue>,
}

pub struct AxisValue {
    /// As the parameter gets it.
    pub text: String,
    /// As it goes into a file's name.
    pub word: String,
}

/// Where an axis has its values from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Files,
    Wedge,
}

impl Source {
    fn flag(self) -> &'static str {
        match self {
            Self::Files => "each",
            Self::Wedge => "wedge",
        }
    }

    /// The values that `change` lists, each of which is tried on `graph`.
    fn values(self, change: &Change, graph: &mut Graph) -> Result<Vec<AxisValue>> {
        let mut values = match self {
            Self::Files => matching_files(change.value)?,
            Self::Wedge => wedge_values(change.value)?,
        };
        for value in &mut values {
            value.text = checked_value(graph, change, &value.text)?;
        }
        Ok(values)
    }
}

/// The axes of the command: first those of files, and then the wedges.
pub fn parse(matches: &ArgMatches, graph: &mut Graph) -> Result<Vec<Axis>> {
    let mut axes: Vec<Axis> = Vec::new();
    for source in [Source::Files, Source::Wedge] {
        let flag = source.flag();
        for change in changes::given(matches, flag) {
            let change = change?;
            let values = source.values(&change, graph);
            let Change { name, key, .. } = change;
            let values = values.map_err(|error| error.about(format_args!("--{flag} {name}")).usage())?;
            if axes.iter().any(|axis| axis.name == name) {
                return Err(Error::new(format!("`{name}` is varied twice")).usage());
            }

            // A bare key stands for an axis only if no other axis has the same key.
            let mut placeholders = vec![name.to_owned()];
            if axes.iter().all(|axis| axis.key != key) {
                placeholders.push(key.clone());
            }
            for axis in &mut axes {
                axis.placeholders.retain(|placeholder| *placeholder != key);
            }
            if source == Source::Files && axes.is_empty() {
                placeholders.push("name".to_owned());
            }
            axes.push(Axis { name: name.to_owned(), key, placeholders, values });
        }
    }
    Ok(axes)
}

/// Sets the parameter of `change` to `value`, so that a bad one fails before any job runs. Returns the value as a job
/// gets it: a path is made absolute.
pub fn checked_value(graph: &mut Graph, change: &Change, value: &str) -> Result<String> {
    graph.set(change.id, &change.key, value)?;
    if graph.is_file(change.id, &change.key, value) {
        absolute(Path::new(value))
    } else {
        Ok(value.to_owned())
    }
}

pub fn absolute(path: &Path) -> Result<String> {
    let whole = std::path::absolute(path).map_err(|error| Error::io("find", path, &error))?;
    Ok(unicode(&whole)?.to_owned())
}

fn matching_files(pattern: &str) -> Result<Vec<AxisValue>> {
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let found = glob::glob_with(pattern, options).map_err(|error| Error::new(error.to_string()))?;
    let mut values = Vec::new();
    for path in found.flatten().filter(|path| !path.is_dir()) {
        // In the name of an output, these characters would stand for a piece or a frame.
        let word = path.file_stem().unwrap_or_default().to_string_lossy().replace(['{', '}', '#'], "_");
        values.push(AxisValue { text: absolute(&path)?, word });
    }
    if values.is_empty() {
        bail!("no file matches `{pattern}`");
    }
    Ok(values)
}

/// The values of `1..20`, of `a,b,c`, or of `0,1,0;1,0,0`.
fn wedge_values(text: &str) -> Result<Vec<AxisValue>> {
    let texts: Vec<String> = if let Some(range) = parse_range(text) {
        // One too many is enough for the plan to refuse it.
        range.take(MOST_JOBS + 1).map(|number| number.to_string()).collect()
    } else {
        let separator = if text.contains(';') { ';' } else { ',' };
        text.split_terminator(separator).map(|value| value.trim().to_owned()).collect()
    };
    if texts.is_empty() {
        bail!("`{text}` has no values");
    }
    Ok(texts.into_iter().map(|text| AxisValue { word: safe_word(&text), text }).collect())
}

fn parse_range(text: &str) -> Option<RangeInclusive<i64>> {
    let (first, last) = text.split_once("..")?;
    Some(first.parse().ok()?..=last.parse().ok()?)
}

/// A value with nothing in it that could lead a path into another folder.
fn safe_word(value: &str) -> String {
    let is_unsafe = |letter: char| !letter.is_alphanumeric() && !"-.".contains(letter);
    value.replace(is_unsafe, "_").replace("..", "_")
}
