//! Floor: a level plane on which bodies bounce, slide, topple and come to rest. They do not meet each other.
//!
//! This file is the rule. `plane` handles one body for one tick, with the impulse solver in `solver`. The rigid bodies
//! of Shape Collision are not moved here: the plane is handed to their own solver.

mod plane;
mod solver;

use std::borrow::Cow;

use flinders_job::Result;
use flinders_mesh::Pose;
use glam::DVec3;

use super::stop::StopFlag;
use crate::input::Input;
use crate::rule::{Behaviour, Phase, Rule};
use crate::step::{Batch, Scope, Step};
use crate::world::{Barrier, BarrierSurface, ContactMaterial, Hit, World};
use plane::Plane;

#[derive(Clone)]
pub struct Floor {
    /// Without one, the floor is at the lowest point of the objects as they entered.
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
        match &self.height {
            Some(height) => scope.number(height),
            None => Ok(scope.world.initial_bounds.map_or(0.0, |home| home.min.y)),
        }
    }

    fn plane(&self, scope: &Scope) -> Result<Plane> {
        Ok(Plane {
            height: self.height(scope)?,
            friction: scope.number(&self.friction)?,
            bounce: scope.number(&self.bounce)?,
        })
    }

    /// Collides the particles that the floor moves itself. Returns their hits, if any rule listens for hits.
    fn collide(&self, world: &mut World, step: &Step) -> Result<Vec<Hit>> {
        let inputs = [&self.friction, &self.bounce].into_iter().chain(&self.height);
        let planes = step.each(world, inputs, |scope| self.plane(scope))?;
        let records_hits = world.hits.is_some();
        let stop = StopFlag::new(step.context);
        let hits = world.particles.update_with_floor_state(&step.rows, |index, info, motion, floor_state| {
            if stop.is_raised_at(index) || !motion.is_loose() {
                return None;
            }
            let body = if motion.pose.scale == 1.0 {
                Cow::Borrowed(info.body.properties())
            } else {
                Cow::Owned(info.body.properties().scaled(motion.pose.scale))
            };
            let impact = planes.get(index).collide(&body, motion, floor_state, step.seconds)?;
            if !records_hits {
                return None;
            }
            Some(Hit {
                id: info.id,
                chunk: None,
                other: None,
                point: impact.point,
                normal: DVec3::Y,
                impulse: impact.impulse * info.mass,
                speed: impact.speed,
            })
        });
        stop.finish()?;
        Ok(hits)
    }
}

impl Behaviour for Floor {
    fn phase(&self) -> Phase {
        Phase::Collision
    }

    fn takes_all_by_default(&self) -> bool {
        true
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let hits = self.collide(world, step)?;
        world.record_hits(hits);
        if self.height.as_ref().is_none_or(Input::is_uniform) {
            world.floor = Some(self.height(&step.scope(world, None))?);
            world.floor_is_under = self.height.is_none();
        }
        world.add_barrier(&step.rows, |world| {
            let Plane { height, friction, bounce } = self.plane(&step.scope(world, None))?;
            let surfaces = vec![BarrierSurface { prop: None, pose: Pose::at(DVec3::Y * height) }];
            Ok(Barrier {
                rule: step.rule,
                surfaces,
                contact_material: ContactMaterial { friction, bounce },
                rows: Vec::new(),
            })
        })?;
        Ok(Vec::new())
    }
}
