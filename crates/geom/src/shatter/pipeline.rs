//! Runs the steps of a shatter: mends the mesh, cuts it level by level, and labels the result.

use flinders_job::text::counted;
use flinders_job::{Context, Result, bail, guarded};
use flinders_mesh::{Attribute, FaceSet, Meaning, Mesh, Role, indices_where, names, tabulate};
use rayon::prelude::*;

use super::assemble::{Assembled, BodyLump, assemble};
use super::bodies::{Bodies, TriangleId};
use super::cells::{self, Cell, CellIndex, NumberedCell};
use super::lumps::{Lump, RoughCut, lumps_of};
use super::mend::mend;
use super::partition::partition;
use super::sampler::{Density, SurfaceSampler};
use super::settings::{Level, Pattern, Settings};
use super::solid::Solid;
use super::{estimate, sites};
use crate::Rays;
use crate::pieces::{By, Pieces};

/// The name of the selection of the cut faces.
pub const INSIDE: &str = "inside";

/// A scratch attribute that is 1 on the faces of [`Settings::faces`], and 0 on the others.
const SELECTED: &str = "selected";
/// A scratch attribute that is 1 on the faces that any level has cut, and 0 on the others.
const CUT: &str = "cut";

/// Cuts `mesh` into closed pieces, and numbers them as [`Pieces`] does.
pub fn shatter(mesh: &Mesh, settings: &Settings, context: &Context) -> Result<Mesh> {
    context.limits.check_particles(settings.count)?;
    estimate::check_cells(settings.count, context)?;

    let SelectedBodies { mut selected, others } = select_bodies(mesh, &settings.faces, context)?;
    add_tangents(&mut selected);
    let bodies = mend(&selected, settings.thickness, context)?;
    drop(selected);
    if bodies.members.is_empty() {
        context.note("no_area", "there is no face with any area to shatter");
        return number_pieces(mesh.clone(), Vec::new(), context);
    }
    estimate::check_levels(estimate::fewest_first_pieces(settings), &settings.levels, settings.gap, context)?;

    let cutter = Cutter { settings, context };
    let mut cut = cutter.cut_first_level(&bodies)?;
    for (index, level) in settings.levels.iter().enumerate() {
        let pieces = Bodies::new(cut.mesh, &cut.piece_of_face, context)?;
        estimate::check_levels(pieces.members.len(), &settings.levels[index..], settings.gap, context)?;
        cut = cutter.cut_further_level(&pieces, index, level)?;
    }

    let mut result = cut.mesh;
    mark_inside(&mut result, settings.inside_material);
    result.remove_scratch(CUT);
    result.remove_scratch(SELECTED);
    context.check()?;
    if let Some(others) = others {
        result = Mesh::merge(&[result, others]);
    }
    result.gap = mesh.gap.max(settings.gap);
    result.objects = mesh.objects.clone();
    number_pieces(result, cut.piece_of_face, context)
}

/// A mesh, split by whether its bodies are to be shattered.
struct SelectedBodies {
    /// The bodies that have a selected face.
    selected: Mesh,
    others: Option<Mesh>,
}

fn select_bodies(mesh: &Mesh, faces: &FaceSet, context: &Context) -> Result<SelectedBodies> {
    if faces.is_full() {
        return Ok(SelectedBodies { selected: mesh.clone(), others: None });
    }
    let bodies = Pieces::find(mesh, By::Body, context)?;
    let mut is_body_selected = vec![false; bodies.len()];
    for face in faces.ones() {
        is_body_selected[bodies.labels[face] as usize] = true;
    }
    let is_in_selected_body = |face: usize| is_body_selected[bodies.labels[face] as usize];

    let mut marked = mesh.clone();
    let marks = tabulate(faces.len(), |face| i32::from(faces.contains(face)));
    marked.set_scratch(Attribute::labels(SELECTED, marks));
    let selected = marked.filter(is_in_selected_body);
    context.check()?;
    let others = mesh.filter(|face| !is_in_selected_body(face));
    Ok(SelectedBodies { selected, others: (others.face_count() > 0).then_some(others) })
}

/// Gives a mesh with normals and UVs a table of tangents, which the cut faces then fill.
fn add_tangents(mesh: &mut Mesh) {
    if mesh.attribute(names::NORMAL).is_some() && mesh.attribute(&names::uv(0)).is_some() {
        mesh.ensure_table(names::TANGENT, Meaning::Tangent, 4);
    }
}

/// Adds the cut faces to the selection [`INSIDE`], and gives them `material`.
fn mark_inside(mesh: &mut Mesh, material: Option<i32>) {
    let marks = mesh.scratch_labels(CUT).cloned().unwrap_or_default();
    let is_cut = |face: usize| marks[face] == 1;
    let mut inside = mesh.select(&[INSIDE.into()]).unwrap_or_else(|_| FaceSet::with_capacity(marks.len()));
    inside.extend((0..marks.len()).filter(|&face| is_cut(face)));
    mesh.selections.set(INSIDE, inside);
    if let Some(material) = material {
        mesh.assign_materials(|face| is_cut(face).then_some(material));
    }
}

