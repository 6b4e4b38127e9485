//! Finds which pieces touch, and over what area.
//!
//! A bounding volume hierarchy gives the triangles near each one. Each of those that belongs to another piece and faces
//! the opposite way is clipped to the first by the Sutherland–Hodgman method. The overlaps are summed in the order of
//! the triangles, so the result does not depend on the threads. The two sides of a jagged crack have the same
//! triangles, which are paired by hashing and need no search.

use std::collections::BTreeMap;
use std::ops::Range;

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, Mesh, by_chunks, names, tabulate};
use glam::DVec3;

use crate::cancel::try_tabulate;
use crate::measure::face_area;
use crate::weld::position_key;
use crate::{Rays, Section, first_by_key, triangulate};

/// Two pieces that touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The lesser comes first.
    pub pieces: [u32; 2],
    /// It faces from the first to the second.
    pub section: Section,
}

/// The contacts between the pieces that `labels` gives the faces, sorted by their pieces.
///
/// Faces touch if they face each other and are within `reach`. By default that is a little over the mesh's gap.
pub fn contacts(mesh: &Mesh, labels: &[u32], reach: Option<f64>, context: &Context) -> Result<Vec<Contact>> {
    context.check()?;
    let size = mesh.bounds().size();
    let mut search =
        OverlapSearch::new(mesh, labels, reach.unwrap_or(1.5 * mesh.gap + 1e-5 * size), context)?;
    if reach.is_none() {
        search.pair_twins();
    }
    let chunks = by_chunks(search.piece_of_triangle.len(), |triangles| search.overlaps(triangles, context));

    let mut by_pieces = BTreeMap::<[u32; 2], Contact>::new();
    for overlaps in chunks {
        context.check()?;
        for overlap in overlaps? {
            let sum =
                by_pieces.entry(overlap.pieces).or_insert(Contact { section: Section::EMPTY, ..overlap });
            sum.section.add(&overlap.section);
        }
    }
    // Pieces that meet only along an edge still overlap a little, through rounding.
    let least_area = 1e-10 * size * size;
    Ok(by_pieces.into_values().filter(|contact| contact.section.area > least_area).collect())
}

/// For each face, the other pieces that together cover it, ascending. It has none if some of it is bare. Only faces of
/// one material cover each other, as the two sides of a cut do.
pub fn covering_pieces(mesh: &Mesh, labels: &[u32], context: &Context) -> Result<Vec<Vec<u32>>> {
    const LEAST_SHARE: f64 = 0.99;
    let mut search = OverlapSearch::new(mesh, labels, 1e-5 * mesh.bounds().size(), context)?;
    search.pair_twins();
    let materials = mesh.labels(names::MATERIAL);
    let material = |face: usize| materials.map(|materials| materials[face]);
    // A face of n corners has n − 2 triangles.
    let first_triangle = |face: usize| mesh.topology.start(face) - 2 * face;
    let face_of_triangle: Vec<u32> = (0..mesh.face_count())
        .flat_map(|face| std::iter::repeat_n(face as u32, first_triangle(face + 1) - first_triangle(face)))
        .collect();
    try_tabulate(mesh.face_count(), context, |face| {
        let area = face_area(mesh, face);
        let mut covered = 0.0;
        let mut pieces = Vec::new();
        for own in first_triangle(face)..first_triangle(face + 1) {
            let is_wanted = |other: usize| {
                search.piece_of_triangle[other] != labels[face]
                    && material(face_of_triangle[other] as usize) == material(face)
            };
            search.each_overlap(own, is_wanted, |other, overlap| {
                covered += overlap.area;
                if overlap.area > 1e-3 * area {
                    pieces.push(search.piece_of_triangle[other]);
                }
            });
        }
        pieces.sort_unstable();
        pieces.dedup();
        if covered >= LEAST_SHARE * area { pieces } else { Vec::new() }
    })
}

