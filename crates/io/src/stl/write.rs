//! Writes STL: binary, or ASCII where several objects were asked for, since only that form has them.

use std::io::{self, Write};
use std::path::Path;

use flinders_geom::{each_triangle, triangulate};
use flinders_job::Result;
use flinders_mesh::{Mesh, names};
use glam::{DVec3, Vec3};

use super::binary::COMMENT_SIZE;
use crate::exporter::Exporter;
use crate::objects::{object_name, objects};
use crate::parallel::write_in_parallel;
use crate::precision::{keep_points_apart, needs_doubles};

pub(crate) fn write(mut mesh: Mesh, path: &Path, exporter: &mut Exporter) -> Result<()> {
    let is_split = exporter.options.split;
    let has_several_parts = mesh.parts.len() > 1;
    // Piece numbers are not missed if each piece is a solid, or if there is only one.
    let pieces_are_evident = is_split
        || mesh.labels(names::PIECE).is_some_and(|pieces| pieces.iter().all(|piece| *piece == pieces[0]));
    exporter.lose_attributes(&mesh, |attribute| attribute.name == names::PIECE && pieces_are_evident);
    if !mesh.materials.is_empty() {
        exporter.lost.add("materials");
    }
    if has_several_parts && !is_split {
        exporter.lost.add("separate objects");
    }
    if needs_doubles(&mesh) {
        exporter.lost.add("fine detail this far from the origin");
    }
    keep_points_apart(&mut mesh, |_| (0, DVec3::ZERO));
    exporter.context.check()?;
    if has_several_parts && is_split {
        exporter.staging.write(path, |out| write_ascii(&mesh, out))
    } else {
        exporter.staging.write(path, |out| write_binary(&mesh, out))
    }
}

/// A triangle's normal and then its three positions, as both forms list them.
fn facet(mesh: &Mesh, corners: [usize; 3]) -> [Vec3; 4] {
    let [a, b, c] = corners.map(|corner| mesh.corner_position(corner));
    let normal = (b - a).cross(c - a).normalize_or_zero();
    [normal, a, b, c].map(|vector| vector.as_vec3())
}

fn write_binary(mesh: &Mesh, out: &mut dyn Write) -> io::Result<()> {
    const NO_COLOR: [u8; 2] = [0, 0];
    let triangles = triangulate(mesh);
    write!(out, "{:COMMENT_SIZE$}", "binary STL from flinders")?;
    out.write_all(&(triangles.len() as u32).to_le_bytes())?;
    write_in_parallel(out, triangles.len(), |triangle, bytes| {
        let vectors = facet(mesh, triangles[triangle].map(|corner| corner as usize));
        bytes.extend(vectors.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).chain(NO_COLOR));
    })
}

fn write_ascii(mesh: &Mesh, out: &mut dyn Write) -> io::Result<()> {
    let (faces_of_objects, parts) = objects(mesh);
    for (faces, part) in faces_of_objects.iter().zip(parts) {
        let name = object_name(mesh, part);
        writeln!(out, "solid {name}")?;
        write_in_parallel(out, faces.len(), |index, bytes| {
            each_triangle(mesh, faces[index] as usize, |corners| {
                push_ascii_facet(facet(mesh, corners), bytes)
            });
        })?;
        writeln!(out, "endsolid {name}")?;
    }
    Ok(())
}

fn push_ascii_facet([normal, positions @ ..]: [Vec3; 4], bytes: &mut Vec<u8>) {
    _ = writeln!(bytes, "facet normal {:e} {:e} {:e}\nouter loop", normal.x, normal.y, normal.z);
    for position in positions {
        _ = writeln!(bytes, "vertex {:e} {:e} {:e}", position.x, position.y, position.z);
    }
    bytes.extend(b"endloop\nendfacet\n");
}
