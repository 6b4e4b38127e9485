//! UVs, normals and tangents for faces that cut through a solid.
//!
//! Each cut is shaded as one surface, flat or smooth. The faces of one cut get their UVs from one planar projection, so it has no seams.

use std::ops::Range;

use glam::{DVec3, DVec4};
use serde::Serialize;

use super::corner_values::{
    Channel, LEAST_UV_SPAN, first_uv_set, flat_tangent, update_channels, uv_area, with_new_rows,
};
use crate::Meaning;
use crate::attribute::Attribute;
use crate::bounds::Bounds;
use crate::mesh::Mesh;
use crate::names;
use crate::parallel::tabulate;

/// How cut faces are shaded.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct CutStyle {
    /// The length of a texture's side on them. Without one, it is as on the old faces.
    pub uv_size: Option<f64>,
    /// The faces of one cut share their normals, so only its rim is sharp.
    pub is_smooth: bool,
    /// With this, the texture lies still in space and runs along this unit vector, as a solid material's does. So both
    /// sides of a cut show the same, and no two cuts do. Without it, each cut is centred on the UV that it copied.
    pub grain: Option<DVec3>,
}

impl CutStyle {
    /// The U and V axes of a projection along `normal`.
    pub fn axes(&self, normal: DVec3) -> [DVec3; 2] {
        let level = DVec3::Y.cross(normal).normalize_or(DVec3::X);
        let u_axis =
            self.grain.map_or(level, |grain| grain.reject_from_normalized(normal).normalize_or(level));
        [u_axis, u_axis.cross(normal)]
    }
}

/// The planar projection of one cut. A texture stands upright on it.
struct Projection {
    bounds: Bounds,
    u_axis: DVec3,
    v_axis: DVec3,
    /// Each point of a smooth cut with its normal, sorted.
    normals: Vec<(u32, DVec3)>,
}

impl Projection {
    fn new(mesh: &Mesh, cut: &Range<u32>, style: CutStyle) -> Self {
        let faces = cut.start as usize..cut.end as usize;
        let normal = faces.clone().map(|face| mesh.area_vector(face)).sum::<DVec3>().normalize_or(DVec3::Y);
        let [u_axis, v_axis] = style.axes(normal);
        let bounds = Bounds::of(faces.clone().flat_map(|face| mesh.face_positions(face)));
        let mut normals = Vec::new();
        if style.is_smooth {
            for face in faces {
                let area = mesh.area_vector(face);
                normals.extend(mesh.topology.face(face).iter().map(|&point| (point, area)));
            }
            normals.sort_by_key(|&(point, _)| point);
            normals.dedup_by(|(point, area), (kept_point, sum)| {
                if point == kept_point {
                    *sum += *area;
                }
                point == kept_point
            });
        }
        Self { bounds, u_axis, v_axis, normals }
    }

    /// The normal at each corner of `face`, in a smooth cut. One that is too far from the face's own would show as a
    /// dark blot, and is bent back.
    fn smooth_normals(&self, mesh: &Mesh, face: usize) -> impl Iterator<Item = DVec3> {
        const LEAST_COSINE: f64 = 0.5;
        let flat = mesh.face_normal(face);
        mesh.topology.face(face).iter().map(move |&point| {
            let (_, area) = self.normals[self.normals.partition_point(|&(other, _)| other < point)];
            let smooth = area.normalize_or(flat);
            (smooth + flat * (LEAST_COSINE - smooth.dot(flat)).max(0.0)).normalize_or(flat)
        })
    }

    /// The UV of `position` less that of the cut's centre, at `density` UV units for each metre.
    fn uv_offset(&self, position: DVec3, density: f64) -> DVec4 {
        let offset = (position - self.bounds.centre()) * density;
        DVec4::new(offset.dot(self.u_axis), offset.dot(self.v_axis), 0.0, 0.0)
    }
}

/// Replaces the corner values that the faces of `cuts` copied from `old`.
pub(super) fn update_corner_values(new: &mut Mesh, old: &Mesh, cuts: &[Range<u32>], style: CutStyle) {
    if style.is_smooth {
        new.ensure_table(names::NORMAL, Meaning::Normal, 3);
    }
    let projections = tabulate(cuts.len(), |cut| Projection::new(new, &cuts[cut], style));
    update_channels(new, |mesh, channel, index| {
        let copied = &mesh.attributes[index];
        let densities =
            if channel == Channel::Uv { texel_densities(old, &old.attributes[index]) } else { Vec::new() };
        let materials = mesh.labels(names::MATERIAL).map(|labels| labels.as_slice());
        let uvs = first_uv_set(mesh);
        with_new_rows(mesh, copied, |face, rows| {
            let Some(cut) = cut_holding(cuts, face) else { return };
            let projection = &projections[cut];
            match channel {
                Channel::Normal if style.is_smooth => {
                    rows.extend(projection.smooth_normals(mesh, face).map(|normal| normal.extend(0.0)));
                }
                Channel::Tangent if style.is_smooth => {
                    let flat = flat_tangent(mesh, uvs, face);
                    let upright =
                        |normal: DVec3| flat.truncate().reject_from_normalized(normal).normalize_or_zero();
                    rows.extend(
                        projection.smooth_normals(mesh, face).map(|normal| upright(normal).extend(flat.w)),
                    );
                }
                Channel::Normal => rows.push(mesh.face_normal(face).extend(0.0)),
                Channel::Tangent => rows.push(flat_tangent(mesh, uvs, face)),
                Channel::Uv => {
                    let density = match style.uv_size {
                        Some(size) => size.recip(),
                        None => densities[material_slot(materials, face)]
                            .max(LEAST_UV_SPAN / projection.bounds.size()),
                    };
                    let centre = projection.bounds.centre() * density;
                    let centre_in_space =
                        DVec4::new(centre.dot(projection.u_axis), centre.dot(projection.v_axis), 0.0, 0.0)
                            .fract_gl();
                    let uv = |corner| {
                        let centre = if style.grain.is_some() { centre_in_space } else { copied.get(corner) };
                        centre + projection.uv_offset(mesh.corner_position(corner), density)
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
