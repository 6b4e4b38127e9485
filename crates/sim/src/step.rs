//! What a rule is given in a tick, and what it gives back.
//!
//! A [`Step`] holds the other rules' outputs, an output can be a formula of a [`Scope`], and a scope is a step seen
//! from one particle. So these types are declared together. Their methods are in `rows`, `scope` and `stream`.

use std::sync::Arc;

use flinders_geom::mask::Mask;
use flinders_job::{Context, Result};
use flinders_mesh::Light;
use flinders_value::{Gradient, Random};
use glam::DVec3;

use crate::controls::Controls;
use crate::ids::{Id, RuleId, Tick};
use crate::input::Input;
use crate::world::World;

/// One rule's turn in one tick.
pub(crate) struct Step<'a> {
    pub tick: Tick,
    pub time: f64,
    /// The tick before this one.
    pub last_tick: Tick,
    /// The time since that.
    pub seconds: f64,
    /// The length of a tick that is not subdivided.
    pub whole_seconds: f64,
    pub fps: f64,
    /// The rule that is running.
    pub rule: RuleId,
    /// Those of every rule.
    pub all_controls: &'a [Controls],
    /// The rule's particles that it is on for, ascending.
    pub rows: Vec<u32>,
    /// Its other particles, ascending.
    pub idle: Vec<u32>,
    /// For a rule that takes no particles: whether it is on.
    pub on: bool,
    pub streams: &'a Streams,
    pub context: &'a Context,
}

/// The time at which curves and the variable `time` are read.
#[derive(Clone, Copy)]
pub(crate) enum Clock<'a> {
    /// A time in seconds.
    At(f64),
    /// The rule's `time` input, which is itself read at the simulation's time.
    Set(&'a Input),
}

/// Everything that the value of an input can depend on.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub world: &'a World,
    pub step: &'a Step<'a>,
    /// The row of the particle that values are wanted for, if there is one.
    pub row: Option<usize>,
    /// The root of the rule's random numbers.
    pub random: Random,
    pub clock: Clock<'a>,
}

/// An output that is evaluated lazily, for the particle and the time of the rule that reads it. So it has a value
/// even for a particle that was born after the output's own rule ran.
pub(crate) type Formula = Arc<dyn Fn(&Scope) -> Result<DVec3> + Send + Sync>;

/// What a rule left on one output when it last ran.
#[derive(Clone)]
pub(crate) enum Batch {
    Particles(Vec<Id>),
    Values {
        /// The values of some particles, by ascending ID.
        each: Arc<Vec<(Id, DVec3)>>,
        /// The value of every other particle.
        otherwise: DVec3,
    },
    Formula(Formula),
    Lights(Vec<Light>),
    Mask(Mask),
    Gradient(Gradient),
}

impl Batch {
    pub fn formula(formula: impl Fn(&Scope) -> Result<DVec3> + Send + Sync + 'static) -> Self {
        Self::Formula(Arc::new(formula))
    }
}

/// The latest batches, by rule and then by output. An output whose rule has not run yet reads as empty, or as 0.
#[derive(Clone, Default)]
pub(crate) struct Streams {
    pub by_rule: Vec<Vec<Batch>>,
}
