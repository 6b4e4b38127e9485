//! Convex cells that tile a box: those of a Voronoi diagram, or bricks.
//!
//! Each Voronoi cell is made by itself. It starts as the box, and is clipped by the bisectors between its site and the
//! others, nearest first, until the rest are beyond its security radius.

use flinders_job::{Context, Result};
use flinders_mesh::math::outer;
use flinders_mesh::{Bounds, Mesh, Topology};
use glam::{DMat3, DVec3};
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::settings::Pattern;
use crate::solid::cell::{Cell, box_cell, tiled_box};
use crate::solid::clip::clip;
use crate::solid::cycle::{Cap, Plane, Solid};
use crate::weld::weld;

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

/// The polygon between the cells of two sites. It faces from the first to the second.
pub(super) struct VoronoiFace {
    pub sites: [usize; 2],
    pub corners: Vec<DVec3>,
}

/// The faces of the Voronoi diagram of distinct `sites`, as far as they lie near `bounds`.
pub(super) fn voronoi_faces(sites: &[DVec3], bounds: &Bounds, context: &Context) -> Result<Vec<VoronoiFace>> {
    let diagram = Voronoi::new(sites, DMat3::IDENTITY, bounds);
    let of_sites = (0..sites.len()).into_par_iter().map(|site| diagram.faces(site, context));
    Ok(of_sites.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The linear map after which distances are measured. Shrinking them along an axis makes the cells long on it.
fn distance_scale(pattern: &Pattern) -> DMat3 {
    if let Pattern::Wood { grain, stretch } = *pattern {
        shrunk_along(grain, stretch)
    } else {
        DMat3::IDENTITY
    }
}

/// The map that makes lengths along the unit vector `axis` shorter by `factor`.
pub(super) fn shrunk_along(axis: DVec3, factor: f64) -> DMat3 {
    DMat3::IDENTITY - outer(axis, axis) * (1.0 - 1.0 / factor)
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
        let (solid, bisectors) = self.clip_box(own, context)?;
        Ok(Cell { planes: bisectors.into_iter().map(|(_, plane)| plane).collect(), bounds: solid.bounds() })
    }

    /// The faces that a cell shares with those of later sites.
    fn faces(&self, own: usize, context: &Context) -> Result<Vec<VoronoiFace>> {
        let (solid, bisectors) = self.clip_box(own, context)?;
        let mut faces = Vec::new();
        for (neighbour, plane) in bisectors.into_iter().filter(|&(neighbour, _)| neighbour > own) {
            let Some(Cap { edges, .. }) = solid.caps.iter().find(|cap| cap.plane == plane) else { continue };
            let successor = |&point: &u32| edges.iter().find(|&&[from, _]| from == point).map(|&[_, to]| to);
            let ring = std::iter::successors(Some(edges[0][0]), successor).take(edges.len());
            faces.push(VoronoiFace {
                sites: [own, neighbour],
                corners: ring.map(|point| solid.points[point as usize]).collect(),
            });
        }
        Ok(faces)
    }

    /// A cell as a solid, and each neighbouring site with the plane that parts it from that.
    fn clip_box(&self, own: usize, context: &Context) -> Result<(Solid, Vec<(usize, Plane)>)> {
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
                planes.push((neighbour.data, bisector));
            }
        }
        // A later bisector may have removed all of an earlier one's face.
        planes.retain(|(_, plane)| solid.caps.iter().any(|cap| cap.plane == *plane));
        Ok((solid, planes))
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
                cells.push(box_cell(place, counts, bounds));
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
