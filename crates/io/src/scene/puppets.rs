//! Plays the rigid animation of a scene as footage.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::{Footage, Instance, Shape, Shapes, Viewer};
use flinders_value::Timeline;
use glam::DAffine3;

use super::graph::Scene;
use super::joints::{JointPose, Joints};
use crate::reading::{Reading, mend_directions};

/// A shape that follows a joint.
struct Attachment {
    joint: usize,
    /// The matrix from the shape's axes to the joint's.
    matrix: DAffine3,
    shape: Shape,
}

/// Rigid shapes on animated joints.
pub(crate) struct Puppets {
    joints: Joints,
    attachments: Vec<Attachment>,
    /// The matrix from the file's unit and up axis to ours.
    inward: DAffine3,
    timeline: Timeline,
}

impl Puppets {
    pub fn new(scene: Scene, timeline: Timeline, reading: &Reading) -> Result<Self> {
        let context = reading.context;
        context.limits.check_faces(scene.placed.iter().map(|placed| placed.mesh.face_count()).sum())?;
        let mut attachments = Vec::new();
        for placed in scene.placed.into_iter().filter(|placed| placed.mesh.face_count() > 0) {
            context.check()?;
            let mut mesh = Arc::unwrap_or_clone(placed.mesh);
            mend_directions(&mut mesh, context);
            mesh.check_positions()?;
            let shape = Shapes::centred(mesh);
            attachments.push(Attachment { joint: placed.joint, matrix: placed.matrix, shape });
        }
        Ok(Self { joints: scene.joints, attachments, inward: reading.space().inward(), timeline })
    }

    fn poses_at(&self, frame: u32) -> Vec<JointPose> {
        self.joints.pose(Some(self.timeline.seconds(frame)))
    }
}

impl Footage for Puppets {
    fn timeline(&self) -> Option<Timeline> {
        Some(self.timeline)
    }

    fn roll(&self, view: Viewer) -> Result<()> {
        let first_poses = self.poses_at(self.timeline.first);
        for frame in self.timeline.frames() {
            let poses = self.poses_at(frame);
            let mut instances = Vec::new();
            for (id, attachment) in self.attachments.iter().enumerate() {
                let JointPose { to_world, is_visible } = poses[attachment.joint];
                // A scale of zero is another way to hide an object.
                if !is_visible || !to_world.inverse().is_finite() {
                    continue;
                }
                // A file does not say what is attached to its source, so whatever has not moved counts as attached.
                let is_attached = to_world == first_poses[attachment.joint].to_world;
                let matrix = self.inward * to_world * attachment.matrix;
                instances.push(Instance::new(attachment.shape.clone(), matrix, id as u64, is_attached));
            }
            view(frame, &instances)?;
        }
        Ok(())
    }
}
