//! What the viewport draws: batches of shapes, and a row of numbers for each place at which a shape shows.
//!
//! A `batch` is one mesh as binary `blobs`, whose triangles are in the order of its `layout`. Its faces are grouped
//! into slots, each of which moves as one. A `row` places one slot. A mesh has one set of rows; a simulation has a
//! set for each frame, which `frame_encoder` makes and `frame_cache` keeps.

mod batch;
mod blobs;
mod frame_cache;
mod frame_encoder;
mod layout;
mod row;
mod shared;

use std::sync::Arc;

use batch::Batch;
use blobs::BlobKey;
pub(crate) use blobs::{Blob, BlobStore};
use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, Pose, names};
pub(crate) use frame_cache::FrameCache;
use layout::Slots;
use row::{Row, Visibility, bounds_json, origin_for};
use serde_json::{Value, json};
use shared::{Address, into_bytes};

#[derive(Clone)]
pub(crate) enum Scene {
    /// A mesh, as the page reads it.
    Still(Value),
    Animated(Arc<FrameCache>),
}

impl Scene {
    /// A mesh is one batch, with a slot for each piece.
    pub fn still(mesh: &Mesh, store: &BlobStore, context: &Context) -> Result<Self> {
        let bounds = mesh.bounds();
        let origin = origin_for(&bounds);
        let batch = Batch::new(mesh, Slots::Pieces { origin }, store, context)?;

        let layout = batch.layout.clone();
        let rows = store.blob(BlobKey::Rows { layout: Address::of(&layout) }, move |_| {
            Ok(into_bytes(layout.pieces.iter().map(|&piece| piece_row(piece).encode()).collect()))
        });
        let json = json!({
            "origin": origin.to_array(),
            "bounds": bounds_json(&bounds, origin),
            "batches": [batch.json],
            "still": {
                "rows": rows.number,
                "faces": mesh.face_count(),
                "has_pieces": mesh.labels(names::PIECE).is_some(),
            },
            "reel": null,
        });

        context.check()?;
        let mut blobs = batch.blobs;
        blobs.push(rows);
        store.keep_scene(blobs);
        Ok(Self::Still(json))
    }

    pub fn frame_cache(&self) -> Option<&Arc<FrameCache>> {
        match self {
            Self::Still(_) => None,
            Self::Animated(frames) => Some(frames),
        }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Still(json) => json.clone(),
            Self::Animated(frames) => frames.to_json(),
        }
    }
}

fn piece_row(piece: i32) -> Row {
    Row {
        pose: Pose::default(),
        id: piece.into(),
        sensor: None,
        stress: None,
        visibility: Visibility::Always,
        is_attached: true,
    }
}
