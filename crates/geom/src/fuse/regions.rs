//! Divides a fused solid into regions, by the shells that each part of it came from.

use flinders_job::{Context, Result};
use flinders_mesh::{Attribute, CutStyle, FaceSet, Mesh, names};
use flinders_value::Amount;
use glam::DVec3;
use rayon::prelude::*;

use super::arrangement::{Arrangement, Winding};
use super::close::{ShellKind, close_shells};
use super::union::{Heap, is_solid, shells_of_triangles, tidy_surface};
use crate::Rays;
use crate::measure::{face_area, face_volume};
use crate::solid::assemble::{BodyLump, assemble};
use crate::solid::bodies::Bodies;
use crate::solid::inside::{INNER, record_cut_faces, selection};
use crate::solid::lumps::split_into_lumps;

/// Whose a shell is. Where shells overlap, the greatest claim wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Claim {
    is_marker: bool,
    volume: f64,
    region: usize,
}

impl Heap {
    /// The solid of each of `styles.len()` regions, some of which may be empty. `region_of_face` is for the heap's own
    /// faces, and `solid` is its union, which may have been hollowed.
    ///
    /// A shell belongs to the region of most of its area. Its faces of another region get `thickness`, or lids if they
    /// enclose a volume, and what lies within that belongs to theirs.
    pub fn regions(
        &self,
        region_of_face: &[usize],
        solid: &Mesh,
        thickness: Amount,
        styles: &[CutStyle],
        context: &Context,
    ) -> Result<Vec<Bodies>> {
        let mesh = &self.shells.mesh;
        let labels = mesh.labels(names::FUSED_SHELL).cloned().unwrap_or_default();
        let mut claims = self.claims(region_of_face, styles.len());
        let mut kinds = self.kinds.clone();
        let mut meshes = vec![mesh.clone()];
        for region in 0..styles.len() {
            let is_inlay = |&face: &usize| {
                region_of_face[face] == region && claims[labels[face] as usize].region != region
            };
            let inlays: FaceSet = (0..mesh.face_count()).filter(is_inlay).collect();
            if !inlays.is_clear() {
                let faces = mesh.filter(|face| inlays.contains(face));
                meshes.push(as_shell(
                    close_shells(&faces, thickness, self.tolerance, &context.with_own_notes())?.mesh,
                    kinds.len(),
                ));
                kinds.push(ShellKind::Marker);
                claims.push(Claim { is_marker: true, volume: 0.0, region });
            }
        }
        let inner = selection(solid, INNER);
        meshes.push(as_shell(solid.filter(|face| inner.contains(face)), kinds.len()));
        kinds.push(ShellKind::Cavity);

        let all = Mesh::merge(&meshes);
        let shell_of_face = all.labels(names::FUSED_SHELL).cloned().unwrap_or_default();
        let shells = Bodies::new(all, &shell_of_face, context)?;
        let shell_of_triangle = shells_of_triangles(&shells);
        let arrangement =
            Arrangement::new(&shells.mesh.positions, &shells.all_points(), &shell_of_triangle, context)?;
        let rays = Rays::of_mesh(solid);
        let region_of = |windings: &[Winding], point: DVec3| {
            if !is_solid(windings, &kinds) {
                // The union has filled the small voids between open shells.
                return rays.encloses(point).then_some(0);
            }
            let around = windings
                .iter()
                .filter(|winding| winding.turns > 0)
                .filter_map(|winding| claims.get(winding.shell as usize));
            let best = around.reduce(|best, claim| if claim > best { claim } else { best });
            Some(best.map_or(0, |claim| claim.region))
        };
        let surfaces =
            arrangement.region_surfaces(styles.len(), &shell_of_triangle, 4.0 * self.tolerance, region_of);
        let bodies_of = |(triangles, &style): (_, &CutStyle)| {
            let surface = tidy_surface(&arrangement, triangles, self.tolerance, context)?;
            let lumps: Vec<BodyLump> = split_into_lumps(&surface, self.tolerance, context)?
                .into_iter()
                .map(|lump| BodyLump { lump, body: 0 })
                .collect();
            let mut assembled = assemble(&shells, &lumps, style, context)?;
            record_cut_faces(&mut assembled.mesh, &assembled.roles);
            Bodies::new(assembled.mesh, &assembled.lump_of_face, context)
        };
        surfaces.into_par_iter().zip(styles).map(bodies_of).collect()
    }

    fn claims(&self, region_of_face: &[usize], region_count: usize) -> Vec<Claim> {
        let mesh = &self.shells.mesh;
        let labels = mesh.labels(names::FUSED_SHELL).cloned().unwrap_or_default();
        let apex = mesh.bounds().centre();
        let mut areas = vec![vec![0.0; region_count]; self.kinds.len()];
        let mut volumes = vec![0.0; self.kinds.len()];
        for (face, &shell) in labels.iter().enumerate() {
            areas[shell as usize][region_of_face[face]] += face_area(mesh, face);
            volumes[shell as usize] += face_volume(mesh, face, apex);
        }
        let claim = |(areas, volume): (Vec<f64>, f64)| {
            let region = (0..region_count).rev().max_by(|&a, &b| areas[a].total_cmp(&areas[b])).unwrap_or(0);
            Claim { is_marker: false, volume, region }
        };
        areas.into_iter().zip(volumes).map(claim).collect()
    }
}

fn as_shell(mut mesh: Mesh, shell: usize) -> Mesh {
    mesh.set_attribute(Attribute::labels(names::FUSED_SHELL, vec![shell as i32; mesh.face_count()]));
    mesh
}
