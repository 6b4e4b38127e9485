//! Explosives: a blast that bursts the model, a charge that knocks out a part of it, and the spall of a hit.

use flinders_fracture::stress::{Load, Response};
use flinders_fracture::{ChunkId, Damage, Island, State};
use flinders_job::{Context, Result};
use flinders_value::Random;
use glam::DVec3;

use super::target::{Target, least_for, wanted_share};
use crate::bearing::Kick;

/// At a power of 1: the share of the bonds that a blast breaks, and the speeds of the nearest pieces, in the model's
/// natural speeds.
const BROKEN_SHARE: f64 = 0.5;
const BLAST_SPEED: f64 = 1.3;
const KNOCK_OUT_SPEED: f64 = 0.6;

/// What a charge does when it goes off.
#[derive(Clone)]
pub(super) struct Charge {
    pub damage: Damage,
    pub kicks: Vec<Kick>,
}

fn jitter(chunk: ChunkId) -> DVec3 {
    Random::new(chunk.0.into()).named("charge").direction()
}

/// A blast at `centre`. Its pressure falls with the square of the distance.
pub(super) fn blast(target: &Target, centre: DVec3, power: f64, context: &Context) -> Result<Charge> {
    let Target { structure, network, frame, .. } = target;
    let asset = structure.asset();
    let distances = network.chunks().iter().map(|&chunk| target.centre_of(chunk).distance(centre));
    let nearest = distances.fold(f64::INFINITY, f64::min);
    // Within this distance the pressure is about even.
    let core = nearest + 0.15 * target.size();
    let pressure = |chunk: ChunkId, core: f64| {
        let offset = target.centre_of(chunk) - centre;
        let share = (core * core + nearest * nearest) / (core * core + offset.length_squared());
        offset.normalize_or(jitter(chunk)) * share
    };

    let load_on = |&chunk: &ChunkId| {
        let side = libm::cbrt(asset.volume_of(chunk));
        Load {
            chunk,
            point: asset.centre_of(chunk),
            force: frame.direction_in_asset(pressure(chunk, core)) * side * side,
        }
    };
    let loads: Vec<Load> = network.chunks().iter().map(load_on).collect();
    let response = Response::new(structure, network, &loads, context)?.around(frame.in_asset(centre));
    let reach = 1.5 * core / frame.pose.scale;
    let wanted = wanted_share(BROKEN_SHARE, power);
    let least = response.bearable_force();
    let force =
        least_for(wanted, least, 1e6 * least, |force| response.outcome_of_force(force, reach).broken_share);

    let speed = BLAST_SPEED * target.natural_speed() * libm::pow(power, 0.3);
    let kick_of = |&chunk: &ChunkId| {
        let push = pressure(chunk, core);
        // The ground throws back what goes down.
        let velocity = push.with_y(push.y.max(0.0)) + (DVec3::Y * 0.25 + jitter(chunk) * 0.2) * push.length();
        Kick { chunk, velocity: frame.vector_in_asset(velocity * speed), passes_for: 0.0 }
    };
    Ok(Charge {
        damage: response.outcome_of_force(force, reach).damage,
        kicks: network.chunks().iter().map(kick_of).collect(),
    })
}

/// Blows out the chunks whose centres lie within `radius` of `centre`. They pass through the rest until they are clear,
/// since a piece that jammed would go on bearing its load.
pub(super) fn knock_out(target: &Target, centre: DVec3, radius: f64, power: f64) -> Charge {
    let chunks = target.network.chunks().iter().copied();
    let released: Vec<ChunkId> =
        chunks.filter(|&chunk| target.centre_of(chunk).distance(centre) <= radius).collect();
    let half_extent = target.bounds.extent().with_y(f64::INFINITY) / 2.0;
    let speed = KNOCK_OUT_SPEED * target.natural_speed() * libm::pow(power.max(1e-3), 0.3);
    let kick_of = |&chunk: &ChunkId| {
        // The way out is the normal of the ellipse in the model's footprint.
        let offset = target.centre_of(chunk) - target.bounds.centre()
            + jitter(chunk) * 0.1 * half_extent.min_element();
        let outward = (offset / (half_extent * half_extent)).normalize_or(DVec3::Z);
        let velocity = (outward + DVec3::Y * 0.15 + jitter(chunk) * 0.3) * speed;
        let passes_for = radius.min(half_extent.min_element()).max(0.04 * target.size()) * 1.5 / speed;
        Kick { chunk, velocity: target.frame.vector_in_asset(velocity), passes_for }
    };
    Charge { kicks: released.iter().map(kick_of).collect(), damage: Damage { released, ..Damage::default() } }
}

/// Throws out the attached chunks nearest to `point`, until `share` of all have come away. It makes up for a projectile
/// along `direction` that has only glanced off, or cracked a solid and moved none of it.
pub(super) fn spall(target: &Target, state: &State, point: DVec3, direction: DVec3, share: f64) -> Charge {
    let asset = target.structure.asset();
    let wanted = (share * asset.chunk_count() as f64).round() as usize;
    let mut released: Vec<ChunkId> = state.chunks_of(Island::Main).collect();
    released.sort_by(|&a, &b| {
        target.centre_of(a).distance(point).total_cmp(&target.centre_of(b).distance(point))
    });
    released.truncate(wanted.saturating_sub(asset.chunk_count() - state.attached_count()));

    // Thin walls are carried along. A solid throws its pieces back out of the crater.
    let along = direction * (1.0 - 2.0 * target.structure.bulkiness.sqrt());
    let speed = KNOCK_OUT_SPEED * target.natural_speed();
    let kick_of = |&chunk: &ChunkId| {
        let aside = (target.centre_of(chunk) - point).reject_from_normalized(direction).normalize_or_zero();
        let velocity = (along + aside * 0.5 + DVec3::Y * 0.4 + jitter(chunk) * 0.3) * speed;
        Kick { chunk, velocity: target.frame.vector_in_asset(velocity), passes_for: 0.0 }
    };
    Charge { kicks: released.iter().map(kick_of).collect(), damage: Damage { released, ..Damage::default() } }
}
