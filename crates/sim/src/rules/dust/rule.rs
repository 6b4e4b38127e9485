//! Dust in each tick: starts motes at the bonds that have broken, and where pieces have landed hard.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::{Actor, Image, Matter, Shape};
use flinders_value::Random;
use glam::DVec3;

use super::mote::{Air, Mote};
use super::shapes::MoteShapes;
use crate::ids::Id;
use crate::rule::{Behaviour, Phase, Posing};
use crate::step::{Batch, Scope, Step};
use crate::world::World;
use crate::{Input, Rule};

/// How many motes of each kind a whole share is.
const MOTES: f64 = 900.0;
/// The shares that the breaking of all of a model's bonds gives, and its fall by its own size.
const CRACK_YIELD: f64 = 0.7;
const LANDING_YIELD: f64 = 4.0;
/// As a share of the model's size, before it swells.
const PUFF_RADIUS: f64 = 0.04;
/// Cracks give no more than this many of each kind, and nor do landings. They thin out as that nears, so that late ones
/// still get some.
const MOST_MOTES: f64 = 500.0;

/// The parameters of Dust.
pub struct Dust {
    /// Each multiplies what the substance gives.
    pub dust: Input,
    pub grit: Input,
    /// Without one, it goes with the model's size.
    pub life_span: Option<Input>,
    pub drift: Input,
    pub seed: Input,
    /// The texture of a puff.
    pub cloud: Arc<Image>,
}

impl From<Dust> for Rule {
    fn from(settings: Dust) -> Self {
        Self::new(DustRule {
            settings: Arc::new(settings),
            puffs: Vec::new(),
            grains: Vec::new(),
            shapes: BTreeMap::new(),
            drift: DVec3::ZERO,
            from_cracks: Tally::default(),
            from_landings: Tally::default(),
        })
    }
}

#[derive(Clone)]
struct DustRule {
    settings: Arc<Dust>,
    puffs: Vec<Mote>,
    grains: Vec<Mote>,
    /// By the bits of their colour.
    shapes: BTreeMap<[u64; 3], MoteShapes>,
    /// As it was when the first mote started, since a path can't change afterwards.
    drift: DVec3,
    from_cracks: Tally,
    from_landings: Tally,
}

/// How many motes have been made.
#[derive(Clone, Copy, Default)]
struct Tally {
    puffs: u64,
    grains: u64,
}

/// A place that gives off motes in this tick.
struct Spot {
    point: DVec3,
    velocity: DVec3,
    /// The speed at which they scatter from that.
    scatter: f64,
    /// Its share of [`MOTES`].
    share: f64,
    matter: Matter,
    is_landing: bool,
}

impl Behaviour for DustRule {
    fn phase(&self) -> Phase {
        Phase::Forces
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        // Asking for these is what has them recorded.
        world.cracks.get_or_insert_default();
        world.hits.get_or_insert_default();
        let Some(size) =
            world.initial_bounds.map(|bounds| bounds.size()).filter(|&size| step.on && size > 0.0)
        else {
            return Ok(Vec::new());
        };
        let rule = self.settings.clone();
        let scope = step.scope(world, None);
        let [dust, grit] = [scope.number(&rule.dust)?, scope.number(&rule.grit)?];
        let natural_speed = (world.pace() * size).sqrt();
        let life =
            scope.optional(&rule.life_span, Scope::number)?.unwrap_or(0.8 + 2.4 * size / natural_speed);
        if self.puffs.is_empty() {
            self.drift = scope.vector(&rule.drift)? + DVec3::Y * 0.03 * natural_speed;
        }
        let random = step.random(scope.whole(&rule.seed)?).with(step.tick.0);

        let spots =
            [cracks(world, natural_speed), landings(world, size, natural_speed)].into_iter().flatten();
        for (spot, index) in spots.zip(0..) {
            let random = random.with(index);
            let tally = if spot.is_landing { &mut self.from_landings } else { &mut self.from_cracks };
            let count = |made: u64, amount: f64, share: f64, kind: &str| {
                let room = (1.0 - made as f64 / (MOST_MOTES * amount)).max(0.0);
                (MOTES * amount * share * spot.share * room + random.named(kind).unit()) as u64
            };
            let puff_count = count(tally.puffs, dust, spot.matter.dust, Actor::DUST);
            let grain_count = count(tally.grains, grit, 0.4 + 0.6 * spot.matter.dust, Actor::GRIT);
            tally.puffs += puff_count;
            tally.grains += grain_count;
            if puff_count + grain_count == 0 {
                continue;
            }
            step.context
                .limits
                .check_particles(world.particles.id_count() + (puff_count + grain_count) as usize)?;
            let color = spot.matter.color;
            let shapes = self
                .shapes
                .entry(color.map(f64::to_bits))
                .or_insert_with(|| MoteShapes::new(color, &rule.cloud));
            let mut start = |kind: &'static str, shape: &Shape, radius: f64, random: Random| {
                let id = world.particles.reserve(1);
                Mote {
                    actor: world.add_actor(kind, id, shape.clone()),
                    birth: step.time,
                    life: (life * (1.0 + 0.35 * random.named("life").signed())).max(1e-9),
                    position: spot.point + random.named("place").direction() * radius,
                    velocity: spot.velocity
                        + random.named("way").direction() * spot.scatter * random.named("speed").unit(),
                    radius,
                    random,
                }
            };
            for random in (0..puff_count).map(|mote| random.named(Actor::DUST).with(mote)) {
                let radius = size * PUFF_RADIUS * (1.0 + 0.5 * random.named("size").signed());
                self.puffs.push(start(Actor::DUST, &shapes.puff, radius, random));
            }
            for random in (0..grain_count).map(|mote| random.named(Actor::GRIT).with(mote)) {
                // Small grains are the most.
                let radius = size * (0.002 + 0.008 * random.named("size").unit().powi(3));
                let shape = &shapes.grains[random.bits() as usize % shapes.grains.len()];
                self.grains.push(start(Actor::GRIT, shape, radius, random));
            }
        }
        Ok(Vec::new())
    }

    fn pose_actors(&self, actors: &mut [Actor], posing: &Posing) -> Result<()> {
        let air =
            Air { gravity: posing.world.gravity().length(), floor: posing.world.floor, drift: self.drift };
        for puff in &self.puffs {
            puff.pose_as_dust(&mut actors[puff.actor.index()], posing.time, &air);
        }
        for grain in &self.grains {
            grain.pose_as_grit(&mut actors[grain.actor.index()], posing.time, &air);
        }
        Ok(())
    }
}

