//! Fragment: its declaration, and the rule that its parameters make.

mod params;

use flinders_fracture::cut::SideMaterials;
use flinders_graph::{Cook, Kind, Output, Params, Type, Work};
use flinders_job::Result;
use flinders_sim::rules::{
    Breaking, Cutting, Fragment, Helpers, Lighting, MaterialChoice, Remaining, ShapeInputs, Spreading,
    Tessellating, Thickness,
};
use flinders_sim::{Input, Rule};
use flinders_value::Unit;

use super::launch::launch;
use super::{light, map, named};

pub(crate) static KIND: Kind = Kind {
    name: "fragment",
    label: "Fragment",
    help: "Breaks the shapes of particles into fragments, each carried by a new particle",
    params: params::PARAMS,
    outputs: &[
        Output::new("born", Type::Particles, "Each new fragment, once, in the tick of its birth"),
        Output::new(
            "level",
            Type::Number(Unit::Percent),
            "The share of the source's area that is still attached",
        ),
    ],
    work: Work::Rule(build),
};

/// A material parameter holds an ID, which may vary, or a name.
fn material(params: &Params, key: &str) -> MaterialChoice {
    match params.optional_input(key) {
        Some(id) => MaterialChoice::Id(id),
        None => MaterialChoice::Name(params.text(key).to_owned()),
    }
}

fn shape(params: &Params) -> ShapeInputs {
    ShapeInputs {
        tessellating: tessellating(params),
        cutting: Cutting {
            kind: params.input("type"),
            count: params.input("count"),
            clean_edges: params.input("clean_edges"),
            smoothing_angle: params.input("smoothing_angle"),
            radius: params.input("radius"),
            visible_edges_only: params.input("visible_edges_only"),
        },
        thickness: Thickness {
            thickness: params.input("thickness"),
            segments: params.input("segments"),
            size_dependence: params.input("size_dependence"),
            exclude_closed: params.input("exclude_closed"),
            materials: SideMaterials {
                outside: material(params, "outside_id"),
                edge: material(params, "edge_id"),
                back: material(params, "backside_id"),
            },
        },
        remaining: Remaining {
            kind: params.input("remaining"),
            thickness: params.optional_input("remaining_thickness"),
            segments: params.input("remaining_segments"),
            materials: SideMaterials {
                outside: material(params, "remaining_outside_id"),
                edge: material(params, "remaining_edge_id"),
                back: material(params, "remaining_inside_id"),
            },
        },
    }
}

fn tessellating(params: &Params) -> Tessellating {
    // A wire counts the iterations from 0, and any other value from 1.
    let is_wired = !params.streams("iterations").is_empty();
    let iterations = params.input("iterations");
    Tessellating {
        on: params.input("tessellate"),
        faces: params.input("tessellate_on"),
        method: params.input("tessellate_method"),
        tension: params.input("tension"),
        iterations: if is_wired { Input { range: (0.0, 3.0), ..iterations } } else { iterations },
        first_iteration: is_wired.into(),
        when: params.input("tessellate_when"),
    }
}

fn breaking(cook: &Cook) -> Result<Breaking> {
    let params = cook.params;
    let streams = params.streams("lights");
    let names = params.names("lights");
    // With neither wires nor names, all the lights of the model's file are used.
    let objects = if streams.is_empty() || !names.is_empty() {
        light::lights(cook.objects(), names)?
    } else {
        Vec::new()
    };
    Ok(Breaking {
        threshold: params.optional_input("threshold"),
        from_to: params.input("from_to"),
        mask_on: params.input("mask_on"),
        mask: map::mask(cook, "mask")?,
        gradient: params.gradient("gradient"),
        lighting: Lighting {
            on: params.input("use_lights"),
            streams,
            objects,
            backs: params.input("light_backs"),
        },
        spacing: params.input("sensor_spacing"),
        variation: params.input("variation"),
    })
}

pub(super) fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Fragment {
        group: params.text("group").to_owned(),
        apply_to: params.names("apply_to").to_vec(),
        seed: params.input("seed"),
        shape: shape(params),
        breaking: breaking(cook)?,
        helpers: Helpers {
            on: params.input("use_helpers"),
            points: params.inputs("helpers"),
            objects: named(cook.objects(), params.names("helpers"), "object")?,
            group: params.particles("helper_group"),
            distance: params.input("helper_distance"),
        },
        spreading: Spreading {
            reach: params.input("crack_spread"),
            time: params.input("spread_time"),
            gradient: params.gradient("spread_gradient"),
        },
        no_fragments: params.input("no_fragments"),
        launch: launch(params),
        track_inheritance: params.input("track_inheritance"),
        alignment: params.optional_input("alignment"),
        alignment_correction: params.input("alignment_correction"),
        die_when_fragged: params.optional_input("die_when_fragged"),
    };
    Ok(rule.into())
}
