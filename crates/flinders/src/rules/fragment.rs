//! Fragment.

use flinders_graph::{Cook, Kind, Output, Param, Type, Work};
use flinders_sim::Rule;
use flinders_sim::rules::{Breaking, Cracks, Fragment, Launch, MaterialChoice, Remaining, Thickness};
use flinders_value::{Result, Unit};

use super::{ON, PARTICLE};

const TYPE: Type = Type::Choice(&[
    ("faces", "Single Faces"),
    ("smooth", "Smooth and Distance"),
    ("count", "Count"),
    ("pieces", "Pieces"),
]);
const FROM_TO: Type = Type::Choice(&[
    ("bottom_top", "Bottom to top"),
    ("top_bottom", "Top to bottom"),
    ("back_front", "Back to front"),
    ("front_back", "Front to back"),
    ("left_right", "Left to right"),
    ("right_left", "Right to left"),
]);
const REMAINING: Type = Type::Choice(&[("none", "None"), ("hollow", "Hollow")]);

const fn amount(
    key: &'static str,
    label: &'static str,
    unit: Unit,
    default: &'static str,
    help: &'static str,
) -> Param {
    Param::new(key, label, Type::Number(unit), default, help).at_least(0.0)
}

const fn length(key: &'static str, label: &'static str, default: &'static str, help: &'static str) -> Param {
    amount(key, label, Unit::Length, default, help).or_share_of("the source's size")
}

const fn variation(key: &'static str, label: &'static str, help: &'static str) -> Param {
    amount(key, label, Unit::Percent, "0%", help).within(0.0, 1.0)
}

const fn rows(key: &'static str, label: &'static str, help: &'static str) -> Param {
    Param::new(key, label, Type::Whole, "1", help).within(1.0, 1000.0)
}

const fn material(key: &'static str, label: &'static str, help: &'static str) -> Param {
    Param::new(key, label, Type::Text, "0", help)
}

const fn if_hollow(param: Param) -> Param {
    param.shown_when("remaining", &["hollow"])
}

