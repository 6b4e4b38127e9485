//! Makes a particle of each fragment that has split off a source, and records its birth.

use std::cmp::Ordering;
use std::ops::Range;

use flinders_fracture::cut::{ShellBuilder, ShellSettings};
use flinders_fracture::{Body, ChunkId};
use flinders_job::Result;
use flinders_mesh::math::rotation;
use flinders_mesh::{Actor, Birth};
use glam::DVec3;
use rayon::prelude::*;

use super::freeze::{SkinAtBirth, freeze};
use super::sensed::LEAST_SCALE;
use super::settings::Fragment;
use super::source::Source;
use super::track::Tether;
use crate::ids::Id;
use crate::motion::Motion;
use crate::particles::ParticleInfo;
use crate::rules::launch::Launched;
use crate::step::{Scope, Step};
use crate::world::World;

/// What one tick's births leave for the rule.
#[derive(Default)]
pub(super) struct Newborn {
    pub ids: Vec<Id>,
    pub tethers: Vec<Tether>,
}

/// One source in the tick in which fragments leave it.
pub(super) struct Births<'a> {
    rule: &'a Fragment,
    source: &'a Source,
    step: &'a Step<'a>,
    /// The row, the description and the motion of the source's particle.
    row: usize,
    parent: ParticleInfo,
    parent_motion: Motion,
    first_id: Id,
}

/// The rule's values for one new particle.
struct BirthValues {
    launched: Launched,
    /// Euler angles.
    alignment: Option<DVec3>,
    corrects_alignment: bool,
    tracks_source: bool,
}

/// A fragment that needs another shape than the one that was made for it at the cut.
struct Reshaping {
    row: usize,
    fragment: ChunkId,
    settings: ShellSettings,
    /// Its share of the settings' thickness.
    share: f64,
}

impl<'a> Births<'a> {
    /// For the source in `row`, whose fragments have the IDs from `first_id` on.
    pub fn new(
        rule: &'a Fragment,
        source: &'a Source,
        row: usize,
        first_id: Id,
        world: &World,
        step: &'a Step,
    ) -> Self {
        let parent = world.particles.info[row].clone();
        Self { rule, source, step, row, parent, parent_motion: world.particles.motion[row], first_id }
    }

    /// The scope of the particle in `row`, with the source's random numbers and the time at which it last ran.
    pub fn scope<'w>(&'w self, world: &'w World, row: usize) -> Scope<'w> {
        let time = self.source.trigger.last_run.map_or(self.step.time, |last| last.time);
        Scope { random: self.source.random, ..self.step.scope(world, Some(row)).at(time) }
    }

    /// Makes and launches a particle for each of `fragments`. Returns their rows.
    pub fn launch(
        &self,
        fragments: &[ChunkId],
        world: &mut World,
        newborn: &mut Newborn,
    ) -> Result<Range<usize>> {
        let first_row = world.particles.len();
        if fragments.is_empty() || self.scope(world, self.row).switch(&self.rule.no_fragments)? {
            return Ok(first_row..first_row);
        }
        self.add_particles(fragments, world)?;
        let rows = first_row..world.particles.len();
        let mut skin = Vec::new();
        if self.source.actors.first_fragment.is_none() {
            skin = self.give_own_shapes(fragments, rows.clone(), world)?;
        }

        let common = self.scope(world, self.row);
        let read = |row: usize| {
            self.step.context.check_at(row)?;
            self.read(&common.of(row), row, skin.get(row - first_row))
        };
        let all_values: Vec<Result<BirthValues>> =
            rows.clone().into_par_iter().with_min_len(256).map(read).collect();
        for ((row, &fragment), values) in rows.clone().zip(fragments).zip(all_values) {
            self.step.context.check_at(row)?;
            let values = values?;
            self.set_off(row, &values, world, newborn);
            self.record(row, fragment, &values.launched, world);
        }
        Ok(rows)
    }

    /// Gives the particles in `rows` the source's own motion, in place of their launch.
    pub fn cancel_launch(&self, rows: Range<usize>, world: &mut World) {
        for motion in &mut world.particles.motion[rows] {
            motion.move_with(&self.parent_motion);
        }
    }

    /// The pose of `body` in the source, now and a tick ago.
    fn motion_in_source(&self, body: &Body) -> Motion {
        let offset = body.pivot() - self.parent.body.pivot();
        let Motion { pose, previous, .. } = &self.parent_motion;
        Motion { previous: previous.carry(offset), ..Motion::at(pose.carry(offset)) }
    }

    fn add_particles(&self, fragments: &[ChunkId], world: &mut World) -> Result<()> {
        let group = world.particles.group_named(&self.rule.group);
        for index in fragments.iter().map(|fragment| fragment.index()) {
            self.step.context.check_at(index)?;
            let body = Body { set: self.source.cut.fragments.clone(), index };
            let motion = self.motion_in_source(&body);
            let actor = self.source.actors.first_fragment.map(|first| first.plus(index));
            let info = ParticleInfo {
                parent: Some(self.parent.id),
                generation: self.parent.generation + 1,
                scale: self.parent_motion.pose.scale,
                ..ParticleInfo::new(self.first_id.plus(index), self.step.tick, body, actor)
            };
            world.particles.add(info, motion, group);
        }
        Ok(())
    }

