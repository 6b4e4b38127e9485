//! Finds the holes of an open shell, and makes lids for them.
//!
//! Holes that lie in one plane are filled together, so that a ring gets a ring. A hole that is not flat gets the
//! triangulation of least area, by dynamic programming (Barequet and Sharir, "Filling gaps in the boundary of a
//! polyhedron"). Like a soap film, that lies close to where the shell's generalised winding number passes one half.

use std::collections::BTreeMap;

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, Mesh, Topology};
use glam::DVec3;

use super::cap;
use super::cycle::{Cap, Plane, edges_of, unmatched_edges};
use crate::triangle_points;

/// A boundary loop of a shell.
pub(crate) struct Hole {
    /// They are in the order of the face that would close it.
    pub points: Vec<u32>,
    /// A triangle of the shell that touches it.
    pub neighbour: u32,
}

/// Faces that close one or more holes.
pub(crate) struct Lid {
    /// The points of each.
    pub faces: Vec<Vec<u32>>,
    /// The triangle of the shell that they take their attributes from.
    pub neighbour: u32,
}

/// The triangles of a mesh, of which a shell is some.
#[derive(Clone, Copy)]
pub(crate) struct OpenShell<'a> {
    pub positions: &'a [DVec3],
    pub triangles: &'a [[u32; 3]],
    pub members: &'a [u32],
}

impl Hole {
    /// One polygon over it.
    pub fn as_lid(&self) -> Lid {
        Lid { faces: vec![self.points.clone()], neighbour: self.neighbour }
    }

    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        self.points.iter().zip(self.points.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
    }
}

