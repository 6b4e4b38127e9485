//! One tick of one rigid body against a level plane.
//!
//! The body has already made its step in free flight. If that ended below the plane, the solver runs twice: first to
//! make the step again so that it ends on the plane, and then to correct the velocity. Keeping position and velocity
//! apart, as in the method of split impulses, lands the body exactly and gives it no energy that it did not have.
//! A body that has stopped moving is put to sleep.

use arrayvec::ArrayVec;
use flinders_fracture::BodyProperties;
use flinders_mesh::Pose;
use glam::{DMat3, DVec3};

use super::solver::{Contact, Solver, Velocity, total_normal_impulse};
use crate::motion::Motion;
use crate::particles::FloorState;

const MOST_CONTACTS: usize = 6;
/// The most that an impact may make a body turn in one tick, in radians. A step is solved as if points moved in
/// straight lines, so a faster turn would dig the body's edges in.
const FASTEST_TURN: f64 = 0.4;

type Contacts = ArrayVec<Contact, MOST_CONTACTS>;

/// The inputs of a floor, evaluated for one particle.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub height: f64,
    pub friction: f64,
    pub bounce: f64,
}

/// How a body has met the plane in one tick.
pub(super) struct Impact {
    /// The contact that was sinking fastest.
    pub point: DVec3,
    /// How fast that point was sinking.
    pub speed: f64,
    /// The upward impulse of all contacts together, per kilogram.
    pub impulse: f64,
}

/// How a body's step has ended.
struct Landing {
    /// The distance from the plane up to the body's lowest point.
    gap: f64,
    impact: Option<Impact>,
}

impl Plane {
    /// Corrects the step that a body has just made. Returns the impact, if the plane has pushed on the body.
    pub fn collide(
        &self,
        body: &BodyProperties,
        motion: &mut Motion,
        floor_state: &mut FloorState,
        seconds: f64,
    ) -> Option<Impact> {
        /// A body counts as on the floor while the gap is under this fraction of its radius.
        const GROUNDED_GAP: f64 = 0.02;

        if floor_state.asleep_on == Some(self.height) && motion.pose == motion.previous {
            motion.held = true;
            return None;
        }
        floor_state.asleep_on = None;

        // A body that is this near may be in one of the small hops that it makes before it lies still.
        let hop_height = 4.0 * (motion.last_acceleration.length() * seconds * seconds);
        let gap_under_bounding_sphere = motion.pose.position.y - body.radius - self.height;
        let landing = if gap_under_bounding_sphere > hop_height || body.points.is_empty() {
            Landing { gap: f64::INFINITY, impact: None }
        } else {
            self.land(body, motion, floor_state, seconds)
        };

        if landing.gap > hop_height.max(GROUNDED_GAP * body.radius) {
            *floor_state = FloorState::default();
        } else {
            self.try_to_sleep(body, motion, floor_state, landing.gap, seconds);
        }
        landing.impact
    }

    /// Corrects the position and then the velocity of a body that is near the plane.
    fn land(
        &self,
        body: &BodyProperties,
        motion: &mut Motion,
        floor_state: &mut FloorState,
        seconds: f64,
    ) -> Landing {
        // The points that bore the body in the last tick most likely do so again, which saves searching for them.
        let mut first_points = std::mem::take(&mut floor_state.points);
        if first_points[0].is_none() {
            let lowest = lowest_point(&body.points, &motion.pose);
            if lowest.height >= self.height {
                return Landing { gap: lowest.height - self.height, impact: None };
            }
            first_points = [Some(lowest.index), None, None, None];
        }

        let solver = self.solver(body, motion, floor_state, seconds);
        let mut contacts = Contacts::new();
        for point in first_points.into_iter().flatten() {
            contacts.push(self.speculative_contact(body, &motion.previous, point, &solver));
        }
        let gap = self.redo_step(body, motion, &solver, &mut contacts);
        // The solver is not exact, so the body is lifted by whatever is still below the plane.
        motion.pose.position.y -= gap.min(0.0);

        contacts.retain(|contact| contact.normal_impulse() > 0.0);
        floor_state.points = std::array::from_fn(|index| contacts.get(index).map(|contact| contact.point));
        let impact =
            if contacts.is_empty() { None } else { Some(self.bounce(body, motion, &solver, &mut contacts)) };
        Landing { gap: gap.max(0.0), impact }
    }

