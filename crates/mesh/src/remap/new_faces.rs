//! Normals, UVs and tangents for faces that are more than a copy: reversed ones, and side walls.

use std::sync::Arc;

use glam::{DVec2, DVec3, DVec4, Vec4Swizzles};

use super::Role;
use crate::{Attribute, Meaning, Mesh, Values, by_chunks, names};

/// Rewrites the corner values that `new` copied from `old`, as the role of each face demands.
pub(super) fn dress(new: &mut Mesh, old: &Mesh, from: Option<&[u32]>, roles: &[Role]) {
    let source = |face: usize| from.map_or(face, |from| from[face] as usize);
    let (undressed, normals) = (new.clone(), new.attribute(names::NORMAL).cloned());
    let normals_agree = |face: usize| {
        let sum = |normals: &Attribute| {
            undressed.topology.range(face).map(|at| normals.get(at).xyz()).sum::<DVec3>()
        };
        normals.as_ref().is_none_or(|normals| sum(normals).dot(undressed.area_vector(face)) >= 0.0)
    };
    // Tangents follow the walls' UVs, so they come last.
    for meaning in [Meaning::Uv, Meaning::Normal, Meaning::Tangent] {
        for at in 0..new.attributes.len() {
            let (mesh, copied) = (&*new, &new.attributes[at]);
            if copied.meaning != meaning {
                continue;
            }
            let uvs = mesh.attribute(&names::uv(0));
            new.attributes[at] = rewrite(mesh, copied, |face, rows| {
                let corners = mesh.topology.range(face);
                match (roles[face], meaning) {
                    (Role::Outside | Role::Cut, _) | (Role::Reversed | Role::Turned, Meaning::Uv) => {}
                    (Role::Turned, _) if normals_agree(face) => {}
                    (Role::Reversed | Role::Turned, Meaning::Normal) => {
                        rows.extend(corners.map(|corner| -copied.get(corner)));
                    }
                    (Role::Reversed | Role::Turned, _) => {
                        rows.extend(
                            corners.map(|corner| copied.get(corner) * DVec4::new(1.0, 1.0, 1.0, -1.0)),
                        );
                    }
                    (Role::Edge, Meaning::Uv) => {
                        lay_out(mesh, copied, face, Texels::of(old, &old.attributes[at], source(face)), rows);
                    }
                    (Role::Edge, Meaning::Normal) => rows.push(mesh.face_normal(face).extend(0.0)),
                    (Role::Edge, _) => rows.push(uvs.map_or(DVec4::ZERO, |uvs| tangent(mesh, uvs, face))),
                }
            });
        }
    }
}

/// `rows` gives a face no rows to keep its values, one for all its corners, or one for each.
pub(super) fn rewrite(
    mesh: &Mesh,
    attribute: &Attribute,
    rows: impl Fn(usize, &mut Vec<DVec4>) + Sync + Send,
) -> Attribute {
    let Some(index) = &attribute.index else { return attribute.clone() };
    let width = attribute.width;
    let chunks = by_chunks(mesh.face_count(), |faces| {
        let (mut added, mut changes, mut of_face) = (Vec::<f32>::new(), Vec::new(), Vec::new());
        for face in faces {
            of_face.clear();
            rows(face, &mut of_face);
            if let Some(last) = of_face.len().checked_sub(1) {
                let first = added.len() / width;
                let corners = mesh.topology.range(face).enumerate();
                changes.extend(corners.map(|(k, corner)| (corner as u32, (first + k.min(last)) as u32)));
                of_face.iter().for_each(|row| added.extend(&row.as_vec4().to_array()[..width]));
            }
        }
        (added, changes)
    });
    let mut table: Vec<f32> = (0..attribute.values.len()).map(|at| attribute.values.get(at) as f32).collect();
    let mut index = index.to_vec();
    for (added, changes) in chunks {
        let first = (table.len() / width) as u32;
        changes.into_iter().for_each(|(corner, row)| index[corner as usize] = first + row);
        table.extend(added);
    }
    Attribute { values: Values::Float(Arc::new(table)), index: Some(Arc::new(index)), ..attribute.clone() }
}

