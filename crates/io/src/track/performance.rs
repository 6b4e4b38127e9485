//! The poses that each rig of a clip goes through, for the writers that keep a skin.

use std::sync::Arc;

use flinders_job::Context;
use flinders_mesh::rig::{Rig, RigPose, Trs};
use flinders_mesh::{Actor, Frame};

use super::keys::Keyframe;

/// One rig, in each frame from the first that has it.
pub(crate) struct Performance {
    pub rig: Arc<Rig>,
    pub poses: Vec<Keyframe<Arc<RigPose>>>,
}

#[derive(Default)]
pub(crate) struct Performances(pub Vec<Performance>);

impl Performances {
    pub fn record(&mut self, frame: &dyn Frame) {
        for deformation in frame.actors().iter().filter_map(|actor| actor.deformation.as_ref()) {
            let pose = &deformation.pose;
            let index = self.index_of_rig(&pose.rig).unwrap_or(self.0.len());
            if index == self.0.len() {
                self.0.push(Performance { rig: pose.rig.clone(), poses: Vec::new() });
            }
            let poses = &mut self.0[index].poses;
            if poses.last().is_none_or(|last| last.frame < frame.number()) {
                poses.push(Keyframe { frame: frame.number(), value: pose.clone() });
            }
        }
    }

    /// The performance that `actor` takes part in, if it deforms.
    pub fn index_of(&self, actor: &Actor) -> Option<usize> {
        self.index_of_rig(&actor.deformation.as_ref()?.pose.rig)
    }

    fn index_of_rig(&self, rig: &Arc<Rig>) -> Option<usize> {
        self.0.iter().position(|known| Arc::ptr_eq(&known.rig, rig))
    }
}

impl Performance {
    /// For each pose, where a bone's [bind frame](Rig::bind_frame) has gone, in the mesh's coordinates.
    pub fn bone_keys(&self, bone: usize, context: &Context) -> Vec<Trs> {
        /// As a share of the bone's scale.
        const LEAST_SHEAR: f64 = 1e-3;
        let bind_frame = self.rig.bind_frame(bone);
        let mut keys = Vec::with_capacity(self.poses.len());
        let mut is_sheared = false;
        for pose in &self.poses {
            let matrix = pose.value.bones[bone] * bind_frame;
            let key = Trs::of(&matrix);
            is_sheared |= !key
                .matrix()
                .matrix3
                .abs_diff_eq(matrix.matrix3, LEAST_SHEAR * key.scale.abs().max_element());
            keys.push(key);
        }
        if is_sheared {
            let text =
                "the clip shears some joints, which the file can't hold, so the skin only comes near there";
            context.note("sheared_joints", text);
        }
        Trs::keep_short_way(&mut keys);
        keys
    }

    /// Whether a morph target has any weight in any pose.
    pub fn uses_morph(&self, morph: u32) -> bool {
        self.poses.iter().any(|pose| pose.value.morph_weights[morph as usize] != 0.0)
    }
}
