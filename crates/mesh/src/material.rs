//! Materials, in glTF's metal and roughness model, and the images that they use.

use std::sync::Arc;

use glam::DAffine2;
use serde::{Deserialize, Serialize};

/// An encoding that every writer can pass on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageFormat {
    Png,
    Jpeg,
    WebP,
    Ktx2,
    Avif,
}

/// An image file, kept as its bytes.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub name: String,
    pub format: ImageFormat,
    pub bytes: Vec<u8>,
}

/// What lies past an image's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

/// An image as a material uses it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub image: Arc<Image>,
    /// The one channel that holds the value, where the image packs several.
    pub channel: Option<usize>,
    pub uv_set: usize,
    /// It is applied to the UVs before the lookup.
    pub transform: DAffine2,
    /// Along U, and along V.
    pub wrap: [Wrap; 2],
}

impl Map {
    pub fn new(image: Arc<Image>) -> Self {
        Self { image, channel: None, uv_set: 0, transform: DAffine2::IDENTITY, wrap: Default::default() }
    }
}

/// What a map controls. It multiplies the material's value of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Slot {
    Color,
    Opacity,
    Metal,
    Roughness,
    Emission,
    Normal,
}

/// How opacity is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Alpha {
    #[default]
    Opaque,
    /// Wholly there from this opacity up, and absent below it.
    Mask(f64),
    Blend,
}

/// How a material lets light through, as glass does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transmission {
    /// The share of the light that goes in and is not scattered. It is more than 0.
    pub share: f64,
    /// The index of refraction.
    pub ior: f64,
    /// The surface bounds a volume, and so bends the light. Otherwise it is a thin wall.
    pub is_solid: bool,
}

/// A glTF material as it was read, so that glTF can take it back whole. Its texture indices are into `textures`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Native {
    pub json: serde_json::Value,
    pub textures: Vec<NativeTexture>,
}

/// A glTF texture as it was read. Its image indices are into `images`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NativeTexture {
    pub json: serde_json::Value,
    pub sampler: Option<serde_json::Value>,
    pub images: Vec<Arc<Image>>,
}

/// A metal and roughness material. Colours are linear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    pub name: String,
    pub color: [f64; 3],
    pub opacity: f64,
    pub alpha: Alpha,
    pub metal: f64,
    pub roughness: f64,
    pub emission: [f64; 3],
    pub transmission: Option<Transmission>,
    pub double_sided: bool,
    /// Each map, and what it controls.
    pub maps: Vec<(Slot, Map)>,
    /// The original, if the material came from glTF.
    pub native: Option<Native>,
}

impl Material {
    /// Light grey and matt.
    pub fn plain(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            color: [0.8; 3],
            opacity: 1.0,
            alpha: Alpha::Opaque,
            metal: 0.0,
            roughness: 0.7,
            emission: [0.0; 3],
            transmission: None,
            double_sided: false,
            maps: Vec::new(),
            native: None,
        }
    }

    /// Whether nothing shows through it.
    pub fn is_opaque(&self) -> bool {
        self.alpha == Alpha::Opaque && self.transmission.is_none()
    }

    /// Its opacity for a format that knows no transmission. Glass keeps a little, so that it shows.
    pub fn plain_opacity(&self) -> f64 {
        let opacity = if self.alpha == Alpha::Opaque { 1.0 } else { self.opacity };
        opacity * (1.0 - 0.85 * self.transmission.map_or(0.0, |transmission| transmission.share))
    }

    pub fn map(&self, slot: Slot) -> Option<&Map> {
        self.maps.iter().find(|(used_for, _)| *used_for == slot).map(|(_, map)| map)
    }
}
