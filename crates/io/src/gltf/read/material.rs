//! Reads materials: whole, for glTF to take back, and as the values that other formats share.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Alpha, Image, Map, Material, Native, NativeTexture, Slot, Wrap};
use glam::{DAffine2, DVec2};
use serde_json::Value;

use super::container::{File, embedded};
use super::schema::item;
use crate::gltf::{retain_textures, sources, uv_set};
use crate::reading::Reading;

/// The materials and images that have been asked for, each read once.
#[derive(Default)]
pub(super) struct Materials {
    materials: BTreeMap<usize, Arc<Material>>,
    images: BTreeMap<usize, Option<Arc<Image>>>,
}

impl Materials {
    pub fn get(&mut self, file: &File, index: usize, reading: &mut Reading) -> Result<Arc<Material>> {
        if let Some(known) = self.materials.get(&index) {
            return Ok(known.clone());
        }
        let mut native =
            Native { json: item(&file.document.materials, index, "material")?.clone(), textures: Vec::new() };
        if !native.json.is_object() {
            bail!("material {index} is not a JSON object");
        }
        let mut fault = None;
        retain_textures(&mut native.json, &mut |reference| {
            let texture = self.texture(file, reference["index"].as_u64().unwrap_or(0) as usize, reading);
            reference["index"] = native.textures.len().into();
            texture
                .map_err(|error| fault = Some(error))
                .ok()
                .flatten()
                .map(|texture| native.textures.push(texture))
                .is_some()
        });
        let material = fault.map_or(Ok(()), Err).map(|()| Arc::new(shared_values(native, index)))?;
        self.materials.insert(index, material.clone());
        Ok(material)
    }

    /// The materials in the file's order, so that their IDs are those that the artist knows.
    pub fn in_order(&self) -> Vec<Arc<Material>> {
        self.materials.values().cloned().collect()
    }

    /// A texture, unless one of its images is missing.
    fn texture(&mut self, file: &File, index: usize, reading: &mut Reading) -> Result<Option<NativeTexture>> {
        let mut json = item(&file.document.textures, index, "texture")?.clone();
        let sampler = json
            .as_object_mut()
            .and_then(|members| members.remove("sampler"))
            .and_then(|sampler| sampler.as_u64());
        let sampler = sampler
            .map(|sampler| item(&file.document.samplers, sampler as usize, "sampler").cloned())
            .transpose()?;
        let mut images = Vec::new();
        for source in sources(&mut json) {
            let Some(image) =
                source.as_u64().map(|image| self.image(file, image as usize, reading)).transpose()?.flatten()
            else {
                return Ok(None);
            };
            *source = images.len().into();
            images.push(image);
        }
        Ok((!images.is_empty()).then_some(NativeTexture { json, sampler, images }))
    }

    fn image(&mut self, file: &File, index: usize, reading: &mut Reading) -> Result<Option<Arc<Image>>> {
        if let Some(known) = self.images.get(&index) {
            return Ok(known.clone());
        }
        let image = item(&file.document.images, index, "image")?;
        let name = image.name.clone().unwrap_or_else(|| format!("image_{index}"));
        let uri = image.uri.as_deref().unwrap_or_default();
        let found = match (image.buffer_view, embedded(uri)) {
            (Some(view), _) => reading.image(&name, &name, file.view(view)?.0.to_vec()),
            (_, Some(bytes)) => bytes.and_then(|bytes| reading.image(&name, &name, bytes)),
            _ => reading.texture(reading.folder(), uri),
        };
        let found = found.map_err(|error| error.about(format_args!("image {index}")))?;
        self.images.insert(index, found.clone());
        Ok(found)
    }
}

fn numbers<const N: usize>(json: &Value, default: f64) -> [f64; N] {
    std::array::from_fn(|at| json[at].as_f64().unwrap_or(default))
}

fn shared_values(native: Native, index: usize) -> Material {
    let json = &native.json;
    let (metallic, glossy) =
        (&json["pbrMetallicRoughness"], &json["extensions"]["KHR_materials_pbrSpecularGlossiness"]);
    let (color, color_map, metal) = match glossy.is_object() {
        true => (&glossy["diffuseFactor"], &glossy["diffuseTexture"], 0.0),
        false => (
            &metallic["baseColorFactor"],
            &metallic["baseColorTexture"],
            metallic["metallicFactor"].as_f64().unwrap_or(1.0),
        ),
    };
    let alpha = match json["alphaMode"].as_str() {
        Some("BLEND") => Alpha::Blend,
        Some("MASK") => Alpha::Mask(json["alphaCutoff"].as_f64().unwrap_or(0.5)),
        _ => Alpha::Opaque,
    };
    let uses = [
        (Slot::Color, color_map, None),
        (Slot::Opacity, if alpha == Alpha::Opaque { &Value::Null } else { color_map }, Some(3)),
        (Slot::Metal, &metallic["metallicRoughnessTexture"], Some(2)),
        (Slot::Roughness, &metallic["metallicRoughnessTexture"], Some(1)),
        (Slot::Emission, &json["emissiveTexture"], None),
        (Slot::Normal, &json["normalTexture"], None),
    ];
    Material {
        name: json["name"].as_str().map_or_else(|| format!("material_{}", index + 1), str::to_owned),
        color: numbers(color, 1.0),
        opacity: color[3].as_f64().unwrap_or(1.0),
        alpha,
        metal,
        roughness: metallic["roughnessFactor"].as_f64().unwrap_or(1.0),
        emission: numbers(&json["emissiveFactor"], 0.0),
        double_sided: json["doubleSided"] == true,
        maps: uses
            .into_iter()
            .filter_map(|(slot, reference, channel)| Some((slot, map(&native, reference, channel)?)))
            .collect(),
        native: Some(native.clone()),
    }
}

fn map(native: &Native, reference: &Value, channel: Option<usize>) -> Option<Map> {
    let texture = native.textures.get(reference["index"].as_u64()? as usize)?;
    let moved = &reference["extensions"]["KHR_texture_transform"];
    let (scale, offset) =
        (DVec2::from(numbers(&moved["scale"], 1.0)), DVec2::from(numbers(&moved["offset"], 0.0)));
    let transform =
        DAffine2::from_scale_angle_translation(scale, -moved["rotation"].as_f64().unwrap_or(0.0), offset);
    let wrap = ["wrapS", "wrapT"].map(|key| {
        match texture.sampler.as_ref().and_then(|sampler| sampler[key].as_u64()) {
            Some(33_071) => Wrap::Clamp,
            Some(33_648) => Wrap::Mirror,
            _ => Wrap::Repeat,
        }
    });
    Some(Map { image: texture.images.first()?.clone(), channel, uv_set: uv_set(reference), transform, wrap })
}
