//! Fills a cap with triangles whose border is exactly its edges.
//!
//! They are those of a constrained Delaunay triangulation, each as often as the edges wind around it. So holes need no
//! sorting out, and a surface that passes through itself is still closed. The two cells on a cap's sides give the
//! triangulation the same points in the same order, and so get the same triangles.

use std::collections::{BTreeMap, BinaryHeap};

use flinders_value::Random;
use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use spade::handles::{FixedDirectedEdgeHandle, FixedVertexHandle};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::solid::{Cap, Plane};

type Mesh2 = ConstrainedDelaunayTriangulation<Point2<f64>>;

#[derive(Default)]
pub(super) struct Filling {
    pub triangles: Vec<[u32; 3]>,
    /// Points that lie at one place, and must become one.
    pub equal: Vec<[u32; 2]>,
    /// The edges cross, or wind around something twice or backwards.
    pub is_tangled: bool,
}

/// Coordinates in a plane, the same from either side. They are whole numbers of `grain`, which hides the rounding.
struct Chart {
    origin: DVec3,
    axes: [DVec3; 2],
    grain: f64,
    /// −1 if the cap is seen from behind.
    side: i32,
}

impl Chart {
    fn new(plane: &Plane, grain: f64) -> Self {
        let side = if plane.normal[plane.normal.abs().max_position()] > 0.0 { 1 } else { -1 };
        let normal = plane.normal * f64::from(side) + DVec3::ZERO;
        let across = normal.any_orthonormal_vector();
        Self { origin: plane.point, axes: [across, normal.cross(across)], grain, side }
    }

    fn flat(&self, point: DVec3) -> DVec2 {
        (DVec2::from_array(self.axes.map(|axis| (point - self.origin).dot(axis))) / self.grain).round()
            + DVec2::ZERO
    }

    fn lifted(&self, flat: DVec2) -> DVec3 {
        self.origin + (self.axes[0] * flat.x + self.axes[1] * flat.y) * self.grain
    }
}

/// A fan, if the cap is one loop that clearly turns left at each point.
fn convex_fan(cap: &Cap, points: &[DVec3]) -> Option<Vec<[u32; 3]>> {
    const MOST_EDGES: usize = 12;
    let mut ring = vec![cap.edges.first().filter(|_| cap.edges.len() <= MOST_EDGES)?[0]];
    for _ in 1..cap.edges.len() {
        let next = cap.edges.iter().find(|edge| Some(&edge[0]) == ring.last())?[1];
        ring.push(Some(next).filter(|next| !ring.contains(next))?);
    }
    let is_left = |three: [u32; 3]| {
        let [a, b, c] = three.map(|point| points[point as usize]);
        (b - a).cross(c - a).dot(cap.plane.normal) > 1e-4 * a.distance_squared(b).max(a.distance_squared(c))
    };
    let fan: Vec<[u32; 3]> = ring[1..].windows(2).map(|edge| [ring[0], edge[0], edge[1]]).collect();
    let turns = (0..ring.len()).map(|at| [0, 1, 2].map(|k| ring[(at + k) % ring.len()]));
    turns.chain(fan.iter().copied()).all(is_left).then_some(fan)
}

/// Points about `step` apart across the box of some edges, and clear of them.
fn lattice(edges: &[[DVec2; 2]], step: f64) -> Vec<DVec2> {
    let cell = |point: DVec2| (point / step).round().to_array().map(|lane| lane as i64);
    let along = |&[a, b]: &[DVec2; 2]| {
        let steps = (3.0 * a.distance(b) / step) as usize + 1;
        (0..=steps).map(move |at| cell(a.lerp(b, (at as f64 + 0.37) / (steps as f64 + 0.74))))
    };
    let taken: FxHashSet<[i64; 2]> = edges
        .iter()
        .flat_map(|&[a, b]| along(&if (a.x, a.y) < (b.x, b.y) { [a, b] } else { [b, a] }))
        .collect();
    let [low, high] = [DVec2::min, DVec2::max]
        .map(|end| cell(edges.iter().map(|edge| edge[0]).reduce(end).unwrap_or_default()));
    let cells = (low[0]..=high[0])
        .flat_map(|x| (low[1]..=high[1]).map(move |y| [x, y]))
        .filter(|cell| !taken.contains(cell));
    let jittered = |[x, y]: [i64; 2]| {
        let random = Random::new(x as u64).with(y as u64);
        ((DVec2::new(x as f64, y as f64)
            + 0.3 * DVec2::new(random.with(0).signed(), random.with(1).signed()))
            * step)
            .round()
    };
    cells.map(jittered).collect()
}

