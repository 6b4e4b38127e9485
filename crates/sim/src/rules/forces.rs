//! Forces. Each is an acceleration, the same whatever the mass.

use flinders_geom::noise::swirl;
use flinders_value::{Random, Result};
use glam::DVec3;

use crate::particles::Motion;
use crate::rule::{Behaviour, Phase, Step};
use crate::stream::Batch;
use crate::world::World;
use crate::{Input, Rule};

/// A rule that reads its inputs, and adds what its field makes of them to each particle's acceleration.
#[derive(Clone)]
struct Force<const N: usize>([Input; N], fn(&[DVec3; N], &mut Motion, &Step) -> DVec3);

impl<const N: usize> Behaviour for Force<N> {
    fn phase(&self) -> Phase {
        Phase::Push
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let values = step.each(world, &self.0, |scope| {
            let mut values = [DVec3::ZERO; N];
            for (value, input) in values.iter_mut().zip(&self.0) {
                *value = scope.vector(input)?;
            }
            Ok(values)
        })?;
        world.particles.update(&step.rows, |at, _, motion| {
            let acceleration = self.1(values.get(at), motion, step);
            motion.acceleration += acceleration;
            None::<()>
        });
        Ok(Vec::new())
    }
}

/// The share of a difference in velocity that is lost in one tick, at `rate` a second. It never overshoots.
fn lost(rate: f64, step: &Step) -> f64 {
    let half = (rate * step.seconds / 2.0).min(1.0);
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
        Self::new(Force([strength, direction], |[strength, direction], _, _| {
            direction.normalize_or_zero() * strength.x
        }))
    }
}

/// Draws each particle's velocity towards that of the air.
pub struct Wind {
    pub velocity: Input,
    pub grip: Input,
}

impl From<Wind> for Rule {
    fn from(Wind { velocity, grip }: Wind) -> Self {
        Self::new(Force([velocity, grip], |[velocity, grip], motion, step| {
            (velocity - motion.velocity) * lost(grip.x, step) / step.seconds
        }))
    }
}

pub struct Drag {
    pub strength: Input,
    pub spin: Input,
}

impl From<Drag> for Rule {
    fn from(Drag { strength, spin }: Drag) -> Self {
        Self::new(Force([strength, spin], |[strength, spin], motion, step| {
            motion.spin *= 1.0 - lost(spin.x, step);
            -motion.velocity * lost(strength.x, step) / step.seconds
        }))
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
        Self::new(Force([strength, size, period, seed], |[strength, size, period, seed], motion, step| {
            let random = Random::new(seed.x as u64).named(&step.entry().id);
            swirl(random, motion.pose.position / size.x, step.time / period.x) * strength.x
        }))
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
        Self::new(Force(inputs, |[centre, axis, speed, grip, pull, lift, radius], motion, step| {
            let axis = axis.normalize_or(DVec3::Y);
            let offset = (motion.pose.position - centre).reject_from_normalized(axis);
            let (outward, across) =
                (offset.normalize_or_zero(), motion.velocity.reject_from_normalized(axis));
            let turning = (axis.cross(outward) * speed.x - across) * lost(grip.x, step) / step.seconds;
            (turning - outward * pull.x + axis * lift.x) * fade(offset.length(), radius.x)
        }))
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
        Self::new(Force(
            [centre, speed, radius, at, duration],
            |[centre, speed, radius, at, duration], motion, step| {
                let done = |time: f64| ((time - at.x) / duration.x.max(step.seconds)).clamp(0.0, 1.0);
                let offset = motion.pose.position - centre;
                let gain = speed.x
                    * fade(offset.length(), radius.x)
                    * (done(step.time + step.seconds) - done(step.time));
                offset.normalize_or(DVec3::Y) * gain / step.seconds
            },
        ))
    }
}
