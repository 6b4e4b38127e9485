//! Splits triangles along the borders of a Voronoi diagram, so that cracks run straight across the faces.
//!
//! Each corner belongs to the cell of one site. An edge between two cells is split where it crosses the bisector of
//! their sites, and a triangle between three is split where the bisectors meet. A patch is then all that lies around
//! the points of one cell. So it is connected if they are, and it has no non-manifold points.

use flinders_job::{Context, Result};
use glam::{DMat2, DVec2, DVec3};

use super::split::{EdgeSplit, Interior};
use super::surface::{Surface, next};

/// No crack comes nearer to a point than this share of an edge, so that no triangle is without area.
const MARGIN: f64 = 0.02;

/// Splits `surface` at the `crossed` edges, given the `site` of each corner. Returns `None` if there are none.
pub(super) fn crack(
    surface: &Surface,
    crossed: &EdgeSplit,
    site: impl Fn(usize) -> DVec3 + Sync,
    context: &Context,
) -> Result<Option<Surface>> {
    if crossed.is_empty() {
        return Ok(None);
    }
    context.limits.check_faces(crossed.triangle_count())?;
    let on_edge = |half: usize| {
        let ends = surface.ends(half).map(|point| surface.position(point));
        Bisector::between(site(half), site(next(half))).crossing(ends)
    };
    let in_triangle =
        |triangle: usize| meeting_point(surface.corners(triangle), [0, 1, 2].map(|k| site(3 * triangle + k)));
    crossed.apply(on_edge, Interior::Centre(&in_triangle), context).map(Some)
}

/// The plane half way between two sites.
struct Bisector {
    middle: DVec3,
    /// From the first site to the second.
    direction: DVec3,
}

impl Bisector {
    fn between(first: DVec3, second: DVec3) -> Self {
        Self { middle: first.midpoint(second), direction: second - first }
    }

    /// A linear function of `place` that is 0 on the plane, and positive on the side of the second site.
    fn height(&self, place: DVec3) -> f64 {
        (place - self.middle).dot(self.direction)
    }

    /// The share of the way along an edge at which it crosses the plane. If the edge does not lead from the first site
    /// towards the second, its middle.
    fn crossing(&self, ends: [DVec3; 2]) -> f64 {
        let [from, to] = ends.map(|end| self.height(end));
        if to > from { (from / (from - to)).clamp(MARGIN, 1.0 - MARGIN) } else { 0.5 }
    }
}

/// The barycentric coordinates of the point that is equally far from three sites, held inside the triangle. If there is
/// no such point, those of the triangle's centre.
fn meeting_point(corners: [DVec3; 3], [site_a, site_b, site_c]: [DVec3; 3]) -> [f64; 3] {
    let towards_b = Bisector::between(site_a, site_b);
    let towards_c = Bisector::between(site_a, site_c);
    let [at_a, at_b, at_c] =
        corners.map(|corner| DVec2::new(towards_b.height(corner), towards_c.height(corner)));
    // Both heights are linear across the triangle, so the place where both are 0 solves a 2 × 2 system.
    let inverse = DMat2::from_cols(at_b - at_a, at_c - at_a).try_inverse();
    let along_edges = match inverse.map(|inverse| inverse * -at_a) {
        Some(solution) if solution.is_finite() => solution,
        _ => DVec2::splat(1.0 / 3.0),
    };
    let weights = DVec3::new(1.0 - along_edges.x - along_edges.y, along_edges.x, along_edges.y);
    let inside = weights.clamp(DVec3::splat(MARGIN), DVec3::ONE);
    (inside / inside.element_sum()).to_array()
}
