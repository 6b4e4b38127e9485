//! Adds materials to a document. Each material, texture, sampler and image is written once.

use std::collections::HashMap;
use std::sync::Arc;

use flinders_mesh::{Image, Material, Native, NativeTexture};
use serde_json::Value;

use super::document::Document;
use super::json::{JsonArray, quoted};
use super::native::to_native;
use crate::gltf::texture_json::{image_sources, retain_textures, uv_set};
use crate::images;

/// A material in the document.
#[derive(Clone, Copy)]
pub(super) struct WrittenMaterial {
    pub index: usize,
    /// How many UV sets a primitive that uses it must have.
    pub uv_sets: usize,
}

/// What has been added to the document so far.
#[derive(Default)]
pub(super) struct Materials {
    by_address: HashMap<usize, WrittenMaterial>,
    /// The materials behind those addresses, which are held so that no other material gets one of them.
    held: Vec<Arc<Material>>,
    images: Vec<Arc<Image>>,
    texture_by_json: HashMap<String, usize>,
    sampler_by_json: HashMap<String, usize>,
}

impl Materials {
    pub fn add(&mut self, material: &Arc<Material>, document: &mut Document) -> WrittenMaterial {
        let address = Arc::as_ptr(material).addr();
        if let Some(&written) = self.by_address.get(&address) {
            return written;
        }
        let Native { mut json, textures } = material.native.clone().unwrap_or_else(|| to_native(material));
        let mut uv_sets = 0;
        retain_textures(&mut json, &mut |reference| {
            let texture = reference["index"].as_u64().and_then(|index| textures.get(index as usize));
            let Some(index) = texture.and_then(|texture| self.add_texture(texture, document)) else {
                return false;
            };
            reference["index"] = index.into();
            uv_sets = uv_sets.max(uv_set(reference) + 1);
            true
        });
        declare_extensions(&json, document);
        let written = WrittenMaterial { index: document.materials.push(format_args!("{json}")), uv_sets };
        self.by_address.insert(address, written);
        self.held.push(material.clone());
        written
    }

    /// Returns the texture's index, or `None` if one of its images can't be written.
    fn add_texture(&mut self, texture: &NativeTexture, document: &mut Document) -> Option<usize> {
        let mut json = texture.json.clone();
        // A texture's own source must be PNG or JPEG. It is the fallback for those of its extensions.
        let has_fallback = json.get("source").is_some();
        for (position, source) in image_sources(&mut json).into_iter().enumerate() {
            let image = texture.images.get(source.as_u64()? as usize)?;
            let image = if has_fallback && position == 0 { images::portable(image)? } else { image.clone() };
            *source = self.add_image(image, document).into();
        }
        if let Some(sampler) = &texture.sampler {
            json["sampler"] = push_once(sampler, &mut self.sampler_by_json, &mut document.samplers).into();
        }
        declare_extensions(&json, document);
        if !has_fallback && let Value::Object(extensions) = &json["extensions"] {
            document.extensions_required.extend(extensions.keys().cloned());
        }
        Some(push_once(&json, &mut self.texture_by_json, &mut document.textures))
    }

    fn add_image(&mut self, image: Arc<Image>, document: &mut Document) -> usize {
        let is_same = |known: &Arc<Image>| Arc::ptr_eq(known, &image) || known.bytes == image.bytes;
        if let Some(index) = self.images.iter().position(is_same) {
            return index;
        }
        let view = document.buffer.add_image(&image.bytes);
        let name = quoted(&image.name);
        let mime_type = images::mime_type(image.format);
        self.images.push(image);
        document
            .images
            .push(format_args!(r#"{{"name":{name},"mimeType":"{mime_type}","bufferView":{view}}}"#))
    }
}

/// The index of `json` in `array`, to which it is added unless it is `known`.
fn push_once(json: &Value, known: &mut HashMap<String, usize>, array: &mut JsonArray) -> usize {
    *known.entry(json.to_string()).or_insert_with(|| array.push(format_args!("{json}")))
}

/// Lists every extension that occurs in `json` as used.
fn declare_extensions(json: &Value, document: &mut Document) {
    let Value::Object(members) = json else { return };
    for (key, member) in members {
        if key == "extras" {
            continue;
        }
        if key == "extensions"
            && let Value::Object(extensions) = member
        {
            document.extensions_used.extend(extensions.keys().cloned());
        }
        declare_extensions(member, document);
    }
}
