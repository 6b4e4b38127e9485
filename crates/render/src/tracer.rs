//! Traces the rays of one frame: from the camera, to the key light, and to the sky.
//!
//! The lighting is fixed: one soft key light that follows the camera, and a sky with ambient occlusion. Surfaces have
//! Lambert's diffuse term and a Blinn–Phong highlight. Light does not bounce, but glass bends and mirrors the camera's rays.

use std::f32::consts::PI;

use flinders_mesh::Transmission;
use glam::{DVec3, Mat3A, Vec2, Vec3, Vec3A};
use obvhs::ray::Ray;

use crate::camera::Camera;
use crate::false_color::FalseColor;
use crate::glass::{Split, smoothstep, studio};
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
/// A ray ends when no more than this share of its light is left.
const FAINTEST: f32 = 1.0 / 512.0;
/// Or when it has been trapped in glass for so many reflections.
const MOST_REFLECTIONS: usize = 10;
/// Or at so many surfaces, which only rounding could bring about.
const MOST_SURFACES: usize = 4096;
/// One shadow ray in so many is stopped by glass.
const RAYS_PER_GLASS_SHADOW: usize = 3;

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
    pub scene: &'a Scene<'a>,
    false_color: &'a FalseColor,
    pub settings: &'a Settings,
    pub resolution: Resolution,
    /// The camera's position, in scene space.
    pub origin: Vec3A,
    /// Takes a pixel's column, its row and 1 to its direction.
    pub pixel_to_direction: Mat3A,
    /// At a distance of 1.
    pub pixel_width: f32,
    pub to_key_light: Vec3A,
    /// Its linear colour, or white if it is transparent.
    background: Vec3A,
    /// A point of the unit disc for each shadow ray of a block of pixels.
    disc: Vec<Vec2>,
}

