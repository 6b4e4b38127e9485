//! Makes the pixels of one frame.
//!
//! Each pixel sends few rays towards the light and the sky, but the pixels of each 4 × 4 block send different ones.
//! Averaging over such a block, within one surface, gives smooth shadows without noise (Keller and Heidrich,
//! "Interleaved sampling"). The pattern is fixed, so what stands still does not flicker. Only pixels on an edge get
//! more rays from the camera.

use std::f32::consts::PI;

use flinders_value::srgb_from_linear;
use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec4};
use image::RgbaImage;
use obvhs::ray::Ray;
use rayon::prelude::*;

use crate::paint::Paint;
use crate::scene::Scene;
use crate::surface::{Surface, narrow};
use crate::{Camera, Settings};

/// The light on a white face from the key light head on, and from the sky above and the ground below.
const KEY: f32 = 0.7;
const SKY: f32 = 0.55;
const BOUNCE: f32 = 0.33;
/// The key light's radius, in radians.
const SOFTNESS: f32 = 0.16;
/// How far occlusion reaches, in sizes of the action.
const OCCLUSION: f32 = 0.2;
const MOST_LAYERS: usize = 8;
/// Places in a pixel, of which the first four and all eight are each spread evenly.
const SUBPIXELS: [[f32; 2]; 8] =
    [[3., 1.], [7., 3.], [5., 7.], [1., 5.], [0.5, 2.], [6., 0.5], [7.5, 6.], [2., 7.5]];

#[derive(Clone, Copy, Default, PartialEq)]
enum Seen {
    #[default]
    Nothing,
    Ground,
    Object,
}

/// What one ray from the camera found, before shadows are known.
#[derive(Clone, Copy, Default)]
struct Sample {
    seen: Seen,
    /// Where rays to the light start.
    position: Vec3,
    normal: Vec3,
    flat_normal: Vec3,
    /// The width of a pixel there.
    footprint: f32,
    /// The colour is `ambient × sky + direct × sun + fixed`.
    ambient: Vec3,
    direct: Vec3,
    fixed: Vec3,
    /// How much of what is behind the objects shows.
    clear: f32,
    piece: i32,
}

impl Sample {
    /// Its colour, multiplied by its alpha, where the shares `open` of the light and of the sky reach it.
    fn color(&self, open: Vec2) -> Vec4 {
        // The ground is only its shadows, so it is endless and takes any background.
        let shown = if self.seen == Seen::Ground { 0.14 + 0.36 * open.x + 0.5 * open.y } else { 1.0 };
        (self.direct * open.x + self.ambient * (0.15 + 0.85 * open.y) + self.fixed)
            .extend(1.0 - self.clear * shown)
    }

    fn is_on_surface_of(&self, other: &Self) -> bool {
        self.seen == other.seen
            && (self.seen != Seen::Object
                || (self.normal.dot(other.normal) > 0.75
                    && (other.position - self.position).dot(self.flat_normal).abs() < 2.0 * self.footprint))
    }
}

struct Shot<'a> {
    scene: &'a Scene<'a>,
    paint: &'a Paint,
    settings: &'a Settings,
    origin: Vec3A,
    /// From a pixel's column, its row and 1, to its direction.
    lens: Mat3A,
    pixel: f32,
    light: Vec3A,
    /// Points spread evenly over the unit disc, 16 for each ray of a pixel.
    disc: Vec<Vec2>,
    size: [usize; 2],
}

/// The picture, and the piece that each pixel shows, or −1.
pub(crate) fn picture(
    scene: &Scene,
    paint: &Paint,
    camera: &Camera,
    size: [u32; 2],
    rays: usize,
    settings: &Settings,
) -> (RgbaImage, Vec<i32>) {
    let shot = Shot::new(scene, paint, camera, size, rays, settings);
    let samples = shot.map(|x, y| shot.sample(x as f32 + 0.5, y as f32 + 0.5));
    let open = shot.map(|x, y| shot.openness(&samples[shot.at(x, y)], x, y));
    let open = shot.map(|x, y| shot.gather(&samples[shot.at(x, y)], x, y, &samples, &open));
    let subpixels = &SUBPIXELS[..if rays > 4 { 8 } else { 4 }];
    let background = settings.background.map(|color| narrow(color.linear()));
    let levels: Vec<u8> = (0..=1 << 14)
        .map(|level| (255.0 * srgb_from_linear(f64::from(level) / f64::from(1 << 14))).round() as u8)
        .collect();
    let pixels = shot.map(|x, y| {
        let own = &samples[shot.at(x, y)];
        let mut color = own.color(open[shot.at(x, y)]);
        if shot.around(x, y, 1).any(|(other, _)| is_edge(own, &samples[other])) {
            for [right, down] in subpixels {
                let sample = shot.sample(x as f32 + right / 8.0, y as f32 + down / 8.0);
                let like = [(shot.at(x, y), 1.0)]
                    .into_iter()
                    .chain(shot.around(x, y, 1))
                    .find(|(at, _)| sample.is_on_surface_of(&samples[*at]));
                color += sample.color(open[like.map_or(shot.at(x, y), |like| like.0)]).min(Vec4::ONE);
            }
            color /= 1.0 + subpixels.len() as f32;
        }
        let (light, alpha) = match background {
            Some(background) => (Vec3A::from_vec4(color) + background * (1.0 - color.w), 1.0),
            None => (Vec3A::from_vec4(color) / color.w.max(1e-6), color.w),
        };
        let [red, green, blue] =
            light.to_array().map(|level| levels[((level * 16_384.0 + 0.5) as usize).min(1 << 14)]);
        [red, green, blue, (255.0 * alpha + 0.5) as u8]
    });
    let picture = RgbaImage::from_raw(size[0], size[1], pixels.into_flattened()).unwrap_or_default();
    (picture, samples.iter().filter(|_| settings.labels).map(|sample| sample.piece).collect())
}

