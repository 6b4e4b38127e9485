//! Masks: a grey level from 0 to 1 for each place on a surface.

use std::sync::Arc;

use flinders_job::{Error, Result, bail};
use flinders_mesh::{Attribute, Image, Map, Meaning, Mesh, Slot, Wrap, names};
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
    /// The level of the texel at `uv`. Texels are not blended, so that a hard edge stays where it was painted.
    fn at(&self, uv: DVec2, wrap: [Wrap; 2]) -> f64 {
        let texel = |place: f64, wrap: Wrap, size: usize| {
            let within = match wrap {
                // The far edge of a tile is not the near edge of the next.
                _ if (-1e-4..=1.0001).contains(&place) => place,
                Wrap::Repeat => place.rem_euclid(1.0),
                Wrap::Clamp => place,
                Wrap::Mirror => 1.0 - (place.rem_euclid(2.0) - 1.0).abs(),
            };
            ((within * size as f64) as usize).min(size - 1)
        };
        let (x, y) = (texel(uv.x, wrap[0], self.width), texel(uv.y, wrap[1], self.levels.len() / self.width));
        f64::from(self.levels[y * self.width + x]) / 65535.0
    }
}

/// Gives the levels of a material's image.
pub type Decode = dyn Fn(&Arc<Image>) -> Result<Arc<Grey>> + Send + Sync;

/// Lengths may be shares of the mesh's size, and places are in its own axes.
#[derive(Clone)]
pub enum Mask {
    /// An image through a set of UVs.
    Image(Arc<Grey>, usize),
    /// The colour textures of the mesh's own materials, or their colours where they have none.
    Texture(Arc<Decode>),
    Attribute(String),
    /// Cubes with sides of this length.
    Checker(Amount),
    /// Clouds of about this size.
    Noise(Amount, Random),
    /// White at a centre, by default that of the mesh's box, and black from this radius on.
    Radial(Amount, Option<DVec3>),
}

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Image(a, m), Self::Image(b, n)) => Arc::ptr_eq(a, b) && m == n,
            (Self::Texture(_), Self::Texture(_)) => true,
            (Self::Attribute(a), Self::Attribute(b)) => a == b,
            (Self::Checker(a), Self::Checker(b)) => a == b,
            (Self::Noise(a, m), Self::Noise(b, n)) => (a, m) == (b, n),
            (Self::Radial(a, m), Self::Radial(b, n)) => (a, m) == (b, n),
            _ => false,
        }
    }
}

/// A mask on one mesh.
#[derive(Clone)]
pub struct Masked(Layer);

#[derive(Clone)]
enum Layer {
    Even(f64),
    Image {
        grey: Arc<Grey>,
        uvs: Attribute,
        transform: DAffine2,
        wrap: [Wrap; 2],
    },
    /// The material of each face, and the layer of each material.
    ByMaterial(Arc<Vec<i32>>, Vec<Layer>),
    /// The switch says that its file stored it in sRGB.
    Attribute(Attribute, bool),
    /// A pattern, where it starts, and the length of its 1.
    Pattern(Arc<dyn Fn(DVec3) -> f64 + Send + Sync>, DVec3, f64),
}

fn uvs(mesh: &Mesh, set: usize) -> Result<Attribute> {
    mesh.attribute(&names::uv(set)).cloned().ok_or_else(|| match set {
        0 => Error::new("an image needs UVs, and the mesh has none; checker, noise and radial do not"),
        _ => Error::new(format!("the mesh has no UV set {set}")),
    })
}

