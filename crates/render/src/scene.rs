//! What rays meet in one frame: a two-level bounding volume hierarchy.
//!
//! Each shape has a tree of its triangles, which is built once. A frame builds only a small tree over its instances.
//! Rays are in scene space, where what the camera frames lies around the origin at size 1, so 32 bits are enough.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::Shape;
use glam::{Affine3A, DAffine3, DVec3};
use obvhs::BvhBuildParams;
use obvhs::ray::{Ray, RayHit};
use rayon::prelude::*;

use crate::appearance::Appearance;
use crate::bvh::{Bvh, ShapeBvh};
use crate::false_color::FalseColor;
use crate::framing::Framing;
use crate::hit::{Hit, PlacedShape};
use crate::subject::Instance;
use crate::texture::TextureCache;

/// The distance by which a leaf tells a traversal that the ray misses it.
const MISS: f32 = f32::INFINITY;

pub(crate) struct Scene<'a> {
    shapes: Bvh<PlacedShape<'a>>,
    /// From the world, in metres, to scene space.
    pub from_world: DAffine3,
    pub ground_height: f32,
}

impl<'a> Scene<'a> {
    /// Of solid glass, a ray that `is_in_glass` meets only the backs of faces, and any other only their fronts. So it
    /// meets both faces of a closed crack, and each once.
    pub fn nearest_hit(&'a self, ray: Ray, is_in_glass: bool) -> Option<Hit<'a>> {
        // A traversal shortens the ray at each hit, so the last hit is the nearest.
        let mut nearest = None;
        self.shapes.tree.ray_traverse(ray, &mut RayHit::none(), |ray, leaf| {
            let shape = &self.shapes.items[leaf];
            let mut found = RayHit::none();
            let is_hit = shape.triangles.tree.ray_traverse(shape.local_ray(ray), &mut found, |ray, leaf| {
                let triangle = &shape.triangles.items[leaf];
                let Some(intersection) = triangle.intersect(ray) else { return MISS };
                let hit = Hit::new(shape, triangle, intersection);
                let is_solid_glass =
                    !shape.appearance.is_opaque && hit.transmission().is_some_and(|glass| glass.is_solid);
                if is_solid_glass && triangle.faces(ray.direction) == is_in_glass {
                    return MISS;
                }
                nearest = Some(hit);
                intersection.distance
            });
            if is_hit { found.t } else { MISS }
        });
        nearest
    }

    /// Whether no surface that is at least half opaque lies on the ray. Glass counts only if `glass_occludes`.
    pub fn is_unoccluded(&'a self, ray: Ray, glass_occludes: bool) -> bool {
        self.shapes.tree.ray_traverse_miss(ray, |ray, leaf| {
            let shape = &self.shapes.items[leaf];
            let misses = shape.triangles.tree.ray_traverse_miss(shape.local_ray(ray), |ray, leaf| {
                let triangle = &shape.triangles.items[leaf];
                let Some(intersection) = triangle.intersect(ray) else { return MISS };
                let hit = Hit::new(shape, triangle, intersection);
                let is_clear =
                    || !glass_occludes && hit.transmission().is_some_and(|glass| glass.share > 0.5);
                let occludes = shape.appearance.is_opaque || (hit.opacity() >= 0.5 && !is_clear());
                if occludes { intersection.distance } else { MISS }
            });
            if misses { MISS } else { 0.0 }
        })
    }
}

/// The address of a set of shapes. Whatever is kept under one also keeps the set alive, so no other set can get it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SetId(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ShapeId {
    set: SetId,
    index: usize,
}

impl ShapeId {
    fn of(shape: &Shape) -> Self {
        Self { set: SetId(Arc::as_ptr(&shape.set) as usize), index: shape.index }
    }
}

/// Makes the scene of each frame, and keeps what frames share.
pub(crate) struct SceneBuilder {
    from_world: DAffine3,
    ground_height: f32,
    bvhs: HashMap<ShapeId, ShapeBvh>,
    appearances: HashMap<SetId, Appearance>,
    textures: TextureCache,
}

