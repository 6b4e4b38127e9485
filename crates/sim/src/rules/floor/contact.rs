//! One rigid body against a level plane, by sequential impulses (Catto, "Iterative dynamics with temporal
//! coherence"). All impulses are for each kilogram.
//!
//! A step that ended below the plane is made again, so that it ends on it. Then the velocity is corrected. Keeping
//! the two apart lands the body exactly, and gives it no energy that it did not have.

use flinders_mesh::Pose;
use glam::{DMat3, DVec3};

use crate::body::Build;
use crate::particles::{Footing, Motion};

const MOST_CONTACTS: usize = 6;
const MOST_ITERATIONS: usize = 12;
/// The most that an impact may make a body turn in one tick, in radians. Steps are straight, so a faster turn
/// would dig its edges in.
const FASTEST_TURN: f64 = 0.4;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub height: f64,
    pub friction: f64,
    pub bounce: f64,
}

pub(super) struct Touch {
    pub point: DVec3,
    /// How fast that point was sinking.
    pub speed: f64,
    pub impulse: f64,
}

#[derive(Clone, Copy, Default)]
struct Contact {
    /// Which of the body's points it is.
    point: u32,
    /// That point from the centre of mass, in the world's.
    arm: DVec3,
    /// The least upward speed that the point may have.
    least_speed: f64,
    impulse: DVec3,
}

impl Contact {
    /// Changes the contact's impulse to `impulse`.
    fn push(&mut self, impulse: DVec3, velocity: &mut Velocity, inverse_inertia: &DMat3) {
        let change = impulse - std::mem::replace(&mut self.impulse, impulse);
        velocity.linear += change;
        velocity.spin += *inverse_inertia * self.arm.cross(change);
    }
}

#[derive(Clone, Copy)]
struct Velocity {
    linear: DVec3,
    spin: DVec3,
}

impl Velocity {
    fn at(&self, arm: DVec3) -> DVec3 {
        self.linear + self.spin.cross(arm)
    }
}

/// The point of a body that is lowest at `pose`, and its height.
fn lowest(points: &[DVec3], pose: &Pose) -> (u32, f64) {
    let up = pose.rotation.inverse() * DVec3::Y;
    let mut found = (0, f64::INFINITY);
    for (point, index) in points.iter().zip(0..) {
        let height = point.dot(up);
        if height < found.1 {
            found = (index, height);
        }
    }
    (found.0, pose.position.y + found.1)
}

impl Plane {
    /// Returns its hardest touch, if it bears the body.
    pub fn meet(&self, body: &Build, motion: &mut Motion, seconds: f64) -> Option<Touch> {
        if motion.footing.asleep_on.take() == Some(self.height) && motion.pose == motion.previous {
            (motion.footing.asleep_on, motion.held) = (Some(self.height), true);
            return None;
        }
        let (fall, mut touch) = (motion.felt.length() * seconds * seconds, None);
        let gap = match motion.pose.position.y - body.radius - self.height {
            clear if clear > 4.0 * fall || body.points.is_empty() => f64::INFINITY,
            _ => {
                let (mut contacts, gap) = self.land(body, motion, seconds);
                if !contacts.is_empty() {
                    touch = Some(self.rebound(body, motion, &mut contacts, seconds));
                }
                motion.footing.points =
                    std::array::from_fn(|at| contacts.get(at).map(|contact| contact.point));
                gap
            }
        };
        if gap > (4.0 * fall).max(0.02 * body.radius) {
            motion.footing = Footing::default();
        } else {
            self.settle(body, motion, gap, seconds);
        }
        touch
    }

    /// Makes the step again, adding the deepest point as a contact until none is below. Returns the contacts that
    /// bear, and the gap under the body.
    fn land(&self, body: &Build, motion: &mut Motion, seconds: f64) -> (Vec<Contact>, f64) {
        let from = motion.previous;
        let mut velocity =
            Velocity { linear: (motion.pose.position - from.position) / seconds, spin: motion.spin };
        let contact = |point: u32| {
            let arm = from.rotation * body.points[point as usize];
            let gap = (from.position.y + arm.y - self.height).max(0.0);
            Contact { point, arm, least_speed: -gap / seconds, impulse: DVec3::ZERO }
        };
        let mut contacts: Vec<Contact> = motion.footing.points.into_iter().flatten().map(contact).collect();
        loop {
            if !contacts.is_empty() {
                self.solve(body, &from, &mut velocity, &mut contacts, motion.footing.time_down, seconds);
                motion.pose = motion.reach(velocity.linear, velocity.spin, seconds);
            }
            let (deepest, height) = lowest(&body.points, &motion.pose);
            let is_known = contacts.iter().any(|contact| contact.point == deepest);
            if height >= self.height || is_known || contacts.len() == MOST_CONTACTS {
                motion.pose.position.y += (self.height - height).max(0.0);
                contacts.retain(|contact| contact.impulse.y > 0.0);
                return (contacts, (height - self.height).max(0.0));
            }
            contacts.push(contact(deepest));
        }
    }

