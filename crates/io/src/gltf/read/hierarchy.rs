//! Places the nodes of a document in the world, and the instances of EXT_mesh_gpu_instancing within their nodes.

use flinders_job::{Context, Result, bail};
use glam::{DAffine3, DMat4, DQuat, DVec3, Quat, Vec3};

use super::accessor::Elements;
use super::file::File;
use super::schema::{Document, Node, item};

/// The matrix from a node's axes to its parent's.
pub(super) fn local_matrix(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(matrix));
    }
    let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
    compose(scale, node.rotation.map(DQuat::from_array), node.translation.into())
}

/// A rotation that is missing or zero counts as none.
fn compose(scale: DVec3, rotation: Option<DQuat>, translation: DVec3) -> DAffine3 {
    let rotation = match rotation {
        Some(rotation) if rotation.length() > 0.0 => rotation.normalize(),
        _ => DQuat::IDENTITY,
    };
    DAffine3::from_scale_rotation_translation(scale, rotation, translation)
}

/// The nodes of a document, which have been checked to form trees.
pub(super) struct Hierarchy {
    pub world_matrices: Vec<DAffine3>,
    /// The nodes of the scene that a viewer shows, in depth-first order.
    pub scene_nodes: Vec<usize>,
    /// For each node: whether KHR_node_visibility hides it, or a node above it.
    pub is_hidden: Vec<bool>,
}

impl Hierarchy {
    pub fn of(document: &Document, context: &Context) -> Result<Self> {
        let roots = roots(&document.nodes)?;
        let world_matrices = world_matrices(&document.nodes, &roots, context)?;
        let scene_roots = match document.scene {
            Some(scene) => &item(&document.scenes, scene, "scene")?.nodes,
            None => document.scenes.first().map_or(&roots, |scene| &scene.nodes),
        };
        let scene_nodes = depth_first(&document.nodes, scene_roots)?;
        let mut is_hidden = vec![false; document.nodes.len()];
        for &index in &scene_nodes {
            let node = &document.nodes[index];
            is_hidden[index] |=
                node.extensions.visibility.as_ref().is_some_and(|own| own.visible == Some(false));
            for &child in &node.children {
                is_hidden[child] = is_hidden[index];
            }
        }
        Ok(Self { world_matrices, scene_nodes, is_hidden })
    }

    /// Every node of the document, each after its parent.
    pub fn all_nodes(document: &Document) -> Result<Vec<usize>> {
        depth_first(&document.nodes, &roots(&document.nodes)?)
    }

    /// The matrix that places a node's mesh. A skinned mesh is placed by its joints, and not by its node.
    pub fn mesh_matrix(&self, document: &Document, node: usize) -> DAffine3 {
        if document.nodes[node].skin.is_some() { DAffine3::IDENTITY } else { self.world_matrices[node] }
    }
}

/// The nodes that have no parent. It fails unless each child exists and has only one.
fn roots(nodes: &[Node]) -> Result<Vec<usize>> {
    let mut has_parent = vec![false; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children) {
        item(nodes, child, "node")?;
        if has_parent[child] {
            bail!("node {child} has two parents, or is part of a cycle of nodes");
        }
        has_parent[child] = true;
    }
    Ok((0..nodes.len()).filter(|&node| !has_parent[node]).collect())
}

/// Fails on a cycle, which no root leads to.
fn world_matrices(nodes: &[Node], roots: &[usize], context: &Context) -> Result<Vec<DAffine3>> {
    struct Pending {
        node: usize,
        parent_matrix: DAffine3,
        depth: usize,
    }

    let mut matrices = vec![DAffine3::IDENTITY; nodes.len()];
    let mut is_reached = vec![false; nodes.len()];
    let mut stack: Vec<Pending> =
        roots.iter().map(|&node| Pending { node, parent_matrix: DAffine3::IDENTITY, depth: 1 }).collect();
    while let Some(Pending { node, parent_matrix, depth }) = stack.pop() {
        context.check_at(node)?;
        context.limits.check_nesting(depth)?;
        matrices[node] = parent_matrix * local_matrix(&nodes[node]);
        is_reached[node] = true;
        for &child in &nodes[node].children {
            stack.push(Pending { node: child, parent_matrix: matrices[node], depth: depth + 1 });
        }
    }
    if let Some(node) = is_reached.iter().position(|&is_reached| !is_reached) {
        bail!("node {node} is part of a cycle of nodes");
    }
    Ok(matrices)
}

/// `roots` and their descendants in preorder. A node that a scene lists twice comes only once.
fn depth_first(nodes: &[Node], roots: &[usize]) -> Result<Vec<usize>> {
    let mut order = Vec::new();
    let mut is_listed = vec![false; nodes.len()];
    let mut stack: Vec<usize> = roots.iter().rev().copied().collect();
    while let Some(node) = stack.pop() {
        let children = &item(nodes, node, "node")?.children;
        if !is_listed[node] {
            is_listed[node] = true;
            order.push(node);
            stack.extend(children.iter().rev());
        }
    }
    Ok(order)
}

/// How many times a node shows its mesh.
pub(super) fn instance_count(file: &File, node: &Node) -> Result<usize> {
    let Some(instancing) = &node.extensions.instancing else { return Ok(1) };
    match instancing.attributes.values().next() {
        Some(&accessor) => file.element_count(accessor),
        None => Ok(1),
    }
}

/// The matrix of each of a node's instances, within the node.
pub(super) fn instance_matrices(file: &File, node: &Node) -> Result<Vec<DAffine3>> {
    let Some(instancing) = &node.extensions.instancing else { return Ok(vec![DAffine3::IDENTITY]) };
    let count = instance_count(file, node)?;
    let read = |name: &str, width: usize| match instancing.attributes.get(name) {
        Some(&accessor) => file.finite_floats(accessor, &[width]).map(Some),
        None => Ok(None),
    };
    let scales = read("SCALE", 3)?;
    let rotations = read("ROTATION", 4)?;
    let translations = read("TRANSLATION", 3)?;
    let mut present = [&scales, &rotations, &translations].into_iter().flatten();
    if count > file.size() || present.any(|elements| elements.len() != count) {
        bail!("the attributes of its instances do not agree on their count");
    }

    let vector =
        |elements: &Elements<f32>, instance: usize| Vec3::from_slice(elements.get(instance)).as_dvec3();
    let mut matrices = Vec::with_capacity(count);
    for instance in 0..count {
        file.context.check_at(instance)?;
        let scale = scales.as_ref().map_or(DVec3::ONE, |scales| vector(scales, instance));
        let rotation =
            rotations.as_ref().map(|rotations| Quat::from_slice(rotations.get(instance)).as_dquat());
        let translation =
            translations.as_ref().map_or(DVec3::ZERO, |translations| vector(translations, instance));
        matrices.push(compose(scale, rotation, translation));
    }
    Ok(matrices)
}
