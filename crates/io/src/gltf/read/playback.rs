//! Plays an animated glTF file. Rigid meshes are read once, and skinned or morphed ones for each frame.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use flinders_job::{Context, Result, Silent};
use flinders_mesh::{Actor, Shape, Shapes};
use flinders_value::Timeline;
use glam::{DAffine3, DMat3};

use super::animation::{Track, pose_nodes, read_tracks};
use super::file::File;
use super::hierarchy::{Hierarchy, instance_matrices};
use super::meshes::{MeshNode, MeshReader, check_face_count, mesh_nodes};
use super::open::open;
use crate::reading::{Reading, mend_directions};
use crate::scene::{Animation, VisitActors, attachment_of, fit_timeline};
use crate::{Format, ImportOptions};

/// A glTF file that has an animation. It keeps the file's bytes, and opens them again each time that it is played.
pub(crate) struct Animated {
    path: PathBuf,
    bytes: Vec<u8>,
    format: Format,
    options: ImportOptions,
    /// The limits and the path policy of the job that opened it. The clip may be cached and outlive that job, so
    /// this is never cancelled. A play is stopped by its visitor.
    context: Context,
    timeline: Timeline,
}

impl Animated {
    /// The file's animation, if it has one.
    pub fn open(
        bytes: Vec<u8>,
        format: Format,
        timeline: Timeline,
        reading: &mut Reading,
    ) -> Result<Option<Self>> {
        let tracks = read_tracks(&open(&bytes, format, reading)?)?;
        let Some(end) = tracks.iter().map(Track::end_time).reduce(f64::max) else { return Ok(None) };
        let timeline = fit_timeline(timeline, end, &reading.context.limits)?;
        let animated = Self {
            path: reading.path.to_owned(),
            bytes,
            format,
            options: reading.options.clone(),
            context: Context { progress: Arc::new(Silent), ..reading.context.with_own_notes() },
            timeline,
        };
        // One frame reads every mesh, and so finds each error and each note.
        animated.play(&[timeline.first], reading, &mut |_, _| Ok(()))?;
        Ok(Some(animated))
    }

    fn play(&self, frames: &[u32], reading: &mut Reading, visit: VisitActors) -> Result<()> {
        let mut file = open(&self.bytes, self.format, reading)?;
        let tracks = read_tracks(&file)?;
        let mut player = Player::default();
        for &frame in frames {
            pose_nodes(&tracks, &mut file.document.nodes, self.timeline.seconds(frame), file.context)?;
            visit(frame, player.actors(&file, reading)?)?;
        }
        Ok(())
    }
}

impl Animation for Animated {
    fn timeline(&self) -> Timeline {
        self.timeline
    }

    fn pose(&self, frames: &[u32], visit: VisitActors) -> Result<()> {
        self.play(frames, &mut Reading::new(&self.path, &self.options, &self.context), visit)
    }
}

/// What one play keeps from frame to frame.
#[derive(Default)]
struct Player {
    reader: MeshReader,
    /// The shapes of the meshes on rigid nodes, by the index of the mesh.
    rigid_shapes: BTreeMap<usize, Shape>,
    /// The world matrix of each node in the first frame. It is empty until then.
    first_matrices: Vec<DAffine3>,
}

impl Player {
    /// What is visible in `file` as its nodes are posed now.
    fn actors(&mut self, file: &File, reading: &mut Reading) -> Result<Vec<Actor>> {
        let document = &file.document;
        let hierarchy = Hierarchy::of(document, file.context)?;
        let mesh_nodes = mesh_nodes(document, &hierarchy);
        if self.first_matrices.is_empty() {
            check_face_count(file, &mesh_nodes)?;
            self.first_matrices = hierarchy.world_matrices.clone();
        }

        let inward = reading.space().inward();
        let mut actors = Vec::new();
        for mesh_node in mesh_nodes {
            let node = mesh_node.node;
            let shape = self.shape(file, &hierarchy, mesh_node, reading)?;
            let matrix = hierarchy.mesh_matrix(document, node);
            if matrix.matrix3 == DMat3::ZERO || shape.faces().is_empty() {
                continue;
            }
            let start = self.first_matrices[node].translation;
            let position = hierarchy.world_matrices[node].translation;
            let attachment = attachment_of(!position.abs_diff_eq(start, 1e-6 * start.length()));
            for copy in instance_matrices(file, &document.nodes[node])? {
                actors.push(Actor::placed(node as u64, shape.clone(), inward * matrix * copy, attachment));
            }
        }
        Ok(actors)
    }

    fn shape(
        &mut self,
        file: &File,
        hierarchy: &Hierarchy,
        mesh_node: MeshNode,
        reading: &mut Reading,
    ) -> Result<Shape> {
        let is_rigid = file.document.nodes[mesh_node.node].is_rigid();
        if is_rigid && let Some(known) = self.rigid_shapes.get(&mesh_node.mesh) {
            return Ok(known.clone());
        }
        let mut mesh = self.reader.read(file, hierarchy, mesh_node, reading)?;
        mend_directions(&mut mesh, reading.context);
        mesh.check_positions()?;
        let shape = Shapes::centred(mesh);
        if is_rigid {
            self.rigid_shapes.insert(mesh_node.mesh, shape.clone());
        }
        Ok(shape)
    }
}
