//! Joins the `fracture` model to particles: which particle carries which island.
//!
//! A source's own particle carries its main island. Each chunk that splits off gets a particle, whose ID was set
//! aside at the cut. In a clump only the leader's particle is a rigid body, and the others follow it. Rules change
//! the state by damage, and read all that they need to know about what is attached from here.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_fracture::stress::Network;
use flinders_fracture::{Asset, Body, BondId, ChunkId, Damage, Event, Island, State};
use flinders_job::{Context, Result};
use glam::DVec3;

use crate::bearing::Bearing;
use crate::ids::{Id, RuleId};
use crate::particles::Particles;

/// Several Fragment rules may cut one particle, so a breakable is named by both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BreakableId {
    pub source: Id,
    pub cut_by: RuleId,
}

/// A source that has been cut, in the course of its break.
#[derive(Clone)]
pub(crate) struct Breakable {
    asset: Asset,
    state: State,
    source: Id,
    /// The ID that chunk 0 has or will have. The others follow it.
    first_id: Id,
    /// The solid that stays when all chunks have gone.
    core: Option<Body>,
    /// False where nothing shows of the main island, and so nothing can hit it.
    is_shown: bool,
    bonded_by: Option<RuleId>,
    pub bearing: Option<Bearing>,
    /// Damage has been applied since the islands were last found.
    is_split_due: bool,
    /// Chunks that have left the main island in this tick, for which Fragment has yet to make particles. Ascending.
    unborn: Vec<ChunkId>,
    /// Bonds that have broken, which Bonds has yet to report.
    broken_bonds: Vec<BondId>,
}

impl Breakable {
    pub fn new(asset: Asset, source: Id, first_id: Id, core: Option<Body>, is_shown: bool) -> Self {
        Self {
            state: State::new(&asset),
            asset,
            source,
            first_id,
            core,
            is_shown,
            bonded_by: None,
            bearing: None,
            is_split_due: false,
            unborn: Vec::new(),
            broken_bonds: Vec::new(),
        }
    }

    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn first_id(&self) -> Id {
        self.first_id
    }

    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    pub fn particle_of(&self, chunk: ChunkId) -> Id {
        self.first_id.plus(chunk.index())
    }

    pub fn chunk_of(&self, particle: Id) -> Option<ChunkId> {
        let chunk = ChunkId(particle.0.checked_sub(self.first_id.0)?);
        (chunk.index() < self.asset.chunk_count()).then_some(chunk)
    }

    /// The particle that is the rigid body of `island`.
    pub fn carrier_of(&self, island: Island) -> Id {
        match island {
            Island::Main => self.source,
            Island::Loose(leader) => self.particle_of(leader),
        }
    }

    /// The island whose rigid body `particle` is.
    pub fn island_carried_by(&self, particle: Id) -> Option<Island> {
        if particle == self.source {
            return Some(Island::Main);
        }
        let chunk = self.chunk_of(particle)?;
        self.state.island_of(chunk).filter(|&island| island == Island::Loose(chunk))
    }

