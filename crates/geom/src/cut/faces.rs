//! Triangulates the source, and sorts its triangles into distinct ones, duplicates of those, and degenerate ones.
//!
//! Two triangles are duplicates if they have the same three points, in either winding.

use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, Topology};

use crate::cancel::try_tabulate;
use crate::equal::try_first_by_key;
use crate::triangulate::try_triangulate;

/// A triangle of the source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub face: u32,
    /// Three of the face's corners, as they are numbered in the source.
    pub corners: [u32; 3],
    /// The corners are in the opposite order to the face's.
    pub turned: bool,
}

impl Triangle {
    pub fn points(&self, mesh: &Mesh) -> [u32; 3] {
        self.corners.map(|corner| mesh.topology.corners()[corner as usize])
    }

    pub fn positions(&self, mesh: &Mesh) -> [glam::DVec3; 3] {
        self.corners.map(|corner| mesh.corner_position(corner as usize))
    }

    /// Reverses the winding. The first corner stays first.
    pub fn turn(&mut self) {
        self.corners.swap(1, 2);
        self.turned = !self.turned;
    }

    /// This triangle, with its corners in the order of `other`, which has the same points.
    pub fn aligned_with(&self, other: &Self, mesh: &Mesh) -> Self {
        let points = self.points(mesh);
        let order @ [first, second, _] =
            other.points(mesh).map(|wanted| points.iter().position(|&point| point == wanted).unwrap_or(0));
        let is_reversed = (first + 1) % 3 != second;
        Self { face: self.face, corners: order.map(|k| self.corners[k]), turned: self.turned != is_reversed }
    }
}

/// A triangle that lies on an earlier one.
pub(crate) struct Duplicate {
    /// The index of that one among the distinct triangles.
    pub original: u32,
    pub triangle: Triangle,
}

/// Every triangle of the source, each in one of three lists.
#[derive(Default)]
pub(super) struct SourceTriangles {
    pub distinct: Vec<Triangle>,
    pub duplicates: Vec<Duplicate>,
    pub degenerate: Vec<Triangle>,
}

impl SourceTriangles {
    /// Faces of different `pieces` are never duplicates of each other. A triangle is degenerate if it has a point twice,
    /// or if `is_left_out` holds for it or for its original.
    pub fn new(
        mesh: &Mesh,
        pieces: Option<&[i32]>,
        is_left_out: impl Fn(&Triangle) -> bool,
        context: &Context,
    ) -> Result<Self> {
        let all = triangulate_alike(mesh, context)?;
        let key = |index: usize| {
            let mut points = all[index].points(mesh);
            points.sort_unstable();
            (points, pieces.map(|pieces| pieces[all[index].face as usize]))
        };
        // Once the loop has passed a distinct triangle, its entry is reused for its index in `distinct`.
        let mut originals = try_first_by_key(all.len(), context, key)?;
        let mut sorted = Self::default();
        for (index, &triangle) in all.iter().enumerate() {
            context.check_at(index)?;
            let [a, b, c] = triangle.points(mesh);
            let original = originals[index] as usize;
            if a == b || b == c || c == a || is_left_out(&all[original]) {
                sorted.degenerate.push(triangle);
            } else if original == index {
                originals[index] = sorted.distinct.len() as u32;
                sorted.distinct.push(triangle);
            } else {
                sorted.duplicates.push(Duplicate { original: originals[original], triangle });
            }
        }
        Ok(sorted)
    }
}

/// The mesh's triangles. Polygons with the same edges are split alike, so that their triangles coincide too.
fn triangulate_alike(mesh: &Mesh, context: &Context) -> Result<Vec<Triangle>> {
    let topology = &mesh.topology;
    let corners = try_triangulate(mesh, context)?;
    let face_of_corner = topology.corner_faces();
    let mut triangles = try_tabulate(corners.len(), context, |index| {
        let corners @ [first, _, _] = corners[index];
        Triangle { face: face_of_corner[first as usize], corners, turned: false }
    })?;
    if topology.is_triangles() {
        return Ok(triangles);
    }

    let originals =
        try_first_by_key(mesh.face_count(), context, |face| Ring::of(topology, face).points(topology))?;
    // A face of n corners has n − 2 triangles.
    let first_triangle = |face: usize| topology.start(face) - 2 * face;
    for (face, &original) in originals.iter().enumerate() {
        context.check_at(face)?;
        let original = original as usize;
        if original == face {
            continue;
        }
        let original_ring = Ring::of(topology, original);
        let ring = Ring::of(topology, face);
        for k in 0..ring.size - 2 {
            let model = triangles[first_triangle(original) + k].corners;
            let mut corners = model.map(|corner| ring.corner(original_ring.place_of(corner as usize)) as u32);
            if ring.step != original_ring.step {
                corners.swap(1, 2);
            }
            triangles[first_triangle(face) + k].corners = corners;
        }
    }
    Ok(triangles)
}

/// A canonical order of a polygon's corners: from its least point, towards the lesser of that point's neighbours.
/// Polygons with the same edges have the same points in that order, however they start and are wound.
struct Ring {
    first_corner: usize,
    size: usize,
    /// Where the least point is, counted from `first_corner`.
    start: usize,
    /// 1 to go forward, or `size − 1` to go backward. Either is its own inverse modulo `size`.
    step: usize,
}

impl Ring {
    fn of(topology: &Topology, face: usize) -> Self {
        let points = topology.face(face);
        let size = points.len();
        let start = (0..size).min_by_key(|&k| points[k]).unwrap_or(0);
        let goes_forward = points[(start + 1) % size] <= points[(start + size - 1) % size];
        Self {
            first_corner: topology.start(face),
            size,
            start,
            step: if goes_forward { 1 } else { size - 1 },
        }
    }

    /// The mesh's corner at a `place` in the canonical order.
    fn corner(&self, place: usize) -> usize {
        self.first_corner + (self.start + place * self.step) % self.size
    }

    /// The inverse of [`corner`](Self::corner).
    fn place_of(&self, corner: usize) -> usize {
        (corner - self.first_corner + self.size - self.start) * self.step % self.size
    }

    fn points(&self, topology: &Topology) -> Vec<u32> {
        (0..self.size).map(|place| topology.corners()[self.corner(place)]).collect()
    }
}
