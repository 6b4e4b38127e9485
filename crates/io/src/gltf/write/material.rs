//! Writes materials, with each texture, sampler and image once.

use std::collections::HashMap;
use std::sync::Arc;

use flinders_mesh::{Alpha, Image, Map, Material, Native, NativeTexture, Slot, Wrap};
use glam::DAffine2;
use serde_json::{Value, json};

use super::document::{Document, List, Usage, quoted};
use crate::gltf::{retain_textures, sources, uv_set};
use crate::images;

/// A material in the document.
#[derive(Clone, Copy)]
pub(super) struct Written {
    pub index: usize,
    /// How many UV sets a primitive that uses it must have.
    pub uv_sets: usize,
}

#[derive(Default)]
pub(super) struct Materials {
    /// By address. Each holds its material, so that the address is not used again.
    materials: HashMap<usize, (Arc<Material>, Written)>,
    images: Vec<Arc<Image>>,
    textures: HashMap<String, usize>,
    samplers: HashMap<String, usize>,
}

impl Materials {
    pub fn add(&mut self, material: &Arc<Material>, document: &mut Document) -> Written {
        let address = Arc::as_ptr(material) as usize;
        if let Some(known) = self.materials.get(&address) {
            return known.1;
        }
        let Native { mut json, textures } = material.native.clone().unwrap_or_else(|| native(material));
        let mut uv_sets = 0;
        retain_textures(&mut json, &mut |reference| {
            let texture = reference["index"].as_u64().and_then(|index| textures.get(index as usize));
            let Some(index) = texture.and_then(|texture| self.texture(texture, document)) else {
                return false;
            };
            reference["index"] = index.into();
            uv_sets = uv_sets.max(uv_set(reference) + 1);
            true
        });
        declare_extensions(&json, document);
        let written = Written { index: document.materials.push(format_args!("{json}")), uv_sets };
        self.materials.insert(address, (material.clone(), written));
        written
    }

    fn texture(&mut self, texture: &NativeTexture, document: &mut Document) -> Option<usize> {
        let mut json = texture.json.clone();
        let has_fallback = json.get("source").is_some();
        for (place, source) in sources(&mut json).into_iter().enumerate() {
            let image = texture.images.get(source.as_u64()? as usize)?;
            let image = if has_fallback && place == 0 { images::portable(image)? } else { image.clone() };
            *source = self.image(image, document).into();
        }
        if let Some(sampler) = &texture.sampler {
            json["sampler"] = once(&mut self.samplers, sampler, &mut document.samplers).into();
        }
        declare_extensions(&json, document);
        if !has_fallback {
            document
                .required
                .extend(json["extensions"].as_object().into_iter().flat_map(|all| all.keys().cloned()));
        }
        Some(once(&mut self.textures, &json, &mut document.textures))
    }

    fn image(&mut self, image: Arc<Image>, document: &mut Document) -> usize {
        self.images
            .iter()
            .position(|known| Arc::ptr_eq(known, &image) || known.bytes == image.bytes)
            .unwrap_or_else(|| {
                let (view, _) = document.append(Usage::Image, |bytes| bytes.extend(&image.bytes));
                let (name, mime_type) = (quoted(&image.name), images::mime_type(image.format));
                self.images.push(image);
                document
                    .images
                    .push(format_args!(r#"{{"name":{name},"mimeType":"{mime_type}","bufferView":{view}}}"#))
            })
    }
}

fn once(known: &mut HashMap<String, usize>, json: &Value, list: &mut List) -> usize {
    *known.entry(json.to_string()).or_insert_with(|| list.push(format_args!("{json}")))
}

fn declare_extensions(json: &Value, document: &mut Document) {
    for (key, member) in json.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras") {
        if key == "extensions" {
            document.used.extend(member.as_object().into_iter().flat_map(|all| all.keys().cloned()));
        }
        declare_extensions(member, document);
    }
}

/// A material from another format, in glTF's terms: opacity goes in the colour's alpha, and metal and roughness
/// share an image.
fn native(material: &Material) -> Native {
    let Material { name, color: [red, green, blue], opacity, metal, roughness, emission, .. } = material;
    let mut json = json!({
        "name": name,
        "pbrMetallicRoughness": { "baseColorFactor": [red, green, blue, opacity], "metallicFactor": metal, "roughnessFactor": roughness },
        "emissiveFactor": emission,
        "doubleSided": material.double_sided,
    });
    match material.alpha {
        Alpha::Opaque => {}
        Alpha::Blend => json["alphaMode"] = "BLEND".into(),
        Alpha::Mask(cutoff) => (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), cutoff.into()),
    }
    let packed = |base: Option<&Map>, layers: &[(usize, Slot)]| {
        let layers: Vec<_> =
            layers.iter().filter_map(|&(channel, slot)| Some((channel, material.map(slot)?))).collect();
        let model = base.or(layers.first().map(|layer| layer.1))?;
        let is_packed = layers
            .iter()
            .all(|(channel, map)| map.channel == Some(*channel) && Arc::ptr_eq(&map.image, &model.image));
        let image = if is_packed && base.is_some() {
            model.image.clone()
        } else {
            images::pack(&model.image.name, base, &layers)?
        };
        Some(Map { image, ..model.clone() })
    };
    let mut textures = Vec::new();
    let mut attach = |owner: &mut Value, key: &str, map: Option<Map>| {
        if let Some(map) = map {
            owner[key] = reference(&map, textures.len());
            let [s, t] = map.wrap.map(|wrap| match wrap {
                Wrap::Repeat => 10_497,
                Wrap::Clamp => 33_071,
                Wrap::Mirror => 33_648,
            });
            textures.push(NativeTexture {
                json: json!({ "source": 0 }),
                sampler: Some(json!({ "wrapS": s, "wrapT": t })),
                images: vec![map.image],
            });
        }
    };
    let surface = &mut json["pbrMetallicRoughness"];
    attach(surface, "baseColorTexture", packed(material.map(Slot::Color), &[(3, Slot::Opacity)]));
    attach(surface, "metallicRoughnessTexture", packed(None, &[(1, Slot::Roughness), (2, Slot::Metal)]));
    attach(&mut json, "emissiveTexture", material.map(Slot::Emission).cloned());
    attach(&mut json, "normalTexture", material.map(Slot::Normal).cloned());
    Native { json, textures }
}

fn reference(map: &Map, index: usize) -> Value {
    let mut reference = json!({ "index": index, "texCoord": map.uv_set });
    if map.transform != DAffine2::IDENTITY {
        // Other formats scale and move a map, but do not turn it.
        let (scale, offset) =
            (map.transform.matrix2.diagonal().to_array(), map.transform.translation.to_array());
        reference["extensions"] = json!({ "KHR_texture_transform": { "scale": scale, "offset": offset } });
    }
    reference
}
