//! Shape Collision in each tick: takes charge of its particles, and has the solver make their next step.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_fracture::Body;
use flinders_job::{Notes, Result};
use rayon::prelude::*;

use super::collider::ColliderShape;
use super::desc::BodyDesc;
use super::fixture::Fixtures;
use super::proxy::Proxy;
use super::scene::Scene;
use crate::ids::Id;
use crate::rule::{Behaviour, Phase};
use crate::step::{Batch, Scope, Step};
use crate::world::{ContactMaterial, World};
use crate::{Input, Props, Rule};

/// A particle that has shrunk to this share of its size has no shape to collide with.
const VANISHED: f64 = 1e-3;

/// The parameters of Shape Collision.
pub struct ShapeCollision {
    /// A [`ColliderShape`].
    pub shape: Input,
    pub friction: Input,
    pub bounce: Input,
    /// Each is only a default, so pieces that have a substance keep its value.
    pub friction_yields: bool,
    pub bounce_yields: bool,
    /// The solver's iterations in each step.
    pub substeps: Input,
    pub obstacles: Vec<Props>,
}

impl From<ShapeCollision> for Rule {
    fn from(settings: ShapeCollision) -> Self {
        Self::new(CollisionRule {
            settings: Arc::new(settings),
            scene: Scene::default(),
            chosen: Vec::new(),
            proxies: BTreeMap::new(),
            fixtures: Fixtures::default(),
        })
    }
}

#[derive(Clone)]
struct CollisionRule {
    settings: Arc<ShapeCollision>,
    scene: Scene,
    /// The particles that it moves in the next step.
    chosen: Vec<Chosen>,
    proxies: BTreeMap<Id, Proxy>,
    fixtures: Fixtures,
}

/// The rule's values for one particle.
#[derive(Clone, Copy)]
struct BodyValues {
    shape: ColliderShape,
    material: ContactMaterial,
}

#[derive(Clone, Copy)]
struct Chosen {
    id: Id,
    values: BodyValues,
}

impl ShapeCollision {
    /// `values`, with those that `body` has from its substance.
    fn of_substance(&self, mut values: BodyValues, body: &Body) -> BodyValues {
        let Some(matter) = body.matter() else { return values };
        if self.friction_yields {
            values.material.friction = matter.friction;
        }
        if self.bounce_yields {
            values.material.bounce = matter.bounce;
        }
        values
    }

    fn read(&self, scope: &Scope) -> Result<BodyValues> {
        let material = scope.contact_material(&self.friction, &self.bounce)?;
        Ok(BodyValues { material, shape: scope.choice(&self.shape)? })
    }
}

impl Behaviour for CollisionRule {
    fn phase(&self) -> Phase {
        Phase::Forces
    }

    fn takes_all_by_default(&self) -> bool {
        true
    }

