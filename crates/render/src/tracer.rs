//! Traces the rays of one frame: from the camera, to the key light, and to the sky.
//!
//! The lighting is fixed: one soft key light that follows the camera, and a sky with ambient occlusion. Surfaces have
//! Lambert's diffuse term and a Blinn–Phong highlight. Light does not bounce.

use std::f32::consts::PI;

use glam::{DVec3, Mat3A, Vec2, Vec3, Vec3A};
use obvhs::ray::Ray;

use crate::camera::Camera;
use crate::false_color::FalseColor;
use crate::hit::{Hit, Surface};
use crate::sample::{Radiance, Sample, Target, Visibility};
use crate::scene::Scene;
use crate::settings::Settings;
use crate::vector::to_f32;

/// The light on a white face that faces the key light, the sky above, or the ground below.
const KEY_LIGHT: f32 = 0.7;
const SKY_LIGHT: f32 = 0.55;
const GROUND_LIGHT: f32 = 0.33;
/// More ambient light for a face that faces the camera.
const FILL_LIGHT: f32 = 0.1;
/// In radians. It sets how soft shadows are.
const KEY_LIGHT_RADIUS: f32 = 0.16;
/// How far ambient occlusion reaches, in scene space.
const OCCLUSION_DISTANCE: f32 = 0.2;
/// How far above a surface its shadow rays start, at the least.
const SHADOW_BIAS: f32 = 1e-4;
/// A ray ends after so many translucent surfaces.
const MOST_LAYERS: usize = 8;

