//! A round arch on two piers, 7.6 m wide and 5.8 m high. It has no material, so it takes that of a substance.

use std::f64::consts::PI;

use flinders_mesh::{Mesh, Topology};
use glam::{DVec2, dvec2};

const RADII: [f64; 2] = [3.0, 3.8];
const PIER_HEIGHT: f64 = 2.0;
const DEPTH: f64 = 1.2;
const SEGMENTS: u32 = 24;

pub fn arch() -> Mesh {
    // Each cross-section is an inner and an outer point, from the right foot over to the left one.
    let of_ring = |segment: u32| {
        let angle = PI * f64::from(segment) / f64::from(SEGMENTS);
        RADII.map(|radius| dvec2(libm::cos(angle), libm::sin(angle)) * radius + DVec2::Y * PIER_HEIGHT)
    };
    let foot = |side: f64| RADII.map(|radius| dvec2(side * radius, 0.0));
    let sections = [foot(1.0)].into_iter().chain((0..=SEGMENTS).map(of_ring)).chain([foot(-1.0)]);
    let corners_of = |[inner, outer]: [DVec2; 2]| {
        [(inner, 0.5), (outer, 0.5), (outer, -0.5), (inner, -0.5)]
            .map(|(point, side)| point.extend(side * DEPTH))
    };
    let points: Vec<_> = sections.flat_map(corners_of).collect();

    let last = points.len() as u32 - 4;
    let mut quads = vec![[3, 2, 1, 0], [last, last + 1, last + 2, last + 3]];
    for first in (0..last).step_by(4) {
        for corner in 0..4 {
            let [from, to] = [corner, (corner + 1) % 4].map(|own| first + own);
            quads.push([from, to, to + 4, from + 4]);
        }
    }
    let mut mesh = Mesh::new(points, Topology::polygons(quads.iter().map(|_| 4), quads.concat()));
    mesh.set_part("Arch");
    mesh
}
