//! Fills a cap with triangles whose border is exactly the cap's edges.
//!
//! A small convex cap becomes a fan. Any other is projected onto an integer grid in its plane, and filled by
//! [`fill_outline`]. The two cells on the sides of a cap project it to the same vertices in the same order, and so get
//! the same triangles.

use std::collections::BTreeMap;

use flinders_job::{Context, Result};
use flinders_value::Random;
use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;

use super::cycle::{Cap, Plane};
use super::outline::{WoundTriangle, fill_outline};

/// The triangles of a cap.
#[derive(Default)]
pub(crate) struct Filling {
    pub triangles: Vec<[u32; 3]>,
    /// Pairs of points that lie at one place. The surface is closed only once each pair is merged.
    pub coincident: Vec<[u32; 2]>,
}

/// Triangulates `cap`. Points within about `grid_size` of each other count as one. With a `spacing`, it adds points
/// that far apart inside the cap.
pub(crate) fn fill(
    cap: &Cap,
    points: &mut Vec<DVec3>,
    grid_size: f64,
    spacing: Option<f64>,
    context: &Context,
) -> Result<Filling> {
    if spacing.is_none()
        && let Some(triangles) = convex_fan(cap, points)
    {
        return Ok(Filling { triangles, ..Filling::default() });
    }

    let grid = PlaneGrid::new(&cap.plane, grid_size);
    let project = |point: u32| grid.project(points[point as usize]);
    let edges: Vec<[DVec2; 2]> = cap.edges.iter().map(|edge| edge.map(project)).collect();
    let mut vertices = Vec::with_capacity(edges.len());
    for (&[position, _], &[point, _]) in edges.iter().zip(&cap.edges) {
        vertices.push(Vertex { position, point: Some(point) });
    }
    if let Some(spacing) = spacing {
        add_inner_vertices(&mut vertices, &edges, spacing / grid_size, context)?;
    }
    let coincident = sort_and_merge(&mut vertices);
    let segments = count_segments(&edges, &vertices, grid.orientation);
    let wound = fill_outline(vertices.iter().map(|vertex| vertex.position), &segments, context)?;

    let mut triangles = Vec::new();
    for WoundTriangle { vertices: corners, winding } in wound {
        let [a, b, c] = corners.map(|vertex| vertices[vertex].point_or_add(&grid, points));
        let triangle = if winding * grid.orientation > 0 { [a, b, c] } else { [a, c, b] };
        triangles.extend(std::iter::repeat_n(triangle, winding.unsigned_abs() as usize));
    }
    Ok(Filling { triangles, coincident })
}

/// [`fill`] for an outline on a few of many `points`.
pub(crate) fn fill_edges(
    mut edges: Vec<[u32; 2]>,
    plane: Plane,
    points: &[DVec3],
    grid_size: f64,
    context: &Context,
) -> Result<Filling> {
    let mut used: Vec<u32> = edges.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    for point in edges.as_flattened_mut() {
        *point = used.partition_point(|other| other < point) as u32;
    }
    let mut own_points = used.iter().map(|&point| points[point as usize]).collect();
    let mut filling = fill(&Cap { plane, edges }, &mut own_points, grid_size, None, context)?;
    for point in filling.triangles.as_flattened_mut().iter_mut().chain(filling.coincident.as_flattened_mut())
    {
        *point = used[*point as usize];
    }
    Ok(filling)
}

/// A fan of triangles, if the cap is one short loop that clearly turns left at each point.
fn convex_fan(cap: &Cap, points: &[DVec3]) -> Option<Vec<[u32; 3]>> {
    /// Following the loop takes quadratic time, and a large fan has thin triangles.
    const MOST_EDGES: usize = 12;
    /// A triangle turns clearly if twice its area is more than this times the square of its sides.
    const LEAST_TURN: f64 = 1e-4;
    if cap.edges.len() > MOST_EDGES {
        return None;
    }
    let &[first, _] = cap.edges.first()?;
    let mut ring = vec![first];
    let mut last = first;
    for _ in 1..cap.edges.len() {
        let &[_, next] = cap.edges.iter().find(|&&[from, _]| from == last)?;
        if ring.contains(&next) {
            return None;
        }
        ring.push(next);
        last = next;
    }

    let turns_left = |triangle: [u32; 3]| {
        let [a, b, c] = triangle.map(|point| points[point as usize]);
        let double_area = (b - a).cross(c - a).dot(cap.plane.normal);
        double_area > LEAST_TURN * a.distance_squared(b).max(a.distance_squared(c))
    };
    let corner_at = |start: usize| [start, start + 1, start + 2].map(|index| ring[index % ring.len()]);
    let fan: Vec<[u32; 3]> = ring[1..].array_windows().map(|&[from, to]| [first, from, to]).collect();
    let is_convex = (0..ring.len()).map(corner_at).all(turns_left) && fan.iter().copied().all(turns_left);
    is_convex.then_some(fan)
}

/// Whole-number coordinates in a plane, which are the same from either side of it. Rounding to them hides the
/// floating-point error of the clips.
struct PlaneGrid {
    origin: DVec3,
    x_axis: DVec3,
    y_axis: DVec3,
    /// The length of one unit.
    size: f64,
    /// 1 if the plane's normal is the grid's, and −1 if the grid sees the plane from behind.
    orientation: i32,
}

