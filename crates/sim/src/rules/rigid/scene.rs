//! The solver's world, tuned to the size of what is in it.

use flinders_job::{Result, guarded};
use glam::{DVec2, DVec3};
use rapier3d_f64::prelude::*;

use super::contacts::Contacts;
use super::convert::{ours, theirs};
use super::overlap::Overlaps;
use crate::particles::Id;
use crate::world::{Grip, Hit, World};

/// What a collider belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag {
    Plane,
    Prop,
    Particle(Id),
}

impl Tag {
    pub fn of(collider: &Collider) -> Self {
        match collider.user_data {
            0 => Self::Plane,
            1 => Self::Prop,
            id => Self::Particle(Id((id - 2) as u32)),
        }
    }

    fn number(self) -> u128 {
        match self {
            Self::Plane => 0,
            Self::Prop => 1,
            Self::Particle(id) => u128::from(id.0) + 2,
        }
    }
}

/// Everything is in the first of rapier's groups but barriers, which have one each.
pub(super) fn groups(member_of: u32, meets: u32) -> InteractionGroups {
    InteractionGroups::new(
        Group::from_bits_retain(member_of),
        Group::from_bits_retain(meets),
        InteractionTestMode::And,
    )
}

pub(super) struct Scene {
    pub physics: PhysicsWorld,
    overlaps: Overlaps,
    /// Where bodies that the solver does not move are to be at the end of the tick.
    steered: Vec<(RigidBodyHandle, Pose)>,
    /// The sums of the logarithms of the moving bodies' sizes and thicknesses, and their number.
    sizes: (DVec2, usize),
}

impl Default for Scene {
    fn default() -> Self {
        let physics = PhysicsWorld {
            narrow_phase: NarrowPhase::with_query_dispatcher(Contacts),
            ..PhysicsWorld::default()
        };
        Self { physics, overlaps: Overlaps::default(), steered: Vec::new(), sizes: (DVec2::ZERO, 0) }
    }
}

impl Clone for Scene {
    /// What is left out is scratch space.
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
        Self { physics, overlaps: self.overlaps.clone(), steered: self.steered.clone(), sizes: self.sizes }
    }
}

impl Scene {
    /// Counts a moving body in, or with a `sign` of −1, out again.
    pub fn count(&mut self, size: f64, thickness: f64, sign: isize) {
        self.sizes = (
            self.sizes.0 + DVec2::new(size, thickness).map(libm::log) * sign as f64,
            self.sizes.1.saturating_add_signed(sign),
        );
    }

    /// The length that the solver's tolerances are shares of. They are made for bodies of about 1.
    pub fn unit(&self) -> f64 {
        1.5 * self.usual().x
    }

    /// The geometric means of the sizes and the thicknesses.
    fn usual(&self) -> DVec2 {
        (self.sizes.0 / self.sizes.1.max(1) as f64).map(libm::exp)
    }

    /// Adds a collider without mass to `body`.
    pub fn attach(
        &mut self,
        body: RigidBodyHandle,
        shape: SharedShape,
        offset: Vector,
        tag: Tag,
        groups: InteractionGroups,
        grip: Grip,
    ) -> ColliderHandle {
        let collider = ColliderBuilder::new(shape)
            .translation(offset)
            .density(0.0)
            .user_data(tag.number())
            .collision_groups(groups)
            .friction(grip.friction)
            .friction_combine_rule(CoefficientCombineRule::Min)
            .restitution(grip.bounce);
        let handle = self.physics.insert_collider(collider, Some(body));
        if matches!(tag, Tag::Particle(_)) {
            self.overlaps.welcome(handle, &mut self.physics.colliders);
        }
        handle
    }

    /// Changes each collider of `body`.
    pub fn refit(&mut self, body: RigidBodyHandle, groups: InteractionGroups, grip: Grip) {
        for &handle in self.physics.bodies[body].colliders() {
            let collider = &mut self.physics.colliders[handle];
            collider.set_collision_groups(groups);
            collider.set_friction(grip.friction);
            collider.set_restitution(grip.bounce);
        }
    }

    /// Sends a body that the solver does not move to `pose`, in the next step. Until it first moves it is fixed,
    /// which is cheaper.
    pub fn steer(&mut self, handle: RigidBodyHandle, pose: Pose) {
        if *self.physics.bodies[handle].position() != pose {
            let body = &mut self.physics.bodies[handle];
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            self.steered.push((handle, pose));
            body.set_soft_ccd_prediction(f64::MAX);
        }
    }

