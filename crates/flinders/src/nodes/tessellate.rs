//! The Tessellate node. Fragment shares its parameters.

use flinders_geom::{TessellateMethod, TessellateOn, Tessellation};
use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_value::{Choice, Unit};

use super::{INPUT, MESH};

pub(crate) const ON: Param = Param::new(
    "tessellate_on",
    "Tessellate on",
    Type::Choice(TessellateOn::OPTIONS),
    "polygons",
    "Which faces are divided",
);
pub(crate) const METHOD: Param = Param::new(
    "tessellate_method",
    "Method",
    Type::Choice(TessellateMethod::OPTIONS),
    "edge",
    "Cut from a face's centre to the middle of each edge, or to each corner",
);
pub(crate) const TENSION: Param = Param::new(
    "tension",
    "Tension",
    Type::Number(Unit::Plain),
    "0",
    "Above 0, new points move outward and round the shape; below, inward",
)
.within(-100.0, 100.0);
pub(crate) const ITERATIONS: Param =
    Param::new("iterations", "Iterations", Type::Whole, "1", "How many times it is done").within(1.0, 4.0);

pub(crate) static KIND: Kind = Kind {
    name: "tessellate",
    label: "Tessellate",
    help: "Divides each face from its centre, and can round the shape",
    params: &[INPUT, ON, METHOD, TENSION, ITERATIONS],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let params = cook.params;
    let tessellation = Tessellation {
        on: params.choice("tessellate_on"),
        method: params.choice("tessellate_method"),
        tension: params.number("tension") / 100.0,
        iterations: params.whole("iterations"),
    };
    tessellation.apply(&cook.mesh("input"), &cook.context).map(Data::Mesh)
}
