//! Thins out a closed surface by collapsing edges, the cheapest first (Garland and Heckbert, "Surface simplification
//! using quadric error metrics").
//!
//! The quadrics are plain sums, not weighted by area. So no point gets further than the tolerance from the plane of any
//! triangle that it stands for, however small that was.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::AddAssign;

use flinders_job::{Context, Result};
use flinders_mesh::math::{double_area, outer};
use flinders_mesh::{Bounds, Mesh, NONE, Topology};
use glam::{DMat3, DVec3};

use crate::solid::cycle::edges_of;
use crate::triangle_points;

pub(crate) struct Triangles {
    pub points: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// The sum of the squared distances of a point from some planes.
#[derive(Clone, Copy)]
pub(crate) struct Quadric {
    square: DMat3,
    linear: DVec3,
    constant: f64,
}

impl Default for Quadric {
    fn default() -> Self {
        Self { square: DMat3::ZERO, linear: DVec3::ZERO, constant: 0.0 }
    }
}

impl AddAssign for Quadric {
    fn add_assign(&mut self, other: Self) {
        self.square += other.square;
        self.linear += other.linear;
        self.constant += other.constant;
    }
}

impl Quadric {
    pub fn of_plane(point: DVec3, normal: DVec3) -> Self {
        let offset = normal.dot(point);
        Self { square: outer(normal, normal), linear: normal * offset, constant: offset * offset }
    }

    fn at(&self, point: DVec3) -> f64 {
        (point.dot(self.square * point - 2.0 * self.linear) + self.constant).max(0.0)
    }

    /// Where it is least. Along directions in which it hardly changes, the result stays near `start`. This is iterated
    /// Tikhonov regularisation.
    pub fn minimum_near(&self, start: DVec3) -> DVec3 {
        const DAMPING: f64 = 0.004;
        let trace = self.square.diagonal().element_sum().max(1.0);
        let inverse = (self.square + DMat3::IDENTITY * (DAMPING * trace)).inverse();
        (0..3).fold(start, |point, _| point + inverse * (self.linear - self.square * point))
    }
}

/// An edge that may be collapsed. The cheapest is the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of a positive number, which are in its order.
    cost: u32,
    ends: [u32; 2],
    /// The sum of the ends' versions when it was priced.
    version: u32,
}

struct Decimator {
    /// From the centre of their box, where the quadrics are precise.
    points: Vec<DVec3>,
    /// Those that are gone have `NONE` for their points.
    triangles: Vec<[u32; 3]>,
    /// These three have an entry for each point.
    fans: Vec<Vec<u32>>,
    quadrics: Vec<Quadric>,
    versions: Vec<u32>,
    queue: BinaryHeap<Reverse<Candidate>>,
    tolerance: f64,
    /// How many more triangles may go.
    surplus: usize,
}

/// The shape of a closed `mesh` in as few triangles as the `tolerance` allows, but no fewer than `enough`.
pub fn decimated(mesh: &Mesh, tolerance: f64, enough: usize, context: &Context) -> Result<Mesh> {
    let mut triangles = triangle_points(mesh);
    triangles.retain(|[a, b, c]| a != b && b != c && c != a);
    let coarse =
        decimate(Triangles { points: mesh.positions.to_vec(), triangles }, tolerance, enough, context)?;
    Ok(Mesh::new(coarse.points, Topology::triangles(coarse.triangles.into_flattened()))
        .without_loose_points())
}

pub(crate) fn decimate(
    surface: Triangles,
    tolerance: f64,
    enough: usize,
    context: &Context,
) -> Result<Triangles> {
    let centre = Bounds::of(surface.points.iter().copied()).centre();
    let count = surface.points.len();
    let mut decimator = Decimator {
        points: surface.points.iter().map(|point| point - centre).collect(),
        surplus: surface.triangles.len().saturating_sub(enough),
        triangles: surface.triangles,
        fans: vec![Vec::new(); count],
        quadrics: vec![Quadric::default(); count],
        versions: vec![0; count],
        queue: BinaryHeap::new(),
        tolerance,
    };
    decimator.run(context)?;
    decimator.triangles.retain(|&[first, ..]| first != NONE);
    Ok(Triangles {
        points: decimator.points.iter().map(|point| point + centre).collect(),
        triangles: decimator.triangles,
    })
}