    /// Into how many steps a tick is divided. Small bodies fall by their own size sooner, and so need more.
    pub fn steps_for(&self, seconds: f64, pull: f64) -> usize {
        ((seconds * (pull / self.unit()).sqrt() / 0.06).ceil() as usize).clamp(1, 8)
    }

    /// `left` is the number of steps left in the tick, with this one.
    pub fn step(&mut self, seconds: f64, substeps: usize, left: usize) -> Result<()> {
        let (unit, thickness, physics) = (self.unit(), self.usual().y, &mut self.physics);
        for &(handle, end) in &self.steered {
            let body = &mut physics.bodies[handle];
            body.set_next_kinematic_position(if left == 1 {
                end
            } else {
                body.position().lerp(&end, 1.0 / left as f64)
            });
        }
        self.steered.retain(|_| left > 1);
        // As stiff as the solver's steps allow (Catto, "Solver2D").
        let spring = |share: f64| SpringCoefficients {
            natural_frequency: share * substeps as f64 / seconds,
            damping_ratio: 10.0,
        };
        (physics.gravity, self.overlaps.seconds) = (Vector::ZERO, seconds);
        physics.integration_parameters = IntegrationParameters {
            dt: seconds,
            length_unit: unit,
            num_solver_iterations: substeps,
            contact_softness: spring(1.0 / 8.0),
            static_contact_softness: spring(1.0 / 4.0),
            normalized_max_linear_velocity: f64::MAX,
            // Fast bodies look ahead for contacts instead, which also works between two that move.
            max_ccd_substeps: 0, // Contacts that are kept for too long would let thin shards sink into each other.
            normalized_contact_recycle_distance: (0.25 * thickness / unit).clamp(0.01, 0.05),
            ..IntegrationParameters::default()
        };
        guarded("the rigid body solver", || physics.step_with_events(&self.overlaps, &()))?;
        self.overlaps.wear(&physics.narrow_phase, &physics.bodies, &mut physics.colliders, 1e-5 * unit);
        Ok(())
    }

    /// The hits of the last step, once for each particle in them. The particles must not have taken its result yet.
    pub fn hits(&self, world: &World) -> Vec<Hit> {
        let mut hits = Vec::new();
        for pair in self.physics.contact_pairs().filter(|pair| pair.has_any_active_contact()) {
            let colliders = [pair.collider1, pair.collider2].map(|handle| &self.physics.colliders[handle]);
            let bodies = colliders.map(|collider| collider.parent().map(|body| &self.physics.bodies[body]));
            let impulse = pair.total_impulse_magnitude();
            let bearing = pair
                .solver_manifolds()
                .iter()
                .flat_map(|manifold| manifold.points.iter().map(move |point| (manifold, point)));
            let hardest = bearing.max_by(|a, b| a.1.data.impulse.total_cmp(&b.1.data.impulse));
            let is_awake = bodies.iter().flatten().any(|body| body.is_dynamic() && !body.is_sleeping());
            let Some((manifold, contact)) = hardest.filter(|_| impulse > 0.0 && is_awake) else { continue };
            let within = manifold.subshape_pos1().map_or(contact.local_p1, |pose| pose * contact.local_p1);
            let (point, normal) = (ours(colliders[0].position() * within), ours(manifold.data.normal));
            let ids = colliders
                .map(|collider| if let Tag::Particle(id) = Tag::of(collider) { Some(id) } else { None });
            let velocity =
                |side: usize| match (ids[side].and_then(|id| world.particles.row(id)), bodies[side]) {
                    (Some(row), _) => world.particles.motion[row].velocity_at(point),
                    (_, body) => body.map_or(DVec3::ZERO, |body| ours(body.velocity_at_point(theirs(point)))),
                };
            let speed = (velocity(0) - velocity(1)).dot(normal);
            let sides = [(ids[0], ids[1], -normal), (ids[1], ids[0], normal)].into_iter();
            hits.extend(sides.filter_map(|(id, other, normal)| {
                Some(Hit { id: id?, other, point, normal, impulse, speed })
            }));
        }
        hits
    }
}
