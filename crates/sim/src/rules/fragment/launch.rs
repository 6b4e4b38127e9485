//! What a fragment is given at birth.

use flinders_value::Result;
use glam::DVec3;

use crate::Input;
use crate::input::Scope;
use crate::particles::Motion;

#[derive(Clone)]
pub struct Launch {
    /// Without one, it lives for ever.
    pub life_span: Option<Input>,
    pub life_variation: Input,
    pub speed: Input,
    pub speed_variation: Input,
    /// Without one, it leaves outward.
    pub direction: Option<Input>,
    pub spin: Input,
    /// Without one, it follows from the density.
    pub mass: Option<Input>,
    pub density: Input,
    pub inheritance: Input,
}

pub(super) struct Launched {
    pub life: Option<f64>,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub mass: f64,
}

impl Launch {
    /// The values for the new particle in `row`, which `scope` is of. It has left a source that moves as `source`.
    pub(super) fn read(&self, scope: &Scope, row: usize, source: &Motion) -> Result<Launched> {
        let (body, pose) = (&scope.world.particles.facts[row].body, scope.world.particles.motion[row].pose);
        let varied = |value: &Input, variation: &Input| {
            Ok(scope.number(value)? * (1.0 + scope.number(variation)? * scope.draw(variation.key).signed()))
        };
        let direction = match &self.direction {
            Some(direction) => scope.vector(direction)?.normalize_or_zero(),
            None => pose.rotation * body.build().skin.outward,
        };
        let inheritance = scope.number(&self.inheritance)?;
        let carried = source.velocity + source.spin.cross(pose.position - source.pose.position);
        Ok(Launched {
            life: self.life_span.as_ref().map(|life| varied(life, &self.life_variation)).transpose()?,
            velocity: direction * varied(&self.speed, &self.speed_variation)? + carried * inheritance,
            spin: scope.spin(&self.spin)? + source.spin * inheritance,
            mass: match &self.mass {
                Some(mass) => scope.number(mass)?,
                None => body.mass(scope.number(&self.density)?),
            },
        })
    }
}
