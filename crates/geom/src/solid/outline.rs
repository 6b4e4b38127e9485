//! Triangulates any closed outline in the plane, even one that has holes or crosses itself.
//!
//! It builds a constrained Delaunay triangulation, and gives each triangle the winding number of the outline around
//! it. If each triangle is taken that many times, their border is exactly the outline. So holes need no sorting out,
//! and a solid that passes through itself still gets closed.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BinaryHeap};

use flinders_job::{Context, Result};
use glam::DVec2;
use rustc_hash::FxHashMap;
use spade::handles::{FixedDirectedEdgeHandle, FixedVertexHandle};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

type Cdt = ConstrainedDelaunayTriangulation<Point2<f64>>;

pub(crate) struct WoundTriangle {
    pub vertices: [usize; 3],
    /// How many times it counts. If this is negative, it counts reversed. It is never 0.
    pub winding: i32,
}

/// Fills an outline. `positions` are distinct and have whole-number coordinates. `segments` has pairs of their
/// indices, each with how often the outline runs from the first to the second.
pub(crate) fn fill_outline(
    positions: impl Iterator<Item = DVec2>,
    segments: &BTreeMap<[usize; 2], i32>,
    context: &Context,
) -> Result<Vec<WoundTriangle>> {
    let points = positions.map(|position| Point2::new(position.x, position.y)).collect();
    // This loader keeps the order of the vertices. It fails only for coordinates that are not numbers.
    let mut cdt = Cdt::bulk_load_cdt(points, Vec::new()).unwrap_or_default();
    for (index, segment) in segments.keys().enumerate() {
        context.check_at(index)?;
        let [from, to] = segment.map(FixedVertexHandle::from_index);
        add_constraint(&mut cdt, from, to);
    }

    let mut triangles = Vec::new();
    // For each directed edge, how much the winding number rises from its right to its left.
    let mut winding_steps = vec![0; cdt.num_directed_edges()];
    for (segment, &count) in segments {
        let [from, to] = segment.map(FixedVertexHandle::from_index);
        let path = match cdt.get_edge_from_neighbors(from, to) {
            Some(edge) => vec![edge.fix()],
            None => {
                context.check()?;
                detour(&cdt, from, to)
            }
        };
        for edge in path {
            let edge = cdt.directed_edge(edge);
            winding_steps[edge.index()] += count;
            winding_steps[edge.rev().index()] -= count;
            if edge.from().fix() != from {
                // A fan of these fills the space between the segment and its detour.
                let corners = [from, edge.to().fix(), edge.from().fix()];
                triangles
                    .push(WoundTriangle { vertices: corners.map(|vertex| vertex.index()), winding: count });
            }
        }
    }

    context.check()?;
    let windings = winding_numbers(&cdt, &winding_steps);
    for face in cdt.inner_faces() {
        let winding = windings[face.index()].unwrap_or(0);
        if winding != 0 {
            let corners = face.vertices().map(|vertex| vertex.fix());
            triangles.push(WoundTriangle { vertices: corners.map(|vertex| vertex.index()), winding });
        }
    }
    Ok(triangles)
}

fn position(cdt: &Cdt, vertex: FixedVertexHandle) -> DVec2 {
    DVec2::from_array(cdt.vertex(vertex).position().into())
}

/// Whether three vertices are in line but for rounding.
fn is_sliver(cdt: &Cdt, corners: [FixedVertexHandle; 3]) -> bool {
    /// Edges that really only touch may cross by this many units.
    const MOST_HEIGHT: f64 = 256.0;
    let [a, b, c] = corners.map(|vertex| position(cdt, vertex));
    (b - a).perp_dot(c - a).abs() <= MOST_HEIGHT * a.distance(b).max(a.distance(c))
}

/// Makes a segment an edge of the triangulation, if it can. An earlier constraint that one of its ends only touches
/// is bent to go through that end.
fn add_constraint(cdt: &mut Cdt, from: FixedVertexHandle, to: FixedVertexHandle) {
    let added_edges = cdt.try_add_constraint(from, to);
    if !added_edges.is_empty() {
        return;
    }
    for end in [from, to] {
        let touched = cdt
            .get_conflicting_edges_between_vertices(from, to)
            .find(|edge| is_sliver(cdt, [edge.from().fix(), edge.to().fix(), end]));
        if let Some(edge) = touched {
            let edge_ends = edge.vertices().map(|vertex| vertex.fix());
            let edge = edge.as_undirected().fix();
            cdt.remove_constraint_edge(edge);
            for edge_end in edge_ends {
                cdt.try_add_constraint(edge_end, end);
            }
        }
    }
    cdt.try_add_constraint(from, to);
}

/// A vertex that the search for a detour has reached. The greatest is expanded first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    is_on_segment: bool,
    /// The negated distance to the goal.
    nearness: i64,
    vertex: FixedVertexHandle,
}

/// A path along the triangulation's edges, for a segment that crosses another or passes through a vertex, and so can't
/// be an edge itself. It is a greedy best-first search, which keeps to the segment's line where it can.
fn detour(cdt: &Cdt, from: FixedVertexHandle, to: FixedVertexHandle) -> Vec<FixedDirectedEdgeHandle> {
    let candidate = |vertex| Candidate {
        is_on_segment: is_sliver(cdt, [from, to, vertex]),
        nearness: -position(cdt, vertex).distance(position(cdt, to)) as i64,
        vertex,
    };
    // The edge by which each vertex was first reached.
    let mut reached_by = FxHashMap::from_iter([(from, None)]);
    let mut frontier = BinaryHeap::from([candidate(from)]);
    while !reached_by.contains_key(&to)
        && let Some(best) = frontier.pop()
    {
        for edge in cdt.vertex(best.vertex).out_edges() {
            let neighbour = edge.to().fix();
            if let Entry::Vacant(entry) = reached_by.entry(neighbour) {
                entry.insert(Some(edge.fix()));
                frontier.push(candidate(neighbour));
            }
        }
    }

    let mut path = Vec::new();
    let mut vertex = to;
    while let Some(&Some(edge)) = reached_by.get(&vertex) {
        path.push(edge);
        vertex = cdt.directed_edge(edge).from().fix();
    }
    path.reverse();
    path
}

/// The winding number of each face, by a flood fill from outside the convex hull.
fn winding_numbers(cdt: &Cdt, winding_steps: &[i32]) -> Vec<Option<i32>> {
    let mut windings = vec![None; cdt.num_all_faces()];
    windings[cdt.outer_face().index()] = Some(0);
    // Each entry is an edge to cross to its left, and the winding number on its right.
    let mut to_cross: Vec<_> = cdt.convex_hull().map(|edge| (edge.rev(), 0)).collect();
    while let Some((edge, winding_on_right)) = to_cross.pop() {
        let face = edge.face().index();
        if windings[face].is_none() {
            let winding = winding_on_right + winding_steps[edge.index()];
            windings[face] = Some(winding);
            to_cross.push((edge.next().rev(), winding));
            to_cross.push((edge.prev().rev(), winding));
        }
    }
    windings
}
