//! Fracture: its declaration, and the rule that its parameters make, with the way in which it cuts.

use std::sync::Arc;

use flinders_geom::shatter::{Brick, Impact, Pattern, Settings, shatter};
use flinders_geom::solidify::{Method, Solidify};
use flinders_graph::{Cook, Kind, Output, Param, Type, Work, read_preset};
use flinders_job::{Context, Result, bail};
use flinders_mesh::Mesh;
use flinders_sim::Rule;
use flinders_sim::rules::{CutOrder, Fracture};
use flinders_value::{Amount, Unit};
use glam::DVec3;

use super::{ON, SEED, amount, bonds, fragment};
use crate::substance::keys::PatternKind;
use crate::substance::{SUBSTANCE, Substance, Substances, texture_size};

pub(crate) static KIND: Kind = Kind {
    name: "fracture",
    label: "Fracture",
    help: "Cuts a solid body when it is hit hard enough, with a substance's pattern centred on that hit",
    params: &[
        Param::required(
            "particle",
            "Particle",
            Type::Particles,
            "The bodies that can break. Their pieces can too",
        ),
        Param { default: Some("concrete"), help: "What they are made of, or a .toml file", ..SUBSTANCE },
        Param::new(
            "count",
            "Count",
            Type::Whole,
            "60",
            "Into how many pieces a whole body is cut. A piece is cut into fewer",
        )
        .within(2.0, 1e6),
        Param::new(
            "generations",
            "Generations",
            Type::Whole,
            "2",
            "How many times a body and its pieces may be cut",
        )
        .within(1.0, 10.0),
        amount("min_size", "Min size", Unit::Length, "30%", "No smaller piece is cut again")
            .or_share_of("the whole body's size"),
        Param::new("group", "Group", Type::Group, "debris", "The group that the pieces join"),
        SEED,
        ON,
    ],
    outputs: &[Output::new(
        "cut",
        Type::Particles,
        "The bodies that it has cut, while anything remains of them",
    )],
    work: Work::Rule(build),
};

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let substance = match Substances::read(params, &cook.context)? {
        Substances { main: Some(main), others } if others.is_empty() => main,
        Substances { .. } => bail!("`substance` must be one substance, for all of a body"),
    };
    // A rule that is brought along is given its particles by its owner, so the group here is a mere formality.
    let group = serde_json::Value::from(params.text("group"));
    let apart = format!("particle = 'cut'\ntype = 'pieces'\nthreshold = 1\ngroup = {group}");
    let bonded = "particle = 'cut'\nmodel = 'stress'\nanchors = 'none'\nstand = false";
    let companions = vec![
        fragment::build(&cook.with_params(&read_preset(&apart, fragment::KIND.params)?))?,
        bonds::build(&cook.with_params(&read_preset(bonded, bonds::KIND.params)?))?,
    ];
    let rule = Fracture {
        matter: substance.matter()?,
        density: substance.values.number("density"),
        cutter: Arc::new(move |mesh, order, context| {
            shatter(mesh, &settings(&substance, mesh, order, context)?, context)
        }),
        count: params.input("count"),
        generations: params.input("generations"),
        min_size: params.input("min_size"),
        seed: params.input("seed"),
        companions,
    };
    Ok(rule.into())
}

fn settings(substance: &Substance, mesh: &Mesh, order: &CutOrder, context: &Context) -> Result<Settings> {
    /// The share of the body's size over which the small pieces thin out.
    const FOCUS: f64 = 0.25;
    let values = &substance.values;
    let bounds = mesh.bounds();
    let centre = order.at;
    let impact = Impact { centre, radius: FOCUS * bounds.size() };
    let longest_axis = DVec3::AXES[bounds.extent().max_position()];
    let stretch = values.number("stretch");
    let kind = values.choice("pattern");
    let pattern = match kind {
        PatternKind::Uniform | PatternKind::Impact | PatternKind::Points => Pattern::Impact(impact),
        PatternKind::Glass => Pattern::Glass { centre },
        PatternKind::Window => Pattern::Window { centre },
        PatternKind::Wood => Pattern::Wood { grain: longest_axis, stretch },
        PatternKind::Splinters => Pattern::Splinters { grain: Some(longest_axis), stretch },
        PatternKind::Bricks => Pattern::Bricks,
        PatternKind::Masonry => {
            Pattern::Masonry(Brick { size: values.vector("brick_size"), may_scale: true })
        }
    };
    let grain =
        if matches!(kind, PatternKind::Wood | PatternKind::Splinters) { longest_axis } else { DVec3::X };
    let uv_size = texture_size(values.number("texture_size"), mesh, order.count);
    let inside = substance.look(mesh, None, uv_size, grain, context)?;
    Ok(Settings {
        random: order.random,
        solid: Solidify { method: Method::Fuse, inside, ..Solidify::plain(mesh) },
        jagged: Amount::share(values.number("jaggedness")),
        chips: values.number("chips"),
        size_spread: values.number("size_spread"),
        focus: Some(impact),
        limits_count: true,
        density: Some(values.number("density")),
        matter: Some(substance.matter()?),
        ..Settings::plain(mesh, pattern, order.count)
    })
}
