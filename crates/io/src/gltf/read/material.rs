//! Reads each material twice over: whole, so that glTF can take it back, and as the values that other formats share.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Alpha, Image, Map, Material, Native, NativeTexture, Slot, Transmission, Wrap};
use glam::{DAffine2, DVec2};
use serde_json::Value;

use super::file::File;
use super::schema::item;
use super::uri::embedded_data;
use crate::gltf::codes::{CLAMP_TO_EDGE, METAL_CHANNEL, MIRRORED_REPEAT, OPACITY_CHANNEL, ROUGHNESS_CHANNEL};
use crate::gltf::texture_json::{image_sources, retain_textures, uv_set};
use crate::reading::Reading;

/// The materials and images that have been asked for, by their indices in the file. Each is read once.
#[derive(Default)]
pub(super) struct Materials {
    materials: BTreeMap<usize, Arc<Material>>,
    /// An image that is missing or unreadable is `None`.
    images: BTreeMap<usize, Option<Arc<Image>>>,
}

impl Materials {
    pub fn get(&mut self, file: &File, index: usize, reading: &mut Reading) -> Result<Arc<Material>> {
        if let Some(known) = self.materials.get(&index) {
            return Ok(known.clone());
        }
        let native = self.read_native(file, index, reading)?;
        let material = Arc::new(from_native(native, index));
        self.materials.insert(index, material.clone());
        Ok(material)
    }

    pub fn in_file_order(&self) -> Vec<Arc<Material>> {
        self.materials.values().cloned().collect()
    }

    /// A material's JSON with its own list of textures. References to textures that lack an image are dropped.
    fn read_native(&mut self, file: &File, index: usize, reading: &mut Reading) -> Result<Native> {
        let mut json = item(&file.document.materials, index, "material")?.clone();
        if !json.is_object() {
            bail!("material {index} is not a JSON object");
        }
        let mut textures = Vec::new();
        let mut failure = None;
        retain_textures(&mut json, &mut |reference| {
            let index = reference["index"].as_u64().unwrap_or(0) as usize;
            match self.read_texture(file, index, reading) {
                Ok(Some(texture)) => {
                    reference["index"] = textures.len().into();
                    textures.push(texture);
                    true
                }
                Ok(None) => false,
                Err(error) => {
                    failure = Some(error);
                    false
                }
            }
        });
        match failure {
            Some(error) => Err(error),
            None => Ok(Native { json, textures }),
        }
    }

    /// A texture with its own list of images, or `None` if one of those is missing.
    fn read_texture(
        &mut self,
        file: &File,
        index: usize,
        reading: &mut Reading,
    ) -> Result<Option<NativeTexture>> {
        let mut json = item(&file.document.textures, index, "texture")?.clone();
        let sampler_index = json.as_object_mut().and_then(|members| members.remove("sampler"));
        let sampler = match sampler_index.as_ref().and_then(Value::as_u64) {
            Some(index) => Some(item(&file.document.samplers, index as usize, "sampler")?.clone()),
            None => None,
        };
        let mut images = Vec::new();
        for source in image_sources(&mut json) {
            let Some(index) = source.as_u64() else { return Ok(None) };
            let Some(image) = self.image(file, index as usize, reading)? else { return Ok(None) };
            *source = images.len().into();
            images.push(image);
        }
        if images.is_empty() {
            return Ok(None);
        }
        Ok(Some(NativeTexture { json, sampler, images }))
    }

    fn image(&mut self, file: &File, index: usize, reading: &mut Reading) -> Result<Option<Arc<Image>>> {
        if let Some(known) = self.images.get(&index) {
            return Ok(known.clone());
        }
        file.context.check()?;
        let source = item(&file.document.images, index, "image")?;
        let name = source.name.clone().unwrap_or_else(|| format!("image_{index}"));
        let uri = source.uri.as_deref().unwrap_or_default();
        let about_image = |error: flinders_job::Error| error.about(format_args!("image {index}"));
        let embedded = match source.buffer_view {
            Some(view) => Some(file.view(view)?.bytes.to_vec()),
            None => embedded_data(uri).map_err(about_image)?,
        };
        let image = match embedded {
            Some(bytes) => reading.image(&name, &name, bytes),
            None => reading.texture(reading.folder(), uri),
        };
        let image = image.map_err(about_image)?;
        self.images.insert(index, image.clone());
        Ok(image)
    }
}

