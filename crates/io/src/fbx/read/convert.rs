//! Our own types for the vectors, matrices and errors of `ufbx`.

use flinders_job::Error;
use glam::{DAffine3, DVec3};

pub(super) fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

pub(super) fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array_2d(&[
        [m.m00, m.m10, m.m20],
        [m.m01, m.m11, m.m21],
        [m.m02, m.m12, m.m22],
        [m.m03, m.m13, m.m23],
    ])
}

pub(super) fn invalid(error: ufbx::Error) -> Error {
    let cause = if error.type_ == ufbx::ErrorType::Unknown {
        "it is truncated, or a count or an index in it is wrong".into()
    } else if matches!(error.type_, ufbx::ErrorType::TruncatedFile | ufbx::ErrorType::EmptyFile) {
        "it is truncated".into()
    } else {
        format!("{} {}", error.description.to_lowercase(), error.info())
    };
    Error::new(format!("this is not valid FBX: {}", cause.trim()))
}
