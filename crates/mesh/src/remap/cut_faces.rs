//! UVs, normals and tangents for faces that cut through a solid.

use std::ops::Range;

use glam::{DVec2, DVec3, DVec4};

use super::new_faces::{LEAST_SPAN, rewrite, tangent, uv_area};
use crate::{Attribute, Meaning, Mesh, names, tabulate};

/// The UV units for each metre of the faces of each material, the first being those of none.
fn densities(mesh: &Mesh, uvs: &Attribute) -> Vec<f64> {
    let (labels, mut areas) = (mesh.labels(names::MATERIAL), vec![(0.0, 0.0); mesh.materials.len() + 1]);
    for face in 0..mesh.face_count() {
        let sums = &mut areas[labels.map_or(0, |labels| labels[face] + 1) as usize];
        sums.0 += uv_area(mesh, uvs, face);
        sums.1 += mesh.area_vector(face).length();
    }
    areas.into_iter().map(|(flat, real)| if real > 0.0 { (flat / real).sqrt() } else { 0.0 }).collect()
}

/// Each of the `cuts` is laid flat in the texture as one, about the UV that it copied from `old`. A texture's side is
/// `uv_size` long there, or else as long as on `old`'s faces of that material.
pub(super) fn dress(new: &mut Mesh, old: &Mesh, cuts: &[Range<u32>], uv_size: Option<f64>) {
    let charts = tabulate(cuts.len(), |cut| {
        let faces = cuts[cut].start as usize..cuts[cut].end as usize;
        let normal = faces.clone().map(|face| new.area_vector(face)).sum::<DVec3>().normalize_or(DVec3::Y);
        let across = DVec3::Y.cross(normal).normalize_or(DVec3::X);
        let bounds = crate::Bounds::of(faces.flat_map(|face| new.face_positions(face)));
        (bounds, across, across.cross(normal))
    });
    let cut_of = |face: usize| {
        Some(cuts.partition_point(|cut| cut.end as usize <= face))
            .filter(|&at| cuts.get(at).is_some_and(|cut| cut.start as usize <= face))
    };
    for meaning in [Meaning::Uv, Meaning::Normal, Meaning::Tangent] {
        for at in 0..new.attributes.len() {
            let (mesh, copied) = (&*new, &new.attributes[at]);
            if copied.meaning != meaning {
                continue;
            }
            let densities =
                if meaning == Meaning::Uv { densities(old, &old.attributes[at]) } else { Vec::new() };
            let (materials, uvs) = (mesh.labels(names::MATERIAL), mesh.attribute(&names::uv(0)));
            new.attributes[at] = rewrite(mesh, copied, |face, rows| {
                let Some((bounds, across, down)) = cut_of(face).map(|cut| charts[cut]) else { return };
                match meaning {
                    Meaning::Normal => rows.push(mesh.face_normal(face).extend(0.0)),
                    Meaning::Tangent => rows.push(uvs.map_or(DVec4::ZERO, |uvs| tangent(mesh, uvs, face))),
                    _ => {
                        let usual = densities[materials.map_or(0, |labels| labels[face] + 1) as usize]
                            .max(LEAST_SPAN / bounds.size());
                        rows.extend(mesh.topology.range(face).map(|corner| {
                            let offset = (mesh.corner_position(corner) - bounds.centre())
                                * uv_size.map_or(usual, f64::recip);
                            copied.get(corner)
                                + DVec4::from((DVec2::new(offset.dot(across), offset.dot(down)), 0.0, 0.0))
                        }));
                    }
                }
            });
        }
    }
}
