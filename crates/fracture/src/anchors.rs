//! Finds the faces by which an asset is held: those on a plane, on the rim of a pane, or in a selection.

use flinders_geom::solid::INSIDE;
use flinders_geom::{Rays, Section, each_triangle};
use flinders_mesh::FaceSet;
use flinders_mesh::math::outer;
use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::asset::{Anchor, Asset, ChunkId};

/// The triangles of `chunk` that `is_held` takes, as one section. It is given each one's face and corners.
fn held_section(
    asset: &Asset,
    chunk: ChunkId,
    is_held: impl Fn(usize, [DVec3; 3], &Section) -> bool,
) -> Section {
    let shapes = &asset.chunks().shapes;
    let mut held = Section::EMPTY;
    for face in shapes.faces(chunk.index()) {
        each_triangle(&shapes.mesh, face, |corners| {
            let corners = corners.map(|corner| shapes.mesh.corner_position(corner));
            let triangle = Section::of_triangle(corners);
            if triangle.area > 0.0 && is_held(face, corners, &triangle) {
                held.add(&triangle);
            }
        });
    }
    held
}

/// An anchor for each chunk whose section has an area.
fn anchors_of(asset: &Asset, section_of: impl Fn(ChunkId) -> Section + Sync) -> Vec<Anchor> {
    let anchor_of = |chunk: ChunkId| {
        let section = section_of(chunk);
        (section.area > 0.0).then_some(Anchor { chunk, section: Some(section) })
    };
    (0..asset.chunk_count()).into_par_iter().map(ChunkId::from_index).filter_map(anchor_of).collect()
}

/// How far the asset reaches along the unit vector `direction`.
pub fn reach_along(asset: &Asset, direction: DVec3) -> f64 {
    let points = asset.chunk_ids().flat_map(|chunk| asset.points_of(chunk));
    points.map(|point| point.dot(direction)).fold(f64::NEG_INFINITY, f64::max)
}

/// The anchors on the plane that lies `level` along the unit vector `outward`. A chunk touches it if it comes within
/// `tolerance`.
pub fn on_plane(asset: &Asset, outward: DVec3, level: f64, tolerance: f64) -> Vec<Anchor> {
    /// The cosine of the steepest face that lies on the plane.
    const FLAT: f64 = 0.9;
    /// The side of the section of a chunk that touches by an edge or a corner, as a share of its own.
    const POINT_CONTACT: f64 = 0.3;
    anchors_of(asset, |chunk| {
        let touching: Vec<DVec3> =
            asset.points_of(chunk).filter(|point| point.dot(outward) >= level - tolerance).collect();
        if touching.is_empty() {
            return Section::EMPTY;
        }
        let flat = held_section(asset, chunk, |_, corners, triangle| {
            triangle.area_vector.dot(outward) > FLAT * triangle.area
                && corners.iter().all(|corner| corner.dot(outward) >= level - 3.0 * tolerance)
        });
        if flat.area > 0.0 {
            return flat;
        }
        let centre = touching.iter().sum::<DVec3>() / touching.len() as f64;
        Section::square(centre, outward, POINT_CONTACT * libm::cbrt(asset.volume_of(chunk)))
    })
}

/// The anchors on these faces. Cut faces inherit selections, so a chunk is held by those only if it has no others.
pub fn on_faces(asset: &Asset, faces: &FaceSet) -> Vec<Anchor> {
    let cut_faces = asset.chunks().shapes.mesh.select(&[INSIDE.to_owned()]).ok();
    let is_cut = |face: usize| cut_faces.as_ref().is_some_and(|own| own.contains(face));
    anchors_of(asset, |chunk| {
        let outer = held_section(asset, chunk, |face, _, _| faces.contains(face) && !is_cut(face));
        if outer.area > 0.0 { outer } else { held_section(asset, chunk, |face, _, _| faces.contains(face)) }
    })
}

/// The anchors on the rim of a pane: the faces that look along it, and out of it.
pub fn on_rim(asset: &Asset) -> Vec<Anchor> {
    let mesh = &asset.chunks().shapes.mesh;
    let across = prevailing_normal(asset);
    let rays = Rays::of_mesh(mesh);
    let size = mesh.bounds().size();
    anchors_of(asset, |chunk| {
        held_section(asset, chunk, |_, _, triangle| {
            let normal = triangle.area_vector / triangle.area;
            if normal.dot(across).abs() > 0.5 {
                return false;
            }
            let outward = normal.reject_from_normalized(across).normalize();
            let mut is_outermost = true;
            rays.cast(triangle.centre + outward * (1e-6 * size), outward, size, |_| is_outermost = false);
            is_outermost
        })
    })
}

/// The axis along which most of the area faces: the leading eigenvector of the normals' covariance, by power iteration.
fn prevailing_normal(asset: &Asset) -> DVec3 {
    let mesh = &asset.chunks().shapes.mesh;
    let of_face = |face: usize| outer(mesh.area_vector(face), mesh.face_normal(face));
    let covariance: DMat3 = (0..mesh.face_count()).map(of_face).sum();
    (0..50).fold(Rays::SKEW, |axis, _| (covariance * axis).normalize_or(axis))
}
