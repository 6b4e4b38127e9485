//! Brings a body to rest: resists its rolling, and says when it may sleep.
//!
//! Times here are in beats: √(size / pull), about how long a body takes to tip over. So a cup and a tower settle alike.

use flinders_mesh::Pose;
use glam::DVec3;
use rapier3d_f64::prelude::{RigidBodyHandle, RigidBodySet};

use crate::particles::Motion;

/// A pose that a body has stayed near, and for how many beats.
#[derive(Clone, Copy, Default)]
struct Stay(Pose, f64);

impl Stay {
    /// Starts anew if the body, of this `size`, has strayed by more than a `share` of that.
    fn go_on(&mut self, pose: &Pose, size: f64, share: f64, beats: f64) {
        let strayed =
            self.0.position.distance(pose.position) / size + pose.turn_since(&self.0).length() / 2.0;
        *self = if strayed < share { Self(self.0, (self.1 + beats).max(0.0)) } else { Self(*pose, 0.0) };
    }
}

#[derive(Clone, Default)]
pub(super) struct Rest {
    /// While it lies on something and goes nowhere, though it may rock.
    down: Stay,
    /// While it hardly moves at all.
    calm: Stay,
    damping: f64,
    may_sleep: bool,
}

impl Rest {
    /// Follows a body of this `size` through a step, before which it had `velocity`.
    pub fn watch(&mut self, motion: &Motion, velocity: DVec3, size: f64, seconds: f64) {
        let pull = motion.felt.length();
        let (pace, is_slow) = ((pull / size).sqrt(), motion.velocity.length_squared() < 0.25 * pull * size);
        let is_lying =
            is_slow && (motion.velocity - velocity - motion.felt * seconds).length() > 0.1 * pull * seconds;
        self.down.go_on(&motion.pose, size, 0.25, pace * seconds * if is_lying { 1.0 } else { -2.0 });
        // One shard that trembles in its place must not keep a whole pile awake, so speed does not count.
        self.calm.go_on(&motion.pose, size, (0.02 + 0.01 * self.down.1).min(0.1), pace * seconds);
        // The resistance grows the longer it is down, or a curved shard would rock on and on.
        self.damping = if is_slow && self.down.1 > 0.0 {
            pace * (2.0 * self.down.1 - 1.0).floor().clamp(0.3, 8.0)
        } else {
            0.0
        };
        self.may_sleep = match pull > 0.0 {
            true => is_slow && ((self.down.1 > 0.0 && self.calm.1 > 2.0) || self.down.1 > 12.0),
            false => (motion.velocity.length() + motion.spin.length() * size) * seconds < 1e-7 * size,
        };
    }

    pub fn apply(&self, friction: f64, handle: RigidBodyHandle, bodies: &mut RigidBodySet) {
        let (damping, threshold) =
            (self.damping * friction.min(1.0), if self.may_sleep { 1e30 } else { -1.0 });
        let body = &bodies[handle];
        if (damping - body.angular_damping()).abs() > 0.1 * damping
            || threshold != body.activation().normalized_linear_threshold
        {
            let body = &mut bodies[handle];
            body.set_angular_damping(damping);
            let activation = body.activation_mut();
            (activation.normalized_linear_threshold, activation.time_until_sleep) =
                (threshold, f64::MIN_POSITIVE);
        }
    }
}
