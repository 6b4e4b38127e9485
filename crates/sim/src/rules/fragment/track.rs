//! Tracked inheritance: a fragment goes on sharing the motion of its source, even after the source has died.
//!
//! The fragment's motion is split into its own part and the part that it inherits. Each step is then made again: first
//! its own part, and then the source's rigid motion. So it goes round a spinning source exactly, instead of drifting
//! off along tangents.

use glam::{DQuat, DVec3};

use crate::ids::Id;
use crate::motion::Motion;
use crate::world::World;

/// Ties a fragment to the motion of its source.
#[derive(Clone)]
pub(super) struct Tether {
    fragment: Id,
    source: Id,
    /// The fraction of the source's motion that the fragment shares.
    inheritance: f64,
    /// As it was at the end of the last tick.
    inherited: Inherited,
}

/// The parts of a fragment's velocity and spin that come from its source.
#[derive(Clone, Copy)]
struct Inherited {
    velocity: DVec3,
    spin: DVec3,
}

impl Inherited {
    fn at(position: DVec3, source: &Motion, inheritance: f64) -> Self {
        Self { velocity: source.velocity_at(position) * inheritance, spin: source.spin * inheritance }
    }
}

impl Tether {
    /// Ties a new `fragment` at `position` to a source, which is given by its ID and its motion.
    pub fn new(fragment: Id, position: DVec3, source: Id, motion: &Motion, inheritance: f64) -> Self {
        Self { fragment, source, inheritance, inherited: Inherited::at(position, motion, inheritance) }
    }

    /// Carries the fragment along with the step that its source has just made. Returns false once the fragment has
    /// died, and the tether is of no more use.
    pub fn pull(&mut self, world: &mut World, seconds: f64) -> bool {
        let Some(source) = world.motion_mut(self.source).copied() else { return false };
        let Some(row) = world.particles.row(self.fragment) else { return false };
        // If the source dies, this copy of its motion goes on in its place, free of forces and collisions.
        world.ghosts.insert(self.source, Motion { is_rigid: false, acceleration: DVec3::ZERO, ..source });

        let motion = &mut world.particles.motion[row];
        let turn = DQuat::from_scaled_axis(source.pose.turn_since(&source.previous) * self.inheritance);
        let own_velocity = motion.velocity - self.inherited.velocity;
        let own_spin = motion.spin - self.inherited.spin;
        // A rigid body's pose belongs to its solver, so only its velocity is changed.
        if !motion.is_rigid {
            let mean_velocity = (motion.pose.position - motion.previous.position) / seconds;
            let own_pose = motion.pose_after(mean_velocity - self.inherited.velocity, own_spin, seconds);
            let old_centre = source.previous.position;
            let new_centre = old_centre.lerp(source.pose.position, self.inheritance);
            motion.pose.position = new_centre + turn * (own_pose.position - old_centre);
            motion.pose.rotation = (turn * own_pose.rotation).normalize();
        }
        self.inherited = Inherited::at(motion.pose.position, &source, self.inheritance);
        motion.velocity = turn * own_velocity + self.inherited.velocity;
        motion.spin = turn * own_spin + self.inherited.spin;
        true
    }
}
