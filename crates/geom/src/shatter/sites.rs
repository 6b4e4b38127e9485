//! Where the cells' sites go.

use flinders_job::Context;
use flinders_mesh::math::{double_area, outer};
use flinders_mesh::{Bounds, FaceSet, tabulate};
use flinders_value::Random;
use glam::{DMat3, DVec3};
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::mend::Bodies;
use crate::Rays;
use crate::mask::Masked;

/// Draws points on some triangles, evenly by area.
pub(super) struct Skin<'a> {
    bodies: &'a Bodies,
    triangles: &'a [u32],
    /// Twice the area up to and with each triangle.
    areas: Vec<f64>,
    pub bounds: Bounds,
}

impl<'a> Skin<'a> {
    pub fn new(bodies: &'a Bodies, triangles: &'a [u32]) -> Self {
        let areas = triangles.iter().scan(0.0, |sum, &triangle| {
            *sum += double_area(bodies.corners(triangle)).length();
            Some(*sum)
        });
        Self {
            bodies,
            triangles,
            areas: areas.collect(),
            bounds: Bounds::of(triangles.iter().flat_map(|&at| bodies.corners(at))),
        }
    }

    /// A triangle, the weights of its corners, and the point.
    fn draw(&self, random: Random) -> (u32, DVec3, DVec3) {
        let share = random.with(0).unit() * self.areas.last().unwrap_or(&0.0);
        let triangle =
            self.triangles[self.areas.partition_point(|&sum| sum < share).min(self.areas.len() - 1)];
        let weights =
            DVec3::X.lerp(DVec3::Y.lerp(DVec3::Z, random.with(1).unit()), random.with(2).unit().sqrt());
        let [a, b, c] = self.bodies.corners(triangle);
        (triangle, weights, a + (b - a) * weights.y + (c - a) * weights.z)
    }

    /// Sites for a piece that is about convex.
    pub fn within(&self, count: usize, random: Random) -> Vec<DVec3> {
        let site = |random: Random| {
            self.bounds.centre().lerp(self.draw(random).2, libm::cbrt(random.with(3).unit()))
        };
        (0..count as u64).map(|at| site(random.with(at))).collect()
    }

    /// The way that most of the area faces.
    fn facing(&self) -> DVec3 {
        let spread = |&triangle: &u32| {
            let area = double_area(self.bodies.corners(triangle));
            outer(area, area.normalize_or_zero())
        };
        let spread: DMat3 = self.triangles.iter().map(spread).sum();
        (0..60).fold(DVec3::new(0.37, 0.21, 0.9), |way, _| (spread * way).normalize_or(way))
    }

    /// Rays and rings about `at`, in the plane of a pane. They are made finer until about `count` lie on it.
    pub fn glass(&self, count: usize, at: DVec3, random: Random) -> Vec<DVec3> {
        let (normal, bounds) = (self.facing(), self.bounds);
        let ((across, up), at) =
            (normal.any_orthonormal_pair(), at - (at - bounds.centre()).project_onto_normalized(normal));
        let reach = (at - bounds.centre()).abs() + bounds.extent() / 2.0;
        let (reach, room) = (reach.length(), bounds.grown(1e-6 * bounds.size()));
        let rays = ((2.0 * count as f64).sqrt().ceil() as u64).max(3);
        let web = |rings: u64| -> Vec<DVec3> {
            let site = move |(ring, ray): (u64, u64)| {
                let (own, shared) = (random.with(ray).with(ring), random.with(ray).named("ray"));
                let angle = std::f64::consts::TAU
                    * (ray as f64 + 0.4 * shared.signed() + 0.03 * own.with(0).signed())
                    / rays as f64;
                let out = (ring as f64 + 0.7) / (rings as f64 + 0.7);
                let radius = reach * out * out * (1.0 + 0.6 * own.with(1).signed() / rays as f64);
                at + (across * libm::cos(angle) + up * libm::sin(angle)) * radius
            };
            (0..rings).flat_map(|ring| (0..rays).map(move |ray| (ring, ray))).map(site).collect()
        };
        let on_pane = |sites: &[DVec3]| sites.iter().filter(|&&site| room.holds(site)).count();
        let least = (count as u64).div_ceil(rays);
        (least..4 * least).map(web).find(|sites| on_pane(sites) >= count).unwrap_or_else(|| web(4 * least))
    }
}

/// How likely a place is to get a site: the level of the mask at the nearest sample of the surface.
pub(super) struct Density(RTree<GeomWithData<[f64; 3], f64>>);

