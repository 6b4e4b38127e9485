//! The living particles, in columns. A row is valid within one tick; an [`Id`] for good.

use std::sync::Arc;

use flinders_mesh::{NONE, Pose};
use glam::{DQuat, DVec3};
use rayon::prelude::*;

use crate::body::Body;

/// A particle's name. A fragment's is set aside when its source is cut, so it does not depend on when it breaks off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id(pub u32);

/// A step of the simulation's clock, counted from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tick(pub u64);

impl Tick {
    pub const NEVER: Self = Self(u64::MAX);

    /// The tick that is `span` seconds later, if ticks last `seconds`. Without a span, it never comes.
    pub fn after(self, span: Option<f64>, seconds: f64) -> Self {
        span.map_or(Self::NEVER, |span| Self(self.0.saturating_add((span / seconds).round() as u64)))
    }
}

/// A group's place in the world's list of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Group(pub u32);

/// What a particle is.
#[derive(Clone)]
pub(crate) struct Facts {
    pub id: Id,
    pub parent: Option<Id>,
    pub generation: u32,
    pub birth: Tick,
    pub body: Body,
    /// Its place in the world's cast.
    pub actor: usize,
    /// It is one of the objects that entered, and no debris.
    pub is_object: bool,
    pub mass: f64,
    /// Its scale before Scale over Life.
    pub scale: f64,
    /// From the axes of its faces to its own.
    pub alignment: DQuat,
    /// In the tick of its birth, turning it leaves its faces where they are.
    pub corrects_alignment: bool,
}

impl Facts {
    /// For `actor`, until [`Particles::give_role`].
    pub const NOT_CAST: usize = usize::MAX;
    /// A particle without a parent or a mass.
    pub fn new(id: Id, birth: Tick, body: Body, actor: usize) -> Self {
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

/// How a particle moves.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Motion {
    pub pose: Pose,
    /// The pose one tick ago.
    pub previous: Pose,
    pub velocity: DVec3,
    /// In radians a second, about the world's axes.
    pub spin: DVec3,
    /// What the forces add up to, for the step to the next tick.
    pub acceleration: DVec3,
    /// The acceleration of the step that led here.
    pub felt: DVec3,

    /// Something holds it still in the next step, unless the forces change.
    pub held: bool,
    /// An animation puts it in its place, and nothing stops it.
    pub is_driven: bool,
    /// Shape Collision makes its next step.
    pub is_rigid: bool,
}

/// What a floor remembers of a particle from tick to tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footing {
    /// The points of its body that bore it in the last tick.
    pub points: [Option<u32>; 4],
    /// For how many seconds it has been on the floor or just above it.
    pub time_down: f64,
    /// A pose that it has stayed near, and for how many seconds.
    pub calm: (Pose, f64),
    /// The height of the floor on which it sleeps.
    pub asleep_on: Option<f64>,
}

impl Motion {
    pub fn at(pose: Pose) -> Self {
        Self { pose, previous: pose, ..Self::default() }
    }

    /// Where it is after `seconds` from `previous`, at a mean `velocity` and `spin`.
    #[inline]
    pub fn reach(&self, velocity: DVec3, spin: DVec3, seconds: f64) -> Pose {
        let Pose { position, rotation, scale } = self.previous;
        let turned = || (DQuat::from_scaled_axis(spin * seconds) * rotation).normalize();
        Pose {
            position: position + velocity * seconds,
            rotation: if spin == DVec3::ZERO { rotation } else { turned() },
            scale,
        }
    }

