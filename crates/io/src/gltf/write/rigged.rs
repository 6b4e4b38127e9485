//! Writes a mesh with its rig: the skeleton as nodes, each part as a skinned mesh, and an animation for each clip.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use flinders_geom::Binder;
use flinders_job::{Error, Result};
use flinders_mesh::Mesh;
use flinders_mesh::rig::{Character, Influence, Rig, RigClip, Trs};
use glam::{DAffine3, DMat4};

use super::channels::{Channels, transform_members};
use super::document::{Document, NodeId, children_member};
use super::extras::extras_member;
use super::geometry::Geometry;
use super::json::{Floats, quoted};
use super::material::Materials;
use super::skinned::{Skin, Target, add_skin};
use super::stage::stage;
use crate::objects::{object_name, objects};
use crate::track::MAX_JOINTS;
use crate::{Exporter, Format};

/// The node of a mesh that has morph targets, and which of the character's those are.
struct Morphed {
    node: NodeId,
    morphs: Vec<u32>,
}

pub(crate) fn write_rigged(mesh: &Mesh, path: &Path, format: Format, exporter: &mut Exporter) -> Result<()> {
    let context = exporter.context;
    let Some(rig) = &mesh.rig else { return Ok(()) };
    let character = &rig.character;
    if character.bones.len() >= MAX_JOINTS {
        return Err(Error::new("a skin can't have more than 65,535 joints").in_file(path));
    }
    let mut document = Document::new(&exporter.options);
    let mut materials = Materials::default();
    let node_of_joint = add_skeleton(rig, &mut document);
    // The skin has one more joint than the character has bones, for the points that stay still.
    let still_joint = character.bones.len() as u32;

    let binder = Binder::new(rig);
    let (groups, parts) = objects(mesh);
    let mut morphed = Vec::new();
    for (faces, &part) in groups.iter().zip(&parts) {
        let own = mesh.subset(faces.to_vec());
        let bound = binder.bind(&own, context)?;
        let rows = (0..own.positions.len()).map(|point| {
            let mut row = bound.of_point(point);
            if row.influences.is_empty() {
                row.influences.push(Influence { bone: still_joint, weight: 1.0 });
            }
            row
        });
        let morphs = bound.morphs();
        let target = |&morph: &u32| {
            let own = &character.morphs[morph as usize];
            Target { morph, name: &own.name, weight: own.weight }
        };
        let skin = Skin::new(rows.collect(), morphs.iter().map(target).collect(), context);

        let name = object_name(mesh, part);
        let mesh =
            Geometry::new(&own, context)?.with_skin(&skin).add_whole(name, &mut document, &mut materials)?;
        let extras = extras_member(name, &exporter.extras);
        let node =
            document.add_node(format_args!(r#"{{"name":{},"mesh":{mesh},"skin":0{extras}}}"#, quoted(name)));
        document.add_root(node);
        if !morphs.is_empty() {
            morphed.push(Morphed { node, morphs });
        }
    }
    for clip in &character.clips {
        context.check()?;
        add_clip(character, clip, &node_of_joint, &morphed, &mut document);
    }
    stage(document, path, format, exporter.staging, context)
}

/// Adds the joints that hold a bone or lie above one, under a root that has the rig's space, and skin 0 of the bones.
/// Returns the node of each such joint.
fn add_skeleton(rig: &Rig, document: &mut Document) -> BTreeMap<usize, NodeId> {
    let character = &rig.character;
    let needed: BTreeSet<usize> =
        character.bones.iter().flat_map(|bone| character.path_to_root(bone.joint)).collect();
    let mut children = BTreeMap::<Option<usize>, Vec<NodeId>>::new();

    // A skin can list a node only once, so each further bone of a joint gets a child of it.
    let mut holding = BTreeSet::new();
    let mut own_nodes = Vec::new();
    for bone in &character.bones {
        let mut own_node = None;
        if !holding.insert(bone.joint) {
            let name = quoted(&format!("{}_bind", character.joints[bone.joint].name));
            let node = document.add_node(format_args!(r#"{{"name":{name}}}"#));
            children.entry(Some(bone.joint)).or_default().push(node);
            own_node = Some(node);
        }
        own_nodes.push(own_node);
    }
    // A node's children must be known when it is added, and a joint comes after its parent.
    let mut node_of_joint = BTreeMap::new();
    for &index in needed.iter().rev() {
        let joint = &character.joints[index];
        let mut own_children = children.remove(&Some(index)).unwrap_or_default();
        own_children.reverse();
        let members = transform_members(&Trs::of(&joint.rest)) + &children_member(&own_children);
        let node = document.add_node(format_args!(r#"{{"name":{}{members}}}"#, quoted(&joint.name)));
        children.entry(joint.parent).or_default().push(node);
        node_of_joint.insert(index, node);
    }
    let mut matrix = String::new();
    if rig.space != DAffine3::IDENTITY {
        matrix = format!(r#","matrix":[{}]"#, Floats(&DMat4::from(rig.space).to_cols_array()));
    }
    let top = children_member(&children.remove(&None).unwrap_or_default());
    let root = document.add_node(format_args!(r#"{{"name":"rig"{matrix}{top}}}"#));
    document.add_root(root);

    let from_mesh = rig.space.inverse();
    let bones = character.bones.iter().zip(own_nodes);
    let joints =
        bones.map(|(bone, own)| (own.unwrap_or(node_of_joint[&bone.joint]), bone.offset * from_mesh));
    add_skin(&joints.chain([(root, from_mesh)]).collect::<Vec<_>>(), document);
    node_of_joint
}

fn add_clip(
    character: &Character,
    clip: &RigClip,
    node_of_joint: &BTreeMap<usize, NodeId>,
    morphed: &[Morphed],
    document: &mut Document,
) {
    let mut channels = Channels::default();
    for track in &clip.joint_tracks {
        let Some(&node) = node_of_joint.get(&track.joint) else { continue };
        let times = key_times(track.keys.iter().map(|key| key.time), clip);
        let mut keys: Vec<Trs> = times.iter().filter_map(|&time| track.at(time.into())).collect();
        Trs::keep_short_way(&mut keys);
        let at_rest = Trs::of(&character.joints[track.joint].rest);
        if keys.iter().any(|key| *key != at_rest) {
            let input = document.buffer.add_key_times(&times);
            for curve in channels.add_transform_curves(input, &keys, &at_rest, document) {
                channels.animate(node, curve);
            }
        }
    }
    for Morphed { node, morphs } in morphed {
        let mut tracks =
            clip.morph_tracks.iter().filter(|track| morphs.contains(&(track.morph as u32))).peekable();
        if tracks.peek().is_none() {
            continue;
        }
        let times = key_times(tracks.flat_map(|track| &track.keys).map(|key| key.time), clip);
        let mut weights = Vec::new();
        for &time in &times {
            let all = character.morph_weights(Some(clip), time.into());
            weights.extend(morphs.iter().map(|&morph| all[morph as usize] as f32));
        }
        let input = document.buffer.add_key_times(&times);
        channels.animate_weights(*node, input, &weights, document);
    }
    channels.finish(&clip.info.name, document);
}

/// Those of `times` that lie in `clip`, and its ends, strictly ascending.
fn key_times(times: impl Iterator<Item = f64>, clip: &RigClip) -> Vec<f32> {
    let ends = [0.0, clip.info.seconds];
    let mut times: Vec<f32> =
        times.filter(|time| (ends[0]..ends[1]).contains(time)).chain(ends).map(|time| time as f32).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}
