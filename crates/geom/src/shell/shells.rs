//! Makes shapes of some fragments of a cut, as one mesh.
//!
//! `layout` plans the shapes, `points` and `faces` fill them in, and one remap carries the source's attributes over.

use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::{FaceSet, Mesh, NONE, Remap, Topology};
use glam::DVec3;

use super::depths::Depths;
use super::faces::Faces;
use super::layout::{Extent, Layout};
use super::points::Points;
use super::settings::{Settings, Side};
use super::trace::Traced;
use crate::cancel::{try_tabulate, try_tasks};
use crate::cut::{Cut, corners_of};
use crate::groups::Groups;
use crate::mass::Mass;

/// Shapes, as runs of the faces of one mesh.
pub struct Shells {
    pub mesh: Mesh,
    /// Where each shape's faces start, and where the last ends.
    pub offsets: Vec<u32>,
    /// The side of each face.
    pub sides: Vec<Side>,
    /// The points of each shape.
    pub points: Groups,
    pub masses: Vec<Mass>,
}

impl Shells {
    /// A shape for each fragment.
    pub fn of_fragments(cut: &Cut, settings: &Settings, context: &Context) -> Result<Self> {
        let shares = depth_shares(cut, settings, context)?;
        Self::build(cut, &cut.fragments, settings, Extent::Shares(&shares), context)
    }

    /// A shape for each of the `chosen` fragments. Each comes with the share of the depths that it gets.
    pub fn of_some(
        cut: &Cut,
        chosen: &[(usize, f64)],
        settings: &Settings,
        context: &Context,
    ) -> Result<Self> {
        let mut shares = depth_shares(cut, settings, context)?;
        let mut shapes = Groups { offsets: vec![0], items: Vec::new() };
        for (index, &(fragment, share)) in chosen.iter().enumerate() {
            context.check_at(index)?;
            shares[fragment] *= share;
            shapes.items.extend(cut.fragments.get(fragment));
            shapes.offsets.push(shapes.items.len() as u32);
        }
        Self::build(cut, &shapes, settings, Extent::Shares(&shares), context)
    }

    /// The `chosen` fragments as one shape, with no walls between them.
    pub fn joined(
        cut: &Cut,
        chosen: impl Fn(usize) -> bool + Sync + Send,
        settings: &Settings,
        context: &Context,
    ) -> Result<Self> {
        let shape_of = |triangle: usize| if chosen(cut.fragment_of(triangle)) { 0 } else { NONE };
        let shapes = Groups::try_new(1, cut.surface.len(), context, shape_of)?;
        let shares = depth_shares(cut, settings, context)?;
        Self::build(cut, &shapes, settings, Extent::Shares(&shares), context)
    }

    /// The closed solid that lies `depths` under the surface. Under an open surface, which has no inside, it is a slab.
    pub fn core(cut: &Cut, depths: &Depths, context: &Context) -> Result<Self> {
        let settings =
            Settings { depths: Some(depths), segments: 1, size_dependence: false, exclude_closed: false };
        let shapes = Groups::runs(vec![0, cut.surface.len() as u32]);
        Self::build(cut, &shapes, &settings, Extent::Core, context)
    }

    /// `shapes` lists the surface's triangles in each shape.
    fn build(
        cut: &Cut,
        shapes: &Groups,
        settings: &Settings,
        extent: Extent,
        context: &Context,
    ) -> Result<Self> {
        let layout = Layout::new(cut, shapes, settings, extent, context)?;
        let Points { mut positions, traced: mut point_origins, shape_of } = Points::new(&layout, context)?;
        let points = Groups::from_dense_labels(shapes.len(), &shape_of, context)?;
        let mut faces = Faces::new(&layout, context)?;
        add_loose_points(cut, &mut faces, &mut positions, &mut point_origins);
        let offsets: Vec<u32> =
            shapes.offsets.iter().map(|&start| faces.count_before(start as usize)).collect();

        let topology = Topology::polygons(faces.sizes.iter().map(|&size| size.into()), faces.points);
        let mut geometry = Mesh::new(positions, topology);
        let masses = weigh_and_mend(&layout, &offsets, &mut geometry, context)?;
        let remap = Remap {
            topology: geometry.topology,
            positions: Arc::unwrap_or_clone(geometry.positions),
            points: point_origins.into_origins(),
            corners: faces.traced.into_origins(),
            faces: Some(faces.source_faces),
            roles: faces.roles,
            ..Remap::default()
        };
        let mut mesh = remap.apply(&cut.source);
        mesh.made_solid = settings.depths.is_some();
        select_sides(&mut mesh, &faces.sides, context)?;
        Ok(Self { mesh, offsets, sides: faces.sides, points, masses })
    }
}

