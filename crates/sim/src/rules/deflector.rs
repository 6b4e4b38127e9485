//! Deflector: a plane or a mesh, from which particles bounce as points with a radius.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::Pose;
use flinders_mesh::math::double_area;
use glam::{DQuat, DVec3};

use crate::particles::Motion;
use crate::prop::Prop;
use crate::rule::{Behaviour, Phase, Step};
use crate::scope::Scope;
use crate::stream::Batch;
use crate::world::{Barrier, Grip, Hit, World};
use crate::{Input, Placement, Props, Rule};

#[derive(Clone)]
pub struct Deflector {
    /// Without one, it is a plane.
    pub mesh: Option<Props>,
    pub placement: Placement,
    /// Of the plane, before its rotation.
    pub normal: Input,
    pub radius: Input,
    pub friction: Input,
    pub bounce: Input,
}

impl From<Deflector> for Rule {
    fn from(deflector: Deflector) -> Self {
        Self::new(deflector)
    }
}

/// A prop, or else the plane under its pose's Y axis.
type Surface = (Option<Arc<Prop>>, Pose);

impl Deflector {
    fn surfaces(&self, scope: &Scope) -> Result<Vec<Surface>> {
        let Some(props) = &self.mesh else {
            let pose = self.placement.over(Pose::default(), scope)?;
            let tilt = DQuat::from_rotation_arc(DVec3::Y, scope.vector(&self.normal)?.normalize_or(DVec3::Y));
            return Ok(vec![(None, Pose { rotation: pose.rotation * tilt, ..pose })]);
        };
        Ok(props.posed(&self.placement, scope)?.into_iter().map(|(prop, pose)| (Some(prop), pose)).collect())
    }
}

impl Behaviour for Deflector {
    fn phase(&self) -> Phase {
        Phase::Collide
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let scope = step.scope(world, None);
        let (surfaces, earlier) =
            (self.surfaces(&scope)?, self.surfaces(&scope.at(step.time - step.seconds))?);
        let inputs = [&self.radius, &self.friction, &self.bounce];
        let values = step.each(world, inputs, |scope| {
            Ok((scope.amount(&self.radius)?, scope.grip(&self.friction, &self.bounce)?))
        })?;
        for ((prop, pose), (_, previous)) in surfaces.iter().zip(earlier) {
            let mut own = Motion { previous, ..Motion::at(*pose) };
            own.keep_pace(&previous, pose, step.seconds);
            let hits = world.particles.update(&step.rows, |at, facts, motion| {
                let (radius, grip) = *values.get(at);
                let radius = radius.of(facts.body.build().size * motion.pose.scale);
                let normal =
                    motion.is_loose().then(|| keep_out(prop.as_deref(), &own, radius, grip, motion))??;
                let (speed, change) = rebound(normal, &own, grip, motion, step.seconds);
                let point = motion.pose.position - normal * radius;
                Some(Hit { id: facts.id, other: None, point, normal, impulse: change * facts.mass, speed })
            });
            world.report(hits);
        }
        world.raise(&step.rows, |world| {
            Ok(Barrier {
                rule: step.place,
                surfaces,
                grip: step.scope(world, None).grip(&self.friction, &self.bounce)?,
                rows: Vec::new(),
            })
        })?;
        Ok(Vec::new())
    }
}

/// Moves a particle back to `radius` from the surface, on the side that it came from. Returns the way it was pushed.
fn keep_out(
    prop: Option<&Prop>,
    surface: &Motion,
    radius: f64,
    grip: Grip,
    motion: &mut Motion,
) -> Option<DVec3> {
    /// In a corner, leaving one face may lead through another.
    const TRIES: usize = 4;
    let pivot = prop.map_or(DVec3::ZERO, |prop| prop.pivot);
    let from = pivot + surface.previous.offset_of(motion.previous.position);
    let aim = pivot + surface.pose.offset_of(motion.pose.position);
    let radius = (radius / surface.pose.scale.max(1e-12)).max(prop.map_or(0.0, |prop| 1e-6 * prop.size));
    // The way out of the surface, and how far in a particle is that has gone `to` a place.
    let fault = |to: DVec3| {
        let Some(rays) = prop.map(Prop::rays) else {
            return (to.y < radius).then_some((DVec3::Y, radius - to.y));
        };
        let mut first = None::<(f64, usize)>;
        rays.cast(from, to - from, 1.0, |hit| {
            if first.is_none_or(|first| (hit.distance, hit.triangle) < first) {
                first = Some((hit.distance, hit.triangle));
            }
        });
        if let Some(corners) = first.map(|first| rays.corners(first.1)) {
            let normal = double_area(corners).normalize_or_zero();
            let normal = normal * -(to - from).dot(normal).signum();
            return Some((normal, radius - (to - corners[0]).dot(normal)));
        }
        let (normal, distance) = (to - rays.nearest(to, radius * (1.0 - 1e-6))?).normalize_and_length();
        Some((normal, radius - distance))
    };
    let (normal, depth) = fault(aim)?;
    let slide = (aim - from).reject_from_normalized(normal);
    let mut to = aim + normal * depth - slide.clamp_length_max(grip.friction * depth);
    for tries in 1..=TRIES {
        let Some((normal, depth)) = fault(to).filter(|fault| fault.1 > 1e-3 * radius) else { break };
        to = if tries == TRIES && depth > radius { from } else { to + normal * depth };
    }
    motion.pose.position = surface.pose.carry(to - pivot).position;
    Some(surface.pose.rotation * normal)
}

/// Returns how fast the particle was closing, and how much its speed along `normal` has changed.
fn rebound(normal: DVec3, surface: &Motion, grip: Grip, motion: &mut Motion, seconds: f64) -> (f64, f64) {
    let relative = motion.velocity - surface.velocity_at(motion.pose.position);
    let closing = (-relative.dot(normal)).max(0.0);
    // Slower than this it is lying, and a bounce would be a shiver.
    let change =
        closing * if closing > 4.0 * motion.felt.length() * seconds { 1.0 + grip.bounce } else { 1.0 };
    let slide = relative.reject_from_normalized(normal);
    let braking = slide.clamp_length_max(grip.friction * change);
    motion.velocity += normal * change - braking;
    if grip.friction * change > 0.0 {
        motion.spin *= (slide - braking).length() / slide.length().max(f64::MIN_POSITIVE);
    }
    (closing, change)
}
