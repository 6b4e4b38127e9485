//! Units: the smallest sets of triangles that a cut hands out when its cracks follow the edges.

use flinders_job::{Context, Result};
use flinders_mesh::NONE;
use glam::DVec3;

use super::base::Base;
use super::graph::{Graph, Link, adjacency};
use super::surface::{Surface, triangle_of};
use crate::cancel::try_tabulate;
use crate::equal::Classes;
use crate::sets::Sets;

/// What no crack may divide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnitKind {
    Triangle,
    /// The triangles on both sides of a hidden diagonal stay together.
    Polygon,
}

pub(super) struct Units<'a> {
    base: &'a Base,
    surface: &'a Surface,
    pub unit_of_triangle: Vec<u32>,
    /// The first triangle of each unit.
    first_triangles: Vec<u32>,
}

impl<'a> Units<'a> {
    pub fn new(base: &'a Base, surface: &'a Surface, kind: UnitKind, context: &Context) -> Result<Self> {
        let triangles_to_link = match kind {
            UnitKind::Triangle => 0,
            UnitKind::Polygon => surface.len(),
        };
        let sets = Sets::try_joined(surface.len(), triangles_to_link, context, |sets, triangle| {
            for other in surface.neighbours(triangle) {
                if is_hidden_edge(base, surface, triangle, other) {
                    sets.join(triangle as u32, other as u32);
                }
            }
        })?;
        let Classes { class_of, firsts } = sets.into_classes(context)?;
        Ok(Self { base, surface, unit_of_triangle: class_of, first_triangles: firsts })
    }

    /// The units, at their centroids. Two are neighbours where `connects` holds for the two triangles on an edge.
    pub fn graph(
        &self,
        connects: impl Fn(usize, usize) -> bool + Sync + Send,
        context: &Context,
    ) -> Result<Graph> {
        let surface = self.surface;
        let unit_count = self.first_triangles.len();
        let first_triangle = |unit: usize| self.first_triangles[unit] as usize;
        let centroid = |triangle: usize| surface.corners(triangle).iter().sum::<DVec3>() / 3.0;

        // Each position is a running mean, weighted by area. A unit without area stays at its first triangle.
        let mut positions = try_tabulate(unit_count, context, |unit| centroid(first_triangle(unit)))?;
        let mut areas = vec![0.0; unit_count];
        for (triangle, &unit) in self.unit_of_triangle.iter().enumerate() {
            context.check_at(triangle)?;
            let unit = unit as usize;
            let area = surface.area_vector(triangle).length();
            areas[unit] += area;
            if area > 0.0 {
                positions[unit] = positions[unit].lerp(centroid(triangle), area / areas[unit]);
            }
        }

        let links = try_tabulate(surface.twins.len(), context, |half| {
            let triangle = triangle_of(half);
            match surface.twin(half).map(triangle_of) {
                Some(other) if connects(triangle, other) => {
                    Link { from: self.unit_of_triangle[triangle], to: self.unit_of_triangle[other] }
                }
                _ => Link { from: NONE, to: NONE },
            }
        })?;
        let neighbours = adjacency(unit_count, links.len(), |index| links[index], context)?;
        let shells =
            try_tabulate(unit_count, context, |unit| self.base.shell_under(surface, first_triangle(unit)))?;
        Ok(Graph { positions, areas, shells, neighbours })
    }

    /// The label of each triangle, given that of each unit.
    pub fn label_triangles(&self, unit_labels: &[u32], context: &Context) -> Result<Vec<u32>> {
        try_tabulate(self.surface.len(), context, |triangle| {
            unit_labels[self.unit_of_triangle[triangle] as usize]
        })
    }
}

/// Whether the edge between two neighbouring triangles is part of a diagonal inside one of the source's polygons.
fn is_hidden_edge(base: &Base, surface: &Surface, triangle: usize, other: usize) -> bool {
    // An edge inside one triangle of the base was made by subdivision, and counts as visible.
    if surface.origins[triangle] == surface.origins[other] {
        return false;
    }
    let face = base.source_of(surface, triangle).face as usize;
    let other_face = base.source_of(surface, other).face as usize;
    if face == other_face {
        return true;
    }
    let Some(polygons) = &base.polygons else { return false };
    polygons[face] >= 0 && polygons[face] == polygons[other_face]
}
