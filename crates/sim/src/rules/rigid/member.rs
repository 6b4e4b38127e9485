//! One particle in the solver: a moving body, or one that only stands in the way.

use flinders_job::Result;
use glam::{DMat3, DVec3};
use rapier3d_f64::math::Matrix;
use rapier3d_f64::prelude::{ColliderHandle, MassProperties, RigidBodyBuilder, RigidBodyHandle, SharedShape};
use rayon::prelude::*;

use super::convert::{our_pose, ours, their_pose, theirs};
use super::rest::Rest;
use super::scene::{Scene, Tag, groups};
use super::shape::{Form, surface};
use crate::body::Body;
use crate::particles::{Facts, Motion};
use crate::rule::Step;
use crate::world::{Grip, Remains, World};
use flinders_mesh::Pose;

/// What a particle is to be in one step.
#[derive(Clone, Copy)]
pub(super) struct Wish {
    pub row: usize,
    pub form: Form,
    pub grip: Grip,
    pub is_dynamic: bool,
    /// The groups of the barriers that it meets.
    pub barriers: u32,
}

/// The shapes of a particle, each with its offset from the particle and, if it is one, its number as a fragment.
pub(super) type Outfit = Vec<(SharedShape, DVec3, Option<usize>)>;

impl Wish {
    /// What remains of the particle, if it collides by that. A moving body keeps its one shape while it is whole.
    fn remains<'a>(&self, world: &'a World) -> Option<&'a Remains> {
        let remains = world.remains_of(world.particles.facts[self.row].id)?;
        (!self.is_dynamic || remains.is_island || remains.count < remains.attached.len()).then_some(remains)
    }

    pub fn outfit(&self, world: &World, step: &Step) -> Result<Outfit> {
        let (own, scale) =
            (&world.particles.facts[self.row].body, world.particles.motion[self.row].pose.scale);
        let part = |body: &Body, fragment| {
            Ok((self.form.of(body, scale, step.context)?, (body.pivot() - own.pivot()) * scale, fragment))
        };
        let Some(remains) = self.remains(world) else { return Ok(vec![part(own, None)?]) };
        let attached = (0..remains.attached.len()).into_par_iter().filter(|&at| remains.attached[at]);
        let slabs: Vec<Result<_>> =
            attached.map(|index| part(&Body { set: remains.slabs.clone(), index }, Some(index))).collect();
        let core = remains.core.as_ref().and_then(|core| match self.is_dynamic {
            true => Some(part(core, None)),
            false => surface(&core.shape().mesh(), own.pivot(), scale, true)
                .map(|shape| Ok((shape, DVec3::ZERO, None))),
        });
        slabs.into_iter().chain(core).collect()
    }
}

#[derive(Clone)]
pub(super) struct Member {
    handle: RigidBodyHandle,
    /// As it was last granted.
    wish: Wish,
    scale: f64,
    size: f64,
    thickness: f64,
    /// The collider of each attached fragment, if it collides by those.
    slabs: Option<Vec<(usize, ColliderHandle)>>,
    /// The particle's mass and the number of its slabs, when it was last weighed.
    weighed: (f64, usize),
    /// The pose, velocity and spin that the particle was left with. If they differ, a rule has set them.
    left: (Pose, DVec3, DVec3),
    /// The acceleration that it is under, and the one that last woke it.
    pull: (DVec3, DVec3),
    rest: Rest,
}

fn mass_of(body: &Body, mass: f64, offset: DVec3, scale: f64) -> MassProperties {
    let (build, mass) = (body.build(), mass.max(1e-12));
    let inertia = build
        .inverse_inertia
        .try_inverse()
        .filter(DMat3::is_finite)
        .unwrap_or(DMat3::IDENTITY * build.radius * build.radius);
    let inertia = Matrix::from_cols_array(&(inertia * (mass * scale * scale)).to_cols_array());
    MassProperties::with_inertia_matrix(theirs(offset * scale), mass, inertia)
}

