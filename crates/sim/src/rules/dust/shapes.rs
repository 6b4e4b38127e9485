//! The shapes of dust and grit, each of radius 1.

use std::sync::Arc;

use flinders_mesh::{
    Alpha, Attribute, Image, Map, Material, Meaning, Mesh, Shape, Shapes, Slot, Topology, names,
};
use flinders_value::{Color, Random};
use glam::{DVec2, DVec3};

const GRAIN_SHAPES: usize = 4;

#[derive(Clone)]
pub(super) struct MoteShapes {
    pub puff: Shape,
    pub grains: Vec<Shape>,
}

impl MoteShapes {
    /// Grit has this `color`, in sRGB, and dust a paler one. `cloud` is white, and fades to its edge.
    pub fn new(color: [f64; 3], cloud: &Arc<Image>) -> Self {
        let grit = Material {
            color: Color(color).linear().map(|level| 0.75 * level),
            roughness: 0.9,
            ..Material::plain("grit")
        };
        let opacity = Map { channel: Some(3), ..Map::new(cloud.clone()) };
        let dust = Material {
            color: Color(color.map(|level| 0.5 * 0.78 + 0.5 * level)).linear(),
            roughness: 1.0,
            opacity: 0.12,
            alpha: Alpha::Blend,
            maps: vec![(Slot::Color, Map::new(cloud.clone())), (Slot::Opacity, opacity)],
            ..Material::plain("dust")
        };
        let grains: Vec<Mesh> = (0..GRAIN_SHAPES).map(|index| grain(Random::new(index as u64))).collect();
        let set = Arc::new(Shapes {
            offsets: flinders_mesh::math::offsets(grains.iter().map(|grain| grain.face_count() as u32)),
            mesh: painted(Mesh::merge(&grains), grit),
            pivots: vec![DVec3::ZERO; GRAIN_SHAPES],
        });
        Self {
            puff: Shapes::whole(painted(crossed_cards(), dust), DVec3::ZERO),
            grains: (0..GRAIN_SHAPES).map(|index| Shape { set: set.clone(), index }).collect(),
        }
    }
}

fn painted(mut mesh: Mesh, material: Material) -> Mesh {
    mesh.set_material(Arc::new(material));
    mesh
}

/// An octahedron whose tips are moved at random.
fn grain(random: Random) -> Mesh {
    let mut mesh = crate::rules::emitter::octahedron(1.0);
    for (tip, index) in Arc::make_mut(&mut mesh.positions).iter_mut().zip(0..) {
        *tip = (*tip * 2.0 + random.with(index).direction() * 0.45) * DVec3::new(0.7, 0.45, 0.6);
    }
    mesh
}

/// Three squares at right angles, each with two sides. Their normals all point up, so that they are lit alike and no
/// crease shows.
fn crossed_cards() -> Mesh {
    const CORNERS: [DVec2; 4] = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];
    let mut points = Vec::new();
    for axis in 0..3 {
        for [across, along] in [[1, 2], [2, 1]].map(|turns| turns.map(|turn| DVec3::AXES[(axis + turn) % 3]))
        {
            points.extend(
                CORNERS.map(|corner| across * (2.0 * corner.x - 1.0) + along * (2.0 * corner.y - 1.0)),
            );
        }
    }
    let corners: Vec<u32> =
        (0..6).flat_map(|card| [0, 1, 2, 0, 2, 3].map(|corner| 4 * card + corner)).collect();
    let uv_of_corner = Arc::new(corners.iter().map(|point| point % 4).collect());
    let normal_of_corner = Arc::new(vec![0; corners.len()]);
    let uvs = CORNERS.iter().flat_map(|corner| corner.as_vec2().to_array()).collect();
    let up = vec![0.0, 1.0, 0.0];
    let mut mesh = Mesh::new(points, Topology::triangles(corners));
    mesh.set_attribute(Attribute::table(names::uv(0), Meaning::Uv, 2, uvs, uv_of_corner));
    mesh.set_attribute(Attribute::table(names::NORMAL, Meaning::Normal, 3, up, normal_of_corner));
    mesh
}
