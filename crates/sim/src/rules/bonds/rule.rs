//! Bonds in each tick: turns the solver's contacts into damage, moves each clump as one, and reports what broke.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_fracture::{Bond, BondId, ChunkId, Island};
use flinders_job::text::counted;
use flinders_job::{Result, bail};
use flinders_mesh::{Actor, Bounds};
use glam::DVec3;

use super::anchors::bonded_asset;
use super::approach::{STRIDE, longest_tick};
use super::blows::{ContactGroups, apply_blows};
use super::impulse::apply_hit;
use super::kicks::apply_kicks;
use super::resting::Resting;
use super::settings::{BondModel, Bonds};
use super::weighing::weigh;
use crate::Rule;
use crate::breakable::{Breakable, BreakableId};
use crate::ids::Id;
use crate::island_frame::IslandFrame;
use crate::particles::Particles;
use crate::rule::{Behaviour, Phase, Posing};
use crate::step::{Batch, Step};
use crate::world::{Crack, Hit, World};

/// Fragment cuts a particle within this many ticks of its birth.
const TICKS_TO_CUT: f64 = 2.0;
/// After a fast blow, each tick may be this many times as long as the one before.
const TICK_GROWTH: f64 = 1.4;

impl From<Bonds> for Rule {
    fn from(settings: Bonds) -> Self {
        Self::new(BondsRule {
            settings: Arc::new(settings),
            bonded: BTreeMap::new(),
            breaks: Vec::new(),
            longest_tick: f64::INFINITY,
        })
    }
}

#[derive(Clone)]
struct BondsRule {
    settings: Arc<Bonds>,
    bonded: BTreeMap<BreakableId, Bonded>,
    /// Those of the last tick. They are given out a tick late, when their fragments have been born.
    breaks: Vec<Break>,
    /// In seconds, after the latest blow.
    longest_tick: f64,
}

/// What the rule keeps for a source that it has bonded.
#[derive(Clone)]
struct Bonded {
    /// The first ID of its chunks. A source that is made whole again gets new IDs.
    first_id: Id,
    /// The box of its asset.
    bounds: Bounds,
    resting: Resting,
    /// How many chunks were attached when that was last looked at.
    attached_count: usize,
}

/// A bond that broke.
#[derive(Clone, Copy)]
struct Break {
    /// A loose fragment at the bond, or else the source.
    particle: Id,
    point: DVec3,
    of: BreakableId,
    chunk: ChunkId,
    area: f64,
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
            .retain(|&id, own| world.breakables.get(id).is_some_and(|now| now.first_id() == own.first_id));
        let ids: Vec<BreakableId> = self.bonded.keys().copied().collect();
        let is_on = |id: &BreakableId, world: &World| {
            world.particles.row(id.source).is_none_or(|row| !step.idle.contains(&(row as u32)))
        };

