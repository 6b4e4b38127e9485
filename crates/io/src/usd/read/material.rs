//! Reads a material from its UsdPreviewSurface shader and the textures that are connected to that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::math::with_v_flipped;
use flinders_mesh::{Alpha, Image, Map, Material, Slot, Wrap};
use glam::{DAffine2, DVec2};
use openusd::usd::Attribute;

use super::error::invalid;
use super::layers::{Assets, resolve_beside};
use super::values::{Numbers, PrimAtTime, text_of};
use crate::reading::Reading;
use crate::usd::preview_surface::{CHANNEL_OUTPUTS, INPUTS};

/// The materials and images that have been asked for. Each is read once.
#[derive(Default)]
pub(super) struct Materials {
    by_prim_path: BTreeMap<String, Arc<Material>>,
    /// An image that is missing or unreadable is `None`.
    images: BTreeMap<PathBuf, Option<Arc<Image>>>,
}

impl Materials {
    /// The material that a prim itself is bound to, as against one that it inherits.
    pub fn bound_to(
        &mut self,
        at: &PrimAtTime,
        assets: &Assets,
        reading: &mut Reading,
    ) -> Result<Option<Arc<Material>>> {
        let targets = |name| at.prim.relationship(name).targets().map_err(invalid);
        let mut bindings =
            targets("material:binding")?.into_iter().chain(targets("material:binding:preview")?);
        let Some(path) = bindings.next() else { return Ok(None) };
        if let Some(known) = self.by_prim_path.get(path.as_str()) {
            return Ok(Some(known.clone()));
        }

        let material_prim = at.with_prim(at.prim.stage().prim(path.clone()));
        let surface = at.with_prim(source_of(&material_prim, "outputs:surface")?.prim());
        let mut material = Material::plain(path.name().unwrap_or_default());
        if surface.text("info:id")? == "UsdPreviewSurface" {
            self.read_surface(&surface, &mut material, assets, reading)?;
        } else {
            reading.ignored.add("shaders other than UsdPreviewSurface");
        }
        let material = Arc::new(material);
        self.by_prim_path.insert(path.as_str().into(), material.clone());
        Ok(Some(material))
    }

    fn read_surface(
        &mut self,
        surface: &PrimAtTime,
        material: &mut Material,
        assets: &Assets,
        reading: &mut Reading,
    ) -> Result<()> {
        for (slot, input) in INPUTS {
            let output = source_of(surface, &format!("inputs:{input}"))?;
            let shader = surface.with_prim(output.prim());
            let mut factor = input_numbers(surface, input)?.values;
            match shader.text("info:id")?.as_str() {
                "UsdUVTexture" => {
                    let is_output = |name: &&str| output.path().as_str().ends_with(&format!(":{name}"));
                    let channel = CHANNEL_OUTPUTS.iter().position(is_output);
                    if let Some(map) = self.read_map(&shader, channel, assets, reading)? {
                        material.maps.push((slot, map));
                    }
                    // A texture's scale has a component for each channel, which is 1 where it is not given.
                    let scale = input_numbers(&shader, "scale")?.values.into_iter().chain([1.0; 4]);
                    factor = scale.skip(channel.unwrap_or(0)).collect();
                }
                // The colours of the vertices are used as they are.
                "UsdPrimvarReader_float3" => factor = vec![1.0],
                _ => {}
            }
            set_factor(material, slot, &factor);
        }

        let is_transparent = material.opacity < 1.0 || material.map(Slot::Opacity).is_some();
        material.alpha = match input_numbers(surface, "opacityThreshold")?.first() {
            Some(cutoff) if cutoff > 0.0 => Alpha::Mask(cutoff.min(1.0)),
            _ if is_transparent => Alpha::Blend,
            _ => Alpha::Opaque,
        };
        Ok(())
    }

    fn read_map(
        &mut self,
        texture: &PrimAtTime,
        channel: Option<usize>,
        assets: &Assets,
        reading: &mut Reading,
    ) -> Result<Option<Map>> {
        let wrap = [wrap_mode(texture, "inputs:wrapS")?, wrap_mode(texture, "inputs:wrapT")?];
        let transform = uv_transform(texture)?;
        let image = self.read_image(texture, assets, reading)?;
        Ok(image.map(|image| Map { channel, wrap, transform, ..Map::new(image) }))
    }

