//! Count: a given number of patches of comparable area, on a surface that is subdivided until it can hold them.

use flinders_job::{Context, Result};
use flinders_mesh::tabulate;
use flinders_value::Random;
use glam::{DMat2, DVec2, DVec3};

use super::cluster::cluster;
use super::units::Graph;
use super::{Base, Surface, Units, next};
use crate::Sets;

pub(super) struct Plan {
    pub count: usize,
    pub clean_edges: bool,
    pub polygons: bool,
    pub random: Random,
}

/// The subdivided surface, and the patch of each of its triangles.
pub(super) fn patches(
    base: &Base,
    surface: Surface,
    plan: &Plan,
    context: &Context,
) -> Result<(Surface, Vec<u32>)> {
    let straight = plan.clean_edges && !plan.polygons;
    // The longest edge, in patch widths. Cracks that follow the edges need finer ones to look like cracks.
    let fineness: f64 = if straight { 0.6 } else { 0.4 };
    context.limits.check_particles(plan.count)?;
    context.limits.check_faces((plan.count as f64 * 4.0 / (fineness * fineness)) as usize)?;

    let areas = &base.areas;
    let shell =
        |surface: &Surface, triangle: usize| base.shell_of[surface.origins[triangle] as usize] as usize;
    let earned = share_out(plan.count, areas);
    let shares: Vec<usize> = earned.iter().map(|&share| share.max(1)).collect();
    let longest = tabulate(areas.len(), |at| match shares[at] {
        1 => f64::INFINITY,
        share => fineness * (areas[at] / share as f64).sqrt(),
    });
    let surface = refine(surface, |origin| longest[base.shell_of[origin] as usize], plan.random, context)?;

    let (surface, mut labels) = if straight {
        let clusters = cluster(
            &Graph::of_points(&surface, |triangle| shell(&surface, triangle) as u32),
            &shares,
            plan.random,
        );
        let label = |point: u32| clusters.labels[point as usize];
        let is_cut = |half: usize| label(surface.point(half)) != label(surface.point(next(half)));
        let site =
            |corner: usize| surface.positions[clusters.sites[label(surface.point(corner)) as usize] as usize];
        let cracked = crack(surface.clone(), is_cut, site);
        // Each new triangle has a corner of the old one, and old points have the lower numbers.
        let labels =
            tabulate(cracked.len(), |at| label(cracked.triangles[at].into_iter().min().unwrap_or(0)));
        (cracked, labels)
    } else {
        let units = Units::new(base, &surface, plan.polygons);
        let clusters = cluster(&units.graph(&surface, |_, _| true), &shares, plan.random);
        let labels =
            tabulate(surface.len(), |triangle| clusters.labels[units.of_triangle[triangle] as usize]);
        (surface, labels)
    };
    adopt_scraps(base, &surface, &mut labels, |triangle| earned[shell(&surface, triangle)] > 0);
    Ok((surface, labels))
}

/// Splits edges until none is longer than `longest` says for its triangle of the base.
pub(super) fn refine(
    mut surface: Surface,
    longest: impl Fn(usize) -> f64 + Sync,
    random: Random,
    context: &Context,
) -> Result<Surface> {
    loop {
        let random = random.with(surface.len() as u64);
        let where_too_long = |half: usize| {
            let [a, b] = surface.ends(half).map(|point| surface.positions[point as usize]);
            // Off centre, so that a flat face does not become a regular grid, which would show in the cracks.
            (a.distance(b) > longest(surface.origins[half / 3] as usize))
                .then(|| 0.5 + 0.1 * random.with(half as u64).signed())
        };
        let Some(finer) = surface.split(where_too_long, None) else { return Ok(surface) };
        context.limits.check_faces(finer.len())?;
        surface = finer;
    }
}

/// A shell that earned no patch is one more only if it is loose. One that was split from another, as the stray
/// fins of a scan are, joins the patch that it touches.
fn adopt_scraps(base: &Base, surface: &Surface, labels: &mut [u32], has_earned: impl Fn(usize) -> bool) {
    if base.parted.is_empty() {
        return;
    }
    let count = labels.iter().max().map_or(0, |last| *last as usize + 1);
    let (mut label_at, mut is_earned) = (vec![0; surface.positions.len()], vec![false; count]);
    for (triangle, &label) in labels.iter().enumerate() {
        surface.triangles[triangle].iter().for_each(|&point| label_at[point as usize] = label);
        is_earned[label as usize] = has_earned(triangle);
    }
    let sets = Sets::new(count);
    for pair in &base.parted {
        let [a, b] = pair.map(|point| sets.root(label_at[point as usize]) as usize);
        if !(is_earned[a] && is_earned[b]) {
            sets.join(a as u32, b as u32);
            is_earned[a.min(b)] = is_earned[a] || is_earned[b];
        }
    }
    labels.iter_mut().for_each(|label| *label = sets.root(*label));
}

/// Shares `count` out by area, by largest remainders.
fn share_out(count: usize, areas: &[f64]) -> Vec<usize> {
    let total: f64 = areas.iter().sum();
    let exact: Vec<f64> = areas.iter().map(|area| area / total * count as f64).collect();
    let mut shares: Vec<usize> = exact.iter().map(|&share| share as usize).collect();
    let mut order: Vec<usize> = (0..areas.len()).collect();
    order.sort_by(|&a, &b| exact[b].fract().total_cmp(&exact[a].fract()));
    let left = count.saturating_sub(shares.iter().sum());
    order.into_iter().take(left).for_each(|at| shares[at] += 1);
    shares
}

/// Cuts each half-edge that `is_cut` where the sites of its two corners are equally far. A patch is then all that lies
/// around its points, so it is connected because they are, and it has no pinches.
pub(super) fn crack(
    surface: Surface,
    is_cut: impl Fn(usize) -> bool + Sync,
    site: impl Fn(usize) -> DVec3 + Sync,
) -> Surface {
    /// No cut comes nearer to a point than this share of an edge, so that no triangle is without area.
    const MARGIN: f64 = 0.02;
    // How far `place` lies past the plane half way from the site of `a` to that of `b`. It is linear in `place`.
    let past = |place: DVec3, a: usize, b: usize| (place - site(a).midpoint(site(b))).dot(site(b) - site(a));

    let on_edge = |half: usize| {
        is_cut(half).then(|| {
            let [from, to] =
                surface.ends(half).map(|point| past(surface.positions[point as usize], half, next(half)));
            if to > from { (from / (from - to)).clamp(MARGIN, 1.0 - MARGIN) } else { 0.5 }
        })
    };
    let in_triangle = |triangle: usize| {
        let [a, b, c] = [0, 1, 2].map(|k| 3 * triangle + k);
        let [at_a, at_b, at_c] =
            surface.corners(triangle).map(|place| DVec2::new(past(place, a, b), past(place, a, c)));
        let along = DMat2::from_cols(at_b - at_a, at_c - at_a).try_inverse().map(|inverse| inverse * -at_a);
        let along = along.filter(|along| along.is_finite()).unwrap_or(DVec2::splat(1.0 / 3.0));
        let weights =
            DVec3::new(1.0 - along.x - along.y, along.x, along.y).clamp(DVec3::splat(MARGIN), DVec3::ONE);
        (weights / weights.element_sum()).to_array()
    };
    surface.split(on_edge, Some(&in_triangle)).unwrap_or(surface)
}
