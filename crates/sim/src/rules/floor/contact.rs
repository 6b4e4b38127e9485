//! One rigid body against a level plane, by sequential impulses (Catto, "Iterative dynamics with temporal
//! coherence"). All impulses are for each kilogram.
//!
//! A step that ended below the plane is made again, so that it ends on it. Then the velocity is corrected. Keeping
//! the two apart lands the body exactly, and gives it no energy that it did not have.

use flinders_mesh::Pose;
use glam::{DMat3, DVec3};

use crate::body::Build;
use crate::particles::Motion;

const MOST_CONTACTS: usize = 5;
const ITERATIONS: usize = 10;
/// The share of the friction that also resists rolling, without which a curved shard would rock for ever.
const ROLLING: f64 = 0.1;
/// After this many calm ticks, a body sleeps.
const CALM_TICKS: u32 = 12;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub height: f64,
    pub friction: f64,
    pub bounce: f64,
}

#[derive(Clone, Copy, Default)]
struct Contact {
    /// The point, in the body's axes.
    point: DVec3,
    /// The same from the centre of mass, in the world's.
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
fn lowest(points: &[DVec3], pose: &Pose) -> (DVec3, f64) {
    let up = pose.rotation.inverse() * DVec3::Y;
    let mut found = (DVec3::ZERO, f64::INFINITY);
    for &point in points {
        let height = point.dot(up);
        if height < found.1 {
            found = (point, height);
        }
    }
    (found.0, pose.position.y + found.1)
}

impl Plane {
    pub fn meet(&self, body: &Build, motion: &mut Motion, seconds: f64) {
        if motion.pose.position.y - body.radius > self.height {
            motion.calm = 0;
            return;
        }
        let (deepest, height) = lowest(&body.points, &motion.pose);
        let (gap, slack) = (height - self.height, 1e-4 * body.radius);
        if motion.calm >= CALM_TICKS && motion.pose == motion.previous && gap.abs() <= slack {
            motion.held = true;
        } else if gap >= 0.0 {
            motion.calm = 0;
        } else {
            let mut contacts = self.land(body, motion, deepest, seconds);
            self.rebound(body, motion, &mut contacts, seconds);
            self.settle(body, motion, seconds);
        }
    }

    /// Makes the step again, adding the deepest point as a contact until none is below. Returns those that bear.
    fn land(&self, body: &Build, motion: &mut Motion, mut deepest: DVec3, seconds: f64) -> Vec<Contact> {
        let from = motion.previous;
        let mut velocity =
            Velocity { linear: (motion.pose.position - from.position) / seconds, spin: motion.spin };
        let mut contacts = Vec::with_capacity(MOST_CONTACTS);
        loop {
            let arm = from.rotation * deepest;
            let gap = (from.position.y + arm.y - self.height).max(0.0);
            contacts.push(Contact { point: deepest, arm, least_speed: -gap / seconds, ..Contact::default() });
            self.solve(body, &from, &mut velocity, &mut contacts);
            motion.pose = motion.reach(velocity.linear, velocity.spin, seconds);
            let height;
            (deepest, height) = lowest(&body.points, &motion.pose);
            let is_known = contacts.iter().any(|contact| contact.point == deepest);
            if height >= self.height || is_known || contacts.len() == MOST_CONTACTS {
                motion.pose.position.y += (self.height - height).max(0.0);
                contacts.retain(|contact| contact.impulse.y > 0.0);
                return contacts;
            }
        }
    }

    fn rebound(&self, body: &Build, motion: &mut Motion, contacts: &mut [Contact], seconds: f64) {
        let mut velocity = Velocity { linear: motion.velocity, spin: motion.spin };
        let pull = motion.felt.length();
        // Slower than this, a body is lying or rolling, and a bounce would be a shiver.
        let least_impact = (4.0 * pull * seconds).max((pull * body.radius).sqrt());
        for contact in contacts.iter_mut() {
            let arm = motion.pose.rotation * contact.point;
            let impact = -velocity.at(arm).y;
            let least_speed = if impact > least_impact { self.bounce * impact } else { 0.0 };
            *contact = Contact { point: contact.point, arm, least_speed, impulse: DVec3::ZERO };
        }
        self.solve(body, &motion.pose, &mut velocity, contacts);
        let pressure: f64 = contacts.iter().map(|contact| contact.impulse.y).sum();
        let speed = velocity.linear.length() + velocity.spin.length() * body.radius;
        let kept =
            if speed > 0.0 { (1.0 - ROLLING * self.friction * pressure / speed).max(0.0) } else { 0.0 };
        let rise = velocity.linear.y.max(0.0);
        motion.velocity = (velocity.linear - DVec3::Y * rise) * kept + DVec3::Y * rise;
        motion.spin = velocity.spin * kept;
    }

    fn settle(&self, body: &Build, motion: &mut Motion, seconds: f64) {
        let (from, to, pull) = (motion.previous, motion.pose, motion.felt.length());
        let turn = 2.0 * (to.rotation * from.rotation.inverse()).xyz().length();
        let speed = (from.position.distance(to.position) + turn * body.radius) / seconds;
        let is_calm = speed < (0.02 * (pull * body.radius).sqrt()).max(0.1 * pull * seconds);
        motion.calm = if is_calm { motion.calm + 1 } else { 0 };
        if motion.calm >= CALM_TICKS {
            motion.pose.position.y += self.height - lowest(&body.points, &to).1;
            (motion.velocity, motion.spin, motion.held) = (DVec3::ZERO, DVec3::ZERO, true);
        }
    }

    /// Adds impulses until each contact rises at its least speed or more, and slides only against full friction.
    fn solve(&self, body: &Build, pose: &Pose, velocity: &mut Velocity, contacts: &mut [Contact]) {
        let turn = DMat3::from_quat(pose.rotation);
        let inverse_inertia = turn * body.inverse_inertia * turn.transpose();
        let give = |arm: DVec3, axis: DVec3| 1.0 + arm.cross(axis).dot(inverse_inertia * arm.cross(axis));
        let mut gives = [(0.0, 0.0); MOST_CONTACTS];
        for (gives, Contact { arm, .. }) in gives.iter_mut().zip(&*contacts) {
            // One value for both level axes keeps friction against the sliding, whatever its heading.
            *gives = (give(*arm, DVec3::Y), give(*arm, DVec3::X) + give(*arm, DVec3::Z) - 1.0);
        }
        for _ in 0..ITERATIONS {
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
        }
    }
}
