//! Material.

use std::sync::Arc;

use flinders_graph::{Cook, Data, Kind, Param, Params, Pick, Type, Work};
use flinders_io::{images, read_file};
use flinders_job::text::suggestion;
use flinders_job::{Error, Result, bail};
use flinders_mesh::{Alpha, Attribute, FaceSet, Map, Material, Meaning, Mesh, Slot, names, tabulate};
use flinders_value::{Color, Unit};
use glam::DVec4;

use super::{APPLY_TO, INPUT, MESH};

const fn level(key: &'static str, label: &'static str, help: &'static str) -> Param {
    Param::new(key, label, Type::Number(Unit::Plain), "", help).within(0.0, 1.0)
}

const fn image(key: &'static str, label: &'static str, help: &'static str) -> Param {
    Param::new(key, label, Type::Path, "", help).picks(Pick::Images)
}

const IMAGES: [(&str, Slot); 3] =
    [("color_image", Slot::Color), ("normal_image", Slot::Normal), ("roughness_image", Slot::Roughness)];

/// The image that `key` names, if any.
pub(super) fn map(cook: &mut Cook, key: &str) -> Result<Option<Map>> {
    let Some(path) = cook.file(key) else { return Ok(None) };
    let (name, bytes) = (path.file_stem().unwrap_or_default().to_string_lossy(), read_file(path)?);
    let image = images::adopt(&name, bytes, &cook.context.limits)
        .and_then(|image| image.ok_or_else(|| Error::new("this is not a readable image")));
    Ok(Some(Map::new(Arc::new(image.map_err(|error| error.in_file(path))?))))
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
        image("color_image", "Colour image", "An image that the colour is multiplied by"),
        image("normal_image", "Normal image", "A normal map, with green up as in glTF"),
        image("roughness_image", "Roughness image", "A grey image that the roughness is multiplied by"),
    ],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let (params, mut mesh) = (cook.params, cook.mesh("input"));
    let faces = mesh.select(params.names("apply_to"))?;
    let mut maps = Vec::new();
    for (key, slot) in IMAGES {
        maps.extend(map(cook, key)?.map(|map| (slot, map)));
    }
    if !maps.is_empty() && mesh.attribute(&names::uv(0)).is_none() {
        bail!("an image needs UVs, and the mesh has none");
    }
    let is_new = !maps.is_empty()
        || ["color", "color_by"].iter().any(|key| !params.text(key).is_empty())
        || ["metal", "roughness", "opacity"].iter().any(|key| params.optional_number(key).is_some());
    let index = if is_new || params.text("name").is_empty() {
        mesh.add_material(Arc::new(new_material(params, maps)?))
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

fn new_material(params: &Params, maps: Vec<(Slot, Map)>) -> Result<Material> {
    let name = ["name", "color", "color_by"].iter().map(|key| params.text(key)).find(|text| !text.is_empty());
    let (plain, opacity) =
        (Material::plain(name.unwrap_or("material")), params.optional_number("opacity").unwrap_or(1.0));
    let has = |slot: Slot| maps.iter().any(|map| map.0 == slot);
    let color = match (params.text("color"), params.text("color_by")) {
        ("", "") if !has(Slot::Color) => plain.color,
        ("", _) => [1.0; 3],
        (color, _) => Color::parse(color)?.linear(),
    };
    let (metal, roughness) = (
        params.number("metal"),
        params.optional_number("roughness").unwrap_or(if has(Slot::Roughness) {
            1.0
        } else {
            plain.roughness
        }),
    );
    Ok(Material {
        color,
        opacity,
        alpha: if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque },
        metal,
        roughness,
        maps,
        ..plain
    })
}

/// Colours go on the corners, not into materials: 200,000 materials would open nowhere.
fn paint(mesh: &mut Mesh, faces: &FaceSet, name: &str) -> Result<()> {
    let attribute = mesh.required_attribute(name)?;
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