impl PlaneGrid {
    fn new(plane: &Plane, size: f64) -> Self {
        let main_axis = plane.normal.abs().max_position();
        let orientation = if plane.normal[main_axis] > 0.0 { 1 } else { -1 };
        // Adding zero turns −0 into 0, so that both sides get the same bits.
        let normal = plane.normal * f64::from(orientation) + DVec3::ZERO;
        let x_axis = normal.any_orthonormal_vector();
        Self { origin: plane.point, x_axis, y_axis: normal.cross(x_axis), size, orientation }
    }

    fn project(&self, point: DVec3) -> DVec2 {
        let offset = point - self.origin;
        let in_plane = DVec2::new(offset.dot(self.x_axis), offset.dot(self.y_axis));
        (in_plane / self.size).round() + DVec2::ZERO
    }

    fn unproject(&self, position: DVec2) -> DVec3 {
        self.origin + (self.x_axis * position.x + self.y_axis * position.y) * self.size
    }
}

/// A vertex of the triangulation.
struct Vertex {
    /// On the grid.
    position: DVec2,
    /// The solid's point. An inner vertex gets one only once a triangle uses it.
    point: Option<u32>,
}

impl Vertex {
    fn point_or_add(&mut self, grid: &PlaneGrid, points: &mut Vec<DVec3>) -> u32 {
        *self.point.get_or_insert_with(|| {
            points.push(grid.unproject(self.position));
            points.len() as u32 - 1
        })
    }
}

fn whole_numbers(position: DVec2) -> [i64; 2] {
    [position.x as i64, position.y as i64]
}

/// Adds a jittered lattice of vertices, about `spacing` apart, across the box of the `edges` but clear of them.
fn add_inner_vertices(
    vertices: &mut Vec<Vertex>,
    edges: &[[DVec2; 2]],
    spacing: f64,
    context: &Context,
) -> Result<()> {
    /// How far a vertex moves along each axis at most, in spacings.
    const JITTER: f64 = 0.3;
    const SAMPLES_PER_SPACING: f64 = 3.0;
    /// Samples start and end this part of a step from an edge's ends, so that none is on a simple fraction of it.
    const INSET: f64 = 0.37;
    let nearest_node = |position: DVec2| whole_numbers((position / spacing).round());

    let mut nodes_on_edges = FxHashSet::default();
    for (index, &[from, to]) in edges.iter().enumerate() {
        context.check_at(index)?;
        // The neighbouring cell has this edge reversed, and must take the same samples.
        let [start, end] = if from.to_array() < to.to_array() { [from, to] } else { [to, from] };
        let steps = (SAMPLES_PER_SPACING * start.distance(end) / spacing) as usize + 1;
        for step in 0..=steps {
            let share = (step as f64 + INSET) / (steps as f64 + 2.0 * INSET);
            nodes_on_edges.insert(nearest_node(start.lerp(end, share)));
        }
    }

    let starts = edges.iter().map(|&[from, _]| from);
    let [min_x, min_y] = nearest_node(starts.clone().reduce(DVec2::min).unwrap_or_default());
    let [max_x, max_y] = nearest_node(starts.reduce(DVec2::max).unwrap_or_default());
    for x in min_x..=max_x {
        context.check()?;
        for y in min_y..=max_y {
            if nodes_on_edges.contains(&[x, y]) {
                continue;
            }
            let random = Random::new(x as u64).with(y as u64);
            let jitter = JITTER * DVec2::new(random.with(0).signed(), random.with(1).signed());
            let position = ((DVec2::new(x as f64, y as f64) + jitter) * spacing).round();
            vertices.push(Vertex { position, point: None });
        }
    }
    Ok(())
}

/// Sorts the vertices by position, and keeps the first at each. Returns the pairs of points that this has merged.
fn sort_and_merge(vertices: &mut Vec<Vertex>) -> Vec<[u32; 2]> {
    let mut coincident = Vec::new();
    vertices.sort_by_key(|vertex| whole_numbers(vertex.position));
    vertices.dedup_by(|later, first| {
        let is_repeat = later.position == first.position;
        if is_repeat
            && let Some(kept) = first.point
            && let Some(merged) = later.point
        {
            coincident.push([kept, merged]);
        }
        is_repeat
    });
    coincident
}

/// The segments between the sorted `vertices`, each from its lower index to its higher, with how often the `edges` run
/// along it that way. Those that cancel out are left out.
fn count_segments(edges: &[[DVec2; 2]], vertices: &[Vertex], orientation: i32) -> BTreeMap<[usize; 2], i32> {
    let vertex_at = |position: DVec2| {
        vertices.partition_point(|vertex| whole_numbers(vertex.position) < whole_numbers(position))
    };
    let mut segments = BTreeMap::new();
    for edge in edges {
        let [from, to] = edge.map(vertex_at);
        if from < to {
            *segments.entry([from, to]).or_default() += orientation;
        } else if to < from {
            *segments.entry([to, from]).or_default() -= orientation;
        }
    }
    segments.retain(|_, count| *count != 0);
    segments
}
