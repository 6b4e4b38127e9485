//! A brick wall, 3 m by 2 m and 16 cm thick: a box of six quads, whose look is all texture.

use flinders_geom::primitives::cuboid;
use flinders_mesh::{Attribute, Meaning, Mesh, names};
use glam::{DAffine3, DVec2, DVec3};

use crate::paint::{cell_noise, noise, rgb, textured};

const SIZE: DVec3 = DVec3::new(3.0, 2.0, 0.16);
const BRICK: DVec2 = DVec2::new(0.25, 1.0 / 12.0);

pub fn wall() -> Mesh {
    let mut mesh = cuboid(SIZE, 1).transformed(&DAffine3::from_translation(DVec3::Y * SIZE.y / 2.0));
    // Every side shows the bricks at their true size.
    let uv = |face: usize, at: DVec3| match mesh.face_normal(face).abs().max_position() {
        0 => DVec2::new(at.z + SIZE.z, SIZE.y - at.y),
        1 => DVec2::new(at.x + SIZE.x / 2.0, (at.z + SIZE.z / 2.0) * 1.04),
        _ => DVec2::new(at.x + SIZE.x / 2.0, SIZE.y - at.y),
    };
    let rows = (0..6).flat_map(|face| {
        mesh.face_positions(face).map(move |at| (uv(face, at) / SIZE.truncate()).as_vec2().to_array())
    });
    let uvs = Attribute::table(
        names::uv(0),
        Meaning::Uv,
        2,
        rows.flatten().collect(),
        (0..24).collect::<Vec<_>>().into(),
    );
    mesh.set_attribute(uvs);
    mesh.set_material(textured("bricks", [1152, 768], 0.9, |uv| bricks(uv * SIZE.truncate())));
    mesh.set_part("Wall");
    mesh
}

fn bricks(at: DVec2) -> DVec3 {
    let course = (at.y / BRICK.y).floor();
    let in_bricks = at / BRICK + DVec2::X * 0.5 * (course % 2.0);
    let (cell, within) = (in_bricks.floor(), in_bricks - in_bricks.floor());
    let to_joint = (within.min(1.0 - within) * BRICK).min_element() + 0.003 * (noise(at * 60.0, 1) - 0.5);
    let wear = 0.8 + 0.16 * noise(at * 2.0, 2) + 0.14 * noise(at * 45.0, 3);
    let brick = rgb(0x9c4129).lerp(rgb(0xcf7a4b), cell_noise(cell, 4))
        * if cell_noise(cell, 5) < 0.1 { 0.7 } else { 1.0 };
    (if to_joint < 0.0055 { rgb(0xd6cdbd) } else { brick }) * wear
}