fn place(mesh: &Mesh2, vertex: FixedVertexHandle) -> DVec2 {
    DVec2::from_array(mesh.vertex(vertex).position().into())
}

/// Makes a line an edge if it can. An edge that one of its ends only touches is bent to go through that end.
fn constrain(mesh: &mut Mesh2, [from, to]: [FixedVertexHandle; 2]) {
    if !mesh.try_add_constraint(from, to).is_empty() {
        return;
    }
    for end in [from, to] {
        let touched = mesh
            .get_conflicting_edges_between_vertices(from, to)
            .map(|edge| (edge.as_undirected().fix(), edge.vertices().map(|vertex| vertex.fix())))
            .find(|&(_, [a, b])| is_sliver([a, b, end].map(|vertex| place(mesh, vertex))));
        if let Some((edge, ends)) = touched {
            mesh.remove_constraint_edge(edge);
            ends.into_iter().for_each(|other| _ = mesh.try_add_constraint(other, end));
        }
    }
    mesh.try_add_constraint(from, to);
}

/// A way along the triangulation's edges, for an edge that crosses another or touches a point, and so can't be one of
/// them. It keeps to the edge's line where it can.
fn detour(mesh: &Mesh2, from: FixedVertexHandle, to: FixedVertexHandle) -> Vec<FixedDirectedEdgeHandle> {
    let place = |vertex| place(mesh, vertex);
    let promise =
        |vertex| (is_sliver([from, to, vertex].map(place)), -place(vertex).distance(place(to)) as i64);
    let (mut arrival, mut front) =
        (FxHashMap::from_iter([(from, None)]), BinaryHeap::from([(promise(from), from)]));
    while let Some((_, vertex)) = front.pop().filter(|_| !arrival.contains_key(&to)) {
        for edge in mesh.vertex(vertex).out_edges() {
            arrival.entry(edge.to().fix()).or_insert_with(|| {
                front.push((promise(edge.to().fix()), edge.to().fix()));
                Some(edge.fix())
            });
        }
    }
    let into = |vertex: FixedVertexHandle| arrival.get(&vertex).copied().flatten();
    let mut way: Vec<_> =
        std::iter::successors(into(to), |&edge| into(mesh.directed_edge(edge).from().fix())).collect();
    way.reverse();
    way
}

/// How often the edges wind around each face. `steps` is by how much that rises from each edge's right to its left.
fn windings(mesh: &Mesh2, steps: &[i32]) -> Vec<Option<i32>> {
    let mut windings = vec![None; mesh.num_all_faces()];
    let mut front: Vec<_> = mesh.convex_hull().map(|edge| (edge.rev(), 0)).collect();
    windings[0] = Some(0);
    while let Some((edge, before)) = front.pop() {
        if let unknown @ None = &mut windings[edge.face().index()] {
            let winding = *unknown.insert(before + steps[edge.index()]);
            front.extend([edge.next(), edge.prev()].map(|edge| (edge.rev(), winding)));
        }
    }
    windings
}

/// Edges that only touch may cross by this much, in grains.
fn is_sliver([a, b, c]: [DVec2; 3]) -> bool {
    (b - a).perp_dot(c - a).abs() <= 256.0 * a.distance(b).max(a.distance(c))
}

