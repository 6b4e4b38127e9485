//! The nodes that make simple shapes: Box, Sphere, Cylinder, Torus and Grid.

use flinders_geom::primitives::Primitive;
use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_value::Unit;
use glam::DAffine3;

use super::MESH;

/// Anything smaller would have points that cannot be told apart.
const SMALLEST: f64 = 1e-9;
const POSITION: Param =
    Param::new("position", "Position", Type::Vector(Unit::Length), "0,0,0", "Where its centre is");
const AROUND: Param = count("segments", "Segments", "32", 3.0, "Faces around it");

const fn length(key: &'static str, label: &'static str, default: &'static str, help: &'static str) -> Param {
    Param::new(key, label, Type::Number(Unit::Length), default, help).at_least(SMALLEST)
}

const fn count(
    key: &'static str,
    label: &'static str,
    default: &'static str,
    least: f64,
    help: &'static str,
) -> Param {
    Param::new(key, label, Type::Whole, default, help).at_least(least)
}

/// Builds a shape at the node's position, if the limits allow its faces.
fn build(cook: &Cook, primitive: Primitive) -> Result<Data> {
    cook.context.limits.check_faces(primitive.most_faces())?;
    let mesh = primitive.try_build(&cook.context)?;
    Ok(Data::Mesh(mesh.transformed(&DAffine3::from_translation(cook.params.vector("position")))))
}

pub(crate) static BOX: Kind = Kind {
    name: "box",
    label: "Box",
    help: "A box of quads. Each side shows the whole texture",
    params: &[
        Param::new(
            "size",
            "Size",
            Type::NumberOrVector(Unit::Length),
            "1m",
            "The length of its edges: one for a cube, or x,y,z",
        )
        .at_least(SMALLEST),
        count("segments", "Segments", "1", 1.0, "Quads along each edge"),
        POSITION,
    ],
    outputs: MESH,
    work: Work::Node(cook_box),
};

fn cook_box(cook: &mut Cook) -> Result<Data> {
    let params = cook.params;
    let cuboid = Primitive::Cuboid { size: params.vector("size"), segments: params.whole("segments") };
    build(cook, cuboid)
}

pub(crate) static SPHERE: Kind = Kind {
    name: "sphere",
    label: "Sphere",
    help: "A sphere of quads, with triangles at its poles",
    params: &[
        length("radius", "Radius", "0.5m", "From its centre to its surface"),
        AROUND,
        count("rings", "Rings", "16", 2.0, "Faces from pole to pole"),
        POSITION,
    ],
    outputs: MESH,
    work: Work::Node(cook_sphere),
};

fn cook_sphere(cook: &mut Cook) -> Result<Data> {
    let params = cook.params;
    let sphere = Primitive::Sphere {
        radius: params.number("radius"),
        segments: params.whole("segments"),
        rings: params.whole("rings"),
    };
    build(cook, sphere)
}

pub(crate) static CYLINDER: Kind = Kind {
    name: "cylinder",
    label: "Cylinder",
    help: "An upright cylinder",
    params: &[
        length("radius", "Radius", "0.5m", "From its axis to its side"),
        length("height", "Height", "1m", "From end to end"),
        AROUND,
        count("rings", "Rings", "1", 1.0, "Faces from end to end"),
        Param::new("caps", "Caps", Type::Switch, "true", "Close its ends"),
        POSITION,
    ],
    outputs: MESH,
    work: Work::Node(cook_cylinder),
};

fn cook_cylinder(cook: &mut Cook) -> Result<Data> {
    let params = cook.params;
    let cylinder = Primitive::Cylinder {
        radius: params.number("radius"),
        height: params.number("height"),
        segments: params.whole("segments"),
        rings: params.whole("rings"),
        caps: params.switch("caps"),
    };
    build(cook, cylinder)
}

pub(crate) static TORUS: Kind = Kind {
    name: "torus",
    label: "Torus",
    help: "A level ring",
    params: &[
        length("radius", "Radius", "0.5m", "From its centre to the middle of its tube"),
        length("tube_radius", "Tube radius", "0.15m", "From the middle of its tube to its surface"),
        AROUND,
        count("sides", "Sides", "16", 3.0, "Faces around its tube"),
        POSITION,
    ],
    outputs: MESH,
    work: Work::Node(cook_torus),
};

fn cook_torus(cook: &mut Cook) -> Result<Data> {
    let params = cook.params;
    let torus = Primitive::Torus {
        radius: params.number("radius"),
        tube_radius: params.number("tube_radius"),
        segments: params.whole("segments"),
        sides: params.whole("sides"),
    };
    build(cook, torus)
}

pub(crate) static GRID: Kind = Kind {
    name: "grid",
    label: "Grid",
    help: "A level sheet of quads that faces up",
    params: &[
        length("width", "Width", "1m", "Along X"),
        length("depth", "Depth", "1m", "Along Z"),
        count("columns", "Columns", "10", 1.0, "Quads along X"),
        count("rows", "Rows", "10", 1.0, "Quads along Z"),
        POSITION,
    ],
    outputs: MESH,
    work: Work::Node(cook_grid),
};

fn cook_grid(cook: &mut Cook) -> Result<Data> {
    let params = cook.params;
    let grid = Primitive::Grid {
        width: params.number("width"),
        depth: params.number("depth"),
        columns: params.whole("columns"),
        rows: params.whole("rows"),
    };
    build(cook, grid)
}
