//! Makes closed bodies of any mesh.
//!
//! The mesh is oriented and split into shells, which are its connected surfaces. An open shell whose holes are small
//! gets a face over each hole. Any other open shell is a sheet, and is thickened into a slab.

use std::collections::BTreeMap;

use flinders_job::text::counted;
use flinders_job::{Context, Result};
use flinders_mesh::{Attribute, Mesh, NONE, Origins, Remap, Role, Selections, Topology, names, tabulate};
use flinders_value::{Amount, Random};
use glam::DVec3;

use super::bodies::Bodies;
use super::solid::unmatched_edges;
use crate::Groups;
use crate::cut::{self, Base, Cut};
use crate::measure::{face_area, face_volume};
use crate::shell::{self, Depths, Shells};

/// The closed bodies of `source`. Sheets are given `thickness`, and a share of that is of each sheet's size.
pub(super) fn mend(source: &Mesh, thickness: Amount, context: &Context) -> Result<Bodies> {
    let pieces = source.labels(names::PIECE).map(|labels| &labels[..]);
    let (base, surface) = cut::orient(source, pieces, context)?;
    let oriented = Oriented { source, base: &base, positions: &surface.positions };
    let shells = Groups::new(base.shells.len(), base.shell_of.len(), |triangle| base.shell_of[triangle]);
    let repairs = shells.map(|shell, triangles| oriented.choose_repair(shell, triangles, context));
    let repairs: Vec<Repair> = repairs.into_iter().collect::<Result<_>>()?;

    base.note_repairs("pieces", context);
    let hole_count = repairs.iter().map(|repair| repair.holes().len()).sum();
    if hole_count > 0 {
        context.note("holes_capped", format!("capped {} to close the model", counted(hole_count, "hole")));
    }
    let closed = oriented.gather(&repairs, |repair| !repair.is_sheet(), context)?;
    let mut mesh = closed.mesh;
    let mut body_of_face: Vec<i32> =
        closed.shell_of_face.iter().map(|&shell| base.bodies[shell as usize] as i32).collect();

    let sheet_count = repairs.iter().filter(|repair| repair.is_sheet()).count();
    if sheet_count > 0 {
        let pieces = counted(sheet_count, "open piece");
        context.note("thickened", format!("gave `thickness` to {pieces} without a volume"));
        let sheets = oriented.gather(&repairs, Repair::is_sheet, context)?;
        let slabs = thicken(sheets, thickness, context)?;
        // There are no more closed bodies than shells, so these numbers are free.
        let first_slab = repairs.len();
        body_of_face.extend(slabs.shell_of_face.iter().map(|&slab| (first_slab + slab as usize) as i32));
        mesh = Mesh { gap: source.gap, objects: source.objects.clone(), ..Mesh::merge(&[mesh, slabs.mesh]) };
    }
    Bodies::new(mesh, &body_of_face, context)
}

/// How a shell becomes a solid.
enum Repair {
    /// Each of its holes, if it has any, gets a face.
    Close { holes: Vec<Hole>, is_inside_out: bool },
    /// It is a sheet, and gets a thickness.
    Thicken,
}

impl Repair {
    fn is_sheet(&self) -> bool {
        matches!(self, Self::Thicken)
    }

    fn is_inside_out(&self) -> bool {
        matches!(self, Self::Close { is_inside_out: true, .. })
    }

    fn holes(&self) -> &[Hole] {
        match self {
            Self::Close { holes, .. } => holes,
            Self::Thicken => &[],
        }
    }
}

/// A boundary loop of a shell.
struct Hole {
    /// They are in the order of the face that closes it.
    points: Vec<u32>,
    /// A triangle of the shell that touches it. The closing face takes its attributes from there.
    neighbour: u32,
}

/// A mesh whose faces are labelled by shell.
struct ShellMesh {
    mesh: Mesh,
    shell_of_face: Vec<u32>,
}

/// The source, and its consistently wound triangles.
struct Oriented<'a> {
    source: &'a Mesh,
    base: &'a Base,
    /// The position of each of the base's points.
    positions: &'a [DVec3],
}

