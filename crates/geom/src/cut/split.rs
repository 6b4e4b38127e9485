//! Subdivides a surface by splitting some of its edges, all at once.
//!
//! Both triangles on an edge share its new point, so there are no T-junctions. New points lie in the old triangles, so
//! the shape does not change. Old points keep their numbers. The points on edges follow them, and then any centres.

use std::ops::Range;

use flinders_mesh::{Blend, NONE};
use glam::DVec3;

use super::surface::Surface;
use crate::cancel::{Cancel, try_by_chunks, try_extend, try_indices_where, try_repeat, try_tabulate};

/// How a triangle is divided when all three of its edges are split.
#[derive(Clone, Copy)]
pub(super) enum Interior<'a> {
    /// Into four, by joining the new points to each other.
    FourTriangles,
    /// Into six, around one more point. The function gives that point's barycentric coordinates in a triangle.
    Centre(&'a (dyn Fn(usize) -> [f64; 3] + Sync)),
}

/// The edges that are to be split. Choosing them is a step of its own, so that the limits can be asked before the
/// finer surface is made.
pub(super) struct EdgeSplit<'a> {
    surface: &'a Surface,
    /// One half-edge of each chosen edge, in the order of the new points.
    halves: Vec<u32>,
}

impl<'a> EdgeSplit<'a> {
    /// Chooses the edges for which `is_split` holds. It is asked about the lesser of two twins.
    pub fn choose<C: Cancel>(
        surface: &'a Surface,
        cancel: &C,
        is_split: impl Fn(usize) -> bool + Sync,
    ) -> Result<Self, C::Error> {
        // `NONE` is greater than any half-edge, so this holds on a border too.
        let stands_for_edge = |half: usize| surface.twins[half] > half as u32;
        let halves =
            try_indices_where(surface.twins.len(), cancel, |half| stands_for_edge(half) && is_split(half))?;
        Ok(Self { surface, halves })
    }

    pub fn is_empty(&self) -> bool {
        self.halves.is_empty()
    }

    /// How many triangles the finer surface has with [`Interior::FourTriangles`]. Each centre adds two.
    pub fn triangle_count(&self) -> usize {
        let inner_edges =
            self.halves.iter().filter(|&&half| self.surface.twin(half as usize).is_some()).count();
        self.surface.len() + self.halves.len() + inner_edges
    }

    /// The half-edge on which a point of the finer surface lies, unless it is an old point or a centre.
    pub fn half_edge_under(&self, point: u32) -> Option<usize> {
        let index = (point as usize).checked_sub(self.surface.positions.len())?;
        self.halves.get(index).map(|&half| half as usize)
    }

    /// The finer surface. `share` says how far along each chosen half-edge its new point lies.
    pub fn apply<C: Cancel>(
        &self,
        share: impl Fn(usize) -> f64 + Sync,
        interior: Interior,
        cancel: &C,
    ) -> Result<Surface, C::Error> {
        let surface = self.surface;
        let edge_points = self.number_edge_points(cancel)?;
        let (edge_points, _) = edge_points.as_chunks::<3>();
        let on_edges = try_tabulate(self.halves.len(), cancel, |index| {
            let half = self.halves[index] as usize;
            let share = share(half);
            interpolate(surface, surface.ends(half), [1.0 - share, share])
        })?;
        let mut centred = Vec::new();
        let mut centres = Vec::new();
        if let Interior::Centre(weights) = interior {
            centred =
                try_indices_where(surface.len(), cancel, |triangle| !edge_points[triangle].contains(&NONE))?;
            centres = try_tabulate(centred.len(), cancel, |index| {
                let triangle = centred[index] as usize;
                interpolate(surface, surface.triangles[triangle], weights(triangle))
            })?;
        }

        let added = on_edges.len() + centres.len();
        let mut finer = Surface {
            positions: Vec::with_capacity(surface.positions.len() + added),
            blends: Vec::with_capacity(surface.blends.len() + added),
            ..Surface::default()
        };
        try_extend(&mut finer.positions, &surface.positions, cancel)?;
        try_extend(&mut finer.blends, &surface.blends, cancel)?;
        for (index, point) in on_edges.into_iter().chain(centres).enumerate() {
            cancel.check_at(index)?;
            finer.positions.push(point.position);
            finer.blends.push(point.blend);
        }

        let first_centre = surface.positions.len() + self.halves.len();
        let divide_chunk = |triangles: Range<usize>| {
            let mut children = Children::default();
            for triangle in triangles {
                let rank = centred.binary_search(&(triangle as u32)).ok();
                let centre = rank.map(|rank| (first_centre + rank) as u32);
                let points = surface.triangles[triangle];
                divide(points, edge_points[triangle], centre, &finer.positions, &mut children.triangles);
                children.origins.resize(children.triangles.len(), surface.origins[triangle]);
            }
            children
        };
        let chunks = try_by_chunks(surface.len(), cancel, divide_chunk)?;
        let triangle_count = chunks.iter().map(|children| children.triangles.len()).sum();
        finer.triangles.reserve_exact(triangle_count);
        finer.origins.reserve_exact(triangle_count);
        for children in chunks {
            cancel.check()?;
            finer.triangles.extend(children.triangles);
            finer.origins.extend(children.origins);
        }
        finer.find_twins(cancel)?;
        Ok(finer)
    }

