//! Between our vectors and rapier's. They are of two versions of `glam`, and must stay so: rapier's determinism turns
//! off the vector instructions of its own, which the ray tracer needs.

use flinders_mesh::Pose;
use glam::{DQuat, DVec3};
use rapier3d_f64::math;

pub(super) fn to_rapier(vector: DVec3) -> math::Vector {
    vector.to_array().into()
}

pub(super) fn from_rapier(vector: math::Vector) -> DVec3 {
    vector.to_array().into()
}

/// Without the scale.
pub(super) fn pose_to_rapier(pose: &Pose) -> math::Pose {
    math::Pose::from_parts(to_rapier(pose.position), math::Rotation::from_array(pose.rotation.to_array()))
}

pub(super) fn pose_from_rapier(pose: &math::Pose, scale: f64) -> Pose {
    Pose {
        position: from_rapier(pose.translation),
        rotation: DQuat::from_array(pose.rotation.to_array()).normalize(),
        scale,
    }
}
