//! Forces. Each gives an acceleration, which is the same whatever a particle's mass.
//!
//! A force evaluates its inputs into a field: a function from a particle's motion to its acceleration. The fields of
//! all forces add up in `Motion::acceleration`, which the next tick integrates.

use std::sync::Arc;

use flinders_geom::noise::swirl;
use flinders_job::Result;
use glam::DVec3;

use super::stop::StopFlag;
use crate::deferred::Need;
use crate::input::Input;
use crate::motion::Motion;
use crate::rule::{Behaviour, Phase, Rule};
use crate::step::{Batch, Scope, Step};
use crate::world::World;

/// Gives the acceleration of a particle. It may also change the particle's spin, which has no acceleration.
trait Field: Fn(&mut Motion) -> DVec3 + Send + Sync + 'static {}

impl<F: Fn(&mut Motion) -> DVec3 + Send + Sync + 'static> Field for F {}

/// The part in which the forces differ.
trait Force: Clone + Send + Sync + 'static {
    /// Every input that `field` reads. If none varies between particles, one field serves them all.
    fn inputs(&self) -> Vec<&Input>;

    /// The field for the particle and the tick of `scope`.
    fn field(&self, scope: &Scope) -> Result<impl Field + use<Self>>;

    /// Whether structures bear it as their weight, even while they stand still.
    fn is_gravity(&self) -> bool {
        false
    }
}

/// Applies a [`Force`] in each tick.
#[derive(Clone)]
struct ForceRule<F> {
    force: F,
    inputs: Arc<[Input]>,
}

impl<F: Force> ForceRule<F> {
    fn rule(force: F) -> Rule {
        let inputs = force.inputs().into_iter().cloned().collect();
        Rule::new(Self { force, inputs })
    }
}

impl<F: Force> Behaviour for ForceRule<F> {
    fn phase(&self) -> Phase {
        Phase::Forces
    }

    fn takes_all_by_default(&self) -> bool {
        true
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let is_uniform = || self.inputs.iter().chain(&step.controls().on).all(Input::is_uniform);
        if self.force.is_gravity() && is_uniform() {
            let scope = step.scope(world, None);
            let gravity = if step.is_on(&scope)? {
                self.force.field(&scope)?(&mut Motion::default())
            } else {
                DVec3::ZERO
            };
            world.gravities.insert(step.rule, gravity);
        }
        let fields = step.each(world, self.inputs.iter(), |scope| self.force.field(scope))?;
        let stop = StopFlag::new(step.context);
        world.particles.update(&step.rows, |index, _, motion| {
            if !stop.is_raised_at(index) {
                accelerate(motion, fields.get(index));
            }
            None::<()>
        });
        stop.finish()?;
        Ok(Vec::new())
    }

    /// One field for whole groups needs nothing of a particle but its own motion, so it can be applied later.
    fn need(&self, world: &World, step: &Step) -> Need {
        let Some(acts_on_group) = step.steady_groups(world, &self.inputs) else {
            return Need::CurrentParticles;
        };
        // An input that fails is left to `tick`, which reports the error.
        let Ok(field) = self.force.field(&step.scope(world, None)) else { return Need::CurrentParticles };
        Need::Deferred(Arc::new(move |motions, groups| {
            for (motion, group) in motions.iter_mut().zip(groups) {
                if acts_on_group[group.0 as usize] {
                    accelerate(motion, &field);
                }
            }
        }))
    }
}

#[inline]
fn accelerate(motion: &mut Motion, field: &impl Field) {
    let acceleration = field(motion);
    motion.acceleration += acceleration;
}

/// The fraction of a velocity that is lost in `seconds`, if it decays at `rate` a second.
///
/// This is the trapezoidal rule for exponential decay. It is capped at 1, so that no rate reverses the velocity.
fn decay(rate: f64, seconds: f64) -> f64 {
    let half = (rate * seconds / 2.0).min(1.0);
    2.0 * half / (1.0 + half)
}

/// 1 at a `distance` of 0, falling linearly to 0 at `radius`.
fn linear_falloff(distance: f64, radius: f64) -> f64 {
    (1.0 - distance / radius).max(0.0)
}

/// The same acceleration everywhere.
#[derive(Clone)]
pub struct Gravity {
    pub strength: Input,
    pub direction: Input,
}

impl Force for Gravity {
    fn inputs(&self) -> Vec<&Input> {
        vec![&self.strength, &self.direction]
    }

    fn field(&self, scope: &Scope) -> Result<impl Field + use<>> {
        // A scale model falls as slowly as what it stands for.
        let strength = scope.number(&self.strength)? / scope.world.true_scale();
        let acceleration = scope.vector(&self.direction)?.normalize_or_zero() * strength;
        Ok(move |_: &mut Motion| acceleration)
    }

    fn is_gravity(&self) -> bool {
        true
    }
}

impl From<Gravity> for Rule {
    fn from(settings: Gravity) -> Self {
        ForceRule::rule(settings)
    }
}

/// Linear drag towards the velocity of the air.
#[derive(Clone)]
pub struct Wind {
    pub velocity: Input,
    /// The rate at which the difference from the air's velocity decays.
    pub grip: Input,
}

impl Force for Wind {
    fn inputs(&self) -> Vec<&Input> {
        vec![&self.velocity, &self.grip]
    }

    fn field(&self, scope: &Scope) -> Result<impl Field + use<>> {
        let seconds = scope.step.seconds;
        let air_velocity = scope.vector(&self.velocity)?;
        let rate = decay(scope.number(&self.grip)?, seconds) / seconds;
        Ok(move |motion: &mut Motion| (air_velocity - motion.velocity) * rate)
    }
}

