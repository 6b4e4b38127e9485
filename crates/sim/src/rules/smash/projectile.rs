//! A wrecking ball or a bullet: where it is aimed, how heavy it is, and its flight.
//!
//! It is led along a straight line until just before the hit, and is a rigid body from then on.

use std::sync::Arc;

use flinders_fracture::{Bodies, Body};
use flinders_geom::Rays;
use flinders_geom::primitives::sphere;
use flinders_job::{Context, Key, Result};
use flinders_mesh::{Actor, Material, Matter, Pose};
use glam::DVec3;

use super::target::{Target, least_for, wanted_share};
use crate::ids::Id;
use crate::motion::Motion;
use crate::particles::ParticleInfo;
use crate::step::Step;
use crate::world::World;

/// The proportions of one kind, at a power of 1.
pub(super) struct Calibre {
    /// As a share of the model's size.
    radius: f64,
    /// In the model's natural speeds.
    speed: f64,
    /// The share of the bonds that its first blow breaks in a bulky model. Thin walls need less to come down.
    broken_share: f64,
    /// Its least and greatest mass, over the model's. The least has the momentum to push the pieces aside. Beyond the
    /// greatest it is made faster.
    masses: [f64; 2],
    /// It is removed once it has left the scene. Otherwise it rolls to a stop.
    vanishes: bool,
}

pub(super) const BALL: Calibre =
    Calibre { radius: 0.08, speed: 1.2, broken_share: 0.42, masses: [0.4, 10.0], vanishes: false };
pub(super) const BULLET: Calibre =
    Calibre { radius: 0.011, speed: 10.0, broken_share: 0.35, masses: [0.012, 0.2], vanishes: true };

/// The share of the bonds that either breaks in a brittle model.
const BRITTLE_SHARE: f64 = 0.65;
/// For that it may be this many times as heavy as the model. A faster one would fling the shards.
const BRITTLE_WEIGHT: f64 = 10.0;
/// The share by which the energy of the weakest hit is raised.
const WEAK_MARGIN: f64 = 0.5;
/// It is in the scene while it is within this many of the model's sizes.
const RANGE: f64 = 4.0;

#[derive(Clone)]
pub(super) struct Projectile {
    body: Body,
    mass: f64,
    pub velocity: DVec3,
    /// Where it first touches the model.
    pub touched: DVec3,
    /// Where its centre is when it first touches.
    contact: DVec3,
    vanishes: bool,
    /// Its line passes the model by.
    pub misses: bool,
    /// Once it has entered.
    id: Option<Id>,
}

/// What the user has said of a projectile.
pub(super) struct Aim {
    pub at: Option<DVec3>,
    /// A unit vector.
    pub direction: Option<DVec3>,
    pub power: f64,
}

/// Across a wall or a pane, down onto what lies flat, and else from the right.
fn usual_direction(extent: DVec3) -> DVec3 {
    if extent.y < 0.15 * extent.x.min(extent.z) {
        DVec3::new(-0.6, -0.8, 0.0)
    } else if extent.z < 0.5 * extent.x {
        DVec3::Z
    } else {
        DVec3::NEG_X
    }
}

/// The surface of a target, for queries in the world.
struct Surface<'a> {
    target: &'a Target,
    rays: Rays<'static>,
}

impl Surface<'_> {
    /// A point on the line through `point` that is clear of the model, on the side from which `direction` comes.
    fn start_of(&self, point: DVec3, direction: DVec3) -> DVec3 {
        point - direction * ((point - self.target.bounds.centre()).dot(direction) + self.target.size())
    }

    /// Where that line first meets it.
    fn entry(&self, point: DVec3, direction: DVec3) -> Option<DVec3> {
        let frame = &self.target.frame;
        let start = self.start_of(point, direction);
        let mut nearest = f64::INFINITY;
        self.rays.cast(
            frame.in_asset(start),
            frame.vector_in_asset(direction),
            2.0 * self.target.size(),
            |hit| {
                nearest = nearest.min(hit.distance);
            },
        );
        nearest.is_finite().then(|| start + direction * nearest)
    }

    /// The centre of a ball on that line as it first touches, and the point that it touches. It is found by sphere
    /// tracing (Hart).
    fn first_touch(&self, point: DVec3, direction: DVec3, radius: f64) -> Option<[DVec3; 2]> {
        const MOST_STEPS: usize = 1000;
        let frame = &self.target.frame;
        let mut centre = self.start_of(point, direction);
        for _ in 0..MOST_STEPS {
            let reach = 2.0 * self.target.size() / frame.pose.scale;
            let nearest = frame.in_world(self.rays.nearest(frame.in_asset(centre), reach)?);
            let gap = nearest.distance(centre) - radius;
            if gap < 0.01 * radius {
                return Some([centre, nearest]);
            }
            centre += direction * gap;
        }
        None
    }
}

