//! A scene as joints and the meshes that are attached to them, and how it is flattened into one mesh.

use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::rig::{Binding, Bone, Morph, RigClip};
use flinders_mesh::{Mesh, Mover, Object};
use glam::{DAffine3, DMat3};

use super::joints::{JointPose, Joints};
use crate::reading::Reading;

/// One use of a mesh. It becomes a part that has its joint's name.
pub(crate) struct Placed {
    pub joint: usize,
    /// The matrix from the mesh's axes to the joint's.
    pub matrix: DAffine3,
    pub mesh: Arc<Mesh>,
    /// It is read only for a rig.
    pub deformer: Option<Arc<Deformer>>,
}

/// The skin and the morph targets of one mesh, in that mesh's axes.
pub(crate) struct Deformer {
    pub bones: Vec<Bone>,
    /// For each point, as the file has it. Its bones are those above, and its morph targets the scene's.
    pub binding: Binding,
}

#[derive(Default)]
pub(crate) struct Scene {
    pub joints: Joints,
    pub placed: Vec<Placed>,
    /// These two are read only for a rig.
    pub morphs: Vec<Morph>,
    pub clips: Vec<RigClip>,
}

impl Scene {
    /// Everything that is visible at rest, as one mesh with a part for each placed mesh.
    pub fn into_mesh(self, reading: &mut Reading) -> Result<Mesh> {
        let context = reading.context;
        let poses = self.joints.pose(None);
        // A scale of zero is another way to hide an object.
        let shows = |pose: &JointPose| pose.is_visible && pose.to_world.matrix3 != DMat3::ZERO;
        let visible: Vec<&Placed> = self.placed.iter().filter(|placed| shows(&poses[placed.joint])).collect();
        context.limits.check_faces(visible.iter().map(|placed| placed.mesh.face_count()).sum())?;
        reading.ignored.count(self.placed.len() - visible.len(), "hidden object");

        let mut parts = Vec::new();
        for placed in visible.into_iter().filter(|placed| placed.mesh.face_count() > 0) {
            context.check()?;
            let mut part = placed.mesh.transformed(&(poses[placed.joint].to_world * placed.matrix));
            part.set_part(&self.joints[placed.joint].name);
            parts.push(part);
        }
        let mut mesh = Mesh::merge(&parts);
        drop(parts);

        if reading.options.objects {
            mesh.objects = Arc::new(objects(self.joints, &poses, context)?);
            return Ok(mesh);
        }
        if self.joints.end_time().is_some() && reading.options.pose.is_none() {
            reading.ignored.count(1, "animation");
        }
        let lights = self.joints.as_slice().iter().filter(|joint| joint.light.is_some()).count();
        reading.ignored.count(lights, "light");
        Ok(mesh)
    }
}

/// An object for each joint. It moves with the nearest animated joint at or above it.
fn objects(joints: Joints, rest_poses: &[JointPose], context: &Context) -> Result<Vec<Object>> {
    let joints = Arc::new(joints);
    let mut objects = Vec::with_capacity(rest_poses.len());
    for (index, joint) in joints.as_slice().iter().enumerate() {
        context.check_at(index)?;
        let animated = joints.path_to_root(index).find(|&ancestor| joints[ancestor].is_animated());
        // Motion is measured from the rest pose, so that must have an inverse.
        let animated = animated.filter(|&ancestor| rest_poses[ancestor].to_world.inverse().is_finite());
        objects.push(Object {
            name: joint.name.clone(),
            rest: rest_poses[index].to_world,
            mover: animated.map(|ancestor| Mover::new(joints.clone(), ancestor)),
            light: joint.light,
        });
    }
    Ok(objects)
}
