//! Helpers: rules that only give values, for other rules to be wired to.
//!
//! Their numeric outputs are formulas, which the reading rule evaluates for its own particle and time.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::math::angles;
use flinders_mesh::{Object, Pose};
use flinders_value::{Gradient, Random};
use glam::DVec3;

use crate::ids::Id;
use crate::ids::Tick;
use crate::input::Input;
use crate::placement::Placement;
use crate::rule::{Behaviour, Phase, Rule};
use crate::step::{Batch, Scope, Step};
use crate::variables::Variable;
use crate::world::World;

/// A rule that gives the same batches in every tick.
#[derive(Clone)]
struct FixedOutputs {
    batches: Vec<Batch>,
}

impl Behaviour for FixedOutputs {
    fn phase(&self) -> Phase {
        Phase::Values
    }

    fn tick(&mut self, _: &mut World, _: &Step) -> Result<Vec<Batch>> {
        Ok(self.batches.clone())
    }
}

/// Evaluates one output of a helper whose settings are `T`.
type Output<T> = fn(&T, &Scope) -> Result<DVec3>;

/// A helper with a formula for each of `outputs`, which are in the order of its declaration.
fn helper<T: Send + Sync + 'static>(settings: T, outputs: &[Output<T>]) -> Rule {
    let settings = Arc::new(settings);
    let mut batches = Vec::new();
    for &output in outputs {
        let settings = settings.clone();
        batches.push(Batch::formula(move |scope| output(&settings, scope)));
    }
    Rule::new(FixedOutputs { batches })
}

/// Passes one input on. The rules Bool, Number, Vector and Expression are all this.
pub struct Value {
    pub value: Input,
}

impl Value {
    fn value(&self, scope: &Scope) -> Result<DVec3> {
        scope.vector(&self.value)
    }
}

impl From<Value> for Rule {
    fn from(settings: Value) -> Self {
        helper(settings, &[Value::value])
    }
}

/// A clock that shows 0 at `start`, and runs `speed` times as fast as its reader's.
pub struct Time {
    pub start: Input,
    pub speed: Input,
}

impl Time {
    fn seconds(&self, scope: &Scope) -> Result<DVec3> {
        let elapsed = scope.time()? - scope.number(&self.start)?;
        Ok(DVec3::splat(elapsed * scope.number(&self.speed)?))
    }

    fn frames(&self, scope: &Scope) -> Result<DVec3> {
        Ok(self.seconds(scope)? * scope.step.fps)
    }
}

impl From<Time> for Rule {
    fn from(settings: Time) -> Self {
        helper(settings, &[Time::seconds, Time::frames])
    }
}

/// Looks the keys of `value` up by another value, in place of the time.
pub struct Curve {
    /// Without one, the keys go by the time after all.
    pub at: Option<Input>,
    pub value: Input,
}

impl Curve {
    fn value(&self, scope: &Scope) -> Result<DVec3> {
        match &self.at {
            Some(at) => scope.at(scope.number(at)?).vector(&self.value),
            None => scope.vector(&self.value),
        }
    }
}

impl From<Curve> for Rule {
    fn from(settings: Curve) -> Self {
        helper(settings, &[Curve::value])
    }
}

/// Gives each particle a random value between two bounds, and a random direction.
pub struct RandomValue {
    pub least: Input,
    pub most: Input,
    pub seed: Input,
    /// While false, a particle keeps its values for life.
    pub every_tick: Input,
}

impl RandomValue {
    /// The branches of random numbers that keep the two outputs independent.
    const VALUE_BRANCH: u64 = 0;
    const DIRECTION_BRANCH: u64 = 1;

    fn random(&self, scope: &Scope) -> Result<Random> {
        let tick = if scope.switch(&self.every_tick)? { scope.step.tick.0 / Tick::PARTS + 1 } else { 0 };
        let seed = scope.whole(&self.seed)? as u64;
        Ok(scope.draw("draw").with(seed).with(tick))
    }

    /// Uniform between the bounds. If either is a vector, each lane is drawn separately.
    fn value(&self, scope: &Scope) -> Result<DVec3> {
        let random = self.random(scope)?.with(Self::VALUE_BRANCH);
        let fractions = if self.least.is_vector() || self.most.is_vector() {
            DVec3::new(random.with(0).unit(), random.with(1).unit(), random.with(2).unit())
        } else {
            DVec3::splat(random.unit())
        };
        let least = scope.vector(&self.least)?;
        let most = scope.vector(&self.most)?;
        Ok(least + (most - least) * fractions)
    }

    fn direction(&self, scope: &Scope) -> Result<DVec3> {
        Ok(self.random(scope)?.with(Self::DIRECTION_BRANCH).direction())
    }
}

