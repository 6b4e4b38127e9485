//! The mesh arrangement of closed shells (Zhou, Grinspun, Zorin and Jacobson, "Mesh arrangements for solid geometry").
//!
//! `manifold-rust` cuts the triangles along each other in exact arithmetic, and finds the cells between them. Here each
//! cell gets a winding number for each shell. One ray gives those of one cell, and the rest follow wall by wall.
//!
//! Shells that only cross, and nowhere touch, need no exact arithmetic. They are cut into [`Patches`], and each side of a
//! patch counts as a cell.

use flinders_job::{Context, Result, guarded};
use flinders_mesh::math::double_area;
use flinders_mesh::tabulate;
use glam::DVec3;
use manifold_rust::cancel::CancelToken;
use manifold_rust::linalg::Vec3;
use manifold_rust::progress::ProgressReporter;
use manifold_rust::robust::cells::{ANTI, CellComplex, NORMAL, build_cells_with_progress};
use manifold_rust::robust::intersection_graph::{IntersectionGraph, build_graph_with_progress};

use super::patches::{Patches, patches};
use crate::equal::try_first_by_key;
use crate::solid::bodies::TriangleId;
use crate::solid::overlap::point_under;
use crate::solid::triangle::{Origin, Triangle};
use crate::{Groups, Rays, Sets};

/// How often a shell winds around a cell. It is never 0.
#[derive(Clone, Copy)]
pub(crate) struct Winding {
    pub shell: u32,
    pub turns: i32,
}

/// A part of one of the source's triangles, which no other crosses.
struct Facet {
    points: [u32; 3],
    source: u32,
    /// The cells on its two sides.
    front: usize,
    back: usize,
}

pub(crate) struct Arrangement {
    pub points: Vec<DVec3>,
    facets: Vec<Facet>,
    /// The facets that lie on each other.
    walls: Groups,
    /// For each cell, the shells around it.
    windings: Vec<Vec<Winding>>,
}

impl Arrangement {
    pub fn new(
        positions: &[DVec3],
        triangles: &[[u32; 3]],
        shell_of_triangle: &[u32],
        context: &Context,
    ) -> Result<Self> {
        let rays = Rays::new(positions, triangles);
        if let Some(patches) = patches(positions, triangles.len(), &rays, context)?
            && let Some(arrangement) = Self::of_patches(patches, &rays, shell_of_triangle, context)?
        {
            return Ok(arrangement);
        }
        let (graph, complex) = cut_exactly(positions, triangles, context)?;
        context.limits.check_faces(graph.pieces.len())?;
        let mut facets = Vec::with_capacity(graph.pieces.len());
        for (index, piece) in graph.pieces.iter().enumerate() {
            let [front, back] = [NORMAL, ANTI].map(|side| complex.cell(index, side));
            facets.push(Facet { points: piece.vi, source: piece.tri as u32, front, back });
        }
        let firsts = try_first_by_key(facets.len(), context, |facet| {
            let mut points = facets[facet].points;
            points.sort_unstable();
            points
        })?;
        let (wall_of_facet, first_facets) = crate::number_firsts(firsts);
        let mut arrangement = Self {
            points: graph.verts_f64.iter().map(|point| DVec3::new(point.x, point.y, point.z)).collect(),
            facets,
            walls: Groups::from_dense_labels(first_facets.len(), &wall_of_facet, context)?,
            windings: vec![Vec::new(); complex.num_cells],
        };
        arrangement.find_windings(&rays, shell_of_triangle, context)?;
        Ok(arrangement)
    }

    /// It gives nothing if a patch lies so near another that no ray from it can be trusted.
    fn of_patches(
        patches: Patches,
        rays: &Rays,
        shell_of_triangle: &[u32],
        context: &Context,
    ) -> Result<Option<Self>> {
        let facet = |index: usize| {
            let patch = patches.patch_of_facet[index] as usize;
            Facet {
                points: patches.facets[index],
                source: patches.sources[index],
                front: 2 * patch,
                back: 2 * patch + 1,
            }
        };
        let count = patches.facets.len();
        let mut arrangement = Self {
            facets: tabulate(count, facet),
            points: patches.points,
            walls: Groups::try_new(count, count, context, |facet| facet as u32)?,
            windings: Vec::new(),
        };
        let members = Groups::from_dense_labels(patches.count, &patches.patch_of_facet, context)?;
        let probes =
            members.try_map(context, |_, walls| Ok(arrangement.probe(walls, rays, shell_of_triangle)))?;
        for (probe, walls) in probes.into_iter().zip(members.iter()) {
            let Some(Probe { windings, is_clear: true, .. }) = probe else { return Ok(None) };
            let mut behind = windings.clone();
            add(&mut behind, shell_of_triangle[patches.sources[walls[0] as usize] as usize], 1);
            arrangement.windings.extend([windings, behind]);
        }
        Ok(Some(arrangement))
    }

