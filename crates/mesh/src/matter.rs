//! What pieces are made of, as far as a simulation needs to know it.

use flinders_job::Key;
use serde::{Deserialize, Serialize};

/// The physical values of a substance, in SI units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matter {
    /// Young's modulus.
    pub stiffness: f64,
    pub tensile_strength: f64,
    pub compressive_strength: f64,
    pub shear_strength: f64,
    /// For each square metre of crack.
    pub fracture_energy: f64,
    pub friction: f64,
    pub bounce: f64,
    /// How much dust it gives, from 0 to 1.
    pub dust: f64,
    /// The colour of its dust and grit, in sRGB.
    pub color: [f64; 3],
}

impl Matter {
    /// What a model without a substance is taken for.
    pub const CONCRETE: Self = Self {
        stiffness: 30e9,
        tensile_strength: 3e6,
        compressive_strength: 30e6,
        shear_strength: 4e6,
        fracture_energy: 100.0,
        friction: 0.7,
        bounce: 0.1,
        dust: 0.7,
        color: [0.74, 0.72, 0.69],
    };

    /// The label of its faces. It is a digest and not an index, so that meshes merge without renumbering.
    pub(crate) fn label(&self) -> i32 {
        (Key::default().with(self).bits() >> 97) as i32
    }
}
