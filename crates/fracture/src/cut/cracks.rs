//! The cut faces of a source that was broken beforehand. They are hidden until the crack between them opens.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_geom::pieces::covering_pieces;
use flinders_job::{Context, Result};
use flinders_mesh::{Shape, Shapes};
use glam::DVec3;

use crate::asset::ChunkId;

/// Some faces of one chunk, which show and hide together.
pub struct FaceGroup {
    pub chunk: ChunkId,
    /// The chunks whose faces lie flat against them, and together hide all of them. Outer faces have none.
    pub covered_by: Vec<ChunkId>,
}

impl FaceGroup {
    /// Whether it shows, given that its chunk does. `is_joined_to` says whether another chunk still touches its own.
    pub fn is_exposed(&self, is_joined_to: impl Fn(ChunkId) -> bool) -> bool {
        self.covered_by.is_empty() || !self.covered_by.iter().all(|&other| is_joined_to(other))
    }
}

/// The faces of all chunks, grouped by what covers them.
pub struct ClosedCracks {
    pub groups: Vec<FaceGroup>,
    /// A shape for each group, with the pivot of its chunk.
    pub shapes: Arc<Shapes>,
}

impl ClosedCracks {
    /// There are none if no face of the `chunks` is covered.
    pub(super) fn find(chunks: &Shapes, context: &Context) -> Result<Option<Self>> {
        if chunks.pivots.len() < 2 {
            return Ok(None);
        }
        let chunk_of_face = Groups::runs(chunks.offsets.clone()).labels(chunks.mesh.face_count());
        let covering = covering_pieces(&chunks.mesh, &chunk_of_face, context)?;
        if covering.iter().all(Vec::is_empty) {
            return Ok(None);
        }
        let mut by_cover = BTreeMap::<(u32, Vec<u32>), Vec<u32>>::new();
        for (face, others) in covering.into_iter().enumerate() {
            context.check_at(face)?;
            by_cover.entry((chunk_of_face[face], others)).or_default().push(face as u32);
        }
        let mut groups = Vec::new();
        let mut faces = Vec::new();
        let mut offsets = vec![0];
        for ((chunk, others), own_faces) in by_cover {
            groups.push(FaceGroup {
                chunk: ChunkId(chunk),
                covered_by: others.into_iter().map(ChunkId).collect(),
            });
            faces.extend(own_faces);
            offsets.push(faces.len() as u32);
        }
        let pivots = groups.iter().map(|group| chunks.pivots[group.chunk.index()]).collect();
        Ok(Some(Self {
            groups,
            shapes: Arc::new(Shapes { mesh: chunks.mesh.subset(faces), offsets, pivots }),
        }))
    }

    /// What shows of the chunks that are still attached to the source, and so joined to each other, as one shape.
    pub fn exposed(&self, is_attached: impl Fn(ChunkId) -> bool, pivot: DVec3) -> Shape {
        let mut faces = Vec::new();
        for (index, group) in self.groups.iter().enumerate() {
            if is_attached(group.chunk) && group.is_exposed(&is_attached) {
                faces.extend(self.shapes.faces(index).map(|face| face as u32));
            }
        }
        // In a mesh that is `made_solid`, a writer nudges equal points apart. Here that would open the cracks.
        let mesh = flinders_mesh::Mesh { made_solid: false, ..self.shapes.mesh.subset(faces) };
        Shapes::whole(mesh, pivot)
    }

    /// Whether one could see a closed crack through the chunks.
    pub fn could_be_seen(&self) -> bool {
        !self.shapes.mesh.materials.iter().all(|material| material.is_opaque())
    }
}
