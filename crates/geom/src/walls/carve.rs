//! Divides one solid along walls: its surface by the labels that it lies in, and the walls by what is inside it.
//!
//! A triangle that is crossed gets an outline from the parts of its edges that are kept, and from the segments across
//! it. That outline is filled as a cap is, so the result is closed whatever the rounding.

use std::collections::BTreeMap;

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::complex::{Label, WallTriangle, Walls};
use super::crossings::{Crossing, Crossings, EdgeCrossings, Segment};
use crate::solid::cap::{Filling, fill_edges};
use crate::solid::cycle::{Plane, Solid, edges_of, push_edge};
use crate::solid::overlap::point_under;
use crate::solid::triangle::{Origin, Triangle};
use crate::{Groups, Rays, Sets};

/// A triangle between two labels. One on the solid's surface has [`Label::GAP`] in front.
#[derive(Clone, Copy)]
pub(crate) struct Facet {
    pub triangle: Triangle,
    pub back: Label,
    pub front: Label,
}

/// A solid that has been divided. The facets around each label are closed.
pub(crate) struct Carved {
    pub points: Vec<DVec3>,
    pub facets: Vec<Facet>,
    pub tolerance: f64,
}

/// `solid` is a whole body, so each of its polygons is a triangle. `wall_rays` has the triangles of `walls`.
pub(crate) fn carve(solid: &Solid, walls: &Walls, wall_rays: &Rays, context: &Context) -> Result<Carved> {
    let (solid_triangles, _) = solid.corners.as_chunks::<3>();
    let solid_rays = Rays::new(&solid.points[..], solid_triangles);
    let crossings = Crossings::find(&solid_rays, wall_rays, context)?;

    let mut near = Vec::new();
    wall_rays.around(solid.bounds(), 0.0, |triangle| near.push(triangle));
    near.sort_unstable();
    let mut wall_points: Vec<u32> =
        near.iter().flat_map(|&triangle| walls.triangles[triangle].points).collect();
    wall_points.sort_unstable();
    wall_points.dedup();

    // The solid's points come first, then the crossings, and then the points of the walls that are near.
    let mut points = [&solid.points[..], &crossings.points].concat();
    let first_wall_point = points.len() as u32;
    points.extend(wall_points.iter().map(|&point| walls.points[point as usize]));
    let carver = Carver {
        labels: label_points(solid, &solid_rays, walls, wall_rays, &crossings.on_solid_edges),
        windings: wind_points(&wall_points, &near, walls, &solid_rays, &crossings.on_wall_edges),
        new_wall_point: wall_points.iter().copied().zip(first_wall_point..).collect(),
        first_wall_point,
        first_crossing: solid.points.len() as u32,
        tolerance: solid.tolerance(),
        points: &points,
        walls,
        crossings: &crossings,
        context,
    };

    let segments = &crossings.segments;
    let by_solid = Groups::try_new(solid_triangles.len(), segments.len(), context, |index| {
        segments[index].solid_triangle
    })?;
    let place_in_near = |index: usize| {
        near.partition_point(|&triangle| triangle < segments[index].wall_triangle as usize) as u32
    };
    let by_wall = Groups::try_new(near.len(), segments.len(), context, place_in_near)?;
    let outer =
        (0..solid_triangles.len()).into_par_iter().try_fold(Output::default, |mut output, triangle| {
            let origin = Origin::outer(solid.polygons[triangle].source);
            carver.divide_outer(solid_triangles[triangle], origin, by_solid.get(triangle), &mut output)?;
            Ok(output)
        });
    let inner = (0..near.len()).into_par_iter().try_fold(Output::default, |mut output, index| {
        carver.trim_wall(&walls.triangles[near[index]], by_wall.get(index), &mut output)?;
        Ok(output)
    });
    let outputs: Vec<Output> = outer.chain(inner).collect::<Result<_>>()?;

    let merged = Sets::new(points.len());
    for &[a, b] in outputs.iter().flat_map(|output| &output.coincident) {
        merged.join(a, b);
    }
    let mut facets: Vec<Facet> = outputs.into_iter().flat_map(|output| output.facets).collect();
    facets.retain_mut(|facet| {
        facet.triangle.points = facet.triangle.points.map(|point| merged.root(point));
        edges_of(facet.triangle.points).iter().all(|[from, to]| from != to)
    });
    let tolerance = carver.tolerance;
    Ok(Carved { points, facets, tolerance })
}

fn sorted([from, to]: [u32; 2]) -> [u32; 2] {
    [from.min(to), from.max(to)]
}

