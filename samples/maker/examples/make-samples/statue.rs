//! A stone cat on a plinth, 1.3 m tall: rounded shapes that melt into each other, meshed by surface nets (Gibson).

use std::sync::Arc;

use flinders_geom::smooth_normals;
use flinders_mesh::{Mesh, Topology};
use glam::{DVec3, USizeVec3, dvec3};

use crate::paint::plain;

const CELL: f64 = 0.016;
const CORNER: DVec3 = DVec3::new(-0.3405, -0.0245, -0.4205);
const CELLS: USizeVec3 = USizeVec3::new(43, 86, 53);

/// The two ends of a limb, the radius at each, and how softly it joins the rest.
type Limb = ([f64; 3], [f64; 3], f64, f64, f64);

/// Each is mirrored left to right.
#[rustfmt::skip]
const LIMBS: [Limb; 10] = [
    ([0.0, 0.33, -0.11], [0.0, 0.70, 0.05], 0.185, 0.135, 0.01),      // body
    ([0.0, 0.72, 0.06], [0.0, 0.98, 0.07], 0.12, 0.075, 0.05),        // neck
    ([0.02, 1.05, 0.08], [0.03, 1.04, 0.11], 0.105, 0.095, 0.03),     // head
    ([0.0, 1.03, 0.15], [0.0, 1.0, 0.225], 0.06, 0.035, 0.03),        // muzzle
    ([0.068, 1.12, 0.075], [0.098, 1.27, 0.085], 0.048, 0.014, 0.02), // ear
    ([0.075, 0.66, 0.11], [0.06, 0.2, 0.2], 0.062, 0.038, 0.04),      // foreleg
    ([0.06, 0.175, 0.2], [0.06, 0.168, 0.26], 0.042, 0.036, 0.02),    // forepaw
    ([0.13, 0.28, -0.13], [0.14, 0.35, 0.0], 0.125, 0.085, 0.025),    // haunch
    ([0.16, 0.175, -0.08], [0.165, 0.168, 0.12], 0.045, 0.037, 0.02), // hind paw
    ([0.0, 0.18, -0.26], [0.0, 0.5, -0.33], 0.035, 0.022, 0.02),      // tail
];

/// About how far `point` is outside the statue.
fn distance(point: DVec3) -> f64 {
    let point = point.with_x(point.x.abs());
    let plinth = (point - dvec3(0.0, 0.07, -0.01)).abs() - dvec3(0.26, 0.055, 0.35);
    let plinth = plinth.max(DVec3::ZERO).length() + plinth.max_element().min(0.0) - 0.015;
    let cat = LIMBS.into_iter().fold(plinth, |rest, (from, to, first, last, softness)| {
        let (from, to) = (DVec3::from(from), DVec3::from(to));
        let share = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        let own = point.distance(from.lerp(to, share)) - (first + (last - first) * share);
        let blend = (1.0 - (own - rest).abs() / softness).max(0.0);
        own.min(rest) - blend * blend * softness / 4.0
    });
    let eye = point.distance(dvec3(0.055, 1.075, 0.205)) - 0.028;
    cat.max(-eye)
}

fn place(node: USizeVec3) -> DVec3 {
    CORNER + node.as_dvec3() * CELL
}

/// The mean of the places at which the surface crosses the edges of a cell.
fn crossing(cell: USizeVec3) -> DVec3 {
    let (mut sum, mut count) = (DVec3::ZERO, 0.0);
    for (axis, side) in (0..3).flat_map(|axis| (0..4).map(move |side| (axis, side))) {
        let start = cell
            + USizeVec3::AXES[(axis + 1) % 3] * (side % 2)
            + USizeVec3::AXES[(axis + 2) % 3] * (side / 2);
        let [from, to] = [start, start + USizeVec3::AXES[axis]].map(place);
        if (distance(from) < 0.0) != (distance(to) < 0.0) {
            (sum, count) =
                (sum + from.lerp(to, distance(from) / (distance(from) - distance(to))), count + 1.0);
        }
    }
    sum / count
}

pub fn statue() -> Mesh {
    let (mut points, mut numbers, mut quads) = (Vec::new(), std::collections::BTreeMap::new(), Vec::new());
    for at in 0..CELLS.element_product() {
        let node = USizeVec3::new(at % CELLS.x, at / CELLS.x % CELLS.y, at / CELLS.x / CELLS.y);
        let is_inside = distance(place(node)) < 0.0;
        for axis in (0..3).filter(|&axis| (distance(place(node + USizeVec3::AXES[axis])) < 0.0) != is_inside)
        {
            let (u, v) = (USizeVec3::AXES[(axis + 1) % 3], USizeVec3::AXES[(axis + 2) % 3]);
            let mut around = [node - u - v, node - v, node, node - u];
            if !is_inside {
                around.reverse();
            }
            quads.extend(around.map(|cell| {
                *numbers.entry(cell.to_array()).or_insert_with(|| {
                    points.push(crossing(cell));
                    points.len() as u32 - 1
                })
            }));
        }
    }
    let mut mesh = Mesh::new(points, Topology::polygons(std::iter::repeat_n(4, quads.len() / 4), quads));
    mesh.set_attribute(smooth_normals(&mesh, &vec![1; mesh.face_count()]));
    mesh.set_material(Arc::new(plain("sandstone", 0xc9a26b, 0.85)));
    mesh.set_part("Statue");
    mesh
}
