//! Brings a body to rest: resists its rolling, and says when it may sleep.
//!
//! Rapier puts a body to sleep by its speed, but one shard that trembles in its place would keep a whole pile awake.
//! So this goes by how far a body has strayed instead.
//!
//! Times here are in units of √(size / acceleration), about how long a body takes to tip over. So a cup and a tower
//! settle alike.

use flinders_mesh::Pose;
use glam::DVec3;
use rapier3d_f64::prelude::{RigidBodyHandle, RigidBodySet};

use crate::motion::Motion;

/// A body that rocks stays within this share of its size.
const ROCKING_RANGE: f64 = 0.25;
/// A body that lies on something may sleep after being calm for this long.
const CALM_TIME: f64 = 2.0;
/// After lying for this long, it may sleep even if it is not calm.
const LONGEST_ROCKING: f64 = 12.0;
/// Rapier's thresholds of speed, set so that it lets a body sleep always or never.
const ALWAYS_SLEEP: f64 = 1e30;
const NEVER_SLEEP: f64 = -1.0;

/// A pose that a body has stayed near, and for how long.
#[derive(Clone, Copy, Default)]
struct Dwell {
    pose: Pose,
    time: f64,
}

impl Dwell {
    /// Adds `time`, or starts anew if the body has strayed by more than `range`, which is a share of its `size`.
    fn update(&mut self, pose: &Pose, size: f64, range: f64, time: f64) {
        let strayed =
            self.pose.position.distance(pose.position) / size + pose.turn_since(&self.pose).length() / 2.0;
        if strayed < range {
            self.time = (self.time + time).max(0.0);
        } else {
            *self = Self { pose: *pose, time: 0.0 };
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Rest {
    /// While it lies on something and goes nowhere, though it may rock.
    lying: Dwell,
    /// While it hardly moves at all.
    calm: Dwell,
    angular_damping: f64,
    may_sleep: bool,
}

impl Rest {
    /// Follows a body of this `size` through a tick, before which it had `velocity_before`.
    pub fn observe(&mut self, motion: &Motion, velocity_before: DVec3, size: f64, seconds: f64) {
        let acceleration = motion.last_acceleration.length();
        // The units of time in a second.
        let rate = (acceleration / size).sqrt();
        let is_slow = motion.velocity.length_squared() < 0.25 * acceleration * size;
        // What the forces do not explain of its change of velocity comes from contacts.
        let contact_change = motion.velocity - velocity_before - motion.last_acceleration * seconds;
        let is_lying = is_slow && contact_change.length() > 0.1 * acceleration * seconds;

        // Time in the air counts against it twice.
        self.lying.update(
            &motion.pose,
            size,
            ROCKING_RANGE,
            rate * seconds * if is_lying { 1.0 } else { -2.0 },
        );
        // The longer it has lain, the more it may move and still count as calm.
        let calm_range = (0.02 + 0.01 * self.lying.time).min(0.1);
        self.calm.update(&motion.pose, size, calm_range, rate * seconds);

        // The resistance grows the longer it lies, or a curved shard would rock on and on.
        self.angular_damping = if is_slow && self.lying.time > 0.0 {
            rate * (2.0 * self.lying.time - 1.0).floor().clamp(0.3, 8.0)
        } else {
            0.0
        };
        self.may_sleep = if acceleration > 0.0 {
            is_slow
                && ((self.lying.time > 0.0 && self.calm.time > CALM_TIME)
                    || self.lying.time > LONGEST_ROCKING)
        } else {
            // A weightless body sleeps only once it has stopped.
            (motion.velocity.length() + motion.spin.length() * size) * seconds < 1e-7 * size
        };
    }

    /// Takes the resistance off a body that turns ever faster. A tall one begins to topple very slowly.
    pub fn let_topple(&mut self) {
        self.angular_damping = 0.0;
    }

    /// Tells the solver, if that would change anything much. A body without friction rolls freely.
    pub fn apply(&self, friction: f64, handle: RigidBodyHandle, bodies: &mut RigidBodySet) {
        let damping = self.angular_damping * friction.min(1.0);
        let threshold = if self.may_sleep { ALWAYS_SLEEP } else { NEVER_SLEEP };
        let body = &bodies[handle];
        let damping_differs = (damping - body.angular_damping()).abs() > 0.1 * damping;
        if damping_differs || threshold != body.activation().normalized_linear_threshold {
            let body = &mut bodies[handle];
            body.set_angular_damping(damping);
            let activation = body.activation_mut();
            activation.normalized_linear_threshold = threshold;
            activation.time_until_sleep = f64::MIN_POSITIVE;
        }
    }
}
