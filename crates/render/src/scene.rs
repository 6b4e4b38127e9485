//! What rays meet: a tree for each shape, built once, and a small tree over their instances for each frame.
//!
//! Rays live in a space in which the action lies around the origin at size 1, so 32 bits are enough.

use std::collections::HashMap;
use std::sync::Arc;

use flinders_geom::each_triangle;
use flinders_job::Context;
use flinders_mesh::{Instance, Shape};
use flinders_value::Random;
use glam::{Affine3A, DAffine3, DVec3, Vec2, Vec3A};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::ray::{Ray, RayHit};
use rayon::prelude::*;

use crate::framing::Action;
use crate::paint::Paint;
use crate::surface::Skin;
use crate::texture::Textures;

/// A tree, and the items in the order of its leaves.
fn tree<T: Clone>(items: &[T], bounds: impl Fn(&T) -> Aabb, quality: BvhBuildParams) -> (Bvh2, Vec<T>) {
    let padded = |(at, item): (usize, &T)| {
        // The margin covers rounding. It varies because equal boxes would make the tree a list.
        let (own, margin) = (bounds(item), 1e-6 * (1.0 + Random::new(at as u64).unit() as f32));
        Aabb::new(own.min - margin, own.max + margin)
    };
    let tree = build_bvh2(
        &items.iter().enumerate().map(padded).collect::<Vec<_>>(),
        quality,
        &mut Default::default(),
    );
    let ordered = tree.primitive_indices.iter().map(|&at| items[at as usize].clone()).collect();
    (tree, ordered)
}

#[derive(Clone)]
pub(crate) struct Triangle {
    pub first: Vec3A,
    /// From the first corner to the other two.
    pub sides: [Vec3A; 2],
    pub face: u32,
    pub corners: [u32; 3],
}

impl Triangle {
    /// The distance along `ray` and the weights of the second and third corners (Möller and Trumbore).
    #[inline]
    fn meet(&self, ray: &Ray) -> Option<(f32, Vec2)> {
        /// So that no ray slips between two triangles.
        const HAIR: f32 = 1e-5;
        let (across, to_origin) = (ray.direction.cross(self.sides[1]), ray.origin - self.first);
        let (scale, other) = (1.0 / self.sides[0].dot(across), to_origin.cross(self.sides[0]));
        let (u, v, distance) = (
            to_origin.dot(across) * scale,
            ray.direction.dot(other) * scale,
            self.sides[1].dot(other) * scale,
        );
        ((u >= -HAIR) & (v >= -HAIR) & (u + v <= 1.0 + HAIR) & (distance > ray.tmin) & (distance < ray.tmax))
            .then_some((distance, Vec2::new(u, v)))
    }
}

/// A shape's triangles, around its pivot and at size 1.
struct Model {
    tree: Bvh2,
    triangles: Vec<Triangle>,
    size: f64,
    /// Keeps the set alive, whose address is this model's key.
    shape: Shape,
}

impl Model {
    fn new(shape: &Shape) -> Self {
        let (mesh, mut triangles) = (&shape.set.mesh, Vec::new());
        let reach = shape
            .faces()
            .flat_map(|face| mesh.face_positions(face))
            .map(|at| (at - shape.pivot()).abs().max_element());
        let size = reach.fold(1e-30, f64::max);
        for face in shape.faces() {
            each_triangle(mesh, face, |corners| {
                let [a, b, c] = corners.map(|corner| {
                    Vec3A::from(((mesh.corner_position(corner) - shape.pivot()) / size).as_vec3())
                });
                triangles.push(Triangle {
                    first: a,
                    sides: [b - a, c - a],
                    face: face as u32,
                    corners: corners.map(|at| at as u32),
                });
            });
        }
        let bounds = |one: &Triangle| {
            Aabb::from_points(&[one.first, one.first + one.sides[0], one.first + one.sides[1]])
        };
        let (tree, triangles) = tree(&triangles, bounds, BvhBuildParams::fast_build());
        Self { tree, triangles, size, shape: shape.clone() }
    }
}

/// A model where it stands.
#[derive(Clone)]
pub(crate) struct Placed<'a> {
    pub instance: &'a Instance,
    pub skin: &'a Skin,
    pub to_world: Affine3A,
    pub to_model: Affine3A,
    model: &'a Model,
}

#[derive(Clone, Copy)]
pub(crate) struct Hit<'a> {
    pub placed: &'a Placed<'a>,
    pub triangle: &'a Triangle,
    pub distance: f32,
    pub weights: Vec2,
}

pub(crate) struct Scene<'a> {
    tree: Bvh2,
    placed: Vec<Placed<'a>>,
    /// From metres to the space of rays.
    pub inward: DAffine3,
    pub ground: f32,
}

/// The models, skins and textures that frames share.
pub(crate) struct Stock {
    inward: DAffine3,
    ground: f32,
    models: HashMap<(usize, usize), Model>,
    skins: HashMap<usize, Skin>,
    textures: Textures,
}

