//! Fracture: cuts a solid body at the moment when it is hit hard enough, with a pattern centred on that hit.
//!
//! The body's shape is swapped for its pieces, and the hit is undone. Two rules that this one brings along, a Fragment and
//! a Bonds, then take the pieces as a structure, on which the same hit falls again in the next tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::{Matter, Mesh};
use flinders_value::Random;
use glam::DVec3;

use super::bonds::completion;
use crate::ids::Id;
use crate::island_frame::IslandFrame;
use crate::rule::{Behaviour, Phase};
use crate::step::{Batch, Step};
use crate::world::{Hit, World};
use crate::{Input, Rule};

/// What a body is to be cut by.
pub struct CutOrder {
    /// The place of the hit, in the mesh's coordinates.
    pub at: DVec3,
    pub count: usize,
    pub random: Random,
}

pub type Cutter = Arc<dyn Fn(&Mesh, &CutOrder, &Context) -> Result<Mesh> + Send + Sync>;

/// The parameters of Fracture. Its one output is the bodies that it has cut, while they live.
pub struct Fracture {
    pub cutter: Cutter,
    /// That of the substance by which the cutter cuts.
    pub matter: Matter,
    pub density: f64,
    /// The pieces of a first cut. A smaller body gets fewer.
    pub count: Input,
    /// How many times a body and its pieces may be cut.
    pub generations: Input,
    /// No smaller body is cut. A percentage is of the size of the first.
    pub min_size: Input,
    pub seed: Input,
    /// A Fragment that takes pieces apart and sets none off, and a Bonds with the stress model and no anchors.
    pub companions: Vec<Rule>,
}

impl From<Fracture> for Rule {
    fn from(mut settings: Fracture) -> Self {
        let companions = std::mem::take(&mut settings.companions);
        Self { companions, ..Self::new(FractureRule { settings: Arc::new(settings), cut: BTreeMap::new() }) }
    }
}

#[derive(Clone)]
struct FractureRule {
    settings: Arc<Fracture>,
    /// The bodies that it has cut.
    cut: BTreeMap<Id, Lineage>,
}

#[derive(Clone, Copy)]
struct Lineage {
    /// How many cuts have led to it.
    generation: usize,
    /// The size of the body that the first of those cut.
    first_size: f64,
}

impl Behaviour for FractureRule {
    fn phase(&self) -> Phase {
        Phase::Damage
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let hits = world.hits.get_or_insert_default().clone();
        // For each body: the energy of all its hits, and the hardest of them.
        let mut struck = BTreeMap::<Id, (f64, Hit)>::new();
        for hit in hits.iter().filter(|hit| hit.speed > 0.0) {
            let (energy, hardest) = struck.entry(hit.id).or_insert((0.0, *hit));
            *energy += hit.impulse * completion(hit, world) * hit.speed / 2.0;
            if hit.impulse > hardest.impulse {
                *hardest = *hit;
            }
        }
        for (energy, hit) in struck.into_values() {
            self.try_to_cut(&hit, energy, world, step)?;
        }
        Ok(vec![Batch::Particles(
            self.cut.keys().copied().filter(|&id| world.particles.is_alive(id)).collect(),
        )])
    }

    fn early_phase(&self) -> Option<Phase> {
        Some(Phase::Collision)
    }

    fn early_tick(&mut self, world: &mut World, _: &Step) -> Result<()> {
        world.remember_velocities();
        Ok(())
    }
}

impl FractureRule {
    /// Where the particle in `row` comes from, if it is one whole body and the rule's to cut.
    fn lineage_of(&self, row: usize, world: &World, step: &Step) -> Option<Lineage> {
        let info = &world.particles.info[row];
        if self.cut.contains_key(&info.id) || world.breakables.compound_of(info.id).is_some() {
            return None;
        }
        if let Some(parent) = info.parent.and_then(|parent| self.cut.get(&parent)) {
            return Some(Lineage { generation: parent.generation + 1, ..*parent });
        }
        let first_size = info.body.properties().size * world.particles.motion[row].pose.scale;
        step.rows.binary_search(&(row as u32)).is_ok().then_some(Lineage { generation: 0, first_size })
    }

    fn try_to_cut(&mut self, hit: &Hit, energy: f64, world: &mut World, step: &Step) -> Result<()> {
        const FEWEST_PIECES: f64 = 4.0;
        let rule = &*self.settings;
        let Some(row) = world.particles.row(hit.id) else { return Ok(()) };
        let Some(lineage) = self.lineage_of(row, world, step) else { return Ok(()) };
        let scope = step.scope(world, Some(row));
        let info = &world.particles.info[row];
        let frame = IslandFrame::of_row(row, &world.particles);
        let size = info.body.properties().size * frame.pose.scale;
        let is_cuttable = lineage.generation < scope.whole(&rule.generations)?
            && size >= scope.length(&rule.min_size, lineage.first_size)?;
        let count = (scope.number(&rule.count)? * (size / lineage.first_size).powi(2)).max(FEWEST_PIECES);
        let true_scale = world.true_scale();
        let energy_per_kilogram = energy / info.mass * true_scale * true_scale;
        if !is_cuttable || !rule.is_hard_enough(energy_per_kilogram, size * true_scale / libm::cbrt(count)) {
            return Ok(());
        }

        let random = step.random(scope.whole(&rule.seed)?).with(hit.id.0.into());
        let order = CutOrder { at: frame.in_asset(hit.point), count: count.round() as usize, random };
        let context = step.context.with_own_notes();
        let pieces = (rule.cutter)(&info.body.shape().mesh(), &order, &context)?;
        let key = info.body.key().with(&pieces);
        let body = info.body.divided(pieces, key);
        world.notes.extend(&context.notes());
        world.particles.info[row].body = body;
        for row in [Some(hit.id), hit.other]
            .into_iter()
            .flatten()
            .filter_map(|id| world.particles.row(id))
            .collect::<Vec<_>>()
        {
            world.particles.motion[row].keep_share_of_change(world.before_solver[row], 0.0);
        }
        self.cut.insert(hit.id, lineage);
        Ok(())
    }
}

impl Fracture {
    /// Whether a hit could crack the body into pieces of this size, in true metres. It is the energy method, with the
    /// strain in a small part of the volume, against the strength or Griffith's stress, whichever is more.
    fn is_hard_enough(&self, energy_per_kilogram: f64, piece_size: f64) -> bool {
        /// How much denser the strain energy is at the worst place than the hit's energy is over the whole body.
        const CONCENTRATION: f64 = 2.0;
        let Matter { stiffness, tensile_strength, fracture_energy, .. } = self.matter;
        let strain_energy = CONCENTRATION * energy_per_kilogram * self.density;
        strain_energy
            > (tensile_strength * tensile_strength / (2.0 * stiffness)).max(fracture_energy / piece_size)
    }
}
