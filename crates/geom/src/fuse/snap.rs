//! Removes the rounding errors of a file where they would keep shells apart.
//!
//! The union is exact, so a gap of one bit between a table's leg and its top would leave two solids.

use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::{Blend, Bounds, Mesh, Origins, Remap, Topology};
use glam::DVec3;
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::Rays;
use crate::cancel::try_indices_where;
use crate::edges::{edges, half_edges};
use crate::solid::cell::envelope;

/// Makes coordinates equal that are within `tolerance`, each axis by itself. Faces that are nearly level or upright
/// then lie exactly in one plane with their like.
pub(super) fn snap_coordinates(mesh: &mut Mesh, tolerance: f64, context: &Context) -> Result<()> {
    let positions = Arc::make_mut(&mut mesh.positions);
    for axis in 0..3 {
        context.check()?;
        let mut order: Vec<u32> = (0..positions.len() as u32).collect();
        order.par_sort_unstable_by(|&a, &b| {
            positions[a as usize][axis].total_cmp(&positions[b as usize][axis])
        });
        let mut level = f64::NEG_INFINITY;
        for point in order {
            let coordinate = &mut positions[point as usize][axis];
            if *coordinate - level > tolerance {
                level = *coordinate;
            }
            *coordinate = level;
        }
    }
    Ok(())
}

/// Closes T-junctions: where a point of a border lies on an edge of a border, that edge's face gets a corner there.
pub(super) fn stitch_borders(mesh: &Mesh, tolerance: f64, context: &Context) -> Result<Mesh> {
    let ends = half_edges(&mesh.topology, context)?;
    let edges = edges(mesh.positions.len(), ends.len(), context, |half| ends[half])?;
    let mut is_border = vec![false; ends.len()];
    let mut border_points = Vec::new();
    for halves in edges.iter() {
        if let [half] = *halves {
            is_border[half as usize] = true;
            border_points.extend(ends[half as usize]);
        }
    }
    if border_points.is_empty() {
        return Ok(mesh.clone());
    }
    border_points.sort_unstable();
    border_points.dedup();
    let position = |point: u32| mesh.positions[point as usize];
    let tree = RTree::bulk_load(
        border_points.iter().map(|&point| GeomWithData::new(position(point).to_array(), point)).collect(),
    );

    let mut sizes = Vec::new();
    let mut points = Vec::new();
    let mut origins = Vec::new();
    let mut blends = Vec::new();
    for face in 0..mesh.face_count() {
        context.check_at(face)?;
        let first_corner = points.len();
        for corner in mesh.topology.range(face) {
            points.push(mesh.topology.corners()[corner]);
            origins.push(corner as u32);
            if !is_border[corner] {
                continue;
            }
            let [from, to] = ends[corner].map(position);
            let mut on_edge = Vec::new();
            for entry in tree.locate_in_envelope(envelope(&Bounds::of([from, to]).grown(tolerance))) {
                let share = (position(entry.data) - from).dot(to - from) / from.distance_squared(to);
                let is_on_edge = share > 0.0
                    && share < 1.0
                    && from.lerp(to, share).distance(position(entry.data)) <= tolerance;
                if is_on_edge && !mesh.topology.face(face).contains(&entry.data) {
                    on_edge.push((share, entry.data));
                }
            }
            on_edge.sort_by(|(a, _), (b, _)| a.total_cmp(b));
            let next = mesh.topology.next(face, corner) as u32;
            for (share, point) in on_edge {
                points.push(point);
                origins.push((ends.len() + blends.len()) as u32);
                blends.push(Blend { from: [corner as u32, next, next], weights: [1.0 - share, share, 0.0] });
            }
        }
        sizes.push((points.len() - first_corner) as u32);
    }
    if blends.is_empty() {
        return Ok(mesh.clone());
    }
    let remap = Remap {
        topology: Topology::polygons(sizes.iter().copied(), points),
        positions: mesh.positions.to_vec(),
        corners: Origins::Weighted(origins, blends),
        ..Remap::default()
    };
    Ok(remap.apply(&mesh.with_values_on_corners()))
}

/// Where slanted faces of two shells lie against each other within `tolerance`, moves each into the other's shell.
/// Snapping can't bring those into one plane.
pub(super) fn press_together(
    mesh: &mut Mesh,
    triangles: &[[u32; 3]],
    shell_of_triangle: &[u32],
    tolerance: f64,
    context: &Context,
) -> Result<()> {
    const OPPOSITE: f64 = -0.9999;
    const ALIKE: f64 = 0.99;
    let rays = Rays::new(&mesh.positions[..], triangles);
    let normal_of = |triangle: usize| double_area(rays.corners(triangle)).normalize_or_zero();
    let lies_in_plane_of = |triangle: usize, other: usize| {
        let [origin, ..] = rays.corners(other);
        rays.corners(triangle).iter().all(|corner| (corner - origin).dot(normal_of(other)).abs() <= tolerance)
    };
    let touching = try_indices_where(triangles.len(), context, |own| {
        let normal = normal_of(own);
        let is_slanted = normal.abs().max_element() < 1.0 - 1e-12;
        let mut touches = false;
        if is_slanted {
            rays.around(Bounds::of(rays.corners(own)), tolerance, |other| {
                touches = touches
                    || shell_of_triangle[other] != shell_of_triangle[own]
                        && normal.dot(normal_of(other)) < OPPOSITE
                        && (lies_in_plane_of(own, other) || lies_in_plane_of(other, own));
            });
        }
        touches
    })?;
    if touching.is_empty() {
        return Ok(());
    }

    let mut directions = vec![Vec::<DVec3>::new(); mesh.positions.len()];
    for triangle in touching {
        let normal = normal_of(triangle as usize);
        for point in triangles[triangle as usize] {
            let own = &mut directions[point as usize];
            if own.iter().all(|direction| direction.dot(normal) < ALIKE) {
                own.push(normal);
            }
        }
    }
    for (position, directions) in Arc::make_mut(&mut mesh.positions).iter_mut().zip(directions) {
        *position += directions.into_iter().sum::<DVec3>() * tolerance;
    }
    snap_coordinates(mesh, tolerance / 16.0, context)
}
