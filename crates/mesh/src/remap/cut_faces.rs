//! UVs, normals and tangents for faces that cut through a solid.
//!
//! They are shaded flat. The faces of one cut get their UVs from one planar projection, so it has no seams.

use std::ops::Range;

use glam::{DVec3, DVec4};

use super::corner_values::{
    Channel, LEAST_UV_SPAN, first_uv_set, flat_tangent, update_channels, uv_area, with_new_rows,
};
use crate::attribute::Attribute;
use crate::bounds::Bounds;
use crate::mesh::Mesh;
use crate::names;
use crate::parallel::tabulate;

/// The planar projection of one cut. A texture stands upright on it.
struct Projection {
    bounds: Bounds,
    u_axis: DVec3,
    v_axis: DVec3,
}

impl Projection {
    fn new(mesh: &Mesh, cut: &Range<u32>) -> Self {
        let faces = cut.start as usize..cut.end as usize;
        let normal = faces.clone().map(|face| mesh.area_vector(face)).sum::<DVec3>().normalize_or(DVec3::Y);
        let u_axis = DVec3::Y.cross(normal).normalize_or(DVec3::X);
        let bounds = Bounds::of(faces.flat_map(|face| mesh.face_positions(face)));
        Self { bounds, u_axis, v_axis: u_axis.cross(normal) }
    }

    /// The UV of `position` less that of the cut's centre, at `density` UV units for each metre.
    fn uv_offset(&self, position: DVec3, density: f64) -> DVec4 {
        let offset = (position - self.bounds.centre()) * density;
        DVec4::new(offset.dot(self.u_axis), offset.dot(self.v_axis), 0.0, 0.0)
    }
}

/// Replaces the corner values that the faces of `cuts` copied from `old`. Each cut is centred on the UV that it copied.
/// A texture's side is `uv_size` long there, or else as long as on `old`'s faces of the same material.
pub(super) fn update_corner_values(new: &mut Mesh, old: &Mesh, cuts: &[Range<u32>], uv_size: Option<f64>) {
    let projections = tabulate(cuts.len(), |cut| Projection::new(new, &cuts[cut]));
    update_channels(new, |mesh, channel, index| {
        let copied = &mesh.attributes[index];
        let densities =
            if channel == Channel::Uv { texel_densities(old, &old.attributes[index]) } else { Vec::new() };
        let materials = mesh.labels(names::MATERIAL).map(|labels| labels.as_slice());
        let uvs = first_uv_set(mesh);
        with_new_rows(mesh, copied, |face, rows| {
            let Some(cut) = cut_holding(cuts, face) else { return };
            match channel {
                Channel::Normal => rows.push(mesh.face_normal(face).extend(0.0)),
                Channel::Tangent => rows.push(flat_tangent(mesh, uvs, face)),
                Channel::Uv => {
                    let projection = &projections[cut];
                    let density = match uv_size {
                        Some(size) => size.recip(),
                        None => densities[material_slot(materials, face)]
                            .max(LEAST_UV_SPAN / projection.bounds.size()),
                    };
                    let uv = |corner| {
                        copied.get(corner) + projection.uv_offset(mesh.corner_position(corner), density)
                    };
                    rows.extend(mesh.topology.range(face).map(uv));
                }
            }
        })
    });
}

/// The index of the run in `cuts` that holds `face`.
fn cut_holding(cuts: &[Range<u32>], face: usize) -> Option<usize> {
    let index = cuts.partition_point(|cut| cut.end as usize <= face);
    let holds_face = cuts.get(index)?.start as usize <= face;
    holds_face.then_some(index)
}

/// 0 for a face without a material, and else 1 more than its material's index.
fn material_slot(materials: Option<&[i32]>, face: usize) -> usize {
    materials.map_or(0, |materials| materials[face] + 1) as usize
}

/// The mean UV units for each metre on the faces of each [`material_slot`].
fn texel_densities(mesh: &Mesh, uvs: &Attribute) -> Vec<f64> {
    #[derive(Clone, Default)]
    struct Areas {
        in_texture: f64,
        in_space: f64,
    }

    let materials = mesh.labels(names::MATERIAL).map(|labels| labels.as_slice());
    let mut sums = vec![Areas::default(); mesh.materials.len() + 1];
    for face in 0..mesh.face_count() {
        let sum = &mut sums[material_slot(materials, face)];
        sum.in_texture += uv_area(mesh, uvs, face);
        sum.in_space += mesh.area_vector(face).length();
    }
    let density = |sum: Areas| if sum.in_space > 0.0 { (sum.in_texture / sum.in_space).sqrt() } else { 0.0 };
    sums.into_iter().map(density).collect()
}
