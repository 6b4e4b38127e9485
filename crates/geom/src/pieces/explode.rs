//! An exploded view: each piece moves the same distance, straight away from the centre of them all.
//!
//! Pieces that share a point can't move apart without tearing it, so they move as one group.

use flinders_job::{Context, Result};
use flinders_mesh::{Bounds, Mesh, NONE, tabulate};
use glam::DVec3;

use super::number::rounding_error;
use crate::Sets;

/// The direction in which each point of a mesh moves. It does not depend on the distance, so it can be cached.
pub struct Explosion {
    /// It is `NONE` for a point without a face.
    piece_of_point: Vec<u32>,
    /// A unit vector for each piece, or `None` for one at the centre.
    directions: Vec<Option<DVec3>>,
    /// The diagonal of the box around all pieces.
    pub size: f64,
    /// How many pieces have a point in common with another, and so travel with it.
    pub tied: usize,
}

/// Pieces that move together.
#[derive(Clone)]
struct Group {
    bounds: Bounds,
    piece_count: usize,
}

impl Explosion {
    /// `piece_of_face` indexes `piece_bounds`. A piece whose box is empty counts for nothing.
    pub fn new(
        mesh: &Mesh,
        piece_of_face: &[i32],
        piece_bounds: &[Bounds],
        context: &Context,
    ) -> Result<Self> {
        let sets = Sets::new(piece_bounds.len());
        let mut piece_of_point = vec![NONE; mesh.positions.len()];
        for (face, &piece) in piece_of_face.iter().enumerate() {
            context.check_at(face)?;
            let piece = piece as u32;
            for &point in mesh.topology.face(face) {
                let earlier_piece = std::mem::replace(&mut piece_of_point[point as usize], piece);
                if earlier_piece != NONE && earlier_piece != piece {
                    sets.join(earlier_piece, piece);
                }
            }
        }

        let (group_of_piece, first_pieces) = sets.numbered();
        let mut groups = vec![Group { bounds: Bounds::EMPTY, piece_count: 0 }; first_pieces.len()];
        for (&group, &bounds) in group_of_piece.iter().zip(piece_bounds) {
            if !bounds.is_empty() {
                let group = &mut groups[group as usize];
                group.bounds = group.bounds.union(bounds);
                group.piece_count += 1;
            }
        }

        let whole = Bounds::around(piece_bounds.iter().copied());
        let tolerance = rounding_error(mesh, &whole);
        let directions = tabulate(piece_bounds.len(), |piece| {
            let offset = groups[group_of_piece[piece] as usize].bounds.centre() - whole.centre();
            let is_off_centre = offset.abs().max_element() > tolerance;
            is_off_centre.then(|| offset.normalize())
        });
        let tied = groups.iter().map(|group| group.piece_count).filter(|&count| count > 1).sum();
        Ok(Self { piece_of_point, directions, size: whole.size(), tied })
    }

    /// The mesh's `positions`, each moved by `distance`.
    pub fn apply(&self, positions: &[DVec3], distance: f64) -> Vec<DVec3> {
        tabulate(positions.len(), |point| {
            if let Some(&Some(direction)) = self.directions.get(self.piece_of_point[point] as usize) {
                positions[point] + direction * distance
            } else {
                positions[point]
            }
        })
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.piece_of_point[..]) + size_of_val(&self.directions[..])
    }
}