impl SceneBuilder {
    pub fn new(framing: &Framing) -> Self {
        let from_world = DAffine3::from_scale(DVec3::splat(1.0 / framing.size()))
            * DAffine3::from_translation(-framing.bounds.centre());
        let ground = from_world.transform_point3(DVec3::Y * framing.ground_height);
        Self {
            from_world,
            ground_height: if framing.is_empty() { 0.0 } else { ground.y as f32 },
            bvhs: HashMap::new(),
            appearances: HashMap::new(),
            textures: TextureCache::default(),
        }
    }

    pub fn build<'a>(
        &'a mut self,
        instances: &'a [Instance],
        false_color: &FalseColor,
        context: &Context,
    ) -> Result<Scene<'a>> {
        self.update_bvhs(instances, context)?;
        self.update_appearances(instances, false_color, context)?;
        let mut placed = Vec::with_capacity(instances.len());
        for (index, instance) in instances.iter().enumerate() {
            context.check_at(index)?;
            placed.extend(self.place(instance));
        }
        let params = BvhBuildParams { max_prims_per_leaf: 1, ..BvhBuildParams::fast_build() };
        let shapes = Bvh::new(&placed, PlacedShape::bounds, params, context)?;
        Ok(Scene { shapes, from_world: self.from_world, ground_height: self.ground_height })
    }

    /// Drops the trees of shapes that have gone, and builds those of shapes that are new.
    fn update_bvhs(&mut self, instances: &[Instance], context: &Context) -> Result<()> {
        let mut shown = HashSet::with_capacity(instances.len());
        let mut new_shapes = Vec::new();
        for (index, Instance { shape, .. }) in instances.iter().enumerate() {
            context.check_at(index)?;
            let id = ShapeId::of(shape);
            if shown.insert(id) && !self.bvhs.contains_key(&id) {
                new_shapes.push(shape);
            }
        }
        self.bvhs.retain(|id, _| shown.contains(id));
        let built: Vec<ShapeBvh> =
            new_shapes.into_par_iter().map(|shape| ShapeBvh::new(shape, context)).collect::<Result<_>>()?;
        self.bvhs.reserve(built.len());
        for (index, bvh) in built.into_iter().enumerate() {
            context.check_at(index)?;
            self.bvhs.insert(ShapeId::of(&bvh.shape), bvh);
        }
        Ok(())
    }

    /// Drops the appearances of sets that nothing else holds any more, and makes those of sets that are new.
    fn update_appearances(
        &mut self,
        instances: &[Instance],
        false_color: &FalseColor,
        context: &Context,
    ) -> Result<()> {
        self.appearances.retain(|_, appearance| Arc::strong_count(&appearance.set) > 1);
        for (index, Instance { shape, .. }) in instances.iter().enumerate() {
            context.check_at(index)?;
            if let Entry::Vacant(entry) = self.appearances.entry(ShapeId::of(shape).set) {
                entry.insert(Appearance::new(&shape.set, false_color, &mut self.textures, context)?);
            }
        }
        Ok(())
    }

    /// The instance in scene space, unless it is flattened, or too large or too far away to be seen.
    fn place<'a>(&'a self, instance: &'a Instance) -> Option<PlacedShape<'a>> {
        const FARTHEST: f32 = 1e6;

        let id = ShapeId::of(&instance.shape);
        let bvh = &self.bvhs[&id];
        let matrix = self.from_world
            * instance.matrix
            * DAffine3::from_translation(instance.shape.pivot())
            * DAffine3::from_scale(DVec3::splat(bvh.scale));
        let to_scene = affine_to_f32(matrix);
        let to_local = affine_to_f32(matrix.inverse());
        let is_in_range = to_scene.to_cols_array().iter().all(|value| value.abs() < FARTHEST);
        if !is_in_range || !to_local.is_finite() {
            return None;
        }
        let appearance = &self.appearances[&id.set];
        Some(PlacedShape { instance, appearance, triangles: &bvh.triangles, to_scene, to_local })
    }
}

fn affine_to_f32(matrix: DAffine3) -> Affine3A {
    Affine3A::from_cols_array(&matrix.to_cols_array().map(|value| value as f32))
}