/// The labels on the two sides of a crossing of a wall, in the order along its edge.
fn labels_at(crossing: &Crossing, walls: &Walls) -> [Label; 2] {
    let WallTriangle { back, front, .. } = walls.triangles[crossing.triangle as usize];
    if crossing.starts_behind { [back, front] } else { [front, back] }
}

/// The label that each of the solid's points lies in. Points that an uncrossed edge joins have the same.
fn label_points(
    solid: &Solid,
    surface: &Rays,
    walls: &Walls,
    wall_rays: &Rays,
    crossed: &EdgeCrossings,
) -> Vec<Label> {
    let sets = Sets::new(solid.points.len());
    let all_edges = || (0..surface.len()).flat_map(|triangle| edges_of(surface.points(triangle))).map(sorted);
    for edge @ [lower, higher] in all_edges() {
        if !crossed.contains_key(&edge) {
            sets.join(lower, higher);
        }
    }
    let mut of_roots = vec![None; solid.points.len()];
    for edge @ [lower, higher] in all_edges() {
        if let Some(along) = crossed.get(&edge) {
            let [before, _] = labels_at(&along[0], walls);
            let [_, after] = labels_at(&along[along.len() - 1], walls);
            of_roots[sets.root(lower) as usize] = Some(before);
            of_roots[sets.root(higher) as usize] = Some(after);
        }
    }
    let label = |point: usize| {
        *of_roots[sets.root(point as u32) as usize]
            .get_or_insert_with(|| locate(solid.points[point], walls, wall_rays))
    };
    (0..solid.points.len()).map(label).collect()
}

/// The label at `point`: that on the near side of the first wall on the way to any wall.
fn locate(point: DVec3, walls: &Walls, wall_rays: &Rays) -> Label {
    let Some(any) = walls.triangles.first() else { return Label(0) };
    let mut label = any.back;
    let mut nearest = f64::INFINITY;
    wall_rays.cast(point, point_under(walls.corners(any), 0.0) - point, 1.001, |hit| {
        if hit.distance < nearest {
            let wall = &walls.triangles[hit.triangle];
            nearest = hit.distance;
            label = if hit.leaving { wall.back } else { wall.front };
        }
    });
    label
}

/// How the solid's winding number changes along a wall's edge, at a crossing of its surface.
fn winding_step(crossing: &Crossing) -> i32 {
    if crossing.starts_behind { -1 } else { 1 }
}

/// The solid's winding number at each of the walls' `points`, which are those of the triangles `near`. One ray gives that
/// of one point, and the rest follow edge by edge.
fn wind_points(
    points: &[u32],
    near: &[usize],
    walls: &Walls,
    solid: &Rays,
    crossed: &EdgeCrossings,
) -> Vec<i32> {
    let place_of: FxHashMap<u32, u32> = points.iter().copied().zip(0..).collect();
    let edges: Vec<[u32; 2]> =
        near.iter().flat_map(|&triangle| edges_of(walls.triangles[triangle].points)).collect();
    let ends: Vec<u32> = edges.as_flattened().iter().map(|point| place_of[point]).collect();
    let ends_at = Groups::new(points.len(), ends.len(), |end| ends[end]);
    let mut windings = vec![None; points.len()];
    for seed in 0..points.len() {
        if windings[seed].is_some() {
            continue;
        }
        let mut winding = 0;
        solid.cast_out(walls.points[points[seed] as usize], |hit| winding += hit.winding());
        windings[seed] = Some(winding);
        let mut to_visit = vec![(seed, winding)];
        while let Some((own, winding)) = to_visit.pop() {
            for &end in ends_at.get(own) {
                let other = ends[end as usize ^ 1] as usize;
                if windings[other].is_none() {
                    let along = crossed.get(&sorted([points[own], points[other]]));
                    let rise: i32 = along.into_iter().flatten().map(winding_step).sum();
                    let next = if points[own] < points[other] { winding + rise } else { winding - rise };
                    windings[other] = Some(next);
                    to_visit.push((other, next));
                }
            }
        }
    }
    windings.into_iter().flatten().collect()
}

#[derive(Default)]
struct Output {
    facets: Vec<Facet>,
    coincident: Vec<[u32; 2]>,
}

struct Carver<'a> {
    points: &'a [DVec3],
    walls: &'a Walls,
    crossings: &'a Crossings,
    /// For each of the solid's points.
    labels: Vec<Label>,
    /// For each of `points` from `first_wall_point` on.
    windings: Vec<i32>,
    new_wall_point: FxHashMap<u32, u32>,
    first_crossing: u32,
    first_wall_point: u32,
    tolerance: f64,
    context: &'a Context,
}

