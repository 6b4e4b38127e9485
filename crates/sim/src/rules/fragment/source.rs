//! The live part of Fragment: which of one source's fragments are still attached, and how that looks.

use std::sync::Arc;

use flinders_mesh::{Actor, Birth, Shape, Standing};
use flinders_value::{Limits, Random, Result};

use super::Fragment;
use super::sensor::Sensors;
use super::shapes::Broken;
use crate::body::Body;
use crate::input::Scope;
use crate::particles::{Facts, Id, Motion, Tick};
use crate::rule::{Step, View};
use crate::world::{Level, World};

#[derive(Clone)]
pub(super) struct Source {
    broken: Arc<Broken>,
    pub random: Random,
    pub sensors: Sensors,
    pub level: Level,
    attached: Vec<bool>,
    /// The ID of fragment 0. The others follow it.
    first_id: Id,
    /// Places in the cast: the source, fragment 0, and where they exist, the whole shell and slab 0.
    actor: usize,
    first_actor: usize,
    whole_actor: Option<usize>,
    first_slab: Option<usize>,
}

impl Source {
    /// Cuts the particle in `row`, and sets aside IDs and actors for its fragments.
    pub fn cut(rule: &Fragment, world: &mut World, step: &Step, row: usize, random: Random) -> Result<Self> {
        let (facts, scope) =
            (world.particles.facts[row].clone(), Scope { random, ..step.scope(world, Some(row)) });
        let (broken, from_to) =
            (Broken::of(&facts.body, rule, &scope)?, scope.whole(&rule.breaking.from_to)?);
        let count = broken.cut.patches.len();
        step.surroundings.limits.check_particles(world.particles.id_count() + count)?;
        world.notes.extend(&broken.notes);
        let sensors = Sensors::from_to(&broken.cut, from_to, &mut world.notes);

        let area = broken.cut.patches.iter().map(|patch| patch.area).sum();
        let level = Level { area, attached_area: area, attached: count };
        if facts.parent.is_none() && count > 0 {
            world.level.add(&level);
            // The back of a sheet that lies on the ground is under it.
            world.widen_home(broken.fragments.shapes.mesh.bounds());
        }
        let first_id = world.particles.reserve(count);
        let hollow = broken.hollow.as_ref();
        let whole_actor = hollow
            .and_then(|hollow| hollow.whole.clone())
            .map(|whole| world.cast("whole", facts.id.0, whole));
        let mut cast_all = |kind, set: &Arc<_>| {
            let first = world.cast.len();
            (0..count).for_each(|index| {
                _ = world.cast(kind, first_id.0 + index as u32, Shape { set: Arc::clone(set), index })
            });
            sensors.values().for_each(|(fragment, value)| world.cast[first + fragment].sensor = Some(value));
            first
        };
        let first_actor = cast_all("fragment", &broken.fragments.shapes);
        let first_slab = hollow.and_then(|hollow| hollow.slabs.as_ref()).map(|slabs| cast_all("slab", slabs));
        let (attached, actor) = (vec![true; count], facts.actor);
        Ok(Self {
            broken,
            random,
            sensors,
            level,
            attached,
            first_id,
            actor,
            first_actor,
            whole_actor,
            first_slab,
        })
    }

    /// Breaks a fragment off the particle in `source_row`, which dies with its last.
    pub fn release(
        &mut self,
        fragment: usize,
        rule: &Fragment,
        world: &mut World,
        step: &Step,
        source_row: usize,
    ) -> Result<Id> {
        let (source, from) = (world.particles.facts[source_row].clone(), world.particles.motion[source_row]);
        let body = Body { set: self.broken.fragments.clone(), index: fragment };
        let (shape, area, volume) = (body.shape(), body.build().skin.area, body.build().volume);
        let (id, generation) = (Id(self.first_id.0 + fragment as u32), source.generation + 1);
        let offset = shape.pivot() - source.body.shape().pivot();
        let motion = Motion { previous: from.previous.carry(offset), ..Motion::at(from.pose.carry(offset)) };
        let facts = Facts {
            id,
            parent: Some(source.id),
            generation,
            birth: step.tick,
            body,
            actor: self.first_actor + fragment,
        };
        let group = world.particles.group_named(&rule.group);
        let row = world.particles.add(facts, motion, group);

        let launched =
            rule.launch.read(&Scope { random: self.random, ..step.scope(world, Some(row)) }, row, &from)?;
        world.particles.motion[row] = Motion { velocity: launched.velocity, spin: launched.spin, ..motion };
        if let Some(life) = launched.life {
            world.particles.death[row] =
                Tick(step.tick.0.saturating_add((life / step.seconds).round() as u64));
        }
        world.births.push(Birth {
            id: id.0.into(),
            parent: source.id.0.into(),
            generation,
            group: world.particles.group_names[group.0 as usize].clone(),
            time: step.time,
            life: launched.life,
            faces: shape.faces().len(),
            area,
            volume,
            mass: launched.mass,
            centre: motion.pose.position,
            velocity: launched.velocity,
        });
        self.attached[fragment] = false;
        self.level.release(area);
        if source.parent.is_none() {
            world.level.release(area);
        }
        if self.level.attached == 0 {
            world.particles.death[source_row] = step.tick;
        }
        Ok(id)
    }

    pub fn stage(&self, actors: &mut [Actor], view: View, limits: &Limits) -> Result<()> {
        let Actor { pose, shown: is_alive, ref shape, .. } = actors[self.actor];
        let (pivot, is_whole) = (shape.pivot(), self.level.attached == self.attached.len());
        if !is_alive || self.attached.is_empty() {
            return Ok(());
        }
        let hollow = self.broken.hollow.as_ref();
        let mut ride = |actor: usize, standing: Standing| {
            let actor = &mut actors[actor];
            (actor.pose, actor.standing) = (pose.carry(actor.shape.pivot() - pivot), standing);
            actor.shown = matches!(standing, Standing::Whole | Standing::Attached);
        };
        let (whole, parts) = match (hollow, view, is_whole) {
            (Some(_), View::Rigid, true) => (Standing::Whole, Standing::InWhole),
            (Some(_), View::Rigid, false) => (Standing::Free, Standing::Attached),
            _ => (Standing::Free, Standing::Free),
        };
        for fragment in (0..self.attached.len()).filter(|&fragment| self.attached[fragment]) {
            ride(self.first_actor + fragment, Standing::Free);
            ride(self.first_slab.unwrap_or(self.first_actor) + fragment, parts);
        }
        ride(self.actor, Standing::Free);
        ride(self.whole_actor.unwrap_or(self.actor), whole);
        if let (Some(hollow), View::Still) = (hollow, view) {
            let shape = hollow.mould.shell(|fragment| self.attached[fragment], pivot, limits)?;
            actors[self.actor] = Actor { kind: "remaining", shape, shown: true, ..actors[self.actor] };
        }
        Ok(())
    }
}
