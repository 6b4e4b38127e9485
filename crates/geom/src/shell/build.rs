//! Makes the outer faces, backs and side walls of shapes.
//!
//! Each shape gets a point for each fan of its own triangles, so it has no pinches, and a wall on each edge without
//! a twin in it. That makes every thick shape closed, whatever holes its patch has.

use std::collections::BTreeMap;

use flinders_job::{Context, Result};
use flinders_mesh::math::offsets;
use flinders_mesh::{Domain, Mesh, NONE, Remap, Role, Topology, by_chunks, tabulate};
use glam::DVec3;
use rayon::prelude::*;

use super::trace::Traced;
use super::{Depth, Settings, Shells, Side};
use crate::cut::{Cut, Triangle, fans, next};
use crate::{Groups, Mass};

/// `shapes` lists the triangles of each shape.
pub(super) fn build(
    cut: &Cut,
    shapes: &Groups,
    settings: &Settings,
    depth: Depth,
    context: &Context,
) -> Result<Shells> {
    let layout = Layout::new(cut, shapes, settings, depth, context)?;
    let Points { mut positions, mut traced, shape_of } = layout.points();
    let mut faces = Faces::new(cut);
    by_chunks(shapes.items.len(), |range| layout.faces(range))
        .into_iter()
        .for_each(|later| faces.append(later));
    let offsets: Vec<u32> = shapes
        .offsets
        .iter()
        .map(|&at| at.checked_sub(1).map_or(0, |last| faces.ends[last as usize]))
        .collect();
    let points = Groups::new(shapes.len(), shape_of.len(), |point| shape_of[point]);

    // Triangles without area bring their own points, since they are no part of the surface.
    for at in std::mem::take(&mut faces.loose_corners) {
        let source_point = std::mem::replace(&mut faces.points[at], positions.len() as u32);
        positions.push(cut.source.positions[source_point as usize]);
        traced.from.push(source_point);
    }
    let mut bare =
        Mesh::new(positions, Topology::polygons(faces.sizes.iter().map(|&size| size.into()), faces.points));
    let is_closed = |triangle: &u32| {
        let fragment = cut.labels[*triangle as usize] as usize;
        matches!(depth, Depth::Core)
            || depth.share(cut, *triangle as usize) > 0.0
            || cut.patches[fragment].closed
    };
    let weigh = |bare: &Mesh, shape: usize| {
        Mass::of(
            bare,
            offsets[shape] as usize..offsets[shape + 1] as usize,
            shapes.get(shape).iter().all(is_closed),
        )
    };
    let mut masses: Vec<Mass> = (0..shapes.len()).into_par_iter().map(|shape| weigh(&bare, shape)).collect();
    for (shape, mass) in masses.iter_mut().enumerate() {
        if mass.volume <= 0.0 && layout.extrude_straight(shape, &mut bare) {
            *mass = weigh(&bare, shape);
        }
    }
    let remap = Remap {
        topology: bare.topology,
        positions: std::sync::Arc::unwrap_or_clone(bare.positions),
        points: traced.into_origins(),
        corners: faces.traced.into_origins(),
        faces: Some(faces.sources),
        roles: faces.roles,
        ..Remap::default()
    };
    Ok(Shells { mesh: remap.apply(&cut.source), offsets, sides: faces.sides, points, masses })
}

/// The triangles of the shapes, numbered in the order of the shapes, and the points that hang from their fans.
struct Layout<'a> {
    cut: &'a Cut,
    shapes: &'a Groups,
    settings: &'a Settings<'a>,
    depth: Depth<'a>,
    shape_of: Vec<u32>,
    /// Within one shape.
    twins: Vec<u32>,
    fan_of: Vec<u32>,
    first_corners: Vec<u32>,
    /// Where each fan's run of points starts: the outer one first, any rows of the wall, and the back last.
    columns: Vec<u32>,
    /// In sheets: the triangles without area that ride on each triangle of the surface.
    riders: BTreeMap<u32, Vec<Triangle>>,
}

struct Points {
    positions: Vec<DVec3>,
    traced: Traced,
    shape_of: Vec<u32>,
}

