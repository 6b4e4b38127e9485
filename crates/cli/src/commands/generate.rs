//! `flinders generate`: what shells, `man` and editors need, from the declarations.

use clap::builder::PossibleValue;
use clap::{Arg, Command, ValueEnum, value_parser};
use clap_complete::Shell;
use clap_mangen::Man;
use flinders_job::{Error, Result};

use super::nodes;
use crate::arguments::reads_no_model;
use crate::outcome::Outcome;
use crate::subcommand::{Invocation, Subcommand, examples};

pub const COMMAND: Subcommand = Subcommand { name: "generate", declare, run };

/// What can be generated.
#[derive(Clone, Copy)]
enum Target {
    Completions(Shell),
    ManPage,
    Schema,
    Reference,
}

impl ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::Completions(Shell::Bash),
            Self::Completions(Shell::Zsh),
            Self::Completions(Shell::Fish),
            Self::Completions(Shell::PowerShell),
            Self::Completions(Shell::Elvish),
            Self::ManPage,
            Self::Schema,
            Self::Reference,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Completions(shell) => shell.to_possible_value(),
            Self::ManPage => Some("man".into()),
            Self::Schema => Some("schema".into()),
            Self::Reference => Some("reference".into()),
        }
    }
}

fn declare() -> Command {
    let what = Arg::new("what").value_name("WHAT").help("What to print").value_parser(value_parser!(Target));
    Command::new(COMMAND.name)
        .about(
            "Print a shell's completions, the man page, a JSON Schema for graphs, or the reference of nodes",
        )
        .arg(what.required(true))
        .after_help(examples(&[
            "flinders generate bash > ~/.local/share/bash-completion/completions/flinders",
            "flinders generate man | man -l -",
            "flinders generate schema > graph.schema.json",
        ]))
}

fn run(Invocation { matches, program, .. }: Invocation) -> Result<Outcome> {
    let target = matches.get_one::<Target>("what").copied().unwrap_or(Target::Reference);
    let text = match target {
        Target::Completions(shell) => completions(shell, (program.declare)()),
        Target::ManPage => man_page((program.declare)()).map_err(|error| Error::new(error.to_string()))?,
        Target::Schema => format!("{:#}", flinders_graph::schema(flinders::KINDS)),
        Target::Reference => nodes::reference(),
    };
    let mut outcome = Outcome { notes: reads_no_model(matches), ..Outcome::default() };
    outcome.json.insert("text".into(), text.trim_end().into());
    outcome.answer.push(text.trim_end().to_owned());
    Ok(outcome)
}

fn completions(shell: Shell, mut command: Command) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "flinders", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// One page in roff, with a section for each subcommand.
fn man_page(command: Command) -> std::io::Result<String> {
    let show_every_flag = |command: Command| command.mut_args(|arg| arg.hide_short_help(false));
    let command = show_every_flag(command).mut_subcommands(show_every_flag);
    let man = Man::new(command.clone());
    let mut roff = Vec::new();
    man.render_title(&mut roff)?;
    man.render_name_section(&mut roff)?;
    man.render_synopsis_section(&mut roff)?;
    man.render_options_section(&mut roff)?;
    let mut page = String::from_utf8_lossy(&roff).into_owned();
    for subcommand in command.get_subcommands() {
        page += &man_section(subcommand)?;
    }
    Ok(page)
}

/// A subcommand's own page as one section, in which its sections are subsections.
fn man_section(subcommand: &Command) -> std::io::Result<String> {
    let man = Man::new(subcommand.clone());
    let mut roff = Vec::new();
    man.render_description_section(&mut roff)?;
    man.render_options_section(&mut roff)?;
    man.render_extra_section(&mut roff)?;
    let body = String::from_utf8_lossy(&roff)
        .replace(".SH DESCRIPTION\n", "")
        .replace(".SH EXTRA", ".PP")
        .replace(".SH ", ".SS ");
    Ok(format!(".SH \"FLINDERS {}\"\n{body}", subcommand.get_name().to_uppercase()))
}