/// The first `N` numbers of a JSON array, with `default` for each that is missing.
fn numbers<const N: usize>(json: &Value, default: f64) -> [f64; N] {
    std::array::from_fn(|index| json[index].as_f64().unwrap_or(default))
}

/// The material that has this `index` in the file, as metal and roughness values.
fn from_native(native: Native, index: usize) -> Material {
    let json = &native.json;
    let pbr = &json["pbrMetallicRoughness"];
    let specular_glossiness = &json["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    let mut color = &pbr["baseColorFactor"];
    let mut color_texture = &pbr["baseColorTexture"];
    let mut metal = pbr["metallicFactor"].as_f64().unwrap_or(1.0);
    if specular_glossiness.is_object() {
        color = &specular_glossiness["diffuseFactor"];
        color_texture = &specular_glossiness["diffuseTexture"];
        metal = 0.0;
    }
    let alpha = match json["alphaMode"].as_str() {
        Some("BLEND") => Alpha::Blend,
        Some("MASK") => Alpha::Mask(json["alphaCutoff"].as_f64().unwrap_or(0.5)),
        _ => Alpha::Opaque,
    };

    let mut maps = Vec::new();
    let mut add_map = |slot: Slot, reference: &Value, channel: Option<usize>| {
        if let Some(map) = map_of(&native.textures, reference, channel) {
            maps.push((slot, map));
        }
    };
    add_map(Slot::Color, color_texture, None);
    if alpha != Alpha::Opaque {
        add_map(Slot::Opacity, color_texture, Some(OPACITY_CHANNEL));
    }
    add_map(Slot::Metal, &pbr["metallicRoughnessTexture"], Some(METAL_CHANNEL));
    add_map(Slot::Roughness, &pbr["metallicRoughnessTexture"], Some(ROUGHNESS_CHANNEL));
    add_map(Slot::Emission, &json["emissiveTexture"], None);
    add_map(Slot::Normal, &json["normalTexture"], None);

    Material {
        name: json["name"].as_str().map_or_else(|| format!("material_{}", index + 1), str::to_owned),
        color: numbers(color, 1.0),
        opacity: color[OPACITY_CHANNEL].as_f64().unwrap_or(1.0),
        alpha,
        metal,
        roughness: pbr["roughnessFactor"].as_f64().unwrap_or(1.0),
        emission: numbers(&json["emissiveFactor"], 0.0),
        transmission: transmission(&json["extensions"]),
        double_sided: json["doubleSided"] == true,
        maps,
        native: Some(native),
    }
}

fn transmission(extensions: &Value) -> Option<Transmission> {
    let share = extensions["KHR_materials_transmission"]["transmissionFactor"]
        .as_f64()
        .filter(|&share| share > 0.0)?;
    Some(Transmission {
        share: share.min(1.0),
        ior: extensions["KHR_materials_ior"]["ior"].as_f64().unwrap_or(1.5).clamp(1.0, 10.0),
        is_solid: extensions["KHR_materials_volume"]["thicknessFactor"]
            .as_f64()
            .is_some_and(|thickness| thickness > 0.0),
    })
}

fn map_of(textures: &[NativeTexture], reference: &Value, channel: Option<usize>) -> Option<Map> {
    let texture = textures.get(reference["index"].as_u64()? as usize)?;
    let extension = &reference["extensions"]["KHR_texture_transform"];
    let scale = DVec2::from(numbers(&extension["scale"], 1.0));
    let offset = DVec2::from(numbers(&extension["offset"], 0.0));
    // The extension's angle is counterclockwise on the image, where V runs down.
    let angle = -extension["rotation"].as_f64().unwrap_or(0.0);
    let wrap = |key: &str| match texture.sampler.as_ref().and_then(|sampler| sampler[key].as_u64()) {
        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
        Some(MIRRORED_REPEAT) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    Some(Map {
        image: texture.images.first()?.clone(),
        channel,
        uv_set: uv_set(reference),
        transform: DAffine2::from_scale_angle_translation(scale, angle, offset),
        wrap: [wrap("wrapS"), wrap("wrapT")],
    })
}
