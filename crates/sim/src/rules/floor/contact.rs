//! One rigid body against a level plane, by sequential impulses (Catto, "Iterative dynamics with temporal
//! coherence"). All impulses are for each kilogram.
//!
//! A step that ended below the plane is made again, so that it ends on it. Then the velocity is corrected. Keeping
//! the two apart lands the body exactly, and gives it no energy that it did not have.

use arrayvec::ArrayVec;
use flinders_mesh::Pose;
use glam::{DMat3, DVec3, Vec3Swizzles};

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

/// A body as it stands at the start of a step.
struct Turned {
    inverse_inertia: DMat3,
    inertia: DMat3,
    radius: f64,
    /// The arm with which the pressure on the floor resists its turning.
    lever: f64,
}

#[derive(Clone, Copy, Default)]
struct Contact {
    /// Which of the body's points it is.
    point: u32,
    /// That point from the centre of mass, in the world's axes.
    arm: DVec3,
    /// The least upward speed that the point may have.
    least_speed: f64,
    impulse: DVec3,
    /// The spin that an impulse of 1 gives, along each axis.
    turns: [DVec3; 3],
    /// The impulse that changes the point's speed by 1: upward, and level. One value for both level axes keeps
    /// friction against the sliding, whatever its heading.
    firmness: (f64, f64),
}

impl Contact {
    fn new(point: u32, arm: DVec3, least_speed: f64, body: &Turned) -> Self {
        let torques = DVec3::AXES.map(|axis| arm.cross(axis));
        let turns = torques.map(|torque| body.inverse_inertia * torque);
        let [x, y, z] = [0, 1, 2].map(|axis| torques[axis].dot(turns[axis]));
        Self {
            point,
            arm,
            least_speed,
            impulse: DVec3::ZERO,
            turns,
            firmness: (1.0 / (1.0 + y), 1.0 / (1.0 + x + z)),
        }
    }

    fn solve(&mut self, velocity: &mut Velocity, friction: f64) {
        let lift = ((self.least_speed - velocity.at(self.arm).y) * self.firmness.0).max(-self.impulse.y);
        (self.impulse.y, velocity.linear.y) = (self.impulse.y + lift, velocity.linear.y + lift);
        velocity.spin += self.turns[1] * lift;
        let grip = (self.impulse - velocity.at(self.arm) * self.firmness.1)
            .xz()
            .clamp_length_max(friction * self.impulse.y);
        let change = grip - self.impulse.xz();
        (self.impulse.x, self.impulse.z) = (grip.x, grip.y);
        velocity.linear += DVec3::new(change.x, 0.0, change.y);
        velocity.spin += self.turns[0] * change.x + self.turns[2] * change.y;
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
    /// The index rides in a height's last bits, so that a plain minimum finds both, without a branch.
    const INDEX: u64 = (1 << 24) - 1;
    let up = pose.rotation.inverse() * DVec3::Y;
    let mut least = (0, f64::INFINITY);
    for (run, own) in points.chunks(INDEX as usize).enumerate() {
        let marked =
            own.iter().zip(0..).map(|(point, at)| f64::from_bits(point.dot(up).to_bits() & !INDEX | at));
        let found = marked.fold(f64::INFINITY, |least, one| if one < least { one } else { least });
        let index = run * INDEX as usize + (found.to_bits() & INDEX) as usize;
        least = Some((index as u32, points[index].dot(up))).filter(|own| own.1 < least.1).unwrap_or(least);
    }
    (least.0, pose.position.y + least.1)
}

impl Plane {
    /// Returns its hardest touch, if it bears the body.
    pub fn meet(
        &self,
        body: &Build,
        motion: &mut Motion,
        footing: &mut Footing,
        seconds: f64,
    ) -> Option<Touch> {
        if footing.asleep_on.take() == Some(self.height) && motion.pose == motion.previous {
            (footing.asleep_on, motion.held) = (Some(self.height), true);
            return None;
        }
        let fall = motion.felt.length() * seconds * seconds;
        let (gap, touch) = match motion.pose.position.y - body.radius - self.height {
            clear if clear > 4.0 * fall || body.points.is_empty() => (f64::INFINITY, None),
            _ => self.land(body, motion, footing, seconds),
        };
        if gap > (4.0 * fall).max(0.02 * body.radius) {
            *footing = Footing::default();
        } else {
            self.settle(body, motion, footing, gap, seconds);
        }
        touch
    }

