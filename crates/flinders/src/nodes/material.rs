//! The Material node, which assigns a material to faces, and can colour them by an attribute.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_files::{images, read_file};
use flinders_graph::{Cook, Data, Kind, Param, Params, Pick, Type, Work};
use flinders_job::text::suggestion;
use flinders_job::{Context, Error, Result, bail};
use flinders_mesh::{Alpha, Attribute, CHUNK, FaceSet, Map, Material, Meaning, Mesh, Slot, names};
use flinders_value::{Color, Unit};
use glam::{DVec3, DVec4};
use rayon::prelude::*;

use super::{APPLY_TO, INPUT, MESH};

/// An optional number from 0 to 1.
const fn level(key: &'static str, label: &'static str, help: &'static str) -> Param {
    Param::new(key, label, Type::Number(Unit::Plain), "", help).within(0.0, 1.0)
}

const fn image(key: &'static str, label: &'static str, help: &'static str) -> Param {
    Param::new(key, label, Type::Path, "", help).picks(Pick::Images)
}

/// The key of each image parameter, and the slot of the material that it fills.
const IMAGES: [(&str, Slot); 3] =
    [("color_image", Slot::Color), ("normal_image", Slot::Normal), ("roughness_image", Slot::Roughness)];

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
        level(
            "metal",
            "Metal",
            "0 or 1. Without it, 0. With no name or colour, this and those below change the faces' own materials",
        ),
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
    let params = cook.params;
    let mut mesh = cook.mesh("input");
    let faces = mesh.select_or_parts(params.names("apply_to"))?;
    let mut maps = Vec::new();
    for (key, slot) in IMAGES {
        if let Some(map) = map(cook, key)? {
            maps.push((slot, map));
        }
    }
    if !maps.is_empty() && mesh.attribute(&names::uv(0)).is_none() {
        bail!("an image needs UVs, and the mesh has none");
    }

    let name = params.text("name");
    let has_text = |key: &&str| !params.text(key).is_empty();
    let is_new = ["name", "color", "color_by"].iter().any(has_text) || params.is_given("color_image");
    if !is_new && (has_any_value(params) || !maps.is_empty()) {
        adjust_materials(&mut mesh, &faces, params, &maps);
        return Ok(Data::Mesh(mesh));
    }
    let has_only_name = !name.is_empty() && maps.is_empty() && !has_any_value(params);
    let material = if has_only_name {
        find_material(&mesh, name)?
    } else {
        mesh.add_material(Arc::new(new_material(params, &maps)?))
    };
    let color_by = params.text("color_by");
    if !color_by.is_empty() {
        color_by_attribute(&mut mesh, &faces, color_by, &cook.context)?;
    }
    mesh.assign_materials(|face| faces.contains(face).then_some(material));
    Ok(Data::Mesh(mesh))
}

/// The image that the parameter `key` names, if any, as a map for a material.
pub(super) fn map(cook: &mut Cook, key: &str) -> Result<Option<Map>> {
    let Some(path) = cook.file(key) else { return Ok(None) };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let bytes = read_file(path)?;
    let image = images::adopt(&name, bytes, &cook.context.limits).map_err(|error| error.in_file(path))?;
    let Some(image) = image else { return Err(Error::new("this is not a readable image").in_file(path)) };
    Ok(Some(Map::new(Arc::new(image))))
}

/// Whether a colour or a level is given, which makes the material a new one.
fn has_any_value(params: &Params) -> bool {
    let has_color = ["color", "color_by"].iter().any(|key| !params.text(key).is_empty());
    let has_level = ["metal", "roughness", "opacity"].iter().any(|key| params.optional_number(key).is_some());
    has_color || has_level
}

/// The index of the mesh's material with this name, or else with this ID. IDs count from 1.
fn find_material(mesh: &Mesh, name: &str) -> Result<i32> {
    if let Some(index) = mesh.materials.iter().position(|material| material.name == name) {
        return Ok(index as i32);
    }
    if let Ok(id) = name.parse::<usize>()
        && (1..=mesh.materials.len()).contains(&id)
    {
        return Ok((id - 1) as i32);
    }
    let hint = suggestion(name, mesh.materials.iter().map(|material| &material.name));
    bail!("the mesh has no material `{name}`, and no `color` is given to make one{hint}")
}

