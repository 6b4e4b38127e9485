//! `flinders fragment`.

use clap::{ArgMatches, Command};
use flinders_graph::{Facts, Graph, Runner};
use flinders_value::text::{counted, rounded};
use flinders_value::{Notes, Result, Timeline};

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

fn fragment_flags() -> Vec<Flag> {
    let preset = |flag: &Flag| PRESETS.iter().find(|preset| preset.0 == flag.name).map(|preset| preset.1);
    Flag::of_kind("fragment", &[]).into_iter().map(|flag| Flag { preset: preset(&flag), ..flag }).collect()
}

fn gravity_flags() -> Vec<Flag> {
    Flag::of_kind("gravity", &["direction", "on"])
        .into_iter()
        .map(|flag| Flag { name: "gravity", ..flag })
        .collect()
}

fn floor_flags() -> Vec<Flag> {
    let renamed =
        |flag: Flag| if flag.name == "height" { Flag { name: "floor_height", ..flag } } else { flag };
    Flag::of_kind("floor", &["on"]).into_iter().map(renamed).collect()
}

fn export_flags() -> Vec<Flag> {
    Flag::of_kind("export", &["path", "split"])
}

fn declare() -> Command {
    // Each heading holds the flags from its first one on.
    let headings = [
        ("type", "Where it breaks"),
        ("threshold", "When it breaks"),
        ("speed", "At birth"),
        ("thickness", "Thickness"),
        ("remaining", "What stays behind"),
        ("group", "Simulation"),
    ];
    let mut heading = headings[0].1;
    let fragment_args = fragment_flags().into_iter().map(|flag| {
        heading = headings.iter().find(|next| next.0 == flag.name).map_or(heading, |next| next.1);
        flag.arg(heading)
    });
    Command::new(COMMAND.name)
        .about("Break a model into thick fragments that fall to a floor")
        .arg(model_arg())
        .args(writing_args("An animated .glb or .gltf; or out.####.obj, .ply or .stl for a file a frame", true))
        .args(flags::args(&export_flags(), "Writing"))
        .args(fragment_args)
        .args(flags::args(&[Flag::timing(), Flag::of_kind("simulation", &[]), gravity_flags()].concat(), "Simulation"))
        .mut_arg("frame", |arg| arg.conflicts_with("frames"))
        .arg(flags::switch("floor", true, "Put a floor under the model").help_heading("Simulation"))
        .args(flags::args(&floor_flags(), "Simulation"))
        .args(render::preview_args())
.after_help(format!(
            "A number may have a unit (20cm, 2%, 1.5s, 12f, 30deg, 3m/s), be a curve (0s=1,2s=0) or an expression.\n\n{}",
            examples(&[
                "flinders fragment vase.glb -o broken.glb",
                "flinders fragment wall.glb -o wall.glb --count 500 --thickness 4cm --from-to left_right",
                "flinders fragment kit.glb -o burst.glb --type pieces --threshold 0 --speed '2 + 3 * random()'",
                "flinders fragment vase.glb -o still.obj --frame 30",
            ])
        ))
}

fn run(matches: &ArgMatches, runner: &Runner) -> Result<Outcome> {
    check_output(matches, Some(&Timeline { still: matches.contains_id("frame"), ..Timeline::default() }))?;
    let (mut graph, mut notes) = (reading("import", matches)?, Notes::default());
    let has_gravity = matches.get_one::<String>("gravity").is_none_or(|strength| strength.parse() != Ok(0.0));
    build(&mut graph, matches, has_gravity, &mut notes)?;

    let size = runner.cook(&graph, MODEL)?.1.facts[MODEL]["size"].as_f64().unwrap_or(0.0);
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

    let mut report = run_and_save(&graph, matches, runner)?;
    report.notes.extend(&notes);
    let facts = report.facts.remove(SIM).unwrap_or_default();
    let summary = vec![describe(&facts)];
    Ok(Outcome::of(report, facts, summary))
}

fn build(graph: &mut Graph, matches: &ArgMatches, has_gravity: bool, notes: &mut Notes) -> Result<()> {
    apply_timing(&Flag::timing(), graph, matches)?;
    graph.add(SIM, "simulation");
    flags::apply(&Flag::of_kind("simulation", &[]), matches, graph, SIM)?;
    graph.add("source", "object_to_particle");
    graph.preset("source", "mesh", MODEL)?;
    graph.preset("source", "group", "whole")?;

    let debris = matches.get_one::<String>("group").map_or(DEBRIS, String::as_str);
    let has_floor = flags::is_set(matches, "floor");
    let rules = [
        (BREAK, "fragment", "whole", fragment_flags(), true),
        (GRAVITY, "gravity", debris, gravity_flags(), has_gravity),
        (FLOOR, "floor", debris, floor_flags(), has_floor),
    ];
    for (id, kind, group, flags, _) in rules.into_iter().filter(|rule| rule.4) {
        graph.add(id, kind);
        graph.preset(id, "particle", group)?;
        flags::apply(&flags, matches, graph, id)?;
    }
    for flag in floor_flags().iter().filter(|flag| !has_floor && flag.given(matches).is_some()) {
        notes.add("no_effect", format!("--{} has no effect without a floor", flag.long()));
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