/// The pixels of each 4 × 4 block share out the directions of shadow rays in the order of a Bayer matrix.
const BAYER: [[usize; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
const BLOCK_PIXELS: usize = 16;

/// The size and the quality of a picture.
#[derive(Clone, Copy)]
pub(crate) struct Resolution {
    pub width: u32,
    pub height: u32,
    /// How many rays each pixel sends to the key light, and how many to the sky.
    pub shadow_rays: usize,
}

impl Resolution {
    pub fn aspect(self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }
}

pub(crate) struct Tracer<'a> {
    scene: &'a Scene<'a>,
    false_color: &'a FalseColor,
    pub settings: &'a Settings,
    pub resolution: Resolution,
    /// The camera's position, in scene space.
    origin: Vec3A,
    /// Takes a pixel's column, its row and 1 to its direction.
    pixel_to_direction: Mat3A,
    /// At a distance of 1.
    pixel_width: f32,
    to_key_light: Vec3A,
    /// A point of the unit disc for each shadow ray of a block of pixels.
    disc: Vec<Vec2>,
}

/// Vogel's spiral: `count` points, each a golden angle on from the last, that cover the unit disc evenly.
fn vogel_disc(count: usize) -> Vec<Vec2> {
    let point = |index: usize| {
        let angle = index as f32 * PI * (3.0 - 5f32.sqrt());
        let radius = ((index as f32 + 0.5) / count as f32).sqrt();
        Vec2::from_angle(angle) * radius
    };
    (0..count).map(point).collect()
}

impl<'a> Tracer<'a> {
    pub fn new(
        scene: &'a Scene,
        false_color: &'a FalseColor,
        camera: &Camera,
        resolution: Resolution,
        settings: &'a Settings,
    ) -> Self {
        const FARTHEST_CAMERA: f32 = 1e6;

        let axes = camera.axes();
        let right = axes.x_axis;
        let up = axes.y_axis;
        let half_extent = camera.half_extent(resolution.aspect());
        let pixel_width = 2.0 * half_extent.y / f64::from(resolution.height);
        let top_left = axes * DVec3::new(-half_extent.x, half_extent.y, -1.0);
        // The key light is above the camera, behind it and to its left.
        let behind = right.cross(DVec3::Y);
        let to_key_light = (-0.75 * right + DVec3::Y * 1.15 + 0.55 * behind).normalize();
        Self {
            scene,
            false_color,
            settings,
            resolution,
            origin: to_f32(scene.from_world.transform_point3(camera.position))
                .clamp_length_max(FARTHEST_CAMERA),
            pixel_to_direction: Mat3A::from_cols(
                to_f32(right * pixel_width),
                to_f32(up * -pixel_width),
                to_f32(top_left),
            ),
            pixel_width: pixel_width as f32,
            to_key_light: to_f32(to_key_light),
            disc: vogel_disc(BLOCK_PIXELS * resolution.shadow_rays),
        }
    }

    /// Follows the camera's ray at a position in pixels, through what is translucent, to what is opaque.
    pub fn sample(&self, x: f32, y: f32) -> Sample {
        let direction = (self.pixel_to_direction * Vec3A::new(x, y, 1.0)).normalize();
        let mut sample = Sample { transmittance: 1.0, piece: -1, ..Sample::default() };
        let mut start = 0.0;
        for _ in 0..MOST_LAYERS {
            let ray = Ray::new(self.origin, direction, start, f32::INFINITY);
            let Some(hit) = self.scene.nearest_hit(ray) else { break };
            let surface = self.surface(&hit, direction);
            let radiance = self.radiance(&hit, &surface, direction);
            let weighted = |light: Vec3| light * sample.transmittance * surface.opacity;
            let ambient = weighted(radiance.ambient);
            let direct = weighted(radiance.direct);
            let unshadowed = weighted(radiance.unshadowed);

            sample.transmittance *= 1.0 - surface.opacity;
            if surface.opacity > 0.0 && sample.piece < 0 {
                sample.piece = hit.piece();
            }
            if surface.opacity == 1.0 {
                // The error of the hit's position grows with its distance.
                let height = surface.smooth_height.min(0.01) + SHADOW_BIAS + 4e-6 * hit.distance;
                return Sample {
                    target: Target::Object,
                    position: (self.origin + direction * hit.distance + surface.flat_normal * height).into(),
                    normal: surface.normal.into(),
                    flat_normal: surface.flat_normal.into(),
                    footprint: self.pixel_width * hit.distance,
                    radiance: Radiance {
                        ambient,
                        direct,
                        unshadowed: sample.radiance.unshadowed + unshadowed,
                    },
                    ..sample
                };
            }
            sample.radiance.unshadowed = sample.radiance.unshadowed + ambient + direct + unshadowed;
            start = hit.distance * (1.0 + 1e-5);
        }
        match self.ground_position(direction) {
            Some(position) => {
                Sample { target: Target::Ground, position, normal: Vec3::Y, flat_normal: Vec3::Y, ..sample }
            }
            None => sample,
        }
    }

    /// Where shadow rays start, if the camera's ray along `direction` meets the ground.
    fn ground_position(&self, direction: Vec3A) -> Option<Vec3> {
        const HORIZON: f32 = 1e4;

        let height = self.scene.ground_height;
        let distance = (height - self.origin.y) / direction.y;
        let meets_ground = self.settings.ground && direction.y < 0.0 && (0.0..HORIZON).contains(&distance);
        meets_ground.then(|| (self.origin + direction * distance).with_y(height + SHADOW_BIAS).into())
    }

    /// The surface at `hit`, which is dull if it shows a false colour.
    fn surface(&self, hit: &Hit, direction: Vec3A) -> Surface {
        let surface = hit.surface(direction, self.pixel_width);
        match self.false_color.color(hit.shape.instance, hit.false_color_value()) {
            Some(color) => Surface { color, metal: 0.0, roughness: 0.8, emission: Vec3A::ZERO, ..surface },
            None => surface,
        }
    }

    /// The light that a surface sends back along `direction`.
    fn radiance(&self, hit: &Hit, surface: &Surface, direction: Vec3A) -> Radiance {
        if self.settings.matte {
            let level = f32::from(hit.shape.instance.is_attached);
            return Radiance { unshadowed: Vec3::splat(level), ..Radiance::default() };
        }
        let Surface { normal, color, metal, emission, .. } = *surface;
        let sky_share = 0.5 + 0.5 * normal.y;
        let ambient = GROUND_LIGHT
            + (SKY_LIGHT - GROUND_LIGHT) * sky_share
            + FILL_LIGHT * normal.dot(-direction).max(0.0);
        // Metal keeps most of its diffuse colour, because there are no surroundings for it to mirror.
        let reflectance = color * (1.0 - 0.3 * metal) + self.highlight(surface, direction);
        let direct = reflectance * KEY_LIGHT * normal.dot(self.to_key_light).max(0.0);
        Radiance { ambient: (color * ambient).into(), direct: direct.into(), unshadowed: emission.into() }
    }

    /// The Blinn–Phong highlight, with Schlick's rational approximation in place of the power.
    fn highlight(&self, surface: &Surface, direction: Vec3A) -> Vec3A {
        const DIELECTRIC_REFLECTANCE: Vec3A = Vec3A::splat(0.04);
        const BRIGHTEST: Vec3A = Vec3A::splat(0.8);

        let exponent = 2.0 / (surface.roughness * surface.roughness).max(0.06).powi(2);
        let halfway = (self.to_key_light - direction).normalize_or_zero();
        let cosine = surface.normal.dot(halfway).max(0.0);
        let power = cosine / (exponent - exponent * cosine + cosine);
        let specular = DIELECTRIC_REFLECTANCE.lerp(surface.color, surface.metal);
        (specular * power * power * (exponent / 8.0)).min(BRIGHTEST)
    }

    /// The shares of the rays of the pixel at `x`, `y` that reach the key light and the sky from `sample`.
    pub fn visibility(&self, sample: &Sample, x: usize, y: usize) -> Visibility {
        if sample.target == Target::Nothing || self.settings.matte {
            return Visibility::FULL;
        }
        let origin = Vec3A::from(sample.position);
        let normal = Vec3A::from(sample.normal);
        let flat_normal = Vec3A::from(sample.flat_normal);
        let faces_key_light = normal.dot(self.to_key_light) > 0.0;
        let (light_u, light_v) = self.to_key_light.any_orthonormal_pair();
        let (tangent, bitangent) = normal.any_orthonormal_pair();

        let mut sum = Visibility::default();
        for (index, point) in self.disc.iter().enumerate().skip(BAYER[y % 4][x % 4]).step_by(BLOCK_PIXELS) {
            let to_light = self.to_key_light + (light_u * point.x + light_v * point.y) * KEY_LIGHT_RADIUS;
            if faces_key_light && self.scene.is_unoccluded(Ray::new_inf(origin, to_light)) {
                sum.key_light += 1.0;
            }
            // Malley's method: the disc, lifted to the hemisphere, gives cosine-weighted directions.
            let to_sky =
                tangent * point.x + bitangent * point.y + normal * (1.0 - point.length_squared()).sqrt();
            // A direction that goes into the flat triangle is mirrored out of it.
            let to_sky = to_sky - flat_normal * 2.0 * to_sky.dot(flat_normal).min(0.0);
            sum.sky += self.sky_visibility(origin, to_sky, index);
        }
        let ray_count = self.resolution.shadow_rays as f32;
        Visibility { key_light: sum.key_light / ray_count, sky: sum.sky / ray_count }
    }

    /// How much ambient light comes along the occlusion ray with this `index` in the disc.
    #[inline]
    fn sky_visibility(&self, origin: Vec3A, direction: Vec3A, index: usize) -> f32 {
        /// One over the plastic number. The fractions of its multiples are spread evenly, and unlike the disc's angles.
        const LOW_DISCREPANCY_STEP: f32 = 0.754_877_7;

        // Rays of all lengths make the occlusion fade with distance.
        let length = OCCLUSION_DISTANCE * (0.1 + 0.9 * (index as f32 * LOW_DISCREPANCY_STEP).fract());
        if !self.scene.is_unoccluded(Ray::new(origin, direction, 0.0, length)) {
            return 0.0;
        }
        let ground = self.scene.ground_height;
        let meets_ground =
            self.settings.ground && origin.y > ground && origin.y + direction.y * length < ground;
        if meets_ground { 0.5 } else { 1.0 }
    }
}
