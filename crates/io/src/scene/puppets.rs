//! Plays the rigid animation of a scene.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::{Actor, Shape, Shapes};
use flinders_value::Timeline;
use glam::DAffine3;

use super::graph::Scene;
use super::joints::{JointPose, Joints};
use super::recording::{Animation, VisitActors, attachment_of};
use crate::reading::{Reading, mend_directions};

/// A shape that follows a joint.
struct Puppet {
    joint: usize,
    /// The matrix from the shape's axes to the joint's.
    matrix: DAffine3,
    shape: Shape,
}

/// Rigid shapes on animated joints.
pub(crate) struct Puppets {
    joints: Joints,
    puppets: Vec<Puppet>,
    /// The matrix from the file's unit and up axis to ours.
    inward: DAffine3,
    timeline: Timeline,
}

impl Puppets {
    pub fn new(scene: Scene, timeline: Timeline, reading: &Reading) -> Result<Self> {
        let context = reading.context;
        context.limits.check_faces(scene.placed.iter().map(|placed| placed.mesh.face_count()).sum())?;
        let mut puppets = Vec::new();
        for placed in scene.placed.into_iter().filter(|placed| placed.mesh.face_count() > 0) {
            context.check()?;
            let mut mesh = Arc::unwrap_or_clone(placed.mesh);
            mend_directions(&mut mesh, context);
            mesh.check_positions()?;
            let shape = Shapes::centred(mesh);
            puppets.push(Puppet { joint: placed.joint, matrix: placed.matrix, shape });
        }
        Ok(Self { joints: scene.joints, puppets, inward: reading.space().inward(), timeline })
    }

    fn poses_at(&self, frame: u32) -> Vec<JointPose> {
        self.joints.pose(Some(self.timeline.seconds(frame)))
    }
}

impl Animation for Puppets {
    fn timeline(&self) -> Timeline {
        self.timeline
    }

    fn pose(&self, frames: &[u32], visit: VisitActors) -> Result<()> {
        let first_poses = self.poses_at(self.timeline.first);
        for &frame in frames {
            let poses = self.poses_at(frame);
            let mut actors = Vec::new();
            for (id, puppet) in self.puppets.iter().enumerate() {
                let JointPose { to_world, is_visible } = poses[puppet.joint];
                // A scale of zero is another way to hide an object.
                if !is_visible || !to_world.inverse().is_finite() {
                    continue;
                }
                let attachment = attachment_of(to_world != first_poses[puppet.joint].to_world);
                let matrix = self.inward * to_world * puppet.matrix;
                actors.push(Actor::placed(id as u64, puppet.shape.clone(), matrix, attachment));
            }
            visit(frame, actors)?;
        }
        Ok(())
    }
}
