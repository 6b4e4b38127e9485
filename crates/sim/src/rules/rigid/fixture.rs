//! What stands in the way of rigid bodies and is no particle: floors, deflectors and obstacles.

use std::collections::BTreeMap;

use flinders_job::{Result, bail};
use flinders_mesh::Pose;
use rapier3d_f64::prelude::{RigidBodyBuilder, RigidBodyHandle, SharedShape, Vector};

use super::convert::their_pose;
use super::scene::{Scene, Tag, groups};
use super::shape::surface;
use crate::prop::Prop;
use crate::scope::Scope;
use crate::world::Grip;
use crate::{Placement, Props};

#[derive(Clone)]
struct Fixture {
    handle: RigidBodyHandle,
    pose: Pose,
    grip: Grip,
    /// Its group, as a bit.
    group: u32,
    is_plane: bool,
}

#[derive(Clone, Default)]
pub(super) struct Fixtures {
    /// By the place of a rule, and then of a surface among that rule's.
    all: BTreeMap<(usize, usize), Fixture>,
    /// The rules that have raised barriers. The first has the second group, and so on.
    rules: Vec<usize>,
}

impl Fixtures {
    /// Puts each where it is in this tick. Returns, for each row, the groups of the barriers that it meets.
    pub fn update(
        &mut self,
        obstacles: &[Props],
        grip: Grip,
        scope: &Scope,
        scene: &mut Scene,
    ) -> Result<Vec<u32>> {
        let (mut masks, own) = (vec![0; scope.world.particles.len()], Placement::default());
        let posed = obstacles.iter().map(|props| props.posed(&own, scope)).collect::<Result<Vec<_>>>()?;
        for (at, (prop, pose)) in posed.into_iter().flatten().enumerate() {
            self.place((scope.step.place, at), Some(&prop), pose, grip, 1, scene);
        }
        for barrier in &scope.world.barriers {
            if !self.rules.contains(&barrier.rule) {
                self.rules.push(barrier.rule);
            }
            let Some(group) = self
                .rules
                .iter()
                .position(|&rule| rule == barrier.rule)
                .and_then(|at| 2u32.checked_shl(at as u32))
                .filter(|&bit| bit > 0)
            else {
                bail!(
                    "rigid bodies can meet at most 31 floors and deflectors; give meshes as `obstacles` instead"
                );
            };
            barrier.rows.iter().for_each(|&row| masks[row as usize] |= group);
            for (at, (prop, pose)) in barrier.surfaces.iter().enumerate() {
                self.place((barrier.rule, at), prop.as_deref(), *pose, barrier.grip, group, scene);
            }
        }
        Ok(masks)
    }

    fn place(
        &mut self,
        key: (usize, usize),
        prop: Option<&Prop>,
        pose: Pose,
        grip: Grip,
        group: u32,
        scene: &mut Scene,
    ) {
        if let Some(old) =
            self.all.get(&key).filter(|old| (old.pose.scale - pose.scale).abs() > 0.01 * pose.scale)
        {
            scene.physics.remove_body(old.handle);
            self.all.remove(&key);
        }
        let fixture = self.all.entry(key).or_insert_with(|| {
            let handle = scene.physics.insert_body(RigidBodyBuilder::fixed().pose(their_pose(&pose)));
            let (shape, tag) = match prop {
                Some(prop) => (surface(&prop.mesh, prop.pivot, pose.scale, false), Tag::Prop),
                None => (Some(SharedShape::halfspace(Vector::Y)), Tag::Plane),
            };
            shape
                .into_iter()
                .for_each(|shape| _ = scene.attach(handle, shape, Vector::ZERO, tag, groups(group, 1), grip));
            Fixture { handle, pose, grip, group, is_plane: prop.is_none() }
        });
        scene.steer(fixture.handle, their_pose(&pose));
        if fixture.grip != grip {
            scene.refit(fixture.handle, groups(group, 1), grip);
        }
        (fixture.pose, fixture.grip) = (Pose { scale: fixture.pose.scale, ..pose }, grip);
    }

    /// The group and the pose of each plane.
    pub fn floors(&self) -> Vec<(u32, Pose)> {
        self.all
            .values()
            .filter(|fixture| fixture.is_plane)
            .map(|fixture| (fixture.group, fixture.pose))
            .collect()
    }
}
