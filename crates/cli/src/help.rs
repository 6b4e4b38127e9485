//! Lays out a subcommand's help: its examples, its few main flags, and then the rest in groups. `-h` stops before
//! those groups.

use clap::{Arg, Command, Id};

/// The flags that most jobs of a subcommand need, in the order in which they are shown. One that has none listed is
/// short enough to show all.
fn main_flags(subcommand: &str) -> &'static [&'static str] {
    match subcommand {
        "smash" => &[
            "out",
            "by",
            "substance",
            "power",
            "at",
            "knock_out",
            "count",
            "hollow",
            "real_size",
            "time_scale",
        ],
        "fragment" => &["out", "count", "thickness", "substance", "from_to", "threshold", "speed", "collide"],
        "shatter" => {
            &["out", "count", "substance", "at", "hollow", "split", "colliders", "explode", "preview"]
        }
        "slice" => &["out", "fit", "grid", "planes", "dowels", "fuse", "split", "explode", "preview"],
        "separate" => &["out", "by", "explode", "animate", "piece", "min_size", "split", "preview"],
        "render" => &["out", "size", "camera", "frame", "sheet", "color_by", "turntable"],
        "convert" => &["out", "fuse", "out_unit", "out_up"],
        "run" => &["out", "set", "frames", "preview"],
        _ => &[],
    }
}

pub fn arranged(command: Command) -> Command {
    let command = with_examples_first(command);
    let main = main_flags(command.get_name());
    if main.is_empty() {
        return command;
    }
    let mut command = command.mut_args(|arg| match main.iter().position(|name| arg.get_id() == name) {
        Some(place) => arg.help_heading(None).display_order(place),
        None if arg.is_positional() => arg,
        None => arg.hide_short_help(true),
    });
    // Groups show in the order of their first flags, and a flag that is changed moves to the end.
    let is_about_files = |arg: &&Arg| matches!(arg.get_help_heading(), Some("Writing" | "Preview"));
    let last: Vec<Id> =
        command.get_arguments().filter(is_about_files).map(|arg| arg.get_id().clone()).collect();
    for id in last {
        command = command.mut_arg(id, |arg| arg);
    }
    command
}

/// As part of the template, the examples are not wrapped, and so can be copied.
fn with_examples_first(command: Command) -> Command {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let Some((remarks, examples)) = text.split_once("Examples:") else { return command };
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\nExamples:{examples}\n\n{{all-args}}\n\n{remarks}"
    );
    command.help_template(template)
}
