//! `flinders smash`: builds the whole graph of a shot, in which a model is shattered, bonded and hit.

use clap::{ArgMatches, Command};
use flinders_graph::{Data, Facts, Graph, Runner};
use flinders_job::text::{counted, rounded};
use flinders_job::{Notes, Result, bail};
use flinders_mesh::{Mesh, names};

use super::motion::{self, OUTPUT, export_flags};
use crate::arguments::{model_arg, writing_args};
use crate::flags::{self, Flag};
use crate::graphs::{MODEL, apply_timing, reading, run_and_save};
use crate::outcome::Outcome;
use crate::subcommand::{Invocation, Subcommand, examples};
use crate::{preview, summary};

pub const COMMAND: Subcommand = Subcommand { name: "smash", declare, run };

// The IDs of the nodes and the rules.
const SHATTER: &str = "shatter";
const SIM: &str = "sim";
const SOURCE: &str = "source";
const BREAK: &str = "break";
const BONDS: &str = "bonds";
const HIT: &str = "hit";
const DUST: &str = "dust";
const GRAVITY: &str = "fall";
const FLOOR: &str = "floor";
const BODIES: &str = "collide";

/// The group of the model.
const WHOLE: &str = "whole";

/// A model that is larger or smaller than this, in metres, is more likely in the wrong unit than truly so.
const USUAL_SIZES: std::ops::RangeInclusive<f64> = 0.1..=60.0;

