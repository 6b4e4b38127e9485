//! Reads one primitive as a mesh.

use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Attribute, Domain, Meaning, Mesh, Topology, Values, names, tabulate};
use glam::{DVec4, Vec3};

use super::accessor::Numbers;
use super::container::File;
use super::schema::Primitive;
use crate::leftovers::Leftovers;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// The triangles that a primitive will give, known before anything is read.
pub(super) fn triangle_count(file: &File, primitive: &Primitive) -> Result<usize> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(0) };
    let count = file.count(primitive.indices.unwrap_or(positions))?;
    Ok(match primitive.mode.unwrap_or(TRIANGLES) {
        TRIANGLES => count.div_ceil(3),
        STRIP | FAN => count.saturating_sub(2),
        0..TRIANGLES => 0,
        mode => bail!("{mode} is not a primitive mode"),
    })
}

/// A primitive's vertices, as a mesh with point attributes and no faces. Several primitives may share them.
pub(super) fn vertices(file: &File, primitive: &Primitive, ignored: &mut Leftovers) -> Result<Mesh> {
    let points = file.finite_floats(primitive.attributes["POSITION"], &[3])?;
    let mut mesh = Mesh::new(
        tabulate(points.len(), |at| Vec3::from_slice(points.row(at)).as_dvec3()),
        Topology::default(),
    );
    for (semantic, &accessor) in &primitive.attributes {
        let set = |prefix: &str| semantic.strip_prefix(prefix).and_then(|set| set.parse::<usize>().ok());
        let (name, meaning, numbers) = if semantic == "NORMAL" {
            (names::NORMAL.into(), Meaning::Normal, file.floats(accessor, &[3])?)
        } else if semantic == "TANGENT" {
            (names::TANGENT.into(), Meaning::Tangent, file.floats(accessor, &[4])?)
        } else if let Some(set) = set("TEXCOORD_") {
            (names::uv(set), Meaning::Uv, file.finite_floats(accessor, &[2])?)
        } else if let Some(set) = set("COLOR_") {
            (names::color(set), Meaning::Color, with_alpha(file.finite_floats(accessor, &[3, 4])?))
        } else if semantic.starts_with('_')
            && file.document.accessors.get(accessor).is_none_or(|one| !one.kind.starts_with("MAT"))
        {
            (semantic.clone(), Meaning::Plain, file.floats(accessor, &[1, 2, 3, 4])?)
        } else {
            if semantic != "POSITION" && set("JOINTS_").or(set("WEIGHTS_")).is_none() {
                ignored.add(format!("the attribute `{semantic}`"));
            }
            continue;
        };
        if numbers.len() != points.len() {
            bail!("`{semantic}` has {} values for {} positions", numbers.len(), points.len());
        }
        mesh.set_attribute(Attribute::new(
            name,
            Domain::Point,
            meaning,
            numbers.width,
            Values::Float(Arc::new(numbers.values)),
        ));
    }
    Ok(mesh)
}

fn with_alpha(colors: Numbers<f32>) -> Numbers<f32> {
    match colors.width {
        3 => Numbers {
            values: colors.values.chunks(3).flat_map(|rgb| [rgb[0], rgb[1], rgb[2], 1.0]).collect(),
            width: 4,
        },
        _ => colors,
    }
}

/// The primitive's triangles on its `vertices`.
pub(super) fn faces(file: &File, primitive: &Primitive, vertices: &Mesh) -> Result<Mesh> {
    let count = vertices.positions.len();
    let indices = match primitive.indices {
        None => (0..count as u32).collect(),
        Some(accessor) => {
            let indices = file
                .numbers(accessor, &[1], |index| if index >= 0.0 { index as u32 } else { u32::MAX })?
                .values;
            if let Some(at) = indices.iter().position(|&index| index as usize >= count) {
                let cause = format!(
                    "is the index {}, which is out of range: there are {count} vertices",
                    indices[at]
                );
                return Err(file.fault(accessor, at, cause));
            }
            indices
        }
    };
    let corners = match primitive.mode.unwrap_or(TRIANGLES) {
        STRIP => {
            indices.windows(3).enumerate().flat_map(|(at, v)| [v[0], v[1 + at % 2], v[2 - at % 2]]).collect()
        }
        FAN => indices[1..].windows(2).flat_map(|edge| [edge[0], edge[1], indices[0]]).collect(),
        _ if indices.len().is_multiple_of(3) => indices,
        _ => bail!("its {} indices do not make whole triangles", indices.len()),
    };
    let mut mesh = Mesh { topology: Topology::triangles(corners), ..vertices.clone() }.without_loose_points();
    if let Some(pieces) = mesh.attribute("_PIECE").filter(|pieces| pieces.width == 1) {
        let piece =
            |face: usize| DVec4::round(pieces.get(mesh.topology.face(face)[0] as usize)).x.max(-1.0) as i32;
        mesh.set_attribute(Attribute::labels(names::PIECE, tabulate(mesh.face_count(), piece)));
        mesh.remove_attribute("_PIECE");
    }
    let belongs_on_corners = |attribute: &&mut Attribute| {
        matches!(attribute.meaning, Meaning::Normal | Meaning::Tangent | Meaning::Uv)
    };
    for attribute in mesh.attributes.iter_mut().filter(belongs_on_corners) {
        *attribute = attribute.on_corners(&mesh.topology);
    }
    Ok(mesh)
}