impl Oriented<'_> {
    fn choose_repair(&self, index: usize, triangles: &[u32], context: &Context) -> Result<Repair> {
        /// Less volume than this times the area to the power of 1.5 is none. That is a square plate which is about
        /// 3,000 times as wide as it is thick.
        const LEAST_VOLUME: f64 = 1e-4;
        let shell = &self.base.shells[index];
        if shell.closed {
            let as_it_is = Repair::Close { holes: Vec::new(), is_inside_out: false };
            return Ok(if shell.volume == 0.0 { Repair::Thicken } else { as_it_is });
        }
        let holes = self.find_holes(triangles, context)?;
        let mut hole_area = 0.0;
        let mut volume = shell.volume;
        for hole in &holes {
            let lid = self.lid(hole);
            hole_area += face_area(&lid, 0);
            volume += face_volume(&lid, 0, shell.bounds.centre());
        }
        let area = self.base.areas[index];
        let has_small_holes = hole_area < area / 4.0;
        let has_volume = volume.abs() > LEAST_VOLUME * area * area.sqrt();
        if has_small_holes && has_volume {
            Ok(Repair::Close { holes, is_inside_out: volume < 0.0 })
        } else {
            Ok(Repair::Thicken)
        }
    }

    /// The face that closes `hole`, as a mesh of its own.
    fn lid(&self, hole: &Hole) -> Mesh {
        let size = hole.points.len() as u32;
        let positions = hole.points.iter().map(|&point| self.positions[point as usize]).collect();
        Mesh::new(positions, Topology::polygons(std::iter::once(size), (0..size).collect()))
    }

    /// The boundary loops of the shell that has these `triangles`.
    fn find_holes(&self, triangles: &[u32], context: &Context) -> Result<Vec<Hole>> {
        context.check()?;
        let mut reversed_edges = Vec::with_capacity(3 * triangles.len());
        for &triangle in triangles {
            let [a, b, c] = self.base.triangles[triangle as usize];
            reversed_edges.extend([[b, a], [c, b], [a, c]]);
        }
        // For each point on a boundary, the points that a closing face goes on to.
        let mut successors = BTreeMap::<u32, Vec<u32>>::new();
        for [from, to] in unmatched_edges(reversed_edges) {
            successors.entry(from).or_default().push(to);
        }
        let mut triangle_at_point = BTreeMap::new();
        for (index, &triangle) in triangles.iter().enumerate() {
            context.check_at(index)?;
            for point in self.base.triangles[triangle as usize] {
                if successors.contains_key(&point) {
                    triangle_at_point.insert(point, triangle);
                }
            }
        }

        let mut holes = Vec::new();
        for (start, neighbour) in triangle_at_point {
            // The walk uses its edges up, so it finds nothing from the other points of the same loop.
            let mut points = Vec::new();
            let mut point = start;
            while let Some(next) = successors.get_mut(&point).and_then(Vec::pop) {
                points.push(next);
                point = next;
            }
            if points.len() >= 3 {
                holes.push(Hole { points, neighbour });
            }
        }
        Ok(holes)
    }

    /// The triangles of the shells whose repair `is_wanted`, and then the faces that close their holes.
    fn gather(
        &self,
        repairs: &[Repair],
        is_wanted: impl Fn(&Repair) -> bool,
        context: &Context,
    ) -> Result<ShellMesh> {
        let base = self.base;
        let mut faces = FaceList::default();
        for (triangle, points) in base.triangles.iter().enumerate() {
            context.check_at(triangle)?;
            let shell = base.shell_of[triangle];
            let repair = &repairs[shell as usize];
            if !is_wanted(repair) {
                continue;
            }
            let source = &base.sources[triangle];
            let role = if repair.is_inside_out() || source.turned { Role::Turned } else { Role::Outside };
            faces.push(points, source.corners, source.face, shell, role);
            if repair.is_inside_out() {
                faces.reverse_last();
            }
        }
        for (repair, shell) in repairs.iter().zip(0..) {
            if !is_wanted(repair) {
                continue;
            }
            for hole in repair.holes() {
                let source = &base.sources[hole.neighbour as usize];
                let corners = std::iter::repeat_n(source.corners[0], hole.points.len());
                faces.push(&hole.points, corners, source.face, shell, Role::Cut);
                if repair.is_inside_out() {
                    faces.reverse_last();
                }
            }
        }

        let remap = Remap {
            topology: Topology::polygons(faces.sizes.iter().copied(), faces.points),
            positions: self.positions[..base.source_points.len()].to_vec(),
            points: Origins::Gathered(base.source_points.clone()),
            corners: Origins::Gathered(faces.source_corners),
            faces: Some(faces.source_faces),
            roles: faces.roles,
            cuts: faces.cuts,
            ..Remap::default()
        };
        let mesh = remap.apply(self.source);
        context.check()?;
        Ok(ShellMesh { mesh: mesh.without_loose_points(), shell_of_face: faces.shells })
    }
}

