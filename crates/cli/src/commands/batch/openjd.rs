//! A batch as an Open Job Description template: one step, with a task for each job.

use std::path::Path;

use flinders_job::{Error, Result};
use serde_json::{Value, json};

use super::axes::AxisValue;
use super::plan::Plan;

/// The format allows this many values for a parameter.
const MOST_VALUES: usize = 1024;
/// It allows 16 parameters, and each axis takes two.
const MOST_AXES: usize = 8;

pub fn template(plan: &Plan) -> Result<Value> {
    check_fits(plan)?;
    // Each axis is two parameters that go in step: its value, and the word for that in a file's name.
    let mut parameters = Vec::new();
    let mut associations = Vec::new();
    let mut references = Vec::new();
    for (index, axis) in plan.axes.iter().enumerate() {
        let text_name = format!("Value{index}");
        let word_name = format!("Word{index}");
        let texts: Vec<&str> = axis.values.iter().map(|value| value.text.as_str()).collect();
        let kind = if texts.iter().all(|text| Path::new(text).is_absolute()) { "PATH" } else { "STRING" };
        parameters.push(parameter(&text_name, kind, texts));
        parameters.push(parameter(
            &word_name,
            "STRING",
            axis.values.iter().map(|value| value.word.as_str()).collect(),
        ));
        associations.push(format!("({text_name}, {word_name})"));
        references.push(AxisValue { text: reference(&text_name), word: reference(&word_name) });
    }
    let mut arguments = plan.job(&references.iter().collect::<Vec<_>>())?.arguments;

    // A farm maps a path to its workers' file systems only if it is a parameter of the type PATH. Those of the job can't
    // have absolute defaults, so these are parameters of the task, with one value.
    for argument in &mut arguments {
        let Some(path) = path_in(argument, plan).filter(|_| parameters.len() < 2 * MOST_AXES) else {
            continue;
        };
        let name = format!("Path{}", parameters.len());
        parameters.push(parameter(&name, "PATH", vec![&path]));
        *argument = argument.replacen(&path, &reference(&name), 1);
        associations.push(name);
    }

    let action = json!({ "command": "{{Param.Command}}", "args": arguments });
    let mut step = json!({ "name": "Run", "script": { "actions": { "onRun": action } } });
    if !parameters.is_empty() {
        step["parameterSpace"] =
            json!({ "taskParameterDefinitions": parameters, "combination": associations.join(" * ") });
    }
    let command = json!({
        "name": "Command",
        "type": "STRING",
        "default": "flinders",
        "description": "The flinders command on the workers",
    });
    Ok(json!({
        "specificationVersion": "jobtemplate-2023-09",
        "name": "flinders batch",
        "parameterDefinitions": [command],
        "steps": [step],
    }))
}

fn check_fits(plan: &Plan) -> Result<()> {
    if plan.axes.len() > MOST_AXES || plan.axes.iter().any(|axis| axis.values.len() > MOST_VALUES) {
        let cause = format!(
            "a template can vary {MOST_AXES} parameters, each by {MOST_VALUES} values; split the batch"
        );
        return Err(Error::new(cause).usage());
    }
    if let Some(text) = plan.jobs.iter().flat_map(|job| &job.arguments).find(|text| text.contains("{{")) {
        return Err(Error::new(format!("a template would take the braces in `{text}` for its own")).usage());
    }
    Ok(())
}

/// The path in an argument that all jobs share: that of the graph, of a file that is set, or of the outputs' folder.
fn path_in(argument: &str, plan: &Plan) -> Option<String> {
    if argument.starts_with("--out=") {
        return Some(plan.folder.to_str()?.trim_end_matches(std::path::is_separator).to_owned())
            .filter(|folder| !folder.is_empty());
    }
    let value = match argument.strip_prefix("--set=") {
        Some(change) => change.split_once('=')?.1,
        None => argument,
    };
    Path::new(value).is_absolute().then(|| value.to_owned())
}

fn parameter(name: &str, kind: &str, range: Vec<&str>) -> Value {
    json!({ "name": name, "type": kind, "range": range })
}

/// What the farm replaces with a task's value of the parameter `name`.
fn reference(name: &str) -> String {
    format!("{{{{Task.Param.{name}}}}}")
}
