//! Bonds in each tick: turns the solver's hits into damage, moves each clump as one, and reports what broke.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_fracture::{BondId, ChunkId, Impact, Island};
use flinders_job::{Result, bail};
use flinders_mesh::Pose;
use glam::DVec3;

use super::anchors::bonded_asset;
use super::settings::Bonds;
use crate::Rule;
use crate::breakable::{Breakable, BreakableId};
use crate::ids::Id;
use crate::particles::Particles;
use crate::rule::{Behaviour, Phase};
use crate::step::{Batch, Scope, Step};
use crate::world::{Hit, World};

/// Fragment cuts a particle within this many ticks of its birth.
const TICKS_TO_CUT: u64 = 2;

impl From<Bonds> for Rule {
    fn from(settings: Bonds) -> Self {
        Self::new(BondsRule {
            settings: Arc::new(settings),
            bonded: BTreeMap::new(),
            before_solver: Vec::new(),
            breaks: Vec::new(),
        })
    }
}

#[derive(Clone)]
struct BondsRule {
    settings: Arc<Bonds>,
    /// What it has bonded, each with the first ID of its chunks. A source that is made whole again gets new IDs.
    bonded: BTreeMap<BreakableId, Id>,
    /// For each row, how it moved before the solver's step.
    before_solver: Vec<Velocity>,
    /// Those of the last tick. They are given out a tick late, when their fragments have been born.
    breaks: Vec<Break>,
}

#[derive(Clone, Copy)]
struct Velocity {
    linear: DVec3,
    angular: DVec3,
}

/// A bond that broke.
#[derive(Clone, Copy)]
struct Break {
    /// A loose fragment at the bond, or else the source.
    particle: Id,
    point: DVec3,
}

/// Where an island stands in the world.
struct IslandFrame {
    pose: Pose,
    /// The point of the asset that is at the pose's position.
    pivot: DVec3,
}

impl IslandFrame {
    /// None if the island's particle is not alive.
    fn of(breakable: &Breakable, island: Island, particles: &Particles) -> Option<Self> {
        let row = particles.row(breakable.carrier_of(island))?;
        Some(Self { pose: particles.motion[row].pose, pivot: particles.info[row].body.pivot() })
    }

    fn in_asset(&self, point: DVec3) -> DVec3 {
        self.pivot + self.pose.offset_of(point)
    }

    fn in_world(&self, point: DVec3) -> DVec3 {
        self.pose.carry(point - self.pivot).position
    }
}

impl Behaviour for BondsRule {
    fn phase(&self) -> Phase {
        Phase::Damage
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let last_breaks = std::mem::take(&mut self.breaks);
        // Asking for the hits is also what makes the solver record them.
        let hits = world.hits.get_or_insert_default().clone();
        self.bonded
            .retain(|&id, first_id| world.breakables.get(id).is_some_and(|own| own.first_id() == *first_id));
        let bonded: Vec<BreakableId> = self.bonded.keys().copied().collect();
        for id in bonded {
            self.update(id, &hits, world, step)?;
        }
        self.bond_new_sources(world, step)?;
        Ok(outputs(last_breaks))
    }

    fn early_phase(&self) -> Option<Phase> {
        Some(Phase::Collision)
    }

    fn early_tick(&mut self, world: &mut World, _: &Step) -> Result<()> {
        let motions = world.particles.motion.iter();
        self.before_solver =
            motions.map(|motion| Velocity { linear: motion.velocity, angular: motion.spin }).collect();
        Ok(())
    }
}

impl BondsRule {
    fn bond_new_sources(&mut self, world: &mut World, step: &Step) -> Result<()> {
        for row in step.rows.iter().map(|&row| row as usize) {
            let info = &world.particles.info[row];
            let is_clump = world.breakables.compound_of(info.id).is_some_and(|compound| compound.is_clump());
            let (id, breakable) = match world.breakables.of_source(info.id) {
                Some(found) if !is_clump => found,
                _ if step.tick.since(info.birth) < TICKS_TO_CUT => continue,
                _ => bail!(
                    "bonds hold fragments together, but no Fragment rule runs on this group; add one with type = \"pieces\" and threshold = 1"
                ),
            };
            if self.bonded.contains_key(&id) {
                continue;
            }
            let asset = bonded_asset(&self.settings, breakable.asset(), row, &step.scope(world, Some(row)))?;
            if asset.bonds().len() == 0 && asset.chunk_count() > 1 {
                world.notes.add(
                    "no_bonds",
                    "no two fragments touch, so there are no bonds; give them a thickness, or raise `reach`",
                );
            }
            self.bonded.insert(id, breakable.first_id());
            world.breakables.bond(id, asset, step.rule);
        }
        Ok(())
    }

