//! Turns FBX animation curves into matrices at times between which linear interpolation is close enough.

use std::collections::{BTreeMap, BTreeSet};

use flinders_job::{Context, Result};
use flinders_mesh::rig::Trs;
use glam::{DAffine3, DQuat};

use super::convert::{invalid, vector};
use crate::scene::{TransformKey, VisibilityKey};

/// How many samples a second stand for a curve that is not linear.
pub(super) const RESAMPLE_RATE: f64 = 60.0;

/// The takes that play together, as indices: the active one, and each other that moves nothing which an earlier one moves.
pub(super) fn playing_takes(scene: &ufbx::Scene) -> Vec<usize> {
    let mut takes: Vec<usize> = (0..scene.anim_stacks.len()).collect();
    takes.sort_by_key(|&take| !std::ptr::eq(&*scene.anim_stacks[take].anim, &*scene.anim));
    let mut moved = BTreeSet::new();
    takes.retain(|&take| {
        let properties = scene.anim_stacks[take].layers.iter().flat_map(|layer| &layer.anim_props);
        let own: BTreeSet<u32> = properties.map(|property| property.element.element_id).collect();
        let plays = !own.is_empty() && own.is_disjoint(&moved);
        if plays {
            moved.extend(own);
        }
        plays
    });
    takes
}

#[derive(Default)]
pub(super) struct NodeKeys {
    pub transform: Vec<TransformKey>,
    pub visibility: Vec<VisibilityKey>,
}

/// The keys of each node that these `takes` move, show or hide, by its element ID.
pub(super) fn bake_keys(
    scene: &ufbx::Scene,
    takes: &[usize],
    context: &Context,
) -> Result<BTreeMap<u32, NodeKeys>> {
    let mut keys = BTreeMap::<u32, NodeKeys>::new();
    for &take in takes {
        let options = ufbx::BakeOpts { resample_rate: RESAMPLE_RATE, ..Default::default() };
        let baked = ufbx::bake_anim(scene, &scene.anim_stacks[take].anim, options).map_err(invalid)?;
        for node in &baked.nodes {
            context.check()?;
            let is_still = node.constant_translation && node.constant_rotation && node.constant_scale;
            if !is_still {
                keys.entry(node.element_id).or_default().transform =
                    key_times(node).into_iter().map(|time| key_at(node, time)).collect();
            }
        }
        for element in &baked.elements {
            if let Some(property) =
                element.props.iter().find(|own| own.name == "Visibility" && !own.constant_value)
            {
                let key_of =
                    |key: &ufbx::BakedVec3| VisibilityKey { time: key.time, is_visible: key.value.x != 0.0 };
                keys.entry(element.element_id).or_default().visibility =
                    property.keys.iter().map(key_of).collect();
            }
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
