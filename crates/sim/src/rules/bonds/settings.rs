//! The parameters of Bonds.

use flinders_value::choice;

use crate::{Input, Props};

choice! {
    /// What breaks a bond.
    pub enum BondModel {
        Impulse = ("impulse", "Impulse"),
        Stress = ("stress", "Stress"),
    }
}

/// Its outputs are a particle at each bond that has just broken, where that bond is, and how many have.
pub struct Bonds {
    pub model: BondModel,
    /// In pascals. Without one, that of each piece's substance.
    pub tensile_strength: Option<Input>,
    pub compressive_strength: Option<Input>,
    pub shear_strength: Option<Input>,
    /// Bonds are strengthened until the model stands.
    pub stand: Input,
    /// In newton seconds for each square metre.
    pub strength: Input,
    /// It multiplies that within a cluster.
    pub cluster_strength: Input,
    /// The distance from a hit at which half of it is felt. A percentage is of a fragment's size.
    pub spread: Input,
    /// How far apart two faces may be and still bond.
    pub reach: Option<Input>,
    /// Fragments are anchored by these: `floor`, `frame`, sides of the box, and selections.
    pub anchors: Vec<String>,
    /// So are those whose centres lie in these closed meshes.
    pub anchor_volumes: Vec<Props>,
}
