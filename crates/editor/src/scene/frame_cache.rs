//! The encoded frames of one simulation, which the page fetches while it is still being played.
//!
//! A clip keeps the context of the cook that made it, also when it is scrubbed long after. So the cache keeps that
//! cook's cancellation, by which a scrub can be stopped. From then on the clip gives no more frames.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use flinders_job::{Context, Key, Progress, Result, locked};
use flinders_mesh::{Clip, Frame, Summary};
use flinders_value::Timeline;
use serde_json::{Value, json};

use super::blobs::{Blob, BlobStore};
use super::frame_encoder::FrameEncoder;
use crate::cancellation::Cancellation;

/// Frames past this many bytes are not kept, and come from the simulation's checkpoints.
const BUDGET: usize = 768 << 20;

/// What has been played so far.
#[derive(Default)]
struct Played {
    /// The first frames, as many as fit in the budget.
    frames: Vec<Bytes>,
    /// The count and the size of all frames, kept or not.
    frame_count: usize,
    byte_count: usize,
    /// A copy of the encoder from when it last found something new in the scene, and its JSON.
    encoder: FrameEncoder,
    scene: Value,
    /// How the simulation ended. One that was cancelled has no ending.
    ending: Option<Result<Arc<Summary>>>,
}

pub(crate) struct FrameCache {
    /// The page asks for frames by this.
    pub id: u64,
    /// Stands for the simulation's content.
    pub key: Key,
    clip: Arc<dyn Clip>,
    cancellation: Cancellation,
    running_scrubs: AtomicUsize,
    played: Mutex<Played>,
}

impl FrameCache {
    /// `cancellation` is the one in the context of `clip`. The scene's bounds reach down to `ground`.
    pub fn new(
        id: u64,
        key: Key,
        clip: Arc<dyn Clip>,
        ground: Option<f64>,
        cancellation: Cancellation,
    ) -> Self {
        let encoder = FrameEncoder::new(ground);
        let played = Played { scene: encoder.to_json(), encoder, ..Played::default() };
        Self { id, key, clip, cancellation, running_scrubs: AtomicUsize::new(0), played: Mutex::new(played) }
    }

    /// A shot may have found its own length.
    pub fn timeline(&self) -> Timeline {
        self.clip.timeline()
    }

    pub fn cancel(&self) {
        self.cancellation.cancel();
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    pub fn is_scrubbing(&self) -> bool {
        self.running_scrubs.load(Ordering::Relaxed) > 0
    }

    /// Whether it has been played to the end, and can still give every frame.
    pub fn is_reusable(&self) -> bool {
        let played = locked(&self.played);
        let has_every_frame = played.frames.len() == played.frame_count;
        matches!(played.ending, Some(Ok(_))) && (has_every_frame || !self.is_cancelled())
    }

    pub fn ending(&self) -> Option<Result<Arc<Summary>>> {
        locked(&self.played).ending.clone()
    }

    pub fn blobs(&self) -> Vec<Arc<Blob>> {
        locked(&self.played).encoder.blobs()
    }

    /// The context for encoding frames, which stops when the clip does.
    fn context(&self) -> Context {
        Context { progress: Arc::new(self.cancellation.clone()), ..Context::default() }
    }

    /// Plays the clip and keeps its frames, unless that has been done.
    pub fn play(&self, store: &BlobStore) {
        if self.ending().is_some() {
            return;
        }
        let context = self.context();
        // The lock is not held while a frame is encoded, since the pool may pick up a request for one meanwhile.
        let mut encoder = locked(&self.played).encoder.clone();
        let result = self.clip.play(&mut |frame| {
            let version = encoder.scene_version();
            let bytes = encoder.encode(frame.actors(), store, &context)?;
            context.check()?;

            let mut played = locked(&self.played);
            if encoder.scene_version() != version {
                played.scene = encoder.to_json();
                played.encoder = encoder.clone();
            }
            played.frame_count += 1;
            played.byte_count += bytes.len();
            if played.byte_count <= BUDGET {
                played.frames.push(bytes);
            }
            Ok(())
        });
        let ending = result.and_then(|()| self.clip.summary());
        if !self.is_cancelled() {
            store.keep_scene(self.blobs());
            locked(&self.played).ending = Some(ending);
        }
    }

    /// A frame that has been played and kept.
    pub fn cached(&self, frame: u32) -> Option<Bytes> {
        let index = frame.checked_sub(self.clip.timeline().first)?;
        locked(&self.played).frames.get(index as usize).cloned()
    }

    /// Any frame, simulated from the nearest checkpoint.
    pub fn scrub(&self, frame: u32, store: &BlobStore) -> Result<Bytes> {
        let context = self.context();
        let mut encoder = locked(&self.played).encoder.clone();
        self.scrub_with(frame, |frame| {
            let bytes = encoder.encode(frame.actors(), store, &context)?;
            context.check()?;
            Ok(bytes)
        })
    }

    /// The bonds and anchors that hold in a frame.
    pub fn bonds(&self, frame: u32) -> Result<Bytes> {
        let encoder = locked(&self.played).encoder.clone();
        self.scrub_with(frame, |frame| Ok(encoder.encode_bonds(&frame.bonds()?)))
    }

    fn scrub_with(&self, frame: u32, mut encode: impl FnMut(&dyn Frame) -> Result<Bytes>) -> Result<Bytes> {
        let mut bytes = Bytes::new();
        self.running_scrubs.fetch_add(1, Ordering::Relaxed);
        let result = self.clip.scrub(frame, &mut |frame| {
            bytes = encode(frame)?;
            Ok(())
        });
        self.running_scrubs.fetch_sub(1, Ordering::Relaxed);
        result.map(|()| bytes)
    }

    pub fn to_json(&self) -> Value {
        let played = locked(&self.played);
        let summary = played.ending.as_ref().and_then(|ending| ending.as_ref().ok());
        let mut scene = played.scene.clone();
        scene["reel"] = json!({
            "id": self.id,
            "played": played.frame_count,
            "cached": played.frames.len(),
            "levels": summary.map(|summary| &summary.levels),
            "floor": summary.and_then(|summary| summary.floor),
        });
        scene
    }
}
