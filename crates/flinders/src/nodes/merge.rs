//! The Merge node, which makes one mesh of several.

use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::{Result, bail};
use flinders_mesh::Mesh;

use super::MESH;

pub(crate) static KIND: Kind = Kind {
    name: "merge",
    label: "Merge",
    help: "Makes one mesh of several, with all their attributes, selections and materials. It welds nothing",
    params: &[Param::required("inputs", "Inputs", Type::Meshes, "The meshes, as a list of wires")],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let meshes = cook.meshes("inputs");
    cook.context.limits.check_faces(meshes.iter().map(Mesh::face_count).sum())?;
    let rigs: Vec<_> = meshes.iter().filter_map(|mesh| mesh.rig.as_ref()).collect();
    if rigs.iter().any(|rig| *rig != rigs[0]) {
        bail!(
            "a mesh can have only one rig, in one place; give each character an Object to Particle rule of its own"
        );
    }
    Ok(Data::Mesh(Mesh::merge(&meshes)))
}
