//! Smash in each tick: plans the hit once, carries it out, and keeps the debris near.

use std::sync::Arc;

use flinders_fracture::Island;
use flinders_job::text::rounded;
use flinders_job::{Result, bail};
use glam::DVec3;

use super::charge::{Charge, blast, knock_out, spall};
use super::drop::raise;
use super::projectile::{Aim, BALL, BULLET, Projectile};
use super::settings::{Smash, SmashBy};
use super::target::Target;
use crate::Rule;
use crate::rule::{Behaviour, Phase};
use crate::step::{Batch, Scope, Step};
use crate::world::World;

/// A source is cut and bonded within this many ticks of its birth.
const TICKS_TO_BOND: f64 = 2.0;

/// At a power of 1, a projectile knocks out at least this share of the pieces, within so many ticks.
const LEAST_SPALL: f64 = 0.13;
const TICKS_TO_SPALL: f64 = 4.0;

impl From<Smash> for Rule {
    fn from(settings: Smash) -> Self {
        Self::new(SmashRule { settings: Arc::new(settings), shots: Vec::new() })
    }
}

#[derive(Clone)]
struct SmashRule {
    settings: Arc<Smash>,
    /// One for each source that it has been given.
    shots: Vec<Shot>,
}

#[derive(Clone)]
struct Shot {
    target: Target,
    /// That of the hit, in seconds.
    time: f64,
    /// Until it goes off.
    charge: Option<Charge>,
    projectile: Option<Projectile>,
    /// The share of the pieces that the projectile must knock out, until that has been seen to.
    least_spall: Option<f64>,
    shows_projectile: bool,
    throw: Option<f64>,
}

impl Behaviour for SmashRule {
    fn phase(&self) -> Phase {
        Phase::Staging
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        for row in step.rows.iter().map(|&row| row as usize) {
            let info = &world.particles.info[row];
            let age = step.tick.since(info.birth);
            if self.shots.iter().any(|shot| shot.target.id.source == info.id) {
                continue;
            }
            match Target::of(row, world, step.context)? {
                Some(target) => self.shots.push(self.settings.plan(target, world, step)?),
                None if age < TICKS_TO_BOND => {}
                None => {
                    bail!("it hits structures, but no Bonds rule with model = \"stress\" runs on this group")
                }
            }
        }
        for shot in &mut self.shots {
            let time_to_hit = shot.time - step.time;
            if let Some(projectile) = &mut shot.projectile {
                projectile.enter(
                    time_to_hit,
                    shot.target.size(),
                    &self.settings.group,
                    shot.shows_projectile,
                    world,
                    step,
                );
                projectile.follow(time_to_hit, &shot.target, world, step);
                if let Some(share) =
                    shot.least_spall.take_if(|_| -time_to_hit > TICKS_TO_SPALL * step.whole_seconds)
                    && let Some(breakable) = world.breakables.get(shot.target.id)
                {
                    let direction = projectile.velocity.normalize();
                    shot.charge =
                        Some(spall(&shot.target, breakable.state(), projectile.touched, direction, share));
                }
            }
            if let Some(charge) = shot.charge.take_if(|_| time_to_hit <= 1e-9) {
                set_off(charge, &shot.target, world, step);
            }
            if let Some(throw) = shot.throw.filter(|_| time_to_hit < 2.0 * step.whole_seconds) {
                slow_debris(&shot.target, throw, world, step.seconds);
                calm_rubble(&shot.target, -time_to_hit, world, step.seconds);
            }
        }
        Ok(Vec::new())
    }

    fn early_phase(&self) -> Option<Phase> {
        Some(Phase::Animation)
    }

    fn early_tick(&mut self, world: &mut World, step: &Step) -> Result<()> {
        for shot in &self.shots {
            if let Some(projectile) = &shot.projectile {
                projectile.lead(shot.time - step.time, world);
            }
        }
        Ok(())
    }
}

impl Smash {
    fn plan(&self, target: Target, world: &mut World, step: &Step) -> Result<Shot> {
        let context = step.context;
        let scope = step.scope(world, Some(target.frame.row));
        let length = |scope: &Scope, input: &_| scope.length(input, target.size());
        let by = scope.choice(&self.by)?;
        let power = scope.number(&self.power)?;
        let at = scope.optional(&self.at, Scope::vector)?;
        let height = scope.optional(&self.height, length)?;
        let radius = length(&scope, &self.knock_out)?;
        let direction = scope.optional(&self.direction, Scope::vector)?.map(DVec3::normalize_or_zero);
        let mut shot = Shot {
            time: step.time + scope.number(&self.delay)?,
            charge: None,
            projectile: None,
            least_spall: None,
            shows_projectile: scope.switch(&self.shows_projectile)?,
            throw: scope.optional(&self.throw, length)?,
            target: target.clone(),
        };

        match by {
            SmashBy::Drop => shot.time = step.time + raise(&target, height, power, world, context)?,
            SmashBy::Ball | SmashBy::Bullet => {
                if direction == Some(DVec3::ZERO) {
                    bail!("`direction` has no length");
                }
                let calibre = if by == SmashBy::Ball { &BALL } else { &BULLET };
                let projectile = Projectile::plan(&target, calibre, &Aim { at, direction, power }, context)?;
                if projectile.misses {
                    world.notes.add(
                        "hit_misses",
                        "the line through `at` along `direction` misses the model, so nothing is hit",
                    );
                }
                shot.least_spall = (!projectile.misses).then(|| LEAST_SPALL * power.min(1.0).powi(2));
                shot.projectile = Some(projectile);
            }
            SmashBy::Blast => {
                let centre = at.unwrap_or(target.centre_of_mass);
                if target.bounds.grown(target.size()).holds(centre) {
                    shot.charge = Some(blast(&target, centre, power, context)?);
                } else {
                    world.notes.add("hit_misses", "`at` is too far from the model for the blast to reach it");
                }
            }
            SmashBy::Weight if radius > 0.0 => {
                let right_foot =
                    target.bounds.centre().with_x(target.bounds.max.x).with_y(target.bounds.min.y);
                let charge = knock_out(&target, at.unwrap_or(right_foot), radius, power);
                if charge.damage.is_empty() {
                    world.notes.add(
                        "hit_misses",
                        "no piece has its centre within `knock_out` of `at`, so nothing is knocked out",
                    );
                }
                shot.charge = Some(charge);
            }
            SmashBy::Weight => {
                shot.time = step.time;
                note_if_it_stands(&target, world);
            }
        }
        world.staged_hit.get_or_insert(shot.time);
        Ok(shot)
    }
}

