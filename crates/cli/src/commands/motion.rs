//! The end of a command whose result moves: an animated file, or a picture or a movie if the output's name is one.

use std::path::Path;

use clap::ArgMatches;
use flinders_graph::Graph;
use flinders_job::{Notes, Result};
use flinders_value::Timeline;

use crate::arguments::{check_output, check_picture, path_of};
use crate::flags::{self, Flag};
use crate::graphs::{OUT, add_export};
use crate::preview::{self, PICTURE};

pub const OUTPUT: &str = "An animated .glb, .gltf, .fbx, .abc, .usda, .usdc or .usdz; a .png, .gif or .mp4; or a name such as out.####.obj for a file a frame";

pub fn export_flags() -> Vec<Flag> {
    Flag::of_kind("export", &["path", "split", "names", "neighbours"])
}

fn writes_picture(matches: &ArgMatches) -> bool {
    let ending = path_of(matches, "out").and_then(Path::extension).unwrap_or_default();
    !matches.contains_id("format")
        && ["png", "gif", "mp4"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

/// Refuses an output that can't hold motion, and flags for a picture where there is none.
pub fn check(matches: &ArgMatches) -> Result<()> {
    if writes_picture(matches) {
        return check_picture(matches, "out");
    }
    preview::refuse_idle_flags(matches)?;
    let timeline = Timeline { still: matches.contains_id("frame"), ..Timeline::default() };
    check_output(matches, Some(&timeline))
}

/// Ends the graph with the nodes that write the clip of the node `input`.
pub fn add_ends(
    graph: &mut Graph,
    input: &str,
    export_flags: &[Flag],
    matches: &ArgMatches,
    notes: &mut Notes,
) -> Result<()> {
    preview::add(graph, PICTURE, input, matches)?;
    if !writes_picture(matches) {
        add_export(graph, OUT, input, matches)?;
        return flags::apply(export_flags, matches, graph, OUT);
    }
    for flag in flags::given(export_flags, matches) {
        notes.add(
            "no_effect",
            format!("--{} has no effect on a picture; write a model, and add --preview", flag.long()),
        );
    }
    preview::add_render(graph, OUT, input, "out", matches)
}
