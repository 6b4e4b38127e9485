//! What stands in the way of rigid bodies and is no particle: floors, deflectors and obstacles.

use std::collections::BTreeMap;

use flinders_job::{Result, bail};
use flinders_mesh::Pose;
use rapier3d_f64::prelude::{RigidBodyBuilder, RigidBodyHandle, SharedShape, Vector};

use super::collider::{Sides, triangle_mesh};
use super::convert::pose_to_rapier;
use super::scene::{COMMON_GROUP, Scene, fixture_groups};
use super::tag::Tag;
use crate::ids::RuleId;
use crate::step::Scope;
use crate::world::{BarrierSurface, ContactMaterial};
use crate::{Placement, Props};

/// A fixture is made anew once its scale has changed by this share.
const RESCALE: f64 = 0.01;

/// A floor, or a deflector that is a plane. Its normal is the pose's Y axis.
pub(super) struct Plane {
    pub pose: Pose,
    /// Its collision group, as a bit.
    pub group: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct FixtureId {
    rule: RuleId,
    /// Its index among that rule's surfaces.
    surface: usize,
}

#[derive(Clone)]
struct Fixture {
    handle: RigidBodyHandle,
    /// Its scale is the one at which the collider was made.
    pose: Pose,
    material: ContactMaterial,
    group: u32,
    is_plane: bool,
}

#[derive(Clone, Default)]
pub(super) struct Fixtures {
    all: BTreeMap<FixtureId, Fixture>,
    /// The rules that have added barriers. They have the collision groups after the common one, in this order.
    barrier_rules: Vec<RuleId>,
}

impl Fixtures {
    /// Puts each where it is in this tick. Returns, for each row, the collision groups of the barriers that it meets.
    pub fn update(
        &mut self,
        obstacles: &[Props],
        obstacle_material: ContactMaterial,
        scope: &Scope,
        scene: &mut Scene,
    ) -> Result<Vec<u32>> {
        let mut posed_obstacles = Vec::new();
        for props in obstacles {
            posed_obstacles.extend(props.posed(&Placement::default(), scope)?);
        }
        for (index, (prop, pose)) in posed_obstacles.into_iter().enumerate() {
            let id = FixtureId { rule: scope.step.rule, surface: index };
            self.place(
                id,
                &BarrierSurface { prop: Some(prop), pose },
                obstacle_material,
                COMMON_GROUP,
                scene,
            );
        }

        let mut groups_of_row = vec![0; scope.world.particles.len()];
        for barrier in &scope.world.barriers {
            let group = self.group_of(barrier.rule)?;
            for &row in &barrier.rows {
                groups_of_row[row as usize] |= group;
            }
            for (index, surface) in barrier.surfaces.iter().enumerate() {
                let id = FixtureId { rule: barrier.rule, surface: index };
                self.place(id, surface, barrier.contact_material, group, scene);
            }
        }
        Ok(groups_of_row)
    }

    /// The collision group of a rule's barrier, as a bit.
    fn group_of(&mut self, rule: RuleId) -> Result<u32> {
        let index = self.barrier_rules.iter().position(|&known| known == rule).unwrap_or_else(|| {
            self.barrier_rules.push(rule);
            self.barrier_rules.len() - 1
        });
        let Some(group) = COMMON_GROUP.checked_shl(index as u32 + 1) else {
            bail!(
                "rigid bodies can meet at most 31 floors and deflectors; give meshes as `obstacles` instead"
            );
        };
        Ok(group)
    }

    fn place(
        &mut self,
        id: FixtureId,
        surface: &BarrierSurface,
        material: ContactMaterial,
        group: u32,
        scene: &mut Scene,
    ) {
        let pose = surface.pose;
        if let Some(old) = self.all.get(&id)
            && (old.pose.scale - pose.scale).abs() > RESCALE * pose.scale
        {
            scene.physics.remove_body(old.handle);
            self.all.remove(&id);
        }
        let fixture = self.all.entry(id).or_insert_with(|| Fixture::add_to(scene, surface, material, group));
        scene.move_kinematic(fixture.handle, pose_to_rapier(&pose));
        fixture.pose = Pose { scale: fixture.pose.scale, ..pose };
        if fixture.material != material {
            scene.update_colliders(fixture.handle, fixture_groups(group), material);
            fixture.material = material;
        }
    }

    pub fn planes(&self) -> Vec<Plane> {
        let planes = self.all.values().filter(|fixture| fixture.is_plane);
        planes.map(|fixture| Plane { pose: fixture.pose, group: fixture.group }).collect()
    }
}

impl Fixture {
    fn add_to(scene: &mut Scene, surface: &BarrierSurface, material: ContactMaterial, group: u32) -> Self {
        let pose = surface.pose;
        let handle = scene.physics.insert_body(RigidBodyBuilder::fixed().pose(pose_to_rapier(&pose)));
        let (shape, tag) = match &surface.prop {
            Some(prop) => (triangle_mesh(&prop.mesh, prop.pivot, pose.scale, Sides::Both), Tag::Prop),
            None => (Some(SharedShape::halfspace(Vector::Y)), Tag::Plane),
        };
        if let Some(shape) = shape {
            scene.attach(handle, shape, Vector::ZERO, tag, fixture_groups(group), material);
        }
        Self { handle, pose, material, group, is_plane: tag == Tag::Plane }
    }
}
