//! `flinders fragment`.

use clap::{ArgMatches, Command};
use flinders_graph::{Data, Facts, Graph, Runner};
use flinders_job::text::{counted, rounded};
use flinders_job::{Notes, Result};
use flinders_value::Timeline;

use super::{
    MODEL, OUT, Subcommand, add_export, apply_timing, check_output, examples, model_arg, reading, render,
    run_and_save, writing_args,
};
use crate::flags::{self, Flag};
use crate::outcome::Outcome;

pub const COMMAND: Subcommand = Subcommand { name: "fragment", declare, run };

const SIM: &str = "sim";
const BREAK: &str = "break";
const GRAVITY: &str = "fall";
const FLOOR: &str = "floor";
const DEBRIS: &str = "debris";

/// Where the command differs from the rule, so that its defaults make a whole effect.
const PRESETS: [(&str, &str); 5] = [
    ("clean_edges", "true"),
    ("threshold", "0s=1,2s=0"),
    ("spin", "180deg/s"),
    ("thickness", "2%"),
    ("group", DEBRIS),
];

/// These also take a model's file, which a rule of the given kind then reads.
const SCENE_FLAGS: [(&str, &str); 2] = [("lights", "light"), ("helpers", "node")];

fn fragment_flags() -> Vec<Flag> {
    let preset = |flag: &Flag| PRESETS.iter().find(|preset| preset.0 == flag.name).map(|preset| preset.1);
    Flag::of_kind("fragment", &[]).into_iter().map(|flag| Flag { preset: preset(&flag), ..flag }).collect()
}

fn gravity_flags() -> Vec<Flag> {
    Flag::only("gravity", &["strength"]).into_iter().map(|flag| Flag { name: "gravity", ..flag }).collect()
}

fn floor_flags() -> Vec<Flag> {
    Flag::only("floor", &["height"]).into_iter().map(|flag| Flag { name: "floor_height", ..flag }).collect()
}

/// The floor and the bodies share these.
fn grip_flags(kind: &str) -> Vec<Flag> {
    Flag::only(kind, &["friction", "bounce"])
}

fn collide_flags() -> Vec<Flag> {
    Flag::only("shape_collision", &["shape", "substeps"])
}

fn source_flags() -> Vec<Flag> {
    Flag::only("object_to_particle", &["parts", "each", "follow"])
}

fn export_flags() -> Vec<Flag> {
    Flag::of_kind("export", &["path", "split", "neighbours"])
}

const OUTPUT: &str =
    "An animated .glb, .gltf, .usda, .usdc or .usdz; or a name such as out.####.obj for a file a frame";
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
        "flinders fragment vase.glb -o still.obj --frame 30",
    ]);
    Command::new(COMMAND.name)
        .about("Break a model into thick fragments that fall to a floor")
        .arg(model_arg())
        .args(writing_args(OUTPUT, true))
        .args(flags::args(&export_flags(), "Writing"))
        .args(flags::args(&source_flags(), "What breaks"))
        .args(flags::args_under_headings(&fragment_flags(), ""))
        .args(flags::args(
            &[Flag::timing(), Flag::of_kind("simulation", &[]), gravity_flags()].concat(),
            "Simulation",
        ))
        .mut_arg("frame", |arg| arg.conflicts_with("frames"))
        .arg(flags::switch("floor", true, "Put a floor under the model").help_heading("Simulation"))
        .arg(flags::switch("collide", false, COLLIDE).help_heading("Simulation"))
        .args(flags::args(&[floor_flags(), grip_flags("floor"), collide_flags()].concat(), "Simulation"))
        .args(render::preview_args())
        .after_help(format!("{VALUES}\n\n{examples}"))
}

/// The job's graph, with its defaults scaled to the model.
pub fn graph(matches: &ArgMatches, runner: &Runner) -> Result<(Graph, Notes)> {
    let (mut graph, mut notes) = (reading("import", matches)?, Notes::default());
    let has_gravity = matches.get_one::<String>("gravity").is_none_or(|strength| strength.parse() != Ok(0.0));
    build(&mut graph, matches, has_gravity, &mut notes)?;

    let size = if let Data::Mesh(mesh) = runner.cook(&graph, MODEL)?.0 { mesh.bounds().size() } else { 0.0 };
    let unset = [("speed", BREAK, "speed", 1.0), ("gravity", GRAVITY, "strength", 9.81)]
        .into_iter()
        .filter(|one| !matches.contains_id(one.0));
    if size > 0.0 && !(0.1..=20.0).contains(&size) && unset.clone().next().is_some() {
        let mut scaled = Vec::new();
        for (flag, id, key, default) in unset {
            let value = rounded(default * size / 2.0).min(flinders_graph::Param::LARGEST);
            graph.preset(id, key, &value.to_string())?;
            scaled.push(format!("--{flag} {value}"));
        }
        let text = format!(
            "the model is {} m across, so it is scaled to move like one of 2 m: {}",
            rounded(size),
            scaled.join(" ")
        );
        notes.add("scaled_defaults", text);
    }

    Ok((graph, notes))
}

