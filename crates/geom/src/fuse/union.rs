//! The union of a mesh's shells.

use flinders_job::{Context, Result};
use flinders_mesh::{CutStyle, Mesh, names, tabulate};
use flinders_value::Amount;

use super::arrangement::{Arrangement, Winding};
use super::close::{ClosedShells, ShellKind, close_shells};
use super::snap::{press_together, snap_coordinates, stitch_borders};
use crate::cut::Surface;
use crate::pieces::number::rounding_error;
use crate::solid::assemble::{BodyLump, assemble};
use crate::solid::bodies::{Bodies, TriangleId};
use crate::solid::lumps::{Shell, shell_triangles, split_into_lumps};
use crate::solid::manifold::make_manifold;
use crate::solid::slivers::remove_slivers;
use crate::solid::triangle::{Origin, Triangle};
use crate::weld::weld;

/// The widest gap between shells that is closed, as a share of the model's size.
const MODELLING_ERROR: f64 = 1e-5;

/// Closed shells that pass through each other, ready for their union.
pub(crate) struct Heap {
    /// Its faces have the labels [`names::FUSED_SHELL`].
    pub shells: Bodies,
    /// The kind of each of those.
    pub kinds: Vec<ShellKind>,
    /// The rounding error of the points.
    pub tolerance: f64,
}

/// The solid that a viewer takes `source` for, with a body for each separate part of it. Sheets get `thickness`.
pub(crate) fn fuse(source: &Mesh, thickness: Amount, context: &Context) -> Result<Bodies> {
    Heap::new(source, thickness, context)?.union(context)
}

/// The label [`names::FUSED_SHELL`] of each triangle.
pub(super) fn shells_of_triangles(shells: &Bodies) -> Vec<u32> {
    let labels = shells.mesh.labels(names::FUSED_SHELL).cloned().unwrap_or_default();
    tabulate(shells.members.items.len(), |triangle| {
        labels[shells.face(TriangleId(triangle as u32)) as usize] as u32
    })
}

impl Heap {
    pub fn new(source: &Mesh, thickness: Amount, context: &Context) -> Result<Self> {
        context.report("Fusing", 0, 0);
        let mut mesh = source.without_loose_points();
        let tolerance = rounding_error(&mesh, &mesh.bounds());
        snap_coordinates(&mut mesh, tolerance, context)?;
        let mesh = stitch_borders(&weld(&mesh, 0.0, |_| 0, context)?, 2.0 * tolerance, context)?;
        let ClosedShells { mut mesh, kinds } = close_shells(&mesh, thickness, tolerance, context)?;
        // Open shells were placed against each other by eye, so their gaps are wider than rounding makes them.
        let is_assembled = kinds.len() > 1 && kinds.contains(&ShellKind::Capped);
        let gap =
            if is_assembled { tolerance.max(MODELLING_ERROR * mesh.bounds().size()) } else { tolerance };
        snap_coordinates(&mut mesh, gap, context)?;

        let shell_of_face = mesh.labels(names::FUSED_SHELL).cloned().unwrap_or_default();
        let mut shells = Bodies::new(mesh, &shell_of_face, context)?;
        if shells.members.len() > 1 {
            let triangles = shells.all_points();
            let shell_of_triangle = shells_of_triangles(&shells);
            press_together(&mut shells.mesh, &triangles, &shell_of_triangle, tolerance, context)?;
        }
        Ok(Self { shells, kinds, tolerance })
    }

    pub fn union(&self, context: &Context) -> Result<Bodies> {
        let Self { shells, kinds, tolerance } = self;
        let shell_of_triangle = shells_of_triangles(shells);
        let arrangement =
            Arrangement::new(&shells.mesh.positions, &shells.all_points(), &shell_of_triangle, context)?;
        let triangles = arrangement.surface(|windings| is_solid(windings, kinds));
        let surface = tidy_surface(&arrangement, triangles, *tolerance, context)?;
        let was_closed = |triangle: TriangleId| {
            kinds[shell_of_triangle[triangle.0 as usize] as usize] == ShellKind::Closed
        };
        bodies_of(&without_chance_voids(surface, was_closed, context)?, shells, *tolerance, context)
    }
}

