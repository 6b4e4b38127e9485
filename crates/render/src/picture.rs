//! Makes the pixels of one frame.
//!
//! Each pixel sends few rays towards the light and the sky, but the pixels of each 4 × 4 block send different ones.
//! Averaging over such a block, within one surface, gives smooth shadows without noise (Keller and Heidrich,
//! "Interleaved sampling"). The pattern is fixed, so what stands still does not flicker. Only pixels on an edge get
//! more rays from the camera.

use std::sync::LazyLock;

use flinders_job::{Context, Result};
use flinders_value::srgb_from_linear;
use glam::{Vec2, Vec3A, Vec4, vec2};
use image::RgbaImage;

use crate::cancel::map_pixels;
use crate::dust::Dust;
use crate::sample::{Sample, Target, Visibility};
use crate::tracer::Tracer;
use crate::vector::to_f32;

/// Places in a pixel, in eighths of its side. The first four are spread evenly, and so are all eight.
const SUBPIXELS: [Vec2; 8] = [
    vec2(3.0, 1.0),
    vec2(7.0, 3.0),
    vec2(5.0, 7.0),
    vec2(1.0, 5.0),
    vec2(0.5, 2.0),
    vec2(6.0, 0.5),
    vec2(7.5, 6.0),
    vec2(2.0, 7.5),
];

const LINEAR_STEPS: usize = 1 << 14;
/// The sRGB byte of each step from linear 0 to 1.
static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let byte = |step: usize| (255.0 * srgb_from_linear(step as f64 / LINEAR_STEPS as f64)).round() as u8;
    (0..=LINEAR_STEPS).map(byte).collect()
});

pub(crate) struct Picture {
    pub image: RgbaImage,
    /// The piece that each pixel shows, or −1. It is empty unless the settings ask for labels.
    pub pieces: Vec<i32>,
}

impl Picture {
    pub fn trace(tracer: &Tracer, dust: &Dust, context: &Context) -> Result<Self> {
        let resolution = tracer.resolution;
        let grid = Grid { width: resolution.width as usize, height: resolution.height as usize };
        let samples = grid.map(context, |pixel| tracer.sample(pixel.x as f32 + 0.5, pixel.y as f32 + 0.5))?;
        let noisy = grid.map(context, |pixel| tracer.visibility(&samples[pixel.index], pixel.x, pixel.y))?;
        let visibility = grid.map(context, |pixel| filtered_visibility(pixel, grid, &samples, &noisy))?;
        drop(noisy);

        let buffers = Buffers { grid, samples, visibility };
        let background = tracer.settings.background.map(|color| to_f32(color.linear()));
        let pixels = grid.map(context, |pixel| {
            let color = buffers.antialiased_color(pixel, tracer);
            to_srgb(dust.over(color, &buffers.samples[pixel.index], pixel.x, pixel.y), background)
        })?;
        let image = RgbaImage::from_raw(resolution.width, resolution.height, pixels.into_flattened())
            .unwrap_or_default();
        let pieces = if tracer.settings.labels {
            grid.map(context, |pixel| buffers.samples[pixel.index].piece)?
        } else {
            Vec::new()
        };
        Ok(Self { image, pieces })
    }
}

#[derive(Clone, Copy)]
struct Pixel {
    x: usize,
    y: usize,
    /// Its place in a list of all the pixels, row by row.
    index: usize,
}

#[derive(Clone, Copy)]
struct Neighbour {
    index: usize,
    weight: f32,
}

#[derive(Clone, Copy)]
struct Grid {
    width: usize,
    height: usize,
}

impl Grid {
    /// A value for each pixel, computed in parallel.
    fn map<T: Default + Send>(self, context: &Context, value: impl Fn(Pixel) -> T + Sync) -> Result<Vec<T>> {
        map_pixels(self.width * self.height, context, |index| {
            value(Pixel { x: index % self.width, y: index / self.width, index })
        })
    }