    fn rebound(&self, body: &Build, motion: &mut Motion, contacts: &mut [Contact], seconds: f64) -> Touch {
        let mut velocity = Velocity { linear: motion.velocity, spin: motion.spin };
        let mut touch = Touch { point: motion.pose.position, speed: f64::NEG_INFINITY, impulse: 0.0 };
        let pull = motion.felt.length();
        // Slower than this, a body is lying or rolling, and a bounce would be a shiver.
        let least_impact = (4.0 * pull * seconds).max((pull * body.radius).sqrt());
        for contact in contacts.iter_mut() {
            let arm = motion.pose.rotation * body.points[contact.point as usize];
            let impact = -velocity.at(arm).y;
            if impact > touch.speed {
                (touch.point, touch.speed) = (motion.pose.position + arm, impact);
            }
            let least_speed = if impact > least_impact { self.bounce * impact } else { 0.0 };
            *contact = Contact { point: contact.point, arm, least_speed, impulse: DVec3::ZERO };
        }
        self.solve(body, &motion.pose, &mut velocity, contacts, motion.footing.time_down, seconds);
        (motion.velocity, motion.spin) =
            (velocity.linear, velocity.spin.clamp_length_max(FASTEST_TURN / seconds));
        Touch { impulse: contacts.iter().map(|contact| contact.impulse.y).sum(), ..touch }
    }

    /// Puts to sleep a body that has stayed near one pose for longer than it would need to tip away from it.
    fn settle(&self, body: &Build, motion: &mut Motion, gap: f64, seconds: f64) {
        let (pull, (anchor, calm)) = (motion.felt.length(), motion.footing.calm);
        let turn = 2.0 * (motion.pose.rotation * anchor.rotation.inverse()).xyz().length();
        let strayed = anchor.position.distance(motion.pose.position) + turn * body.radius;
        let is_calm = strayed < (0.004 * body.radius).max(pull * seconds * seconds);
        motion.footing.calm = if is_calm { (anchor, calm + seconds) } else { (motion.pose, 0.0) };
        motion.footing.time_down += seconds;
        if is_calm && motion.felt.y < 0.0 && calm > (12.0 * seconds).max(0.6 * (body.radius / pull).sqrt()) {
            motion.pose.position.y -= gap;
            (motion.velocity, motion.spin, motion.held) = (DVec3::ZERO, DVec3::ZERO, true);
            motion.footing = Footing { asleep_on: Some(self.height), ..Footing::default() };
        }
    }

    /// Adds impulses until each contact rises at its least speed or more, and slides only against full friction.
    fn solve(
        &self,
        body: &Build,
        pose: &Pose,
        velocity: &mut Velocity,
        contacts: &mut [Contact],
        time_down: f64,
        seconds: f64,
    ) {
        let turn = DMat3::from_quat(pose.rotation);
        let inverse_inertia = turn * body.inverse_inertia * turn.transpose();
        let give = |arm: DVec3, axis: DVec3| 1.0 + arm.cross(axis).dot(inverse_inertia * arm.cross(axis));
        let mut gives = [(0.0, 0.0); MOST_CONTACTS];
        for (gives, Contact { arm, .. }) in gives.iter_mut().zip(&*contacts) {
            // One value for both level axes keeps friction against the sliding, whatever its heading.
            *gives = (give(*arm, DVec3::Y), give(*arm, DVec3::X) + give(*arm, DVec3::Z) - 1.0);
        }
        // Friction resists turning too, and more the longer a body is down, or a curved shard would rock on and on.
        let lever = (0.04 + 0.15 * time_down).min(0.25) * self.friction.min(1.0) * body.radius;
        let (inertia, mut twist) = (inverse_inertia.try_inverse().unwrap_or(DMat3::ZERO), DVec3::ZERO);
        let unnoticed = 1e-5 * body.radius / seconds;
        for _ in 0..MOST_ITERATIONS {
            let before = *velocity;
            let pressure: f64 = contacts.iter().map(|contact| contact.impulse.y).sum();
            let resisted = (twist - inertia * velocity.spin).clamp_length_max(lever * pressure);
            velocity.spin += inverse_inertia * (resisted - std::mem::replace(&mut twist, resisted));
            for (contact, (upward, level)) in contacts.iter_mut().zip(gives) {
                let lift = (contact.impulse.y + (contact.least_speed - velocity.at(contact.arm).y) / upward)
                    .max(0.0);
                contact.push(contact.impulse.with_y(lift), velocity, &inverse_inertia);
                let grip = (contact.impulse - velocity.at(contact.arm) / level).with_y(0.0);
                contact.push(
                    grip.clamp_length_max(self.friction * lift).with_y(lift),
                    velocity,
                    &inverse_inertia,
                );
            }
            if before.linear.distance(velocity.linear) + before.spin.distance(velocity.spin) * body.radius
                < unnoticed
            {
                break;
            }
        }
    }
}
