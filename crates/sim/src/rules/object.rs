//! Object to Particle: a mesh enters the simulation as one particle, or as one for each part or piece.

use std::sync::Arc;

use flinders_geom::Groups;
use flinders_geom::pieces::piece_labels;
use flinders_job::{Key, Result};
use flinders_mesh::{Bounds, Mesh, Mover, Pose, names};
use glam::DVec3;

use super::Weight;
use crate::body::{Bodies, Body};
use crate::coast::Need;
use crate::particles::{Facts, Id, Motion};
use crate::prop::motions;
use crate::rule::{Behaviour, Phase, Step};
use crate::stream::Batch;
use crate::world::World;
use crate::{Input, Placement, Rule};

/// What becomes a particle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Each {
    Whole,
    Part,
    Piece,
}

#[derive(Clone)]
pub struct ObjectToParticle {
    pub mesh: Mesh,
    /// Stands for the content of `mesh`.
    pub key: Key,
    /// An [`Each`], by its place.
    pub each: Input,
    pub group: String,
    pub placement: Placement,
    /// While true, a particle that is animated keeps to its animation.
    pub follow: Input,
    pub velocity: Input,
    pub spin: Input,
    pub weight: Weight,
}

impl From<ObjectToParticle> for Rule {
    fn from(settings: ObjectToParticle) -> Self {
        Self::new(Entering { settings: Arc::new(settings), has_entered: false, animated: Vec::new() })
    }
}

#[derive(Clone)]
struct Entering {
    settings: Arc<ObjectToParticle>,
    has_entered: bool,
    /// With the pivot of each.
    animated: Vec<(Id, Option<Mover>, DVec3)>,
}

struct Objects {
    bodies: Arc<Bodies>,
    movers: Vec<Option<Mover>>,
    /// Some of one particle's parts move apart from its others.
    is_torn: bool,
}

impl Objects {
    fn of(mesh: &Mesh, each: Each, key: Key) -> Self {
        let labels = match each {
            Each::Whole => None,
            Each::Part => mesh.labels(names::PART).cloned(),
            Each::Piece => Some(piece_labels(mesh)),
        };
        let groups = labels
            .map_or_else(|| Groups::new(1, mesh.face_count(), |_| 0), |labels| Groups::by_label(&labels).0);
        let meshes = if groups.len() == 1 {
            vec![mesh.clone()]
        } else {
            groups.map(|_, faces| mesh.subset(faces.to_vec()))
        };
        let (mut movers, mut is_torn) = (vec![None; groups.len()], false);
        if mesh.objects.iter().any(|object| object.mover.is_some()) {
            let (distinct, of_face) = motions(mesh);
            for (mover, faces) in movers.iter_mut().zip(groups.iter()).filter(|(_, faces)| !faces.is_empty())
            {
                let first = of_face[faces[0] as usize];
                let is_one = faces.iter().all(|&face| of_face[face as usize] == first);
                (*mover, is_torn) = (distinct[first as usize].clone().filter(|_| is_one), is_torn || !is_one);
            }
        }
        Self { bodies: Arc::new(Bodies::of_meshes(&meshes, key)), movers, is_torn }
    }
}

impl Entering {
    fn enter(&mut self, body: Body, mover: Option<&Mover>, world: &mut World, step: &Step) -> Result<Id> {
        let (rule, pivot) = (&self.settings, body.pivot());
        let (id, group) = (world.particles.reserve(1), world.particles.group_named(&rule.group));
        let actor = world.cast("source", id.0, body.shown());
        let facts = Facts { is_object: true, ..Facts::new(id, step.tick, body.clone(), actor) };
        let row = world.particles.add(facts, Motion::at(Pose::at(pivot)), group);

        let scope = step.scope(world, Some(row));
        let follows = scope.switch(&rule.follow)?;
        let mut motion = Motion::at(rule.placement.pose(mover.filter(|_| follows), pivot, &scope)?);
        (motion.velocity, motion.spin) = (scope.vector(&rule.velocity)?, scope.spin(&rule.spin)?);
        if mover.is_some() || rule.placement.is_animated() {
            self.animated.push((id, mover.cloned(), pivot));
            if follows {
                let next = rule.placement.pose(mover, pivot, &scope.at(step.time + step.seconds))?;
                motion.keep_pace(&motion.pose.clone(), &next, step.seconds);
                motion.is_driven = true;
            }
        }
        let mass = rule.weight.read(&scope, &body, motion.pose.scale)?;
        (world.particles.facts[row].mass, world.particles.facts[row].scale) = (mass, motion.pose.scale);
        world.particles.motion[row] = motion;
        if !body.shape().faces().is_empty() {
            world.widen_home(Bounds::of(
                body.build().points.iter().map(|&point| motion.pose.carry(point).position),
            ));
        }
        Ok(id)
    }
}

impl Behaviour for Entering {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        if self.has_entered || !step.on {
            return Ok(vec![Batch::Particles(Vec::new())]);
        }
        self.has_entered = true;
        let (rule, scope) = (self.settings.clone(), step.scope(world, None));
        let each = [Each::Whole, Each::Part, Each::Piece][scope.whole(&rule.each)?];
        let (key, follows) = (rule.key.and(each), scope.switch(&rule.follow)?);
        let make = || Ok(Objects::of(&rule.mesh, each, key));
        let objects = step.context.cached(key, |objects: &Objects| objects.bodies.bytes(), make)?;
        step.context.limits.check_particles(world.particles.id_count() + objects.movers.len())?;
        if objects.is_torn && follows {
            let text = "the model's parts are animated apart, so it stays at rest; `each = part` lets each follow its own animation";
            world.notes.add("parts_move_apart", text);
        }
        let entered = objects.movers.iter().enumerate().map(|(index, mover)| {
            self.enter(Body { set: objects.bodies.clone(), index }, mover.as_ref(), world, step)
        });
        Ok(vec![Batch::Particles(entered.collect::<Result<_>>()?)])
    }

    fn need(&self, _: &World, _: &Step) -> Need {
        if self.has_entered && self.animated.is_empty() { Need::Nothing } else { Need::Present }
    }

    fn steering(&self) -> Option<Phase> {
        Some(Phase::Drive)
    }

    fn steer(&mut self, world: &mut World, step: &Step) -> Result<()> {
        self.animated.retain(|(id, ..)| world.motion_mut(*id).is_some());
        for (id, mover, pivot) in &self.animated {
            let (rule, scope) = (&self.settings, step.scope(world, world.particles.row(*id)));
            let pose = scope
                .switch(&rule.follow)?
                .then(|| rule.placement.pose(mover.as_ref(), *pivot, &scope))
                .transpose()?;
            let Some(motion) = world.motion_mut(*id) else { continue };
            motion.is_driven = pose.is_some();
            if let Some(pose) = pose {
                motion.keep_pace(&motion.previous.clone(), &pose, step.seconds);
                motion.pose = pose;
            }
        }
        Ok(())
    }
}
