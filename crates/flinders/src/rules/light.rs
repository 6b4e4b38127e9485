//! Declares Light, which gives lights to Fragment's sensors, and finds those of a file by their names.

use flinders_graph::{Cook, Kind, Output, Param, Pick, Type, Work};
use flinders_job::{Result, bail};
use flinders_mesh::Object;
use flinders_sim::Rule;
use flinders_sim::rules::{Falloff, Lamp, LightType, Lights};
use flinders_value::{Choice, Unit};

use super::{ON, amount, named, number, share, vector};

/// The types of light that have a position.
const PLACED: &[&str] = &["point", "spot"];
/// The types of light that have a direction.
const AIMED: &[&str] = &["spot", "directional"];

pub(crate) static KIND: Kind = Kind {
    name: "light",
    label: "Light",
    help: "A light for Fragment's sensors: made here, or those of a file",
    params: &[
        Param::new("type", "Type", Type::Choice(LightType::OPTIONS), "point", "What kind of light it is"),
        amount(
            "intensity",
            "Intensity",
            Unit::Plain,
            "auto",
            "The sensor value on a face that faces it from 1 m. auto is 2, or that of the file",
        )
        .or_words(&["auto"]),
        vector("position", "Position", Unit::Length, "0,2,0", "Where it is").shown_when("type", PLACED),
        vector("direction", "Direction", Unit::Plain, "0,-1,0", "Which way it shines")
            .shown_when("type", AIMED),
        vector("target", "Target", Unit::Length, "", "A point to shine at, in place of the direction")
            .shown_when("type", AIMED),
        number("cone", "Cone", Unit::Angle, "30deg", "The whole angle of the beam")
            .within(0.0, 180.0)
            .shown_when("type", &["spot"]),
        share("softness", "Softness", "0%", "The share of the cone over which it fades")
            .shown_when("type", &["spot"]),
        Param::new(
            "falloff",
            "Falloff",
            Type::Choice(Falloff::OPTIONS),
            "none",
            "How it weakens with distance",
        )
        .shown_when("type", PLACED),
        amount("range", "Range", Unit::Length, "endless", "Where it has faded out")
            .or_words(&["endless"])
            .shown_when("type", PLACED),
        Param::new(
            "mesh",
            "Mesh",
            Type::Mesh,
            "",
            "An import whose lights, with their animation, take the place of this one",
        ),
        Param::new(
            "names",
            "Names",
            Type::Names,
            "",
            "Which of that file's lights, or of any in the simulation",
        )
        .picks(Pick::Lights),
        ON,
    ],
    outputs: &[Output::new("light", Type::Lights, "For Fragment's `lights`")],
    work: Work::Rule(build),
};

/// The lights among `objects` that match `names`, or all the lights if there are no names.
pub(super) fn lights(mut objects: Vec<Object>, names: &[String]) -> Result<Vec<Object>> {
    objects.retain(|object| object.light.is_some());
    if names.is_empty() { Ok(objects) } else { named(objects, names, "light") }
}

/// The lights of a file that `mesh` and `names` choose. With neither there are none, and the rule makes its own.
fn file_lights(cook: &Cook) -> Result<Vec<Object>> {
    let names = cook.params.names("names");
    if let Some(mesh) = cook.meshes("mesh").pop() {
        if mesh.objects.iter().all(|object| object.light.is_none()) {
            bail!("the file of `mesh` has no light");
        }
        return lights(mesh.objects.to_vec(), names);
    }
    if names.is_empty() { Ok(Vec::new()) } else { lights(cook.objects(), names) }
}

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let objects = file_lights(cook)?;
    let lamp = Lamp {
        kind: params.input("type"),
        position: params.input("position"),
        direction: params.input("direction"),
        target: params.optional_input("target"),
        cone: params.input("cone"),
        softness: params.input("softness"),
        falloff: params.input("falloff"),
        range: params.optional_input("range"),
    };
    Ok(Lights { objects, lamp, intensity: params.optional_input("intensity") }.into())
}