/// The triangles of a mesh, ready to be searched for those that lie against each other.
struct OverlapSearch<'a> {
    rays: Rays<'a>,
    piece_of_triangle: Vec<u32>,
    normals: Vec<DVec3>,
    /// For each triangle, that of another piece which has the same corners and faces the other way. It may be empty.
    twins: Vec<Option<u32>>,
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
        Ok(Self { rays, piece_of_triangle, normals, twins: Vec::new(), reach })
    }

    /// From now on, a triangle that has a twin lies against that alone.
    fn pair_twins(&mut self) {
        let sorted_corners = |triangle: usize| {
            let mut corners = self.rays.corners(triangle).map(position_key);
            corners.sort_unstable();
            corners
        };
        let firsts = first_by_key(self.normals.len(), sorted_corners);
        self.twins = vec![None; firsts.len()];
        for (own, first) in firsts.into_iter().map(|first| first as usize).enumerate() {
            let is_twin = self.piece_of_triangle[own] != self.piece_of_triangle[first]
                && self.normals[own].dot(self.normals[first]) < 0.0;
            if is_twin && self.twins[first].is_none() {
                self.twins[own] = Some(first as u32);
                self.twins[first] = Some(own as u32);
            }
        }
    }

    /// A contact for each overlap of one of these `triangles` with a triangle of a later piece.
    fn overlaps(&self, triangles: Range<usize>, context: &Context) -> Result<Vec<Contact>> {
        let mut overlaps = Vec::new();
        for own in triangles {
            context.check()?;
            let piece = self.piece_of_triangle[own];
            let is_of_later_piece = |other: usize| self.piece_of_triangle[other] > piece;
            self.each_overlap(own, is_of_later_piece, |other, section| {
                overlaps.push(Contact { pieces: [piece, self.piece_of_triangle[other]], section });
            });
        }
        Ok(overlaps)
    }

    /// Calls `found` for each triangle that `is_wanted` and lies against `own`, in their order.
    fn each_overlap(
        &self,
        own: usize,
        is_wanted: impl Fn(usize) -> bool,
        mut found: impl FnMut(usize, Section),
    ) {
        /// The cosine of the greatest angle by which two triangles may be from facing each other.
        const LEAST_OPPOSITION: f64 = 0.95;
        let corners = self.rays.corners(own);
        if let Some(&Some(twin)) = self.twins.get(own) {
            if is_wanted(twin as usize) {
                found(twin as usize, Section::of_triangle(corners));
            }
            return;
        }
        let normal = self.normals[own];
        let mut candidates = Vec::new();
        self.rays.around(Bounds::of(corners), self.reach, |other| {
            if normal.dot(self.normals[other]) < -LEAST_OPPOSITION && is_wanted(other) {
                candidates.push(other);
            }
        });
        candidates.sort_unstable();
        for other in candidates {
            if let Some(overlap) = overlap(corners, normal, self.rays.corners(other))
                && (overlap.centre - corners[0]).dot(normal).abs() <= self.reach
            {
                found(other, overlap);
            }
        }
    }
}

/// The part of the triangle `other` that covers the triangle `own`, seen along the `normal` of that.
fn overlap(own: [DVec3; 3], normal: DVec3, other: [DVec3; 3]) -> Option<Section> {
    let [a, b, c] = own;
    let mut polygon = other.to_vec();
    for edge in [[a, b], [b, c], [c, a]] {
        polygon = left_of_edge(&polygon, edge, normal);
    }
    let (&first, others) = polygon.split_first()?;
    let mut area = 0.0;
    let mut moment = DVec3::ZERO;
    let mut triangles = Section::EMPTY;
    for &[from, to] in others.array_windows() {
        // The polygon faces against `normal`, so its area is positive with the edges in this order.
        let triangle_area = (to - first).cross(from - first).dot(normal) / 2.0;
        let centroid_offset = (from + to - 2.0 * first) / 3.0;
        area += triangle_area;
        moment += centroid_offset * triangle_area;
        triangles.add(&Section::of_triangle([first, to, from]));
    }
    // The area is that seen along the normal, which is less than the triangles' own if the two are not parallel.
    (area > 0.0).then(|| Section {
        area,
        centre: first + moment / area,
        area_vector: normal * area,
        ..triangles
    })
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
