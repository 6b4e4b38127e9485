//! Writes a clip as one take, with a node for each actor that is ever visible.
//!
//! Either each node has its actor's mesh, or the nodes are the joints of one skinned mesh. Dust and grit are always a
//! skinned mesh each, and so is what deforms.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_job::Result;
use flinders_mesh::rig::{Binding, Influence, Key, PointBinding, Trs};
use flinders_mesh::{Clip, Space, names};
use glam::{DAffine3, DVec3};

use super::animation::{Curves, Motion};
use super::document::{Document, Id, Node, NodeKind};
use super::geometry::{Geometry, add_colliders};
use super::keying::Keying;
use super::material::Materials;
use super::skin::SkinnedMesh;
use crate::objects::{keep_apart_in_objects, without_working_attributes};
use crate::polygon_lists::{Layers, PolygonLists};
use crate::scene::Winding;
use crate::track::{
    JointCopies, Performance, Performances, Target, Track, bake, bones_of, recentre, rest_mesh,
};
use crate::{Exporter, Layout};

pub(crate) fn write_clip(clip: &dyn Clip, space: Space, path: &Path, exporter: &mut Exporter) -> Result<()> {
    let mut performances = Performances::default();
    let mut tracks = bake(clip, Target::Fbx, exporter, &mut |frame| performances.record(frame))?;
    let origin = recentre(&mut tracks);
    let outward = space.outward();
    for hull in exporter.extras.values_mut().flat_map(|extras| &mut extras.colliders) {
        *hull = hull.transformed(&outward);
    }

    let timeline = clip.timeline();
    let mut document = Document::new();
    document.fps = timeline.fps;
    let layer =
        document.add_take("flinders", [timeline.first, timeline.last].map(|frame| timeline.seconds(frame)));
    let mut root = Id::ROOT;
    if origin != DVec3::ZERO {
        root = document
            .main
            .add_node(&Node::new("root", NodeKind::Empty, root).at(outward.transform_point3(origin)));
    }
    let keying = Keying { timeline, outward, turn: Trs::of(&outward).rotation, layer };
    let mut writer = Writer { document, materials: Materials::default(), keying, root, origin };

    let deforming: Vec<Track> = tracks.extract_if(.., |track| track.actor.deformation.is_some()).collect();
    let is_skin = exporter.options.layout == Layout::Skin;
    let skin_of = |track: &Track| {
        if track.actor.is_in_swarm() { Some(track.actor.kind) } else { is_skin.then_some("fragments") }
    };
    tracks.sort_by_key(skin_of);
    for run in tracks.chunk_by(|a, b| skin_of(a) == skin_of(b)) {
        match skin_of(&run[0]) {
            Some(name) => writer.add_rigid_skin(name, run, exporter)?,
            None => writer.add_objects(run, exporter)?,
        }
    }
    for run in deforming.chunk_by(|a, b| Arc::ptr_eq(&a.actor.shape.set, &b.actor.shape.set)) {
        if let Some(index) = performances.index_of(&run[0].actor) {
            writer.add_deforming(run, &performances.0[index], exporter)?;
        }
    }
    writer.document.stage(space, path, exporter)
}

struct Writer {
    document: Document,
    materials: Materials,
    keying: Keying,
    /// The node from which the tracks are measured, and its position in our space.
    root: Id,
    origin: DVec3,
}

impl Writer {
    /// Adds a node for each track, and a geometry for each shape, however many tracks show it.
    fn add_objects(&mut self, tracks: &[Track], exporter: &mut Exporter) -> Result<()> {
        let Self { keying, root, .. } = *self;
        let context = exporter.context;
        let mut sets = BTreeMap::new();
        let mut order = Vec::new();
        for track in tracks {
            let shape = &track.actor.shape;
            let index = *sets.entry(Arc::as_ptr(&shape.set)).or_insert(order.len());
            if index == order.len() {
                order.push(Vec::new());
            }
            order[index].push(track);
        }
        for mut of_set in order {
            of_set.sort_by_key(|track| track.actor.shape.index);
            let by_shape: Vec<&[&Track]> =
                of_set.chunk_by(|a, b| a.actor.shape.index == b.actor.shape.index).collect();
            let set = &of_set[0].actor.shape.set;
            let mut mesh = set.mesh.transformed(&keying.outward);
            let pivots: Vec<DVec3> =
                set.pivots.iter().map(|&pivot| keying.outward.transform_point3(pivot)).collect();
            let shapes = Groups::runs(set.offsets.clone());
            keep_apart_in_objects(&mut mesh, &shapes, &pivots);
            let materials =
                self.materials.of(&without_working_attributes(&mesh), &mut self.document.main, exporter)?;
            let layers = Layers::new(&mesh);
            let exporter = &*exporter;
            self.document.add_each(by_shape.len(), context, |index, section| {
                let first = &by_shape[index][0].actor;
                let polygons =
                    PolygonLists::new(&layers, shapes.get(first.shape.index), Winding::Counterclockwise);
                let geometry =
                    Geometry::add(&first.name(), &polygons, pivots[first.shape.index], &materials, section);
                for track in by_shape[index] {
                    let name = track.actor.name();
                    let node =
                        Node { extras: exporter.extras.get(&name), ..Node::new(&name, NodeKind::Mesh, root) };
                    let node = keying.add_moving(node, &keying.motion_of(track), section);
                    geometry.show_on(node, section);
                    add_colliders(&name, node, exporter, section);
                }
            })?;
        }
        Ok(())
    }