impl<'a> Layout<'a> {
    fn new(
        cut: &'a Cut,
        shapes: &'a Groups,
        settings: &'a Settings,
        depth: Depth<'a>,
        context: &Context,
    ) -> Result<Self> {
        let (surface, order) = (&cut.surface, &shapes.items);
        let (shape_of, mut rank) = (shapes.labels(surface.len()), vec![NONE; surface.len()]);
        order.iter().zip(0..).for_each(|(&triangle, at)| rank[triangle as usize] = at);
        let twins = tabulate(3 * order.len(), |half| {
            let triangle = order[half / 3] as usize;
            match surface.twins[3 * triangle + half % 3] {
                twin if twin != NONE && shape_of[twin as usize / 3] == shape_of[triangle] => {
                    3 * rank[twin as usize / 3] + twin % 3
                }
                _ => NONE,
            }
        });
        let (fan_of, first_corners) = fans(&twins);
        let riders = if settings.depths.is_none() { riders(cut) } else { BTreeMap::new() };
        let mut layout = Self {
            cut,
            shapes,
            settings,
            depth,
            shape_of,
            twins,
            fan_of,
            first_corners,
            columns: Vec::new(),
            riders,
        };

        let mut heights = tabulate(layout.first_corners.len(), |fan| {
            1 + u32::from(layout.share(layout.first_corners[fan] as usize / 3) > 0.0)
        });
        let walls = flinders_mesh::indices_where(layout.twins.len(), |half| {
            layout.twins[half] == NONE && layout.share(half / 3) > 0.0
        });
        let backs = if settings.depths.is_some() { order.len() } else { 0 };
        context
            .limits
            .check_faces(walls.len().saturating_mul(settings.segments).saturating_add(order.len() + backs))?;
        walls
            .iter()
            .for_each(|&half| heights[layout.fan_of[half as usize] as usize] = 1 + settings.segments as u32);
        layout.columns = offsets(heights.into_iter());
        Ok(layout)
    }

    fn share(&self, triangle: usize) -> f64 {
        self.depth.share(self.cut, self.shapes.items[triangle] as usize)
    }

    /// The point of the cut's surface at a corner.
    fn surface_point(&self, corner: usize) -> u32 {
        self.cut.surface.triangles[self.shapes.items[corner / 3] as usize][corner % 3]
    }

    /// The first and the last of the points that hang from a corner.
    fn column(&self, corner: usize) -> (u32, u32) {
        let fan = self.fan_of[corner] as usize;
        (self.columns[fan], self.columns[fan + 1] - 1)
    }

    fn points(&self) -> Points {
        let empty = || Points {
            positions: Vec::new(),
            traced: Traced::new(self.cut, Domain::Point),
            shape_of: Vec::new(),
        };
        let chunks = by_chunks(self.first_corners.len(), |fans| {
            let mut out = empty();
            for corner in self.first_corners[fans].iter().map(|&corner| corner as usize) {
                let (point, (top, back)) = (self.surface_point(corner), self.column(corner));
                let (mut position, origin) =
                    (self.cut.surface.positions[point as usize], out.traced.point(self.cut, point));
                if let (Depth::Core, Some(depths)) = (self.depth, self.settings.depths) {
                    position += depths.offsets[point as usize];
                }
                out.positions.push(position);
                if let Some(depths) = self.settings.depths.filter(|_| back > top) {
                    let offset = (depths.offsets[point as usize] * self.share(corner / 3))
                        .clamp_length_min(depths.least);
                    out.positions.extend(
                        (1..=back - top)
                            .map(|row| position + offset * (f64::from(row) / f64::from(back - top))),
                    );
                }
                out.traced.from.resize(out.positions.len(), origin);
                out.shape_of
                    .resize(out.positions.len(), self.shape_of[self.shapes.items[corner / 3] as usize]);
            }
            out
        });
        chunks.into_iter().fold(empty(), |mut all, later| {
            all.positions.extend(later.positions);
            all.traced.append(later.traced);
            all.shape_of.extend(later.shape_of);
            all
        })
    }

    fn faces(&self, triangles: std::ops::Range<usize>) -> Faces {
        let mut out = Faces::new(self.cut);
        for triangle in triangles {
            match self.settings.depths {
                Some(_) => self.solid_faces(triangle, &mut out),
                None => self.sheet_faces(triangle, &mut out),
            }
            out.ends.push(out.sizes.len() as u32);
        }
        out
    }

    /// A triangle as the source had it, with those that lie on it or ride on it.
    fn sheet_faces(&self, triangle: usize, out: &mut Faces) {
        let (cut, own) = (self.cut, self.shapes.items[triangle]);
        let origin = cut.surface.origins[own as usize];
        let copies = &cut.base.copies[cut.base.copies.partition_point(|copy| copy.0 < origin)..];
        let copies = copies.iter().take_while(|copy| copy.0 == origin).map(|copy| &copy.1);
        for source in [&cut.base.sources[origin as usize]].into_iter().chain(copies) {
            let origins = out.traced.corners(cut, own as usize, source);
            let order = if source.turned { [0, 2, 1] } else { [0, 1, 2] };
            out.push(
                source,
                Side::Outside,
                Role::Outside,
                order.map(|k| (self.column(3 * triangle + k).0, origins[k])),
            );
        }
        for rider in self.riders.get(&own).into_iter().flatten() {
            out.loose_corners.extend(out.points.len()..out.points.len() + 3);
            out.push(
                rider,
                Side::Outside,
                Role::Outside,
                [0, 1, 2].map(|k| (rider.points(&cut.source)[k], rider.corners[k])),
            );
        }
    }

