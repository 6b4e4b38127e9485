//! Moves pieces apart.

use flinders_mesh::{Bounds, Mesh, NONE, tabulate};
use glam::DVec3;

use super::rounding;
use crate::Sets;

/// Which way each point of a mesh goes: with its piece, away from the centre of them all.
pub struct Explosion {
    piece_of_point: Vec<u32>,
    /// A unit vector for each piece that is off the centre.
    ways: Vec<Option<DVec3>>,
    /// The diagonal of the pieces' box.
    pub size: f64,
    /// How many pieces have a point in common with another, and so travel with it.
    pub tied: usize,
}

impl Explosion {
    /// `labels` gives each face's index into `bounds`.
    pub fn new(mesh: &Mesh, labels: &[i32], bounds: &[Bounds]) -> Self {
        let ties = Sets::new(bounds.len());
        let mut piece_of_point = vec![NONE; mesh.positions.len()];
        for (face, &piece) in labels.iter().enumerate() {
            for &point in mesh.topology.face(face) {
                let before = std::mem::replace(&mut piece_of_point[point as usize], piece as u32);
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
        let ways = tabulate(bounds.len(), |piece| {
            let away = bodies[body_of[piece] as usize].0.centre() - whole.centre();
            (away.abs().max_element() > tolerance).then(|| away.normalize())
        });
        let tied = bodies.iter().map(|body| body.1).filter(|&members| members > 1).sum();
        Self { piece_of_point, ways, size: whole.size(), tied }
    }

    /// The mesh's `positions`, each moved by `distance`.
    pub fn apply(&self, positions: &[DVec3], distance: f64) -> Vec<DVec3> {
        tabulate(positions.len(), |point| {
            let way = self.ways.get(self.piece_of_point[point] as usize).copied().flatten();
            way.map_or(positions[point], |way| positions[point] + way * distance)
        })
    }

    pub fn bytes(&self) -> usize {
        4 * self.piece_of_point.len() + 32 * self.ways.len()
    }
}
