//! Places the nodes of a document.

use flinders_job::{Limits, Result, bail};
use glam::{DAffine3, DMat4, DQuat, DVec3, Quat, Vec3};

use super::container::File;
use super::schema::{Document, Node, item};

pub(super) fn local_matrix(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => compose(
            node.scale.map_or(DVec3::ONE, DVec3::from),
            node.rotation.map(DQuat::from_array),
            node.translation.into(),
        ),
    }
}

fn compose(scale: DVec3, rotation: Option<DQuat>, translation: DVec3) -> DAffine3 {
    let rotation =
        rotation.filter(|rotation| rotation.length() > 0.0).map_or(DQuat::IDENTITY, DQuat::normalize);
    DAffine3::from_scale_rotation_translation(scale, rotation, translation)
}

/// The nodes of a document as trees.
pub(super) struct Trees {
    /// The world matrix of each node.
    pub matrices: Vec<DAffine3>,
    /// The nodes of the scene that a viewer shows, in depth-first order.
    pub shown: Vec<usize>,
}

impl Trees {
    /// The matrix for the mesh of `node`, which has this `index`. A skin's joints place its mesh; its node does not.
    pub fn placement(&self, node: &Node, index: usize) -> DAffine3 {
        if node.skin.is_some() { DAffine3::IDENTITY } else { self.matrices[index] }
    }

    /// Fails on a cycle of nodes.
    pub fn of(document: &Document, limits: &Limits) -> Result<Self> {
        let nodes = &document.nodes;
        let mut has_parent = vec![false; nodes.len()];
        for &child in nodes.iter().flat_map(|node| &node.children) {
            item(nodes, child, "node")?;
            if std::mem::replace(&mut has_parent[child], true) {
                bail!("node {child} has two parents, or is part of a cycle of nodes");
            }
        }
        let roots: Vec<usize> = (0..nodes.len()).filter(|&node| !has_parent[node]).collect();
        let (mut matrices, mut reached) = (vec![DAffine3::IDENTITY; nodes.len()], vec![false; nodes.len()]);
        let mut stack: Vec<_> = roots.iter().map(|&root| (root, DAffine3::IDENTITY, 1)).collect();
        while let Some((node, parent, depth)) = stack.pop() {
            limits.check_nesting(depth)?;
            (matrices[node], reached[node]) = (parent * local_matrix(&nodes[node]), true);
            stack.extend(nodes[node].children.iter().map(|&child| (child, matrices[node], depth + 1)));
        }
        if let Some(node) = reached.iter().position(|reached| !reached) {
            bail!("node {node} is part of a cycle of nodes");
        }
        let scene = document.scene.or((!document.scenes.is_empty()).then_some(0));
        let mut stack = scene
            .map(|scene| item(&document.scenes, scene, "scene"))
            .transpose()?
            .map_or(roots, |scene| scene.nodes.clone());
        stack.reverse();
        let mut shown = Vec::new();
        while let Some(node) = stack.pop() {
            let children = &item(nodes, node, "node")?.children;
            if std::mem::take(&mut reached[node]) {
                shown.push(node);
                stack.extend(children.iter().rev());
            }
        }
        Ok(Self { matrices, shown })
    }
}

/// How many times a node shows its mesh.
pub(super) fn instance_count(file: &File, node: &Node) -> Result<usize> {
    let accessor =
        node.extensions.instancing.as_ref().and_then(|instancing| instancing.attributes.values().next());
    accessor.map_or(Ok(1), |&accessor| file.count(accessor))
}

/// The matrix of each of a node's instances, within the node.
pub(super) fn instances(file: &File, node: &Node) -> Result<Vec<DAffine3>> {
    let Some(instancing) = &node.extensions.instancing else { return Ok(vec![DAffine3::IDENTITY]) };
    let count = instance_count(file, node)?;
    let read = |name: &str, width: usize| {
        instancing.attributes.get(name).map(|&at| file.finite_floats(at, &[width])).transpose()
    };
    let (scales, rotations, translations) =
        (read("SCALE", 3)?, read("ROTATION", 4)?, read("TRANSLATION", 3)?);
    if count > file.size()
        || [&scales, &rotations, &translations].into_iter().flatten().any(|numbers| numbers.len() != count)
    {
        bail!("the attributes of its instances do not agree on their count");
    }
    let instance = |at: usize| {
        let [scale, translation] = [&scales, &translations]
            .map(|all| all.as_ref().map(|all| Vec3::from_slice(all.row(at)).as_dvec3()));
        let rotation = rotations.as_ref().map(|all| Quat::from_slice(all.row(at)).as_dquat());
        compose(scale.unwrap_or(DVec3::ONE), rotation, translation.unwrap_or_default())
    };
    Ok((0..count).map(instance).collect())
}
