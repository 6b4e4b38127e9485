//! What changes as an asset breaks: which bonds are intact, and which island each chunk is in.
//!
//! It changes in two steps. [`State::apply`] takes damage, any number of times. [`State::split`] then finds the
//! connected components of the intact bonds, by union-find. Throughout, an intact bond has both ends in one island.

use std::collections::BTreeMap;

use flinders_geom::Sets;

use crate::asset::{AnchorId, Asset, BondId, ChunkId};
use crate::damage::Damage;
use crate::event::Event;
use crate::island::Island;

/// The one record of what is attached. Each method must be given the asset that the state was made for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// For each bond.
    intact: Vec<bool>,
    /// For each anchor: whether it still holds.
    holds: Vec<bool>,
    /// For each chunk; none once it has been removed.
    islands: Vec<Option<Island>>,
    /// How many chunks the main island has.
    attached_count: usize,
    /// The size of each loose island of several chunks, by its leader, as of the last split.
    clump_sizes: BTreeMap<ChunkId, usize>,
}

impl State {
    /// The unbroken asset: every chunk attached, and every bond intact.
    pub fn new(asset: &Asset) -> Self {
        Self {
            intact: vec![true; asset.bonds().len()],
            holds: vec![true; asset.anchors().len()],
            islands: vec![Some(Island::Main); asset.chunk_count()],
            attached_count: asset.chunk_count(),
            clump_sizes: BTreeMap::new(),
        }
    }

    /// Goes on with `asset`, which has the same chunks and other bonds. Those within an island start intact.
    pub fn rebond(&mut self, asset: &Asset) {
        let is_within_an_island = |[first, second]: [ChunkId; 2]| {
            self.island_of(first).is_some() && self.island_of(first) == self.island_of(second)
        };
        self.intact = asset.bonds().map(|(_, bond)| is_within_an_island(bond.chunks)).collect();
        self.holds = vec![true; asset.anchors().len()];
    }

    pub fn holds(&self, asset: &Asset, anchor: AnchorId) -> bool {
        self.holds[anchor.index()] && self.is_attached(asset.anchors()[anchor.index()].chunk)
    }

    pub fn is_intact(&self, bond: BondId) -> bool {
        self.intact[bond.index()]
    }

    /// The island that `chunk` is in, unless it has been removed.
    #[inline]
    pub fn island_of(&self, chunk: ChunkId) -> Option<Island> {
        self.islands[chunk.index()]
    }

    /// Whether `chunk` is in the main island.
    #[inline]
    pub fn is_attached(&self, chunk: ChunkId) -> bool {
        self.island_of(chunk) == Some(Island::Main)
    }

    pub fn attached_count(&self) -> usize {
        self.attached_count
    }

    /// The chunks of `island`, ascending.
    pub fn chunks_of(&self, island: Island) -> impl Iterator<Item = ChunkId> {
        let chunks = (0..self.islands.len()).map(ChunkId::from_index);
        chunks.filter(move |&chunk| self.island_of(chunk) == Some(island))
    }

    /// The leaders of the clumps, which are the loose islands of several chunks.
    pub fn clumps(&self) -> impl Iterator<Item = ChunkId> {
        self.clump_sizes.keys().copied()
    }

    /// How many chunks there are in the clump that `leader` leads, if it leads one.
    pub fn clump_size(&self, leader: ChunkId) -> Option<usize> {
        self.clump_sizes.get(&leader).copied()
    }

    /// The leader of `chunk`'s loose island, if that is another chunk.
    pub fn leader_of(&self, chunk: ChunkId) -> Option<ChunkId> {
        match self.island_of(chunk)? {
            Island::Main => None,
            Island::Loose(leader) => (leader != chunk).then_some(leader),
        }
    }

