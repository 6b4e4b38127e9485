//! Where a rigid shape is.

use glam::{DAffine3, DQuat, DVec3};

/// Where a shape's pivot is, and how the shape is turned and scaled about it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: f64,
}

impl Default for Pose {
    fn default() -> Self {
        Self::at(DVec3::ZERO)
    }
}

impl Pose {
    pub fn at(position: DVec3) -> Self {
        Self { position, rotation: DQuat::IDENTITY, scale: 1.0 }
    }

    /// The pose of a shape with this `pivot` under `matrix`, as near as one scale for all axes comes to it.
    pub fn under(matrix: &DAffine3, pivot: DVec3) -> Self {
        let (scales, rotation, _) = matrix.to_scale_rotation_translation();
        let scale = libm::cbrt(scales.element_product().abs());
        Self {
            position: matrix.transform_point3(pivot),
            rotation: Some(rotation.normalize()).filter(|turn| turn.is_finite()).unwrap_or_default(),
            // The rotations of a file are 32-bit, and so scale a little.
            scale: if (scale - 1.0).abs() < 1e-5 { 1.0 } else { scale },
        }
    }

    /// The pose of something that rides on this one, `offset` from its pivot.
    #[inline]
    pub fn carry(&self, offset: DVec3) -> Self {
        Self { position: self.position + self.rotation * (offset * self.scale), ..*self }
    }

    /// The offset at which a point of the world rides on it.
    pub fn offset_of(&self, point: DVec3) -> DVec3 {
        self.rotation.inverse() * (point - self.position) / self.scale.max(1e-12)
    }

    /// The turn from `earlier` to this, the short way round, as an axis that is as long as its angle in radians.
    pub fn turn_since(&self, earlier: &Self) -> DVec3 {
        let turn = self.rotation * earlier.rotation.inverse();
        let (axis, sine) = turn.xyz().normalize_and_length();
        axis * (2.0 * libm::atan2(sine, turn.w.abs())).copysign(turn.w)
    }

    /// `share` of the way to `other`, as glTF interpolates.
    pub fn towards(&self, other: &Self, share: f64) -> Self {
        Self {
            position: self.position.lerp(other.position, share),
            rotation: self.rotation.slerp(other.rotation, share),
            scale: self.scale + (other.scale - self.scale) * share,
        }
    }
}
