//! The lasting loads on a structure: its weight, and the contacts that bear it or rest on it. They crack it a little in
//! each tick.

use std::collections::{BTreeMap, BTreeSet};

use flinders_fracture::stress::{Load, Stresses};
use flinders_fracture::{ChunkId, Island};
use flinders_job::Result;
use glam::DVec3;

use crate::breakable::Breakable;
use crate::island_frame::IslandFrame;
use crate::particles::Particles;
use crate::step::Step;
use crate::world::Hit;

/// The solver's forces flicker, so they are averaged over about this many seconds.
const SMOOTHING: f64 = 0.05;
/// An island is solved again when its loads have changed by this share of its weight.
const CHANGE: f64 = 0.15;

/// The mean force of the contacts on one chunk, in the asset's coordinates.
#[derive(Clone, Copy, Default)]
struct Contact {
    force: DVec3,
    /// The sum of the forces' sizes, and of their points weighted by those.
    size: f64,
    moment: DVec3,
    /// The force with which its island was last solved.
    solved_force: DVec3,
}

/// What an island was last solved with.
#[derive(Clone, Copy, PartialEq)]
struct Solved {
    chunk_count: usize,
    gravity: DVec3,
}

#[derive(Clone, Default)]
pub(super) struct Resting {
    /// For each chunk.
    contacts: Vec<Contact>,
    /// Those islands that have not been damaged since.
    solved: BTreeMap<Island, Solved>,
    /// An unanchored model is not cracked by its contacts until something has broken.
    pub is_spared: bool,
}

impl Resting {
    pub fn new(chunk_count: usize, is_spared: bool) -> Self {
        Self { contacts: vec![Contact::default(); chunk_count], solved: BTreeMap::new(), is_spared }
    }

    /// How hard things have been pressing on `chunk`.
    pub fn force_on(&self, chunk: ChunkId) -> f64 {
        self.contacts[chunk.index()].size
    }

    /// Has `island` solved again, since it has been damaged.
    pub fn disturb(&mut self, island: Island) {
        self.solved.remove(&island);
        self.is_spared = false;
    }

    /// Takes in this tick's contacts. The `sudden` ones, by their index, were blows and are left out.
    pub fn observe(
        &mut self,
        breakable: &Breakable,
        hits: &[Hit],
        sudden: &BTreeSet<usize>,
        particles: &Particles,
        seconds: f64,
    ) {
        let share = (seconds / SMOOTHING).min(1.0);
        for contact in &mut self.contacts {
            contact.force *= 1.0 - share;
            contact.size *= 1.0 - share;
            contact.moment *= 1.0 - share;
        }
        for (_, hit) in hits.iter().enumerate().filter(|(index, _)| !sudden.contains(index)) {
            let Some(chunk) = hit.chunk else { continue };
            let island = breakable.island_carried_by(hit.id);
            let Some(frame) = island.and_then(|island| IslandFrame::of(breakable, island, particles)) else {
                continue;
            };
            let force =
                frame.vector_in_asset(hit.normal) * (share * hit.impulse / seconds / frame.mass_scale());
            let Some(contact) = self.contacts.get_mut(chunk.index()) else { continue };
            contact.force += force;
            contact.size += force.length();
            contact.moment += frame.in_asset(hit.point) * force.length();
        }
    }

    /// Solves each island whose bonds or loads have changed, and breaks what is overloaded most. Returns whether
    /// anything broke. The `struck` islands have just been damaged, and must wait for the next split.
    pub fn crack(
        &mut self,
        breakable: &mut Breakable,
        struck: &[Island],
        gravity: DVec3,
        particles: &Particles,
        step: &Step,
    ) -> Result<bool> {
        let Some(structure) = breakable.bearing.as_ref().map(|bearing| bearing.structure.clone()) else {
            return Ok(false);
        };
        let is_anchored = !breakable.asset().anchors().is_empty();
        if self.is_spared && !is_anchored {
            return Ok(false);
        }
        let mut chunks_by_island = BTreeMap::<Island, Vec<ChunkId>>::new();
        for chunk in breakable.asset().chunk_ids() {
            if let Some(island) = breakable.state().island_of(chunk).filter(|island| !struck.contains(island))
            {
                chunks_by_island.entry(island).or_default().push(chunk);
            }
        }

        let mut has_broken = false;
        for (island, chunks) in chunks_by_island {
            let Some(frame) = IslandFrame::of(breakable, island, particles) else { continue };
            let bears_weight = is_anchored && island == Island::Main;
            let own_gravity = if bears_weight { frame.vector_in_asset(gravity) } else { DVec3::ZERO };
            let now = Solved { chunk_count: chunks.len(), gravity: own_gravity };
            let mass: f64 = chunks.iter().map(|&chunk| structure.mass_of(chunk)).sum();
            let contacts = || chunks.iter().map(|chunk| &self.contacts[chunk.index()]);
            let change: f64 = contacts().map(|contact| contact.force.distance(contact.solved_force)).sum();
            let weight = mass * gravity.length() / frame.pose.scale;
            let is_steady = change <= CHANGE * weight;
            if is_steady && self.solved.get(&island) == Some(&now) {
                continue;
            }

            self.solved.insert(island, now);
            let mut loads = self.take_loads(&chunks);
            if !bears_weight {
                limit_to_weight(&mut loads, weight);
            }
            let mut stresses = None;
            if (bears_weight || (chunks.len() > 1 && !loads.is_empty()))
                && let Some(network) = breakable.network(island, step.context)?
            {
                stresses = Some(Stresses::new(&structure, &network, own_gravity, &loads, step.context)?);
            }
            if let Some(bearing) = &mut breakable.bearing {
                for chunk in &chunks {
                    bearing.stress_shares[chunk.index()] = 0.0;
                }
                for (chunk, share) in stresses.iter().flat_map(|stresses| stresses.shares(&structure)) {
                    let own = &mut bearing.stress_shares[chunk.index()];
                    *own = own.max(share as f32);
                }
            }
            let damage = stresses.map(|stresses| stresses.damage(&structure)).unwrap_or_default();
            if !damage.is_empty() {
                breakable.apply(&damage);
                self.disturb(island);
                has_broken = true;
            }
        }
        Ok(has_broken)
    }

    /// The loads on `chunks`, which are noted as solved.
    fn take_loads(&mut self, chunks: &[ChunkId]) -> Vec<Load> {
        let mut loads = Vec::new();
        for &chunk in chunks {
            let contact = &mut self.contacts[chunk.index()];
            contact.solved_force = contact.force;
            if contact.size > 1e-100 {
                loads.push(Load { chunk, point: contact.moment / contact.size, force: contact.force });
            }
        }
        loads
    }
}

/// A free island is not lifted by what it rests on. But contacts that press against each other are each reported whole,
/// so the solver's forces can add up to more than its `weight`.
fn limit_to_weight(loads: &mut [Load], weight: f64) {
    let net_force = loads.iter().map(|load| load.force).sum::<DVec3>().length();
    if net_force > weight {
        for load in loads {
            load.force *= weight / net_force;
        }
    }
}
