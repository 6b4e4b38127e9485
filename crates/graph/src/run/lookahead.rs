//! Finds the nodes that are certain to pass a limit, before they or their inputs are cooked.
//!
//! It propagates lower bounds on the sizes of meshes along the wires, by the forecasts that the kinds declare. Some
//! sizes, such as that of a file's model, are known only once the node is cooked. The real size then replaces the bound,
//! and a worklist carries the change downstream as far as it makes a difference.

use std::collections::BTreeMap;

use flinders_job::{Error, Limits, Result};

use super::node::GivenMeshes;
use super::particle_forecast::check_particles;
use crate::declare::data::NodeResult;
use crate::declare::forecast::{Forecast, MeshSize, NodeOutlook};
use crate::declare::registry::Registry;
use crate::place::{NodeIndex, PerNode};
use crate::plan::Plan;

/// A node that would pass a limit, and the error that it would give.
pub(super) struct Refusal {
    pub node: NodeIndex,
    pub error: Error,
}

pub(super) struct Lookahead<'a> {
    plan: &'a Plan,
    kinds: &'a Registry,
    given: &'a GivenMeshes,
    limits: &'a Limits,
    /// The nodes that will be cooked and are wired to each node.
    consumers: PerNode<Vec<NodeIndex>>,
    sizes: PerNode<MeshSize>,
    is_refused: PerNode<bool>,
    /// The nodes whose forecasts are out of date, by their turns, so that each comes after its inputs.
    worklist: BTreeMap<usize, NodeIndex>,
}

impl<'a> Lookahead<'a> {
    /// Looks ahead over the `needed` nodes of `plan`.
    pub fn new(
        plan: &'a Plan,
        needed: &[NodeIndex],
        kinds: &'a Registry,
        given: &'a GivenMeshes,
        limits: &'a Limits,
    ) -> Self {
        let mut consumers = plan.nodes.map(|_| Vec::new());
        for &index in needed {
            for input in plan.nodes[index].inputs() {
                consumers[input].push(index);
            }
        }
        Self {
            plan,
            kinds,
            given,
            limits,
            consumers,
            sizes: plan.nodes.map(|_| MeshSize::default()),
            is_refused: plan.nodes.map(|_| false),
            worklist: needed.iter().map(|&index| (plan.nodes[index].turn, index)).collect(),
        }
    }

    pub fn consumers(&self, node: NodeIndex) -> &[NodeIndex] {
        &self.consumers[node]
    }

    pub fn is_refused(&self, node: NodeIndex) -> bool {
        self.is_refused[node]
    }

    /// Replaces the bound for a node that has been cooked with the real size of its result.
    pub fn record(&mut self, node: NodeIndex, result: Option<&NodeResult>) {
        if let Some(mesh) = result.and_then(|result| result.data.as_mesh()) {
            self.set_size(node, MeshSize::of(mesh));
        }
    }

    /// The next node that is certain to pass a limit, by all that is known so far. Each is returned once.
    pub fn next_refusal(&mut self) -> Option<Refusal> {
        while let Some((_, node)) = self.worklist.pop_first() {
            if self.is_refused[node] {
                continue;
            }
            match self.forecast(node) {
                Ok(size) => self.set_size(node, size),
                Err(error) => {
                    self.is_refused[node] = true;
                    // It will give nothing, so it must not bring an error on the nodes after it too.
                    self.set_size(node, MeshSize::default());
                    return Some(Refusal { node, error });
                }
            }
        }
        None
    }

    fn set_size(&mut self, node: NodeIndex, size: MeshSize) {
        if self.sizes[node] == size {
            return;
        }
        self.sizes[node] = size;
        for &consumer in &self.consumers[node] {
            self.worklist.insert(self.plan.nodes[consumer].turn, consumer);
        }
    }

    /// The least size of the node's result, by the bounds that its inputs have at present.
    fn forecast(&self, index: NodeIndex) -> Result<MeshSize> {
        let node = &self.plan.nodes[index];
        if let Some((mesh, _key)) = self.given.get(&node.id) {
            return Ok(MeshSize::of(mesh));
        }
        if self.plan.is_faulty(node) {
            return Ok(MeshSize::default());
        }
        if node.is_bypassed {
            return Ok(node.params.wires().next().map(|input| self.sizes[input]).unwrap_or_default());
        }
        if node.kind.holds_rules() {
            let actors = check_particles(node, self.kinds, self.plan.timeline, self.limits)?;
            return Ok(MeshSize {
                actors: if self.plan.timeline.still { 0 } else { actors },
                ..MeshSize::default()
            });
        }
        let Some(Forecast::Node(forecast)) = self.kinds.forecast(node.kind) else {
            return Ok(MeshSize::default());
        };
        forecast(&NodeOutlook { params: &node.params, limits: self.limits, sizes: &self.sizes })
    }
}
