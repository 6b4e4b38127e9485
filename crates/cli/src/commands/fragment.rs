//! `flinders fragment`: builds a simulation in which a model breaks, and its fragments fall to a floor.

use clap::{ArgMatches, Command};
use flinders_graph::{Data, Graph, Param, Runner};
use flinders_io::Format;
use flinders_job::text::rounded;
use flinders_job::{Notes, Result};

use super::motion::{self, OUTPUT, export_flags};
use crate::arguments::{model_arg, writing_args};
use crate::flags::{self, Flag};
use crate::graphs::{MODEL, apply_timing, reading, run_and_save};
use crate::outcome::Outcome;
use crate::subcommand::{Invocation, Subcommand, examples};
use crate::{preview, summary};

pub const COMMAND: Subcommand = Subcommand { name: "fragment", declare, run };

// The IDs of the nodes and the rules.
const SHATTER: &str = "shatter";
const SIM: &str = "sim";
const SOURCE: &str = "source";
const BREAK: &str = "break";
const GRAVITY: &str = "fall";
const FLOOR: &str = "floor";
const BODIES: &str = "collide";

// The groups of particles: the model, and what has broken off it.
const WHOLE: &str = "whole";
const DEBRIS: &str = "debris";

/// Where the command differs from the Fragment rule, so that its defaults make a whole effect.
fn fragment_preset(key: &str) -> Option<&'static str> {
    match key {
        "clean_edges" => Some("true"),
        "threshold" => Some("0s=1,2s=0"),
        "spin" => Some("180deg/s"),
        "thickness" => Some("2%"),
        "group" => Some(DEBRIS),
        _ => None,
    }
}

fn fragment_flags() -> Vec<Flag> {
    let flags = Flag::of_kind("fragment", &[]);
    flags.into_iter().map(|flag| Flag { preset: fragment_preset(flag.name), ..flag }).collect()
}

fn gravity_flags() -> Vec<Flag> {
    Flag::renamed("gravity", "strength", "gravity")
}

fn floor_flags() -> Vec<Flag> {
    Flag::renamed("floor", "height", "floor_height")
}

/// `--friction` and `--bounce`, which the floor and the rigid bodies share.
fn contact_flags(kind: &str) -> Vec<Flag> {
    Flag::only(kind, &["friction", "bounce"])
}

fn collide_flags() -> Vec<Flag> {
    Flag::only("shape_collision", &["shape", "substeps"])
}

fn source_flags() -> Vec<Flag> {
    Flag::only("object_to_particle", &["parts", "each", "follow", "travel"])
}

/// With these, the model is cut through its volume, and its pieces are the fragments.
fn solid_flags() -> Vec<Flag> {
    Flag::only("shatter", &["substance", "real_size"])
}

const COLLIDE: &str = "Make the fragments rigid bodies, which hit each other and what remains, and pile up";
const VALUES: &str = "A number may have a unit (20cm, 2%, 1.5s, 12f, 30deg, 3m/s), be a curve (0s=1,2s=0) or an \
    expression. --helpers also takes a glTF, FBX or USD file, and --lights a glTF or FBX file.";

fn declare() -> Command {
    let examples = examples(&[
        "flinders fragment vase.glb -o broken.glb",
        "flinders fragment wall.glb -o wall.glb --count 500 --thickness 4cm --from-to left_right",
        "flinders fragment kit.glb -o burst.glb --type pieces --threshold 0 --speed '2 + 3 * random()'",
        "flinders fragment wall.glb -o wall.glb --mask crack.png --collide",
        "flinders fragment pane.glb -o shot.glb --helpers 0s=0,1,5,1s=0,1,-5 --crack-spread 1m",
        "flinders fragment hero.glb -o run.glb --clip Run --travel 0,0,2 --substance stone",
        "flinders fragment vase.glb -o still.obj --frame 30",
    ]);
    Command::new(COMMAND.name)
        .about("Break a model into thick fragments that fall to a floor")
        .arg(model_arg())
        .args(writing_args(OUTPUT))
        .args(flags::args(&export_flags(), "Writing"))
        .args(flags::args(&[source_flags(), solid_flags()].concat(), "What breaks"))
        .args(flags::args_under_headings(&fragment_flags(), ""))
        .args(flags::args(
            &[Flag::timing(), Flag::of_kind("simulation", &[]), gravity_flags()].concat(),
            "Simulation",
        ))
        .mut_arg("frame", |arg| arg.conflicts_with("frames"))
        .arg(flags::switch_on_by_default("floor", "Put a floor under the model").help_heading("Simulation"))
        .arg(flags::switch("collide", COLLIDE).help_heading("Simulation"))
        .args(flags::args(&[floor_flags(), contact_flags("floor"), collide_flags()].concat(), "Simulation"))
        .args(preview::args_for_any_picture())
        .after_help(format!("{VALUES}\n\n{examples}"))
}