fn key(shape: &Shape) -> (usize, usize) {
    (Arc::as_ptr(&shape.set) as usize, shape.index)
}

impl Stock {
    pub fn new(action: &Action) -> Self {
        let inward = DAffine3::from_scale(DVec3::splat(1.0 / action.size()))
            * DAffine3::from_translation(-action.bounds.centre());
        let ground =
            if action.is_empty() { 0.0 } else { inward.transform_point3(DVec3::Y * action.ground).y as f32 };
        Self { inward, ground, models: HashMap::new(), skins: HashMap::new(), textures: Textures::default() }
    }

    /// Builds what is new in this frame, and lets go of what it no longer shows.
    pub fn scene<'a>(
        &'a mut self,
        instances: &'a [Instance],
        paint: &mut Paint,
        context: &Context,
    ) -> Scene<'a> {
        let shapes: HashMap<_, _> =
            instances.iter().map(|instance| (key(&instance.shape), &instance.shape)).collect();
        self.models.retain(|key, _| shapes.contains_key(key));
        self.skins.retain(|_, skin| Arc::strong_count(&skin.set) > 1);
        let missing: Vec<&Shape> =
            shapes.into_values().filter(|shape| !self.models.contains_key(&key(shape))).collect();
        self.models.extend(
            missing
                .into_par_iter()
                .map(Model::new)
                .collect::<Vec<_>>()
                .into_iter()
                .map(|model| (key(&model.shape), model)),
        );
        for Instance { shape, .. } in instances {
            self.skins
                .entry(key(shape).0)
                .or_insert_with(|| Skin::new(&shape.set, paint, &mut self.textures, context));
        }
        let place = |instance: &'a Instance| {
            let (shape, model) = (&instance.shape, &self.models[&key(&instance.shape)]);
            let matrix = self.inward
                * instance.matrix
                * DAffine3::from_translation(shape.pivot())
                * DAffine3::from_scale(DVec3::splat(model.size));
            let [to_world, to_model] = [matrix, matrix.inverse()]
                .map(|matrix| Affine3A::from_cols_array(&matrix.to_cols_array().map(|v| v as f32)));
            // One that is flattened, or a million pictures away, cannot be seen.
            let is_visible =
                to_model.is_finite() && to_world.to_cols_array().iter().all(|value| value.abs() < 1e6);
            is_visible.then(|| Placed {
                instance,
                skin: &self.skins[&key(shape).0],
                to_world,
                to_model,
                model,
            })
        };
        let bounds = |placed: &Placed| {
            let (own, matrix) = (placed.model.tree.nodes[0].aabb(), placed.to_world.matrix3);
            let (centre, half) =
                (placed.to_world.transform_point3a(own.center()), matrix.abs() * own.diagonal() / 2.0);
            Aabb::new(centre - half, centre + half)
        };
        let quality = BvhBuildParams { max_prims_per_leaf: 1, ..BvhBuildParams::fast_build() };
        let (tree, placed) = tree(&instances.iter().filter_map(place).collect::<Vec<_>>(), bounds, quality);
        Scene { tree, placed, inward: self.inward, ground: self.ground }
    }
}

impl Placed<'_> {
    #[inline]
    fn in_model(&self, ray: &Ray) -> Ray {
        Ray::new(
            self.to_model.transform_point3a(ray.origin),
            self.to_model.transform_vector3a(ray.direction),
            ray.tmin,
            ray.tmax,
        )
    }
}

impl<'a> Scene<'a> {
    pub fn nearest(&'a self, ray: Ray) -> Option<Hit<'a>> {
        let mut nearest = None;
        self.tree.ray_traverse(ray, &mut RayHit::none(), |ray, leaf| {
            let (placed, mut found) = (&self.placed[leaf], RayHit::none());
            let is_hit = placed.model.tree.ray_traverse(placed.in_model(ray), &mut found, |ray, leaf| {
                let triangle = &placed.model.triangles[leaf];
                triangle.meet(ray).map_or(f32::INFINITY, |(distance, weights)| {
                    nearest = Some(Hit { placed, triangle, distance, weights });
                    distance
                })
            });
            if is_hit { found.t } else { f32::INFINITY }
        });
        nearest
    }

    /// Whether nothing lies on the ray that is more there than not.
    pub fn is_clear(&'a self, ray: Ray) -> bool {
        self.tree.ray_traverse_miss(ray, |ray, leaf| {
            let placed = &self.placed[leaf];
            let is_clear = placed.model.tree.ray_traverse_miss(placed.in_model(ray), |ray, leaf| {
                let triangle = &placed.model.triangles[leaf];
                let hit =
                    triangle.meet(ray).map(|(distance, weights)| Hit { placed, triangle, distance, weights });
                hit.filter(|hit| placed.skin.is_opaque || hit.opacity() >= 0.5)
                    .map_or(f32::INFINITY, |hit| hit.distance)
            });
            if is_clear { f32::INFINITY } else { 0.0 }
        })
    }
}
