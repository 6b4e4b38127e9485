//! Times and rotations as FBX counts them.

use glam::{DQuat, DVec3, EulerRot};

/// A time in FBX's own unit.
pub(super) fn ticks(seconds: f64) -> i64 {
    const TICKS_PER_SECOND: f64 = 46_186_158_000.0;
    (seconds * TICKS_PER_SECOND).round() as i64
}

/// The angles about X, then Y, then Z, in degrees. Of all that give `rotation`, they are the nearest to `previous`, so
/// that a curve through them takes the short way.
pub(super) fn euler_degrees(rotation: DQuat, previous: DVec3) -> DVec3 {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    let direct = DVec3::new(x, y, z).map(f64::to_degrees);
    let flipped = DVec3::new(direct.x + 180.0, 180.0 - direct.y, direct.z + 180.0);
    let [direct, flipped] =
        [direct, flipped].map(|angles| angles + 360.0 * ((previous - angles) / 360.0).round());
    if flipped.distance_squared(previous) < direct.distance_squared(previous) { flipped } else { direct }
}
