//! Node.

use flinders_graph::{Cook, Kind, Output, Param, Pick, Type, Work};
use flinders_job::{Result, bail};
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
    let own = cook.meshes("mesh").pop().map(|mesh| mesh.objects.to_vec());
    let object = match (cook.params.text("name"), own) {
        ("", None) => None,
        ("", Some(objects)) if objects.is_empty() => {
            bail!("the mesh is not from a glTF, FBX or USD file, so it has no objects")
        }
        ("", Some(objects)) => {
            objects.iter().find(|object| object.mover.is_some()).or(objects.first()).cloned()
        }
        (name, own) => {
            named(own.unwrap_or_else(|| cook.objects()), &[name.to_owned()], "object")?.into_iter().next()
        }
    };
    Ok(Node { object, placement: placement(cook) }.into())
}
