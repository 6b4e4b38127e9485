//! A closed surface, and clipping it by a plane.
//!
//! A solid here is only a cycle: each edge is run along as often one way as the other. It may pass through itself.
//! A clip keeps what lies inside, and gives the edges that this leaves unmatched to a new cap. So the result is a cycle
//! again, whatever the rounding did. Caps stay sets of edges, and faces convex polygons, until the last clip is done.

use flinders_mesh::{Bounds, NONE};
use glam::DVec3;
use rustc_hash::FxHashMap;

/// Its normal is a unit vector, and points to the side that a clip removes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub point: DVec3,
    pub normal: DVec3,
}

impl Plane {
    /// It is exactly the opposite for the opposite plane, so two neighbours agree on where each point is.
    #[inline]
    pub fn height(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }

    /// The six around a box.
    pub fn around(bounds: &Bounds) -> impl Iterator<Item = Self> {
        DVec3::AXES.into_iter().flat_map(|axis| {
            [Self { point: bounds.min, normal: -axis }, Self { point: bounds.max, normal: axis }]
        })
    }
}

/// A flat face of any outline, with any holes.
#[derive(Clone)]
pub(super) struct Cap {
    pub plane: Plane,
    pub edges: Vec<[u32; 2]>,
}

#[derive(Clone, Default)]
pub(super) struct Solid {
    pub points: Vec<DVec3>,
    /// The points of the convex polygons, one after another.
    pub corners: Vec<u32>,
    /// For each polygon, where its corners end, and the triangle of the source that it is a part of.
    pub polygons: Vec<[u32; 2]>,
    pub caps: Vec<Cap>,
}

/// One clip under way.
struct Clip<'a> {
    old: &'a Solid,
    plane: Plane,
    /// Exactly 0 for a point that counts as on the plane.
    heights: Vec<f64>,
    new_point: Vec<u32>,
    crossings: FxHashMap<[u32; 2], u32>,
    new: Solid,
    /// The kept edges that lie in the plane.
    rim: Vec<[u32; 2]>,
}

impl Solid {
    pub fn of_box(bounds: &Bounds) -> Self {
        const SIDES: [[u32; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let corner = |at: usize| {
            DVec3::from_array([0, 1, 2].map(|axis| [bounds.min, bounds.max][at >> axis & 1][axis]))
        };
        let cap = |(plane, side): (Plane, [u32; 4])| Cap {
            plane,
            edges: (0..4).map(|k| [side[k], side[(k + 1) % 4]]).collect(),
        };
        Self {
            points: (0..8).map(corner).collect(),
            caps: Plane::around(bounds).zip(SIDES).map(cap).collect(),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.polygons.is_empty() && self.caps.is_empty()
    }

    /// Each polygon's points and source.
    pub fn polygons(&self) -> impl Iterator<Item = (&[u32], u32)> {
        let mut start = 0;
        self.polygons.iter().map(move |&[end, source]| {
            (&self.corners[std::mem::replace(&mut start, end as usize)..end as usize], source)
        })
    }

    /// The part inside `plane`, or nothing if that is all of it. Points within `tolerance` count as on the plane, so
    /// a cut through a point, an edge or a face leaves no sliver.
    pub fn clipped(&self, plane: Plane, tolerance: f64) -> Option<Self> {
        if self.points.iter().all(|&point| plane.height(point) <= tolerance) {
            return None;
        }
        let snapped = |&point: &DVec3| {
            Some(plane.height(point)).filter(|height| height.abs() > tolerance).unwrap_or(0.0)
        };
        let heights: Vec<f64> = self.points.iter().map(snapped).collect();
        let kept = heights.iter().filter(|height| **height < 0.0).count();
        if kept == 0 {
            return Some(Self::default());
        }
        let room = |count: usize| count * kept / heights.len() + 32;
        let new = Self {
            points: Vec::with_capacity(kept + 32),
            corners: Vec::with_capacity(room(self.corners.len())),
            polygons: Vec::with_capacity(room(self.polygons.len())),
            caps: Vec::new(),
        };
        let (new_point, (crossings, rim)) = (vec![NONE; heights.len()], Default::default());
        let mut clip = Clip { old: self, plane, heights, new_point, crossings, new, rim };
        self.polygons().for_each(|(points, source)| clip.polygon(points, source));
        self.caps.iter().for_each(|cap| clip.cap(cap));
        let edges: Vec<[u32; 2]> = unmatched(clip.rim).into_iter().map(|[from, to]| [to, from]).collect();
        clip.new.caps.extend((!edges.is_empty()).then_some(Cap { plane, edges }));
        Some(clip.new)
    }
}

/// The edges that are left when each has cancelled one that runs the other way.
pub(super) fn unmatched(mut edges: Vec<[u32; 2]>) -> Vec<[u32; 2]> {
    let line = |&[a, b]: &[u32; 2]| [a.min(b), a.max(b)];
    edges.sort_unstable_by_key(line);
    let mut left = Vec::new();
    for run in edges.chunk_by(|a, b| line(a) == line(b)) {
        let ([low, high], net) = (line(&run[0]), run.iter().map(|[a, b]| b.cmp(a) as i32).sum::<i32>());
        left.extend(std::iter::repeat_n(
            if net > 0 { [low, high] } else { [high, low] },
            net.unsigned_abs() as usize,
        ));
    }
    left
}

impl Clip<'_> {
    #[inline]
    fn keep(&mut self, point: u32) -> u32 {
        let new = &mut self.new_point[point as usize];
        if *new == NONE {
            *new = self.new.points.len() as u32;
            self.new.points.push(self.old.points[point as usize]);
        }
        *new
    }

    /// The point where the edge between these meets the plane, if it goes right through.
    fn crossing(&mut self, a: u32, b: u32) -> Option<u32> {
        let height = |point: u32| self.heights[point as usize];
        let ends @ [inner, outer] = if height(a) < height(b) { [a, b] } else { [b, a] };
        let make = || {
            let [from, to] = ends.map(|point| self.old.points[point as usize]);
            self.new.points.push(from + (to - from) * (height(inner) / (height(inner) - height(outer))));
            self.new.points.len() as u32 - 1
        };
        (height(inner) < 0.0 && height(outer) > 0.0).then(|| *self.crossings.entry(ends).or_insert_with(make))
    }

    /// A face that lies in the plane belongs to the side that has the solid behind it.
    fn faces_out(&self, points: &[u32]) -> bool {
        let from_first = |point: u32| self.old.points[point as usize] - self.old.points[points[0] as usize];
        let area: DVec3 = points.windows(2).map(|edge| from_first(edge[0]).cross(from_first(edge[1]))).sum();
        area.dot(self.plane.normal) > 0.0
    }

    fn polygon(&mut self, points: &[u32], source: u32) {
        let heights = points.iter().map(|&point| self.heights[point as usize]);
        let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), one| {
            (if one < low { one } else { low }, if one > high { one } else { high })
        });
        if high < 0.0 {
            for &point in points {
                let point = self.keep(point);
                self.new.corners.push(point);
            }
        } else if low < 0.0 || (high == 0.0 && self.faces_out(points)) {
            let mut ring = Vec::with_capacity(points.len() + 1);
            for (&point, &next) in points.iter().zip(points.iter().cycle().skip(1)) {
                let height = self.heights[point as usize];
                ring.extend((height <= 0.0).then(|| (self.keep(point), height == 0.0)));
                ring.extend(self.crossing(point, next).map(|point| (point, true)));
            }
            let edges = ring.iter().zip(ring.iter().cycle().skip(1));
            self.rim.extend(edges.filter(|(from, to)| from.1 && to.1).map(|(from, to)| [from.0, to.0]));
            self.new.corners.extend(ring.iter().map(|corner| corner.0));
        } else {
            return;
        }
        self.new.polygons.push([self.new.corners.len() as u32, source]);
    }

