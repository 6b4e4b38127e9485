//! Turns FBX animation curves into matrices at times between which linear interpolation is close enough.

use std::collections::BTreeMap;

use flinders_job::{Context, Result};
use flinders_mesh::rig::Trs;
use glam::{DAffine3, DQuat};

use super::convert::{invalid, vector};
use crate::scene::TransformKey;

/// How many samples a second stand for a curve that is not linear.
pub(super) const RESAMPLE_RATE: f64 = 60.0;

/// The keys of each node that moves, by its index among the scene's nodes.
pub(super) fn bake_keys(scene: &ufbx::Scene, context: &Context) -> Result<BTreeMap<u32, Vec<TransformKey>>> {
    let options = ufbx::BakeOpts { resample_rate: RESAMPLE_RATE, ..Default::default() };
    let baked = ufbx::bake_anim(scene, &scene.anim, options).map_err(invalid)?;
    let mut keys = BTreeMap::new();
    for node in &baked.nodes {
        context.check()?;
        let is_still = node.constant_translation && node.constant_rotation && node.constant_scale;
        if !is_still {
            keys.insert(node.typed_id, key_times(node).into_iter().map(|time| key_at(node, time)).collect());
        }
    }
    Ok(keys)
}

/// Every time at which the translation, the rotation or the scale has a key, in ascending order.
pub(super) fn key_times(node: &ufbx::BakedNode) -> Vec<f64> {
    let mut times = Vec::new();
    times.extend(node.translation_keys.iter().map(|key| key.time));
    times.extend(node.scale_keys.iter().map(|key| key.time));
    times.extend(node.rotation_keys.iter().map(|key| key.time));
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

fn key_at(node: &ufbx::BakedNode, time: f64) -> TransformKey {
    let Trs { translation, rotation, scale } = transform_at(node, time);
    TransformKey { time, matrix: DAffine3::from_scale_rotation_translation(scale, rotation, translation) }
}

pub(super) fn transform_at(node: &ufbx::BakedNode, time: f64) -> Trs {
    let ufbx::Quat { x, y, z, w } = ufbx::evaluate_baked_quat(&node.rotation_keys, time);
    Trs {
        translation: vector(ufbx::evaluate_baked_vec3(&node.translation_keys, time)),
        rotation: DQuat::from_xyzw(x, y, z, w),
        scale: vector(ufbx::evaluate_baked_vec3(&node.scale_keys, time)),
    }
}