    /// The surface of the cells for which `is_solid` holds. That must not turn false as a winding number rises.
    pub fn surface(&self, is_solid: impl Fn(&[Winding]) -> bool) -> Vec<Triangle> {
        let is_solid: Vec<bool> = self.windings.iter().map(|windings| is_solid(windings)).collect();
        let mut triangles = Vec::new();
        for wall in self.walls.iter() {
            // The first that faces outward is kept. The source's own faces come before its lids.
            let mut facets = wall.iter().map(|&facet| &self.facets[facet as usize]);
            if let Some(facet) = facets.find(|facet| is_solid[facet.back] && !is_solid[facet.front]) {
                triangles
                    .push(Triangle { points: facet.points, origin: Origin::outer(TriangleId(facet.source)) });
            }
        }
        triangles
    }

    /// The surface of each of `count` regions, where `region_of` gives that of a cell, if it is solid. It is given the
    /// cell's windings, and a point that is `depth` inside it. A triangle between two regions is a cap, with one index for
    /// each shell and side of a box.
    pub fn region_surfaces(
        &self,
        count: usize,
        shell_of_triangle: &[u32],
        depth: f64,
        region_of: impl Fn(&[Winding], DVec3) -> Option<usize>,
    ) -> Vec<Vec<Triangle>> {
        let regions: Vec<Option<usize>> = self
            .windings
            .iter()
            .zip(self.points_in_cells(depth))
            .map(|(windings, point)| region_of(windings, point))
            .collect();
        let mut surfaces = vec![Vec::new(); count];
        for wall in self.walls.iter() {
            let mut facets = wall.iter().map(|&facet| &self.facets[facet as usize]);
            let first = &self.facets[wall[0] as usize];
            match [regions[first.back], regions[first.front]] {
                [Some(back), Some(front)] if back != front => {
                    let [a, b, c] = first.points;
                    let normal = double_area([a, b, c].map(|point| self.points[point as usize]));
                    let side = 2 * normal.abs().max_position()
                        + usize::from(normal[normal.abs().max_position()] > 0.0);
                    let origin = Origin::cap(6 * shell_of_triangle[first.source as usize] as usize + side);
                    surfaces[back].push(Triangle { points: [a, b, c], origin });
                    surfaces[front].push(Triangle { points: [a, c, b], origin });
                }
                [Some(region), None] | [None, Some(region)] => {
                    if let Some(facet) = facets.find(|facet| regions[facet.back].is_some()) {
                        surfaces[region].push(Triangle {
                            points: facet.points,
                            origin: Origin::outer(TriangleId(facet.source)),
                        });
                    }
                }
                [Some(_), Some(_)] | [None, None] => {}
            }
        }
        surfaces
    }

    /// For each cell, a point at `depth` from its largest facet.
    fn points_in_cells(&self, depth: f64) -> Vec<DVec3> {
        let mut points = vec![DVec3::ZERO; self.windings.len()];
        let mut largest_areas = vec![-1.0; self.windings.len()];
        for facet in &self.facets {
            let corners = facet.points.map(|point| self.points[point as usize]);
            let area = double_area(corners).length();
            for (cell, depth) in [(facet.back, depth), (facet.front, -depth)] {
                if area > largest_areas[cell] {
                    largest_areas[cell] = area;
                    points[cell] = point_under(corners, depth);
                }
            }
        }
        points
    }

    fn first_facet(&self, wall: usize) -> &Facet {
        &self.facets[self.walls.get(wall)[0] as usize]
    }

    fn corners(&self, wall: usize) -> [DVec3; 3] {
        self.first_facet(wall).points.map(|point| self.points[point as usize])
    }

    fn find_windings(&mut self, rays: &Rays, shell_of_triangle: &[u32], context: &Context) -> Result<()> {
        // A spanning forest of the cells: the walls through which each is reached from a neighbour.
        let sets = Sets::new(self.windings.len());
        let mut walls_of_cell = vec![Vec::new(); self.windings.len()];
        for wall in 0..self.walls.len() {
            context.check_at(wall)?;
            let &Facet { front, back, .. } = self.first_facet(wall);
            if sets.root(front as u32) != sets.root(back as u32) {
                sets.join(front as u32, back as u32);
                walls_of_cell[front].push(wall);
                walls_of_cell[back].push(wall);
            }
        }
        let (component_of_cell, firsts) = sets.numbered();
        let component_of_wall = |wall: usize| component_of_cell[self.first_facet(wall).front];
        let components = Groups::try_new(firsts.len(), self.walls.len(), context, component_of_wall)?;
        let probes =
            components.try_map(context, |_, walls| Ok(self.probe(walls, rays, shell_of_triangle)))?;

        let mut is_reached = vec![false; self.windings.len()];
        for Probe { cell, windings, .. } in probes.into_iter().flatten() {
            self.windings[cell] = windings;
            is_reached[cell] = true;
            let mut to_visit = vec![cell];
            while let Some(cell) = to_visit.pop() {
                context.check()?;
                for &wall in &walls_of_cell[cell] {
                    let &Facet { front, back, .. } = self.first_facet(wall);
                    let next = if front == cell { back } else { front };
                    if is_reached[next] {
                        continue;
                    }
                    let mut windings = self.windings[cell].clone();
                    for facet in self.walls.get(wall).iter().map(|&facet| &self.facets[facet as usize]) {
                        add(
                            &mut windings,
                            shell_of_triangle[facet.source as usize],
                            if facet.back == next { 1 } else { -1 },
                        );
                    }
                    self.windings[next] = windings;
                    is_reached[next] = true;
                    to_visit.push(next);
                }
            }
        }
        Ok(())
    }

