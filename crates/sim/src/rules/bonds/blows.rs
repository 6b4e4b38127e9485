//! Turns the solver's sudden contacts into blows on a structure's islands.
//!
//! The solver takes each island as unbreakable, and so stops what hits it. The energy that it took is the blow. If
//! that breaks the island, all the bodies that took part get back what the break did not spend, and meet again in the
//! next tick. Each velocity then lies between its values before and after the step, so no energy is added.
//!
//! A blow can also come by way of loose pieces that lie between, which were not closing themselves. So energy is counted
//! for each group of bodies in contact.

use std::collections::{BTreeMap, BTreeSet};

use flinders_fracture::Island;
use flinders_fracture::stress::{Blow, Load, Response};
use flinders_geom::Sets;
use flinders_job::Result;

use super::resting::Resting;
use crate::bearing::Kick;
use crate::breakable::BreakableId;
use crate::island_frame::IslandFrame;
use crate::step::Step;
use crate::world::{Hit, World};

/// Contacts are sudden from this share of the speed of a fall through a chunk's size.
const SUDDEN: f64 = 0.1;
/// The share of a blow's energy that gets through loose pieces.
const HANDED_ON: f64 = 0.5;

/// The moving bodies, in groups that touch each other in this tick.
pub(super) struct ContactGroups {
    /// For each row, the least row of its group.
    of_row: Vec<u32>,
    /// For each hit, its group, unless neither side can move.
    of_hit: Vec<Option<u32>>,
    totals: BTreeMap<u32, Total>,
    /// The share of its step that each group keeps, if one of its blows has broken something.
    kept_shares: BTreeMap<u32, f64>,
}

#[derive(Clone, Copy, Default)]
struct Total {
    /// What its contacts took.
    energy: f64,
    /// The fastest that any of them closed.
    speed: f64,
}

impl ContactGroups {
    pub fn new(hits: &[Hit], world: &World) -> Self {
        let particles = &world.particles;
        let moves =
            |&row: &usize| !particles.motion[row].is_driven && !world.breakables.stands_still(row, particles);
        let moving_rows = |hit: &Hit| {
            [Some(hit.id), hit.other].map(|id| particles.row(id?).filter(moves).map(|row| row as u32))
        };
        let sets = Sets::new(particles.len());
        for hit in hits {
            if let [Some(own), Some(other)] = moving_rows(hit) {
                sets.join(own, other);
            }
        }
        let of_row: Vec<u32> = (0..particles.len() as u32).map(|row| sets.root(row)).collect();
        let group_of =
            |hit: &Hit| moving_rows(hit).into_iter().flatten().next().map(|row| of_row[row as usize]);
        let of_hit: Vec<Option<u32>> = hits.iter().map(group_of).collect();

        let mut totals = BTreeMap::<u32, Total>::new();
        for (hit, group) in hits.iter().zip(&of_hit).filter(|(hit, _)| hit.speed > 0.0) {
            let Some(group) = *group else { continue };
            // A contact between two particles is listed for each.
            let share = if hit.other.is_some() { 0.5 } else { 1.0 };
            let total = totals.entry(group).or_default();
            total.energy += share * hit.impulse * hit.speed / 2.0;
            total.speed = total.speed.max(hit.speed);
        }
        Self { of_row, of_hit, totals, kept_shares: BTreeMap::new() }
    }

    /// Gives the groups back what their breaks did not spend.
    pub fn give_back(&self, world: &mut World) {
        for (row, group) in self.of_row.iter().enumerate() {
            if let Some(&share) = self.kept_shares.get(group) {
                world.particles.motion[row].keep_share_of_change(world.before_solver[row], share);
            }
        }
    }
}

/// What the blows of one tick have done to one structure.
#[derive(Default)]
pub(super) struct Struck {
    /// The indices of the hits that were blows.
    pub sudden: BTreeSet<usize>,
    pub damaged: Vec<Island>,
    /// The speed of the fastest blow that broke something.
    pub speed: f64,
}

/// A contact that is part of a blow, in the world's units.
struct Push {
    /// Its index among the hits.
    hit: usize,
    group: u32,
    /// What it has beyond the lasting load there, and would have had if it had stopped the closing just so.
    impulse: f64,
    /// That, over what the solver gave.
    completion: f64,
    energy: f64,
}

