//! Turns the tracks of a clip into the keys of nodes. Most programs do not play visibility, so what is hidden also has no
//! size.

use flinders_mesh::rig::{Key, Trs};
use flinders_value::Timeline;
use glam::{DAffine3, DQuat, DVec3};

use super::animation::{Curves, Motion};
use super::document::{Id, Node, Section};
use super::skin::BoundJoint;
use crate::fbx::conventions::HIDDEN_SCALE;
use crate::track::{Keyframe, Track};

/// Makes the keys of nodes, in the file's space.
#[derive(Clone, Copy)]
pub(super) struct Keying {
    pub timeline: Timeline,
    pub outward: DAffine3,
    /// The rotation of `outward`.
    pub turn: DQuat,
    pub layer: Id,
}

impl Keying {
    /// The times between which the size of what appears or vanishes in `frame` changes. They lie about half way from the
    /// frame before, outside any shutter, so that motion blur shows no streak.
    fn ramp(&self, frame: u32) -> [f64; 2] {
        [0.625, 0.5].map(|before| self.timeline.seconds(f64::from(frame) - before))
    }

    /// `transform`, for a mesh that is converted to the file's space too.
    pub fn converted(&self, transform: Trs) -> Trs {
        let scale = self.turn * transform.scale;
        let signs = self.turn * DVec3::ONE;
        Trs {
            translation: self.outward.transform_point3(transform.translation),
            rotation: self.turn * transform.rotation * self.turn.inverse(),
            // An axis that is reversed keeps the sign of its scale.
            scale: scale * signs.signum(),
        }
    }

    pub fn motion_of(&self, track: &Track) -> Motion {
        let key = |frame: u32| self.timeline.seconds(frame);
        let position = |own: &Keyframe<DVec3>| Key {
            time: key(own.frame),
            value: self.outward.transform_point3(own.value),
        };
        let mut motion =
            Motion { translations: track.positions.keys.iter().map(position).collect(), ..Motion::default() };

        // Euler angles do not turn as quaternions do, so each frame of a turn gets a key.
        let mut previous = track.rotations.keys[0];
        for &next in &track.rotations.keys {
            let first = if next.value == previous.value { next.frame } else { previous.frame + 1 };
            for frame in first..=next.frame {
                let share = f64::from(frame - previous.frame) / f64::from(next.frame - previous.frame);
                let rotation =
                    if frame == next.frame { next.value } else { previous.value.slerp(next.value, share) };
                motion
                    .rotations
                    .push(Key { time: key(frame), value: self.turn * rotation * self.turn.inverse() });
            }
            previous = next;
        }

        let first = self.timeline.first;
        let scale_in =
            |frame: u32| DVec3::splat(scale_if(track.is_shown_in(frame), track.pose_in(frame).scale));
        let mut frames: Vec<u32> =
            track.scales.keys.iter().map(|own| own.frame).chain([first, self.timeline.last]).collect();
        motion.visibility.push(Key { time: key(first), value: track.is_shown_in(first) });
        for &frame in track.toggles.iter().filter(|&&frame| frame > first) {
            let [before, after] = self.ramp(frame);
            motion.scales.push(Key { time: before, value: scale_in(frame - 1) });
            motion.scales.push(Key { time: after, value: scale_in(frame) });
            motion.visibility.push(Key { time: after, value: track.is_shown_in(frame) });
            frames.extend([frame - 1, frame]);
        }
        motion
            .scales
            .extend(frames.into_iter().map(|frame| Key { time: key(frame), value: scale_in(frame) }));
        motion.scales.sort_by(|a, b| a.time.total_cmp(&b.time));
        motion.scales.dedup_by_key(|own| own.time);
        motion
    }

    /// The motion of a track's copy of a joint, which `bone` places in the mesh in each frame. While the track is hidden,
    /// all its copies shrink to its own position.
    pub fn motion_of_copy(&self, track: &Track, bone: impl Fn(u32) -> Trs) -> Motion {
        let transform_in = |frame: u32, is_shown: bool| {
            let pose = track.pose_in(frame);
            let own = bone(frame);
            let scale = scale_if(is_shown, pose.scale);
            self.converted(Trs {
                translation: pose.position
                    + pose.rotation * (own.translation - track.actor.shape.pivot()) * scale,
                rotation: pose.rotation * own.rotation,
                scale: own.scale * scale,
            })
        };
        let mut motion = Motion::default();
        for frame in self.timeline.frames() {
            let is_shown = track.is_shown_in(frame);
            if frame > self.timeline.first && is_shown != track.is_shown_in(frame - 1) {
                let [before, after] = self.ramp(frame);
                let shown_frame = if is_shown { frame } else { frame - 1 };
                motion.push(before, transform_in(shown_frame, !is_shown));
                motion.push(after, transform_in(shown_frame, is_shown));
            }
            if is_shown || frame == self.timeline.first {
                motion.push(self.timeline.seconds(frame), transform_in(frame, is_shown));
            }
        }
        motion
    }

    /// Adds `node`, with the transform that `motion` starts with, and its curves.
    pub fn add_moving(&self, node: Node, motion: &Motion, section: &mut Section) -> Id {
        let transform = motion.first();
        let id = section.add_node(&Node { transform, ..node });
        Curves { layer: self.layer, section }.add_motion(id, &transform, motion);
        id
    }

    /// The same for a joint, which rests in its `bind` pose, since importers build their skeletons from that.
    pub fn add_joint(&self, node: Node, bind: Trs, motion: &Motion, section: &mut Section) -> BoundJoint {
        let id = section.add_node(&Node { transform: bind, ..node });
        Curves { layer: self.layer, section }.add_motion(id, &bind, motion);
        BoundJoint { node: id, bind: bind.matrix() }
    }
}

fn scale_if(is_shown: bool, scale: f64) -> f64 {
    if is_shown { scale.max(HIDDEN_SCALE) } else { HIDDEN_SCALE }
}
