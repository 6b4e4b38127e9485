//! Transform.

use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_mesh::Bounds;
use flinders_mesh::math::rotation;
use flinders_value::Unit;
use glam::{DAffine3, DVec3};

use super::{APPLY_TO, INPUT, MESH};

pub(crate) static KIND: Kind = Kind {
    name: "transform",
    label: "Transform",
    help: "Scales and rotates faces about a pivot, then moves them",
    params: &[
        INPUT,
        APPLY_TO,
        Param::new("translate", "Translate", Type::Vector(Unit::Length), "0,0,0", "How far to move"),
        Param::new("rotate", "Rotate", Type::Vector(Unit::Angle), "0,0,0", "About X, then Y, then Z"),
        Param::new("scale", "Scale", Type::NumberOrVector(Unit::Plain), "1", "One factor, or x,y,z. A negative one mirrors"),
        Param::new("pivot", "Pivot", Type::Vector(Unit::Length), "origin", "The centre or the base of the faces' box, or a point. On a whole mesh, it becomes the pivot that Export writes")
            .or_words(&["origin", "centre", "center", "base"]),
        Param::new("move_to_origin", "Move to origin", Type::Switch, "false", "Put the pivot at the origin before translating"),
    ],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let (params, mesh) = (cook.params, cook.mesh("input"));
    let faces = mesh.select(params.names("apply_to"))?;
    let bounds = || Bounds::of(faces.ones().flat_map(|face| mesh.face_positions(face)));
    let pivot = match params.text("pivot") {
        "centre" | "center" => bounds().centre(),
        "base" => {
            let bounds = bounds();
            bounds.centre() - DVec3::Y * bounds.extent().y / 2.0
        }
        _ => params.vector("pivot"),
    };

    let new_pivot =
        params.vector("translate") + if params.switch("move_to_origin") { DVec3::ZERO } else { pivot };
    let mut matrix = DAffine3::from_scale_rotation_translation(
        params.vector("scale"),
        rotation(params.vector("rotate")),
        DVec3::ZERO,
    );
    matrix.translation = new_pivot - matrix.transform_vector3(pivot);
    let mut moved = mesh.transformed_faces(&matrix, &faces);
    if faces.is_full() && params.text("pivot") != "origin" {
        moved.pivot = Some(new_pivot);
    }
    Ok(Data::Mesh(moved))
}