impl OpenShell<'_> {
    pub fn position(&self, point: u32) -> DVec3 {
        self.positions[point as usize]
    }

    /// A face on some of its points, as a mesh of its own.
    pub fn polygon(&self, points: &[u32]) -> Mesh {
        let size = points.len() as u32;
        let positions = points.iter().map(|&point| self.position(point)).collect();
        Mesh::new(positions, Topology::polygons(std::iter::once(size), (0..size).collect()))
    }

    fn member_points(&self) -> impl Iterator<Item = (u32, [u32; 3])> {
        self.members.iter().map(|&triangle| (triangle, self.triangles[triangle as usize]))
    }

    pub fn holes(&self, context: &Context) -> Result<Vec<Hole>> {
        context.check()?;
        let reversed_edges = self.member_points().flat_map(|(_, [a, b, c])| edges_of([a, c, b])).collect();
        // For each point on a boundary, the points that a closing face goes on to.
        let mut successors = BTreeMap::<u32, Vec<u32>>::new();
        for [from, to] in unmatched_edges(reversed_edges) {
            successors.entry(from).or_default().push(to);
        }
        let mut triangle_at_point = BTreeMap::new();
        for (index, (triangle, points)) in self.member_points().enumerate() {
            context.check_at(index)?;
            for point in points {
                if successors.contains_key(&point) {
                    triangle_at_point.insert(point, triangle);
                }
            }
        }

        let mut holes = Vec::new();
        for (start, neighbour) in triangle_at_point {
            // The walk uses its edges up, so it finds nothing from the other points of the same loop.
            let mut points = Vec::new();
            let mut point = start;
            while let Some(next) = successors.get_mut(&point).and_then(Vec::pop) {
                points.push(next);
                point = next;
            }
            if points.len() >= 3 {
                holes.push(Hole { points, neighbour });
            }
        }
        Ok(holes)
    }

    /// Lids of triangles for all the `holes`. A hole within `tolerance` of a plane counts as flat.
    pub fn fitted_lids(&self, holes: &[Hole], tolerance: f64, context: &Context) -> Result<Vec<Lid>> {
        /// The search for the least area takes cubic time.
        const MOST_POINTS: usize = 200;
        /// A hole is tried in the planes of so many of the holes before it.
        const MOST_PLANES: usize = 64;
        let mut lids = Vec::new();
        let mut flat: Vec<(Cap, u32)> = Vec::new();
        let mut border_normals = None;
        for hole in holes {
            context.check()?;
            let polygon = self.polygon(&hole.points);
            let own_plane = Plane { point: polygon.positions[0], normal: polygon.face_normal(0) };
            let lies_in =
                |plane: &Plane| polygon.positions.iter().all(|&point| plane.height(point).abs() <= tolerance);
            if let Some((cap, _)) = flat.iter_mut().take(MOST_PLANES).find(|(cap, _)| lies_in(&cap.plane)) {
                cap.edges.extend(hole.edges());
            } else if lies_in(&own_plane) {
                flat.push((Cap { plane: own_plane, edges: hole.edges().collect() }, hole.neighbour));
            } else {
                let triangles = if hole.points.len() <= MOST_POINTS {
                    self.least_area(hole, border_normals.get_or_insert_with(|| self.border_normals(holes)))
                } else {
                    let in_shell = |corners: [u32; 3]| corners.map(|corner| hole.points[corner as usize]);
                    triangle_points(&polygon).into_iter().map(in_shell).collect()
                };
                lids.push(Lid {
                    faces: triangles.into_iter().map(Vec::from).collect(),
                    neighbour: hole.neighbour,
                });
            }
        }
        for (cap, neighbour) in flat {
            lids.push(Lid { faces: self.fill_flat(cap, context)?, neighbour });
        }
        lids.retain(|lid| !lid.faces.is_empty());
        Ok(lids)
    }

    fn fill_flat(&self, cap: Cap, context: &Context) -> Result<Vec<Vec<u32>>> {
        let bounds = Bounds::of(cap.edges.iter().map(|&[from, _]| self.position(from)));
        let grid_size = (1e-10 * bounds.size()).max(1e-15 * bounds.reach()).max(f64::MIN_POSITIVE);
        let filling = cap::fill_edges(cap.edges.clone(), cap.plane, self.positions, grid_size, context)?;
        // Where the filling has used one point for two, the edges that it misses are closed by triangles without area.
        let mut triangles = filling.triangles;
        let filled_edges = triangles.iter().flat_map(|&[a, b, c]| edges_of([a, c, b]));
        let missed = unmatched_edges(cap.edges.iter().copied().chain(filled_edges).collect());
        if let Some(&[apex, _]) = missed.first() {
            triangles.extend(
                missed.iter().filter(|edge| !edge.contains(&apex)).map(|&[from, to]| [apex, from, to]),
            );
        }
        Ok(triangles.into_iter().map(Vec::from).collect())
    }

    /// For each edge of the `holes`, the normal of the shell's triangle there.
    fn border_normals(&self, holes: &[Hole]) -> BTreeMap<[u32; 2], DVec3> {
        let mut normals: BTreeMap<_, _> =
            holes.iter().flat_map(Hole::edges).map(|edge| (edge, DVec3::ZERO)).collect();
        for (_, points) in self.member_points() {
            for [from, to] in edges_of(points) {
                if let Some(normal) = normals.get_mut(&[to, from]) {
                    *normal = double_area(points.map(|point| self.position(point))).normalize_or_zero();
                }
            }
        }
        normals
    }

    fn least_area(&self, hole: &Hole, border_normals: &BTreeMap<[u32; 2], DVec3>) -> Vec<[u32; 3]> {
        /// A triangle that folds back onto the shell costs this many times its area. Otherwise the lid of a steep roof
        /// would be the roof itself.
        const FOLD_PENALTY: f64 = 10.0;
        const FOLDED: f64 = -0.995;
        let count = hole.points.len();
        let positions: Vec<DVec3> = hole.points.iter().map(|&point| self.position(point)).collect();
        let normals: Vec<DVec3> = hole.edges().map(|edge| border_normals[&edge]).collect();
        let cost_of = |[first, apex, last]: [usize; 3]| {
            let normal = double_area([positions[first], positions[apex], positions[last]]);
            let area = normal.length();
            let folds = |from: usize, to: usize| {
                (from + 1) % count == to && normal.dot(normals[from]) < FOLDED * area
            };
            if folds(first, apex) || folds(apex, last) || folds(last, first) {
                FOLD_PENALTY * area
            } else {
                area
            }
        };

        // For the points from `first` to `last`: the least cost, and the apex of the triangle on that chord.
        let at = |first: usize, last: usize| first * count + last;
        let mut costs = vec![0.0; count * count];
        let mut apexes = vec![0; count * count];
        for span in 2..count {
            for first in 0..count - span {
                let last = first + span;
                costs[at(first, last)] = f64::INFINITY;
                apexes[at(first, last)] = first + 1;
                for apex in first + 1..last {
                    let cost = costs[at(first, apex)] + costs[at(apex, last)] + cost_of([first, apex, last]);
                    if cost < costs[at(first, last)] {
                        costs[at(first, last)] = cost;
                        apexes[at(first, last)] = apex;
                    }
                }
            }
        }
        let mut triangles = Vec::new();
        let mut chords = vec![[0, count - 1]];
        while let Some([first, last]) = chords.pop() {
            if last > first + 1 {
                let apex = apexes[at(first, last)];
                triangles.push([first, apex, last].map(|corner| hole.points[corner]));
                chords.extend([[first, apex], [apex, last]]);
            }
        }
        triangles
    }
}
