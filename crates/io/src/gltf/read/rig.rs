//! Reads a document as a scene with its skins, its morph targets and every clip. Meshes stay in their bind poses.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::Mesh;
use flinders_mesh::rig::{
    Bone, Delta, Influence, JointTrack, Key, Morph, MorphTrack, PointBinding, RigClip, Trs,
};
use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::animation::{Track, tracks_of};
use super::file::File;
use super::hierarchy::{Hierarchy, instance_matrices, local_matrix};
use super::meshes::{MeshNode, MeshReader, check_face_count, mesh_nodes};
use super::model::{count_ignored_features, describe_motion, place_library};
use super::objects::{light_of, transform_only};
use super::open::open;
use super::pose::{each_influence, inverse_binds, read_deltas};
use super::schema::{Node, item};
use crate::Format;
use crate::reading::Reading;
use crate::rigging::{bind_numbered, number_points};
use crate::scene::{Deformer, Joint, Placed, Scene};

struct SceneReader<'a> {
    file: &'a File<'a>,
    scene: Scene,
    joint_of_node: Vec<usize>,
    /// The scene's morph targets that are those of a node's mesh.
    morphs_of_node: BTreeMap<usize, Range<usize>>,
}

pub(crate) fn read_scene(bytes: &[u8], format: Format, reading: &mut Reading) -> Result<Scene> {
    let mut file = open(bytes, format, reading)?;
    place_library(&mut file.document);
    let document = &file.document;
    let in_scene = mesh_nodes(document, &Hierarchy::of(document, file.context)?);
    check_face_count(&file, &in_scene)?;
    describe_motion(&file, reading);
    count_ignored_features(document, reading.options.objects, reading);

    let mut reader = SceneReader::with_joints(&file)?;
    let mut meshes = MeshReader::default();
    for mesh_node in in_scene {
        reader
            .add_mesh(mesh_node, &mut meshes, reading)
            .map_err(|error| error.about(format_args!("mesh {}", mesh_node.mesh)))?;
    }
    // Every mesh lists all the materials, so that they are in the file's order once the meshes are merged.
    for placed in &mut reader.scene.placed {
        meshes.restore_material_order(Arc::make_mut(&mut placed.mesh));
    }
    for (index, info) in reading.clips.iter().enumerate() {
        let mut clip = RigClip { info: info.clone(), joint_tracks: Vec::new(), morph_tracks: Vec::new() };
        reader.add_tracks(&tracks_of(&file, index)?, &mut clip)?;
        reader.scene.clips.push(clip);
    }
    Ok(reader.scene)
}

impl<'a> SceneReader<'a> {
    fn with_joints(file: &'a File<'a>) -> Result<Self> {
        let document = &file.document;
        let mut scene = Scene::default();
        let mut joint_of_node = vec![0; document.nodes.len()];
        let mut parent_of_node = vec![None; document.nodes.len()];
        for index in Hierarchy::all_nodes(document)? {
            file.context.check_at(index)?;
            let node = &document.nodes[index];
            joint_of_node[index] = scene.joints.add(Joint {
                name: document.name_of(index),
                parent: parent_of_node[index],
                rest: local_matrix(node),
                light: light_of(document, node)?,
                ..Joint::default()
            });
            for &child in &node.children {
                parent_of_node[child] = Some(joint_of_node[index]);
            }
        }
        Ok(Self { file, scene, joint_of_node, morphs_of_node: BTreeMap::new() })
    }

