//! Bakes a clip into a track of keyframes for each actor, which is what the writers of animation start from.

mod actor_track;
mod bake;
mod budget;
mod joint_copies;
mod keys;
mod performance;
#[cfg(test)]
mod tests;

pub(crate) use actor_track::{Track, mesh_at_origin, radius_of, recentre, rest_mesh, total_faces};
pub(crate) use bake::bake;
pub(crate) use budget::{MAX_JOINTS, Target};
pub(crate) use joint_copies::{JointCopies, bones_of};
pub(crate) use keys::Keyframe;
pub(crate) use performance::{Performance, Performances};
