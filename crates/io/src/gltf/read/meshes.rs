//! Reads the mesh of a node, in its own axes: all its primitives together, morphed and skinned.

use std::collections::{BTreeMap, HashMap, btree_map, hash_map};
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::{Mesh, names};

use super::file::File;
use super::hierarchy::{Hierarchy, instance_count};
use super::material::Materials;
use super::schema::{Document, Node, Primitive, item};
use super::{pose, primitive};
use crate::extras::Engine;
use crate::reading::Reading;

/// A node of the scene and the mesh that it shows, as indices into the document.
#[derive(Clone, Copy)]
pub(super) struct MeshNode {
    pub node: usize,
    pub mesh: usize,
}

/// Each node of the scene that has a mesh, and is neither hidden nor a collider.
pub(super) fn mesh_nodes(document: &Document, hierarchy: &Hierarchy) -> Vec<MeshNode> {
    let with_mesh = |&node: &usize| Some(MeshNode { node, mesh: document.nodes[node].mesh? });
    hierarchy
        .scene_nodes
        .iter()
        .filter(|&&node| !hierarchy.is_hidden[node] && !is_collider(document, node))
        .filter_map(with_mesh)
        .collect()
}

/// Whether a node is a collider that flinders has written. Those of other programs are read like any mesh.
pub(super) fn is_collider(document: &Document, node: usize) -> bool {
    let Node { mesh, name, .. } = &document.nodes[node];
    let is_ours = document.asset.generator == "flinders";
    is_ours && mesh.is_some() && name.as_deref().is_some_and(Engine::is_collider_name)
}

/// Checks the count of faces, with every instance, before any is read. It also checks that each mesh exists.
pub(super) fn check_face_count(file: &File, mesh_nodes: &[MeshNode]) -> Result<()> {
    let mut faces_by_mesh = BTreeMap::new();
    let mut total = 0usize;
    for (index, &MeshNode { node, mesh }) in mesh_nodes.iter().enumerate() {
        file.context.check_at(index)?;
        let faces = match faces_by_mesh.entry(mesh) {
            btree_map::Entry::Occupied(known) => *known.get(),
            btree_map::Entry::Vacant(unknown) => *unknown.insert(face_count(file, mesh)?),
        };
        let instances = instance_count(file, &file.document.nodes[node])?;
        total = total.saturating_add(instances.saturating_mul(faces));
    }
    file.context.limits.check_faces(total)
}

fn face_count(file: &File, mesh: usize) -> Result<usize> {
    let mut count = 0usize;
    for primitive in &item(&file.document.meshes, mesh, "mesh")?.primitives {
        count = count.saturating_add(primitive::triangle_count(file, primitive)?);
    }
    Ok(count)
}

/// Reads meshes, and keeps what several nodes can share.
#[derive(Default)]
pub(super) struct MeshReader {
    materials: Materials,
    /// The meshes as they look on any node that neither skins nor morphs them.
    rigid_meshes: BTreeMap<usize, Mesh>,
}

impl MeshReader {
    pub fn read(
        &mut self,
        file: &File,
        hierarchy: &Hierarchy,
        mesh_node: MeshNode,
        reading: &mut Reading,
    ) -> Result<Mesh> {
        let node = &file.document.nodes[mesh_node.node];
        if node.is_rigid()
            && let Some(known) = self.rigid_meshes.get(&mesh_node.mesh)
        {
            return Ok(known.clone());
        }
        let definition = &file.document.meshes[mesh_node.mesh];
        let morph_weights = node.weights.as_ref().unwrap_or(&definition.weights);
        if definition.primitives.iter().any(|source| !source.targets.is_empty()) {
            reading.ignored.add("morph targets");
        }
        let mesh = self.read_primitives(file, mesh_node.mesh, reading, &mut |source, vertices| {
            pose::morph(file, source, morph_weights, vertices)?;
            let Some(skin) = node.skin else { return Ok(()) };
            pose::skin(
                file,
                source,
                item(&file.document.skins, skin, "skin")?,
                &hierarchy.world_matrices,
                vertices,
            )
        })?;
        if node.is_rigid() {
            self.rigid_meshes.insert(mesh_node.mesh, mesh.clone());
        }
        Ok(mesh)
    }

    /// All the primitives of a mesh together. `prepare` is given the vertices of each, before they get their faces.
    pub fn read_primitives(
        &mut self,
        file: &File,
        mesh: usize,
        reading: &mut Reading,
        prepare: &mut dyn FnMut(&Primitive, &mut Mesh) -> Result<()>,
    ) -> Result<Mesh> {
        // Primitives often differ only in their indices and materials, so they share their vertices.
        let mut shared_vertices = HashMap::new();
        let mut primitives = Vec::new();
        for source in &file.document.meshes[mesh].primitives {
            if primitive::triangle_count(file, source)? == 0 {
                reading.ignored.count(1, "line or point primitive");
                continue;
            }
            let vertices: &Mesh = match shared_vertices.entry((&source.attributes, &source.targets)) {
                hash_map::Entry::Occupied(known) => known.into_mut(),
                hash_map::Entry::Vacant(unread) => {
                    let mut vertices = primitive::read_vertices(file, source, &mut reading.ignored)?;
                    prepare(source, &mut vertices)?;
                    unread.insert(vertices)
                }
            };
            let mut mesh = primitive::read_faces(file, source, vertices)?;
            if let Some(material) = source.material {
                mesh.set_material(self.materials.get(file, material, reading)?);
            }
            primitives.push(mesh);
        }
        Ok(Mesh::merge(&primitives))
    }

    /// Renumbers the materials of `mesh` in the file's order, so that their IDs are those that the artist knows.
    pub fn restore_material_order(&self, mesh: &mut Mesh) {
        let Some(old_labels) = mesh.labels(names::MATERIAL).cloned() else { return };
        let ordered = self.materials.in_file_order();
        let label_by_address: HashMap<_, i32> = ordered.iter().map(Arc::as_ptr).zip(0..).collect();
        let new_labels: Vec<i32> =
            mesh.materials.iter().map(|material| label_by_address[&Arc::as_ptr(material)]).collect();
        mesh.assign_materials(|face| new_labels.get(old_labels[face] as usize).copied());
        mesh.materials = Arc::new(ordered);
    }
}
