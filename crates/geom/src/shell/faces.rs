//! Makes the outer faces, backs and side walls of shapes, triangle by triangle of a layout.
//!
//! So the faces of one shape form one run.

use std::collections::BTreeMap;

use flinders_job::{Context, Result};
use flinders_mesh::{Domain, Role};

use super::layout::Layout;
use super::settings::Side;
use super::trace::Traced;
use crate::cancel::try_by_chunks;
use crate::cut::{Cut, Triangle, corners_of, next, triangle_of};

/// The order of a triangle's corners as it is wound, and the other way round.
const FORWARD: [usize; 3] = [0, 1, 2];
const REVERSED: [usize; 3] = [0, 2, 1];

/// New faces, and where they came from.
pub(super) struct Faces {
    /// The number of corners of each face.
    pub sizes: Vec<u8>,
    /// The source's face for each face.
    pub source_faces: Vec<u32>,
    pub roles: Vec<Role>,
    pub sides: Vec<Side>,
    /// The point of each corner.
    pub points: Vec<u32>,
    /// The origin of each corner.
    pub traced: Traced,
    /// The corners of degenerate triangles. Their entries in `points` are still points of the source.
    pub loose_corners: Vec<usize>,
    /// How many faces there are after each triangle of the layout.
    ends: Vec<u32>,
}

/// A corner of a new face.
#[derive(Clone, Copy)]
struct Corner {
    point: u32,
    origin: u32,
}

impl Faces {
    pub fn new(layout: &Layout, context: &Context) -> Result<Self> {
        let is_solid = layout.settings.depths.is_some();
        let degenerate =
            if is_solid { BTreeMap::new() } else { assign_degenerate_triangles(layout.cut, context)? };
        let chunks = try_by_chunks(layout.triangle_count(), context, |triangles| {
            let mut faces = Self::empty(layout.cut);
            for triangle in triangles {
                if is_solid {
                    faces.add_solid(layout, triangle);
                } else {
                    faces.add_sheet(layout, triangle);
                    if let Some(assigned) = degenerate.get(&layout.surface_triangle(triangle)) {
                        faces.add_degenerate(layout.cut, assigned);
                    }
                }
                faces.ends.push(faces.sizes.len() as u32);
            }
            faces
        })?;
        let mut all = Self::empty(layout.cut);
        for chunk in chunks {
            context.check()?;
            all.append(chunk);
        }
        Ok(all)
    }

    /// How many faces the layout's triangles before this one have made.
    pub fn count_before(&self, triangle: usize) -> u32 {
        if triangle == 0 { 0 } else { self.ends[triangle - 1] }
    }

    fn empty(cut: &Cut) -> Self {
        Self {
            sizes: Vec::new(),
            source_faces: Vec::new(),
            roles: Vec::new(),
            sides: Vec::new(),
            points: Vec::new(),
            traced: Traced::new(cut, Domain::Corner),
            loose_corners: Vec::new(),
            ends: Vec::new(),
        }
    }

    /// Adds a triangle as the source had it, with its duplicates.
    fn add_sheet(&mut self, layout: &Layout, triangle: usize) {
        let cut = layout.cut;
        let surface_triangle = layout.surface_triangle(triangle);
        let original = cut.base.source_of(&cut.surface, surface_triangle);
        let duplicates = cut.base.duplicates_of(cut.surface.origins[surface_triangle]);
        for source in std::iter::once(original).chain(duplicates) {
            let origins = self.traced.trace_corners(cut, surface_triangle, source);
            let order = if source.turned { REVERSED } else { FORWARD };
            let corners =
                order.map(|k| Corner { point: layout.column(3 * triangle + k).front, origin: origins[k] });
            self.push(source, Side::Outside, Role::Outside, corners);
        }
    }

    fn add_degenerate(&mut self, cut: &Cut, triangles: &[Triangle]) {
        for source in triangles {
            self.loose_corners.extend(self.points.len()..self.points.len() + 3);
            let points = source.points(&cut.source);
            let corners = FORWARD.map(|k| Corner { point: points[k], origin: source.corners[k] });
            self.push(source, Side::Outside, Role::Outside, corners);
        }
    }

