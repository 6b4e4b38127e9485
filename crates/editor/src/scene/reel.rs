//! A simulation for the viewport: a batch for each set of shapes, and the rows of each frame.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use flinders_job::{Key, Progress, Result, locked};
use flinders_mesh::{Bounds, Clip, Frame, Pose, Standing, Story};
use glam::DVec3;
use serde_json::{Value, json};

use super::batch::{Batch, Slots};
use super::shelf::{Blob, Shelf, address};
use super::{Row, Showing, bounds_json, origin_for, row};

/// Frames past this many bytes are not kept, and come from the simulation's checkpoints.
const BUDGET: usize = 768 << 20;

#[derive(Clone, Default)]
struct Recording {
    batches: Vec<Batch>,
    batch_of_set: BTreeMap<usize, usize>,
    /// Each actor's batch and row. An actor keeps its place in the cast, but may change its shape.
    places: Vec<(usize, usize)>,
    /// How many actors have each shape of each batch.
    uses: Vec<Vec<usize>>,
    /// Of the first frame in which something shows.
    bounds: Option<Bounds>,
    origin: DVec3,
}

#[derive(Default)]
struct Played {
    frames: Vec<Bytes>,
    bytes: usize,
    count: usize,
    /// All of the scene that the recording decides.
    scene: Value,
    ending: Option<Result<Arc<Story>>>,
}

pub(crate) struct Reel {
    pub id: u64,
    key: Key,
    clip: Arc<dyn Clip>,
    recording: Mutex<Recording>,
    played: Mutex<Played>,
}

impl Recording {
    /// Finds each actor's row. A shape that several have gets a row in a further layer for each.
    fn cast(&mut self, frame: &dyn Frame, shelf: &Shelf) {
        self.uses.iter_mut().for_each(|uses| uses.fill(0));
        self.places.clear();
        for shape in frame.actors().iter().map(|actor| &actor.shape) {
            let batch = *self.batch_of_set.entry(address(&shape.set)).or_insert_with(|| {
                self.batches.push(Batch::new(&shape.set.mesh, Slots::Shapes(shape.set.clone()), shelf));
                self.uses.push(vec![0; shape.set.pivots.len()]);
                self.batches.len() - 1
            });
            let uses = &mut self.uses[batch];
            self.places.push((batch, uses[shape.index] * uses.len() + shape.index));
            uses[shape.index] += 1;
        }
    }

    /// The count of batches, each one's count of floats, and then their rows.
    fn encode(&mut self, frame: &dyn Frame, shelf: &Shelf) -> Bytes {
        self.cast(frame, shelf);
        if self.bounds.is_none() {
            let boxes = frame.actors().iter().filter(|actor| actor.shown).map(|actor| {
                let (shape, matrix) = (&actor.shape, actor.shape.matrix(&actor.pose));
                Bounds::of(
                    shape
                        .faces()
                        .flat_map(|face| shape.set.mesh.face_positions(face))
                        .map(|point| matrix.transform_point3(point)),
                )
            });
            self.bounds = Some(Bounds::around(boxes)).filter(|bounds| !bounds.is_empty());
            self.origin = self.bounds.as_ref().map(origin_for).unwrap_or_default();
        }
        let mut rows: Vec<Vec<Row>> = vec![Vec::new(); self.batches.len()];
        for (actor, &(batch, at)) in frame.actors().iter().zip(&self.places) {
            let showing = match actor.standing {
                Standing::Whole => Showing::WhileWhole,
                Standing::InWhole => Showing::AsCracks,
                _ if actor.shown && actor.pose.scale > 0.0 => Showing::Always,
                _ => continue,
            };
            let (rows, layer) = (&mut rows[batch], self.uses[batch].len());
            rows.resize(rows.len().max((at + 1).next_multiple_of(layer)), Row::default());
            let pose = Pose { position: actor.pose.position - self.origin, ..actor.pose };
            rows[at] = row(&pose, actor.id as f64, actor.sensor, showing, actor.standing != Standing::Free);
        }
        let counts = [rows.len()].into_iter().chain(rows.iter().map(|rows| rows.as_flattened().len()));
        let mut bytes: Vec<u8> = counts.flat_map(|count| (count as u32).to_le_bytes()).collect();
        bytes.reserve_exact(rows.iter().map(|rows| size_of_val(&rows[..])).sum());
        rows.iter().for_each(|rows| bytes.extend_from_slice(bytemuck::cast_slice(rows)));
        bytes.into()
    }

    fn to_json(&self) -> Value {
        let batches: Vec<&Value> = self.batches.iter().map(|batch| &batch.json).collect();
        let bounds = bounds_json(&self.bounds.unwrap_or(Bounds::EMPTY), self.origin);
        json!({ "origin": self.origin.to_array(), "bounds": bounds, "batches": batches, "still": null })
    }
}

impl Reel {
    pub fn new(id: u64, key: Key, clip: Arc<dyn Clip>) -> Self {
        let played = Played { scene: Recording::default().to_json(), ..Played::default() };
        Self { id, key, clip, recording: Mutex::default(), played: Mutex::new(played) }
    }

    /// Whether it has been played to the end, and is of the simulation with this key.
    pub fn is_whole_of(&self, key: Key) -> bool {
        self.key == key && self.ending().is_some_and(|ending| ending.is_ok())
    }

    pub fn ending(&self) -> Option<Result<Arc<Story>>> {
        locked(&self.played).ending.clone()
    }

    pub fn blobs(&self) -> Vec<Arc<Blob>> {
        locked(&self.recording).batches.iter().flat_map(|batch| batch.blobs.clone()).collect()
    }

    /// Plays it, unless that has been done or it is cancelled.
    pub fn play(&self, shelf: &Shelf, progress: &dyn Progress) {
        if self.ending().is_some() {
            return;
        }
        // It is played apart from the lock, since the pool may pick up a request for a frame meanwhile.
        let mut recording = Recording::default();
        let result = self.clip.play(&mut |frame| {
            let before = (recording.batches.len(), recording.bounds);
            let bytes = recording.encode(frame, shelf);
            let scene = (before != (recording.batches.len(), recording.bounds)).then(|| recording.to_json());
            if scene.is_some() {
                *locked(&self.recording) = recording.clone();
            }
            let mut played = locked(&self.played);
            (played.count, played.bytes) = (played.count + 1, played.bytes + bytes.len());
            scene.into_iter().for_each(|scene| played.scene = scene);
            if played.bytes <= BUDGET {
                played.frames.push(bytes);
            }
            Ok(())
        });
        shelf.restock(self.blobs());
        if result.is_ok() || !progress.is_cancelled() {
            let ending = result.and_then(|()| self.clip.story());
            locked(&self.played).ending = Some(ending);
        }
    }

    pub fn cached(&self, frame: u32) -> Option<Bytes> {
        locked(&self.played).frames.get(frame.checked_sub(self.clip.timeline().first)? as usize).cloned()
    }

    pub fn scrub(&self, frame: u32, shelf: &Shelf) -> Result<Bytes> {
        let (mut bytes, mut recording) = (Bytes::new(), locked(&self.recording).clone());
        self.clip.scrub(frame, &mut |frame| {
            bytes = recording.encode(frame, shelf);
            Ok(())
        })?;
        Ok(bytes)
    }

    pub fn to_json(&self) -> Value {
        let played = locked(&self.played);
        let (mut scene, story) = (played.scene.clone(), played.ending.clone().and_then(Result::ok));
        let levels = story.as_ref().map(|story| &story.levels);
        scene["reel"] =
            json!({ "id": self.id, "played": played.count, "cached": played.frames.len(), "levels": levels });
        scene
    }
}
