//! Keyframes of transforms and of numbers, which are interpolated as glTF does.

use glam::{DAffine3, DQuat, DVec3};

/// A transform without shear: a scale, then a rotation, then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trs {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Trs {
    /// A mirror becomes a negative scale along X.
    pub fn of(matrix: &DAffine3) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self::new(translation, rotation, scale)
    }

    /// A `rotation` that can't be normalised counts as none.
    pub fn new(translation: DVec3, rotation: DQuat, scale: DVec3) -> Self {
        let rotation = rotation.normalize();
        Self { translation, rotation: if rotation.is_finite() { rotation } else { DQuat::IDENTITY }, scale }
    }

    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub fn towards(self, other: Self, share: f64) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.slerp(other.rotation, share),
            scale: self.scale.lerp(other.scale, share),
        }
    }

    /// Negates rotations so that each lies near the one before. Players that blend the four numbers need that.
    pub fn keep_short_way(run: &mut [Self]) {
        for index in 1..run.len() {
            if run[index].rotation.dot(run[index - 1].rotation) < 0.0 {
                run[index].rotation = -run[index].rotation;
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key<T> {
    /// In seconds from the start of its clip.
    pub time: f64,
    pub value: T,
}

impl<T: Copy> Key<T> {
    /// The value of ascending `keys` at `time`. Outside them, the nearest holds.
    pub(super) fn sample(keys: &[Self], time: f64, blend: impl Fn(T, T, f64) -> T) -> Option<T> {
        let next = keys.partition_point(|key| key.time <= time);
        let from = keys.get(next.saturating_sub(1))?;
        match keys.get(next) {
            Some(to) if next > 0 => {
                Some(blend(from.value, to.value, (time - from.time) / (to.time - from.time)))
            }
            _ => Some(from.value),
        }
    }
}