    fn solid_faces(&self, triangle: usize, out: &mut Faces) {
        let own = self.shapes.items[triangle] as usize;
        let source = self.cut.base.source_of(&self.cut.surface, own);
        let origins = out.traced.corners(self.cut, own, source);
        let columns = [0, 1, 2].map(|k| self.column(3 * triangle + k));
        let (front, back) =
            if source.turned { (Role::Turned, Role::Turned) } else { (Role::Outside, Role::Reversed) };
        out.push(source, Side::Outside, front, [0, 1, 2].map(|k| (columns[k].0, origins[k])));
        if self.share(triangle) == 0.0 {
            return;
        }
        out.push(source, Side::Back, back, [0, 2, 1].map(|k| (columns[k].1, origins[k])));
        for half in (3 * triangle..3 * triangle + 3).filter(|&half| self.twins[half] == NONE) {
            let (a, b) = (half % 3, next(half) % 3);
            for row in 0..self.settings.segments as u32 {
                let at = |k: usize, row: u32| (columns[k].0 + row, origins[k]);
                let mut quad = [at(b, row), at(a, row), at(a, row + 1), at(b, row + 1)];
                // The neighbour's wall starts at the same point, and so is split along the same diagonal.
                if self.surface_point(half) < self.surface_point(next(half)) {
                    quad.rotate_left(1);
                }
                out.push(source, Side::Edge, Role::Edge, quad);
            }
        }
    }

    /// The last resort for a sliver whose shared offsets turn it inside out: moves its back straight behind it.
    /// Returns whether the shape is one that this can mend.
    fn extrude_straight(&self, shape: usize, bare: &mut Mesh) -> bool {
        let triangles = self.shapes.offsets[shape] as usize..self.shapes.offsets[shape + 1] as usize;
        let facing: DVec3 =
            self.shapes.get(shape).iter().map(|&at| self.cut.surface.area_vector(at as usize)).sum();
        let has_walls = self.twins[3 * triangles.start..3 * triangles.end].contains(&NONE);
        let (Some(depths), Some(normal), true) = (self.settings.depths, facing.try_normalize(), has_walls)
        else {
            return false;
        };
        let columns = || (3 * triangles.start..3 * triangles.end).map(|corner| self.column(corner));
        let positions = std::sync::Arc::make_mut(&mut bare.positions);
        let lengths = columns().map(|(top, back)| positions[top as usize].distance(positions[back as usize]));
        let offset = normal * -lengths.fold(f64::INFINITY, f64::min).max(depths.least);
        for (top, back) in columns() {
            for row in 1..=back - top {
                positions[(top + row) as usize] =
                    positions[top as usize] + offset * (f64::from(row) / f64::from(back - top));
            }
        }
        true
    }
}

/// Gives each triangle without area to a triangle of the surface at one of its points, or else to the first.
fn riders(cut: &Cut) -> BTreeMap<u32, Vec<Triangle>> {
    let mut riders = BTreeMap::<u32, Vec<Triangle>>::new();
    if cut.base.empty.is_empty() {
        return riders;
    }
    let mut host_at = vec![None; cut.source.positions.len()];
    for (corner, &point) in cut.surface.triangles.as_flattened().iter().enumerate() {
        if let Some(&source_point) = cut.base.source_points.get(point as usize) {
            host_at[source_point as usize] = Some(corner as u32 / 3);
        }
    }
    for rider in &cut.base.empty {
        let host = rider.points(&cut.source).into_iter().find_map(|point| host_at[point as usize]);
        riders.entry(host.unwrap_or(0)).or_default().push(*rider);
    }
    riders
}

/// New faces, and where they came from.
struct Faces {
    sizes: Vec<u8>,
    points: Vec<u32>,
    traced: Traced,
    sources: Vec<u32>,
    roles: Vec<Role>,
    sides: Vec<Side>,
    /// How many faces there are after each triangle of the layout.
    ends: Vec<u32>,
    /// The corners whose entry in `points` is still a point of the source.
    loose_corners: Vec<usize>,
}

impl Faces {
    fn new(cut: &Cut) -> Self {
        let traced = Traced::new(cut, Domain::Corner);
        Self {
            sizes: vec![],
            points: vec![],
            traced,
            sources: vec![],
            roles: vec![],
            sides: vec![],
            ends: vec![],
            loose_corners: vec![],
        }
    }

    /// Each of `corners` is a new point and the corner's origin.
    fn push<const N: usize>(&mut self, source: &Triangle, side: Side, role: Role, corners: [(u32, u32); N]) {
        self.sizes.push(N as u8);
        self.points.extend(corners.map(|corner| corner.0));
        self.traced.from.extend(corners.map(|corner| corner.1));
        self.sources.push(source.face);
        self.roles.push(role);
        self.sides.push(side);
    }

    fn append(&mut self, later: Self) {
        self.ends.extend(later.ends.iter().map(|end| end + self.sizes.len() as u32));
        self.loose_corners.extend(later.loose_corners.iter().map(|at| at + self.points.len()));
        self.sizes.extend(later.sizes);
        self.points.extend(later.points);
        self.traced.append(later.traced);
        self.sources.extend(later.sources);
        self.roles.extend(later.roles);
        self.sides.extend(later.sides);
    }
}
