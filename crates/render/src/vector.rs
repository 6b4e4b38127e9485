//! The step from the 64-bit vectors of meshes to the 32-bit vectors of rays and colours.

use glam::{DVec3, Vec3A};

#[inline]
pub(crate) fn to_f32(vector: impl Into<DVec3>) -> Vec3A {
    vector.into().as_vec3().into()
}
