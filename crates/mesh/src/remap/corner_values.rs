//! What side walls and cut faces have in common: replacing the corner values of some faces, and measuring UVs.

use std::sync::Arc;

use glam::{DVec4, Vec4Swizzles};

use crate::attribute::{Attribute, Meaning};
use crate::mesh::Mesh;
use crate::names;
use crate::parallel::by_chunks;
use crate::values::Values;

/// The UV length across a new face whose source face shows one colour of a palette, and so has no area in its
/// texture. It is about a texel of a 4K image.
pub(super) const LEAST_UV_SPAN: f64 = 2e-4;

/// An attribute whose values depend on how a face lies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Channel {
    Uv,
    Normal,
    Tangent,
}

/// Replaces each of the mesh's UV sets, normals and tangents by what `update` makes of the attribute with that index.
/// Tangents follow the UVs, so they come last.
pub(super) fn update_channels(mesh: &mut Mesh, update: impl Fn(&Mesh, Channel, usize) -> Attribute) {
    for channel in [Channel::Uv, Channel::Normal, Channel::Tangent] {
        let meaning = match channel {
            Channel::Uv => Meaning::Uv,
            Channel::Normal => Meaning::Normal,
            Channel::Tangent => Meaning::Tangent,
        };
        for index in 0..mesh.attributes.len() {
            if mesh.attributes[index].meaning == meaning {
                mesh.attributes[index] = update(mesh, channel, index);
            }
        }
    }
}

/// The rows that one chunk of faces adds to a table.
#[derive(Default)]
struct AddedRows {
    numbers: Vec<f32>,
    uses: Vec<RowUse>,
}

struct RowUse {
    corner: u32,
    /// It counts from the chunk's first row.
    row: u32,
}

/// `attribute` with new values at the corners of some faces. `new_rows` is called for each face, and pushes no rows to
/// keep its values, one row for all its corners, or one for each.
pub(super) fn with_new_rows(
    mesh: &Mesh,
    attribute: &Attribute,
    new_rows: impl Fn(usize, &mut Vec<DVec4>) + Sync + Send,
) -> Attribute {
    let Some(old_index) = &attribute.index else { return attribute.clone() };
    let width = attribute.width;
    let chunks = by_chunks(mesh.face_count(), |faces| {
        let mut added = AddedRows::default();
        let mut rows = Vec::new();
        for face in faces {
            rows.clear();
            new_rows(face, &mut rows);
            if rows.is_empty() {
                continue;
            }
            let first_row = added.numbers.len() / width;
            let last_row = first_row + rows.len() - 1;
            added.uses.extend(mesh.topology.range(face).enumerate().map(|(k, corner)| RowUse {
                corner: corner as u32,
                row: (first_row + k).min(last_row) as u32,
            }));
            for row in &rows {
                added.numbers.extend(&row.as_vec4().to_array()[..width]);
            }
        }
        added
    });

    let old_values = &attribute.values;
    let mut table: Vec<f32> = (0..old_values.len()).map(|number| old_values.get(number) as f32).collect();
    let mut index = old_index.to_vec();
    for added in chunks {
        let first_row = (table.len() / width) as u32;
        for RowUse { corner, row } in added.uses {
            index[corner as usize] = first_row + row;
        }
        table.extend(added.numbers);
    }
    Attribute { values: Values::Float(Arc::new(table)), index: Some(Arc::new(index)), ..attribute.clone() }
}

/// The UV set that tangents follow.
pub(super) fn first_uv_set(mesh: &Mesh) -> Option<&Attribute> {
    mesh.attribute(&names::uv(0))
}

/// The area that a face has in its texture.
pub(super) fn uv_area(mesh: &Mesh, uvs: &Attribute, face: usize) -> f64 {
    let corners = mesh.topology.range(face);
    let from_first = |corner: usize| (uvs.get(corner) - uvs.get(corners.start)).xy();
    let double_areas = (corners.start + 1..corners.end - 1)
        .map(|corner| from_first(corner).perp_dot(from_first(corner + 1)));
    double_areas.sum::<f64>().abs() / 2.0
}

/// The tangent of a flat face, as glTF defines it: the direction of +U, and whether −V lies to its left. Without UVs
/// it is zero, which stands for none.
pub(super) fn flat_tangent(mesh: &Mesh, uvs: Option<&Attribute>, face: usize) -> DVec4 {
    let Some(uvs) = uvs else { return DVec4::ZERO };
    let corners = mesh.topology.range(face);
    let edge_to = |corner: usize| mesh.corner_position(corner) - mesh.corner_position(corners.start);
    let uv_edge_to = |corner: usize| (uvs.get(corner) - uvs.get(corners.start)).xy();
    let second = corners.start + 1;
    let last = corners.end - 1;
    let second_uv = uv_edge_to(second);
    let last_uv = uv_edge_to(last);
    let uv_winding = second_uv.perp_dot(last_uv).signum();
    // This mix of the two edges does not change V.
    let along_u = (edge_to(second) * last_uv.y - edge_to(last) * second_uv.y) * uv_winding;
    along_u.reject_from_normalized(mesh.face_normal(face)).normalize_or_zero().extend(-uv_winding)
}
