//! The Import node: reads a model file as one mesh.

use flinders_graph::{Cook, Data, Kind, Param, Pick, Type, Work};
use flinders_io::{ClipChoice, ImportOptions, Weld, import};
use flinders_job::Result;
use flinders_value::Unit;

use super::MESH;
use super::up_axis::{UP, up};

pub(super) const PARAMS: &[Param] = &[
    Param::required("path", "Path", Type::Path, "The model to read").picks(Pick::Models),
    Param::new(
        "unit",
        "Unit",
        Type::FileUnit,
        "",
        "What the file's numbers measure, such as mm. Without it, what the file says, or metres",
    )
    .within(1e-12, 1e12),
    Param::new("up", "Up", UP, "", "The file's axis that points up. Without it, what the file says, or y"),
    Param::new(
        "weld",
        "Weld",
        Type::Number(Unit::Length),
        "auto",
        "Which of a part's vertices are one point. auto is exact for glTF, PLY and STL, and none for the rest",
    )
    .at_least(0.0)
    .or_words(&["auto", "none", "exact"]),
    Param::new(
        "pose",
        "Pose",
        Type::Number(Unit::Time),
        "",
        "The time of the file's animation at which to read it. Without it, at rest",
    ),
    Param::new("clip", "Clip", Type::Text, "", "The clip that plays its skins and morph targets: a name, or a number from 0")
        .picks(Pick::Clips),
    Param::new("loop", "Loop", Type::Switch, "true", "Repeat the clip, instead of holding its last pose"),
    Param::new("clip_speed", "Clip speed", Type::Number(Unit::Plain), "1", "How fast the clip plays. Below 0 it runs backwards")
        .within(-1000.0, 1000.0),
    Param::new("clip_start", "Clip start", Type::Number(Unit::Time), "0s", "The time in the clip that shows at frame 0"),
    Param::new(
        "keep_rig",
        "Keep rig",
        Type::Switch,
        "false",
        "Carry the skeleton, weights, morph targets and clips into the output",
    ),
];

pub(crate) static KIND: Kind = Kind {
    name: "import",
    label: "Import",
    help: "Reads a glTF, OBJ, PLY, STL, FBX, 3MF or USD file as one mesh, in metres with Y up",
    params: PARAMS,
    outputs: MESH,
    work: Work::Node(cook),
};

/// The options of a node that declares [`PARAMS`].
pub(super) fn options(cook: &Cook) -> ImportOptions {
    let params = cook.params;
    let weld = match params.text("weld") {
        "auto" => Weld::Auto,
        "none" => Weld::None,
        // A distance, or the word `exact`, whose number is 0.
        _ => Weld::Within(params.number("weld")),
    };
    ImportOptions {
        unit: params.optional_number("unit"),
        up: up(params, "up"),
        weld,
        pose: params.optional_number("pose"),
        objects: cook.is_simulated(),
        clip: clip_choice(cook),
        keeps_rig: params.switch("keep_rig"),
    }
}

fn clip_choice(cook: &Cook) -> Option<ClipChoice> {
    let params = cook.params;
    if params.text("clip").is_empty() {
        for key in ["loop", "clip_speed", "clip_start"].into_iter().filter(|key| params.is_given(key)) {
            cook.context.note("no_effect", format!("`{key}` has no effect without `clip`"));
        }
        return None;
    }
    Some(ClipChoice {
        name: params.text("clip").to_owned(),
        start: params.number("clip_start"),
        speed: params.number("clip_speed"),
        loops: params.switch("loop"),
    })
}

pub(super) fn cook(cook: &mut Cook) -> Result<Data> {
    let imported = import(cook.params.required_path("path"), &options(cook), &cook.context)?;
    cook.files = imported.files;
    Ok(Data::Mesh(imported.mesh))
}
