//! Puts a material that came from another format in glTF's terms.
//!
//! glTF keeps opacity in the alpha of the colour texture, and metal and roughness in one texture, so separate maps
//! are packed into new images.

use std::sync::Arc;

use flinders_mesh::{Alpha, Map, Material, Native, NativeTexture, Slot, Wrap};
use glam::DAffine2;
use serde_json::{Value, json};

use crate::gltf::codes::{
    CLAMP_TO_EDGE, METAL_CHANNEL, MIRRORED_REPEAT, OPACITY_CHANNEL, REPEAT, ROUGHNESS_CHANNEL,
};
use crate::images;

pub(super) fn to_native(material: &Material) -> Native {
    let [red, green, blue] = material.color;
    let mut json = json!({
        "name": material.name,
        "pbrMetallicRoughness": {
            "baseColorFactor": [red, green, blue, material.opacity],
            "metallicFactor": material.metal,
            "roughnessFactor": material.roughness,
        },
        "emissiveFactor": material.emission,
        "doubleSided": material.double_sided,
    });
    match material.alpha {
        Alpha::Opaque => {}
        Alpha::Blend => json["alphaMode"] = "BLEND".into(),
        Alpha::Mask(cutoff) => {
            json["alphaMode"] = "MASK".into();
            json["alphaCutoff"] = cutoff.into();
        }
    }

    if let Some(transmission) = material.transmission {
        /// In metres. It only tells a renderer that does not trace rays how far to shift what lies behind.
        const THICKNESS: f64 = 0.01;
        let extensions = &mut json["extensions"];
        extensions["KHR_materials_transmission"] = json!({ "transmissionFactor": transmission.share });
        extensions["KHR_materials_ior"] = json!({ "ior": transmission.ior });
        if transmission.is_solid {
            extensions["KHR_materials_volume"] = json!({ "thicknessFactor": THICKNESS });
        }
    }

    let mut textures = Vec::new();
    let pbr = &mut json["pbrMetallicRoughness"];
    if let Some(map) = packed_map(material, material.map(Slot::Color), &[(OPACITY_CHANNEL, Slot::Opacity)]) {
        pbr["baseColorTexture"] = add_texture(&map, &mut textures);
    }
    let metal_and_roughness = [(ROUGHNESS_CHANNEL, Slot::Roughness), (METAL_CHANNEL, Slot::Metal)];
    if let Some(map) = packed_map(material, None, &metal_and_roughness) {
        pbr["metallicRoughnessTexture"] = add_texture(&map, &mut textures);
    }
    if let Some(map) = material.map(Slot::Emission) {
        json["emissiveTexture"] = add_texture(map, &mut textures);
    }
    if let Some(map) = material.map(Slot::Normal) {
        json["normalTexture"] = add_texture(map, &mut textures);
    }
    Native { json, textures }
}

/// One map that has the colours of `base`, and the material's map for each of the `slots` in the channel given.
fn packed_map(material: &Material, base: Option<&Map>, slots: &[(usize, Slot)]) -> Option<Map> {
    let layers: Vec<(usize, &Map)> =
        slots.iter().filter_map(|&(channel, slot)| Some((channel, material.map(slot)?))).collect();
    let template = base.or(layers.first().map(|&(_, map)| map))?;
    let is_in_place = |&(channel, map): &(usize, &Map)| {
        map.channel == Some(channel) && Arc::ptr_eq(&map.image, &template.image)
    };
    if base.is_some() && layers.iter().all(is_in_place) {
        return Some(template.clone());
    }
    let image = images::pack(&template.image.name, base, &layers)?;
    Some(Map { image, ..template.clone() })
}

/// Adds a texture for `map`, and returns the reference to it.
fn add_texture(map: &Map, textures: &mut Vec<NativeTexture>) -> Value {
    let mut reference = json!({ "index": textures.len(), "texCoord": map.uv_set });
    if map.transform != DAffine2::IDENTITY {
        let DAffine2 { matrix2, translation } = map.transform;
        let mut extension =
            json!({ "scale": matrix2.diagonal().to_array(), "offset": translation.to_array() });
        if matrix2.x_axis.y != 0.0 || matrix2.y_axis.x != 0.0 {
            // The extension's angle is counterclockwise on the image, where V runs down.
            let axis = matrix2.x_axis.normalize_or(-matrix2.y_axis.perp().normalize_or_zero());
            extension["rotation"] = (-axis.to_angle()).into();
            extension["scale"] = json!([matrix2.x_axis.dot(axis), matrix2.y_axis.dot(axis.perp())]);
        }
        reference["extensions"] = json!({ "KHR_texture_transform": extension });
    }
    let [wrap_s, wrap_t] = map.wrap.map(|wrap| match wrap {
        Wrap::Repeat => REPEAT,
        Wrap::Clamp => CLAMP_TO_EDGE,
        Wrap::Mirror => MIRRORED_REPEAT,
    });
    textures.push(NativeTexture {
        json: json!({ "source": 0 }),
        sampler: Some(json!({ "wrapS": wrap_s, "wrapT": wrap_t })),
        images: vec![map.image.clone()],
    });
    reference
}
