//! The parameters of Fragment, in the order of its panel.

use flinders_graph::{Param, Pick, Type};
use flinders_sim::rules::{CutType, FromTo, RemainingType, TessellateWhen};
use flinders_value::{Choice, Unit};

use crate::nodes::tessellate;
use crate::rules::launch::*;
use crate::rules::{ON, PARTICLE, SEED, Text, amount, map, number, share, switch, vector};

const fn length(key: Text, label: Text, default: Text, help: Text) -> Param {
    amount(key, label, Unit::Length, default, help).or_share_of("the source's size")
}

const fn rows(key: Text, label: Text, help: Text) -> Param {
    Param::new(key, label, Type::Whole, "1", help).within(1.0, 1000.0)
}

const fn material(key: Text, label: Text, help: Text) -> Param {
    Param::new(key, label, Type::Whole, "0", help).at_least(0.0).or_name()
}

const fn gradient(key: Text, label: Text, help: Text) -> Param {
    Param::new(key, label, Type::Gradient, "black,white", help)
}

/// `param`, shown only while `switch` is on.
const fn with(switch: Text, param: Param) -> Param {
    param.shown_when(switch, &["true"])
}

const fn if_hollow(param: Param) -> Param {
    param.shown_when("remaining", &["hollow"])
}

const fn if_remaining(param: Param) -> Param {
    param.shown_when("remaining", &["hollow", "solid"])
}

