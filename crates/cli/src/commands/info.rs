//! `flinders info`.

use clap::{ArgMatches, Command};
use flinders_graph::{Facts, Runner};
use flinders_job::Result;
use flinders_job::text::{counted, grouped, rounded};

use super::{MODEL, Subcommand, examples, model_arg, reading};
use crate::outcome::Outcome;

pub const COMMAND: Subcommand = Subcommand { name: "info", declare, run };

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Count and measure a model")
        .arg(model_arg())
        .after_help(examples(&["flinders info kit.glb", "flinders info part.stl --unit mm --up z --json"]))
}

fn run(matches: &ArgMatches, runner: &Runner) -> Result<Outcome> {
    let mut graph = reading("import", matches)?;
    graph.add("info", "info");
    graph.preset("info", "input", MODEL)?;
    let mut report = runner.run(&graph, None)?;
    let json = report.facts.remove("info").unwrap_or_default();
    Ok(Outcome { answer: describe(&json), json, notes: report.notes, ..Outcome::default() })
}

/// The facts of an Info node, as lines.
pub fn describe(facts: &Facts) -> Vec<String> {
    let count = |name: &str| facts[name].as_u64().unwrap_or(0) as usize;
    let number = |value: &serde_json::Value| value.as_f64().unwrap_or(0.0);
    let corner = |name: &str| [0, 1, 2].map(|axis| number(&facts["bounds"][name][axis]));
    let list = |values: [f64; 3], between: &str| values.map(|value| rounded(value).to_string()).join(between);
    let (min, max) = (corner("min"), corner("max"));

    let mut rows: Vec<_> = ["faces", "triangles", "points", "parts", "pieces", "materials"]
        .map(|name| (name, grouped(count(name))))
        .into();
    rows.push(("size", format!("{} m", list([0, 1, 2].map(|axis| max[axis] - min[axis]), " × "))));
    rows.push(("bounds", format!("{} to {}", list(min, ", "), list(max, ", "))));
    rows.push(("area", format!("{} m²", rounded(number(&facts["area"])))));
    if facts["closed"] == true {
        rows.extend([
            ("volume", format!("{} m³", rounded(number(&facts["volume"])))),
            ("closed", "yes".into()),
        ]);
    } else {
        let faults = [
            ("open_edges", "open edge"),
            ("non_manifold_edges", "non-manifold edge"),
            ("flipped_edges", "flipped edge"),
        ];
        let faults = faults
            .into_iter()
            .filter(|fault| count(fault.0) > 0)
            .map(|(name, noun)| counted(count(name), noun));
        rows.push(("closed", ["no".into()].into_iter().chain(faults).collect::<Vec<String>>().join(", ")));
    }
    rows.into_iter().map(|(name, value)| format!("{name:10} {value}")).collect()
}
