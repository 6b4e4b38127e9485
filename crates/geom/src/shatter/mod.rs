//! Cuts solids through their volume.
//!
//! `mend` makes closed bodies of the mesh. `sites` and `cells` tile their box with convex cells. `solid` clips each
//! body to each cell, `cap` fills the cuts, `tidy` and `lumps` make pieces of the result, and `assemble` one mesh.

mod assemble;
mod cap;
mod cells;
mod lumps;
mod mend;
mod rough;
mod sites;
mod solid;
mod tidy;

use cells::Cell;
use flinders_job::text::counted;
use flinders_job::{Context, Result, bail, guarded};
use flinders_mesh::math::outer;
use flinders_mesh::{Attribute, Bounds, FaceSet, Meaning, Mesh, Role, names};
use flinders_value::{Amount, Random};
use glam::{DMat3, DVec3};
use lumps::Lump;
use mend::Bodies;
use rayon::prelude::*;
pub use rough::Roughness;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use rustc_hash::FxHashMap;
use sites::{Density, Skin};
use solid::{Plane, Solid};

use crate::Rays;
use crate::mask::Mask;
use crate::pieces::Pieces;

/// The selection of the cut faces.
pub const INSIDE: &str = "inside";
/// Faces' labels that say, while the work lasts, which were chosen and which are newly cut.
const CHOSEN: &str = "\0chosen";
const CUT: &str = "\0cut";

pub enum Pattern {
    Uniform,
    /// Dense around a point, and thinning out over a radius.
    Impact(DVec3, f64),
    /// Rays and rings about a point.
    Glass(DVec3),
    /// Splinters along a direction, so many times as long as they are wide.
    Wood(DVec3, f64),
    Bricks,
    Points(Vec<DVec3>),
}

/// Lengths are in metres.
pub struct Settings {
    pub pattern: Pattern,
    pub count: usize,
    pub random: Random,
    pub mask: Option<Mask>,
    /// The faces to shatter. Pieces that have none of them stay as they are.
    pub faces: FaceSet,
    /// For each level after the first: the share of the pieces that break again, and into how many cells.
    pub levels: Vec<(f64, usize)>,
    /// Of open pieces. A share is of each one's size.
    pub thickness: Amount,
    pub gap: f64,
    pub roughness: Option<Roughness>,
    /// Without one, cut faces keep the material of an outer face beside them.
    pub inside_material: Option<i32>,
    /// The length of a texture's side on the cut faces. Without one, as on the outside.
    pub inside_uv_size: Option<f64>,
}

struct Shattering<'a> {
    settings: &'a Settings,
    context: &'a Context,
}

/// The pieces of `mesh`, labelled and numbered.
pub fn shatter(mesh: &Mesh, settings: &Settings, context: &Context) -> Result<Mesh> {
    /// About what a cell has.
    const FACES: usize = 50;
    context.limits.check_particles(settings.count)?;
    context.limits.check_faces(settings.count.saturating_mul(FACES))?;
    let (chosen, rest) = split_off(mesh, &settings.faces);
    let bodies = mend::mend(&with_tangents(chosen), settings.thickness, context)?;
    if bodies.members.is_empty() {
        context.note("no_area", "there is no face with any area to shatter");
        return Ok(numbered(mesh.clone(), Vec::new()));
    }
    let job = Shattering { settings, context };
    let cells = job.cells(&bodies)?;
    let tree = RTree::bulk_load(
        cells
            .iter()
            .enumerate()
            .filter(|cell| !cell.1.bounds.is_empty())
            .map(|(at, cell)| GeomWithData::new(Rectangle::from_aabb(cells::envelope(&cell.bounds)), at))
            .collect(),
    );
    let near = |bounds: &Bounds| {
        let mut near: Vec<usize> =
            tree.locate_in_envelope_intersecting(cells::envelope(bounds)).map(|cell| cell.data).collect();
        near.sort_unstable();
        near.into_iter().map(|at| (at, &cells[at])).collect::<Vec<_>>()
    };
    let (mut broken, mut labels, filled) = job.cut(&bodies, cells.len(), |_, solid| {
        job.lumps(solid, &mut near(&Bounds::of(solid.points.iter().copied())))
    })?;
    if let (Pattern::Points(_), empty @ 1..) = (&settings.pattern, cells.len() - filled) {
        context.note(
            "empty_cells",
            format!("the cells of {} hold nothing of the model", counted(empty, "site")),
        );
    }
    for (level, &(share, count)) in settings.levels.iter().enumerate() {
        let bodies = Bodies::new(broken, &labels);
        context.limits.check_faces(
            ((share * bodies.members.len() as f64) as usize).saturating_mul(count).saturating_mul(FACES),
        )?;
        let again = |body: usize, solid: &Solid| {
            let (skin, random) = (
                Skin::new(&bodies, bodies.members.get(body)),
                settings.random.named("level").with(level as u64).with(body as u64),
            );
            let sites = skin.within(if random.unit() < share { count } else { 1 }, random);
            job.lumps(solid, &mut job.voronoi(sites, &skin.bounds).iter().enumerate().collect::<Vec<_>>())
        };
        (broken, labels, _) = job.cut(&bodies, count, again)?;
    }
    let cut = broken.labels(CUT).cloned().unwrap_or_default();
    let mut inside = broken.select(&[INSIDE.into()]).unwrap_or_else(|_| FaceSet::with_capacity(cut.len()));
    inside.extend((0..cut.len()).filter(|&face| cut[face] == 1));
    broken.selections.set(INSIDE, inside);
    if settings.inside_material.is_some() {
        broken.assign_materials(|face| settings.inside_material.filter(|_| cut[face] == 1));
    }
    [CUT, CHOSEN].into_iter().for_each(|name| broken.remove_attribute(name));
    let whole = rest.into_iter().fold(broken, |broken, rest| Mesh::merge(&[broken, rest]));
    Ok(numbered(Mesh { gap: mesh.gap.max(settings.gap), objects: mesh.objects.clone(), ..whole }, labels))
}

