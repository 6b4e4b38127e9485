//! Turns the frames of a simulation into rows, and makes a batch for each set of shapes when it first shows.
//!
//! The page draws a batch in layers, each with one row for every shape of the set. A shape that several actors have
//! gets a row in a further layer for each of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::body::Bytes;
use flinders_job::{Context, Result};
use flinders_mesh::rig::{Deformation, Trs};
use flinders_mesh::{Actor, Attachment, BondLine, Bounds, Mesh, Pose, Shapes, tabulate};
use glam::DVec3;
use serde_json::{Value, json};

use super::batch::Batch;
use super::blobs::{Blob, BlobStore};
use super::layout::Slots;
use super::row::{EncodedRow, Row, Visibility, bounds_json, origin_for};
use super::shared::{Address, into_bytes};

#[derive(Clone)]
struct ShapeBatch {
    batch: Batch,
    /// How many actors of the frame have had each shape so far.
    uses: Vec<usize>,
}

#[derive(Clone, Default)]
pub(super) struct FrameEncoder {
    batches: Vec<ShapeBatch>,
    /// The index in `batches` of each set of shapes.
    batch_of_set: BTreeMap<Address, usize>,
    /// The box of the first frame in which something shows.
    bounds: Option<Bounds>,
    origin: DVec3,
    /// The bounds reach down to this height, where a model that starts in the air will land.
    ground: Option<f64>,
}

/// How much an encoder knows of the scene. While this stays the same, so does its JSON.
#[derive(PartialEq)]
pub(super) struct SceneVersion {
    batch_count: usize,
    has_bounds: bool,
}

impl FrameEncoder {
    pub fn new(ground: Option<f64>) -> Self {
        Self { ground, ..Self::default() }
    }

    /// One frame as the page reads it: the rows of each batch, [packed](pack). If any batch deforms, the bends of each
    /// follow, packed likewise.
    pub fn encode(&mut self, actors: &[Actor], store: &BlobStore, context: &Context) -> Result<Bytes> {
        if self.bounds.is_none() {
            self.find_bounds(actors, context)?;
        }
        for batch in &mut self.batches {
            batch.uses.fill(0);
        }
        let mut rows_by_batch: Vec<Vec<EncodedRow>> = vec![Vec::new(); self.batches.len()];
        let mut deforming = BTreeMap::new();
        for (index, actor) in actors.iter().enumerate() {
            context.check_at(index)?;
            let batch_index = self.batch_index(&actor.shape.set, store, context)?;
            if batch_index == rows_by_batch.len() {
                rows_by_batch.push(Vec::new());
            }
            // A hidden actor takes its row too, so that the others keep theirs from frame to frame.
            let uses = &mut self.batches[batch_index].uses;
            let rows_per_layer = uses.len();
            let layer = uses[actor.shape.index];
            uses[actor.shape.index] += 1;

            let Some(row) = self.row_of(actor) else { continue };
            if let Some(deformation) = &actor.deformation {
                deforming.insert(batch_index, (&actor.shape.set.mesh, deformation));
            }
            let rows = &mut rows_by_batch[batch_index];
            let layer_end = (layer + 1) * rows_per_layer;
            if rows.len() < layer_end {
                rows.resize(layer_end, EncodedRow::default());
            }
            rows[layer * rows_per_layer + actor.shape.index] = row.encode();
        }
        let mut bytes = Vec::new();
        pack(&rows_by_batch, &mut bytes);
        if !deforming.is_empty() {
            let mut bends_by_batch = vec![Vec::new(); rows_by_batch.len()];
            for (batch_index, (mesh, deformation)) in deforming {
                context.check()?;
                bends_by_batch[batch_index] = bends(mesh, deformation);
            }
            pack(&bends_by_batch, &mut bytes);
        }
        Ok(bytes.into())
    }

    /// Where the batch of `set` is in `batches`. A new one goes at the end.
    fn batch_index(&mut self, set: &Arc<Shapes>, store: &BlobStore, context: &Context) -> Result<usize> {
        if let Some(&known) = self.batch_of_set.get(&Address::of(set)) {
            return Ok(known);
        }
        let index = self.batches.len();
        let batch = Batch::new(&set.mesh, Slots::Shapes(set.clone()), store, context)?;
        self.batches.push(ShapeBatch { batch, uses: vec![0; set.pivots.len()] });
        self.batch_of_set.insert(Address::of(set), index);
        Ok(index)
    }

