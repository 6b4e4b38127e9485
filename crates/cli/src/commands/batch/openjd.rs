//! A batch as an Open Job Description template: one step, with a task for each job.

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
        parameters.push(parameter(&text_name, axis.values.iter().map(|value| &value.text).collect()));
        parameters.push(parameter(&word_name, axis.values.iter().map(|value| &value.word).collect()));
        associations.push(format!("({text_name}, {word_name})"));
        references.push(AxisValue { text: reference(&text_name), word: reference(&word_name) });
    }
    let any_job = plan.job(&references.iter().collect::<Vec<_>>())?;

    let action = json!({ "command": "{{Param.Command}}", "args": any_job.arguments });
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

fn parameter(name: &str, range: Vec<&String>) -> Value {
    json!({ "name": name, "type": "STRING", "range": range })
}

/// What the farm replaces with a task's value of the parameter `name`.
fn reference(name: &str) -> String {
    format!("{{{{Task.Param.{name}}}}}")
}
