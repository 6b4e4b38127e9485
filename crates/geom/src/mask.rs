//! Masks: a grey level from 0 to 1 for each place on a surface.
//!
//! A [`Mask`] says where the levels come from. Applied to a mesh it becomes a [`Masked`], which gives the level at
//! barycentric coordinates in any triangle.

use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Attribute, Image, Map, Material, Meaning, Mesh, Slot, Wrap, names};
use flinders_value::{Amount, Color, Random, srgb_from_linear};
use glam::{DAffine2, DVec2, DVec3, DVec4, Vec4Swizzles};

use crate::cut::Facet;
use crate::noise::clouds;

/// An image's levels as they are stored, row by row from the top. It has at least one.
pub struct Grey {
    pub width: usize,
    pub levels: Vec<u16>,
}

impl Grey {
    /// The level of the nearest texel. Texels are not blended, so that a hard edge stays where it was painted.
    fn level_at(&self, uv: DVec2, [wrap_u, wrap_v]: [Wrap; 2]) -> f64 {
        let column = texel_index(uv.x, wrap_u, self.width);
        let row = texel_index(uv.y, wrap_v, self.levels.len() / self.width);
        f64::from(self.levels[row * self.width + column]) / f64::from(u16::MAX)
    }
}

/// The texel at a texture `coordinate`, along a side of `size` texels.
fn texel_index(coordinate: f64, wrap: Wrap, size: usize) -> usize {
    // A coordinate on an edge of the image, give or take rounding, must not wrap around to the opposite edge.
    let is_in_image = (-1e-4..=1.0001).contains(&coordinate);
    let wrap = if is_in_image { Wrap::Clamp } else { wrap };
    let wrapped = match wrap {
        Wrap::Repeat => coordinate.rem_euclid(1.0),
        Wrap::Clamp => coordinate,
        Wrap::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
    };
    ((wrapped * size as f64) as usize).min(size - 1)
}

/// Gives the levels of a material's image.
pub type Decode = dyn Fn(&Arc<Image>) -> Result<Arc<Grey>> + Send + Sync;

/// Where the levels come from. Lengths may be shares of the mesh's size, and places are in the mesh's own axes.
#[derive(Clone)]
pub enum Mask {
    /// An image, and the set of UVs that maps it.
    Image(Arc<Grey>, usize),
    /// The colour textures of the mesh's own materials, or their colours where they have none.
    Texture(Arc<Decode>),
    /// The attribute of this name.
    Attribute(String),
    /// Black and white cubes with sides of this length.
    Checker(Amount),
    /// Clouds of about this size, and their seed.
    Noise(Amount, Random),
    /// A radius and a centre, by default that of the mesh's box. It is white at the centre, and black from the radius on.
    Radial(Amount, Option<DVec3>),
}

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        match self {
            Self::Image(grey, set) => {
                matches!(other, Self::Image(other_grey, other_set) if Arc::ptr_eq(grey, other_grey) && set == other_set)
            }
            Self::Texture(_) => matches!(other, Self::Texture(_)),
            Self::Attribute(name) => matches!(other, Self::Attribute(other_name) if name == other_name),
            Self::Checker(size) => matches!(other, Self::Checker(other_size) if size == other_size),
            Self::Noise(size, seed) => {
                matches!(other, Self::Noise(other_size, other_seed) if size == other_size && seed == other_seed)
            }
            Self::Radial(radius, centre) => {
                matches!(other, Self::Radial(length, place) if radius == length && centre == place)
            }
        }
    }
}

impl Mask {
    /// Fails if `mesh` lacks what the mask reads.
    pub fn on(&self, mesh: &Mesh) -> Result<Masked> {
        /// The least size of a pattern, as a share of the mesh's size.
        const LEAST_SCALE: f64 = 1e-9;

        let bounds = mesh.bounds();
        let scale = |amount: &Amount| amount.of(bounds.size()).max(LEAST_SCALE * bounds.size());
        let layer = match self {
            Self::Image(grey, set) => Layer::Image {
                grey: grey.clone(),
                uvs: required_uvs(mesh, *set)?,
                transform: DAffine2::IDENTITY,
                wrap: Default::default(),
            },
            Self::Texture(decode) => return Masked::by_material(mesh, &**decode),
            Self::Attribute(name) => Layer::Attribute {
                attribute: mesh.required_attribute(name)?.clone(),
                was_srgb: mesh.colors_were_srgb,
            },
            Self::Checker(size) => {
                Layer::Procedural { pattern: Procedural::Checker, origin: bounds.min, scale: scale(size) }
            }
            Self::Noise(size, random) => Layer::Procedural {
                pattern: Procedural::Noise(*random),
                origin: bounds.min,
                scale: scale(size),
            },
            Self::Radial(radius, centre) => Layer::Procedural {
                pattern: Procedural::Radial,
                origin: centre.unwrap_or(bounds.centre()),
                scale: scale(radius),
            },
        };
        Ok(Masked { layers: Layers::One(layer) })
    }
}

fn required_uvs(mesh: &Mesh, set: usize) -> Result<Attribute> {
    if let Some(uvs) = mesh.attribute(&names::uv(set)) {
        return Ok(uvs.clone());
    }
    if set == 0 {
        bail!("an image needs UVs, and the mesh has none; checker, noise and radial do not");
    }
    bail!("the mesh has no UV set {set}")
}

/// A mask on one mesh.
#[derive(Clone)]
pub struct Masked {
    layers: Layers,
}

#[derive(Clone)]
enum Layers {
    One(Layer),
    ByMaterial { material_of_face: Arc<Vec<i32>>, layer_of_material: Vec<Layer> },
}