    fn read_image(
        &mut self,
        texture: &PrimAtTime,
        assets: &Assets,
        reading: &mut Reading,
    ) -> Result<Option<Arc<Image>>> {
        let file = source_of(texture, "inputs:file")?;
        let name = texture.value(&file)?.and_then(text_of).unwrap_or_default();
        if name.is_empty() {
            return Ok(None);
        }
        // The name is relative to the strongest layer that has the attribute.
        let strongest = file.property_stack().map_err(invalid)?.into_iter().next();
        let layer = strongest.map(|(layer, _path)| PathBuf::from(layer)).unwrap_or_default();
        let path = resolve_beside(&layer, &name);
        if let Some(known) = self.images.get(&path) {
            return Ok(known.clone());
        }
        let image = match assets.in_memory.get(&path) {
            Some(bytes) => {
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                reading.image(&stem, &name, bytes.clone())?
            }
            None => reading.texture(layer.parent().unwrap_or(Path::new(".")), &name)?,
        };
        self.images.insert(path, image.clone());
        Ok(image)
    }
}

/// Sets the value of a slot from `factor`, whose numbers repeat if there are too few. What is missing or not finite
/// gets the default of UsdPreviewSurface.
fn set_factor(material: &mut Material, slot: Slot, factor: &[f64]) {
    let level = |component: usize, default: f64| match factor.iter().cycle().nth(component) {
        Some(level) if level.is_finite() => level.clamp(0.0, 1.0),
        _ => default,
    };
    match slot {
        Slot::Color => material.color = std::array::from_fn(|component| level(component, 0.18)),
        Slot::Emission => material.emission = std::array::from_fn(|component| level(component, 0.0)),
        Slot::Opacity => material.opacity = level(0, 1.0),
        Slot::Metal => material.metal = level(0, 0.0),
        Slot::Roughness => material.roughness = level(0, 0.5),
        Slot::Normal => {}
    }
}

/// The attribute at the end of the chain of connections from the attribute `name`.
fn source_of(at: &PrimAtTime, name: &str) -> Result<Attribute> {
    /// Connections may form a cycle.
    const MAX_CONNECTIONS: usize = 32;
    let mut attribute = at.prim.attribute(name);
    for _ in 0..MAX_CONNECTIONS {
        let Some(next) = attribute.connections().map_err(invalid)?.into_iter().next() else { break };
        attribute = at.prim.stage().attribute(next);
    }
    Ok(attribute)
}

fn input_numbers(shader: &PrimAtTime, input: &str) -> Result<Numbers> {
    let source = source_of(shader, &format!("inputs:{input}"))?;
    Ok(shader.value(&source)?.and_then(Numbers::of).unwrap_or_default())
}

fn wrap_mode(texture: &PrimAtTime, name: &str) -> Result<Wrap> {
    Ok(match texture.text(name)?.as_str() {
        "mirror" => Wrap::Mirror,
        "clamp" => Wrap::Clamp,
        _ => Wrap::Repeat,
    })
}

/// What a UsdTransform2d in front of a texture does to UVs whose V runs down.
fn uv_transform(texture: &PrimAtTime) -> Result<DAffine2> {
    let shader = texture.with_prim(source_of(texture, "inputs:st")?.prim());
    if shader.text("info:id")? != "UsdTransform2d" {
        return Ok(DAffine2::IDENTITY);
    }
    let vector = |input: &str| -> Result<Option<DVec2>> {
        Ok(input_numbers(&shader, input)?.values.first_chunk().copied().map(DVec2::from_array))
    };
    let angle = input_numbers(&shader, "rotation")?.first().map_or(0.0, f64::to_radians);
    let scale = vector("scale")?.unwrap_or(DVec2::ONE);
    let translation = vector("translation")?.unwrap_or(DVec2::ZERO);
    let transform = DAffine2::from_scale_angle_translation(scale, angle, translation);
    Ok(if transform.is_finite() { with_v_flipped(transform) } else { DAffine2::IDENTITY })
}
