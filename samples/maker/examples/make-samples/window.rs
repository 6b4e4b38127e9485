//! A pane of glass, 1.2 m wide and 0.9 m high, in a painted frame on a sill.

use std::sync::Arc;

use flinders_geom::primitives::cuboid;
use flinders_mesh::{Material, Mesh, Transmission};
use glam::{DAffine3, DVec3, dvec3};

use crate::paint::plain;

const PANE: DVec3 = dvec3(1.2, 0.9, 0.006);
const BAR: f64 = 0.07;

fn block(size: DVec3, centre: DVec3) -> Mesh {
    cuboid(size, 1).transformed(&DAffine3::from_translation(centre))
}

pub fn window() -> Mesh {
    let middle = BAR + PANE.y / 2.0;
    let mut pane = block(PANE, DVec3::Y * middle);
    let transmission = Some(Transmission { share: 1.0, ior: 1.5, is_solid: true });
    pane.set_material(Arc::new(Material { transmission, ..plain("glass", 0xdff2ee, 0.05) }));
    pane.set_part("Pane");

    let width = PANE.x + 2.0 * BAR;
    let post = |side: f64| block(dvec3(BAR, PANE.y, BAR), dvec3(side * (PANE.x + BAR) / 2.0, middle, 0.0));
    let sill = block(dvec3(width + BAR, BAR, 3.0 * BAR), DVec3::Y * BAR / 2.0);
    let head = block(dvec3(width + BAR / 2.0, BAR, 1.4 * BAR), DVec3::Y * (PANE.y + 1.5 * BAR));
    let mut frame = Mesh::merge(&[sill, post(-1.0), post(1.0), head]);
    frame.set_material(Arc::new(plain("paint", 0x2f5d8a, 0.5)));
    frame.set_part("Frame");
    Mesh::merge(&[pane, frame])
}
