//! The living particles, as a structure of arrays. A row is valid within one tick; an [`Id`] for good.

use std::sync::Arc;

use flinders_fracture::Body;
use flinders_mesh::{NONE, Pose};
use glam::DQuat;
use rayon::prelude::*;

use crate::ids::{ActorId, Group, Id, Tick};
use crate::motion::Motion;

/// What a particle is, apart from how it moves.
#[derive(Clone)]
pub(crate) struct ParticleInfo {
    pub id: Id,
    pub parent: Option<Id>,
    pub generation: u32,
    pub birth: Tick,
    pub body: Body,
    /// The actor that shows it. A fragment has none for a moment, until its shape is known.
    pub actor: Option<ActorId>,
    /// It is one of the objects that entered, and no debris.
    pub is_object: bool,
    pub mass: f64,
    /// Its scale before Scale over Life.
    pub scale: f64,
    /// From the axes of its faces to its own.
    pub alignment: DQuat,
    /// In the tick of its birth, turning it leaves its faces where they are.
    pub corrects_alignment: bool,
    /// Until then it is no rigid body, and passes through those.
    pub solid_from: Tick,
}

impl ParticleInfo {
    /// A particle without a parent or a mass.
    pub fn new(id: Id, birth: Tick, body: Body, actor: Option<ActorId>) -> Self {
        Self {
            id,
            parent: None,
            generation: 0,
            birth,
            body,
            actor,
            is_object: false,
            mass: 0.0,
            scale: 1.0,
            alignment: DQuat::IDENTITY,
            corrects_alignment: false,
            solid_from: birth,
        }
    }

    /// Gives the particle, which has this `pose`, an orientation.
    pub fn turn(&mut self, pose: &mut Pose, orientation: DQuat, now: Tick) {
        if self.corrects_alignment && self.birth == now {
            self.alignment = pose.rotation.inverse() * orientation;
        } else {
            pose.rotation = orientation * self.alignment.inverse();
        }
    }
}

/// What a floor remembers of a particle from tick to tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FloorState {
    /// The points of its body that bore it in the last tick.
    pub points: [Option<u32>; 4],
    /// For how many seconds it has been on the floor or just above it.
    pub time_down: f64,
    /// A pose that it has stayed near, and for how many seconds.
    pub calm_pose: Pose,
    pub time_calm: f64,
    /// The height of the floor on which it sleeps.
    pub asleep_on: Option<f64>,
}

/// The row of a particle that may not be alive, in four bytes.
#[derive(Clone, Copy)]
pub(crate) struct MaybeRow(u32);

impl MaybeRow {
    const NONE: Self = Self(NONE);

    fn of(row: usize) -> Self {
        Self(row as u32)
    }

    #[inline]
    pub fn get(self) -> Option<usize> {
        (self.0 != NONE).then_some(self.0 as usize)
    }
}

/// The particle that an actor shows. It repeats `is_object`, so that posing the actors reads no [`ParticleInfo`].
#[derive(Clone, Copy)]
pub(crate) struct ShownParticle {
    pub row: MaybeRow,
    pub is_object: bool,
}

impl ShownParticle {
    const NONE: Self = Self { row: MaybeRow::NONE, is_object: false };
}

#[derive(Clone, Default)]
pub(crate) struct Particles {
    // These four have an item for each row.
    pub info: Vec<ParticleInfo>,
    pub motion: Vec<Motion>,
    pub group: Vec<Group>,
    /// The first tick in which it no longer exists.
    pub death: Vec<Tick>,

    /// For the rows that there were when a floor last ran. It is apart from the motion, so that flight does not carry
    /// it through the cache.
    floor_state: Vec<FloorState>,
    row_of_id: Vec<MaybeRow>,
    /// It may be shorter than the list of actors.
    shown_by_actor: Vec<ShownParticle>,
    pub group_names: Vec<Arc<str>>,
}

/// The least number of particles that is worth handing to another thread.
const BATCH: usize = 128;

impl Particles {
    pub fn len(&self) -> usize {
        self.info.len()
    }

    /// The group with this name, which is added if it is new.
    pub fn group_named(&mut self, name: &str) -> Group {
        if let Some(index) = self.group_names.iter().position(|known| **known == *name) {
            return Group(index as u32);
        }
        self.group_names.push(name.into());
        Group(self.group_names.len() as u32 - 1)
    }

    /// For each group: whether it has one of these names.
    pub fn groups_among(&self, names: &[String]) -> Vec<bool> {
        self.group_names.iter().map(|name| names.iter().any(|one| **one == **name)).collect()
    }

    /// How many IDs have been given out.
    pub fn id_count(&self) -> usize {
        self.row_of_id.len()
    }

