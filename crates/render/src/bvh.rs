//! Bounding volume hierarchies (BVHs), which `obvhs` builds, and the triangles in that of a shape.

use std::time::Duration;

use flinders_geom::each_triangle;
use flinders_job::{Context, Result};
use flinders_mesh::{CHUNK, Shape};
use flinders_value::Random;
use glam::{Vec2, Vec3A};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::ray::Ray;

use crate::cancel::abandonable_if_large;
use crate::vector::to_f32;

pub(crate) struct Bvh<T> {
    pub tree: Bvh2,
    /// In the order of the tree's leaves, so that the index that a traversal gives is an index into these.
    pub items: Vec<T>,
}

impl<T: Clone> Bvh<T> {
    pub fn new(
        items: &[T],
        bounds: impl Fn(&T) -> Aabb,
        params: BvhBuildParams,
        context: &Context,
    ) -> Result<Self> {
        let mut boxes = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            context.check_at(index)?;
            // The margin covers rounding. It varies because equal boxes would make the tree a list.
            let margin = 1e-6 * (1.0 + Random::new(index as u64).unit() as f32);
            let tight = bounds(item);
            boxes.push(Aabb::new(tight.min - margin, tight.max + margin));
        }
        let build = move || build_bvh2(&boxes, params, &mut Duration::default());
        let tree = abandonable_if_large(items.len(), context, build)?;

        let mut ordered = Vec::with_capacity(items.len());
        for indices in tree.primitive_indices.chunks(CHUNK) {
            context.check()?;
            ordered.extend(indices.iter().map(|&index| items[index as usize].clone()));
        }
        Ok(Self { tree, items: ordered })
    }
}

#[derive(Clone)]
pub(crate) struct Triangle {
    /// The position of the first corner.
    origin: Vec3A,
    /// From there to the other two.
    pub edges: [Vec3A; 2],
    /// The face of the mesh that it is part of, and its three corners in the mesh.
    pub face: u32,
    pub corners: [u32; 3],
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy)]
pub(crate) struct Intersection {
    pub distance: f32,
    /// The barycentric weights of the second and third corners.
    pub weights: Vec2,
}

impl Triangle {
    fn bounds(&self) -> Aabb {
        let [to_second, to_third] = self.edges;
        Aabb::from_points(&[self.origin, self.origin + to_second, self.origin + to_third])
    }

    /// Whether a ray along `direction` meets its front.
    pub fn faces(&self, direction: Vec3A) -> bool {
        let [to_second, to_third] = self.edges;
        to_second.cross(to_third).dot(direction) < 0.0
    }

    /// The Möller–Trumbore test, for either side of the triangle.
    #[inline]
    pub fn intersect(&self, ray: &Ray) -> Option<Intersection> {
        /// Triangles overlap by this much, so that no ray slips between two.
        const OVERLAP: f32 = 1e-5;

        let [to_second, to_third] = self.edges;
        let to_ray = ray.origin - self.origin;
        let p = ray.direction.cross(to_third);
        let q = to_ray.cross(to_second);
        let inverse_determinant = 1.0 / to_second.dot(p);
        let u = to_ray.dot(p) * inverse_determinant;
        let v = ray.direction.dot(q) * inverse_determinant;
        let distance = to_third.dot(q) * inverse_determinant;
        // `&` makes no branches, which would be mispredicted often here.
        let is_inside = (u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0 + OVERLAP);
        let is_in_range = (distance > ray.tmin) & (distance < ray.tmax);
        (is_inside & is_in_range).then_some(Intersection { distance, weights: Vec2::new(u, v) })
    }
}

/// A shape's triangles, with its pivot at the origin and scaled to fit between −1 and 1, where 32 bits are enough.
pub(crate) struct ShapeBvh {
    pub triangles: Bvh<Triangle>,
    /// The length in the mesh that is 1 here.
    pub scale: f64,
    pub shape: Shape,
}

impl ShapeBvh {
    pub fn new(shape: &Shape, context: &Context) -> Result<Self> {
        let mesh = &shape.set.mesh;
        let pivot = shape.pivot();
        // It starts above 0, so that a shape that is all one point can be divided by it.
        let mut scale: f64 = 1e-30;
        for face in shape.faces() {
            context.check_at(face)?;
            for position in mesh.face_positions(face) {
                scale = scale.max((position - pivot).abs().max_element());
            }
        }
        let mut triangles = Vec::new();
        for face in shape.faces() {
            context.check_at(face)?;
            each_triangle(mesh, face, |corners| {
                let [a, b, c] = corners.map(|corner| to_f32((mesh.corner_position(corner) - pivot) / scale));
                let corners = corners.map(|corner| corner as u32);
                triangles.push(Triangle { origin: a, edges: [b - a, c - a], face: face as u32, corners });
            });
        }
        let triangles = Bvh::new(&triangles, Triangle::bounds, BvhBuildParams::fast_build(), context)?;
        Ok(Self { triangles, scale, shape: shape.clone() })
    }
}

#[cfg(test)]
mod tests {
    use flinders_geom::primitives::cuboid;
    use flinders_job::testing::assert_cancellable;
    use flinders_mesh::Shapes;
    use glam::DVec3;

    use super::*;

    #[test]
    fn building_one_shapes_tree_can_be_cancelled() {
        // Two passes over 9,600 faces check 10 times each, and one over twice as many triangles 19 times.
        let shape = Shapes::centred(cuboid(DVec3::ONE, 40));
        assert_cancellable(39, |context| ShapeBvh::new(&shape, context));
    }
}
