//! Reads a UsdPreviewSurface and its textures.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::math::with_v_flipped;
use flinders_mesh::{Alpha, Image, Map, Material, Slot, Wrap};
use glam::{DAffine2, DVec2};
use openusd::usd::Attribute;

use super::fault;
use super::layers::{Store, beside};
use super::values::{Moment, Numbers, word};
use crate::reading::Reading;

/// The name of each slot's input.
pub(super) const INPUTS: [(Slot, &str); 6] = [
    (Slot::Color, "diffuseColor"),
    (Slot::Opacity, "opacity"),
    (Slot::Metal, "metallic"),
    (Slot::Roughness, "roughness"),
    (Slot::Emission, "emissiveColor"),
    (Slot::Normal, "normal"),
];

#[derive(Default)]
pub(super) struct Materials {
    known: BTreeMap<String, Arc<Material>>,
    images: BTreeMap<PathBuf, Option<Arc<Image>>>,
}

/// Where the connections from an attribute end.
fn source(at: &Moment, name: &str) -> Result<Attribute> {
    const MOST_STEPS: usize = 32;
    let mut attribute = at.prim.attribute(name);
    for _ in 0..MOST_STEPS {
        let Some(next) = attribute.connections().map_err(fault)?.into_iter().next() else { break };
        attribute = at.prim.stage().attribute(next);
    }
    Ok(attribute)
}

fn input(at: &Moment, name: &str) -> Result<Numbers> {
    Ok(at.value(&source(at, &format!("inputs:{name}"))?)?.and_then(Numbers::of).unwrap_or_default())
}

/// What a UsdTransform2d before a texture does, with V running down.
fn transform(texture: &Moment) -> Result<DAffine2> {
    let node = texture.of(source(texture, "inputs:st")?.prim());
    if node.word("info:id")? != "UsdTransform2d" {
        return Ok(DAffine2::IDENTITY);
    }
    let pair = |name, usual| {
        Result::Ok(input(&node, name)?.values.first_chunk().copied().map_or(usual, DVec2::from_array))
    };
    let angle = input(&node, "rotation")?.values.first().map_or(0.0, |degrees| degrees.to_radians());
    let own = DAffine2::from_scale_angle_translation(
        pair("scale", DVec2::ONE)?,
        angle,
        pair("translation", DVec2::ZERO)?,
    );
    Ok(if own.is_finite() { with_v_flipped(own) } else { DAffine2::IDENTITY })
}

impl Materials {
    fn image(
        &mut self,
        texture: &Moment,
        store: &Store,
        reading: &mut Reading,
    ) -> Result<Option<Arc<Image>>> {
        let file = source(texture, "inputs:file")?;
        let Some(name) = texture.value(&file)?.and_then(word).filter(|name| !name.is_empty()) else {
            return Ok(None);
        };
        let layer = file
            .property_stack()
            .map_err(fault)?
            .into_iter()
            .next()
            .map(|first| PathBuf::from(first.0))
            .unwrap_or_default();
        let path = beside(&layer, &name);
        if !self.images.contains_key(&path) {
            let image = match store.held.get(&path) {
                Some(bytes) => reading.image(
                    &path.file_stem().unwrap_or_default().to_string_lossy(),
                    &name,
                    bytes.clone(),
                )?,
                None => reading.texture(layer.parent().unwrap_or(Path::new(".")), &name)?,
            };
            self.images.insert(path.clone(), image);
        }
        Ok(self.images[&path].clone())
    }

    /// The material that the prim itself is bound to.
    pub fn of(&mut self, at: &Moment, store: &Store, reading: &mut Reading) -> Result<Option<Arc<Material>>> {
        let targets = |name| at.prim.relationship(name).targets().map_err(fault);
        let Some(path) =
            targets("material:binding")?.into_iter().chain(targets("material:binding:preview")?).next()
        else {
            return Ok(None);
        };
        if let Some(known) = self.known.get(path.as_str()) {
            return Ok(Some(known.clone()));
        }
        let owner = at.of(at.prim.stage().prim(path.clone()));
        let (surface, mut material) = (
            at.of(source(&owner, "outputs:surface")?.prim()),
            Material::plain(path.name().unwrap_or_default()),
        );
        if surface.word("info:id")? != "UsdPreviewSurface" {
            reading.ignored.add("shaders other than UsdPreviewSurface");
            return Ok(Some(self.known.entry(path.as_str().into()).or_insert(Arc::new(material)).clone()));
        }
        let mut levels = [0.18, 1.0, 0.0, 0.5, 0.0, 0.0].map(|usual| [usual; 3]);
        for ((slot, name), levels) in INPUTS.into_iter().zip(&mut levels) {
            let output = source(&surface, &format!("inputs:{name}"))?;
            let (node, mut numbers) = (at.of(output.prim()), input(&surface, name)?.values);
            let channel = ["r", "g", "b", "a"]
                .iter()
                .position(|letter| output.path().as_str().ends_with(&format!(":{letter}")));
            match node.word("info:id")?.as_str() {
                "UsdUVTexture" => {
                    let wrap = |name| {
                        node.word(name).map(|mode| {
                            if mode == "mirror" {
                                Wrap::Mirror
                            } else if mode == "clamp" {
                                Wrap::Clamp
                            } else {
                                Wrap::Repeat
                            }
                        })
                    };
                    let (wrap, transform) =
                        ([wrap("inputs:wrapS")?, wrap("inputs:wrapT")?], transform(&node)?);
                    material.maps.extend(
                        self.image(&node, store, reading)?
                            .map(|image| (slot, Map { channel, wrap, transform, ..Map::new(image) })),
                    );
                    numbers = input(&node, "scale")?
                        .values
                        .into_iter()
                        .chain([1.0; 4])
                        .skip(channel.unwrap_or(0))
                        .collect();
                }
                "UsdPrimvarReader_float3" => numbers = vec![1.0],
                _ => {}
            }
            levels
                .iter_mut()
                .zip(numbers.iter().cycle())
                .filter(|pair| pair.1.is_finite())
                .for_each(|(level, number)| *level = number.clamp(0.0, 1.0));
        }
        let [color, [opacity, ..], [metal, ..], [roughness, ..], emission, _] = levels;
        let alpha = match input(&surface, "opacityThreshold")?.values.first() {
            Some(&cutoff) if cutoff > 0.0 => Alpha::Mask(cutoff.min(1.0)),
            _ if opacity < 1.0 || material.map(Slot::Opacity).is_some() => Alpha::Blend,
            _ => Alpha::Opaque,
        };
        let material = Material { color, opacity, alpha, metal, roughness, emission, ..material };
        Ok(Some(self.known.entry(path.as_str().into()).or_insert(Arc::new(material)).clone()))
    }
}
