//! Reads a material from its UsdPreviewSurface shader and the textures that are connected to that.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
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
use crate::usd::preview_surface::{CHANNEL_OUTPUTS, DISPLAY_COLOR, INPUTS};

/// A material as the stage has it. What it comes to depends on the primvars of the mesh that it is on.
pub(super) struct Look {
    material: Material,
    /// For each of its maps, the primvar that has the UVs.
    pub uv_primvars: Vec<String>,
    /// The primvar that it takes its colour from, if any. Its own colour is then that for a mesh without it.
    pub color_primvar: Option<String>,
    variants: RefCell<BTreeMap<Variant, Arc<Material>>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Variant {
    uv_sets: Vec<usize>,
    has_colors: bool,
    is_double_sided: bool,
}

impl Look {
    fn plain(name: &str) -> Self {
        Self {
            material: Material::plain(name),
            uv_primvars: Vec::new(),
            color_primvar: None,
            variants: RefCell::default(),
        }
    }

    /// The material for a mesh whose UV sets are the primvars `uv_primvars`. With `has_colors`, those are its colour.
    pub fn material_for(
        &self,
        uv_primvars: &[String],
        has_colors: bool,
        is_double_sided: bool,
    ) -> Arc<Material> {
        let set_of = |name: &String| uv_primvars.iter().position(|own| own == name).unwrap_or(0);
        let variant =
            Variant { uv_sets: self.uv_primvars.iter().map(set_of).collect(), has_colors, is_double_sided };
        let make = |variant: &Variant| {
            let mut material = Material { double_sided: is_double_sided, ..self.material.clone() };
            for ((_, map), &set) in material.maps.iter_mut().zip(&variant.uv_sets) {
                map.uv_set = set;
            }
            if has_colors {
                material.color = [1.0; 3];
            }
            Arc::new(material)
        };
        self.variants.borrow_mut().entry(variant).or_insert_with_key(make).clone()
    }
}

/// The materials and images that have been asked for. Each is read once.
pub(super) struct Materials<'a> {
    /// The stage loads layers as it is asked about them, so this must not be borrowed while it is asked.
    assets: &'a RefCell<Assets>,
    by_prim_path: BTreeMap<String, Rc<Look>>,
    pub plain: Look,
    /// An image that is missing or unreadable is `None`.
    images: BTreeMap<PathBuf, Option<Arc<Image>>>,
}

impl<'a> Materials<'a> {
    pub fn new(assets: &'a RefCell<Assets>) -> Self {
        Self { assets, by_prim_path: BTreeMap::new(), plain: Look::plain("plain"), images: BTreeMap::new() }
    }

    /// The look of the Material prim `at`.
    pub fn get(&mut self, at: &PrimAtTime, reading: &mut Reading) -> Result<Rc<Look>> {
        let path = at.prim.path();
        if let Some(known) = self.by_prim_path.get(path.as_str()) {
            return Ok(known.clone());
        }
        let surface = at.with_prim(source_of(at, "outputs:surface")?.prim());
        let mut look = Look::plain(path.name().unwrap_or_default());
        if surface.text("info:id")? == "UsdPreviewSurface" {
            self.read_surface(&surface, &mut look, reading)?;
        } else {
            reading.ignored.add("shaders other than UsdPreviewSurface");
            look.color_primvar = Some(DISPLAY_COLOR.to_owned());
        }
        Ok(self.by_prim_path.entry(path.as_str().into()).or_insert(Rc::new(look)).clone())
    }

    fn read_surface(&mut self, surface: &PrimAtTime, look: &mut Look, reading: &mut Reading) -> Result<()> {
        let material = &mut look.material;
        for (slot, input) in INPUTS {
            let output = source_of(surface, &format!("inputs:{input}"))?;
            let shader = surface.with_prim(output.prim());
            let mut factor = input_numbers(surface, input)?.values;
            let id = shader.text("info:id")?;
            if id == "UsdUVTexture" {
                let is_output = |name: &&str| output.path().as_str().ends_with(&format!(":{name}"));
                let channel = CHANNEL_OUTPUTS.iter().position(is_output);
                factor = input_numbers(&shader, "scale")?.values;
                if let Some(map) = self.read_map(&shader, channel, reading)? {
                    material.maps.push((slot, map));
                    look.uv_primvars.push(uv_primvar(&shader)?);
                } else if let fallback @ [_, ..] = &input_numbers(&shader, "fallback")?.values[..] {
                    factor = fallback.to_vec();
                }
                // Both have a component for each channel, which is 1 where it is not given.
                factor = factor.into_iter().chain([1.0; 4]).skip(channel.unwrap_or(0)).collect();
            } else if id.starts_with("UsdPrimvarReader") {
                factor = input_numbers(&shader, "fallback")?.values;
                if slot == Slot::Color {
                    look.color_primvar = Some(input_text(&shader, "varname")?);
                }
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
        reading: &mut Reading,
    ) -> Result<Option<Map>> {
        let wrap = [wrap_mode(texture, "wrapS")?, wrap_mode(texture, "wrapT")?];
        let transform = uv_transform(texture)?;
        let image = self.read_image(texture, reading)?;
        Ok(image.map(|image| Map { channel, wrap, transform, ..Map::new(image) }))
    }

    fn read_image(&mut self, texture: &PrimAtTime, reading: &mut Reading) -> Result<Option<Arc<Image>>> {
        let file = source_of(texture, "inputs:file")?;
        let mut name = texture.value(&file)?.and_then(text_of).unwrap_or_default();
        if name.contains("<UDIM>") {
            reading.ignored.add("UDIM tiles other than 1001");
            name = name.replace("<UDIM>", "1001");
        }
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
        let packaged = self.assets.borrow().packaged(&path);
        let image = match packaged {
            Some(bytes) => {
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                reading.image(&stem, &name, bytes)?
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

fn input_text(shader: &PrimAtTime, input: &str) -> Result<String> {
    let source = source_of(shader, &format!("inputs:{input}"))?;
    Ok(shader.value(&source)?.and_then(text_of).unwrap_or_default())
}

/// The primvar from which a texture gets its UVs, directly or through a UsdTransform2d.
fn uv_primvar(texture: &PrimAtTime) -> Result<String> {
    let mut reader = texture.with_prim(source_of(texture, "inputs:st")?.prim());
    if reader.text("info:id")? == "UsdTransform2d" {
        reader = texture.with_prim(source_of(&reader, "inputs:in")?.prim());
    }
    input_text(&reader, "varname")
}

fn wrap_mode(texture: &PrimAtTime, name: &str) -> Result<Wrap> {
    Ok(match input_text(texture, name)?.as_str() {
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