    /// Makes the step again, adding the deepest point as a contact until none is below; and then corrects the
    /// velocity. Returns the gap under the body, and its hardest touch.
    fn land(
        &self,
        body: &Build,
        motion: &mut Motion,
        footing: &mut Footing,
        seconds: f64,
    ) -> (f64, Option<Touch>) {
        let (from, known) = (motion.previous, std::mem::take(&mut footing.points));
        let first = match known[0] {
            Some(_) => known,
            None => match lowest(&body.points, &motion.pose) {
                (_, height) if height >= self.height => return (height - self.height, None),
                (deepest, _) => [Some(deepest), None, None, None],
            },
        };
        let turned = self.turned(body, motion, footing);
        let mut velocity =
            Velocity { linear: (motion.pose.position - from.position) / seconds, spin: motion.spin };
        let contact = |point: u32| {
            let arm = from.rotation * body.points[point as usize];
            Contact::new(point, arm, -(from.position.y + arm.y - self.height).max(0.0) / seconds, &turned)
        };
        let mut contacts: ArrayVec<Contact, MOST_CONTACTS> =
            first.into_iter().flatten().map(contact).collect();
        let gap = loop {
            self.solve(&turned, &mut velocity, &mut contacts, seconds);
            motion.pose = motion.reach(velocity.linear, velocity.spin, seconds);
            let (deepest, height) = lowest(&body.points, &motion.pose);
            if height >= self.height
                || contacts.is_full()
                || contacts.iter().any(|contact| contact.point == deepest)
            {
                break height - self.height;
            }
            contacts.push(contact(deepest));
        };
        motion.pose.position.y -= gap.min(0.0);
        contacts.retain(|contact| contact.impulse.y > 0.0);
        footing.points = std::array::from_fn(|at| contacts.get(at).map(|contact| contact.point));
        (
            gap.max(0.0),
            (!contacts.is_empty()).then(|| self.rebound(body, &turned, motion, &mut contacts, seconds)),
        )
    }

    fn rebound(
        &self,
        body: &Build,
        turned: &Turned,
        motion: &mut Motion,
        contacts: &mut [Contact],
        seconds: f64,
    ) -> Touch {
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
            *contact = Contact::new(
                contact.point,
                arm,
                if impact > least_impact { self.bounce * impact } else { 0.0 },
                turned,
            );
        }
        self.solve(turned, &mut velocity, contacts, seconds);
        (motion.velocity, motion.spin) =
            (velocity.linear, velocity.spin.clamp_length_max(FASTEST_TURN / seconds));
        Touch { impulse: contacts.iter().map(|contact| contact.impulse.y).sum(), ..touch }
    }

    /// Puts to sleep a body that has stayed near one pose for longer than it would need to tip away from it.
    fn settle(&self, body: &Build, motion: &mut Motion, footing: &mut Footing, gap: f64, seconds: f64) {
        let (pull, (anchor, calm)) = (motion.felt.length(), footing.calm);
        let turn = 2.0 * (motion.pose.rotation * anchor.rotation.inverse()).xyz().length();
        let strayed = anchor.position.distance(motion.pose.position) + turn * body.radius;
        let is_calm = strayed < (0.004 * body.radius).max(pull * seconds * seconds);
        footing.calm = if is_calm { (anchor, calm + seconds) } else { (motion.pose, 0.0) };
        footing.time_down += seconds;
        if is_calm && motion.felt.y < 0.0 && calm > (12.0 * seconds).max(0.6 * (body.radius / pull).sqrt()) {
            motion.pose.position.y -= gap;
            (motion.velocity, motion.spin, motion.held) = (DVec3::ZERO, DVec3::ZERO, true);
            *footing = Footing { asleep_on: Some(self.height), ..Footing::default() };
        }
    }

    /// Adds impulses until each contact rises at its least speed or more, and slides only against full friction.
    fn solve(&self, body: &Turned, velocity: &mut Velocity, contacts: &mut [Contact], seconds: f64) {
        let (mut twist, unnoticed) = (DVec3::ZERO, 1e-4 * body.radius / seconds);
        for _ in 0..MOST_ITERATIONS {
            let before = *velocity;
            let most_twist = body.lever * contacts.iter().map(|contact| contact.impulse.y).sum::<f64>();
            let resisted = (twist - body.inertia * velocity.spin).clamp_length_max(most_twist);
            velocity.spin += body.inverse_inertia * (resisted - std::mem::replace(&mut twist, resisted));
            contacts.iter_mut().for_each(|contact| contact.solve(velocity, self.friction));
            let change = before.linear.distance_squared(velocity.linear)
                + before.spin.distance_squared(velocity.spin) * body.radius * body.radius;
            if change < unnoticed * unnoticed {
                break;
            }
        }
    }

    fn turned(&self, body: &Build, motion: &Motion, footing: &Footing) -> Turned {
        let turn = DMat3::from_quat(motion.previous.rotation);
        let inverse_inertia = turn * body.inverse_inertia * turn.transpose();
        // Friction resists turning too, and more the longer a body is down, or a curved shard would rock on and on.
        let lever = (0.04 + 0.15 * footing.time_down).min(0.25) * self.friction.min(1.0) * body.radius;
        let inertia = inverse_inertia.try_inverse().unwrap_or(DMat3::ZERO);
        Turned { inverse_inertia, inertia, radius: body.radius, lever }
    }
}