impl Projectile {
    pub fn plan(target: &Target, calibre: &Calibre, aim: &Aim, context: &Context) -> Result<Self> {
        let power = aim.power.max(1e-6);
        let radius = calibre.radius * target.size() * libm::pow(power, 0.25).min(3.0);
        let direction = aim.direction.unwrap_or_else(|| usual_direction(target.bounds.extent()));
        let surface = Surface { target, rays: Rays::of_mesh(&target.structure.asset().chunks().shapes.mesh) };
        let mut at = aim.at.unwrap_or(target.centre_of_mass.midpoint(target.bounds.centre()));
        if aim.at.is_none() {
            // The middle of an arch or a ring is empty.
            if surface.entry(at, direction).is_none() {
                at = target.centre_of(target.large_chunk_near(at));
            }
            if direction.y == 0.0 {
                at.y = at.y.max(target.bounds.min.y + 1.05 * radius);
            }
        }
        let touch = surface.first_touch(at, direction, radius);
        let [contact, touched] = touch.unwrap_or([at; 2]);

        // A weak one is light and quick, so that it chips the model and does not push it over.
        let [least_share, greatest_share] = calibre.masses;
        let weakness = power.min(1.0);
        let lightest = least_share * target.mass * libm::pow(power, 0.8) * weakness.sqrt();
        let mut heaviest = lightest * libm::pow(greatest_share / least_share, weakness);
        if target.structure.is_brittle {
            heaviest = heaviest.max(BRITTLE_WEIGHT * target.mass);
        }
        let usual_speed = calibre.speed * target.natural_speed() * libm::pow(power, 0.1);
        let speed_for = |energy: f64| (2.0 * energy / heaviest).sqrt().max(usual_speed);
        let response =
            target.response_at(surface.entry(at, direction).unwrap_or(touched), direction, context)?;
        let share_in_solid = calibre.broken_share * (0.2 + 0.8 * target.structure.bulkiness);
        let wanted =
            wanted_share(if target.structure.is_brittle { BRITTLE_SHARE } else { share_in_solid }, power);
        let energy = least_for(
            wanted,
            lightest * usual_speed * usual_speed / 2.0,
            heaviest * usual_speed * usual_speed * 150.0,
            |energy| target.broken_share(&response, energy, speed_for(energy)),
        );
        // A weak hit lies just past the first crack, and the true contact is never quite the planned one.
        let energy = energy * (1.0 + WEAK_MARGIN * (1.0 - weakness));
        let speed = speed_for(energy);
        Ok(Self {
            body: steel_ball(radius, context)?,
            mass: 2.0 * energy / (speed * speed),
            velocity: direction * speed,
            touched,
            contact,
            vanishes: calibre.vanishes,
            misses: touch.is_none(),
            id: None,
        })
    }

    fn place_at(&self, time_to_hit: f64) -> DVec3 {
        self.contact - self.velocity * time_to_hit
    }

    /// Puts it on its line, unless it has been let go.
    pub fn lead(&self, time_to_hit: f64, world: &mut World) {
        if let Some(motion) = self.id.and_then(|id| world.motion_mut(id)).filter(|motion| motion.is_driven) {
            motion.pose.position = self.place_at(time_to_hit);
            motion.velocity = self.velocity;
        }
    }

    /// Makes its particle once it is in range, in `group`. Only one that `shows` has an actor.
    pub fn enter(
        &mut self,
        time_to_hit: f64,
        size: f64,
        group: &str,
        shows: bool,
        world: &mut World,
        step: &Step,
    ) {
        let is_due = self.velocity.length() * (time_to_hit - 3.0 * step.whole_seconds) <= RANGE * size;
        if self.id.is_some() || !is_due {
            return;
        }
        let id = world.particles.reserve(1);
        let group = world.particles.group_named(group);
        let actor = shows.then(|| world.add_actor(Actor::PROJECTILE, id, self.body.shown()));
        let info =
            ParticleInfo { mass: self.mass, ..ParticleInfo::new(id, step.tick, self.body.clone(), actor) };
        let start = Pose::at(self.place_at(time_to_hit.max(2.0 * step.whole_seconds)));
        world.particles.add(
            info,
            Motion { velocity: self.velocity, is_driven: true, ..Motion::at(start) },
            group,
        );
        self.id = Some(id);
    }

    /// Lets it go just before the hit. Once it has passed through, a ball is slowed and a bullet removed.
    pub fn follow(&self, time_to_hit: f64, target: &Target, world: &mut World, step: &Step) {
        let Some(row) = self.id.and_then(|id| world.particles.row(id)) else { return };
        let motion = &mut world.particles.motion[row];
        motion.is_driven &= time_to_hit > 2.0 * step.whole_seconds;
        let passage = 0.5 * target.size() / self.velocity.length();
        if time_to_hit > -passage {
            return;
        }
        if !self.vanishes {
            let kept = libm::exp(-1.6 * step.seconds * target.natural_speed() / target.size());
            motion.velocity *= DVec3::new(kept, 1.0, kept);
            motion.spin *= kept;
        } else if !target.bounds.grown(0.5 * RANGE * target.size()).holds(motion.pose.position) {
            world.particles.death[row] = step.tick;
        }
    }
}

fn steel_ball(radius: f64, context: &Context) -> Result<Body> {
    let mut mesh = sphere(radius, 32, 16);
    let steel =
        Material { color: [0.045, 0.05, 0.06], metal: 0.8, roughness: 0.4, ..Material::plain("steel") };
    mesh.set_material(Arc::new(steel));
    // It ploughs on, and does not bounce back out of the hole that it has made.
    mesh.set_matter(Matter { bounce: 0.0, friction: 0.3, ..Matter::CONCRETE });
    let key = Key::default().with(("projectile", radius));
    Ok(Body { set: Arc::new(Bodies::of_meshes(&[mesh], key, context)?), index: 0 })
}