    /// None if the actor does not show.
    fn row_of(&self, actor: &Actor) -> Option<Row> {
        let is_shown = actor.shown && actor.pose.scale > 0.0;
        let visibility = match actor.attachment {
            _ if is_shown && (actor.kind == Actor::PROJECTILE || actor.is_in_swarm()) => Visibility::Passing,
            Attachment::Whole => Visibility::WithoutCracks,
            Attachment::InWhole => Visibility::WithCracks,
            Attachment::Free | Attachment::Object | Attachment::Attached if is_shown => Visibility::Always,
            Attachment::Free | Attachment::Object | Attachment::Attached => return None,
        };
        Some(Row {
            pose: Pose { position: actor.pose.position - self.origin, ..actor.pose },
            id: actor.id as f64,
            sensor: actor.sensor,
            stress: actor.stress,
            visibility,
            is_attached: actor.attachment != Attachment::Free,
        })
    }

    /// Sets the bounds and the origin, if any actor shows.
    fn find_bounds(&mut self, actors: &[Actor], context: &Context) -> Result<()> {
        let mut boxes = Vec::new();
        for actor in
            Actor::as_shown(actors.iter().filter(|actor| actor.shown && actor.kind != Actor::PROJECTILE))
        {
            context.check()?;
            let shape = &actor.shape;
            let matrix = shape.matrix(&actor.pose);
            let points = shape.faces().flat_map(|face| shape.set.mesh.face_positions(face));
            boxes.push(Bounds::of(points.map(|point| matrix.transform_point3(point))));
        }
        let mut bounds = Bounds::around(boxes);
        if !bounds.is_empty() {
            bounds.min.y = bounds.min.y.min(self.ground.unwrap_or(f64::MAX));
            self.origin = origin_for(&bounds);
            self.bounds = Some(bounds);
        }
        Ok(())
    }

    /// For each bond: the six coordinates of its ends, and 1 if it is an anchor.
    pub fn encode_bonds(&self, bonds: &[BondLine]) -> Bytes {
        let row_of = |bond: &BondLine| {
            let [from, to] = bond.ends.map(|end| (end - self.origin).as_vec3());
            [from.x, from.y, from.z, to.x, to.y, to.z, f32::from(bond.is_anchor)]
        };
        into_bytes(bonds.iter().map(row_of).collect())
    }

    pub fn scene_version(&self) -> SceneVersion {
        SceneVersion { batch_count: self.batches.len(), has_bounds: self.bounds.is_some() }
    }

    pub fn blobs(&self) -> Vec<Arc<Blob>> {
        self.batches.iter().flat_map(|shapes| &shapes.batch.blobs).cloned().collect()
    }

    /// The scene so far, without its frames.
    pub fn to_json(&self) -> Value {
        let batches: Vec<&Value> = self.batches.iter().map(|shapes| &shapes.batch.json).collect();
        let bounds = bounds_json(&self.bounds.unwrap_or(Bounds::EMPTY), self.origin);
        json!({ "origin": self.origin.to_array(), "bounds": bounds, "batches": batches, "still": null })
    }
}

/// Two texels for each point of `mesh`: how far `deformation` moves it, and the quaternion that turns its normals.
fn bends(mesh: &Mesh, deformation: &Deformation) -> Vec<[[f32; 4]; 2]> {
    tabulate(mesh.positions.len(), |point| {
        let matrix = deformation.binding.matrix(point, &deformation.pose);
        let offset = matrix.transform_point3(mesh.positions[point]) - mesh.positions[point];
        [offset.as_vec3().extend(0.0).to_array(), Trs::of(&matrix).rotation.as_quat().to_array()]
    })
}

/// Adds to `bytes` the count of `lists`, each one's count of floats, and then those floats.
fn pack<T: bytemuck::Pod>(lists: &[Vec<T>], bytes: &mut Vec<u8>) {
    let sizes = lists.iter().map(|list| size_of_val(list.as_slice()));
    bytes.reserve_exact(size_of::<u32>() * (1 + lists.len()) + sizes.clone().sum::<usize>());
    bytes.extend((lists.len() as u32).to_le_bytes());
    for size in sizes {
        bytes.extend(((size / size_of::<f32>()) as u32).to_le_bytes());
    }
    for list in lists {
        bytes.extend_from_slice(bytemuck::cast_slice(list));
    }
}

#[cfg(test)]
mod tests {
    use flinders_job::testing::assert_cancellable;
    use flinders_mesh::Topology;

    use super::*;

    #[test]
    fn encoding_a_frame_can_be_cancelled() {
        const ACTORS: usize = 20 * 1024;
        let triangle = Mesh::new(vec![DVec3::X, DVec3::Y, DVec3::Z], Topology::triangles(vec![0, 1, 2]));
        let actor = Actor { shown: true, ..Actor::hidden(Actor::FRAGMENT, 0, Shapes::centred(triangle)) };
        let actors = vec![actor; ACTORS];
        let store = BlobStore::default();
        // The first frame also finds the bounds.
        assert_cancellable(ACTORS, |context| FrameEncoder::default().encode(&actors, &store, context));
        let mut encoder = FrameEncoder::default();
        encoder.encode(&actors, &store, &Context::default()).unwrap();
        assert_cancellable(ACTORS / 1024, |context| encoder.encode(&actors, &store, context));
    }
}
