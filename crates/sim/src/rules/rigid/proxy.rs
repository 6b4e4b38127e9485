//! A particle's body in the solver, and the copying of state between the two.
//!
//! Changing one of rapier's bodies costs time even if nothing changes, and may wake it. So a proxy remembers what it
//! last gave the solver, and passes on only what differs.

use flinders_fracture::{Body, BodyProperties, ChunkId};
use flinders_job::Result;
use flinders_mesh::{Bounds, Pose};
use glam::DVec3;
use rapier3d_f64::prelude::{ColliderHandle, RigidBody, RigidBodyBuilder, RigidBodyHandle};

use super::collider::ColliderShape;
use super::convert::{from_rapier, pose_from_rapier, pose_to_rapier, to_rapier};
use super::desc::{BodyDesc, ColliderDesc, mass_properties};
use super::fixture::Plane;
use super::rest::Rest;
use super::scene::{BodySize, Scene, body_groups};
use super::tag::Tag;
use crate::breakable::Compound;
use crate::motion::Motion;
use crate::particles::{ParticleInfo, Particles};
use crate::step::Step;
use crate::world::World;

/// Colliders are made anew once the particle's scale has changed by this share.
const RESCALE: f64 = 0.03;
/// A change of acceleration by this share wakes a body.
const WAKING_CHANGE: f64 = 0.05;
/// A body that moves this share of the scene's unit length in a tick looks ahead for contacts.
const FAST: f64 = 0.02;

#[derive(Clone)]
pub(super) struct Proxy {
    handle: RigidBodyHandle,
    /// What it is in this step.
    desc: BodyDesc,
    /// The scale at which its colliders were made.
    scale: f64,
    size: BodySize,
    /// If it collides as a compound.
    chunk_colliders: Option<Vec<ChunkCollider>>,
    /// If it is a section of a structure.
    section: Option<Section>,
    /// What its mass properties were last found from.
    weighed: Option<Weighed>,
    /// What the last step left the particle with. Where the particle differs from these, a rule has changed it.
    last_pose: Pose,
    last_velocity: Option<DVec3>,
    last_spin: DVec3,
    /// The acceleration that the body's force stands for.
    applied_acceleration: Option<DVec3>,
    /// The one that last woke it.
    waking_acceleration: DVec3,
    rest: Rest,
}

#[derive(Clone)]
struct ChunkCollider {
    chunk: ChunkId,
    handle: ColliderHandle,
}

/// A compound whose bonds carry load. It may be far larger than its particle's own shape.
#[derive(Clone)]
struct Section {
    chunks: Vec<Body>,
    /// The diagonal of its box.
    length: f64,
}