fn new_material(params: &Params, maps: &[(Slot, Map)]) -> Result<Material> {
    let name = ["name", "color", "color_by"].iter().map(|key| params.text(key)).find(|text| !text.is_empty());
    let mut material = adjusted(Material::plain(name.unwrap_or("material")), params, maps);
    // A factor multiplies its image and the vertex colours. With those, its default is 1, which leaves them as they are.
    if !params.text("color").is_empty() {
        material.color = Color::parse(params.text("color"))?.linear();
    } else if material.map(Slot::Color).is_some() || !params.text("color_by").is_empty() {
        material.color = [1.0; 3];
    }
    Ok(material)
}

/// `material` with the levels that are given, and with `maps`.
fn adjusted(mut material: Material, params: &Params, maps: &[(Slot, Map)]) -> Material {
    let has_map = |wanted: Slot| maps.iter().any(|(slot, _)| *slot == wanted);
    material.maps.retain(|(slot, _)| !has_map(*slot));
    material.maps.extend_from_slice(maps);
    if let Some(opacity) = params.optional_number("opacity") {
        material.opacity = opacity;
        if opacity < 1.0 {
            material.alpha = Alpha::Blend;
        }
    }
    let default_roughness = if has_map(Slot::Roughness) { 1.0 } else { material.roughness };
    material.roughness = params.optional_number("roughness").unwrap_or(default_roughness);
    material.metal = params.optional_number("metal").unwrap_or(material.metal);
    material
}

/// Gives each of `faces` an [`adjusted`] copy of its own material.
fn adjust_materials(mesh: &mut Mesh, faces: &FaceSet, params: &Params, maps: &[(Slot, Map)]) {
    let labels = mesh.labels(names::MATERIAL).cloned();
    let label_of = |face: usize| labels.as_ref().map_or(-1, |labels| labels[face]);
    let mut copies = BTreeMap::new();
    for face in faces.ones() {
        copies.entry(label_of(face)).or_insert_with_key(|&label| {
            let own = match mesh.materials.get(label as usize) {
                // The original from glTF would be written in its place.
                Some(own) => Material { native: None, ..Material::clone(own) },
                None => Material::plain("material"),
            };
            mesh.add_material(Arc::new(adjusted(own, params, maps)))
        });
    }
    mesh.assign_materials(|face| faces.contains(face).then(|| copies[&label_of(face)]));
}

/// Gives each of `faces` a colour for its value of the attribute `name`. Other faces keep theirs, or are white.
///
/// The colours go on the corners and not into materials, because no program would open 200,000 materials.
fn color_by_attribute(mesh: &mut Mesh, faces: &FaceSet, name: &str, context: &Context) -> Result<()> {
    let attribute = mesh.required_attribute(name)?;
    let topology = &mesh.topology;
    let face_of_corner = topology.corner_faces();
    let old_colors = mesh.attribute(&names::color(0));
    let color_at = |corner: usize| {
        let face = face_of_corner[corner] as usize;
        if !faces.contains(face) {
            return old_colors.map_or(DVec4::ONE, |colors| colors.at_corner(topology, face, corner));
        }
        let label = attribute.at_corner(topology, face, topology.start(face)).x;
        DVec3::from(Color::distinct(label).linear()).extend(1.0)
    };

    let mut colors = vec![[0.0_f32; 4]; face_of_corner.len()];
    colors.par_chunks_mut(CHUNK).enumerate().try_for_each(|(chunk, colors)| -> Result<()> {
        context.check()?;
        for (offset, color) in colors.iter_mut().enumerate() {
            *color = color_at(chunk * CHUNK + offset).as_vec4().to_array();
        }
        Ok(())
    })?;
    let row_of_corner = Arc::new((0..colors.len() as u32).collect());
    let table = Attribute::table(names::color(0), Meaning::Color, 4, colors.into_flattened(), row_of_corner);
    mesh.set_attribute(table);
    Ok(())
}
