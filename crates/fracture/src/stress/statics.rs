//! What a lasting load does: the weight of an island, and that of what rests on it.

use flinders_job::{Context, Result};
use glam::DVec3;

use super::network::{Load, Network};
use super::structure::Structure;
use crate::asset::ChunkId;
use crate::damage::Damage;

/// The stresses in one island.
pub struct Stresses {
    links: Vec<LinkStress>,
}

struct LinkStress {
    /// Its index in the structure.
    link: usize,
    tension: f64,
    /// As a share of its strength.
    share: f64,
}

impl Stresses {
    /// `gravity` matters only to an anchored island. A free one bears its weight through `loads`, or falls.
    pub fn new(
        structure: &Structure,
        network: &Network,
        gravity: DVec3,
        loads: &[Load],
        context: &Context,
    ) -> Result<Self> {
        /// In chunk sizes.
        const BEARING_REACH: f64 = 2.5;
        let bearing_reach = BEARING_REACH * structure.asset.mean_chunk_size();
        let solution = network.solve(structure, gravity, loads, context)?;
        let mut links = Vec::with_capacity(network.links.len());
        for (&index, stress) in network.links.iter().zip(&solution.stresses) {
            let link = &structure.links[index];
            // A free island stands on points, where a true contact would be crushed flat.
            let is_near = |load: &Load| load.point.distance(link.centre) < bearing_reach;
            let is_at_contact = !network.is_anchored && loads.iter().any(is_near);
            let size_factor = if is_at_contact { link.size_factor.max(1.0) } else { 1.0 };
            let share =
                stress.share_of_strength(link) / (link.cluster_factor * link.reinforcement * size_factor);
            links.push(LinkStress { link: index, tension: stress.tension(), share });
        }
        Ok(Self { links })
    }

    pub fn largest_tension(&self) -> f64 {
        self.links.iter().map(|link| link.tension).fold(0.0, f64::max)
    }

    /// The largest stress, as a share of its link's strength.
    pub fn largest_share(&self) -> f64 {
        self.links.iter().map(|link| link.share).fold(0.0, f64::max)
    }

    /// Each link's share of its strength, once for each of its chunks.
    pub fn shares(&self, structure: &Structure) -> impl Iterator<Item = (ChunkId, f64)> {
        self.links.iter().flat_map(|own| structure.links[own.link].chunks().map(|chunk| (chunk, own.share)))
    }

    /// The links that give way first. The others are relieved or loaded further by that, and must be solved again. So
    /// a crack runs on from its tip, and the rest of an overloaded region stays whole.
    pub fn damage(&self, structure: &Structure) -> Damage {
        /// Links within this share of the worst break with it.
        const TOGETHER: f64 = 0.7;
        let threshold = (TOGETHER * self.largest_share()).max(1.0);
        let mut damage = Damage::default();
        for own in self.links.iter().filter(|own| own.share > threshold) {
            structure.links[own.link].add_to(&mut damage);
        }
        damage
    }

    /// A reinforced link has this many times the strength that it needs at rest.
    pub const MARGIN: f64 = 2.0;

    /// Strengthens the links of `structure` that have less than [`MARGIN`](Self::MARGIN) times the strength that these stresses need.
    /// Returns the factor of each one that needed it. The structure may have other anchors than the one that was solved.
    pub fn reinforce(&self, structure: &mut Structure) -> Vec<f64> {
        let mut factors = Vec::new();
        for own in self.links.iter().filter(|own| Self::MARGIN * own.share > 1.0) {
            if let Some(link) = structure.links.get_mut(own.link) {
                link.reinforcement *= Self::MARGIN * own.share;
                factors.push(Self::MARGIN * own.share);
            }
        }
        factors
    }
}
