//! Convex cells that tile a box: those of a Voronoi diagram, or bricks. And a solid's part in each.

use flinders_mesh::Bounds;
use glam::{DMat3, DVec3};
use rayon::prelude::*;
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use super::solid::{Plane, Solid};

pub(super) struct Cell {
    pub planes: Vec<Plane>,
    pub bounds: Bounds,
}

pub(super) fn envelope(bounds: &Bounds) -> AABB<[f64; 3]> {
    AABB::from_corners(bounds.min.to_array(), bounds.max.to_array())
}

/// The cell of each of some distinct `sites`, as far as it lies near `bounds`. Distances are measured after `squeeze`.
pub(super) fn voronoi(sites: &[DVec3], squeeze: DMat3, bounds: &Bounds) -> Vec<Cell> {
    let squeezed = |point: DVec3| squeeze * (point - bounds.centre());
    let tree = RTree::bulk_load(
        sites.iter().zip(0..).map(|(&site, at)| GeomWithData::new(squeezed(site).to_array(), at)).collect(),
    );
    let (room, metric) = (Solid::of_box(&bounds.grown(0.01 * bounds.size())), squeeze.transpose() * squeeze);
    let tolerance = (1e-11 * bounds.size()).max(1e-14 * bounds.reach());
    let cell = |(own, &site): (usize, &DVec3)| {
        let reach = |cell: &Solid| {
            cell.points
                .iter()
                .map(|&point| squeezed(point).distance_squared(squeezed(site)))
                .fold(0.0, f64::max)
        };
        let (mut cell, mut planes, mut farthest) = (room.clone(), Vec::new(), reach(&room));
        for (other, distance) in tree.nearest_neighbor_iter_with_distance_2(squeezed(site).to_array()) {
            // A site that is twice as far as the cell's farthest corner can't cut it, nor can any after it.
            if distance > 4.0 * farthest {
                break;
            }
            let other: usize = other.data;
            let plane = Plane {
                point: site.midpoint(sites[other]),
                normal: (metric * (sites[other] - site)).normalize_or_zero(),
            };
            if let Some(smaller) = cell.clipped(plane, tolerance).filter(|_| other != own) {
                (farthest, cell) = (reach(&smaller), smaller);
                planes.push(plane);
            }
        }
        planes.retain(|plane| {
            cell.caps.iter().any(|cap| (cap.plane.point, cap.plane.normal) == (plane.point, plane.normal))
        });
        Cell { planes, bounds: Bounds::of(cell.points) }
    };
    sites.par_iter().enumerate().map(cell).collect()
}

/// About `count` bricks in running bond. They lie level, and are twice as long as they are high.
pub(super) fn bricks(count: usize, bounds: &Bounds) -> Vec<Cell> {
    let (extent, along) = (bounds.extent(), if bounds.extent().x >= bounds.extent().z { 0 } else { 2 });
    let proportions = DVec3::ONE + DVec3::AXES[along];
    let counts_at = |height: f64| (extent / (proportions * height)).round().max(DVec3::ONE);
    // Each second course has one brick more, since it has two halves.
    let total = |counts: DVec3| counts.element_product() + (counts.y / 2.0).floor() * counts[2 - along];
    let heights = std::iter::successors(Some(bounds.size()), |height| Some(0.99 * height)).take(4000);
    let counts = heights.map(counts_at).find(|&counts| total(counts) >= count as f64).unwrap_or(DVec3::ONE);
    let (room, mut cells) = (bounds.grown(0.01 * bounds.size()), Vec::new());
    for (course, leaf) in (0..counts.y as usize)
        .flat_map(|course| (0..counts[2 - along] as usize).map(move |leaf| (course, leaf)))
    {
        for brick in 0..counts[along] as usize + course % 2 {
            let mut place = DVec3::new(leaf as f64, course as f64, leaf as f64);
            place[along] = brick as f64 - 0.5 * (course % 2) as f64;
            let [min, max] = [place, place + 1.0].map(|place| bounds.min + extent * place / counts);
            let is_inner = [place.cmpgt(DVec3::ZERO), (place + 1.0).cmplt(counts)];
            let own = Bounds {
                min: DVec3::select(is_inner[0], min, room.min),
                max: DVec3::select(is_inner[1], max, room.max),
            };
            let planes = Plane::around(&own).enumerate().filter(|(at, _)| is_inner[at % 2].test(at / 2));
            cells.push(Cell { planes: planes.map(|plane| plane.1).collect(), bounds: own });
        }
    }
    cells
}

/// Calls `finish` with the part of `solid` in each cell, and the cell's number. The cells are halved again and again,
/// and each half gets only what lies in its box, so a cell meets only the faces near it.
pub(super) fn share_out<T: Send>(
    solid: &Solid,
    cells: &mut [(usize, &Cell)],
    tolerance: f64,
    finish: &(impl Fn(usize, &Solid) -> T + Sync),
) -> Vec<T> {
    let clipped = |planes: &mut dyn Iterator<Item = Plane>| {
        planes.fold(None, |part: Option<Solid>, plane| {
            part.as_ref().unwrap_or(solid).clipped(plane, tolerance).or(part)
        })
    };
    if let [(number, cell)] = cells {
        let part = clipped(&mut cell.planes.iter().copied());
        return Some(part.as_ref().unwrap_or(solid))
            .filter(|part| !part.is_empty())
            .map(|part| finish(*number, part))
            .into_iter()
            .collect();
    }
    let around = Bounds::around(cells.iter().map(|cell| cell.1.bounds)).grown(1000.0 * tolerance);
    // A clip that would take little away is not worth its copy.
    let own = Bounds::of(solid.points.iter().copied());
    let overhang = |plane: &Plane| {
        plane.height(own.min).max(plane.height(own.max)) / own.extent().dot(plane.normal.abs())
    };
    let part = clipped(&mut Plane::around(&around).filter(|plane| overhang(plane) > 0.2));
    let part = part.as_ref().unwrap_or(solid);
    if part.is_empty() || cells.is_empty() {
        return Vec::new();
    }
    let axis = Bounds::of(cells.iter().map(|cell| cell.1.bounds.centre())).extent().max_position();
    cells.sort_by(|a, b| a.1.bounds.centre()[axis].total_cmp(&b.1.bounds.centre()[axis]));
    let (lower, upper) = cells.split_at_mut(cells.len() / 2);
    let (mut lower, upper) = rayon::join(
        || share_out(part, lower, tolerance, finish),
        || share_out(part, upper, tolerance, finish),
    );
    lower.extend(upper);
    lower
}
