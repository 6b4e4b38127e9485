//! The few formulas that `glam` lacks.

use glam::{DAffine2, DMat3, DQuat, DVec2, DVec3, EulerRot};

/// A triangle's normal, twice as long as its area.
#[inline]
pub fn double_area([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The outer product `a bᵀ`.
#[inline]
pub fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// The rotation about the fixed axes X, then Y, then Z by these degrees.
pub fn rotation(angles: DVec3) -> DQuat {
    let [x, y, z] = angles.to_array().map(f64::to_radians);
    DQuat::from_euler(EulerRot::ZYX, z, y, x)
}

/// The inverse of [`rotation`].
pub fn angles(rotation: DQuat) -> DVec3 {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    DVec3::new(x, y, z).map(f64::to_degrees)
}

/// The same transform of UVs for a format whose V runs the other way: from v to 1 − v.
pub fn with_v_flipped(transform: DAffine2) -> DAffine2 {
    let flip = DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, DVec2::Y);
    flip * transform * flip
}

/// The prefix sums of `lengths`: where each run starts, and where the last ends.
pub fn offsets(lengths: impl Iterator<Item = u32>) -> Vec<u32> {
    let (least_count, _) = lengths.size_hint();
    let mut offsets = Vec::with_capacity(least_count + 1);
    let mut end = 0;
    offsets.push(end);
    for length in lengths {
        end += length;
        offsets.push(end);
    }
    offsets
}
