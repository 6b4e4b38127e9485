//! Cuts the bodies of one region, level by level.

use flinders_job::text::counted;
use flinders_job::{Context, Result, bail};
use flinders_mesh::Bounds;
use flinders_value::Amount;
use glam::DVec3;

use super::carver::{carve_first_level, carve_further_level};
use super::cells;
use super::cutter::{CutLevel, Cutter};
use super::estimate;
use super::pattern::pattern_cells;
use super::sampler::SurfaceSampler;
use super::settings::{Level, Pattern, Settings};
use super::sites;
use crate::solid::bodies::Bodies;
use crate::solid::cell::{Cell, CellIndex, NumberedCell, tiled_box};
use crate::solid::cycle::Plane;

/// Refuses settings that can't work or would pass the limits, before any work is done.
pub(super) fn check_settings(settings: &Settings, context: &Context) -> Result<()> {
    context.limits.check_particles(settings.count)?;
    estimate::check_cells(settings.count, context)?;
    if settings.gap > 0.0 && settings.merges() {
        bail!("`exact_count` and `min_volume` merge pieces that touch, so they can't be used with a `gap`");
    }
    if settings.jagged != Amount::default() {
        let faces = settings.count.saturating_mul(settings.detail);
        context
            .limits
            .check_faces(faces)
            .map_err(|error| error.about("`count` and `detail` are too high"))?;
    }
    if !settings.exact_count {
        estimate::check_levels(
            estimate::fewest_first_pieces(settings),
            &settings.levels,
            settings.gap,
            context,
        )?;
    }
    Ok(())
}

/// The pieces of `bodies`, of which there is at least one.
pub(super) fn cut_levels(bodies: &Bodies, settings: &Settings, context: &Context) -> Result<CutLevel> {
    let cutter = Cutter::new(bodies, settings, context);
    let mut cut = cut_first_level(&cutter, bodies)?;
    let brickwork = cut.brickwork.take();
    for (index, level) in settings.levels.iter().enumerate() {
        let pieces = Bodies::new(cut.mesh, &cut.piece_of_face, context)?;
        let levels_to_come =
            if settings.exact_count { index..index + 1 } else { index..settings.levels.len() };
        estimate::check_levels(
            pieces.members.len(),
            &settings.levels[levels_to_come],
            settings.gap,
            context,
        )?;
        cut = cut_further_level(&cutter, &pieces, index, level)?;
    }
    if settings.exact_count {
        cut = split_up_to(&cutter, cut, settings.count)?;
        note_unmet_count(&cutter, &cut);
    } else if settings.limits_count && settings.needs_walls() && settings.gap == 0.0 && !settings.merges() {
        // In a thin or scattered model, many of a pattern's cells hold nothing.
        cut = split_up_to(&cutter, cut, settings.count * 4 / 5)?;
    }
    Ok(CutLevel { brickwork, ..cut })
}

/// Cuts all the bodies by one set of cells, in the pattern of the settings.
fn cut_first_level(cutter: &Cutter, bodies: &Bodies) -> Result<CutLevel> {
    let Cutter { settings, context, .. } = *cutter;
    let mut count = settings.count;
    if settings.exact_count {
        // The further levels must fit into the count too.
        let growth: f64 =
            settings.levels.iter().map(|level| 1.0 + level.share * (level.count - 1) as f64).product();
        count = (count as f64 / growth).ceil() as usize;
    }
    if settings.needs_walls() {
        return carve_first_level(cutter, bodies, count);
    }
    let mut cutter = *cutter;
    if settings.limits_count && settings.gap == 0.0 {
        cutter.most_pieces.get_or_insert(count);
    }
    let cells = pattern_cells(bodies, count, settings, context)?;
    let index = CellIndex::new(&cells, bodies.members.len());
    let cut = cutter.cut_bodies(bodies, cells.len(), |_, solid| {
        cutter.cut_solid(solid, &mut index.overlapping(&solid.bounds()))
    })?;
    let empty_cells = cells.len() - cut.filled_cells;
    if empty_cells > 0 && matches!(settings.pattern, Pattern::Points(_)) {
        let text = format!("the cells of {} hold nothing of the model", counted(empty_cells, "site"));
        context.note("empty_cells", text);
    }
    Ok(cut)
}

