//! Pairs triangles into quads, by a greedy matching that takes the most rectangular quads first.
//!
//! A quad starts at an end of the edge that it replaces. Triangulation splits it there again, so the shape does not
//! change.

use flinders_job::{Context, Result};
use flinders_mesh::Mesh;
use flinders_value::Angle;
use glam::DVec3;

use crate::cancel::{try_concat_chunks, try_repeat, try_sort_by};
use crate::edges::{edges, half_edges, is_sound};
use crate::normals::angle;

/// Joins pairs of triangles that bend by less than `limit` into convex quads. No quad spans a seam in any attribute, or
/// the border of a selection.
pub fn auto_edge(mesh: &Mesh, limit: Angle, context: &Context) -> Result<Mesh> {
    /// Lets triangles that are coplanar but for rounding pass a limit of 0.
    const COSINE_TOLERANCE: f64 = 1e-12;

    let faces = Faces {
        mesh,
        face_of_corner: mesh.topology.corner_faces(),
        least_cosine: limit.cos() - COSINE_TOLERANCE,
    };
    let mut diagonals = try_repeat(None, mesh.face_count(), context)?;
    for (index, Candidate { diagonal, .. }) in faces.candidates(context)?.into_iter().enumerate() {
        context.check_at(index)?;
        let [first, second] = diagonal.halves().map(|half| faces.face(half));
        if diagonals[first].is_none() && diagonals[second].is_none() {
            diagonals[first] = Some(diagonal);
            diagonals[second] = Some(diagonal);
        }
    }

    let mut old_faces = Vec::new();
    let mut sizes = Vec::new();
    let mut corners = Vec::new();
    for (face, diagonal) in diagonals.into_iter().enumerate() {
        context.check_at(face)?;
        let start = corners.len();
        match diagonal {
            None => corners.extend(mesh.topology.range(face).map(|corner| corner as u32)),
            Some(diagonal) if faces.face(diagonal.half as usize) == face => {
                corners.extend(faces.quad(diagonal).map(|corner| corner as u32));
            }
            // The quad takes the place of its other triangle.
            Some(_) => continue,
        }
        old_faces.push(face as u32);
        sizes.push((corners.len() - start) as u32);
    }
    Ok(mesh.regrouped(&sizes, corners, old_faces))
}

/// The edge between two triangles, as its two half-edges.
#[derive(Clone, Copy)]
struct Diagonal {
    half: u32,
    twin: u32,
}

impl Diagonal {
    fn halves(self) -> [usize; 2] {
        [self.half as usize, self.twin as usize]
    }
}

/// Two triangles that would make a quad.
#[derive(Clone, Copy)]
struct Candidate {
    /// By how many degrees the quad's corners differ from right angles, in all.
    skew: f64,
    /// The number of the diagonal among all edges, which breaks ties.
    edge: u32,
    diagonal: Diagonal,
}

struct Faces<'a> {
    mesh: &'a Mesh,
    face_of_corner: Vec<u32>,
    /// The cosine of the sharpest bend inside a quad.
    least_cosine: f64,
}

impl Faces<'_> {
    fn face(&self, corner: usize) -> usize {
        self.face_of_corner[corner] as usize
    }

    fn next(&self, corner: usize) -> usize {
        self.mesh.topology.next(self.face(corner), corner)
    }

    /// The corners of the quad around a diagonal.
    fn quad(&self, diagonal: Diagonal) -> [usize; 4] {
        let [half, twin] = diagonal.halves();
        [self.next(half), self.next(self.next(half)), half, self.next(self.next(twin))]
    }

    /// Every quad that could be made, the most rectangular first.
    fn candidates(&self, context: &Context) -> Result<Vec<Candidate>> {
        let ends = half_edges(&self.mesh.topology, context)?;
        let edges = edges(self.mesh.positions.len(), ends.len(), context, |half| ends[half])?;
        let candidate = |edge: usize| {
            let halves = edges.get(edge);
            let &[half, twin] = halves else { return None };
            if !is_sound(halves, &ends) {
                return None;
            }
            let diagonal = Diagonal { half, twin };
            Some(Candidate { skew: self.skew(diagonal)?, edge: edge as u32, diagonal })
        };
        let mut candidates =
            try_concat_chunks(edges.len(), context, |range| range.filter_map(candidate).collect())?;
        let by_skew = |a: &Candidate, b: &Candidate| a.skew.total_cmp(&b.skew).then(a.edge.cmp(&b.edge));
        try_sort_by(&mut candidates, context, &by_skew)?;
        Ok(candidates)
    }

    /// The skew of the quad around a diagonal, unless its faces may not be joined or it would not be convex.
    fn skew(&self, diagonal: Diagonal) -> Option<f64> {
        let normal = self.mesh.face_normal(self.face(diagonal.half as usize));
        if !self.may_join(diagonal, normal) {
            return None;
        }
        let positions = self.quad(diagonal).map(|corner| self.mesh.corner_position(corner));
        let to_next = |k: usize| positions[(k + 1) % 4] - positions[k];
        let to_previous = |k: usize| positions[(k + 3) % 4] - positions[k];
        let is_convex = (0..4).all(|k| to_next(k).cross(to_previous(k)).dot(normal) > 0.0);
        if !is_convex {
            return None;
        }
        Some((0..4).map(|k| (angle(to_next(k), to_previous(k)).to_degrees() - 90.0).abs()).sum())
    }

    /// Whether the faces on a diagonal are two triangles that are nearly coplanar and alike in all that they carry.
    /// `normal` is that of the first.
    fn may_join(&self, diagonal: Diagonal, normal: DVec3) -> bool {
        let Mesh { topology, selections, .. } = self.mesh;
        let [half, twin] = diagonal.halves();
        let first = self.face(half);
        let second = self.face(twin);
        topology.range(first).len() + topology.range(second).len() == 6
            && normal.dot(self.mesh.face_normal(second)) >= self.least_cosine
            && self.have_equal_values(half, self.next(twin))
            && self.have_equal_values(self.next(half), twin)
            && selections.0.iter().all(|selection| selection.label(first) == selection.label(second))
    }

    /// Whether every attribute is the same at two corners.
    fn have_equal_values(&self, a: usize, b: usize) -> bool {
        const TOLERANCE: f64 = 1e-6;
        let topology = &self.mesh.topology;
        self.mesh.attributes.iter().all(|attribute| {
            let at_a = attribute.at_corner(topology, self.face(a), a);
            let at_b = attribute.at_corner(topology, self.face(b), b);
            at_a.abs_diff_eq(at_b, TOLERANCE)
        })
    }
}

#[cfg(test)]
mod tests {
    use flinders_job::testing::assert_cancellable;
    use flinders_mesh::Topology;

    use super::*;
    use crate::primitives::grid;
    use crate::triangulate::triangle_points;

    #[test]
    fn pairing_can_be_cancelled() {
        let quads = grid(1.0, 1.0, 128, 128);
        let topology = Topology::triangles(triangle_points(&quads).into_flattened());
        let triangles = Mesh::new(quads.positions.to_vec(), topology);
        let pair = |context: &Context| auto_edge(&triangles, Angle { degrees: 10.0 }, context);
        assert_eq!(pair(&Context::default()).unwrap().face_count(), quads.face_count());
        // Sorting 96 × 1,024 half-edges into edges takes two passes.
        assert_cancellable(192, pair);
    }
}
