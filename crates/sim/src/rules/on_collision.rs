//! On Collision: the particles that have hit something in this tick, and the hardest hit of each.

use std::sync::Arc;

use flinders_job::Result;
use glam::DVec3;

use crate::rule::{Behaviour, Phase, Step};
use crate::stream::Batch;
use crate::world::{Hit, World};
use crate::{Input, Rule, Selector};

/// Its outputs are those particles, what they hit, and the point, normal, impulse, speed and other ID of each hit.
/// A particle that hit nothing reads those of the hardest hit of all.
#[derive(Clone)]
pub struct OnCollision {
    /// Without it, anything counts.
    pub with: Option<Selector>,
    pub least_speed: Input,
    pub least_impulse: Input,
}

impl From<OnCollision> for Rule {
    fn from(settings: OnCollision) -> Self {
        Self::new(settings)
    }
}

impl Behaviour for OnCollision {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        world.hits.get_or_insert_default();
        let others = self.with.as_ref().map(|with| step.rows_of(with, world));
        let among = |rows: &[u32], id| {
            world.particles.row(id).filter(|&row| rows.binary_search(&(row as u32)).is_ok())
        };
        let mut hits = Vec::new();
        for hit in world.hits.iter().flatten() {
            let is_wanted =
                others.as_ref().is_none_or(|rows| hit.other.and_then(|other| among(rows, other)).is_some());
            if let Some(row) = among(&step.rows, hit.id).filter(|_| is_wanted) {
                let scope = step.scope(world, Some(row));
                if hit.speed >= scope.number(&self.least_speed)?
                    && hit.impulse >= scope.number(&self.least_impulse)?
                {
                    hits.push(*hit);
                }
            }
        }
        hits.sort_by(|a, b| a.id.cmp(&b.id).then(b.impulse.total_cmp(&a.impulse)));
        hits.dedup_by_key(|hit| hit.id);
        let hardest = hits.iter().max_by(|a, b| a.impulse.total_cmp(&b.impulse));
        let values = |value: fn(&Hit) -> DVec3| Batch::Values {
            each: Arc::new(hits.iter().map(|hit| (hit.id, value(hit))).collect()),
            otherwise: hardest.map_or(DVec3::ZERO, value),
        };
        Ok(vec![
            Batch::Particles(hits.iter().map(|hit| hit.id).collect()),
            Batch::Particles(hits.iter().filter_map(|hit| hit.other).collect()),
            values(|hit| hit.point),
            values(|hit| hit.normal),
            values(|hit| DVec3::splat(hit.impulse)),
            values(|hit| DVec3::splat(hit.speed)),
            values(|hit| DVec3::splat(hit.other.map_or(-1.0, |other| other.0.into()))),
        ])
    }
}
