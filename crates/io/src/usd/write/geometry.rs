//! Writes the properties of a Mesh prim: its faces, its primvars and its material bindings.
//!
//! Metadata always has lines of its own, because the parser of three.js needs that.

use std::sync::Arc;

use flinders_geom::Groups;
use flinders_job::{Context, Result};
use flinders_mesh::{Attribute, Domain, Material, Meaning, Mesh, names};
use glam::{DVec3, DVec4};

use super::material::{Materials, uv_primvar};
use super::text::{array, floats, identifier, line_to};
use crate::usd::preview_surface::DISPLAY_COLOR;
use crate::vertices::tinted_colors;

/// The metadata of a prim that may bind a material.
pub(super) const BINDING_METADATA: &str = "(\nprepend apiSchemas = [\"MaterialBindingAPI\"]\n)";

/// Writes the points, with `pivot` as their origin, and the faces.
pub(super) fn write_faces(text: &mut String, mesh: &Mesh, pivot: DVec3, context: &Context) -> Result<()> {
    let bounds = mesh.bounds();
    let point = |&position: &DVec3| floats(&(position - pivot).to_array());
    line_to!(text, r#"uniform token subdivisionScheme = "none""#);
    line_to!(text, "float3[] extent = [{}, {}]", point(&bounds.min), point(&bounds.max));
    line_to!(text, "int[] faceVertexCounts = {}", array(mesh.topology.sizes(), context)?);
    line_to!(text, "int[] faceVertexIndices = {}", array(mesh.topology.corners().iter(), context)?);
    line_to!(text, "point3f[] points = {}", array(mesh.positions.iter().map(point), context)?);
    Ok(())
}

pub(super) fn write_primvars(text: &mut String, mesh: &Mesh, context: &Context) -> Result<()> {
    for attribute in &mesh.attributes {
        if let Some(primvar) = Primvar::of(attribute) {
            primvar.write(text, attribute, mesh, context)?;
        }
    }
    Ok(())
}

/// How an attribute is declared.
struct Primvar {
    name: String,
    type_name: &'static str,
    /// How many of the attribute's components are written.
    width: usize,
}

impl Primvar {
    /// Gives `None` for an attribute that is not written as a primvar.
    fn of(attribute: &Attribute) -> Option<Self> {
        let name = attribute.name.as_str();
        if [names::PART, names::MATERIAL, names::REST_POINT].contains(&name) {
            return None;
        }
        Some(match attribute.meaning {
            Meaning::Tangent => return None,
            Meaning::Normal => Self { name: "normals".into(), type_name: "normal3f", width: 3 },
            Meaning::Uv => Self { name: uv_primvar(name), type_name: "texCoord2f", width: 2 },
            Meaning::Color if name == "color" => {
                Self { name: DISPLAY_COLOR.into(), type_name: "color3f", width: 3 }
            }
            Meaning::Category => Self { name: identifier(name), type_name: "int", width: 1 },
            Meaning::Color | Meaning::Plain => {
                let type_name = ["float", "float2", "float3", "float4"][attribute.width - 1];
                Self { name: identifier(name), type_name, width: attribute.width }
            }
        })
    }

    fn write(&self, text: &mut String, attribute: &Attribute, mesh: &Mesh, context: &Context) -> Result<()> {
        let face_of_corner = mesh.topology.corner_faces();
        // A material reads the colours in place of its own, so that goes into them.
        let is_tinted =
            self.name == DISPLAY_COLOR && mesh.materials.iter().any(|material| material.color != [1.0; 3]);
        let attribute = if is_tinted { &tinted_colors(mesh) } else { attribute };
        let spell = |element: usize| {
            let value = attribute.get(element);
            match attribute.meaning {
                Meaning::Category => (value.x as i32).to_string(),
                // A normal of zero stands for that of the face.
                Meaning::Normal if value == DVec4::ZERO => {
                    floats(&mesh.face_normal(face_of_corner[element] as usize).to_array())
                }
                // V runs down in a mesh, and up in USD.
                Meaning::Uv => floats(&[value.x, 1.0 - value.y]),
                Meaning::Normal | Meaning::Tangent | Meaning::Color | Meaning::Plain => {
                    floats(&value.to_array()[..self.width])
                }
            }
        };
        let values = array((0..mesh.count(attribute.domain)).map(spell), context)?;
        let interpolation = match attribute.domain {
            Domain::Point => "vertex",
            Domain::Corner => "faceVarying",
            Domain::Face => "uniform",
        };
        line_to!(text, "{}[] primvars:{} = {values} (", self.type_name, self.name);
        line_to!(text, r#"interpolation = "{interpolation}""#);
        line_to!(text, ")");
        Ok(())
    }
}

/// Binds the mesh to its only material, or else a GeomSubset to each of them.
pub(super) fn write_bindings(
    text: &mut String,
    mesh: &Mesh,
    materials: &Materials,
    context: &Context,
) -> Result<()> {
    struct Subset<'a> {
        faces: &'a [u32],
        material: &'a Arc<Material>,
    }

    let Some(material_of_face) = mesh.labels(names::MATERIAL) else { return Ok(()) };
    let (groups, labels) = Groups::by_label(material_of_face);
    let subset =
        |(faces, label): (_, i32)| Some(Subset { faces, material: mesh.materials.get(label as usize)? });
    let subsets: Vec<Subset> = groups.iter().zip(labels).filter_map(subset).collect();
    let Some(first) = subsets.first() else { return Ok(()) };

    if subsets.iter().any(|subset| subset.material.double_sided) {
        line_to!(text, "uniform bool doubleSided = 1");
    }
    if groups.len() == 1 {
        line_to!(text, "rel material:binding = <{}>", materials.prim_path(first.material));
        return Ok(());
    }
    line_to!(text, r#"uniform token subsetFamily:materialBind:familyType = "nonOverlapping""#);
    for (index, subset) in subsets.iter().enumerate() {
        line_to!(text, "def GeomSubset \"subset_{index}\" {BINDING_METADATA}\n{{");
        line_to!(text, r#"uniform token elementType = "face""#);
        line_to!(text, r#"uniform token familyName = "materialBind""#);
        line_to!(text, "int[] indices = {}", array(subset.faces, context)?);
        line_to!(text, "rel material:binding = <{}>", materials.prim_path(subset.material));
        line_to!(text, "}}");
    }
    Ok(())
}
