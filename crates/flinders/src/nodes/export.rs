//! The Export node: writes a mesh or a simulation, and the tables that go with it.

use std::sync::Arc;

use flinders_graph::{Cook, Data, Kind, Param, Params, Type, Work};
use flinders_io::{
    Colliders, Engine, ExportOptions, Exporter, Format, Layout, Names, Staging, write_birth_table,
    write_neighbour_table, write_piece_table,
};
use flinders_job::{Context, Result};
use flinders_mesh::{Clip, Mesh};
use flinders_sim::rules::convex_shapes;
use flinders_value::{Choice, choice};

use super::up_axis::{UP, up};

choice! {
    /// The formats that can be asked for by name.
    enum OutputFormat {
        Glb = ("glb", "GLB"),
        Gltf = ("gltf", "glTF"),
        Obj = ("obj", "OBJ"),
        Ply = ("ply", "PLY"),
        Stl = ("stl", "STL"),
        ThreeMf = ("3mf", "3MF"),
        Usda = ("usda", "USDA"),
        Usdc = ("usdc", "USDC"),
        Usdz = ("usdz", "USDZ"),
        Fbx = ("fbx", "FBX"),
        Abc = ("abc", "Alembic"),
    }
}

impl OutputFormat {
    fn format(self) -> Format {
        match self {
            Self::Glb => Format::Glb,
            Self::Gltf => Format::Gltf,
            Self::Obj => Format::Obj,
            Self::Ply => Format::Ply,
            Self::Stl => Format::Stl,
            Self::ThreeMf => Format::ThreeMf,
            Self::Usda => Format::Usda,
            Self::Usdc => Format::Usdc,
            Self::Usdz => Format::Usdz,
            Self::Fbx => Format::Fbx,
            Self::Abc => Format::Abc,
        }
    }
}

choice! {
    enum ColliderShape {
        None = ("none", "None"),
        Hull = ("hull", "Hull"),
        Parts = ("parts", "Convex parts"),
    }
}

choice! {
    enum TargetEngine {
        Godot = ("godot", "Godot"),
        Unreal = ("unreal", "Unreal"),
    }
}

pub(crate) static KIND: Kind = Kind {
    name: "export",
    label: "Export",
    help: "Writes a mesh or a simulation as glTF, FBX, Alembic, OBJ, PLY, STL, 3MF or USD",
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
            "names",
            "Names",
            Type::Choice(Names::OPTIONS),
            "",
            "What the objects of pieces are named after. Without it, part in an animated exploded view, and piece elsewhere",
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
            "What the output's numbers measure. Without it, metres in glTF, USD and Alembic, cm in FBX, mm in 3MF, and the input's unit elsewhere",
        )
        .within(1e-12, 1e12),
        Param::new(
            "out_up",
            "Up",
            UP,
            "",
            "The output's axis that points up. Without it, y in glTF, USD, FBX and Alembic, z in 3MF, and the input's axis elsewhere",
        ),
        Param::new(
            "format",
            "Format",
            Type::Choice(OutputFormat::OPTIONS),
            "",
            "Without it, the path's extension decides. The path - is standard output",
        ),
        Param::new(
            "layout",
            "Layout",
            Type::Choice(Layout::OPTIONS),
            "nodes",
            "How an animation moves in glTF or FBX: a node for each fragment, one skinned mesh, or for glTF textures beside the file",
        ),
        Param::new("compress", "Compress", Type::Switch, "false", "Pack glTF with meshopt. Only normals and tangents are rounded"),
        Param::new(
            "colliders",
            "Colliders",
            Type::Choice(ColliderShape::OPTIONS),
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
            Type::Choice(TargetEngine::OPTIONS),
            "godot",
            "Whose importer they are named for. In FBX it is unreal unless it is given",
        )
        .shown_when("colliders", &["hull", "parts"]),
    ],
    outputs: &[],
    work: Work::Sink(write),
};

fn write(cook: &mut Cook, staging: &mut Staging) -> Result<()> {
    match cook.data("input")? {
        Data::Mesh(mesh) => write_mesh(mesh, cook.params, staging, &cook.context),
        Data::Clip(clip) => write_clip(&**clip, cook.params, staging, &cook.context),
    }
}

fn write_mesh(mesh: &Mesh, params: &Params, staging: &mut Staging, context: &Context) -> Result<()> {
    Exporter::new(params.required_path("path"), options(params), staging, context).mesh(mesh)?;
    write_tables(mesh, params, staging, context)
}

fn write_tables(mesh: &Mesh, params: &Params, staging: &mut Staging, context: &Context) -> Result<()> {
    if let Some(path) = params.path("neighbours") {
        write_neighbour_table(mesh, path, staging, context)?;
    }
    if let Some(path) = params.path("table") {
        staging.write(path, |out| write_piece_table(mesh, out))?;
    }
    Ok(())
}

fn write_clip(clip: &dyn Clip, params: &Params, staging: &mut Staging, context: &Context) -> Result<()> {
    let mut options = options(params);
    if let Some(pieces) = clip.pieces() {
        options.split = false;
        Exporter::new(params.required_path("path"), options, staging, context).clip(clip)?;
        return write_tables(pieces, params, staging, context);
    }
    if options.names.take().is_some() {
        context.note("no_effect", "`names` has no effect on a simulation, whose fragments are numbered");
    }
    if options.split {
        context
            .note("no_effect", "`split` has no effect on a simulation, whose fragments are objects already");
        options.split = false;
    }
    Exporter::new(params.required_path("path"), options, staging, context).clip(clip)?;
    if params.path("neighbours").is_some() {
        context.note("no_effect", "`neighbours` has no effect on a simulation");
    }
    let summary = clip.summary()?;
    if let Some(path) = params.path("table") {
        staging.write(path, |out| write_birth_table(&summary.births, out))?;
    }
    Ok(())
}

fn options(params: &Params) -> ExportOptions {
    ExportOptions {
        format: params.optional_choice("format").map(OutputFormat::format),
        split: params.switch("split"),
        names: params.optional_choice("names"),
        unit: params.optional_number("out_unit"),
        up: up(params, "out_up"),
        layout: params.choice("layout"),
        compress: params.switch("compress"),
        colliders: colliders(params),
    }
}

fn colliders(params: &Params) -> Option<Colliders> {
    let as_parts = match params.choice("colliders") {
        ColliderShape::None => return None,
        ColliderShape::Hull => false,
        ColliderShape::Parts => true,
    };
    let most_points = params.whole("hull_points");
    let engine = match params.choice("engine") {
        TargetEngine::Godot => Engine::Godot,
        TargetEngine::Unreal => Engine::Unreal,
    };
    Some(Colliders {
        make: Arc::new(move |mesh, context| convex_shapes(mesh, as_parts, most_points, context)),
        engine: params.is_given("engine").then_some(engine),
    })
}