impl Carver<'_> {
    fn segment(&self, index: u32) -> (&Segment, [u32; 2]) {
        let segment = &self.crossings.segments[index as usize];
        (segment, segment.ends.map(|point| self.first_crossing + point))
    }

    /// Adds the parts of one of the solid's triangles, which has these `segments` across it.
    fn divide_outer(
        &self,
        points: [u32; 3],
        origin: Origin,
        segments: &[u32],
        output: &mut Output,
    ) -> Result<()> {
        let facet = |back: Label| Facet { triangle: Triangle { points, origin }, back, front: Label::GAP };
        if segments.is_empty() {
            output.facets.push(facet(self.labels[points[0] as usize]));
            return Ok(());
        }
        self.context.check()?;
        let mut outlines = BTreeMap::<Label, Vec<[u32; 2]>>::new();
        for edge in edges_of(points) {
            let [lower, higher] = sorted(edge);
            let direction = if edge == [lower, higher] { 1 } else { -1 };
            let mut start = lower;
            let mut label = self.labels[lower as usize];
            for crossing in self.crossings.on_solid_edges.get(&[lower, higher]).into_iter().flatten() {
                let point = self.first_crossing + crossing.point;
                push_edge(outlines.entry(label).or_default(), [start, point], direction);
                start = point;
                [_, label] = labels_at(crossing, self.walls);
            }
            push_edge(outlines.entry(label).or_default(), [start, higher], direction);
        }
        for &index in segments {
            let (segment, ends) = self.segment(index);
            let wall = &self.walls.triangles[segment.wall_triangle as usize];
            push_edge(outlines.entry(wall.back).or_default(), ends, 1);
            push_edge(outlines.entry(wall.front).or_default(), ends, -1);
        }
        outlines.remove(&Label::GAP);
        for (label, edges) in outlines {
            self.fill(facet(label), edges, output)?;
        }
        Ok(())
    }

    /// Adds the part of a wall's triangle that is inside the solid.
    fn trim_wall(&self, wall: &WallTriangle, segments: &[u32], output: &mut Output) -> Result<()> {
        let new_point = |point: u32| self.new_wall_point[&point];
        let winding_at = |point: u32| self.windings[(new_point(point) - self.first_wall_point) as usize];
        let triangle =
            Triangle { points: wall.points.map(new_point), origin: Origin::cap(wall.face as usize) };
        let facet = Facet { triangle, back: wall.back, front: wall.front };
        if segments.is_empty() {
            let winding = winding_at(wall.points[0]);
            let [a, b, c] = triangle.points;
            let points = if winding > 0 { [a, b, c] } else { [a, c, b] };
            let wound = Facet { triangle: Triangle { points, ..triangle }, ..facet };
            output.facets.extend(std::iter::repeat_n(wound, winding.unsigned_abs() as usize));
            return Ok(());
        }
        self.context.check()?;
        let mut outline = Vec::new();
        for edge in edges_of(wall.points) {
            let [lower, higher] = sorted(edge);
            let direction = if edge == [lower, higher] { 1 } else { -1 };
            let mut start = new_point(lower);
            let mut winding = winding_at(lower);
            for crossing in self.crossings.on_wall_edges.get(&[lower, higher]).into_iter().flatten() {
                let point = self.first_crossing + crossing.point;
                push_edge(&mut outline, [start, point], winding * direction);
                start = point;
                winding += winding_step(crossing);
            }
            push_edge(&mut outline, [start, new_point(higher)], winding * direction);
        }
        for &index in segments {
            let (_, ends) = self.segment(index);
            push_edge(&mut outline, ends, -1);
        }
        self.fill(facet, outline, output)
    }

    /// Adds the part of the facet `whole` that has this `outline`.
    fn fill(&self, whole: Facet, outline: Vec<[u32; 2]>, output: &mut Output) -> Result<()> {
        let corners @ [a, b, c] = whole.triangle.points.map(|point| self.points[point as usize]);
        let along_a_sliver = || {
            (b - a).try_normalize().or((c - a).try_normalize()).unwrap_or(DVec3::X).any_orthonormal_vector()
        };
        let plane =
            Plane { point: a, normal: double_area(corners).try_normalize().unwrap_or_else(along_a_sliver) };
        let Filling { triangles, coincident } =
            fill_edges(outline, plane, self.points, self.tolerance / 1024.0, self.context)?;
        let facet = |points: [u32; 3]| Facet { triangle: Triangle { points, ..whole.triangle }, ..whole };
        output.facets.extend(triangles.into_iter().map(facet));
        output.coincident.extend(coincident);
        Ok(())
    }
}
