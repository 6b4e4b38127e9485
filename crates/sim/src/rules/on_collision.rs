//! On Collision: a rule that gives the particles which have hit something in this tick, and the hardest hit of each.

use std::sync::Arc;

use flinders_job::Result;
use glam::DVec3;

use crate::controls::Selector;
use crate::ids::Id;
use crate::input::Input;
use crate::particles::Particles;
use crate::rule::{Behaviour, Phase, Rule};
use crate::step::{Batch, Step};
use crate::world::{Hit, World};

/// Its outputs are the particles that hit something, the particles that they hit, and each hit's point, normal,
/// impulse, speed and other ID. A particle that hit nothing reads the values of the hardest hit of all.
#[derive(Clone)]
pub struct OnCollision {
    /// Only hits with these particles count. Without it, a hit with anything does.
    pub with: Option<Selector>,
    pub least_speed: Input,
    pub least_impulse: Input,
}

impl From<OnCollision> for Rule {
    fn from(settings: OnCollision) -> Self {
        Self::new(settings)
    }
}

impl OnCollision {
    /// The hits of this tick that count, in the order in which they were reported.
    fn matching_hits(&self, world: &World, step: &Step) -> Result<Vec<Hit>> {
        let particles = &world.particles;
        let partner_rows = self.with.as_ref().map(|with| step.rows_of(with, world));
        let scope = step.scope(world, None);
        let mut hits = Vec::new();
        for (index, hit) in world.hits.iter().flatten().enumerate() {
            step.context.check_at(index)?;
            let Some(row) = row_among(particles, &step.rows, hit.id) else { continue };
            if let Some(partner_rows) = &partner_rows {
                let partner_row = hit.other.and_then(|other| row_among(particles, partner_rows, other));
                if partner_row.is_none() {
                    continue;
                }
            }
            let scope = scope.of(row);
            if hit.speed >= scope.number(&self.least_speed)?
                && hit.impulse >= scope.number(&self.least_impulse)?
            {
                hits.push(*hit);
            }
        }
        Ok(hits)
    }
}

/// The row of the particle `id`, if it is alive and among the ascending `rows`.
fn row_among(particles: &Particles, rows: &[u32], id: Id) -> Option<usize> {
    particles.row(id).filter(|&row| rows.binary_search(&(row as u32)).is_ok())
}

impl Behaviour for OnCollision {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        // Hits are recorded only once a rule has asked for them, which this does.
        world.hits.get_or_insert_default();
        let mut hits = self.matching_hits(world, step)?;

        // The sort puts each particle's hardest hit first among its own, and that is the one which is kept.
        hits.sort_by(|a, b| a.id.cmp(&b.id).then(b.impulse.total_cmp(&a.impulse)));
        hits.dedup_by_key(|hit| hit.id);

        let hardest = hits.iter().max_by(|a, b| a.impulse.total_cmp(&b.impulse));
        let values = |value_of: fn(&Hit) -> DVec3| Batch::Values {
            each: Arc::new(hits.iter().map(|hit| (hit.id, value_of(hit))).collect()),
            otherwise: hardest.map_or(DVec3::ZERO, value_of),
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
