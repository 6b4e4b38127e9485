//! Places the points of shapes: a column for each fan of a layout, evenly spaced along the offset of its point.

use flinders_job::{Context, Result};
use flinders_mesh::Domain;
use glam::DVec3;

use super::layout::{Extent, Layout};
use super::trace::Traced;
use crate::cancel::try_by_chunks;
use crate::cut::triangle_of;

/// New points, and where they came from.
pub(super) struct Points {
    pub positions: Vec<DVec3>,
    pub traced: Traced,
    /// The shape of each point.
    pub shape_of: Vec<u32>,
}

impl Points {
    pub fn new(layout: &Layout, context: &Context) -> Result<Self> {
        let first_corners = &layout.fans.firsts;
        let chunks = try_by_chunks(first_corners.len(), context, |fans| {
            let mut points = Self::empty(layout);
            for &corner in &first_corners[fans] {
                points.add_column(layout, corner as usize);
            }
            points
        })?;
        let mut all = Self::empty(layout);
        let point_count = chunks.iter().map(|chunk| chunk.positions.len()).sum();
        all.positions.reserve_exact(point_count);
        for chunk in chunks {
            context.check()?;
            all.positions.extend(chunk.positions);
            all.traced.append(chunk.traced);
            all.shape_of.extend(chunk.shape_of);
        }
        Ok(all)
    }

    fn empty(layout: &Layout) -> Self {
        Self { positions: Vec::new(), traced: Traced::new(layout.cut, Domain::Point), shape_of: Vec::new() }
    }

    /// Adds the points that hang from a corner.
    fn add_column(&mut self, layout: &Layout, corner: usize) {
        let triangle = triangle_of(corner);
        let point = layout.surface_point(corner);
        let on_surface = layout.cut.surface.position(point);
        if let Some(depths) = layout.settings.depths {
            let full_offset = depths.offsets[point as usize];
            let front = match layout.extent {
                Extent::Shares(_) => on_surface,
                Extent::Core => on_surface + full_offset,
            };
            let offset = (full_offset * layout.depth_share(triangle)).clamp_length_min(depths.least);
            self.positions.push(front);
            self.positions.extend(layout.column(corner).rows().map(|(_, share)| front + offset * share));
        } else {
            self.positions.push(on_surface);
        }
        let origin = self.traced.trace_point(layout.cut, point);
        self.traced.origins.resize(self.positions.len(), origin);
        self.shape_of.resize(self.positions.len(), layout.shape_of(triangle));
    }
}
