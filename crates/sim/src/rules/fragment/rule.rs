//! Fragment in each tick: cuts new sources, damages each, and makes particles of what has split off.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_fracture::cut::{CutAsset, CutSettings};
use flinders_fracture::{ChunkId, Damage};
use flinders_job::Result;
use flinders_mesh::Actor;
use flinders_value::Random;
use glam::DVec3;
use rayon::prelude::*;

use super::actors::pose_source;
use super::birth::{Births, Newborn};
use super::sensed::{LEAST_SCALE, Sensed};
use super::settings::Fragment;
use super::source::Source;
use super::track::Tether;
use super::trigger::Causes;
use crate::Rule;
use crate::controls::Selector;
use crate::deferred::Need;
use crate::ids::Id;
use crate::level::Level;
use crate::particles::ParticleInfo;
use crate::rule::{Behaviour, Phase, Posing};
use crate::step::{Batch, Scope, Step};
use crate::world::World;

/// A cut takes as much time and memory as this many particles, however few fragments it gives.
const CUT_WEIGHT: usize = 100;

/// The index of the output `level`.
const LEVEL_OUTPUT: usize = 1;

impl From<Fragment> for Rule {
    fn from(settings: Fragment) -> Self {
        Self::new(FragmentRule {
            settings: Arc::new(settings),
            sources: BTreeMap::new(),
            levels: BTreeMap::new(),
            tethers: Vec::new(),
        })
    }
}

#[derive(Clone)]
struct FragmentRule {
    settings: Arc<Fragment>,
    /// Those that live.
    sources: BTreeMap<Id, Source>,
    /// Of every source that the rule has been given, dead or not yet cut.
    levels: BTreeMap<Id, Level>,
    tethers: Vec<Tether>,
}

/// A particle that is about to be cut.
struct PendingCut {
    row: usize,
    random: Random,
    settings: CutSettings,
}

impl Behaviour for FragmentRule {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        self.sources.retain(|&id, _| world.particles.is_alive(id));
        self.cut_new_sources(world, step)?;
        self.renew_spent_sources(world, step)?;

        // All sources are sensed in parallel, before any of them changes the world.
        let rule = &*self.settings;
        let helper_rows = rule.helpers.group.as_ref().map_or(Vec::new(), |group| step.rows_of(group, world));
        let common = step.scope(world, None);
        let mut sources: Vec<&mut Source> = self.sources.values_mut().collect();
        let damages: Vec<Result<Damage>> =
            sources.par_iter_mut().map(|source| sense(source, rule, &common, &helper_rows)).collect();

        let mut newborn = Newborn::default();
        for (source, damage) in sources.into_iter().zip(damages) {
            let damage = damage?;
            world.notes.extend(&source.trigger.sensors.take_notes());
            if release(source, &damage, rule, world, step, &mut newborn)? {
                self.levels.insert(source.id.source, source.level);
            }
        }
        self.tethers.extend(newborn.tethers);

        let mut outputs = vec![Batch::Particles(newborn.ids)];
        if step.controls().wired.contains(&LEVEL_OUTPUT) {
            outputs.push(self.level_output(world, step));
        }
        Ok(outputs)
    }

    fn need(&self, world: &World, step: &Step) -> Need {
        let is_idle = self.sources.is_empty() && self.tethers.is_empty();
        let gets_no_source = || match &step.controls().particle {
            Some(groups @ Selector::Groups(_)) => step.rows_of(groups, world).is_empty(),
            Some(Selector::Stream(_) | Selector::Free) | None => false,
        };
        if is_idle && (world.in_free_flight || gets_no_source()) {
            Need::Nothing
        } else {
            Need::CurrentParticles
        }
    }

    fn early_phase(&self) -> Option<Phase> {
        Some(Phase::Tracking)
    }

    fn early_tick(&mut self, world: &mut World, step: &Step) -> Result<()> {
        self.tethers.retain_mut(|tether| tether.pull(world, step.seconds));
        Ok(())
    }

    fn pose_actors(&self, actors: &mut [Actor], posing: &Posing) -> Result<()> {
        for source in self.sources.values() {
            pose_source(source, actors, posing)?;
        }
        Ok(())
    }
}

impl FragmentRule {
    /// Cuts the particles that the rule meets for the first time.
    fn cut_new_sources(&mut self, world: &mut World, step: &Step) -> Result<()> {
        let rule = &*self.settings;
        let particles = &world.particles;
        let is_new = |&row: &u32| {
            let info = &particles.info[row as usize];
            // A fragment is not cut again in the tick of its birth.
            !self.sources.contains_key(&info.id) && (info.generation == 0 || info.birth < step.tick)
        };
        let rows: Vec<u32> = step.rows.iter().copied().filter(is_new).collect();
        let pending = step.map(world, &rows, |scope| {
            let row = scope.row.unwrap_or_default();
            let info = &particles.info[row];
            let random = step.random(scope.whole(&rule.seed)?).with(info.id.0.into());
            let scale = particles.motion[row].pose.scale.max(LEAST_SCALE);
            let settings = rule.shape.read(&Scope { random, ..*scope }, &info.body, scale)?;
            Ok(PendingCut { row, random, settings })
        })?;

        let least_counts = pending.iter().map(|cut| cut.settings.least_count());
        step.context
            .limits
            .check_particles(least_counts.fold(particles.id_count(), usize::saturating_add))?;
        step.context.limits.check_sources(self.levels.len() + pending.len(), CUT_WEIGHT)?;

        let make =
            |cut: &PendingCut| CutAsset::of(&particles.info[cut.row].body, &cut.settings, step.context);
        let made: Vec<Result<Arc<CutAsset>>> = pending.par_iter().map(make).collect();
        for (PendingCut { row, random, .. }, cut) in pending.into_iter().zip(made) {
            let source = Source::new(row, cut?, random, rule, world, step)?;
            self.levels.insert(source.id.source, source.level);
            self.sources.insert(source.id.source, source);
        }
        Ok(())
    }

