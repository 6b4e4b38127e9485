//! What a rule is, and what it is given in each tick.

use flinders_job::{Context, Result};
use flinders_mesh::Actor;
use flinders_value::Random;
use rayon::prelude::*;

use crate::coast::Need;
use crate::input::Input;
use crate::particles::Tick;
use crate::play::Simulation;
use crate::scope::{Clock, Scope};
use crate::stream::{Batch, Stream, Streams};
use crate::world::World;

/// When in a tick a rule runs. Particles move first. Within a phase, rules run in their listed order, but each
/// after those that it is wired to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Offers values to other rules.
    Offer,
    /// Puts animated objects in their places.
    Drive,
    /// Moves particles along with others.
    Carry,
    /// Corrects the move that was just made.
    Collide,
    /// Moves rigid bodies.
    Solve,
    /// Breaks bonds.
    Yield,
    /// Makes and changes particles.
    Act,
    /// Prepares the next move, so that it reaches the newborn wherever it is listed.
    Push,
}

/// Which picture of a frame is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// Only shapes that never change.
    Rigid,
    Still,
}

/// What a rule is given to show a frame.
pub(crate) struct Stage<'a> {
    pub world: &'a World,
    /// The rule's place among the entries.
    pub place: usize,
    pub view: View,
}

/// The settings and the state of one kind of rule. A clone of it is a checkpoint.
pub(crate) trait Behaviour: Cloned + Send + Sync {
    fn phase(&self) -> Phase;

    /// Runs one tick, and returns a batch for each of its outputs.
    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>>;

    /// What it would need in this tick, for which no rows have been chosen yet.
    fn need(&self, _world: &World, _step: &Step) -> Need {
        Need::Present
    }

    /// An earlier phase in which it moves the particles that it has taken charge of.
    fn steering(&self) -> Option<Phase> {
        None
    }

    /// Runs in that phase, with no rows.
    fn steer(&mut self, _world: &mut World, _step: &Step) -> Result<()> {
        Ok(())
    }

    /// Changes how the particles look in a frame. Each living one's actor is already shown, at its pose.
    fn stage(&self, _actors: &mut [Actor], _stage: &Stage) -> Result<()> {
        Ok(())
    }
}

pub(crate) trait Cloned {
    fn cloned(&self) -> Rule;
}

impl<T: Behaviour + Clone + 'static> Cloned for T {
    fn cloned(&self) -> Rule {
        Rule::new(self.clone())
    }
}

/// A rule with its settings. Each type in [`crate::rules`] converts into one.
pub struct Rule(pub(crate) Box<dyn Behaviour>);

impl Rule {
    pub(crate) fn new(behaviour: impl Behaviour + 'static) -> Self {
        Self(Box::new(behaviour))
    }
}

impl Clone for Rule {
    fn clone(&self) -> Self {
        self.0.cloned()
    }
}

/// Some particles.
#[derive(Clone, Debug)]
pub enum Selector {
    Groups(Vec<String>),
    Stream(Stream),
}

/// A rule in its place in a simulation.
pub struct Entry {
    pub id: String,
    pub rule: Rule,
    /// Its turn within its phase.
    pub turn: usize,
    pub particle: Option<Selector>,
    /// While false, the rule is suspended: for one particle, if it varies with them.
    pub on: Option<Input>,
    /// Replaces the clock for the rule's values.
    pub time: Option<Input>,
    /// The outputs that are wired to anything.
    pub wired: Vec<usize>,
}

/// What a rule is given in one tick.
pub(crate) struct Step<'a> {
    pub tick: Tick,
    pub time: f64,
    /// The length of a tick.
    pub seconds: f64,
    pub fps: f64,
    pub entries: &'a [Entry],
    /// The rule's place among the entries.
    pub place: usize,
    /// The particles that the rule runs on, ascending: those that it is on for, and the others.
    pub rows: Vec<u32>,
    pub idle: Vec<u32>,
    /// For a rule that takes no particles: whether it is on.
    pub on: bool,
    pub streams: &'a Streams,
    pub context: &'a Context,
}

impl<'a> Step<'a> {
    /// With no rows yet.
    pub fn new(simulation: &'a Simulation, tick: Tick, place: usize, streams: &'a Streams) -> Self {
        let Simulation { entries, timeline, rate, context, .. } = simulation;
        let (time, seconds, (rows, idle)) = (simulation.time_of(tick), 1.0 / rate, Default::default());
        Self {
            tick,
            time,
            seconds,
            fps: timeline.fps,
            entries,
            place,
            rows,
            idle,
            on: true,
            streams,
            context,
        }
    }
}