    /// The windings of a cell beside one of these `walls`, by a ray from that wall. Rounding could mislead it where
    /// another wall is very near, so it tries the largest until one is clear.
    fn probe(&self, walls: &[u32], rays: &Rays, shell_of_triangle: &[u32]) -> Option<Probe> {
        const MOST_TRIES: usize = 32;
        const CLEAR: f64 = 1e-7;
        let mut by_area: Vec<(f64, usize)> = walls
            .iter()
            .map(|&wall| (double_area(self.corners(wall as usize)).length(), wall as usize))
            .collect();
        let largest_first = |(a, _): &(f64, usize), (b, _): &(f64, usize)| b.total_cmp(a);
        if by_area.len() > MOST_TRIES {
            by_area.select_nth_unstable_by(MOST_TRIES, largest_first);
            by_area.truncate(MOST_TRIES);
        }
        by_area.sort_by(largest_first);

        let mut best: Option<Probe> = None;
        for &(area, wall) in &by_area {
            let size = area.sqrt();
            let corners = self.corners(wall);
            let direction = (double_area(corners).normalize_or_zero() + 0.3 * Rays::SKEW).normalize();
            // The ray starts behind the wall, so that it also sees what is near on that side.
            let lead = 1e-3 * size;
            let origin = point_under(corners, 0.0) - direction * lead;
            let is_in_wall = |triangle: usize| {
                self.walls
                    .get(wall)
                    .iter()
                    .any(|&facet| self.facets[facet as usize].source as usize == triangle)
            };
            let mut probe = Probe {
                cell: self.first_facet(wall).front,
                windings: Vec::new(),
                clearance: lead,
                is_clear: false,
            };
            rays.cast(origin, direction, f64::INFINITY, |hit| {
                if !is_in_wall(hit.triangle) {
                    probe.clearance = probe.clearance.min((hit.distance - lead).abs());
                    if hit.distance > lead {
                        add(&mut probe.windings, shell_of_triangle[hit.triangle], hit.winding());
                    }
                }
            });
            if probe.clearance > CLEAR * size {
                return Some(Probe { is_clear: true, ..probe });
            }
            if best.as_ref().is_none_or(|best| probe.clearance > best.clearance) {
                best = Some(probe);
            }
        }
        best
    }
}

/// What a ray from a wall has found.
struct Probe {
    /// The one in front of the wall.
    cell: usize,
    windings: Vec<Winding>,
    /// How far the nearest other surface was.
    clearance: f64,
    /// That is far more than rounding.
    is_clear: bool,
}

fn add(windings: &mut Vec<Winding>, shell: u32, turns: i32) {
    match windings.iter().position(|winding| winding.shell == shell) {
        Some(index) if windings[index].turns == -turns => _ = windings.swap_remove(index),
        Some(index) => windings[index].turns += turns,
        None => windings.push(Winding { shell, turns }),
    }
}

fn cut_exactly(
    positions: &[DVec3],
    triangles: &[[u32; 3]],
    context: &Context,
) -> Result<(IntersectionGraph, CellComplex)> {
    let corner = |point: u32| {
        let DVec3 { x, y, z } = positions[point as usize];
        Vec3::new(x, y, z)
    };
    let soup: Vec<[Vec3; 3]> = triangles.iter().map(|points| points.map(corner)).collect();
    // The library reports its progress a hundred times in each phase. That is when it learns of a cancellation.
    let token = CancelToken::new();
    let reporter = ProgressReporter::new({
        let token = token.clone();
        let context = context.clone();
        move |_, _| {
            if context.check().is_err() {
                token.cancel();
            }
        }
    });
    let cut = guarded("the union", || {
        let graph = build_graph_with_progress(&soup, &[], Some(&token), Some(&reporter))?;
        let complex = build_cells_with_progress(&graph, Some(&token), Some(&reporter))?;
        Some((graph, complex))
    })?;
    context.check()?;
    cut.ok_or_else(|| flinders_job::Error::new("the union of the shells has failed"))
}
