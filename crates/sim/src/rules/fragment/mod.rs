//! Fragment: breaks the shape of a particle into fragments, each carried by a new particle.
//!
//! It is two things. The cut and its shapes (`broken`, `mould`) are pure and cached. What is live is small: for each
//! `source`, which fragments are still attached. `sensor`, `light`, `touch` and `spread` say when they go, and
//! `release` makes their particles.

mod broken;
mod light;
mod materials;
mod mould;
mod release;
mod sensor;
mod source;
mod spread;
mod touch;
mod track;

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Notes, Result};
use flinders_mesh::Actor;
use flinders_value::Random;
use glam::DVec3;
use rayon::prelude::*;

use broken::{Broken, Order};
pub use broken::{Cutting, Remaining, Tessellating};
pub use light::Lighting;
pub use materials::MaterialChoice;
pub use mould::Thickness;
use release::Released;
pub use sensor::Breaking;
use source::{Round, Source};
pub use spread::Spreading;
pub use touch::Helpers;
use track::Tether;

use super::Launch;
use crate::coast::Need;
use crate::particles::Id;
use crate::rule::{Behaviour, Phase, Selector, Stage, Step};
use crate::scope::Scope;
use crate::stream::Batch;
use crate::world::{Level, World};
use crate::{Input, Rule};

/// Its outputs are `born`, each new fragment once, and `level`, the share of each source that is still attached.
pub struct Fragment {
    /// The group that receives the fragments.
    pub group: String,
    pub seed: Input,
    pub tessellating: Tessellating,
    pub cutting: Cutting,
    pub breaking: Breaking,
    pub helpers: Helpers,
    pub spreading: Spreading,
    pub no_fragments: Input,
    pub launch: Launch,
    pub track_inheritance: Input,
    pub alignment: Option<Input>,
    pub alignment_correction: Input,
    pub thickness: Thickness,
    pub remaining: Remaining,
}

impl From<Fragment> for Rule {
    fn from(settings: Fragment) -> Self {
        let (sources, levels, tethers) = Default::default();
        Self::new(Fragmenting { settings: Arc::new(settings), sources, levels, tethers })
    }
}

#[derive(Clone)]
struct Fragmenting {
    settings: Arc<Fragment>,
    /// Those that live.
    sources: BTreeMap<Id, Source>,
    /// Of every source that the rule has been given.
    levels: BTreeMap<Id, Level>,
    tethers: Vec<Tether>,
}

impl Fragmenting {
    /// Cuts the particles that the rule meets for the first time.
    fn cut_new(&mut self, world: &mut World, step: &Step) -> Result<()> {
        /// A cut takes as much time and memory as this many particles, however few fragments it gives.
        const CUT_WEIGHT: usize = 100;
        let (rule, facts) = (&*self.settings, &world.particles.facts);
        let is_new = |row: &u32| {
            let facts = &facts[*row as usize];
            !self.sources.contains_key(&facts.id) && (facts.generation == 0 || facts.birth < step.tick)
        };
        let rows: Vec<u32> = step.rows.iter().copied().filter(is_new).collect();
        let orders = step.map(world, &rows, |scope| {
            let row = scope.row.unwrap_or_default();
            let random = step.random(scope.whole(&rule.seed)?).with(facts[row].id.0.into());
            let scale = world.particles.motion[row].pose.scale.max(1e-9);
            Ok((row, random, Order::read(rule, &Scope { random, ..*scope }, &facts[row].body, scale)?))
        })?;
        let limits = &step.context.limits;
        limits.check_particles(
            orders
                .iter()
                .fold(world.particles.id_count(), |sum, order| sum.saturating_add(order.2.least_count())),
        )?;
        limits.check_sources(self.levels.len() + orders.len(), CUT_WEIGHT)?;
        let cut =
            |(row, _, order): &(usize, Random, Order)| Broken::of(&facts[*row].body, order, step.context);
        for (broken, (row, random, _)) in
            orders.par_iter().map(cut).collect::<Vec<_>>().into_iter().zip(&orders)
        {
            let source = Source::new(*row, broken?, *random, rule, world, step)?;
            self.levels.insert(source.id, source.round.level);
            self.sources.insert(source.id, source);
        }
        Ok(())
    }