    /// Where the thickness varies or the source deforms: gives each new particle its own shape, and an actor. If the source
    /// deforms, it returns how the skin moved at each.
    fn give_own_shapes(
        &self,
        fragments: &[ChunkId],
        rows: Range<usize>,
        world: &mut World,
    ) -> Result<Vec<SkinAtBirth>> {
        let mut reshapings = Vec::new();
        for (row, &fragment) in rows.clone().zip(fragments) {
            reshapings.extend(self.reshaping(row, fragment, world)?);
        }
        reshapings.sort_by(|a, b| a.settings.partial_cmp(&b.settings).unwrap_or(Ordering::Equal));

        let context = self.step.context.with_own_notes();
        for alike in reshapings.chunk_by(|a, b| a.settings == b.settings) {
            let builder = ShellBuilder::new(&self.source.cut.source, alike[0].settings.clone(), &context)?;
            let chosen: Vec<(usize, f64)> =
                alike.iter().map(|one| (one.fragment.index(), one.share)).collect();
            let set = builder.some_fragments(&chosen, &context)?;
            for (index, reshaping) in alike.iter().enumerate() {
                world.particles.info[reshaping.row].body = Body { set: set.clone(), index };
            }
        }
        world.notes.extend(&context.notes());

        let mut skin = Vec::new();
        if let Some(deformer) = world.deformers.get(&self.parent.id) {
            skin = freeze(&mut world.particles.info[rows.clone()], deformer, self.step)?;
        }
        for (index, row) in rows.enumerate() {
            let ParticleInfo { id, body, .. } = &world.particles.info[row];
            let mut motion = self.motion_in_source(body);
            if let Some(own) = skin.get(index) {
                // A frame that falls within this tick shows it on its way here with the skin.
                let carried = own.motion.carried(&self.parent_motion, motion.pose);
                motion.previous = carried.pose_after(carried.velocity, carried.spin, -self.step.seconds);
            }
            world.particles.motion[row] = motion;
            let actor = world.add_actor(Actor::FRAGMENT, *id, body.shown());
            world.particles.set_actor(row, actor);
        }
        Ok(skin)
    }

    /// None if the shape from the cut serves.
    fn reshaping(&self, row: usize, fragment: ChunkId, world: &World) -> Result<Option<Reshaping>> {
        let scale = self.parent_motion.pose.scale;
        let size = self.parent.body.properties().size * scale;
        let mut wanted = self.rule.shape.thickness.read(&self.scope(world, row), size)?;
        wanted.thickness /= scale.max(LEAST_SCALE);
        if wanted == self.source.cut.fragment_settings {
            return Ok(None);
        }
        // Finding depths is costly, so they are found only for powers of √2. A fragment takes a share of the next.
        let thickness = libm::exp2((2.0 * libm::log2(wanted.thickness)).ceil() / 2.0);
        let share = if thickness > 0.0 { wanted.thickness / thickness } else { 1.0 };
        Ok(Some(Reshaping { row, fragment, settings: ShellSettings { thickness, ..wanted }, share }))
    }

    fn read(&self, scope: &Scope, row: usize, skin: Option<&SkinAtBirth>) -> Result<BirthValues> {
        let particles = &scope.world.particles;
        let mut outward = particles.info[row].body.properties().outside.outward;
        let mut inherited = self.parent_motion;
        if let Some(skin) = skin {
            outward = skin.rotation * outward;
            inherited = skin.motion.carried(&self.parent_motion, particles.motion[row].pose);
        }
        let outward = self.parent_motion.pose.rotation * outward;
        Ok(BirthValues {
            alignment: scope.optional(&self.rule.alignment, Scope::vector)?,
            corrects_alignment: scope.switch(&self.rule.alignment_correction)?,
            launched: self.rule.launch.read(scope, row, &inherited, outward)?,
            tracks_source: scope.switch(&self.rule.track_inheritance)?,
        })
    }

    /// Gives the particle in `row` its motion, its life and its orientation.
    fn set_off(&self, row: usize, values: &BirthValues, world: &mut World, newborn: &mut Newborn) {
        values.launched.apply(&mut world.particles, row, self.step);
        let info = &mut world.particles.info[row];
        let motion = &mut world.particles.motion[row];
        info.corrects_alignment = values.corrects_alignment;
        if let Some(angles) = values.alignment {
            info.turn(&mut motion.pose, rotation(angles), self.step.tick);
            if !values.corrects_alignment {
                motion.previous.rotation = motion.pose.rotation;
            }
        }
        if values.tracks_source {
            newborn.tethers.push(Tether::new(
                info.id,
                motion.pose.position,
                self.parent.id,
                &self.parent_motion,
                values.launched.inheritance,
            ));
            world.ghosts.insert(self.parent.id, Motion { is_rigid: false, ..self.parent_motion });
        }
        newborn.ids.push(info.id);
    }

    fn record(&self, row: usize, fragment: ChunkId, launched: &Launched, world: &mut World) {
        let particles = &world.particles;
        let info = &particles.info[row];
        if let Some(actor) = info.actor {
            world.actors[actor.index()].sensor = self.source.trigger.sensors.value(fragment.index());
        }
        let properties = info.body.properties();
        let pose = particles.motion[row].pose;
        world.births.push(Birth {
            id: info.id.0.into(),
            parent: self.parent.id.0.into(),
            generation: info.generation,
            group: particles.group_names[particles.group[row].index()].clone(),
            time: self.step.time,
            life: launched.life,
            faces: info.body.set.shown().faces(info.body.index).len(),
            area: properties.outside.area * pose.scale * pose.scale,
            volume: properties.volume * pose.scale * pose.scale * pose.scale,
            mass: launched.mass,
            centre: pose.position,
            velocity: launched.velocity,
        });
    }
}
