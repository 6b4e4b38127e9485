//! Declares Node, which gives the transform of an object, and finds that object in a file's scene.

use flinders_graph::{Cook, Kind, Output, Param, Pick, Type, Work};
use flinders_job::{Result, bail};
use flinders_mesh::Object;
use flinders_sim::Rule;
use flinders_sim::rules::Node;
use flinders_value::Unit;

use super::{POSITION, ROTATION, named, placement};

pub(crate) static KIND: Kind = Kind {
    name: "node",
    label: "Node",
    help: "An object's transform: made here, or that of an object in a file",
    params: &[
        Param::new(
            "mesh",
            "Mesh",
            Type::Mesh,
            "",
            "The import to take it from. Without it, any in the simulation",
        ),
        Param::new("name", "Name", Type::Text, "", "The object. Without it, the mesh's first that moves")
            .picks(Pick::Objects),
        POSITION,
        ROTATION,
    ],
    outputs: &[
        Output::new("position", Type::Vector(Unit::Length), "Where it is"),
        Output::new("rotation", Type::Vector(Unit::Angle), "How it is turned"),
        Output::new("velocity", Type::Vector(Unit::Speed), "How it moves"),
        Output::new("direction", Type::Vector(Unit::Plain), "Which way its −Z axis points"),
    ],
    work: Work::Rule(build),
};

fn build(cook: &Cook) -> Result<Rule> {
    Ok(Node { object: find_object(cook)?, placement: placement(cook) }.into())
}

/// The object that `mesh` and `name` choose. With neither there is none, and the rule's own values place the node.
fn find_object(cook: &Cook) -> Result<Option<Object>> {
    let mesh = cook.meshes("mesh").pop();
    let name = cook.params.text("name");
    if !name.is_empty() {
        let candidates = match mesh {
            Some(mesh) => mesh.objects.to_vec(),
            None => cook.objects(),
        };
        let matches = named(candidates, &[name.to_owned()], "object")?;
        return Ok(matches.into_iter().next());
    }
    let Some(mesh) = mesh else { return Ok(None) };
    let Some(first) = mesh.objects.first() else {
        bail!("the mesh is not from a glTF, FBX or USD file, so it has no objects");
    };
    let first_that_moves = mesh.objects.iter().find(|object| object.mover.is_some());
    Ok(Some(first_that_moves.unwrap_or(first).clone()))
}
