//! Sorts the source's triangles into those that make its surface, repeats of those, and those with no area.

use flinders_mesh::{Mesh, tabulate};

use crate::{first_by_key, triangulate};

/// A triangle of the source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub face: u32,
    pub corners: [u32; 3],
    /// The corners are in the opposite order to the face's.
    pub turned: bool,
}

impl Triangle {
    pub fn points(&self, mesh: &Mesh) -> [u32; 3] {
        self.corners.map(|corner| mesh.topology.corners()[corner as usize])
    }

    pub fn turn(&mut self) {
        self.corners.swap(1, 2);
        self.turned = !self.turned;
    }

    /// This triangle, with its corners in the order of `other`, which has the same points.
    pub fn aligned_with(&self, other: &Self, mesh: &Mesh) -> Self {
        let own = self.points(mesh);
        let order = other.points(mesh).map(|point| own.iter().position(|&own| own == point).unwrap_or(0));
        let reversed = (order[0] + 1) % 3 != order[1];
        Self { face: self.face, corners: order.map(|k| self.corners[k]), turned: self.turned != reversed }
    }
}

#[derive(Default)]
pub(super) struct Sorted {
    pub distinct: Vec<Triangle>,
    /// Each repeat, with the index in `distinct` of what it repeats.
    pub copies: Vec<(u32, Triangle)>,
    pub empty: Vec<Triangle>,
}

/// Faces of different `pieces` are never repeats of each other. The faces' triangles for which `is_dropped` holds
/// are counted as empty.
pub(super) fn sort(mesh: &Mesh, pieces: Option<&[i32]>, is_dropped: impl Fn(&Triangle) -> bool) -> Sorted {
    let all = triangles(mesh);
    let key = |at: usize| {
        let mut points = all[at].points(mesh);
        points.sort_unstable();
        (points, pieces.map(|pieces| pieces[all[at].face as usize]))
    };
    let mut first = first_by_key(all.len(), key);
    let mut sorted = Sorted::default();
    for (at, triangle) in all.iter().enumerate() {
        let ([a, b, c], original) = (triangle.points(mesh), first[at] as usize);
        if a == b || b == c || c == a || is_dropped(&all[original]) {
            sorted.empty.push(*triangle);
        } else if original == at {
            first[at] = sorted.distinct.len() as u32;
            sorted.distinct.push(*triangle);
        } else {
            sorted.copies.push((first[original], *triangle));
        }
    }
    sorted
}

/// The mesh's triangles. Polygons with the same edges are split alike, so that their triangles coincide too.
fn triangles(mesh: &Mesh) -> Vec<Triangle> {
    let (topology, corners, face_of) = (&mesh.topology, triangulate(mesh), mesh.topology.corner_faces());
    let own = tabulate(corners.len(), |at| Triangle {
        face: face_of[corners[at][0] as usize],
        corners: corners[at],
        turned: false,
    });
    if topology.is_triangles() {
        return own;
    }
    let key = |face: usize| ring(topology.face(face)).0;
    let first = first_by_key(mesh.face_count(), key);
    let first_triangle = |face: usize| topology.start(face) - 2 * face;
    let mut all = own.clone();
    for face in (0..mesh.face_count()).filter(|&face| first[face] as usize != face) {
        let (original, size) = (first[face] as usize, topology.range(face).len());
        let [(_, from_start, from_step), (_, start, step)] =
            [original, face].map(|one| ring(topology.face(one)));
        for (at, model) in own[first_triangle(original)..][..size - 2].iter().enumerate() {
            let along = |corner: u32| {
                (corner as usize - topology.start(original) + size - from_start) * from_step % size
            };
            let mut corners = model
                .corners
                .map(|corner| (topology.start(face) + (start + along(corner) * step) % size) as u32);
            if step != from_step {
                corners.swap(1, 2);
            }
            all[first_triangle(face) + at].corners = corners;
        }
    }
    all
}

/// A polygon's points from its least one, in the lesser direction; and that start and step in the polygon.
fn ring(points: &[u32]) -> (Vec<u32>, usize, usize) {
    let (size, start) = (points.len(), (0..points.len()).min_by_key(|&at| points[at]).unwrap_or(0));
    let step = if points[(start + 1) % size] <= points[(start + size - 1) % size] { 1 } else { size - 1 };
    ((0..size).map(|at| points[(start + at * step) % size]).collect(), start, step)
}