    /// Sets aside `count` consecutive IDs, and returns the first.
    pub fn reserve(&mut self, count: usize) -> Id {
        let first = Id(self.id_count() as u32);
        self.row_of_id.resize(self.id_count() + count, MaybeRow::NONE);
        first
    }

    /// Adds a particle that lives for ever, and returns its row. Its ID must have been reserved.
    pub fn add(&mut self, info: ParticleInfo, motion: Motion, group: Group) -> usize {
        let row = self.len();
        let actor = info.actor;
        self.row_of_id[info.id.index()] = MaybeRow::of(row);
        self.info.push(info);
        self.motion.push(motion);
        self.group.push(group);
        self.death.push(Tick::NEVER);
        if let Some(actor) = actor {
            self.set_actor(row, actor);
        }
        row
    }

    /// Makes `actor` show the particle in `row`.
    pub fn set_actor(&mut self, row: usize, actor: ActorId) {
        self.info[row].actor = Some(actor);
        if self.shown_by_actor.len() <= actor.index() {
            self.shown_by_actor.resize(actor.index() + 1, ShownParticle::NONE);
        }
        self.shown_by_actor[actor.index()] =
            ShownParticle { row: MaybeRow::of(row), is_object: self.info[row].is_object };
    }

    #[inline]
    pub fn shown_by(&self, actor: ActorId) -> ShownParticle {
        self.shown_by_actor.get(actor.index()).copied().unwrap_or(ShownParticle::NONE)
    }

    /// The row of a particle, if it is alive.
    #[inline]
    pub fn row(&self, id: Id) -> Option<usize> {
        self.row_of_id[id.index()].get()
    }

    pub fn is_alive(&self, id: Id) -> bool {
        self.row(id).is_some()
    }

    /// Runs `change` in parallel on the particles in `rows`, which ascend. It gets each one's index in `rows`.
    /// Returns what it gave, in order.
    pub fn update<T: Send>(
        &mut self,
        rows: &[u32],
        change: impl Fn(usize, &ParticleInfo, &mut Motion) -> Option<T> + Sync,
    ) -> Vec<T> {
        let mut nothing = vec![(); self.len()];
        let change = |index, info: &_, motion: &mut _, _: &mut ()| change(index, info, motion);
        update_rows(&self.info, &mut self.motion, &mut nothing, rows, change)
    }

    /// The same, with what a floor remembers.
    pub fn update_with_floor_state<T: Send>(
        &mut self,
        rows: &[u32],
        change: impl Fn(usize, &ParticleInfo, &mut Motion, &mut FloorState) -> Option<T> + Sync,
    ) -> Vec<T> {
        self.floor_state.resize(self.len(), FloorState::default());
        update_rows(&self.info, &mut self.motion, &mut self.floor_state, rows, change)
    }

    /// Removes the particles whose time has come. Returns a tick before which no other's will.
    pub fn remove_dead(&mut self, now: Tick) -> Tick {
        let next_death = self.death.iter().copied().min().unwrap_or(Tick::NEVER);
        if next_death > now {
            return next_death;
        }
        let is_alive: Vec<bool> = self.death.iter().map(|&death| death > now).collect();
        let mut next_row = 0;
        for (info, &is_alive) in self.info.iter().zip(&is_alive) {
            let new_row = if is_alive { MaybeRow::of(next_row) } else { MaybeRow::NONE };
            next_row += usize::from(is_alive);
            self.row_of_id[info.id.index()] = new_row;
            if let Some(actor) = info.actor {
                self.shown_by_actor[actor.index()].row = new_row;
            }
        }
        keep_rows(&mut self.info, &is_alive);
        keep_rows(&mut self.motion, &is_alive);
        keep_rows(&mut self.floor_state, &is_alive);
        keep_rows(&mut self.group, &is_alive);
        keep_rows(&mut self.death, &is_alive);
        now
    }
}

fn update_rows<State: Send, T: Send>(
    info: &[ParticleInfo],
    motions: &mut [Motion],
    states: &mut [State],
    rows: &[u32],
    change: impl Fn(usize, &ParticleInfo, &mut Motion, &mut State) -> Option<T> + Sync,
) -> Vec<T> {
    let change = &change;
    let first_index_in = |batch: usize| rows.partition_point(|&row| (row as usize) < batch * BATCH);
    let batches = motions.par_chunks_mut(BATCH).zip(states.par_chunks_mut(BATCH));
    let results = batches.enumerate().flat_map_iter(|(batch, (motions, states))| {
        (first_index_in(batch)..first_index_in(batch + 1)).filter_map(move |index| {
            let row = rows[index] as usize;
            change(index, &info[row], &mut motions[row % BATCH], &mut states[row % BATCH])
        })
    });
    results.collect()
}

fn keep_rows<T>(column: &mut Vec<T>, is_kept: &[bool]) {
    let mut is_kept = is_kept.iter();
    column.retain(|_| is_kept.next() == Some(&true));
}
