//! Convex cells that tile a box: those of a Voronoi diagram, or bricks.
//!
//! Each Voronoi cell is made by itself. It starts as the box, and is clipped by the bisectors between its site and the
//! others, nearest first, until the rest are beyond its security radius.

use flinders_job::{Context, Result};
use flinders_mesh::math::outer;
use flinders_mesh::{Bounds, Mesh, Topology};
use glam::{DMat3, DVec3};
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, Envelope, RTree};

use super::clip::clip;
use super::settings::Pattern;
use super::solid::{Plane, Solid};
use crate::weld::weld;

/// The space behind all of some planes. It has none on the sides where it reaches the edge of the tiling.
pub(super) struct Cell {
    pub planes: Vec<Plane>,
    pub bounds: Bounds,
}

/// A cell with its index in the tiling, for lists that hold only some cells or are reordered.
pub(super) struct NumberedCell<'a> {
    pub number: usize,
    pub cell: &'a Cell,
    /// Scratch space, which saves a sort from following `cell` at each comparison.
    pub sort_key: f64,
}

impl<'a> NumberedCell<'a> {
    pub fn new(number: usize, cell: &'a Cell) -> Self {
        Self { number, cell, sort_key: 0.0 }
    }
}

/// Finds the cells whose boxes overlap a given box.
pub(super) struct CellIndex<'a> {
    cells: &'a [Cell],
    tree: Option<RTree<GeomWithData<Rectangle<[f64; 3]>, usize>>>,
}

impl<'a> CellIndex<'a> {
    pub fn new(cells: &'a [Cell], query_count: usize) -> Self {
        /// Up to this many queries, scanning all cells is quicker than building a tree.
        const MOST_SCANS: usize = 32;
        if query_count <= MOST_SCANS {
            return Self { cells, tree: None };
        }
        let boxes = (0..cells.len())
            .filter(|&number| !cells[number].bounds.is_empty())
            .map(|number| GeomWithData::new(Rectangle::from_aabb(envelope(&cells[number].bounds)), number));
        Self { cells, tree: Some(RTree::bulk_load(boxes.collect())) }
    }

    /// They are in the order of their numbers.
    pub fn overlapping(&self, bounds: &Bounds) -> Vec<NumberedCell<'a>> {
        let query = envelope(bounds);
        let overlaps = |cell: &Cell| !cell.bounds.is_empty() && envelope(&cell.bounds).intersects(&query);
        let mut numbers: Vec<usize> = match &self.tree {
            Some(tree) => tree.locate_in_envelope_intersecting(query).map(|entry| entry.data).collect(),
            None => (0..self.cells.len()).filter(|&number| overlaps(&self.cells[number])).collect(),
        };
        numbers.sort_unstable();
        numbers.into_iter().map(|number| NumberedCell::new(number, &self.cells[number])).collect()
    }
}

fn envelope(bounds: &Bounds) -> AABB<[f64; 3]> {
    AABB::from_corners(bounds.min.to_array(), bounds.max.to_array())
}

/// The box that is tiled for a solid within `bounds`. Its sides are clear of the solid.
fn tiled_box(bounds: &Bounds) -> Bounds {
    bounds.grown(0.01 * bounds.size())
}

/// Moves each cell back from its neighbours by half the `gap`.
pub(super) fn open_gap(cells: &mut [Cell], gap: f64) {
    if gap > 0.0 {
        for plane in cells.iter_mut().flat_map(|cell| &mut cell.planes) {
            plane.point -= plane.normal * (gap / 2.0);
        }
    }
}

/// The Voronoi cell of each site, as far as it lies near `bounds`. A site at the place of an earlier one is left out.
pub(super) fn voronoi(
    sites: Vec<DVec3>,
    pattern: &Pattern,
    bounds: &Bounds,
    context: &Context,
) -> Result<Vec<Cell>> {
    let sites = weld(&Mesh::new(sites, Topology::default()), 1e-6 * bounds.size(), |_| 0, context)?.positions;
    context.check()?;
    let diagram = Voronoi::new(&sites, distance_scale(pattern), bounds);
    (0..sites.len()).into_par_iter().map(|site| diagram.cell(site, context)).collect()
}

/// The linear map after which distances are measured. Shrinking them along an axis makes the cells long on it.
fn distance_scale(pattern: &Pattern) -> DMat3 {
    if let Pattern::Wood { grain, stretch } = *pattern {
        DMat3::IDENTITY - outer(grain, grain) * (1.0 - 1.0 / stretch)
    } else {
        DMat3::IDENTITY
    }
}

/// The space in which distances between sites are measured.
struct ScaledSpace {
    origin: DVec3,
    scale: DMat3,
}

impl ScaledSpace {
    fn map(&self, point: DVec3) -> DVec3 {
        self.scale * (point - self.origin)
    }
}

/// What the cells of one diagram share.
struct Voronoi<'a> {
    sites: &'a [DVec3],
    space: ScaledSpace,
    /// The metric tensor of `space`. It maps the offset between two sites to the normal of their bisector.
    metric: DMat3,
    /// Each site in `space`, with its index.
    tree: RTree<GeomWithData<[f64; 3], usize>>,
    whole_box: Solid,
    tolerance: f64,
}

