//! The patterns that are Voronoi diagrams: rubble, and wood.
//!
//! Wood is rubble in a space that is shrunk along the grain. Its sites stand in columns, so its pieces are strips that
//! end across the grain. The warp of that space, stretched back, gives the ends their long teeth.

use flinders_job::Result;
use flinders_mesh::{Bounds, Mesh, Topology};
use glam::{BVec3, DVec3};

use super::blocks::{cell_count, gather_blocks, site_tree};
use super::chips::add_chips;
use super::partition::{Partition, PatternSpace, Subject};
use crate::first_by_key;
use crate::shatter::cells::{self, VoronoiFace, voronoi_faces};
use crate::shatter::seams::favour_seams;
use crate::shatter::settings::Pattern;
use crate::shatter::sites;
use crate::walls::complex::{Label, Walls};
use crate::weld::{position_key, weld};

pub(crate) fn rubble(subject: &Subject, pattern: &Pattern, space: &PatternSpace) -> Result<Partition> {
    let Subject { settings, context, surface, random, .. } = *subject;
    let block_count = subject.count - subject.chip_count();
    let count = cell_count(block_count, settings.size_spread);
    let mut focus = settings.focus;
    let in_model = match pattern {
        Pattern::Uniform => favour_seams(subject.scatter(count, None)?, surface.bodies, context)?,
        Pattern::Impact(impact) => {
            focus = Some(*impact);
            favour_seams(subject.scatter(count, focus)?, surface.bodies, context)?
        }
        Pattern::Wood { .. } | Pattern::Window { .. } | Pattern::Masonry(_) => {
            subject.scatter(count, focus)?
        }
        Pattern::Splinters { grain, .. } => {
            in_columns(subject.scatter(count, focus)?, grain.unwrap_or(DVec3::Y))
        }
        Pattern::Glass { centre } => sites::glass(surface, count, *centre, random, context)?,
        Pattern::Bricks => brick_centres(count, subject)?,
        Pattern::Points(sites) => sites.clone(),
    };
    // Scattered sites must come to lie in the solid. A regular pattern is warped as it is.
    let is_regular = matches!(
        pattern,
        Pattern::Glass { .. } | Pattern::Bricks | Pattern::Points(_) | Pattern::Splinters { .. }
    );
    let mut sites: Vec<DVec3> = in_model
        .iter()
        .map(|&site| if is_regular { space.shrink * site } else { space.in_pattern(site) })
        .collect();

    let wanted = if settings.size_spread > 0.0 { block_count } else { sites.len() };
    let focus = focus.map(|focus| space.in_pattern(focus.centre));
    let mut labels = gather_blocks(&sites, wanted, focus, random.named("blocks"), context)?;
    let first_chip = Label(sites.len() as u32);
    add_chips(&mut sites, &mut labels, first_chip, subject, space)?;

    let corner = |bits: usize| {
        let is_upper = BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
        space.shrink * DVec3::select(is_upper, surface.bounds.max, surface.bounds.min)
    };
    let bounds = Bounds::of((0..8).map(corner)).grown(space.warp.reach() + settings.gap);
    Ok(Partition { walls: voronoi_walls(sites, labels, &bounds, subject)?, first_chip, brickwork: None })
}

/// Moves most of the `sites` across the grain, into line with the nearest of the others.
fn in_columns(mut sites: Vec<DVec3>, grain: DVec3) -> Vec<DVec3> {
    const SITES_PER_COLUMN: f64 = 2.5;
    let column_count = (sites.len() as f64 / SITES_PER_COLUMN).ceil() as usize;
    let across = |site: DVec3| site.reject_from_normalized(grain);
    let columns: Vec<DVec3> = sites[..column_count].iter().map(|&site| across(site)).collect();
    let tree = site_tree(&columns);
    for site in &mut sites[column_count..] {
        if let Some(nearest) = tree.nearest_neighbor(across(*site).to_array()) {
            *site += columns[nearest.data] - across(*site);
        }
    }
    sites
}

/// The centres of the cells of the pattern `Bricks`.
fn brick_centres(count: usize, subject: &Subject) -> Result<Vec<DVec3>> {
    let cells = cells::bricks(count, &subject.surface.bounds, subject.context)?;
    Ok(cells.iter().map(|cell| cell.bounds.centre()).collect())
}

/// The faces between those of the `sites` that have different `labels`.
fn voronoi_walls(
    mut sites: Vec<DVec3>,
    mut labels: Vec<Label>,
    bounds: &Bounds,
    subject: &Subject,
) -> Result<Walls> {
    let context = subject.context;
    // A site at the place of an earlier one has no cell.
    let firsts =
        first_by_key(sites.len(), |site| position_key((sites[site] / (1e-7 * bounds.size())).round()));
    let distinct = || (0..firsts.len()).filter(|&site| firsts[site] as usize == site);
    sites = distinct().map(|site| sites[site]).collect();
    labels = distinct().map(|site| labels[site]).collect();

    let mut faces = voronoi_faces(&sites, bounds, context)?;
    faces.retain(|&VoronoiFace { sites: [a, b], ref corners }| labels[a] != labels[b] && corners.len() >= 3);
    let positions: Vec<DVec3> = faces.iter().flat_map(|face| face.corners.clone()).collect();
    let sizes = faces.iter().map(|face| face.corners.len() as u32);
    let apart =
        Mesh::new(positions.clone(), Topology::polygons(sizes, (0..positions.len() as u32).collect()));
    let welded = weld(&apart, 1e-9 * bounds.size(), |_| 0, context)?;

    let mut walls = Walls { points: welded.positions.to_vec(), ..Walls::default() };
    for (index, VoronoiFace { sites: [back, front], .. }) in faces.into_iter().enumerate() {
        walls.add_face(welded.topology.face(index), labels[back], labels[front]);
    }
    Ok(walls)
}
