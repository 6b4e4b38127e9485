//! Object to Particle: a mesh enters the simulation as one particle, where it stands.

use flinders_mesh::{Mesh, Pose};
use flinders_value::{Key, Result};

use crate::body::Body;
use crate::particles::{Facts, Motion};
use crate::rule::{Behaviour, Phase, Step};
use crate::stream::Batch;
use crate::world::World;
use crate::{Input, Rule};

#[derive(Clone)]
pub struct ObjectToParticle {
    pub mesh: Mesh,
    /// Stands for the content of `mesh`.
    pub key: Key,
    pub group: String,
    pub velocity: Input,
    pub spin: Input,
}

impl From<ObjectToParticle> for Rule {
    fn from(object: ObjectToParticle) -> Self {
        Self::new(Waiting(Some(object)))
    }
}

/// Holds the object until the first tick in which the rule is on.
#[derive(Clone)]
struct Waiting(Option<ObjectToParticle>);

impl Behaviour for Waiting {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let Some(object) = self.0.take_if(|_| step.on) else { return Ok(vec![Batch::Particles(Vec::new())]) };
        let made = || Ok(Body::of_mesh(object.mesh.clone(), object.key));
        let body = Body::clone(&*step.surroundings.cache.get_or(
            object.key.and("body"),
            |body: &Body| body.set.bytes(),
            made,
        )?);
        if object.mesh.face_count() > 0 {
            world.widen_home(object.mesh.bounds());
        }
        let (id, group) = (world.particles.reserve(1), world.particles.group_named(&object.group));
        let (actor, motion) =
            (world.cast("source", id.0, body.shape()), Motion::at(Pose::at(body.shape().pivot())));
        let row = world.particles.add(
            Facts { id, parent: None, generation: 0, birth: step.tick, body, actor },
            motion,
            group,
        );
        let scope = step.scope(world, Some(row));
        let (velocity, spin) = (scope.vector(&object.velocity)?, scope.spin(&object.spin)?);
        world.particles.motion[row] = Motion { velocity, spin, ..motion };
        Ok(vec![Batch::Particles(vec![id])])
    }

    fn boxed_clone(&self) -> Box<dyn Behaviour> {
        Box::new(self.clone())
    }
}
