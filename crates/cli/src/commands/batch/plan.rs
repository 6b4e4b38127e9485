//! Lists a batch's jobs, and refuses it if any two would write one file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use flinders_graph::Graph;
use flinders_job::text::suggestion;
use flinders_job::{Error, Result, bail};

use super::axes::{self, Axis, AxisValue, MOST_JOBS, absolute, checked_value};
use crate::arguments::{check_output, required_path};
use crate::flags::Flag;
use crate::outcome::shown;
use crate::{changes, global_flags};

pub struct Job {
    /// The arguments of its `flinders run`. Every path is absolute, for workers elsewhere.
    pub arguments: Vec<String>,
    /// Its value on each axis, by the name of the axis.
    pub values: BTreeMap<String, String>,
    pub out: PathBuf,
    /// Its caption on the contact sheet.
    pub label: String,
}

pub struct Plan {
    pub graph_text: String,
    pub axes: Vec<Axis>,
    pub jobs: Vec<Job>,
    /// The deepest folder that all outputs are below. Braces in its own path are no placeholders.
    pub folder: PathBuf,
    /// The path of the outputs from `folder`, with its placeholders.
    pattern: String,
    /// The arguments that every job starts with.
    shared_arguments: Vec<String>,
}

/// Why a job can't write a file.
enum Claim {
    Input,
    OutputOfJob(usize),
}

/// The flags of `flinders run` that a batch has too, and gives to every job as they are.
pub fn passed_flags() -> Vec<Flag> {
    let mut flags = [Flag::writing(), Flag::timing()].concat();
    // These name a file, which every job would write.
    flags.retain(|flag| !["table", "neighbours"].contains(&flag.name));
    flags
}

impl Plan {
    pub fn of(matches: &ArgMatches) -> Result<Self> {
        check_output(matches, None)?;
        let graph_path = required_path(matches, "graph");
        let mut graph = Graph::load(graph_path, flinders::KINDS)?;
        let graph_text = graph.text();
        let shared_arguments = shared_arguments(matches, graph_path, &mut graph)?;

        let out = required_path(matches, "out");
        let fixed_start = fixed_folders(out);
        let folder = PathBuf::from(absolute(&Path::new(".").join(&fixed_start))?);
        let pattern = out.strip_prefix(&fixed_start).unwrap_or(out).to_string_lossy().into_owned();

        let axes = axes::parse(matches, &mut graph)?;
        let mut plan = Self { graph_text, axes, jobs: Vec::new(), folder, pattern, shared_arguments };
        plan.jobs = plan.list_jobs().map_err(Error::usage)?;
        Ok(plan)
    }

    /// The job with these `values`, one for each axis.
    pub fn job(&self, values: &[&AxisValue]) -> Result<Job> {
        let out = self.folder.join(self.fill_pattern(values)?);
        let mut arguments = self.shared_arguments.clone();
        let mut shown_values = BTreeMap::new();
        for (axis, value) in self.axes.iter().zip(values) {
            arguments.push(format!("--set={}={}", axis.name, value.text));
            shown_values.insert(axis.name.clone(), shown(Path::new(&value.text)));
        }
        arguments.push(format!("--out={}", out.display()));
        let words: Vec<&str> = values.iter().map(|value| value.word.as_str()).collect();
        Ok(Job { arguments, values: shown_values, out, label: words.join(" ") })
    }

    fn fill_pattern(&self, values: &[&AxisValue]) -> Result<String> {
        let mut filled = String::new();
        let mut rest = self.pattern.as_str();
        while let Some((before, opened)) = rest.split_once('{')
            && let Some((placeholder, after)) = opened.split_once('}')
        {
            filled += before;
            filled += self.word_for(placeholder, values)?;
            rest = after;
        }
        Ok(filled + rest)
    }

    fn word_for<'a>(&self, placeholder: &str, values: &[&'a AxisValue]) -> Result<&'a str> {
        for (axis, value) in self.axes.iter().zip(values) {
            if axis.placeholders.iter().any(|own| own == placeholder) {
                return Ok(&value.word);
            }
        }
        // The job's Export node fills this one in.
        if placeholder == "piece" {
            return Ok("{piece}");
        }
        let hint = suggestion(placeholder, self.axes.iter().flat_map(|axis| &axis.placeholders));
        bail!("nothing stands for {{{placeholder}}} in the output{hint}")
    }

    /// The values of the job with this `index`, read as a mixed-radix number. The last axis changes fastest.
    fn combination(&self, index: usize) -> Vec<&AxisValue> {
        let mut values = Vec::new();
        let mut remaining = index;
        for axis in self.axes.iter().rev() {
            values.push(&axis.values[remaining % axis.values.len()]);
            remaining /= axis.values.len();
        }
        values.reverse();
        values
    }

    fn list_jobs(&self) -> Result<Vec<Job>> {
        let count = self.axes.iter().map(|axis| axis.values.len()).fold(1, usize::saturating_mul);
        if count > MOST_JOBS {
            bail!("a batch can't have over 100,000 jobs");
        }
        // Paths are compared in lower case, since two names may be one file on Windows.
        let mut claims = BTreeMap::new();
        for value in self.axes.iter().flat_map(|axis| &axis.values) {
            claims.insert(value.text.to_lowercase(), Claim::Input);
        }
        let mut jobs: Vec<Job> = Vec::new();
        for index in 0..count {
            let job = self.job(&self.combination(index))?;
            match claims.insert(job.out.to_string_lossy().to_lowercase(), Claim::OutputOfJob(index)) {
                None => jobs.push(job),
                Some(Claim::Input) => {
                    bail!("a job would write {}, which is an input of the batch", shown(&job.out))
                }
                Some(Claim::OutputOfJob(earlier)) => {
                    bail!("two jobs would write {}{}", shown(&job.out), difference(&jobs[earlier], &job))
                }
            }
        }
        Ok(jobs)
    }
}

fn shared_arguments(matches: &ArgMatches, graph_path: &Path, graph: &mut Graph) -> Result<Vec<String>> {
    let mut arguments = vec!["run".to_owned(), absolute(graph_path)?];
    for change in changes::given(matches, "set") {
        let change = change?;
        let name = change.name;
        let value = checked_value(graph, &change, change.value)
            .map_err(|error| error.about(format_args!("--set {name}")))?;
        arguments.push(format!("--set={name}={value}"));
    }
    for flag in [passed_flags(), Flag::reading()].concat() {
        if let Some(text) = flag.given(matches) {
            arguments.push(format!("--{}={text}", flag.long()));
        }
    }
    arguments.extend(global_flags::given_limits(matches));
    Ok(arguments)
}

/// The folders at the start of `pattern` that have no placeholder.
fn fixed_folders(pattern: &Path) -> PathBuf {
    let folders = pattern.parent().unwrap_or(pattern).components();
    folders.take_while(|folder| !folder.as_os_str().to_string_lossy().contains('{')).collect()
}

/// The end of a message that names an axis on which two jobs differ, if there is one.
fn difference(earlier: &Job, later: &Job) -> String {
    for ((name, first), second) in earlier.values.iter().zip(later.values.values()) {
        if first != second {
            return format!(": `{name}` is {first} in one and {second} in the other");
        }
    }
    String::new()
}