pub(crate) static KIND: Kind = Kind {
    name: "fragment",
    label: "Fragment",
    help: "Breaks the shapes of particles into fragments, each carried by a new particle",
    params: &[
        PARTICLE,
        Param::new(
            "type",
            "Type",
            TYPE,
            "count",
            "Where it breaks: each triangle, patches up to creases, a count of patches, or the mesh's own pieces",
        ),
        Param::new(
            "count",
            "Count",
            Type::Whole,
            "100",
            "How many fragments, shared among the loose pieces by area",
        )
        .at_least(1.0)
        .shown_when("type", &["count"]),
        Param::new(
            "clean_edges",
            "Clean edges",
            Type::Switch,
            "false",
            "Cut cracks straight across the faces instead of along their edges",
        )
        .shown_when("type", &["count"]),
        amount(
            "smoothing_angle",
            "Smoothing angle",
            Unit::Angle,
            "30deg",
            "A patch crosses no edge that bends more",
        )
        .within(0.0, 180.0)
        .shown_when("type", &["smooth"]),
        length("radius", "Radius", "15%", "How far a patch reaches from its first face")
            .shown_when("type", &["smooth"]),
        Param::new(
            "visible_edges_only",
            "Visible edges only",
            Type::Switch,
            "false",
            "Crack along the edges of polygons only, never their diagonals. It overrides clean_edges",
        )
        .shown_when("type", &["faces", "smooth", "count"]),
        Param::new("seed", "Seed", Type::Whole, "0", "Drives all of the rule's randomness").at_least(0.0),
        Param::new(
            "threshold",
            "Threshold",
            Type::Number(Unit::Plain),
            "0",
            "A fragment breaks off once a sensor value on it is above this. 1 breaks nothing, and 0 everything",
        ),
        Param::new(
            "from_to",
            "From, to",
            FROM_TO,
            "top_bottom",
            "The sensor value is 1 at the first side, and 0 at the other",
        ),
        Param::new("speed", "Speed", Type::Number(Unit::Speed), "1m/s", "How fast a fragment leaves"),
        variation("speed_variation", "Speed variation", "Varies the speed by up to this, either way"),
        Param::new(
            "direction",
            "Direction",
            Type::Vector(Unit::Plain),
            "outward",
            "Which way a fragment leaves",
        )
        .or_words(&["outward"]),
        Param::new(
            "spin",
            "Spin",
            Type::NumberOrVector(Unit::Spin),
            "0",
            "An angular velocity x,y,z, or a rate about a random axis",
        ),
        Param::new(
            "inheritance",
            "Inheritance",
            Type::Number(Unit::Percent),
            "100%",
            "The share of the source's motion that a fragment takes with it",
        ),
        amount("life_span", "Life span", Unit::Time, "forever", "How long a fragment lives")
            .or_words(&["forever"]),
        variation("life_variation", "Life variation", "Varies the life span by up to this, either way"),
        amount(
            "mass",
            "Mass",
            Unit::Mass,
            "auto",
            "A fragment's mass. auto is density times volume, with a sheet 1 mm thick",
        )
        .or_words(&["auto"]),
        amount("density", "Density", Unit::Density, "1000kg/m3", "What the fragments are made of")
            .shown_when("mass", &["auto"]),
        length("thickness", "Thickness", "0%", "How far fragments are extruded inward. At 0 they are sheets"),
        rows("segments", "Segments", "Rows of faces in the side walls"),
        Param::new(
            "size_dependence",
            "Size dependence",
            Type::Switch,
            "false",
            "Make smaller fragments thinner",
        ),
        Param::new(
            "exclude_closed",
            "Exclude closed",
            Type::Switch,
            "true",
            "Leave a fragment that is a closed surface already as it is",
        ),
        material(
            "outside_id",
            "Outside material",
            "The material of the original faces: a name, an ID from 1, or 0 to keep theirs",
        ),
        material("edge_id", "Edge material", "The material of the side walls, likewise"),
        material("backside_id", "Back material", "The material of the back, likewise"),
        Param::new(
            "remaining",
            "Remaining",
            REMAINING,
            "hollow",
            "What shows of the source: nothing, or the faces still attached",
        ),
        if_hollow(
            length(
                "remaining_thickness",
                "Remaining thickness",
                "same",
                "The thickness of what remains. same is that of the fragments",
            )
            .or_words(&["same"]),
        ),
        if_hollow(rows("remaining_segments", "Remaining segments", "Rows of faces in the rim of each hole")),
        if_hollow(material(
            "remaining_outside_id",
            "Remaining outside material",
            "The material of the outside of what remains",
        )),
        if_hollow(material("remaining_edge_id", "Remaining edge material", "The material of the rims")),
        if_hollow(material(
            "remaining_inside_id",
            "Remaining inside material",
            "The material of the inside of what remains",
        )),
        Param::new("group", "Group", Type::Group, "fragments", "The group that receives the fragments"),
        ON,
    ],
    outputs: &[
        Output {
            name: "born",
            ty: Type::Particles,
            help: "Each new fragment, once, in the tick of its birth",
        },
        Output {
            name: "level",
            ty: Type::Number(Unit::Plain),
            help: "The share of the source's area that is still attached",
        },
    ],
    work: Work::Rule(build),
};

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let (input, optional) = (|key| params.input(key), |key| params.optional_input(key));
    let materials = |keys: [&str; 3]| {
        keys.map(|key| match params.text(key).parse() {
            Ok(0) => MaterialChoice::Keep,
            Ok(id) => MaterialChoice::Id(id),
            Err(_) => MaterialChoice::Name(params.text(key).to_owned()),
        })
    };
    let rule = Fragment {
        group: params.text("group").to_owned(),
        seed: input("seed"),
        cracks: Cracks {
            kind: input("type"),
            count: input("count"),
            clean_edges: input("clean_edges"),
            smoothing_angle: input("smoothing_angle"),
            radius: input("radius"),
            visible_edges_only: input("visible_edges_only"),
        },
        breaking: Breaking { threshold: input("threshold"), from_to: input("from_to") },
        launch: Launch {
            life_span: optional("life_span"),
            life_variation: input("life_variation"),
            speed: input("speed"),
            speed_variation: input("speed_variation"),
            direction: optional("direction"),
            spin: input("spin"),
            mass: optional("mass"),
            density: input("density"),
            inheritance: input("inheritance"),
        },
        thickness: Thickness {
            thickness: input("thickness"),
            segments: input("segments"),
            size_dependence: input("size_dependence"),
            exclude_closed: input("exclude_closed"),
            materials: materials(["outside_id", "edge_id", "backside_id"]),
        },
        remaining: Remaining {
            kind: input("remaining"),
            thickness: optional("remaining_thickness"),
            segments: input("remaining_segments"),
            materials: materials(["remaining_outside_id", "remaining_edge_id", "remaining_inside_id"]),
        },
    };
    Ok(rule.into())
}