    /// Breaks what `damage` lists. Released chunks are islands at once. Those that have only lost their bonds stay
    /// where they are until the next [`split`](Self::split).
    pub fn apply(&mut self, asset: &Asset, damage: &Damage) -> Vec<Event> {
        let mut events = Vec::with_capacity(damage.bonds.len() + damage.released.len());
        for &bond in &damage.bonds {
            self.break_bond(bond, &mut events);
        }
        for &anchor in &damage.anchors {
            self.holds[anchor.index()] = false;
        }
        for &chunk in &damage.released {
            if self.is_attached(chunk) {
                self.move_chunk(chunk, Some(Island::Loose(chunk)));
                events.push(Event::IslandSplit { from: Island::Main, chunks: vec![chunk] });
            }
        }
        for &chunk in &damage.removed {
            self.move_chunk(chunk, None);
        }
        if !(damage.released.is_empty() && damage.removed.is_empty()) {
            for (id, bond) in asset.bonds() {
                let [first, second] = bond.chunks.map(|chunk| self.island_of(chunk));
                if first != second || first.is_none() {
                    self.break_bond(id, &mut events);
                }
            }
        }
        events
    }

    /// Finds the islands anew. A part stays in the main island if it has an anchor; or, in an asset without
    /// anchors, if it is the heaviest.
    pub fn split(&mut self, asset: &Asset) -> Vec<Event> {
        let components = Components::of(asset, self);
        let stays_attached = self.supported(asset, &components);

        let mut new_islands: BTreeMap<ChunkId, NewIsland> = BTreeMap::new();
        let mut sizes = vec![0; components.leaders.len()];
        for chunk in asset.chunk_ids() {
            let Some(from) = self.island_of(chunk) else { continue };
            let component = components.of_chunk(chunk);
            if from == Island::Main && stays_attached[component] {
                continue;
            }
            sizes[component] += 1;
            let leader = components.leaders[component];
            if from != Island::Loose(leader) {
                self.move_chunk(chunk, Some(Island::Loose(leader)));
                new_islands
                    .entry(leader)
                    .or_insert(NewIsland { from, chunks: Vec::new() })
                    .chunks
                    .push(chunk);
            }
        }
        self.clump_sizes = components.leaders.into_iter().zip(sizes).filter(|&(_, size)| size > 1).collect();
        new_islands
            .into_values()
            .map(|NewIsland { from, chunks }| Event::IslandSplit { from, chunks })
            .collect()
    }

    /// For each component: whether it may stay in the main island.
    fn supported(&self, asset: &Asset, components: &Components) -> Vec<bool> {
        let mut supported = vec![false; components.leaders.len()];
        for (anchor, index) in asset.anchors().iter().zip(0..) {
            supported[components.of_chunk(anchor.chunk)] |= self.holds(asset, AnchorId(index));
        }
        if asset.anchors().is_empty() {
            let mut masses = vec![0.0; supported.len()];
            for chunk in self.chunks_of(Island::Main) {
                masses[components.of_chunk(chunk)] += asset.chunks().properties[chunk.index()].mass(1.0);
            }
            if let Some(heaviest) = (0..masses.len()).max_by(|&a, &b| masses[a].total_cmp(&masses[b])) {
                supported[heaviest] = true;
            }
        }
        supported
    }

    fn break_bond(&mut self, bond: BondId, events: &mut Vec<Event>) {
        if self.is_intact(bond) {
            self.intact[bond.index()] = false;
            events.push(Event::BondBroke(bond));
        }
    }

    /// `to` is never the main island: nothing grows back.
    fn move_chunk(&mut self, chunk: ChunkId, to: Option<Island>) {
        if self.is_attached(chunk) {
            self.attached_count -= 1;
        }
        self.islands[chunk.index()] = to;
    }
}

/// The chunks of one component that a split has moved.
struct NewIsland {
    from: Island,
    chunks: Vec<ChunkId>,
}

/// The connected components of the intact bonds, numbered in the order of their least chunks.
struct Components {
    numbers: Vec<u32>,
    /// The least chunk of each.
    leaders: Vec<ChunkId>,
}

impl Components {
    fn of(asset: &Asset, state: &State) -> Self {
        let sets = Sets::new(asset.chunk_count());
        for (id, bond) in asset.bonds() {
            if state.is_intact(id) {
                let [ChunkId(first), ChunkId(second)] = bond.chunks;
                sets.join(first, second);
            }
        }
        let (numbers, least_members) = sets.numbered();
        Self { numbers, leaders: least_members.into_iter().map(ChunkId).collect() }
    }

    fn of_chunk(&self, chunk: ChunkId) -> usize {
        self.numbers[chunk.index()] as usize
    }
}
