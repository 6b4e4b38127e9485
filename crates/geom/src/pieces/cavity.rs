//! Finds cavities: closed shells that face inward, inside another closed shell.

use flinders_mesh::{Bounds, Mesh, NONE, tabulate};
use glam::DVec3;

use super::Pieces;
use crate::edges::{edges, half_edges, is_sound};
use crate::measure::face_volume;
use crate::rays::Rays;
use crate::{Sets, triangulate};

/// A connected surface.
#[derive(Clone, Copy)]
pub(crate) struct Shell {
    pub closed: bool,
    pub volume: f64,
    pub bounds: Bounds,
}

/// For each shell that is a cavity, the smallest closed shell around it; for the others, `NONE`.
pub(crate) fn hosts(
    positions: &[DVec3],
    triangles: &[[u32; 3]],
    shell_of: &[u32],
    shells: &[Shell],
) -> Vec<u32> {
    let is_cavity = |shell: &Shell| shell.closed && shell.volume < 0.0;
    if shells.len() < 2 || !shells.iter().any(is_cavity) {
        return vec![NONE; shells.len()];
    }
    let mut sample = vec![0; shells.len()];
    shell_of.iter().enumerate().for_each(|(triangle, &shell)| sample[shell as usize] = triangle);
    let rays = Rays::new(positions, triangles);
    // Along no axis or diagonal, so that it meets no edge of a regular model.
    let direction = DVec3::new(0.537_812_3, 0.651_729_1, 0.534_861_7);
    tabulate(shells.len(), |index| {
        let cavity = &shells[index];
        if !is_cavity(cavity) {
            return NONE;
        }
        let origin =
            triangles[sample[index]].iter().map(|&point| positions[point as usize]).sum::<DVec3>() / 3.0;
        let could_hold = |host: &Shell| {
            host.closed && host.volume.abs() > -cavity.volume && host.bounds.contains(&cavity.bounds)
        };
        let mut crossings = Vec::new();
        rays.cast(origin, direction, f64::INFINITY, |hit| {
            if could_hold(&shells[shell_of[hit.triangle] as usize]) {
                crossings.push((shell_of[hit.triangle], if hit.leaving { 1 } else { -1 }));
            }
        });
        crossings.sort_unstable();
        let around =
            crossings.chunk_by(|a, b| a.0 == b.0).filter(|run| run.iter().map(|one| one.1).sum::<i32>() != 0);
        let room = |shell: &u32| shells[*shell as usize].volume.abs();
        around.map(|run| run[0].0).min_by(|a, b| room(a).total_cmp(&room(b))).unwrap_or(NONE)
    })
}

/// The number of each shell's body, where a cavity belongs to the body of its host.
pub(crate) fn bodies(hosts: &[u32]) -> Vec<u32> {
    let sets = Sets::joined(hosts.len(), hosts.len(), |sets, shell| {
        if hosts[shell] != NONE {
            sets.join(shell as u32, hosts[shell]);
        }
    });
    sets.numbered().0
}

/// As [`hosts`], for the connected pieces of a mesh.
pub(super) fn hosts_of_pieces(mesh: &Mesh, pieces: &Pieces) -> Vec<u32> {
    const BATCH: usize = 1 << 17;
    let none = vec![NONE; pieces.len()];
    if pieces.len() < 2 {
        return none;
    }
    let piece = |face: usize| pieces.labels[face] as usize;
    let mut volumes = vec![0.0; pieces.len()];
    let cone = |face: usize| face_volume(mesh, face, pieces.bounds[piece(face)].centre());
    // In batches, to bound the memory.
    for (batch, labels) in pieces.labels.chunks(BATCH).enumerate() {
        let cones = tabulate(labels.len(), |at| cone(batch * BATCH + at));
        labels.iter().zip(cones).for_each(|(&piece, cone)| volumes[piece as usize] += cone);
    }
    if volumes.iter().all(|&volume| volume >= 0.0) {
        return none;
    }
    let mut shells =
        tabulate(pieces.len(), |at| Shell { closed: true, volume: volumes[at], bounds: pieces.bounds[at] });
    let (ends, face_of) = (half_edges(&mesh.topology), mesh.topology.corner_faces());
    let piece_at = |corner: u32| piece(face_of[corner as usize] as usize);
    for halves in edges(mesh.positions.len(), ends.len(), |half| ends[half]).iter() {
        if !is_sound(halves, &ends) {
            shells[piece_at(halves[0])].closed = false;
        }
    }
    let (triangles, shell_of): (Vec<_>, Vec<_>) = triangulate(mesh)
        .into_iter()
        .map(|corners| (corners.map(|corner| ends[corner as usize][0]), piece_at(corners[0]) as u32))
        .unzip();
    hosts(&mesh.positions, &triangles, &shell_of, &shells)
}