        let mut broken = Vec::new();
        for &id in &ids {
            let Some(breakable) = world.breakables.get_mut(id) else { continue };
            breakable.apply(&breakable.dead_chunks(&world.particles));
            // Those of fragments that have died, or that other rules have set off.
            let mut bonds = breakable.take_broken_bonds();
            bonds.sort_unstable();
            broken.push(bonds);
        }
        match self.settings.model {
            BondModel::Impulse => {
                for (&id, bonds) in ids.iter().zip(broken) {
                    if is_on(&id, world) {
                        for hit in hits.iter().filter(|hit| hit.speed > 0.0) {
                            apply_hit(&self.settings, id, hit, world, step)?;
                        }
                    }
                    self.split(id, bonds, world);
                }
                self.bond_new_sources(world, step)?;
            }
            BondModel::Stress => {
                let loaded: Vec<BreakableId> = ids.iter().copied().filter(|id| is_on(id, world)).collect();
                self.load(&loaded, &hits, world, step)?;
                for (&id, bonds) in ids.iter().zip(broken) {
                    self.split(id, bonds, world);
                }
            }
        }
        Ok(outputs(last_breaks))
    }

    fn early_phase(&self) -> Option<Phase> {
        Some(Phase::Collision)
    }

    fn early_tick(&mut self, world: &mut World, _: &Step) -> Result<()> {
        world.remember_velocities();
        Ok(())
    }

    fn late_phases(&self) -> &'static [Phase] {
        match self.settings.model {
            BondModel::Impulse => &[Phase::Scatter],
            BondModel::Stress => &[Phase::Scatter, Phase::Weighing],
        }
    }

    fn late_tick(&mut self, phase: Phase, world: &mut World, step: &Step) -> Result<()> {
        if phase == Phase::Scatter {
            self.scatter(world, step);
            return Ok(());
        }
        self.bond_new_sources(world, step)?;
        world.limit_next_tick(self.longest_tick);
        self.longest_tick *= TICK_GROWTH;
        for (&id, bonded) in &self.bonded {
            if let Some(breakable) = world.breakables.get(id) {
                world.limit_next_tick(longest_tick(breakable, bonded.bounds, world));
            }
        }
        Ok(())
    }

    /// Gives the loose fragments their stresses. Fragment does so for the attached ones.
    fn pose_actors(&self, actors: &mut [Actor], posing: &Posing) -> Result<()> {
        let World { breakables, particles, .. } = posing.world;
        for breakable in self.bonded.keys().filter_map(|&id| breakables.get(id)) {
            let Some(bearing) = &breakable.bearing else { continue };
            for chunk in breakable.asset().chunk_ids() {
                if let Some(actor) =
                    particles.row(breakable.particle_of(chunk)).and_then(|row| particles.info[row].actor)
                {
                    actors[actor.index()].stress = Some(bearing.stress_shares[chunk.index()]);
                }
            }
        }
        Ok(())
    }
}

impl BondsRule {
    fn bond_new_sources(&mut self, world: &mut World, step: &Step) -> Result<()> {
        for row in step.rows.iter().map(|&row| row as usize) {
            let info = &world.particles.info[row];
            let is_clump = world.breakables.compound_of(info.id).is_some_and(|compound| compound.is_clump());
            let id = match world.breakables.of_source(info.id) {
                Some((id, _)) if !is_clump => id,
                _ if step.tick.since(info.birth) < TICKS_TO_CUT => continue,
                _ => bail!(
                    "bonds hold fragments together, but no Fragment rule runs on this group; add one with type = \"pieces\" and threshold = 1"
                ),
            };
            if !self.bonded.contains_key(&id) {
                self.bond(id, row, world, step)?;
            }
        }
        Ok(())
    }

    /// Bonds the source in `row`.
    fn bond(&mut self, id: BreakableId, row: usize, world: &mut World, step: &Step) -> Result<()> {
        let rule = &*self.settings;
        let Some(breakable) = world.breakables.get(id) else { return Ok(()) };
        let first_id = breakable.first_id();
        let attached_before = breakable.state().attached_count();
        let scope = step.scope(world, Some(row));
        let mut asset = bonded_asset(rule, breakable.asset(), row, &scope)?;
        let has_no_bonds = asset.bonds().len() == 0 && asset.chunk_count() > 1;
        let stands = scope.switch(&rule.stand)?;

        let mut bearing = None;
        if rule.model == BondModel::Stress && asset.chunk_count() > 0 {
            let weighed = weigh(rule, &asset, row, &scope)?;
            asset = weighed.bearing.structure.asset().clone();
            bearing = Some(weighed.bearing);
            world.notes.extend(&weighed.notes);
            let loading = world.loading.get_or_insert_default();
            loading.max_stress = loading.max_stress.max(weighed.max_stress);
        } else if has_no_bonds {
            let text =
                "no two fragments touch, so there are no bonds; give them a thickness, or raise `reach`";
            world.notes.add("no_bonds", text);
        }
        let is_anchored = !asset.anchors().is_empty();
        if !is_anchored && (rule.anchors.iter().any(|name| name != "none") || !rule.anchor_volumes.is_empty())
        {
            world.notes.add("no_anchors", "the anchors hold nothing, so the model is free to move");
        }

        let bounds = asset.chunks().shapes.mesh.bounds();
        let resting = Resting::new(asset.chunk_count(), stands);
        world.breakables.bond(id, asset, step.rule);
        let Some(breakable) = world.breakables.get_mut(id) else { return Ok(()) };
        breakable.bearing = bearing;
        let attached_count = breakable.state().attached_count();
        if is_anchored && !has_no_bonds && attached_count < attached_before {
            let fragments = counted(attached_before - attached_count, "fragment");
            let text = format!(
                "no bond leads from {fragments} to an anchor, so they fall at once; model = \"stress\" bonds them to the nearest"
            );
            world.notes.add("unanchored", text);
        }
        self.bonded.insert(id, Bonded { first_id, bounds, resting, attached_count });
        Ok(())
    }

