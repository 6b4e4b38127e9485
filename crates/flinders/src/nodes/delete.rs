//! The Delete node, which removes the faces of some selections.

use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::Result;

use super::{APPLY_TO, INPUT, MESH};

pub(crate) static KIND: Kind = Kind {
    name: "delete",
    label: "Delete",
    help: "Removes faces, and the points that only they used",
    params: &[
        INPUT,
        APPLY_TO,
        Param::new("invert", "Invert", Type::Switch, "false", "Remove the other faces instead"),
    ],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let mesh = cook.mesh("input");
    let selected = mesh.select_or_parts(cook.params.names("apply_to"))?;
    let keeps_selected = cook.params.switch("invert");
    let kept = mesh.filter(|face| selected.contains(face) == keeps_selected);
    if kept.face_count() == 0 {
        cook.context.note("nothing_kept", "Delete left no faces, so the result is empty");
    }
    Ok(Data::Mesh(kept))
}