impl From<RandomValue> for Rule {
    fn from(settings: RandomValue) -> Self {
        helper(settings, &[RandomValue::value, RandomValue::direction])
    }
}

/// Gives the transform of an object in a file's scene, or of one that is placed by the rule alone.
pub struct Node {
    /// Without one, the placement is applied to an object at the origin.
    pub object: Option<Object>,
    pub placement: Placement,
}

impl Node {
    fn pose_at(&self, time: f64, scope: &Scope) -> Result<Pose> {
        let animated = match &self.object {
            Some(object) => Pose::under(&object.matrix(time), DVec3::ZERO),
            None => Pose::default(),
        };
        self.placement.applied_to(animated, &scope.at(time))
    }

    fn position(&self, scope: &Scope) -> Result<DVec3> {
        Ok(self.pose_at(scope.time()?, scope)?.position)
    }

    fn rotation(&self, scope: &Scope) -> Result<DVec3> {
        Ok(angles(self.pose_at(scope.time()?, scope)?.rotation))
    }

    /// A forward difference over one tick.
    fn velocity(&self, scope: &Scope) -> Result<DVec3> {
        let time = scope.time()?;
        let seconds = scope.step.seconds;
        let next = self.pose_at(time + seconds, scope)?;
        let current = self.pose_at(time, scope)?;
        Ok((next.position - current.position) / seconds)
    }

    /// The way in which it faces, which is along its −Z axis.
    fn direction(&self, scope: &Scope) -> Result<DVec3> {
        Ok(self.pose_at(scope.time()?, scope)?.rotation * DVec3::NEG_Z)
    }
}

impl From<Node> for Rule {
    fn from(settings: Node) -> Self {
        helper(settings, &[Node::position, Node::rotation, Node::velocity, Node::direction])
    }
}

/// Its two outputs are a gradient, and the level that the gradient has `at` one position.
pub struct SharedGradient {
    pub gradient: Gradient,
    pub at: Input,
}

impl From<SharedGradient> for Rule {
    fn from(SharedGradient { gradient, at }: SharedGradient) -> Self {
        let whole = Batch::Gradient(gradient.clone());
        let level = Batch::formula(move |scope| Ok(DVec3::splat(gradient.at(scope.number(&at)?))));
        Self::new(FixedOutputs { batches: vec![whole, level] })
    }
}

/// Gives the variables of the particle that a value is wanted for. If the rule has particles of its own, it gives
/// those of the oldest of them instead.
pub struct ParticleData {
    /// The name of the variable that each output gives.
    pub outputs: Vec<&'static str>,
    /// While true, it gives the variables of that particle's parent.
    pub of_parent: Input,
}

impl From<ParticleData> for Rule {
    fn from(settings: ParticleData) -> Self {
        Self::new(ParticleDataRule {
            variables: settings.outputs.into_iter().map(Variable::named).collect(),
            of_parent: Arc::new(settings.of_parent),
        })
    }
}

#[derive(Clone)]
struct ParticleDataRule {
    /// One for each output. An output whose name is no variable gives 0.
    variables: Vec<Option<&'static Variable>>,
    of_parent: Arc<Input>,
}

/// The particle that Particle Data reads.
#[derive(Clone, Copy)]
enum Subject {
    /// The one that the reading rule wants a value for.
    Reader,
    /// The oldest of the rule's own particles, unless it has none in this tick.
    Oldest(Option<Id>),
}

impl Subject {
    /// The row of the particle or of its parent, if that is alive.
    fn row(self, of_parent: &Input, scope: &Scope) -> Result<Option<usize>> {
        let particles = &scope.world.particles;
        let row = match self {
            Self::Reader => scope.row,
            Self::Oldest(id) => id.and_then(|id| particles.row(id)),
        };
        if !scope.switch(of_parent)? {
            return Ok(row);
        }
        let parent = row.and_then(|row| particles.info[row].parent);
        Ok(parent.and_then(|parent| particles.row(parent)))
    }
}

impl Behaviour for ParticleDataRule {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let subject = if step.controls().particle.is_some() {
            // Rows are in the order of birth.
            Subject::Oldest(step.rows.first().map(|&row| world.particles.info[row as usize].id))
        } else {
            Subject::Reader
        };
        let mut batches = Vec::with_capacity(self.variables.len());
        for &variable in &self.variables {
            let of_parent = self.of_parent.clone();
            batches.push(Batch::formula(move |scope| {
                let Some(variable) = variable else { return Ok(DVec3::ZERO) };
                let scope = Scope { row: subject.row(&of_parent, scope)?, ..*scope };
                // No output reads the clock, so any time will do.
                Ok(scope.variable(variable, 0.0))
            }));
        }
        Ok(batches)
    }
}
