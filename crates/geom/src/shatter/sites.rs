//! Places the sites of the Voronoi cells.
//!
//! Scattered sites come from rejection sampling. Each site has random numbers of its own, so none depends on another
//! or on the threads.

use std::f64::consts::TAU;

use flinders_job::{Context, Result};
use flinders_mesh::math::{double_area, outer};
use flinders_value::Random;
use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::sampler::{Density, SurfaceSampler};
use super::settings::Impact;
use crate::Rays;

/// Streams of a site's random numbers. Sampling the surface or a direction takes those below 3.
const DEPTH_STREAM: u64 = 3;
const JITTER_STREAM: u64 = 9;

/// `count` sites that are spread through a piece, if it is about convex. Each lies between the centre of its box and
/// a point of its surface.
pub(super) fn in_convex_piece(
    surface: &SurfaceSampler,
    count: usize,
    random: Random,
    context: &Context,
) -> Result<Vec<DVec3>> {
    let mut sites = Vec::with_capacity(count);
    for index in 0..count {
        context.check_at(index)?;
        let random = random.with(index as u64);
        // The cube root makes the sites uniform by volume.
        let outward = libm::cbrt(random.with(DEPTH_STREAM).unit());
        sites.push(surface.bounds.centre().lerp(surface.sample(random).position, outward));
    }
    Ok(sites)
}

/// Sites on rays and rings about `centre`, in the plane of a pane. Rings are added until about `count` sites lie on
/// the pane.
pub(super) fn glass(
    surface: &SurfaceSampler,
    count: usize,
    centre: DVec3,
    random: Random,
    context: &Context,
) -> Result<Vec<DVec3>> {
    let bounds = surface.bounds;
    let normal = dominant_normal(surface, context)?;
    let (across, up) = normal.any_orthonormal_pair();
    let centre = centre - (centre - bounds.centre()).project_onto_normalized(normal);
    let to_farthest_corner = (centre - bounds.centre()).abs() + bounds.extent() / 2.0;
    // That is twice as many rays as rings, so the pieces are longer than wide.
    let ray_count = ((2.0 * count as f64).sqrt().ceil() as u64).max(3);
    let grid = PolarGrid { centre, across, up, radius: to_farthest_corner.length(), ray_count, random };

    let pane = bounds.grown(1e-6 * bounds.size());
    let fewest_rings = (count as u64).div_ceil(ray_count);
    // Most of the grid misses a narrow pane. This ends the search there.
    let most_rings = 4 * fewest_rings;
    for ring_count in fewest_rings..most_rings {
        let sites = grid.sites(ring_count, context)?;
        if sites.iter().filter(|&&site| pane.holds(site)).count() >= count {
            return Ok(sites);
        }
    }
    grid.sites(most_rings, context)
}

/// The direction that most of the area faces, or faces away from. It is the dominant eigenvector of the normals'
/// second moments, by power iteration.
pub(super) fn dominant_normal(surface: &SurfaceSampler, context: &Context) -> Result<DVec3> {
    const ITERATIONS: usize = 60;
    /// It lies along no axis or diagonal, so it has a part along the normal of any regular model.
    const FIRST_GUESS: DVec3 = DVec3::new(0.37, 0.21, 0.9);
    let mut moments = DMat3::ZERO;
    for (index, triangle) in surface.triangles().enumerate() {
        context.check_at(index)?;
        let area = double_area(surface.bodies.positions(triangle));
        moments += outer(area, area.normalize_or_zero());
    }
    let mut normal = FIRST_GUESS;
    for _ in 0..ITERATIONS {
        normal = (moments * normal).normalize_or(normal);
    }
    Ok(normal)
}

/// Jittered rays and rings in the plane of the unit vectors `across` and `up`.
struct PolarGrid {
    centre: DVec3,
    across: DVec3,
    up: DVec3,
    radius: f64,
    ray_count: u64,
    random: Random,
}

impl PolarGrid {
    fn sites(&self, ring_count: u64, context: &Context) -> Result<Vec<DVec3>> {
        let mut sites = Vec::new();
        for ring in 0..ring_count {
            context.check()?;
            sites.extend((0..self.ray_count).map(|ray| self.site(ray, ring, ring_count)));
        }
        Ok(sites)
    }

    fn site(&self, ray: u64, ring: u64, ring_count: u64) -> DVec3 {
        /// How many rings from the centre the first one lies.
        const FIRST_RING: f64 = 0.7;
        /// As shares of the angle between two rays. Along the ray, too, it goes by the sites' distance across.
        const RAY_JITTER: f64 = 0.4;
        const SITE_JITTER: f64 = 0.03;
        const RADIAL_JITTER: f64 = 0.6;
        let ray_count = self.ray_count as f64;
        let site_random = self.random.with(ray).with(ring);
        // Most of the jitter in angle is shared by the whole ray, so that the cracks run straight.
        let ray_jitter = RAY_JITTER * self.random.with(ray).named("ray").signed();
        let site_jitter = SITE_JITTER * site_random.with(0).signed();
        let angle = TAU * (ray as f64 + ray_jitter + site_jitter) / ray_count;
        // The square makes the rings closer near the centre.
        let outward = (ring as f64 + FIRST_RING) / (ring_count as f64 + FIRST_RING);
        let radius_jitter = RADIAL_JITTER * site_random.with(1).signed() / ray_count;
        let radius = self.radius * outward * outward * (1.0 + radius_jitter);
        self.centre + (self.across * libm::cos(angle) + self.up * libm::sin(angle)) * radius
    }
}