/// A ray from the camera, on its way through the scene.
struct Path {
    ray: Ray,
    /// The share of the light further on that reaches the camera.
    throughput: Vec3A,
    /// The light that it has gathered from the surfaces that it has passed.
    light: Vec3A,
    /// From the camera to the ray's origin.
    length: f32,
    is_in_glass: bool,
    reflections: usize,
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
            background: settings.background.map_or(Vec3A::ONE, |color| to_f32(color.linear())),
            disc: vogel_disc(BLOCK_PIXELS * resolution.shadow_rays),
        }
    }

    /// Follows the camera's ray at a position in pixels, through what is translucent or glass, to what is opaque.
    pub fn sample(&self, x: f32, y: f32) -> Sample {
        let first_direction = (self.pixel_to_direction * Vec3A::new(x, y, 1.0)).normalize();
        let ray = Ray::new_inf(self.origin, first_direction);
        let mut path = Path {
            ray,
            throughput: Vec3A::ONE,
            light: Vec3A::ZERO,
            length: 0.0,
            is_in_glass: false,
            reflections: 0,
        };
        let mut piece = -1;
        for _ in 0..MOST_SURFACES {
            let Some(hit) = self.scene.nearest_hit(path.ray, path.is_in_glass) else { break };
            let distance = path.length + hit.distance;
            let surface = self.surface(&hit, path.ray.direction, distance);
            let radiance = self.radiance(&hit, &surface, path.ray.direction);
            if surface.opacity > 0.0 && piece < 0 {
                piece = hit.piece();
            }
            if let Some(transmission) = surface.transmission {
                self.pass_glass(&mut path, &hit, &surface, transmission, radiance.total());
            } else if surface.opacity < 1.0 {
                path.light += radiance.total() * path.throughput * surface.opacity;
                path.throughput *= 1.0 - surface.opacity;
                path.ray.tmin = hit.distance + 1e-5 * distance;
            } else {
                // The error of the hit's position grows with its distance.
                let height = surface.smooth_height.min(0.01) + SHADOW_BIAS + 4e-6 * distance;
                let weighted = |light: Vec3| light * Vec3::from(path.throughput);
                return Sample {
                    target: Target::Object,
                    position: (path.ray.origin
                        + path.ray.direction * hit.distance
                        + surface.flat_normal * height)
                        .into(),
                    normal: surface.smooth_normal.into(),
                    flat_normal: surface.flat_normal.into(),
                    footprint: self.pixel_width * distance,
                    radiance: Radiance {
                        ambient: weighted(radiance.ambient),
                        direct: weighted(radiance.direct),
                        unshadowed: Vec3::from(path.light) + weighted(radiance.unshadowed),
                    },
                    transmittance: 0.0,
                    piece,
                    has_met_glass: path.length > 0.0,
                };
            }
            if path.throughput.max_element() < FAINTEST || path.reflections > MOST_REFLECTIONS {
                break;
            }
        }
        Sample { piece, has_met_glass: path.length > 0.0, ..self.leave_scene(&path, first_direction) }
    }

    /// The end of a path that meets nothing more. Unless glass has turned it aside, it shows the background.
    fn leave_scene(&self, path: &Path, first_direction: Vec3A) -> Sample {
        let direction = path.ray.direction;
        let mut light = path.light;
        let mut transmittance = path.throughput.min_element();
        if path.length > 0.0 {
            let aside = smoothstep(0.05, 0.4, direction.distance(first_direction));
            let straight = path.throughput * (1.0 - aside);
            transmittance = straight.min_element();
            // Alpha is one number, so the tint of the glass is painted over the background.
            light += (straight - transmittance) * self.background
                + path.throughput * aside * self.studio(direction);
        }
        let radiance = Radiance { unshadowed: light.into(), ..Radiance::default() };
        let sample = Sample { transmittance, radiance, ..Sample::default() };
        match self.ground_position(&path.ray) {
            Some(position) => {
                Sample { target: Target::Ground, position, normal: Vec3::Y, flat_normal: Vec3::Y, ..sample }
            }
            None => sample,
        }
    }

    fn studio(&self, direction: Vec3A) -> Vec3A {
        studio(direction, self.to_key_light, self.background)
    }

    /// Takes `path` across a surface of glass, or back from it in total reflection. `scattered` is the light of the
    /// surface if it let nothing through.
    fn pass_glass(
        &self,
        path: &mut Path,
        hit: &Hit,
        surface: &Surface,
        glass: Transmission,
        scattered: Vec3A,
    ) {
        let direction = path.ray.direction;
        let position = path.ray.origin + direction * hit.distance;
        path.length += hit.distance.max(f32::MIN_POSITIVE);
        let rounding = 2e-6 * (1.0 + path.length);
        let is_leaving = path.is_in_glass && glass.is_solid;
        let ratio = if is_leaving { glass.ior as f32 } else { 1.0 / glass.ior as f32 };
        // A shading normal can send a ray to the wrong side of its triangle.
        let mut split = Split::new(direction, surface.normal, ratio);
        let side = |direction: Vec3A| direction.dot(surface.flat_normal);
        if side(split.refracted.map_or(split.reflected, |refracted| -refracted)) <= 0.0 {
            split = Split::new(direction, surface.flat_normal, ratio);
        }

        let share = glass.share as f32 * (1.0 - surface.metal);
        path.light += path.throughput * scattered * (1.0 - share);
        path.throughput *= share;
        let Some(refracted) = split.refracted else {
            path.throughput *= surface.color;
            path.reflections += 1;
            path.ray = Ray::new_inf(position, split.reflected);
            return;
        };
        if !is_leaving {
            let mirrored = Ray::new_inf(position + surface.flat_normal * SHADOW_BIAS, split.reflected);
            path.light += path.throughput * split.reflectance * self.mirrored_light(mirrored, path);
        } else {
            path.light += path.throughput * split.reflectance * self.studio(split.reflected);
        }
        path.throughput *= surface.color * (1.0 - split.reflectance);
        if glass.is_solid {
            path.is_in_glass = !is_leaving;
            // It starts a little early, so as to meet the other face of a closed crack.
            path.ray =
                Ray::new_inf(if is_leaving { position - refracted * rounding } else { position }, refracted);
        } else {
            path.ray = Ray::new(position, direction, 5.0 * rounding, f32::INFINITY);
        }
    }

    /// What glass mirrors along `ray`: an opaque surface, without its shadows, or else the studio. A faint reflection
    /// sends no ray.
    fn mirrored_light(&self, ray: Ray, path: &Path) -> Vec3A {
        if path.throughput.max_element() > 0.5
            && let Some(hit) = self.scene.nearest_hit(ray, false)
            && hit.transmission().is_none()
        {
            let surface = self.surface(&hit, ray.direction, path.length + hit.distance);
            return self
                .studio(ray.direction)
                .lerp(self.radiance(&hit, &surface, ray.direction).total(), surface.opacity);
        }
        self.studio(ray.direction)
    }

    /// Where shadow rays start, if `ray` meets the ground.
    fn ground_position(&self, &Ray { origin, direction, .. }: &Ray) -> Option<Vec3> {
        const HORIZON: f32 = 1e4;

        let height = self.scene.ground_height;
        let distance = (height - origin.y) / direction.y;
        let meets_ground = self.settings.ground && direction.y < 0.0 && (0.0..HORIZON).contains(&distance);
        meets_ground.then(|| (origin + direction * distance).with_y(height + SHADOW_BIAS).into())
    }

    /// The surface at `hit`, at a `distance` from the camera. It is dull if it shows a false colour.
    fn surface(&self, hit: &Hit, direction: Vec3A, distance: f32) -> Surface {
        let surface = hit.surface(direction, self.pixel_width * distance);
        match self.false_color.color(hit.shape.instance, hit.false_color_value()) {
            Some(color) => Surface {
                color,
                metal: 0.0,
                roughness: 0.8,
                emission: Vec3A::ZERO,
                transmission: None,
                ..surface
            },
            None if self.settings.matte => Surface { transmission: None, ..surface },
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
            if faces_key_light
                && self.scene.is_unoccluded(
                    Ray::new_inf(origin, to_light),
                    index.is_multiple_of(RAYS_PER_GLASS_SHADOW),
                )
            {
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
        if !self.scene.is_unoccluded(
            Ray::new(origin, direction, 0.0, length),
            index.is_multiple_of(RAYS_PER_GLASS_SHADOW),
        ) {
            return 0.0;
        }
        let ground = self.scene.ground_height;
        let meets_ground =
            self.settings.ground && origin.y > ground && origin.y + direction.y * length < ground;
        if meets_ground { 0.5 } else { 1.0 }
    }
}