/// The bodies that have any of `faces`, and the others if there are any.
fn split_off(mesh: &Mesh, faces: &FaceSet) -> (Mesh, Option<Mesh>) {
    if faces.is_full() {
        return (mesh.clone(), None);
    }
    let (bodies, mut marked) = (crate::pieces::by_body(mesh), mesh.clone());
    let mut is_chosen = vec![false; bodies.len()];
    faces.ones().for_each(|face| is_chosen[bodies.labels[face] as usize] = true);
    marked.set_attribute(Attribute::labels(
        CHOSEN,
        flinders_mesh::tabulate(faces.len(), |face| i32::from(faces.contains(face))),
    ));
    let is_chosen = |face: usize| is_chosen[bodies.labels[face] as usize];
    (
        marked.filter(is_chosen),
        Some(mesh.filter(|face| !is_chosen(face))).filter(|rest| rest.face_count() > 0),
    )
}

/// With room for the cut faces' tangents, if it has what they go with.
fn with_tangents(mut mesh: Mesh) -> Mesh {
    if [names::NORMAL, &names::uv(0)].iter().all(|name| mesh.attribute(name).is_some()) {
        mesh.ensure_table(names::TANGENT, Meaning::Tangent, 4);
    }
    mesh
}

/// `labels` are the pieces of the first faces. Those after them are pieces by their bodies.
fn numbered(mut mesh: Mesh, mut labels: Vec<i32>) -> Mesh {
    let (first, next) = (labels.len(), labels.last().map_or(0, |last| last + 1));
    if first < mesh.face_count() {
        labels.extend(
            crate::pieces::by_body(&mesh.filter(|face| face >= first))
                .labels
                .iter()
                .map(|label| next + label),
        );
    }
    mesh.set_pieces(Pieces::of_labels(&mesh, labels).labels);
    mesh
}

