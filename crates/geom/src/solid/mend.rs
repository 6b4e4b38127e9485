//! Makes closed bodies of any mesh, each shell by itself.
//!
//! The mesh is oriented and split into shells, which are its connected surfaces. An open shell either gets a lid over
//! each hole, or is a sheet, and is thickened into a slab.

use flinders_job::text::counted;
use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, names};
use flinders_value::{Amount, choice};

use super::bodies::Bodies;
use super::gather::{Closure, Oriented};
use super::holes::{Lid, OpenShell};
use crate::measure::{face_area, face_volume};

choice! {
    /// What an open shell becomes.
    #[derive(serde::Serialize)]
    pub enum Open {
        /// It is capped if its holes are small, and else thickened.
        Auto = ("auto", "Auto"),
        /// It is capped, unless it is flat.
        Cap = ("cap", "Cap"),
        Thicken = ("thicken", "Thicken"),
    }
}

/// The closed bodies of `source`. Sheets are given `thickness`, and a share of that is of each sheet's size.
pub(crate) fn mend(source: &Mesh, open: Open, thickness: Amount, context: &Context) -> Result<Bodies> {
    let oriented = Oriented::new(source, source.labels(names::PIECE).map(|labels| &labels[..]), context)?;
    let closures = oriented.shells.map(|shell, _| choose_closure(&oriented, shell, open, context));
    let closures: Vec<Option<Closure>> = closures.into_iter().collect::<Result<_>>()?;

    let base = &oriented.base;
    base.note_repairs("pieces", context);
    note_holes(&closures, context);
    let closed = oriented.closed(&closures, None, context)?;
    let mut mesh = closed.mesh;
    let mut body_of_face: Vec<i32> =
        closed.shell_of_face.iter().map(|&shell| base.bodies[shell as usize] as i32).collect();

    let sheet_count = closures.iter().filter(|closure| closure.is_none()).count();
    if sheet_count > 0 {
        let pieces = counted(sheet_count, "open piece");
        let text = match open {
            Open::Auto => format!("gave `thickness` to {pieces}; --open cap or --fuse fills them instead"),
            Open::Cap => format!("gave `thickness` to {pieces} without a volume"),
            Open::Thicken => format!("gave `thickness` to {pieces}"),
        };
        context.note("thickened", text);
        let is_sheet = |triangle: usize| closures[base.shell_of[triangle] as usize].is_none();
        let slabs = oriented.slabs(is_sheet, thickness, context)?;
        // There are no more closed bodies than shells, so these numbers are free.
        let first_slab = closures.len();
        body_of_face.extend(slabs.shell_of_face.iter().map(|&slab| (first_slab + slab as usize) as i32));
        mesh = oriented.joined(mesh, slabs.mesh);
    }
    Bodies::new(mesh, &body_of_face, context)
}

pub(crate) fn note_holes(closures: &[Option<Closure>], context: &Context) {
    let hole_count = closures.iter().flatten().map(|closure| closure.lids.len()).sum();
    if hole_count > 0 {
        context.note("holes_capped", format!("capped {} to close the model", counted(hole_count, "hole")));
    }
}

/// What closes a shell, or nothing if it is a sheet.
fn choose_closure(
    oriented: &Oriented,
    index: usize,
    open: Open,
    context: &Context,
) -> Result<Option<Closure>> {
    let shell = &oriented.base.shells[index];
    if shell.closed {
        return Ok((shell.volume != 0.0).then(Closure::default));
    }
    let lidded = match open {
        Open::Auto => Lidded::new(oriented, index, None, context)?,
        Open::Cap => Lidded::new(oriented, index, Some(1e-6 * shell.bounds.size()), context)?,
        Open::Thicken => return Ok(None),
    };
    let is_solid = lidded.has_volume() && (open == Open::Cap || lidded.has_small_holes());
    Ok(is_solid.then_some(Closure { is_inside_out: lidded.volume < 0.0, lids: lidded.lids }))
}

/// An open shell with lids on its holes.
pub(crate) struct Lidded {
    pub lids: Vec<Lid>,
    /// It is negative if the shell faces inward.
    pub volume: f64,
    pub shell_area: f64,
    pub lid_area: f64,
    /// The length of the holes' borders.
    pub perimeter: f64,
}

impl Lidded {
    /// With a `flatness`, the lids are [fitted](OpenShell::fitted_lids) to that tolerance. Otherwise each is a polygon.
    pub fn new(oriented: &Oriented, index: usize, flatness: Option<f64>, context: &Context) -> Result<Self> {
        let base = &oriented.base;
        let open = OpenShell {
            positions: &oriented.positions,
            triangles: &base.triangles,
            members: oriented.shells.get(index),
        };
        let holes = open.holes(context)?;
        let lids = match flatness {
            Some(tolerance) => open.fitted_lids(&holes, tolerance, context)?,
            None => holes.iter().map(|hole| hole.as_lid()).collect(),
        };
        let shell = &base.shells[index];
        let mut lid_area = 0.0;
        let mut volume = shell.volume;
        for points in lids.iter().flat_map(|lid| &lid.faces) {
            let polygon = open.polygon(points);
            lid_area += face_area(&polygon, 0);
            volume += face_volume(&polygon, 0, shell.bounds.centre());
        }
        let edges = holes.iter().flat_map(|hole| hole.edges());
        let perimeter = edges.map(|[from, to]| open.position(from).distance(open.position(to))).sum();
        Ok(Self { lids, volume, shell_area: base.areas[index], lid_area, perimeter })
    }

    pub fn has_volume(&self) -> bool {
        /// Less volume than this times the area to the power of 1.5 is none. That is a square plate which is about
        /// 3,000 times as wide as it is thick.
        const LEAST_VOLUME: f64 = 1e-4;
        self.volume.abs() > LEAST_VOLUME * self.shell_area * self.shell_area.sqrt()
    }

    pub fn has_small_holes(&self) -> bool {
        self.lid_area < self.shell_area / 4.0
    }
}