fn with_presets(flags: Vec<Flag>, presets: &[(&str, &'static str)]) -> Vec<Flag> {
    let preset_of =
        |flag: &Flag| presets.iter().find(|(name, _)| *name == flag.name).map(|&(_, preset)| preset);
    flags.into_iter().map(|flag| Flag { preset: preset_of(&flag), ..flag }).collect()
}

fn hit_flags() -> Vec<Flag> {
    Flag::of_kind("smash", &["group", "on"])
}

/// `--at` is the hit's, and is passed on to Shatter.
fn shatter_flags() -> Vec<Flag> {
    with_presets(Flag::of_kind("shatter", &["at"]), &[("count", "300")])
}

fn bonds_flags() -> Vec<Flag> {
    // `model` is taken by the file.
    Flag::of_kind("bonds", &["model", "strength", "spread", "on"])
}

fn simulation_flags() -> Vec<Flag> {
    with_presets(Flag::of_kind("simulation", &[]), &[("until", "rest")])
}

fn dust_flags() -> Vec<Flag> {
    Flag::only("dust", &["dust", "grit", "drift"])
}

fn gravity_flags() -> Vec<Flag> {
    Flag::renamed("gravity", "strength", "gravity")
}

fn floor_flags() -> Vec<Flag> {
    Flag::renamed("floor", "height", "floor_height")
}

fn body_flags() -> Vec<Flag> {
    Flag::only("shape_collision", &["shape", "friction", "bounce", "substeps"])
}

fn declare() -> Command {
    Command::new(COMMAND.name)
        .about("Make a finished shot: drop a model, hit it, blow it up, or let it fall by its weight")
        .arg(model_arg())
        .args(writing_args(OUTPUT))
        .args(flags::args(&hit_flags(), "The hit"))
        .args(flags::args_under_headings(&shatter_flags(), "What breaks"))
        .args(flags::args(&bonds_flags(), "Bonds"))
        .args(flags::args(&dust_flags(), "Dust"))
        .mut_arg("dust", |arg| arg.num_args(0..=1).default_missing_value("1"))
        .args(flags::args(&[Flag::timing(), simulation_flags(), gravity_flags()].concat(), "Simulation"))
        .mut_arg("frame", |arg| arg.conflicts_with("frames"))
        .mut_arg("frames", |arg| arg.help("The first and the last frame, such as 0..96. Without it, until all is at rest"))
        .arg(flags::switch_on_by_default("floor", "Put a floor under the model").help_heading("Simulation"))
        .args(flags::args(&[floor_flags(), body_flags()].concat(), "Simulation"))
        .args(flags::args(&export_flags(), "Writing"))
        .args(preview::args_for_any_picture())
        .after_help(examples(&[
            "flinders smash vase.glb -o drop.mp4 --substance ceramic",
            "flinders smash church.glb -o church.glb --substance brick --hollow 4cm --real-size 15m --by ball",
            "flinders smash tower.glb -o tower.glb --substance stone --by weight --knock-out 30%",
            "flinders smash pane.glb -o pane.mp4 --substance glass --by bullet --anchors frame --time-scale 0.05",
        ]))
}

fn run(Invocation { matches, runner, .. }: Invocation) -> Result<Outcome> {
    motion::check(matches)?;
    let (graph, notes) = graph(matches, runner)?;
    let mut report = run_and_save(&graph, matches, runner)?;
    report.notes.extend(&notes);
    let mut facts = report.facts.remove(SIM).unwrap_or_default();
    facts.extend(
        report.facts.remove(SHATTER).unwrap_or_default().into_iter().filter(|(name, _)| name == "pieces"),
    );
    if stays_up(matches, &facts) {
        let text = "most of the model stays up; try a larger --knock-out, or thinner walls by --hollow";
        report.notes.add("stands", text);
    }
    let summary = vec![summary_line(&facts)];
    Ok(Outcome::of(report, facts, summary))
}

/// Whether a shot with a knock-out has run to its end, and left most of the model standing.
fn stays_up(matches: &ArgMatches, facts: &Facts) -> bool {
    let is_cut_short =
        ["frame", "frames", "time_scale", "reverse"].iter().any(|flag| matches.contains_id(flag));
    let last_level = facts.get("level").and_then(|levels| levels.as_array()?.last()?.as_f64());
    word(matches, "by").as_deref() == Some("weight")
        && matches.contains_id("knock_out")
        && !is_cut_short
        && last_level.is_some_and(|level| level > 0.6)
}

/// The job's graph, and notes on its flags. This reads the model, to suit the defaults to it.
pub fn graph(matches: &ArgMatches, runner: &Runner) -> Result<(Graph, Notes)> {
    let mut notes = Notes::default();
    let mut graph = reading("import", matches)?;
    // Bonds hold a shape that does not bend, so a character is smashed in one pose.
    if matches.contains_id("clip") && !matches.contains_id("pose") {
        graph.preset(MODEL, "pose", "0s")?;
        notes.add("still_pose", "a model is smashed as it stands at the start of its clip; --pose picks another time, and `flinders fragment` breaks it in motion");
    }
    let Data::Mesh(model) = runner.cook(&graph, MODEL)?.0 else { bail!("it is no mesh") };
    if !(0..model.face_count()).any(|face| model.area_vector(face).length() > 0.0) {
        bail!("the model has no face with any area, so it has no volume to break");
    }
    apply_timing(&Flag::timing(), &mut graph, matches)?;
    add_shatter(&mut graph, &model, matches, &mut notes)?;
    add_simulation(&mut graph, matches, &mut notes)?;
    if !matches.contains_id("rate") && is_building(&graph, &model, matches, runner)? {
        graph.preset(SIM, "rate", "60")?;
    }
    motion::add_ends(&mut graph, SIM, &export_flags(), matches, &mut notes)?;
    Ok((graph, notes))
}

/// Whether the pieces stand for something so large, and so slow to fall, that half as many ticks serve. Times go with
/// the root of the size, so this is four times the size that the usual rate suits.
fn is_building(graph: &Graph, model: &Mesh, matches: &ArgMatches, runner: &Runner) -> Result<bool> {
    const LEAST_SIZE: f64 = 10.0;
    if !matches.contains_id("real_size") {
        return Ok((LEAST_SIZE..=*USUAL_SIZES.end()).contains(&model.bounds().size()));
    }
    let Data::Mesh(pieces) = runner.cook(graph, SHATTER)?.0 else { return Ok(false) };
    Ok(pieces.bounds().size() * pieces.true_scale.unwrap_or(1.0) >= LEAST_SIZE)
}

fn summary_line(facts: &Facts) -> String {
    let pieces = facts.get("pieces").and_then(|count| count.as_u64()).unwrap_or(0);
    format!("{} · {}", counted(pieces as usize, "piece"), summary::of_simulation(facts))
}

/// The text of a flag, in lower case.
fn word(matches: &ArgMatches, name: &str) -> Option<String> {
    matches.get_one::<String>(name).map(|text| text.trim().to_lowercase())
}

fn add_shatter(graph: &mut Graph, model: &Mesh, matches: &ArgMatches, notes: &mut Notes) -> Result<()> {
    const REFERENCE_SIZE: f64 = 2.0;
    graph.add(SHATTER, "shatter");
    graph.preset(SHATTER, "input", MODEL)?;
    graph.preset(SHATTER, "substance", &usual_substances(model))?;
    if matches.contains_id("points") || matches.contains_id("sites") {
        graph.preset(SHATTER, "pattern", "points")?;
    }
    // What falls breaks all over, so only a hit has small pieces around it.
    let is_aimed = word(matches, "by").is_some_and(|by| by != "drop" && by != "weight");
    if let Some(at) = word(matches, "at").filter(|at| is_aimed && at != "auto") {
        graph.preset(SHATTER, "at", &at).map_err(|error| error.about("--at").usage())?;
    }

    let bounds = model.bounds();
    if !matches.contains_id("real_size") && !USUAL_SIZES.contains(&bounds.size()) {
        let height = rounded(bounds.extent().y.max(1e-3 * bounds.size()) * REFERENCE_SIZE / bounds.size());
        graph.preset(SHATTER, "real_size", &height.to_string())?;
        let size = rounded(bounds.size());
        let text = format!(
            "the model is {size} m across, so it is taken for one of {REFERENCE_SIZE} m: --real-size {height}"
        );
        notes.add("scaled_defaults", text);
    }
    flags::apply(&shatter_flags(), matches, graph, SHATTER)
}

/// Concrete, and glass for the materials that let light through.
fn usual_substances(model: &Mesh) -> String {
    let labels = model.labels(names::MATERIAL).cloned().unwrap_or_default();
    let clear: Vec<i32> = (0..)
        .zip(model.materials.iter())
        .filter(|(label, own)| own.transmission.is_some() && labels.contains(label))
        .map(|(label, _)| label)
        .collect();
    if !labels.is_empty() && labels.iter().all(|label| clear.contains(label)) {
        return "glass".to_owned();
    }
    let mut entries = vec!["concrete".to_owned()];
    entries.extend(clear.iter().map(|&label| format!("{}=glass", model.materials[label as usize].name)));
    if entries.len() == 1 { entries.concat() } else { serde_json::json!(entries).to_string() }
}

fn add_simulation(graph: &mut Graph, matches: &ArgMatches, notes: &mut Notes) -> Result<()> {
    let by = word(matches, "by").unwrap_or("drop".to_owned());
    graph.add(SIM, "simulation");
    flags::apply(&simulation_flags(), matches, graph, SIM)?;
    let mut add_rule = |id: &str, kind: &str, presets: &[(&str, &str)], flags: Vec<Flag>| {
        graph.add(id, kind);
        for (key, text) in presets {
            graph.preset(id, key, text)?;
        }
        flags::apply(&flags, matches, graph, id)
    };

    add_rule(
        SOURCE,
        "object_to_particle",
        &[("mesh", SHATTER), ("group", WHOLE), ("follow", "false")],
        Vec::new(),
    )?;
    let pieces = [("particle", WHOLE), ("group", "debris"), ("type", "pieces"), ("threshold", "1")];
    add_rule(BREAK, "fragment", &pieces, Vec::new())?;
    let mut bonds = vec![("particle", WHOLE), ("model", "stress")];
    if by == "drop" {
        bonds.push(("anchors", "none"));
    }
    if by == "weight" && !matches.contains_id("knock_out") {
        bonds.push(("stand", "false"));
    }
    add_rule(BONDS, "bonds", &bonds, bonds_flags())?;
    add_rule(HIT, "smash", &[("particle", WHOLE)], hit_flags())?;

    match word(matches, "dust").as_deref() {
        Some("false" | "off" | "no" | "0") if !matches.contains_id("grit") => {
            note_idle(&Flag::only("dust", &["drift"]), "dust", matches, notes);
        }
        Some("false" | "off" | "no") => {
            add_rule(DUST, "dust", &[("dust", "0")], Flag::only("dust", &["grit", "drift"]))?
        }
        Some("true" | "on" | "yes") => add_rule(DUST, "dust", &[], Flag::only("dust", &["grit", "drift"]))?,
        _ => add_rule(DUST, "dust", &[], dust_flags())?,
    }
    add_rule(GRAVITY, "gravity", &[], gravity_flags())?;
    if flags::is_set(matches, "floor") {
        // Of two frictions the lower counts, so the floor leaves it to the pieces.
        add_rule(
            FLOOR,
            "floor",
            &[("friction", "10"), ("bounce", "0.1")],
            [floor_flags(), Flag::only("floor", &["bounce"])].concat(),
        )?;
    } else {
        note_idle(&floor_flags(), "a floor", matches, notes);
    }
    add_rule(BODIES, "shape_collision", &[], body_flags())
}

fn note_idle(flags: &[Flag], missing: &str, matches: &ArgMatches, notes: &mut Notes) {
    for flag in flags::given(flags, matches) {
        notes.add("no_effect", format!("--{} has no effect without {missing}", flag.long()));
    }
}
