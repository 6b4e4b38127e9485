//! Normals, UVs and tangents for reversed faces and side walls.
//!
//! A reversed face keeps its UVs, and has its normals and its tangents' handedness negated. A wall is shaded flat, and
//! is unfolded into the texture of the face that it goes down from.

use glam::{DVec2, DVec3, DVec4, Vec4Swizzles};

use super::corner_values::{
    Channel, LEAST_UV_SPAN, first_uv_set, flat_tangent, update_channels, uv_area, with_new_rows,
};
use super::origins::Role;
use crate::attribute::Attribute;
use crate::mesh::Mesh;
use crate::names;

/// Replaces the corner values that `new` copied from `old`, as the role of each face demands. `old_faces` holds the
/// origin of each face, unless the faces were kept.
pub(super) fn update_corner_values(new: &mut Mesh, old: &Mesh, old_faces: Option<&[u32]>, roles: &[Role]) {
    const FLIP_HANDEDNESS: DVec4 = DVec4::new(1.0, 1.0, 1.0, -1.0);

    // The tangents must know how the normals were before those are replaced.
    let copied_normals = new.attribute(names::NORMAL).cloned();
    update_channels(new, |mesh, channel, index| {
        let copied = &mesh.attributes[index];
        let uvs = first_uv_set(mesh);
        with_new_rows(mesh, copied, |face, rows| {
            let values = mesh.topology.range(face).map(|corner| copied.get(corner));
            match (roles[face], channel) {
                (Role::Outside | Role::Cut, _) | (Role::Reversed | Role::Turned, Channel::Uv) => {}
                (Role::Turned, _) if normals_agree_with_winding(mesh, copied_normals.as_ref(), face) => {}
                (Role::Reversed | Role::Turned, Channel::Normal) => rows.extend(values.map(|normal| -normal)),
                (Role::Reversed | Role::Turned, Channel::Tangent) => {
                    rows.extend(values.map(|tangent| tangent * FLIP_HANDEDNESS));
                }
                (Role::Edge, Channel::Uv) => {
                    let old_face = old_faces.map_or(face, |old_faces| old_faces[face] as usize);
                    let source = UvPlacement::of(old, &old.attributes[index], old_face);
                    unfold_wall(mesh, copied, face, source, rows);
                }
                (Role::Edge, Channel::Normal) => rows.push(mesh.face_normal(face).extend(0.0)),
                (Role::Edge, Channel::Tangent) => rows.push(flat_tangent(mesh, uvs, face)),
            }
        })
    });
}

fn normals_agree_with_winding(mesh: &Mesh, normals: Option<&Attribute>, face: usize) -> bool {
    let Some(normals) = normals else { return true };
    let sum: DVec3 = mesh.topology.range(face).map(|corner| normals.get(corner).xyz()).sum();
    sum.dot(mesh.area_vector(face)) >= 0.0
}

/// How a face lies in its texture.
struct UvPlacement {
    centre: DVec2,
    /// The texel density, in UV units for each metre.
    density: f64,
}

impl UvPlacement {
    fn of(mesh: &Mesh, uvs: &Attribute, face: usize) -> Self {
        let corners = mesh.topology.range(face);
        let sum: DVec2 = corners.clone().map(|corner| uvs.get(corner).xy()).sum();
        let density = (uv_area(mesh, uvs, face) / mesh.area_vector(face).length()).sqrt();
        Self { centre: sum / corners.len() as f64, density: if density.is_finite() { density } else { 0.0 } }
    }
}

/// Pushes a UV for each corner of the wall `face`. The wall is laid flat in the texture about its edge along the crack,
/// folded back over the `source` face, so that it shows that face's colours and not those of the next UV island.
fn unfold_wall(mesh: &Mesh, copied_uvs: &Attribute, face: usize, source: UvPlacement, rows: &mut Vec<DVec4>) {
    /// The least difference that 32-bit UVs of about 1 can tell from none.
    const UV_RESOLUTION: f64 = 2e-6;

    let corners = mesh.topology.range(face);
    let uv = |corner: usize| copied_uvs.get(corner).xy();
    let position = |corner: usize| mesh.corner_position(corner);
    let next = |corner: usize| mesh.topology.next(face, corner);

    // The edges that run down the wall have one UV at both ends. The first of the others is the hinge.
    let runs_along_crack = |corner: usize| uv(corner) != uv(next(corner));
    let start = corners.clone().find(|&corner| runs_along_crack(corner)).unwrap_or(corners.start);
    let end = next(start);

    // There is a frame at the middle of the hinge in space, and one in the texture.
    let origin = position(start).midpoint(position(end));
    let along = (position(end) - position(start)).normalize_or(DVec3::X);
    let down = mesh.face_normal(face).cross(along);
    let uv_origin = uv(start).midpoint(uv(end));
    let uv_along = (uv(end) - uv(start)).normalize_or(DVec2::X);
    let uv_down = uv_along.perp() * (source.centre - uv_origin).dot(uv_along.perp()).signum();

    let flattened = |corner: usize| {
        let offset = position(corner) - origin;
        DVec2::new(offset.dot(along), offset.dot(down))
    };
    let span = corners.clone().map(|corner| flattened(corner).abs()).fold(DVec2::splat(1e-30), DVec2::max);
    let resolution = UV_RESOLUTION * uv_origin.abs().max_element().max(1.0);
    let has_usable_density = source.density * span.max_element() > resolution;
    let density = if has_usable_density { source.density } else { LEAST_UV_SPAN / span.max_element() };
    // A very thin wall is stretched across, so that it keeps an area in the texture.
    let density = DVec2::splat(density).max(resolution / span);
    rows.extend(corners.clone().map(|corner| {
        let offset = flattened(corner) * density;
        (uv_origin + uv_along * offset.x + uv_down * offset.y).extend(0.0).extend(0.0)
    }));
}