impl Section {
    fn of(compound: Compound, scale: f64) -> Self {
        let chunks: Vec<Body> = compound.chunks().map(|chunk| compound.asset().chunk(chunk)).collect();
        let box_of = |chunk: &Body| Bounds::of([chunk.pivot()]).grown(chunk.properties().radius / 2.0);
        Self { length: Bounds::around(chunks.iter().map(box_of)).size() * scale, chunks }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Weighed {
    mass: f64,
    chunk_count: usize,
}

impl Proxy {
    /// Adds a body for `desc`, where its particle was a tick ago.
    pub fn add_to(scene: &mut Scene, desc: &BodyDesc, colliders: Vec<ColliderDesc>, world: &World) -> Self {
        let info = &world.particles.info[desc.row];
        let motion = &world.particles.motion[desc.row];
        let builder = if desc.is_dynamic { RigidBodyBuilder::dynamic() } else { RigidBodyBuilder::fixed() };
        let handle = scene.physics.insert_body(builder.pose(pose_to_rapier(&motion.previous)));

        let groups = body_groups(desc.barrier_groups);
        let mut chunk_colliders = Vec::new();
        for ColliderDesc { shape, offset, chunk } in colliders {
            let collider = scene.attach(
                handle,
                shape,
                to_rapier(offset),
                Tag::Particle(info.id, chunk),
                groups,
                desc.material,
            );
            if let Some(chunk) = chunk {
                chunk_colliders.push(ChunkCollider { chunk, handle: collider });
            }
        }

        let size = BodySize::of(info.body.properties(), motion.pose.scale);
        if desc.is_dynamic {
            scene.sizes.add(size);
        }
        Self {
            handle,
            desc: *desc,
            scale: motion.pose.scale,
            size,
            chunk_colliders: desc.compound(world).is_some().then_some(chunk_colliders),
            section: None,
            weighed: None,
            last_pose: motion.previous,
            last_velocity: None,
            last_spin: DVec3::ZERO,
            applied_acceleration: Some(DVec3::ZERO),
            waking_acceleration: DVec3::ZERO,
            rest: Rest::default(),
        }
    }

    pub fn remove_from(&self, scene: &mut Scene) {
        scene.physics.remove_body(self.handle);
        if self.desc.is_dynamic {
            scene.sizes.remove(self.size);
        }
    }

    /// Whether its body and its colliders can serve for `desc`. Colliders can be taken off it, but none added.
    pub fn can_serve(&self, desc: &BodyDesc, world: &World) -> bool {
        let has_the_colliders = match (&self.chunk_colliders, desc.compound(world)) {
            (Some(colliders), Some(compound)) => colliders.len() >= compound.count(),
            (None, None) => true,
            (Some(_), None) | (None, Some(_)) => false,
        };
        let scale = world.particles.motion[desc.row].pose.scale;
        self.desc.shape == desc.shape
            && self.desc.is_dynamic == desc.is_dynamic
            && has_the_colliders
            && (scale - self.scale).abs() <= RESCALE * scale
    }

    /// Tells the solver what has happened to the particle since the last step.
    pub fn copy_from_particle(&mut self, desc: &BodyDesc, world: &World, scene: &mut Scene, seconds: f64) {
        let motion = &world.particles.motion[desc.row];
        let compound = desc.compound(world);
        if let (Some(colliders), Some(compound)) = (&mut self.chunk_colliders, compound)
            && colliders.len() > compound.count()
        {
            for gone in colliders.extract_if(.., |collider| !compound.contains(collider.chunk)) {
                scene.physics.remove_collider(gone.handle);
            }
        }
        if desc.material != self.desc.material || desc.barrier_groups != self.desc.barrier_groups {
            scene.update_colliders(self.handle, body_groups(desc.barrier_groups), desc.material);
            scene.physics.wake_up(self.handle, true);
        }
        self.desc = *desc;
        if !desc.is_dynamic {
            scene.move_kinematic(self.handle, pose_to_rapier(&motion.pose));
            return;
        }
        self.copy_mass(&world.particles.info[desc.row], compound, scene);
        self.copy_motion(motion, scene, seconds);
        self.copy_acceleration(motion.last_acceleration, scene);

        let looks_ahead = motion.velocity.length() * seconds > FAST * scene.unit();
        let bodies = &mut scene.physics.bodies;
        if looks_ahead != (bodies[self.handle].soft_ccd_prediction() > 0.0) {
            bodies[self.handle].set_soft_ccd_prediction(if looks_ahead { f64::MAX } else { 0.0 });
        }
        self.rest.apply(desc.material.friction, self.handle, bodies);
    }

    /// If it is what remains of a deforming source, moves each chunk's collider to where the skin has that chunk.
    pub fn follow_skin(&self, world: &World, scene: &mut Scene, step: &Step) -> Result<()> {
        let info = &world.particles.info[self.desc.row];
        let Some(deformer) = world.deformers.get(&info.id) else { return Ok(()) };
        let (Some(colliders), Some(compound)) = (&self.chunk_colliders, self.desc.compound(world)) else {
            return Ok(());
        };
        let deformation = deformer.deformation(&compound.asset().chunks().shapes, step.time, step.context)?;
        for collider in colliders {
            let shape = compound.asset().chunk(collider.chunk).shape();
            let mut pose = Pose::under(&deformation.rigid_fit(&shape), shape.pivot());
            pose.position = (pose.position - info.body.pivot()) * self.scale;
            scene.physics.colliders[collider.handle].set_position_wrt_parent(pose_to_rapier(&pose));
        }
        Ok(())
    }

    fn copy_mass(&mut self, info: &ParticleInfo, compound: Option<Compound>, scene: &mut Scene) {
        let weighed =
            Weighed { mass: info.mass, chunk_count: compound.map_or(0, |compound| compound.count()) };
        if self.weighed == Some(weighed) {
            return;
        }
        self.weighed = Some(weighed);
        if let Some(compound) = compound.filter(|compound| compound.bearing().is_some()) {
            self.section = Some(Section::of(compound, self.scale));
        }
        let body = &mut scene.physics.bodies[self.handle];
        body.set_additional_mass_properties(mass_properties(info, compound, self.scale), true);
        body.recompute_mass_properties_from_colliders(&scene.physics.colliders);
        // The velocity is that of the centre of mass, and the force goes by the mass. So both must be set again.
        self.last_velocity = None;
        self.applied_acceleration = None;
    }

    fn copy_motion(&mut self, motion: &Motion, scene: &mut Scene, seconds: f64) {
        let bodies = &mut scene.physics.bodies;
        if motion.pose.position != self.last_pose.position || motion.pose.rotation != self.last_pose.rotation
        {
            bodies[self.handle].set_position(pose_to_rapier(&motion.pose), true);
            self.rest = Rest::default();
        }
        if self.last_velocity == Some(motion.velocity) && self.last_spin == motion.spin {
            return;
        }
        let body = &mut bodies[self.handle];
        // Drag changes the velocity a little in every tick, and must not keep a body from falling asleep.
        let is_kicked =
            |last: DVec3| motion.velocity.distance(last) > motion.last_acceleration.length() * seconds;
        let wakes = body.is_sleeping() || self.last_velocity.is_some_and(is_kicked);
        if wakes {
            self.rest = Rest::default();
        }
        let centre_of_mass =
            motion.pose.position + motion.pose.rotation * from_rapier(body.local_center_of_mass());
        body.set_linvel(to_rapier(motion.velocity_at(centre_of_mass)), wakes);
        body.set_angvel(to_rapier(motion.spin), wakes);
        // The library lets a body turn 45° in a step. That calms slivers in a pile, but must not slow a spin that was given.
        body.set_allow_fast_rotation(motion.spin.length() * seconds > std::f64::consts::FRAC_PI_4);
    }

    fn copy_acceleration(&mut self, acceleration: DVec3, scene: &mut Scene) {
        if self.applied_acceleration == Some(acceleration) {
            return;
        }
        self.applied_acceleration = Some(acceleration);
        let wakes = acceleration.distance(self.waking_acceleration) > WAKING_CHANGE * acceleration.length();
        let body = &mut scene.physics.bodies[self.handle];
        body.reset_forces(false);
        body.add_force(to_rapier(acceleration * body.mass()), wakes);
        if wakes {
            self.waking_acceleration = acceleration;
            self.rest = Rest::default();
        }
    }

    /// Gives the particle what the solver found.
    pub fn copy_to_particle(
        &mut self,
        planes: &[Plane],
        particles: &mut Particles,
        scene: &Scene,
        seconds: f64,
    ) {
        let body: &RigidBody = &scene.physics.bodies[self.handle];
        let motion = &mut particles.motion[self.desc.row];
        let is_still = motion.velocity == DVec3::ZERO && motion.spin == DVec3::ZERO;
        if !self.desc.is_dynamic || (body.is_sleeping() && is_still) {
            return;
        }
        let velocity_before = motion.velocity;
        let spin_before = motion.spin;
        motion.pose = pose_from_rapier(body.position(), motion.pose.scale);
        if body.is_sleeping() {
            motion.velocity = DVec3::ZERO;
            motion.spin = DVec3::ZERO;
            // What wakes it may topple it, which must not be damped.
            self.rest = Rest::default();
        } else {
            motion.velocity = from_rapier(body.velocity_at_point(body.translation()));
            motion.spin = from_rapier(body.angvel());
            let length = self.section.as_ref().map_or(self.size.length, |section| section.length);
            self.rest.observe(motion, velocity_before, length.max(scene.unit() / 4.0), seconds);
            if self.section.is_some() && motion.spin.length() > spin_before.length() {
                self.rest.let_topple();
            }
        }

        let own = &particles.info[self.desc.row].body;
        for plane in planes.iter().filter(|plane| plane.group & self.desc.barrier_groups != 0) {
            if let Some(section) = &self.section {
                for chunk in &section.chunks {
                    let chunk_pose = motion.pose.carry(chunk.pivot() - own.pivot());
                    motion.pose.position -= depth_under(&plane.pose, chunk.properties(), &chunk_pose);
                }
            } else if self.desc.shape == ColliderShape::Hull && self.chunk_colliders.is_none() {
                motion.pose.position -= depth_under(&plane.pose, own.properties(), &motion.pose);
            }
        }
        self.last_pose = motion.pose;
        self.last_velocity = Some(motion.velocity);
        self.last_spin = motion.spin;
    }
}

/// From the plane to the body's deepest point under it, along its normal. A hull leaves out some points, and contacts
/// give a little; neither may show under a floor.
fn depth_under(plane: &Pose, body: &BodyProperties, pose: &Pose) -> DVec3 {
    let normal = plane.rotation * DVec3::Y;
    let height = (pose.position - plane.position).dot(normal);
    if height >= body.radius * pose.scale {
        return DVec3::ZERO;
    }
    let local_up = pose.rotation.inverse() * normal * pose.scale;
    normal * body.points.iter().map(|point| height + point.dot(local_up)).fold(0.0, f64::min)
}
