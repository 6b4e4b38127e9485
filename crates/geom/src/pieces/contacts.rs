//! Finds which pieces touch, and over what area.
//!
//! A bounding volume hierarchy gives the triangles near each one. Each of those that belongs to another piece and faces
//! the opposite way is clipped to the first by the Sutherland–Hodgman method. The overlaps are summed in the order of
//! the triangles, so the result does not depend on the threads.

use std::collections::BTreeMap;
use std::ops::Range;

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, Mesh, by_chunks, tabulate};
use glam::DVec3;

use crate::{Rays, triangulate};

/// Two pieces that touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The lesser comes first.
    pub pieces: [u32; 2],
    pub area: f64,
    /// The centroid of that area.
    pub centre: DVec3,
}

/// The contacts between the pieces that `labels` gives the faces, sorted by their pieces.
///
/// Faces touch if they face each other and are within `reach`. By default that is a little over the mesh's gap.
pub fn contacts(mesh: &Mesh, labels: &[u32], reach: Option<f64>, context: &Context) -> Result<Vec<Contact>> {
    context.check()?;
    let size = mesh.bounds().size();
    let reach = reach.unwrap_or(1.5 * mesh.gap + 1e-5 * size);
    let search = OverlapSearch::new(mesh, labels, reach, context)?;
    let chunks = by_chunks(search.piece_of_triangle.len(), |triangles| search.overlaps(triangles, context));

    let mut by_pieces = BTreeMap::<[u32; 2], Contact>::new();
    for overlaps in chunks {
        context.check()?;
        for overlap in overlaps? {
            let sum = by_pieces.entry(overlap.pieces).or_insert(Contact { area: 0.0, ..overlap });
            sum.area += overlap.area;
            sum.centre = sum.centre.lerp(overlap.centre, overlap.area / sum.area);
        }
    }
    // Pieces that meet only along an edge still overlap a little, through rounding.
    let least_area = 1e-10 * size * size;
    Ok(by_pieces.into_values().filter(|contact| contact.area > least_area).collect())
}

/// The triangles of a mesh, ready to be searched for those that lie against each other.
struct OverlapSearch<'a> {
    rays: Rays<'a>,
    piece_of_triangle: Vec<u32>,
    normals: Vec<DVec3>,
    reach: f64,
}

impl OverlapSearch<'_> {
    fn new(mesh: &Mesh, piece_of_face: &[u32], reach: f64, context: &Context) -> Result<Self> {
        let rays = Rays::of_mesh(mesh);
        context.check()?;
        let face_of_corner = mesh.topology.corner_faces();
        let piece_at = |corner: u32| piece_of_face[face_of_corner[corner as usize] as usize];
        let piece_of_triangle: Vec<u32> =
            triangulate(mesh).iter().map(|corners| piece_at(corners[0])).collect();
        context.check()?;
        let normals = tabulate(piece_of_triangle.len(), |triangle| {
            double_area(rays.corners(triangle)).normalize_or_zero()
        });
        Ok(Self { rays, piece_of_triangle, normals, reach })
    }

    /// A contact for each overlap of one of these `triangles` with a triangle of a later piece.
    fn overlaps(&self, triangles: Range<usize>, context: &Context) -> Result<Vec<Contact>> {
        /// The cosine of the greatest angle by which two triangles may be from facing each other.
        const LEAST_OPPOSITION: f64 = 0.95;
        let mut overlaps = Vec::new();
        let mut candidates = Vec::new();
        for own in triangles {
            context.check()?;
            let corners = self.rays.corners(own);
            let piece = self.piece_of_triangle[own];
            let normal = self.normals[own];
            candidates.clear();
            self.rays.around(Bounds::of(corners), self.reach, |other| {
                if self.piece_of_triangle[other] > piece
                    && normal.dot(self.normals[other]) < -LEAST_OPPOSITION
                {
                    candidates.push(other);
                }
            });
            candidates.sort_unstable();
            for &other in &candidates {
                if let Some(Overlap { area, centre }) = overlap(corners, normal, self.rays.corners(other))
                    && (centre - corners[0]).dot(normal).abs() <= self.reach
                {
                    overlaps.push(Contact { pieces: [piece, self.piece_of_triangle[other]], area, centre });
                }
            }
        }
        Ok(overlaps)
    }
}

struct Overlap {
    area: f64,
    centre: DVec3,
}

/// The part of the triangle `other` that covers the triangle `own`, seen along the `normal` of that.
fn overlap(own: [DVec3; 3], normal: DVec3, other: [DVec3; 3]) -> Option<Overlap> {
    let [a, b, c] = own;
    let mut polygon = other.to_vec();
    for edge in [[a, b], [b, c], [c, a]] {
        polygon = left_of_edge(&polygon, edge, normal);
    }
    let (&first, others) = polygon.split_first()?;
    let mut area = 0.0;
    let mut moment = DVec3::ZERO;
    for &[from, to] in others.array_windows() {
        // The polygon faces against `normal`, so its area is positive with the edges in this order.
        let triangle_area = (to - first).cross(from - first).dot(normal) / 2.0;
        let centroid_offset = (from + to - 2.0 * first) / 3.0;
        area += triangle_area;
        moment += centroid_offset * triangle_area;
    }
    (area > 0.0).then(|| Overlap { area, centre: first + moment / area })
}

/// The part of a convex polygon that is on the left of an edge, seen from the side that `normal` points to.
fn left_of_edge(polygon: &[DVec3], [start, end]: [DVec3; 2], normal: DVec3) -> Vec<DVec3> {
    let leftness = |point: DVec3| (end - start).cross(point - start).dot(normal);
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let from_leftness = leftness(from);
        let to_leftness = leftness(to);
        if from_leftness >= 0.0 {
            kept.push(from);
        }
        if (from_leftness >= 0.0) != (to_leftness >= 0.0) {
            kept.push(from.lerp(to, from_leftness / (from_leftness - to_leftness)));
        }
    }
    kept
}
