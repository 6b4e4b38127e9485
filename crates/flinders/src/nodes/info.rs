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

/// How many of a table's `entry_count` entries some face refers to by its label `name`.
fn count_used(mesh: &Mesh, name: &str, entry_count: usize) -> usize {
    let Some(labels) = mesh.labels(name) else { return 0 };
    let mut is_used = vec![false; entry_count];
    for &label in labels.iter() {
        if label >= 0 {
            is_used[label as usize] = true;
        }
    }
    is_used.into_iter().filter(|&is_used| is_used).count()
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
    cook.fact("faces", faces);
    cook.fact("triangles", mesh.topology.triangle_count());
    cook.fact("points", mesh.positions.len());
    cook.fact("parts", count_used(&mesh, names::PART, mesh.parts.len()));
    cook.fact("pieces", pieces);
    cook.fact("materials", count_used(&mesh, names::MATERIAL, mesh.materials.len()));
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
