//! Finds the pieces of a mesh, by each of the rules for what makes faces one piece.

use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::{Bounds, Mesh, NONE, names, tabulate};
use flinders_value::choice;

use super::cavity;
use super::label::{Components, face_labels, point_components};
use super::number::{Pieces, number_pieces};
use super::touching::separate_touching;

choice! {
    /// What makes faces one piece.
    #[derive(serde::Serialize)]
    pub enum By {
        /// A point in common.
        Connected = ("connected", "Connected"),
        /// One object of the imported file.
        Part = ("part", "Imported part"),
        /// As `Connected`, but a cavity stays with the shell around it.
        Body = ("body", "Solid body"),
        /// As `Body`, but closed solids that only touch are apart.
        Shell = ("shell", "Shell"),
    }
}

impl Pieces {
    /// Finds and numbers the pieces. The numbers follow from the pieces alone, not from the order of faces or
    /// points, nor from where the mesh stands.
    pub fn find(mesh: &Mesh, by: By, context: &Context) -> Result<Self> {
        match by {
            By::Connected => by_connection(mesh, context),
            By::Part => by_part(mesh, context),
            By::Body => by_body(mesh, context),
            By::Shell => by_body(&separate_touching(mesh, context)?, context),
        }
    }

    /// How many of these connected pieces are cavities of another.
    pub fn count_cavities(&self, mesh: &Mesh, context: &Context) -> Result<usize> {
        let hosts = cavity::hosts_of_pieces(mesh, self, context)?;
        Ok(hosts.into_iter().filter(|&host| host != NONE).count())
    }
}

/// The piece of each face: the one that it has been given, or else by connection.
pub fn piece_labels(mesh: &Mesh) -> Arc<Vec<i32>> {
    if let Some(labels) = mesh.labels(names::PIECE) {
        return labels.clone();
    }
    by_connection(mesh, &Context::default()).expect("nothing cancels a default context").labels
}

fn by_connection(mesh: &Mesh, context: &Context) -> Result<Pieces> {
    let points = point_components(mesh, None, context)?;
    let (labels, bounds) =
        rayon::join(|| face_labels(mesh, &points.labels), || component_bounds(mesh, &points));
    number_pieces(mesh, labels, bounds, context)
}

/// The box of each component of the mesh's points.
fn component_bounds(mesh: &Mesh, points: &Components<u32>) -> Vec<Bounds> {
    let mut bounds = vec![Bounds::EMPTY; points.count];
    let mut positions = mesh.positions.iter().copied();
    // Successive points are mostly of one component, and a run of them keeps its box in registers.
    for run in points.labels.chunk_by(|a, b| a == b) {
        let own = &mut bounds[run[0] as usize];
        *own = positions.by_ref().take(run.len()).fold(*own, Bounds::with);
    }
    bounds
}

/// Each part is a piece. Faces of no part are grouped by connection.
fn by_part(mesh: &Mesh, context: &Context) -> Result<Pieces> {
    const NO_PART: i32 = -1;
    let Some(parts) = mesh.labels(names::PART) else { return by_connection(mesh, context) };
    let mut points = Components::default();
    if parts.contains(&NO_PART) {
        points = point_components(mesh, Some(&|face| parts[face] < 0), context)?;
    }
    let labels = tabulate(mesh.face_count(), |face| {
        if parts[face] == NO_PART {
            let first_point = mesh.topology.face(face)[0];
            points.labels[first_point as usize] as i32
        } else {
            points.count as i32 + parts[face]
        }
    });
    Pieces::of_labels(mesh, labels, context)
}

fn by_body(mesh: &Mesh, context: &Context) -> Result<Pieces> {
    let shells = by_connection(mesh, context)?;
    let body_of_shell = cavity::bodies(&cavity::hosts_of_pieces(mesh, &shells, context)?);
    let mut bounds = vec![Bounds::EMPTY; shells.len()];
    for (&body, &shell_bounds) in body_of_shell.iter().zip(&shells.bounds) {
        bounds[body as usize] = bounds[body as usize].union(shell_bounds);
    }
    let labels = tabulate(mesh.face_count(), |face| body_of_shell[shells.labels[face] as usize] as i32);
    number_pieces(mesh, labels, bounds, context)
}