    /// The new point on each half-edge, or `NONE` if it is not split.
    fn number_edge_points<C: Cancel>(&self, cancel: &C) -> Result<Vec<u32>, C::Error> {
        let mut edge_points = try_repeat(NONE, self.surface.twins.len(), cancel)?;
        for (index, &half) in self.halves.iter().enumerate() {
            cancel.check_at(index)?;
            let point = (self.surface.positions.len() + index) as u32;
            edge_points[half as usize] = point;
            if let Some(twin) = self.surface.twin(half as usize) {
                edge_points[twin] = point;
            }
        }
        Ok(edge_points)
    }
}

/// The triangles into which a run of old ones is divided, and the triangle of the base in which each lies.
#[derive(Default)]
struct Children {
    triangles: Vec<[u32; 3]>,
    origins: Vec<u32>,
}

struct NewPoint {
    position: DVec3,
    /// The point as a mix of the base's points.
    blend: Blend,
}

/// The weighted mean of some `points` of one triangle.
fn interpolate<const N: usize>(surface: &Surface, points: [u32; N], weights: [f64; N]) -> NewPoint {
    // Measuring from the first point keeps a coordinate exact if all the points share it.
    let start = surface.position(points[0]);
    let offset: DVec3 = (1..N).map(|k| (surface.position(points[k]) - start) * weights[k]).sum();

    let mut mixed = Blend { from: [surface.blend(points[0]).from[0]; 3], weights: [0.0; 3] };
    let mut slots_used = 1;
    for (point, weight) in points.into_iter().zip(weights) {
        let blend = surface.blend(point);
        for (base_point, share) in blend.from.into_iter().zip(blend.weights) {
            // The points lie in one triangle of the base, so three slots are enough.
            let known_slot = mixed.from[..slots_used].iter().position(|&known| known == base_point);
            let slot = known_slot.unwrap_or(slots_used.min(2));
            slots_used = slots_used.max(slot + 1);
            mixed.from[slot] = base_point;
            mixed.weights[slot] += weight * share;
        }
    }
    NewPoint { position: start + offset, blend: mixed }
}

/// Appends the parts of a triangle to `out`. Its edge from corner `k` is split at `edge_points[k]`, unless that is
/// `NONE`.
fn divide(
    points: [u32; 3],
    edge_points: [u32; 3],
    centre: Option<u32>,
    positions: &[DVec3],
    out: &mut Vec<[u32; 3]>,
) {
    // Rotate the corners so that the first edge is split and, unless all are, the last is not.
    let first = (0..3).find(|&k| edge_points[k] != NONE && edge_points[(k + 2) % 3] == NONE).unwrap_or(0);
    let [a, b, c] = [0, 1, 2].map(|k| points[(first + k) % 3]);
    let [ab, bc, ca] = [0, 1, 2].map(|k| edge_points[(first + k) % 3]);
    let length_squared =
        |from: u32, to: u32| positions[from as usize].distance_squared(positions[to as usize]);

    if ab == NONE {
        out.push(points);
    } else if bc == NONE {
        out.extend([[a, ab, c], [ab, b, c]]);
    } else if ca == NONE {
        // Cutting off the corner at `b` leaves a quad, which is split along its shorter diagonal.
        if length_squared(a, bc) < length_squared(ab, c) {
            out.extend([[ab, b, bc], [a, ab, bc], [a, bc, c]]);
        } else {
            out.extend([[ab, b, bc], [a, ab, c], [ab, bc, c]]);
        }
    } else if let Some(centre) = centre {
        let ring = [[a, ab], [ab, b], [b, bc], [bc, c], [c, ca], [ca, a]];
        out.extend(ring.map(|[from, to]| [from, to, centre]));
    } else {
        out.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
    }
}
