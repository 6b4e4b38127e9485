//! `flinders generate`: what shells, `man` and editors need, from the declarations.

use clap::{Arg, ArgMatches, Command};
use clap_complete::Shell;
use flinders_graph::{Facts, Runner};
use flinders_job::{Error, Result};

use super::{Subcommand, examples, nodes};
use crate::outcome::Outcome;

pub const COMMAND: Subcommand = Subcommand { name: "generate", declare, run };

fn declare() -> Command {
    let what = ["bash", "zsh", "fish", "powershell", "elvish", "man", "schema", "reference"];
    Command::new(COMMAND.name)
        .about(
            "Print a shell's completions, the man page, a JSON Schema for graphs, or the reference of nodes",
        )
        .arg(Arg::new("what").value_name("WHAT").help("What to print").value_parser(what).required(true))
        .after_help(examples(&[
            "flinders generate bash > ~/.local/share/bash-completion/completions/flinders",
            "flinders generate man | man -l -",
            "flinders generate schema > graph.schema.json",
        ]))
}

/// One page, with a section for each subcommand.
fn man(out: &mut Vec<u8>) -> std::io::Result<()> {
    let in_full = |command: Command| command.mut_args(|arg| arg.hide_short_help(false));
    let command = in_full(crate::command()).mut_subcommands(in_full);
    let page = clap_mangen::Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for own in command.get_subcommands() {
        let (page, mut text) = (clap_mangen::Man::new(own.clone()), Vec::new());
        page.render_description_section(&mut text)?;
        page.render_options_section(&mut text)?;
        page.render_extra_section(&mut text)?;
        let text = String::from_utf8_lossy(&text)
            .replace(".SH DESCRIPTION\n", "")
            .replace(".SH EXTRA", ".PP")
            .replace(".SH ", ".SS ");
        out.extend(format!(".SH \"FLINDERS {}\"\n{text}", own.get_name().to_uppercase()).bytes());
    }
    Ok(())
}

fn run(matches: &ArgMatches, _: &Runner) -> Result<Outcome> {
    let (what, mut bytes) = (matches.get_one::<String>("what").map_or("", String::as_str), Vec::new());
    match (what, what.parse::<Shell>()) {
        (_, Ok(shell)) => clap_complete::generate(shell, &mut crate::command(), "flinders", &mut bytes),
        ("man", _) => man(&mut bytes).map_err(|error| Error::new(error.to_string()))?,
        ("schema", _) => bytes = format!("{:#}", flinders_graph::schema(flinders::KINDS)).into(),
        _ => bytes = nodes::reference().into(),
    }
    let text = String::from_utf8_lossy(&bytes).trim_end().to_owned();
    let json = Facts::from_iter([("text".into(), text.clone().into())]);
    Ok(Outcome { json, answer: vec![text], notes: super::reads_no_model(matches), ..Outcome::default() })
}
