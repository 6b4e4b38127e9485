//! Tracked inheritance: debris goes on sharing the motion of its source, even after that has gone.

use glam::{DQuat, DVec3};

use crate::particles::{Id, Motion};
use crate::world::World;

/// Ties a fragment to its source.
#[derive(Clone)]
pub(super) struct Tether {
    id: Id,
    source: Id,
    share: f64,
    /// The parts of its velocity and of its spin that are the source's.
    carried: (DVec3, DVec3),
}

impl Tether {
    pub fn new(id: Id, place: DVec3, source: (Id, &Motion), share: f64) -> Self {
        Self { id, source: source.0, share, carried: carried(source.1, place, share) }
    }

    /// Makes the step of the fragment again: its own part of it, and then the source's. So it goes round a spinning
    /// source exactly, instead of drifting off along tangents. Returns whether the fragment still lives.
    pub fn pull(&mut self, world: &mut World, seconds: f64) -> bool {
        let source = world.motion_mut(self.source).copied();
        let (Some(row), Some(source)) = (world.particles.row(self.id), source) else { return false };
        world.ghosts.insert(self.source, Motion { is_rigid: false, acceleration: DVec3::ZERO, ..source });
        let motion = &mut world.particles.motion[row];
        let turn = DQuat::from_scaled_axis(source.pose.turn_since(&source.previous) * self.share);
        let (velocity, spin) = (motion.velocity - self.carried.0, motion.spin - self.carried.1);
        if !motion.is_rigid {
            let mean = (motion.pose.position - motion.previous.position) / seconds - self.carried.0;
            let (own, centre) = (motion.reach(mean, spin, seconds), source.previous.position);
            motion.pose.position =
                centre.lerp(source.pose.position, self.share) + turn * (own.position - centre);
            motion.pose.rotation = (turn * own.rotation).normalize();
        }
        self.carried = carried(&source, motion.pose.position, self.share);
        (motion.velocity, motion.spin) = (turn * velocity + self.carried.0, turn * spin + self.carried.1);
        true
    }
}

fn carried(source: &Motion, place: DVec3, share: f64) -> (DVec3, DVec3) {
    (source.velocity_at(place) * share, source.spin * share)
}
