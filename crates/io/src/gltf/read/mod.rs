//! Reads a glTF scene as one mesh, with every node's transform applied.

mod accessor;
mod animation;
mod compressed;
mod container;
mod material;
mod objects;
mod playback;
mod pose;
mod primitive;
mod scene;
mod schema;

use std::collections::{BTreeMap, HashMap, btree_map, hash_map};
use std::sync::Arc;

use container::File;
use flinders_job::Result;
use flinders_mesh::{Mesh, names};
use glam::DMat3;
use material::Materials;
pub(crate) use playback::Animated;
use scene::Trees;
use schema::{Attributes, Node, item};

use crate::Format;
use crate::reading::Reading;

pub(crate) fn read(bytes: &[u8], format: Format, with_objects: bool, reading: &mut Reading) -> Result<Mesh> {
    let mut file = File::open(bytes, format, reading)?;
    if file.document.nodes.is_empty() {
        // A library of meshes, with no scene to place them.
        file.document.nodes = (0..file.document.meshes.len())
            .map(|mesh| Node { mesh: Some(mesh), ..Node::default() })
            .collect();
    }
    if let Some(time) = reading.options.pose {
        animation::tracks(&file)?
            .iter()
            .for_each(|track| track.pose(&mut file.document.nodes[track.node], time));
    }
    let (document, trees) = (&file.document, Trees::of(&file.document, &reading.context.limits)?);
    let is_hidden =
        |&(node, _): &(usize, usize)| trees.placement(&document.nodes[node], node).matrix3 == DMat3::ZERO;
    let (hidden, placed): (Vec<_>, Vec<_>) = placed_meshes(&file, &trees).into_iter().partition(is_hidden);
    check_size(&file, &placed, reading)?;

    let mut reader = Reader::default();
    let mut parts = Vec::new();
    for &(index, mesh) in &placed {
        let node = &document.nodes[index];
        let local = reader
            .mesh(&file, &trees, node, mesh, reading)
            .map_err(|error| error.about(format_args!("mesh {mesh}")))?;
        let (name, matrix) = (document.name_of(index), trees.placement(node, index));
        for instance in
            scene::instances(&file, node).map_err(|error| error.about(format_args!("node {index}")))?
        {
            if local.face_count() > 0 {
                let mut part = local.transformed(&(matrix * instance));
                part.set_part(&name);
                parts.push(part);
            }
        }
    }
    let ignored = &mut reading.ignored;
    ignored.count(hidden.len(), "hidden object");
    ignored.count(
        document.nodes.iter().filter(|node| node.mesh.is_some()).count() - hidden.len() - placed.len(),
        "out-of-scene object",
    );
    if !with_objects && reading.options.pose.is_none() {
        ignored.count(document.animations.len(), "animation");
    }
    ignored.count(document.skins.len(), "skin");
    ignored.count(document.cameras.len(), "camera");
    if !with_objects {
        ignored.count(document.nodes.iter().filter(|node| node.extensions.light.is_some()).count(), "light");
    }
    if document.extensions_used.iter().any(|name| name == "KHR_materials_variants") {
        ignored.add("material variants");
    }
    let objects = if with_objects { objects::objects(&file, &trees)? } else { Vec::new() };
    Ok(Mesh { objects: Arc::new(objects), ..reader.order_materials(Mesh::merge(&parts)) })
}

/// Each node of the scene that has a mesh, and that mesh.
fn placed_meshes(file: &File, trees: &Trees) -> Vec<(usize, usize)> {
    trees.shown.iter().filter_map(|&node| Some((node, file.document.nodes[node].mesh?))).collect()
}

/// Counts the faces, with every instance, before any is read.
fn check_size(file: &File, placed: &[(usize, usize)], reading: &Reading) -> Result<()> {
    let (mut of_mesh, mut total) = (BTreeMap::new(), 0usize);
    for &(node, mesh) in placed {
        if let btree_map::Entry::Vacant(unknown) = of_mesh.entry(mesh) {
            let counts = item(&file.document.meshes, mesh, "mesh")?
                .primitives
                .iter()
                .map(|one| primitive::triangle_count(file, one));
            unknown.insert(counts.collect::<Result<Vec<_>>>()?.into_iter().fold(0, usize::saturating_add));
        }
        total = total.saturating_add(
            scene::instance_count(file, &file.document.nodes[node])?.saturating_mul(of_mesh[&mesh]),
        );
    }
    reading.context.limits.check_faces(total)
}

#[derive(Default)]
struct Reader {
    materials: Materials,
    /// The meshes that look the same on every node.
    meshes: BTreeMap<usize, Mesh>,
}

impl Reader {
    fn mesh(
        &mut self,
        file: &File,
        trees: &Trees,
        node: &Node,
        index: usize,
        reading: &mut Reading,
    ) -> Result<Mesh> {
        let is_plain = node.is_rigid();
        if let Some(known) = self.meshes.get(&index).filter(|_| is_plain) {
            return Ok(known.clone());
        }
        let mut pieces = Vec::new();
        let definition = &file.document.meshes[index];
        let mut shared = HashMap::<(&Attributes, &[Attributes]), Mesh>::new();
        for one in &definition.primitives {
            if primitive::triangle_count(file, one)? == 0 {
                reading.ignored.count(1, "line or point primitive");
                continue;
            }
            if !one.targets.is_empty() {
                reading.ignored.add("morph targets");
            }
            let key = (&one.attributes, &one.targets[..]);
            if let hash_map::Entry::Vacant(unread) = shared.entry(key) {
                let mut vertices = primitive::vertices(file, one, &mut reading.ignored)?;
                pose::morph(file, one, node.weights.as_ref().unwrap_or(&definition.weights), &mut vertices)?;
                if let Some(skin) = node.skin {
                    pose::skin(
                        file,
                        one,
                        item(&file.document.skins, skin, "skin")?,
                        &trees.matrices,
                        &mut vertices,
                    )?;
                }
                unread.insert(vertices);
            }
            let mut mesh = primitive::faces(file, one, &shared[&key])?;
            if let Some(material) = one.material {
                mesh.set_material(self.materials.get(file, material, reading)?);
            }
            pieces.push(mesh);
        }
        let mesh = Mesh::merge(&pieces);
        if is_plain {
            self.meshes.insert(index, mesh.clone());
        }
        Ok(mesh)
    }

    fn order_materials(&self, mut mesh: Mesh) -> Mesh {
        let ordered = self.materials.in_order();
        if let Some(labels) = mesh.labels(names::MATERIAL).cloned() {
            let places: HashMap<_, i32> = ordered.iter().map(Arc::as_ptr).zip(0..).collect();
            let new: Vec<i32> =
                mesh.materials.iter().map(|material| places[&Arc::as_ptr(material)]).collect();
            mesh.assign_materials(|face| new.get(labels[face] as usize).copied());
            mesh.materials = Arc::new(ordered);
        }
        mesh
    }
}
