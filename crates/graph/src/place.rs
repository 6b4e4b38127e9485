//! How nodes and rules are referred to: by their position in the graph's file.

use std::ops::{Index, IndexMut};

/// The position of a node among the file's `[[node]]` tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NodeIndex(pub usize);

/// A table of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    /// The keys before the first node.
    Top,
    Node(NodeIndex),
    /// `rule` counts the `[[node.rule]]` tables of that one node.
    Rule {
        node: NodeIndex,
        rule: usize,
    },
}

impl Place {
    pub fn is_rule(self) -> bool {
        matches!(self, Self::Rule { .. })
    }
}

/// One value for each node of a graph, in the order of the file.
#[derive(Clone)]
pub(crate) struct PerNode<T>(Vec<T>);

impl<T> PerNode<T> {
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub fn iter(&self) -> impl Iterator<Item = (NodeIndex, &T)> {
        self.values().enumerate().map(|(index, value)| (NodeIndex(index), value))
    }

    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> PerNode<U> {
        PerNode(self.values().map(convert).collect())
    }
}

impl<T> From<Vec<T>> for PerNode<T> {
    fn from(values: Vec<T>) -> Self {
        Self(values)
    }
}

impl<T> Index<NodeIndex> for PerNode<T> {
    type Output = T;

    fn index(&self, NodeIndex(index): NodeIndex) -> &T {
        &self.0[index]
    }
}

impl<T> IndexMut<NodeIndex> for PerNode<T> {
    fn index_mut(&mut self, NodeIndex(index): NodeIndex) -> &mut T {
        &mut self.0[index]
    }
}
