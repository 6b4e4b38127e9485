//! The structure that is to be hit, and trials of hits on it.

use std::sync::Arc;

use flinders_fracture::stress::{Blow, Load, Network, Response, Structure};
use flinders_fracture::{ChunkId, Island};
use flinders_job::{Context, Result};
use flinders_mesh::Bounds;
use glam::DVec3;

use crate::breakable::BreakableId;
use crate::island_frame::IslandFrame;
use crate::world::World;

/// All its values are in the world, unless they say otherwise.
#[derive(Clone)]
pub(super) struct Target {
    pub id: BreakableId,
    pub structure: Arc<Structure>,
    pub network: Arc<Network>,
    pub frame: IslandFrame,
    pub bounds: Bounds,
    pub mass: f64,
    pub centre_of_mass: DVec3,
    /// The acceleration of a fall.
    pub pace: f64,
}

impl Target {
    /// None unless the particle in `row` is a source whose bonds carry load.
    pub fn of(row: usize, world: &mut World, context: &Context) -> Result<Option<Self>> {
        let pace = world.pace();
        let source = &world.particles.info[row];
        let Some((id, _)) = world.breakables.of_source(source.id) else { return Ok(None) };
        let Some(breakable) = world.breakables.get_mut(id) else { return Ok(None) };
        let (Some(network), Some(bearing)) = (breakable.network(Island::Main, context)?, &breakable.bearing)
        else {
            return Ok(None);
        };
        let frame = IslandFrame::of_row(row, &world.particles);
        let points = source.body.properties().points.iter();
        let structure = bearing.structure.clone();
        let mass: f64 = network.chunks().iter().map(|&chunk| structure.mass_of(chunk)).sum();
        Ok(Some(Self {
            id,
            structure,
            network,
            frame,
            bounds: Bounds::of(points.map(|&point| frame.pose.carry(point).position)),
            mass: mass * frame.mass_scale(),
            centre_of_mass: frame.pose.position,
            pace,
        }))
    }

    pub fn size(&self) -> f64 {
        self.bounds.size()
    }

    /// The speed at which things of its size move (a Froude number of 1).
    pub fn natural_speed(&self) -> f64 {
        (self.pace * self.size()).sqrt()
    }

    pub fn centre_of(&self, chunk: ChunkId) -> DVec3 {
        self.frame.in_world(self.structure.asset().centre_of(chunk))
    }

    /// Of the chunks that are no chips, that whose centre is nearest to `point`.
    pub fn large_chunk_near(&self, point: DVec3) -> ChunkId {
        let asset = self.structure.asset();
        let chunks = self.network.chunks();
        let mean_volume =
            chunks.iter().map(|&chunk| asset.volume_of(chunk)).sum::<f64>() / chunks.len() as f64;
        let large = chunks.iter().copied().filter(|&chunk| asset.volume_of(chunk) >= 0.5 * mean_volume);
        let distance = |chunk: ChunkId| self.centre_of(chunk).distance(point);
        large.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(ChunkId(0))
    }

    /// How it answers to a push at `point` along `direction`.
    pub fn response_at(&self, point: DVec3, direction: DVec3, context: &Context) -> Result<Response<'_>> {
        let chunk = self.large_chunk_near(point);
        let load = Load {
            chunk,
            point: self.frame.in_asset(point),
            force: self.frame.direction_in_asset(direction),
        };
        Response::new(&self.structure, &self.network, &[load], context)
    }

    /// The share of the bonds that a hit of this `energy` and `speed` breaks.
    pub fn broken_share(&self, response: &Response, energy: f64, speed: f64) -> f64 {
        let scale = self.frame.pose.scale;
        let energy = energy / (self.frame.mass_scale() * scale * scale);
        response
            .outcome(Blow { energy, speed: speed / scale, falling_speed: self.natural_speed() / scale })
            .broken_share
    }
}

/// The share of the bonds that a hit should break, if it is `usual` at a `power` of 1. It nears 1 as the power grows.
pub(super) fn wanted_share(usual: f64, power: f64) -> f64 {
    /// Some bonds are out of reach of any hit.
    const MOST: f64 = 0.85;
    // A weak hit must still knock something out.
    let exponent = power.max(power.sqrt());
    MOST * (1.0 - libm::pow(1.0 - usual / MOST, exponent))
}

/// The least value from `least` to `most` at which `broken_share` is as `wanted`, by bisection of its logarithm. Damage
/// can level off short of that. Then a far harder hit would add little, so nearly that level is enough.
pub(super) fn least_for(
    wanted: f64,
    mut least: f64,
    mut most: f64,
    broken_share: impl Fn(f64) -> f64,
) -> f64 {
    const ROUNDS: usize = 14;
    const NEARLY: f64 = 0.9;
    let reachable = broken_share(most);
    let wanted = if reachable > 0.0 { wanted.min(NEARLY * reachable) } else { wanted };
    let is_enough = |value: f64| broken_share(value) >= wanted;
    if is_enough(least) {
        return least;
    }
    for _ in 0..ROUNDS {
        let middle = least.sqrt() * most.sqrt();
        if is_enough(middle) {
            most = middle;
        } else {
            least = middle;
        }
    }
    most
}