    fn add_mesh(
        &mut self,
        mesh_node: MeshNode,
        meshes: &mut MeshReader,
        reading: &mut Reading,
    ) -> Result<()> {
        let file = self.file;
        let node = &file.document.nodes[mesh_node.node];
        let bones = self.bones_of(node)?;
        let first_morph = self.add_morphs(mesh_node);
        let mut rows: Vec<PointBinding> = Vec::new();
        let mut mesh: Mesh =
            meshes.read_primitives(file, mesh_node.mesh, reading, &mut |source, vertices| {
                let first = rows.len();
                let count = vertices.positions.len();
                number_points(vertices, first);
                rows.resize(first + count, PointBinding::default());
                if node.skin.is_some() {
                    each_influence(file, source, count, |vertex, joint, weight| {
                        item(&bones, joint, "joint")?;
                        rows[first + vertex].influences.push(Influence { bone: joint as u32, weight });
                        Ok(())
                    })?;
                }
                for (morph, target) in (first_morph as u32..).zip(&source.targets) {
                    let Some(&accessor) = target.get("POSITION") else { continue };
                    let deltas = read_deltas(file, accessor, count)?;
                    for (vertex, row) in rows[first..].iter_mut().enumerate() {
                        let offset = Vec3::from_slice(deltas.get(vertex));
                        if offset != Vec3::ZERO {
                            row.deltas.push(Delta { morph, offset });
                        }
                    }
                }
                Ok(())
            })?;
        let binding = bind_numbered(&mut mesh, |row| rows[row].clone());
        let mesh = Arc::new(mesh);
        let deformer = Some(Arc::new(Deformer { bones, binding }));
        let joint = self.joint_of_node[mesh_node.node];
        for matrix in instance_matrices(file, node)? {
            self.scene.placed.push(Placed { joint, matrix, mesh: mesh.clone(), deformer: deformer.clone() });
        }
        Ok(())
    }

    fn bones_of(&self, node: &Node) -> Result<Vec<Bone>> {
        let Some(skin) = node.skin else { return Ok(Vec::new()) };
        let skin = item(&self.file.document.skins, skin, "skin")?;
        let mut bones = Vec::new();
        for (&node, offset) in skin.joints.iter().zip(inverse_binds(self.file, skin)?) {
            bones.push(Bone {
                joint: *item(&self.joint_of_node, node, "node")?,
                offset: DAffine3::from_mat4(offset),
            });
        }
        Ok(bones)
    }

    /// Returns the index of the first.
    fn add_morphs(&mut self, MeshNode { node, mesh }: MeshNode) -> usize {
        let document = &self.file.document;
        let definition = &document.meshes[mesh];
        let weights = document.nodes[node].weights.as_ref().unwrap_or(&definition.weights);
        let count = definition.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        let first = self.scene.morphs.len();
        for target in 0..count {
            let name = definition.extras.as_ref().and_then(|extras| extras["targetNames"][target].as_str());
            self.scene.morphs.push(Morph {
                name: name.map_or(format!("target_{target}"), str::to_owned),
                weight: weights.get(target).copied().unwrap_or(0.0),
            });
        }
        self.morphs_of_node.insert(node, first..first + count);
        first
    }

    fn add_tracks(&self, tracks: &[Track], clip: &mut RigClip) -> Result<()> {
        let mut by_node = BTreeMap::<usize, Vec<&Track>>::new();
        for track in tracks {
            self.file.context.check()?;
            if track.is_rigid() {
                by_node.entry(track.node).or_default().push(track);
                continue;
            }
            let posed = sampled(&[track], Node::default(), |node| node.weights.clone().unwrap_or_default());
            for (target, morph) in
                self.morphs_of_node.get(&track.node).cloned().unwrap_or_default().enumerate()
            {
                let key_of =
                    |key: &Key<Vec<f64>>| Some(Key { time: key.time, value: *key.value.get(target)? });
                clip.morph_tracks.push(MorphTrack { morph, keys: posed.iter().filter_map(key_of).collect() });
            }
        }
        for (node, tracks) in by_node {
            self.file.context.check()?;
            let keys = sampled(&tracks, transform_only(&self.file.document.nodes[node]), |node| {
                let rotation = node.rotation.map_or(DQuat::IDENTITY, DQuat::from_array);
                Trs::new(node.translation.into(), rotation, node.scale.map_or(DVec3::ONE, DVec3::from))
            });
            clip.joint_tracks.push(JointTrack { joint: self.joint_of_node[node], keys });
        }
        Ok(())
    }
}

/// A `value` of `node` at each time at which one of its `tracks` needs a key.
fn sampled<T>(tracks: &[&Track], mut node: Node, value: impl Fn(&Node) -> T) -> Vec<Key<T>> {
    let mut times: Vec<f32> = tracks.iter().flat_map(|track| track.linear_times()).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    let mut keys = Vec::with_capacity(times.len());
    for time in times.into_iter().map(f64::from) {
        for track in tracks {
            track.pose(&mut node, time);
        }
        keys.push(Key { time, value: value(&node) });
    }
    keys
}
