//! `flinders nodes`, and the reference page: the kinds of node and rule, from their declarations.

use clap::{Arg, Command};
use flinders_graph::{Kind, Type};
use flinders_job::text::suggestion;
use flinders_job::{Error, Result};
use serde_json::Value;

use crate::arguments::reads_no_model;
use crate::flags;
use crate::outcome::Outcome;
use crate::subcommand::{Invocation, Subcommand, examples};

pub const COMMAND: Subcommand = Subcommand { name: "nodes", declare, run };

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("List the kinds of node and rule, or the parameters of one")
        .arg(Arg::new("kind").value_name("KIND").help("The kind to describe"))
        .after_help(examples(&["flinders nodes", "flinders nodes fragment", "flinders nodes --json"]))
}

fn run(Invocation { matches, .. }: Invocation) -> Result<Outcome> {
    let mut outcome = Outcome { notes: reads_no_model(matches), ..Outcome::default() };
    if let Some(name) = matches.get_one::<String>("kind") {
        let kind = find_kind(name)?;
        outcome.json = kind.to_json();
        outcome.answer = describe(kind);
    } else {
        let kinds = flinders::KINDS.iter().map(|kind| Value::from(kind.to_json())).collect();
        outcome.json.insert("nodes".into(), kinds);
        outcome.answer = list();
    }
    Ok(outcome)
}

/// The kind with this name or label.
fn find_kind(name: &str) -> Result<&'static Kind> {
    flags::kind(&name.to_lowercase().replace(['-', ' '], "_")).ok_or_else(|| {
        let hint = suggestion(name, flinders::KINDS.iter().map(|kind| kind.name));
        Error::new(format!("unknown kind `{name}`{hint}")).usage()
    })
}

fn nodes() -> impl Iterator<Item = &'static Kind> {
    flinders::KINDS.iter().copied().filter(|kind| !kind.is_rule())
}

fn rules() -> impl Iterator<Item = &'static Kind> {
    flinders::KINDS.iter().copied().filter(|kind| kind.is_rule())
}

fn type_name(ty: Type) -> String {
    flags::placeholder(ty).to_lowercase()
}

/// A line for each kind.
fn list() -> Vec<String> {
    let line = |kind: &Kind| format!("  {:20}{}", kind.name, kind.help);
    let mut lines = vec!["Nodes:".to_owned()];
    lines.extend(nodes().map(line));
    lines.push("\nRules, inside a simulation:".to_owned());
    lines.extend(rules().map(line));
    lines
}

/// A line for each parameter and each output of one kind.
fn describe(kind: &Kind) -> Vec<String> {
    const LEAST_WIDTH: usize = 8;
    const GAP: usize = 2;
    let longest_key = kind.params.iter().map(|param| param.key.len()).max().unwrap_or(0);
    let width = longest_key.max(LEAST_WIDTH) + GAP;
    let row = |name: &str, ty: Type, help: &str| format!("  {name:width$}{:14}{help}", type_name(ty));

    let noun = if kind.is_rule() { "rule" } else { "node" };
    let mut lines = vec![format!("{} ({noun} `{}`): {}\n\nParameters:", kind.label, kind.name, kind.help)];
    for param in kind.params {
        lines.push(row(param.key, param.ty, &flags::describe(param, param.default)));
    }
    if !kind.outputs.is_empty() {
        lines.push("\nOutputs:".to_owned());
    }
    for output in kind.outputs {
        lines.push(row(output.name, output.ty, output.help));
    }
    lines
}

/// Every kind, as a page of Markdown.
pub fn reference() -> String {
    let mut page = "# Reference\n\n`flinders generate reference` prints this page.\n\n## Nodes\n".to_owned();
    page.extend(nodes().map(reference_section));
    page += "\n## Rules\n";
    page.extend(rules().map(reference_section));
    page
}

fn reference_section(kind: &Kind) -> String {
    let mut text = format!("\n### {}\n\n`{}`: {}.\n\n", kind.label, kind.name, kind.help);
    text += "| key | takes | |\n|---|---|---|\n";
    for param in kind.params {
        let help = flags::describe(param, param.default).replace('|', "\\|");
        text += &format!("| `{}` | {} | {help} |\n", param.key, type_name(param.ty));
    }
    if !kind.outputs.is_empty() {
        let outputs: Vec<String> =
            kind.outputs.iter().map(|output| format!("`{}` ({})", output.name, output.help)).collect();
        text += &format!("\nIt gives {}.\n", outputs.join(", "));
    }
    text
}
