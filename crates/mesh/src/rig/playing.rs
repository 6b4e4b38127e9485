//! A character as one mesh has it: where it has been put, and which clip it plays.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::character::{Character, RigClip};
use super::keys::Trs;
use crate::object::Animation;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playing {
    /// An index into the character's clips.
    pub clip: usize,
    /// The time in the clip that shows at time 0.
    pub start: f64,
    pub speed: f64,
    /// Otherwise the clip holds its ends.
    pub loops: bool,
}

#[derive(Clone, Debug)]
pub struct Rig {
    pub character: Arc<Character>,
    /// From the character's space to the mesh's. It has an inverse.
    pub space: DAffine3,
    /// Without one, the rig is only carried along to be written.
    pub playing: Option<Playing>,
}

impl PartialEq for Rig {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.character, &other.character)
            && self.space == other.space
            && self.playing == other.playing
    }
}

/// A rig at one moment, in the mesh's coordinates.
#[derive(Debug)]
pub struct RigPose {
    pub rig: Arc<Rig>,
    /// For each bone: from where a point lies at rest to where that bone alone would put it.
    pub bones: Vec<DAffine3>,
    pub morph_weights: Vec<f64>,
}

impl Rig {
    pub fn clip(&self) -> Option<&RigClip> {
        self.playing.map(|playing| &self.character.clips[playing.clip])
    }

    /// The time in the clip that shows at `time`.
    pub fn clip_time(&self, time: f64) -> f64 {
        /// A time that is a whole number of loops but for rounding shows the end of the last, as a player does.
        const ROUNDING: f64 = 1e-6;
        let (Some(playing), Some(clip)) = (self.playing, self.clip()) else { return 0.0 };
        let seconds = clip.info.seconds;
        let elapsed = playing.start + playing.speed * time;
        if playing.loops && seconds > 0.0 && !(0.0..=seconds + ROUNDING).contains(&elapsed) {
            return (elapsed - ROUNDING).rem_euclid(seconds) + ROUNDING;
        }
        elapsed.clamp(0.0, seconds)
    }

    /// The times in the clip at the start and the end of a step of `seconds` that ends at `time`. A step over the seam
    /// of a loop is moved off it, since a clip that does not end as it starts would seem to move very fast there.
    pub fn clip_step(&self, time: f64, seconds: f64) -> [f64; 2] {
        let end = self.clip_time(time);
        let (Some(playing), Some(clip)) = (self.playing, self.clip()) else { return [end; 2] };
        let length = playing.speed * seconds;
        if !playing.loops {
            [self.clip_time(time - seconds), end]
        } else if (0.0..=clip.info.seconds).contains(&(end - length)) {
            [end - length, end]
        } else {
            [end, end + length]
        }
    }

    /// The pose at a time in the clip.
    pub fn pose(self: &Arc<Self>, clip_time: f64) -> RigPose {
        let character = &self.character;
        let joints = character.joint_matrices(self.clip(), clip_time);
        let from_mesh = self.space.inverse();
        let bones =
            character.bones.iter().map(|bone| self.space * joints[bone.joint] * bone.offset * from_mesh);
        RigPose {
            rig: self.clone(),
            bones: bones.collect(),
            morph_weights: character.morph_weights(self.clip(), clip_time),
        }
    }

    /// Where a bone lies in the mesh at rest, without any scale.
    pub fn bind_frame(&self, bone: usize) -> DAffine3 {
        let trs = Trs::of(&(self.space * self.character.bones[bone].offset.inverse()));
        let translation = if trs.translation.is_finite() { trs.translation } else { DVec3::ZERO };
        DAffine3::from_rotation_translation(trs.rotation, translation)
    }

    /// The rig of a mesh that is put under `matrix`. A mesh that is flattened loses it.
    pub(crate) fn transformed(&self, matrix: &DAffine3) -> Option<Self> {
        let space = *matrix * self.space;
        space.inverse().is_finite().then(|| Self { space, ..self.clone() })
    }
}

impl Animation for Rig {
    fn change(&self, joint: usize, time: f64) -> DAffine3 {
        let at_rest = self.character.joint_matrices(None, 0.0)[joint];
        self.character.joint_matrices(self.clip(), self.clip_time(time))[joint] * at_rest.inverse()
    }
}