    /// Makes whole each source that has lost its last fragment, and for which the rule has turned on again.
    fn renew(&mut self, world: &mut World, step: &Step) -> Result<()> {
        for row in step.rows.iter().map(|&row| row as usize) {
            let (id, generation) = (world.particles.facts[row].id, world.particles.facts[row].generation);
            let is_spent = |source: &&mut Source| source.round.level.attached == 0 && source.last.is_some();
            if let Some(source) =
                self.sources.get_mut(&id).filter(is_spent).filter(|source| !source.ran_last_tick(step))
            {
                source.round = Round::start(id, &source.broken, &self.settings, world, step)?;
                self.levels.insert(id, source.round.level);
                if generation == 0 {
                    world.level.add(&Level { area: 0.0, ..source.round.level });
                }
            }
        }
        Ok(())
    }

    /// The level of each source, and that of all together for any other particle.
    fn level(&mut self, world: &World, step: &Step) -> Batch {
        for facts in step.idle.iter().map(|&row| &world.particles.facts[row as usize]) {
            let area = facts.body.build().skin.area;
            self.levels.entry(facts.id).or_insert(Level { area, attached_area: area, attached: 1 });
        }
        let mut all = Level::default();
        self.levels.values().for_each(|level| all.add(level));
        let each = self.levels.iter().map(|(id, level)| (*id, DVec3::splat(level.share()))).collect();
        Batch::Values { each: Arc::new(each), otherwise: DVec3::splat(all.share()) }
    }
}

impl Behaviour for Fragmenting {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        self.sources.retain(|id, _| world.particles.row(*id).is_some());
        self.cut_new(world, step)?;
        self.renew(world, step)?;

        let (rule, common) = (&*self.settings, step.scope(world, None));
        let helpers = rule.helpers.group.as_ref().map_or(Vec::new(), |group| step.rows_of(group, world));
        let sense = |source: &mut Source| {
            let row = world.particles.row(source.id).unwrap_or_default();
            let (scope, is_chosen, mut notes) =
                (common.of(row), step.rows.binary_search(&(row as u32)).is_ok(), Notes::default());
            // A stream gives a source for one tick only, but its cracks must run to their end.
            let runs = is_chosen || (source.round.cracks.are_running() && step.is_on(&scope)?);
            let going =
                if runs { source.sense(rule, scope, is_chosen, &helpers, &mut notes)? } else { Vec::new() };
            Ok((row, going, notes))
        };
        let mut sources: Vec<&mut Source> = self.sources.values_mut().collect();
        let sensed: Vec<Result<_>> = sources.par_iter_mut().map(|source| sense(source)).collect();
        let mut released = Released::default();
        for (source, sensed) in sources.into_iter().zip(sensed) {
            let (row, going, notes) = sensed?;
            world.notes.extend(&notes);
            let loosened = source.take_loosened(&going, world, step);
            if !(going.is_empty() && loosened.is_empty()) {
                source.release(&going, row, rule, world, step, &mut released)?;
                source.release(&loosened, row, rule, world, step, &mut released)?;
                source.hold_back(&loosened, row, world);
                self.levels.insert(source.id, source.round.level);
            }
        }
        self.tethers.extend(released.tethers);
        let level = step.entry().wired.contains(&1).then(|| self.level(world, step));
        Ok([Batch::Particles(released.born)].into_iter().chain(level).collect())
    }

    fn need(&self, world: &World, step: &Step) -> Need {
        let is_done = self.sources.is_empty() && self.tethers.is_empty();
        let has_no_source = || match &step.entry().particle {
            Some(groups @ Selector::Groups(_)) => step.rows_of(groups, world).is_empty(),
            _ => false,
        };
        if is_done && (world.coasted || has_no_source()) { Need::Nothing } else { Need::Present }
    }

    fn steering(&self) -> Option<Phase> {
        Some(Phase::Carry)
    }

    fn steer(&mut self, world: &mut World, step: &Step) -> Result<()> {
        self.tethers.retain_mut(|tether| tether.pull(world, step.seconds));
        Ok(())
    }

    fn stage(&self, actors: &mut [Actor], stage: &Stage) -> Result<()> {
        self.sources.values().try_for_each(|source| source.stage(actors, stage))
    }
}