impl Step<'_> {
    pub fn entry(&self) -> &Entry {
        &self.entries[self.place]
    }

    /// The root of the rule's random numbers.
    pub fn random(&self, seed: usize) -> Random {
        Random::new(seed as u64).named(&self.entry().id)
    }

    /// The scope of one particle, or of none.
    pub fn scope<'a>(&'a self, world: &'a World, row: Option<usize>) -> Scope<'a> {
        let clock = self.entry().time.as_ref().map_or(Clock::At(self.time), Clock::Set);
        Scope { world, step: self, row, random: self.random(0), clock }
    }

    fn are_uniform<'i>(&self, inputs: impl IntoIterator<Item = &'i Input>) -> bool {
        let has_one_clock = self.entry().time.as_ref().is_none_or(Input::is_uniform);
        inputs.into_iter().all(|input| input.is_constant() || (has_one_clock && input.is_uniform()))
    }

    /// Whether the rule takes each group, if it is always on, and its `inputs` depend on nothing but the time.
    pub fn steady_groups(&self, world: &World, inputs: &[Input]) -> Option<Vec<bool>> {
        let Entry { particle: Some(Selector::Groups(names)), on, time: None, .. } = self.entry() else {
            return None;
        };
        let is_on =
            on.iter().all(Input::is_constant) && self.is_on(&self.scope(world, None)).unwrap_or(false);
        (is_on && inputs.iter().all(Input::is_uniform)).then(|| world.particles.groups_among(names))
    }

    /// `read` for each of `rows`. If all `inputs` are uniform it is called once.
    pub fn each<'i, T: Send>(
        &self,
        world: &World,
        inputs: impl IntoIterator<Item = &'i Input>,
        read: impl Fn(&Scope) -> Result<T> + Sync,
    ) -> Result<PerRow<T>> {
        if self.are_uniform(inputs) {
            return Ok(PerRow(vec![read(&self.scope(world, None))?]));
        }
        self.map(world, &self.rows, read).map(PerRow)
    }

    /// `read` for each of some `rows`, in parallel. An error is that of the first to fail.
    pub fn map<T: Send>(
        &self,
        world: &World,
        rows: &[u32],
        read: impl Fn(&Scope) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let common = self.scope(world, None);
        let found: Vec<Result<T>> =
            rows.par_iter().with_min_len(256).map(|&row| read(&common.of(row as usize))).collect();
        found.into_iter().collect()
    }

    /// The rows of some particles, ascending.
    pub fn rows_of(&self, selector: &Selector, world: &World) -> Vec<u32> {
        let particles = &world.particles;
        match selector {
            Selector::Groups(names) => {
                let wanted = particles.groups_among(names);
                flinders_mesh::indices_where(particles.len(), |row| wanted[particles.group[row].0 as usize])
            }
            Selector::Stream(stream) => {
                let rows = self.streams.particles(*stream).iter().filter_map(|&id| particles.row(id));
                let mut rows: Vec<u32> = rows.map(|row| row as u32).collect();
                rows.sort_unstable();
                rows.dedup();
                rows
            }
        }
    }

    pub fn is_on(&self, scope: &Scope) -> Result<bool> {
        Ok(scope.optional(&self.entry().on, Scope::switch)?.unwrap_or(true))
    }

    /// Fills in `rows`, `idle` and `on`.
    pub fn select(&mut self, world: &World) -> Result<()> {
        let entry = &self.entries[self.place];
        let Some(selector) = &entry.particle else {
            self.on = self.is_on(&self.scope(world, None))?;
            return Ok(());
        };
        self.rows = self.rows_of(selector, world);
        if !self.rows.is_empty() {
            let (on, mut places) = (self.each(world, &entry.on, |scope| self.is_on(scope))?, 0..);
            if on.0 == [true] {
                return Ok(());
            }
            self.idle = self.rows.extract_if(.., |_| places.next().is_some_and(|at| !*on.get(at))).collect();
        }
        Ok(())
    }
}

/// A value for each of a step's rows, or one for all.
pub(crate) struct PerRow<T>(Vec<T>);

impl<T> PerRow<T> {
    /// The value for the row at this place in the step's list.
    pub fn get(&self, at: usize) -> &T {
        &self.0[at.min(self.0.len() - 1)]
    }
}
