//! The damage of a hit: radial damage, with a smooth falloff from the point of contact.

use glam::DVec3;

use crate::asset::{Asset, Bond};
use crate::damage::Damage;
use crate::island::Island;
use crate::state::State;

/// A bond counts as at least this share of the square of the mean chunk's size. A speck of a bond would otherwise
/// break far from any hit, and under no more than the weight of rubble.
const LEAST_BOND_AREA: f64 = 1e-2;

/// A hit on one island. Its lengths are in the asset's coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    pub island: Island,
    pub point: DVec3,
    /// In newton seconds.
    pub impulse: f64,
    /// The impulse that a bond bears for each unit of its area.
    pub strength: f64,
    /// How many times as strong a bond within a cluster is.
    pub cluster_strength: f64,
    /// The distance at which half of the impulse is felt.
    pub spread: f64,
}

impl Impact {
    /// The island's bonds that the hit breaks. One at a distance `d` feels `impulse / (1 + (d / spread)⁴)`.
    pub fn damage(&self, asset: &Asset, state: &State) -> Damage {
        let mut damage = Damage::default();
        for (id, bond) in asset.bonds() {
            // An intact bond has both ends in one island.
            let [chunk, _] = bond.chunks;
            if !state.is_intact(id) || state.island_of(chunk) != Some(self.island) {
                continue;
            }
            let distance_squared =
                bond.section.centre.distance_squared(self.point) / (self.spread * self.spread);
            let falloff = 1.0 + distance_squared * distance_squared;
            if self.impulse > self.capacity(asset, bond) * falloff {
                damage.bonds.push(id);
            }
        }
        damage
    }

    /// The share of the impulse that `damage` takes up: what the strongest of its bonds bore.
    pub fn absorbed_share(&self, asset: &Asset, damage: &Damage) -> f64 {
        let capacities = damage.bonds.iter().map(|&bond| self.capacity(asset, asset.bond(bond)));
        capacities.fold(0.0, f64::max) / self.impulse
    }

    /// The largest impulse that `bond` bears.
    fn capacity(&self, asset: &Asset, bond: &Bond) -> f64 {
        let size = asset.mean_chunk_size();
        let strength = if bond.is_in_cluster { self.strength * self.cluster_strength } else { self.strength };
        strength * bond.section.area.max(LEAST_BOND_AREA * size * size)
    }
}
