//! Runs the steps of a slice: makes a solid, cuts it, drills it, and labels the result.

use flinders_job::text::counted;
use flinders_job::{Context, Result, guarded};
use flinders_mesh::{FaceSet, Mesh};
use glam::{DVec3, USizeVec3};
use rayon::prelude::*;

use super::dowels::{Dowels, add_dowels};
use super::fit::cut_to_fit;
use crate::solid::assemble::{Assembled, BodyLump, assemble};
use crate::solid::cell::{Cell, CellIndex, box_cell};
use crate::solid::clip::{clip, crosses};
use crate::solid::cycle::{Plane, Solid};
use crate::solid::inside::{DOWELS, finish_cut_faces, record_cut_faces};
use crate::solid::lumps::{Lump, lumps_of};
use crate::solid::partition::partition;
use crate::solidify::{Solidify, Source};

/// About how many triangles a piece has.
const FACES_PER_PIECE: f64 = 12.0;

/// Where the cuts lie.
pub enum Cuts {
    /// Each runs through the whole model.
    Planes(Vec<Plane>),
    /// The model's box is divided evenly into so many along each axis.
    Grid(USizeVec3),
    /// Every piece fits into a box of this size, without being turned.
    Fit(DVec3),
}

pub struct Settings {
    pub cuts: Cuts,
    pub solid: Solidify,
    pub dowels: Option<Dowels>,
}

/// Cuts `mesh` into closed pieces, and numbers them as [`Pieces`](crate::pieces::Pieces) does.
pub fn slice(mesh: &Mesh, settings: &Settings, context: &Context) -> Result<Mesh> {
    check_size(mesh, &settings.cuts, context)?;
    let source = Source::new(mesh, &settings.solid, context)?;
    if source.is_empty() {
        return Source::uncut(mesh, context);
    }
    let bodies = &source.bodies;
    let solid_of = |body: usize| Solid::of_triangles(bodies, bodies.members.get(body), context);
    let solids: Vec<Solid> = (0..bodies.members.len()).map(solid_of).collect::<Result<_>>()?;
    let tolerances: Vec<f64> = solids.iter().map(Solid::tolerance).collect();

    let mut lumps = guarded("the triangulation", || cut_solids(&solids, &settings.cuts, context))??;
    if lumps.len() == solids.len() && !matches!(settings.cuts, Cuts::Planes(_)) {
        let reason = if matches!(settings.cuts, Cuts::Fit(_)) {
            "the model fits as it is"
        } else {
            "the grid misses it"
        };
        context.note("nothing_cut", format!("nothing is cut: {reason}"));
    }
    let piece_count = lumps.len();
    if let Some(dowels) = settings.dowels {
        guarded("the triangulation", || add_dowels(&mut lumps, dowels, &tolerances, context))??;
    }
    context.limits.check_faces(lumps.iter().map(|one| one.lump.triangles.len()).sum())?;

    let inside = &settings.solid.inside;
    let Assembled { mesh: mut pieces, lump_of_face, roles } =
        assemble(bodies, &lumps, inside.style(), context)?;
    record_cut_faces(&mut pieces, &roles);
    if lumps.len() > piece_count {
        let mut pins = FaceSet::with_capacity(lump_of_face.len());
        pins.insert_range(lump_of_face.partition_point(|&lump| (lump as usize) < piece_count)..);
        pieces.selections.set(DOWELS, pins);
    }
    finish_cut_faces(&mut pieces, inside);
    source.with_others(pieces, lump_of_face, mesh, context)
}

/// Refuses cuts that would pass the limits, before any is made.
fn check_size(mesh: &Mesh, cuts: &Cuts, context: &Context) -> Result<()> {
    let cell_count = match cuts {
        Cuts::Planes(planes) => planes.len() as f64,
        Cuts::Grid(counts) => counts.as_dvec3().element_product(),
        Cuts::Fit(size) => (mesh.bounds().extent() / size).ceil().max(DVec3::ONE).element_product(),
    };
    context.limits.check_particles(cell_count as usize)?;
    context.limits.check_faces((FACES_PER_PIECE * cell_count) as usize)
}

fn cut_solids(solids: &[Solid], cuts: &Cuts, context: &Context) -> Result<Vec<BodyLump>> {
    let cut_each = |cut: &(dyn Fn(&Solid) -> Result<Vec<Lump>> + Sync)| {
        let of_bodies: Vec<Vec<Lump>> = solids.par_iter().map(cut).collect::<Result<_>>()?;
        let in_body =
            |(body, lumps): (usize, Vec<Lump>)| lumps.into_iter().map(move |lump| BodyLump { lump, body });
        Ok(of_bodies.into_iter().enumerate().flat_map(in_body).collect())
    };
    match cuts {
        Cuts::Planes(planes) => {
            let misses =
                |plane: &&Plane| !solids.iter().any(|solid| crosses(solid, **plane, solid.tolerance()));
            let missing = planes.iter().filter(misses).count();
            if missing > 0 {
                context.note("plane_misses", format!("{} did not meet the model", counted(missing, "plane")));
            }
            cut_each(&|solid| cut_by_planes(solid, planes, context))
        }
        Cuts::Grid(counts) => {
            let cells = grid_cells(solids, *counts, context)?;
            let index = CellIndex::new(&cells, solids.len());
            cut_each(&|solid| {
                let tolerance = solid.tolerance();
                let finish =
                    |cell: usize, part: &Solid| Ok((cell, lumps_of(part, tolerance, None, context)?));
                let mut in_cells =
                    partition(solid, &mut index.overlapping(&solid.bounds()), tolerance, &finish, context)?;
                in_cells.sort_unstable_by_key(|&(cell, _)| cell);
                Ok(in_cells.into_iter().flat_map(|(_, lumps)| lumps).collect())
            })
        }
        Cuts::Fit(size) => cut_each(&|solid| cut_to_fit(solid, *size, context)),
    }
}

fn cut_by_planes(solid: &Solid, planes: &[Plane], context: &Context) -> Result<Vec<Lump>> {
    let tolerance = solid.tolerance();
    let mut parts = vec![solid.clone()];
    for &plane in planes {
        let mut next = Vec::new();
        for part in parts {
            if crosses(&part, plane, tolerance) {
                next.extend(clip(&part, plane, tolerance, context)?);
                next.extend(clip(&part, plane.reversed(), tolerance, context)?);
            } else {
                next.push(part);
            }
        }
        parts = next;
        context.limits.check_faces((FACES_PER_PIECE * parts.len() as f64) as usize)?;
    }
    Ok(parts
        .par_iter()
        .map(|part| lumps_of(part, tolerance, None, context))
        .collect::<Result<Vec<_>>>()?
        .concat())
}

fn grid_cells(solids: &[Solid], counts: USizeVec3, context: &Context) -> Result<Vec<Cell>> {
    let bounds = flinders_mesh::Bounds::around(solids.iter().map(Solid::bounds));
    let cell = |index: usize| {
        context.check_at(index)?;
        let place =
            USizeVec3::new(index % counts.x, index / counts.x % counts.y, index / counts.x / counts.y);
        Ok(box_cell(place.as_dvec3(), counts.as_dvec3(), &bounds))
    };
    (0..counts.element_product()).map(cell).collect()
}
