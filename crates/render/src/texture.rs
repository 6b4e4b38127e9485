//! Decoded images. A lookup is bilinear, in the mipmap level whose texels are about as large as the pixel.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, LazyLock};

use flinders_job::{Context, Result};
use flinders_mesh::{Image, Map, Wrap};
use flinders_value::linear_from_srgb;
use glam::{DVec2, Vec3, Vec4};
use image::RgbaImage;

use crate::cancel::abandonable;

/// The linear value of each sRGB byte.
static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| linear_from_srgb(byte as f64 / 255.0) as f32));

/// The whole image, and then copies that are each half as wide and high as the one before.
type Mipmap = Arc<Vec<RgbaImage>>;

fn decode_mipmap(image: &Image) -> Option<Mipmap> {
    let whole = flinders_io::images::decode(&image.bytes)?.into_rgba8();
    if whole.is_empty() {
        return None;
    }
    let mut levels = vec![whole];
    while let Some(last) = levels.last()
        && last.width().min(last.height()) > 1
    {
        levels.push(image::imageops::thumbnail(last, last.width() / 2, last.height() / 2));
    }
    Some(Arc::new(levels))
}

struct Decoded {
    /// Keeps the image's address, which is the key, from being used again.
    _image: Arc<Image>,
    mipmap: Option<Mipmap>,
}

/// Decodes each image once.
#[derive(Default)]
pub(crate) struct TextureCache {
    by_address: HashMap<usize, Decoded>,
}

impl TextureCache {
    /// The texture for `map`. If its image can't be decoded there is none, and a note says so.
    pub fn get(&mut self, map: &Map, context: &Context) -> Result<Option<Texture>> {
        let decoded = match self.by_address.entry(Arc::as_ptr(&map.image) as usize) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let image = map.image.clone();
                let mipmap = abandonable(context, move || decode_mipmap(&image))?;
                entry.insert(Decoded { _image: map.image.clone(), mipmap })
            }
        };
        let Some(mipmap) = decoded.mipmap.clone() else {
            let name = &map.image.name;
            context
                .note("missing_texture", format!("the texture `{name}` can't be decoded; drawn without it"));
            return Ok(None);
        };
        Ok(Some(Texture { mipmap, map: map.clone() }))
    }
}

/// The part of the UV square that a pixel covers.
#[derive(Clone, Copy)]
pub(crate) struct UvFootprint {
    pub centre: DVec2,
    pub area: f64,
}

pub(crate) struct Texture {
    mipmap: Mipmap,
    pub map: Map,
}

impl Texture {
    /// The linear colour and the alpha.
    pub fn color(&self, footprint: UvFootprint) -> Vec4 {
        self.bilinear(footprint, |[red, green, blue, alpha]| {
            let linear = |byte: u8| LINEAR[usize::from(byte)];
            Vec4::new(linear(red), linear(green), linear(blue), f32::from(alpha) / 255.0)
        })
    }

    /// The value of a map that holds one number, such as a roughness.
    pub fn value(&self, footprint: UvFootprint) -> f32 {
        let channel = self.map.channel.unwrap_or(0);
        self.bilinear(footprint, |texel| Vec4::splat(f32::from(texel[channel]) / 255.0)).x
    }

    /// The direction in a normal map, in the frame of the surface. A grey image holds heights instead, and gives none.
    pub fn normal(&self, footprint: UvFootprint) -> Option<Vec3> {
        let levels =
            self.bilinear(footprint, |texel| Vec4::from_array(texel.map(f32::from))).truncate() / 127.5 - 1.0;
        (levels.max_element() - levels.min_element() > 0.02 && levels.z > 0.0).then_some(levels)
    }

    /// The level for a pixel that covers `uv_area`. Each level has a quarter of the texels of the one before.
    fn level(&self, uv_area: f64) -> &RgbaImage {
        let texel_count = self.mipmap[0].len() / 4;
        let covered = uv_area * self.map.transform.matrix2.determinant().abs() * texel_count as f64;
        let level = (covered as u64).max(1).ilog2() as usize / 2;
        &self.mipmap[level.min(self.mipmap.len() - 1)]
    }

    fn bilinear(&self, footprint: UvFootprint, decode: impl Fn([u8; 4]) -> Vec4) -> Vec4 {
        /// Keeps the numbers of texels far from overflowing.
        const FARTHEST: DVec2 = DVec2::splat(1e12);

        let level = self.level(footprint.area);
        let size = DVec2::new(level.width().into(), level.height().into());
        let uv = self.map.transform.transform_point2(footprint.centre);
        let position = (uv * size - 0.5).clamp(-FARTHEST, FARTHEST);
        let corner = position.floor();
        let fraction = (position - corner).as_vec2();

        let [wrap_u, wrap_v] = self.map.wrap;
        let left = wrapped(corner.x as i64, level.width(), wrap_u);
        let right = wrapped(corner.x as i64 + 1, level.width(), wrap_u);
        let top = wrapped(corner.y as i64, level.height(), wrap_v);
        let bottom = wrapped(corner.y as i64 + 1, level.height(), wrap_v);
        let texel = |x: u32, y: u32| decode(level[(x, y)].0);
        let upper = texel(left, top).lerp(texel(right, top), fraction.x);
        let lower = texel(left, bottom).lerp(texel(right, bottom), fraction.x);
        upper.lerp(lower, fraction.y)
    }
}

/// The column or row, of `count`, that `index` stands for.
#[inline]
fn wrapped(index: i64, count: u32, wrap: Wrap) -> u32 {
    let count = i64::from(count);
    if (0..count).contains(&index) {
        return index as u32;
    }
    let inside = match wrap {
        Wrap::Repeat => index.rem_euclid(count),
        Wrap::Clamp => index.clamp(0, count - 1),
        Wrap::Mirror => index.rem_euclid(2 * count).min((-1 - index).rem_euclid(2 * count)),
    };
    inside as u32
}
