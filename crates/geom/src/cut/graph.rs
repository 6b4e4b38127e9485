//! The adjacency graph on which patches grow. Its nodes are a surface's points, triangles or polygons.

use flinders_job::{Context, Result};
use glam::DVec3;

use super::surface::Surface;
use crate::cancel::{try_indices_where, try_sort_by, try_tabulate, try_to_vec};
use crate::groups::Groups;

/// Each list has an entry for each node.
pub(super) struct Graph {
    pub positions: Vec<DVec3>,
    pub areas: Vec<f64>,
    /// The shell of the base in which each node lies.
    pub shells: Vec<u32>,
    pub neighbours: Groups,
}

/// A directed edge of the graph. One from `NONE` is left out.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub from: u32,
    pub to: u32,
}

impl Graph {
    /// The points of a surface, each with a third of the area around it. `shell_of` gives the shell of a triangle.
    pub fn of_points(surface: &Surface, shell_of: impl Fn(usize) -> u32, context: &Context) -> Result<Self> {
        let point_count = surface.positions.len();
        let thirds =
            try_tabulate(surface.len(), context, |triangle| surface.area_vector(triangle).length() / 3.0)?;
        let mut areas = vec![0.0; point_count];
        let mut shells = vec![0; point_count];
        for (triangle, third) in thirds.into_iter().enumerate() {
            context.check_at(triangle)?;
            for point in surface.triangles[triangle] {
                areas[point as usize] += third;
                shells[point as usize] = shell_of(triangle);
            }
        }

        // Each half-edge is a link. One on a border has no twin to lead back along it, so it is added again in reverse.
        let half_count = surface.twins.len();
        let borders = try_indices_where(half_count, context, |half| surface.twin(half).is_none())?;
        let link = |index: usize| {
            if index < half_count {
                let [from, to] = surface.ends(index);
                Link { from, to }
            } else {
                let [to, from] = surface.ends(borders[index - half_count] as usize);
                Link { from, to }
            }
        };
        let neighbours = adjacency(point_count, half_count + borders.len(), link, context)?;
        Ok(Self { positions: try_to_vec(&surface.positions, context)?, areas, shells, neighbours })
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    #[inline]
    pub fn position(&self, node: u32) -> DVec3 {
        self.positions[node as usize]
    }

    #[inline]
    pub fn area(&self, node: u32) -> f64 {
        self.areas[node as usize]
    }
}

/// For each node, the nodes to which its links lead, in the order of the links.
pub(super) fn adjacency(
    node_count: usize,
    link_count: usize,
    link: impl Fn(usize) -> Link + Sync + Send,
    context: &Context,
) -> Result<Groups> {
    let Groups { offsets, items: links } =
        Groups::try_new(node_count, link_count, context, |index| link(index).from)?;
    let items = try_tabulate(links.len(), context, |index| link(links[index] as usize).to)?;
    Ok(Groups { offsets, items })
}

/// A node with the key that it is sorted by. The node breaks ties, so there is only one sorted order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct KeyedNode {
    pub key: u64,
    pub node: u32,
}

/// `keyed(i)` for each `i` below `count`, sorted.
pub(super) fn sorted_nodes(
    count: usize,
    context: &Context,
    keyed: impl Fn(usize) -> KeyedNode + Sync + Send,
) -> Result<Vec<KeyedNode>> {
    let mut nodes = try_tabulate(count, context, keyed)?;
    try_sort_by(&mut nodes, context, &KeyedNode::cmp)?;
    Ok(nodes)
}
