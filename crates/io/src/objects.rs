//! How a mesh becomes the objects of a file: one for each part, or for each piece.

use flinders_geom::Groups;
use flinders_geom::pieces::piece_labels;
use flinders_mesh::{Assembly, Bounds, Mesh, names};
use glam::DVec3;

use crate::precision::{is_far, keep_points_apart};

/// The pieces of a mesh, in the order of their numbers.
pub(crate) struct Pieces {
    /// The faces of each piece.
    pub faces: Groups,
    /// The number of each piece. Faces of no piece make a group whose number is −1.
    pub numbers: Vec<i32>,
}

impl Pieces {
    /// A mesh without piece numbers is taken apart into its connected components.
    pub fn of(mesh: &Mesh) -> Self {
        let (faces, numbers) = Groups::by_label(&piece_labels(mesh));
        Self { faces, numbers }
    }

    /// `mesh` with a part for each piece, whose pivot is the centre of its box.
    pub fn as_parts(&self, mesh: &Mesh) -> Assembly {
        let name = |&number: &i32| if number < 0 { "other".to_owned() } else { format!("piece_{number}") };
        let part_names = self.numbers.iter().map(name).collect();
        let part_of_face = bytemuck::cast_vec(self.faces.labels(mesh.face_count()));
        let mut parted = mesh.clone();
        parted.set_parts(part_names, part_of_face);
        let pivots = self.faces.map(|_, faces| bounds_of_faces(mesh, faces).centre());
        Assembly { mesh: parted, pivots }
    }
}

/// The objects of a file, which are the parts that have faces: the faces of each, and the index of its part. Faces of
/// no part make an object whose part is −1.
pub(crate) fn objects(mesh: &Mesh) -> (Groups, Vec<i32>) {
    match mesh.labels(names::PART) {
        Some(parts) => Groups::by_label(parts),
        None => Groups::by_label(&vec![-1; mesh.face_count()]),
    }
}

/// The origin of each of the [`objects`].
pub(crate) fn pivots_of(assembly: &Assembly, groups: &Groups, parts: &[i32]) -> Vec<DVec3> {
    let mesh = &assembly.mesh;
    groups.map(|object, faces| {
        let own_pivot = usize::try_from(parts[object]).ok().and_then(|part| assembly.pivots.get(part));
        if let Some(pivot) = own_pivot.copied().or(mesh.pivot) {
            return pivot;
        }
        // An object far from the origin keeps its detail by having an origin of its own.
        let bounds = bounds_of_faces(mesh, faces);
        if is_far(&bounds, DVec3::ZERO) { bounds.centre() } else { DVec3::ZERO }
    })
}

/// [`keep_points_apart`], for a mesh that is written as these `objects`, each about its pivot.
pub(crate) fn keep_apart_in_objects(mesh: &mut Mesh, objects: &Groups, pivots: &[DVec3]) {
    if !mesh.made_solid {
        return;
    }
    let mut object_of_point = vec![0; mesh.positions.len()];
    for (object, faces) in objects.iter().enumerate() {
        for &point in faces.iter().flat_map(|&face| mesh.topology.face(face as usize)) {
            object_of_point[point as usize] = object as u32;
        }
    }
    keep_points_apart(mesh, |point| (object_of_point[point], pivots[object_of_point[point] as usize]));
}

/// `mesh` without the attributes that only flinders has a use for.
pub(crate) fn without_working_attributes(mesh: &Mesh) -> Mesh {
    let mut mesh = mesh.clone();
    for name in [names::FUSED_SHELL, names::PIECE_DENSITY, names::PIECE_MATTER, names::POLYGON] {
        mesh.remove_attribute(name);
    }
    mesh
}

pub(crate) fn object_name(mesh: &Mesh, part: i32) -> &str {
    usize::try_from(part).map_or("mesh", |part| &mesh.parts[part])
}

fn bounds_of_faces(mesh: &Mesh, faces: &[u32]) -> Bounds {
    Bounds::of(faces.iter().flat_map(|&face| mesh.face_positions(face as usize)))
}
