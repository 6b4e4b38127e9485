//! Makes attributes of the properties of a PLY file. The format fixes no names, so the usual spellings are tried.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::{Attribute, Domain, Meaning, Mesh, Values, names, tabulate};
use flinders_value::linear_from_srgb;
use glam::{DVec3, DVec4};

use super::columns::Columns;
use super::header::{PropertyId, Scalar};
use crate::leftovers::Leftovers;

const UV_NAMES: [[&str; 2]; 3] = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"]];
const COLOR_NAMES: [[&str; 3]; 3] =
    [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];

/// A column of 32-bit floats, of the first `width` lanes of each row.
fn floats(count: usize, width: usize, row: impl Fn(usize) -> DVec4 + Sync + Send) -> Values {
    Values::Float(Arc::default()).like(count, width, row)
}

/// Normals and UVs go on the corners, so that they survive a weld of the points.
fn set_on_corners(mesh: &mut Mesh, of_points: Attribute) {
    mesh.set_attribute(of_points.on_corners(&mesh.topology));
}

pub(super) fn read_normals(vertices: &mut Columns, mesh: &mut Mesh) {
    let Some(axes) = vertices.take(["nx", "ny", "nz"]) else { return };
    let table = &vertices.table;
    let normal = |vertex| DVec3::from_array(axes.map(|axis| table.value(vertex, axis))).extend(0.0);
    let values = floats(table.len(), 3, normal);
    set_on_corners(mesh, Attribute::new(names::NORMAL, Domain::Point, Meaning::Normal, 3, values));
}

/// The first set of UVs, and the further sets `s1` and `t1`, `s2` and `t2`, and so on.
pub(super) fn read_vertex_uvs(vertices: &mut Columns, mesh: &mut Mesh) -> Result<()> {
    let mut set = 0;
    let mut properties = UV_NAMES.into_iter().find_map(|names| vertices.take(names));
    while let Some([u, v]) = properties {
        vertices.validate_finite(&[u, v])?;
        let table = &vertices.table;
        // V runs up in PLY, and down here.
        let uv = |vertex| DVec4::new(table.value(vertex, u), 1.0 - table.value(vertex, v), 0.0, 0.0);
        let values = floats(table.len(), 2, uv);
        set_on_corners(mesh, Attribute::new(names::uv(set), Domain::Point, Meaning::Uv, 2, values));
        set += 1;
        properties = vertices.take([&format!("s{set}"), &format!("t{set}")]);
    }
    Ok(())
}

/// The list `texcoord`, which holds a U and a V for each corner of a face, or nothing.
pub(super) fn read_corner_uvs(faces: &mut Columns, mesh: &mut Mesh) -> Result<()> {
    let Some(list) = faces.take_list("texcoord") else { return Ok(()) };
    let is_valid = |face: usize| {
        let mut values = faces.table.list(face, list);
        let has_right_length = values.len() == 0 || values.len() == 2 * mesh.topology.range(face).len();
        has_right_length && values.all(|value| (value as f32).is_finite())
    };
    faces
        .validate(list, is_valid, |_| "does not have two finite `texcoord` values for each vertex".into())?;

    let corner_count = mesh.count(Domain::Corner);
    let mut rows = Vec::with_capacity(2 * corner_count);
    for face in 0..faces.table.len() {
        faces.context.check_at(face)?;
        let mut values = faces.table.list(face, list);
        for _corner in mesh.topology.range(face) {
            let u = values.next().unwrap_or(0.0);
            let v = values.next().unwrap_or(0.0);
            rows.extend([u as f32, (1.0 - v) as f32]);
        }
    }
    let index = Arc::new((0..corner_count as u32).collect());
    mesh.set_attribute(Attribute::table(names::uv(0), Meaning::Uv, 2, rows, index));
    Ok(())
}

/// Colours, piece numbers, and each other property as an attribute of its own. `domain` is that of the records.
pub(super) fn read_remaining(
    columns: &mut Columns,
    domain: Domain,
    mesh: &mut Mesh,
    ignored: &mut Leftovers,
) -> Result<()> {
    read_colors(columns, domain, mesh)?;
    read_pieces(columns, domain, mesh);
    let table = &columns.table;
    for id in columns.remaining() {
        columns.context.check()?;
        let property = columns.property(id);
        if property.list_length.is_some() {
            ignored.add(format!("the list `{}`", property.name));
            continue;
        }
        // The narrowest type that holds every value.
        let empty = match property.scalar {
            Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16 | Scalar::I32 => Values::Int(Arc::default()),
            Scalar::F32 => Values::Float(Arc::default()),
            Scalar::U32 | Scalar::F64 => Values::Double(Arc::default()),
        };
        let values = empty.like(table.len(), 1, |record| DVec4::splat(table.value(record, id)));
        let mut name = names::custom(&property.name);
        if mesh.attribute(&name).is_some() {
            name = format!("{}_{name}", table.element.name);
        }
        mesh.set_attribute(Attribute::new(name, domain, Meaning::Plain, 1, values));
    }
    Ok(())
}

fn read_colors(columns: &mut Columns, domain: Domain, mesh: &mut Mesh) -> Result<()> {
    let Some(rgb) = COLOR_NAMES.into_iter().find_map(|names| columns.take(names)) else { return Ok(()) };
    let alpha = columns.take(["alpha"]).map(|[alpha]| alpha);
    let channels: Vec<PropertyId> = rgb.into_iter().chain(alpha).collect();
    columns.validate_finite(&channels)?;
    let level = |record: usize, channel: PropertyId| {
        (columns.table.value(record, channel) / full_level(columns.property(channel).scalar)).clamp(0.0, 1.0)
    };
    let values = floats(columns.table.len(), 4, |record| {
        let linear = DVec3::from_array(rgb.map(|channel| linear_from_srgb(level(record, channel))));
        linear.extend(alpha.map_or(1.0, |channel| level(record, channel)))
    });
    let name = names::color(mesh.attributes_meaning(Meaning::Color).count());
    mesh.set_attribute(Attribute::new(name, domain, Meaning::Color, 4, values));
    Ok(())
}

/// The value of a colour channel at full brightness.
#[inline]
fn full_level(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F32 | Scalar::F64 => 1.0,
        Scalar::U16 => 65_535.0,
        Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::I32 | Scalar::U32 => 255.0,
    }
}

/// Where the vertices hold the piece numbers, a face has that of its first vertex.
fn read_pieces(columns: &mut Columns, domain: Domain, mesh: &mut Mesh) {
    let Some([piece]) = columns.take([names::PIECE]) else { return };
    let labels = tabulate(mesh.face_count(), |face| {
        let record = if domain == Domain::Face { face } else { mesh.topology.face(face)[0] as usize };
        (columns.table.value(record, piece) as i32).max(-1)
    });
    mesh.set_attribute(Attribute::labels(names::PIECE, labels));
}