/// The share of the depths that each fragment gets. At 0 it has no back.
fn depth_shares(cut: &Cut, settings: &Settings, context: &Context) -> Result<Vec<f64>> {
    let largest_area = cut.patches.iter().map(|patch| patch.area).fold(0.0, f64::max);
    try_tabulate(cut.patches.len(), context, |fragment| {
        let patch = &cut.patches[fragment];
        if settings.depths.is_none() || (patch.closed && settings.exclude_closed) {
            0.0
        } else if settings.size_dependence {
            (patch.area / largest_area).sqrt()
        } else {
            1.0
        }
    })
}

/// Gives each corner of a degenerate triangle a point of its own, since those are no part of the surface.
fn add_loose_points(cut: &Cut, faces: &mut Faces, positions: &mut Vec<DVec3>, point_origins: &mut Traced) {
    for &corner in &faces.loose_corners {
        let source_point = faces.points[corner];
        faces.points[corner] = positions.len() as u32;
        positions.push(cut.source.positions[source_point as usize]);
        point_origins.origins.push(source_point);
    }
}

/// The mass of each shape, whose faces start at `offsets`. A shape that proves to be inside out is mended first.
fn weigh_and_mend(
    layout: &Layout,
    offsets: &[u32],
    geometry: &mut Mesh,
    context: &Context,
) -> Result<Vec<Mass>> {
    let weigh = |geometry: &Mesh, shape: usize| {
        let faces = offsets[shape] as usize..offsets[shape + 1] as usize;
        Mass::try_of(geometry, faces, layout.is_closed(shape), context)
    };
    let mut masses = try_tasks(layout.shapes.len(), context, |shape| weigh(geometry, shape))?;
    let Some(depths) = layout.settings.depths else { return Ok(masses) };
    for (shape, mass) in masses.iter_mut().enumerate() {
        context.check_at(shape)?;
        if mass.volume <= 0.0
            && let Some(normal) = extrusion_normal(layout, shape)
        {
            extrude_straight(
                layout,
                shape,
                normal,
                depths.least,
                &mut Arc::make_mut(&mut geometry.positions)[..],
            );
            *mass = weigh(geometry, shape)?;
        }
    }
    Ok(masses)
}

/// The mean normal of a shape's patch. A patch that is closed, or whose normals cancel out, can't be extruded.
fn extrusion_normal(layout: &Layout, shape: usize) -> Option<DVec3> {
    let has_border = layout.shapes.range(shape).flat_map(corners_of).any(|half| layout.is_border(half));
    if !has_border {
        return None;
    }
    let area_vectors =
        layout.shapes.get(shape).iter().map(|&triangle| layout.cut.surface.area_vector(triangle as usize));
    area_vectors.sum::<DVec3>().try_normalize()
}

/// The last resort for a sliver that the shared offsets turn inside out: moves its back straight against `normal`, by
/// the shortest of its offsets.
fn extrude_straight(layout: &Layout, shape: usize, normal: DVec3, least_depth: f64, positions: &mut [DVec3]) {
    let columns = layout.shapes.range(shape).flat_map(corners_of).map(|corner| layout.column(corner));
    let lengths = columns
        .clone()
        .map(|column| positions[column.front as usize].distance(positions[column.back as usize]));
    let depth = lengths.fold(f64::INFINITY, f64::min).max(least_depth);
    let offset = normal * -depth;
    for column in columns {
        for (point, share) in column.rows() {
            positions[point as usize] = positions[column.front as usize] + offset * share;
        }
    }
}

/// Gives the mesh a selection for each side.
fn select_sides(mesh: &mut Mesh, sides: &[Side], context: &Context) -> Result<()> {
    let mut selections = Side::ALL.map(|_| FaceSet::with_capacity(sides.len()));
    for (face, &side) in sides.iter().enumerate() {
        context.check_at(face)?;
        selections[side as usize].insert(face);
    }
    for (side, faces) in Side::ALL.into_iter().zip(selections) {
        mesh.selections.set(side.name(), faces);
    }
    Ok(())
}
