//! Decoded images, with smaller copies for surfaces that are far away.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use flinders_job::Context;
use flinders_mesh::{Image, Map, Wrap};
use flinders_value::linear_from_srgb;
use glam::{DVec2, Vec4};
use image::RgbaImage;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| linear_from_srgb(level as f64 / 255.0) as f32));

/// Each level is half the size of the one before.
type Levels = Arc<Vec<RgbaImage>>;

#[derive(Default)]
pub(crate) struct Textures(HashMap<usize, (Arc<Image>, Option<Levels>)>);

impl Textures {
    pub fn get(&mut self, map: &Map, context: &Context) -> Option<Texture> {
        let (_, levels) = self.0.entry(Arc::as_ptr(&map.image) as usize).or_insert_with(|| {
            let halve = |level: &RgbaImage| {
                let (width, height) = level.dimensions();
                (width.min(height) > 1).then(|| image::imageops::thumbnail(level, width / 2, height / 2))
            };
            let full = flinders_io::images::decode(&map.image.bytes)
                .map(|pixels| pixels.into_rgba8())
                .filter(|full| !full.is_empty());
            (map.image.clone(), full.map(|full| Arc::new(std::iter::successors(Some(full), halve).collect())))
        });
        if levels.is_none() {
            context.note(
                "missing_texture",
                format!("the texture `{}` can't be decoded; drawn without it", map.image.name),
            );
        }
        Some(Texture { levels: levels.clone()?, map: map.clone() })
    }
}

pub(crate) struct Texture {
    levels: Levels,
    pub map: Map,
}

impl Texture {
    /// The linear colour and the alpha at `uv`, for a pixel that covers `area` of the UV square.
    pub fn color(&self, uv: DVec2, area: f64) -> Vec4 {
        self.sample(uv, area, |[red, green, blue, alpha]| {
            Vec4::new(
                LINEAR[usize::from(red)],
                LINEAR[usize::from(green)],
                LINEAR[usize::from(blue)],
                f32::from(alpha) / 255.0,
            )
        })
    }

    /// The value of a map that holds one.
    pub fn value(&self, uv: DVec2, area: f64) -> f32 {
        self.sample(uv, area, |texel| Vec4::splat(f32::from(texel[self.map.channel.unwrap_or(0)]) / 255.0)).x
    }

    fn sample(&self, uv: DVec2, area: f64, decode: impl Fn([u8; 4]) -> Vec4) -> Vec4 {
        let texels =
            area * self.map.transform.matrix2.determinant().abs() * (self.levels[0].len() / 4) as f64;
        let level = &self.levels[((texels as u64).max(1).ilog2() as usize / 2).min(self.levels.len() - 1)];
        let size = [level.width(), level.height()].map(i64::from);
        let at = (self.map.transform.transform_point2(uv) * DVec2::from(size.map(|side| side as f64)) - 0.5)
            .clamp(DVec2::splat(-1e12), DVec2::splat(1e12));
        let (corner, share) = (at.floor(), (at - at.floor()).as_vec2());
        let wrapped = |axis: usize, step: i64| {
            let (index, size) = (corner[axis] as i64 + step, size[axis]);
            (match self.map.wrap[axis] {
                _ if (0..size).contains(&index) => index,
                Wrap::Repeat => index.rem_euclid(size),
                Wrap::Clamp => index.clamp(0, size - 1),
                Wrap::Mirror => index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size)),
            }) as u32
        };
        let row =
            |y: u32| decode(level[(wrapped(0, 0), y)].0).lerp(decode(level[(wrapped(0, 1), y)].0), share.x);
        row(wrapped(1, 0)).lerp(row(wrapped(1, 1)), share.y)
    }
}
