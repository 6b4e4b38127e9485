//! `--preview`, by which a command also renders its result.

use clap::{Arg, ArgMatches};
use flinders_graph::Graph;
use flinders_job::Result;

use crate::arguments::check_picture;
use crate::flags::{self, Flag};
use crate::graphs::set_path;

/// The ID of the Render node in a graph that a command builds.
pub const PICTURE: &str = "picture";

/// The commands that have a preview have a `--frame` of their own.
fn picture_flags() -> Vec<Flag> {
    Flag::of_kind("render", &["path", "frame"])
}

/// `--preview`, and the flags that shape its picture.
pub fn args() -> Vec<Arg> {
    let help = "Also render the result, to a .png, .gif or .mp4 file";
    let mut args = vec![flags::path("preview", "FILE", help).long("preview").help_heading("Preview")];
    for arg in flags::args(&picture_flags(), "Preview") {
        args.push(arg.requires("preview").hide_short_help(true));
    }
    args
}

/// Adds a node `id` that renders `input`, if a preview was asked for.
pub fn add(graph: &mut Graph, id: &str, input: &str, matches: &ArgMatches) -> Result<()> {
    if !matches.contains_id("preview") {
        return Ok(());
    }
    check_picture(matches, "preview")?;
    graph.add(id, "render");
    graph.preset(id, "input", input)?;
    set_path(graph, id, matches, "preview")?;
    flags::apply(&picture_flags(), matches, graph, id)
}