fn run(Invocation { matches, runner, .. }: Invocation) -> Result<Outcome> {
    motion::check(matches)?;
    let (graph, notes) = graph(matches, runner)?;
    let mut report = run_and_save(&graph, matches, runner)?;
    report.notes.extend(&notes);
    let facts = report.facts.remove(SIM).unwrap_or_default();
    let summary = vec![summary::of_simulation(&facts)];
    Ok(Outcome::of(report, facts, summary))
}

/// The job's graph, and notes on its flags. This reads the model, to scale the defaults to it.
pub fn graph(matches: &ArgMatches, runner: &Runner) -> Result<(Graph, Notes)> {
    let mut graph = reading("import", matches)?;
    add_simulation(&mut graph, matches)?;
    let mut notes = notes_on_idle_flags(matches);
    motion::add_ends(&mut graph, SIM, &export_flags(), matches, &mut notes)?;

    let (model, _report) = runner.cook(&graph, MODEL)?;
    if let Data::Mesh(mesh) = model {
        scale_defaults(&mut graph, mesh.bounds().size(), matches, &mut notes)?;
    }
    Ok((graph, notes))
}

/// A model's file that was given to `--lights` or `--helpers`, for the lights or the objects in it.
struct SceneFile<'a> {
    /// The name of the flag. It is also Fragment's key, and the ID of the rule that is wired to that.
    flag: &'static str,
    rule_kind: &'static str,
    import_id: String,
    path: &'a str,
}

fn scene_files(matches: &ArgMatches) -> Vec<SceneFile<'_>> {
    let mut files = Vec::new();
    for (flag, rule_kind) in [("lights", "light"), ("helpers", "node")] {
        if let Some(path) = matches.get_one::<String>(flag)
            && Format::of_path(path.as_ref()).is_some()
        {
            files.push(SceneFile { flag, rule_kind, import_id: format!("{flag}_file"), path });
        }
    }
    files
}

fn add_simulation(graph: &mut Graph, matches: &ArgMatches) -> Result<()> {
    apply_timing(&Flag::timing(), graph, matches)?;
    let scene_files = scene_files(matches);
    for file in &scene_files {
        graph.add(&file.import_id, "import");
        graph.preset(&file.import_id, "path", file.path)?;
    }
    let is_solid = matches.contains_id("substance");
    if is_solid {
        graph.add(SHATTER, "shatter");
        graph.preset(SHATTER, "input", MODEL)?;
        flags::apply(
            &[solid_flags(), Flag::only("shatter", &["count", "seed"])].concat(),
            matches,
            graph,
            SHATTER,
        )?;
    }
    graph.add(SIM, "simulation");
    flags::apply(&Flag::of_kind("simulation", &[]), matches, graph, SIM)?;

    graph.add(SOURCE, "object_to_particle");
    graph.preset(SOURCE, "mesh", if is_solid { SHATTER } else { MODEL })?;
    graph.preset(SOURCE, "group", WHOLE)?;
    flags::apply(&source_flags(), matches, graph, SOURCE)?;
    add_fragment_rule(graph, matches)?;
    add_debris_rules(graph, matches)?;

    for file in &scene_files {
        graph.add(file.flag, file.rule_kind);
        graph.preset(file.flag, "mesh", &file.import_id)?;
        graph.preset(BREAK, file.flag, &format!("{{ from = \"{}\" }}", file.flag))?;
    }
    Ok(())
}

