//! Writes the actors of a clip that deform, as skinned meshes.
//!
//! Each actor's [copies of the joints](JointCopies) lie under its own node. All the copies of one joint share their keys.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::rig::{Binding, Trs};
use flinders_value::Timeline;
use glam::DAffine3;

use super::animation::{Animation, NodeContents};
use super::channels::{Curve, transform_members};
use super::document::{Document, NodeId, children_member};
use super::geometry::Geometry;
use super::json::{Floats, quoted};
use super::material::Materials;
use super::skinned::{Skin, Target, add_skin};
use crate::track::{JointCopies, MAX_JOINTS, Performance, Track, bones_of};

/// The keys of one bone, which all its copies use.
struct BoneMotion {
    first: Trs,
    curves: Vec<Curve>,
}

/// Writes the tracks of one performance.
pub(super) struct DeformingWriter<'a> {
    performance: &'a Performance,
    /// The accessor of the times of its poses.
    times: usize,
    bones: BTreeMap<u32, BoneMotion>,
    animation: &'a mut Animation,
    document: &'a mut Document,
    materials: &'a mut Materials,
    context: &'a Context,
}

/// Tracks of one set of shapes that become one skinned mesh.
#[derive(Default)]
struct Batch<'a> {
    copies: JointCopies<'a>,
    joints: Vec<(NodeId, DAffine3)>,
}

impl<'a> DeformingWriter<'a> {
    pub fn new(
        performance: &'a Performance,
        timeline: Timeline,
        animation: &'a mut Animation,
        document: &'a mut Document,
        materials: &'a mut Materials,
        context: &'a Context,
    ) -> Self {
        let seconds: Vec<f32> =
            performance.poses.iter().map(|pose| timeline.seconds(pose.frame) as f32).collect();
        let times = document.buffer.add_key_times(&seconds);
        Self { performance, times, bones: BTreeMap::new(), animation, document, materials, context }
    }

    /// Adds the meshes of `tracks` to the scene. Returns the nodes that move them, which still need a parent.
    pub fn add(&mut self, tracks: &[&Track]) -> Result<Vec<NodeId>> {
        let mut nodes = Vec::new();
        for of_one_set in tracks.chunk_by(|a, b| Arc::ptr_eq(&a.actor.shape.set, &b.actor.shape.set)) {
            let Some(deformation) = &of_one_set[0].actor.deformation else { continue };
            let mut batch = Batch::default();
            for track in of_one_set {
                self.context.check()?;
                let bones = bones_of(track, &deformation.binding);
                if batch.joints.len() + bones.len() >= MAX_JOINTS && !batch.copies.tracks.is_empty() {
                    self.add_mesh(&std::mem::take(&mut batch), &deformation.binding)?;
                }
                nodes.push(self.add_nodes(track, &bones, &mut batch));
                batch.copies.tracks.push(track);
            }
            self.add_mesh(&batch, &deformation.binding)?;
        }
        Ok(nodes)
    }

    /// Adds a track's own node. Under that is one which has the mesh's axes, and under that a copy of each of its `bones`.
    fn add_nodes(&mut self, track: &Track, bones: &BTreeSet<Option<u32>>, batch: &mut Batch) -> NodeId {
        let name = track.actor.name();
        let mut joint_of_bone = BTreeMap::new();
        let mut copies = Vec::new();
        for &bone in bones.iter().flatten() {
            let copy = self.add_copy(bone, &name);
            joint_of_bone.insert(Some(bone), batch.joints.len() as u32);
            batch.joints.push((copy, self.performance.rig.bind_frame(bone as usize).inverse()));
            copies.push(copy);
        }
        let axes = self.document.add_node(format_args!(
            r#"{{"name":"{name}_axes","translation":[{}]{}}}"#,
            Floats(&(-track.actor.shape.pivot()).to_array()),
            children_member(&copies)
        ));
        // It is a joint even if it holds no point, since Blender finds a joint's bind pose only from a parent that is one.
        joint_of_bone.insert(None, batch.joints.len() as u32);
        batch.joints.push((axes, DAffine3::IDENTITY));
        batch.copies.joint_of_bone.push(joint_of_bone);
        let contents = NodeContents { mesh: None, extras_member: String::new(), children: vec![axes] };
        self.animation.add_track(track, &name, &contents, self.document).outer
    }

    fn add_copy(&mut self, bone: u32, owner: &str) -> NodeId {
        let channels = &mut self.animation.channels;
        let motion = self.bones.entry(bone).or_insert_with(|| {
            let keys = self.performance.bone_keys(bone as usize, self.context);
            BoneMotion {
                first: keys[0],
                curves: channels.add_transform_curves(self.times, &keys, &keys[0], self.document),
            }
        });
        let character = &self.performance.rig.character;
        let name =
            quoted(&format!("{owner}_{}", character.joints[character.bones[bone as usize].joint].name));
        let node =
            self.document.add_node(format_args!(r#"{{"name":{name}{}}}"#, transform_members(&motion.first)));
        for &curve in &motion.curves {
            channels.animate(node, curve);
        }
        node
    }

    /// `binding` is that of the tracks' whole set of shapes.
    fn add_mesh(&mut self, batch: &Batch, binding: &Binding) -> Result<()> {
        let (mesh, own_binding) = batch.copies.mesh(binding, self.context)?;
        let Performance { rig, poses } = self.performance;
        let morphs: Vec<u32> =
            own_binding.morphs().into_iter().filter(|&morph| self.performance.uses_morph(morph)).collect();
        let target = |&morph: &u32| Target {
            morph,
            name: &rig.character.morphs[morph as usize].name,
            weight: poses[0].value.morph_weights[morph as usize],
        };
        let skin = Skin::new(own_binding, morphs.iter().map(target).collect(), self.context);

        let first = &batch.copies.tracks[0].actor;
        let name = if batch.copies.tracks.len() == 1 {
            format!("{}_skin", first.name())
        } else {
            format!("{}s_{}", first.kind, first.id)
        };
        let mesh = Geometry::new(&mesh, self.context)?.with_skin(&skin).add_whole(
            &name,
            self.document,
            self.materials,
        )?;
        let skin = add_skin(&batch.joints, self.document);
        let node = self.document.add_node(format_args!(r#"{{"name":"{name}","mesh":{mesh},"skin":{skin}}}"#));
        self.document.add_root(node);
        if !morphs.is_empty() {
            let weights = poses
                .iter()
                .flat_map(|pose| morphs.iter().map(|&morph| pose.value.morph_weights[morph as usize] as f32));
            self.animation.channels.animate_weights(
                node,
                self.times,
                &weights.collect::<Vec<_>>(),
                self.document,
            );
        }
        Ok(())
    }
}
