//! `flinders nodes`: the reference, from the declarations.

use clap::{Arg, ArgMatches, Command};
use flinders_graph::{Facts, Kind, Runner, Type};
use flinders_job::text::suggestion;
use flinders_job::{Error, Result};
use serde_json::Value;

use super::{Subcommand, examples};
use crate::flags;
use crate::outcome::Outcome;

pub const COMMAND: Subcommand = Subcommand { name: "nodes", declare, run };

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("List the kinds of node and rule, or the parameters of one")
        .arg(Arg::new("kind").value_name("KIND").help("The kind to describe"))
        .after_help(examples(&["flinders nodes", "flinders nodes fragment", "flinders nodes --json"]))
}

fn run(matches: &ArgMatches, _: &Runner) -> Result<Outcome> {
    let outcome = match matches.get_one::<String>("kind") {
        None => {
            let json = Facts::from_iter([(
                "nodes".into(),
                flinders::KINDS.iter().map(|kind| Value::from(kind.to_json())).collect(),
            )]);
            Outcome { json, answer: list(), ..Outcome::default() }
        }
        Some(name) => {
            let unknown = || {
                Error::new(format!(
                    "unknown kind `{name}`{}",
                    suggestion(name, flinders::KINDS.iter().map(|kind| kind.name))
                ))
            };
            let kind = flags::kind(&name.to_lowercase().replace(['-', ' '], "_"))
                .ok_or_else(|| unknown().usage())?;
            Outcome { json: kind.to_json(), answer: describe(kind), ..Outcome::default() }
        }
    };
    Ok(Outcome { notes: super::reads_no_model(matches), ..outcome })
}

fn list() -> Vec<String> {
    let section = |heading: &str, is_rule: bool| {
        let kinds = flinders::KINDS.iter().filter(move |kind| kind.is_rule() == is_rule);
        [heading.to_owned()].into_iter().chain(kinds.map(|kind| format!("  {:20}{}", kind.name, kind.help)))
    };
    section("Nodes:", false).chain(section("\nRules, inside a simulation:", true)).collect()
}

fn describe(kind: &Kind) -> Vec<String> {
    let width = kind.params.iter().map(|param| param.key.len()).max().unwrap_or(0).max(8) + 2;
    let row = |name: &str, ty: Type, help: &str| {
        format!("  {name:width$}{:14}{help}", flags::placeholder(ty).to_lowercase())
    };
    let mut lines = vec![format!(
        "{} ({} `{}`): {}\n\nParameters:",
        kind.label,
        if kind.is_rule() { "rule" } else { "node" },
        kind.name,
        kind.help
    )];
    lines.extend(
        kind.params.iter().map(|param| row(param.key, param.ty, &flags::describe(param, param.default))),
    );
    lines.extend((!kind.outputs.is_empty()).then(|| "\nOutputs:".to_owned()));
    lines.extend(kind.outputs.iter().map(|output| row(output.name, output.ty, output.help)));
    lines
}

/// Every kind, as a page of Markdown.
pub fn reference() -> String {
    let row = |name: &str, ty: Type, help: &str| {
        format!("| `{name}` | {} | {} |\n", flags::placeholder(ty).to_lowercase(), help.replace('|', "\\|"))
    };
    let section = |kind: &&Kind| {
        let params: String = kind
            .params
            .iter()
            .map(|param| row(param.key, param.ty, &flags::describe(param, param.default)))
            .collect();
        let outputs: Vec<_> =
            kind.outputs.iter().map(|output| format!("`{}` ({})", output.name, output.help)).collect();
        let gives =
            if outputs.is_empty() { String::new() } else { format!("\nIt gives {}.\n", outputs.join(", ")) };
        format!(
            "\n### {}\n\n`{}`: {}.\n\n| key | takes | |\n|---|---|---|\n{params}{gives}",
            kind.label, kind.name, kind.help
        )
    };
    let [nodes, rules] = [false, true].map(|is_rule| {
        flinders::KINDS.iter().filter(|kind| kind.is_rule() == is_rule).map(section).collect::<String>()
    });
    format!(
        "# Reference\n\n`flinders generate reference` prints this page.\n\n## Nodes\n{nodes}\n## Rules\n{rules}"
    )
}
