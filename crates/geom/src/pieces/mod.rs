//! The pieces of a mesh: finding them, numbering them and moving them apart.

pub(crate) mod cavity;
mod explode;
mod neighbours;
mod number;

use std::sync::Arc;

use flinders_mesh::{Bounds, Mesh, NONE, names, tabulate};

use rayon::prelude::*;

pub use explode::Explosion;
pub use neighbours::{Contact, contacts};

use crate::Sets;

/// What makes faces one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub fn find(mesh: &Mesh, by: By) -> Self {
        match (by, mesh.labels(names::PART)) {
            (By::Part, Some(parts)) => by_part(mesh, parts),
            (By::Body, _) => by_body(mesh),
            _ => connected(mesh),
        }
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
    pub fn count_cavities(&self, mesh: &Mesh) -> usize {
        cavity::hosts_of_pieces(mesh, self).into_iter().filter(|&host| host != NONE).count()
    }

    pub fn bytes(&self) -> usize {
        4 * self.labels.len() + 52 * self.len()
    }
}

/// The number of each point's set of points that the `linking` faces join, and how many sets there are.
fn point_sets(mesh: &Mesh, linking: impl Fn(usize) -> bool + Sync + Send) -> (Vec<u32>, usize) {
    /// Every share reads every face, so more of them stop paying.
    const MOST_SHARES: usize = 8;
    const BLOCK: usize = 1024;
    let (topology, sets) = (&mesh.topology, Sets::new(mesh.positions.len()));
    // A piece's points mostly lie together even where its faces do not. So each thread takes the faces that start
    // in one share of the points, and the threads seldom write to the same cache line.
    let shares = rayon::current_num_threads().min(MOST_SHARES);
    let width = mesh.positions.len().div_ceil(shares);
    (0..shares).into_par_iter().for_each(|share| {
        let mut own = [0; BLOCK];
        for start in (0..topology.face_count()).step_by(BLOCK) {
            let mut count = 0;
            for face in start..topology.face_count().min(start + BLOCK) {
                // Without a branch, which would be a coin toss.
                let first = topology.corners()[topology.start(face)] as usize;
                own[count] = face;
                count += usize::from((first.wrapping_sub(share * width) < width) & linking(face));
            }
            for points in own[..count].iter().map(|&face| topology.face(face)) {
                points[1..].iter().for_each(|&point| sets.join(points[0], point));
            }
        }
    });
    let (of_point, firsts) = sets.numbered();
    (of_point, firsts.len())
}

fn connected(mesh: &Mesh) -> Pieces {
    let (of_point, count) = point_sets(mesh, |_| true);
    let (of_face, bounds) = rayon::join(
        || tabulate(mesh.face_count(), |face| of_point[mesh.topology.face(face)[0] as usize] as i32),
        || {
            let mut bounds = vec![Bounds::EMPTY; count];
            for (&set, &position) in of_point.iter().zip(mesh.positions.iter()) {
                bounds[set as usize] = bounds[set as usize].with(position);
            }
            bounds
        },
    );
    number::number(mesh, of_face, bounds)
}

fn by_part(mesh: &Mesh, parts: &[i32]) -> Pieces {
    let (of_point, count) =
        if parts.contains(&-1) { point_sets(mesh, |face| parts[face] < 0) } else { (vec![], 0) };
    let of_face = tabulate(mesh.face_count(), |face| match parts[face] {
        -1 => of_point[mesh.topology.face(face)[0] as usize] as i32,
        part => count as i32 + part,
    });
    Pieces::of_labels(mesh, of_face)
}

fn by_body(mesh: &Mesh) -> Pieces {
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
