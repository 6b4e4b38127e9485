//! Reads one primitive as a mesh: first its vertices, which primitives may share, and then its triangles.

use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Attribute, Domain, Meaning, Mesh, Topology, Values, names, tabulate};
use glam::Vec3;

use super::accessor::Elements;
use super::file::File;
use super::schema::Primitive;
use crate::leftovers::Leftovers;

/// How a primitive's indices make faces.
#[derive(Clone, Copy)]
enum Mode {
    PointsOrLines,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

impl Mode {
    fn of(primitive: &Primitive) -> Result<Self> {
        Ok(match primitive.mode {
            Some(0..=3) => Self::PointsOrLines,
            Some(4) | None => Self::Triangles,
            Some(5) => Self::TriangleStrip,
            Some(6) => Self::TriangleFan,
            Some(code) => bail!("{code} is not a primitive mode"),
        })
    }
}

/// The triangles that a primitive will give, which is known before any data is read.
pub(super) fn triangle_count(file: &File, primitive: &Primitive) -> Result<usize> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(0) };
    let index_count = file.element_count(primitive.indices.unwrap_or(positions))?;
    Ok(match Mode::of(primitive)? {
        Mode::PointsOrLines => 0,
        Mode::Triangles => index_count.div_ceil(3),
        Mode::TriangleStrip | Mode::TriangleFan => index_count.saturating_sub(2),
    })
}

/// The vertices of a primitive that has triangles, as a mesh with attributes on its points and no faces.
pub(super) fn read_vertices(file: &File, primitive: &Primitive, ignored: &mut Leftovers) -> Result<Mesh> {
    let points = file.finite_floats(primitive.attributes["POSITION"], &[3])?;
    let positions = tabulate(points.len(), |point| Vec3::from_slice(points.get(point)).as_dvec3());
    let mut mesh = Mesh::new(positions, Topology::default());
    for (semantic, &accessor) in &primitive.attributes {
        let Some(attribute) = read_attribute(file, semantic, accessor)? else {
            let is_for_skinning =
                set_number(semantic, "JOINTS_").or(set_number(semantic, "WEIGHTS_")).is_some();
            if semantic != "POSITION" && !is_for_skinning {
                ignored.add(format!("the attribute `{semantic}`"));
            }
            continue;
        };
        if attribute.row_count() != points.len() {
            bail!("`{semantic}` has {} values for {} positions", attribute.row_count(), points.len());
        }
        mesh.set_attribute(attribute);
    }
    Ok(mesh)
}

/// The number after `prefix` in a name such as `TEXCOORD_1`.
fn set_number(semantic: &str, prefix: &str) -> Option<usize> {
    semantic.strip_prefix(prefix)?.parse().ok()
}

/// Gives `None` for a `semantic` that does not become an attribute of the mesh.
fn read_attribute(file: &File, semantic: &str, accessor: usize) -> Result<Option<Attribute>> {
    let on_points = |name: &str, meaning: Meaning, elements: Elements<f32>| {
        let values = Values::Float(Arc::new(elements.values));
        Some(Attribute::new(name, Domain::Point, meaning, elements.width, values))
    };
    let is_matrix =
        file.document.accessors.get(accessor).is_some_and(|accessor| accessor.kind.starts_with("MAT"));
    Ok(if semantic == "NORMAL" {
        on_points(names::NORMAL, Meaning::Normal, file.floats(accessor, &[3])?)
    } else if semantic == "TANGENT" {
        on_points(names::TANGENT, Meaning::Tangent, file.floats(accessor, &[4])?)
    } else if let Some(set) = set_number(semantic, "TEXCOORD_") {
        on_points(&names::uv(set), Meaning::Uv, file.finite_floats(accessor, &[2])?)
    } else if let Some(set) = set_number(semantic, "COLOR_") {
        on_points(&names::color(set), Meaning::Color, with_alpha(file.finite_floats(accessor, &[3, 4])?))
    } else if semantic.starts_with('_') && !is_matrix {
        on_points(semantic, Meaning::Plain, file.floats(accessor, &[1, 2, 3, 4])?)
    } else {
        None
    })
}

fn with_alpha(colors: Elements<f32>) -> Elements<f32> {
    if colors.width == 4 {
        return colors;
    }
    let (rgb, _) = colors.values.as_chunks();
    let values = rgb.iter().flat_map(|&[red, green, blue]| [red, green, blue, 1.0]).collect();
    Elements { values, width: 4 }
}

/// The primitive's triangles, on those of its `vertices` that they use.
pub(super) fn read_faces(file: &File, primitive: &Primitive, vertices: &Mesh) -> Result<Mesh> {
    let indices = read_indices(file, primitive, vertices.positions.len())?;
    let topology = Topology::triangles(triangle_list(indices, Mode::of(primitive)?)?);
    let mut mesh = Mesh { topology, ..vertices.clone() }.without_loose_points();
    file.context.check()?;
    restore_pieces(&mut mesh);
    // These may differ across a seam, so they move to the corners, where they survive welding.
    for attribute in &mut mesh.attributes {
        if matches!(attribute.meaning, Meaning::Normal | Meaning::Tangent | Meaning::Uv) {
            *attribute = attribute.on_corners(&mesh.topology);
        }
    }
    Ok(mesh)
}

fn read_indices(file: &File, primitive: &Primitive, vertex_count: usize) -> Result<Vec<u32>> {
    let Some(accessor) = primitive.indices else { return Ok((0..vertex_count as u32).collect()) };
    // A negative index must not become 0, so it becomes one that is out of range.
    let to_index = |value: f64| if value >= 0.0 { value as u32 } else { u32::MAX };
    let indices = file.elements(accessor, &[1], to_index)?.values;
    if let Some(element) = indices.iter().position(|&index| index as usize >= vertex_count) {
        let index = indices[element];
        let cause = format!("is the index {index}, which is out of range: there are {vertex_count} vertices");
        return Err(file.element_error(accessor, element, &cause));
    }
    Ok(indices)
}

/// Three indices for each triangle.
fn triangle_list(indices: Vec<u32>, mode: Mode) -> Result<Vec<u32>> {
    // Every other triangle of a strip is wound the other way, so its last two corners swap.
    let of_strip = |first: usize| {
        let parity = first % 2;
        [indices[first], indices[first + 1 + parity], indices[first + 2 - parity]]
    };
    let of_fan = |first: usize| [indices[first + 1], indices[first + 2], indices[0]];
    let connected = 0..indices.len().saturating_sub(2);
    Ok(match mode {
        Mode::PointsOrLines => Vec::new(),
        Mode::TriangleStrip => connected.flat_map(of_strip).collect(),
        Mode::TriangleFan => connected.flat_map(of_fan).collect(),
        Mode::Triangles if indices.len().is_multiple_of(3) => indices,
        Mode::Triangles => bail!("its {} indices do not make whole triangles", indices.len()),
    })
}

/// Our writer stores the piece number of each face as a float on its vertices. This puts it back on the faces.
fn restore_pieces(mesh: &mut Mesh) {
    const SEMANTIC: &str = "_PIECE";
    let Some(on_points) = mesh.attribute(SEMANTIC).filter(|attribute| attribute.width == 1) else { return };
    let pieces = tabulate(mesh.face_count(), |face| {
        let first_point = mesh.topology.face(face)[0] as usize;
        on_points.get(first_point).round().x.max(-1.0) as i32
    });
    mesh.set_attribute(Attribute::labels(names::PIECE, pieces));
    mesh.remove_attribute(SEMANTIC);
}
