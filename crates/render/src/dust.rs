//! Draws dust over a traced picture, as soft puffs.
//!
//! Each puff is a mottled disc that faces the camera. It thins where a surface cuts into its ball (soft particles), and
//! is lit by how much dust lies between it and the key light. The puffs of a pixel are composited from the front.

use std::sync::LazyLock;

use flinders_geom::noise::clouds;
use flinders_value::Random;
use glam::{DVec2, Vec2, Vec3A, Vec4};
use obvhs::ray::Ray;
use rayon::prelude::*;

use crate::sample::{Sample, Target};
use crate::subject::Cloudlet;
use crate::tracer::Tracer;
use crate::vector::to_f32;

/// The picture is divided into squares of this many pixels a side, each with a list of its puffs.
const TILE: usize = 16;
const NOISE_SIDE: usize = 128;
/// The share of the noise's side that one puff covers.
const NOISE_WINDOW: f32 = 0.4;

/// From 0 to 1, row by row.
static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let value = |index: usize| {
        let place =
            DVec2::new((index % NOISE_SIDE) as f64, (index / NOISE_SIDE) as f64) * 7.0 / NOISE_SIDE as f64;
        clouds(Random::new(0), place.extend(0.0)) as f32
    };
    (0..NOISE_SIDE * NOISE_SIDE).map(value).collect()
});

/// The noise at `place`, from 0 to 1 each way, interpolated bilinearly.
fn noise_at(place: Vec2) -> f32 {
    let texel = place.clamp(Vec2::ZERO, Vec2::ONE) * (NOISE_SIDE - 2) as f32;
    let index = texel.y as usize * NOISE_SIDE + texel.x as usize;
    let within = texel.fract();
    let row = |first: usize| NOISE[first] + (NOISE[first + 1] - NOISE[first]) * within.x;
    row(index) + (row(index + NOISE_SIDE) - row(index)) * within.y
}

/// A puff in scene space.
struct Ball {
    centre: Vec3A,
    radius: f32,
    opacity: f32,
}

/// A puff as the camera sees it.
struct Disc {
    /// In pixels.
    centre: Vec2,
    radius: f32,
    /// From the camera to the front of its ball, and through that.
    near: f32,
    depth: f32,
    opacity: f32,
    /// Its light on the side that is turned away from the key light, and what the other side has more.
    shaded: Vec3A,
    lit: Vec3A,
    /// The middle of its window on the noise.
    noise_centre: Vec2,
}

pub(crate) struct Dust {
    /// From the nearest to the furthest.
    discs: Vec<Disc>,
    /// For each tile, row by row, the indices of the discs that reach it.
    tiles: Vec<Vec<u32>>,
    columns: usize,
    camera: Vec3A,
}

/// The share of the light along `direction` that gets through `balls` to `point`.
fn transmittance(balls: &[Ball], point: Vec3A, direction: Vec3A) -> f32 {
    let mut share = 1.0;
    for ball in balls {
        let offset = ball.centre - point;
        let along = offset.dot(direction);
        let off_axis = (offset.length_squared() - along * along) / (ball.radius * ball.radius);
        if along > 0.0 && off_axis < 1.0 {
            share *= 1.0 - 0.5 * ball.opacity * (1.0 - off_axis) * (1.0 - off_axis);
        }
    }
    share
}

