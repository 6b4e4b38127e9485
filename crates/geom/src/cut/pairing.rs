//! Pairs the half-edges of a triangle soup, so that each has at most one twin.
//!
//! At a non-manifold edge, a greedy matching pairs the faces that continue each other best, and the rest get a border
//! there. Twins may still run in the same direction: `winding` mends that.

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::{Mesh, NONE};
use glam::DVec3;

use super::faces::Triangle;
use super::surface::{is_degenerate, next, previous, triangle_of};
use crate::cancel::{try_repeat, try_tabulate};
use crate::edges::edges;

/// Triangles of a mesh whose neighbours are not known yet.
pub(super) struct Soup<'a> {
    mesh: &'a Mesh,
    triangles: &'a [Triangle],
    /// The points of each of `triangles`.
    points: Vec<[u32; 3]>,
    /// The piece of each face, if faces of one piece are to be paired in preference to others.
    pieces: Option<&'a [i32]>,
}

pub(super) struct Pairing {
    /// The twin of each half-edge, or `NONE`.
    pub twins: Vec<u32>,
    /// How many edges had to be split to make the surface manifold.
    pub split_edges: usize,
}

impl Pairing {
    fn pair(&mut self, a: usize, b: usize) {
        self.twins[a] = b as u32;
        self.twins[b] = a as u32;
    }
}

/// Two half-edges that could be twins.
struct Candidate {
    score: f64,
    half: usize,
    twin: usize,
}

impl<'a> Soup<'a> {
    pub fn new(
        mesh: &'a Mesh,
        triangles: &'a [Triangle],
        pieces: Option<&'a [i32]>,
        context: &Context,
    ) -> Result<Self> {
        let points = try_tabulate(triangles.len(), context, |triangle| triangles[triangle].points(mesh))?;
        Ok(Self { mesh, triangles, points, pieces })
    }

    /// The point at which a half-edge starts, and the one at which it ends.
    pub fn ends(&self, half: usize) -> [u32; 2] {
        let points = self.points.as_flattened();
        [points[half], points[next(half)]]
    }

    pub fn pair_half_edges(&self, context: &Context) -> Result<Pairing> {
        let half_count = 3 * self.triangles.len();
        let edges = edges(self.mesh.positions.len(), half_count, context, |half| self.ends(half))?;
        let mut has_border = vec![false; self.triangles.len()];
        for (edge, halves) in edges.iter().enumerate() {
            context.check_at(edge)?;
            if let [half] = *halves {
                has_border[triangle_of(half as usize)] = true;
            }
        }
        let is_folded = try_tabulate(edges.len(), context, |edge| match *edges.get(edge) {
            [a, b] => self.is_folded_flat(a as usize, b as usize),
            _ => false,
        })?;

        let mut pairing = Pairing { twins: try_repeat(NONE, half_count, context)?, split_edges: 0 };
        for (edge, halves) in edges.iter().enumerate() {
            context.check_at(edge)?;
            match *halves {
                [_] => {}
                [_, _] if is_folded[edge] => {}
                [a, b] => pairing.pair(a as usize, b as usize),
                _ => self.pair_non_manifold(halves, &has_border, &mut pairing),
            }
        }
        Ok(pairing)
    }

    /// The positions of the corners of the triangle that a half-edge belongs to.
    fn triangle_at(&self, half: usize) -> [DVec3; 3] {
        self.triangles[triangle_of(half)].positions(self.mesh)
    }

    /// Whether the triangles on two half-edges of one edge lie on each other, as the sides of a sheet do. Joined, they
    /// would enclose nothing.
    fn is_folded_flat(&self, a: usize, b: usize) -> bool {
        /// The square of the tangent of the widest angle between them that counts as none.
        const FLAT: f64 = 1e-9;

        let corners_a = self.triangle_at(a);
        let corners_b = self.triangle_at(b);
        let start = corners_a[a % 3];
        let along = corners_a[next(a) % 3] - start;
        let normal_a = along.cross(corners_a[previous(a) % 3] - start);
        let normal_b = along.cross(corners_b[previous(b) % 3] - start);
        let agreement = normal_a.dot(normal_b);
        agreement > 0.0
            && normal_a.cross(normal_b).length_squared() < FLAT * agreement * agreement
            && !is_degenerate(corners_a)
            && !is_degenerate(corners_b)
    }

    /// Pairs the half-edges of an edge that has more than two, the best pair first.
    fn pair_non_manifold(&self, halves: &[u32], has_border: &[bool], pairing: &mut Pairing) {
        /// Every pair is scored, so the faces past this many are left unpaired.
        const MOST_FACES: usize = 32;

        pairing.split_edges += 1;
        let halves = halves.iter().take(MOST_FACES).map(|&half| half as usize);
        let mut candidates = Vec::new();
        for half in halves.clone() {
            for twin in halves.clone() {
                // This holds once for each two half-edges that run in opposite directions.
                let are_opposite = self.ends(half) < self.ends(twin);
                if are_opposite && !self.is_folded_flat(half, twin) {
                    candidates.push(Candidate { score: self.score(half, twin, has_border), half, twin });
                }
            }
        }
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        for Candidate { half, twin, .. } in candidates {
            if pairing.twins[half] == NONE && pairing.twins[twin] == NONE {
                pairing.pair(half, twin);
            }
        }
    }

    /// How well the triangles on two half-edges continue each other: the cosine of their bend, with corrections.
    fn score(&self, a: usize, b: usize, has_border: &[bool]) -> f64 {
        /// Two solids that touch along an edge should each close around their own inside.
        const CONVEX_BONUS: f64 = 0.1;
        /// A triangle with a border is likely a fin, which must not take the place of the surface that it stands on.
        const BORDER_PENALTY: f64 = 1.5;
        /// It outweighs all else.
        const SAME_PIECE_BONUS: f64 = 4.0;

        let corners_a @ [point_of_a, _, _] = self.triangle_at(a);
        let corners_b = self.triangle_at(b);
        let normal_a = double_area(corners_a).normalize_or_zero();
        let normal_b = double_area(corners_b).normalize_or_zero();
        let apex_of_b = corners_b[previous(b) % 3];
        let is_convex = normal_a.dot(apex_of_b - point_of_a) < 0.0;
        let either_has_border = has_border[triangle_of(a)] || has_border[triangle_of(b)];
        let face = |half: usize| self.triangles[triangle_of(half)].face as usize;
        let is_same_piece = self.pieces.is_none_or(|pieces| pieces[face(a)] == pieces[face(b)]);
        normal_a.dot(normal_b) + CONVEX_BONUS * f64::from(is_convex)
            - BORDER_PENALTY * f64::from(either_has_border)
            + SAME_PIECE_BONUS * f64::from(is_same_piece)
    }
}
