//! The Weld node: joins points that lie close together.

use flinders_geom::weld::weld;
use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_value::Unit;

use super::{INPUT, MESH};

pub(crate) static KIND: Kind = Kind {
    name: "weld",
    label: "Weld",
    help: "Joins points that lie close together, also across parts. No face is removed",
    params: &[
        INPUT,
        Param::new(
            "distance",
            "Distance",
            Type::Number(Unit::Length),
            "0.1mm",
            "How near points must be. 0 joins those at exactly one position",
        )
        .at_least(0.0)
        .or_share_of("the mesh's size")
        .shown_in("mm"),
    ],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let mesh = cook.mesh("input");
    let distance = cook.params.amount("distance").of(mesh.bounds().size());
    // All points are of one class, so any two may be joined.
    let welded = weld(&mesh, distance, |_| 0, &cook.context)?;
    cook.fact("points_joined", mesh.positions.len() - welded.positions.len());
    Ok(Data::Mesh(welded))
}
