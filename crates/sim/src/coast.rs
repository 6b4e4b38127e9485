//! Ticks in which particles only fly.
//!
//! While no rule needs more of a particle than its own motion, what the ticks do is only noted. It is then done to a
//! few particles at a time, which stay in the cache through all of it. The result is the same to the bit.

use std::sync::Arc;

use rayon::prelude::*;

use crate::particles::{Group, Motion, Particles};

/// Changes a run of particles, given their groups.
pub(crate) type Change = Arc<dyn Fn(&mut [Motion], &[Group]) + Send + Sync>;

/// What a rule needs in a tick.
pub(crate) enum Need {
    /// Particles that are up to date.
    Present,
    /// No particle. It is run with no rows.
    Nothing,
    /// Only this done.
    Later(Change),
}

/// What has yet to be done to the particles, in order.
#[derive(Clone, Default)]
pub(crate) struct Backlog(pub Vec<Change>);

impl Backlog {
    /// Past this length, waiting gains nothing more.
    pub const LONGEST: usize = 64;

    pub fn advance(&mut self, seconds: f64) {
        self.0
            .push(Arc::new(move |motions, _| motions.iter_mut().for_each(|motion| motion.advance(seconds))));
    }

    /// Returns false if a particle has left the range of numbers.
    pub fn settle(&mut self, particles: &mut Particles) -> bool {
        const BLOCK: usize = 16;
        let changes = std::mem::take(&mut self.0);
        let blocks = particles.motion.par_chunks_mut(BLOCK).zip(particles.group.par_chunks(BLOCK));
        changes.is_empty()
            || blocks.with_min_len(64).all(|(motions, groups)| {
                changes.iter().for_each(|change| change(motions, groups));
                motions.iter().all(Motion::is_in_range)
            })
    }
}
