//! A glTF document as it is being written: JSON text for each top-level array, and the binary data.

use std::collections::BTreeSet;
use std::fmt::{self, Arguments, Display};

use super::buffer::Buffer;
use super::json::{JsonArray, LongArray};
use crate::ExportOptions;

/// An index into a document's nodes.
#[derive(Clone, Copy, serde::Serialize)]
pub(super) struct NodeId(pub usize);

/// An index into a document's meshes.
#[derive(Clone, Copy)]
pub(super) struct MeshId(pub usize);

impl MeshId {
    /// The mesh that was added `count` after this one.
    pub fn offset(self, count: usize) -> Self {
        Self(self.0 + count)
    }
}

impl Display for NodeId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl Display for MeshId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Default)]
pub(super) struct Document {
    pub nodes: LongArray,
    /// The nodes of the only scene.
    pub roots: JsonArray,
    pub meshes: LongArray,
    pub materials: JsonArray,
    pub textures: JsonArray,
    pub samplers: JsonArray,
    pub images: JsonArray,
    pub animations: JsonArray,
    pub skins: JsonArray,
    pub extensions_used: BTreeSet<String>,
    pub extensions_required: BTreeSet<String>,
    pub buffer: Buffer,
}

impl Document {
    pub fn new(options: &ExportOptions) -> Self {
        Self { buffer: Buffer { is_compressed: options.compress, ..Buffer::default() }, ..Self::default() }
    }

    pub fn add_node(&mut self, json: Arguments) -> NodeId {
        NodeId(self.nodes.push(json))
    }

    pub fn add_root(&mut self, node: NodeId) {
        self.roots.push(format_args!("{node}"));
    }
}

pub(super) fn children_member(children: &[NodeId]) -> String {
    if children.is_empty() {
        return String::new();
    }
    format!(r#","children":{}"#, serde_json::json!(children))
}
