//! Writes a mesh that joints and morph targets deform: a skin with a cluster for each joint, and blend shapes.

use std::collections::BTreeMap;

use flinders_job::Result;
use flinders_mesh::Mesh;
use flinders_mesh::rig::{Binding, Morph};
use glam::{DAffine3, DMat4, DVec3};

use super::document::{Id, Node, NodeKind, Section};
use super::geometry::{Geometry, all_faces};
use super::material::Materials;
use super::record::Value::{Double, Doubles, Int, Ints, Long, Text};
use crate::Exporter;
use crate::polygon_lists::{Layers, PolygonLists};
use crate::scene::Winding;

#[derive(Clone, Copy)]
pub(super) struct BoundJoint {
    pub node: Id,
    /// Where it stands in the world while the mesh is at rest.
    pub bind: DAffine3,
}

pub(super) struct SkinnedMesh<'a> {
    pub name: &'a str,
    /// In the world's coordinates.
    pub mesh: &'a Mesh,
    /// Its bones are indices into `joints`, and its morph targets into `morphs`.
    pub binding: &'a Binding,
    pub joints: &'a [BoundJoint],
    pub morphs: &'a [Morph],
}

/// Some of a mesh's points, with a weight or an offset for each.
#[derive(Default)]
struct Members {
    points: Vec<i32>,
    values: Vec<f64>,
}

impl SkinnedMesh<'_> {
    /// Returns the channel of each morph target that moves the mesh.
    pub fn add(
        &self,
        materials: &mut Materials,
        section: &mut Section,
        exporter: &mut Exporter,
    ) -> Result<BTreeMap<u32, Id>> {
        let materials = materials.of(self.mesh, section, exporter)?;
        let layers = Layers::new(self.mesh);
        let faces = all_faces(self.mesh);
        let polygons = PolygonLists::new(&layers, &faces, Winding::Counterclockwise);
        let extras = exporter.extras.get(self.name);
        let node = section.add_node(&Node { extras, ..Node::new(self.name, NodeKind::Mesh, Id::ROOT) });
        let geometry = Geometry::add(self.name, &polygons, DVec3::ZERO, &materials, section);
        geometry.show_on(node, section);

        let mut clusters = BTreeMap::<u32, Members>::new();
        let mut shapes = BTreeMap::<u32, Members>::new();
        for (own, &point) in polygons.points.iter().enumerate() {
            exporter.context.check_at(own)?;
            for influence in self.binding.influences(point as usize) {
                let cluster = clusters.entry(influence.bone).or_default();
                cluster.points.push(own as i32);
                cluster.values.push(influence.weight.into());
            }
            for delta in self.binding.deltas(point as usize) {
                let shape = shapes.entry(delta.morph).or_default();
                shape.points.push(own as i32);
                shape.values.extend(delta.offset.as_dvec3().to_array());
            }
        }
        self.add_bind_pose(node, &clusters, section);
        self.add_skin(geometry.id, &clusters, section);
        Ok(self.add_blend_shapes(geometry.id, &shapes, section))
    }

    fn add_bind_pose(&self, node: Id, clusters: &BTreeMap<u32, Members>, section: &mut Section) {
        section.add(["Pose", "Pose", "BindPose"], self.name, |pose| {
            pose.add("Type", &[Text("BindPose")]);
            pose.add("Version", &[Int(100)]);
            pose.add("NbPoseNodes", &[Int(1 + clusters.len() as i32)]);
            let joints = clusters.keys().map(|&bone| self.joints[bone as usize]);
            for BoundJoint { node, bind } in
                [BoundJoint { node, bind: DAffine3::IDENTITY }].into_iter().chain(joints)
            {
                pose.nest("PoseNode", &[], |entry| {
                    entry.add("Node", &[Long(node.0)]);
                    entry.add("Matrix", &[Doubles(&cells(bind))]);
                });
            }
        });
    }

    fn add_skin(&self, geometry: Id, clusters: &BTreeMap<u32, Members>, section: &mut Section) {
        let skin = section.add(["Deformer", "Deformer", "Skin"], self.name, |skin| {
            skin.add("Version", &[Int(101)]);
            skin.add("Link_DeformAcuracy", &[Double(50.0)]);
        });
        section.connect(skin, geometry);
        for (&bone, members) in clusters {
            let joint = self.joints[bone as usize];
            let cluster = section.add(["Deformer", "SubDeformer", "Cluster"], "", |cluster| {
                cluster.add("Version", &[Int(100)]);
                cluster.add("UserData", &[Text(""), Text("")]);
                cluster.add("Indexes", &[Ints(&members.points)]);
                cluster.add("Weights", &[Doubles(&members.values)]);
                cluster.add("Transform", &[Doubles(&cells(joint.bind.inverse()))]);
                cluster.add("TransformLink", &[Doubles(&cells(joint.bind))]);
            });
            section.connect(cluster, skin);
            section.connect(joint.node, cluster);
        }
    }

    fn add_blend_shapes(
        &self,
        geometry: Id,
        shapes: &BTreeMap<u32, Members>,
        section: &mut Section,
    ) -> BTreeMap<u32, Id> {
        let mut channels = BTreeMap::new();
        if shapes.is_empty() {
            return channels;
        }
        let deformer = section
            .add(["Deformer", "Deformer", "BlendShape"], self.name, |own| own.add("Version", &[Int(100)]));
        section.connect(deformer, geometry);
        for (&morph, members) in shapes {
            let Morph { name, weight } = &self.morphs[morph as usize];
            let percent = [Double(100.0 * weight)];
            let channel = section.add(["Deformer", "SubDeformer", "BlendShapeChannel"], name, |channel| {
                channel.add("Version", &[Int(100)]);
                channel.properties(|properties| {
                    properties.property(["DeformPercent", "Number", "", "A"], &percent)
                });
                channel.add("DeformPercent", &percent);
                channel.add("FullWeights", &[Doubles(&[100.0])]);
            });
            let shape = section.add(["Geometry", "Geometry", "Shape"], name, |shape| {
                shape.add("Version", &[Int(100)]);
                shape.add("Indexes", &[Ints(&members.points)]);
                shape.add("Vertices", &[Doubles(&members.values)]);
                shape.add("Normals", &[Doubles(&vec![0.0; members.values.len()])]);
            });
            section.connect(channel, deformer);
            section.connect(shape, channel);
            channels.insert(morph, channel);
        }
        channels
    }
}

fn cells(matrix: DAffine3) -> [f64; 16] {
    DMat4::from(matrix).to_cols_array()
}
