//! What Fragment keeps for each particle that it has cut, beside the `Breakable` in the world.

use std::sync::Arc;

use flinders_fracture::Bodies;
use flinders_fracture::cut::{CutAsset, RemainingShell};
use flinders_job::Result;
use flinders_mesh::rig::Binding;
use flinders_mesh::{Actor, Bounds, Shape};
use flinders_value::Random;

use super::settings::Fragment;
use super::trigger::Trigger;
use crate::breakable::{Breakable, BreakableId};
use crate::ids::{ActorId, Id};
use crate::level::Level;
use crate::step::Step;
use crate::world::World;

#[derive(Clone)]
pub(super) struct Source {
    pub id: BreakableId,
    pub cut: Arc<CutAsset>,
    /// The root of the random numbers of its cut and of its fragments.
    pub random: Random,
    pub actors: SourceActors,
    pub trigger: Trigger,
    pub level: Level,
    /// For a source that deforms, once a light or a helper has needed it: the binding of the cut's points.
    pub outside_binding: Option<Arc<Binding>>,
}

/// The actors that can show a source.
#[derive(Clone, Default)]
pub(super) struct SourceActors {
    /// That of its own particle.
    pub own: Option<ActorId>,
    /// Its whole shell, if that does not look like the particle's own shape.
    pub whole: Option<ActorId>,
    pub core: Option<ActorId>,
    /// That of fragment 0, which the others follow. There is none if each gets a shape of its own at birth.
    pub first_fragment: Option<ActorId>,
    /// Likewise for the slabs, if the fragments' actors can't show what is attached.
    pub first_slab: Option<ActorId>,
    /// Likewise for the groups of faces, if what is attached shows by those.
    pub first_face_group: Option<ActorId>,
}

impl Source {
    /// Takes charge of the particle in `row`.
    pub fn new(
        row: usize,
        cut: Arc<CutAsset>,
        random: Random,
        rule: &Fragment,
        world: &mut World,
        step: &Step,
    ) -> Result<Self> {
        let info = world.particles.info[row].clone();
        world.notes.extend(&cut.notes);
        let mut actors = SourceActors { own: info.actor, ..SourceActors::default() };
        let first_actor = world.actors.len();
        if let Some(whole) = cut.remaining.as_ref().and_then(|remaining| remaining.whole.clone()) {
            actors.whole = Some(world.add_actor("whole", info.id, whole));
        }
        if let Some(core) = &cut.core {
            actors.core = Some(world.add_actor("core", info.id, core.shown()));
        }
        world.deform_actors_from(first_actor, info.id);
        let id = BreakableId { source: info.id, cut_by: step.rule };
        let trigger = Trigger::new(&cut.source.cut, &rule.apply_to)?;
        let mut source =
            Self { id, cut, random, actors, trigger, level: Level::default(), outside_binding: None };
        source.make_whole(rule, world, step)?;

        if source.cut.fragments.is_empty() {
            return Ok(source);
        }
        if info.generation == 0 {
            world.level.add(&source.level);
        }
        if info.is_object && info.birth == step.tick && !world.deformers.contains_key(&info.id) {
            // The back of a thickened sheet that lies on the ground is under it, and so must the floor be.
            let matrix = info.body.shape().matrix(&world.particles.motion[row].pose);
            let points = source.cut.fragments.shown().mesh.positions.iter();
            world.widen_initial_bounds(Bounds::of(points.map(|&point| matrix.transform_point3(point))));
        }
        Ok(source)
    }

    /// Starts a break: attaches every fragment, and sets aside IDs and actors for them.
    pub fn make_whole(&mut self, rule: &Fragment, world: &mut World, step: &Step) -> Result<()> {
        let cut = &self.cut;
        let count = cut.fragments.len();
        step.context.limits.check_particles(world.particles.id_count() + count)?;
        let first_id = world.particles.reserve(count);
        let is_shown = cut.remaining.is_some();
        let breakable =
            Breakable::new(cut.asset.clone(), self.id.source, first_id, cut.core.clone(), is_shown);
        world.breakables.insert(self.id, breakable);

        let shapes_vary = rule.shape.thickness.varies() || world.deformers.contains_key(&self.id.source);
        let first_actor = world.actors.len();
        if !shapes_vary {
            self.actors.first_fragment = Some(add_actors(world, Actor::FRAGMENT, first_id, &cut.fragments));
        }
        if let Some(cracks) = cut.remaining.as_ref().and_then(RemainingShell::see_through_cracks) {
            self.actors.first_face_group = Some(ActorId(world.actors.len()));
            for (index, group) in cracks.groups.iter().enumerate() {
                let shape = Shape { set: cracks.shapes.clone(), index };
                if group.covered_by.is_empty() {
                    world.add_actor("slab", first_id.plus(group.chunk.index()), shape);
                } else {
                    world.add_actor("crack", Id(world.actors.len() as u32), shape);
                }
            }
        } else if cut.remaining.as_ref().is_some_and(|remaining| remaining.slabs.is_some() || shapes_vary) {
            self.actors.first_slab = Some(add_actors(world, "slab", first_id, cut.asset.chunks()));
        }
        world.deform_actors_from(first_actor, self.id.source);
        self.level = Level::whole(cut.source.cut.patches.iter().map(|patch| patch.area).sum(), count);
        self.trigger.reset();
        Ok(())
    }
}

/// Adds an actor for each of `bodies`, named after the IDs from `first_id` on. Returns the first.
fn add_actors(world: &mut World, kind: &'static str, first_id: Id, bodies: &Bodies) -> ActorId {
    let first = ActorId(world.actors.len());
    for index in 0..bodies.len() {
        world.add_actor(kind, first_id.plus(index), Shape { set: bodies.shown().clone(), index });
    }
    first
}
