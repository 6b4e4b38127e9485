//! The transform hierarchy of a scene, and its rigid animation. A joint is any node of the hierarchy.
//!
//! A parent always comes before its children, so one pass in order poses them all.

use std::fmt;
use std::ops::Index;

use flinders_mesh::{Animation, Light};
use glam::DAffine3;

/// A joint's matrix at a time in seconds.
#[derive(Clone, Copy)]
pub(crate) struct TransformKey {
    pub time: f64,
    pub matrix: DAffine3,
}

/// Whether a joint is visible from a time in seconds on.
#[derive(Clone, Copy)]
pub(crate) struct VisibilityKey {
    pub time: f64,
    pub is_visible: bool,
}

#[derive(Default)]
pub(crate) struct Joint {
    pub name: String,
    /// The index of an earlier joint.
    pub parent: Option<usize>,
    /// The matrix from its own axes to its parent's, at rest.
    pub rest: DAffine3,
    /// The same matrix over time, in ascending order. It is empty if the joint does not move.
    pub transform_keys: Vec<TransformKey>,
    /// Whether it is hidden at rest, with everything below it.
    pub is_hidden: bool,
    pub visibility_keys: Vec<VisibilityKey>,
    /// For a joint without a parent: an earlier joint with which it is hidden all the same.
    pub hidden_with: Option<usize>,
    pub light: Option<Light>,
}

impl Joint {
    pub fn is_animated(&self) -> bool {
        !self.transform_keys.is_empty()
    }

    /// The matrix to its parent's axes at `time`, or at rest without one.
    fn local_matrix(&self, time: Option<f64>) -> DAffine3 {
        match time {
            Some(time) if self.is_animated() => interpolate(&self.transform_keys, time),
            _ => self.rest,
        }
    }

    fn is_visible(&self, time: Option<f64>) -> bool {
        let Some(time) = time else { return !self.is_hidden };
        let keys = &self.visibility_keys;
        let current = keys.iter().rfind(|key| key.time <= time).or(keys.first());
        current.map_or(!self.is_hidden, |key| key.is_visible)
    }
}

/// Blends scale and translation linearly, and rotation by slerp. Outside the keys, the nearest one holds.
fn interpolate(keys: &[TransformKey], time: f64) -> DAffine3 {
    let next = keys.partition_point(|key| key.time <= time);
    let from = keys[next.saturating_sub(1)];
    let to = keys[next.min(keys.len() - 1)];
    let share = (time - from.time) / (to.time - from.time);
    let (from_scale, from_rotation, from_translation) = from.matrix.to_scale_rotation_translation();
    let (to_scale, to_rotation, to_translation) = to.matrix.to_scale_rotation_translation();
    let between = DAffine3::from_scale_rotation_translation(
        from_scale.lerp(to_scale, share),
        from_rotation.slerp(to_rotation, share),
        from_translation.lerp(to_translation, share),
    );
    // The blend is not finite outside the keys, or if one of them has a scale of zero.
    if share > 0.0 && between.is_finite() { between } else { from.matrix }
}

/// A joint at one moment, with its ancestors taken into account.
#[derive(Clone, Copy)]
pub(crate) struct JointPose {
    pub to_world: DAffine3,
    pub is_visible: bool,
}

#[derive(Default)]
pub(crate) struct Joints(pub Vec<Joint>);

impl Joints {
    /// Appends a joint, and returns its index.
    pub fn add(&mut self, joint: Joint) -> usize {
        self.0.push(joint);
        self.0.len() - 1
    }

    pub fn as_slice(&self) -> &[Joint] {
        &self.0
    }

    pub fn as_mut_slice(&mut self) -> &mut [Joint] {
        &mut self.0
    }

    /// A joint, its parent, and so on up to the root.
    pub fn path_to_root(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self[joint].parent)
    }

    /// The pose of each joint at `time`, or at rest without one.
    pub fn pose(&self, time: Option<f64>) -> Vec<JointPose> {
        const WORLD: JointPose = JointPose { to_world: DAffine3::IDENTITY, is_visible: true };
        let mut poses: Vec<JointPose> = Vec::with_capacity(self.as_slice().len());
        for joint in self.as_slice() {
            let parent = joint.parent.map_or(WORLD, |parent| poses[parent]);
            let is_above_visible =
                joint.hidden_with.map_or(parent.is_visible, |other| poses[other].is_visible);
            poses.push(JointPose {
                to_world: parent.to_world * joint.local_matrix(time),
                is_visible: is_above_visible && joint.is_visible(time),
            });
        }
        poses
    }

    /// Makes `seconds` the new time 0.
    pub fn start_at(&mut self, seconds: f64) {
        for joint in &mut self.0 {
            let transform_times = joint.transform_keys.iter_mut().map(|key| &mut key.time);
            for time in transform_times.chain(joint.visibility_keys.iter_mut().map(|key| &mut key.time)) {
                *time -= seconds;
            }
        }
    }

    /// The time of the last key, if anything is animated.
    pub fn end_time(&self) -> Option<f64> {
        let last_times = |joint: &Joint| {
            let transform = joint.transform_keys.last().map(|key| key.time);
            let visibility = joint.visibility_keys.last().map(|key| key.time);
            transform.into_iter().chain(visibility)
        };
        self.as_slice().iter().flat_map(last_times).reduce(f64::max)
    }

    fn world_matrix(&self, joint: usize, time: Option<f64>) -> DAffine3 {
        let mut matrix = DAffine3::IDENTITY;
        for ancestor in self.path_to_root(joint) {
            matrix = self[ancestor].local_matrix(time) * matrix;
        }
        matrix
    }
}

impl Index<usize> for Joints {
    type Output = Joint;

    fn index(&self, joint: usize) -> &Joint {
        &self.0[joint]
    }
}

impl fmt::Debug for Joints {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} joints", self.as_slice().len())
    }
}

impl Animation for Joints {
    fn change(&self, joint: usize, time: f64) -> DAffine3 {
        self.world_matrix(joint, Some(time)) * self.world_matrix(joint, None).inverse()
    }
}
