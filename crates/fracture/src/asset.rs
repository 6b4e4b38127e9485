//! What never changes about a thing that breaks: its chunks, the bonds between them, and its anchors.

use std::sync::Arc;

use flinders_geom::pieces::{Contact, contacts};
use flinders_geom::{Groups, Section};
use flinders_job::{Context, Key, Result};
use flinders_mesh::Mesh;
use glam::DVec3;

use crate::body::{Bodies, Body};

/// The number of a chunk in its asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkId(pub u32);

impl ChunkId {
    pub fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The number of a bond in its asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BondId(pub u32);

impl BondId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The faces over which two chunks hold each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bond {
    /// The lesser first.
    pub chunks: [ChunkId; 2],
    /// In the asset's coordinates. It faces from the first chunk to the second.
    pub section: Section,
    /// Both chunks are of one cluster.
    pub is_in_cluster: bool,
}

/// The number of an anchor in its asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AnchorId(pub u32);

impl AnchorId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A bond between a chunk and the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    pub chunk: ChunkId,
    /// The faces by which it is held, facing outward. Without any, the whole chunk is fixed, and never comes free.
    pub section: Option<Section>,
}

/// A thing that can break. A clone shares all of its data.
#[derive(Clone)]
pub struct Asset {
    chunks: Arc<Bodies>,
    /// Sorted by their chunks.
    bonds: Arc<Vec<Bond>>,
    anchors: Arc<[Anchor]>,
    mean_chunk_size: f64,
}

impl Asset {
    /// An asset with a chunk for each body, and no bonds or anchors.
    pub fn new(chunks: Arc<Bodies>) -> Self {
        let total_size: f64 = chunks.properties.iter().map(|chunk| chunk.size).sum();
        let mean_chunk_size = total_size / chunks.len().max(1) as f64;
        Self { chunks, bonds: Arc::default(), anchors: Arc::default(), mean_chunk_size }
    }

    /// The same with a chunk for each mesh. They must be in one space, where they lie as in the unbroken thing.
    pub fn of_meshes(meshes: &[Mesh], context: &Context) -> Result<Self> {
        let key = meshes.iter().fold(Key::default(), |key, mesh| {
            let faces: Vec<&[u32]> = (0..mesh.face_count()).map(|face| mesh.topology.face(face)).collect();
            key.with((&mesh.positions, faces))
        });
        Ok(Self::new(Arc::new(Bodies::of_meshes(meshes, key, context)?)))
    }

    /// The asset with a bond wherever two chunks face each other within `reach`. Without one, they must touch, or
    /// lie across the gap that Shatter left between them.
    pub fn bonded(&self, reach: Option<f64>, context: &Context) -> Result<Self> {
        let find_bonds = || {
            let shapes = &self.chunks.shapes;
            let chunk_of_face = Groups::runs(shapes.offsets.clone()).labels(shapes.mesh.face_count());
            let found = contacts(&shapes.mesh, &chunk_of_face, reach, context)?;
            let cluster_of = |chunk: u32| shapes.mesh.cluster_of(shapes.faces(chunk as usize).start);
            let as_bond = |contact: Contact| Bond {
                chunks: contact.pieces.map(ChunkId),
                section: contact.section,
                is_in_cluster: matches!(contact.pieces.map(cluster_of), [Some(first), Some(second)] if first == second),
            };
            Ok(found.into_iter().map(as_bond).collect())
        };
        let key = self.chunks.key.with(("bonds", reach));
        let bonds = context.cached(key, |bonds: &Vec<Bond>| size_of_val(bonds.as_slice()), find_bonds)?;
        Ok(Self { bonds, ..self.clone() })
    }

    /// The asset with these chunks fixed in place. What is bonded to an anchor stays attached.
    pub fn anchored(&self, is_anchor: impl Fn(ChunkId) -> bool) -> Self {
        let chunks = self.chunk_ids().filter(|&chunk| is_anchor(chunk));
        self.with_anchors(chunks.map(|chunk| Anchor { chunk, section: None }).collect())
    }

    pub fn with_anchors(&self, anchors: Vec<Anchor>) -> Self {
        Self { anchors: anchors.into(), ..self.clone() }
    }

    /// The asset with these bonds too. All get new IDs.
    pub fn with_more_bonds(&self, bonds: &[Bond]) -> Self {
        let mut all = [&self.bonds[..], bonds].concat();
        all.sort_by_key(|bond| bond.chunks);
        Self { bonds: Arc::new(all), ..self.clone() }
    }

    pub fn bond_between(&self, a: ChunkId, b: ChunkId) -> Option<BondId> {
        let index = self.bonds.binary_search_by_key(&[a.min(b), a.max(b)], |bond| bond.chunks).ok()?;
        Some(BondId(index as u32))
    }

    /// The centre of mass of `chunk`.
    pub fn centre_of(&self, chunk: ChunkId) -> DVec3 {
        self.chunks.shapes.pivots[chunk.index()]
    }

    /// The points of `chunk`, in the asset's coordinates.
    pub fn points_of(&self, chunk: ChunkId) -> impl ExactSizeIterator<Item = DVec3> {
        let centre = self.centre_of(chunk);
        self.chunks.properties[chunk.index()].points.iter().map(move |point| centre + point)
    }

    /// The volume of `chunk`. A sheet counts as a thin solid.
    pub fn volume_of(&self, chunk: ChunkId) -> f64 {
        self.chunks.properties[chunk.index()].mass(1.0)
    }

    /// The shapes and mass properties of the chunks.
    pub fn chunks(&self) -> &Arc<Bodies> {
        &self.chunks
    }

    pub fn chunk(&self, chunk: ChunkId) -> Body {
        Body { set: self.chunks.clone(), index: chunk.index() }
    }

    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    pub fn chunk_ids(&self) -> impl Iterator<Item = ChunkId> + use<> {
        (0..self.chunk_count()).map(ChunkId::from_index)
    }

    /// The mean diagonal of the chunks' boxes.
    pub fn mean_chunk_size(&self) -> f64 {
        self.mean_chunk_size
    }

    pub fn bond(&self, bond: BondId) -> &Bond {
        &self.bonds[bond.index()]
    }

    /// Every bond, in the order of their IDs.
    pub fn bonds(&self) -> impl ExactSizeIterator<Item = (BondId, &Bond)> {
        self.bonds.iter().enumerate().map(|(index, bond)| (BondId(index as u32), bond))
    }

    pub fn anchors(&self) -> &[Anchor] {
        &self.anchors
    }
}