    /// One tick of the stress model, for the breakables `ids`.
    fn load(&mut self, ids: &[BreakableId], hits: &[Hit], world: &mut World, step: &Step) -> Result<()> {
        let mut groups = ContactGroups::new(hits, world);
        let gravity = world.gravity();
        for &id in ids {
            let (Some(bonded), Some(breakable)) = (self.bonded.get_mut(&id), world.breakables.get_mut(id))
            else {
                continue;
            };
            breakable.split_if_damaged();
            let attached_count = breakable.state().attached_count();
            if std::mem::replace(&mut bonded.attached_count, attached_count) != attached_count {
                bonded.resting.disturb(Island::Main);
            }

            let struck = apply_blows(id, hits, &mut groups, &bonded.resting, world, step)?;
            let Some(breakable) = world.breakables.get_mut(id) else { continue };
            bonded.resting.observe(breakable, hits, &struck.sudden, &world.particles, step.seconds);
            let mut has_broken = !struck.damaged.is_empty();
            if has_broken {
                let scale =
                    world.particles.row(id.source).map_or(1.0, |row| world.particles.motion[row].pose.scale);
                let stride = STRIDE * breakable.asset().mean_chunk_size() * scale;
                self.longest_tick = self.longest_tick.min(stride / struck.speed);
            }
            for &island in &struck.damaged {
                bonded.resting.disturb(island);
            }
            has_broken |=
                bonded.resting.crack(breakable, &struck.damaged, gravity, &world.particles, step)?;
            if has_broken && let Some(loading) = &mut world.loading {
                loading.first_break.get_or_insert(step.time);
            }
        }
        groups.give_back(world);
        Ok(())
    }

    /// Finds the islands after this tick's damage, and notes the bonds that have broken. `broken` are those that broke
    /// before it.
    fn split(&mut self, id: BreakableId, mut broken: Vec<BondId>, world: &mut World) {
        let Some(breakable) = world.breakables.get_mut(id) else { return };
        broken.extend(breakable.take_broken_bonds());
        move_followers(breakable, &mut world.particles);
        // A bond is placed by the island that it was in, and reported by the fragment that is loose afterwards.
        let points: Vec<Option<DVec3>> =
            broken.iter().map(|&bond| bond_point(breakable, bond, &world.particles)).collect();
        breakable.split_if_damaged();
        for (bond, point) in broken.into_iter().zip(points) {
            let Some(point) = point else { continue };
            let is_loose =
                |&chunk: &ChunkId| matches!(breakable.state().island_of(chunk), Some(Island::Loose(_)));
            let Bond { chunks, section, .. } = *breakable.asset().bond(bond);
            let loose_chunk = chunks.into_iter().find(is_loose);
            let particle = loose_chunk.map_or(id.source, |chunk| breakable.particle_of(chunk));
            self.breaks.push(Break {
                particle,
                point,
                of: id,
                chunk: loose_chunk.unwrap_or(chunks[0]),
                area: section.area,
            });
        }
    }

    /// Throws apart what has been born in this tick, and tells any rule that listens where it has cracked.
    fn scatter(&self, world: &mut World, step: &Step) {
        for &id in self.bonded.keys() {
            if let Some(breakable) = world.breakables.get_mut(id)
                && breakable.bearing.as_ref().is_some_and(|bearing| !bearing.kicks.is_empty())
            {
                apply_kicks(breakable, &mut world.particles, step);
                move_followers(breakable, &mut world.particles);
            }
        }
        let Some(cracks) = &mut world.cracks else { return };
        for &Break { particle, point, of, chunk, area } in &self.breaks {
            let velocity =
                world.particles.row(particle).map(|row| world.particles.motion[row].velocity_at(point));
            cracks.push(Crack { of, chunk, area, point, velocity: velocity.unwrap_or_default() });
        }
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
    Some(frame.in_world(bond.section.centre))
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
