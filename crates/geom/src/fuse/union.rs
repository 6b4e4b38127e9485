//! The union of a mesh's shells.

use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, names, tabulate};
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

/// The solid that a viewer takes `source` for, with a body for each separate part of it. Sheets get `thickness`.
pub(crate) fn fuse(source: &Mesh, thickness: Amount, context: &Context) -> Result<Bodies> {
    context.report("Fusing", 0, 0);
    let mut mesh = source.without_loose_points();
    let tolerance = rounding_error(&mesh, &mesh.bounds());
    snap_coordinates(&mut mesh, tolerance, context)?;
    let mesh = stitch_borders(&weld(&mesh, 0.0, |_| 0, context)?, 2.0 * tolerance, context)?;
    let ClosedShells { mut mesh, kinds } = close_shells(&mesh, thickness, tolerance, context)?;
    // Open shells were placed against each other by eye, so their gaps are wider than rounding makes them.
    let is_assembled = kinds.len() > 1 && kinds.contains(&ShellKind::Capped);
    let gap = if is_assembled { tolerance.max(MODELLING_ERROR * mesh.bounds().size()) } else { tolerance };
    snap_coordinates(&mut mesh, gap, context)?;

    let shell_of_face = mesh.labels(names::FUSED_SHELL).cloned().unwrap_or_default();
    let mut shells = Bodies::new(mesh, &shell_of_face, context)?;
    let triangles = shells.all_points();
    let shell_of_triangle = tabulate(triangles.len(), |triangle| {
        shell_of_face[shells.face(TriangleId(triangle as u32)) as usize] as u32
    });
    if shells.members.len() > 1 {
        press_together(&mut shells.mesh, &triangles, &shell_of_triangle, tolerance, context)?;
    }

    let arrangement = Arrangement::new(&shells.mesh.positions, &triangles, &shell_of_triangle, context)?;
    let surface = tidy_surface(
        &arrangement,
        arrangement.surface(|windings| is_solid(windings, &kinds)),
        tolerance,
        context,
    )?;
    let was_closed =
        |triangle: TriangleId| kinds[shell_of_triangle[triangle.0 as usize] as usize] == ShellKind::Closed;
    let surface = without_chance_voids(surface, was_closed, context)?;
    bodies_of(&surface, &shells, tolerance, context)
}

fn is_solid(windings: &[Winding], kinds: &[ShellKind]) -> bool {
    let mut capped = 0;
    for &Winding { shell, turns } in windings {
        match kinds[shell as usize] {
            ShellKind::Closed | ShellKind::Slab if turns > 0 => return true,
            ShellKind::Closed | ShellKind::Slab => {}
            ShellKind::Capped => capped += turns.clamp(0, 1),
            ShellKind::Recess => capped += turns.clamp(-1, 0),
        }
    }
    capped > 0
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
    let assembled = assemble(shells, &lumps, None, context)?;
    Bodies::new(assembled.mesh, &assembled.lump_of_face, context)
}

/// Fills the cavities that open shells happen to leave between them. No viewer knows of those. One for whose walls
/// `was_closed` holds is meant, or is at least a part of the exact union.
fn without_chance_voids(
    mut surface: Surface,
    was_closed: impl Fn(TriangleId) -> bool,
    context: &Context,
) -> Result<Surface> {
    let members = shell_triangles(&surface, context)?;
    let shells: Vec<Shell> = members
        .iter()
        .map(|triangles| Shell::measure(&surface, triangles, context))
        .collect::<Result<_>>()?;
    let is_from_closed = |&triangle: &u32| {
        Origin::from_bits(surface.origins[triangle as usize]).source().is_some_and(&was_closed)
    };
    let is_void = |shell: &Shell| shell.volume < 0.0 && !shell.triangles.iter().all(is_from_closed);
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