/// Gives the pieces their final numbers. `piece_of_face` covers the faces that were shattered, which come first.
/// Among the rest, each body is a piece.
fn number_pieces(mut mesh: Mesh, mut piece_of_face: Vec<i32>, context: &Context) -> Result<Mesh> {
    let shattered_faces = piece_of_face.len();
    if shattered_faces < mesh.face_count() {
        let next_piece = piece_of_face.last().map_or(0, |last| last + 1);
        let rest = mesh.filter(|face| face >= shattered_faces);
        let bodies = Pieces::find(&rest, By::Body, context)?;
        piece_of_face.extend(bodies.labels.iter().map(|body| next_piece + body));
    }
    let pieces = Pieces::of_labels(&mesh, piece_of_face, context)?;
    mesh.set_pieces(pieces.labels);
    Ok(mesh)
}

/// What one body has in one cell.
struct CellLumps {
    cell: usize,
    lumps: Vec<Lump>,
}

/// The result of one level.
struct CutLevel {
    mesh: Mesh,
    /// It ascends from 0.
    piece_of_face: Vec<i32>,
    /// How many cells hold a piece.
    filled_cells: usize,
}

struct Cutter<'a> {
    settings: &'a Settings,
    context: &'a Context,
}

impl Cutter<'_> {
    /// Cuts all the bodies by one set of cells, in the pattern of the settings.
    fn cut_first_level(&self, bodies: &Bodies) -> Result<CutLevel> {
        let cells = self.pattern_cells(bodies)?;
        let index = CellIndex::new(&cells, bodies.members.len());
        let cut = self.cut_bodies(bodies, cells.len(), |_, solid| {
            self.cut_solid(solid, &mut index.overlapping(&solid.bounds()))
        })?;
        let empty_cells = cells.len() - cut.filled_cells;
        if empty_cells > 0 && matches!(self.settings.pattern, Pattern::Points(_)) {
            let text = format!("the cells of {} hold nothing of the model", counted(empty_cells, "site"));
            self.context.note("empty_cells", text);
        }
        Ok(cut)
    }

    /// Cuts some of the `pieces` again, each by cells of its own. `index` counts the levels after the first.
    fn cut_further_level(&self, pieces: &Bodies, index: usize, level: &Level) -> Result<CutLevel> {
        let level_random = self.settings.random.named("level").with(index as u64);
        self.cut_bodies(pieces, level.count, |piece, solid| {
            let random = level_random.with(piece as u64);
            let mut cell_count = 1;
            if random.unit() < level.share {
                cell_count = level.count;
                estimate::check_cells(cell_count, self.context)?;
            }
            let surface = SurfaceSampler::new(pieces, pieces.members.get(piece), self.context)?;
            let sites = sites::in_convex_piece(&surface, cell_count, random, self.context)?;
            let mut cells = cells::voronoi(sites, &self.settings.pattern, &surface.bounds, self.context)?;
            cells::open_gap(&mut cells, self.settings.gap);
            let mut numbered: Vec<_> =
                cells.iter().enumerate().map(|(number, cell)| NumberedCell::new(number, cell)).collect();
            self.cut_solid(solid, &mut numbered)
        })
    }

    fn pattern_cells(&self, bodies: &Bodies) -> Result<Vec<Cell>> {
        let Self { settings, context } = *self;
        let surface = SurfaceSampler::new(bodies, &bodies.members.items, context)?;
        let density = self.density(&surface)?;
        let scatter = |impact| {
            sites::scatter(&surface, settings.count, impact, density.as_ref(), settings.random, context)
        };
        let voronoi = |sites| cells::voronoi(sites, &settings.pattern, &surface.bounds, context);
        let mut cells = match &settings.pattern {
            Pattern::Uniform | Pattern::Wood { .. } => voronoi(scatter(None)?)?,
            Pattern::Impact(impact) => voronoi(scatter(Some(*impact))?)?,
            Pattern::Glass { centre } => {
                voronoi(sites::glass(&surface, settings.count, *centre, settings.random, context)?)?
            }
            Pattern::Bricks => cells::bricks(settings.count, &surface.bounds, context)?,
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
    fn density(&self, surface: &SurfaceSampler) -> Result<Option<Density>> {
        let mesh = &surface.bodies.mesh;
        let mut selected: Option<FaceSet> = None;
        if let Some(marks) = mesh.scratch_labels(SELECTED)
            && marks.contains(&0)
        {
            let faces = indices_where(marks.len(), |face| marks[face] == 1);
            selected = Some(faces.into_iter().map(|face| face as usize).collect());
        }
        let mask = match &self.settings.mask {
            Some(mask) => Some(mask.on(mesh)?),
            None => None,
        };
        if mask.is_none() && selected.is_none() {
            return Ok(None);
        }
        let density = Density::new(surface, mask.as_ref(), selected.as_ref());
        if density.is_none() {
            self.context.note("black_mask", "the mask is black all over, so it was left out");
        }
        Ok(density)
    }

    /// The lumps of `solid` in each of the `cells` that it reaches, in the order of the cells' numbers.
    fn cut_solid(&self, solid: &Solid, cells: &mut [NumberedCell]) -> Result<Vec<CellLumps>> {
        let bounds = solid.bounds();
        // This is a little over the rounding of a 32-bit file, so that its flat faces count as flat.
        let tolerance = (2e-7 * bounds.size()).max(1e-13 * bounds.reach());
        let mut rough = None;
        if let Some(roughness) = self.settings.roughness
            && cells.len() > 1
        {
            // Before its first clip, each of a solid's polygons is a triangle.
            let (triangles, _) = solid.corners.as_chunks();
            rough = Some(RoughCut { roughness, outside: Rays::new(&solid.points[..], triangles) });
        }
        let finish = |cell: usize, part: &Solid| {
            Ok(CellLumps { cell, lumps: lumps_of(part, tolerance, rough.as_ref(), self.context)? })
        };
        let mut in_cells = partition(solid, cells, tolerance, &finish, self.context)?;
        in_cells.sort_unstable_by_key(|in_cell| in_cell.cell);
        Ok(in_cells)
    }

    /// Cuts each body, in parallel, into at most `cell_count` cells. `cut_body` takes a body's index and its solid.
    fn cut_bodies(
        &self,
        bodies: &Bodies,
        cell_count: usize,
        cut_body: impl Fn(usize, &Solid) -> Result<Vec<CellLumps>> + Sync + Send,
    ) -> Result<CutLevel> {
        let Self { settings, context } = *self;
        if let Some(roughness) = &settings.roughness {
            estimate::check_roughness(bodies, cell_count, roughness, context)?;
        }
        let cut_one = |body: usize| {
            let solid = Solid::of_triangles(bodies, bodies.members.get(body), context)?;
            cut_body(body, &solid)
        };
        let cut_all = || (0..bodies.members.len()).into_par_iter().map(cut_one).collect::<Result<Vec<_>>>();
        let of_bodies = guarded("the triangulation", cut_all)??;

        let mut lumps = Vec::new();
        let mut is_filled = Vec::new();
        let mut vanished_bodies = 0;
        for (in_cells, triangles) in of_bodies.into_iter().zip(bodies.members.iter()) {
            let body_triangle = TriangleId(triangles[0]);
            let count_before = lumps.len();
            for CellLumps { cell, lumps: in_cell } in in_cells {
                is_filled.resize(is_filled.len().max(cell + 1), false);
                is_filled[cell] |= !in_cell.is_empty();
                lumps.extend(in_cell.into_iter().map(|lump| BodyLump { lump, body_triangle }));
            }
            if lumps.len() == count_before {
                vanished_bodies += 1;
            }
        }
        self.report_faults(&lumps, vanished_bodies)?;
        context.limits.check_faces(lumps.iter().map(|one| one.lump.triangles.len()).sum())?;

        let Assembled { mut mesh, lump_of_face, roles } =
            assemble(bodies, &lumps, settings.inside_uv_size, context)?;
        mark_cut_faces(&mut mesh, &roles);
        let filled_cells = is_filled.into_iter().filter(|&is_filled| is_filled).count();
        Ok(CutLevel { mesh, piece_of_face: lump_of_face, filled_cells })
    }

    /// Raises notes on bodies that vanished and on pieces that overlap. It fails if the gap has left nothing.
    fn report_faults(&self, lumps: &[BodyLump], vanished_bodies: usize) -> Result<()> {
        if vanished_bodies > 0 {
            if lumps.is_empty() && self.settings.gap > 0.0 {
                bail!("the `gap` is wider than the pieces, so nothing is left");
            }
            let pieces = counted(vanished_bodies, "piece");
            let text =
                format!("nothing is left of {pieces} thinner than the `gap`, or without any thickness");
            self.context.note("pieces_vanished", text);
        }
        if lumps.iter().any(|one| one.lump.self_intersects) {
            let text = "the surface passes through itself; the pieces are closed, but some overlap";
            self.context.note("self_intersecting", text);
        }
        Ok(())
    }
}

/// Adds the faces that this level has cut to those that earlier levels marked with [`CUT`].
fn mark_cut_faces(mesh: &mut Mesh, roles: &[Role]) {
    let earlier = mesh.scratch_labels(CUT);
    let marks = tabulate(roles.len(), |face| {
        let was_cut = earlier.is_some_and(|marks| marks[face] == 1);
        i32::from(was_cut || roles[face] == Role::Cut)
    });
    mesh.set_scratch(Attribute::labels(CUT, marks));
}
