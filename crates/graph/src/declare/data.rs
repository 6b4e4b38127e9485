//! What a cooked node gives.

use std::sync::Arc;

use flinders_job::Key;
use flinders_mesh::{Clip, Mesh};

use crate::place::PerNode;

/// What travels along a wire between nodes.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "there is one for each node, and most are meshes")]
pub enum Data {
    Mesh(Mesh),
    Clip(Arc<dyn Clip>),
}

impl Data {
    pub fn as_mesh(&self) -> Option<&Mesh> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }
}

/// What a node says about its result, by name, such as how many pieces it found.
pub type Facts = serde_json::Map<String, serde_json::Value>;

/// The result of a node.
#[derive(Clone)]
pub(crate) struct NodeResult {
    pub data: Data,
    /// A digest of all that `data` was made from, so it stands for the content.
    pub key: Key,
}

/// The results of the nodes that have been cooked so far.
pub(crate) type Results = PerNode<Option<NodeResult>>;
