//! How one particle moves, and the integrator for its flight.

use flinders_mesh::{Mesh, Pose};
use glam::{DQuat, DVec3};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Motion {
    pub pose: Pose,
    /// The pose one tick ago.
    pub previous: Pose,
    pub velocity: DVec3,
    /// In radians a second, about the world's axes.
    pub spin: DVec3,
    /// What the forces add up to, for the step to the next tick.
    pub acceleration: DVec3,
    /// The acceleration of the step that led here.
    pub last_acceleration: DVec3,

    /// Something holds it still in the next step, unless the forces change.
    pub held: bool,
    /// An animation puts it in its place, and nothing stops it.
    pub is_driven: bool,
    /// Shape Collision makes its next step.
    pub is_rigid: bool,
}

/// How a particle moved at some earlier time.
#[derive(Clone, Copy)]
pub(crate) struct Velocity {
    pub linear: DVec3,
    pub angular: DVec3,
}

impl Motion {
    /// At rest.
    pub fn at(pose: Pose) -> Self {
        Self { pose, previous: pose, ..Self::default() }
    }

    /// Where it is `seconds` after `previous`, at a mean `velocity` and `spin`.
    #[inline]
    pub fn pose_after(&self, velocity: DVec3, spin: DVec3, seconds: f64) -> Pose {
        let Pose { position, mut rotation, scale } = self.previous;
        if spin != DVec3::ZERO {
            rotation = (DQuat::from_scaled_axis(spin * seconds) * rotation).normalize();
        }
        Pose { position: position + velocity * seconds, rotation, scale }
    }

    /// The velocity of a point that rides on it.
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.pose.position)
    }

    /// Takes the velocity and the spin that lead from one pose to another in `seconds`.
    pub fn set_velocity_between(&mut self, from: &Pose, to: &Pose, seconds: f64) {
        self.velocity = (to.position - from.position) / seconds;
        self.spin = to.turn_since(from) / seconds;
    }

    /// Takes the velocity and the spin of a point of the rigid body `carrier`, at its own position.
    pub fn move_with(&mut self, carrier: &Self) {
        self.velocity = carrier.velocity_at(self.pose.position);
        self.spin = carrier.spin;
    }

    /// Undoes all but `share` of the change from the velocity that it had `before`.
    pub fn keep_share_of_change(&mut self, before: Velocity, share: f64) {
        self.velocity = before.linear.lerp(self.velocity, share);
        self.spin = before.angular.lerp(self.spin, share);
    }

    /// Whether floors and deflectors move it themselves.
    pub fn is_loose(&self) -> bool {
        !self.is_driven && !self.is_rigid
    }

    /// Whether its pose is made of numbers, and near enough to the origin to be written.
    #[inline]
    pub fn is_in_range(&self) -> bool {
        // A NaN in either term fails the comparison too.
        self.pose.position.length_squared() + self.pose.rotation.length_squared()
            <= Mesh::FARTHEST * Mesh::FARTHEST
    }

    /// One step of flight. It is exact for a constant acceleration, so that flight does not depend on the tick rate.
    #[inline(always)]
    pub fn advance(&mut self, seconds: f64) {
        let acceleration = std::mem::take(&mut self.acceleration);
        let stays_still = self.held
            && acceleration == self.last_acceleration
            && self.velocity == DVec3::ZERO
            && self.spin == DVec3::ZERO;
        self.previous = self.pose;
        self.last_acceleration = acceleration;
        self.held = false;
        if stays_still || self.is_rigid {
            return;
        }
        self.pose.position += (self.velocity + acceleration * (seconds / 2.0)) * seconds;
        if self.spin != DVec3::ZERO {
            self.pose.rotation = self.pose_after(DVec3::ZERO, self.spin, seconds).rotation;
        }
        self.velocity += acceleration * seconds;
    }
}
