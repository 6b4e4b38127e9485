//! Makes meshes of some of an oriented surface's shells: closed by their lids, or thickened into slabs.

use flinders_job::{Context, Result};
use flinders_mesh::{
    Attribute, CutStyle, Mesh, NONE, Origins, Remap, Role, Selections, Topology, names, tabulate,
};
use flinders_value::{Amount, Random};
use glam::DVec3;

use super::holes::Lid;
use crate::Groups;
use crate::cut::{self, Base, Cut};
use crate::pieces::touching::separate_touching;
use crate::shell::{self, Depths, Shells};

/// A mesh whose faces are labelled by shell.
pub(crate) struct ShellMesh {
    pub mesh: Mesh,
    pub shell_of_face: Vec<u32>,
}

/// What closes one shell.
#[derive(Default)]
pub(crate) struct Closure {
    pub lids: Vec<Lid>,
    /// With its lids it faces inward, and is to be turned.
    pub is_inside_out: bool,
}

/// A mesh, and its consistently wound triangles.
pub(crate) struct Oriented {
    source: Mesh,
    pub base: Base,
    /// The position of each of the base's points.
    pub positions: Vec<DVec3>,
    /// The triangles of each shell.
    pub shells: Groups,
}

impl Oriented {
    /// Where `pieces` gives the piece of each face, faces of one piece are joined in preference to others.
    pub fn new(mesh: &Mesh, pieces: Option<&[i32]>, context: &Context) -> Result<Self> {
        let mut source = mesh.clone();
        let (mut base, mut surface) = cut::orient(&source, pieces, context)?;
        if base.split_edges > 0 || !base.duplicates.is_empty() {
            source = separate_touching(mesh, context)?;
            if source.positions.len() > mesh.positions.len() {
                (base, surface) = cut::orient(&source, pieces, context)?;
            }
        }
        let shells = Groups::from_dense_labels(base.shells.len(), &base.shell_of, context)?;
        surface.positions.truncate(base.source_points.len());
        Ok(Self { source, base, positions: surface.positions, shells })
    }

    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.base.triangles[triangle as usize].map(|point| self.positions[point as usize])
    }

    /// The shells that have a closure, and then their lids. `lid_uv_size` is the length of a texture's side on those.
    pub fn closed(
        &self,
        closures: &[Option<Closure>],
        lid_uv_size: Option<f64>,
        context: &Context,
    ) -> Result<ShellMesh> {
        let closure_of = |triangle: usize| closures[self.base.shell_of[triangle] as usize].as_ref();
        let mut faces = FaceList::default();
        for triangle in 0..self.base.triangles.len() {
            context.check_at(triangle)?;
            if let Some(closure) = closure_of(triangle) {
                self.push_triangle(triangle, closure.is_inside_out, &mut faces);
            }
        }
        for (closure, shell) in closures.iter().zip(0..) {
            let Some(closure) = closure else { continue };
            for lid in &closure.lids {
                let source = &self.base.sources[lid.neighbour as usize];
                let first_face = faces.sizes.len() as u32;
                for points in &lid.faces {
                    let corners = std::iter::repeat_n(source.corners[0], points.len());
                    faces.push(points, corners, source.face, shell, Role::Cut);
                    if closure.is_inside_out {
                        faces.reverse_last();
                    }
                }
                faces.cuts.push(first_face..faces.sizes.len() as u32);
            }
        }
        self.mesh_of(faces, lid_uv_size, context)
    }

    /// A closed slab for the triangles of each shell for which `is_sheet` holds. A share of `thickness` is of each
    /// sheet's size.
    pub fn slabs(
        &self,
        is_sheet: impl Fn(usize) -> bool,
        thickness: Amount,
        context: &Context,
    ) -> Result<ShellMesh> {
        let mut faces = FaceList::default();
        for triangle in (0..self.base.triangles.len()).filter(|&triangle| is_sheet(triangle)) {
            context.check_at(triangle)?;
            self.push_triangle(triangle, false, &mut faces);
        }
        thicken(self.mesh_of(faces, None, context)?, thickness, context)
    }

    fn push_triangle(&self, triangle: usize, is_inside_out: bool, faces: &mut FaceList) {
        let source = &self.base.sources[triangle];
        let role = if is_inside_out || source.turned { Role::Turned } else { Role::Outside };
        faces.push(
            &self.base.triangles[triangle],
            source.corners,
            source.face,
            self.base.shell_of[triangle],
            role,
        );
        if is_inside_out {
            faces.reverse_last();
        }
    }

    fn mesh_of(&self, faces: FaceList, cut_uv_size: Option<f64>, context: &Context) -> Result<ShellMesh> {
        let remap = Remap {
            topology: Topology::polygons(faces.sizes.iter().copied(), faces.points),
            positions: self.positions.clone(),
            points: Origins::Gathered(self.base.source_points.clone()),
            corners: Origins::Gathered(faces.source_corners),
            faces: Some(faces.source_faces),
            roles: faces.roles,
            cuts: faces.cuts,
            cut_style: CutStyle { uv_size: cut_uv_size, ..CutStyle::default() },
        };
        let mesh = remap.apply(&self.source);
        context.check()?;
        Ok(ShellMesh { mesh: mesh.without_loose_points(), shell_of_face: faces.shells })
    }

    /// `closed` and `slabs` as one mesh, with what the source has besides its faces.
    pub fn joined(&self, closed: Mesh, slabs: Mesh) -> Mesh {
        Mesh { gap: self.source.gap, objects: self.source.objects.clone(), ..Mesh::merge(&[closed, slabs]) }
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
    /// The faces of each lid.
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
