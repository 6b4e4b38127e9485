//! Joins points that coincide or lie close together, and separates them again.
//!
//! Equal positions are found by hashing, and near ones in a hashed uniform grid. Faces are never removed, not even
//! those that collapse, so a face keeps its number.

use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, NONE, Origins, Remap};
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::cancel::{Cancel, try_repeat, try_tabulate};
use crate::equal::{Classes, try_first_by_key};

/// The bits of a position, with −0 as 0.
#[inline]
pub fn position_key(position: DVec3) -> [u64; 3] {
    (position + DVec3::ZERO).to_array().map(f64::to_bits)
}

/// Joins the points of one `class` that lie within `distance`; at 0, those at exactly one position. Each point
/// joins the first earlier one that was kept, so a long chain of near points does not collapse into one.
pub fn weld<C: Cancel>(
    mesh: &Mesh,
    distance: f64,
    class: impl Fn(usize) -> u64 + Sync + Send,
    context: &C,
) -> Result<Mesh, C::Error> {
    let key = |point: usize| (position_key(mesh.positions[point]), class(point));
    let mut earlier = try_first_by_key(mesh.positions.len(), context, key)?;
    if distance > 0.0 {
        join_near_points(mesh, distance, &class, &mut earlier, context)?;
    }
    let Classes { class_of: new_points, firsts: kept } = Classes::from_earlier(earlier, context)?;
    if kept.len() == mesh.positions.len() {
        return Ok(mesh.clone());
    }
    let old_corners = mesh.topology.corners();
    let corners =
        try_tabulate(old_corners.len(), context, |corner| new_points[old_corners[corner] as usize])?;
    let remap = Remap {
        topology: mesh.topology.with_corners(corners),
        positions: try_tabulate(kept.len(), context, |point| mesh.positions[kept[point] as usize])?,
        points: Origins::Gathered(kept),
        ..Remap::default()
    };
    Ok(remap.apply(&mesh.with_values_on_corners()))
}

/// A cell of the grid. Each class of points has a grid of its own.
#[derive(PartialEq, Eq, Hash)]
struct Cell {
    coordinates: [i64; 3],
    class: u64,
}

impl Cell {
    /// The cell around a `place` that is measured in cells.
    fn containing(place: DVec3, class: u64) -> Self {
        Self { coordinates: place.floor().to_array().map(|coordinate| coordinate as i64), class }
    }
}

/// Where `earlier` still holds a point itself, replaces that by the first kept point within `distance`, if any.
fn join_near_points<C: Cancel>(
    mesh: &Mesh,
    distance: f64,
    class: &impl Fn(usize) -> u64,
    earlier: &mut [u32],
    context: &C,
) -> Result<(), C::Error> {
    /// The least side of a cell, as a share of the mesh's size. It keeps the cells' coordinates exact.
    const LEAST_CELL: f64 = 1e-15;

    let bounds = mesh.bounds();
    // In cells of twice the distance, all that is near a point lies in eight of them.
    let cell_size = (2.0 * distance).max(bounds.size() * LEAST_CELL);
    // The kept points of each cell form a linked list.
    let mut last_in_cell = FxHashMap::<Cell, u32>::default();
    let mut previous_in_cell = try_repeat(NONE, earlier.len(), context)?;
    for (point, &position) in mesh.positions.iter().enumerate() {
        context.check_at(point)?;
        if earlier[point] as usize != point {
            continue;
        }
        let place = (position - bounds.min) / cell_size;
        let class = class(point);
        let mut first_near = NONE;
        for octant in 0..8 {
            let shift = DVec3::from_array([1, 2, 4].map(|bit| if octant & bit == 0 { -0.5 } else { 0.5 }));
            let mut other =
                last_in_cell.get(&Cell::containing(place + shift, class)).copied().unwrap_or(NONE);
            while other != NONE {
                if mesh.positions[other as usize].distance(position) <= distance {
                    first_near = first_near.min(other);
                }
                other = previous_in_cell[other as usize];
            }
        }
        if first_near != NONE {
            earlier[point] = first_near;
        } else if let Some(previous) = last_in_cell.insert(Cell::containing(place, class), point as u32) {
            previous_in_cell[point] = previous;
        }
    }
    Ok(())
}

/// Gives the faces of each label points of their own, where faces of several labels share one. The first label to
/// use a point keeps it, and the others get copies.
pub fn unweld(mesh: &Mesh, labels: &[i32], context: &Context) -> Result<Mesh> {
    let mut old_points: Vec<u32> = (0..mesh.positions.len() as u32).collect();
    let mut owners = vec![None; old_points.len()];
    let mut copies = FxHashMap::default();
    let mut corners = Vec::with_capacity(mesh.topology.corners().len());
    for (face, &label) in labels.iter().enumerate() {
        context.check_at(face)?;
        for &point in mesh.topology.face(face) {
            let owner = *owners[point as usize].get_or_insert(label);
            if owner == label {
                corners.push(point);
                continue;
            }
            let copy = copies.entry((point, label)).or_insert_with(|| {
                old_points.push(point);
                old_points.len() as u32 - 1
            });
            corners.push(*copy);
        }
    }
    if copies.is_empty() {
        return Ok(mesh.clone());
    }
    let remap = Remap {
        topology: mesh.topology.with_corners(corners),
        positions: try_tabulate(old_points.len(), context, |point| {
            mesh.positions[old_points[point] as usize]
        })?,
        points: Origins::Gathered(old_points),
        ..Remap::default()
    };
    Ok(remap.apply(mesh))
}

#[cfg(test)]
mod tests {
    use flinders_job::testing::assert_cancellable;
    use flinders_mesh::Topology;

    use super::*;

    /// Separate triangles in a row, each of which starts where the last one ended.
    fn row_of_triangles(count: usize) -> Mesh {
        let corners =
            |index: usize| [DVec3::ZERO, DVec3::X, DVec3::Y].map(|corner| corner + DVec3::X * index as f64);
        Mesh::new(
            (0..count).flat_map(corners).collect(),
            Topology::triangles((0..3 * count as u32).collect()),
        )
    }

    #[test]
    fn welding_can_be_cancelled() {
        let mesh = row_of_triangles(20 * 1024);
        // The search for near points and the numbering each pass over 60 × 1,024 points.
        assert_cancellable(120, |context| weld(&mesh, 0.01, |_| 0, context));
    }

    #[test]
    fn unwelding_can_be_cancelled() {
        let mesh = weld(&row_of_triangles(20 * 1024), 0.0, |_| 0, &Context::default()).unwrap();
        let labels: Vec<i32> = (0..mesh.face_count() as i32).collect();
        assert_cancellable(20, |context| unweld(&mesh, &labels, context));
    }
}