fn is_edge(a: &Sample, b: &Sample) -> bool {
    let contrast = || (a.color(Vec2::ONE) - b.color(Vec2::ONE)).abs().max_element();
    (a.clear < 1.0 || b.clear < 1.0) && (!a.is_on_surface_of(b) || contrast() > 0.08)
}

impl<'a> Shot<'a> {
    fn new(
        scene: &'a Scene,
        paint: &'a Paint,
        camera: &Camera,
        [width, height]: [u32; 2],
        rays: usize,
        settings: &'a Settings,
    ) -> Self {
        let (axes, half) = (camera.axes(), camera.half_extent(f64::from(width) / f64::from(height)));
        let pixel = 2.0 * half.y / f64::from(height);
        let corner = axes * glam::DVec3::new(-half.x, half.y, -1.0);
        // Over the camera's left shoulder, wherever that is.
        let light = (-0.75 * axes.x_axis + glam::DVec3::Y * 1.15 + 0.55 * axes.x_axis.cross(glam::DVec3::Y))
            .normalize();
        let disc = (0..16 * rays).map(|at| {
            Vec2::from_angle(at as f32 * PI * (3.0 - 5f32.sqrt()))
                * ((at as f32 + 0.5) / (16 * rays) as f32).sqrt()
        });
        Self {
            scene,
            paint,
            settings,
            origin: narrow(scene.inward.transform_point3(camera.position)).clamp_length_max(1e6),
            lens: Mat3A::from_cols(narrow(axes.x_axis * pixel), narrow(axes.y_axis * -pixel), narrow(corner)),
            pixel: pixel as f32,
            light: narrow(light),
            disc: disc.collect(),
            size: [width as usize, height as usize],
        }
    }

    fn at(&self, x: usize, y: usize) -> usize {
        y * self.size[0] + x
    }

    fn map<T: Send>(&self, pixel: impl Fn(usize, usize) -> T + Sync) -> Vec<T> {
        let [width, height] = self.size;
        (0..width * height)
            .into_par_iter()
            .with_min_len(512)
            .with_max_len(4096)
            .map(|at| pixel(at % width, at / width))
            .collect()
    }

    /// The pixels within `reach`. The outermost weigh half, so that a reach of 2 takes each of a block's 16 equally.
    fn around(&self, x: usize, y: usize, reach: usize) -> impl Iterator<Item = (usize, f32)> {
        let span = move |at: usize, size: usize| {
            (at.saturating_sub(reach)..size.min(at + reach + 1))
                .map(move |near| (near, if near.abs_diff(at) == reach { 0.5 } else { 1.0 }))
        };
        span(y, self.size[1]).flat_map(move |(row, down)| {
            span(x, self.size[0]).map(move |(column, across)| (self.at(column, row), down * across))
        })
    }

