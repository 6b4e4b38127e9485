//! Draws bonds and anchors over a picture, as if the model were clear.

use flinders_mesh::BondLine;
use flinders_value::Color;
use glam::{DVec2, DVec3, Vec2};
use image::RgbaImage;

use crate::camera::Camera;
use crate::canvas::Canvas;

const BOND_COLOR: u32 = 0xffffff;
const ANCHOR_COLOR: u32 = 0xe8362c;

pub(crate) fn draw_bonds(picture: &mut RgbaImage, bonds: &[BondLine], camera: &Camera) {
    let size = DVec2::new(picture.width().into(), picture.height().into());
    let to_camera = camera.axes().transpose();
    let half_extent = camera.half_extent(size.x / size.y);
    let project = |point: DVec3| {
        let local = to_camera * (point - camera.position);
        let place = local.truncate() / (-local.z * half_extent);
        let is_near_picture = local.z < 0.0 && place.abs().max_element() < 3.0;
        is_near_picture.then(|| ((place * DVec2::new(0.5, -0.5) + 0.5) * size).as_vec2())
    };
    let mut canvas = Canvas::new(picture);
    let marker = Vec2::splat((0.35 * canvas.line_height).round());
    for bond in bonds {
        let [Some(from), Some(to)] = bond.ends.map(project) else { continue };
        canvas.line(from, to, Color::hex(if bond.is_anchor { ANCHOR_COLOR } else { BOND_COLOR }), 0.6);
        if bond.is_anchor {
            canvas.rounded_rectangle(to - marker / 2.0, marker, 1.0, |_| Color::hex(ANCHOR_COLOR));
        }
    }
}
