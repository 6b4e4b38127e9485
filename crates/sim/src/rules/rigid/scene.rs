//! The solver's world, with its tolerances tuned to the size of the bodies in it.

use flinders_fracture::BodyProperties;
use flinders_job::{Result, guarded};
use glam::DVec3;
use rapier3d_f64::prelude::*;

use super::contacts::PersistentContacts;
use super::convert::{from_rapier, to_rapier};
use super::overlap::Overlaps;
use super::tag::Tag;
use crate::particles::Particles;
use crate::world::{ContactMaterial, Hit};

/// The collision group of everything but barriers, which have one each.
pub(super) const COMMON_GROUP: u32 = 1;

/// A step lasts at most this share of √(unit length / acceleration), about the time in which a body falls its size.
const LONGEST_STEP: f64 = 0.06;
const MOST_STEPS: usize = 8;

/// For a body that meets these barriers, and all that is no barrier.
pub(super) fn body_groups(barrier_groups: u32) -> InteractionGroups {
    interaction_groups(COMMON_GROUP, COMMON_GROUP | barrier_groups)
}

/// For a fixture in `group`.
pub(super) fn fixture_groups(group: u32) -> InteractionGroups {
    interaction_groups(group, COMMON_GROUP)
}

fn interaction_groups(member_of: u32, meets: u32) -> InteractionGroups {
    InteractionGroups::new(
        Group::from_bits_retain(member_of),
        Group::from_bits_retain(meets),
        InteractionTestMode::And,
    )
}

#[derive(Clone, Copy)]
pub(super) struct BodySize {
    /// The diagonal of its box.
    pub length: f64,
    /// That of a square slab with its volume and its diagonal, roughly.
    pub thickness: f64,
}

impl BodySize {
    pub fn of(body: &BodyProperties, scale: f64) -> Self {
        let length = body.size * scale;
        let thickness = 4.0 * body.volume * scale * scale * scale / (length * length);
        Self { length, thickness: thickness.clamp(1e-3 * length, length) }
    }
}

/// The running geometric mean of the moving bodies' sizes.
#[derive(Clone, Copy, Default)]
pub(super) struct MeanSize {
    log_lengths: f64,
    log_thicknesses: f64,
    count: usize,
}

impl MeanSize {
    pub fn add(&mut self, size: BodySize) {
        self.log_lengths += libm::log(size.length);
        self.log_thicknesses += libm::log(size.thickness);
        self.count += 1;
    }

    pub fn remove(&mut self, size: BodySize) {
        self.log_lengths -= libm::log(size.length);
        self.log_thicknesses -= libm::log(size.thickness);
        self.count = self.count.saturating_sub(1);
    }

    fn length(&self) -> f64 {
        libm::exp(self.log_lengths / self.count.max(1) as f64)
    }

    fn thickness(&self) -> f64 {
        libm::exp(self.log_thicknesses / self.count.max(1) as f64)
    }
}

/// Where a body that the solver does not move is to be at the end of the tick.
#[derive(Clone, Copy)]
struct KinematicTarget {
    handle: RigidBodyHandle,
    pose: Pose,
}

pub(super) struct Scene {
    pub physics: PhysicsWorld,
    pub sizes: MeanSize,
    overlaps: Overlaps,
    targets: Vec<KinematicTarget>,
}

impl Default for Scene {
    fn default() -> Self {
        let narrow_phase = NarrowPhase::with_query_dispatcher(PersistentContacts);
        let physics = PhysicsWorld { narrow_phase, ..PhysicsWorld::default() };
        Self { physics, sizes: MeanSize::default(), overlaps: Overlaps::default(), targets: Vec::new() }
    }
}

impl Clone for Scene {
    /// What it leaves out of the physics world is scratch space.
    fn clone(&self) -> Self {
        let PhysicsWorld { islands, broad_phase, narrow_phase, bodies, colliders, .. } = &self.physics;
        let physics = PhysicsWorld {
            islands: islands.clone(),
            broad_phase: broad_phase.clone(),
            narrow_phase: narrow_phase.clone(),
            bodies: bodies.clone(),
            colliders: colliders.clone(),
            ..PhysicsWorld::default()
        };
        Self { physics, sizes: self.sizes, overlaps: self.overlaps.clone(), targets: self.targets.clone() }
    }
}

impl Scene {
    /// The length that the solver's tolerances are shares of. They are made for bodies of about 1.
    pub fn unit(&self) -> f64 {
        1.5 * self.sizes.length()
    }

    /// Adds a collider without mass to `body`.
    pub fn attach(
        &mut self,
        body: RigidBodyHandle,
        shape: SharedShape,
        offset: Vector,
        tag: Tag,
        groups: InteractionGroups,
        material: ContactMaterial,
    ) -> ColliderHandle {
        let collider = ColliderBuilder::new(shape)
            .translation(offset)
            .density(0.0)
            .user_data(tag.user_data())
            .collision_groups(groups)
            .friction(material.friction)
            .friction_combine_rule(CoefficientCombineRule::Min)
            .restitution(material.bounce);
        let handle = self.physics.insert_collider(collider, Some(body));
        if tag.particle().is_some() {
            self.overlaps.add_newborn(handle, &mut self.physics.colliders);
        }
        handle
    }

    /// Changes each collider of `body`.
    pub fn update_colliders(
        &mut self,
        body: RigidBodyHandle,
        groups: InteractionGroups,
        material: ContactMaterial,
    ) {
        for &handle in self.physics.bodies[body].colliders() {
            let collider = &mut self.physics.colliders[handle];
            collider.set_collision_groups(groups);
            collider.set_friction(material.friction);
            collider.set_restitution(material.bounce);
        }
    }