    /// Keeps the edges that reach inside, and joins their loose ends along the line in which the two planes meet.
    fn cap(&mut self, cap: &Cap) {
        // The points on that line, each with 1 for an edge that arrives and −1 for one that leaves.
        let (mut edges, mut ends) = (Vec::with_capacity(cap.edges.len()), Vec::new());
        for &[from, to] in &cap.edges {
            let heights = [from, to].map(|point| self.heights[point as usize]);
            if heights == [0.0; 2] {
                ends.extend([from, to].map(|point| (point, 0, true)));
            } else if heights[0] < 0.0 || heights[1] < 0.0 {
                let crossing = self.crossing(from, to);
                let mut end = |point: u32, height: f64, sign: i32| {
                    let point = crossing.filter(|_| height > 0.0).unwrap_or_else(|| self.keep(point));
                    ends.extend((height >= 0.0).then_some((point, sign, false)));
                    point
                };
                edges.push([end(from, heights[0], -1), end(to, heights[1], 1)]);
            }
        }
        if edges.is_empty() {
            return;
        }
        // A point on the line that no kept face has must not become one of the solid's.
        let known = |(point, sign, is_old): (u32, i32, bool)| {
            Some((if is_old { self.new_point[point as usize] } else { point }, sign))
                .filter(|end| end.0 != NONE)
        };
        let mut ends: Vec<(u32, i32)> = ends.into_iter().filter_map(known).collect();
        let along = Plane { point: self.plane.point, normal: cap.plane.normal.cross(self.plane.normal) };
        let place = |point: u32| along.height(self.new.points[point as usize]);
        ends.sort_unstable_by(|a, b| place(a.0).total_cmp(&place(b.0)).then(a.0.cmp(&b.0)));
        let (whole, mut open) = (edges.len(), 0);
        for pair in ends.windows(2) {
            let [from, to] = [pair[0].0, pair[1].0];
            open += pair[0].1;
            if from != to {
                edges.extend(std::iter::repeat_n(
                    if open > 0 { [from, to] } else { [to, from] },
                    open.unsigned_abs() as usize,
                ));
            }
        }
        self.rim.extend(&edges[whole..]);
        self.new.caps.push(Cap { plane: cap.plane, edges });
    }
}