impl From<Wind> for Rule {
    fn from(settings: Wind) -> Self {
        ForceRule::rule(settings)
    }
}

/// Linear drag in still air.
#[derive(Clone)]
pub struct Drag {
    /// The rate at which the velocity decays.
    pub strength: Input,
    /// The rate at which the spin decays.
    pub spin: Input,
}

impl Force for Drag {
    fn inputs(&self) -> Vec<&Input> {
        vec![&self.strength, &self.spin]
    }

    fn field(&self, scope: &Scope) -> Result<impl Field + use<>> {
        let seconds = scope.step.seconds;
        let rate = decay(scope.number(&self.strength)?, seconds) / seconds;
        let spin_kept = 1.0 - decay(scope.number(&self.spin)?, seconds);
        Ok(move |motion: &mut Motion| {
            motion.spin *= spin_kept;
            -motion.velocity * rate
        })
    }
}

impl From<Drag> for Rule {
    fn from(settings: Drag) -> Self {
        ForceRule::rule(settings)
    }
}

/// Eddies of noise that change over time.
#[derive(Clone)]
pub struct Turbulence {
    pub strength: Input,
    /// The size of an eddy.
    pub size: Input,
    /// The time in which the eddies change.
    pub period: Input,
    pub seed: Input,
}

impl Force for Turbulence {
    fn inputs(&self) -> Vec<&Input> {
        vec![&self.strength, &self.size, &self.period, &self.seed]
    }

    fn field(&self, scope: &Scope) -> Result<impl Field + use<>> {
        let strength = scope.number(&self.strength)?;
        let size = scope.number(&self.size)?;
        let phase = scope.step.time / scope.number(&self.period)?;
        let random = scope.random.with(scope.number(&self.seed)? as u64);
        Ok(move |motion: &mut Motion| swirl(random, motion.pose.position / size, phase) * strength)
    }
}

impl From<Turbulence> for Rule {
    fn from(settings: Turbulence) -> Self {
        ForceRule::rule(settings)
    }
}

/// Air that turns about an axis.
#[derive(Clone)]
pub struct Vortex {
    /// A point on the axis.
    pub centre: Input,
    pub axis: Input,
    /// The speed of the air round the axis.
    pub speed: Input,
    /// The rate at which the difference from the air's velocity decays.
    pub grip: Input,
    /// The acceleration towards the axis.
    pub pull: Input,
    /// The acceleration along the axis.
    pub lift: Input,
    /// The distance from the axis at which it has faded out.
    pub radius: Input,
}

impl Force for Vortex {
    fn inputs(&self) -> Vec<&Input> {
        vec![&self.centre, &self.axis, &self.speed, &self.grip, &self.pull, &self.lift, &self.radius]
    }

    fn field(&self, scope: &Scope) -> Result<impl Field + use<>> {
        let seconds = scope.step.seconds;
        let centre = scope.vector(&self.centre)?;
        let axis = scope.vector(&self.axis)?.normalize_or(DVec3::Y);
        let speed = scope.number(&self.speed)?;
        let decayed = decay(scope.number(&self.grip)?, seconds);
        let pull = scope.number(&self.pull)?;
        let lift = scope.number(&self.lift)?;
        let radius = scope.number(&self.radius)?;
        Ok(move |motion: &mut Motion| {
            let from_axis = (motion.pose.position - centre).reject_from_normalized(axis);
            let outward = from_axis.normalize_or_zero();
            let air_velocity = axis.cross(outward) * speed;
            let velocity_across_axis = motion.velocity.reject_from_normalized(axis);
            let drag = (air_velocity - velocity_across_axis) * decayed / seconds;
            (drag - outward * pull + axis * lift) * linear_falloff(from_axis.length(), radius)
        })
    }
}

impl From<Vortex> for Rule {
    fn from(settings: Vortex) -> Self {
        ForceRule::rule(settings)
    }
}

/// A short push away from a point.
#[derive(Clone)]
pub struct Blast {
    pub centre: Input,
    /// The speed that a particle at the centre gains over the whole push.
    pub speed: Input,
    /// The distance at which it has faded out.
    pub radius: Input,
    /// The time at which it starts.
    pub at: Input,
    pub duration: Input,
}

impl Force for Blast {
    fn inputs(&self) -> Vec<&Input> {
        vec![&self.centre, &self.speed, &self.radius, &self.at, &self.duration]
    }

    fn field(&self, scope: &Scope) -> Result<impl Field + use<>> {
        let now = scope.step.time;
        let seconds = scope.step.seconds;
        let centre = scope.vector(&self.centre)?;
        let speed = scope.number(&self.speed)?;
        let radius = scope.number(&self.radius)?;
        let start = scope.number(&self.at)?;
        let duration = scope.number(&self.duration)?.max(seconds);
        // Each tick gives the fraction of the push that falls within it, so the sum is the same at any tick rate.
        let progress = |time: f64| ((time - start) / duration).clamp(0.0, 1.0);
        let fraction = progress(now + seconds) - progress(now);
        Ok(move |motion: &mut Motion| {
            let offset = motion.pose.position - centre;
            let speed_gained = speed * linear_falloff(offset.length(), radius) * fraction;
            offset.normalize_or(DVec3::Y) * speed_gained / seconds
        })
    }
}

impl From<Blast> for Rule {
    fn from(settings: Blast) -> Self {
        ForceRule::rule(settings)
    }
}
