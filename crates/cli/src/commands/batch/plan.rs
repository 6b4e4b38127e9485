//! Lists a batch's jobs, and refuses it if any two would write one file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use flinders_graph::Graph;
use flinders_job::text::suggestion;
use flinders_job::{Error, Result, bail};

use super::{passed_flags, shown};
use crate::commands::run::{pairs, split_change};
use crate::commands::{check_output, required_path, unicode};
use crate::flags::{self, Flag};

const MOST_JOBS: usize = 100_000;

/// A parameter, and the values that it takes in turn.
pub struct Axis {
    /// `ID.KEY`.
    pub name: String,
    /// What stands for it in the pattern.
    pub holes: Vec<String>,
    /// Each as the parameter gets it, and as a file's name does.
    pub values: Vec<(String, String)>,
}

pub struct Job {
    /// Those of its `flinders run`. Every path is absolute, for workers elsewhere.
    pub arguments: Vec<String>,
    pub values: BTreeMap<String, String>,
    pub out: PathBuf,
    pub label: String,
}

pub struct Plan {
    pub graph_text: String,
    pub axes: Vec<Axis>,
    pub jobs: Vec<Job>,
    /// The deepest folder that all outputs are below.
    pub folder: PathBuf,
    shared: Vec<String>,
    /// The folder that it starts from, which may have braces of its own, and the rest.
    pattern: (PathBuf, String),
}

fn absolute(path: &Path) -> Result<String> {
    let whole = std::path::absolute(path).map_err(|error| Error::io("find", path, &error))?;
    unicode(&whole).map(str::to_owned)
}

fn files(pattern: &str) -> Result<Vec<(String, String)>> {
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let found = glob::glob_with(pattern, options).map_err(|error| Error::new(error.to_string()))?;
    let value = |path: PathBuf| {
        Ok((
            absolute(&path)?,
            path.file_stem().unwrap_or_default().to_string_lossy().replace(['{', '}', '#'], "_"),
        ))
    };
    let values: Vec<_> = found.flatten().filter(|path| !path.is_dir()).map(value).collect::<Result<_>>()?;
    Some(values)
        .filter(|values| !values.is_empty())
        .ok_or_else(|| Error::new(format!("no file matches `{pattern}`")))
}

fn wedge(text: &str) -> Result<Vec<(String, String)>> {
    let range =
        text.split_once("..").and_then(|(first, last)| Some(first.parse::<i64>().ok()?..=last.parse().ok()?));
    let values: Vec<String> = match range {
        Some(range) => range.take(MOST_JOBS + 1).map(|value| value.to_string()).collect(),
        None => text
            .split_terminator(if text.contains(';') { ';' } else { ',' })
            .map(|value| value.trim().to_owned())
            .collect(),
    };
    if values.is_empty() {
        bail!("`{text}` has no values");
    }
    let plain = |value: &str| {
        value
            .replace(|letter: char| !letter.is_alphanumeric() && !"-.".contains(letter), "_")
            .replace("..", "_")
    };
    Ok(values.into_iter().map(|value| (value.clone(), plain(&value))).collect())
}

/// `ID.KEY=VALUE` with the path in it made absolute, if it has one. It fails as the graph would.
fn checked(graph: &mut Graph, name: &str, value: &str) -> Result<String> {
    let (id, key) = split_change(name);
    graph.set(id, &key, value)?;
    if graph.is_file(id, &key, value) { absolute(Path::new(value)) } else { Ok(value.to_owned()) }
}

fn axes(matches: &ArgMatches, graph: &mut Graph) -> Result<Vec<Axis>> {
    let mut axes: Vec<Axis> = Vec::new();
    for flag in ["each", "wedge"] {
        for pair in pairs(matches, flag) {
            let (name, text) = pair?;
            let values = if flag == "each" { files(text) } else { wedge(text) }.and_then(|values| {
                values.into_iter().map(|(value, word)| Ok((checked(graph, name, &value)?, word))).collect()
            });
            let values = values.map_err(|error| error.about(format_args!("--{flag} {name}")).usage())?;
            let key = split_change(name).1;
            if axes.iter().any(|axis| axis.name == name) {
                return Err(Error::new(format!("`{name}` is varied twice")).usage());
            }
            let is_shared = axes.iter().any(|axis| split_change(&axis.name).1 == key);
            axes.iter_mut().for_each(|axis| axis.holes.retain(|hole| *hole != key));
            let first_file = (flag == "each" && axes.is_empty()).then(|| "name".to_owned());
            let holes =
                [name.to_owned()].into_iter().chain((!is_shared).then_some(key)).chain(first_file).collect();
            axes.push(Axis { name: name.to_owned(), holes, values });
        }
    }
    Ok(axes)
}