impl Decimator {
    fn run(&mut self, context: &Context) -> Result<()> {
        for (triangle, points) in self.triangles.iter().enumerate() {
            context.check_at(triangle)?;
            let corners = points.map(|point| self.points[point as usize]);
            let quadric = Quadric::of_plane(corners[0], double_area(corners).normalize_or_zero());
            for &point in points {
                self.fans[point as usize].push(triangle as u32);
                self.quadrics[point as usize] += quadric;
            }
        }
        for triangle in 0..self.triangles.len() {
            context.check_at(triangle)?;
            for [from, to] in edges_of(self.triangles[triangle]) {
                if from < to {
                    self.offer([from, to]);
                }
            }
        }
        let mut turn = 0;
        while self.surplus > 0
            && let Some(Reverse(Candidate { ends, version, .. })) = self.queue.pop()
        {
            context.check_at(turn)?;
            turn += 1;
            if version == self.version_of(ends) {
                self.try_collapse(ends);
            }
        }
        Ok(())
    }

    fn version_of(&self, [a, b]: [u32; 2]) -> u32 {
        self.versions[a as usize] + self.versions[b as usize]
    }

    /// The quadric of an edge's two ends, and where they would meet.
    fn merged(&self, [a, b]: [u32; 2]) -> (Quadric, DVec3) {
        let mut quadric = self.quadrics[a as usize];
        quadric += self.quadrics[b as usize];
        (quadric, quadric.minimum_near(self.points[a as usize].midpoint(self.points[b as usize])))
    }

    fn offer(&mut self, ends @ [a, b]: [u32; 2]) {
        /// On a flat face all collapses are free. Taking the short edges first keeps the fans small.
        const LENGTH_WEIGHT: f64 = 1e-5;
        let (quadric, point) = self.merged(ends);
        let error = quadric.at(point);
        if error <= self.tolerance * self.tolerance {
            let cost =
                error + LENGTH_WEIGHT * self.points[a as usize].distance_squared(self.points[b as usize]);
            let cost = ((cost / (self.tolerance * self.tolerance)) as f32).to_bits();
            self.queue.push(Reverse(Candidate { cost, ends, version: self.version_of(ends) }));
        }
    }

    fn fan(&self, point: u32) -> impl Iterator<Item = [u32; 3]> {
        self.fans[point as usize].iter().map(|&triangle| self.triangles[triangle as usize])
    }

    fn neighbours(&self, point: u32) -> Vec<u32> {
        let mut neighbours: Vec<u32> = self.fan(point).flatten().filter(|&other| other != point).collect();
        neighbours.sort_unstable();
        neighbours.dedup();
        neighbours
    }

    /// Whether the collapse leaves the topology as it is (the link condition), and turns no triangle over.
    fn may_collapse(&self, ends @ [a, b]: [u32; 2], target: DVec3) -> bool {
        /// The cosine of the most that a triangle may turn.
        const LEAST_AGREEMENT: f64 = 0.3;
        let [around_a, around_b] = ends.map(|end| self.neighbours(end));
        let shared = around_a.iter().filter(|point| around_b.binary_search(point).is_ok()).count();
        let is_a_tetrahedron = around_a.len() + around_b.len() <= 6;
        if shared != 2 || is_a_tetrahedron {
            return false;
        }
        let mut staying =
            self.fan(a).chain(self.fan(b)).filter(|points| !(points.contains(&a) && points.contains(&b)));
        staying.all(|points| {
            let before = double_area(points.map(|point| self.points[point as usize]));
            let after = double_area(
                points.map(|point| if ends.contains(&point) { target } else { self.points[point as usize] }),
            );
            let had_no_area = before.length() < 1e-3 * self.tolerance * self.tolerance;
            had_no_area
                || before.dot(after) > LEAST_AGREEMENT * before.length() * after.length()
                    && after.length() > 1e-3 * before.length()
        })
    }

    fn try_collapse(&mut self, ends @ [kept, removed]: [u32; 2]) {
        let (quadric, target) = self.merged(ends);
        if !self.may_collapse(ends, target) {
            return;
        }
        for triangle in std::mem::take(&mut self.fans[removed as usize]) {
            let points = self.triangles[triangle as usize];
            if points.contains(&kept) {
                for point in points {
                    self.fans[point as usize].retain(|&other| other != triangle);
                }
                self.triangles[triangle as usize] = [NONE; 3];
                self.surplus = self.surplus.saturating_sub(1);
            } else {
                self.triangles[triangle as usize] =
                    points.map(|point| if point == removed { kept } else { point });
                self.fans[kept as usize].push(triangle);
            }
        }
        self.points[kept as usize] = target;
        self.quadrics[kept as usize] = quadric;
        for end in ends {
            self.versions[end as usize] += 1;
        }
        for neighbour in self.neighbours(kept) {
            self.offer([kept, neighbour]);
        }
    }
}
