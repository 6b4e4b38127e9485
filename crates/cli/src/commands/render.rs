//! `flinders render`, and the `--preview` of other commands.

use clap::{Arg, ArgMatches, Command};
use flinders_graph::{Facts, Graph, Runner};
use flinders_job::text::counted;
use flinders_job::{Error, Notes, Result};

use super::run::{apply_changes, apply_to_all, set_arg};
use super::{
    MODEL, Subcommand, apply_timing, examples, path_of, reading, required_path, set_path, writing_args,
};
use crate::flags::{self, Flag};
use crate::outcome::Outcome;

pub const COMMAND: Subcommand = Subcommand { name: "render", declare, run };

const PICTURE: &str = "picture";

fn picture_flags() -> Vec<Flag> {
    Flag::of_kind("render", &["path"])
}

/// The commands that have a preview have a `--frame` of their own.
fn preview_flags() -> Vec<Flag> {
    Flag::of_kind("render", &["path", "frame"])
}

/// The picture's `--frame` chooses among these, so that the camera is the same whichever it is.
fn timing_flags() -> Vec<Flag> {
    Flag::timing().into_iter().filter(|flag| flag.name != "frame").collect()
}

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Make a picture or a movie of a model, with its animation, or of a graph")
        .arg(flags::path("model", "MODEL_OR_GRAPH", "A model, or a .toml graph").required(true))
        .arg(set_arg())
        .args(writing_args("A .png, .gif or .mp4 file; or out.####.png for a file a frame", true))
        .args(flags::args(&[picture_flags(), timing_flags()].concat(), "Picture"))
        .after_help(examples(&[
            "flinders render broken.glb -o broken.gif",
            "flinders render kit.glb -o kit.png --color-by piece --labels",
            "flinders render vase.toml -o order.png --sheet 6 --color-by birth",
            "flinders render scan.ply -o 'turn/####.png' --turntable --background transparent",
        ]))
}

fn check_picture(matches: &ArgMatches, name: &str) -> Result<()> {
    path_of(matches, name)
        .map_or(Ok(()), |path| flinders_render::check_output(path).map(drop).map_err(Error::usage))
}

fn run(matches: &ArgMatches, runner: &Runner) -> Result<Outcome> {
    check_picture(matches, "out")?;
    let (input, mut notes) = (required_path(matches, "model"), Notes::default());
    let mut graph = if input.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        let mut graph = Graph::load(input, flinders::KINDS)?;
        apply_to_all(&mut graph, &["import", "playback"], &Flag::reading(), matches, &mut notes)?;
        graph
    } else {
        // Pieces are those of the whole model at rest, as `separate` numbers them.
        let by_piece = matches.get_one::<String>("color_by").is_some_and(|name| name == "piece");
        let shows_pieces = by_piece || flags::may_be_on(matches, "labels");
        reading(if shows_pieces { "import" } else { "playback" }, matches)?
    };
    let id = match graph.node_ids(|kind| kind.name == "render").pop() {
        Some(own) => own,
        None => {
            let shown = graph
                .result_id()
                .ok_or_else(|| Error::new("the graph has no node to show").in_file(input))?;
            let id = if shown == MODEL { PICTURE.to_owned() } else { format!("{shown}_{PICTURE}") };
            graph.add(&id, "render");
            graph.preset(&id, "input", &shown)?;
            id
        }
    };
    set_path(&mut graph, &id, matches, "out")?;
    apply_timing(&timing_flags(), &mut graph, matches)?;
    if matches.contains_id("frame") || matches.contains_id("sheet") {
        // Either flag replaces both of the graph's own.
        ["frame", "sheet"].into_iter().try_for_each(|key| graph.preset(&id, key, ""))?;
    }
    flags::apply(&picture_flags(), matches, &mut graph, &id)?;
    apply_changes(&mut graph, matches)?;

    let mut report = runner.run_ends(&graph, |end, _| end == id, path_of(matches, "save-graph"))?;
    report.notes.extend(&notes);
    let facts = report.facts.remove(&id).unwrap_or_default();
    let summary = vec![describe(&facts)];
    Ok(Outcome::of(report, facts, summary))
}

/// The facts of a Render node, as a line.
pub fn describe(facts: &Facts) -> String {
    let frames = match facts["frames"].as_array().map_or(&[][..], Vec::as_slice) {
        [only] => format!("Frame {only}"),
        all => counted(all.len(), "frame"),
    };
    format!("{frames} · {}x{}", facts["size"][0], facts["size"][1])
}

/// `--preview`, and the flags that shape its picture.
pub fn preview_args() -> Vec<Arg> {
    let preview = flags::path("preview", "FILE", "Also render the result, to a .png, .gif or .mp4 file")
        .long("preview");
    let others = flags::args(&preview_flags(), "Preview")
        .into_iter()
        .map(|arg| arg.requires("preview").hide_short_help(true));
    [preview.help_heading("Preview")].into_iter().chain(others).collect()
}

/// Adds a node that renders `input`, if a preview was asked for.
pub fn add_preview(graph: &mut Graph, input: &str, matches: &ArgMatches) -> Result<()> {
    add_preview_as(PICTURE, graph, input, matches)
}

pub fn add_preview_as(id: &str, graph: &mut Graph, input: &str, matches: &ArgMatches) -> Result<()> {
    if !matches.contains_id("preview") {
        return Ok(());
    }
    check_picture(matches, "preview")?;
    graph.add(id, "render");
    graph.preset(id, "input", input)?;
    set_path(graph, id, matches, "preview")?;
    flags::apply(&preview_flags(), matches, graph, id)
}