/// `count` sites inside the solids that `surface` bounds. With an `impact`, most are near that. `density` says where a
/// mask wants more of them.
pub(super) fn scatter(
    surface: &SurfaceSampler,
    count: usize,
    impact: Option<Impact>,
    density: Option<&Density>,
    random: Random,
    context: &Context,
) -> Result<Vec<DVec3>> {
    let bodies = surface.bodies;
    let triangles: Vec<_> = surface.triangles().map(|triangle| bodies.points(triangle)).collect();
    context.check()?;
    let rays = Rays::new(&bodies.mesh.positions[..], triangles);
    scatter_within(surface, &rays, count, impact, density, random, context)
}

/// [`scatter`], given the `rays` of the surface.
pub(super) fn scatter_within(
    surface: &SurfaceSampler,
    rays: &Rays,
    count: usize,
    impact: Option<Impact>,
    density: Option<&Density>,
    random: Random,
    context: &Context,
) -> Result<Vec<DVec3>> {
    /// With no more sites than this, all may miss the impact by chance.
    const FEW_SITES: usize = 8;
    let scatterer = Scatterer { surface, rays, impact, density };
    let place = |index: usize| {
        context.check()?;
        Ok(scatterer.site(index, random.with(index as u64)))
    };
    let sites: Vec<Site> = (0..count).into_par_iter().map(place).collect::<Result<_>>()?;
    if impact.is_some() && count > FEW_SITES && !sites.iter().any(|site| site.is_near_impact) {
        let text = "no solid lies within `radius` of `at`, so the pieces are no smaller there";
        context.note("impact_misses", text);
    }
    Ok(sites.into_iter().map(|site| site.position).collect())
}

struct Site {
    position: DVec3,
    is_near_impact: bool,
}

struct Scatterer<'a> {
    surface: &'a SurfaceSampler<'a>,
    rays: &'a Rays<'a>,
    impact: Option<Impact>,
    density: Option<&'a Density>,
}

/// Rejection sampling: the first of a bounded number of candidates that `accepts` takes.
fn first_accepted(
    random: Random,
    propose: impl Fn(Random) -> DVec3,
    accepts: impl Fn(DVec3, Random) -> bool,
) -> Option<DVec3> {
    const MOST_ATTEMPTS: u64 = 150;
    for attempt in 0..MOST_ATTEMPTS {
        let random = random.with(attempt);
        let candidate = propose(random);
        if accepts(candidate, random) {
            return Some(candidate);
        }
    }
    None
}

impl Scatterer<'_> {
    /// Tries near the impact, then anywhere in the box, and then just under the surface, which suits a thin shell.
    fn site(&self, index: usize, random: Random) -> Site {
        // Three sites in four go near the impact.
        if let Some(impact) = self.impact
            && !index.is_multiple_of(4)
            && let Some(position) = self.find_near_impact(impact, random)
        {
            return Site { position, is_near_impact: true };
        }
        let position = self
            .find_in_box(random.with(1))
            .or_else(|| self.find_under_surface(random.with(2)))
            .unwrap_or_else(|| self.point_under_surface(random));
        Site { position, is_near_impact: false }
    }

    fn find_near_impact(&self, impact: Impact, random: Random) -> Option<DVec3> {
        // The distance is uniform, so the sites thin out with its square.
        let distance = impact.radius * random.named("distance").unit();
        let propose = |random: Random| {
            let jitter = 1.0 + 0.1 * random.with(JITTER_STREAM).signed();
            impact.centre + random.direction() * distance * jitter
        };
        first_accepted(random.with(0), propose, |point, random| self.accepts_inside(point, random))
    }

    fn find_in_box(&self, random: Random) -> Option<DVec3> {
        let bounds = self.surface.bounds;
        let propose = |random: Random| {
            let shares = DVec3::new(random.with(0).unit(), random.with(1).unit(), random.with(2).unit());
            bounds.min + bounds.extent() * shares
        };
        first_accepted(random, propose, |point, random| self.accepts_inside(point, random))
    }

    fn find_under_surface(&self, random: Random) -> Option<DVec3> {
        let accepts = |point: DVec3, random: Random| {
            self.density_accepts(point, random) && random.named("near").unit() < self.impact_falloff(point)
        };
        first_accepted(random, |random| self.point_under_surface(random), accepts)
    }

    /// A point between a random point of the surface and the far side of the solid there.
    fn point_under_surface(&self, random: Random) -> DVec3 {
        let start = self.surface.sample(random);
        let inward = -double_area(self.surface.bodies.positions(start.triangle)).normalize_or_zero();
        let mut thickness = f64::INFINITY;
        self.rays.cast(start.position, inward, self.surface.bounds.size(), |hit| {
            if hit.leaving && hit.distance > 0.0 {
                thickness = thickness.min(hit.distance);
            }
        });
        let depth = if thickness.is_finite() { thickness * random.with(DEPTH_STREAM).unit() } else { 0.0 };
        start.position + inward * depth
    }

    /// A probability that is 1 within the impact's radius, and falls with the cube of the distance beyond it.
    fn impact_falloff(&self, point: DVec3) -> f64 {
        /// Far from the impact some sites must still be accepted, or the search would run out of tries.
        const LEAST: f64 = 0.02;
        let Some(Impact { centre, radius }) = self.impact else { return 1.0 };
        (radius / point.distance(centre).max(radius)).powi(3).max(LEAST)
    }

    fn accepts_inside(&self, point: DVec3, random: Random) -> bool {
        self.surface.bounds.holds(point) && self.density_accepts(point, random) && self.rays.encloses(point)
    }

    fn density_accepts(&self, point: DVec3, random: Random) -> bool {
        self.density.is_none_or(|density| density.accepts(point, random))
    }
}
