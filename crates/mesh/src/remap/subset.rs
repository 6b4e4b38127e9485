//! The remaps that only choose, reorder or reverse faces.

use super::apply::Remap;
use super::origins::Origins;
use crate::attribute::Attribute;
use crate::mesh::Mesh;
use crate::parallel::{indices_where, tabulate};
use crate::topology::{NONE, Topology};

impl Mesh {
    /// The given faces, in the given order, and the points that they use, in their old order. The cost is in
    /// proportion to the faces taken, so taking every piece in turn is no dearer than taking all.
    pub fn subset(&self, faces: Vec<u32>) -> Mesh {
        let old = &self.topology;
        let corners: Vec<u32> = if old.is_triangles() {
            tabulate(3 * faces.len(), |corner| 3 * faces[corner / 3] + corner as u32 % 3)
        } else {
            faces.iter().flat_map(|&face| old.range(face as usize)).map(|corner| corner as u32).collect()
        };
        let points = UsedPoints::new(&self.points_of(&corners), self.positions.len());
        let sizes = faces.iter().map(|&face| old.range(face as usize).len() as u32);
        let remap = Remap {
            topology: Topology::polygons(sizes, points.of_corners),
            positions: tabulate(points.old.len(), |point| self.positions[points.old[point] as usize]),
            points: Origins::Gathered(points.old),
            corners: Origins::Gathered(corners),
            faces: Some(faces),
            ..Remap::default()
        };
        let mut mesh = remap.apply(self);
        // This drops the rows of each table that no corner uses any more.
        mesh.attributes = mesh.attributes.iter().map(Attribute::compact).collect();
        mesh
    }

    /// The faces for which `keep` holds.
    pub fn filter(&self, keep: impl Fn(usize) -> bool + Sync + Send) -> Mesh {
        self.subset(indices_where(self.face_count(), keep))
    }

    /// The mesh without the points that no face uses.
    pub fn without_loose_points(&self) -> Mesh {
        let mut is_used = vec![false; self.positions.len()];
        for &point in self.topology.corners().iter() {
            is_used[point as usize] = true;
        }
        // A subset has only the points of its faces.
        if is_used.contains(&false) { self.filter(|_| true) } else { self.clone() }
    }

    /// Other faces on the same points. New face `i` has the next `sizes[i]` of the old `corners`, and comes from the
    /// old face `faces[i]`.
    pub fn regrouped(&self, sizes: &[u32], corners: Vec<u32>, faces: Vec<u32>) -> Mesh {
        let remap = Remap {
            topology: Topology::polygons(sizes.iter().copied(), self.points_of(&corners)),
            positions: self.positions.to_vec(),
            corners: Origins::Gathered(corners),
            faces: Some(faces),
            ..Remap::default()
        };
        remap.apply(self)
    }

    /// The mesh with the chosen faces wound the other way, each from the same first corner. Normals are not flipped.
    pub fn with_winding_reversed(&self, is_chosen: impl Fn(usize) -> bool) -> Mesh {
        let mut corners: Vec<u32> = (0..self.topology.corners().len() as u32).collect();
        for face in 0..self.face_count() {
            if is_chosen(face) {
                let range = self.topology.range(face);
                corners[range.start + 1..range.end].reverse();
            }
        }
        let remap = Remap {
            topology: self.topology.with_corners(self.points_of(&corners)),
            positions: self.positions.to_vec(),
            corners: Origins::Gathered(corners),
            ..Remap::default()
        };
        remap.apply(self)
    }

    fn points_of(&self, corners: &[u32]) -> Vec<u32> {
        let points = self.topology.corners();
        tabulate(corners.len(), |index| points[corners[index] as usize])
    }
}

/// The points that some corners use, numbered anew in their old order.
struct UsedPoints {
    /// The old index of each.
    old: Vec<u32>,
    /// The new point of each corner.
    of_corners: Vec<u32>,
}

impl UsedPoints {
    /// `corner_points` holds each corner's point among the `point_count` old ones.
    fn new(corner_points: &[u32], point_count: usize) -> Self {
        // For a small part of a mesh, sorting is cheaper than a table over all its points.
        if corner_points.len() * 8 < point_count {
            Self::by_sorting(corner_points)
        } else {
            Self::by_table(corner_points, point_count)
        }
    }

    fn by_sorting(corner_points: &[u32]) -> Self {
        let mut old = corner_points.to_vec();
        old.sort_unstable();
        old.dedup();
        let rank = |point: u32| old.partition_point(|&other| other < point) as u32;
        let of_corners = tabulate(corner_points.len(), |corner| rank(corner_points[corner]));
        Self { old, of_corners }
    }

    fn by_table(corner_points: &[u32], point_count: usize) -> Self {
        let mut new_of_old = vec![NONE; point_count];
        for &point in corner_points {
            new_of_old[point as usize] = 0;
        }
        let old = indices_where(point_count, |point| new_of_old[point] != NONE);
        for (new, &point) in old.iter().enumerate() {
            new_of_old[point as usize] = new as u32;
        }
        let of_corners = tabulate(corner_points.len(), |corner| new_of_old[corner_points[corner] as usize]);
        Self { old, of_corners }
    }
}
