//! Where a ray hits an instance, and what the surface is like there.

use flinders_mesh::{Alpha, Attribute, Slot, Transmission};
use glam::{Affine3A, DVec4, Vec2, Vec3A, Vec4Swizzles};
use obvhs::aabb::Aabb;
use obvhs::ray::Ray;

use crate::appearance::{Appearance, DecodedMaterial};
use crate::bvh::{Bvh, Intersection, Triangle};
use crate::false_color::magnitude;
use crate::subject::Instance;
use crate::texture::{Texture, UvFootprint};
use crate::vector::to_f32;

/// An instance, with all that a ray needs of it.
#[derive(Clone)]
pub(crate) struct PlacedShape<'a> {
    pub instance: &'a Instance,
    pub appearance: &'a Appearance,
    pub triangles: &'a Bvh<Triangle>,
    /// From the space of `triangles` to scene space, and back.
    pub to_scene: Affine3A,
    pub to_local: Affine3A,
}

impl PlacedShape<'_> {
    /// A box around it in scene space.
    pub fn bounds(&self) -> Aabb {
        let local = self.triangles.tree.nodes[0].aabb();
        let centre = self.to_scene.transform_point3a(local.center());
        let half_size = self.to_scene.matrix3.abs() * local.diagonal() / 2.0;
        Aabb::new(centre - half_size, centre + half_size)
    }

    /// The ray in the space of the triangles. Its direction is not normalised, so distances along it stay the same.
    #[inline]
    pub fn local_ray(&self, ray: &Ray) -> Ray {
        let origin = self.to_local.transform_point3a(ray.origin);
        let direction = self.to_local.transform_vector3a(ray.direction);
        Ray::new(origin, direction, ray.tmin, ray.tmax)
    }
}

/// A point of a surface, in scene space. Its normals face the viewer, and its colours are linear.
pub(crate) struct Surface {
    /// The shading normal.
    pub normal: Vec3A,
    /// The same without the normal map.
    pub smooth_normal: Vec3A,
    /// The triangle's own normal.
    pub flat_normal: Vec3A,
    /// How far above its flat triangle the smooth surface lies. Shadow rays that start there do not show the facets.
    pub smooth_height: f32,
    pub color: Vec3A,
    pub opacity: f32,
    pub metal: f32,
    pub roughness: f32,
    pub emission: Vec3A,
    pub transmission: Option<Transmission>,
}

/// The smooth surface that a triangle's corner normals describe, at one point.
struct Smooth {
    normal: Vec3A,
    height: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct Hit<'a> {
    pub shape: &'a PlacedShape<'a>,
    triangle: &'a Triangle,
    pub distance: f32,
    /// The barycentric weights of the second and third corners.
    weights: Vec2,
}

impl<'a> Hit<'a> {
    #[inline]
    pub fn new(shape: &'a PlacedShape<'a>, triangle: &'a Triangle, intersection: Intersection) -> Self {
        Self { shape, triangle, distance: intersection.distance, weights: intersection.weights }
    }

    fn face(&self) -> usize {
        self.triangle.face as usize
    }

    /// The piece that was hit, or −1 if the picture shows no pieces.
    pub fn piece(&self) -> i32 {
        self.shape.appearance.pieces.as_ref().map_or(-1, |pieces| pieces[self.face()])
    }

    /// The value that decides the false colour, if that is on the mesh.
    pub fn false_color_value(&self) -> Option<f64> {
        let attribute = self.shape.appearance.false_color_attribute.as_ref()?;
        Some(magnitude(attribute, self.value(attribute)))
    }

    fn corner_values(&self, attribute: &Attribute) -> [DVec4; 3] {
        let topology = &self.shape.appearance.set.mesh.topology;
        self.triangle.corners.map(|corner| attribute.at_corner(topology, self.face(), corner as usize))
    }

    fn interpolate(&self, [a, b, c]: [DVec4; 3]) -> DVec4 {
        a + (b - a) * f64::from(self.weights.x) + (c - a) * f64::from(self.weights.y)
    }

    fn value(&self, attribute: &Attribute) -> DVec4 {
        self.interpolate(self.corner_values(attribute))
    }

    fn vertex_color(&self) -> DVec4 {
        self.shape.appearance.vertex_colors.as_ref().map_or(DVec4::ONE, |colors| self.value(colors))
    }

    fn material(&self) -> &DecodedMaterial {
        self.shape.appearance.material(self.face())
    }

    /// Where a pixel lies in `texture`. `coverage`, here and below, is the pixel's area over the triangle's.
    fn uv_footprint(&self, texture: &Texture, coverage: f64) -> UvFootprint {
        let corners = match self.shape.appearance.uv_sets.get(texture.map.uv_set) {
            Some(uvs) => self.corner_values(uvs),
            None => [DVec4::ZERO; 3],
        };
        let [a, b, c] = corners;
        let triangle_area = (b - a).xy().perp_dot((c - a).xy()).abs() / 2.0;
        UvFootprint { centre: self.interpolate(corners).xy(), area: triangle_area * coverage }
    }

