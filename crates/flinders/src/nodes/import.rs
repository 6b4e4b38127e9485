//! The Import node: reads a model file as one mesh.

use flinders_graph::{Cook, Data, Kind, Param, Pick, Type, Work};
use flinders_io::{ImportOptions, Weld, import};
use flinders_job::Result;
use flinders_value::Unit;

use super::{MESH, UP, up};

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
    }
}

pub(super) fn cook(cook: &mut Cook) -> Result<Data> {
    let imported = import(cook.params.required_path("path"), &options(cook), &cook.context)?;
    cook.files = imported.files;
    Ok(Data::Mesh(imported.mesh))
}
