//! Plans the topology of shapes: where they have walls, and how their points are numbered.
//!
//! A shape gets a point for each fan of its own triangles, so it has no non-manifold points. It gets a wall on each
//! half-edge that has no twin in it. That makes every thick shape closed, whatever holes its patch has.
//!
//! Triangles and corners are numbered here in the order of the shapes, not in that of the cut's surface.

use flinders_job::{Context, Result};
use flinders_mesh::NONE;
use flinders_mesh::math::offsets;

use super::settings::Settings;
use crate::cancel::{try_indices_where, try_repeat, try_tabulate};
use crate::cut::{Cut, Surface, fans, triangle_of};
use crate::equal::Classes;
use crate::groups::Groups;

/// Which part of the depths the shapes fill.
#[derive(Clone, Copy)]
pub(super) enum Extent<'a> {
    /// From the surface down to a share of the depths, which is given for each fragment.
    Shares(&'a [f64]),
    /// All that lies under the full depth.
    Core,
}

/// The run of points that hangs from one fan: the outer point, any rows of a wall, and the point on the back.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub front: u32,
    /// It is the same as `front` if the shape has no back there.
    pub back: u32,
}

impl Column {
    /// Each point behind the front, with its share of the way to the back.
    pub fn rows(self) -> impl Iterator<Item = (u32, f64)> {
        let count = self.back - self.front;
        (1..=count).map(move |row| (self.front + row, f64::from(row) / f64::from(count)))
    }
}

pub(super) struct Layout<'a> {
    pub cut: &'a Cut,
    /// The surface's triangles in each shape.
    pub shapes: &'a Groups,
    pub settings: &'a Settings<'a>,
    pub extent: Extent<'a>,
    /// The fans of the corners.
    pub fans: Classes,
    /// The shape of each of the surface's triangles.
    shape_of: Vec<u32>,
    /// The twin of each half-edge within its own shape, or `NONE`.
    twins: Vec<u32>,
    /// Where each fan's column of points starts, and where the last ends.
    column_starts: Vec<u32>,
}

impl<'a> Layout<'a> {
    /// Fails if the shapes would have more faces than the limit.
    pub fn new(
        cut: &'a Cut,
        shapes: &'a Groups,
        settings: &'a Settings,
        extent: Extent<'a>,
        context: &Context,
    ) -> Result<Self> {
        let shape_of = shapes.try_labels(cut.surface.len(), context)?;
        let twins = twins_within_shapes(&cut.surface, &shapes.items, &shape_of, context)?;
        let fans = fans(&twins, context)?;
        let mut layout =
            Self { cut, shapes, settings, extent, fans, shape_of, twins, column_starts: Vec::new() };

        let has_wall = |half: usize| layout.is_border(half) && layout.depth_share(triangle_of(half)) > 0.0;
        let walls = try_indices_where(layout.twins.len(), context, has_wall)?;
        let fronts = layout.triangle_count();
        let backs = if settings.depths.is_some() { fronts } else { 0 };
        context
            .limits
            .check_faces(walls.len().saturating_mul(settings.segments).saturating_add(fronts + backs))?;

        let mut column_sizes = try_tabulate(layout.fans.firsts.len(), context, |fan| {
            let has_back = layout.depth_share(triangle_of(layout.fans.firsts[fan] as usize)) > 0.0;
            1 + u32::from(has_back)
        })?;
        for (index, &half) in walls.iter().enumerate() {
            context.check_at(index)?;
            column_sizes[layout.fans.class_of[half as usize] as usize] = 1 + settings.segments as u32;
        }
        layout.column_starts = offsets(column_sizes.into_iter());
        Ok(layout)
    }

    pub fn triangle_count(&self) -> usize {
        self.shapes.items.len()
    }

    /// The number that a triangle has in the cut's surface.
    #[inline]
    pub fn surface_triangle(&self, triangle: usize) -> usize {
        self.shapes.items[triangle] as usize
    }

    /// The point of the cut's surface at a corner.
    #[inline]
    pub fn surface_point(&self, corner: usize) -> u32 {
        self.cut.surface.triangles[self.surface_triangle(triangle_of(corner))][corner % 3]
    }

    #[inline]
    pub fn shape_of(&self, triangle: usize) -> u32 {
        self.shape_of[self.surface_triangle(triangle)]
    }

    /// Whether a half-edge is on the border of its shape's patch.
    #[inline]
    pub fn is_border(&self, half: usize) -> bool {
        self.twins[half] == NONE
    }

    /// The points that hang from a corner.
    #[inline]
    pub fn column(&self, corner: usize) -> Column {
        let fan = self.fans.class_of[corner] as usize;
        Column { front: self.column_starts[fan], back: self.column_starts[fan + 1] - 1 }
    }

    /// How far the back of a triangle lies behind its front, as a share of the depths. At 0 it has no back.
    #[inline]
    pub fn depth_share(&self, triangle: usize) -> f64 {
        /// An open surface has no inside, so its core is a slab of this share.
        const OPEN_CORE: f64 = 0.75;

        let Cut { base, surface, labels, .. } = self.cut;
        let triangle = self.surface_triangle(triangle);
        match self.extent {
            Extent::Shares(shares) => shares[labels[triangle] as usize],
            Extent::Core if base.shells[base.shell_under(surface, triangle) as usize].closed => 0.0,
            Extent::Core => OPEN_CORE,
        }
    }

    /// Whether the faces of a shape enclose a volume: each of its fragments has a back, or was closed already.
    pub fn is_closed(&self, shape: usize) -> bool {
        let was_closed =
            |triangle: usize| self.cut.patches[self.cut.fragment_of(self.surface_triangle(triangle))].closed;
        match self.extent {
            Extent::Shares(_) => self
                .shapes
                .range(shape)
                .all(|triangle| self.depth_share(triangle) > 0.0 || was_closed(triangle)),
            Extent::Core => true,
        }
    }
}

/// The twins of the half-edges of the surface's `triangles`, numbered in that order, with none between two shapes.
fn twins_within_shapes(
    surface: &Surface,
    triangles: &[u32],
    shape_of: &[u32],
    context: &Context,
) -> Result<Vec<u32>> {
    let mut new_number = try_repeat(NONE, surface.len(), context)?;
    for (index, &triangle) in triangles.iter().enumerate() {
        context.check_at(index)?;
        new_number[triangle as usize] = index as u32;
    }
    try_tabulate(3 * triangles.len(), context, |half| {
        let triangle = triangles[triangle_of(half)] as usize;
        let Some(twin) = surface.twin(3 * triangle + half % 3) else { return NONE };
        let neighbour = triangle_of(twin);
        if shape_of[neighbour] == shape_of[triangle] {
            3 * new_number[neighbour] + twin as u32 % 3
        } else {
            NONE
        }
    })
}
