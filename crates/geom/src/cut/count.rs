//! The Count pattern: a given number of patches of comparable area.
//!
//! The count is apportioned among the shells by area. The surface is refined until each patch can have several
//! triangles, and is then clustered into a Voronoi diagram.

use flinders_job::{Context, Result};
use flinders_value::Random;

use super::base::Base;
use super::cluster::Clusters;
use super::crack::crack;
use super::graph::Graph;
use super::refine::refine;
use super::split::EdgeSplit;
use super::surface::{LabelledSurface, Surface};
use super::units::{UnitKind, Units};
use crate::cancel::try_tabulate;
use crate::sets::Sets;

/// The course that cracks may take.
#[derive(Clone, Copy)]
pub(super) enum Cracks {
    /// Straight across the faces.
    AcrossFaces,
    /// Along the edges between units of this kind.
    Between(UnitKind),
}

impl Cracks {
    /// The longest edge, in patch widths. Cracks that follow the edges need finer ones to look like cracks.
    fn longest_edge(self) -> f64 {
        match self {
            Self::AcrossFaces => 0.6,
            Self::Between(_) => 0.4,
        }
    }
}

/// Divides the surface into `count` patches. There are more if it has loose shells that are too small to earn one.
pub(super) fn cut_by_count(
    base: &Base,
    surface: Surface,
    count: usize,
    cracks: Cracks,
    random: Random,
    context: &Context,
) -> Result<LabelledSurface> {
    /// About how many triangles refinement leaves in a square whose side is the longest edge.
    const TRIANGLES_PER_SQUARE: f64 = 4.0;

    let longest_edge = cracks.longest_edge();
    context.limits.check_particles(count)?;
    context
        .limits
        .check_faces((count as f64 * TRIANGLES_PER_SQUARE / (longest_edge * longest_edge)) as usize)?;

    let earned = apportion(count, &base.areas);
    let counts: Vec<usize> = earned.iter().map(|&earned| earned.max(1)).collect();
    let longest_in_shell = try_tabulate(counts.len(), context, |shell| {
        let patch_width = (base.areas[shell] / counts[shell] as f64).sqrt();
        // A shell that stays whole needs no more triangles.
        if counts[shell] == 1 { f64::INFINITY } else { longest_edge * patch_width }
    })?;
    let surface =
        refine(surface, |origin| longest_in_shell[base.shell_of[origin] as usize], random, context)?;

    let mut patches = match cracks {
        Cracks::AcrossFaces => cluster_points(base, surface, &counts, random, context)?,
        Cracks::Between(kind) => {
            let units = Units::new(base, &surface, kind, context)?;
            let clusters = Clusters::even(&units.graph(|_, _| true, context)?, &counts, random, context)?;
            let labels = units.label_triangles(&clusters.labels, context)?;
            LabelledSurface { surface, labels }
        }
    };
    merge_scraps(base, &mut patches, &earned, context)?;
    Ok(patches)
}

/// Shares `count` out in proportion to `areas`, by the largest remainder method.
fn apportion(count: usize, areas: &[f64]) -> Vec<usize> {
    let total: f64 = areas.iter().sum();
    let quotas: Vec<f64> = areas.iter().map(|area| area / total * count as f64).collect();
    let mut shares: Vec<usize> = quotas.iter().map(|&quota| quota as usize).collect();
    let mut by_remainder: Vec<usize> = (0..areas.len()).collect();
    by_remainder.sort_by(|&a, &b| quotas[b].fract().total_cmp(&quotas[a].fract()));
    let left_over = count.saturating_sub(shares.iter().sum());
    for shell in by_remainder.into_iter().take(left_over) {
        shares[shell] += 1;
    }
    shares
}

/// Clusters the points of each shell `s` into `counts[s]` patches, and splits the triangles between the clusters.
fn cluster_points(
    base: &Base,
    surface: Surface,
    counts: &[usize],
    random: Random,
    context: &Context,
) -> Result<LabelledSurface> {
    let graph = Graph::of_points(&surface, |triangle| base.shell_under(&surface, triangle), context)?;
    let clusters = Clusters::even(&graph, counts, random, context)?;
    // The graph is as large as the surface, and a finer surface is about to be made.
    drop(graph);

    let label = |point: u32| clusters.labels[point as usize];
    let crossed = EdgeSplit::choose(&surface, context, |half| {
        let [from, to] = surface.ends(half);
        label(from) != label(to)
    })?;
    let site = |corner: usize| clusters.site_position(&surface.positions, surface.point(corner));
    let cracked = crack(&surface, &crossed, site, context)?.unwrap_or(surface);
    let labels = try_tabulate(cracked.len(), context, |triangle| {
        // Each new triangle has a corner of the old one, and old points have the lower numbers.
        let [a, b, c] = cracked.triangles[triangle];
        label(a.min(b).min(c))
    })?;
    Ok(LabelledSurface { surface: cracked, labels })
}

/// Merges each scrap into a patch that it touches. A scrap is a shell that `earned` no patch and was split from another
/// shell, as the stray fins of a scan are. A small shell that is loose stays a patch of its own.
fn merge_scraps(
    base: &Base,
    patches: &mut LabelledSurface,
    earned: &[usize],
    context: &Context,
) -> Result<()> {
    if base.split_points.is_empty() {
        return Ok(());
    }
    let LabelledSurface { surface, labels } = patches;
    let patch_count = labels.iter().max().map_or(0, |&last| last as usize + 1);
    let mut patch_at_point = vec![0; surface.positions.len()];
    let mut is_earned = vec![false; patch_count];
    for (triangle, &label) in labels.iter().enumerate() {
        context.check_at(triangle)?;
        for point in surface.triangles[triangle] {
            patch_at_point[point as usize] = label;
        }
        is_earned[label as usize] = earned[base.shell_under(surface, triangle) as usize] > 0;
    }

    let merged = Sets::new(patch_count);
    for (index, points) in base.split_points.iter().enumerate() {
        context.check_at(index)?;
        let [a, b] = points.map(|point| merged.root(patch_at_point[point as usize]) as usize);
        // Two patches that were both earned must stay two, or the count would fall short.
        if !(is_earned[a] && is_earned[b]) {
            merged.join(a as u32, b as u32);
            let root = a.min(b);
            is_earned[root] = is_earned[a] || is_earned[b];
        }
    }
    for (triangle, label) in labels.iter_mut().enumerate() {
        context.check_at(triangle)?;
        *label = merged.root(*label);
    }
    Ok(())
}
