//! Deflector: a plane or a mesh from which particles bounce, each as a sphere around its centre.
//!
//! The step that a particle has just made is tested in the surface's own coordinates, so the surface may move. Against
//! a mesh the test is continuous: a ray is cast along the step, so that a fast particle can't tunnel through. A
//! particle that has penetrated is projected back out, on the side that it came from, and then gets an impulse with
//! restitution and Coulomb friction. Rigid bodies are not moved here: the surface is handed to their solver.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::Pose;
use flinders_mesh::math::double_area;
use flinders_value::Amount;
use glam::{DQuat, DVec3};

use super::stop::StopFlag;
use crate::input::Input;
use crate::motion::Motion;
use crate::particles::ParticleInfo;
use crate::placement::Placement;
use crate::prop::{Prop, Props};
use crate::rule::{Behaviour, Phase, Rule};
use crate::step::{Batch, Scope, Step};
use crate::world::{Barrier, BarrierSurface, ContactMaterial, Hit, World};

#[derive(Clone)]
pub struct Deflector {
    /// Without one, the deflector is a plane.
    pub mesh: Option<Props>,
    pub placement: Placement,
    /// The plane's normal, before the placement's rotation.
    pub normal: Input,
    /// How far a particle's centre stays from the surface. A percentage is of the particle's size.
    pub radius: Input,
    pub friction: Input,
    pub bounce: Input,
}

impl From<Deflector> for Rule {
    fn from(deflector: Deflector) -> Self {
        Self::new(deflector)
    }
}

/// The inputs of a deflector, evaluated for one particle.
struct Response {
    radius: Amount,
    contact_material: ContactMaterial,
}

impl Deflector {
    /// Each rigid part of the deflector with its pose, in the form that a [`Barrier`] takes.
    fn poses(&self, scope: &Scope) -> Result<Vec<(Option<Arc<Prop>>, Pose)>> {
        if let Some(props) = &self.mesh {
            let posed = props.posed(&self.placement, scope)?;
            return Ok(posed.into_iter().map(|(prop, pose)| (Some(prop), pose)).collect());
        }
        let pose = self.placement.applied_to(Pose::default(), scope)?;
        let normal = scope.vector(&self.normal)?.normalize_or(DVec3::Y);
        let tilt = DQuat::from_rotation_arc(DVec3::Y, normal);
        Ok(vec![(None, Pose { rotation: pose.rotation * tilt, ..pose })])
    }

    fn response(&self, scope: &Scope) -> Result<Response> {
        Ok(Response {
            radius: scope.amount(&self.radius)?,
            contact_material: scope.contact_material(&self.friction, &self.bounce)?,
        })
    }
}

impl Behaviour for Deflector {
    fn phase(&self) -> Phase {
        Phase::Collision
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let scope = step.scope(world, None);
        let poses = self.poses(&scope)?;
        let previous_poses = self.poses(&scope.at(step.time - step.seconds))?;
        let inputs = [&self.radius, &self.friction, &self.bounce];
        let responses = step.each(world, inputs, |scope| self.response(scope))?;

        for ((prop, pose), (_, previous)) in poses.iter().zip(previous_poses) {
            let surface = Surface::new(prop.as_deref(), previous, *pose, step.seconds);
            let stop = StopFlag::new(step.context);
            let hits = world.particles.update(&step.rows, |index, info, motion| {
                if stop.is_raised_at(index) || !motion.is_loose() {
                    return None;
                }
                surface.deflect(info, motion, responses.get(index), step.seconds)
            });
            stop.finish()?;
            world.record_hits(hits);
        }
        world.add_barrier(&step.rows, |world| {
            let contact_material = step.scope(world, None).contact_material(&self.friction, &self.bounce)?;
            let surfaces = poses.into_iter().map(|(prop, pose)| BarrierSurface { prop, pose }).collect();
            Ok(Barrier { rule: step.rule, surfaces, contact_material, rows: Vec::new() })
        })?;
        Ok(Vec::new())
    }
}

/// One rigid part of a deflector, as it moves through one tick.
struct Surface<'a> {
    /// Without one, the surface is the plane y = 0 of its own coordinates.
    prop: Option<&'a Prop>,
    motion: Motion,
}

/// How far a sphere is inside a surface, in the surface's coordinates.
struct Penetration {
    /// The unit vector that points out of the surface.
    normal: DVec3,
    depth: f64,
}

/// What a bounce did to a particle's velocity along the normal.
struct Bounce {
    closing_speed: f64,
    speed_change: f64,
}

impl<'a> Surface<'a> {
    fn new(prop: Option<&'a Prop>, previous: Pose, pose: Pose, seconds: f64) -> Self {
        let mut motion = Motion { previous, ..Motion::at(pose) };
        motion.set_velocity_between(&previous, &pose, seconds);
        Self { prop, motion }
    }

    /// Corrects the position and the velocity of a particle, if its last step has hit the surface.
    fn deflect(
        &self,
        info: &ParticleInfo,
        motion: &mut Motion,
        response: &Response,
        seconds: f64,
    ) -> Option<Hit> {
        let radius = response.radius.of(info.body.properties().size * motion.pose.scale);
        let normal = self.push_out(motion, radius, response.contact_material.friction)?;
        let bounce = self.bounce(motion, normal, response.contact_material, seconds);
        Some(Hit {
            id: info.id,
            chunk: None,
            other: None,
            point: motion.pose.position - normal * radius,
            normal,
            impulse: bounce.speed_change * info.mass,
            speed: bounce.closing_speed,
        })
    }