    /// What the texture in `slot` multiplies the material's number by.
    fn texture_value(&self, slot: Slot, coverage: f64) -> f32 {
        let Some(texture) = self.material().texture(slot) else { return 1.0 };
        texture.value(self.uv_footprint(texture, coverage))
    }

    /// What the texture in `slot` multiplies the material's colour by.
    fn texture_color(&self, slot: Slot, coverage: f64) -> Vec3A {
        let Some(texture) = self.material().texture(slot) else { return Vec3A::ONE };
        Vec3A::from_vec4(texture.color(self.uv_footprint(texture, coverage)))
    }

    pub fn opacity(&self) -> f32 {
        let material = &self.material().material;
        let alpha =
            || (material.opacity * self.vertex_color().w) as f32 * self.texture_value(Slot::Opacity, 0.0);
        match material.alpha {
            Alpha::Opaque => 1.0,
            Alpha::Mask(cutoff) => f32::from(f64::from(alpha()) >= cutoff),
            Alpha::Blend => alpha().clamp(0.0, 1.0),
        }
    }

    /// Interpolates `normals`. The height follows Hanika, "Hacking the shadow terminator": it is the weighted mean of
    /// how far the point lies under the tangent plane of each corner.
    fn smooth(&self, normals: &Attribute, [to_second, to_third]: [Vec3A; 2], flat_normal: Vec3A) -> Smooth {
        let normal_matrix = self.shape.to_local.matrix3.transpose();
        let normals = self
            .corner_values(normals)
            .map(|normal| (normal_matrix * to_f32(normal.xyz())).normalize_or(flat_normal));
        let weights = [1.0 - self.weights.element_sum(), self.weights.x, self.weights.y];
        let interpolated: Vec3A = (0..3).map(|k| normals[k] * weights[k]).sum();
        // It is −1 where the viewer sees the back of the surface.
        let side = interpolated.dot(flat_normal).signum();

        let corners = [Vec3A::ZERO, to_second, to_third];
        let point = to_second * self.weights.x + to_third * self.weights.y;
        let depth_under = |k: usize| ((corners[k] - point).dot(normals[k]) * side).max(0.0);
        Smooth {
            normal: (interpolated * side).normalize_or(flat_normal),
            height: (0..3).map(|k| weights[k] * depth_under(k)).sum(),
        }
    }

    /// `normal`, tilted by the normal map. The tangents are those of the triangle's UVs.
    fn mapped_normal(
        &self,
        normal: Vec3A,
        [to_second, to_third]: [Vec3A; 2],
        coverage: f64,
    ) -> Option<Vec3A> {
        let texture = self.material().texture(Slot::Normal)?;
        let tilt = texture.normal(self.uv_footprint(texture, coverage))?;
        let uvs = self.corner_values(self.shape.appearance.uv_sets.get(texture.map.uv_set)?);
        let [second, third] =
            [1, 2].map(|k| texture.map.transform.transform_vector2((uvs[k] - uvs[0]).xy()).as_vec2());
        let sense = second.perp_dot(third).signum();
        let in_surface =
            |direction: Vec3A| (direction * sense).reject_from_normalized(normal).try_normalize();
        let rightward = in_surface(to_second * third.y - to_third * second.y)?;
        // V runs down the image, and green points up it.
        let upward = in_surface(to_second * third.x - to_third * second.x)?;
        (rightward * tilt.x + upward * tilt.y + normal * tilt.z).try_normalize()
    }

    pub fn transmission(&self) -> Option<Transmission> {
        self.material().material.transmission
    }

    /// The surface as seen along `direction`, by a pixel that is `pixel_width` wide there.
    pub fn surface(&self, direction: Vec3A, pixel_width: f32) -> Surface {
        let edges = self.triangle.edges.map(|edge| self.shape.to_scene.transform_vector3a(edge));
        let [to_second, to_third] = edges;
        let double_area = to_second.cross(to_third);
        let flat_normal = (double_area * -double_area.dot(direction).signum()).normalize_or(-direction);
        let smooth = match &self.shape.appearance.normals {
            Some(normals) => self.smooth(normals, edges, flat_normal),
            None => Smooth { normal: flat_normal, height: 0.0 },
        };
        let material = &self.material().material;
        let coverage = f64::from(2.0 * pixel_width.powi(2) / double_area.length());
        let vertex_color = to_f32(self.vertex_color().xyz());
        Surface {
            normal: self.mapped_normal(smooth.normal, edges, coverage).unwrap_or(smooth.normal),
            smooth_normal: smooth.normal,
            transmission: self.transmission(),
            flat_normal,
            smooth_height: smooth.height,
            color: to_f32(material.color) * self.texture_color(Slot::Color, coverage) * vertex_color,
            opacity: self.opacity(),
            metal: (material.metal as f32 * self.texture_value(Slot::Metal, coverage)).clamp(0.0, 1.0),
            roughness: (material.roughness as f32 * self.texture_value(Slot::Roughness, coverage))
                .clamp(0.0, 1.0),
            emission: to_f32(material.emission) * self.texture_color(Slot::Emission, coverage),
        }
    }
}
