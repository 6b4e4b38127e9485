//! A file's skeleton, morph targets and clips, with the surface that they move. All is in the file's own space.

use std::sync::Arc;

use glam::{DAffine3, DVec3, FloatExt};

use super::binding::Binding;
use super::keys::{Key, Trs};
use crate::topology::Topology;

/// A node of the file's hierarchy.
#[derive(Clone, Debug)]
pub struct Joint {
    pub name: String,
    /// The index of an earlier joint.
    pub parent: Option<usize>,
    /// From its own axes to its parent's, where no clip moves it.
    pub rest: DAffine3,
}

/// A joint's hold on a surface. One joint has several if it holds skins that were bound in different poses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bone {
    pub joint: usize,
    /// The inverse bind matrix: from the surface's coordinates to the joint's axes.
    pub offset: DAffine3,
}

/// A morph target. Its displacements are in the binding.
#[derive(Clone, Debug)]
pub struct Morph {
    pub name: String,
    /// Where no clip sets it.
    pub weight: f64,
}

#[derive(Clone, Debug)]
pub struct JointTrack {
    pub joint: usize,
    pub keys: Vec<Key<Trs>>,
}

impl JointTrack {
    /// None if it has no keys.
    pub fn at(&self, time: f64) -> Option<Trs> {
        Key::sample(&self.keys, time, Trs::towards)
    }
}

#[derive(Clone, Debug)]
pub struct MorphTrack {
    pub morph: usize,
    pub keys: Vec<Key<f64>>,
}

/// What is known of a clip without reading its keys.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipInfo {
    pub name: String,
    pub seconds: f64,
}

/// One action of a character, such as a walk.
#[derive(Clone, Debug)]
pub struct RigClip {
    pub info: ClipInfo,
    pub joint_tracks: Vec<JointTrack>,
    pub morph_tracks: Vec<MorphTrack>,
}

#[derive(Debug)]
pub struct Character {
    pub joints: Vec<Joint>,
    pub bones: Vec<Bone>,
    pub morphs: Vec<Morph>,
    pub clips: Vec<RigClip>,
    /// The surface in its bind pose, and a row of the binding for each of its points.
    pub positions: Arc<Vec<DVec3>>,
    pub topology: Topology,
    pub binding: Binding,
}

impl Character {
    /// From each joint's axes to the file's, at `time` in a `clip`, or without one at rest.
    pub fn joint_matrices(&self, clip: Option<&RigClip>, time: f64) -> Vec<DAffine3> {
        let mut matrices: Vec<DAffine3> = self.joints.iter().map(|joint| joint.rest).collect();
        for track in clip.map_or(&[][..], |clip| &clip.joint_tracks) {
            if let Some(trs) = track.at(time) {
                matrices[track.joint] = trs.matrix();
            }
        }
        for (index, joint) in self.joints.iter().enumerate() {
            if let Some(parent) = joint.parent {
                matrices[index] = matrices[parent] * matrices[index];
            }
        }
        matrices
    }

    /// The weight of each morph target, likewise.
    pub fn morph_weights(&self, clip: Option<&RigClip>, time: f64) -> Vec<f64> {
        let mut weights: Vec<f64> = self.morphs.iter().map(|morph| morph.weight).collect();
        for track in clip.map_or(&[][..], |clip| &clip.morph_tracks) {
            if let Some(weight) = Key::sample(&track.keys, time, f64::lerp) {
                weights[track.morph] = weight;
            }
        }
        weights
    }

    /// A joint, its parent, and so on up to the root.
    pub fn path_to_root(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }
}