fn cracks(world: &World, natural_speed: f64) -> Vec<Spot> {
    let mut spots = Vec::new();
    let mut whole_areas = BTreeMap::new();
    for crack in world.cracks.iter().flatten() {
        let Some(asset) = world.breakables.get(crack.of).map(|breakable| breakable.asset()) else { continue };
        let whole_area: f64 = *whole_areas
            .entry(crack.of)
            .or_insert_with(|| asset.bonds().map(|(_, bond)| bond.section.area).sum());
        // Fine matter is slowed by the air at once.
        let velocity = (crack.velocity * 0.7).clamp_length_max(0.8 * natural_speed);
        spots.push(Spot {
            point: crack.point,
            velocity,
            scatter: 0.1 * natural_speed + 0.5 * velocity.length(),
            share: (CRACK_YIELD * crack.area / whole_area).min(0.02),
            matter: *asset.chunk(crack.chunk).matter().unwrap_or(&Matter::CONCRETE),
            is_landing: false,
        });
    }
    spots
}

/// The hits of bonded pieces. Each gives as much as it takes of the energy of the model's fall by its own `size`.
fn landings(world: &World, size: f64, natural_speed: f64) -> Vec<Spot> {
    /// A slower hit gives nothing.
    const HARD: f64 = 0.2;
    /// No one hit gives more than this share.
    const MOST: f64 = 0.03;
    let mut spots = Vec::new();
    for hit in world.hits.iter().flatten().filter(|hit| hit.speed > HARD * natural_speed) {
        let of_source = || Some(world.breakables.of_source(hit.id)?.1).zip(hit.chunk);
        let Some((breakable, chunk)) = world.breakables.bonded_chunk(hit.id).or_else(of_source) else {
            continue;
        };
        let is_piece =
            |id: Id| world.breakables.bonded_chunk(id).is_some() || world.breakables.of_source(id).is_some();
        // A projectile's dust comes from the cracks that it makes.
        let Some(row) = world.particles.row(hit.id).filter(|_| hit.other.is_none_or(is_piece)) else {
            continue;
        };
        let info = &world.particles.info[row];
        let all_chunks = &breakable.asset().chunks().properties;
        let whole_mass = info.mass * all_chunks.iter().map(|own| own.mass(1.0)).sum::<f64>()
            / info.body.properties().mass(1.0);
        let speed = hit.speed.min(natural_speed);
        // The air that is pressed out carries the dust away along the ground.
        let outward = (hit.point - world.particles.motion[row].pose.position).with_y(0.0).normalize_or_zero();
        spots.push(Spot {
            point: hit.point,
            velocity: (outward * 0.3 + DVec3::Y * 0.1) * speed,
            scatter: 0.4 * speed,
            share: (LANDING_YIELD * hit.impulse * speed * 2.0 / (whole_mass * world.pace() * size)).min(MOST),
            matter: *breakable.asset().chunk(chunk).matter().unwrap_or(&Matter::CONCRETE),
            is_landing: true,
        });
    }
    spots
}
