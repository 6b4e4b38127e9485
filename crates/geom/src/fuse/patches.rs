//! Cuts triangles in general position along each other, in floating point, and groups the facets into patches.
//!
//! That is many times as fast as exact arithmetic. New points are named by the edges and triangles that meet in them, so
//! all triangles agree on which there are. Each step checks its result, and gives nothing if rounding has misled it.

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use glam::{DVec2, DVec3};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::crossings::{Crossing, Piercing, area, crossings, volume};
use crate::edges::edges;
use crate::{Groups, Rays, Sets};

/// Surfaces that end where they meet others.
pub(super) struct Patches {
    pub points: Vec<DVec3>,
    pub facets: Vec<[u32; 3]>,
    /// The triangle that each facet is a part of.
    pub sources: Vec<u32>,
    pub patch_of_facet: Vec<u32>,
    pub count: usize,
}

struct Cutter<'a> {
    rays: &'a Rays<'a>,
    crossings: Vec<Crossing>,
    /// The source's points, then one for each of the `piercings`, then those where three triangles meet.
    points: Vec<DVec3>,
    first_piercing: usize,
    piercings: Vec<Piercing>,
    /// The points along each crossing, in order.
    chains: Vec<Vec<u32>>,
}

pub(super) fn patches(
    positions: &[DVec3],
    triangle_count: usize,
    rays: &Rays,
    context: &Context,
) -> Result<Option<Patches>> {
    let Some(crossings) = crossings(positions, rays, context)? else { return Ok(None) };
    context.limits.check_faces(triangle_count + 4 * crossings.len())?;
    // Item 2n is crossing n in its first triangle, and 2n + 1 in its second.
    let in_triangle = Groups::try_new(triangle_count, 2 * crossings.len(), context, |item| {
        crossings[item / 2].triangles[item % 2]
    })?;
    let mut cutter = Cutter::new(positions, rays, crossings);
    let triples =
        in_triangle.try_map(context, |triangle, items| cutter.triple_points(triangle, items, context))?;
    if cutter.add_triple_points(triples.into_iter().flatten()).is_none() {
        return Ok(None);
    }
    let parts = in_triangle.try_map(context, |triangle, items| {
        Ok(if items.is_empty() { Some(Vec::new()) } else { cutter.divide(triangle, items) })
    })?;

    let mut facets = Vec::new();
    let mut sources = Vec::new();
    for (triangle, parts) in parts.into_iter().enumerate() {
        let Some(parts) = parts else { return Ok(None) };
        if parts.is_empty() {
            facets.push(rays.points(triangle));
        }
        facets.extend(parts);
        sources.resize(facets.len(), triangle as u32);
    }

    let half_edge = |half: usize| [facets[half / 3][half % 3], facets[half / 3][(half + 1) % 3]];
    let sets = Sets::new(facets.len());
    for (edge, halves) in edges(cutter.points.len(), 3 * facets.len(), context, half_edge)?.iter().enumerate()
    {
        context.check_at(edge)?;
        match *halves {
            [a, b] if half_edge(a as usize) != half_edge(b as usize) => sets.join(a / 3, b / 3),
            // Two surfaces cross here.
            [_, _, _, _] => {}
            _ => return Ok(None),
        }
    }
    let (patch_of_facet, firsts) = sets.numbered();
    Ok(Some(Patches { points: cutter.points, facets, sources, patch_of_facet, count: firsts.len() }))
}

/// Where three triangles meet.
struct TriplePoint {
    /// In ascending order.
    triangles: [u32; 3],
    position: DVec3,
}

impl<'a> Cutter<'a> {
    fn new(positions: &[DVec3], rays: &'a Rays<'a>, crossings: Vec<Crossing>) -> Self {
        let mut piercings: Vec<Piercing> = crossings.iter().flat_map(|crossing| crossing.ends).collect();
        piercings.sort_unstable();
        piercings.dedup();
        let mut points = positions.to_vec();
        for &Piercing { edge, triangle } in &piercings {
            let [from, to] = edge.map(|point| positions[point as usize]);
            let [start, end] = [from, to].map(|point| volume(rays.corners(triangle as usize), point));
            points.push(from.lerp(to, start / (start - end)));
        }
        let point_of =
            |end: Piercing| (positions.len() + piercings.partition_point(|&other| other < end)) as u32;
        let chains = crossings.iter().map(|crossing| crossing.ends.map(point_of).into()).collect();
        Self { rays, crossings, points, first_piercing: positions.len(), piercings, chains }
    }

    /// Maps a point into the plane of `triangle`, which then runs anticlockwise.
    fn flattener(&self, triangle: usize) -> impl Fn(u32) -> DVec2 {
        let corners @ [origin, next, _] = self.rays.corners(triangle);
        let across = (next - origin).normalize();
        let up = double_area(corners).normalize().cross(across);
        move |point| {
            let offset = self.points[point as usize] - origin;
            DVec2::new(offset.dot(across), offset.dot(up))
        }
    }

