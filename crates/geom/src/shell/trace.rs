//! Traces the points and corners of a cut back to the source, in the form that a remap needs.

use flinders_mesh::{Blend, Domain, Origins};

use crate::cut::{Cut, Triangle};

/// The origins of new points, or of new corners. An origin is the index of one of the source's elements, or else counts
/// on past those into `blends`, as in [`Origins::Weighted`].
pub(super) struct Traced {
    pub origins: Vec<u32>,
    blends: Vec<Blend>,
    /// The origin that stands for the first blend.
    first_blend: u32,
    /// Without attributes on points or corners there is nothing to interpolate, and no blends are kept.
    interpolates: bool,
}

impl Traced {
    pub fn new(cut: &Cut, domain: Domain) -> Self {
        Self {
            origins: Vec::new(),
            blends: Vec::new(),
            first_blend: cut.source.count(domain) as u32,
            interpolates: cut.source.attributes.iter().any(|attribute| attribute.domain != Domain::Face),
        }
    }

    /// The origin of a `point` of the cut's surface. `source_element` gives that of each point of the base.
    fn trace(&mut self, cut: &Cut, point: u32, source_element: impl Fn(u32) -> u32) -> u32 {
        if (point as usize) < cut.surface.base_point_count() {
            return source_element(point);
        }
        let blend = cut.surface.blend(point);
        if !self.interpolates {
            return source_element(blend.heaviest());
        }
        let origin = self.first_blend + self.blends.len() as u32;
        self.blends.push(Blend { from: blend.from.map(source_element), weights: blend.weights });
        origin
    }

    /// The origin of a `point` of the cut's surface. The caller adds it to `origins` for each new point that has it.
    pub fn trace_point(&mut self, cut: &Cut, point: u32) -> u32 {
        self.trace(cut, point, |base_point| cut.base.source_points[base_point as usize])
    }

    /// Likewise, the origins of the corners of a `triangle` of the cut's surface, which lies in `source`.
    pub fn trace_corners(&mut self, cut: &Cut, triangle: usize, source: &Triangle) -> [u32; 3] {
        let base_triangle = cut.surface.origins[triangle] as usize;
        let source_corner = |base_point: u32| source.corners[cut.base.corner_at(base_triangle, base_point)];
        cut.surface.triangles[triangle].map(|point| self.trace(cut, point, source_corner))
    }

    /// Adds the elements of `later`, and renumbers its blends to follow these.
    pub fn append(&mut self, later: Self) {
        let first_blend = self.first_blend;
        let shift = self.blends.len() as u32;
        let renumbered = |origin: u32| if origin < first_blend { origin } else { origin + shift };
        self.origins.extend(later.origins.into_iter().map(renumbered));
        self.blends.extend(later.blends);
    }

    pub fn into_origins(self) -> Origins {
        Origins::Weighted(self.origins, self.blends)
    }
}
