//! `--set`, and the other flags that take `ID.KEY=VALUE`.

use clap::{Arg, ArgAction, ArgMatches};
use flinders_graph::Graph;
use flinders_job::{Error, Result};

use crate::graphs::WHOLE_GRAPH;

/// One `ID.KEY=VALUE`.
pub struct Change<'a> {
    /// `ID.KEY` as it was typed.
    pub name: &'a str,
    pub id: &'a str,
    /// With underscores, as a graph has it.
    pub key: String,
    pub value: &'a str,
}

impl<'a> Change<'a> {
    /// Reads what the flag `--flag` was given. A key of the whole graph has no `ID.` before it.
    pub fn parse(flag: &str, text: &'a str) -> Result<Self> {
        let Some((name, value)) = text.split_once('=') else {
            return Err(Error::new(format!("--{flag} {text}: give ID.KEY=VALUE")).usage());
        };
        let (id, key) = name.split_once('.').unwrap_or((WHOLE_GRAPH, name));
        Ok(Self { name, id, key: key.replace('-', "_"), value })
    }
}

pub fn set_arg() -> Arg {
    Arg::new("set")
        .long("set")
        .value_name("ID.KEY=VALUE")
        .action(ArgAction::Append)
        .help("Change a parameter of a node or a rule")
}

/// Each change that `flag` was given.
pub fn given<'a>(matches: &'a ArgMatches, flag: &'a str) -> impl Iterator<Item = Result<Change<'a>>> {
    let texts = matches.get_many::<String>(flag).unwrap_or_default();
    texts.map(move |text| Change::parse(flag, text))
}

/// Makes each change of `--set`.
pub fn apply(graph: &mut Graph, matches: &ArgMatches) -> Result<()> {
    for change in given(matches, "set") {
        let Change { name, id, key, value } = change?;
        graph.set(id, &key, value).map_err(|error| error.about(format_args!("--set {name}")))?;
    }
    Ok(())
}
