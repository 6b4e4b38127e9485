//! The Transform node, which scales, rotates and moves faces.

use flinders_graph::{Cook, Data, Kind, Param, Params, Type, Work};
use flinders_job::{Context, Result};
use flinders_mesh::math::rotation;
use flinders_mesh::{Bounds, FaceSet, Mesh};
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
        Param::new(
            "scale",
            "Scale",
            Type::NumberOrVector(Unit::Plain),
            "1",
            "One factor, or x,y,z. A negative one mirrors",
        ),
        Param::new(
            "pivot",
            "Pivot",
            Type::Vector(Unit::Length),
            "origin",
            "The centre or the base of the faces' box, or a point. On a whole mesh, it becomes the pivot that \
             Export writes",
        )
        .or_words(&["origin", "centre", "center", "base"]),
        Param::new(
            "move_to_origin",
            "Move to origin",
            Type::Switch,
            "false",
            "Put the pivot at the origin before translating",
        ),
    ],
    outputs: MESH,
    work: Work::Node(cook),
};

/// What the faces are scaled and rotated about.
#[derive(Clone, Copy, PartialEq)]
enum Pivot {
    Origin,
    /// The centre of their bounding box.
    Centre,
    /// The centre of the bottom of that box.
    Base,
    Point(DVec3),
}

impl Pivot {
    fn of(params: &Params) -> Self {
        match params.text("pivot") {
            "origin" => Self::Origin,
            "centre" | "center" => Self::Centre,
            "base" => Self::Base,
            _ => Self::Point(params.vector("pivot")),
        }
    }

    fn position(self, mesh: &Mesh, faces: &FaceSet, context: &Context) -> Result<DVec3> {
        Ok(match self {
            Self::Origin => DVec3::ZERO,
            Self::Centre => bounds_of(mesh, faces, context)?.centre(),
            Self::Base => {
                let bounds = bounds_of(mesh, faces, context)?;
                bounds.centre() - DVec3::Y * bounds.extent().y / 2.0
            }
            Self::Point(point) => point,
        })
    }
}

fn bounds_of(mesh: &Mesh, faces: &FaceSet, context: &Context) -> Result<Bounds> {
    let until_cancelled = faces.ones().enumerate().take_while(|&(done, _)| context.check_at(done).is_ok());
    let bounds = Bounds::of(until_cancelled.flat_map(|(_, face)| mesh.face_positions(face)));
    context.check()?;
    Ok(bounds)
}

fn cook(cook: &mut Cook) -> Result<Data> {
    let params = cook.params;
    let mesh = cook.mesh("input");
    let faces = mesh.select_or_parts(params.names("apply_to"))?;
    let pivot = Pivot::of(params);
    let old_pivot = pivot.position(&mesh, &faces, &cook.context)?;
    let start = if params.switch("move_to_origin") { DVec3::ZERO } else { old_pivot };
    let new_pivot = params.vector("translate") + start;

    let turn = rotation(params.vector("rotate"));
    let mut matrix = DAffine3::from_scale_rotation_translation(params.vector("scale"), turn, DVec3::ZERO);
    matrix.translation = new_pivot - matrix.transform_vector3(old_pivot);
    let mut moved = mesh.transformed_faces(&matrix, &faces);
    if faces.is_full() && pivot != Pivot::Origin {
        moved.pivot = Some(new_pivot);
    }
    Ok(Data::Mesh(moved))
}