fn note_if_it_stands(target: &Target, world: &mut World) {
    let Some(bearing) = world.breakables.get(target.id).and_then(|breakable| breakable.bearing.as_ref())
    else {
        return;
    };
    let worst = bearing.stress_shares.iter().copied().fold(0.0, f32::max);
    if worst <= 1.0 {
        let text = format!(
            "the model stands: its most loaded bond bears {}% of its strength; try --knock-out, a larger --real-size or a weaker substance",
            rounded(100.0 * f64::from(worst))
        );
        world.notes.add("stands", text);
    }
}

fn set_off(charge: Charge, target: &Target, world: &mut World, step: &Step) {
    let Some(breakable) = world.breakables.get_mut(target.id).filter(|_| !charge.damage.is_empty()) else {
        return;
    };
    breakable.apply(&charge.damage);
    breakable.split_if_damaged();
    if let Some(bearing) = &mut breakable.bearing {
        bearing.kicks.extend(charge.kicks);
    }
    if let Some(loading) = &mut world.loading {
        loading.first_break.get_or_insert(step.time);
    }
}

/// Air drag, on the part of each piece's speed that would carry it further than `throw`. A fall is left alone.
fn slow_debris(target: &Target, throw: f64, world: &mut World, seconds: f64) {
    /// The excess falls to 1/e over this share of the throw.
    const STOPPING_SHARE: f64 = 0.2;
    let Some(breakable) = world.breakables.get(target.id) else { return };
    let cruising_speed = 0.65 * (target.pace * throw).sqrt();
    let kept_of = |speed: f64, limit: f64| {
        let excess = (speed - limit) * libm::exp(-seconds * speed / (STOPPING_SHARE * throw));
        (limit + excess) / speed
    };
    let chunks = breakable.asset().chunk_ids();
    let leaders = chunks.filter(|&chunk| breakable.state().island_of(chunk) == Some(Island::Loose(chunk)));
    for island in leaders.map(Island::Loose).chain([Island::Main]) {
        let Some(row) = world.particles.row(breakable.carrier_of(island)) else { continue };
        let chunk_count = match island {
            Island::Main => breakable.state().attached_count(),
            Island::Loose(leader) => breakable.state().clump_size(leader).unwrap_or(1),
        };
        // A large section that topples swings its leader about faster than it travels itself.
        let is_large = chunk_count > 1 && 20 * chunk_count > breakable.asset().chunk_count();
        let cruising_speed = if is_large { 1.7 * cruising_speed } else { cruising_speed };
        let motion = &mut world.particles.motion[row];
        let thrown = motion.velocity.with_y(motion.velocity.y.max(0.0));
        if thrown.length() > cruising_speed {
            motion.velocity -= thrown * (1.0 - kept_of(thrown.length(), cruising_speed));
        }
        let rim_speed =
            motion.spin.length() * world.particles.info[row].body.properties().radius * motion.pose.scale;
        if rim_speed > cruising_speed {
            motion.spin *= kept_of(rim_speed, cruising_speed);
        }
    }
}

/// Rubble digs into the ground and into its own grit, where a rigid body would roll and rock on. So once the model has
/// had time to fall, turning and sliding meet a dry friction. That stops what is slow, and hardly hinders what topples.
fn calm_rubble(target: &Target, since_hit: f64, world: &mut World, seconds: f64) {
    /// When it begins and when it is full, in the times that the model takes to move by its size at its natural speed.
    const ONSET: [f64; 2] = [1.5, 4.0];
    /// As a share of gravity.
    const DECELERATION: f64 = 0.3;
    let Some(breakable) = world.breakables.get(target.id) else { return };
    let progress = (since_hit * target.natural_speed() / target.size() - ONSET[0]) / (ONSET[1] - ONSET[0]);
    let lost_speed = DECELERATION * progress.min(1.0) * world.gravity().length() * seconds;
    if lost_speed <= 0.0 {
        return;
    }
    let asset = breakable.asset();
    let islands = asset.chunk_ids().map(Island::Loose).chain([Island::Main]);
    for island in islands {
        let Some(row) = world.particles.row(breakable.carrier_of(island)) else { continue };
        let chunk_count =
            world.breakables.compound_of(world.particles.info[row].id).map_or(1, |compound| compound.count());
        let motion = &mut world.particles.motion[row];
        let radius = 0.5 * asset.mean_chunk_size() * motion.pose.scale * libm::cbrt(chunk_count as f64);
        let speed = motion.velocity.with_y(0.0).length().max(motion.spin.length() * radius);
        // What falls is left alone.
        if speed > 0.0 && motion.velocity.y > -0.1 * target.natural_speed() {
            let kept = (1.0 - lost_speed / speed).max(0.0);
            motion.velocity *= DVec3::new(kept, 1.0, kept);
            motion.spin *= kept;
        }
    }
}