/// A face that shows one colour of a palette has no density. What hangs from it gets about a texel of a 4K image.
pub(super) const LEAST_SPAN: f64 = 2e-4;

/// The area that a face has in its texture.
pub(super) fn uv_area(mesh: &Mesh, uvs: &Attribute, face: usize) -> f64 {
    let corners = mesh.topology.range(face);
    let uv = |corner: usize| (uvs.get(corner) - uvs.get(corners.start)).xy();
    (corners.start + 1..corners.end - 1).map(|at| uv(at).perp_dot(uv(at + 1))).sum::<f64>().abs() / 2.0
}

/// How a face lies in its texture.
struct Texels {
    centre: DVec2,
    /// UV units for each metre.
    density: f64,
}

impl Texels {
    fn of(mesh: &Mesh, uvs: &Attribute, face: usize) -> Self {
        let corners = mesh.topology.range(face);
        let uv = |corner: usize| uvs.get(corner).xy();
        let density = (uv_area(mesh, uvs, face) / mesh.area_vector(face).length()).sqrt();
        let centre = corners.clone().map(uv).sum::<DVec2>() / corners.len() as f64;
        Self { centre, density: if density.is_finite() { density } else { 0.0 } }
    }
}

/// Lays a wall flat in the texture, folded back over the face that it hangs from, so that it shows that face's
/// colours and not those of the next UV island.
fn lay_out(mesh: &Mesh, uvs: &Attribute, face: usize, texels: Texels, rows: &mut Vec<DVec4>) {
    /// The least height of a wall that 32-bit UVs can tell from none.
    const LEAST_DEPTH: f64 = 2e-6;

    let corners = mesh.topology.range(face);
    let (uv, at) = (|corner: usize| uvs.get(corner).xy(), |corner: usize| mesh.corner_position(corner));
    let next = |corner: usize| mesh.topology.next(face, corner);
    // The edges that run down the wall have one UV at both ends; the others run along the crack.
    let along_crack = |corner: &usize| (uv(*corner) != uv(next(*corner)), corners.end - corner);
    let start = corners.clone().max_by_key(along_crack).unwrap_or(corners.start);
    let (middle, middle_uv) = (at(start).midpoint(at(next(start))), uv(start).midpoint(uv(next(start))));
    let along = (at(next(start)) - at(start)).normalize_or(DVec3::X);
    let down = mesh.face_normal(face).cross(along);
    let along_uv = (uv(next(start)) - uv(start)).normalize_or(DVec2::X);
    let down_uv = along_uv.perp() * (texels.centre - middle_uv).dot(along_uv.perp()).signum();

    let flat = |corner: usize| DVec2::new((at(corner) - middle).dot(along), (at(corner) - middle).dot(down));
    let span = corners.clone().map(|corner| flat(corner).abs()).fold(DVec2::splat(1e-30), DVec2::max);
    let least = LEAST_DEPTH * middle_uv.abs().max_element().max(1.0);
    let density = if texels.density * span.max_element() > least {
        texels.density
    } else {
        LEAST_SPAN / span.max_element()
    };
    let density = DVec2::splat(density).max(least / span);
    rows.extend(corners.clone().map(|corner| {
        let offset = flat(corner) * density;
        (middle_uv + along_uv * offset.x + down_uv * offset.y).extend(0.0).extend(0.0)
    }));
}

/// The direction of +U on a flat face, and whether −V lies to its left, as glTF defines a tangent.
pub(super) fn tangent(mesh: &Mesh, uvs: &Attribute, face: usize) -> DVec4 {
    let corners = mesh.topology.range(face);
    let side = |corner: usize| {
        let uv = (uvs.get(corner) - uvs.get(corners.start)).xy();
        (mesh.corner_position(corner) - mesh.corner_position(corners.start), uv)
    };
    let ((a, a_uv), (b, b_uv)) = (side(corners.start + 1), side(corners.end - 1));
    let turn = a_uv.perp_dot(b_uv).signum();
    let along_u = ((a * b_uv.y - b * a_uv.y) * turn).reject_from_normalized(mesh.face_normal(face));
    along_u.normalize_or_zero().extend(-turn)
}
