//! `--preview`, by which a command also renders its result.

use clap::{Arg, ArgMatches};
use flinders_graph::Graph;
use flinders_job::{Error, Result};

use crate::arguments::check_picture;
use crate::flags::{self, Flag};
use crate::graphs::set_path;

/// The ID of the Render node in a graph that a command builds.
pub const PICTURE: &str = "picture";

/// The commands that have a preview have a `--frame` of their own.
pub fn picture_flags() -> Vec<Flag> {
    Flag::of_kind("render", &["path", "frame"])
}

/// `--preview`, and the flags that shape its picture.
pub fn args() -> Vec<Arg> {
    let needs_preview = |arg: Arg| if arg.get_id() == "preview" { arg } else { arg.requires("preview") };
    args_for_any_picture().into_iter().map(needs_preview).collect()
}

/// The same, for a command whose output may be a picture too.
pub fn args_for_any_picture() -> Vec<Arg> {
    let help = "Also render the result, to a .png, .gif or .mp4 file";
    let mut args = vec![flags::path("preview", "FILE", help).long("preview").help_heading("Preview")];
    args.extend(flags::args(&picture_flags(), "Preview"));
    args
}

/// For a command with [`args_for_any_picture`] whose output is no picture.
pub fn refuse_idle_flags(matches: &ArgMatches) -> Result<()> {
    if let Some(flag) = flags::given(&picture_flags(), matches).first()
        && !matches.contains_id("preview")
    {
        return Err(
            Error::new(format!("--{} needs --preview, or an output that is a picture", flag.long())).usage()
        );
    }
    Ok(())
}

/// Adds a node `id` that renders `input`, if a preview was asked for.
pub fn add(graph: &mut Graph, id: &str, input: &str, matches: &ArgMatches) -> Result<()> {
    if matches.contains_id("preview") { add_render(graph, id, input, "preview", matches) } else { Ok(()) }
}

/// Adds a node `id` that renders `input`, to the path in the argument `name`.
pub fn add_render(graph: &mut Graph, id: &str, input: &str, name: &str, matches: &ArgMatches) -> Result<()> {
    check_picture(matches, name)?;
    graph.add(id, "render");
    graph.preset(id, "input", input)?;
    set_path(graph, id, matches, name)?;
    flags::apply(&picture_flags(), matches, graph, id)
}
