//! The cells of the first level, in the pattern that the settings choose.

use flinders_job::text::counted;
use flinders_job::{Context, Result, bail};
use flinders_mesh::{FaceSet, indices_where};

use super::sampler::{Density, SurfaceSampler};
use super::seams::favour_seams;
use super::settings::{Pattern, Settings};
use super::{cells, sites};
use crate::solid::bodies::Bodies;
use crate::solid::cell::Cell;
use crate::solidify::SELECTED;

pub(super) fn pattern_cells(
    bodies: &Bodies,
    count: usize,
    settings: &Settings,
    context: &Context,
) -> Result<Vec<Cell>> {
    let surface = SurfaceSampler::new(bodies, &bodies.members.items, context)?;
    let density = density(&surface, settings, context)?;
    let scatter =
        |impact| sites::scatter(&surface, count, impact, density.as_ref(), settings.random, context);
    let voronoi = |sites| cells::voronoi(sites, &settings.pattern, &surface.bounds, context);
    let mut cells = match &settings.pattern {
        Pattern::Uniform => voronoi(favour_seams(scatter(None)?, bodies, context)?)?,
        Pattern::Impact(impact) => voronoi(favour_seams(scatter(Some(*impact))?, bodies, context)?)?,
        Pattern::Wood { .. } => voronoi(scatter(None)?)?,
        Pattern::Glass { centre } => {
            voronoi(sites::glass(&surface, count, *centre, settings.random, context)?)?
        }
        Pattern::Window { .. } | Pattern::Splinters { .. } | Pattern::Masonry(_) => {
            bail!("this pattern has no convex cells")
        }
        Pattern::Bricks => cells::bricks(count, &surface.bounds, context)?,
        Pattern::Points(sites) => {
            let cells = voronoi(sites.clone())?;
            if cells.len() < sites.len() {
                let repeated = counted(sites.len() - cells.len(), "site");
                context.note("equal_sites", format!("left out {repeated} at the place of another"));
            }
            cells
        }
    };
    cells::open_gap(&mut cells, settings.gap);
    Ok(cells)
}

/// Where the mask and the selection want sites, or `None` if that is everywhere alike.
pub(super) fn density(
    surface: &SurfaceSampler,
    settings: &Settings,
    context: &Context,
) -> Result<Option<Density>> {
    let mesh = &surface.bodies.mesh;
    let mut selected: Option<FaceSet> = None;
    if let Some(marks) = mesh.scratch_labels(SELECTED)
        && marks.contains(&0)
    {
        let faces = indices_where(marks.len(), |face| marks[face] == 1);
        selected = Some(faces.into_iter().map(|face| face as usize).collect());
    }
    let mask = match &settings.mask {
        Some(mask) => Some(mask.on(mesh)?),
        None => None,
    };
    if mask.is_none() && selected.is_none() {
        return Ok(None);
    }
    let density = Density::new(surface, mask.as_ref(), selected.as_ref());
    if density.is_none() {
        context.note("black_mask", "the mask is black all over, so it was left out");
    }
    Ok(density)
}