    /// Adds one mesh of all the tracks' shapes, each where it lay on its source and bound to its own joint.
    fn add_rigid_skin(&mut self, name: &str, tracks: &[Track], exporter: &mut Exporter) -> Result<()> {
        let Self { keying, origin, .. } = *self;
        let parent = self.add_skeleton_root(name);
        let bind_of = |track: &Track| DAffine3::from_translation(track.actor.shape.pivot() - origin);
        let shared = &*exporter;
        let joints = self.document.add_each(tracks.len(), shared.context, |index, section| {
            let track = &tracks[index];
            let name = track.actor.name();
            let node = Node { extras: shared.extras.get(&name), ..Node::new(&name, NodeKind::Joint, parent) };
            let motion = Motion { visibility: Vec::new(), ..keying.motion_of(track) };
            let joint = keying.add_joint(node, keying.converted(Trs::of(&bind_of(track))), &motion, section);
            add_colliders(&name, joint.node, shared, section);
            joint
        })?;

        let at_origin = rest_mesh(tracks, exporter.context)?;
        let track_of_face = at_origin.labels(names::PART).cloned().unwrap_or_default();
        let binds: Vec<DAffine3> = tracks.iter().map(bind_of).collect();
        let mesh = at_origin.moved(&binds, |face| Some(track_of_face[face] as usize));
        let mut rows = vec![PointBinding::default(); mesh.positions.len()];
        for (face, &track) in track_of_face.iter().enumerate() {
            for &point in mesh.topology.face(face) {
                rows[point as usize].influences = vec![Influence { bone: track as u32, weight: 1.0 }];
            }
        }
        let mesh = without_working_attributes(&mesh.transformed(&keying.outward));
        let binding: Binding = rows.into_iter().collect();
        let skinned = SkinnedMesh { name, mesh: &mesh, binding: &binding, joints: &joints, morphs: &[] };
        skinned.add(&mut self.materials, &mut self.document.main, exporter).map(drop)
    }

    /// Adds one skinned mesh for `tracks`, whose shapes are of one set.
    fn add_deforming(
        &mut self,
        tracks: &[Track],
        performance: &Performance,
        exporter: &mut Exporter,
    ) -> Result<()> {
        let keying = self.keying;
        let context = exporter.context;
        let first = &tracks[0].actor;
        let Some(deformation) = &first.deformation else { return Ok(()) };
        let mut copies = JointCopies::default();
        let mut bones = Vec::new();
        let mut keys_of_bone = BTreeMap::new();
        for track in tracks {
            context.check()?;
            let own = bones_of(track, &deformation.binding);
            for &bone in own.iter().flatten() {
                keys_of_bone.entry(bone).or_insert_with(|| performance.bone_keys(bone as usize, context));
            }
            copies.tracks.push(track);
            copies.joint_of_bone.push(own.iter().copied().zip(bones.len() as u32..).collect());
            bones.extend(own.into_iter().map(|bone| (track, bone)));
        }

        let name = if tracks.len() == 1 { first.name() } else { format!("{}s_{}", first.kind, first.id) };
        let parent = self.add_skeleton_root(&name);
        let Performance { rig, poses } = performance;
        let character = &rig.character;
        let joints = self.document.add_each(bones.len(), context, |index, section| {
            let (track, bone) = bones[index];
            let bind = Trs::of(&bone.map_or(DAffine3::IDENTITY, |bone| rig.bind_frame(bone as usize)));
            let key_in = |frame: u32| {
                let index = poses.partition_point(|pose| pose.frame <= frame).saturating_sub(1);
                bone.map_or(bind, |bone| keys_of_bone[&bone][index])
            };
            let joint_name =
                bone.map_or("still", |bone| &character.joints[character.bones[bone as usize].joint].name);
            let name = format!("{}_{joint_name}", track.actor.name());
            let motion = keying.motion_of_copy(track, key_in);
            keying.add_joint(
                Node::new(&name, NodeKind::Joint, parent),
                keying.converted(bind),
                &motion,
                section,
            )
        })?;

        let (mesh, binding) = copies.mesh(&deformation.binding, context)?;
        let mesh = without_working_attributes(&mesh.transformed(&keying.outward));
        let convert_deltas = |point: usize| {
            let mut row = binding.of_point(point);
            for delta in &mut row.deltas {
                delta.offset = keying.outward.transform_vector3(delta.offset.as_dvec3()).as_vec3();
            }
            row
        };
        let binding: Binding = (0..binding.point_count()).map(convert_deltas).collect();
        let skinned = SkinnedMesh {
            name: &name,
            mesh: &mesh,
            binding: &binding,
            joints: &joints,
            morphs: &character.morphs,
        };
        for (morph, channel) in skinned.add(&mut self.materials, &mut self.document.main, exporter)? {
            let weights = poses.iter().map(|pose| Key {
                time: keying.timeline.seconds(pose.frame),
                value: pose.value.morph_weights[morph as usize],
            });
            Curves { layer: keying.layer, section: &mut self.document.main }.add_weights(channel, weights);
        }
        Ok(())
    }

    fn add_skeleton_root(&mut self, mesh_name: &str) -> Id {
        self.document.main.add_node(&Node::new(&format!("{mesh_name}_joints"), NodeKind::Empty, self.root))
    }
}