impl Mask {
    /// Fails if `mesh` lacks what the mask reads.
    pub fn on(&self, mesh: &Mesh) -> Result<Masked> {
        let bounds = mesh.bounds();
        let length = |amount: &Amount| amount.of(bounds.size()).max(1e-9 * bounds.size());
        Ok(Masked(match self {
            Self::Image(grey, set) => {
                let (transform, wrap) = (DAffine2::IDENTITY, Default::default());
                Layer::Image { grey: grey.clone(), uvs: uvs(mesh, *set)?, transform, wrap }
            }
            Self::Texture(decode) => textures(mesh, &**decode)?,
            Self::Attribute(name) => {
                Layer::Attribute(mesh.required_attribute(name)?.clone(), mesh.colors_were_srgb)
            }
            Self::Checker(size) => {
                let checker = |place: DVec3| 1.0 - place.floor().abs().element_sum() % 2.0;
                Layer::Pattern(Arc::new(checker), bounds.min, length(size))
            }
            Self::Noise(size, random) => {
                let random = *random;
                Layer::Pattern(Arc::new(move |place| clouds(random, place)), bounds.min, length(size))
            }
            Self::Radial(radius, centre) => {
                let radial = |place: DVec3| (1.0 - place.length()).max(0.0);
                Layer::Pattern(Arc::new(radial), centre.unwrap_or(bounds.centre()), length(radius))
            }
        }))
    }
}

fn textures(mesh: &Mesh, decode: &Decode) -> Result<Layer> {
    let Some(labels) = mesh.labels(names::MATERIAL) else {
        bail!("the mesh has no material, and so no texture")
    };
    let layers = mesh.materials.iter().map(|material| match material.map(Slot::Color) {
        Some(Map { image, uv_set, transform, wrap, .. }) => Ok(Layer::Image {
            grey: decode(image)?,
            uvs: uvs(mesh, *uv_set)?,
            transform: *transform,
            wrap: *wrap,
        }),
        None => Ok(Layer::Even(Color(material.color.map(srgb_from_linear)).brightness())),
    });
    Ok(Layer::ByMaterial(labels.clone(), layers.collect::<Result<_>>()?))
}

impl Masked {
    /// A function for the level at the point of `facet` that has some weights.
    pub fn across<'a>(&'a self, facet: &'a Facet) -> impl Fn(DVec3) -> f64 + 'a {
        self.over(facet.face(), facet.corners, |attribute| facet.values(attribute))
    }

    /// The level at the point that has these `weights` of three `corners` of a face.
    pub(crate) fn on_triangle(&self, mesh: &Mesh, face: usize, corners: [u32; 3], weights: DVec3) -> f64 {
        let corners = corners.map(|corner| corner as usize);
        let values =
            |attribute: &Attribute| corners.map(|corner| attribute.at_corner(&mesh.topology, face, corner));
        self.over(face, corners.map(|corner| mesh.corner_position(corner)), values)(weights)
    }

    fn over<V: Fn(&Attribute) -> [DVec4; 3]>(
        &self,
        face: usize,
        [a, b, c]: [DVec3; 3],
        values: V,
    ) -> impl Fn(DVec3) -> f64 {
        let layer = match &self.0 {
            Layer::ByMaterial(labels, layers) => layers.get(labels[face] as usize).unwrap_or(&self.0),
            layer => layer,
        };
        let values = match layer {
            Layer::Image { uvs, .. } => values(uvs),
            Layer::Attribute(attribute, srgb) => {
                values(attribute).map(|value| DVec4::splat(brightness(attribute, value, *srgb)))
            }
            _ => [DVec4::ZERO; 3],
        };
        move |weights| {
            // A point on the border of two cells or texels takes the one that this triangle lies in.
            let inside = weights.lerp(DVec3::splat(1.0 / 3.0), 1e-5);
            let mixed =
                |weights: DVec3| values[0] * weights.x + values[1] * weights.y + values[2] * weights.z;
            match layer {
                Layer::Even(level) => *level,
                Layer::ByMaterial(..) => 0.0,
                Layer::Image { grey, transform, wrap, .. } => {
                    grey.at(transform.transform_point2(mixed(inside).xy()), *wrap)
                }
                Layer::Attribute(..) => mixed(weights).x.clamp(0.0, 1.0),
                Layer::Pattern(level, origin, length) => {
                    level((a + (b - a) * inside.y + (c - a) * inside.z - *origin) / *length)
                }
            }
        }
    }
}

fn brightness(attribute: &Attribute, value: DVec4, was_srgb: bool) -> f64 {
    let levels = value.xyz().to_array();
    match (attribute.width, attribute.meaning) {
        (_, Meaning::Color) if was_srgb => Color(levels.map(srgb_from_linear)).brightness(),
        (3.., _) => Color(levels).brightness(),
        _ => value.x,
    }
}