fn run(matches: &ArgMatches, runner: &Runner) -> Result<Outcome> {
    check_output(matches, Some(&Timeline { still: matches.contains_id("frame"), ..Timeline::default() }))?;
    let (graph, notes) = graph(matches, runner)?;
    let mut report = run_and_save(&graph, matches, runner)?;
    report.notes.extend(&notes);
    let facts = report.facts.remove(SIM).unwrap_or_default();
    let summary = vec![describe(&facts)];
    Ok(Outcome::of(report, facts, summary))
}

/// Whether a switch of Fragment is on: by its own flag, or else by one that implies it.
fn is_on(matches: &ArgMatches, name: &str) -> bool {
    let implied_by =
        flags::kind("fragment").and_then(|kind| kind.param(name)).map_or(&[][..], |param| param.implied_by);
    flags::may_be_on(matches, name)
        || (!matches.contains_id(name) && implied_by.iter().any(|key| matches.contains_id(key)))
}

/// The flags of `SCENE_FLAGS` that name a model's file, each with the kind of rule that reads it.
fn scenes(matches: &ArgMatches) -> Vec<(&'static str, &'static str, &String)> {
    let is_model = |text: &&String| flinders_io::Format::of_path(text.as_ref()).is_some();
    SCENE_FLAGS
        .into_iter()
        .filter_map(|(name, kind)| Some((name, kind, matches.get_one::<String>(name).filter(is_model)?)))
        .collect()
}

fn build(graph: &mut Graph, matches: &ArgMatches, has_gravity: bool, notes: &mut Notes) -> Result<()> {
    apply_timing(&Flag::timing(), graph, matches)?;
    for (name, _, path) in scenes(matches) {
        graph.add(&format!("{name}_file"), "import");
        graph.preset(&format!("{name}_file"), "path", path)?;
    }
    graph.add(SIM, "simulation");
    flags::apply(&Flag::of_kind("simulation", &[]), matches, graph, SIM)?;
    graph.add("source", "object_to_particle");
    graph.preset("source", "mesh", MODEL)?;
    graph.preset("source", "group", "whole")?;
    flags::apply(&source_flags(), matches, graph, "source")?;

    let debris = matches.get_one::<String>("group").map_or(DEBRIS, String::as_str);
    let (has_floor, collides) = (flags::is_set(matches, "floor"), flags::is_set(matches, "collide"));
    let mut breaking = fragment_flags();
    if is_on(matches, "use_lights") || is_on(matches, "use_helpers") {
        breaking.iter_mut().filter(|flag| flag.name == "threshold").for_each(|flag| flag.preset = None);
    }
    let rules = [
        (BREAK, "fragment", "whole", breaking, true),
        (GRAVITY, "gravity", debris, gravity_flags(), has_gravity),
        (FLOOR, "floor", debris, [floor_flags(), grip_flags("floor")].concat(), has_floor),
        (
            "collide",
            "shape_collision",
            debris,
            [collide_flags(), grip_flags("shape_collision")].concat(),
            collides,
        ),
    ];
    for (id, kind, group, flags, _) in rules.into_iter().filter(|rule| rule.4) {
        graph.add(id, kind);
        graph.preset(id, "particle", group)?;
        flags::apply(&flags, matches, graph, id)?;
    }
    for (name, kind, _) in scenes(matches) {
        graph.add(name, kind);
        graph.preset(name, "mesh", &format!("{name}_file"))?;
        graph.preset(BREAK, name, &format!("{{ from = \"{name}\" }}"))?;
    }
    let needs = [
        (floor_flags(), has_floor, "a floor"),
        (grip_flags("floor"), has_floor || collides, "a floor or --collide"),
        (collide_flags(), collides, "--collide"),
    ];
    for (flags, _, what) in needs.into_iter().filter(|need| !need.1) {
        for flag in flags.iter().filter(|flag| flag.given(matches).is_some()) {
            notes.add("no_effect", format!("--{} has no effect without {what}", flag.long()));
        }
    }
    render::add_preview(graph, SIM, matches)?;
    add_export(graph, OUT, SIM, matches)?;
    flags::apply(&export_flags(), matches, graph, OUT)
}

/// The facts of a Simulation node, as a line.
pub fn describe(facts: &Facts) -> String {
    let levels = facts["level"].as_array().map_or(&[][..], Vec::as_slice);
    let left = levels.last().and_then(serde_json::Value::as_f64).filter(|level| *level > 0.0);
    let attached =
        left.map(|level| format!(" · {}% still attached", rounded(100.0 * level))).unwrap_or_default();
    format!(
        "{} · {}{attached}",
        counted(facts["fragments"].as_u64().unwrap_or(0) as usize, "fragment"),
        counted(levels.len(), "frame")
    )
}
