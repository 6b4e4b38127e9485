//! Gravity: the same acceleration whatever the mass.

use flinders_value::Result;

use crate::rule::{Behaviour, Phase, Step};
use crate::stream::Batch;
use crate::world::World;
use crate::{Input, Rule};

#[derive(Clone)]
pub struct Gravity {
    pub strength: Input,
    pub direction: Input,
}

impl From<Gravity> for Rule {
    fn from(gravity: Gravity) -> Self {
        Self::new(gravity)
    }
}

impl Behaviour for Gravity {
    fn phase(&self) -> Phase {
        Phase::Push
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let pulls = step.each(world, &[&self.strength, &self.direction], |scope| {
            Ok(scope.vector(&self.direction)?.normalize_or_zero() * scope.number(&self.strength)?)
        })?;
        for (at, &row) in step.rows.iter().enumerate() {
            world.particles.motion[row as usize].acceleration += pulls.get(at);
        }
        Ok(Vec::new())
    }

    fn boxed_clone(&self) -> Box<dyn Behaviour> {
        Box::new(self.clone())
    }
}
