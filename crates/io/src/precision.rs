//! What 32-bit floats would lose, and how writers avoid it.

use std::sync::Arc;

use flinders_geom::first_by_key;
use flinders_geom::weld::position_key;
use flinders_mesh::{Bounds, Mesh, indices_where};
use flinders_value::Random;
use glam::DVec3;

/// Whether something within `bounds` lies so far from `origin` that 32 bits would blur it.
pub(crate) fn is_far(bounds: &Bounds, origin: DVec3) -> bool {
    (bounds.centre() - origin).abs().max_element() > 100.0 * bounds.size()
}

/// Whether 32-bit coordinates would visibly change the mesh: as a whole, or in its typical edge.
pub(crate) fn needs_doubles(mesh: &Mesh) -> bool {
    let bounds = mesh.bounds();
    let edge = |face: usize| {
        mesh.corner_position(mesh.topology.start(face))
            .distance(mesh.corner_position(mesh.topology.start(face) + 1))
    };
    let mut edges: Vec<f64> =
        (0..mesh.face_count()).step_by(1 + mesh.face_count() / 1000).map(edge).collect();
    edges.sort_by(f64::total_cmp);
    let blurs_edges =
        edges.get(edges.len() / 2).is_some_and(|edge| bounds.reach() * f64::from(f32::EPSILON) > 1e-3 * edge);
    (blurs_edges || is_far(&bounds, DVec3::ZERO))
        && mesh.positions.iter().any(|at| at.as_vec3().as_dvec3() != *at)
}

/// In a solid that we made, moves points apart by a few units of the last place where they would be one in a file,
/// since a reader would weld them and open the solid. `frame` gives each point's object and its origin.
pub(crate) fn keep_points_apart(mesh: &mut Mesh, frame: impl Fn(usize) -> (u32, DVec3) + Sync + Send) {
    if !mesh.made_solid {
        return;
    }
    // Readers that weld with a tolerance mostly take 1e-8.
    let least = (1e-6 * mesh.bounds().size()).min(1e-7);
    for round in 1..=24 {
        let local = |point: usize| mesh.positions[point] - frame(point).1;
        let key = |point: usize| (frame(point).0, position_key(local(point).as_vec3().as_dvec3()));
        let first = first_by_key(mesh.positions.len(), key);
        let doubles = indices_where(first.len(), |point| first[point] as usize != point);
        if doubles.is_empty() {
            return;
        }
        let positions = Arc::make_mut(&mut mesh.positions);
        for point in doubles.into_iter().map(|point| point as usize) {
            let step =
                (2.0 * f64::from(f32::EPSILON) * (positions[point] - frame(point).1).abs().max_element())
                    .max(least);
            positions[point] +=
                Random::new(round).with(point as u64).direction() * (step * (1 + round) as f64);
        }
    }
}