pub(super) const PARAMS: &[Param] = &[
    PARTICLE,
    Param::new("type", "Type", Type::Choice(CutType::OPTIONS), "count", "Where it breaks: each triangle, patches up to creases, a count of patches, or the mesh's own pieces").heading("Where it breaks"),
    Param::new("count", "Count", Type::Whole, "100", "How many fragments, shared among the loose pieces by area").at_least(1.0).shown_when("type", &["count"]),
    switch("clean_edges", "Clean edges", "false", "Cut cracks straight across the faces instead of along their edges").shown_when("type", &["count", "smooth"]),
    amount("smoothing_angle", "Smoothing angle", Unit::Angle, "30deg", "A patch crosses no edge that bends more").within(0.0, 180.0).shown_when("type", &["smooth"]),
    length("radius", "Radius", "15%", "How far a patch reaches from its first face").shown_when("type", &["smooth"]),
    switch("visible_edges_only", "Visible edges only", "false", "Crack along the edges of polygons only, never their diagonals. It overrides clean_edges")
        .shown_when("type", &["faces", "smooth", "count"]),
    SEED,
    number(
        "threshold",
        "Threshold",
        Unit::Plain,
        "auto",
        "A fragment breaks off once a sensor value on it is above this, and at 0 all do. auto is 1 with lights or helpers, and otherwise 0",
    )
    .or_words(&["auto"])
    .heading("When it breaks"),
    Param::new("apply_to", "Apply to", Type::Names, "", "The selections that can break off, such as a joint of a character. Empty means every face").picks(Pick::Selections),
    Param::new("from_to", "From, to", Type::Choice(FromTo::OPTIONS), "top_bottom", "The sensor value is 1 at the first side, and 0 at the other").shown_when("mask_on", &["false"]),
    switch("mask_on", "Mask on", "false", "Take the sensor values from the mask").implied_by(&["mask"]),
    with("mask_on", Param::new("mask", "Mask", Type::Map, "", "An image, through the UVs. White goes first").or_words(map::WORDS)),
    gradient("gradient", "Gradient", "Remaps the values. white,black reverses the order"),
    share("variation", "Variation", "0%", "Lowers each fragment's values by a random share, up to this"),
    switch("use_lights", "Use lights", "false", "The sensor value is the light on a point, times any mask").implied_by(&["lights"]),
    with("use_lights", Param::new("lights", "Lights", Type::Lights, "", "Which lights. Without any, all those of the model's file")),
    with("use_lights", switch("light_backs", "Light backs", "false", "Light on the back of a face counts too, so that a beam cuts through both walls")),
    length("sensor_spacing", "Sensor spacing", "0.5%", "How far apart masks and lights are sampled"),
    switch("use_helpers", "Use helpers", "false", "A fragment also breaks off when a helper comes near").implied_by(&["helpers", "helper_group"]),
    with("use_helpers", Param::new("helpers", "Helpers", Type::Points, "", "Points, which may move, or the names of objects in the model's file")),
    with("use_helpers", Param::new("helper_group", "Helper group", Type::Particles, "", "Particles that are helpers too")),
    with("use_helpers", length("helper_distance", "Helper distance", "10cm", "How near. For a particle, it is multiplied by its scale")),
    length("crack_spread", "Crack spread", "0m", "How far a crack runs from a fragment that was set off"),
    amount("spread_time", "Spread time", Unit::Time, "0.5s", "How long a crack takes for that"),
    gradient("spread_gradient", "Spread gradient", "A crack's delay over its way. A black stretch at its start is pre-tension: 0.5=0,1=1 takes everything"),
    switch("no_fragments", "No fragments", "false", "Make no particles, to preview the order or for a matte"),
    SPEED.heading("At birth"),
    SPEED_VARIATION,
    DIRECTION,
    DIRECTION_VARIATION,
    SPIN,
    INHERITANCE,
    switch("track_inheritance", "Track inheritance", "false", "Go on sharing the source's motion, in every tick"),
    vector("alignment", "Alignment", Unit::Angle, "", "Each particle's orientation: about X, then Y, then Z"),
    switch("alignment_correction", "Alignment correction", "true", "Leave the faces where they lay, whatever orientation a particle gets at birth"),
    LIFE_SPAN,
    LIFE_VARIATION,
    MASS,
    DENSITY,
    length("thickness", "Thickness", "0%", "How far fragments are extruded inward. At 0 they are sheets").heading("Thickness"),
    rows("segments", "Segments", "Rows of faces in the side walls"),
    switch("size_dependence", "Size dependence", "false", "Make smaller fragments thinner"),
    switch("exclude_closed", "Exclude closed", "true", "Leave a fragment that is a closed surface already as it is"),
    material("outside_id", "Outside material", "The material of the original faces: a name, an ID from 1, or 0 to keep theirs"),
    material("edge_id", "Edge material", "The material of the side walls, likewise"),
    material("backside_id", "Back material", "The material of the back, likewise"),
    Param::new("remaining", "Remaining", Type::Choice(RemainingType::OPTIONS), "hollow", "What shows of the source: nothing, the faces still attached, or those over a core").heading("What stays behind"),
    if_remaining(length("remaining_thickness", "Remaining thickness", "same", "The thickness of what remains, or the depth of the core. same is that of the fragments").or_words(&["same"])),
    if_hollow(rows("remaining_segments", "Remaining segments", "Rows of faces in the rim of each hole")),
    if_remaining(material("remaining_outside_id", "Remaining outside material", "The material of the outside of what remains, or of the core")),
    if_hollow(material("remaining_edge_id", "Remaining edge material", "The material of the rims")),
    if_hollow(material("remaining_inside_id", "Remaining inside material", "The material of the inside of what remains")),
    switch(
        "die_when_fragged",
        "Die when fragged",
        "auto",
        "Remove the source with its last fragment. One that stays is whole again when `on` next turns true. auto is true unless it has a core",
    )
    .or_words(&["auto"]),
    switch("tessellate", "Tessellate", "false", "Divide the source's faces before the cut")
        .implied_by(&["tessellate_on", "tessellate_method", "tension", "iterations", "tessellate_when"])
        .heading("Tessellation"),
    with("tessellate", tessellate::ON),
    with("tessellate", tessellate::METHOD),
    with("tessellate", tessellate::TENSION),
    with("tessellate", Param { help: "How many times it is done. A wire counts from 0", ..tessellate::ITERATIONS }),
    with("tessellate", Param::new("tessellate_when", "When", Type::Choice(TessellateWhen::OPTIONS), "always", "rendering cuts and moves the coarse mesh, and refines the shapes for export and render")),
    Param::new("group", "Group", Type::Group, "fragments", "The group that receives the fragments").heading("Simulation"),
    number("time", "Time", Unit::Time, "", "Replaces the clock for the rule's curves and cracks"),
    ON,
];