/// Cuts some of the `pieces` again, each by cells of its own. `index` counts the levels after the first.
fn cut_further_level(cutter: &Cutter, pieces: &Bodies, index: usize, level: &Level) -> Result<CutLevel> {
    let Cutter { settings, context, .. } = *cutter;
    let level_random = settings.random.named("level").with(index as u64);
    if settings.needs_walls() {
        return carve_further_level(cutter, pieces, level, level_random);
    }
    cutter.cut_bodies(pieces, level.count, |piece, solid| {
        let random = level_random.with(piece as u64);
        let mut cell_count = 1;
        if random.unit() < level.share {
            cell_count = level.count;
            estimate::check_cells(cell_count, context)?;
        }
        let surface = SurfaceSampler::new(pieces, pieces.members.get(piece), context)?;
        let sites = sites::in_convex_piece(&surface, cell_count, random, context)?;
        let mut cells = cells::voronoi(sites, &settings.pattern, &surface.bounds, context)?;
        cells::open_gap(&mut cells, settings.gap);
        cutter.cut_solid(solid, &mut NumberedCell::all(&cells))
    })
}

/// Halves the largest pieces until there are `count`.
fn split_up_to(cutter: &Cutter, mut cut: CutLevel, count: usize) -> Result<CutLevel> {
    let Cutter { settings, context, .. } = *cutter;
    let mut round = 0;
    while cut.volumes.len() < count && !cut.volumes.is_empty() {
        let before = cut.volumes.len();
        let mut by_volume: Vec<usize> = (0..before).collect();
        by_volume.sort_by(|&a, &b| cut.volumes[b].total_cmp(&cut.volumes[a]));
        let mut is_halved = vec![false; before];
        for &piece in by_volume.iter().take(count - before) {
            is_halved[piece] = cut.volumes[piece] >= cut.volumes[by_volume[0]] / 2.0;
        }
        let pieces = Bodies::new(cut.mesh, &cut.piece_of_face, context)?;
        cut = cutter.cut_bodies(&pieces, 2, |piece, solid| {
            let bounds = solid.bounds();
            let tilt = settings.random.named("halves").with(round).with(piece as u64).direction();
            let whole = || vec![Cell { planes: Vec::new(), bounds: tiled_box(&bounds) }];
            let cells = if is_halved[piece] { halves(&bounds, tilt) } else { whole() };
            cutter.cut_solid(solid, &mut NumberedCell::all(&cells))
        })?;
        round += 1;
        if cut.volumes.len() <= before {
            break;
        }
    }
    Ok(cut)
}

fn note_unmet_count(cutter: &Cutter, cut: &CutLevel) {
    let Cutter { settings, context, .. } = *cutter;
    let pieces = counted(cut.volumes.len(), "piece");
    if cut.volumes.len() > settings.count {
        context.note(
            "count_not_met",
            format!("the model is of separate solids, so it gives {pieces}, one for each"),
        );
    } else if cut.volumes.len() < settings.count {
        context.note("count_not_met", format!("`min_volume` allows only {pieces}"));
    }
}

/// The two sides of a plane across the middle of `bounds`, tilted a little towards the unit vector `tilt`.
fn halves(bounds: &Bounds, tilt: DVec3) -> Vec<Cell> {
    let normal = (DVec3::AXES[bounds.extent().max_position()] + 0.3 * tilt).normalize();
    let plane = Plane { point: bounds.centre(), normal };
    [plane, plane.reversed()].map(|side| Cell { planes: vec![side], bounds: tiled_box(bounds) }).into()
}