    /// What the source's own particle consists of.
    pub fn remains(&self) -> Compound<'_> {
        let count = self.state.attached_count() + self.unborn.len();
        Compound { breakable: self, island: Island::Main, count }
    }

    pub fn apply(&mut self, damage: &Damage) {
        if let Some(bearing) = &mut self.bearing {
            bearing.forget_damaged(damage, &self.state);
        }
        self.is_split_due |= !damage.anchors.is_empty();
        let events = self.state.apply(&self.asset, damage);
        self.queue(events);
    }

    /// Whether a crack has run between two chunks of a structure. They may both still be attached.
    pub fn is_cracked_between(&self, a: ChunkId, b: ChunkId) -> bool {
        self.bearing.is_some()
            && self.asset.bond_between(a, b).is_some_and(|bond| !self.state.is_intact(bond))
    }

    pub fn is_anchored(&self) -> bool {
        self.remains().count() > 0 && !self.asset.anchors().is_empty()
    }

    /// The equations of `island`, if its bonds carry load.
    pub fn network(&mut self, island: Island, context: &Context) -> Result<Option<Arc<Network>>> {
        self.bearing.as_mut().map(|bearing| bearing.network(island, &self.state, context)).transpose()
    }

    /// Finds the islands anew, if a bond or an anchor has broken since that was last done.
    pub fn split_if_damaged(&mut self) {
        if self.is_split_due {
            self.split();
        }
    }

    fn split(&mut self) {
        self.is_split_due = false;
        let events = self.state.split(&self.asset);
        self.queue(events);
    }

    /// Keeps each event for the rule that acts on it.
    fn queue(&mut self, events: Vec<Event>) {
        for event in events {
            match event {
                Event::BondBroke(bond) => {
                    self.broken_bonds.push(bond);
                    self.is_split_due = true;
                }
                Event::IslandSplit { from: Island::Main, chunks } => self.unborn.extend(chunks),
                // Its chunks have particles already, and the rigid bodies follow the state.
                Event::IslandSplit { from: Island::Loose(_), .. } => {}
            }
        }
        self.unborn.sort();
    }

    pub fn take_unborn(&mut self) -> Vec<ChunkId> {
        std::mem::take(&mut self.unborn)
    }

    pub fn take_broken_bonds(&mut self) -> Vec<BondId> {
        std::mem::take(&mut self.broken_bonds)
    }

    /// The damage that removes the chunks whose particles have died, or were never made.
    pub fn dead_chunks(&self, particles: &Particles) -> Damage {
        let is_dead = |&chunk: &ChunkId| match self.state.island_of(chunk) {
            Some(Island::Main) => !particles.is_alive(self.source),
            Some(Island::Loose(_)) => !particles.is_alive(self.particle_of(chunk)) && !self.is_unborn(chunk),
            None => false,
        };
        Damage { removed: self.asset.chunk_ids().filter(is_dead).collect(), ..Damage::default() }
    }

    #[inline]
    fn is_unborn(&self, chunk: ChunkId) -> bool {
        self.unborn.binary_search(&chunk).is_ok()
    }
}

/// The chunks that one particle stands for: what remains of a source, or a clump.
#[derive(Clone, Copy)]
pub(crate) struct Compound<'a> {
    breakable: &'a Breakable,
    island: Island,
    count: usize,
}

impl<'a> Compound<'a> {
    pub fn asset(&self) -> &'a Asset {
        &self.breakable.asset
    }

    pub fn bearing(&self) -> Option<&'a Bearing> {
        self.breakable.bearing.as_ref()
    }

    pub fn is_clump(&self) -> bool {
        self.island != Island::Main
    }

    /// A chunk that has just left the main island counts as the source's until it has a particle of its own.
    #[inline]
    pub fn contains(&self, chunk: ChunkId) -> bool {
        self.breakable.state.island_of(chunk) == Some(self.island)
            || (self.island == Island::Main && self.breakable.is_unborn(chunk))
    }

    /// Its chunks, ascending.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkId> + use<'a> {
        let compound = *self;
        self.asset().chunk_ids().filter(move |&chunk| compound.contains(chunk))
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether it has every chunk of its asset.
    pub fn is_whole(&self) -> bool {
        self.count == self.asset().chunk_count()
    }

    pub fn core(&self) -> Option<&'a Body> {
        if self.is_clump() { None } else { self.breakable.core.as_ref() }
    }
}

/// Every breakable of a run.
#[derive(Clone, Default)]
pub(crate) struct Breakables {
    all: BTreeMap<BreakableId, Breakable>,
    /// The bonded ones by their first IDs, to find the chunk that a particle is.
    bonded: BTreeMap<Id, BreakableId>,
}

