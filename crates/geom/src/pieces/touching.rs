//! Separates closed solids that only touch, and whose points have been welded.
//!
//! Where more than two faces meet in an edge, each is paired with the first that it meets when it is rotated about the
//! edge through the solid behind it. The faces that these pairs connect are a solid if they are closed and face outward.

use std::f64::consts::TAU;

use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, NONE};
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::edges::{edges, half_edges};
use crate::equal::try_first_by_key;
use crate::measure::{face_area, face_volume};
use crate::weld::unweld;
use crate::{Groups, Sets};

/// `mesh` with the same faces, where each closed solid has points of its own.
pub(crate) fn separate_touching(mesh: &Mesh, context: &Context) -> Result<Mesh> {
    let originals = first_copies(mesh, context)?;
    let Links { sets, is_open, lies_against } = link_faces(mesh, &originals, context)?;
    let (component_of_face, firsts) = sets.numbered();
    let components = Groups::try_new(firsts.len(), mesh.face_count(), context, |face| {
        if originals[face] as usize == face { component_of_face[face] } else { NONE }
    })?;
    let is_solid = components.try_map(context, |_, faces| {
        let is_closed = !faces.is_empty() && !faces.iter().any(|&face| is_open[face as usize]);
        Ok(is_closed
            && encloses_volume(mesh, faces)
            && !is_two_sided(faces, &lies_against, &component_of_face))
    })?;
    let label = |&original: &u32| {
        let component = component_of_face[original as usize];
        if is_solid[component as usize] { component as i32 } else { -1 }
    };
    unweld(mesh, &originals.iter().map(label).collect::<Vec<_>>(), context)
}

/// For each face, the first that has the same points in the same winding.
fn first_copies(mesh: &Mesh, context: &Context) -> Result<Vec<u32>> {
    try_first_by_key(mesh.face_count(), context, |face| {
        let mut points = mesh.topology.face(face).to_vec();
        let least = (0..points.len()).min_by_key(|&corner| points[corner]).unwrap_or(0);
        points.rotate_left(least);
        points
    })
}

struct Links {
    /// The faces, joined across the edges at which they are paired.
    sets: Sets,
    /// Whether each face has an edge at which it has no partner.
    is_open: Vec<bool>,
    /// For faces that lie back to back with another: that one.
    lies_against: FxHashMap<u32, u32>,
}

/// A face at an edge.
struct Wing {
    face: u32,
    is_forward: bool,
    /// About the edge, towards the back of the faces that run forward.
    angle: f64,
}

fn link_faces(mesh: &Mesh, originals: &[u32], context: &Context) -> Result<Links> {
    /// Faces that are no further apart than this many radians lie on each other.
    const SAME_ANGLE: f64 = 1e-4;
    /// Pairing takes quadratic time, so an edge with more faces is left open.
    const MOST_WINGS: usize = 256;
    let ends = half_edges(&mesh.topology, context)?;
    let face_of_corner = mesh.topology.corner_faces();
    let is_original = |half: usize| originals[face_of_corner[half] as usize] == face_of_corner[half];
    let edges = edges(mesh.positions.len(), ends.len(), context, |half| {
        if is_original(half) { ends[half] } else { [0, 0] }
    })?;

    let face_count = mesh.face_count();
    let mut links = Links {
        sets: Sets::new(face_count),
        is_open: vec![false; face_count],
        lies_against: FxHashMap::default(),
    };
    for (edge, halves) in edges.iter().enumerate() {
        context.check_at(edge)?;
        if let [a, b] = *halves
            && ends[a as usize] != ends[b as usize]
        {
            links.sets.join(face_of_corner[a as usize], face_of_corner[b as usize]);
            continue;
        }
        let first_ends = ends[halves[0] as usize];
        let [start, end] = first_ends.map(|point| mesh.positions[point as usize]);
        let (across, up) = (end - start).normalize_or(DVec3::X).any_orthonormal_pair();
        let wing = |&half: &u32| {
            let face = face_of_corner[half as usize];
            let is_forward = ends[half as usize] == first_ends;
            let inward =
                mesh.area_vector(face as usize).cross(if is_forward { end - start } else { start - end });
            Wing { face, is_forward, angle: -libm::atan2(inward.dot(up), inward.dot(across)) }
        };
        let (forward, mut backward): (Vec<Wing>, Vec<Wing>) =
            halves.iter().map(wing).partition(|wing| wing.is_forward);
        if halves.len() > MOST_WINGS {
            for wing in forward.iter().chain(&backward) {
                links.is_open[wing.face as usize] = true;
            }
            continue;
        }
        // A face that lies back to back with a wing belongs to the neighbour, so it is met last.
        let turn = |from: &Wing, to: &Wing| (to.angle - from.angle - SAME_ANGLE).rem_euclid(TAU);
        for wing in &forward {
            for other in backward.iter().filter(|other| turn(wing, other) > TAU - 2.0 * SAME_ANGLE) {
                links.lies_against.insert(wing.face, other.face);
                links.lies_against.insert(other.face, wing.face);
            }
        }
        for wing in forward {
            let partner = (0..backward.len())
                .min_by(|&a, &b| turn(&wing, &backward[a]).total_cmp(&turn(&wing, &backward[b])));
            match partner {
                Some(partner) => links.sets.join(wing.face, backward.swap_remove(partner).face),
                None => links.is_open[wing.face as usize] = true,
            }
        }
        for wing in backward {
            links.is_open[wing.face as usize] = true;
        }
    }
    Ok(links)
}

fn encloses_volume(mesh: &Mesh, faces: &[u32]) -> bool {
    /// Less volume than this times the area to the power of 1.5 is rounding.
    const LEAST_VOLUME: f64 = 1e-7;
    let apex = mesh.corner_position(mesh.topology.start(faces[0] as usize));
    let volume: f64 = faces.iter().map(|&face| face_volume(mesh, face as usize, apex)).sum();
    let area: f64 = faces.iter().map(|&face| face_area(mesh, face as usize)).sum();
    volume > LEAST_VOLUME * area * area.sqrt()
}

/// Whether most of these faces lie against those of one other component. That is then their reverse side, and no solid.
fn is_two_sided(faces: &[u32], lies_against: &FxHashMap<u32, u32>, component_of_face: &[u32]) -> bool {
    let neighbour = |face: &u32| Some(component_of_face[*lies_against.get(face)? as usize]);
    let mut neighbours: Vec<u32> = faces.iter().filter_map(neighbour).collect();
    neighbours.sort_unstable();
    neighbours.chunk_by(|a, b| a == b).any(|run| 10 * run.len() >= 9 * faces.len())
}