    /// A speculative contact: from its place at `start`, the point may sink just fast enough to end on the plane.
    fn speculative_contact(
        &self,
        body: &BodyProperties,
        start: &Pose,
        point: u32,
        solver: &Solver,
    ) -> Contact {
        let arm = start.rotation * body.points[point as usize];
        let gap = (start.position.y + arm.y - self.height).max(0.0);
        solver.contact(point, arm, -gap / solver.seconds)
    }

    /// Makes the step again under `contacts`, and adds the lowest point to them until none ends below the plane.
    /// Returns the gap under the body, which can be slightly negative.
    fn redo_step(
        &self,
        body: &BodyProperties,
        motion: &mut Motion,
        solver: &Solver,
        contacts: &mut Contacts,
    ) -> f64 {
        let seconds = solver.seconds;
        let travelled = motion.pose.position - motion.previous.position;
        let mut velocity = Velocity { linear: travelled / seconds, spin: motion.spin };
        loop {
            solver.solve(&mut velocity, contacts);
            motion.pose = motion.pose_after(velocity.linear, velocity.spin, seconds);
            let lowest = lowest_point(&body.points, &motion.pose);
            let is_done = lowest.height >= self.height
                || contacts.is_full()
                || contacts.iter().any(|contact| contact.point == lowest.index);
            if is_done {
                return lowest.height - self.height;
            }
            contacts.push(self.speculative_contact(body, &motion.previous, lowest.index, solver));
        }
    }

    /// Corrects the velocity of a body that stands on `contacts`, with restitution at those that hit hard.
    fn bounce(
        &self,
        body: &BodyProperties,
        motion: &mut Motion,
        solver: &Solver,
        contacts: &mut [Contact],
    ) -> Impact {
        let seconds = solver.seconds;
        let acceleration = motion.last_acceleration.length();
        // A point that is slower than this belongs to a body that is lying or rolling, and a bounce would be jitter.
        let least_bouncing_speed = (4.0 * acceleration * seconds).max((acceleration * body.radius).sqrt());

        let mut velocity = Velocity { linear: motion.velocity, spin: motion.spin };
        let mut fastest_point = motion.pose.position;
        let mut fastest_speed = f64::NEG_INFINITY;
        for contact in contacts.iter_mut() {
            let arm = motion.pose.rotation * body.points[contact.point as usize];
            let sinking_speed = -velocity.at(arm).y;
            if sinking_speed > fastest_speed {
                fastest_point = motion.pose.position + arm;
                fastest_speed = sinking_speed;
            }
            let bounces = sinking_speed > least_bouncing_speed;
            let rising_speed = if bounces { self.bounce * sinking_speed } else { 0.0 };
            *contact = solver.contact(contact.point, arm, rising_speed);
        }
        solver.solve(&mut velocity, contacts);
        motion.velocity = velocity.linear;
        motion.spin = velocity.spin.clamp_length_max(FASTEST_TURN / seconds);
        Impact { point: fastest_point, speed: fastest_speed, impulse: total_normal_impulse(contacts) }
    }