    /// Adds a triangle facing outward, with its back, and a wall on each of its edges that is a border.
    fn add_solid(&mut self, layout: &Layout, triangle: usize) {
        let cut = layout.cut;
        let surface_triangle = layout.surface_triangle(triangle);
        let source = cut.base.source_of(&cut.surface, surface_triangle);
        let origins = self.traced.trace_corners(cut, surface_triangle, source);
        let columns = FORWARD.map(|k| layout.column(3 * triangle + k));

        let front_role = if source.turned { Role::Turned } else { Role::Outside };
        let front = FORWARD.map(|k| Corner { point: columns[k].front, origin: origins[k] });
        self.push(source, Side::Outside, front_role, front);
        if layout.depth_share(triangle) == 0.0 {
            return;
        }
        let back_role = if source.turned { Role::Turned } else { Role::Reversed };
        let back = REVERSED.map(|k| Corner { point: columns[k].back, origin: origins[k] });
        self.push(source, Side::Back, back_role, back);

        for half in corners_of(triangle) {
            if layout.is_border(half) {
                self.add_wall(layout, source, half, front);
            }
        }
    }

    /// Adds the quads under a half-edge. `front` has the corners of its triangle on the outside.
    fn add_wall(&mut self, layout: &Layout, source: &Triangle, half: usize, front: [Corner; 3]) {
        let from = front[half % 3];
        let to = front[next(half) % 3];
        let below = |corner: Corner, rows: u32| Corner { point: corner.point + rows, ..corner };
        // A quad starts under the edge's lower point. So does the neighbour's, and both are split along one diagonal.
        let starts_under_from = layout.surface_point(half) < layout.surface_point(next(half));
        for row in 0..layout.settings.segments as u32 {
            let mut quad = [below(to, row), below(from, row), below(from, row + 1), below(to, row + 1)];
            if starts_under_from {
                quad.rotate_left(1);
            }
            self.push(source, Side::Edge, Role::Edge, quad);
        }
    }

    fn push<const N: usize>(&mut self, source: &Triangle, side: Side, role: Role, corners: [Corner; N]) {
        self.sizes.push(N as u8);
        self.source_faces.push(source.face);
        self.roles.push(role);
        self.sides.push(side);
        self.points.extend(corners.map(|corner| corner.point));
        self.traced.origins.extend(corners.map(|corner| corner.origin));
    }

    fn append(&mut self, later: Self) {
        let face_count = self.sizes.len() as u32;
        let corner_count = self.points.len();
        self.ends.extend(later.ends.iter().map(|end| face_count + end));
        self.loose_corners.extend(later.loose_corners.iter().map(|corner| corner_count + corner));
        self.sizes.extend(later.sizes);
        self.source_faces.extend(later.source_faces);
        self.roles.extend(later.roles);
        self.sides.extend(later.sides);
        self.points.extend(later.points);
        self.traced.append(later.traced);
    }
}

/// Sheets keep all the source's faces, also the degenerate ones that are no part of the surface. This lists each of those
/// under a triangle of the surface at one of its points, or else under the first.
fn assign_degenerate_triangles(cut: &Cut, context: &Context) -> Result<BTreeMap<usize, Vec<Triangle>>> {
    let mut assigned = BTreeMap::<usize, Vec<Triangle>>::new();
    if cut.base.degenerate.is_empty() {
        return Ok(assigned);
    }
    let mut triangle_at_source_point = vec![None; cut.source.positions.len()];
    for (corner, &point) in cut.surface.triangles.as_flattened().iter().enumerate() {
        context.check_at(corner)?;
        if let Some(&source_point) = cut.base.source_points.get(point as usize) {
            triangle_at_source_point[source_point as usize] = Some(triangle_of(corner) as u32);
        }
    }
    for (index, degenerate) in cut.base.degenerate.iter().enumerate() {
        context.check_at(index)?;
        let points = degenerate.points(&cut.source);
        let triangle = points.into_iter().find_map(|point| triangle_at_source_point[point as usize]);
        assigned.entry(triangle.unwrap_or(0) as usize).or_default().push(*degenerate);
    }
    Ok(assigned)
}
