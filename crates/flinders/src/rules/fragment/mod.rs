//! Fragment.

mod params;

use flinders_graph::{Cook, Kind, Output, Params, Type, Work};
use flinders_job::Result;
use flinders_sim::rules::{
    Breaking, Cutting, Fragment, Helpers, Lighting, MaterialChoice, Remaining, Spreading, Tessellating,
    Thickness,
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

fn materials(params: &Params, keys: [&str; 3]) -> [MaterialChoice; 3] {
    keys.map(|key| {
        params
            .optional_input(key)
            .map_or_else(|| MaterialChoice::Name(params.text(key).to_owned()), MaterialChoice::Id)
    })
}

fn tessellating(params: &Params) -> Tessellating {
    let (is_wired, iterations) = (!params.streams("iterations").is_empty(), params.input("iterations"));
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
    let (params, streams, names) = (cook.params, cook.params.streams("lights"), cook.params.names("lights"));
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

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let (input, optional) = (|key| params.input(key), |key| params.optional_input(key));
    let rule = Fragment {
        group: params.text("group").to_owned(),
        seed: input("seed"),
        tessellating: tessellating(params),
        cutting: Cutting {
            kind: input("type"),
            count: input("count"),
            clean_edges: input("clean_edges"),
            smoothing_angle: input("smoothing_angle"),
            radius: input("radius"),
            visible_edges_only: input("visible_edges_only"),
        },
        breaking: breaking(cook)?,
        helpers: Helpers {
            on: input("use_helpers"),
            points: params.inputs("helpers"),
            objects: named(cook.objects(), params.names("helpers"), "object")?,
            group: params.particles("helper_group"),
            distance: input("helper_distance"),
        },
        spreading: Spreading {
            reach: input("crack_spread"),
            time: input("spread_time"),
            gradient: params.gradient("spread_gradient"),
        },
        no_fragments: input("no_fragments"),
        launch: launch(params),
        track_inheritance: input("track_inheritance"),
        alignment: optional("alignment"),
        alignment_correction: input("alignment_correction"),
        thickness: Thickness {
            thickness: input("thickness"),
            segments: input("segments"),
            size_dependence: input("size_dependence"),
            exclude_closed: input("exclude_closed"),
            materials: materials(params, ["outside_id", "edge_id", "backside_id"]),
        },
        remaining: Remaining {
            kind: input("remaining"),
            thickness: optional("remaining_thickness"),
            segments: input("remaining_segments"),
            materials: materials(
                params,
                ["remaining_outside_id", "remaining_edge_id", "remaining_inside_id"],
            ),
            dies: optional("die_when_fragged"),
        },
    };
    Ok(rule.into())
}
