//! FBX materials, by the metal and roughness values that `ufbx` finds for each kind of shader.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::math::with_v_flipped;
use flinders_mesh::{Alpha, Image, Map, Material, Slot, Wrap};
use glam::DAffine2;

use crate::reading::Reading;

/// Each file's image, read once.
type Images = BTreeMap<u32, Option<Arc<Image>>>;

fn image(texture: &ufbx::Texture, reading: &mut Reading) -> Result<Option<Arc<Image>>> {
    let name = [&texture.relative_filename, &texture.absolute_filename]
        .into_iter()
        .find(|name| !name.is_empty())
        .map_or("", |name| name);
    let embedded = texture.video.as_ref().map_or(&texture.content, |video| {
        if texture.content.is_empty() { &video.content } else { &texture.content }
    });
    if embedded.is_empty() {
        return reading.texture(reading.folder(), name);
    }
    let stem = name.rsplit(['/', '\\']).next().unwrap_or(name);
    reading.image(stem.rsplit_once('.').map_or(stem, |parts| parts.0), name, embedded.to_vec())
}

fn map(own: &ufbx::MaterialMap, images: &mut Images, reading: &mut Reading) -> Result<Option<Map>> {
    let Some(texture) = own
        .texture
        .as_ref()
        .and_then(|texture| texture.file_textures.iter().next())
        .filter(|texture| texture.has_file)
    else {
        return Ok(None);
    };
    if let std::collections::btree_map::Entry::Vacant(unread) = images.entry(texture.file_index) {
        unread.insert(image(texture, reading)?);
    }
    let m = &texture.texture_to_uv;
    let transform = with_v_flipped(DAffine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13]));
    let transform =
        if texture.has_uv_transform && transform.is_finite() { transform } else { DAffine2::IDENTITY };
    let wrap = [texture.wrap_u, texture.wrap_v]
        .map(|wrap| if wrap == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
    Ok(images[&texture.file_index].clone().map(|image| Map { transform, wrap, ..Map::new(image) }))
}

fn material(file: &ufbx::Material, images: &mut Images, reading: &mut Reading) -> Result<Material> {
    let (pbr, mut material) = (&file.pbr, Material::plain(file.element.name.to_string()));
    let slots = [
        (Slot::Color, &pbr.base_color),
        (Slot::Opacity, &pbr.opacity),
        (Slot::Metal, &pbr.metalness),
        (Slot::Roughness, &pbr.roughness),
        (Slot::Emission, &pbr.emission_color),
        (Slot::Normal, &pbr.normal_map),
    ];
    for (slot, own) in slots {
        material.maps.extend(map(own, images, reading)?.map(|map| (slot, map)));
    }
    // A texture takes the place of the value, where ours is multiplied by it.
    let levels = |slot: Slot, own: &ufbx::MaterialMap, usual: f64| match [
        own.value_vec4.x,
        own.value_vec4.y,
        own.value_vec4.z,
    ] {
        _ if material.map(slot).is_some() => [1.0; 3],
        levels if own.has_value && levels.iter().all(|level| level.is_finite()) => {
            levels.map(|level| level.clamp(0.0, 1.0))
        }
        _ => [usual; 3],
    };
    let [color, opacity, metal, roughness, emission, _] =
        [0, 1, 2, 3, 4, 5].map(|at| levels(slots[at].0, slots[at].1, [0.8, 1.0, 0.0, 0.7, 0.0, 0.0][at]));
    let glow = Some(pbr.emission_factor.value_vec4.x)
        .filter(|glow| pbr.emission_factor.has_value && glow.is_finite());
    let glow = glow.map_or(1.0, |glow| glow.clamp(0.0, 1.0));
    let is_clear = opacity[0] < 1.0 || material.map(Slot::Opacity).is_some();
    let (alpha, emission) =
        (if is_clear { Alpha::Blend } else { Alpha::Opaque }, emission.map(|level| level * glow));
    Ok(Material {
        color,
        opacity: opacity[0],
        alpha,
        metal: metal[0],
        roughness: roughness[0],
        emission,
        ..material
    })
}

/// In the order of their numbers.
pub(super) fn all(file: &ufbx::Scene, reading: &mut Reading) -> Result<Vec<Arc<Material>>> {
    let mut images = Images::new();
    file.materials.iter().map(|own| material(own, &mut images, reading).map(Arc::new)).collect()
}
