//! Helpers that give numbers. Each output is a formula, worked out for the particle and the time of its reader.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::math::angles;
use flinders_mesh::{Object, Pose};
use flinders_value::Gradient;
use glam::DVec3;

use crate::rule::{Behaviour, Phase, Step};
use crate::scope::Scope;
use crate::stream::Batch;
use crate::variables::VARIABLES;
use crate::world::World;
use crate::{Input, Placement, Rule};

/// A rule whose batches are the same in every tick.
#[derive(Clone)]
struct Offer(Vec<Batch>);

impl Behaviour for Offer {
    fn phase(&self) -> Phase {
        Phase::Offer
    }

    fn tick(&mut self, _: &mut World, _: &Step) -> Result<Vec<Batch>> {
        Ok(self.0.clone())
    }
}

fn formula(formula: impl Fn(usize, &Scope) -> Result<DVec3> + Send + Sync + 'static) -> Rule {
    Rule::new(Offer(vec![Batch::Formula(Arc::new(formula))]))
}

/// Bool, Number, Vector and Expression.
pub struct Value(pub Input);

impl From<Value> for Rule {
    fn from(Value(value): Value) -> Self {
        formula(move |_, scope| scope.vector(&value))
    }
}

/// Its outputs are the time since `start`, at `speed`: in seconds, and in frames.
pub struct Time {
    pub start: Input,
    pub speed: Input,
}

impl From<Time> for Rule {
    fn from(Time { start, speed }: Time) -> Self {
        formula(move |output, scope| {
            let time = (scope.time()? - scope.number(&start)?) * scope.number(&speed)?;
            Ok(DVec3::splat(if output == 0 { time } else { time * scope.step.fps }))
        })
    }
}

/// A value whose keys go by another value instead of by the time.
pub struct Curve {
    pub at: Option<Input>,
    pub value: Input,
}

impl From<Curve> for Rule {
    fn from(Curve { at, value }: Curve) -> Self {
        formula(move |_, scope| {
            scope.optional(&at, Scope::number)?.map_or(*scope, |at| scope.at(at)).vector(&value)
        })
    }
}

/// Its outputs are a number or a vector between two, and a direction.
pub struct Draw {
    pub least: Input,
    pub most: Input,
    pub seed: Input,
    /// Draw anew in each tick.
    pub every_tick: Input,
}

impl From<Draw> for Rule {
    fn from(Draw { least, most, seed, every_tick }: Draw) -> Self {
        formula(move |output, scope| {
            let tick = if scope.switch(&every_tick)? { scope.step.tick.0 + 1 } else { 0 };
            let random = scope.draw("draw").with(scope.whole(&seed)? as u64).with(tick).with(output as u64);
            let shares = match least.is_vector() || most.is_vector() {
                _ if output == 1 => return Ok(random.direction()),
                true => DVec3::from_array([0, 1, 2].map(|lane| random.with(lane).unit())),
                false => DVec3::splat(random.unit()),
            };
            let from = scope.vector(&least)?;
            Ok(from + (scope.vector(&most)? - from) * shares)
        })
    }
}

/// Its outputs are an object's position, rotation, velocity, and the way it faces: its −Z axis.
pub struct Node {
    /// Without one, it stands at the origin.
    pub object: Option<Object>,
    pub placement: Placement,
}

impl From<Node> for Rule {
    fn from(Node { object, placement }: Node) -> Self {
        formula(move |output, scope| {
            let pose = |time: f64| {
                let own = object
                    .as_ref()
                    .map_or(Pose::default(), |object| Pose::under(&object.matrix(time), DVec3::ZERO));
                placement.over(own, &scope.at(time))
            };
            let (time, seconds) = (scope.time()?, scope.step.seconds);
            Ok(match output {
                0 => pose(time)?.position,
                1 => angles(pose(time)?.rotation),
                2 => (pose(time + seconds)?.position - pose(time)?.position) / seconds,
                _ => pose(time)?.rotation * DVec3::NEG_Z,
            })
        })
    }
}

/// Its outputs are a gradient, and its level `at` a place.
pub struct Ramp {
    pub gradient: Gradient,
    pub at: Input,
}

impl From<Ramp> for Rule {
    fn from(Ramp { gradient, at }: Ramp) -> Self {
        let whole = Batch::Gradient(gradient.clone());
        let level = move |_, scope: &Scope| Ok(DVec3::splat(gradient.at(scope.number(&at)?)));
        Self::new(Offer(vec![whole, Batch::Formula(Arc::new(level))]))
    }
}

/// Reads the particle that a value is wanted for, or its parent. If the rule has particles of its own, it reads
/// the oldest of those instead.
#[derive(Clone)]
pub struct ParticleData {
    /// The variable of each output.
    pub outputs: Vec<&'static str>,
    pub of_parent: Input,
}

impl From<ParticleData> for Rule {
    fn from(settings: ParticleData) -> Self {
        Self::new(settings)
    }
}

impl Behaviour for ParticleData {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let oldest = step.rows.first().map(|&row| world.particles.facts[row as usize].id);
        let (own, of_parent) = (step.entry().particle.as_ref().map(|_| oldest), self.of_parent.clone());
        let variable =
            |name: &&str| VARIABLES.iter().position(|variable| variable.name == *name).unwrap_or(0);
        let variables: Vec<usize> = self.outputs.iter().map(variable).collect();
        Ok(vec![Batch::Formula(Arc::new(move |output, scope| {
            let particles = &scope.world.particles;
            let mut row = own.map_or(scope.row, |oldest| particles.row(oldest?));
            if scope.switch(&of_parent)? {
                row = row.and_then(|row| particles.row(particles.facts[row].parent?));
            }
            Ok(Scope { row, ..*scope }.variable(variables[output], 0.0))
        }))])
    }
}
