//! Writes the actors of a clip that deform, as skinned meshes.
//!
//! A skin can't hide some of its faces. So each actor gets its own copies of the joints that move it, under its own node,
//! and vanishes when that node shrinks to nothing. All the copies of one joint share their keys.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use flinders_geom::weld::unweld;
use flinders_job::{Context, Result};
use flinders_mesh::Mesh;
use flinders_mesh::rig::{Binding, Influence, Trs};
use flinders_value::Timeline;
use glam::DAffine3;

use super::animation::{Animation, NodeContents};
use super::channels::{Curve, transform_members};
use super::document::{Document, NodeId, children_member};
use super::geometry::Geometry;
use super::json::{Floats, quoted};
use super::material::Materials;
use super::skinned::{Skin, Target, add_skin};
use crate::rigging::{bind_numbered, number_points};
use crate::track::{MAX_JOINTS, Performance, Track};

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
    tracks: Vec<&'a Track>,
    joints: Vec<(NodeId, DAffine3)>,
    /// For each track, the joint that stands for each bone. That of `None` holds what does not bend.
    joint_of_bone: Vec<BTreeMap<Option<u32>, u32>>,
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
                if batch.joints.len() + bones.len() > MAX_JOINTS && !batch.tracks.is_empty() {
                    self.add_mesh(&std::mem::take(&mut batch), &deformation.binding)?;
                }
                nodes.push(self.add_nodes(track, &bones, &mut batch));
                batch.tracks.push(track);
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
        if bones.contains(&None) {
            joint_of_bone.insert(None, batch.joints.len() as u32);
            batch.joints.push((axes, DAffine3::IDENTITY));
        }
        batch.joint_of_bone.push(joint_of_bone);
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
        let (mesh, own_binding) = batch.mesh(binding, self.context)?;
        let Performance { rig, poses } = self.performance;
        let morphs: Vec<u32> =
            own_binding.morphs().into_iter().filter(|&morph| self.performance.uses_morph(morph)).collect();
        let target = |&morph: &u32| Target {
            morph,
            name: &rig.character.morphs[morph as usize].name,
            weight: poses[0].value.morph_weights[morph as usize],
        };
        let skin = Skin::new(own_binding, morphs.iter().map(target).collect(), self.context);

        let first = &batch.tracks[0].actor;
        let name = if batch.tracks.len() == 1 {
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

/// The bones that move a track's shape, and `None` if some point has none.
fn bones_of(track: &Track, binding: &Binding) -> BTreeSet<Option<u32>> {
    let shape = &track.actor.shape;
    let mut bones = BTreeSet::new();
    for &point in shape.faces().flat_map(|face| shape.set.mesh.topology.face(face)) {
        match binding.influences(point as usize) {
            [] => bones.extend([None]),
            influences => bones.extend(influences.iter().map(|influence| Some(influence.bone))),
        }
    }
    bones
}

impl Batch<'_> {
    /// The faces of all its tracks, each with points of its own, which are bound to its own joints.
    fn mesh(&self, binding: &Binding, context: &Context) -> Result<(Mesh, Binding)> {
        let mut faces = Vec::new();
        let mut track_of_face = Vec::new();
        for (index, track) in self.tracks.iter().enumerate() {
            faces.extend(track.actor.shape.faces().map(|face| face as u32));
            track_of_face.resize(faces.len(), index as i32);
        }
        let mut set = self.tracks[0].actor.shape.set.mesh.clone();
        set.take_rig();
        set.selections = Default::default();
        number_points(&mut set, 0);
        let mut mesh = unweld(&set.subset(faces), &track_of_face, context)?;
        let by_bones = bind_numbered(&mut mesh, |point| binding.of_point(point));

        let mut track_of_point = vec![0; mesh.positions.len()];
        for (face, &track) in track_of_face.iter().enumerate() {
            for &point in mesh.topology.face(face) {
                track_of_point[point as usize] = track as usize;
            }
        }
        let by_joints = track_of_point.iter().enumerate().map(|(point, &track)| {
            let joint_of_bone = &self.joint_of_bone[track];
            let mut own = by_bones.of_point(point);
            for influence in &mut own.influences {
                influence.bone = joint_of_bone[&Some(influence.bone)];
            }
            if own.influences.is_empty() {
                own.influences.push(Influence { bone: joint_of_bone[&None], weight: 1.0 });
            }
            own
        });
        Ok((mesh, by_joints.collect()))
    }
}
