//! Convex cells, which solids are clipped to.

use flinders_mesh::Bounds;
use glam::DVec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, Envelope, RTree};

use super::cycle::Plane;

/// The space behind all of some planes. It has none on the sides where it reaches the edge of the tiling.
pub(crate) struct Cell {
    pub planes: Vec<Plane>,
    pub bounds: Bounds,
}

/// A cell with its index in the tiling, for lists that hold only some cells or are reordered.
pub(crate) struct NumberedCell<'a> {
    pub number: usize,
    pub cell: &'a Cell,
    /// Scratch space, which saves a sort from following `cell` at each comparison.
    pub sort_key: f64,
}

impl<'a> NumberedCell<'a> {
    pub fn new(number: usize, cell: &'a Cell) -> Self {
        Self { number, cell, sort_key: 0.0 }
    }

    pub fn all(cells: &'a [Cell]) -> Vec<Self> {
        cells.iter().enumerate().map(|(number, cell)| Self::new(number, cell)).collect()
    }
}

/// Finds the cells whose boxes overlap a given box.
pub(crate) struct CellIndex<'a> {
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

pub(crate) fn envelope(bounds: &Bounds) -> AABB<[f64; 3]> {
    AABB::from_corners(bounds.min.to_array(), bounds.max.to_array())
}

/// The box that is tiled for a solid within `bounds`. Its sides are clear of the solid.
pub(crate) fn tiled_box(bounds: &Bounds) -> Bounds {
    bounds.grown(0.01 * bounds.size())
}

/// The box whose lowest corner is at `place`, counted in boxes, in a grid of `counts` boxes that fills `bounds`.
pub(crate) fn box_cell(place: DVec3, counts: DVec3, bounds: &Bounds) -> Cell {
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
