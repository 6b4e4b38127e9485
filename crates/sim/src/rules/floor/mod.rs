//! Floor: a level plane on which bodies bounce, slide, topple and come to rest. They do not meet each other.

mod contact;

use flinders_value::Result;

use crate::rule::{Behaviour, Phase, Step};
use crate::stream::Batch;
use crate::world::World;
use crate::{Input, Rule};

#[derive(Clone)]
pub struct Floor {
    /// Without one, the floor lies under the objects.
    pub height: Option<Input>,
    pub friction: Input,
    pub bounce: Input,
}

impl From<Floor> for Rule {
    fn from(floor: Floor) -> Self {
        Self::new(floor)
    }
}

impl Behaviour for Floor {
    fn phase(&self) -> Phase {
        Phase::Collide
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let inputs: Vec<&Input> = [&self.friction, &self.bounce].into_iter().chain(&self.height).collect();
        let ground = world.home.map_or(0.0, |home| home.min.y);
        let planes = step.each(world, &inputs, |scope| {
            let height = self.height.as_ref().map_or(Ok(ground), |height| scope.number(height))?;
            Ok(contact::Plane {
                height,
                friction: scope.number(&self.friction)?,
                bounce: scope.number(&self.bounce)?,
            })
        })?;
        world.particles.update(&step.rows, |at, facts, motion| {
            planes.get(at).meet(facts.body.build(), motion, step.seconds)
        });
        Ok(Vec::new())
    }

    fn boxed_clone(&self) -> Box<dyn Behaviour> {
        Box::new(self.clone())
    }
}
