//! Decides what solid each shell stands for, and closes it.
//!
//! An open shell is what it encloses with its lids, as a house without a floor is. One that faces inward is a recess in
//! another, as a window niche is. What encloses next to nothing is a sheet, and is thickened.

use flinders_job::text::counted;
use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::{Attribute, Mesh, names};
use flinders_value::Amount;

use crate::Rays;
use crate::cancel::try_tabulate;
use crate::solid::gather::{Closure, Oriented};
use crate::solid::mend::{Lidded, note_holes};
use crate::solid::overlap::point_under;

/// How a closed shell counts in the union.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ShellKind {
    /// It was closed in the source. Its cavities count as a part of it.
    Closed,
    Capped,
    /// It was capped, and faces inward. It takes away from those that are `Capped`.
    Recess,
    Slab,
    /// The inner faces of a hollow solid. Nothing is solid within it.
    Cavity,
    /// It only says which region the solid within it belongs to.
    Marker,
}

/// Closed shells, which may pass through each other.
pub(super) struct ClosedShells {
    /// Its faces have the labels [`names::FUSED_SHELL`].
    pub mesh: Mesh,
    /// The kind of each of those.
    pub kinds: Vec<ShellKind>,
}

/// `tolerance` is the rounding error of the points.
pub(super) fn close_shells(
    source: &Mesh,
    thickness: Amount,
    tolerance: f64,
    context: &Context,
) -> Result<ClosedShells> {
    let oriented = Oriented::new(source, None, context)?;
    let base = &oriented.base;
    let lidded = oriented.shells.try_map(context, |shell, _| {
        if base.shells[shell].closed {
            return Ok(None);
        }
        Ok(Some(Lidded::new(&oriented, shell, Some(2.0 * tolerance), context)?).filter(encloses_a_solid))
    })?;
    let backing = Backing::new(&oriented, &lidded, 4.0 * tolerance, context)?;

    let mut kinds = Vec::new();
    let mut closures = Vec::new();
    let mut is_sheet = vec![false; base.triangles.len()];
    for (index, lidded) in lidded.into_iter().enumerate() {
        let triangles = oriented.shells.get(index);
        let shell = &base.shells[index];
        let mut kind = ShellKind::Capped;
        let closure = match lidded {
            None => {
                kind = ShellKind::Closed;
                (shell.closed && shell.volume != 0.0).then(Closure::default)
            }
            Some(lidded) if lidded.volume > 0.0 => {
                // Where a lid passes behind the shell's faces, those bound nothing.
                for &triangle in triangles {
                    is_sheet[triangle as usize] = !backing.is_backed[triangle as usize];
                }
                Some(Closure { lids: lidded.lids, is_inside_out: false })
            }
            Some(lidded) if backing.backs_most_of(&oriented, triangles) => {
                kind = ShellKind::Recess;
                Some(Closure { lids: lidded.lids, is_inside_out: false })
            }
            // It faces inward by mistake if it is nearly closed. Otherwise it is meant to be looked into, as a bowl is.
            Some(lidded) => {
                lidded.has_small_holes().then_some(Closure { lids: lidded.lids, is_inside_out: true })
            }
        };
        if closure.is_none() {
            for &triangle in triangles {
                is_sheet[triangle as usize] = true;
            }
        }
        kinds.push(kind);
        closures.push(closure);
    }
    note_holes(&closures, context);

    // A lid takes one colour from the texture beside it, since a wider patch would show other parts of an atlas.
    let lid_uv_size = 5000.0 * source.bounds().size();
    let closed = oriented.closed(&closures, Some(lid_uv_size), context)?;
    let mut mesh = closed.mesh;
    let mut outer_shell_of_body = vec![None; kinds.len()];
    let mut label =
        |shell: u32| *outer_shell_of_body[base.bodies[shell as usize] as usize].get_or_insert(shell as i32);
    let mut labels: Vec<i32> = closed.shell_of_face.into_iter().map(&mut label).collect();
    if is_sheet.contains(&true) {
        let sheet_count = closures.iter().filter(|closure| closure.is_none()).count();
        if sheet_count > 0 {
            context.note(
                "thickened",
                format!(
                    "thickened {} without a volume; --thickness sets by how much",
                    counted(sheet_count, "surface")
                ),
            );
        }
        let slabs = oriented.slabs(|triangle| is_sheet[triangle], thickness, context)?;
        let first_slab = kinds.len();
        labels.extend(slabs.shell_of_face.iter().map(|&slab| (first_slab + slab as usize) as i32));
        kinds.resize(labels.last().map_or(0, |&last| last as usize + 1).max(first_slab), ShellKind::Slab);
        mesh = oriented.joined(mesh, slabs.mesh);
    }
    mesh.set_attribute(Attribute::labels(names::FUSED_SHELL, labels));
    Ok(ClosedShells { mesh, kinds })
}

fn encloses_a_solid(lidded: &Lidded) -> bool {
    /// The least mean depth under the lids, as a share of their width. A roof that is pitched at 15° has about this.
    const LEAST_DEPTH: f64 = 0.1;
    let depth = lidded.volume.abs() / lidded.lid_area;
    let width = 2.0 * lidded.lid_area / lidded.perimeter;
    lidded.has_volume() && (lidded.has_small_holes() || depth > LEAST_DEPTH * width)
}

/// Which faces of the open shells have a solid behind them.
struct Backing {
    /// For a triangle of a shell that faces outward: whether that shell encloses the point behind it. For one of a shell
    /// that faces inward: whether any that faces outward does.
    is_backed: Vec<bool>,
}

impl Backing {
    fn new(oriented: &Oriented, lidded: &[Option<Lidded>], depth: f64, context: &Context) -> Result<Self> {
        let base = &oriented.base;
        let mut triangles = Vec::new();
        let mut shell_of_triangle = Vec::new();
        for (shell, lidded) in lidded.iter().enumerate() {
            if let Some(lidded) = lidded
                && lidded.volume > 0.0
            {
                triangles.extend(
                    oriented.shells.get(shell).iter().map(|&triangle| base.triangles[triangle as usize]),
                );
                triangles.extend(
                    lidded.lids.iter().flat_map(|lid| &lid.faces).map(|face| [face[0], face[1], face[2]]),
                );
                shell_of_triangle.resize(triangles.len(), shell);
            }
        }
        let rays = Rays::new(&oriented.positions[..], triangles);
        let is_backed = try_tabulate(base.triangles.len(), context, |triangle| {
            let shell = base.shell_of[triangle] as usize;
            let Some(own) = &lidded[shell] else { return false };
            // The shell of a scan is all but closed, and its lids are too small to matter.
            if own.volume > 0.0 && own.lid_area < own.shell_area / 50.0 {
                return true;
            }
            let corners = oriented.corners(triangle as u32);
            let mut winding = 0;
            rays.cast_out(point_under(corners, depth), |hit| {
                if own.volume < 0.0 || shell_of_triangle[hit.triangle] == shell {
                    winding += hit.winding();
                }
            });
            winding > 0 || double_area(corners).length() < 100.0 * depth * depth
        })?;
        Ok(Self { is_backed })
    }

    fn backs_most_of(&self, oriented: &Oriented, triangles: &[u32]) -> bool {
        let vote = |&triangle: &u32| {
            let area = double_area(oriented.corners(triangle)).length();
            if self.is_backed[triangle as usize] { area } else { -area }
        };
        triangles.iter().map(vote).sum::<f64>() > 0.0
    }
}
