//! Makes an oriented, manifold surface of any mesh, without moving a point.
//!
//! Faces that coincide count once (`faces`). Non-manifold edges are split (`pairing`). Flipped faces are turned
//! (`winding`). Last, each fan of triangles gets a point of its own, which splits the non-manifold points.

use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, names};

use super::base::Base;
use super::faces::{Duplicate, SourceTriangles, Triangle};
use super::split::{EdgeSplit, Interior};
use super::surface::{Surface, fans, triangle_of};
use super::winding::{OrientedShells, Winding};
use crate::cancel::{try_indices_where, try_tabulate, try_to_vec};
use crate::edges::edges;

/// The base of `mesh`, and its surface. Where `pieces` gives the piece of each face, faces of one piece are joined in
/// preference to others.
pub(crate) fn orient(mesh: &Mesh, pieces: Option<&[i32]>, context: &Context) -> Result<(Base, Surface)> {
    let mut winding = wind_shells_with_area(mesh, pieces, context)?;
    let OrientedShells { shells, bodies } = winding.face_outward(context)?;
    let Winding { triangles, pairing, shell_of, .. } = winding;
    let SourceTriangles { distinct: mut sources, mut duplicates, degenerate } = triangles;
    align_duplicates(mesh, &mut sources, &mut duplicates, context)?;

    let fans = fans(&pairing.twins, context)?;
    let source_points = try_tabulate(fans.firsts.len(), context, |fan| {
        let corner = fans.firsts[fan] as usize;
        sources[triangle_of(corner)].points(mesh)[corner % 3]
    })?;
    let (triangles, _) = fans.class_of.as_chunks();
    let position = |point: usize| mesh.positions[source_points[point] as usize];
    let surface = Surface {
        positions: try_tabulate(source_points.len(), context, position)?,
        blends: Vec::new(),
        triangles: try_to_vec(triangles, context)?,
        twins: pairing.twins,
        origins: (0..triangles.len() as u32).collect(),
    };
    let base = Base {
        triangles: try_to_vec(triangles, context)?,
        areas: shell_areas(&surface, &shell_of, shells.len(), context)?,
        split_points: find_split_points(mesh, &source_points, context)?,
        sources,
        source_points,
        shell_of,
        shells,
        bodies,
        duplicates,
        degenerate,
        split_edges: pairing.split_edges,
        polygons: mesh.labels(names::POLYGON).cloned(),
    };
    Ok((base, part_double_edges(surface, context)?))
}

/// Winds the mesh's triangles. If some shells turn out to have no area at all, it starts again without them.
fn wind_shells_with_area<'a>(
    mesh: &'a Mesh,
    pieces: Option<&[i32]>,
    context: &Context,
) -> Result<Winding<'a>> {
    let all = SourceTriangles::new(mesh, pieces, |_| false, context)?;
    let winding = Winding::new(mesh, pieces, all, context)?;
    let left_out = winding.triangles_of_degenerate_shells(context)?;
    if left_out.is_empty() {
        return Ok(winding);
    }
    let rest = SourceTriangles::new(mesh, pieces, |triangle| left_out.contains(&triangle.corners), context)?;
    Winding::new(mesh, pieces, rest, context)
}

/// Sorts the duplicates by their originals, and gives each its original's order of corners. Of the two sides of a
/// sheet, the one that faces the right way becomes the original.
fn align_duplicates(
    mesh: &Mesh,
    originals: &mut [Triangle],
    duplicates: &mut [Duplicate],
    context: &Context,
) -> Result<()> {
    duplicates.sort_by_key(|duplicate| duplicate.original);
    for (index, duplicate) in duplicates.iter_mut().enumerate() {
        context.check_at(index)?;
        let original = &mut originals[duplicate.original as usize];
        duplicate.triangle = duplicate.triangle.aligned_with(original, mesh);
        if original.turned && !duplicate.triangle.turned {
            std::mem::swap(original, &mut duplicate.triangle);
        }
    }
    Ok(())
}

fn shell_areas(
    surface: &Surface,
    shell_of: &[u32],
    shell_count: usize,
    context: &Context,
) -> Result<Vec<f64>> {
    let triangle_areas =
        try_tabulate(surface.len(), context, |triangle| surface.area_vector(triangle).length())?;
    let mut areas = vec![0.0; shell_count];
    for (triangle, area) in triangle_areas.into_iter().enumerate() {
        context.check_at(triangle)?;
        areas[shell_of[triangle] as usize] += area;
    }
    Ok(areas)
}

/// Pairs each later copy of one of the source's points with its first copy.
fn find_split_points(mesh: &Mesh, source_points: &[u32], context: &Context) -> Result<Vec<[u32; 2]>> {
    let mut first_copies = vec![None; mesh.positions.len()];
    let mut pairs = Vec::new();
    for (point, &source_point) in source_points.iter().enumerate() {
        context.check_at(point)?;
        match first_copies[source_point as usize] {
            Some(first) => pairs.push([first, point as u32]),
            None => first_copies[source_point as usize] = Some(point as u32),
        }
    }
    Ok(pairs)
}

/// Where two edges still join the same two points, gives each a point of its own in the middle. An edge is then known
/// by its two points.
pub(crate) fn part_double_edges(surface: Surface, context: &Context) -> Result<Surface> {
    let by_points = edges(surface.positions.len(), surface.twins.len(), context, |half| surface.ends(half))?;
    let doubles = try_indices_where(by_points.len(), context, |group| {
        let halves = by_points.get(group);
        let halves_of_first_edge = if surface.twin(halves[0] as usize).is_some() { 2 } else { 1 };
        halves.len() > halves_of_first_edge
    })?;
    if doubles.is_empty() {
        return Ok(surface);
    }
    let mut is_double = vec![false; surface.twins.len()];
    for group in doubles {
        for &half in by_points.get(group as usize) {
            is_double[half as usize] = true;
        }
    }
    EdgeSplit::choose(&surface, context, |half| is_double[half])?.apply(
        |_| 0.5,
        Interior::FourTriangles,
        context,
    )
}
