//! What the viewport draws: batches of shapes, and a row for each place at which a shape shows.

mod batch;
mod reel;
mod shelf;

use std::sync::Arc;

use batch::{Batch, Slots};
use flinders_job::Result;
use flinders_mesh::{Bounds, Mesh, Pose, Story, names};
use glam::DVec3;
pub(crate) use reel::Reel;
use serde_json::{Value, json};
pub(crate) use shelf::Shelf;

#[derive(Clone)]
pub(crate) enum Scene {
    Still(Value),
    Reel(Arc<Reel>),
}

/// When a row is drawn.
#[derive(Clone, Copy)]
enum Showing {
    Always = 1,
    /// Unless cracks are asked for.
    WhileWhole,
    AsCracks,
}

/// Position and scale; rotation; ID, sensor value, showing, and whether it is attached. Zeros show nothing.
type Row = [f32; 12];

fn row(pose: &Pose, id: f64, sensor: Option<f64>, showing: Showing, is_attached: bool) -> Row {
    let ([x, y, z], [i, j, k, w]) = (pose.position.to_array(), pose.rotation.to_array());
    [
        x,
        y,
        z,
        pose.scale,
        i,
        j,
        k,
        w,
        id,
        sensor.unwrap_or(-1.0),
        f64::from(showing as u8),
        f64::from(u8::from(is_attached)),
    ]
    .map(|value| value as f32)
}

/// A point near `bounds`, so that 32 bits are enough for what lies far away.
fn origin_for(bounds: &Bounds) -> DVec3 {
    if bounds.centre().length() > 100.0 * bounds.size() { bounds.centre() } else { DVec3::ZERO }
}

fn bounds_json(bounds: &Bounds, origin: DVec3) -> Value {
    json!((!bounds.is_empty()).then(|| [bounds.min, bounds.max].map(|corner| (corner - origin).to_array())))
}

impl Scene {
    /// A mesh is one batch, with a slot for each piece.
    pub fn still(mesh: &Mesh, shelf: &Shelf) -> Self {
        let (bounds, pieces) = (mesh.bounds(), mesh.labels(names::PIECE));
        let origin = origin_for(&bounds);
        let batch = Batch::new(mesh, Slots::Pieces(origin), shelf);
        let layout = batch.layout.clone();
        let rows = shelf.blob(vec![0, shelf::address(&layout)], move || {
            let rows = layout
                .labels
                .iter()
                .map(|&piece| row(&Pose::default(), piece.into(), None, Showing::Always, true));
            shelf::bytes(rows.collect::<Vec<Row>>())
        });
        let still =
            json!({ "rows": rows.number, "faces": mesh.face_count(), "has_pieces": pieces.is_some() });
        shelf.restock([&batch.blobs[..], &[rows]].concat());
        let bounds = bounds_json(&bounds, origin);
        Self::Still(
            json!({ "origin": origin.to_array(), "bounds": bounds, "batches": [batch.json], "still": still, "reel": null }),
        )
    }

    /// How a simulation ended, once it has.
    pub fn ending(&self) -> Option<Result<Arc<Story>>> {
        if let Self::Reel(reel) = self { reel.ending() } else { None }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Still(json) => json.clone(),
            Self::Reel(reel) => reel.to_json(),
        }
    }
}
