//! Info.

use flinders_geom::EdgeCounts;
use flinders_geom::measure::Measures;
use flinders_geom::pieces::{By, Pieces};
use flinders_graph::{Cook, Kind, Work};
use flinders_io::Staging;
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

/// How many of a table's `count` entries some face refers to under `name`.
fn used(mesh: &Mesh, name: &str, count: usize) -> usize {
    let mut used = vec![false; count];
    mesh.labels(name)
        .iter()
        .flat_map(|labels| labels.iter())
        .filter(|label| **label >= 0)
        .for_each(|&label| used[label as usize] = true);
    used.into_iter().filter(|used| *used).count()
}

fn report(cook: &mut Cook, _: &mut Staging) -> Result<()> {
    let mesh = cook.mesh("input");
    let (edges, (pieces, Measures { faces, bounds, area, volume })) = rayon::join(
        || EdgeCounts::of(&mesh),
        || (Pieces::find(&mesh, By::Connected, &cook.context), Measures::of(&mesh)),
    );
    let pieces = pieces?.len();
    let [min, max] =
        [bounds.min, bounds.max].map(|corner| if bounds.is_empty() { [0.0; 3] } else { corner.to_array() });
    cook.fact("faces", faces);
    cook.fact("triangles", mesh.topology.triangle_count());
    cook.fact("points", mesh.positions.len());
    cook.fact("parts", used(&mesh, names::PART, mesh.parts.len()));
    cook.fact("pieces", pieces);
    cook.fact("materials", used(&mesh, names::MATERIAL, mesh.materials.len()));
    cook.fact("bounds", json!({ "min": min, "max": max }));
    cook.fact("area", area);
    cook.fact("volume", volume);
    cook.fact("closed", edges.is_closed());
    cook.fact("open_edges", edges.open);
    cook.fact("non_manifold_edges", edges.non_manifold);
    cook.fact("flipped_edges", edges.flipped);
    Ok(())
}
