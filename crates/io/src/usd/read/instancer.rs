//! Expands a PointInstancer, which places a copy of one of its prototypes at each of its points.

use std::collections::BTreeSet;

use flinders_job::{Context, Result, bail};
use glam::{DAffine3, DVec3};

use super::values::{Numbers, PrimAtTime};
use crate::scene::{JointPose, Placed, Scene};

/// A scene that instances copy, at rest.
pub(super) struct Prototype {
    poses: Vec<JointPose>,
    placed: Vec<Placed>,
}

impl Prototype {
    pub fn new(scene: Scene) -> Self {
        Self { poses: scene.joints.pose(None), placed: scene.placed }
    }

    /// An empty mesh counts as one face, since a copy of it takes memory too.
    fn face_count(&self) -> usize {
        self.placed.iter().map(|placed| placed.mesh.face_count().max(1)).sum()
    }
}

pub(super) struct Instancer {
    prototypes: Vec<Prototype>,
    prototype_of_instance: Vec<u32>,
    positions: Numbers,
    orientations: Numbers,
    scales: Numbers,
    /// An instance that has no ID here is known by its index.
    ids: Numbers,
    invisible_ids: BTreeSet<u32>,
}

impl Instancer {
    pub fn read(at: &PrimAtTime, prototypes: Vec<Prototype>) -> Result<Self> {
        Ok(Self {
            prototypes,
            prototype_of_instance: at.numbers("protoIndices")?.indices(),
            positions: at.numbers("positions")?,
            orientations: at.numbers("orientations")?,
            scales: at.numbers("scales")?,
            ids: at.numbers("ids")?,
            invisible_ids: at.numbers("invisibleIds")?.indices().into_iter().collect(),
        })
    }

    /// The faces of all instances, the invisible ones too.
    pub fn face_count(&self) -> usize {
        let counts: Vec<usize> = self.prototypes.iter().map(Prototype::face_count).collect();
        self.prototype_of_instance.iter().filter_map(|&prototype| counts.get(prototype as usize)).sum()
    }

    /// Attaches the visible meshes of every visible instance to `joint`.
    pub fn place(&self, joint: usize, scene: &mut Scene, context: &Context) -> Result<()> {
        for (instance, &prototype_index) in self.prototype_of_instance.iter().enumerate() {
            context.check_at(instance)?;
            let id = self.ids.values.get(instance).map_or(instance as u32, |&id| id as u32);
            if self.invisible_ids.contains(&id) {
                continue;
            }
            let Some(prototype) = self.prototypes.get(prototype_index as usize) else {
                bail!("the index of prototype {} is out of range", prototype_index as i32);
            };
            let instance_matrix = DAffine3::from_scale_rotation_translation(
                self.scales.vector(instance).unwrap_or(DVec3::ONE),
                self.orientations.rotation(instance).unwrap_or_default(),
                self.positions.vector(instance).unwrap_or_default(),
            );
            for placed in &prototype.placed {
                let pose = prototype.poses[placed.joint];
                if pose.is_visible {
                    let matrix = instance_matrix * pose.to_world * placed.matrix;
                    scene.placed.push(Placed { joint, matrix, mesh: placed.mesh.clone(), deformer: None });
                }
            }
        }
        Ok(())
    }
}
