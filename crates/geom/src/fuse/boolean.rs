//! Adds, subtracts and intersects two solids.

use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, Origins, Remap, Role, Topology, names, tabulate};
use flinders_value::{Amount, choice};

use super::arrangement::{Arrangement, Winding};
use super::snap::snap_coordinates;
use super::union::{bodies_of, fuse, tidy_surface};
use crate::pieces::number::rounding_error;
use crate::solid::bodies::Bodies;

choice! {
    pub enum Operation {
        Union = ("union", "Union"),
        Subtract = ("subtract", "Subtract"),
        Intersect = ("intersect", "Intersect"),
    }
}

/// `first` with or without `second`, with a piece for each separate solid. Both are fused beforehand.
pub fn boolean(
    first: &Mesh,
    second: &Mesh,
    operation: Operation,
    thickness: Amount,
    context: &Context,
) -> Result<Mesh> {
    let first = fuse(first, thickness, context)?.mesh;
    let second = fuse(second, thickness, context)?.mesh;
    let result = match operation {
        Operation::Union => fuse(&Mesh::merge(&[first, second]), thickness, context)?,
        // The reversed solid winds −1 times around its inside.
        Operation::Subtract => {
            combine(first, reversed(&second), |[first, second]| first > 0 && second >= 0, context)?
        }
        Operation::Intersect => combine(first, second, |[first, second]| first > 0 && second > 0, context)?,
    };
    result.into_pieces(context)
}

/// The solid of the cells for whose two winding numbers `is_solid` holds. Both meshes are of triangles.
fn combine(
    first: Mesh,
    second: Mesh,
    is_solid: impl Fn([i32; 2]) -> bool,
    context: &Context,
) -> Result<Bodies> {
    let first_count = first.face_count();
    let mut mesh = Mesh::merge(&[first, second]);
    mesh.remove_attribute(names::FUSED_SHELL);
    let tolerance = rounding_error(&mesh, &mesh.bounds());
    snap_coordinates(&mut mesh, tolerance, context)?;
    let operand_of_face = tabulate(mesh.face_count(), |face| i32::from(face >= first_count));
    let operands = Bodies::new(mesh, &operand_of_face, context)?;

    let operand_of_triangle: Vec<u32> = operand_of_face.iter().map(|&operand| operand as u32).collect();
    let arrangement =
        Arrangement::new(&operands.mesh.positions, &operands.all_points(), &operand_of_triangle, context)?;
    let triangles = arrangement.surface(|windings| {
        let mut by_operand = [0; 2];
        for &Winding { shell, turns } in windings {
            by_operand[shell as usize] = turns;
        }
        is_solid(by_operand)
    });
    bodies_of(&tidy_surface(&arrangement, triangles, tolerance, context)?, &operands, tolerance, context)
}

/// A mesh of triangles, inside out.
fn reversed(mesh: &Mesh) -> Mesh {
    let corners: Vec<u32> =
        (0..mesh.face_count() as u32).flat_map(|face| [0, 2, 1].map(|k| 3 * face + k)).collect();
    let remap = Remap {
        topology: Topology::triangles(
            corners.iter().map(|&corner| mesh.topology.corners()[corner as usize]).collect(),
        ),
        positions: mesh.positions.to_vec(),
        corners: Origins::Gathered(corners),
        roles: vec![Role::Reversed; mesh.face_count()],
        ..Remap::default()
    };
    remap.apply(mesh)
}
