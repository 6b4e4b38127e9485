//! Finds which nodes of a cubic lattice lie deeper in a solid than a given depth.
//!
//! One ray along each column gives the stretches that are inside. Within those, the distance to the surface at one node
//! says how many of the next are on the same side of the depth, as in sphere tracing. So the work goes with the area of
//! the surface, not the volume.

use flinders_job::{Context, Result};
use flinders_mesh::Bounds;
use glam::{DMat3, DVec3, IVec3};
use rayon::prelude::*;

use crate::Rays;

/// Nodes are counted along three axes of their own. The columns run along the last, which is the box's longest side.
pub(super) struct Lattice {
    origin: DVec3,
    /// The step from a node to its neighbour along each axis.
    steps: DMat3,
    pub spacing: f64,
    /// How many columns there are along the first two axes. The outermost miss the box.
    pub counts: [usize; 2],
}

impl Lattice {
    pub fn around(bounds: &Bounds, spacing: f64) -> Self {
        /// In steps. It keeps the nodes off the planes of a regular model.
        const MARGIN: DVec3 = DVec3::new(0.414_213_6, 0.618_034_1, 0.732_050_8);
        let longest = bounds.extent().max_position();
        let [first, second] = [1, 2].map(|turn| (longest + turn) % 3);
        let steps = DMat3::from_cols(DVec3::AXES[first], DVec3::AXES[second], DVec3::AXES[longest]) * spacing;
        let counts =
            [first, second].map(|axis| ((bounds.extent()[axis] / spacing) as usize).saturating_add(3));
        Self { origin: bounds.min - MARGIN * spacing, steps, spacing, counts }
    }

    pub fn position(&self, node: IVec3) -> DVec3 {
        self.origin + self.steps * node.as_dvec3()
    }
}

/// The nodes that are in the cavity.
pub(super) struct Grid {
    pub lattice: Lattice,
    /// For each column, the nodes at which it enters and leaves the cavity, ascending.
    columns: Vec<Vec<i32>>,
}

/// An edge of the lattice that has one end in the cavity.
pub(super) struct CrossedEdge {
    pub start: IVec3,
    pub axis: usize,
    pub starts_in_cavity: bool,
}

impl Grid {
    pub fn new(lattice: Lattice, surface: &Rays, depth: f64, context: &Context) -> Result<Self> {
        let [width, height] = lattice.counts;
        let column = |index: usize| {
            context.check()?;
            Ok(scan_column(&lattice, [index % width, index / width].map(|at| at as i32), surface, depth))
        };
        let columns = (0..width * height).into_par_iter().map(column).collect::<Result<_>>()?;
        Ok(Self { lattice, columns })
    }

    pub fn crossed_edges(&self, context: &Context) -> Result<Vec<CrossedEdge>> {
        let [width, height] = self.lattice.counts;
        let mut edges = Vec::new();
        for y in 0..height - 1 {
            context.check()?;
            for x in 0..width - 1 {
                let own = &self.columns[y * width + x];
                let node = |z: i32| IVec3::new(x as i32, y as i32, z);
                for (index, &z) in own.iter().enumerate() {
                    edges.push(CrossedEdge { start: node(z - 1), axis: 2, starts_in_cavity: index % 2 == 1 });
                }
                for (axis, neighbour) in [y * width + x + 1, (y + 1) * width + x].into_iter().enumerate() {
                    // Two columns differ between each odd change of either and the next.
                    let mut changes = [&own[..], &self.columns[neighbour]].concat();
                    changes.sort_unstable();
                    for z in changes.chunks_exact(2).flat_map(|stretch| stretch[0]..stretch[1]) {
                        let starts_in_cavity = own.partition_point(|&change| change <= z) % 2 == 1;
                        edges.push(CrossedEdge { start: node(z), axis, starts_in_cavity });
                    }
                }
            }
        }
        Ok(edges)
    }
}

fn scan_column(lattice: &Lattice, [x, y]: [i32; 2], surface: &Rays, depth: f64) -> Vec<i32> {
    // The hits are measured in steps.
    let mut hits = Vec::new();
    surface.cast(lattice.position(IVec3::new(x, y, 0)), lattice.steps.z_axis, f64::INFINITY, |hit| {
        hits.push(hit)
    });
    hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));

    let margin = depth / lattice.spacing;
    let mut changes = Vec::new();
    let mut winding = 0;
    for [entry, exit] in hits.array_windows() {
        winding -= entry.winding();
        if winding <= 0 {
            continue;
        }
        let last = (exit.distance - margin).floor() as i32;
        let mut z = (entry.distance + margin).ceil() as i32;
        let mut is_in_cavity = false;
        // A search that finds nothing is quick, so it looks only a little further than the last has got.
        let mut stride = 2.0;
        while z <= last {
            let position = lattice.position(IVec3::new(x, y, z));
            let reach = depth + stride * lattice.spacing;
            let distance =
                surface.nearest(position, reach).map_or(reach, |nearest| nearest.distance(position));
            if (distance > depth) != is_in_cavity {
                is_in_cavity = !is_in_cavity;
                changes.push(z);
            }
            let clear_steps = (distance - depth).abs() / lattice.spacing;
            z += clear_steps as i32 + 1;
            stride = 1.5 * clear_steps + 1.0;
        }
        if is_in_cavity {
            changes.push(last + 1);
        }
    }
    changes
}
