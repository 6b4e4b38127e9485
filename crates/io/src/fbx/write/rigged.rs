//! Writes a mesh with its rig: the skeleton as joints, each part as a skinned mesh, and a take for each clip.

use std::collections::{BTreeMap, BTreeSet};

use flinders_geom::Binder;
use flinders_job::Result;
use flinders_mesh::Mesh;
use flinders_mesh::rig::{Bone, JointTrack, Key, Rig, RigClip, Trs};
use glam::DAffine3;

use super::animation::{Curves, Motion};
use super::document::{Document, Id, Node, NodeKind, Section};
use super::material::Materials;
use super::skin::{BoundJoint, SkinnedMesh};
use crate::Exporter;
use crate::objects::{object_name, objects};

pub(super) fn add_rigged(
    mesh: &Mesh,
    rig: &Rig,
    document: &mut Document,
    exporter: &mut Exporter,
) -> Result<()> {
    let context = exporter.context;
    let character = &rig.character;
    let node_of_joint = add_skeleton(rig, &mut document.main);
    let bound_joint = |bone: &Bone| BoundJoint {
        node: node_of_joint[&bone.joint],
        bind: rig.space * bone.offset.inverse(),
    };
    let joints: Vec<BoundJoint> = character.bones.iter().map(bound_joint).collect();

    let binder = Binder::new(rig);
    let mut materials = Materials::default();
    let mut channels = Vec::new();
    let (groups, parts) = objects(mesh);
    for (faces, &part) in groups.iter().zip(&parts) {
        let own = mesh.subset(faces.to_vec());
        let binding = binder.bind(&own, context)?;
        let name = object_name(mesh, part);
        let skinned =
            SkinnedMesh { name, mesh: &own, binding: &binding, joints: &joints, morphs: &character.morphs };
        channels.extend(skinned.add(&mut materials, &mut document.main, exporter)?);
    }

    for clip in &character.clips {
        context.check()?;
        let layer = document.add_take(&clip.info.name, [0.0, clip.info.seconds]);
        let mut curves = Curves { layer, section: &mut document.main };
        for track in &clip.joint_tracks {
            if let Some(&node) = node_of_joint.get(&track.joint) {
                curves.add_motion(
                    node,
                    &Trs::of(&character.joints[track.joint].rest),
                    &motion_of(track, clip),
                );
            }
        }
        for &(morph, channel) in &channels {
            let tracks = clip.morph_tracks.iter().filter(|track| track.morph == morph as usize);
            curves.add_weights(channel, tracks.flat_map(|track| track.keys.iter().copied()));
        }
    }
    Ok(())
}

/// Adds the joints that hold a bone or lie above one, under a root that has the rig's space. Returns the node of each.
fn add_skeleton(rig: &Rig, section: &mut Section) -> BTreeMap<usize, Id> {
    let character = &rig.character;
    let mut add = |name: &str, kind: NodeKind, parent: Id, matrix: &DAffine3| {
        section.add_node(&Node { transform: Trs::of(matrix), ..Node::new(name, kind, parent) })
    };
    let root = add("rig", NodeKind::Empty, Id::ROOT, &rig.space);
    let needed: BTreeSet<usize> =
        character.bones.iter().flat_map(|bone| character.path_to_root(bone.joint)).collect();
    let mut node_of_joint = BTreeMap::new();
    for index in needed {
        let joint = &character.joints[index];
        let parent = joint.parent.map_or(root, |parent| node_of_joint[&parent]);
        let name = if joint.name.is_empty() { &format!("joint_{index}") } else { &joint.name };
        node_of_joint.insert(index, add(name, NodeKind::Joint, parent, &joint.rest));
    }
    node_of_joint
}

/// Euler angles do not turn as quaternions do, so a wide turn between two keys gets more keys.
fn motion_of(track: &JointTrack, clip: &RigClip) -> Motion {
    const WIDEST_TURN: f64 = 0.02;
    let own_times =
        track.keys.iter().map(|key| key.time).filter(|&time| 0.0 < time && time < clip.info.seconds);
    let times = [0.0].into_iter().chain(own_times).chain([clip.info.seconds]);
    let mut motion = Motion::default();
    let mut previous: Option<Key<Trs>> = None;
    for time in times {
        let Some(value) = track.at(time) else { break };
        match previous {
            Some(from) if time > from.time => {
                let steps = (from.value.rotation.angle_between(value.rotation) / WIDEST_TURN).ceil().max(1.0);
                for share in (1..=steps as u32).map(|step| f64::from(step) / steps) {
                    motion.push(from.time + share * (time - from.time), from.value.towards(value, share));
                }
            }
            Some(_) => {}
            None => motion.push(time, value),
        }
        previous = Some(Key { time, value });
    }
    motion
}
