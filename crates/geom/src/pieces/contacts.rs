//! Finds which pieces touch, and over what area.
//!
//! A bounding volume hierarchy gives the triangles near each one. Each of those that belongs to another piece and faces
//! the opposite way is clipped to the first by the Sutherland–Hodgman method. The overlaps are summed in the order of
//! the triangles, so the result does not depend on the threads. The two sides of a jagged crack have the same
//! triangles, which are paired by hashing and need no search.
//!
//! An object that was pasted several times in one place gives copies of each triangle. Only the first is searched for,
//! and each further copy lies against the same copy of the other side.

use std::collections::BTreeMap;
use std::ops::Range;

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, Mesh, by_chunks, names, tabulate};
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::facets::{FacetPair, pair_facets};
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
    let default_reach = 1.5 * mesh.gap + 1e-5 * size;
    let shortcuts = if reach.is_none() { Shortcuts::All } else { Shortcuts::None };
    let search = OverlapSearch::new(mesh, labels, reach.unwrap_or(default_reach), shortcuts, context)?;
    let chunks = by_chunks(search.piece_of_triangle.len(), |triangles| search.overlaps(triangles, context));

    let mut by_pieces = BTreeMap::<[u32; 2], Contact>::new();
    let whole = search.facet_pairs.iter().map(|pair| Contact { pieces: pair.pieces, section: pair.section });
    for overlaps in chunks.into_iter().chain([Ok(whole.collect())]) {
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
    let search = OverlapSearch::new(mesh, labels, 1e-5 * mesh.bounds().size(), Shortcuts::Twins, context)?;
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

/// What a search may take from faces that are alike.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shortcuts {
    None,
    Twins,
    /// Twins, copies, and whole facets.
    All,
}

/// The triangles of a mesh, ready to be searched for those that lie against each other.
struct OverlapSearch<'a> {
    rays: Rays<'a>,
    piece_of_triangle: Vec<u32>,
    normals: Vec<DVec3>,
    /// For each triangle, that of another piece which has the same corners and faces the other way. It may be empty.
    twins: Vec<Option<u32>>,
    /// For a triangle that other pieces repeat, facing the same way: itself, and then those copies.
    copies: FxHashMap<u32, Vec<u32>>,
    /// Their triangles have lost their normals, and so face nothing.
    facet_pairs: Vec<FacetPair>,
    /// For each node of the tree, the box of its triangles' normals. Copies have none.
    normal_bounds: Vec<Bounds>,
    reach: f64,
}

impl OverlapSearch<'_> {
    fn new(
        mesh: &Mesh,
        piece_of_face: &[u32],
        reach: f64,
        shortcuts: Shortcuts,
        context: &Context,
    ) -> Result<Self> {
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
        let mut search = Self {
            rays,
            piece_of_triangle,
            normals,
            twins: Vec::new(),
            copies: FxHashMap::default(),
            facet_pairs: Vec::new(),
            normal_bounds: Vec::new(),
            reach,
        };
        if shortcuts == Shortcuts::All && search.rays.has_slivers() {
            let Self { rays, piece_of_triangle, normals, .. } = &mut search;
            search.facet_pairs =
                pair_facets(rays, piece_of_triangle, normals, mesh.bounds().size(), context)?;
        }
        if shortcuts != Shortcuts::None {
            search.pair_equal_triangles(shortcuts == Shortcuts::All);
        }
        context.check()?;
        let bounds_of_normal = |triangle: usize| {
            let normal = search.normals[triangle];
            if normal == DVec3::ZERO { Bounds::EMPTY } else { Bounds::of([normal]) }
        };
        search.normal_bounds = search.rays.per_node(bounds_of_normal, Bounds::union);
        Ok(search)
    }

    /// From now on, a triangle that has a twin lies against that alone. A copy loses its normal, and so faces nothing.
    fn pair_equal_triangles(&mut self, merges_copies: bool) {
        let sorted_corners = |triangle: usize| {
            let mut corners = self.rays.corners(triangle).map(position_key);
            corners.sort_unstable();
            corners
        };
        let firsts = first_by_key(self.normals.len(), sorted_corners);
        self.twins = vec![None; firsts.len()];
        for (own, first) in firsts.into_iter().map(|first| first as usize).enumerate() {
            let facing = self.normals[own].dot(self.normals[first]);
            let is_of_another_piece = self.piece_of_triangle[own] != self.piece_of_triangle[first];
            if facing < 0.0 && is_of_another_piece && self.twins[first].is_none() {
                self.twins[own] = Some(first as u32);
                self.twins[first] = Some(own as u32);
                continue;
            }
            let original = if facing > 0.0 { Some(first as u32) } else { self.twins[first] };
            if let Some(original) = original
                && merges_copies
                && facing != 0.0
                && self.piece_of_triangle[own] != self.piece_of_triangle[original as usize]
            {
                self.copies.entry(original).or_insert_with(|| vec![original]).push(own as u32);
                self.normals[own] = DVec3::ZERO;
            }
        }
    }

    /// A contact for each overlap of one of these `triangles` with a triangle of a later piece.
    fn overlaps(&self, triangles: Range<usize>, context: &Context) -> Result<Vec<Contact>> {
        let mut overlaps = Vec::new();
        for own in triangles {
            context.check()?;
            let is_of_later_piece =
                |other: usize| self.piece_of_triangle[other] > self.piece_of_triangle[own];
            self.each_overlap(own, is_of_later_piece, |other, section| {
                self.add_for_each_copy([own as u32, other as u32], section, &mut overlaps);
            });
        }
        Ok(overlaps)
    }

    /// Adds a contact for two `triangles` that overlap in `section`, and one for each further copy of either.
    fn add_for_each_copy(&self, triangles: [u32; 2], section: Section, contacts: &mut Vec<Contact>) {
        let sides = triangles
            .each_ref()
            .map(|triangle| self.copies.get(triangle).map_or(std::slice::from_ref(triangle), Vec::as_slice));
        for copy in 0..sides[0].len().max(sides[1].len()) {
            let [own, other] = sides.map(|side| self.piece_of_triangle[side[copy % side.len()] as usize]);
            if own < other {
                contacts.push(Contact { pieces: [own, other], section });
            } else if other < own {
                let section = Section { area_vector: -section.area_vector, ..section };
                contacts.push(Contact { pieces: [other, own], section });
            }
        }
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
        let may_face = |node: usize| {
            let bounds = self.normal_bounds[node];
            !bounds.is_empty()
                && (bounds.min * normal).min(bounds.max * normal).element_sum() < -LEAST_OPPOSITION
        };
        self.rays.near_triangle(corners, self.reach, may_face, |other| {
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
