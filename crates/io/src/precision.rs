//! What 32-bit floats would lose, and how writers avoid it.

use std::sync::Arc;

use flinders_geom::first_by_key;
use flinders_geom::weld::position_key;
use flinders_mesh::{Bounds, Mesh, indices_where};
use flinders_value::Random;
use glam::DVec3;

/// The spacing of 32-bit floats near 1. Near any other value it is about that many times as much.
const EPSILON: f64 = f32::EPSILON as f64;

/// Whether something within `bounds` lies so far from `origin` that 32 bits would blur it.
pub(crate) fn is_far(bounds: &Bounds, origin: DVec3) -> bool {
    /// At this many times its size from the origin, an object has lost two of its seven digits.
    const FAR: f64 = 100.0;
    (bounds.centre() - origin).abs().max_element() > FAR * bounds.size()
}

/// Whether 32-bit coordinates would visibly change the mesh: as a whole, or in its typical edge.
pub(crate) fn needs_doubles(mesh: &Mesh) -> bool {
    /// The share of an edge by which rounding may move its ends.
    const TOLERANCE: f64 = 1e-3;
    let bounds = mesh.bounds();
    let rounding = bounds.reach() * EPSILON;
    let blurs_edges = median_edge_length(mesh).is_some_and(|length| rounding > TOLERANCE * length);
    let is_rounded = |position: &DVec3| position.as_vec3().as_dvec3() != *position;
    (blurs_edges || is_far(&bounds, DVec3::ZERO)) && mesh.positions.iter().any(is_rounded)
}

/// An estimate, from the first edges of evenly spaced faces.
fn median_edge_length(mesh: &Mesh) -> Option<f64> {
    const SAMPLES: usize = 1000;
    let first_edge = |face: usize| {
        let corner = mesh.topology.start(face);
        mesh.corner_position(corner).distance(mesh.corner_position(corner + 1))
    };
    let step = 1 + mesh.face_count() / SAMPLES;
    let mut lengths: Vec<f64> = (0..mesh.face_count()).step_by(step).map(first_edge).collect();
    lengths.sort_by(f64::total_cmp);
    lengths.get(lengths.len() / 2).copied()
}

/// In a solid that we made, separates points that would round to one 32-bit position, since a reader would weld them
/// and so open the solid. `object_of` gives the object that a point is written in, and that object's origin.
///
/// Of each set of such points the first stays. The others are jittered by a few units in the last place, in a random
/// direction, and a little further in each round until none is left.
pub(crate) fn keep_points_apart(mesh: &mut Mesh, object_of: impl Fn(usize) -> (u32, DVec3) + Sync + Send) {
    const MOST_ROUNDS: u64 = 24;
    if !mesh.made_solid {
        return;
    }
    // Readers that weld with a tolerance mostly take 1e-8.
    let least_step = (1e-6 * mesh.bounds().size()).min(1e-7);
    for round in 1..=MOST_ROUNDS {
        let first_equal = first_by_key(mesh.positions.len(), |point| {
            let (object, origin) = object_of(point);
            let as_written = (mesh.positions[point] - origin).as_vec3();
            (object, position_key(as_written.as_dvec3()))
        });
        let duplicates = indices_where(first_equal.len(), |point| first_equal[point] as usize != point);
        if duplicates.is_empty() {
            return;
        }
        let positions = Arc::make_mut(&mut mesh.positions);
        for point in duplicates {
            let (_, origin) = object_of(point as usize);
            let position = &mut positions[point as usize];
            let step = (2.0 * EPSILON * (*position - origin).abs().max_element()).max(least_step);
            let direction = Random::new(round).with(u64::from(point)).direction();
            *position += direction * (step * (1 + round) as f64);
        }
    }
}