    /// The velocity of a point that rides on it.
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.pose.position)
    }

    /// Takes the velocity and the spin that lead from one pose to another in `seconds`.
    pub fn keep_pace(&mut self, from: &Pose, to: &Pose, seconds: f64) {
        (self.velocity, self.spin) = ((to.position - from.position) / seconds, to.turn_since(from) / seconds);
    }

    /// Whether floors and deflectors move it themselves.
    pub fn is_loose(&self) -> bool {
        !self.is_driven && !self.is_rigid
    }

    #[inline]
    pub fn is_in_range(&self) -> bool {
        let farthest = flinders_mesh::Mesh::FARTHEST;
        // NaN in either fails this too.
        self.pose.position.length_squared() + self.pose.rotation.length_squared() <= farthest * farthest
    }

    /// One step. It is exact for a constant acceleration, so that flight does not depend on the tick rate.
    #[inline(always)]
    pub fn advance(&mut self, seconds: f64) {
        let acceleration = std::mem::take(&mut self.acceleration);
        let undisturbed =
            || acceleration == self.felt && self.velocity == DVec3::ZERO && self.spin == DVec3::ZERO;
        let is_held = self.held && undisturbed();
        (self.previous, self.felt, self.held) = (self.pose, acceleration, false);
        if !is_held && !self.is_rigid {
            self.pose.position += (self.velocity + acceleration * (seconds / 2.0)) * seconds;
            if self.spin != DVec3::ZERO {
                self.pose.rotation = self.reach(DVec3::ZERO, self.spin, seconds).rotation;
            }
            self.velocity += acceleration * seconds;
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Particles {
    pub facts: Vec<Facts>,
    pub motion: Vec<Motion>,
    /// Apart from the motion, so that flight does not carry it through the cache.
    footing: Vec<Footing>,
    pub group: Vec<Group>,
    /// The first tick in which it no longer exists.
    pub death: Vec<Tick>,
    /// The row of each ID, or `NONE`.
    rows: Vec<u32>,
    /// For each place in the cast, the row that it shows or `NONE`, and whether that is an object.
    pub roles: Vec<(u32, bool)>,
    pub group_names: Vec<Arc<str>>,
}

/// The least number of particles that is worth handing to another thread.
const BATCH: usize = 128;

impl Particles {
    pub fn len(&self) -> usize {
        self.facts.len()
    }

    pub fn group_named(&mut self, name: &str) -> Group {
        let known = self.group_names.iter().position(|known| **known == *name);
        Group(known.unwrap_or_else(|| {
            self.group_names.push(name.into());
            self.group_names.len() - 1
        }) as u32)
    }

    /// Whether each group has one of these names.
    pub fn groups_among(&self, names: &[String]) -> Vec<bool> {
        self.group_names.iter().map(|name| names.iter().any(|one| **one == **name)).collect()
    }

    /// How many IDs have been given out.
    pub fn id_count(&self) -> usize {
        self.rows.len()
    }

    /// Sets aside `count` IDs in a row, and returns the first.
    pub fn reserve(&mut self, count: usize) -> Id {
        let first = Id(self.rows.len() as u32);
        self.rows.resize(self.rows.len() + count, NONE);
        first
    }

    /// Adds a particle that lives for ever, and returns its row.
    pub fn add(&mut self, facts: Facts, motion: Motion, group: Group) -> usize {
        self.rows[facts.id.0 as usize] = self.len() as u32;
        let (row, actor) = (self.len(), facts.actor);
        self.facts.push(facts);
        self.motion.push(motion);
        self.footing.push(Footing::default());
        self.group.push(group);
        self.death.push(Tick::NEVER);
        if actor != Facts::NOT_CAST {
            self.give_role(row, actor);
        }
        row
    }

    /// Makes a particle that has no place in the cast the one that `actor` shows.
    pub fn give_role(&mut self, row: usize, actor: usize) {
        self.facts[row].actor = actor;
        self.roles.resize(self.roles.len().max(actor + 1), (NONE, false));
        self.roles[actor] = (row as u32, self.facts[row].is_object);
    }

    /// The row of a particle that is alive.
    pub fn row(&self, id: Id) -> Option<usize> {
        Some(self.rows[id.0 as usize]).filter(|&row| row != NONE).map(|row| row as usize)
    }

    /// Runs `change` on the particles in `rows`, which ascend, in parallel. It gets each one's place in `rows`.
    /// Returns what it gave, in order.
    pub fn update<T: Send>(
        &mut self,
        rows: &[u32],
        change: impl Fn(usize, &Facts, &mut Motion) -> Option<T> + Sync,
    ) -> Vec<T> {
        self.update_footing(rows, |at, facts, motion, _| change(at, facts, motion))
    }

    /// The same, with what a floor remembers.
    pub fn update_footing<T: Send>(
        &mut self,
        rows: &[u32],
        change: impl Fn(usize, &Facts, &mut Motion, &mut Footing) -> Option<T> + Sync,
    ) -> Vec<T> {
        let (facts, change) = (&self.facts, &change);
        let chunks = self.motion.par_chunks_mut(BATCH).zip(self.footing.par_chunks_mut(BATCH)).enumerate();
        let chunks = chunks.flat_map_iter(|(chunk, (motions, footings))| {
            let [from, to] =
                [chunk, chunk + 1].map(|chunk| rows.partition_point(|&row| (row as usize) < chunk * BATCH));
            (from..to).filter_map(move |at| {
                let row = rows[at] as usize;
                change(at, &facts[row], &mut motions[row % BATCH], &mut footings[row % BATCH])
            })
        });
        chunks.collect()
    }

    /// Removes the particles whose time has come. Returns a tick before which no other's will.
    pub fn bury(&mut self, now: Tick) -> Tick {
        fn keep<T>(column: &mut Vec<T>, alive: &[bool]) {
            let mut alive = alive.iter();
            column.retain(|_| alive.next() == Some(&true));
        }
        let next = self.death.iter().copied().min().unwrap_or(Tick::NEVER);
        if next > now {
            return next;
        }
        let alive: Vec<bool> = self.death.iter().map(|&death| death > now).collect();
        for facts in &self.facts {
            (self.rows[facts.id.0 as usize], self.roles[facts.actor].0) = (NONE, NONE);
        }
        keep(&mut self.facts, &alive);
        keep(&mut self.motion, &alive);
        keep(&mut self.footing, &alive);
        keep(&mut self.group, &alive);
        keep(&mut self.death, &alive);
        for (facts, row) in self.facts.iter().zip(0..) {
            (self.rows[facts.id.0 as usize], self.roles[facts.actor].0) = (row, row);
        }
        now
    }
}