    /// Takes charge of its particles for the next step, unless an earlier Shape Collision has.
    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let rule = &self.settings;
        let values =
            step.each(world, [&rule.shape, &rule.friction, &rule.bounce], |scope| rule.read(scope))?;
        self.chosen.clear();
        for (index, &row) in step.rows.iter().enumerate() {
            let info = &world.particles.info[row as usize];
            let motion = &mut world.particles.motion[row as usize];
            let has_a_shape =
                motion.pose.scale > VANISHED * info.scale && info.body.properties().radius > 0.0;
            if has_a_shape && !motion.is_rigid && step.tick >= info.solid_from {
                motion.is_rigid = true;
                self.chosen
                    .push(Chosen { id: info.id, values: rule.of_substance(*values.get(index), &info.body) });
            }
        }
        Ok(Vec::new())
    }

    fn early_phase(&self) -> Option<Phase> {
        Some(Phase::RigidBodies)
    }

    /// Makes that step.
    fn early_tick(&mut self, world: &mut World, step: &Step) -> Result<()> {
        if self.chosen.is_empty() && self.proxies.is_empty() {
            return Ok(());
        }
        let scope = step.scope(world, None);
        let common = self.settings.read(&scope)?;
        let substeps = scope.whole(&self.settings.substeps)?;
        let barrier_groups =
            self.fixtures.update(&self.settings.obstacles, common.material, &scope, &mut self.scene)?;
        let descs = self.describe_bodies(world, common, &barrier_groups);
        let notes = self.update_proxies(&descs, world, step)?;
        world.notes.extend(&notes);

        let accelerations =
            descs.values().map(|desc| world.particles.motion[desc.row].last_acceleration.length());
        let mean_acceleration = accelerations.sum::<f64>() / descs.len().max(1) as f64;
        let steps = self.scene.steps_for(step.seconds, mean_acceleration);
        for steps_left in (1..=steps).rev() {
            step.context.check()?;
            self.scene.step(step.seconds / steps as f64, substeps, steps_left)?;
            if world.hits.is_some() {
                world.record_hits(self.scene.hits(&world.particles));
            }
        }

        let planes = self.fixtures.planes();
        for proxy in self.proxies.values_mut() {
            proxy.copy_to_particle(&planes, &mut world.particles, &self.scene, step.seconds);
        }
        for chosen in &self.chosen {
            if let Some(row) = world.particles.row(chosen.id) {
                world.particles.motion[row].is_rigid = false;
            }
        }
        Ok(())
    }
}

impl CollisionRule {
    /// The bodies of this step: the chosen particles, and the other sources and clumps, which stand in their way.
    /// `barrier_groups` has, for each row, the collision groups of the barriers that it meets.
    fn describe_bodies(
        &self,
        world: &World,
        common: BodyValues,
        barrier_groups: &[u32],
    ) -> BTreeMap<Id, BodyDesc> {
        let describe = |id: Id, values: BodyValues, is_chosen: bool| {
            let row = world.particles.row(id)?;
            if world.breakables.is_follower(id) {
                return None;
            }
            let motion = &world.particles.motion[row];
            let desc = BodyDesc {
                row,
                shape: values.shape,
                material: values.material,
                is_dynamic: is_chosen && motion.is_rigid && !motion.is_driven,
                barrier_groups: barrier_groups.get(row).copied().unwrap_or(0),
            };
            Some((id, desc))
        };
        let in_the_way = world.breakables.compound_particles().filter_map(|id| describe(id, common, false));
        let chosen = self.chosen.iter().filter_map(|chosen| describe(chosen.id, chosen.values, true));
        // A particle that is both is a chosen one, since the later entry wins.
        in_the_way.chain(chosen).collect()
    }

    /// Leaves one proxy for each of `descs`, and tells the solver what has happened to its particle. Returns the
    /// notes on the new colliders.
    fn update_proxies(
        &mut self,
        descs: &BTreeMap<Id, BodyDesc>,
        world: &World,
        step: &Step,
    ) -> Result<Notes> {
        let context = step.context.with_own_notes();
        let scene = &mut self.scene;
        self.proxies.retain(|id, proxy| {
            let still_serves = descs.get(id).is_some_and(|desc| proxy.can_serve(desc, world));
            if !still_serves {
                proxy.remove_from(scene);
            }
            still_serves
        });

        // Making colliders is the slow part, so that is done in parallel.
        let new: Vec<(&Id, &BodyDesc)> =
            descs.iter().filter(|(id, _)| !self.proxies.contains_key(id)).collect();
        let colliders: Vec<Result<_>> =
            new.par_iter().map(|(_, desc)| desc.colliders(world, &context)).collect();
        for ((&id, desc), colliders) in new.into_iter().zip(colliders) {
            step.context.check()?;
            self.proxies.insert(id, Proxy::add_to(scene, desc, colliders?, world));
        }

        for (proxy, desc) in self.proxies.values_mut().zip(descs.values()) {
            proxy.copy_from_particle(desc, world, scene, step.seconds);
            proxy.follow_skin(world, scene, step)?;
        }
        Ok(context.notes())
    }
}