/// With a `step`, it adds points that far apart inside the cap. Points within about `grain` are one.
pub(super) fn fill(cap: &Cap, points: &mut Vec<DVec3>, grain: f64, step: Option<f64>) -> Filling {
    if let Some(triangles) = step.is_none().then(|| convex_fan(cap, points)).flatten() {
        return Filling { triangles, ..Filling::default() };
    }
    let (chart, mut filling) = (Chart::new(&cap.plane, grain), Filling::default());
    let flat: Vec<[DVec2; 2]> =
        cap.edges.iter().map(|edge| edge.map(|point| chart.flat(points[point as usize]))).collect();
    let inner = step.map_or(Vec::new(), |step| lattice(&flat, step / grain));
    let mut vertices: Vec<(DVec2, Option<u32>)> =
        flat.iter().zip(&cap.edges).map(|(flat, edge)| (flat[0], Some(edge[0]))).collect();
    vertices.extend(inner.into_iter().map(|flat| (flat, None)));
    let key = |flat: DVec2| (flat.x as i64, flat.y as i64);
    vertices.sort_by_key(|vertex| key(vertex.0));
    vertices.dedup_by(|later, first| {
        filling.equal.extend(first.1.zip(later.1).filter(|_| later.0 == first.0).map(|(a, b)| [a, b]));
        later.0 == first.0
    });
    let handle = |flat: DVec2| {
        FixedVertexHandle::from_index(vertices.partition_point(|vertex| key(vertex.0) < key(flat)))
    };
    // Each line from its lower end, and how often the edges run along it that way.
    let mut lines = BTreeMap::<[FixedVertexHandle; 2], i32>::new();
    for [a, b] in flat.iter().map(|edge| edge.map(handle)).filter(|[a, b]| a != b) {
        *lines.entry([a.min(b), a.max(b)]).or_default() += if a < b { chart.side } else { -chart.side };
    }
    lines.retain(|_, count| *count != 0);

    // This loader keeps the order of the vertices. It fails only for coordinates that are no numbers.
    let mut mesh = Mesh2::bulk_load_cdt(
        vertices.iter().map(|vertex| Point2::new(vertex.0.x, vertex.0.y)).collect(),
        Vec::new(),
    )
    .unwrap_or_default();
    lines.keys().for_each(|&line| constrain(&mut mesh, line));
    let (mut steps, mut triangles) = (vec![0; mesh.num_directed_edges()], Vec::new());
    for (&[from, to], &count) in &lines {
        let way = mesh
            .get_edge_from_neighbors(from, to)
            .map_or_else(|| detour(&mesh, from, to), |edge| vec![edge.fix()]);

        for edge in way.iter().map(|&edge| mesh.directed_edge(edge)) {
            steps[edge.index()] += count;
            steps[edge.rev().index()] -= count;
            // What lies between the line and its detour.
            triangles.extend(
                (edge.from().fix() != from).then(|| ([from, edge.to().fix(), edge.from().fix()], count)),
            );
        }
    }
    let (windings, detours) = (windings(&mesh, &steps), triangles.len());
    triangles.extend(
        mesh.inner_faces()
            .map(|face| (face.vertices().map(|vertex| vertex.fix()), windings[face.index()].unwrap_or(0))),
    );
    let is_odd = |(at, (corners, count)): (usize, &([FixedVertexHandle; 3], i32))| {
        (at < detours || !(0..=1).contains(count))
            && !is_sliver(corners.map(|vertex| vertices[vertex.index()].0))
    };
    filling.is_tangled = triangles.iter().enumerate().any(is_odd);
    for (corners, count) in triangles.into_iter().filter(|triangle| triangle.1 != 0) {
        let [a, b, c] = corners.map(|vertex| {
            let (flat, point) = &mut vertices[vertex.index()];
            *point.get_or_insert_with(|| {
                points.push(chart.lifted(*flat));
                points.len() as u32 - 1
            })
        });
        filling.triangles.extend(std::iter::repeat_n(
            if count * chart.side > 0 { [a, b, c] } else { [a, c, b] },
            count.unsigned_abs() as usize,
        ));
    }
    filling
}
