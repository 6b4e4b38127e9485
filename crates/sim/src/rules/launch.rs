//! What a fragment or an emitted particle is given at birth.

use flinders_job::Result;
use glam::{DQuat, DVec3};

use crate::Input;
use crate::body::Body;
use crate::particles::{Motion, Particles};
use crate::rule::Step;
use crate::scope::Scope;

#[derive(Clone)]
pub struct Weight {
    /// Without one, it follows from the density.
    pub mass: Option<Input>,
    pub density: Input,
}

impl Weight {
    pub(super) fn read(&self, scope: &Scope, body: &Body, scale: f64) -> Result<f64> {
        match &self.mass {
            Some(mass) => scope.number(mass),
            None => Ok(body.build().mass(scope.number(&self.density)?) * scale * scale * scale),
        }
    }
}

#[derive(Clone)]
pub struct Launch {
    /// Without one, it lives for ever.
    pub life_span: Option<Input>,
    pub life_variation: Input,
    pub speed: Input,
    pub speed_variation: Input,
    /// Without one, it leaves outward.
    pub direction: Option<Input>,
    pub direction_variation: Input,
    pub spin: Input,
    pub weight: Weight,
    pub inheritance: Input,
}

pub(super) struct Launched {
    pub life: Option<f64>,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub mass: f64,
    /// The share of its source's motion that `velocity` and `spin` hold.
    pub inheritance: f64,
}

impl Launch {
    /// The values for the new particle in `row`, which `scope` is of. It has left a source that moves as `source`.
    pub(super) fn read(
        &self,
        scope: &Scope,
        row: usize,
        source: &Motion,
        outward: DVec3,
    ) -> Result<Launched> {
        let (body, pose) = (&scope.world.particles.facts[row].body, scope.world.particles.motion[row].pose);
        let varied = |value: &Input, variation: &Input| {
            Ok(scope.number(value)? * (1.0 + scope.number(variation)? * scope.draw(variation.key).signed()))
        };
        let mut direction =
            scope.optional(&self.direction, Scope::vector)?.map_or(outward, DVec3::normalize_or_zero);
        if let widest @ f64::MIN_POSITIVE.. = scope.number(&self.direction_variation)?.to_radians() {
            // Even over the cap of the sphere that the angle spans.
            let random = scope.draw(self.direction_variation.key);
            let angle = libm::acos(1.0 - random.unit() * (1.0 - libm::cos(widest)));
            direction =
                DQuat::from_scaled_axis(random.direction().cross(direction).normalize_or_zero() * angle)
                    * direction;
        }
        let inheritance = scope.number(&self.inheritance)?;
        Ok(Launched {
            life: self.life_span.as_ref().map(|life| varied(life, &self.life_variation)).transpose()?,
            velocity: direction * varied(&self.speed, &self.speed_variation)?
                + source.velocity_at(pose.position) * inheritance,
            spin: scope.spin(&self.spin)? + source.spin * inheritance,
            mass: self.weight.read(scope, body, pose.scale)?,
            inheritance,
        })
    }
}

impl Launched {
    pub fn apply(&self, particles: &mut Particles, row: usize, step: &Step) {
        (particles.motion[row].velocity, particles.motion[row].spin) = (self.velocity, self.spin);
        (particles.facts[row].mass, particles.death[row]) =
            (self.mass, step.tick.after(self.life, step.seconds));
    }
}