impl Plan {
    pub fn of(matches: &ArgMatches) -> Result<Self> {
        let [file, out] = ["graph", "out"].map(|name| required_path(matches, name));
        check_output(matches, None)?;
        let mut graph = Graph::load(file, flinders::KINDS)?;
        let (graph_text, mut shared) = (graph.text(), vec!["run".to_owned(), absolute(file)?]);
        for pair in pairs(matches, "set") {
            let (name, value) = pair?;
            let value = checked(&mut graph, name, value)
                .map_err(|error| error.about(format_args!("--set {name}")))?;
            shared.push(format!("--set={name}={value}"));
        }
        let flags = [passed_flags(), Flag::reading()].concat();
        shared.extend(
            flags.iter().filter_map(|flag| Some(format!("--{}={}", flag.long(), flag.given(matches)?))),
        );
        shared.extend(flags::given_limits(matches));
        let fixed = out
            .parent()
            .unwrap_or(out)
            .components()
            .take_while(|step| !step.as_os_str().to_string_lossy().contains('{'));
        let start: PathBuf = fixed.collect();
        let folder = PathBuf::from(absolute(&Path::new(".").join(&start))?);
        let pattern =
            (folder.clone(), out.strip_prefix(&start).unwrap_or(out).to_string_lossy().into_owned());
        let mut plan =
            Self { graph_text, axes: axes(matches, &mut graph)?, jobs: Vec::new(), folder, shared, pattern };
        plan.list().map_err(Error::usage)?;
        Ok(plan)
    }

    /// The arguments and the output of a job with these `values`, one for each axis.
    pub fn line(&self, values: &[&(String, String)]) -> Result<(Vec<String>, PathBuf)> {
        let (mut name, mut rest) = (String::new(), self.pattern.1.as_str());
        while let Some((before, (hole, after))) =
            rest.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            let value =
                self.axes.iter().zip(values).find(|(axis, _)| axis.holes.iter().any(|own| own == hole));
            let Some(word) = value.map(|value| value.1.1.as_str()).or((hole == "piece").then_some("{piece}"))
            else {
                bail!(
                    "nothing stands for {{{hole}}} in the output{}",
                    suggestion(hole, self.axes.iter().flat_map(|axis| &axis.holes))
                );
            };
            (name, rest) = (name + before + word, after);
        }
        let out = self.pattern.0.join(name + rest);
        let changes =
            self.axes.iter().zip(values).map(|(axis, value)| format!("--set={}={}", axis.name, value.0));
        Ok((
            self.shared.iter().cloned().chain(changes).chain([format!("--out={}", out.display())]).collect(),
            out,
        ))
    }

    fn list(&mut self) -> Result<()> {
        let count = self.axes.iter().fold(1usize, |count, axis| count.saturating_mul(axis.values.len()));
        if count > MOST_JOBS {
            bail!("a batch can't have over 100,000 jobs");
        }
        // In lower case, since two names may be one file on Windows.
        let lower = |path: &Path| path.to_string_lossy().to_lowercase();
        let inputs =
            self.axes.iter().flat_map(|axis| &axis.values).map(|value| (lower(Path::new(&value.0)), None));
        let mut taken: BTreeMap<String, Option<usize>> = inputs.collect();
        for index in 0..count {
            let digits = self.axes.iter().rev().scan(index, |left, axis| {
                Some(&axis.values[std::mem::replace(left, *left / axis.values.len()) % axis.values.len()])
            });
            let values: Vec<_> = digits.collect::<Vec<_>>().into_iter().rev().collect();
            let (arguments, out) = self.line(&values)?;
            let label = values.iter().map(|value| value.1.as_str()).collect::<Vec<_>>().join(" ");
            let values: BTreeMap<_, _> = self
                .axes
                .iter()
                .zip(values)
                .map(|(axis, value)| (axis.name.clone(), shown(Path::new(&value.0))))
                .collect();
            match taken.insert(lower(&out), Some(index)) {
                Some(None) => bail!("a job would write {}, which is an input of the batch", shown(&out)),
                Some(Some(other)) => {
                    let differing = values
                        .iter()
                        .zip(self.jobs[other].values.values())
                        .find(|(own, other)| own.1 != *other);
                    let how = differing.map(|((name, own), other)| {
                        format!(": `{name}` is {other} in one and {own} in the other")
                    });
                    bail!("two jobs would write {}{}", shown(&out), how.unwrap_or_default());
                }
                None => self.jobs.push(Job { arguments, values, out, label }),
            }
        }
        Ok(())
    }
}
