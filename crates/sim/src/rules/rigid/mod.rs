//! Shape Collision: the particles of its groups become rigid bodies, which `rapier3d` moves.
//!
//! The particles stay the truth. Before each step the `scene` is brought up to date with them (`member`) and with
//! what stands in their way (`fixture`), and afterwards they take what it found. `shape` makes the colliders, `contacts`
//! finds where they touch, `overlap` keeps fragments that are born touching from bursting apart, and `rest` settles them.

mod contacts;
mod convert;
mod fixture;
mod member;
mod overlap;
mod rest;
mod scene;
mod shape;

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::Result;
use rayon::prelude::*;

use fixture::Fixtures;
use member::{Member, Wish};
use scene::Scene;
use shape::Form;
pub use shape::convex_shapes;

use crate::particles::Id;
use crate::rule::{Behaviour, Phase, Step};
use crate::scope::Scope;
use crate::stream::Batch;
use crate::world::{Grip, World};
use crate::{Input, Props, Rule};

pub struct ShapeCollision {
    /// Hull, parts, box or sphere.
    pub shape: Input,
    pub friction: Input,
    pub bounce: Input,
    pub substeps: Input,
    pub obstacles: Vec<Props>,
}

impl From<ShapeCollision> for Rule {
    fn from(settings: ShapeCollision) -> Self {
        let (scene, chosen, members, fixtures) = Default::default();
        Self::new(Colliding { settings: Arc::new(settings), scene, chosen, members, fixtures })
    }
}

#[derive(Clone)]
struct Colliding {
    settings: Arc<ShapeCollision>,
    scene: Scene,
    /// The particles of the next step.
    chosen: Vec<(Id, Form, Grip)>,
    members: BTreeMap<Id, Member>,
    fixtures: Fixtures,
}

impl ShapeCollision {
    fn read(&self, scope: &Scope) -> Result<(Form, Grip)> {
        let grip = scope.grip(&self.friction, &self.bounce)?;
        Ok((Form::ALL[scope.whole(&self.shape)?], grip))
    }
}

impl Colliding {
    /// What each particle is to be in this step: the chosen ones, and the sources that stand in their way.
    fn wishes(&self, world: &World, form: Form, grip: Grip, masks: &[u32]) -> BTreeMap<Id, Wish> {
        let sources = world
            .remains
            .iter()
            .filter(|(_, remains)| remains.is_there)
            .map(|(key, _)| (key.0, form, grip, false));
        let chosen = self.chosen.iter().map(|&(id, form, grip)| (id, form, grip, true));
        let wish = |(id, form, grip, is_chosen): (Id, Form, Grip, bool)| {
            let row = world.particles.row(id).filter(|_| !world.carried.contains(&id))?;
            let is_dynamic =
                is_chosen && world.particles.motion[row].is_rigid && !world.particles.motion[row].is_driven;
            Some((id, Wish { row, form, grip, is_dynamic, barriers: masks.get(row).copied().unwrap_or(0) }))
        };
        sources.chain(chosen).filter_map(wish).collect()
    }
}

impl Behaviour for Colliding {
    fn phase(&self) -> Phase {
        Phase::Push
    }

    /// Takes charge of its particles for the next step, unless an earlier Shape Collision has.
    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let rule = &self.settings;
        let values =
            step.each(world, [&rule.shape, &rule.friction, &rule.bounce], |scope| rule.read(scope))?;
        self.chosen.clear();
        for (at, row) in step.rows.iter().map(|&row| row as usize).enumerate() {
            let (facts, motion, (form, grip)) =
                (&world.particles.facts[row], &mut world.particles.motion[row], *values.get(at));
            // What has shrunk to nothing, or has no faces, has no shape to collide with.
            if !motion.is_rigid && motion.pose.scale > 1e-3 * facts.scale && facts.body.build().radius > 0.0 {
                motion.is_rigid = true;
                self.chosen.push((facts.id, form, grip));
            }
        }
        Ok(Vec::new())
    }

    fn steering(&self) -> Option<Phase> {
        Some(Phase::Solve)
    }

    fn steer(&mut self, world: &mut World, step: &Step) -> Result<()> {
        if self.chosen.is_empty() && self.members.is_empty() {
            return Ok(());
        }
        let (scope, scene) = (step.scope(world, None), &mut self.scene);
        let ((form, grip), substeps) = (self.settings.read(&scope)?, scope.whole(&self.settings.substeps)?);
        let masks = self.fixtures.update(&self.settings.obstacles, grip, &scope, scene)?;
        let (wishes, scene) = (self.wishes(world, form, grip, &masks), &mut self.scene);
        self.members.retain(|id, member| {
            wishes.get(id).is_some_and(|wish| member.suits(wish, world)) || member.leave(scene)
        });
        let newcomers: Vec<(&Id, &Wish)> =
            wishes.iter().filter(|(id, _)| !self.members.contains_key(id)).collect();
        let outfits: Vec<Result<_>> =
            newcomers.par_iter().map(|(_, wish)| wish.outfit(world, step)).collect();
        for ((id, wish), outfit) in newcomers.into_iter().zip(outfits) {
            self.members.insert(*id, Member::enter(wish, outfit?, world, scene));
        }
        for (member, wish) in self.members.values_mut().zip(wishes.values()) {
            member.update(wish, world, scene, step.seconds);
        }

        let pull = wishes.values().map(|wish| world.particles.motion[wish.row].felt.length()).sum::<f64>()
            / wishes.len().max(1) as f64;
        let steps = scene.steps_for(step.seconds, pull);
        for left in (1..=steps).rev() {
            scene.step(step.seconds / steps as f64, substeps, left)?;
            let hits = if world.hits.is_some() { scene.hits(world) } else { Vec::new() };
            world.report(hits);
        }
        let floors = self.fixtures.floors();
        for (member, wish) in self.members.values_mut().zip(wishes.values()) {
            member.report(wish, &floors, world, scene, step.seconds);
        }
        for row in self.chosen.iter().filter_map(|chosen| world.particles.row(chosen.0)).collect::<Vec<_>>() {
            world.particles.motion[row].is_rigid = false;
        }
        Ok(())
    }
}
