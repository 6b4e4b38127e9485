//! What a surface is like where a ray hits it.

use std::sync::Arc;

use flinders_job::Context;
use flinders_mesh::{Alpha, Attribute, Material, Shapes, Slot, names};
use glam::{DVec2, DVec3, DVec4, Vec3A, Vec4Swizzles};

use crate::paint::Paint;
use crate::scene::Hit;
use crate::texture::{Texture, Textures};

/// A material with its textures decoded.
struct Finish {
    material: Arc<Material>,
    /// By slot.
    textures: [Option<Texture>; 6],
}

/// The attributes and materials of a set of shapes, looked up once.
pub(crate) struct Skin {
    pub set: Arc<Shapes>,
    pub is_opaque: bool,
    pub pieces: Option<Arc<Vec<i32>>>,
    /// What the picture is coloured by, if that is on the mesh.
    pub painted: Option<Attribute>,
    normals: Option<Attribute>,
    colors: Option<Attribute>,
    uv_sets: Vec<Attribute>,
    materials: Option<Arc<Vec<i32>>>,
    /// The last is for faces without a material.
    finishes: Vec<Finish>,
}

impl Skin {
    pub fn new(set: &Arc<Shapes>, paint: &Paint, textures: &mut Textures, context: &Context) -> Self {
        let (mesh, named) = (&set.mesh, |name: &str| set.mesh.attribute(name).cloned());
        let colors = named(&names::color(0));
        let clay = Material {
            color: if colors.is_some() { [1.0; 3] } else { [0.62, 0.55, 0.46] },
            ..Material::plain("")
        };
        let finish = |material: Arc<Material>| {
            let mut decoded: [Option<Texture>; 6] = Default::default();
            material
                .maps
                .iter()
                .filter(|map| map.0 != Slot::Normal)
                .for_each(|(slot, map)| decoded[*slot as usize] = textures.get(map, context));
            Finish { material, textures: decoded }
        };
        let pieces = paint.pieces(mesh);
        Self {
            set: set.clone(),
            is_opaque: mesh.materials.iter().all(|material| material.alpha == Alpha::Opaque),
            painted: paint.attribute(mesh, pieces.as_ref()),
            pieces,
            normals: named(names::NORMAL),
            colors,
            uv_sets: (0..).map_while(|set| named(&names::uv(set))).collect(),
            materials: mesh.labels(names::MATERIAL).cloned(),
            finishes: mesh.materials.iter().cloned().chain([Arc::new(clay)]).map(finish).collect(),
        }
    }
}

/// A point of a surface, in the space of rays. Its normals face the viewer.
pub(crate) struct Surface {
    pub normal: Vec3A,
    pub flat_normal: Vec3A,
    /// How far above its flat triangle the smooth surface lies. Rays that start there do not show the facets.
    pub bulge: f32,
    pub color: Vec3A,
    pub opacity: f32,
    pub metal: f32,
    pub roughness: f32,
    pub emission: Vec3A,
}

pub(crate) fn narrow(vector: impl Into<DVec3>) -> Vec3A {
    vector.into().as_vec3().into()
}

impl Hit<'_> {
    fn at_corners(&self, attribute: &Attribute) -> [DVec4; 3] {
        let topology = &self.placed.skin.set.mesh.topology;
        self.triangle
            .corners
            .map(|corner| attribute.at_corner(topology, self.triangle.face as usize, corner as usize))
    }

    fn mix(&self, [a, b, c]: [DVec4; 3]) -> DVec4 {
        a + (b - a) * f64::from(self.weights.x) + (c - a) * f64::from(self.weights.y)
    }

    pub fn value(&self, attribute: &Attribute) -> DVec4 {
        self.mix(self.at_corners(attribute))
    }

    fn finish(&self) -> &Finish {
        let Skin { materials, finishes, .. } = self.placed.skin;
        &finishes[materials
            .as_ref()
            .map_or(usize::MAX, |labels| labels[self.triangle.face as usize] as usize)
            .min(finishes.len() - 1)]
    }

    /// A slot's texture, the UV here, and the UV area of a pixel that covers `share` of the triangle.
    fn texel(&self, slot: Slot, share: f64) -> Option<(&Texture, DVec2, f64)> {
        let texture = self.finish().textures[slot as usize].as_ref()?;
        let corners @ [a, b, c] = self
            .placed
            .skin
            .uv_sets
            .get(texture.map.uv_set)
            .map_or([DVec4::ZERO; 3], |uvs| self.at_corners(uvs));
        Some((texture, self.mix(corners).xy(), (b - a).xy().perp_dot((c - a).xy()).abs() / 2.0 * share))
    }

    fn factor(&self, slot: Slot, share: f64) -> f32 {
        self.texel(slot, share).map_or(1.0, |(texture, uv, area)| texture.value(uv, area))
    }

    pub fn opacity(&self) -> f32 {
        let material = &self.finish().material;
        let painted = || self.placed.skin.colors.as_ref().map_or(1.0, |colors| self.value(colors).w);
        let opacity = || (material.opacity * painted()) as f32 * self.factor(Slot::Opacity, 0.0);
        match material.alpha {
            Alpha::Opaque => 1.0,
            Alpha::Mask(cutoff) => f32::from(f64::from(opacity()) >= cutoff),
            Alpha::Blend => opacity().clamp(0.0, 1.0),
        }
    }

    /// The surface as seen along `direction`, by a pixel that is `pixel` wide at a distance of 1.
    pub fn surface(&self, direction: Vec3A, pixel: f32) -> Surface {
        let (placed, material) = (self.placed, &self.finish().material);
        let sides = self.triangle.sides.map(|side| placed.to_world.transform_vector3a(side));
        let across = sides[0].cross(sides[1]);
        let flat_normal = (across * -across.dot(direction).signum()).normalize_or(-direction);
        let (mut normal, mut bulge) = (flat_normal, 0.0);
        if let Some(normals) = &placed.skin.normals {
            let normals = self.at_corners(normals).map(|one| {
                (placed.to_model.matrix3.transpose() * narrow(one.xyz())).normalize_or(flat_normal)
            });
            let weights = [1.0 - self.weights.element_sum(), self.weights.x, self.weights.y];
            let smooth: Vec3A = (0..3).map(|k| normals[k] * weights[k]).sum();
            let side = smooth.dot(flat_normal).signum();
            normal = (smooth * side).normalize_or(flat_normal);
            // Hanika, "Hacking the shadow terminator".
            let (here, corners) =
                (sides[0] * self.weights.x + sides[1] * self.weights.y, [Vec3A::ZERO, sides[0], sides[1]]);
            bulge = (0..3).map(|k| weights[k] * ((corners[k] - here).dot(normals[k]) * side).max(0.0)).sum();
        }
        let share = f64::from(2.0 * (pixel * self.distance).powi(2) / across.length());
        let tint = |slot: Slot| {
            self.texel(slot, share)
                .map_or(Vec3A::ONE, |(texture, uv, area)| Vec3A::from_vec4(texture.color(uv, area)))
        };
        let painted =
            placed.skin.colors.as_ref().map_or(Vec3A::ONE, |colors| narrow(self.value(colors).xyz()));
        Surface {
            normal,
            flat_normal,
            bulge,
            color: narrow(material.color) * tint(Slot::Color) * painted,
            opacity: self.opacity(),
            metal: (material.metal as f32 * self.factor(Slot::Metal, share)).clamp(0.0, 1.0),
            roughness: (material.roughness as f32 * self.factor(Slot::Roughness, share)).clamp(0.0, 1.0),
            emission: narrow(material.emission) * tint(Slot::Emission),
        }
    }
}
