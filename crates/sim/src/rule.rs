//! What a rule is: when in a tick it runs, and what the simulation asks of it.

use dyn_clone::DynClone;
use flinders_job::{Context, Result};
use flinders_mesh::Actor;

use crate::deferred::Need;
use crate::step::{Batch, Step};
use crate::world::World;

/// When in a tick a rule runs. Particles move first. Within a phase, rules run in their listed order, but each
/// after those that it is wired to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Helpers offer values to other rules.
    Values,
    /// Animated objects are put in their places.
    Animation,
    /// Particles that track a source are moved along with it.
    Tracking,
    /// Floors and deflectors correct the move that was just made.
    Collision,
    /// The solver moves the rigid bodies.
    RigidBodies,
    /// Hits break bonds.
    Damage,
    /// Particles are made and changed.
    Actions,
    /// What has broken off flies apart.
    Scatter,
    /// The next move is prepared. It comes late, so that a force reaches the newborn wherever it is listed.
    Forces,
    /// New structures are weighed, now that gravity is known.
    Weighing,
    /// Structures are hit on purpose.
    Staging,
}

/// Which picture of a frame is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// Only shapes that never change, for formats that animate.
    Rigid,
    /// The exact scene, in which what remains of a source is one shell.
    Still,
}

/// What a rule is given to pose its actors for a frame.
pub(crate) struct Posing<'a> {
    pub world: &'a World,
    pub view: View,
    /// That of the frame, in simulated seconds.
    pub time: f64,
    pub context: &'a Context,
}

/// The settings and the state of one kind of rule. A clone of it is a checkpoint.
pub(crate) trait Behaviour: DynClone + Send + Sync {
    fn phase(&self) -> Phase;

    /// Runs one tick, and returns a batch for each of its outputs.
    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>>;

    /// What it would need in this tick, for which no rows have been chosen yet.
    fn need(&self, _world: &World, _step: &Step) -> Need {
        Need::CurrentParticles
    }

    /// An earlier phase in which it also runs, on the particles that it has taken charge of.
    fn early_phase(&self) -> Option<Phase> {
        None
    }

    /// Runs in that phase, with no rows.
    fn early_tick(&mut self, _world: &mut World, _step: &Step) -> Result<()> {
        Ok(())
    }

    /// Later phases in which it also runs.
    fn late_phases(&self) -> &'static [Phase] {
        &[]
    }

    /// Runs in one of those, with its rows.
    fn late_tick(&mut self, _phase: Phase, _world: &mut World, _step: &Step) -> Result<()> {
        Ok(())
    }

    /// Whether it runs on all that is free to move, if it is given no particles.
    fn takes_all_by_default(&self) -> bool {
        false
    }

    /// Changes how the particles look in a frame. Each living one's actor is already shown, at its pose.
    fn pose_actors(&self, _actors: &mut [Actor], _posing: &Posing) -> Result<()> {
        Ok(())
    }
}

dyn_clone::clone_trait_object!(Behaviour);

/// A rule with its settings. Each type in [`crate::rules`] converts into one.
#[derive(Clone)]
pub struct Rule {
    pub(crate) behaviour: Box<dyn Behaviour>,
    /// Rules that do a part of its work.
    pub(crate) companions: Vec<Rule>,
}

impl Rule {
    pub(crate) fn new(behaviour: impl Behaviour + 'static) -> Self {
        Self { behaviour: Box::new(behaviour), companions: Vec::new() }
    }
}
