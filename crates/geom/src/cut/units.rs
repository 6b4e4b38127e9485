//! The smallest things that a cut hands out, as graphs: triangles, polygons or points.

use flinders_mesh::{NONE, tabulate};
use glam::DVec3;

use super::{Base, Surface};
use crate::{Groups, Sets};

/// Nodes with a place, an area and neighbours.
pub(super) struct Graph {
    pub positions: Vec<DVec3>,
    pub areas: Vec<f64>,
    pub shells: Vec<u32>,
    pub neighbours: Groups,
}

impl Graph {
    /// The points of a surface, each with a third of the area around it.
    pub fn of_points(surface: &Surface, shell_of: impl Fn(usize) -> u32) -> Self {
        let (count, halves) = (surface.positions.len(), surface.twins.len());
        let (mut areas, mut shells) = (vec![0.0; count], vec![0; count]);
        let thirds =
            flinders_mesh::tabulate(surface.len(), |triangle| surface.area_vector(triangle).length() / 3.0);
        for (triangle, (points, third)) in surface.triangles.iter().zip(thirds).enumerate() {
            for &point in points {
                areas[point as usize] += third;
                shells[point as usize] = shell_of(triangle);
            }
        }
        // An edge on a border has no twin to lead back along it.
        let borders = flinders_mesh::indices_where(halves, |half| surface.twins[half] == NONE);
        let link =
            |at: usize| match at.checked_sub(halves).map(|border| surface.ends(borders[border] as usize)) {
                Some([from, to]) => [to, from],
                None => surface.ends(at),
            };
        Self {
            positions: surface.positions.clone(),
            areas,
            shells,
            neighbours: neighbours(count, halves + borders.len(), link),
        }
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }
}

/// For each of `count` nodes, where the links that start at it lead. A link from `NONE` is no link.
fn neighbours(count: usize, links: usize, link: impl Fn(usize) -> [u32; 2] + Sync + Send) -> Groups {
    let Groups { offsets, items } = Groups::new(count, links, |at| link(at)[0]);
    Groups { offsets, items: tabulate(items.len(), |at| link(items[at] as usize)[1]) }
}

/// Sets of triangles that no crack may part.
pub(super) struct Units<'a> {
    base: &'a Base,
    pub of_triangle: Vec<u32>,
    first_triangles: Vec<u32>,
}

impl<'a> Units<'a> {
    /// Each triangle alone; or with `polygons`, together with those across a hidden diagonal.
    pub fn new(base: &'a Base, surface: &Surface, polygons: bool) -> Self {
        let sets = Sets::joined(surface.len(), if polygons { surface.len() } else { 0 }, |sets, triangle| {
            for other in surface.neighbours(triangle) {
                // An edge inside one triangle of the base was made by subdivision, and is visible.
                let [own, theirs] =
                    [triangle, other].map(|triangle| base.source_of(surface, triangle).face as usize);
                let same_face = own == theirs
                    || base
                        .polygons
                        .as_ref()
                        .is_some_and(|labels| labels[own] >= 0 && labels[own] == labels[theirs]);
                if same_face && surface.origins[triangle] != surface.origins[other] {
                    sets.join(triangle as u32, other as u32);
                }
            }
        });
        let (of_triangle, first_triangles) = sets.numbered();
        Self { base, of_triangle, first_triangles }
    }

    /// The units, at their centres. Two are neighbours where `crosses` holds for the triangles on an edge.
    pub fn graph(&self, surface: &Surface, crosses: impl Fn(usize, usize) -> bool + Sync + Send) -> Graph {
        let centre = |triangle: usize| surface.corners(triangle).iter().sum::<DVec3>() / 3.0;
        let mut positions =
            tabulate(self.first_triangles.len(), |unit| centre(self.first_triangles[unit] as usize));
        let mut areas = vec![0.0; positions.len()];
        for (triangle, unit) in self.of_triangle.iter().map(|&unit| unit as usize).enumerate() {
            let area = surface.area_vector(triangle).length();
            areas[unit] += area;
            if area > 0.0 {
                positions[unit] = positions[unit].lerp(centre(triangle), area / areas[unit]);
            }
        }
        let links = tabulate(surface.twins.len(), |half| match surface.twins[half] as usize {
            twin if twin != NONE as usize && crosses(half / 3, twin / 3) => {
                [half, twin].map(|at| self.of_triangle[at / 3])
            }
            _ => [NONE; 2],
        });
        let shell =
            |unit: usize| self.base.shell_of[surface.origins[self.first_triangles[unit] as usize] as usize];
        let shells = tabulate(positions.len(), shell);
        Graph {
            neighbours: neighbours(positions.len(), links.len(), |at| links[at]),
            positions,
            areas,
            shells,
        }
    }
}