    /// The square of pixels within `radius` of `centre`, itself included. The outermost rows and columns weigh half,
    /// so that a radius of 2 takes each of a block's 16 pixels equally.
    #[inline]
    fn neighbours(self, centre: Pixel, radius: usize) -> impl Iterator<Item = Neighbour> {
        let rows = centre.y.saturating_sub(radius)..self.height.min(centre.y + radius + 1);
        let columns = centre.x.saturating_sub(radius)..self.width.min(centre.x + radius + 1);
        let weight = move |offset: usize| if offset == radius { 0.5 } else { 1.0 };
        rows.flat_map(move |y| {
            let row_weight = weight(y.abs_diff(centre.y));
            columns.clone().map(move |x| Neighbour {
                index: y * self.width + x,
                weight: row_weight * weight(x.abs_diff(centre.x)),
            })
        })
    }
}

/// The mean visibility over the block around `pixel`, of those pixels that show the same surface.
fn filtered_visibility(pixel: Pixel, grid: Grid, samples: &[Sample], noisy: &[Visibility]) -> Visibility {
    const RADIUS: usize = 2;

    let sample = &samples[pixel.index];
    let own = noisy[pixel.index];
    if sample.target == Target::Nothing
        || grid.neighbours(pixel, RADIUS).all(|other| noisy[other.index] == own)
    {
        return own;
    }
    let mut sum = Visibility::default();
    let mut total_weight = 0.0;
    for Neighbour { index, weight } in grid.neighbours(pixel, RADIUS) {
        if sample.is_on_surface_of(&samples[index]) {
            sum.key_light += noisy[index].key_light * weight;
            sum.sky += noisy[index].sky * weight;
            total_weight += weight;
        }
    }
    if total_weight > 0.0 {
        Visibility { key_light: sum.key_light / total_weight, sky: sum.sky / total_weight }
    } else {
        own
    }
}

/// What is known of the centre of each pixel.
struct Buffers {
    grid: Grid,
    samples: Vec<Sample>,
    visibility: Vec<Visibility>,
}

impl Buffers {
    /// The premultiplied linear colour of `pixel`, by adaptive supersampling.
    fn antialiased_color(&self, pixel: Pixel, tracer: &Tracer) -> Vec4 {
        let centre = &self.samples[pixel.index];
        let mut color = centre.color(self.visibility[pixel.index]);
        if !self.grid.neighbours(pixel, 1).any(|other| centre.has_edge_with(&self.samples[other.index])) {
            return color;
        }
        let subpixel_count = if tracer.resolution.shadow_rays > 4 { 8 } else { 4 };
        for offset in &SUBPIXELS[..subpixel_count] {
            let sample = tracer.sample(pixel.x as f32 + offset.x / 8.0, pixel.y as f32 + offset.y / 8.0);
            // Without the limit, one very bright sample would make the whole pixel white, and the edge jagged.
            color += sample.color(self.visibility_near(&sample, pixel)).min(Vec4::ONE);
        }
        color / (1.0 + subpixel_count as f32)
    }

    /// A subpixel `sample` sends no shadow rays. It takes the shadows of a pixel nearby that shows the same surface.
    fn visibility_near(&self, sample: &Sample, pixel: Pixel) -> Visibility {
        let shows_same_surface = |index: usize| sample.is_on_surface_of(&self.samples[index]);
        if !shows_same_surface(pixel.index)
            && let Some(neighbour) =
                self.grid.neighbours(pixel, 1).find(|other| shows_same_surface(other.index))
        {
            return self.visibility[neighbour.index];
        }
        self.visibility[pixel.index]
    }
}

/// The bytes of a premultiplied linear colour: over `background` if there is one, and else with straight alpha.
#[inline]
fn to_srgb(premultiplied: Vec4, background: Option<Vec3A>) -> [u8; 4] {
    let color = Vec3A::from_vec4(premultiplied);
    let alpha = premultiplied.w;
    let straight = match background {
        Some(background) => (color + background * (1.0 - alpha)).extend(1.0),
        None => (color / alpha.max(1e-6)).extend(alpha),
    };
    let table = SRGB.as_slice();
    let byte = |linear: f32| table[((linear * LINEAR_STEPS as f32 + 0.5) as usize).min(LINEAR_STEPS)];
    [byte(straight.x), byte(straight.y), byte(straight.z), (255.0 * straight.w + 0.5) as u8]
}