impl Shattering<'_> {
    fn cells(&self, bodies: &Bodies) -> Result<Vec<Cell>> {
        let Settings { pattern, count, random, mask, .. } = self.settings;
        let (skin, mesh) = (Skin::new(bodies, &bodies.members.items), &bodies.mesh);
        let chosen = mesh.labels(CHOSEN).filter(|labels| labels.contains(&0));
        let chosen: Option<FaceSet> =
            chosen.map(|labels| (0..labels.len()).filter(|&face| labels[face] == 1).collect());
        let mask = mask.as_ref().map(|mask| mask.on(mesh)).transpose()?;
        let density =
            (mask.is_some() || chosen.is_some()).then(|| Density::new(&skin, mask.as_ref(), chosen.as_ref()));
        if let Some(None) = density {
            self.context.note("black_mask", "the mask is black all over, so it was left out");
        }
        let density = density.flatten();
        let scatter = |focus| sites::scatter(&skin, *count, focus, density.as_ref(), *random, self.context);
        let sites = match pattern {
            Pattern::Bricks => return Ok(self.parted(cells::bricks(*count, &skin.bounds))),
            Pattern::Uniform | Pattern::Wood(..) => scatter(None),
            Pattern::Impact(at, radius) => scatter(Some((*at, *radius))),
            Pattern::Glass(at) => skin.glass(*count, *at, *random),
            Pattern::Points(sites) => sites.clone(),
        };
        let wanted = sites.len();
        let cells = self.voronoi(sites, &skin.bounds);
        if cells.len() < wanted && matches!(pattern, Pattern::Points(_)) {
            self.context.note(
                "equal_sites",
                format!("left out {} at the place of another", counted(wanted - cells.len(), "site")),
            );
        }
        Ok(cells)
    }

    fn voronoi(&self, sites: Vec<DVec3>, bounds: &Bounds) -> Vec<Cell> {
        let squeeze = match self.settings.pattern {
            Pattern::Wood(grain, stretch) => DMat3::IDENTITY - outer(grain, grain) * (1.0 - 1.0 / stretch),
            _ => DMat3::IDENTITY,
        };
        let loose = Mesh::new(sites, Default::default());
        let distinct = crate::weld::weld_now(&loose, 1e-6 * bounds.size(), |_| 0).positions;
        self.parted(cells::voronoi(&distinct, squeeze, bounds))
    }

    /// Each cell drawn back from its neighbours by half the gap.
    fn parted(&self, mut cells: Vec<Cell>) -> Vec<Cell> {
        for Plane { point, normal } in
            cells.iter_mut().flat_map(|cell| &mut cell.planes).filter(|_| self.settings.gap > 0.0)
        {
            *point -= *normal * (self.settings.gap / 2.0);
        }
        cells
    }

    /// The lumps of `solid` in each of the numbered `cells` that holds any.
    fn lumps(&self, solid: &Solid, cells: &mut [(usize, &Cell)]) -> Vec<(usize, Vec<Lump>)> {
        let bounds = Bounds::of(solid.points.iter().copied());
        // A little over the rounding of a 32-bit file, so that its flat faces count as flat.
        let tolerance = (2e-7 * bounds.size()).max(1e-13 * bounds.reach());
        let rough = self.settings.roughness.as_ref().filter(|_| cells.len() > 1);
        let outside = rough.map(|_| Rays::new(&solid.points[..], solid.corners.as_chunks().0));
        let finish = |cell: usize, part: &Solid| match self.context.check() {
            Ok(()) => (cell, lumps::lumps(part, tolerance, rough.zip(outside.as_ref()))),
            Err(_) => (cell, Vec::new()),
        };
        cells::share_out(solid, cells, tolerance, &finish)
    }

    /// Cuts each body by `lumps`, into some of `cell_count` cells. Returns the mesh, each face's lump, and how many of
    /// the cells hold any.
    fn cut(
        &self,
        bodies: &Bodies,
        cell_count: usize,
        lumps: impl Fn(usize, &Solid) -> Vec<(usize, Vec<Lump>)> + Sync + Send,
    ) -> Result<(Mesh, Vec<i32>, usize)> {
        if let Some(roughness) = self.settings.roughness {
            // Cubes of equal size would have this much inner area.
            let area = |body: &[u32]| {
                libm::pow(Skin::new(bodies, body).bounds.extent().element_product(), 2.0 / 3.0)
            };
            let area = 6.0 * libm::cbrt(cell_count as f64) * bodies.members.iter().map(area).sum::<f64>();
            self.context
                .limits
                .check_faces((2.0 * area / (roughness.step() * roughness.step())) as usize)
                .map_err(|error| error.about("`roughness_scale` is too small"))?;
        }
        let of_bodies = guarded("the triangulation", || {
            bodies.members.map(|body, triangles| lumps(body, &solid_of(bodies, triangles)))
        })?;
        self.context.check()?;
        let (mut all, mut is_filled, mut lost) = (Vec::new(), vec![false; cell_count], 0);
        for (mut cells, triangles) in of_bodies.into_iter().zip(bodies.members.iter()) {
            let before = all.len();
            cells.sort_by_key(|cell| cell.0);
            for (cell, lumps) in cells {
                is_filled[cell] |= !lumps.is_empty();
                all.extend(lumps.into_iter().map(|lump| (lump, triangles[0])));
            }
            lost += usize::from(all.len() == before);
        }
        match lost {
            0 => {}
            _ if all.is_empty() && self.settings.gap > 0.0 => {
                bail!("the `gap` is wider than the pieces, so nothing is left")
            }
            _ => self.context.note(
                "pieces_vanished",
                format!(
                    "nothing is left of {} thinner than the `gap`, or without any thickness",
                    counted(lost, "piece")
                ),
            ),
        }
        if all.par_iter().any(|lump| lump.0.is_tangled) {
            self.context.note(
                "self_intersecting",
                "the surface passes through itself; the pieces are closed, but some overlap",
            );
        }
        self.context.limits.check_faces(all.iter().map(|lump| lump.0.triangles.len()).sum())?;
        let (mut mesh, labels, roles) = assemble::assemble(bodies, &all, self.settings.inside_uv_size);
        let earlier = mesh.labels(CUT);
        let cut = flinders_mesh::tabulate(roles.len(), |face| {
            i32::from(roles[face] == Role::Cut || earlier.is_some_and(|cut| cut[face] == 1))
        });
        mesh.set_attribute(Attribute::labels(CUT, cut));
        Ok((mesh, labels, is_filled.into_iter().filter(|is_filled| *is_filled).count()))
    }
}

fn solid_of(bodies: &Bodies, triangles: &[u32]) -> Solid {
    let (mut solid, mut own) = (Solid::default(), FxHashMap::default());
    for &triangle in triangles {
        solid.corners.extend(bodies.points(triangle).map(|point| {
            *own.entry(point).or_insert_with(|| {
                solid.points.push(bodies.mesh.positions[point as usize]);
                solid.points.len() as u32 - 1
            })
        }));
        solid.polygons.push([solid.corners.len() as u32, triangle]);
    }
    solid
}
