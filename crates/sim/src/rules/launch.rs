//! The velocity, spin, mass and life span that a fragment or an emitted particle is given at birth.

use flinders_fracture::Body;
use flinders_job::Result;
use glam::{DQuat, DVec3};

use crate::input::Input;
use crate::motion::Motion;
use crate::particles::Particles;
use crate::step::{Scope, Step};

/// The inputs that decide the mass of a new particle.
#[derive(Clone)]
pub struct Weight {
    /// Without one, the mass follows from the density.
    pub mass: Option<Input>,
    pub density: Input,
    /// The density is only a default, so pieces that have one of their own keep that.
    pub yields_to_substance: bool,
}

impl Weight {
    /// The mass of `body` at `scale`.
    pub(super) fn read(&self, scope: &Scope, body: &Body, scale: f64) -> Result<f64> {
        if let Some(mass) = &self.mass {
            return scope.number(mass);
        }
        let own_mass = if self.yields_to_substance { body.own_mass() } else { None };
        let unscaled_mass = own_mass.unwrap_or(body.properties().mass(scope.number(&self.density)?));
        Ok(unscaled_mass * scale * scale * scale)
    }
}

/// The inputs that are read once for each new particle.
#[derive(Clone)]
pub struct Launch {
    /// Without one, the particle lives for ever.
    pub life_span: Option<Input>,
    pub life_variation: Input,
    pub speed: Input,
    pub speed_variation: Input,
    /// Without one, the particle leaves outward from its source.
    pub direction: Option<Input>,
    /// The largest angle by which the direction is turned at random.
    pub direction_variation: Input,
    pub spin: Input,
    pub weight: Weight,
    /// The fraction of its source's motion that the particle takes with it.
    pub inheritance: Input,
}

/// A [`Launch`], evaluated for one particle.
pub(super) struct Launched {
    /// The life span in seconds, unless it lives for ever.
    pub life: Option<f64>,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub mass: f64,
    /// The fraction of the source's motion that is included in `velocity` and `spin`.
    pub inheritance: f64,
}

impl Launch {
    /// The values for the new particle in `row`, which must be the particle of `scope`. `source` is the motion of what
    /// it has left, and `outward` is the unit vector that points away from that.
    pub(super) fn read(
        &self,
        scope: &Scope,
        row: usize,
        source: &Motion,
        outward: DVec3,
    ) -> Result<Launched> {
        let body = &scope.world.particles.info[row].body;
        let pose = scope.world.particles.motion[row].pose;
        let direction = self.direction(scope, outward)?;
        let inheritance = scope.number(&self.inheritance)?;
        let life = match &self.life_span {
            Some(life_span) => Some(varied(scope, life_span, &self.life_variation)?),
            None => None,
        };
        let speed = varied(scope, &self.speed, &self.speed_variation)?;
        Ok(Launched {
            life,
            velocity: direction * speed + source.velocity_at(pose.position) * inheritance,
            spin: scope.spin(&self.spin)? + source.spin * inheritance,
            mass: self.weight.read(scope, body, pose.scale)?,
            inheritance,
        })
    }

    /// A direction that is uniformly distributed over a spherical cap around the one that is asked for.
    fn direction(&self, scope: &Scope, outward: DVec3) -> Result<DVec3> {
        let middle = match &self.direction {
            Some(direction) => scope.vector(direction)?.normalize_or_zero(),
            None => outward,
        };
        let widest_angle = scope.number(&self.direction_variation)?.to_radians();
        if widest_angle < f64::MIN_POSITIVE {
            return Ok(middle);
        }
        // The area of a cap is linear in the cosine of its angle, so it is the cosine that must be uniform.
        let random = scope.draw(self.direction_variation.key);
        let angle = libm::acos(1.0 - random.unit() * (1.0 - libm::cos(widest_angle)));
        let axis = random.direction().cross(middle).normalize_or_zero();
        Ok(DQuat::from_scaled_axis(axis * angle) * middle)
    }
}

/// `value`, raised or lowered at random by up to the fraction `variation` of itself.
fn varied(scope: &Scope, value: &Input, variation: &Input) -> Result<f64> {
    let value = scope.number(value)?;
    let change = scope.number(variation)? * scope.draw(variation.key).signed();
    Ok(value * (1.0 + change))
}

impl Launched {
    /// Gives these values to the particle in `row`.
    pub fn apply(&self, particles: &mut Particles, row: usize, step: &Step) {
        particles.motion[row].velocity = self.velocity;
        particles.motion[row].spin = self.spin;
        particles.info[row].mass = self.mass;
        particles.death[row] = step.tick.after(self.life, step.whole_seconds);
    }
}
