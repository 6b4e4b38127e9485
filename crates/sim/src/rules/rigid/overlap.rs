//! Lets bodies that are born overlapping stay so, without letting them pass through each other.
//!
//! The hulls of curved fragments overlap where the fragments only touch, and a solver would throw them apart. So
//! each such pair gets an allowance, by which its contacts count as further apart. The allowance shrinks as the two
//! part, and by a little of any way that they travel. At rest nothing happens, and by the time they land it is gone.

use std::collections::{BTreeMap, BTreeSet};

use rapier3d_f64::prelude::*;

use super::scene::Tag;

/// The allowance is this many times the overlap, so that a fragment can slide out past a neighbour's hull.
const SLACK: f64 = 2.0;
/// The share of their travel by which it shrinks.
const WEAR: f64 = 0.05;

/// Two colliders are only pushed apart as if they overlapped by this many steps' worth of their motion. Deep in
/// each other, hulls may give another depth from one step to the next though neither has moved.
const STEPS_DEEP: f64 = 4.0;

type Slot = (u32, u32);

#[derive(Clone, Default)]
pub(super) struct Overlaps {
    allowances: BTreeMap<[Slot; 2], f64>,
    /// The colliders that have not left the place of their birth, with the way that each has still to go.
    fresh: BTreeMap<Slot, f64>,
    /// Those that call the hook. Their contacts are found anew in every step, which is slower.
    hooked: BTreeSet<Slot>,
    /// The length of a step.
    pub seconds: f64,
}

fn pair(a: ColliderHandle, b: ColliderHandle) -> [Slot; 2] {
    let (a, b) = (a.into_raw_parts(), b.into_raw_parts());
    [a.min(b), a.max(b)]
}

fn depth(manifold: &ContactManifold) -> f64 {
    manifold.points.iter().map(|point| -point.dist).fold(0.0, f64::max)
}

impl Overlaps {
    pub fn welcome(&mut self, handle: ColliderHandle, colliders: &mut ColliderSet) {
        let size = colliders[handle].shape().compute_local_aabb().extents().length();
        self.fresh.insert(handle.into_raw_parts(), 0.1 * size);
        self.hooked.insert(handle.into_raw_parts());
        colliders[handle].set_active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
    }

    /// Nothing may stay inside a floor.
    fn is_new(&self, handles: [ColliderHandle; 2], colliders: &ColliderSet) -> bool {
        handles.iter().any(|handle| self.fresh.contains_key(&handle.into_raw_parts()))
            && handles.iter().all(|&handle| Tag::of(&colliders[handle]) != Tag::Plane)
    }

    /// Brings the allowances up to date after a step. Those under `least` are dropped.
    pub fn wear(
        &mut self,
        contacts: &NarrowPhase,
        bodies: &RigidBodySet,
        colliders: &mut ColliderSet,
        least: f64,
    ) {
        if self.hooked.is_empty() {
            return;
        }
        let body = |handle: ColliderHandle| colliders.get(handle)?.parent().map(|body| &bodies[body]);
        let travel =
            |handle: ColliderHandle| body(handle).map_or(0.0, |body| body.linvel().length() * self.seconds);
        let allowance = |contact: &ContactPair| {
            let (a, b) = (contact.collider1, contact.collider2);
            let (known, is_new) = (self.allowances.get(&pair(a, b)).copied(), self.is_new([a, b], colliders));
            let before = known.or(is_new.then_some(f64::INFINITY))?;
            let overlap = contact.manifolds().iter().map(depth).fold(0.0, f64::max);
            let left = before.min(SLACK * overlap) - WEAR * travel(a).max(travel(b));
            (left > least || is_new).then_some((pair(a, b), left.max(0.0)))
        };
        self.allowances = contacts.contact_pairs().filter_map(allowance).collect();
        let mut fresh = std::mem::take(&mut self.fresh);
        fresh.retain(|&(index, generation), way| {
            let handle = ColliderHandle::from_raw_parts(index, generation);
            *way -= travel(handle);
            *way > 0.0 && body(handle).is_some_and(RigidBody::is_dynamic)
        });
        self.fresh = fresh;
        let needed: BTreeSet<Slot> =
            self.allowances.keys().flatten().chain(self.fresh.keys()).copied().collect();
        for (index, generation) in self.hooked.extract_if(.., |slot| !needed.contains(slot)) {
            if let Some(collider) = colliders.get_mut(ColliderHandle::from_raw_parts(index, generation)) {
                collider.set_active_hooks(ActiveHooks::empty());
            }
        }
    }
}

impl PhysicsHooks for Overlaps {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let (a, b) = (context.collider1, context.collider2);
        let (known, is_new) =
            (self.allowances.get(&pair(a, b)).copied(), self.is_new([a, b], context.colliders));
        let bodies = [context.rigid_body1, context.rigid_body2]
            .into_iter()
            .flatten()
            .map(|body| &context.bodies[body]);
        let speed = |body: &RigidBody| {
            (body.user_force().length() * body.mass_properties().local_mprops.inv_mass * self.seconds)
                .max(WEAR * body.linvel().length())
        };
        let deepest = STEPS_DEEP * self.seconds * bodies.map(speed).fold(0.0, f64::max);
        if let Some(rigid) = context.rigid_mut()
            && let Some(allowance) = known.or(is_new.then(|| SLACK * depth(rigid.manifold)))
        {
            rigid
                .solver_contacts
                .iter_mut()
                .for_each(|contact| contact.dist = (contact.dist + allowance).max(-deepest));
        }
    }
}