/// Of what is left of a source, which weighed `facts.mass` when it was whole.
fn mass_left(remains: &Remains, facts: &Facts, scale: f64) -> MassProperties {
    let slabs = (0..remains.attached.len())
        .map(|index| (Body { set: remains.slabs.clone(), index }, remains.attached[index]));
    let parts = slabs.chain(remains.core.iter().map(|core| (core.clone(), true)));
    let whole = || parts.clone().map(|part| part.0.build().mass(1.0)).sum::<f64>();
    let density = facts.mass / if remains.is_island { facts.body.build().mass(1.0) } else { whole() };
    let left = parts.filter(|part| part.1).map(|(body, _)| {
        mass_of(&body, body.build().mass(density), body.pivot() - facts.body.pivot(), scale)
    });
    Some(left.sum::<MassProperties>())
        .filter(|sum| sum.mass() > 0.0)
        .unwrap_or_else(|| mass_of(&facts.body, facts.mass, DVec3::ZERO, scale))
}

impl Member {
    pub fn enter(wish: &Wish, outfit: Outfit, world: &World, scene: &mut Scene) -> Self {
        let (facts, motion) = (&world.particles.facts[wish.row], &world.particles.motion[wish.row]);
        let builder = if wish.is_dynamic { RigidBodyBuilder::dynamic() } else { RigidBodyBuilder::fixed() };
        let (handle, mut slabs) =
            (scene.physics.insert_body(builder.pose(their_pose(&motion.previous))), Vec::new());
        for (shape, offset, fragment) in outfit {
            let collider = scene.attach(
                handle,
                shape,
                theirs(offset),
                Tag::Particle(facts.id),
                groups(1, 1 | wish.barriers),
                wish.grip,
            );
            slabs.extend(fragment.map(|fragment| (fragment, collider)));
        }
        let (scale, size) = (motion.pose.scale, facts.body.build().size * motion.pose.scale);
        // That of a slab with its volume, which is as wide as the body.
        let thickness = (4.0 * facts.body.build().volume * scale * scale * scale / (size * size))
            .clamp(1e-3 * size, size);
        if wish.is_dynamic {
            scene.count(size, thickness, 1);
        }
        let (slabs, left) = (wish.remains(world).map(|_| slabs), (motion.previous, DVec3::NAN, DVec3::NAN));
        Self {
            handle,
            wish: *wish,
            scale,
            size,
            thickness,
            slabs,
            weighed: (f64::NAN, 0),
            left,
            pull: Default::default(),
            rest: Rest::default(),
        }
    }

    /// Whether its body and its shapes can serve for `wish`.
    pub fn suits(&self, wish: &Wish, world: &World) -> bool {
        let has_slabs = match (&self.slabs, wish.remains(world)) {
            (Some(slabs), Some(remains)) => slabs.len() >= remains.count,
            (slabs, remains) => slabs.is_none() && remains.is_none(),
        };
        let scale = world.particles.motion[wish.row].pose.scale;
        (self.wish.form, self.wish.is_dynamic) == (wish.form, wish.is_dynamic)
            && has_slabs
            && (scale - self.scale).abs() <= 0.03 * scale
    }

    /// Takes it out of the scene. Returns false, for `retain`.
    pub fn leave(&self, scene: &mut Scene) -> bool {
        scene.physics.remove_body(self.handle);
        if self.wish.is_dynamic {
            scene.count(self.size, self.thickness, -1);
        }
        false
    }

    /// Tells the solver what has happened to the particle since the last step.
    pub fn update(&mut self, wish: &Wish, world: &World, scene: &mut Scene, seconds: f64) {
        let (facts, motion, remains) =
            (&world.particles.facts[wish.row], &world.particles.motion[wish.row], wish.remains(world));
        if let (Some(slabs), Some(remains)) = (&mut self.slabs, remains)
            && slabs.len() > remains.count
        {
            let gone = slabs.extract_if(.., |slab| !remains.attached[slab.0]);
            gone.for_each(|slab| _ = scene.physics.remove_collider(slab.1));
        }
        if (wish.grip, wish.barriers) != (self.wish.grip, self.wish.barriers) {
            scene.refit(self.handle, groups(1, 1 | wish.barriers), wish.grip);
            scene.physics.wake_up(self.handle, true);
        }
        self.wish = *wish;
        if !wish.is_dynamic {
            return scene.steer(self.handle, their_pose(&motion.pose));
        }
        let weighed = (facts.mass, remains.map_or(0, |remains| remains.count));
        if std::mem::replace(&mut self.weighed, weighed) != weighed {
            let whole = || mass_of(&facts.body, facts.mass, DVec3::ZERO, self.scale);
            let body = &mut scene.physics.bodies[self.handle];
            body.set_additional_mass_properties(
                remains.map_or_else(whole, |remains| mass_left(remains, facts, self.scale)),
                true,
            );
            body.recompute_mass_properties_from_colliders(&scene.physics.colliders);
            (self.left.1, self.pull.0) = (DVec3::NAN, DVec3::NAN);
        }
        self.drive(motion, scene, seconds);
    }

