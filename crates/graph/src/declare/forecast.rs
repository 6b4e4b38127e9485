//! How a kind declares the least that it will make, so that a job over the limits is refused before it is cooked.
//!
//! Every number here is a lower bound, and what is unknown is 0. A forecast makes only those checks against the
//! limits that the real work is certain to make with numbers at least as large. So it never refuses a job that would
//! have run.

use flinders_job::{Limits, Result};
use flinders_mesh::Mesh;

use super::params::Params;
use crate::place::PerNode;

/// The function that says what a kind will make at least. It fails if that is over a limit.
#[derive(Clone, Copy)]
pub enum Forecast {
    /// For a node that gives a mesh.
    Node(fn(&NodeOutlook) -> Result<MeshSize>),
    /// For a rule. It is asked only if the rule is on throughout.
    Rule(fn(&RuleOutlook) -> Result<Births>),
}

/// The least size of a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MeshSize {
    pub faces: usize,
    /// A face of n corners counts as n − 2 triangles.
    pub triangles: usize,
    /// For an animation: its particles that have a shape.
    pub actors: usize,
}

impl MeshSize {
    pub(crate) fn of(mesh: &Mesh) -> Self {
        Self { faces: mesh.face_count(), triangles: mesh.topology.triangle_count(), actors: 0 }
    }

    pub fn of_triangles(count: usize) -> Self {
        Self { faces: count, triangles: count, actors: 0 }
    }

    pub fn of_quads(count: usize) -> Self {
        Self { faces: count, triangles: count.saturating_mul(2), actors: 0 }
    }

    /// The size of both meshes together.
    pub fn plus(self, other: Self) -> Self {
        Self {
            faces: self.faces.saturating_add(other.faces),
            triangles: self.triangles.saturating_add(other.triangles),
            actors: self.actors.saturating_add(other.actors),
        }
    }

    pub fn corners(self) -> usize {
        self.triangles.saturating_add(self.faces.saturating_mul(2))
    }
}

/// What is known of a node before it is cooked.
pub struct NodeOutlook<'a> {
    pub params: &'a Params,
    pub limits: &'a Limits,
    pub(crate) sizes: &'a PerNode<MeshSize>,
}

impl NodeOutlook<'_> {
    /// The least size of all the meshes that are wired to `key`, taken together.
    pub fn input(&self, key: &str) -> MeshSize {
        let sizes = self.params.get(key).wires().iter().map(|&node| self.sizes[node]);
        sizes.fold(MeshSize::default(), MeshSize::plus)
    }
}

/// What is known of a rule before its simulation is played.
pub struct RuleOutlook<'a> {
    pub params: &'a Params,
    /// Those of the simulation's node.
    pub simulation_params: &'a Params,
    pub limits: &'a Limits,
    /// The time of the last frame, in seconds.
    pub end_time: f64,
    /// The least number of particles that the rules before it make in the first tick.
    pub earlier_particles: usize,
    /// The least number of particles that it runs on in the first tick.
    pub sources: usize,
    /// The least number of those that were not made from another particle.
    pub parentless_sources: usize,
}

/// The least number of particles that a rule makes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Births {
    pub in_first_tick: usize,
    /// By the last frame, the first tick included.
    pub in_all: usize,
    /// They have a shape, and so are exported.
    pub have_shapes: bool,
    /// It may kill its sources or move them to another group, so later rules can't count on them.
    pub may_remove_sources: bool,
}
