//! The nodes that make solids without cutting them: Fuse, Hollow and Boolean.

use flinders_geom::fuse::{Operation, boolean};
use flinders_geom::solid::InsideLook;
use flinders_geom::solidify::{Method, solidify};
use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_value::Choice;

use super::solid::{self, length_param};
use super::{APPLY_TO, INPUT, MESH};

pub(crate) static FUSE: Kind = Kind {
    name: "fuse",
    label: "Fuse",
    help: "Joins shells into one solid, with no face inside, and fills what is open",
    params: &[INPUT, APPLY_TO, solid::THICKNESS],
    outputs: MESH,
    work: Work::Node(cook_fuse),
};

fn cook_fuse(cook: &mut Cook) -> Result<Data> {
    let mesh = solid::mesh_at_rest(cook, "input");
    let settings = solid::solidify(cook, &mesh, Method::Fuse, InsideLook::default())?;
    let fused = solidify(&mesh, &settings, &cook.context)?;
    solid::pieces_result(cook, fused)
}

pub(crate) static HOLLOW: Kind = Kind {
    name: "hollow",
    label: "Hollow",
    help: "Fuses a model, and leaves only walls of one thickness",
    params: &[
        INPUT,
        APPLY_TO,
        length_param("hollow", "Wall", "2%", "How thick the walls are. 0 leaves the solid full")
            .shown_in("cm"),
        solid::THICKNESS,
        solid::INSIDE_ID.heading("Inner faces"),
        solid::INSIDE_COLOR,
        solid::INSIDE_TEXTURE,
        solid::INSIDE_UV_SCALE,
    ],
    outputs: MESH,
    work: Work::Node(cook_hollow),
};

fn cook_hollow(cook: &mut Cook) -> Result<Data> {
    let mesh = solid::mesh_at_rest(cook, "input");
    let wall = cook.params.amount("hollow").of(mesh.bounds().size());
    let inside = solid::inside_look(cook, &mesh)?;
    let settings =
        solid::solidify(cook, &mesh, if wall > 0.0 { Method::Hollow(wall) } else { Method::Fuse }, inside)?;
    let hollowed = solidify(&mesh, &settings, &cook.context)?;
    solid::pieces_result(cook, hollowed)
}

pub(crate) static BOOLEAN: Kind = Kind {
    name: "boolean",
    label: "Boolean",
    help: "Adds one solid to another, subtracts it, or keeps what both have",
    params: &[
        INPUT,
        Param::required("other", "Other", Type::Mesh, "The other solid. Its faces keep their own materials"),
        Param::new(
            "operation",
            "Operation",
            Type::Choice(Operation::OPTIONS),
            "union",
            "What is done with it",
        ),
        solid::THICKNESS,
    ],
    outputs: MESH,
    work: Work::Node(cook_boolean),
};

fn cook_boolean(cook: &mut Cook) -> Result<Data> {
    solid::require_positive(cook, "thickness")?;
    let [first, second] = ["input", "other"].map(|key| solid::mesh_at_rest(cook, key));
    let params = cook.params;
    let result =
        boolean(&first, &second, params.choice("operation"), params.amount("thickness"), &cook.context)?;
    if result.face_count() == 0 {
        cook.context.note("nothing_kept", "nothing is left of the solids, so the result is empty");
    }
    solid::pieces_result(cook, result)
}
