//! Smooth and Distance: patches grown from random faces, up to creases and a radius.

use flinders_mesh::{NONE, tabulate};
use flinders_value::{Angle, Random};
use rayon::prelude::*;

use super::surface::is_empty;
use super::{Surface, Units};

/// The patch of each triangle.
pub(super) fn patches(
    surface: &Surface,
    units: &Units,
    angle: Angle,
    radius: f64,
    random: Random,
) -> Vec<u32> {
    let normals = tabulate(surface.len(), |triangle| {
        (!is_empty(surface.corners(triangle))).then(|| surface.area_vector(triangle).normalize())
    });
    let least_cosine = angle.cos() - 1e-9;
    let graph = units
        .graph(surface, |a, b| normals[a].zip(normals[b]).is_some_and(|(a, b)| a.dot(b) >= least_cosine));
    let mut order = tabulate(graph.len(), |unit| (random.with(unit as u64).bits(), unit));
    order.par_sort_unstable();

    let (mut labels, mut front, mut count) = (vec![NONE; graph.len()], Vec::new(), 0);
    for (_, first) in order {
        if labels[first] != NONE {
            continue;
        }
        labels[first] = count;
        front.push(first);
        while let Some(unit) = front.pop() {
            for other in graph.neighbours.get(unit).iter().map(|&other| other as usize) {
                if labels[other] == NONE && graph.positions[other].distance(graph.positions[first]) <= radius
                {
                    labels[other] = count;
                    front.push(other);
                }
            }
        }
        count += 1;
    }
    tabulate(surface.len(), |triangle| labels[units.of_triangle[triangle] as usize])
}
