//! The Info node: it reports the counts and measures of a mesh as facts of the run, and writes no file.

use flinders_files::Staging;
use flinders_geom::EdgeCounts;
use flinders_geom::measure::Measures;
use flinders_geom::pieces::{By, Pieces};
use flinders_graph::{Cook, Kind, Work};
use flinders_job::Result;
use flinders_mesh::{Mesh, names};
use serde_json::json;

use super::INPUT;

pub(crate) static KIND: Kind = Kind {
    name: "info",
    label: "Info",
    help: "Counts and measures a mesh, for the report of the run",
    params: &[INPUT],
    outputs: &[],
    work: Work::Sink(report),
};

/// Those of a table's `entries` that some face refers to by its label `name`.
fn used<'a>(mesh: &Mesh, name: &str, entries: impl ExactSizeIterator<Item = &'a String>) -> Vec<&'a str> {
    let Some(labels) = mesh.labels(name) else { return Vec::new() };
    let mut is_used = vec![false; entries.len()];
    for &label in labels.iter() {
        if label >= 0 {
            is_used[label as usize] = true;
        }
    }
    entries.zip(is_used).filter(|&(_, is_used)| is_used).map(|(entry, _)| entry.as_str()).collect()
}

fn report(cook: &mut Cook, _: &mut Staging) -> Result<()> {
    let mesh = cook.mesh("input");
    // Counting the edges takes longest and is partly serial, so the rest runs beside it.
    let context = &cook.context;
    let (edges, (pieces, measures)) = rayon::join(
        || EdgeCounts::try_of(&mesh, context),
        || rayon::join(|| Pieces::find(&mesh, By::Connected, context), || Measures::try_of(&mesh, context)),
    );
    let edges = edges?;
    let pieces = pieces?.len();
    let Measures { faces, bounds, area, volume } = measures?;
    // The corners of an empty box are infinite, which JSON can't hold.
    let [min, max] =
        if bounds.is_empty() { [[0.0; 3]; 2] } else { [bounds.min.to_array(), bounds.max.to_array()] };
    let parts = used(&mesh, names::PART, mesh.parts.iter());
    let materials = used(&mesh, names::MATERIAL, mesh.materials.iter().map(|material| &material.name));
    cook.fact("faces", faces);
    cook.fact("triangles", mesh.topology.triangle_count());
    cook.fact("points", mesh.positions.len());
    cook.fact("parts", parts.len());
    cook.fact("part_names", parts);
    cook.fact("pieces", pieces);
    cook.fact("materials", materials.len());
    cook.fact("material_names", materials);
    cook.fact("bounds", json!({ "min": min, "max": max }));
    cook.fact("area", area);
    cook.fact("volume", volume);
    cook.fact("closed", edges.is_closed());
    cook.fact("open_edges", edges.open);
    cook.fact("non_manifold_edges", edges.non_manifold);
    cook.fact("flipped_edges", edges.flipped);
    let clips = mesh.clips.iter().map(|clip| json!({ "name": clip.name, "seconds": clip.seconds }));
    cook.fact("clips", clips.collect::<Vec<_>>());
    Ok(())
}
