//! Lets bodies that are born overlapping stay so, without letting them pass through each other.
//!
//! The hulls of curved fragments overlap where the fragments only touch, and a solver would throw them apart. So
//! each such pair gets an allowance, by which its contacts count as further apart. The allowance shrinks as the two
//! part, and by a little of any way that they travel. At rest nothing happens, and by the time they land it is gone.

use std::collections::{BTreeMap, BTreeSet};

use rapier3d_f64::prelude::*;

use super::tag::Tag;

/// The allowance is this many times the overlap, so that a fragment can slide out past a neighbour's hull.
const SLACK: f64 = 2.0;
/// The share of their travel by which it shrinks.
const DECAY: f64 = 0.05;
/// A collider is newborn until it has travelled this share of its size.
const NEWBORN_TRAVEL: f64 = 0.1;
/// Two colliders are only pushed apart as if they overlapped by this many steps' worth of their motion. Deep in
/// each other, hulls may give another depth from one step to the next though neither has moved.
const STEPS_DEEP: f64 = 4.0;

/// A collider's handle, in a form that can be ordered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ColliderKey {
    index: u32,
    generation: u32,
}

impl ColliderKey {
    fn of(handle: ColliderHandle) -> Self {
        let (index, generation) = handle.into_raw_parts();
        Self { index, generation }
    }

    /// The key of two colliders, in either order.
    fn pair(a: ColliderHandle, b: ColliderHandle) -> [Self; 2] {
        let mut keys = [a, b].map(Self::of);
        keys.sort_unstable();
        keys
    }

    fn handle(self) -> ColliderHandle {
        ColliderHandle::from_raw_parts(self.index, self.generation)
    }
}

#[derive(Clone, Default)]
pub(super) struct Overlaps {
    allowances: BTreeMap<[ColliderKey; 2], f64>,
    /// The colliders that have not left the place of their birth, with the way that each has still to go.
    newborn: BTreeMap<ColliderKey, f64>,
    /// Those that call the hook. Their contacts are found anew in every step, which is slower.
    hooked: BTreeSet<ColliderKey>,
    /// The length of a step.
    pub seconds: f64,
}

fn penetration(manifold: &ContactManifold) -> f64 {
    manifold.points.iter().map(|point| -point.dist).fold(0.0, f64::max)
}

impl Overlaps {
    pub fn add_newborn(&mut self, handle: ColliderHandle, colliders: &mut ColliderSet) {
        let size = colliders[handle].shape().compute_local_aabb().extents().length();
        self.newborn.insert(ColliderKey::of(handle), NEWBORN_TRAVEL * size);
        self.hooked.insert(ColliderKey::of(handle));
        colliders[handle].set_active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
    }

    /// Whether a pair may get an allowance: one of them is newborn. Nothing may stay inside a floor, though.
    fn is_new_pair(&self, handles: [ColliderHandle; 2], colliders: &ColliderSet) -> bool {
        handles.iter().any(|&handle| self.newborn.contains_key(&ColliderKey::of(handle)))
            && handles.iter().all(|&handle| Tag::of(&colliders[handle]) != Tag::Plane)
    }

    /// Brings the allowances up to date after a step. Those under `least` are dropped.
    pub fn update(
        &mut self,
        contacts: &NarrowPhase,
        bodies: &RigidBodySet,
        colliders: &mut ColliderSet,
        least: f64,
    ) {
        if self.hooked.is_empty() {
            return;
        }
        let seconds = self.seconds;
        let body_of = |handle: ColliderHandle| colliders.get(handle)?.parent().map(|body| &bodies[body]);
        let travel =
            |handle: ColliderHandle| body_of(handle).map_or(0.0, |body| body.linvel().length() * seconds);

        let next_allowance = |contact: &ContactPair| {
            let ContactPair { collider1: a, collider2: b, .. } = *contact;
            let pair = ColliderKey::pair(a, b);
            let is_new = self.is_new_pair([a, b], colliders);
            let before = match self.allowances.get(&pair) {
                Some(&allowance) => allowance,
                None if is_new => f64::INFINITY,
                None => return None,
            };
            let overlap = contact.manifolds().iter().map(penetration).fold(0.0, f64::max);
            let left = before.min(SLACK * overlap) - DECAY * travel(a).max(travel(b));
            (left > least || is_new).then_some((pair, left.max(0.0)))
        };
        self.allowances = contacts.contact_pairs().filter_map(next_allowance).collect();

        self.newborn.retain(|key, way_left| {
            *way_left -= travel(key.handle());
            *way_left > 0.0 && body_of(key.handle()).is_some_and(RigidBody::is_dynamic)
        });

        let needs_hook: BTreeSet<ColliderKey> =
            self.allowances.keys().flatten().chain(self.newborn.keys()).copied().collect();
        for key in self.hooked.extract_if(.., |key| !needs_hook.contains(key)) {
            if let Some(collider) = colliders.get_mut(key.handle()) {
                collider.set_active_hooks(ActiveHooks::empty());
            }
        }
    }

    /// The speed that goes into a body's deepest overlap: what its force gives it in a step, or a share of its own.
    fn separation_speed(&self, body: &RigidBody) -> f64 {
        let from_force =
            body.user_force().length() * body.mass_properties().local_mprops.inv_mass * self.seconds;
        from_force.max(DECAY * body.linvel().length())
    }
}

impl PhysicsHooks for Overlaps {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let known = self.allowances.get(&ColliderKey::pair(context.collider1, context.collider2)).copied();
        if known.is_none() && !self.is_new_pair([context.collider1, context.collider2], context.colliders) {
            return;
        }
        let handles = [context.rigid_body1, context.rigid_body2].into_iter().flatten();
        let speed = handles.map(|handle| self.separation_speed(&context.bodies[handle])).fold(0.0, f64::max);
        let deepest = STEPS_DEEP * self.seconds * speed;
        let Some(rigid) = context.rigid_mut() else { return };
        let allowance = known.unwrap_or_else(|| SLACK * penetration(rigid.manifold));
        for contact in rigid.solver_contacts.iter_mut() {
            contact.dist = (contact.dist + allowance).max(-deepest);
        }
    }
}
