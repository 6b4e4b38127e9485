//! A batch as an Open Job Description template: one step, with a task for each job.

use flinders_job::{Error, Result};
use serde_json::{Value, json};

use super::plan::Plan;

/// The format's limits.
const MOST_VALUES: usize = 1024;
const MOST_AXES: usize = 8;

pub fn template(plan: &Plan) -> Result<Value> {
    if plan.axes.len() > MOST_AXES || plan.axes.iter().any(|axis| axis.values.len() > MOST_VALUES) {
        let cause = format!(
            "a template can vary {MOST_AXES} parameters, each by {MOST_VALUES} values; split the batch"
        );
        return Err(Error::new(cause).usage());
    }
    if let Some(text) = plan.jobs.iter().flat_map(|job| &job.arguments).find(|text| text.contains("{{")) {
        return Err(Error::new(format!("a template would take the braces in `{text}` for its own")).usage());
    }
    // Each axis is two parameters that go in step: its value, and the word for that in a file's name.
    let (mut parameters, mut pairs, mut holes) = (Vec::new(), Vec::new(), Vec::new());
    for (at, axis) in plan.axes.iter().enumerate() {
        let (names, (values, words)): (_, (Vec<_>, Vec<_>)) =
            ([format!("Value{at}"), format!("Word{at}")], axis.values.iter().cloned().unzip());
        parameters.extend(
            names
                .iter()
                .zip([values, words])
                .map(|(name, range)| json!({ "name": name, "type": "STRING", "range": range })),
        );
        pairs.push(format!("({})", names.join(", ")));
        holes.push(names.map(|name| format!("{{{{Task.Param.{name}}}}}")).into());
    }
    let action =
        json!({ "command": "{{Param.Command}}", "args": plan.line(&holes.iter().collect::<Vec<_>>())?.0 });
    let mut step = json!({ "name": "Run", "script": { "actions": { "onRun": action } } });
    if !parameters.is_empty() {
        step["parameterSpace"] =
            json!({ "taskParameterDefinitions": parameters, "combination": pairs.join(" * ") });
    }
    let command = json!({ "name": "Command", "type": "STRING", "default": "flinders", "description": "The flinders command on the workers" });
    Ok(
        json!({ "specificationVersion": "jobtemplate-2023-09", "name": "flinders batch", "parameterDefinitions": [command], "steps": [step] }),
    )
}
