//! The parameters of Bonds.

use crate::{Input, Props};

/// Its outputs are a particle at each bond that has just broken, where that bond is, and how many have.
pub struct Bonds {
    /// In newton seconds for each square metre.
    pub strength: Input,
    /// It multiplies that within a cluster.
    pub cluster_strength: Input,
    /// The distance from a hit at which half of it is felt. A percentage is of a fragment's size.
    pub spread: Input,
    /// How far apart two faces may be and still bond.
    pub reach: Option<Input>,
    /// Fragments that touch the floor are anchors.
    pub anchors_floor: bool,
    /// So are those with faces of these selections.
    pub anchor_selections: Vec<String>,
    /// So are those whose centres lie in these closed meshes.
    pub anchor_volumes: Vec<Props>,
}