/// Applies the blows on the islands of the breakable `id`.
pub(super) fn apply_blows(
    id: BreakableId,
    hits: &[Hit],
    groups: &mut ContactGroups,
    resting: &Resting,
    world: &mut World,
    step: &Step,
) -> Result<Struck> {
    let mut struck = Struck::default();
    let pace = world.pace();
    for (island, (frame, pushes)) in find_pushes(id, hits, groups, resting, world, step) {
        let Some(breakable) = world.breakables.get_mut(id) else { break };
        let Some(network) = breakable.network(island, step.context)? else { break };
        let Some(bearing) = &mut breakable.bearing else { break };
        struck.sudden.extend(pushes.iter().map(|push| push.hit));

        let as_load = |push: &Push| {
            let Hit { chunk, point, normal, .. } = hits[push.hit];
            Some(Load {
                chunk: chunk?,
                point: frame.in_asset(point),
                force: frame.direction_in_asset(normal) * push.impulse,
            })
        };
        let loads: Vec<Load> = pushes.iter().filter_map(as_load).collect();
        let energy: f64 = pushes.iter().map(|push| push.energy).sum();
        let speed = 2.0 * energy / pushes.iter().map(|push| push.impulse).sum::<f64>();
        let scale = frame.pose.scale;
        let blow = Blow {
            energy: energy / (frame.mass_scale() * scale * scale),
            speed: speed / scale,
            falling_speed: (pace / scale * bearing.structure.size).sqrt(),
        };
        let outcome = Response::new(&bearing.structure, &network, &loads, step.context)?.outcome(blow);
        if outcome.damage.is_empty() {
            continue;
        }

        for (chunk, &overload) in network.chunks().iter().zip(&outcome.overloads) {
            bearing.stress_shares[chunk.index()] = overload as f32;
        }
        bearing.kicks.extend(outcome.scatter.iter().map(|&(chunk, velocity)| Kick {
            chunk,
            velocity,
            passes_for: 0.0,
        }));
        breakable.apply(&outcome.damage);
        struck.damaged.push(island);
        struck.speed = struck.speed.max(speed);

        // A collision has spent the share 1 − (1 − s)² of its energy once it has had the share s of its impulse.
        let impulse_share = 1.0 - (1.0 - outcome.spent_share).sqrt();
        let hardest = pushes.iter().map(|push| push.energy).fold(0.0, f64::max);
        for push in pushes.iter().filter(|push| push.energy > 0.2 * hardest) {
            let kept = groups.kept_shares.entry(push.group).or_insert(1.0);
            *kept = kept.min(impulse_share * push.completion);
        }
    }
    Ok(struck)
}

/// The sudden contacts on each island that has bonds or anchors.
fn find_pushes(
    id: BreakableId,
    hits: &[Hit],
    groups: &ContactGroups,
    resting: &Resting,
    world: &World,
    step: &Step,
) -> BTreeMap<Island, (IslandFrame, Vec<Push>)> {
    let mut by_island = BTreeMap::new();
    let Some(breakable) = world.breakables.get(id) else { return by_island };
    for (index, hit) in hits.iter().enumerate() {
        let (Some(chunk), Some(island)) = (hit.chunk, breakable.island_carried_by(hit.id)) else { continue };
        // A lone chunk that has been cut again is hit on the chunks of that other asset.
        let has_own_chunks = match island {
            Island::Main => true,
            Island::Loose(leader) => breakable.state().clump_size(leader).is_some(),
        };
        if !has_own_chunks || breakable.state().island_of(chunk) != Some(island) {
            continue;
        }
        let Some(frame) = IslandFrame::of(breakable, island, &world.particles) else { continue };
        // Between two things that can't move, there is only what an animation does.
        let group = groups.of_hit[index].unwrap_or(groups.of_row[frame.row]);
        let total = groups.totals.get(&group).copied().unwrap_or_default();
        let chunk_size = breakable.asset().mean_chunk_size() * frame.pose.scale;
        let lasting_impulse = resting.force_on(chunk) * frame.mass_scale() * frame.pose.scale * step.seconds;
        let excess = hit.impulse - lasting_impulse;
        if excess <= 0.0 || total.speed <= SUDDEN * (2.0 * world.gravity().length() * chunk_size).sqrt() {
            continue;
        }
        let completion = completion(hit, world);
        let impulse = excess * completion;
        let push =
            Push { hit: index, group, impulse, completion, energy: impulse * hit.speed.max(0.0) / 2.0 };
        by_island.entry(island).or_insert((frame, Vec::new())).1.push(push);
    }

    for (_, pushes) in by_island.values_mut() {
        let mut impulses = BTreeMap::<u32, f64>::new();
        for push in pushes.iter() {
            *impulses.entry(push.group).or_default() += push.impulse;
        }
        for push in pushes.iter_mut() {
            let total = groups.totals[&push.group];
            let handed_on =
                (push.impulse * total.speed / 2.0).min(total.energy * push.impulse / impulses[&push.group]);
            push.energy = push.energy.max(HANDED_ON * handed_on);
        }
    }
    by_island.retain(|_, (_, pushes)| pushes.iter().any(|push| push.energy > 0.0));
    by_island
}

/// The impulse that would just stop the closing at `hit`, over that which the solver gave. The solver gives less in the
/// step in which a gap closes, and more in a bounce. So this makes a blow the same at any tick rate.
pub(crate) fn completion(hit: &Hit, world: &World) -> f64 {
    const MOST: f64 = 20.0;
    let change_of = |id| {
        let row = world.particles.row(id)?;
        let motion = &world.particles.motion[row];
        let before = world.before_solver[row];
        let change = motion.velocity - before.linear
            + (motion.spin - before.angular).cross(hit.point - motion.pose.position);
        Some(change.dot(hit.normal))
    };
    let slowing = change_of(hit.id).unwrap_or(0.0) - hit.other.and_then(change_of).unwrap_or(0.0);
    if hit.speed > 0.0 && slowing > 0.0 { (hit.speed / slowing).clamp(0.5, MOST) } else { 1.0 }
}
