//! Edges, built on demand by sorting half-edges by their two points.
//!
//! A half-edge is one face's side of an edge. It has the number of the corner at which it starts.

use flinders_mesh::{Mesh, NONE, Topology};

use crate::cancel::{Cancel, Never, try_concat_chunks, try_indices_where};
use crate::groups::Groups;

/// The point at which each half-edge starts, and the one at which it ends.
pub(crate) fn half_edges<C: Cancel>(topology: &Topology, cancel: &C) -> Result<Vec<[u32; 2]>, C::Error> {
    let points = topology.corners();
    try_concat_chunks(topology.face_count(), cancel, |faces| {
        let mut ends = Vec::with_capacity(topology.start(faces.end) - topology.start(faces.start));
        for face in faces {
            for corner in topology.range(face) {
                ends.push([points[corner], points[topology.next(face, corner)]]);
            }
        }
        ends
    })
}

/// The two points of an edge, whichever way a half-edge runs along it.
#[derive(PartialEq)]
struct EdgeKey {
    lower: u32,
    higher: u32,
}

/// The half-edges along each edge, given the `ends` of each of `count` half-edges. The edges are ordered by their
/// lower point and then by their higher. A half-edge from a point to itself belongs to no edge.
pub(crate) fn edges<C: Cancel>(
    point_count: usize,
    count: usize,
    cancel: &C,
    ends: impl Fn(usize) -> [u32; 2] + Sync,
) -> Result<Groups, C::Error> {
    let key = |half: u32| {
        let [from, to] = ends(half as usize);
        EdgeKey { lower: from.min(to), higher: from.max(to) }
    };
    let by_lower_point = Groups::try_new(point_count, count, cancel, |half| {
        let EdgeKey { lower, higher } = key(half as u32);
        if lower == higher { NONE } else { lower }
    })?;
    let items = try_concat_chunks(point_count, cancel, |points| {
        let mut halves = Vec::new();
        for point in points {
            let start = halves.len();
            halves.extend_from_slice(by_lower_point.get(point));
            halves[start..].sort_by_key(|&half| key(half).higher);
        }
        halves
    })?;
    let starts_an_edge = |index: usize| index == 0 || key(items[index]) != key(items[index - 1]);
    let mut offsets = try_indices_where(items.len(), cancel, starts_an_edge)?;
    offsets.push(items.len() as u32);
    Ok(Groups { offsets, items })
}

/// Whether an edge is manifold and consistently wound: it has two half-edges, which run in opposite directions.
pub(crate) fn is_sound(halves: &[u32], ends: &[[u32; 2]]) -> bool {
    matches!(*halves, [a, b] if ends[a as usize] != ends[b as usize])
}

/// How the faces of a mesh meet, as numbers of edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EdgeCounts {
    pub all: usize,
    /// Edges with one face.
    pub open: usize,
    /// Edges with more than two faces.
    pub non_manifold: usize,
    /// Edges with two faces that run along them in the same direction.
    pub flipped: usize,
}

impl EdgeCounts {
    pub fn of(mesh: &Mesh) -> Self {
        let Ok(counts) = Self::try_of(mesh, &Never);
        counts
    }

    /// [`of`](Self::of), which can be cancelled.
    pub fn try_of<C: Cancel>(mesh: &Mesh, cancel: &C) -> Result<Self, C::Error> {
        let ends = half_edges(&mesh.topology, cancel)?;
        let edges = edges(mesh.positions.len(), ends.len(), cancel, |half| ends[half])?;
        let mut counts = Self { all: edges.len(), ..Self::default() };
        for (edge, halves) in edges.iter().enumerate() {
            cancel.check_at(edge)?;
            match halves.len() {
                1 => counts.open += 1,
                2 => counts.flipped += usize::from(!is_sound(halves, &ends)),
                _ => counts.non_manifold += 1,
            }
        }
        Ok(counts)
    }

    /// Whether each edge has two faces, running along it in opposite directions.
    pub fn is_closed(&self) -> bool {
        self.all > 0 && self.open + self.non_manifold + self.flipped == 0
    }
}
