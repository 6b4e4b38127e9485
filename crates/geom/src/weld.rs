//! Joins points. Faces are never removed, not even those that collapse.

use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, NONE, Origins, Remap, tabulate};
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::{first_by_key, number_firsts};

/// The bits of a position, with −0 as 0.
#[inline]
pub fn position_key(position: DVec3) -> [u64; 3] {
    (position + DVec3::ZERO).to_array().map(f64::to_bits)
}

/// Joins the points of one `class` that lie within `distance`; at 0, those at exactly one position. Each point
/// joins the first earlier one that stayed, so a long chain of near points does not collapse into one.
pub fn weld(
    mesh: &Mesh,
    distance: f64,
    class: impl Fn(usize) -> u64 + Sync + Send,
    context: &Context,
) -> Result<Mesh> {
    context.check()?;
    Ok(weld_now(mesh, distance, class))
}

pub(crate) fn weld_now(mesh: &Mesh, distance: f64, class: impl Fn(usize) -> u64 + Sync + Send) -> Mesh {
    let key = |point: usize| (position_key(mesh.positions[point]), class(point));
    let mut earlier = first_by_key(mesh.positions.len(), key);
    if distance > 0.0 {
        join_near(mesh, distance, &class, &mut earlier);
    }
    let (new_point, kept) = number_firsts(earlier);
    if kept.len() == mesh.positions.len() {
        return mesh.clone();
    }
    let corners = mesh.topology.corners();
    Remap {
        topology: mesh
            .topology
            .with_corners(tabulate(corners.len(), |corner| new_point[corners[corner] as usize])),
        positions: tabulate(kept.len(), |point| mesh.positions[kept[point] as usize]),
        points: Origins::Gathered(kept),
        ..Remap::default()
    }
    .apply(&mesh.with_values_on_corners())
}

fn join_near(mesh: &Mesh, distance: f64, class: &impl Fn(usize) -> u64, earlier: &mut [u32]) {
    let bounds = mesh.bounds();
    // In cells of twice the distance, all that is near a point lies in eight of them.
    let side = (2.0 * distance).max(bounds.size() * 1e-15);
    let mut last_in_cell = FxHashMap::<([i64; 3], u64), u32>::default();
    let mut before = vec![NONE; earlier.len()];
    for (point, &position) in mesh.positions.iter().enumerate() {
        if earlier[point] as usize != point {
            continue;
        }
        let in_cells = (position - bounds.min) / side;
        let cell =
            |shift: DVec3| ((in_cells + shift).floor().to_array().map(|index| index as i64), class(point));
        let around = (0..8)
            .map(|octant| DVec3::from_array([1, 2, 4].map(|bit| if octant & bit == 0 { -0.5 } else { 0.5 })));
        let stayers = around.flat_map(|shift| {
            let next = |other: &u32| Some(before[*other as usize]).filter(|&next| next != NONE);
            std::iter::successors(last_in_cell.get(&cell(shift)).copied(), next)
        });
        match stayers.filter(|&other| mesh.positions[other as usize].distance(position) <= distance).min() {
            Some(other) => earlier[point] = other,
            None => before[point] = last_in_cell.insert(cell(DVec3::ZERO), point as u32).unwrap_or(NONE),
        }
    }
}

/// Gives each label's faces points of their own, where faces of several labels share one.
pub fn unweld(mesh: &Mesh, labels: &[i32]) -> Mesh {
    let mut points: Vec<u32> = (0..mesh.positions.len() as u32).collect();
    let (mut owners, mut copies) = (vec![None; points.len()], FxHashMap::default());
    let mut corners = Vec::with_capacity(mesh.topology.corners().len());
    for (face, &label) in labels.iter().enumerate() {
        for &point in mesh.topology.face(face) {
            let copy = || {
                points.push(point);
                points.len() as u32 - 1
            };
            let is_own = *owners[point as usize].get_or_insert(label) == label;
            corners.push(if is_own { point } else { *copies.entry((point, label)).or_insert_with(copy) });
        }
    }
    if copies.is_empty() {
        return mesh.clone();
    }
    let positions = tabulate(points.len(), |point| mesh.positions[points[point] as usize]);
    let topology = mesh.topology.with_corners(corners);
    Remap { topology, positions, points: Origins::Gathered(points), ..Remap::default() }.apply(mesh)
}
