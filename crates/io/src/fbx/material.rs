//! Reads FBX materials, by the metal and roughness values that `ufbx` finds for each kind of shader.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::math::with_v_flipped;
use flinders_mesh::{Alpha, Image, Map, Material, Slot, Wrap};
use glam::DAffine2;

use crate::reading::Reading;

/// The images read so far, by the index of their file. One that is missing or unreadable is `None`.
type Images = BTreeMap<u32, Option<Arc<Image>>>;

/// All materials, in the order of their IDs.
pub(super) fn read_materials(file: &ufbx::Scene, reading: &mut Reading) -> Result<Vec<Arc<Material>>> {
    let mut images = Images::new();
    let mut materials = Vec::new();
    for source in &file.materials {
        reading.context.check()?;
        materials.push(Arc::new(read_material(source, &mut images, reading)?));
    }
    Ok(materials)
}

fn read_material(source: &ufbx::Material, images: &mut Images, reading: &mut Reading) -> Result<Material> {
    let pbr = &source.pbr;
    let mut material = Material::plain(source.element.name.to_string());
    let inputs = [
        (Slot::Color, &pbr.base_color),
        (Slot::Opacity, &pbr.opacity),
        (Slot::Metal, &pbr.metalness),
        (Slot::Roughness, &pbr.roughness),
        (Slot::Emission, &pbr.emission_color),
        (Slot::Normal, &pbr.normal_map),
    ];
    for (slot, input) in inputs {
        if let Some(map) = read_map(input, images, reading)? {
            material.maps.push((slot, map));
        }
    }

    // In FBX a texture replaces the value, but ours is multiplied by the texture.
    let factor = |slot: Slot, input: &ufbx::MaterialMap| {
        if material.map(slot).is_some() { Some([1.0; 3]) } else { levels(input) }
    };
    let scalar = |slot, input| factor(slot, input).map(|[level, ..]| level);
    let opacity = scalar(Slot::Opacity, &pbr.opacity).unwrap_or(material.opacity);
    let is_transparent = opacity < 1.0 || material.map(Slot::Opacity).is_some();
    let emission = factor(Slot::Emission, &pbr.emission_color).unwrap_or(material.emission);
    let strength = pbr.emission_factor.value_vec4.x;
    let strength =
        if pbr.emission_factor.has_value && strength.is_finite() { strength.clamp(0.0, 1.0) } else { 1.0 };
    Ok(Material {
        color: factor(Slot::Color, &pbr.base_color).unwrap_or(material.color),
        opacity,
        alpha: if is_transparent { Alpha::Blend } else { Alpha::Opaque },
        metal: scalar(Slot::Metal, &pbr.metalness).unwrap_or(material.metal),
        roughness: scalar(Slot::Roughness, &pbr.roughness).unwrap_or(material.roughness),
        emission: emission.map(|level| level * strength),
        ..material
    })
}

/// The three components of an input's value, each from 0 to 1, if it has a finite one.
fn levels(input: &ufbx::MaterialMap) -> Option<[f64; 3]> {
    let ufbx::Vec4 { x, y, z, .. } = input.value_vec4;
    let levels = [x, y, z];
    let is_usable = input.has_value && levels.iter().all(|level| level.is_finite());
    is_usable.then(|| levels.map(|level| level.clamp(0.0, 1.0)))
}

/// The first image behind an input, which may have layers of them.
fn read_map(input: &ufbx::MaterialMap, images: &mut Images, reading: &mut Reading) -> Result<Option<Map>> {
    let first_file = input.texture.as_ref().and_then(|texture| texture.file_textures.iter().next());
    let Some(texture) = first_file.filter(|texture| texture.has_file) else { return Ok(None) };
    let image = match images.entry(texture.file_index) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(unread) => unread.insert(read_image(texture, reading)?).clone(),
    };
    let Some(image) = image else { return Ok(None) };

    let mut map = Map::new(image);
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
