//! One level of a shatter: clips each body to its cells, merges what is too small, and makes one mesh of the lumps.

use flinders_job::text::counted;
use flinders_job::{Context, Result, bail, guarded};
use flinders_mesh::{CutStyle, Mesh};
use rayon::prelude::*;

use super::estimate;
use super::partitions::brickwork::Brickwork;
use super::settings::Settings;
use crate::Rays;
use crate::measure::Measures;
use crate::solid::assemble::{Assembled, BodyLump, assemble};
use crate::solid::bodies::Bodies;
use crate::solid::cell::NumberedCell;
use crate::solid::cycle::Solid;
use crate::solid::inside::record_cut_faces;
use crate::solid::lumps::{Lump, RoughCut, lumps_of};
use crate::solid::merge::{Grouping, solid_of};
use crate::solid::partition::partition;

/// What one body has in one cell.
pub(super) struct CellLumps {
    cell: usize,
    lumps: Vec<Lump>,
}

/// The result of one level.
pub(super) struct CutLevel {
    /// Where the bricks lie, in masonry.
    pub brickwork: Option<Brickwork>,
    pub mesh: Mesh,
    /// It ascends from 0.
    pub piece_of_face: Vec<i32>,
    /// The volume of each piece.
    pub volumes: Vec<f64>,
    /// How many cells hold a piece.
    pub filled_cells: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Cutter<'a> {
    pub settings: &'a Settings,
    pub context: &'a Context,
    /// That of all the bodies.
    pub whole_volume: f64,
    pub least_volume: f64,
    /// The smallest pieces are merged into their neighbours until there are no more than this.
    pub most_pieces: Option<usize>,
}

impl<'a> Cutter<'a> {
    pub fn new(source: &Bodies, settings: &'a Settings, context: &'a Context) -> Self {
        let is_needed = settings.min_volume.share > 0.0 || settings.needs_walls();
        let whole_volume = if is_needed { Measures::of(&source.mesh).volume } else { 0.0 };
        Self {
            settings,
            context,
            whole_volume,
            least_volume: settings.min_volume.of(whole_volume),
            most_pieces: settings.exact_count.then_some(settings.count),
        }
    }

    fn merges(&self) -> bool {
        self.settings.merges() || self.most_pieces.is_some()
    }

    /// The lumps of `solid` in each of the `cells` that it reaches, in the order of the cells' numbers.
    pub fn cut_solid(&self, solid: &Solid, cells: &mut [NumberedCell]) -> Result<Vec<CellLumps>> {
        let tolerance = solid.tolerance();
        // Lumps can be merged only while their cut faces are flat.
        let rough = if cells.len() > 1 && !self.merges() { self.rough_cut(solid) } else { None };
        let finish = |cell: usize, part: &Solid| {
            Ok(CellLumps { cell, lumps: lumps_of(part, tolerance, rough.as_ref(), self.context)? })
        };
        let mut in_cells = partition(solid, cells, tolerance, &finish, self.context)?;
        in_cells.sort_unstable_by_key(|in_cell| in_cell.cell);
        Ok(in_cells)
    }