    /// Makes whole each source that has lost its last fragment, and for which the rule has just turned on again.
    fn renew_spent_sources(&mut self, world: &mut World, step: &Step) -> Result<()> {
        for row in step.rows.iter().map(|&row| row as usize) {
            let ParticleInfo { id, generation, .. } = world.particles.info[row];
            let Some(source) = self.sources.get_mut(&id) else { continue };
            let is_spent = world.breakables.get(source.id).is_some_and(|own| own.remains().count() == 0);
            let was_off = source.trigger.last_run.is_some() && !source.trigger.ran_last_tick(step);
            if is_spent && was_off {
                source.make_whole(&self.settings, world, step)?;
                self.levels.insert(id, source.level);
                if generation == 0 {
                    // Its area is in the total already.
                    world.level.add(&Level { area: 0.0, ..source.level });
                }
            }
        }
        Ok(())
    }

    /// The level of each source, and that of all together for any other particle.
    fn level_output(&mut self, world: &World, step: &Step) -> Batch {
        for &row in &step.idle {
            let info = &world.particles.info[row as usize];
            self.levels.entry(info.id).or_insert(Level::whole(info.body.properties().outside.area, 1));
        }
        let mut total = Level::default();
        for level in self.levels.values() {
            total.add(level);
        }
        let each = self.levels.iter().map(|(&id, level)| (id, DVec3::splat(level.share()))).collect();
        Batch::Values { each: Arc::new(each), otherwise: DVec3::splat(total.share()) }
    }
}

/// The damage that the rule does to `source` in this tick. `common` is the rule's scope for no particle.
fn sense(source: &mut Source, rule: &Fragment, common: &Scope, helper_rows: &[u32]) -> Result<Damage> {
    let Scope { world, step, .. } = *common;
    let Some(row) = world.particles.row(source.id.source) else { return Ok(Damage::default()) };
    let Some(breakable) = world.breakables.get(source.id) else { return Ok(Damage::default()) };
    let scope = common.of(row);
    let causes = if step.rows.binary_search(&(row as u32)).is_ok() {
        Causes::All
    } else if source.trigger.cracks.are_running() && step.is_on(&scope)? {
        Causes::RunningCracks
    } else {
        return Ok(Damage::default());
    };
    let scope = Scope { random: source.random, ..scope.at(scope.time()?) };
    let cut = &source.cut.source.cut;
    let mut moved_points = None;
    let mut clip_time = None;
    if let Some(deformer) = world.deformers.get(&source.id.source)
        && (scope.switch(&rule.helpers.on)? || scope.switch(&rule.breaking.lighting.on)?)
    {
        let binding = match source.outside_binding.take() {
            Some(known) => known,
            None => Arc::new(deformer.binder.bind_points(cut.points(), step.context)?),
        };
        moved_points = Some(binding.moved(cut.points(), &deformer.pose_at(step.time)));
        clip_time = Some(deformer.binder.rig.clip_time(step.time));
        source.outside_binding = Some(binding);
    }
    let sensed = Sensed {
        scope,
        body: &world.particles.info[row].body,
        motion: &world.particles.motion[row],
        remains: breakable.remains(),
        cut,
        outside: cut.outside(moved_points),
        clip_time,
        selected: source.trigger.selected.clone(),
        area: source.level.area,
        centres: &source.cut.fragments.shapes.pivots,
    };
    source.trigger.damage(rule, &sensed, causes, helper_rows)
}

/// Applies `damage`, and makes particles of all that has left the source in this tick. Returns whether any has.
fn release(
    source: &mut Source,
    damage: &Damage,
    rule: &Fragment,
    world: &mut World,
    step: &Step,
    newborn: &mut Newborn,
) -> Result<bool> {
    let Some(row) = world.particles.row(source.id.source) else { return Ok(false) };
    let Some(breakable) = world.breakables.get_mut(source.id) else { return Ok(false) };
    breakable.apply(damage);
    let unborn = breakable.take_unborn();
    if unborn.is_empty() {
        return Ok(false);
    }
    let first_id = breakable.first_id();
    let is_spent = breakable.remains().count() == 0;
    // What this rule has set off is launched. What has only lost its bonds just falls away.
    let (set_off, unbonded): (Vec<ChunkId>, Vec<ChunkId>) =
        unborn.into_iter().partition(|fragment| damage.released.binary_search(fragment).is_ok());

    let births = Births::new(rule, source, row, first_id, world, step);
    let dies = births.scope(world, row).optional(&rule.die_when_fragged, Scope::switch)?;
    births.launch(&set_off, world, newborn)?;
    let unbonded_rows = births.launch(&unbonded, world, newborn)?;
    births.cancel_launch(unbonded_rows, world);

    for fragment in set_off.iter().chain(&unbonded) {
        let area = source.cut.source.cut.patches[fragment.index()].area;
        source.level.release(area);
        if world.particles.info[row].generation == 0 {
            world.level.release(area);
        }
    }
    if is_spent && dies.unwrap_or(source.cut.core.is_none()) {
        world.particles.death[row] = step.tick;
    }
    Ok(true)
}