/// The columns of a [`Remap`], filled face by face.
#[derive(Default)]
struct FaceList {
    /// These two have an entry for each corner.
    points: Vec<u32>,
    source_corners: Vec<u32>,
    /// These four have an entry for each face.
    sizes: Vec<u32>,
    source_faces: Vec<u32>,
    shells: Vec<u32>,
    roles: Vec<Role>,
    /// The faces that close holes, each as a range of its own.
    cuts: Vec<std::ops::Range<u32>>,
}

impl FaceList {
    fn push(
        &mut self,
        points: &[u32],
        source_corners: impl IntoIterator<Item = u32>,
        source_face: u32,
        shell: u32,
        role: Role,
    ) {
        if role == Role::Cut {
            let face = self.sizes.len() as u32;
            self.cuts.push(face..face + 1);
        }
        self.points.extend(points);
        self.source_corners.extend(source_corners);
        self.sizes.push(points.len() as u32);
        self.source_faces.push(source_face);
        self.shells.push(shell);
        self.roles.push(role);
    }

    /// Reverses the winding of the last face.
    fn reverse_last(&mut self) {
        let start = self.points.len() - self.sizes.last().map_or(0, |&size| size as usize);
        self.points[start..].reverse();
        self.source_corners[start..].reverse();
    }
}

/// A closed slab for each of the `sheets`, made as Fragment thickens its fragments.
fn thicken(sheets: ShellMesh, thickness: Amount, context: &Context) -> Result<ShellMesh> {
    let ShellMesh { mut mesh, shell_of_face } = sheets;
    let pieces = tabulate(shell_of_face.len(), |face| shell_of_face[face] as i32);
    mesh.set_attribute(Attribute::labels(names::PIECE, pieces));
    let by_pieces =
        cut::Settings { pattern: cut::Pattern::Pieces, visible_edges_only: false, random: Random::new(0) };
    let cut = Cut::new(&mesh, &by_pieces, context)?;

    // The depths are found once, for the thickest slab, and each sheet takes a share of them.
    let thicknesses = cut.patches.iter().map(|patch| thickness.of(patch.bounds.size()));
    let thickest = thicknesses.clone().fold(f64::MIN_POSITIVE, f64::max);
    let shares: Vec<(usize, f64)> = thicknesses.map(|own| own / thickest).enumerate().collect();
    let depths = Depths::new(&cut, thickest, context)?;
    let settings =
        shell::Settings { depths: Some(&depths), segments: 1, size_dependence: false, exclude_closed: false };
    let Shells { mesh: mut slabs, offsets, .. } = Shells::of_some(&cut, &shares, &settings, context)?;

    // Thickening appends a selection for each side of a slab, and Shatter's result has none of those.
    let Selections(selections) = &mut slabs.selections;
    selections.truncate(selections.len() - shell::Side::ALL.len());
    let shell_of_face = Groups::runs(offsets).labels(slabs.face_count());
    debug_assert!(!shell_of_face.contains(&NONE));
    Ok(ShellMesh { mesh: slabs, shell_of_face })
}
