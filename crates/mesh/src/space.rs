//! The unit and the up axis of a file.

use glam::{DAffine3, DMat3, DVec3};
use serde::{Deserialize, Serialize};

/// The axis that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Up {
    X,
    #[default]
    Y,
    Z,
}

/// How a file's numbers relate to ours, which are metres with Y up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Space {
    /// The length of the file's 1, in metres.
    pub unit: f64,
    pub up: Up,
}

impl Default for Space {
    fn default() -> Self {
        Self { unit: 1.0, up: Up::Y }
    }
}

impl Space {
    /// The rotation that takes the file's up axis to Y.
    fn rotation(self) -> DMat3 {
        match self.up {
            Up::X => DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z),
            Up::Y => DMat3::IDENTITY,
            Up::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        }
    }

    /// From the file's space to ours.
    pub fn inward(self) -> DAffine3 {
        DAffine3::from_mat3(self.rotation() * self.unit)
    }

    /// From our space to the file's.
    pub fn outward(self) -> DAffine3 {
        DAffine3::from_mat3(self.rotation().transpose() / self.unit)
    }
}