    /// Where the crossings of `triangle` with later ones cross each other.
    fn triple_points(&self, triangle: usize, items: &[u32], context: &Context) -> Result<Vec<TriplePoint>> {
        let mut found = Vec::new();
        if items.len() < 2 {
            return Ok(found);
        }
        let flat = self.flattener(triangle);
        let ends_of = |crossing: usize| [self.chains[crossing][0], self.chains[crossing][1]];
        let later: Vec<usize> =
            items.iter().filter(|&item| item % 2 == 0).map(|&item| item as usize / 2).collect();
        for (index, &first) in later.iter().enumerate() {
            context.check_at(index)?;
            let [a, b] = ends_of(first).map(&flat);
            for &second in &later[index + 1..] {
                let [c, d] = ends_of(second).map(&flat);
                let [start, end] = [area([c, d, a]), area([c, d, b])];
                if start * end < 0.0 && area([a, b, c]) * area([a, b, d]) < 0.0 {
                    let [from, to] = ends_of(first).map(|point| self.points[point as usize]);
                    let [second, third] =
                        [first, second].map(|crossing| self.crossings[crossing].triangles[1]);
                    let position = from.lerp(to, start / (start - end));
                    found.push(TriplePoint { triangles: [triangle as u32, second, third], position });
                }
            }
        }
        Ok(found)
    }

    fn add_triple_points(&mut self, triples: impl Iterator<Item = TriplePoint>) -> Option<()> {
        for TriplePoint { triangles: [a, b, c], position } in triples {
            for pair in [[a, b], [a, c], [b, c]] {
                let crossing =
                    self.crossings.binary_search_by_key(&pair, |crossing| crossing.triangles).ok()?;
                let chain = &mut self.chains[crossing];
                let start = self.points[chain[0] as usize];
                let is_before =
                    |&point: &u32| self.points[point as usize].distance(start) < position.distance(start);
                let place = 1 + chain[1..chain.len() - 1].partition_point(is_before);
                chain.insert(place, self.points.len() as u32);
            }
            self.points.push(position);
        }
        Some(())
    }

    /// The constrained Delaunay triangulation of `triangle` with its crossings.
    fn divide(&self, triangle: usize, items: &[u32]) -> Option<Vec<[u32; 3]>> {
        let corners @ [a, b, c] = self.rays.points(triangle);
        let chains = items.iter().map(|&item| &self.chains[item as usize / 2]);
        let mut points: Vec<u32> = chains.clone().flatten().copied().chain(corners).collect();
        points.sort_unstable();
        points.dedup();
        let sides = [[a, b], [b, c], [c, a]].map(|side| self.side_chain(side, &points));

        let flat = self.flattener(triangle);
        let mut delaunay = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
        let mut handles = Vec::new();
        for &point in &points {
            let DVec2 { x, y } = flat(point);
            handles.push(delaunay.insert(Point2::new(x, y)).ok()?);
        }
        if delaunay.num_vertices() != points.len() {
            return None;
        }
        for &ends in chains.chain(&sides).flat_map(|chain| chain.array_windows::<2>()) {
            let [from, to] = ends.map(|point| handles[points.partition_point(|&other| other < point)]);
            if delaunay.try_add_constraint(from, to).len() != 1 {
                return None;
            }
        }

        // Rounding dents the sides, and the triangulation fills the dents.
        let is_dent =
            |facet: &[u32; 3]| sides.iter().any(|side| facet.iter().all(|point| side.contains(point)));
        let all =
            delaunay.inner_faces().map(|face| face.vertices().map(|vertex| points[vertex.fix().index()]));
        let facets: Vec<[u32; 3]> = all.filter(|facet| !is_dent(facet)).collect();
        // Euler's formula, for a polygon with points inside it.
        let on_border: usize = sides.iter().map(|side| side.len() - 1).sum();
        (facets.len() + on_border + 2 == 2 * points.len()).then_some(facets)
    }

    /// Those of the `points` that lie on the edge `from` to `to`, in order and with both ends.
    fn side_chain(&self, [from, to]: [u32; 2], points: &[u32]) -> Vec<u32> {
        let is_on_side = |&point: &u32| {
            let piercing =
                (point as usize).checked_sub(self.first_piercing).and_then(|index| self.piercings.get(index));
            piercing.is_some_and(|piercing| piercing.edge == [from.min(to), from.max(to)])
        };
        let mut chain: Vec<u32> = points.iter().copied().filter(is_on_side).collect();
        let distance = |point: u32| self.points[point as usize].distance(self.points[from as usize]);
        chain.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        chain.insert(0, from);
        chain.push(to);
        chain
    }
}
