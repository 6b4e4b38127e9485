//! Reads FBX's skins, blend shapes and takes.
//!
//! A blend channel may pass through several shapes on its way. Each of those becomes a morph target of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::math::offsets;
use flinders_mesh::rig::{
    Bone, ClipInfo, Delta, Influence, JointTrack, Key, Morph, MorphTrack, PointBinding, RigClip,
};
use ufbx::{AnimStack, BakedVec3, BlendChannel, SkinningMethod};

use super::animation::{RESAMPLE_RATE, key_times, transform_at};
use super::convert::{affine, invalid, vector};
use crate::scene::{Deformer, in_between_keys, in_between_weight};

/// The takes that animate anything. Most files have an empty one.
fn takes(file: &ufbx::Scene) -> impl Iterator<Item = &AnimStack> {
    file.anim_stacks
        .iter()
        .map(|take| &**take)
        .filter(|take| take.layers.iter().any(|layer| !layer.anim_props.is_empty()))
}

/// When a take starts and ends. One that does not say has the range of its keys.
fn range_of(take: &AnimStack) -> [f64; 2] {
    if take.time_end > take.time_begin {
        return [take.time_begin, take.time_end];
    }
    let values = take.layers.iter().flat_map(|layer| &layer.anim_values);
    let times = values
        .flat_map(|value| value.curves.iter().flatten())
        .flat_map(|curve| &curve.keyframes)
        .map(|key| key.time);
    times
        .map(|time| [time; 2])
        .reduce(|[start, end], [time, _]| [start.min(time), end.max(time)])
        .unwrap_or_default()
}

fn info_of(take: &AnimStack) -> ClipInfo {
    let [start, end] = range_of(take);
    ClipInfo { name: take.element.name.to_string(), seconds: end - start }
}

pub(super) fn list_clips(file: &ufbx::Scene) -> Vec<ClipInfo> {
    takes(file).map(info_of).collect()
}

pub(super) struct RigReader<'a> {
    file: &'a ufbx::Scene,
    /// The joint of the file's first node. The others follow it.
    first_joint: usize,
    /// For each blend channel, the morph target of its first shape.
    first_morphs: Vec<u32>,
}

impl<'a> RigReader<'a> {
    pub fn new(file: &'a ufbx::Scene, first_joint: usize) -> Self {
        let first_morphs = offsets(file.blend_channels.iter().map(|channel| channel.keyframes.len() as u32));
        Self { file, first_joint, first_morphs }
    }

    pub fn morphs(&self) -> Vec<Morph> {
        let mut morphs = Vec::new();
        for channel in &self.file.blend_channels {
            for (shape, keyframe) in channel.keyframes.iter().enumerate() {
                let named =
                    if channel.keyframes.len() == 1 { &channel.element } else { &keyframe.shape.element };
                morphs.push(Morph {
                    name: named.name.to_string(),
                    weight: in_between_weight(&stops_of(channel), shape, channel.weight),
                });
            }
        }
        morphs
    }

    pub fn deformer(&self, mesh: &ufbx::Mesh, context: &Context) -> Result<Arc<Deformer>> {
        let mut rows = vec![PointBinding::default(); mesh.skinned_position.values.len()];
        let mut bones = Vec::new();
        if let Some(skin) = mesh.skin_deformers.iter().next() {
            if matches!(
                skin.skinning_method,
                SkinningMethod::DualQuaternion | SkinningMethod::BlendedDqLinear
            ) {
                context.note(
                    "linear_skinning",
                    "a skin asks for dual quaternions, and is blended linearly instead",
                );
            }
            for cluster in &skin.clusters {
                context.check()?;
                let Some(node) = &cluster.bone_node else { continue };
                for (&point, &weight) in cluster.vertices.iter().zip(&cluster.weights) {
                    if let Some(row) = rows.get_mut(point as usize) {
                        row.influences.push(Influence { bone: bones.len() as u32, weight: weight as f32 });
                    }
                }
                let joint = self.first_joint + node.element.typed_id as usize;
                bones.push(Bone { joint, offset: affine(&cluster.geometry_to_bone) });
            }
        }
        for channel in mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
            let first_morph = self.first_morphs[channel.element.typed_id as usize];
            for (morph, keyframe) in (first_morph..).zip(&channel.keyframes) {
                context.check()?;
                let shape = &keyframe.shape;
                for (index, (&point, &offset)) in
                    shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate()
                {
                    let offset = vector(offset) * shape.offset_weights.get(index).copied().unwrap_or(1.0);
                    if let Some(row) = rows.get_mut(point as usize) {
                        row.deltas.push(Delta { morph, offset: offset.as_vec3() });
                    }
                }
            }
        }
        Ok(Arc::new(Deformer { bones, binding: rows.into_iter().collect() }))
    }

    pub fn clips(&self, context: &Context) -> Result<Vec<RigClip>> {
        let channels: BTreeMap<u32, &BlendChannel> =
            self.file.blend_channels.iter().map(|channel| (channel.element.element_id, &**channel)).collect();
        let mut clips = Vec::new();
        for take in takes(self.file) {
            context.check()?;
            let [start, _] = range_of(take);
            let options = ufbx::BakeOpts { resample_rate: RESAMPLE_RATE, ..Default::default() };
            let baked = ufbx::bake_anim(self.file, &take.anim, options).map_err(invalid)?;
            let mut clip =
                RigClip { info: info_of(take), joint_tracks: Vec::new(), morph_tracks: Vec::new() };
            for node in &baked.nodes {
                let key_at = |time: f64| Key { time: time - start, value: transform_at(node, time) };
                let keys = key_times(node).into_iter().map(key_at).collect();
                clip.joint_tracks.push(JointTrack { joint: self.first_joint + node.typed_id as usize, keys });
            }
            for element in &baked.elements {
                if let Some(channel) = channels.get(&element.element_id)
                    && let Some(percent) = element.props.iter().find(|prop| prop.name == "DeformPercent")
                {
                    clip.morph_tracks.extend(self.morph_tracks(channel, &percent.keys, start));
                }
            }
            clips.push(clip);
        }
        Ok(clips)
    }

    fn morph_tracks(&self, channel: &BlendChannel, percents: &[BakedVec3], start: f64) -> Vec<MorphTrack> {
        let weights: Vec<Key<f64>> =
            percents.iter().map(|key| Key { time: key.time - start, value: key.value.x / 100.0 }).collect();
        let track_of = |shape: usize| MorphTrack {
            morph: self.first_morphs[channel.element.typed_id as usize] as usize + shape,
            keys: in_between_keys(&stops_of(channel), shape, &weights),
        };
        (0..channel.keyframes.len()).map(track_of).collect()
    }
}

/// The weight of the channel at which each of its shapes shows fully.
fn stops_of(channel: &BlendChannel) -> Vec<f64> {
    channel.keyframes.iter().map(|keyframe| keyframe.target_weight).collect()
}