    /// Follows a ray through what is translucent, to what is not.
    fn sample(&self, x: f32, y: f32) -> Sample {
        let direction = (self.lens * Vec3A::new(x, y, 1.0)).normalize();
        let (mut sample, mut from) = (Sample { clear: 1.0, piece: -1, ..Sample::default() }, 0.0);
        for _ in 0..MOST_LAYERS {
            let Some(hit) = self.scene.nearest(Ray::new(self.origin, direction, from, f32::INFINITY)) else {
                break;
            };
            let mut surface = hit.surface(direction, self.pixel);
            if let Some(color) = self.paint.color(&hit) {
                surface = Surface { color, metal: 0.0, roughness: 0.8, emission: Vec3A::ZERO, ..surface };
            }
            let matte = [Vec3A::ZERO, Vec3A::ZERO, Vec3A::splat(f32::from(hit.placed.instance.is_attached))];
            let [ambient, direct, fixed] =
                if self.settings.matte { matte } else { self.lit(&surface, direction) }
                    .map(|light| Vec3::from(light * sample.clear * surface.opacity));
            sample.clear *= 1.0 - surface.opacity;
            if surface.opacity > 0.0 && sample.piece < 0 {
                sample.piece =
                    hit.placed.skin.pieces.as_ref().map_or(-1, |pieces| pieces[hit.triangle.face as usize]);
            }
            if surface.opacity == 1.0 {
                let lift = surface.flat_normal * (surface.bulge.min(0.01) + 1e-4 + 4e-6 * hit.distance);
                let [position, normal, flat_normal] =
                    [self.origin + direction * hit.distance + lift, surface.normal, surface.flat_normal]
                        .map(Vec3::from);
                let (footprint, fixed) = (self.pixel * hit.distance, sample.fixed + fixed);
                return Sample {
                    seen: Seen::Object,
                    position,
                    normal,
                    flat_normal,
                    footprint,
                    ambient,
                    direct,
                    fixed,
                    ..sample
                };
            }
            (sample.fixed, from) = (sample.fixed + ambient + direct + fixed, hit.distance * (1.0 + 1e-5));
        }
        let distance = (self.scene.ground - self.origin.y) / direction.y;
        if self.settings.ground && direction.y < 0.0 && (0.0..1e4).contains(&distance) {
            let position = (self.origin + direction * distance).with_y(self.scene.ground + 1e-4).into();
            return Sample { seen: Seen::Ground, position, normal: Vec3::Y, flat_normal: Vec3::Y, ..sample };
        }
        sample
    }

    /// The light that a surface sends back along `direction`: from the sky, from the key light, and of its own.
    fn lit(&self, surface: &Surface, direction: Vec3A) -> [Vec3A; 3] {
        let Surface { normal, color, metal, roughness, emission, .. } = *surface;
        let sky = BOUNCE + (SKY - BOUNCE) * (0.5 + 0.5 * normal.y) + 0.1 * normal.dot(-direction).max(0.0);
        // A highlight whose width follows the roughness, by Schlick's stand-in for a power.
        let (sharpness, facing) = (
            2.0 / (roughness * roughness).max(0.06).powi(2),
            normal.dot((self.light - direction).normalize_or_zero()).max(0.0),
        );
        let peak = facing / (sharpness - sharpness * facing + facing);
        let highlight =
            (Vec3A::splat(0.04).lerp(color, metal) * peak * peak * (sharpness / 8.0)).min(Vec3A::splat(0.8));
        [
            color * sky,
            (color * (1.0 - 0.3 * metal) + highlight) * KEY * normal.dot(self.light).max(0.0),
            emission,
        ]
    }

    /// The shares of this pixel's own rays that reach the light and the sky.
    fn openness(&self, sample: &Sample, x: usize, y: usize) -> Vec2 {
        const ORDER: [usize; 16] = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5];
        if sample.seen == Seen::Nothing || self.settings.matte {
            return Vec2::ONE;
        }
        let [origin, normal, flat_normal] =
            [sample.position, sample.normal, sample.flat_normal].map(Vec3A::from);
        let (by_light, by_normal) = (self.light.any_orthonormal_pair(), normal.any_orthonormal_pair());
        let mut open = Vec2::ZERO;
        for (at, point) in self.disc.iter().enumerate().skip(ORDER[y % 4 * 4 + x % 4]).step_by(16) {
            let to_light = self.light + (by_light.0 * point.x + by_light.1 * point.y) * SOFTNESS;
            open.x += f32::from(
                normal.dot(self.light) > 0.0 && self.scene.is_clear(Ray::new_inf(origin, to_light)),
            );

            let to_sky = by_normal.0 * point.x
                + by_normal.1 * point.y
                + normal * (1.0 - point.length_squared()).sqrt();
            let to_sky = to_sky - flat_normal * 2.0 * to_sky.dot(flat_normal).min(0.0);
            // Rays of all lengths make the occlusion fade with distance.
            let reach = OCCLUSION * (0.1 + 0.9 * (at as f32 * 0.754_877_7).fract());
            let meets_ground = self.settings.ground
                && origin.y > self.scene.ground
                && origin.y + to_sky.y * reach < self.scene.ground;
            open.y += f32::from(self.scene.is_clear(Ray::new(origin, to_sky, 0.0, reach)))
                * if meets_ground { 0.5 } else { 1.0 };
        }
        open / (self.disc.len() / 16) as f32
    }

    /// The mean openness of the block around a pixel, on the surface of `sample`.
    fn gather(&self, sample: &Sample, x: usize, y: usize, samples: &[Sample], open: &[Vec2]) -> Vec2 {
        let own = open[self.at(x, y)];
        if sample.seen == Seen::Nothing || self.around(x, y, 2).all(|(at, _)| open[at] == own) {
            return own;
        }
        let alike = self.around(x, y, 2).filter(|(at, _)| sample.is_on_surface_of(&samples[*at]));
        let sum: Vec3 = alike.map(|(at, weight)| open[at].extend(1.0) * weight).sum();
        if sum.z > 0.0 { sum.truncate() / sum.z } else { own }
    }
}
