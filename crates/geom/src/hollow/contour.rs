//! Makes the surface of a cavity by dual contouring (Ju, Losasso, Schaefer and Warren, "Dual contouring of Hermite
//! data"), which keeps sharp edges sharp.
//!
//! Each cell of the lattice that the surface passes through gets one point, where the surface's tangent planes on the
//! cell's edges meet. Each crossed edge gets a quad of the four cells around it.

use flinders_job::{Context, Result};
use glam::{DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::grid::{CrossedEdge, Grid};
use crate::Rays;
use crate::decimate::{Quadric, Triangles};
use crate::solid::cycle::Plane;

/// What the crossed edges of one cell add up to.
#[derive(Default)]
struct Cell {
    quadric: Quadric,
    /// The sum of the crossings, from the first of them.
    offsets: DVec3,
    first: DVec3,
    count: f64,
}

/// The closed surface around the nodes of `grid`. It faces away from them.
pub(super) fn contour(grid: &Grid, surface: &Rays, depth: f64, context: &Context) -> Result<Triangles> {
    let edges = grid.crossed_edges(context)?;
    let tangent_plane = |edge: &CrossedEdge| {
        context.check()?;
        let ends = [edge.start, edge.start + IVec3::AXES[edge.axis]].map(|node| grid.lattice.position(node));
        let [start, end] = ends;
        Ok(find_crossing(if edge.starts_in_cavity { [end, start] } else { ends }, surface, depth))
    };
    let planes: Vec<Plane> = edges.par_iter().map(tangent_plane).collect::<Result<_>>()?;

    let mut cells: Vec<Cell> = Vec::new();
    let mut index_of_cell = FxHashMap::default();
    let mut quads = Vec::with_capacity(edges.len());
    for (index, (edge, plane)) in edges.iter().zip(&planes).enumerate() {
        context.check_at(index)?;
        let [u, v] = [1, 2].map(|turn| IVec3::AXES[(edge.axis + turn) % 3]);
        let mut quad = [u + v, v, IVec3::ZERO, u].map(|back| {
            let index = *index_of_cell.entry(edge.start - back).or_insert_with(|| {
                cells.push(Cell { first: plane.point, ..Cell::default() });
                cells.len() as u32 - 1
            });
            let cell = &mut cells[index as usize];
            cell.quadric += Quadric::of_plane(plane.point - cell.first, plane.normal);
            cell.offsets += plane.point - cell.first;
            cell.count += 1.0;
            index
        });
        if !edge.starts_in_cavity {
            quad.reverse();
        }
        quads.push(quad);
    }

    let place = |cell: &Cell| {
        context.check()?;
        Ok(cell_point(cell, grid.lattice.spacing, surface, depth))
    };
    let points: Vec<DVec3> = cells.par_iter().map(place).collect::<Result<_>>()?;
    let mut triangles = Vec::with_capacity(2 * quads.len());
    for ([a, b, c, d], plane) in quads.into_iter().zip(planes) {
        // The diagonal that keeps nearer to the surface follows a crease.
        let error =
            |from: u32, to: u32| plane.height(points[from as usize].midpoint(points[to as usize])).abs();
        triangles.extend(if error(a, c) <= error(b, d) {
            [[a, b, c], [a, c, d]]
        } else {
            [[a, b, d], [b, c, d]]
        });
    }
    Ok(Triangles { points, triangles })
}

/// Where the distance to `surface` passes `depth` between a shallow and a deep point, by Newton's method within a
/// bracket. The plane there faces along the gradient.
fn find_crossing([shallow, deep]: [DVec3; 2], surface: &Rays, depth: f64) -> Plane {
    const MOST_STEPS: usize = 8;
    let length = shallow.distance(deep);
    let mut low = 0.0;
    let mut high = 1.0;
    let mut share = 0.5;
    let mut plane = Plane { point: shallow.midpoint(deep), normal: (deep - shallow) / length };
    for _ in 0..MOST_STEPS {
        let point = shallow.lerp(deep, share);
        let Some(nearest) = surface.nearest(point, depth + 1.01 * length) else { break };
        let (gradient, distance) = (point - nearest).normalize_and_length();
        plane = Plane { point, normal: gradient };
        if (distance - depth).abs() < 1e-3 * length {
            plane.point = nearest + gradient * depth;
            break;
        }
        *(if distance < depth { &mut low } else { &mut high }) = share;
        let newton = share + (depth - distance) / gradient.dot(deep - shallow);
        share = if newton > low && newton < high { newton } else { (low + high) / 2.0 };
    }
    plane
}

/// Where the planes of `cell` meet, if that is nearby and about at the right depth. Otherwise the mean of its crossings.
fn cell_point(cell: &Cell, spacing: f64, surface: &Rays, depth: f64) -> DVec3 {
    let mean = cell.offsets / cell.count;
    let best = cell.quadric.minimum_near(mean);
    let moved = best.distance(mean);
    let is_deep_enough = || surface.nearest(cell.first + best, depth - 0.2 * spacing).is_none();
    let is_sound = moved < 0.05 * spacing || (moved < 1.2 * spacing && is_deep_enough());
    cell.first + if is_sound { best } else { mean }
}
