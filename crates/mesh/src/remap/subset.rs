//! The remaps that only choose, order and turn faces.

use super::{Origins, Remap};
use crate::{Attribute, Mesh, NONE, Topology, indices_where, tabulate};

impl Mesh {
    /// The given faces, in the given order, and the points that they use, in their old order. The cost is in
    /// proportion to the faces taken, so taking every piece in turn is no dearer than taking all.
    pub fn subset(&self, faces: Vec<u32>) -> Mesh {
        let old = &self.topology;
        let corners: Vec<u32> = match old.is_triangles() {
            true => tabulate(3 * faces.len(), |corner| 3 * faces[corner / 3] + corner as u32 % 3),
            false => {
                faces.iter().flat_map(|&face| old.range(face as usize)).map(|corner| corner as u32).collect()
            }
        };
        let old_points = tabulate(corners.len(), |corner| old.corners()[corners[corner] as usize]);
        let (points, new_points) = renumber(&old_points, self.positions.len());
        let sizes = faces.iter().map(|&face| old.range(face as usize).len() as u32);
        let mut mesh = Remap {
            topology: Topology::polygons(sizes, new_points),
            positions: tabulate(points.len(), |point| self.positions[points[point] as usize]),
            points: Origins::Gathered(points),
            corners: Origins::Gathered(corners),
            faces: Some(faces),
            ..Remap::default()
        }
        .apply(self);
        mesh.attributes = mesh.attributes.iter().map(Attribute::compact).collect();
        mesh
    }

    /// The faces for which `keep` holds.
    pub fn filter(&self, keep: impl Fn(usize) -> bool + Sync + Send) -> Mesh {
        self.subset(indices_where(self.face_count(), keep))
    }

    /// The mesh without the points that no face uses.
    pub fn without_loose_points(&self) -> Mesh {
        let mut used = vec![false; self.positions.len()];
        self.topology.corners().iter().for_each(|&point| used[point as usize] = true);
        if used.contains(&false) { self.filter(|_| true) } else { self.clone() }
    }

    /// Other faces on the same points: each has so many of the old `corners`, and comes from one of the old `faces`.
    pub fn regrouped(&self, sizes: &[u32], corners: Vec<u32>, faces: Vec<u32>) -> Mesh {
        let points = tabulate(corners.len(), |at| self.topology.corners()[corners[at] as usize]);
        let (topology, positions) =
            (Topology::polygons(sizes.iter().copied(), points), self.positions.to_vec());
        Remap {
            topology,
            positions,
            corners: Origins::Gathered(corners),
            faces: Some(faces),
            ..Remap::default()
        }
        .apply(self)
    }

    /// The mesh with the chosen faces wound the other way, each from the same first corner. No value changes.
    pub(crate) fn rewound(&self, chosen: impl Fn(usize) -> bool) -> Mesh {
        let mut corners: Vec<u32> = (0..self.topology.corners().len() as u32).collect();
        for range in (0..self.face_count()).filter(|&face| chosen(face)).map(|face| self.topology.range(face))
        {
            corners[range.start + 1..range.end].reverse();
        }
        let points = tabulate(corners.len(), |corner| self.topology.corners()[corners[corner] as usize]);
        let (topology, positions) = (self.topology.with_corners(points), self.positions.to_vec());
        Remap { topology, positions, corners: Origins::Gathered(corners), ..Remap::default() }.apply(self)
    }
}

/// The distinct values of `used` in ascending order, and `used` as indices into those.
fn renumber(used: &[u32], limit: usize) -> (Vec<u32>, Vec<u32>) {
    if used.len() * 8 < limit {
        let mut distinct = used.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let ranks = tabulate(used.len(), |i| distinct.partition_point(|&value| value < used[i]) as u32);
        return (distinct, ranks);
    }
    let mut rank = vec![NONE; limit];
    used.iter().for_each(|&value| rank[value as usize] = 0);
    let distinct = indices_where(limit, |value| rank[value] == 0);
    distinct.iter().zip(0..).for_each(|(&value, index)| rank[value as usize] = index);
    (distinct, tabulate(used.len(), |i| rank[used[i] as usize]))
}
