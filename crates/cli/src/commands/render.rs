//! `flinders render`: makes a picture or a movie of a model or of a graph.

use std::path::Path;

use clap::{ArgMatches, Command};
use flinders_graph::Graph;
use flinders_job::{Error, Notes, Result};

use crate::arguments::{check_picture, path_of, required_path, writing_args};
use crate::changes::{self, set_arg};
use crate::flags::{self, Flag};
use crate::graphs::{MODEL, READING_KINDS, apply_timing, apply_to_all, reading, set_path};
use crate::outcome::Outcome;
use crate::preview::PICTURE;
use crate::subcommand::{Invocation, Subcommand, examples};
use crate::summary;

pub const COMMAND: Subcommand = Subcommand { name: "render", declare, run };

fn picture_flags() -> Vec<Flag> {
    Flag::of_kind("render", &["path"])
}

/// `--fps` and `--frames`. Here `--frame` is the picture's own, and chooses among those frames, so that the camera is
/// the same whichever it is.
fn timing_flags() -> Vec<Flag> {
    Flag::timing().into_iter().filter(|flag| flag.name != "frame").collect()
}

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Make a picture or a movie of a model, with its animation, or of a graph")
        .arg(flags::path("model", "MODEL_OR_GRAPH", "A model, or a .toml graph").required(true))
        .arg(set_arg())
        .args(writing_args("A .png, .gif or .mp4 file; or out.####.png for a file a frame"))
        .args(flags::args(&[picture_flags(), timing_flags()].concat(), "Picture"))
        .after_help(examples(&[
            "flinders render broken.glb -o broken.gif",
            "flinders render kit.glb -o kit.png --color-by piece --labels",
            "flinders render vase.toml -o order.png --sheet 6 --color-by birth",
            "flinders render scan.ply -o 'turn/####.png' --turntable --background transparent",
        ]))
}

fn run(Invocation { matches, runner, .. }: Invocation) -> Result<Outcome> {
    check_picture(matches, "out")?;
    let input = required_path(matches, "model");
    let mut notes = Notes::default();
    let mut graph = graph_of(input, matches, &mut notes)?;

    let id = render_node(&mut graph, input)?;
    set_path(&mut graph, &id, matches, "out")?;
    apply_timing(&timing_flags(), &mut graph, matches)?;
    if matches.contains_id("frame") || matches.contains_id("sheet") {
        // Either flag replaces both of the graph's own.
        graph.preset(&id, "frame", "")?;
        graph.preset(&id, "sheet", "")?;
    }
    flags::apply(&picture_flags(), matches, &mut graph, &id)?;
    changes::apply(&mut graph, matches)?;

    let mut report = runner.run_ends(&graph, |end, _| end == id, path_of(matches, "save-graph"))?;
    report.notes.extend(&notes);
    let facts = report.facts.remove(&id).unwrap_or_default();
    let summary = vec![summary::of_render(&facts)];
    Ok(Outcome::of(report, facts, summary))
}

/// The graph in the file `input`, or one that reads the model there.
fn graph_of(input: &Path, matches: &ArgMatches, notes: &mut Notes) -> Result<Graph> {
    if input.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        let mut graph = Graph::load(input, flinders::KINDS)?;
        apply_to_all(&mut graph, &READING_KINDS, &Flag::reading(), matches, notes)?;
        return Ok(graph);
    }
    // Pieces are those of the whole model at rest, as `separate` numbers them.
    let colors_by_piece = matches.get_one::<String>("color_by").is_some_and(|name| name == "piece");
    let shows_pieces = colors_by_piece || flags::may_be_on(matches, "labels");
    reading(if shows_pieces { "import" } else { "playback" }, matches)
}

/// The ID of the graph's last Render node. A graph with none gets one, which shows its result.
fn render_node(graph: &mut Graph, file: &Path) -> Result<String> {
    if let Some(id) = graph.node_ids(|kind| kind.name == "render").pop() {
        return Ok(id);
    }
    let Some(shown) = graph.result_id() else {
        return Err(Error::new("the graph has no node to show").in_file(file));
    };
    let id = if shown == MODEL { PICTURE.to_owned() } else { format!("{shown}_{PICTURE}") };
    graph.add(&id, "render");
    graph.preset(&id, "input", &shown)?;
    Ok(id)
}