    /// Sends a body that the solver does not move to `pose`, over the next tick. Until it first moves it is a fixed
    /// body, which is cheaper than a kinematic one.
    pub fn move_kinematic(&mut self, handle: RigidBodyHandle, pose: Pose) {
        if *self.physics.bodies[handle].position() != pose {
            let body = &mut self.physics.bodies[handle];
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            body.set_soft_ccd_prediction(f64::MAX);
            self.targets.push(KinematicTarget { handle, pose });
        }
    }

    /// Into how many steps a tick is divided. Small bodies fall by their own size sooner, and so need more.
    pub fn steps_for(&self, seconds: f64, acceleration: f64) -> usize {
        let steps = seconds * (acceleration / self.unit()).sqrt() / LONGEST_STEP;
        (steps.ceil() as usize).clamp(1, MOST_STEPS)
    }

    /// Makes one step of `seconds`. `steps_left` counts those of the tick, with this one.
    pub fn step(&mut self, seconds: f64, substeps: usize, steps_left: usize) -> Result<()> {
        for target in &self.targets {
            let body = &mut self.physics.bodies[target.handle];
            let pose = if steps_left == 1 {
                target.pose
            } else {
                body.position().lerp(&target.pose, 1.0 / steps_left as f64)
            };
            body.set_next_kinematic_position(pose);
        }
        if steps_left == 1 {
            self.targets.clear();
        }

        let unit = self.unit();
        self.physics.integration_parameters = self.parameters(seconds, substeps);
        // Gravity is one of the forces that rules put on each body.
        self.physics.gravity = Vector::ZERO;
        self.overlaps.seconds = seconds;
        let physics = &mut self.physics;
        guarded("the rigid body solver", || physics.step_with_events(&self.overlaps, &()))?;
        self.overlaps.update(&physics.narrow_phase, &physics.bodies, &mut physics.colliders, 1e-5 * unit);
        Ok(())
    }

    fn parameters(&self, seconds: f64, substeps: usize) -> IntegrationParameters {
        let unit = self.unit();
        // Soft contacts, as stiff as the rate of substeps allows (Catto, "Solver2D").
        let spring = |share_of_rate: f64| SpringCoefficients {
            natural_frequency: share_of_rate * substeps as f64 / seconds,
            damping_ratio: 10.0,
        };
        IntegrationParameters {
            dt: seconds,
            length_unit: unit,
            num_solver_iterations: substeps,
            contact_softness: spring(1.0 / 8.0),
            static_contact_softness: spring(1.0 / 4.0),
            normalized_max_linear_velocity: f64::MAX,
            // Fast bodies use speculative contacts instead, which also work between two that move.
            max_ccd_substeps: 0,
            // Contacts that are kept for too long would let thin shards sink into each other.
            normalized_contact_recycle_distance: (0.25 * self.sizes.thickness() / unit).clamp(0.01, 0.05),
            ..IntegrationParameters::default()
        }
    }

    /// The hits of the last step, once for each particle in them. The particles must not have taken its result yet,
    /// since the closing speed is that before the step.
    pub fn hits(&self, particles: &Particles) -> Vec<Hit> {
        let mut hits = Vec::new();
        for pair in self.physics.contact_pairs().filter(|pair| pair.has_any_active_contact()) {
            let first = self.side(pair.collider1);
            let second = self.side(pair.collider2);
            let impulse = pair.total_impulse_magnitude();
            let is_a_hit = impulse > 0.0 && (first.is_awake() || second.is_awake());
            if !is_a_hit {
                continue;
            }
            let Some((manifold, contact)) = hardest_contact(pair) else { continue };
            let local_point =
                manifold.subshape_pos1().map_or(contact.local_p1, |pose| pose * contact.local_p1);
            let point = from_rapier(first.collider.position() * local_point);
            // It points from the first to the second.
            let normal = from_rapier(manifold.data.normal);
            let speed =
                (first.velocity_at(point, particles) - second.velocity_at(point, particles)).dot(normal);

            let first_id = Tag::of(first.collider).particle();
            let second_id = Tag::of(second.collider).particle();
            if let Some(id) = first_id {
                let chunk = Tag::of(first.collider).chunk();
                hits.push(Hit { id, chunk, other: second_id, point, normal: -normal, impulse, speed });
            }
            if let Some(id) = second_id {
                let chunk = Tag::of(second.collider).chunk();
                hits.push(Hit { id, chunk, other: first_id, point, normal, impulse, speed });
            }
        }
        hits
    }

    fn side(&self, handle: ColliderHandle) -> ContactSide<'_> {
        let collider = &self.physics.colliders[handle];
        ContactSide { collider, body: collider.parent().map(|body| &self.physics.bodies[body]) }
    }
}

/// The contact point of `pair` that took the largest impulse.
fn hardest_contact(pair: &ContactPair) -> Option<(&ContactManifold, &Contact)> {
    let manifolds = pair.solver_manifolds().iter();
    let contacts =
        manifolds.flat_map(|manifold| manifold.points.iter().map(move |contact| (manifold, contact)));
    contacts.max_by(|(_, a), (_, b)| a.data.impulse.total_cmp(&b.data.impulse))
}

/// One of two colliders that touch.
struct ContactSide<'a> {
    collider: &'a Collider,
    body: Option<&'a RigidBody>,
}

impl ContactSide<'_> {
    fn is_awake(&self) -> bool {
        self.body.is_some_and(|body| body.is_dynamic() && !body.is_sleeping())
    }

    fn velocity_at(&self, point: DVec3, particles: &Particles) -> DVec3 {
        match Tag::of(self.collider).particle().and_then(|id| particles.row(id)) {
            Some(row) => particles.motion[row].velocity_at(point),
            None => {
                self.body.map_or(DVec3::ZERO, |body| from_rapier(body.velocity_at_point(to_rapier(point))))
            }
        }
    }
}
