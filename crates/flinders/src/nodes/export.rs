//! Export.

use std::sync::Arc;

use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_io::{
    Colliders, Engine, ExportOptions, Exporter, Format, Layout, Staging, write_birth_table,
    write_neighbour_table, write_piece_table,
};
use flinders_job::{Result, bail};
use flinders_sim::rules::convex_shapes;

use super::{UP, up};

const FORMAT: Type = Type::Choice(&[
    ("glb", "GLB"),
    ("gltf", "glTF"),
    ("obj", "OBJ"),
    ("ply", "PLY"),
    ("stl", "STL"),
    ("3mf", "3MF"),
    ("usda", "USDA"),
    ("usdc", "USDC"),
    ("usdz", "USDZ"),
]);
const LAYOUT: Type =
    Type::Choice(&[("nodes", "Nodes"), ("skin", "Skin"), ("vat", "Vertex-animation textures")]);
const COLLIDERS: Type = Type::Choice(&[("none", "None"), ("hull", "Hull"), ("parts", "Convex parts")]);
const ENGINE: Type = Type::Choice(&[("godot", "Godot"), ("unreal", "Unreal")]);

pub(crate) static KIND: Kind = Kind {
    name: "export",
    label: "Export",
    help: "Writes a mesh or a simulation as glTF, OBJ, PLY, STL, 3MF or USD",
    params: &[
        Param::required("input", "Input", Type::Scene, "What to write"),
        Param::required(
            "path",
            "Path",
            Type::Path,
            "The file. {piece} in it writes a file for each piece, and #### one for each frame",
        ),
        Param::new(
            "split",
            "Split",
            Type::Switch,
            "false",
            "Write an object for each piece, named piece_N, with its pivot at its box centre",
        ),
        Param::new(
            "table",
            "Table",
            Type::Path,
            "",
            "Also write a CSV file with a row for each piece, or for each fragment born",
        ),
        Param::new(
            "neighbours",
            "Neighbours",
            Type::Path,
            "",
            "Also write a CSV file of the pieces that touch, and the area that they share",
        ),
        Param::new(
            "out_unit",
            "Unit",
            Type::FileUnit,
            "",
            "What the output's numbers measure. Without it, metres in glTF and USD, mm in 3MF, and the input's unit elsewhere",
        )
        .within(1e-12, 1e12),
        Param::new(
            "out_up",
            "Up",
            UP,
            "",
            "The output's axis that points up. Without it, y in glTF and USD, z in 3MF, and the input's axis elsewhere",
        ),
        Param::new(
            "format",
            "Format",
            FORMAT,
            "",
            "Without it, the path's extension decides. The path - is standard output",
        ),
        Param::new(
            "layout",
            "Layout",
            LAYOUT,
            "nodes",
            "How an animation moves in glTF: a node for each fragment, one skinned mesh, or textures beside the file",
        ),
        Param::new("compress", "Compress", Type::Switch, "false", "Pack glTF with meshopt. Only normals and tangents are rounded"),
        Param::new(
            "colliders",
            "Colliders",
            COLLIDERS,
            "none",
            "Add convex shapes for each piece or fragment. It implies split",
        ),
        Param::new(
            "hull_points",
            "Hull points",
            Type::Whole,
            "32",
            "The most points of each of those",
        )
        .within(14.0, 255.0)
        .shown_when("colliders", &["hull", "parts"]),
        Param::new(
            "engine",
            "Engine",
            ENGINE,
            "godot",
            "Whose importer they are named for",
        )
        .shown_when("colliders", &["hull", "parts"]),
    ],
    outputs: &[],
    work: Work::Sink(write),
};

fn write(cook: &mut Cook, staging: &mut Staging) -> Result<()> {
    let (params, data) = (cook.params, cook.data("input")?);
    let split = params.switch("split") && matches!(data, Data::Mesh(_));
    if params.switch("split") && !split {
        cook.context
            .note("no_effect", "`split` has no effect on a simulation, whose fragments are objects already");
    }
    let (as_parts, most_points) = (params.text("colliders") == "parts", params.whole("hull_points"));
    let options = ExportOptions {
        format: Format::named(params.text("format")),
        split,
        unit: params.optional_number("out_unit"),
        up: up(params, "out_up"),
        layout: [Layout::Nodes, Layout::Skin, Layout::Textures][params.whole("layout")],
        compress: params.switch("compress"),
        colliders: (params.text("colliders") != "none").then(|| Colliders {
            make: Arc::new(move |mesh, context| convex_shapes(mesh, as_parts, most_points, context)),
            engine: [Engine::Godot, Engine::Unreal][params.whole("engine")],
        }),
    };
    let exporter = Exporter::new(params.required_path("path"), options, staging, &cook.context);
    let table = params.path("table");
    match data {
        Data::Mesh(mesh) => {
            exporter.mesh(mesh)?;
            if let Some(table) = params.path("neighbours") {
                write_neighbour_table(mesh, table, staging, &cook.context)?;
            }
            table.map_or(Ok(()), |table| staging.write(table, |out| write_piece_table(mesh, out)))
        }
        Data::Clip(clip) => {
            exporter.clip(&**clip)?;
            if params.path("neighbours").is_some() {
                cook.context.note("no_effect", "`neighbours` has no effect on a simulation");
            }
            let story = clip.story()?;
            table.map_or(Ok(()), |table| staging.write(table, |out| write_birth_table(&story.births, out)))
        }
        Data::Footage(_) => bail!("footage can only be rendered"),
    }
}
