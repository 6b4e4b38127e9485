//! Moves pieces apart.

use flinders_mesh::{Bounds, Mesh, NONE, tabulate};
use glam::DVec3;

use super::rounding;
use crate::Sets;

pub struct Exploded {
    pub positions: Vec<DVec3>,
    /// How many pieces have a point in common with another, and so travel with it.
    pub tied: usize,
}

/// Moves each piece by `distance`, away from the centre of them all. `labels` gives each face's index into `bounds`.
pub fn explode(mesh: &Mesh, labels: &[i32], bounds: &[Bounds], distance: f64) -> Exploded {
    let ties = Sets::new(bounds.len());
    let mut of_point = vec![NONE; mesh.positions.len()];
    for (face, &piece) in labels.iter().enumerate() {
        for &point in mesh.topology.face(face) {
            let before = std::mem::replace(&mut of_point[point as usize], piece as u32);
            if before != NONE && before != piece as u32 {
                ties.join(before, piece as u32);
            }
        }
    }
    let (body_of, firsts) = ties.numbered();
    let mut bodies = vec![(Bounds::EMPTY, 0); firsts.len()];
    for (piece, &body) in body_of.iter().enumerate().filter(|(piece, _)| !bounds[*piece].is_empty()) {
        let (joint, members) = bodies[body as usize];
        bodies[body as usize] = (joint.union(bounds[piece]), members + 1);
    }
    let whole = Bounds::around(bounds.iter().copied());
    let tolerance = rounding(mesh, &whole);
    let shifts = tabulate(bodies.len(), |body| {
        let away = bodies[body].0.centre() - whole.centre();
        (away.abs().max_element() > tolerance).then(|| away.normalize() * distance)
    });
    let positions = tabulate(of_point.len(), |point| {
        let shift = body_of.get(of_point[point] as usize).and_then(|&body| shifts[body as usize]);
        shift.map_or(mesh.positions[point], |shift| mesh.positions[point] + shift)
    });
    Exploded { positions, tied: bodies.iter().map(|body| body.1).filter(|&members| members > 1).sum() }
}