/// The levels on some faces.
#[derive(Clone)]
enum Layer {
    Constant(f64),
    Image {
        grey: Arc<Grey>,
        uvs: Attribute,
        transform: DAffine2,
        wrap: [Wrap; 2],
    },
    Attribute {
        attribute: Attribute,
        /// The mesh's file stored colours in sRGB. They are read as they were stored, like the levels of an image.
        was_srgb: bool,
    },
    /// A pattern in space, which starts at `origin` and whose unit is `scale` long.
    Procedural {
        pattern: Procedural,
        origin: DVec3,
        scale: f64,
    },
}

/// The layer of faces that have no material.
static BLACK: Layer = Layer::Constant(0.0);

#[derive(Clone, Copy)]
enum Procedural {
    Checker,
    Noise(Random),
    Radial,
}

impl Procedural {
    fn level_at(self, place: DVec3) -> f64 {
        match self {
            Self::Checker => 1.0 - place.floor().abs().element_sum() % 2.0,
            Self::Noise(random) => clouds(random, place),
            Self::Radial => (1.0 - place.length()).max(0.0),
        }
    }
}

impl Masked {
    fn by_material(mesh: &Mesh, decode: &Decode) -> Result<Self> {
        let Some(material_of_face) = mesh.labels(names::MATERIAL).cloned() else {
            bail!("the mesh has no material, and so no texture")
        };
        let layers = mesh.materials.iter().map(|material| Layer::of_material(material, mesh, decode));
        let layer_of_material = layers.collect::<Result<_>>()?;
        Ok(Self { layers: Layers::ByMaterial { material_of_face, layer_of_material } })
    }

    /// A function that gives the level at barycentric coordinates in `facet`.
    pub fn across<'a>(&'a self, facet: &'a Facet) -> impl Fn(DVec3) -> f64 + 'a {
        let layer = self.layer(facet.face());
        let values = layer.corner_values(|attribute| facet.values(attribute));
        move |weights| layer.level_at(facet.corners, values, weights)
    }

    /// The level at the barycentric coordinates `weights` in the triangle between three `corners` of a face.
    pub(crate) fn on_triangle(&self, mesh: &Mesh, face: usize, corners: [u32; 3], weights: DVec3) -> f64 {
        let corners = corners.map(|corner| corner as usize);
        let read =
            |attribute: &Attribute| corners.map(|corner| attribute.at_corner(&mesh.topology, face, corner));
        let layer = self.layer(face);
        layer.level_at(corners.map(|corner| mesh.corner_position(corner)), layer.corner_values(read), weights)
    }

    fn layer(&self, face: usize) -> &Layer {
        match &self.layers {
            Layers::One(layer) => layer,
            Layers::ByMaterial { material_of_face, layer_of_material } => {
                layer_of_material.get(material_of_face[face] as usize).unwrap_or(&BLACK)
            }
        }
    }
}

impl Layer {
    fn of_material(material: &Material, mesh: &Mesh, decode: &Decode) -> Result<Self> {
        let Some(Map { image, uv_set, transform, wrap, .. }) = material.map(Slot::Color) else {
            return Ok(Self::Constant(Color(material.color.map(srgb_from_linear)).brightness()));
        };
        let grey = decode(image)?;
        Ok(Self::Image { grey, uvs: required_uvs(mesh, *uv_set)?, transform: *transform, wrap: *wrap })
    }

    /// What the layer interpolates across a triangle: UVs, levels, or nothing. `read` gives an attribute's values at
    /// the corners.
    fn corner_values(&self, read: impl FnOnce(&Attribute) -> [DVec4; 3]) -> [DVec4; 3] {
        match self {
            Self::Image { uvs, .. } => read(uvs),
            Self::Attribute { attribute, was_srgb } => {
                read(attribute).map(|value| DVec4::splat(brightness(attribute, value, *was_srgb)))
            }
            Self::Constant(_) | Self::Procedural { .. } => [DVec4::ZERO; 3],
        }
    }

    /// The level at the barycentric coordinates `weights` in a triangle, given its
    /// [`corner_values`](Self::corner_values).
    #[inline]
    fn level_at(&self, [a, b, c]: [DVec3; 3], [at_a, at_b, at_c]: [DVec4; 3], weights: DVec3) -> f64 {
        /// Points move this share of the way to the triangle's centre. One on the border of two cells or texels then
        /// takes the level of the one that the triangle lies in.
        const INSET: f64 = 1e-5;

        let inset = weights.lerp(DVec3::splat(1.0 / 3.0), INSET);
        let interpolate = |weights: DVec3| at_a * weights.x + at_b * weights.y + at_c * weights.z;
        match self {
            Self::Constant(level) => *level,
            Self::Image { grey, transform, wrap, .. } => {
                grey.level_at(transform.transform_point2(interpolate(inset).xy()), *wrap)
            }
            Self::Attribute { .. } => interpolate(weights).x.clamp(0.0, 1.0),
            Self::Procedural { pattern, origin, scale } => {
                let position = a + (b - a) * inset.y + (c - a) * inset.z;
                pattern.level_at((position - *origin) / *scale)
            }
        }
    }
}

/// One `value` of an attribute as a level: the brightness of a colour or a vector, or else the first number.
fn brightness(attribute: &Attribute, value: DVec4, was_srgb: bool) -> f64 {
    let channels = value.xyz().to_array();
    if attribute.meaning == Meaning::Color && was_srgb {
        Color(channels.map(srgb_from_linear)).brightness()
    } else if attribute.width >= 3 {
        Color(channels).brightness()
    } else {
        value.x
    }
}