impl Dust {
    pub fn new(cloudlets: &[Cloudlet], tracer: &Tracer) -> Self {
        let from_world = tracer.scene.from_world;
        let ball_of = |cloudlet: &Cloudlet| Ball {
            centre: to_f32(from_world.transform_point3(cloudlet.centre)),
            radius: (cloudlet.radius * from_world.matrix3.x_axis.x) as f32,
            opacity: cloudlet.opacity,
        };
        let balls: Vec<Ball> = cloudlets.iter().map(ball_of).collect();
        let to_pixel = tracer.pixel_to_direction.inverse();
        let disc_of = |(cloudlet, ball): (&Cloudlet, &Ball)| {
            let projected = to_pixel * (ball.centre - tracer.origin);
            if projected.z <= ball.radius {
                return None;
            }
            // Four rays find how much of it is in the shadow of solid things.
            let corners = [[1.0, 1.0, 1.0], [-1.0, -1.0, 1.0], [-1.0, 1.0, -1.0], [1.0, -1.0, -1.0]]
                .map(Vec3A::from_array);
            let sees_light = |corner: &&Vec3A| {
                tracer.scene.is_unoccluded(
                    Ray::new_inf(ball.centre + **corner * 0.4 * ball.radius, tracer.to_key_light),
                    false,
                )
            };
            let unshadowed = corners.iter().filter(sees_light).count() as f32 / 4.0;
            let key_light =
                (0.4 + 0.6 * unshadowed) * transmittance(&balls, ball.centre, tracer.to_key_light);
            let sky = transmittance(&balls, ball.centre, Vec3A::Y);
            let color = to_f32(cloudlet.color);
            let random = Random::new(cloudlet.id);
            Some(Disc {
                centre: projected.truncate() / projected.z,
                radius: ball.radius / (projected.z * tracer.pixel_width),
                near: ball.centre.distance(tracer.origin) - ball.radius,
                depth: 2.0 * ball.radius,
                opacity: ball.opacity,
                shaded: color * (0.42 + 0.25 * sky),
                lit: color * (0.12 + 0.55 * key_light),
                noise_centre: 0.5
                    + (1.0 - NOISE_WINDOW) / 2.0
                        * DVec2::new(random.with(0).signed(), random.with(1).signed()).as_vec2(),
            })
        };
        let mut discs: Vec<Disc> = cloudlets.par_iter().zip(&balls).filter_map(disc_of).collect();
        discs.sort_by(|a, b| a.near.total_cmp(&b.near));

        let [columns, rows] =
            [tracer.resolution.width, tracer.resolution.height].map(|side| (side as usize).div_ceil(TILE));
        let mut tiles = vec![Vec::new(); columns * rows];
        for (disc, index) in discs.iter().zip(0..) {
            let first = ((disc.centre - disc.radius) / TILE as f32).as_usizevec2();
            let end = ((disc.centre + disc.radius) / TILE as f32).ceil().as_usizevec2();
            for row in first.y..end.y.min(rows) {
                for column in first.x..end.x.min(columns) {
                    tiles[row * columns + column].push(index);
                }
            }
        }
        Self { discs, tiles, columns, camera: tracer.origin }
    }

    /// The premultiplied colour `behind`, of the pixel at `x`, `y` whose ray ended at `sample`, with the dust over it.
    #[inline]
    pub fn over(&self, behind: Vec4, sample: &Sample, x: usize, y: usize) -> Vec4 {
        /// The key light is above and to the left.
        const TO_LIGHT: Vec2 = Vec2::new(-0.5, -0.8);
        let in_tile = &self.tiles[y / TILE * self.columns + x / TILE];
        if in_tile.is_empty() {
            return behind;
        }
        let distance = if sample.target == Target::Nothing {
            f32::INFINITY
        } else {
            self.camera.distance(sample.position.into())
        };
        let pixel = Vec2::new(x as f32, y as f32) + 0.5;
        let mut light = Vec3A::ZERO;
        let mut through = 1.0;
        for disc in in_tile.iter().map(|&index| &self.discs[index as usize]) {
            if disc.near > distance || through < 0.004 {
                break;
            }
            let place = (pixel - disc.centre) / disc.radius;
            let falloff = 1.0 - place.length_squared();
            if falloff <= 0.0 {
                continue;
            }
            // The noise eats into the rim more than into the middle.
            let mottle = noise_at(disc.noise_centre + place * NOISE_WINDOW / 2.0);
            let density = (falloff * (falloff + 2.2 * (mottle - 0.5))).clamp(0.0, 1.0);
            let opacity = disc.opacity * density * ((distance - disc.near) / disc.depth).min(1.0);
            let facing = (0.5 + 0.6 * place.dot(TO_LIGHT) + (mottle - 0.5)).clamp(0.0, 1.0);
            light += (disc.shaded + disc.lit * facing) * (opacity * through);
            through *= 1.0 - opacity;
        }
        light.extend(1.0 - through) + behind * through
    }
}
