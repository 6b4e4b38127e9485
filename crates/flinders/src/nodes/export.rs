//! Export.

use std::path::Path;

use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_io::{
    ExportOptions, Exporter, Staging, write_birth_table, write_neighbour_table, write_piece_table,
};
use flinders_value::{Result, bail};

use super::{UP, up};

pub(crate) static KIND: Kind = Kind {
    name: "export",
    label: "Export",
    help: "Writes a mesh or a simulation as GLB, glTF, OBJ, PLY or STL",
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
            "What the output's numbers measure. Without it, metres in glTF, and the input's unit elsewhere",
        )
        .within(1e-12, 1e12),
        Param::new(
            "out_up",
            "Up",
            UP,
            "",
            "The output's axis that points up. Without it, y in glTF, and the input's axis elsewhere",
        ),
    ],
    outputs: &[],
    work: Work::Sink(write),
};

fn write(cook: &mut Cook, staging: &mut Staging) -> Result<()> {
    let (params, data) = (cook.params, cook.data("input")?);
    let split = params.switch("split") && matches!(data, Data::Mesh(_));
    if params.switch("split") && !split {
        cook.notes
            .add("no_effect", "`split` has no effect on a simulation, whose fragments are objects already");
    }
    let options = ExportOptions { split, unit: params.optional_number("out_unit"), up: up(params, "out_up") };
    let exporter = Exporter::new(
        params.path("path").unwrap_or(Path::new("")),
        options,
        staging,
        &*cook.surroundings.progress,
    );
    let table = params.path("table");
    match data {
        Data::Mesh(mesh) => {
            exporter.mesh(mesh, &mut cook.notes)?;
            params
                .path("neighbours")
                .map_or(Ok(()), |table| staging.write(table, |out| write_neighbour_table(mesh, out)))?;
            table.map_or(Ok(()), |table| staging.write(table, |out| write_piece_table(mesh, out)))
        }
        Data::Clip(clip) => {
            exporter.clip(&**clip, &mut cook.notes)?;
            if params.path("neighbours").is_some() {
                cook.notes.add("no_effect", "`neighbours` has no effect on a simulation");
            }
            let story = clip.story()?;
            table.map_or(Ok(()), |table| staging.write(table, |out| write_birth_table(&story.births, out)))
        }
        Data::Footage(_) => bail!("footage can only be rendered"),
    }
}
