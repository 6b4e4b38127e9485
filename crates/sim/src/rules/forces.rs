//! Forces. Each is an acceleration, the same whatever the mass.

use std::sync::Arc;

use flinders_geom::noise::swirl;
use flinders_job::Result;
use flinders_value::Random;
use glam::DVec3;

use crate::coast::Need;
use crate::particles::Motion;
use crate::rule::{Behaviour, Phase, Step};
use crate::scope::Scope;
use crate::stream::Batch;
use crate::world::World;
use crate::{Input, Rule};

/// What a field knows of its tick.
#[derive(Clone, Copy)]
struct Now {
    time: f64,
    seconds: f64,
    /// It is the rule's own.
    random: Random,
}

/// A rule that reads its inputs, makes a field of them, and adds what that gives to each particle's acceleration.
#[derive(Clone)]
struct Force<const N: usize, F>([Input; N], F);

fn force<const N: usize, G>(
    inputs: [Input; N],
    field: impl Fn([DVec3; N], Now) -> G + Copy + Send + Sync + 'static,
) -> Rule
where
    G: Fn(&mut Motion) -> DVec3 + Send + Sync + 'static,
{
    Rule::new(Force(inputs, field))
}

impl<const N: usize, F> Force<N, F> {
    fn read(&self, scope: &Scope) -> Result<[DVec3; N]> {
        let mut values = [DVec3::ZERO; N];
        for (value, input) in values.iter_mut().zip(&self.0) {
            *value = scope.vector(input)?;
        }
        Ok(values)
    }
}

fn now(step: &Step) -> Now {
    Now { time: step.time, seconds: step.seconds, random: step.random(0) }
}

impl<const N: usize, F, G> Behaviour for Force<N, F>
where
    F: Fn([DVec3; N], Now) -> G + Copy + Send + Sync + 'static,
    G: Fn(&mut Motion) -> DVec3 + Send + Sync + 'static,
{
    fn phase(&self) -> Phase {
        Phase::Push
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let now = now(step);
        let fields = step.each(world, &self.0, |scope| Ok(self.1(self.read(scope)?, now)))?;
        world.particles.update(&step.rows, |at, _, motion| {
            let acceleration = fields.get(at)(motion);
            motion.acceleration += acceleration;
            None::<()>
        });
        Ok(Vec::new())
    }

    fn need(&self, world: &World, step: &Step) -> Need {
        let Some(wanted) = step.steady_groups(world, &self.0) else { return Need::Present };
        let Ok(values) = self.read(&step.scope(world, None)) else { return Need::Present };
        let field = self.1(values, now(step));
        Need::Later(Arc::new(move |motions, groups| {
            for (motion, _) in motions.iter_mut().zip(groups).filter(|(_, group)| wanted[group.0 as usize]) {
                let acceleration = field(motion);
                motion.acceleration += acceleration;
            }
        }))
    }
}

/// The share of a difference in velocity that is lost in one tick, at `rate` a second. It never overshoots.
fn lost(rate: f64, now: Now) -> f64 {
    let half = (rate * now.seconds / 2.0).min(1.0);
    2.0 * half / (1.0 + half)
}

/// 1 at no distance, falling evenly to 0 at `radius`.
fn fade(distance: f64, radius: f64) -> f64 {
    (1.0 - distance / radius).max(0.0)
}

pub struct Gravity {
    pub strength: Input,
    pub direction: Input,
}

impl From<Gravity> for Rule {
    fn from(Gravity { strength, direction }: Gravity) -> Self {
        force([strength, direction], |[strength, direction], _| {
            let pull = direction.normalize_or_zero() * strength.x;
            move |_| pull
        })
    }
}

/// Draws each particle's velocity towards that of the air.
pub struct Wind {
    pub velocity: Input,
    pub grip: Input,
}

impl From<Wind> for Rule {
    fn from(Wind { velocity, grip }: Wind) -> Self {
        force([velocity, grip], |[velocity, grip], now| {
            let rate = lost(grip.x, now) / now.seconds;
            move |motion| (velocity - motion.velocity) * rate
        })
    }
}

pub struct Drag {
    pub strength: Input,
    pub spin: Input,
}

impl From<Drag> for Rule {
    fn from(Drag { strength, spin }: Drag) -> Self {
        force([strength, spin], |[strength, spin], now| {
            move |motion| {
                motion.spin *= 1.0 - lost(spin.x, now);
                -motion.velocity * (lost(strength.x, now) / now.seconds)
            }
        })
    }
}

pub struct Turbulence {
    pub strength: Input,
    pub size: Input,
    pub period: Input,
    pub seed: Input,
}

impl From<Turbulence> for Rule {
    fn from(Turbulence { strength, size, period, seed }: Turbulence) -> Self {
        force([strength, size, period, seed], |[strength, size, period, seed], now| {
            move |motion| {
                let random = now.random.with(seed.x as u64);
                swirl(random, motion.pose.position / size.x, now.time / period.x) * strength.x
            }
        })
    }
}

/// Air that turns about an axis.
pub struct Vortex {
    pub centre: Input,
    pub axis: Input,
    pub speed: Input,
    pub grip: Input,
    pub pull: Input,
    pub lift: Input,
    pub radius: Input,
}

impl From<Vortex> for Rule {
    fn from(Vortex { centre, axis, speed, grip, pull, lift, radius }: Vortex) -> Self {
        let inputs = [centre, axis, speed, grip, pull, lift, radius];
        force(inputs, |[centre, axis, speed, grip, pull, lift, radius], now| {
            move |motion| {
                let axis = axis.normalize_or(DVec3::Y);
                let offset = (motion.pose.position - centre).reject_from_normalized(axis);
                let (outward, across) =
                    (offset.normalize_or_zero(), motion.velocity.reject_from_normalized(axis));
                let turning = (axis.cross(outward) * speed.x - across) * lost(grip.x, now) / now.seconds;
                (turning - outward * pull.x + axis * lift.x) * fade(offset.length(), radius.x)
            }
        })
    }
}

/// A short push away from a point.
pub struct Blast {
    pub centre: Input,
    pub speed: Input,
    pub radius: Input,
    pub at: Input,
    pub duration: Input,
}

impl From<Blast> for Rule {
    fn from(Blast { centre, speed, radius, at, duration }: Blast) -> Self {
        force([centre, speed, radius, at, duration], |[centre, speed, radius, at, duration], now| {
            move |motion| {
                let done = |time: f64| ((time - at.x) / duration.x.max(now.seconds)).clamp(0.0, 1.0);
                let offset = motion.pose.position - centre;
                let gain = speed.x
                    * fade(offset.length(), radius.x)
                    * (done(now.time + now.seconds) - done(now.time));
                offset.normalize_or(DVec3::Y) * gain / now.seconds
            }
        })
    }
}