    /// One tick of one bonded source.
    fn update(&mut self, id: BreakableId, hits: &[Hit], world: &mut World, step: &Step) -> Result<()> {
        let Some(breakable) = world.breakables.get_mut(id) else { return Ok(()) };
        breakable.apply(&breakable.dead_chunks(&world.particles));
        // Those of fragments that have died, or that Fragment's sensors have set off.
        let mut broken = breakable.take_broken_bonds();
        broken.sort_unstable();

        let source_row = world.particles.row(id.source);
        let is_on = source_row.is_none_or(|row| !step.idle.contains(&(row as u32)));
        if is_on {
            for hit in hits.iter().filter(|hit| hit.speed > 0.0) {
                self.apply_hit(id, hit, source_row, world, step)?;
            }
        }

        let Some(breakable) = world.breakables.get_mut(id) else { return Ok(()) };
        broken.extend(breakable.take_broken_bonds());
        move_followers(breakable, &mut world.particles);
        if broken.is_empty() {
            return Ok(());
        }
        // A bond is placed by the island that it was in, and reported by the fragment that is loose afterwards.
        let points: Vec<Option<DVec3>> =
            broken.iter().map(|&bond| bond_point(breakable, bond, &world.particles)).collect();
        breakable.split();
        for (bond, point) in broken.into_iter().zip(points) {
            let Some(point) = point else { continue };
            let is_loose =
                |&chunk: &ChunkId| matches!(breakable.state().island_of(chunk), Some(Island::Loose(_)));
            let loose_chunk = breakable.asset().bond(bond).chunks.into_iter().find(is_loose);
            let particle = loose_chunk.map_or(id.source, |chunk| breakable.particle_of(chunk));
            self.breaks.push(Break { particle, point });
        }
        Ok(())
    }

    /// Breaks the bonds around `hit`, if it is on an island of this breakable.
    fn apply_hit(
        &self,
        id: BreakableId,
        hit: &Hit,
        source_row: Option<usize>,
        world: &mut World,
        step: &Step,
    ) -> Result<()> {
        let Some(breakable) = world.breakables.get(id) else { return Ok(()) };
        let Some(impact) = self.impact_of(hit, breakable, &step.scope(world, source_row))? else {
            return Ok(());
        };
        step.context.check()?;
        let damage = impact.damage(breakable.asset(), breakable.state());
        if damage.bonds.is_empty() {
            return Ok(());
        }
        // The solver took the bonds as unbreakable. Both bodies get back the part of the hit that the bonds did not
        // absorb, and meet again in the next step.
        let absorbed = impact.absorbed_share(breakable.asset(), &damage);
        for particle in [Some(hit.id), hit.other].into_iter().flatten() {
            let Some(row) = world.particles.row(particle) else { continue };
            let before = self.before_solver[row];
            let motion = &mut world.particles.motion[row];
            motion.velocity = before.linear.lerp(motion.velocity, absorbed);
            motion.spin = before.angular.lerp(motion.spin, absorbed);
        }
        if let Some(breakable) = world.breakables.get_mut(id) {
            breakable.apply(&damage);
        }
        Ok(())
    }

    /// `hit` in the asset's coordinates, if it is on one of its islands.
    fn impact_of(&self, hit: &Hit, breakable: &Breakable, scope: &Scope) -> Result<Option<Impact>> {
        let Some(island) = breakable.island_carried_by(hit.id) else { return Ok(None) };
        let Some(frame) = IslandFrame::of(breakable, island, &scope.world.particles) else { return Ok(None) };
        let scale = frame.pose.scale;
        Ok(Some(Impact {
            island,
            point: frame.in_asset(hit.point),
            impulse: hit.impulse,
            strength: scope.number(&self.settings.strength)? * scale * scale,
            cluster_strength: scope.number(&self.settings.cluster_strength)?,
            spread: scope.length(&self.settings.spread, breakable.asset().mean_chunk_size() * scale)? / scale,
        }))
    }
}

/// Puts each fragment of a clump where its leader has taken it.
fn move_followers(breakable: &Breakable, particles: &mut Particles) {
    for chunk in breakable.asset().chunk_ids() {
        if let Some(leader) = breakable.state().leader_of(chunk)
            && let Some(row) = particles.row(breakable.particle_of(chunk))
            && let Some(leader_row) = particles.row(breakable.particle_of(leader))
        {
            let offset = particles.info[row].body.pivot() - particles.info[leader_row].body.pivot();
            let leader_motion = particles.motion[leader_row];
            let motion = &mut particles.motion[row];
            motion.pose = leader_motion.pose.carry(offset);
            motion.move_with(&leader_motion);
        }
    }
}

/// Where `bond` is in the world: on the first of its chunks that still exists, or else on the source.
fn bond_point(breakable: &Breakable, bond: BondId, particles: &Particles) -> Option<DVec3> {
    let bond = breakable.asset().bond(bond);
    let islands = bond.chunks.into_iter().filter_map(|chunk| breakable.state().island_of(chunk));
    let frame =
        islands.chain([Island::Main]).find_map(|island| IslandFrame::of(breakable, island, particles))?;
    Some(frame.in_world(bond.centre))
}

/// The rule's three outputs. A particle at several broken bonds is given once, with the first.
fn outputs(mut breaks: Vec<Break>) -> Vec<Batch> {
    let count = DVec3::splat(breaks.len() as f64);
    breaks.sort_by_key(|one| one.particle);
    breaks.dedup_by_key(|one| one.particle);
    let points = breaks.iter().map(|one| (one.particle, one.point)).collect();
    let any_point = breaks.first().map_or(DVec3::ZERO, |one| one.point);
    vec![
        Batch::Particles(breaks.iter().map(|one| one.particle).collect()),
        Batch::Values { each: Arc::new(points), otherwise: any_point },
        Batch::Values { each: Arc::default(), otherwise: count },
    ]
}
