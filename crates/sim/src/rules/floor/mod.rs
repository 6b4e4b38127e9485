//! Floor: a level plane on which bodies bounce, slide, topple and come to rest. They do not meet each other.

mod contact;

use std::borrow::Cow;

use flinders_job::Result;
use flinders_mesh::Pose;
use glam::DVec3;

use crate::rule::{Behaviour, Phase, Step};
use crate::scope::Scope;
use crate::stream::Batch;
use crate::world::{Barrier, Grip, Hit, World};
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

impl Floor {
    fn height(&self, scope: &Scope) -> Result<f64> {
        let ground = scope.world.home.map_or(0.0, |home| home.min.y);
        Ok(scope.optional(&self.height, Scope::number)?.unwrap_or(ground))
    }

    fn plane(&self, scope: &Scope) -> Result<contact::Plane> {
        Ok(contact::Plane {
            height: self.height(scope)?,
            friction: scope.number(&self.friction)?,
            bounce: scope.number(&self.bounce)?,
        })
    }
}

impl Behaviour for Floor {
    fn phase(&self) -> Phase {
        Phase::Collide
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let inputs = [&self.friction, &self.bounce].into_iter().chain(&self.height);
        let (planes, is_heard) = (step.each(world, inputs, |scope| self.plane(scope))?, world.hits.is_some());
        let hits = world.particles.update_footing(&step.rows, |at, facts, motion, footing| {
            let body = match motion.pose.scale {
                _ if !motion.is_loose() => return None,
                1.0 => Cow::Borrowed(facts.body.build()),
                scale => Cow::Owned(facts.body.build().scaled(scale)),
            };
            let touch = planes.get(at).meet(&body, motion, footing, step.seconds).filter(|_| is_heard)?;
            let (point, speed, impulse) = (touch.point, touch.speed, touch.impulse * facts.mass);
            Some(Hit { id: facts.id, other: None, point, normal: DVec3::Y, impulse, speed })
        });
        world.report(hits);
        if self.height.as_ref().is_none_or(Input::is_uniform) {
            world.floor = Some(self.height(&step.scope(world, None))?);
        }
        world.raise(&step.rows, |world| {
            let contact::Plane { height, friction, bounce } = self.plane(&step.scope(world, None))?;
            let surfaces = vec![(None, Pose::at(DVec3::Y * height))];
            Ok(Barrier { rule: step.place, surfaces, grip: Grip { friction, bounce }, rows: Vec::new() })
        })?;
        Ok(Vec::new())
    }
}