impl Density {
    /// Nothing, if it is 0 everywhere.
    pub fn new(skin: &Skin, mask: Option<&Masked>, chosen: Option<&FaceSet>) -> Option<Self> {
        const SAMPLES: usize = 30_000;
        let Skin { bodies, .. } = skin;
        let samples = tabulate(SAMPLES, |at| {
            let (triangle, weights, point) = skin.draw(Random::new(at as u64));
            let face = bodies.face(triangle) as usize;
            let level = mask.map_or(1.0, |mask| {
                mask.on_triangle(&bodies.mesh, face, bodies.triangles[triangle as usize], weights)
            });
            (point, level * f64::from(chosen.is_none_or(|chosen| chosen.contains(face))))
        });
        let most = samples.iter().map(|sample| sample.1).fold(0.0, f64::max);
        let scaled = samples.iter().map(|(point, level)| GeomWithData::new(point.to_array(), level / most));
        (most > 0.0).then(|| Self(RTree::bulk_load(scaled.collect())))
    }

    pub fn accepts(&self, point: DVec3, random: Random) -> bool {
        self.0
            .nearest_neighbor(point.to_array())
            .is_none_or(|sample| random.named("density").unit() < sample.data)
    }
}

/// `count` sites inside the bodies. With a `focus`, a centre and a radius, most are near that.
pub(super) fn scatter(
    skin: &Skin,
    count: usize,
    focus: Option<(DVec3, f64)>,
    density: Option<&Density>,
    random: Random,
    context: &Context,
) -> Vec<DVec3> {
    /// For each site. What they miss, as in a thin shell, is drawn from just under the surface.
    const TRIES: usize = 150;
    let (bodies, bounds) = (skin.bodies, skin.bounds);
    let rays = Rays::new(
        &bodies.mesh.positions[..],
        skin.triangles.iter().map(|&triangle| bodies.points(triangle)).collect::<Vec<_>>(),
    );
    let anywhere = |random: Random| {
        bounds.min + bounds.extent() * DVec3::from_array([0, 1, 2].map(|axis| random.with(axis).unit()))
    };
    let under_skin = |random: Random| {
        let (triangle, _, point) = skin.draw(random);
        let (inward, mut depth) = (-double_area(bodies.corners(triangle)).normalize_or_zero(), f64::INFINITY);
        rays.cast(point, inward, bounds.size(), |hit| {
            depth = if hit.leaving && hit.distance > 0.0 { depth.min(hit.distance) } else { depth }
        });
        point + inward * if depth.is_finite() { depth * random.with(3).unit() } else { 0.0 }
    };
    let nearness = |point: DVec3| {
        focus.map_or(1.0, |(at, radius)| (radius / point.distance(at).max(radius)).powi(3).max(0.02))
    };
    let site = |number: usize| {
        let tries =
            |round: u64| (0..TRIES as u64).map(move |at| random.with(number as u64).with(round).with(at));
        let is_wanted =
            |&(point, random): &(DVec3, Random)| density.is_none_or(|density| density.accepts(point, random));
        let is_inside =
            |tried: &(DVec3, Random)| bounds.holds(tried.0) && is_wanted(tried) && rays.encloses(tried.0);
        // Three in four are near the focus, and their distance from it is even, so they thin out.
        let near = focus.filter(|_| !number.is_multiple_of(4)).and_then(|(at, radius)| {
            let distance = radius * random.with(number as u64).named("distance").unit();
            tries(0)
                .map(|random| {
                    (at + random.direction() * distance * (1.0 + 0.1 * random.with(9).signed()), random)
                })
                .find(is_inside)
        });
        let mut under = tries(2).map(|random| (under_skin(random), random));
        let found = near.or_else(|| tries(1).map(|random| (anywhere(random), random)).find(is_inside));
        let found = found.or_else(|| {
            under.find(|tried| is_wanted(tried) && tried.1.named("near").unit() < nearness(tried.0))
        });
        (found.map_or_else(|| under_skin(random.with(number as u64)), |found| found.0), near.is_some())
    };
    let (sites, are_near): (Vec<DVec3>, Vec<bool>) = (0..count).into_par_iter().map(site).unzip();
    if focus.is_some() && count > 8 && !are_near.contains(&true) {
        context.note(
            "impact_misses",
            "no solid lies within `radius` of `at`, so the pieces are no smaller there",
        );
    }
    sites
}
