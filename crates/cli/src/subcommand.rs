//! What a subcommand is, and what it is given when it runs.

use clap::{ArgMatches, Command};
use flinders_editor::CommandGraph;
use flinders_graph::Runner;
use flinders_job::Result;
use serde_json::Value;

use crate::outcome::Outcome;

pub struct Subcommand {
    pub name: &'static str,
    /// Gives its flags and its help.
    pub declare: fn() -> Command,
    pub run: fn(Invocation) -> Result<Outcome>,
}

#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    /// The subcommand's own flags, and the global ones.
    pub matches: &'a ArgMatches,
    pub runner: &'a Runner,
    pub program: Program,
}

/// The command as a whole, for the subcommands that describe it or run it again.
#[derive(Clone, Copy)]
pub struct Program {
    pub declare: fn() -> Command,
    /// Runs a subcommand with its flags, and gives its JSON.
    pub answer: fn(&[String]) -> Value,
    pub graph: CommandGraph,
}

/// The end of a command's help.
pub fn examples(lines: &[&str]) -> String {
    format!("Examples:\n  {}", lines.join("\n  "))
}
