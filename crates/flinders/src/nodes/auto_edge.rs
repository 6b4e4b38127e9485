//! The Auto Edge node: pairs triangles into quads.

use flinders_geom::auto_edge;
use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_value::{Angle, Unit};

use super::{INPUT, MESH};

pub(crate) static KIND: Kind = Kind {
    name: "auto_edge",
    label: "Auto Edge",
    help: "Pairs nearly coplanar triangles into quads, for files that hold only triangles",
    params: &[
        INPUT,
        Param::new("angle", "Angle", Type::Number(Unit::Angle), "10deg", "The sharpest bend inside a quad")
            .within(0.0, 89.0),
    ],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let mesh = cook.mesh("input");
    let limit = Angle { degrees: cook.params.number("angle") };
    let paired = auto_edge(&mesh, limit, &cook.context)?;
    cook.fact("quads_made", mesh.face_count() - paired.face_count());
    Ok(Data::Mesh(paired))
}
