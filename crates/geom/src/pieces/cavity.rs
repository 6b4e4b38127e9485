//! Finds cavities: closed shells that face inward, inside another closed shell, which is their host.
//!
//! A ray is cast from each shell that faces inward. It starts inside the shells that it leaves and enters an unequal
//! number of times, and the smallest of those is the host.

use flinders_job::{Context, Result};
use flinders_mesh::{Bounds, Mesh, NONE, by_chunks, tabulate};
use glam::DVec3;

use super::number::Pieces;
use crate::edges::{edges, half_edges, is_sound};
use crate::measure::face_volume;
use crate::rays::Rays;
use crate::{Sets, try_triangulate};

/// A connected surface.
#[derive(Clone, Copy)]
pub(crate) struct Shell {
    pub closed: bool,
    /// It is negative if the shell faces inward.
    pub volume: f64,
    pub bounds: Bounds,
}

impl Shell {
    fn could_be_cavity(&self) -> bool {
        self.closed && self.volume < 0.0
    }

    fn could_hold(&self, cavity: &Shell) -> bool {
        self.closed && self.volume.abs() > -cavity.volume && self.bounds.contains(&cavity.bounds)
    }
}

/// For each shell that is a cavity, the smallest closed shell around it. For the others, `NONE`.
pub(crate) fn find_hosts(
    positions: &[DVec3],
    triangles: &[[u32; 3]],
    shell_of_triangle: &[u32],
    shells: &[Shell],
    context: &Context,
) -> Result<Vec<u32>> {
    if shells.len() < 2 || !shells.iter().any(Shell::could_be_cavity) {
        return Ok(vec![NONE; shells.len()]);
    }
    let mut last_triangle = vec![0; shells.len()];
    for (triangle, &shell) in shell_of_triangle.iter().enumerate() {
        last_triangle[shell as usize] = triangle;
    }
    context.check()?;
    let rays = Rays::new(positions, triangles);

    let host_of = |index: usize| {
        let shell = &shells[index];
        if !shell.could_be_cavity() {
            return Ok(NONE);
        }
        context.check()?;
        let corners = triangles[last_triangle[index]].map(|point| positions[point as usize]);
        let centroid = corners.into_iter().sum::<DVec3>() / 3.0;
        Ok(smallest_around(shell, centroid, &rays, shell_of_triangle, shells).unwrap_or(NONE))
    };
    let chunks = by_chunks(shells.len(), |range| range.map(host_of).collect::<Result<Vec<u32>>>());
    Ok(chunks.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

/// A place where a ray passes through a shell.
struct Crossing {
    shell: u32,
    /// 1 if the ray leaves the shell, and −1 if it enters.
    sign: i32,
}

/// The smallest of the `shells` around `cavity`, which has `start` on its surface.
fn smallest_around(
    cavity: &Shell,
    start: DVec3,
    rays: &Rays,
    shell_of_triangle: &[u32],
    shells: &[Shell],
) -> Option<u32> {
    /// It lies along no axis or diagonal, so that the ray meets no edge of a regular model.
    const DIRECTION: DVec3 = DVec3::new(0.537_812_3, 0.651_729_1, 0.534_861_7);
    let mut crossings = Vec::new();
    rays.cast(start, DIRECTION, f64::INFINITY, |hit| {
        let shell = shell_of_triangle[hit.triangle];
        if shells[shell as usize].could_hold(cavity) {
            crossings.push(Crossing { shell, sign: if hit.leaving { 1 } else { -1 } });
        }
    });
    crossings.sort_unstable_by_key(|crossing| crossing.shell);
    let winding_number = |of_one_shell: &[Crossing]| of_one_shell.iter().map(|one| one.sign).sum::<i32>();
    let volume = |shell: u32| shells[shell as usize].volume.abs();
    crossings
        .chunk_by(|a, b| a.shell == b.shell)
        .filter(|of_one_shell| winding_number(of_one_shell) != 0)
        .map(|of_one_shell| of_one_shell[0].shell)
        .min_by(|&a, &b| volume(a).total_cmp(&volume(b)))
}

/// The number of each shell's body, where a cavity belongs to the body of its host.
pub(crate) fn bodies(hosts: &[u32]) -> Vec<u32> {
    let sets = Sets::joined(hosts.len(), hosts.len(), |sets, shell| {
        if hosts[shell] != NONE {
            sets.join(shell as u32, hosts[shell]);
        }
    });
    let (body_of_shell, _) = sets.numbered();
    body_of_shell
}

/// [`find_hosts`] for the connected pieces of a mesh.
pub(super) fn hosts_of_pieces(mesh: &Mesh, pieces: &Pieces, context: &Context) -> Result<Vec<u32>> {
    if pieces.len() < 2 {
        return Ok(vec![NONE; pieces.len()]);
    }
    let volumes = piece_volumes(mesh, pieces, context)?;
    if volumes.iter().all(|&volume| volume >= 0.0) {
        return Ok(vec![NONE; pieces.len()]);
    }
    let mut shells = tabulate(pieces.len(), |piece| Shell {
        closed: true,
        volume: volumes[piece],
        bounds: pieces.bounds[piece],
    });

    // A half-edge has the index of the corner at which it starts.
    let half_edge_points = half_edges(&mesh.topology, context)?;
    let face_of_corner = mesh.topology.corner_faces();
    let piece_at = |corner: u32| pieces.labels[face_of_corner[corner as usize] as usize] as u32;
    let edges = edges(mesh.positions.len(), half_edge_points.len(), context, |half| half_edge_points[half])?;
    for (edge, halves) in edges.iter().enumerate() {
        context.check_at(edge)?;
        if !is_sound(halves, &half_edge_points) {
            shells[piece_at(halves[0]) as usize].closed = false;
        }
    }

    let mut triangles = try_triangulate(mesh, context)?;
    let shell_of_triangle: Vec<u32> = triangles.iter().map(|corners| piece_at(corners[0])).collect();
    let point_of_corner = mesh.topology.corners();
    for triangle in &mut triangles {
        *triangle = triangle.map(|corner| point_of_corner[corner as usize]);
    }
    find_hosts(&mesh.positions, &triangles, &shell_of_triangle, &shells, context)
}

/// The signed volume of each piece: the sum of the cones from the centre of its box to its faces.
fn piece_volumes(mesh: &Mesh, pieces: &Pieces, context: &Context) -> Result<Vec<f64>> {
    /// The cones are measured in parallel and summed in order, so many at a time to bound the memory.
    const BATCH: usize = 1 << 17;
    let mut volumes = vec![0.0; pieces.len()];
    for (batch, labels) in pieces.labels.chunks(BATCH).enumerate() {
        context.check()?;
        let cones = tabulate(labels.len(), |offset| {
            let apex = pieces.bounds[labels[offset] as usize].centre();
            face_volume(mesh, batch * BATCH + offset, apex)
        });
        for (&piece, cone) in labels.iter().zip(cones) {
            volumes[piece as usize] += cone;
        }
    }
    Ok(volumes)
}
