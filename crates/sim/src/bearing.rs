//! What a breakable has besides, if its bonds carry load.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_fracture::stress::{Network, Structure};
use flinders_fracture::{ChunkId, Damage, Island, State};
use flinders_job::{Context, Result};
use glam::DVec3;

/// A change of a chunk's velocity, which its island takes once that has a particle.
#[derive(Clone, Copy)]
pub(crate) struct Kick {
    pub chunk: ChunkId,
    /// In the asset's coordinates.
    pub velocity: DVec3,
    /// For so many seconds it passes through other bodies.
    pub passes_for: f64,
}

#[derive(Clone)]
pub(crate) struct Bearing {
    pub structure: Arc<Structure>,
    /// For each chunk, the largest stress in its bonds as a share of their strength.
    pub stress_shares: Vec<f32>,
    pub kicks: Vec<Kick>,
    /// Those of the islands that have been solved since they last changed.
    networks: BTreeMap<Island, Arc<Network>>,
}

impl Bearing {
    pub fn new(structure: Structure) -> Self {
        Self {
            stress_shares: vec![0.0; structure.asset().chunk_count()],
            structure: Arc::new(structure),
            kicks: Vec::new(),
            networks: BTreeMap::new(),
        }
    }

    /// The equations of `island`. They are set up once for each state of its bonds.
    pub fn network(&mut self, island: Island, state: &State, context: &Context) -> Result<Arc<Network>> {
        if let Some(known) = self.networks.get(&island) {
            return Ok(known.clone());
        }
        let network = Arc::new(Network::new(&self.structure, state, island, context)?);
        self.networks.insert(island, network.clone());
        Ok(network)
    }

    /// Drops the equations of the islands that `damage` is about to change.
    pub fn forget_damaged(&mut self, damage: &Damage, state: &State) {
        let asset = self.structure.asset();
        let at_bonds = damage.bonds.iter().map(|&bond| asset.bond(bond).chunks[0]);
        let at_anchors = damage.anchors.iter().map(|anchor| asset.anchors()[anchor.index()].chunk);
        let chunks = at_bonds.chain(at_anchors).chain(damage.released.iter().chain(&damage.removed).copied());
        for island in chunks.filter_map(|chunk| state.island_of(chunk)) {
            self.networks.remove(&island);
        }
    }
}