pub(super) fn is_solid(windings: &[Winding], kinds: &[ShellKind]) -> bool {
    let mut capped = 0;
    let mut is_in_closed = false;
    for &Winding { shell, turns } in windings {
        match kinds[shell as usize] {
            ShellKind::Closed | ShellKind::Slab => is_in_closed |= turns > 0,
            ShellKind::Cavity if turns < 0 => return false,
            ShellKind::Cavity | ShellKind::Marker => {}
            ShellKind::Capped => capped += turns.clamp(0, 1),
            ShellKind::Recess => capped += turns.clamp(-1, 0),
        }
    }
    is_in_closed || capped > 0
}

/// The manifold surface of some of an arrangement's `triangles`, without those that are thinner than `tolerance`.
pub(super) fn tidy_surface(
    arrangement: &Arrangement,
    mut triangles: Vec<Triangle>,
    tolerance: f64,
    context: &Context,
) -> Result<Surface> {
    remove_slivers(&mut triangles, Vec::new(), &arrangement.points, tolerance, context)?;
    make_manifold(&triangles, &arrangement.points, context)
}

/// A body for each lump of `surface`, with the attributes of the `shells` that its triangles lie in.
pub(super) fn bodies_of(
    surface: &Surface,
    shells: &Bodies,
    tolerance: f64,
    context: &Context,
) -> Result<Bodies> {
    let lumps = split_into_lumps(surface, tolerance, context)?;
    let lumps: Vec<BodyLump> = lumps.into_iter().map(|lump| BodyLump { lump, body: 0 }).collect();
    let assembled = assemble(shells, &lumps, CutStyle::default(), context)?;
    Bodies::new(assembled.mesh, &assembled.lump_of_face, context)
}

/// Fills the small cavities that open shells happen to leave between them. No viewer knows of those. One for whose walls
/// `was_closed` holds is meant, or is at least a part of the exact union.
fn without_chance_voids(
    mut surface: Surface,
    was_closed: impl Fn(TriangleId) -> bool,
    context: &Context,
) -> Result<Surface> {
    /// As a share of the solid's volume. A larger cavity is a room, which the winding number too leaves empty.
    const LARGEST: f64 = 0.05;
    let members = shell_triangles(&surface, context)?;
    let shells: Vec<Shell> = members
        .iter()
        .map(|triangles| Shell::measure(&surface, triangles, context))
        .collect::<Result<_>>()?;
    let is_from_closed = |&triangle: &u32| {
        Origin::from_bits(surface.origins[triangle as usize]).source().is_some_and(&was_closed)
    };
    let whole_volume: f64 = shells.iter().map(|shell| shell.volume).sum();
    let is_void = |shell: &Shell| {
        (-LARGEST * whole_volume..0.0).contains(&shell.volume) && !shell.triangles.iter().all(is_from_closed)
    };
    let voids: Vec<&Shell> = shells.iter().filter(|shell| is_void(shell)).collect();
    if voids.is_empty() {
        return Ok(surface);
    }

    let mut kept = Vec::new();
    for shell in shells.iter().filter(|shell| !is_void(shell)) {
        let mut is_in_a_void = false;
        for void in &voids {
            is_in_a_void = is_in_a_void || void.surrounds(shell, &surface, context)?;
        }
        if !is_in_a_void {
            kept.extend(shell.triangles.iter().map(|&triangle| triangle as usize));
        }
    }
    surface.triangles = kept.iter().map(|&triangle| surface.triangles[triangle]).collect();
    surface.origins = kept.iter().map(|&triangle| surface.origins[triangle]).collect();
    // The twins are not needed from here on, and would be wrong.
    surface.twins.clear();
    Ok(surface)
}
