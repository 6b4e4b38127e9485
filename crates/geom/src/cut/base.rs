//! The base of a cut: the oriented, manifold surface before any subdivision, and what ties it to the source.

use std::sync::Arc;

use flinders_job::Context;
use flinders_job::text::counted;

use super::faces::{Duplicate, Triangle};
use super::surface::Surface;
use crate::pieces::cavity::Shell;

/// The positions of its points are the first of its [`Surface`]'s.
pub(crate) struct Base {
    /// The points of each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// The source's triangle for each of `triangles`, with its corners in the same order.
    pub sources: Vec<Triangle>,
    /// The source's point for each point.
    pub source_points: Vec<u32>,
    /// The shell of each triangle. A shell is a connected component.
    pub shell_of: Vec<u32>,
    pub shells: Vec<Shell>,
    /// The area of each shell.
    pub areas: Vec<f64>,
    /// The body of each shell. A body is an outer shell with its cavities.
    pub bodies: Vec<u32>,
    /// The source's triangles that lie on one of `triangles`. They are sorted by that one, and have its order of corners.
    pub duplicates: Vec<Duplicate>,
    /// The source's triangles without area that are no part of the surface.
    pub degenerate: Vec<Triangle>,
    /// How many edges were split to make the surface manifold and orientable.
    pub split_edges: usize,
    /// Pairs of points that were one in the source.
    pub split_points: Vec<[u32; 2]>,
    /// For each face of the source, a label that is equal across hidden edges.
    pub polygons: Option<Arc<Vec<i32>>>,
}

impl Base {
    /// How many triangles are wound against their faces in the source.
    pub fn turned_count(&self) -> usize {
        self.sources.iter().filter(|source| source.turned).count()
    }

    /// Says what was mended to make closed solids of the source. `solids` is what the note calls them.
    pub fn note_repairs(&self, solids: &str, context: &Context) {
        let mut repairs = Vec::new();
        let mut add = |count: usize, noun: &str, outcome: &str| {
            if count > 0 {
                repairs.push(format!("{} {outcome}", counted(count, noun)));
            }
        };
        add(self.turned_count(), "flipped triangle", "turned");
        add(self.split_edges, "non-manifold edge", "split");
        add(self.duplicates.len(), "triangle", "lying on another counted once");
        add(self.degenerate.len(), "triangle", "without area left out");
        if !repairs.is_empty() {
            context.note("surface_mended", format!("to close the {solids}: {}", repairs.join(", ")));
        }
    }

    /// The source's triangle in which a triangle of the subdivided `surface` lies.
    pub fn source_of(&self, surface: &Surface, triangle: usize) -> &Triangle {
        &self.sources[surface.origins[triangle] as usize]
    }

    /// The shell in which a triangle of the subdivided `surface` lies.
    pub fn shell_under(&self, surface: &Surface, triangle: usize) -> u32 {
        self.shell_of[surface.origins[triangle] as usize]
    }

    /// Which of a triangle's three corners is at `point`.
    pub fn corner_at(&self, triangle: usize, point: u32) -> usize {
        self.triangles[triangle].iter().position(|&corner| corner == point).unwrap_or(0)
    }

    /// The source's triangles that lie on `triangle`, besides its own.
    pub fn duplicates_of(&self, triangle: u32) -> impl Iterator<Item = &Triangle> {
        let first = self.duplicates.partition_point(|duplicate| duplicate.original < triangle);
        let run = self.duplicates[first..].iter().take_while(move |duplicate| duplicate.original == triangle);
        run.map(|duplicate| &duplicate.triangle)
    }
}
