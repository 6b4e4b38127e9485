//! The outside of a cut as it lies now: at rest, or bent by a skin.

use std::sync::OnceLock;

use flinders_mesh::Bounds;
use glam::DVec3;

use super::facet::Facet;
use super::fragments::Cut;
use crate::Rays;

pub struct Outside<'a> {
    cut: &'a Cut,
    /// None at rest.
    moved_points: Option<Vec<DVec3>>,
    moved_rays: OnceLock<Rays<'static>>,
}

impl Cut {
    /// The points of the outside, at rest.
    pub fn points(&self) -> &[DVec3] {
        &self.surface.positions
    }

    /// The outside with its [`points`](Self::points) moved to these, or without any, at rest.
    pub fn outside(&self, moved_points: Option<Vec<DVec3>>) -> Outside<'_> {
        Outside { cut: self, moved_points, moved_rays: OnceLock::new() }
    }
}

impl Outside<'_> {
    /// The box around all of it, if it is bent.
    pub fn bent_bounds(&self) -> Option<Bounds> {
        self.moved_points.as_ref().map(|points| Bounds::of(points.iter().copied()))
    }

    pub fn bounds_of(&self, fragment: usize) -> Bounds {
        match self.moved_points {
            None => self.cut.patches[fragment].bounds,
            Some(_) => Bounds::of(self.cut.facets(fragment).flat_map(|facet| self.place(facet).corners)),
        }
    }

    /// A `facet` of the cut, where it lies now.
    pub fn place<'f>(&self, mut facet: Facet<'f>) -> Facet<'f> {
        if let Some(points) = &self.moved_points {
            facet.corners = self.cut.surface.triangles[facet.triangle].map(|point| points[point as usize]);
        }
        facet
    }

    /// As [`Cut::rays`]. The first call builds a tree on the pool, so it must not come from a parallel loop.
    pub fn rays(&self) -> &Rays<'static> {
        match &self.moved_points {
            None => self.cut.rays(),
            Some(points) => {
                self.moved_rays.get_or_init(|| Rays::new(points.clone(), self.cut.surface.triangles.clone()))
            }
        }
    }
}
