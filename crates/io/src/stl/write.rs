//! Writes STL: binary, or ASCII where several objects were asked for, since only that form has them.

use std::io::Write;
use std::path::Path;

use flinders_geom::{each_triangle, triangulate};
use flinders_job::Result;
use flinders_mesh::{Assembly, Mesh, names};
use glam::{DVec3, Vec3};

use super::HEADER;
use crate::Exporter;
use crate::objects::{object_name, objects};
use crate::parallel::write_in_parallel;
use crate::precision::{keep_points_apart, needs_doubles};

pub(crate) fn write(Assembly { mut mesh, .. }: Assembly, path: &Path, exporter: &mut Exporter) -> Result<()> {
    let (as_solids, is_one) = (exporter.options.split && mesh.parts.len() > 1, mesh.parts.len() == 1);
    let pieces_are_plain = exporter.options.split
        || mesh.labels(names::PIECE).is_some_and(|all| all.iter().all(|one| *one == all[0]));
    exporter.lose_attributes(&mesh, |attribute| attribute.name == names::PIECE && pieces_are_plain);
    if !mesh.materials.is_empty() {
        exporter.lost.add("materials");
    }
    if !(as_solids || is_one || mesh.parts.is_empty()) {
        exporter.lost.add("separate objects");
    }
    if needs_doubles(&mesh) {
        exporter.lost.add("fine detail this far from the origin");
    }
    keep_points_apart(&mut mesh, |_| (0, DVec3::ZERO));
    exporter.staging.write(path, |out| if as_solids { ascii(&mesh, out) } else { binary(&mesh, out) })
}

/// A triangle's normal and its corners.
fn facet(mesh: &Mesh, corners: [usize; 3]) -> [Vec3; 4] {
    let [a, b, c] = corners.map(|corner| mesh.corner_position(corner));
    [(b - a).cross(c - a).normalize_or_zero(), a, b, c].map(|vector| vector.as_vec3())
}

fn binary(mesh: &Mesh, out: &mut dyn Write) -> std::io::Result<()> {
    let triangles = triangulate(mesh);
    write!(out, "{:width$}", "binary STL from flinders", width = HEADER - 4)?;
    out.write_all(&(triangles.len() as u32).to_le_bytes())?;
    write_in_parallel(out, triangles.len(), |at, bytes| {
        let facet = facet(mesh, triangles[at].map(|corner| corner as usize));
        bytes.extend(facet.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).chain([0, 0]));
    })
}

fn ascii(mesh: &Mesh, out: &mut dyn Write) -> std::io::Result<()> {
    let (groups, parts) = objects(mesh);
    for (faces, name) in groups.iter().zip(parts.iter().map(|&part| object_name(mesh, part))) {
        writeln!(out, "solid {name}")?;
        write_in_parallel(out, faces.len(), |at, bytes| {
            each_triangle(mesh, faces[at] as usize, |corners| {
                let [normal, a, b, c] =
                    facet(mesh, corners).map(|v| format!("{:e} {:e} {:e}", v.x, v.y, v.z));
                let text = format!(
                    "facet normal {normal}\nouter loop\nvertex {a}\nvertex {b}\nvertex {c}\nendloop\nendfacet\n"
                );
                bytes.extend(text.as_bytes());
            });
        })?;
        writeln!(out, "endsolid {name}")?;
    }
    Ok(())
}
