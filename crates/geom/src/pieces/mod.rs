//! The pieces of a mesh: finding them, numbering them and moving them apart.

pub(crate) mod cavity;
mod explode;
mod label;
mod neighbours;
mod number;

use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::{Bounds, Mesh, NONE, names, tabulate};

pub use explode::Explosion;
pub use label::connected_labels;
pub use neighbours::{Contact, contacts};

use label::point_sets;

/// What makes faces one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum By {
    /// A point in common.
    Connected,
    /// One object of the imported file.
    Part,
    /// As `Connected`, but a cavity stays with the shell around it.
    Body,
}

/// The pieces of a mesh, the one with the most faces first.
#[derive(Clone, Debug, Default)]
pub struct Pieces {
    /// The piece of each face.
    pub labels: Arc<Vec<i32>>,
    pub face_counts: Vec<u32>,
    pub bounds: Vec<Bounds>,
}

impl Pieces {
    /// Finds and numbers the pieces. The numbers follow from the pieces alone, not from the order of faces or
    /// points, nor from where the mesh stands.
    pub fn find(mesh: &Mesh, by: By, context: &Context) -> Result<Self> {
        context.check()?;
        Ok(match (by, mesh.labels(names::PART)) {
            (By::Part, Some(parts)) => by_part(mesh, parts),
            (By::Body, _) => by_body(mesh),
            _ => connected(mesh),
        })
    }

    /// Numbers pieces that are known already: `labels` gives each face's, from 0 up.
    pub fn of_labels(mesh: &Mesh, labels: Vec<i32>) -> Self {
        let mut bounds = vec![Bounds::EMPTY; labels.iter().max().map_or(0, |last| *last as usize + 1)];
        for (face, &set) in labels.iter().enumerate() {
            bounds[set as usize] = mesh.face_positions(face).fold(bounds[set as usize], Bounds::with);
        }
        number::number(mesh, labels, bounds)
    }

    pub fn len(&self) -> usize {
        self.face_counts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many of these connected pieces are cavities of another.
    pub fn count_cavities(&self, mesh: &Mesh, context: &Context) -> Result<usize> {
        context.check()?;
        Ok(cavity::hosts_of_pieces(mesh, self).into_iter().filter(|&host| host != NONE).count())
    }

    pub fn bytes(&self) -> usize {
        4 * self.labels.len() + 52 * self.len()
    }
}

/// The piece of each face: the one that it has been given, or else by connection.
pub fn piece_labels(mesh: &Mesh) -> Arc<Vec<i32>> {
    mesh.labels(names::PIECE).cloned().unwrap_or_else(|| connected(mesh).labels)
}

fn connected(mesh: &Mesh) -> Pieces {
    let (of_point, count) = point_sets(mesh, None);
    let (of_face, bounds) = rayon::join(
        || label::of_faces(mesh, &of_point),
        || {
            let mut bounds = vec![Bounds::EMPTY; count];
            let mut positions = mesh.positions.iter().copied();
            for run in of_point.chunk_by(|a, b| a == b) {
                let own = &mut bounds[run[0] as usize];
                *own = positions.by_ref().take(run.len()).fold(*own, Bounds::with);
            }
            bounds
        },
    );
    number::number(mesh, of_face, bounds)
}

fn by_part(mesh: &Mesh, parts: &[i32]) -> Pieces {
    let (of_point, count) =
        if parts.contains(&-1) { point_sets(mesh, Some(&|face| parts[face] < 0)) } else { (vec![], 0) };
    let of_face = tabulate(mesh.face_count(), |face| match parts[face] {
        -1 => of_point[mesh.topology.face(face)[0] as usize] as i32,
        part => count as i32 + part,
    });
    Pieces::of_labels(mesh, of_face)
}

pub(crate) fn by_body(mesh: &Mesh) -> Pieces {
    let shells = connected(mesh);
    let body_of = cavity::bodies(&cavity::hosts_of_pieces(mesh, &shells));
    let mut bounds = vec![Bounds::EMPTY; shells.len()];
    for (&body, &shell) in body_of.iter().zip(&shells.bounds) {
        bounds[body as usize] = bounds[body as usize].union(shell);
    }
    let of_face = tabulate(mesh.face_count(), |face| body_of[shells.labels[face] as usize] as i32);
    number::number(mesh, of_face, bounds)
}

/// How far two coordinates of a mesh within `bounds` may differ by rounding alone.
fn rounding(mesh: &Mesh, bounds: &Bounds) -> f64 {
    // Near the origin the size decides, so that moving a mesh does not change what counts as equal.
    let near = 1e-6 * bounds.size();
    let (single, double) = (f64::from(f32::EPSILON) * bounds.reach(), 8.0 * f64::EPSILON * bounds.reach());
    let came_from_singles =
        || mesh.positions.iter().all(|position| position.as_vec3().as_dvec3() == *position);
    if single > near && came_from_singles() { single } else { near.max(double) }
}
