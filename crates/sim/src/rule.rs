//! What a rule is, and what it is given in each tick.

use flinders_mesh::Actor;
use flinders_value::{Random, Result};
use rayon::prelude::*;

use crate::input::{Input, Scope};
use crate::particles::Tick;
use crate::play::Surroundings;
use crate::stream::{Batch, Stream, Streams};
use crate::world::World;

/// When in a tick a rule runs. Particles move first; within a phase, rules run in their listed order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Corrects the move that was just made.
    Collide,
    /// Makes and changes particles.
    Act,
    /// Adds to the acceleration of the next move, so that it reaches the newborn wherever it is listed.
    Push,
}

/// Which picture of a frame is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// Only shapes that never change.
    Rigid,
    Still,
}

/// The settings and the state of one kind of rule. A clone of it is a checkpoint.
pub(crate) trait Behaviour: Send + Sync {
    fn phase(&self) -> Phase;

    /// Runs one tick, and returns a batch for each of its outputs.
    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>>;

    /// Changes how the particles look in a frame. Each living one's actor is already shown, at its pose.
    fn stage(&self, _actors: &mut [Actor], _view: View, _surroundings: &Surroundings) -> Result<()> {
        Ok(())
    }

    fn boxed_clone(&self) -> Box<dyn Behaviour>;
}

/// A rule with its settings. Each type in [`crate::rules`] converts into one.
pub struct Rule(pub(crate) Box<dyn Behaviour>);

impl Rule {
    pub(crate) fn new(behaviour: impl Behaviour + 'static) -> Self {
        Self(Box::new(behaviour))
    }
}

/// The particles that a rule runs on.
#[derive(Clone, Debug)]
pub enum Selector {
    Groups(Vec<String>),
    Stream(Stream),
}

/// A rule in its place in a simulation.
pub struct Entry {
    pub id: String,
    pub rule: Rule,
    pub particle: Option<Selector>,
    /// While false, the rule is suspended: for one particle, if it varies with them.
    pub on: Input,
}

/// What a rule is given in one tick.
pub(crate) struct Step<'a> {
    pub tick: Tick,
    pub time: f64,
    /// The length of a tick.
    pub seconds: f64,
    pub fps: f64,
    pub rule_id: &'a str,
    /// The particles that the rule runs on and is on for, ascending.
    pub rows: Vec<u32>,
    /// For a rule that takes no particles: whether it is on.
    pub on: bool,
    pub streams: &'a Streams,
    pub surroundings: &'a Surroundings,
}

impl Step<'_> {
    /// The scope of one particle, or of none.
    pub fn scope<'a>(&'a self, world: &'a World, row: Option<usize>) -> Scope<'a> {
        Scope { world, step: self, row, random: Random::new(0).named(self.rule_id) }
    }

    /// `read` for each of `rows`. If all `inputs` are uniform it is called once.
    pub fn each<T: Clone + Send>(
        &self,
        world: &World,
        inputs: &[&Input],
        read: impl Fn(&Scope) -> Result<T> + Sync,
    ) -> Result<PerRow<T>> {
        let common = self.scope(world, None);
        if inputs.iter().all(|input| input.is_uniform()) {
            return Ok(PerRow(vec![read(&common)?]));
        }
        let rows = self.rows.par_iter().with_min_len(256);
        let found: Vec<Result<T>> =
            rows.map(|&row| read(&Scope { row: Some(row as usize), ..common })).collect();
        found.into_iter().collect::<Result<_>>().map(PerRow)
    }

    /// Fills in `rows` and `on`.
    pub fn select(&mut self, entry: &Entry, world: &World) -> Result<()> {
        let particles = &world.particles;
        self.rows = match &entry.particle {
            None => {
                self.on = self.scope(world, None).switch(&entry.on)?;
                return Ok(());
            }
            Some(Selector::Groups(names)) => {
                let wanted: Vec<bool> = particles
                    .group_names
                    .iter()
                    .map(|name| names.iter().any(|one| **one == **name))
                    .collect();
                flinders_mesh::indices_where(particles.len(), |row| wanted[particles.group[row].0 as usize])
            }
            Some(Selector::Stream(stream)) => {
                let rows = self.streams.particles(*stream).iter().filter_map(|&id| particles.row(id));
                let mut rows: Vec<u32> = rows.map(|row| row as u32).collect();
                rows.sort_unstable();
                rows
            }
        };
        let on = self.each(world, &[&entry.on], |scope| scope.switch(&entry.on))?;
        let mut places = 0..;
        self.rows.retain(|_| places.next().is_some_and(|at| *on.get(at)));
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
