//! The contact solver for one rigid body on a level plane, by sequential impulses (Catto, "Iterative dynamics with
//! temporal coherence").
//!
//! Each contact accumulates an impulse. It is the accumulated impulse that is clamped, so that the plane never pulls
//! and friction stays within Coulomb's limit. Impulses and inertias are per kilogram, so the body's mass is 1.

use glam::{DMat3, DVec3, Vec3Swizzles};

const MOST_ITERATIONS: usize = 12;
/// The solver stops once an iteration changes the body's step by less than this fraction of its radius.
const TOLERANCE: f64 = 1e-4;

/// The velocity of a rigid body.
#[derive(Clone, Copy)]
pub(super) struct Velocity {
    pub linear: DVec3,
    pub spin: DVec3,
}

impl Velocity {
    /// The velocity of the point at `arm` from the centre of mass.
    pub fn at(&self, arm: DVec3) -> DVec3 {
        self.linear + self.spin.cross(arm)
    }
}

/// What the solver needs to know of a body and the plane. The inertia is in the world's axes.
pub(super) struct Solver {
    pub inertia: DMat3,
    pub inverse_inertia: DMat3,
    /// The distance from the centre of mass to the furthest point.
    pub radius: f64,
    pub friction: f64,
    /// A length. Times the upward impulse, it is the largest angular impulse that resists the body's turning.
    pub rolling_resistance: f64,
    /// The length of the step.
    pub seconds: f64,
}

/// A point of the body that touches the plane.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    /// Its index among the body's points.
    pub point: u32,
    /// Its offset from the centre of mass, in the world's axes.
    arm: DVec3,
    /// The least upward speed that it may end with.
    least_speed: f64,
    /// The impulse that has been applied at it so far.
    impulse: DVec3,
    /// The spin that a unit impulse along each axis gives the body.
    spin_per_impulse: DMat3,
    /// The effective mass upward: the impulse that changes the point's speed by 1.
    normal_mass: f64,
    /// The same along the plane. With one value for both axes, friction opposes the sliding whatever its heading.
    tangent_mass: f64,
}

impl Contact {
    /// The upward part of the impulse that has been applied at it.
    pub fn normal_impulse(&self) -> f64 {
        self.impulse.y
    }

    /// One iteration: first the upward impulse, and then the friction that it allows.
    fn solve(&mut self, velocity: &mut Velocity, friction: f64) {
        let missing_speed = self.least_speed - velocity.at(self.arm).y;
        let lift = (missing_speed * self.normal_mass).max(-self.impulse.y);
        self.impulse.y += lift;
        velocity.linear.y += lift;
        velocity.spin += self.spin_per_impulse.y_axis * lift;

        // These vectors have two lanes, which are the world's X and Z.
        let to_stop_sliding = (self.impulse - velocity.at(self.arm) * self.tangent_mass).xz();
        let tangent_impulse = to_stop_sliding.clamp_length_max(friction * self.impulse.y);
        let change = tangent_impulse - self.impulse.xz();
        self.impulse.x = tangent_impulse.x;
        self.impulse.z = tangent_impulse.y;
        velocity.linear += DVec3::new(change.x, 0.0, change.y);
        velocity.spin += self.spin_per_impulse.x_axis * change.x + self.spin_per_impulse.z_axis * change.y;
    }
}

impl Solver {
    /// A contact with no impulse yet, at the body's point of index `point`, which lies at `arm`.
    pub fn contact(&self, point: u32, arm: DVec3, least_speed: f64) -> Contact {
        let torques = DVec3::AXES.map(|axis| arm.cross(axis));
        let spins = torques.map(|torque| self.inverse_inertia * torque);
        // The speed along each axis that a unit impulse along it gives the point, by turning the body.
        let [by_turning_x, by_turning_y, by_turning_z] = [0, 1, 2].map(|axis| torques[axis].dot(spins[axis]));
        let [from_x, from_y, from_z] = spins;
        Contact {
            point,
            arm,
            least_speed,
            impulse: DVec3::ZERO,
            spin_per_impulse: DMat3::from_cols(from_x, from_y, from_z),
            normal_mass: 1.0 / (1.0 + by_turning_y),
            tangent_mass: 1.0 / (1.0 + by_turning_x + by_turning_z),
        }
    }

    /// Applies impulses until each contact rises at its least speed or more, and slides only against full friction.
    pub fn solve(&self, velocity: &mut Velocity, contacts: &mut [Contact]) {
        let tolerance = TOLERANCE * self.radius / self.seconds;
        let mut rolling_impulse = DVec3::ZERO;
        for _ in 0..MOST_ITERATIONS {
            let before = *velocity;

            let most_rolling = self.rolling_resistance * total_normal_impulse(contacts);
            let to_stop_turning = rolling_impulse - self.inertia * velocity.spin;
            let clamped = to_stop_turning.clamp_length_max(most_rolling);
            velocity.spin += self.inverse_inertia * (clamped - rolling_impulse);
            rolling_impulse = clamped;

            for contact in contacts.iter_mut() {
                contact.solve(velocity, self.friction);
            }

            let change_squared = before.linear.distance_squared(velocity.linear)
                + before.spin.distance_squared(velocity.spin) * self.radius * self.radius;
            if change_squared < tolerance * tolerance {
                break;
            }
        }
    }
}

pub(super) fn total_normal_impulse(contacts: &[Contact]) -> f64 {
    contacts.iter().map(Contact::normal_impulse).sum()
}
