//! How a mesh becomes the objects of a file: one for each part, or for each piece.

use std::sync::Arc;

use flinders_geom::Groups;
use flinders_geom::pieces::piece_labels;
use flinders_mesh::{Assembly, Bounds, Mesh, names};
use glam::DVec3;

use crate::precision::is_far;

/// The faces of each piece, and its number. A mesh without numbers is taken apart by connection.
pub(crate) fn piece_groups(mesh: &Mesh) -> (Groups, Vec<i32>) {
    Groups::by_label(&piece_labels(mesh))
}

/// The mesh with a part for each piece, whose pivot is the centre of its box.
pub(crate) fn split(mesh: &Mesh, groups: &Groups, numbers: &[i32]) -> Assembly {
    let names =
        numbers.iter().map(|&number| if number < 0 { "other".into() } else { format!("piece_{number}") });
    let mut parted = mesh.clone();
    parted.set_parts(names.collect(), bytemuck::cast_vec(groups.labels(mesh.face_count())));
    let centre = |_, faces: &[u32]| {
        Bounds::of(faces.iter().flat_map(|&face| mesh.face_positions(face as usize))).centre()
    };
    Assembly { mesh: parted, pivots: groups.map(centre) }
}

/// The objects of a file: the faces of each part that has any, and its index. Faces of no part have −1.
pub(crate) fn objects(mesh: &Mesh) -> (Groups, Vec<i32>) {
    Groups::by_label(
        &mesh.labels(names::PART).cloned().unwrap_or_else(|| Arc::new(vec![-1; mesh.face_count()])),
    )
}

/// The origin of each of those objects.
pub(crate) fn pivots_of(Assembly { mesh, pivots }: &Assembly, groups: &Groups, parts: &[i32]) -> Vec<DVec3> {
    groups.map(|at, faces| {
        pivots.get(parts[at] as usize).copied().or(mesh.pivot).unwrap_or_else(|| {
            // An object far from the origin keeps its detail by having an origin of its own.
            let bounds = Bounds::of(faces.iter().flat_map(|&face| mesh.face_positions(face as usize)));
            if is_far(&bounds, DVec3::ZERO) { bounds.centre() } else { DVec3::ZERO }
        })
    })
}

pub(crate) fn object_name(mesh: &Mesh, part: i32) -> &str {
    usize::try_from(part).map_or("mesh", |part| &mesh.parts[part])
}
