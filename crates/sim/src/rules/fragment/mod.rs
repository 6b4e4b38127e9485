//! Fragment: breaks the shape of a particle into fragments, each carried by a new particle.
//!
//! It is two things. The cut and its shapes (`shapes`) are pure and cached. What is live is small: for each source,
//! which fragments are still attached (`source`). `sensor` says when they go, and `launch` how.

mod launch;
mod materials;
mod sensor;
mod shapes;
mod source;

use std::collections::BTreeMap;

use flinders_mesh::Actor;
use flinders_value::{Random, Result};
use glam::DVec3;

pub use launch::Launch;
pub use materials::MaterialChoice;
pub use sensor::Breaking;
pub use shapes::{Cracks, Remaining, Thickness};
use source::Source;

use crate::input::Scope;
use crate::particles::Id;
use crate::rule::{Behaviour, Phase, Step, View};
use crate::stream::Batch;
use crate::world::{Level, World};
use crate::{Input, Rule, Surroundings};

/// Its outputs are `born`, each new fragment once, and `level`, the share of each source that is still attached.
#[derive(Clone)]
pub struct Fragment {
    /// The group that receives the fragments.
    pub group: String,
    pub seed: Input,
    pub cracks: Cracks,
    pub breaking: Breaking,
    pub launch: Launch,
    pub thickness: Thickness,
    pub remaining: Remaining,
}

impl From<Fragment> for Rule {
    fn from(settings: Fragment) -> Self {
        Self::new(Fragmenting { settings, sources: BTreeMap::new() })
    }
}

#[derive(Clone)]
struct Fragmenting {
    settings: Fragment,
    sources: BTreeMap<Id, Source>,
}

impl Behaviour for Fragmenting {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let (settings, mut born) = (&self.settings, Vec::new());
        for row in step.rows.iter().map(|&row| row as usize) {
            let facts = &world.particles.facts[row];
            let id = facts.id;
            if facts.parent.is_some() && facts.birth == step.tick {
                continue;
            }
            let source = match self.sources.entry(id) {
                std::collections::btree_map::Entry::Occupied(known) => known.into_mut(),
                std::collections::btree_map::Entry::Vacant(new) => {
                    let seed = step.scope(world, Some(row)).whole(&settings.seed)?;
                    let random = Random::new(seed as u64).named(step.rule_id).with(id.0.into());
                    new.insert(Source::cut(settings, world, step, row, random)?)
                }
            };
            let scope = Scope { random: source.random, ..step.scope(world, Some(row)) };
            for fragment in source.sensors.fire(scope.number(&settings.breaking.threshold)?) {
                born.push(source.release(fragment, settings, world, step, row)?);
            }
        }
        let mut all = Level::default();
        self.sources.values().for_each(|source| all.add(&source.level));
        let each =
            self.sources.iter().map(|(id, source)| (*id, DVec3::splat(source.level.share()))).collect();
        Ok(vec![Batch::Particles(born), Batch::Values { each, otherwise: DVec3::splat(all.share()) }])
    }

    fn stage(&self, actors: &mut [Actor], view: View, surroundings: &Surroundings) -> Result<()> {
        self.sources.values().try_for_each(|source| source.stage(actors, view, &surroundings.limits))
    }

    fn boxed_clone(&self) -> Box<dyn Behaviour> {
        Box::new(self.clone())
    }
}