    /// Moves a particle that has penetrated back to `radius` from the surface. Returns the direction in which it was
    /// pushed, in the world's axes.
    fn push_out(&self, motion: &mut Motion, radius: f64, friction: f64) -> Option<DVec3> {
        /// In a corner, leaving one face may lead through another, so the projection is repeated.
        const MOST_REPEATS: usize = 4;
        /// A smaller depth, as a fraction of the radius, is not worth a repeat.
        const SLOP: f64 = 1e-3;
        /// As a fraction of a prop's size. A particle exactly on a face would have no side that it came from.
        const LEAST_RADIUS: f64 = 1e-6;
        const LEAST_SCALE: f64 = 1e-12;

        let Motion { pose, previous, .. } = &self.motion;
        let pivot = self.prop.map_or(DVec3::ZERO, |prop| prop.pivot);
        let start = pivot + previous.offset_of(motion.previous.position);
        let end = pivot + pose.offset_of(motion.pose.position);
        let least_radius = self.prop.map_or(0.0, |prop| LEAST_RADIUS * prop.size);
        let radius = (radius / pose.scale.max(LEAST_SCALE)).max(least_radius);

        let Penetration { normal, depth } = self.penetration(start, end, radius)?;
        // Friction takes back some of the step along the surface too, so that a particle can lie still on a slope.
        let slide = (end - start).reject_from_normalized(normal);
        let mut corrected = end + normal * depth - slide.clamp_length_max(friction * depth);
        for repeat in 1..=MOST_REPEATS {
            let found = self.penetration(start, corrected, radius);
            let Some(next) = found.filter(|next| next.depth > SLOP * radius) else { break };
            let is_stuck = repeat == MOST_REPEATS && next.depth > radius;
            corrected = if is_stuck { start } else { corrected + next.normal * next.depth };
        }
        motion.pose.position = pose.carry(corrected - pivot).position;
        Some(pose.rotation * normal)
    }

    /// The penetration of a sphere that has moved from `start` to `end`, in the surface's coordinates.
    fn penetration(&self, start: DVec3, end: DVec3, radius: f64) -> Option<Penetration> {
        /// A sphere that was put at exactly its radius from a face must not count as touching it again.
        const NEARLY_ONE: f64 = 1.0 - 1e-6;
        let Some(prop) = self.prop else {
            return (end.y < radius).then_some(Penetration { normal: DVec3::Y, depth: radius - end.y });
        };
        let path = end - start;
        if let Some(corners) = first_triangle_crossed(prop, start, path) {
            let face_normal = double_area(corners).normalize_or_zero();
            let normal = face_normal * -path.dot(face_normal).signum();
            let height = (end - corners[0]).dot(normal);
            return Some(Penetration { normal, depth: radius - height });
        }
        let nearest = prop.rays().nearest(end, radius * NEARLY_ONE)?;
        let (normal, distance) = (end - nearest).normalize_and_length();
        Some(Penetration { normal, depth: radius - distance })
    }

    /// Applies the impulse of a hit along `normal`, and its friction.
    fn bounce(
        &self,
        motion: &mut Motion,
        normal: DVec3,
        contact_material: ContactMaterial,
        seconds: f64,
    ) -> Bounce {
        /// A particle that is no faster than the forces make it in this many ticks is lying on the surface. It does
        /// not bounce, or it would jitter.
        const RESTING_TICKS: f64 = 4.0;
        let relative_velocity = motion.velocity - self.motion.velocity_at(motion.pose.position);
        let closing_speed = (-relative_velocity.dot(normal)).max(0.0);
        let is_impact = closing_speed > RESTING_TICKS * motion.last_acceleration.length() * seconds;
        let speed_change = closing_speed * if is_impact { 1.0 + contact_material.bounce } else { 1.0 };

        let sliding = relative_velocity.reject_from_normalized(normal);
        let most_braking = contact_material.friction * speed_change;
        let braking = sliding.clamp_length_max(most_braking);
        motion.velocity += normal * speed_change - braking;
        if most_braking > 0.0 {
            // Friction slows the spin by the same factor as the sliding.
            motion.spin *= (sliding - braking).length() / sliding.length().max(f64::MIN_POSITIVE);
        }
        Bounce { closing_speed, speed_change }
    }
}

/// The corners of the first triangle on the segment from `start` to `start + path`. A tie goes to the lowest index,
/// because hits are found in no set order.
fn first_triangle_crossed(prop: &Prop, start: DVec3, path: DVec3) -> Option<[DVec3; 3]> {
    let rays = prop.rays();
    let mut first_distance = f64::INFINITY;
    let mut first_triangle = None;
    rays.cast(start, path, 1.0, |hit| {
        if (hit.distance, Some(hit.triangle)) < (first_distance, first_triangle) {
            first_distance = hit.distance;
            first_triangle = Some(hit.triangle);
        }
    });
    first_triangle.map(|triangle| rays.corners(triangle))
}