    /// `solid` is a whole body, so each of its polygons is a triangle.
    fn rough_cut<'b>(&self, solid: &'b Solid) -> Option<RoughCut<'b>> {
        let (triangles, _) = solid.corners.as_chunks();
        Some(RoughCut {
            roughness: self.settings.roughness?,
            outside: Rays::new(&solid.points[..], triangles),
        })
    }

    /// Cuts each body, in parallel, into at most `cell_count` cells. `cut_body` takes a body's index and its solid.
    pub fn cut_bodies(
        &self,
        bodies: &Bodies,
        cell_count: usize,
        cut_body: impl Fn(usize, &Solid) -> Result<Vec<CellLumps>> + Sync + Send,
    ) -> Result<CutLevel> {
        let Self { settings, context, .. } = *self;
        if let Some(roughness) = &settings.roughness {
            estimate::check_roughness(bodies, cell_count, roughness, context)?;
        }
        let cut_one =
            |body: usize| cut_body(body, &Solid::of_triangles(bodies, bodies.members.get(body), context)?);
        let cut_all = || (0..bodies.members.len()).into_par_iter().map(cut_one).collect::<Result<Vec<_>>>();
        let of_bodies = guarded("the triangulation", cut_all)??;

        let mut lumps = Vec::new();
        let mut is_filled = Vec::new();
        for (body, in_cells) in of_bodies.into_iter().enumerate() {
            for CellLumps { cell, lumps: in_cell } in in_cells {
                is_filled.resize(is_filled.len().max(cell + 1), false);
                is_filled[cell] |= !in_cell.is_empty();
                lumps.extend(in_cell.into_iter().map(|lump| BodyLump { lump, body }));
            }
        }
        self.report_vanished(bodies, &lumps)?;
        if self.merges() {
            lumps = guarded("the triangulation", || self.merge(bodies, lumps))??;
        }
        let filled_cells = is_filled.into_iter().filter(|&is_filled| is_filled).count();
        Ok(CutLevel { filled_cells, ..self.assemble(bodies, &lumps, settings.solid.inside.style())? })
    }

    /// One mesh of the `lumps`, each of which counts as filling a cell.
    pub fn assemble(&self, bodies: &Bodies, lumps: &[BodyLump], style: CutStyle) -> Result<CutLevel> {
        self.context.limits.check_faces(lumps.iter().map(|one| one.lump.triangles.len()).sum())?;
        let Assembled { mut mesh, lump_of_face, roles } = assemble(bodies, lumps, style, self.context)?;
        record_cut_faces(&mut mesh, &roles);
        let volumes = lumps.iter().map(|one| one.lump.volume).collect();
        Ok(CutLevel {
            mesh,
            piece_of_face: lump_of_face,
            volumes,
            filled_cells: lumps.len(),
            brickwork: None,
        })
    }

    /// Merges the lumps that are too small or too many into their neighbours, and then roughens them all.
    fn merge(&self, bodies: &Bodies, mut lumps: Vec<BodyLump>) -> Result<Vec<BodyLump>> {
        /// Lumps that hardly touch can come apart again, and then another neighbour is tried.
        const MOST_ROUNDS: usize = 4;
        let Self { settings, context, least_volume, .. } = *self;
        let solid_of_body = |body: usize| Solid::of_triangles(bodies, bodies.members.get(body), context);
        let solids: Vec<Solid> = (0..bodies.members.len()).map(solid_of_body).collect::<Result<_>>()?;
        let tolerances: Vec<f64> = solids.iter().map(Solid::tolerance).collect();
        let remake = |members: &[&BodyLump], rough: Option<&RoughCut>| -> Result<Vec<BodyLump>> {
            let body = members[0].body;
            let members: Vec<&Lump> = members.iter().map(|one| &one.lump).collect();
            let solid = solid_of(&members, tolerances[body], context)?;
            Ok(lumps_of(&solid, tolerances[body], rough, context)?
                .into_iter()
                .map(|lump| BodyLump { lump, body })
                .collect())
        };

        let most_lumps = self.most_pieces.unwrap_or(usize::MAX);
        for _ in 0..MOST_ROUNDS {
            if lumps.len() <= most_lumps && lumps.iter().all(|one| one.lump.volume >= least_volume) {
                break;
            }
            let mut grouping = Grouping::of_lumps(&lumps, context)?;
            grouping.absorb_smallest(most_lumps, least_volume, context)?;
            if grouping.count == lumps.len() {
                break;
            }
            let merge_group = |members: &Vec<usize>| match members[..] {
                [] => Ok(Vec::new()),
                [only] => Ok(vec![lumps[only].clone()]),
                _ => remake(&members.iter().map(|&member| &lumps[member]).collect::<Vec<_>>(), None),
            };
            lumps = grouping.members.par_iter().map(merge_group).collect::<Result<Vec<_>>>()?.concat();
        }

        if settings.roughness.is_some() {
            let roughs: Vec<_> = solids.par_iter().map(|solid| self.rough_cut(solid)).collect();
            let roughen = |one: &BodyLump| remake(&[one], roughs[one.body].as_ref());
            lumps = lumps.par_iter().map(roughen).collect::<Result<Vec<_>>>()?.concat();
        }
        Ok(lumps)
    }

    /// Raises a note on bodies that have vanished. It fails if the gap has left nothing.
    pub fn report_vanished(&self, bodies: &Bodies, lumps: &[BodyLump]) -> Result<()> {
        let vanished_bodies = bodies.members.len() - lumps.chunk_by(|a, b| a.body == b.body).count();
        if vanished_bodies > 0 {
            if lumps.is_empty() && self.settings.gap > 0.0 {
                bail!("the `gap` is wider than the pieces, so nothing is left");
            }
            let pieces = counted(vanished_bodies, "piece");
            let text =
                format!("nothing is left of {pieces} thinner than the `gap`, or without any thickness");
            self.context.note("pieces_vanished", text);
        }
        Ok(())
    }
}