    /// Puts a body to sleep once it has stayed near one pose for longer than it would need to tip away from it.
    fn try_to_sleep(
        &self,
        body: &BodyProperties,
        motion: &mut Motion,
        floor_state: &mut FloorState,
        gap: f64,
        seconds: f64,
    ) {
        /// How far a body's points may stray while it counts as still, as a fraction of its radius.
        const STILL_DISTANCE: f64 = 0.004;
        const LEAST_STILL_TICKS: f64 = 12.0;
        /// The time that a body needs to tip over visibly, in units of `sqrt(radius / acceleration)`.
        const TIPPING_TIME: f64 = 0.6;

        floor_state.time_down += seconds;
        let acceleration = motion.last_acceleration.length();
        let still_pose = floor_state.calm_pose;
        let still_seconds = floor_state.time_calm;
        // For a small turn, the vector part of its quaternion is half the angle.
        let angle = 2.0 * (motion.pose.rotation * still_pose.rotation.inverse()).xyz().length();
        let strayed = still_pose.position.distance(motion.pose.position) + angle * body.radius;
        let is_still = strayed < (STILL_DISTANCE * body.radius).max(acceleration * seconds * seconds);
        if !is_still {
            floor_state.calm_pose = motion.pose;
            floor_state.time_calm = 0.0;
            return;
        }
        floor_state.time_calm += seconds;

        let is_pressed_down = motion.last_acceleration.y < 0.0;
        let tipping_seconds = TIPPING_TIME * (body.radius / acceleration).sqrt();
        if is_pressed_down && still_seconds > (LEAST_STILL_TICKS * seconds).max(tipping_seconds) {
            motion.pose.position.y -= gap;
            motion.velocity = DVec3::ZERO;
            motion.spin = DVec3::ZERO;
            motion.held = true;
            *floor_state = FloorState { asleep_on: Some(self.height), ..FloorState::default() };
        }
    }

    /// The solver for a body as it stood at the start of the step.
    fn solver(
        &self,
        body: &BodyProperties,
        motion: &Motion,
        floor_state: &FloorState,
        seconds: f64,
    ) -> Solver {
        // Rolling resistance, as a fraction of the radius, grows while a body is on the floor. Otherwise a curved
        // shard would rock on and on.
        const ROLLING_AT_FIRST: f64 = 0.04;
        const ROLLING_PER_SECOND: f64 = 0.15;
        const MOST_ROLLING: f64 = 0.25;
        let rolling = (ROLLING_AT_FIRST + ROLLING_PER_SECOND * floor_state.time_down).min(MOST_ROLLING);

        let rotation = DMat3::from_quat(motion.previous.rotation);
        let inverse_inertia = rotation * body.inverse_inertia * rotation.transpose();
        Solver {
            inertia: inverse_inertia.try_inverse().unwrap_or(DMat3::ZERO),
            inverse_inertia,
            radius: body.radius,
            friction: self.friction,
            rolling_resistance: rolling * self.friction.min(1.0) * body.radius,
            seconds,
        }
    }
}

struct LowestPoint {
    /// Its index among the body's points.
    index: u32,
    /// Its height in the world.
    height: f64,
}

/// The lowest of a body's `points` at `pose`.
///
/// Each point's index is packed into the last bits of its height. A plain minimum then finds both, without a branch.
fn lowest_point(points: &[DVec3], pose: &Pose) -> LowestPoint {
    const INDEX_MASK: u64 = (1 << 24) - 1;
    const CHUNK: usize = INDEX_MASK as usize;
    let up = pose.rotation.inverse() * DVec3::Y;
    let mut lowest_index = 0;
    let mut lowest_offset = f64::INFINITY;
    for (chunk_number, chunk) in points.chunks(CHUNK).enumerate() {
        let mut least_packed = f64::INFINITY;
        for (point, index) in chunk.iter().zip(0..) {
            let packed = f64::from_bits(point.dot(up).to_bits() & !INDEX_MASK | index);
            least_packed = if packed < least_packed { packed } else { least_packed };
        }
        let index = chunk_number * CHUNK + (least_packed.to_bits() & INDEX_MASK) as usize;
        let offset = points[index].dot(up);
        if offset < lowest_offset {
            lowest_index = index as u32;
            lowest_offset = offset;
        }
    }
    LowestPoint { index: lowest_index, height: pose.position.y + lowest_offset }
}
