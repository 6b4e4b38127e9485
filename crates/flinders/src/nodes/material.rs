//! Material.

use std::sync::Arc;

use flinders_graph::{Cook, Data, Kind, Param, Params, Pick, Type, Work};
use flinders_mesh::{Alpha, Attribute, FaceSet, Material, Meaning, Mesh, names, tabulate};
use flinders_value::text::suggestion;
use flinders_value::{Color, Result, Unit, bail};
use glam::DVec4;

use super::{APPLY_TO, INPUT, MESH};

const fn level(key: &'static str, label: &'static str, help: &'static str) -> Param {
    Param::new(key, label, Type::Number(Unit::Plain), "", help).within(0.0, 1.0)
}

pub(crate) static KIND: Kind = Kind {
    name: "material",
    label: "Material",
    help: "Gives faces a material of the mesh, a new one, or a distinct colour for each value of an attribute",
    params: &[
        INPUT,
        APPLY_TO,
        Param::new(
            "name",
            "Name",
            Type::Text,
            "",
            "A material of the mesh, by name or by ID from 1. With any of the values below, the name of a new one",
        ),
        Param::new(
            "color",
            "Colour",
            Type::Text,
            "",
            "#rrggbb, a name such as red, or r,g,b from 0 to 1, in sRGB",
        )
        .picks(Pick::Colors),
        Param::new(
            "color_by",
            "Colour by",
            Type::Text,
            "",
            "An attribute, such as piece or part. Each of its values gets a vertex colour of its own",
        ),
        level("metal", "Metal", "0 or 1. Without it, 0"),
        level("roughness", "Roughness", "0 is a mirror. Without it, 0.7"),
        level("opacity", "Opacity", "0 is invisible. Without it, 1"),
    ],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let (params, mut mesh) = (cook.params, cook.mesh("input"));
    let faces = mesh.select(params.names("apply_to"))?;
    let is_new = ["color", "color_by"].iter().any(|key| !params.text(key).is_empty())
        || ["metal", "roughness", "opacity"].iter().any(|key| params.optional_number(key).is_some());
    let index = if is_new || params.text("name").is_empty() {
        mesh.add_material(Arc::new(new_material(params)?))
    } else {
        existing(&mesh, params.text("name"))?
    };
    if !params.text("color_by").is_empty() {
        paint(&mut mesh, &faces, params.text("color_by"))?;
    }
    mesh.assign_materials(|face| faces.contains(face).then_some(index));
    Ok(Data::Mesh(mesh))
}

fn existing(mesh: &Mesh, name: &str) -> Result<i32> {
    let by_id = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < mesh.materials.len());
    match mesh.materials.iter().position(|material| material.name == name).or_else(by_id) {
        Some(index) => Ok(index as i32),
        None => bail!(
            "the mesh has no material `{name}`, and no `color` is given to make one{}",
            suggestion(name, mesh.materials.iter().map(|one| &one.name))
        ),
    }
}

fn new_material(params: &Params) -> Result<Material> {
    let name = ["name", "color", "color_by"].iter().map(|key| params.text(key)).find(|text| !text.is_empty());
    let (plain, opacity) =
        (Material::plain(name.unwrap_or("material")), params.optional_number("opacity").unwrap_or(1.0));
    let color = match (params.text("color"), params.text("color_by")) {
        ("", "") => plain.color,
        ("", _) => [1.0; 3],
        (color, _) => Color::parse(color)?.linear(),
    };
    let (metal, roughness) =
        (params.number("metal"), params.optional_number("roughness").unwrap_or(plain.roughness));
    Ok(Material {
        color,
        opacity,
        alpha: if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque },
        metal,
        roughness,
        ..plain
    })
}

/// Colours go on the corners, not into materials: 200,000 materials would open nowhere.
fn paint(mesh: &mut Mesh, faces: &FaceSet, name: &str) -> Result<()> {
    let Some(attribute) = mesh.attribute(name) else {
        bail!(
            "the mesh has no attribute `{name}`{}",
            suggestion(name, mesh.attributes.iter().map(|attribute| &attribute.name))
        );
    };
    let (topology, face_of, old) =
        (&mesh.topology, mesh.topology.corner_faces(), mesh.attribute(&names::color(0)));
    let value = |face: usize| attribute.at_corner(topology, face, topology.start(face)).x;
    let rows = tabulate(face_of.len(), |corner| match face_of[corner] as usize {
        face if faces.contains(face) => {
            glam::DVec3::from(Color::distinct(value(face)).linear()).extend(1.0).as_vec4().to_array()
        }
        face => old.map_or(DVec4::ONE, |old| old.at_corner(topology, face, corner)).as_vec4().to_array(),
    });
    let index = Arc::new((0..rows.len() as u32).collect());
    mesh.set_attribute(Attribute::table(names::color(0), Meaning::Color, 4, rows.into_flattened(), index));
    Ok(())
}
