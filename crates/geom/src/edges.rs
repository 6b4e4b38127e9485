//! Edges, built on demand from half-edges. A half-edge has the number of the corner at which it starts.

use flinders_mesh::{Mesh, NONE, Topology, by_chunks, indices_where};

use crate::Groups;

/// The two points of each half-edge.
pub(crate) fn half_edges(topology: &Topology) -> Vec<[u32; 2]> {
    let corners = topology.corners();
    let of_face = |face| topology.range(face).map(move |at| [corners[at], corners[topology.next(face, at)]]);
    by_chunks(topology.face_count(), |faces| faces.flat_map(of_face).collect::<Vec<_>>()).concat()
}

/// The half-edges along each edge. Those from a point to itself belong to none.
pub(crate) fn edges(point_count: usize, count: usize, ends: impl Fn(usize) -> [u32; 2] + Sync) -> Groups {
    let sorted = |half: u32| {
        let [a, b] = ends(half as usize);
        (a.min(b), a.max(b))
    };
    let by_lower = Groups::new(point_count, count, |half| match sorted(half as u32) {
        (lower, higher) if lower == higher => NONE,
        (lower, _) => lower,
    });
    let items = by_chunks(point_count, |points| {
        let mut items = Vec::new();
        for halves in points.map(|point| by_lower.get(point)) {
            let start = items.len();
            items.extend_from_slice(halves);
            items[start..].sort_by_key(|&half| sorted(half).1);
        }
        items
    })
    .concat();
    let mut offsets = indices_where(items.len(), |at| at == 0 || sorted(items[at]) != sorted(items[at - 1]));
    offsets.push(items.len() as u32);
    Groups { offsets, items }
}

/// Whether the half-edges are two that run in opposite directions.
pub(crate) fn is_sound(halves: &[u32], ends: &[[u32; 2]]) -> bool {
    matches!(*halves, [a, b] if ends[a as usize] != ends[b as usize])
}

/// How the faces of a mesh meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EdgeCounts {
    pub all: usize,
    /// With one face.
    pub open: usize,
    /// With more than two.
    pub non_manifold: usize,
    /// With two that run along it in the same direction.
    pub flipped: usize,
}

impl EdgeCounts {
    pub fn of(mesh: &Mesh) -> Self {
        let ends = half_edges(&mesh.topology);
        let edges = edges(mesh.positions.len(), ends.len(), |half| ends[half]);
        let mut counts = Self { all: edges.len(), ..Self::default() };
        for halves in edges.iter() {
            match halves.len() {
                1 => counts.open += 1,
                2 => counts.flipped += usize::from(!is_sound(halves, &ends)),
                _ => counts.non_manifold += 1,
            }
        }
        counts
    }

    /// Whether each edge has two faces, running along it in opposite directions.
    pub fn is_closed(&self) -> bool {
        self.all > 0 && self.open + self.non_manifold + self.flipped == 0
    }
}