    /// Changing a body costs time even if nothing changes, so each change is made only where it is needed.
    fn drive(&mut self, motion: &Motion, scene: &mut Scene, seconds: f64) {
        let (unit, bodies) = (scene.unit(), &mut scene.physics.bodies);
        if (motion.pose.position, motion.pose.rotation) != (self.left.0.position, self.left.0.rotation) {
            bodies[self.handle].set_position(their_pose(&motion.pose), true);
            self.rest = Rest::default();
        }
        if (motion.velocity, motion.spin) != (self.left.1, self.left.2) {
            let body = &mut bodies[self.handle];
            let centre = motion.pose.position + motion.pose.rotation * ours(body.local_center_of_mass());
            // Drag changes them a little in every tick, and must not keep a body from falling asleep.
            let wakes =
                body.is_sleeping() || motion.velocity.distance(self.left.1) > motion.felt.length() * seconds;
            if wakes {
                self.rest = Rest::default();
            }
            body.set_linvel(theirs(motion.velocity_at(centre)), wakes);
            body.set_angvel(theirs(motion.spin), wakes);
        }
        if motion.felt != self.pull.0 {
            let (body, wakes) =
                (&mut bodies[self.handle], motion.felt.distance(self.pull.1) > 0.05 * motion.felt.length());
            body.reset_forces(false);
            body.add_force(theirs(motion.felt * body.mass()), wakes);
            self.pull.0 = motion.felt;
            if wakes {
                (self.pull.1, self.rest) = (motion.felt, Rest::default());
            }
        }
        let looks_ahead = motion.velocity.length() * seconds > 0.02 * unit;
        if looks_ahead != (bodies[self.handle].soft_ccd_prediction() > 0.0) {
            bodies[self.handle].set_soft_ccd_prediction(if looks_ahead { f64::MAX } else { 0.0 });
        }
        self.rest.apply(self.wish.grip.friction, self.handle, bodies);
    }

    /// Gives the particle what the solver found. `floors` are the groups and the poses of planes.
    pub fn report(
        &mut self,
        wish: &Wish,
        floors: &[(u32, Pose)],
        world: &mut World,
        scene: &Scene,
        seconds: f64,
    ) {
        let (body, motion) = (&scene.physics.bodies[self.handle], &mut world.particles.motion[wish.row]);
        if !wish.is_dynamic
            || (body.is_sleeping() && (motion.velocity, motion.spin) == (DVec3::ZERO, DVec3::ZERO))
        {
            return;
        }
        let (before, build) = (motion.velocity, world.particles.facts[wish.row].body.build());
        motion.pose = our_pose(body.position(), motion.pose.scale);
        (motion.velocity, motion.spin) = match body.is_sleeping() {
            true => (DVec3::ZERO, DVec3::ZERO),
            false => (ours(body.velocity_at_point(body.translation())), ours(body.angvel())),
        };
        self.rest.watch(motion, before, self.size.max(scene.unit() / 4.0), seconds);
        if body.is_sleeping() {
            // What wakes it may topple it, which must not be slow.
            self.rest = Rest::default();
        }

        // A hull leaves out some points, and contacts give a little. Neither may show under a floor.
        for (_, floor) in floors
            .iter()
            .filter(|floor| floor.0 & wish.barriers != 0 && self.slabs.is_none() && wish.form == Form::Hull)
        {
            let (normal, pose) = (floor.rotation * DVec3::Y, &mut motion.pose);
            let (height, up) =
                ((pose.position - floor.position).dot(normal), pose.rotation.inverse() * normal * pose.scale);
            if height < build.radius * pose.scale {
                pose.position -=
                    normal * build.points.iter().map(|point| height + point.dot(up)).fold(0.0, f64::min);
            }
        }
        self.left = (motion.pose, motion.velocity, motion.spin);
    }
}
