//! Refines a surface by repeated edge bisection, until its triangles are small enough to make patches of.

use flinders_job::{Context, Result};
use flinders_value::Random;

use super::split::{EdgeSplit, Interior};
use super::surface::{Surface, triangle_of};

/// Edges are split up to this share of their length off centre. Otherwise a flat face would become a regular grid,
/// which would show in the cracks.
const JITTER: f64 = 0.1;

/// Splits edges until none is longer than `longest_edge` says for the triangle of the base in which it lies.
pub(super) fn refine(
    mut surface: Surface,
    longest_edge: impl Fn(usize) -> f64 + Sync,
    random: Random,
    context: &Context,
) -> Result<Surface> {
    loop {
        let split = EdgeSplit::choose(&surface, context, |half| {
            let [from, to] = surface.ends(half).map(|point| surface.position(point));
            from.distance(to) > longest_edge(surface.origins[triangle_of(half)] as usize)
        })?;
        if split.is_empty() {
            return Ok(surface);
        }
        context.limits.check_faces(split.triangle_count())?;
        let round_random = random.with(surface.len() as u64);
        let share = |half: usize| 0.5 + JITTER * round_random.with(half as u64).signed();
        surface = split.apply(share, Interior::FourTriangles, context)?;
    }
}
