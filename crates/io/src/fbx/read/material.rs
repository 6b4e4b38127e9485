//! Reads FBX materials, by the metal and roughness values that `ufbx` finds for each kind of shader.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::math::with_v_flipped;
use flinders_mesh::{Alpha, Image, Map, Material, Slot, Wrap};
use glam::DAffine2;

use crate::fbx::conventions::CREATOR;
use crate::images::{self, ALPHA_CHANNEL};
use crate::reading::Reading;

/// The images read so far, by the index of their file. One that is missing or unreadable is `None`.
type Images = BTreeMap<u32, Option<Arc<Image>>>;

/// All materials, in the order of their IDs.
pub(super) fn read_materials(file: &ufbx::Scene, reading: &mut Reading) -> Result<Vec<Arc<Material>>> {
    let mut images = Images::new();
    let mut materials = Vec::new();
    for source in &file.materials {
        reading.context.check()?;
        materials.push(Arc::new(read_material(file, source, &mut images, reading)?));
    }
    Ok(materials)
}

fn read_material(
    file: &ufbx::Scene,
    source: &ufbx::Material,
    images: &mut Images,
    reading: &mut Reading,
) -> Result<Material> {
    let pbr = &source.pbr;
    let mut material = Material::plain(source.element.name.to_string());
    let is_classic = matches!(source.shader_type, ufbx::ShaderType::FbxLambert | ufbx::ShaderType::FbxPhong);
    // We store metal as Blender does, but the library knows that only of Blender's own files.
    let metalness =
        if file.metadata.creator == CREATOR { &source.fbx.reflection_factor } else { &pbr.metalness };
    let inputs = [
        (Slot::Color, &pbr.base_color),
        (Slot::Opacity, if is_classic { &source.fbx.transparency_color } else { &pbr.opacity }),
        (Slot::Metal, metalness),
        (Slot::Roughness, &pbr.roughness),
        (Slot::Emission, &pbr.emission_color),
        (Slot::Normal, &pbr.normal_map),
    ];
    for (slot, input) in inputs {
        if let Some(mut map) = read_map(input, |name| uv_set_named(name, file, source), images, reading)? {
            if slot == Slot::Opacity && images::has_alpha(&map.image) {
                map.channel = Some(ALPHA_CHANNEL);
            }
            material.maps.push((slot, map));
        }
    }

    // In FBX a texture replaces the value, but ours is multiplied by the texture.
    let factor = |slot: Slot, input: &ufbx::MaterialMap| {
        if material.map(slot).is_some() { Some([1.0; 3]) } else { levels(input) }
    };
    let scalar = |slot, input| factor(slot, input).map(|[level, ..]| level);
    let opacity = scalar(Slot::Opacity, &pbr.opacity);
    let opacity = opacity.or(is_classic.then(|| classic_opacity(source))).unwrap_or(material.opacity);
    let is_transparent = opacity < 1.0 || material.map(Slot::Opacity).is_some();
    let emission = factor(Slot::Emission, &pbr.emission_color).unwrap_or(material.emission);
    let strength = pbr.emission_factor.value_vec4.x;
    let strength =
        if pbr.emission_factor.has_value && strength.is_finite() { strength.clamp(0.0, 1.0) } else { 1.0 };
    Ok(Material {
        color: factor(Slot::Color, &pbr.base_color).unwrap_or(material.color),
        opacity,
        alpha: if is_transparent { Alpha::Blend } else { Alpha::Opaque },
        metal: scalar(Slot::Metal, metalness).unwrap_or(material.metal),
        roughness: scalar(Slot::Roughness, &pbr.roughness).unwrap_or(material.roughness),
        emission: emission.map(|level| level * strength),
        ..material
    })
}

/// That of a Lambert or a Phong shader: the `Opacity` that most programs add, or else what its transparency leaves.
fn classic_opacity(source: &ufbx::Material) -> f64 {
    let maps = &source.fbx;
    let color = levels(&maps.transparency_color).map_or(0.0, |color| color.iter().sum::<f64>() / 3.0);
    let factor = levels(&maps.transparency_factor).map_or(0.0, |[factor, ..]| factor);
    let stated =
        source.element.props.find_prop("Opacity").map(|own| own.value_vec4.x).filter(|own| own.is_finite());
    stated.unwrap_or(1.0 - color * factor).clamp(0.0, 1.0)
}

/// The number of the UV set with this `name`, in the first mesh that has both it and `material`.
fn uv_set_named(name: &str, file: &ufbx::Scene, material: &ufbx::Material) -> usize {
    let has_material = |mesh: &&ufbx::Ref<ufbx::Mesh>| {
        mesh.materials.iter().any(|own| own.element.element_id == material.element.element_id)
    };
    let meshes = file.meshes.iter().filter(|mesh| mesh.uv_sets.len() > 1).filter(has_material);
    meshes.filter_map(|mesh| mesh.uv_sets.iter().position(|set| set.name == name)).next().unwrap_or(0)
}

/// The three components of an input's value, each from 0 to 1, if it has a finite one.
fn levels(input: &ufbx::MaterialMap) -> Option<[f64; 3]> {
    let ufbx::Vec4 { x, y, z, .. } = input.value_vec4;
    let levels = [x, y, z];
    let is_usable = input.has_value && levels.iter().all(|level| level.is_finite());
    is_usable.then(|| levels.map(|level| level.clamp(0.0, 1.0)))
}

/// The first image behind an input, which may have layers of them.
fn read_map(
    input: &ufbx::MaterialMap,
    uv_set_of: impl Fn(&str) -> usize,
    images: &mut Images,
    reading: &mut Reading,
) -> Result<Option<Map>> {
    let first_file = input.texture.as_ref().and_then(|texture| texture.file_textures.iter().next());
    let Some(texture) = first_file.filter(|texture| texture.has_file) else { return Ok(None) };
    let image = match images.entry(texture.file_index) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(unread) => unread.insert(read_image(texture, reading)?).clone(),
    };
    let Some(image) = image else { return Ok(None) };

    let mut map = Map { uv_set: uv_set_of(&texture.uv_set), ..Map::new(image) };
    let m = &texture.texture_to_uv;
    let transform = with_v_flipped(DAffine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13]));
    if texture.has_uv_transform && transform.is_finite() {
        map.transform = transform;
    }
    map.wrap = [texture.wrap_u, texture.wrap_v].map(|mode| match mode {
        ufbx::WrapMode::Clamp => Wrap::Clamp,
        ufbx::WrapMode::Repeat => Wrap::Repeat,
    });
    Ok(Some(map))
}

/// The image that is embedded in the file, or else the one that the texture names.
fn read_image(texture: &ufbx::Texture, reading: &mut Reading) -> Result<Option<Arc<Image>>> {
    let path: &str = if texture.relative_filename.is_empty() {
        &texture.absolute_filename
    } else {
        &texture.relative_filename
    };
    let embedded = match &texture.video {
        Some(video) if texture.content.is_empty() => &video.content,
        _ => &texture.content,
    };
    if embedded.is_empty() {
        return reading.texture(reading.folder(), path);
    }
    let file_name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _extension)| stem);
    reading.image(stem, path, embedded.to_vec())
}
