//! A brick wall, 3 m by 2 m and 16 cm thick: a box of six quads, whose look is all texture.

use flinders_geom::primitives::cuboid;
use flinders_mesh::{Attribute, Meaning, Mesh, names};
use glam::{DAffine3, DVec2, DVec3};

use crate::paint::{cell_noise, noise, rgb, textured};

const SIZE: DVec3 = DVec3::new(3.0, 2.0, 0.16);
const BRICK: DVec2 = DVec2::new(0.25, 1.0 / 12.0);

pub fn wall() -> Mesh {
    let mut mesh = cuboid(SIZE, 1).transformed(&DAffine3::from_translation(DVec3::Y * SIZE.y / 2.0));
    mesh.set_attribute(box_uvs(&mesh));
    mesh.set_material(textured("bricks", [1152, 768], 0.9, |uv| bricks(uv * SIZE.truncate())));
    mesh.set_part("Wall");
    mesh
}

/// A box projection. The texture covers the front once, and every side shows the bricks at their true size.
fn box_uvs(mesh: &Mesh) -> Attribute {
    let mut rows = Vec::new();
    for face in 0..mesh.face_count() {
        let normal = mesh.face_normal(face).abs();
        for position in mesh.face_positions(face) {
            let in_metres = if normal.x > 0.5 {
                DVec2::new(position.z + SIZE.z, SIZE.y - position.y)
            } else if normal.y > 0.5 {
                // The top is stretched a little, to hold two whole courses.
                DVec2::new(position.x + SIZE.x / 2.0, (position.z + SIZE.z / 2.0) * 1.04)
            } else {
                DVec2::new(position.x + SIZE.x / 2.0, SIZE.y - position.y)
            };
            rows.extend((in_metres / SIZE.truncate()).as_vec2().to_array());
        }
    }
    let index: Vec<u32> = (0..mesh.topology.corners().len() as u32).collect();
    Attribute::table(names::uv(0), Meaning::Uv, 2, rows, index.into())
}

/// The colour at a position in metres. Every other course is shifted by half a brick.
fn bricks(position: DVec2) -> DVec3 {
    const MORTAR: u32 = 0xd6cdbd;
    const DARK_BRICK: u32 = 0x9c4129;
    const LIGHT_BRICK: u32 = 0xcf7a4b;
    const HALF_JOINT_WIDTH: f64 = 0.0055;

    let course = (position.y / BRICK.y).floor();
    let in_bricks = position / BRICK + DVec2::X * 0.5 * (course % 2.0);
    let brick = in_bricks.floor();
    let within = in_bricks - brick;
    let raggedness = 0.003 * (noise(position * 60.0, 1) - 0.5);
    let distance_to_joint = (within.min(1.0 - within) * BRICK).min_element() + raggedness;
    let wear = 0.8 + 0.16 * noise(position * 2.0, 2) + 0.14 * noise(position * 45.0, 3);
    if distance_to_joint < HALF_JOINT_WIDTH {
        return rgb(MORTAR) * wear;
    }
    let is_burnt = cell_noise(brick, 5) < 0.1;
    let shade = if is_burnt { 0.7 } else { 1.0 };
    rgb(DARK_BRICK).lerp(rgb(LIGHT_BRICK), cell_noise(brick, 4)) * shade * wear
}