impl<'a> Voronoi<'a> {
    fn new(sites: &'a [DVec3], scale: DMat3, bounds: &Bounds) -> Self {
        let space = ScaledSpace { origin: bounds.centre(), scale };
        let entries = (0..sites.len()).map(|site| GeomWithData::new(space.map(sites[site]).to_array(), site));
        Self {
            sites,
            metric: scale.transpose() * scale,
            tree: RTree::bulk_load(entries.collect()),
            space,
            whole_box: Solid::of_box(&tiled_box(bounds)),
            tolerance: (1e-11 * bounds.size()).max(1e-14 * bounds.reach()),
        }
    }

    fn cell(&self, own: usize, context: &Context) -> Result<Cell> {
        let site = self.sites[own];
        let scaled_site = self.space.map(site);
        let squared_radius_of = |solid: &Solid| {
            let distances =
                solid.points.iter().map(|&point| self.space.map(point).distance_squared(scaled_site));
            distances.fold(0.0, f64::max)
        };
        let mut solid = self.whole_box.clone();
        let mut squared_radius = squared_radius_of(&solid);
        let mut planes = Vec::new();
        let neighbours = self.tree.nearest_neighbor_iter_with_distance_2(scaled_site.to_array());
        for (rank, (neighbour, squared_distance)) in neighbours.enumerate() {
            context.check_at(rank)?;
            // A site that is twice as far as the cell's farthest corner can't cut it, nor can any after it.
            if squared_distance > 4.0 * squared_radius {
                break;
            }
            if neighbour.data == own {
                continue;
            }
            let other = self.sites[neighbour.data];
            let bisector = Plane {
                point: site.midpoint(other),
                normal: (self.metric * (other - site)).normalize_or_zero(),
            };
            if let Some(smaller) = clip(&solid, bisector, self.tolerance, context)? {
                solid = smaller;
                squared_radius = squared_radius_of(&solid);
                planes.push(bisector);
            }
        }
        // A later bisector may have removed all of an earlier one's face.
        planes.retain(|plane| solid.caps.iter().any(|cap| cap.plane == *plane));
        Ok(Cell { planes, bounds: solid.bounds() })
    }
}

/// About `count` bricks in running bond. They lie level, and are twice as long as they are high and deep.
pub(super) fn bricks(count: usize, bounds: &Bounds, context: &Context) -> Result<Vec<Cell>> {
    const X: usize = 0;
    const Z: usize = 2;
    let extent = bounds.extent();
    let [length_axis, depth_axis] = if extent.x >= extent.z { [X, Z] } else { [Z, X] };
    let counts = brick_counts(count, bounds, length_axis, depth_axis);
    let mut cells = Vec::new();
    for course in 0..counts.y as usize {
        // Every second course is shifted by half a brick, and so has one more.
        let shift = course % 2;
        for row in 0..counts[depth_axis] as usize {
            for brick in 0..counts[length_axis] as usize + shift {
                context.check_at(cells.len())?;
                let mut place = DVec3::new(0.0, course as f64, 0.0);
                place[depth_axis] = row as f64;
                place[length_axis] = brick as f64 - 0.5 * shift as f64;
                cells.push(brick_cell(place, counts, bounds));
            }
        }
    }
    Ok(cells)
}

/// How many bricks lie along each axis. It shrinks them in small steps until there are at least `count` in all.
fn brick_counts(count: usize, bounds: &Bounds, length_axis: usize, depth_axis: usize) -> DVec3 {
    const MOST_STEPS: usize = 4000;
    let proportions = DVec3::ONE + DVec3::AXES[length_axis];
    let mut height = bounds.size();
    for _ in 0..MOST_STEPS {
        let counts = (bounds.extent() / (proportions * height)).round().max(DVec3::ONE);
        let shifted_courses = (counts.y / 2.0).floor();
        if counts.element_product() + shifted_courses * counts[depth_axis] >= count as f64 {
            return counts;
        }
        height *= 0.99;
    }
    DVec3::ONE
}

/// The brick whose lowest corner is at `place`, counted in bricks, in a wall of `counts` bricks that fills `bounds`.
fn brick_cell(place: DVec3, counts: DVec3, bounds: &Bounds) -> Cell {
    let position = |place: DVec3| bounds.min + bounds.extent() * place / counts;
    let has_lower_neighbour = place.cmpgt(DVec3::ZERO);
    let has_upper_neighbour = (place + 1.0).cmplt(counts);
    let whole = tiled_box(bounds);
    let own = Bounds {
        min: DVec3::select(has_lower_neighbour, position(place), whole.min),
        max: DVec3::select(has_upper_neighbour, position(place + 1.0), whole.max),
    };
    let mut planes = Vec::new();
    for axis in 0..3 {
        let [lower, upper] = Plane::box_sides(&own, axis);
        if has_lower_neighbour.test(axis) {
            planes.push(lower);
        }
        if has_upper_neighbour.test(axis) {
            planes.push(upper);
        }
    }
    Cell { planes, bounds: own }
}
