//! The path of one puff of dust or grain of grit, as a formula of its age.

use flinders_mesh::{Actor, Pose, Puff};
use flinders_value::Random;
use glam::{DQuat, DVec3};

use crate::ids::ActorId;

#[derive(Clone, Copy)]
pub(super) struct Mote {
    pub actor: ActorId,
    /// In simulated seconds.
    pub birth: f64,
    /// Grit that has a floor to lie on stays for ever.
    pub life: f64,
    pub position: DVec3,
    pub velocity: DVec3,
    pub radius: f64,
    pub random: Random,
}

/// What all motes move in.
pub(super) struct Air {
    /// The downward acceleration.
    pub gravity: f64,
    pub floor: Option<f64>,
    /// The velocity that dust comes to.
    pub drift: DVec3,
}

impl Mote {
    /// Linear drag stops it within a fifth of its life. It swells as a turbulent puff does, with the root of its age.
    pub fn pose_as_dust(&self, actor: &mut Actor, time: f64, air: &Air) {
        const GROWTH: f64 = 2.6;
        const FIRST_OPACITY: f64 = 0.6;
        let share = ((time - self.birth) / self.life).clamp(0.0, 1.0);
        let stopping_time = 0.15 * self.life;
        let age = share * self.life;
        let radius = self.radius * (0.4 + GROWTH * share.sqrt());
        let wander = self.random.named("wander").direction() * self.radius * share;
        let mut position = self.position
            + self.velocity * stopping_time * (1.0 - libm::exp(-age / stopping_time))
            + air.drift * age
            + wander;
        if let Some(floor) = air.floor {
            position.y = position.y.max(floor + 0.25 * radius);
        }

        let left = 1.0 - share;
        let opacity = FIRST_OPACITY * (share / 0.01).min(1.0) * left * left / (1.0 + share);
        actor.shown = time > self.birth && share < 1.0;
        actor.puff = Some(Puff { radius: radius as f32, opacity: opacity as f32 });
        let rotation = DQuat::from_scaled_axis(self.random.direction() * 2.0);
        actor.pose = Pose { position, rotation, scale: 1.2 * radius * (2.0 * left).clamp(1e-3, 1.0) };
    }

    /// It flies, bounces twice and lies still. It meets nothing but the floor.
    pub fn pose_as_grit(&self, actor: &mut Actor, time: f64, air: &Air) {
        const FLIGHTS: usize = 3;
        /// The shares of its velocity that it keeps in a bounce.
        const REBOUND: DVec3 = DVec3::new(0.4, -0.25, 0.4);
        let age = (time - self.birth).max(0.0);
        let resting_height = air.floor.filter(|_| air.gravity > 0.0).map(|floor| floor + 0.5 * self.radius);
        let mut position = self.position.with_y(self.position.y.max(resting_height.unwrap_or(f64::MIN)));
        let mut velocity = self.velocity;
        let mut flown = 0.0;
        for _ in 0..FLIGHTS {
            let time_to_land = resting_height.map_or(f64::INFINITY, |height| {
                let drop = (position.y - height).max(0.0);
                (velocity.y + (velocity.y * velocity.y + 2.0 * air.gravity * drop).sqrt()) / air.gravity
            });
            let seconds = time_to_land.min(age - flown);
            let fall = DVec3::NEG_Y * air.gravity * seconds;
            position += (velocity + fall / 2.0) * seconds;
            velocity = (velocity + fall) * REBOUND;
            flown += seconds;
        }
        let angle = 2.0 + flown * 0.05 * self.velocity.length() / self.radius;
        actor.shown = time > self.birth && (resting_height.is_some() || age < self.life);
        actor.pose = Pose {
            position,
            rotation: DQuat::from_axis_angle(self.random.direction(), angle),
            scale: self.radius,
        };
    }
}