impl Breakables {
    /// Adds one. A source that is made whole again replaces its earlier break.
    pub fn insert(&mut self, id: BreakableId, breakable: Breakable) {
        self.bonded.retain(|_, bonded| *bonded != id);
        self.all.insert(id, breakable);
    }

    pub fn get(&self, id: BreakableId) -> Option<&Breakable> {
        self.all.get(&id)
    }

    pub fn get_mut(&mut self, id: BreakableId) -> Option<&mut Breakable> {
        self.all.get_mut(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (BreakableId, &Breakable)> {
        self.all.iter().map(|(&id, breakable)| (id, breakable))
    }

    /// Whether the particle in `row` is a source that is fixed in place. One that is cut on the move flies on.
    pub fn stands_still(&self, row: usize, particles: &Particles) -> bool {
        let info = &particles.info[row];
        let Some((_, breakable)) = self.of_source(info.id).filter(|_| info.is_object) else { return false };
        match breakable.bonded_by {
            Some(_) => breakable.is_anchored(),
            None => breakable.remains().count() > 0 && particles.motion[row].velocity == DVec3::ZERO,
        }
    }

    /// The breakable that the first rule to cut `source` made of it.
    pub fn of_source(&self, source: Id) -> Option<(BreakableId, &Breakable)> {
        let (&id, breakable) = self.all.range(BreakableId { source, cut_by: RuleId(0) }..).next()?;
        (id.source == source).then_some((id, breakable))
    }

    /// Goes on with `asset`, which has the same chunks with bonds, and lets go of what those do not hold.
    pub fn bond(&mut self, id: BreakableId, asset: Asset, rule: RuleId) {
        let Some(breakable) = self.all.get_mut(&id) else { return };
        breakable.state.rebond(&asset);
        breakable.asset = asset;
        breakable.bonded_by = Some(rule);
        breakable.broken_bonds.clear();
        breakable.split();
        if breakable.asset.chunk_count() > 0 {
            self.bonded.insert(breakable.first_id, id);
        }
    }

    /// The bonded breakable that `particle` is a chunk of, and which chunk.
    pub fn bonded_chunk(&self, particle: Id) -> Option<(&Breakable, ChunkId)> {
        let (_, &id) = self.bonded.range(..=particle).next_back()?;
        let breakable = self.get(id)?;
        Some((breakable, breakable.chunk_of(particle)?))
    }

    /// Whether `particle` is a part of another's rigid body.
    pub fn is_follower(&self, particle: Id) -> bool {
        self.bonded_chunk(particle)
            .is_some_and(|(breakable, chunk)| breakable.state.leader_of(chunk).is_some())
    }

    /// The chunks that a living particle stands for, if it is a source or leads a clump. If it is both, the rule
    /// that is listed first decides.
    pub fn compound_of(&self, particle: Id) -> Option<Compound<'_>> {
        let as_source = self.of_source(particle);
        if let Some((breakable, chunk)) = self.bonded_chunk(particle)
            && let Some(count) = breakable.state.clump_size(chunk)
            && as_source.is_none_or(|(id, _)| breakable.bonded_by < Some(id.cut_by))
        {
            return Some(Compound { breakable, island: Island::Loose(chunk), count });
        }
        as_source.map(|(_, breakable)| breakable.remains())
    }

    /// The particles of the sources that show, and of the clumps' leaders. Some may have died.
    pub fn compound_particles(&self) -> impl Iterator<Item = Id> {
        self.all.values().flat_map(|breakable| {
            let source = breakable.is_shown.then_some(breakable.source);
            source.into_iter().chain(breakable.state.clumps().map(|leader| breakable.particle_of(leader)))
        })
    }

    /// Drops those whose sources have died. A bonded one stays, since its clumps outlive the source.
    pub fn remove_dead(&mut self, particles: &Particles) {
        self.all.retain(|id, breakable| breakable.bonded_by.is_some() || particles.is_alive(id.source));
    }
}