fn add_fragment_rule(graph: &mut Graph, matches: &ArgMatches) -> Result<()> {
    let mut flags = fragment_flags();
    // If lights or helpers break the model, it should not also crumble by itself.
    if (is_on(matches, "use_lights") || is_on(matches, "use_helpers"))
        && let Some(threshold) = flags.iter_mut().find(|flag| flag.name == "threshold")
    {
        threshold.preset = None;
    }
    graph.add(BREAK, "fragment");
    graph.preset(BREAK, "particle", WHOLE)?;
    if matches.contains_id("substance") {
        graph.preset(BREAK, "type", "pieces")?;
        flags.retain(|flag| flag.name != "count");
    }
    flags::apply(&flags, matches, graph, BREAK)
}

/// Whether a switch of Fragment is on: by its own flag, or else by one that implies it.
fn is_on(matches: &ArgMatches, name: &str) -> bool {
    if matches.contains_id(name) {
        return flags::may_be_on(matches, name);
    }
    let Some(param) = flags::kind("fragment").and_then(|kind| kind.param(name)) else { return false };
    param.implied_by.iter().any(|key| matches.contains_id(key))
}

/// Adds the rules that move the fragments once they have broken off.
fn add_debris_rules(graph: &mut Graph, matches: &ArgMatches) -> Result<()> {
    let debris = matches.get_one::<String>("group").map_or(DEBRIS, String::as_str);
    let mut add_rule = |id: &str, kind: &str, flags: Vec<Flag>| {
        graph.add(id, kind);
        graph.preset(id, "particle", debris)?;
        flags::apply(&flags, matches, graph, id)
    };
    let is_weightless =
        matches.get_one::<String>("gravity").is_some_and(|strength| strength.parse() == Ok(0.0));
    if !is_weightless {
        add_rule(GRAVITY, "gravity", gravity_flags())?;
    }
    if flags::is_set(matches, "floor") {
        add_rule(FLOOR, "floor", [floor_flags(), contact_flags("floor")].concat())?;
    }
    if flags::is_set(matches, "collide") {
        add_rule(BODIES, "shape_collision", [collide_flags(), contact_flags("shape_collision")].concat())?;
    }
    Ok(())
}

/// A note for each flag that was given for a rule which the graph does not have.
fn notes_on_idle_flags(matches: &ArgMatches) -> Notes {
    let mut notes = Notes::default();
    let mut note_each = |flags: Vec<Flag>, missing: &str| {
        for flag in flags::given(&flags, matches) {
            notes.add("no_effect", format!("--{} has no effect without {missing}", flag.long()));
        }
    };
    let has_floor = flags::is_set(matches, "floor");
    let collides = flags::is_set(matches, "collide");
    if !has_floor {
        note_each(floor_flags(), "a floor");
    }
    if !has_floor && !collides {
        note_each(contact_flags("floor"), "a floor or --collide");
    }
    if !matches.contains_id("substance") {
        note_each(solid_flags(), "--substance");
    }
    if !collides {
        note_each(collide_flags(), "--collide");
    }
    notes
}

/// A parameter whose default suits only a model of a usual size.
struct ScaledDefault {
    flag: &'static str,
    id: &'static str,
    key: &'static str,
    default: f64,
}

const SCALED_DEFAULTS: [ScaledDefault; 2] = [
    ScaledDefault { flag: "speed", id: BREAK, key: "speed", default: 1.0 },
    ScaledDefault { flag: "gravity", id: GRAVITY, key: "strength", default: 9.81 },
];

/// Makes a very large or very small model, which is `size` metres across, move like one of a usual size.
fn scale_defaults(graph: &mut Graph, size: f64, matches: &ArgMatches, notes: &mut Notes) -> Result<()> {
    const USUAL_SIZES: std::ops::RangeInclusive<f64> = 0.1..=20.0;
    const REFERENCE_SIZE: f64 = 2.0;
    let is_unusual = size > 0.0 && !USUAL_SIZES.contains(&size);
    if !is_unusual {
        return Ok(());
    }
    let mut scaled = Vec::new();
    for ScaledDefault { flag, id, key, default } in SCALED_DEFAULTS {
        if !matches.contains_id(flag) {
            let value = rounded(default * size / REFERENCE_SIZE).min(Param::LARGEST);
            graph.preset(id, key, &value.to_string())?;
            scaled.push(format!("--{flag} {value}"));
        }
    }
    if !scaled.is_empty() {
        let text = format!(
            "the model is {} m across, so it is scaled to move like one of {REFERENCE_SIZE} m: {}",
            rounded(size),
            scaled.join(" ")
        );
        notes.add("scaled_defaults", text);
    }
    Ok(())
}
