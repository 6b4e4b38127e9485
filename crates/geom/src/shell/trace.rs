//! Traces the points and corners of a cut back to the source, as a remap needs them.

use flinders_mesh::{Blend, Domain};

use crate::cut::{Cut, Triangle};

/// Origins of corners or points. An index past the source's elements counts on into `blends`.
pub(super) struct Traced {
    first_blend: u32,
    pub from: Vec<u32>,
    pub blends: Vec<Blend>,
}

impl Traced {
    pub fn new(cut: &Cut, domain: Domain) -> Self {
        Self { first_blend: cut.source.count(domain) as u32, from: Vec::new(), blends: Vec::new() }
    }

    /// The origin of a `point` of the cut's surface, given the source's element for each point of the base.
    fn origin(&mut self, cut: &Cut, point: u32, element: impl Fn(u32) -> u32) -> u32 {
        if (point as usize) < cut.surface.base_points() {
            return element(point);
        }
        // Without attributes there is nothing to interpolate.
        let blend = cut.surface.blend(point);
        if cut.source.attributes.iter().all(|attribute| attribute.domain == Domain::Face) {
            return element(blend.heaviest());
        }
        self.blends.push(Blend { from: blend.from.map(element), weights: blend.weights });
        self.first_blend + self.blends.len() as u32 - 1
    }

    pub fn point(&mut self, cut: &Cut, point: u32) -> u32 {
        self.origin(cut, point, |point| cut.base.source_points[point as usize])
    }

    /// The origins of the corners of a `triangle` of the cut's surface, which lies in `source`.
    pub fn corners(&mut self, cut: &Cut, triangle: usize, source: &Triangle) -> [u32; 3] {
        let around = cut.base.triangles[cut.surface.origins[triangle] as usize];
        let corner = |point: u32| source.corners[around.iter().position(|&own| own == point).unwrap_or(0)];
        cut.surface.triangles[triangle].map(|point| self.origin(cut, point, corner))
    }

    pub fn append(&mut self, later: Self) {
        let (first_blend, shift) = (self.first_blend, self.blends.len() as u32);
        self.from.extend(later.from.iter().map(|&from| if from < first_blend { from } else { from + shift }));
        self.blends.extend(later.blends);
    }

    pub fn into_origins(self) -> flinders_mesh::Origins {
        flinders_mesh::Origins::Weighted(self.from, self.blends)
    }
}
