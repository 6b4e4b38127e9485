//! Puts lumps together as one mesh, whose faces remember where in the source they lie.

use flinders_mesh::{Blend, Domain, Mesh, Origins, Remap, Role, Topology};
use glam::DVec3;
use rayon::prelude::*;

use super::lumps::{FIRST_CAP, Lump};
use super::mend::Bodies;

/// The shares of a triangle's corners in a point that lies in it.
fn weights([a, b, c]: [DVec3; 3], point: DVec3) -> [f64; 3] {
    let normal = (b - a).cross(c - a);
    let shares = DVec3::from_array(
        [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).cross(point - from).dot(normal)),
    )
    .max(DVec3::ZERO);
    if shares.element_sum() > 0.0 { (shares / shares.element_sum()).to_array() } else { [1.0, 0.0, 0.0] }
}

/// The source's triangle for each of a lump's. A cut face goes by an outer face that it touches, or else by `spare`.
fn sources(lump: &Lump, spare: u32) -> Vec<u32> {
    let (outer, cut) =
        lump.triangles.split_at(lump.triangles.partition_point(|triangle| triangle.1 < FIRST_CAP));
    let mut at_point = vec![None; lump.points.len()];
    outer.iter().for_each(|(points, source)| {
        points.iter().for_each(|&point| at_point[point as usize] = Some(*source))
    });
    let mut sources: Vec<u32> = outer.iter().map(|triangle| triangle.1).collect();
    for cap in cut.chunk_by(|a, b| a.1 == b.1) {
        let touched = cap.iter().flat_map(|triangle| triangle.0).find_map(|point| at_point[point as usize]);
        sources.extend(std::iter::repeat_n(touched.or(sources.first().copied()).unwrap_or(spare), cap.len()));
    }
    sources
}

/// Each lump comes with a triangle of its body. Returns the mesh, and the lump and the role of each face.
pub(super) fn assemble(
    bodies: &Bodies,
    lumps: &[(Lump, u32)],
    cut_uv_size: Option<f64>,
) -> (Mesh, Vec<i32>, Vec<Role>) {
    // A point of a cut lies between the source's, as a corner does.
    let old = bodies.mesh.with_values_on_corners();
    let has_corners = old.attributes.iter().any(|attribute| attribute.domain == Domain::Corner);
    let trace = |(lump, spare): &(Lump, u32)| {
        let (sources, mut corners) = (sources(lump, *spare), Vec::new());
        for (&(points, tag), &source) in lump.triangles.iter().zip(&sources).filter(|_| has_corners) {
            let (from, places) = (bodies.triangles[source as usize], bodies.corners(source));
            corners.extend(points.map(|point| lump.points[point as usize]).map(|point| {
                match places.iter().position(|&own| own == point) {
                    _ if tag >= FIRST_CAP => Ok(from[0]),
                    Some(corner) => Ok(from[corner]),
                    None => Err(Blend { from, weights: weights(places, point) }),
                }
            }));
        }
        (sources, corners)
    };
    let traced: Vec<_> = lumps.par_iter().map(trace).collect();

    let mut remap = Remap { cut_uv_size, ..Remap::default() };
    let (mut points, mut faces, mut labels, mut corners, mut blends) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (label, ((lump, _), (sources, origins))) in lumps.iter().zip(traced).enumerate() {
        points.extend(
            lump.triangles
                .iter()
                .flat_map(|triangle| triangle.0)
                .map(|point| point + remap.positions.len() as u32),
        );
        remap.positions.extend(&lump.points);
        for run in lump.triangles.chunk_by(|a, b| a.1 == b.1) {
            let (start, is_cut) = (remap.roles.len(), run[0].1 >= FIRST_CAP);
            remap.cuts.extend(is_cut.then_some(start as u32..(start + run.len()) as u32));
            remap.roles.resize(
                start + run.len(),
                if is_cut {
                    Role::Cut
                } else if lump.is_turned {
                    Role::Reversed
                } else {
                    Role::Outside
                },
            );
        }
        faces.extend(sources.iter().map(|&source| bodies.face(source)));
        labels.resize(faces.len(), label as i32);
        corners.extend(origins.into_iter().map(|origin| {
            origin.unwrap_or_else(|blend| {
                blends.push(blend);
                (old.topology.corners().len() + blends.len() - 1) as u32
            })
        }));
    }
    let roles = remap.roles.clone();
    let remap = Remap {
        topology: Topology::triangles(points),
        corners: Origins::Weighted(corners, blends),
        faces: Some(faces),
        ..remap
    };
    (Mesh { made_solid: true, ..remap.apply(&old) }, labels, roles)
}
