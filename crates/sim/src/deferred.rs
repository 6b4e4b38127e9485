//! Loop fusion for ticks in which particles only fly.
//!
//! While no rule needs more of a particle than its own motion, each tick's updates are queued and not run. The queue
//! is later run on a few particles at a time, which stay in the processor's cache through all of it. Each particle
//! sees the same operations in the same order, so the result is the same to the bit.

use std::sync::Arc;

use rayon::prelude::*;

use crate::ids::Group;
use crate::motion::Motion;
use crate::particles::Particles;

/// Changes a run of particles, given their groups.
pub(crate) type Update = Arc<dyn Fn(&mut [Motion], &[Group]) + Send + Sync>;

/// What a rule needs in a tick.
pub(crate) enum Need {
    /// Particles that are up to date.
    CurrentParticles,
    /// No particle. It is run with no rows.
    Nothing,
    /// Only that this is done, at some time before the particles are next read.
    Deferred(Update),
}

/// What has yet to be done to the particles, in order.
#[derive(Clone, Default)]
pub(crate) struct DeferredUpdates {
    queue: Vec<Update>,
}

impl DeferredUpdates {
    /// Past this length, waiting gains nothing more.
    const LONGEST: usize = 64;
    /// The particles that go through the queue together.
    const BLOCK: usize = 16;

    pub fn push(&mut self, update: Update) {
        self.queue.push(update);
    }

    /// Queues one step of flight.
    pub fn push_flight(&mut self, seconds: f64) {
        self.push(Arc::new(move |motions, _| {
            for motion in motions {
                motion.advance(seconds);
            }
        }));
    }

    pub fn is_full(&self) -> bool {
        self.queue.len() > Self::LONGEST
    }

    /// Runs the queue and empties it. Returns whether every particle is still within the range of numbers.
    pub fn flush(&mut self, particles: &mut Particles) -> bool {
        let queue = std::mem::take(&mut self.queue);
        if queue.is_empty() {
            return true;
        }
        let blocks =
            particles.motion.par_chunks_mut(Self::BLOCK).zip(particles.group.par_chunks(Self::BLOCK));
        blocks.with_min_len(64).all(|(motions, groups)| {
            for update in &queue {
                update(motions, groups);
            }
            motions.iter().all(Motion::is_in_range)
        })
    }
}
