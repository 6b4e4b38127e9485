//! Reads a prim that has faces as a mesh, with the materials that it and its subsets are bound to.

use std::rc::Rc;

use flinders_geom::{EdgeCounts, primitives};
use flinders_job::Result;
use flinders_mesh::{Mesh, names};
use glam::{DVec3, DVec4};

use super::bindings::MaterialBindings;
use super::geometry::{Geometry, InheritedPrimvars, Wanted};
use super::material::{Look, Materials};
use super::values::PrimAtTime;
use crate::reading::Reading;
use crate::usd::preview_surface::DISPLAY_COLOR;
use crate::vertices::per_corner;

/// The types of prim that have faces.
#[derive(Clone, Copy)]
pub(super) enum SurfaceKind {
    Mesh,
    Cube,
    Sphere,
}

pub(super) struct Surface<'a> {
    pub at: &'a PrimAtTime,
    pub kind: SurfaceKind,
    /// Its own are among these.
    pub bindings: &'a MaterialBindings,
    pub primvars: &'a InheritedPrimvars,
}

/// Some faces, as the file numbers them, and their material. The first subset of a mesh stands for all the other faces.
struct Subset {
    faces: Vec<u32>,
    look: Option<Rc<Look>>,
}

impl Subset {
    /// The primvar that colours it.
    fn color_primvar(&self) -> Option<&str> {
        self.look.as_ref().map_or(Some(DISPLAY_COLOR), |look| look.color_primvar.as_deref())
    }
}

impl Surface<'_> {
    pub fn read(&self, materials: &mut Materials, reading: &mut Reading) -> Result<Mesh> {
        let subsets = self.subsets(materials, reading)?;
        let looks = || subsets.iter().filter_map(|subset| subset.look.as_deref());
        let wanted = Wanted {
            uvs: looks().flat_map(|look| &look.uv_primvars).map(String::as_str).collect(),
            color: subsets.iter().rev().find_map(Subset::color_primvar),
        };
        let Geometry { mut mesh, file_faces, uv_primvars } = self.geometry(&wanted, reading)?;

        let mut subset_of_face = vec![0; mesh.face_count()];
        for (index, subset) in subsets.iter().enumerate() {
            for face in subset.faces.iter().filter_map(|face| file_faces.binary_search(face).ok()) {
                subset_of_face[face] = index;
            }
        }
        let has_colors = mesh.attribute(&names::color(0)).is_some();
        let takes_colors: Vec<bool> =
            subsets.iter().map(|subset| has_colors && subset.color_primvar() == wanted.color).collect();
        keep_colors(&mut mesh, |face| takes_colors[subset_of_face[face]]);

        // In USD it is the mesh that is double-sided, so a sheet without a material gets a plain one to say so.
        let is_double_sided = self.at.numbers("doubleSided")?.first().is_some_and(|value| value != 0.0);
        let mut labels = Vec::new();
        for (subset, &has_colors) in subsets.iter().zip(&takes_colors) {
            let material = match &subset.look {
                Some(look) => Some(look.material_for(&uv_primvars, has_colors, is_double_sided)),
                None if is_double_sided && subsets.len() == 1 && EdgeCounts::of(&mesh).open > 0 => {
                    Some(materials.plain.material_for(&[], has_colors, true))
                }
                None => None,
            };
            labels.push(material.map(|material| mesh.add_material(material)));
        }
        if !mesh.materials.is_empty() {
            mesh.assign_materials(|face| labels[subset_of_face[face]]);
        }
        Ok(mesh)
    }

    fn geometry(&self, wanted: &Wanted, reading: &mut Reading) -> Result<Geometry> {
        const SPHERE_SEGMENTS: usize = 32;
        const SPHERE_RINGS: usize = 16;
        let at = self.at;
        let generated = match self.kind {
            SurfaceKind::Mesh => return Geometry::read(at, self.primvars, wanted, reading),
            SurfaceKind::Cube => {
                primitives::cuboid(DVec3::splat(at.numbers("size")?.first().unwrap_or(2.0)), 1)
            }
            SurfaceKind::Sphere => primitives::sphere(
                at.numbers("radius")?.first().unwrap_or(1.0),
                SPHERE_SEGMENTS,
                SPHERE_RINGS,
            ),
        };
        Geometry::generated(generated, at, self.primvars, wanted)
    }

    /// The mesh as a whole, and then each GeomSubset below it that has another material.
    fn subsets(&self, materials: &mut Materials, reading: &mut Reading) -> Result<Vec<Subset>> {
        let context = reading.context;
        let own = self.bindings.material_of(self.at.prim.path());
        let mut look_of = |path: Option<&openusd::sdf::Path>| {
            let prim = path.map(|path| self.at.with_prim(self.at.prim.stage().prim(path.clone())));
            prim.map(|prim| materials.get(&prim, reading)).transpose()
        };
        let mut subsets = vec![Subset { faces: Vec::new(), look: look_of(own)? }];
        for child in self.at.children()? {
            context.check()?;
            if child.type_name()? != "GeomSubset" {
                continue;
            }
            let bindings = self.bindings.below(&child, &child.property_names()?)?;
            let material = bindings.material_of(child.prim.path());
            if material.is_some() && material != own {
                subsets.push(Subset { faces: child.numbers("indices")?.indices(), look: look_of(material)? });
            }
        }
        Ok(subsets)
    }
}

/// Makes the colours white on the faces whose material does not read them, since ours would be multiplied by them.
fn keep_colors(mesh: &mut Mesh, is_colored: impl Fn(usize) -> bool + Sync + Send) {
    let Some(colors) = mesh.attribute(&names::color(0)) else { return };
    let count = (0..mesh.face_count()).filter(|&face| is_colored(face)).count();
    if count == 0 {
        mesh.remove_attribute(&names::color(0));
    } else if count < mesh.face_count() {
        let whitened =
            per_corner(
                mesh,
                colors,
                |face, corner| if is_colored(face) { colors.get(corner) } else { DVec4::ONE },
            );
        mesh.set_attribute(whitened);
    }
}
