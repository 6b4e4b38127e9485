//! Where a rigid shape is.

use glam::{DAffine3, DQuat, DVec3};
use serde::Serialize;

/// Where a shape's pivot is, and how the shape is turned and scaled about it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
        /// The rotations of a file are 32-bit, and so scale a little. A scale that is this near to 1 is taken for 1.
        const SCALE_TOLERANCE: f64 = 1e-5;

        let (scales, rotation, _) = matrix.to_scale_rotation_translation();
        let rotation = rotation.normalize();
        // The geometric mean keeps the volume.
        let scale = libm::cbrt(scales.element_product().abs());
        Self {
            position: matrix.transform_point3(pivot),
            // A matrix that flattens the shape has no rotation.
            rotation: if rotation.is_finite() { rotation } else { DQuat::IDENTITY },
            scale: if (scale - 1.0).abs() < SCALE_TOLERANCE { 1.0 } else { scale },
        }
    }

    /// The pose of something that is fixed to the shape, `offset` from its pivot in the shape's own axes.
    #[inline]
    pub fn carry(&self, offset: DVec3) -> Self {
        Self { position: self.position + self.rotation * (offset * self.scale), ..*self }
    }

    /// A point of the world as an offset in the shape's own axes: the inverse of [`carry`](Self::carry).
    pub fn offset_of(&self, point: DVec3) -> DVec3 {
        self.rotation.inverse() * (point - self.position) / self.scale.max(1e-12)
    }

    /// The rotation vector from `earlier` to this, the short way round: the axis times the angle in radians.
    pub fn turn_since(&self, earlier: &Self) -> DVec3 {
        let change = self.rotation * earlier.rotation.inverse();
        let (axis, half_sine) = change.xyz().normalize_and_length();
        let angle = 2.0 * libm::atan2(half_sine, change.w.abs());
        axis * angle.copysign(change.w)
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
