//! The result of a cut: a surface whose every triangle belongs to one fragment.
//!
//! Fragments are numbered from 0 without gaps, and each has some area.

use std::sync::OnceLock;

use flinders_job::{Context, Notes, Result};
use flinders_mesh::{Bounds, Mesh};
use glam::DVec3;

use super::base::Base;
use super::count::{Cracks, cut_by_count};
use super::orient::orient;
use super::settings::{Pattern, Settings};
use super::smooth::{Growth, cut_across_faces, cut_along_edges};
use super::surface::{LabelledSurface, Surface, corners_of, is_degenerate, triangle_of};
use super::units::{UnitKind, Units};
use crate::cancel::{try_indices_where, try_tabulate};
use crate::groups::Groups;
use crate::pieces::piece_labels;
use crate::rays::Rays;

/// The measures of the outer faces of one fragment.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub area: f64,
    /// The sum of the faces' normals, each as long as its area.
    pub area_vector: DVec3,
    pub bounds: Bounds,
    /// The faces have no border.
    pub closed: bool,
}

impl Default for Patch {
    /// The measures of no faces.
    fn default() -> Self {
        Self { area: 0.0, area_vector: DVec3::ZERO, bounds: Bounds::EMPTY, closed: true }
    }
}

/// A source, and the fragment of each of its triangles. It does not depend on thickness or on time.
pub struct Cut {
    pub source: Mesh,
    /// One for each fragment.
    pub patches: Vec<Patch>,
    /// They are kept here, and not raised, so that a cut from the cache still has them.
    pub notes: Notes,
    pub(crate) base: Base,
    /// The base after subdivision.
    pub(crate) surface: Surface,
    /// The fragment of each triangle of `surface`.
    pub(crate) labels: Vec<u32>,
    /// The triangles of each fragment.
    pub(crate) fragments: Groups,
    rays: OnceLock<Rays<'static>>,
}

impl Cut {
    pub fn new(source: &Mesh, settings: &Settings, context: &Context) -> Result<Self> {
        context.check()?;
        let by_pieces = settings.pattern == Pattern::Pieces;
        let piece_of_face = if by_pieces { Some(piece_labels(source)) } else { None };
        let piece_of_face = piece_of_face.as_ref().map(|labels| &labels[..]);
        let (base, surface) = orient(source, piece_of_face, context)?;

        let mut notes = Notes::default();
        if settings.visible_edges_only
            && !by_pieces
            && source.topology.is_triangles()
            && base.polygons.is_none()
        {
            let text = "the mesh has only triangles, so every edge is visible; an Auto Edge node pairs them into quads";
            notes.add("only_triangles", text);
        }
        let LabelledSurface { surface, mut labels } =
            label_triangles(&base, surface, settings, piece_of_face.unwrap_or_default(), context)?;
        absorb_degenerate_patches(&surface, &mut labels, context)?;

        // Some labels may have no triangles left, so the fragments are numbered anew.
        let sparse_labels = try_tabulate(labels.len(), context, |triangle| labels[triangle] as i32)?;
        let fragments = Groups::try_by_label(&sparse_labels, context)?;
        let labels = fragments.try_labels(surface.len(), context)?;
        let patches =
            fragments.try_map(context, |_, triangles| measure(&surface, &labels, triangles, context))?;
        if patches.is_empty() {
            notes.add("no_area", "the mesh has no face with any area, so there is nothing to break");
        }
        Ok(Self {
            source: source.clone(),
            patches,
            notes,
            base,
            surface,
            labels,
            fragments,
            rays: OnceLock::new(),
        })
    }

    /// Whether the source is closed and faces outward, so that nothing shows its inside while it is whole.
    pub fn hides_its_inside(&self) -> bool {
        self.base.shells.iter().all(|shell| shell.closed) && self.base.turned_count() == 0
    }

    /// Says what was mended to make closed solids of the source.
    pub fn note_repairs(&self, context: &Context) {
        self.base.note_repairs("fragments", context);
    }

    /// For queries against the outside. They give triangles, whose fragments [`fragment_of`](Self::fragment_of) knows.
    pub fn rays(&self) -> &Rays<'static> {
        self.rays.get_or_init(|| Rays::new(self.surface.positions.clone(), self.surface.triangles.clone()))
    }

    pub fn fragment_of(&self, triangle: usize) -> usize {
        self.labels[triangle] as usize
    }

    /// An estimate of the memory that it holds.
    pub fn bytes(&self) -> usize {
        const BYTES_PER_ITEM: usize = 100;
        BYTES_PER_ITEM * (self.surface.len() + self.base.triangles.len() + self.patches.len())
    }
}

/// Gives each triangle to a patch, as the pattern says. `piece_of_face` is read only for [`Pattern::Pieces`].
fn label_triangles(
    base: &Base,
    surface: Surface,
    settings: &Settings,
    piece_of_face: &[i32],
    context: &Context,
) -> Result<LabelledSurface> {
    let random = settings.random;
    let unit_kind = if settings.visible_edges_only { UnitKind::Polygon } else { UnitKind::Triangle };
    let may_cross_faces = unit_kind == UnitKind::Triangle;
    match settings.pattern {
        Pattern::Faces => {
            let labels = Units::new(base, &surface, unit_kind, context)?.unit_of_triangle;
            Ok(LabelledSurface { surface, labels })
        }
        Pattern::Smooth { angle, radius, clean_edges } => {
            let growth = Growth { angle, radius, random };
            if clean_edges && may_cross_faces && radius > 0.0 {
                cut_across_faces(surface, &growth, context)
            } else {
                cut_along_edges(base, surface, unit_kind, &growth, context)
            }
        }
        Pattern::Count { count, clean_edges } => {
            let cracks =
                if clean_edges && may_cross_faces { Cracks::AcrossFaces } else { Cracks::Between(unit_kind) };
            cut_by_count(base, surface, count, cracks, random, context)
        }
        Pattern::Pieces => {
            let piece = |triangle: usize| piece_of_face[base.source_of(&surface, triangle).face as usize];
            let pieces = Groups::try_by_label(&try_tabulate(surface.len(), context, piece)?, context)?;
            let labels = pieces.try_labels(surface.len(), context)?;
            Ok(LabelledSurface { surface, labels })
        }
    }
}

/// Gives the triangles of patches that have no area to a neighbouring patch that has some, by a flood fill.
fn absorb_degenerate_patches(surface: &Surface, labels: &mut [u32], context: &Context) -> Result<()> {
    let patch_count = labels.iter().max().map_or(0, |&last| last as usize + 1);
    let mut patch_has_area = vec![false; patch_count];
    for (triangle, &label) in labels.iter().enumerate() {
        context.check_at(triangle)?;
        if !patch_has_area[label as usize] {
            patch_has_area[label as usize] = !is_degenerate(surface.corners(triangle));
        }
    }
    let has_area = |label: u32| patch_has_area[label as usize];
    let mut front = try_indices_where(labels.len(), context, |triangle| {
        has_area(labels[triangle]) && surface.neighbours(triangle).any(|other| !has_area(labels[other]))
    })?;
    let mut visited = 0;
    while let Some(triangle) = front.pop() {
        context.check_at(visited)?;
        visited += 1;
        for other in surface.neighbours(triangle as usize) {
            if !has_area(labels[other]) {
                labels[other] = labels[triangle as usize];
                front.push(other as u32);
            }
        }
    }
    Ok(())
}

/// Measures the patch that consists of `triangles`.
fn measure(surface: &Surface, labels: &[u32], triangles: &[u32], context: &Context) -> Result<Patch> {
    let mut patch = Patch::default();
    for (index, &triangle) in triangles.iter().enumerate() {
        context.check_at(index + 1)?;
        let triangle = triangle as usize;
        let area_vector = surface.area_vector(triangle);
        patch.area += area_vector.length();
        patch.area_vector += area_vector;
        patch.bounds = surface.corners(triangle).into_iter().fold(patch.bounds, Bounds::with);
        let is_inner_edge = |half: usize| {
            surface.twin(half).is_some_and(|twin| labels[triangle_of(twin)] == labels[triangle])
        };
        patch.closed &= corners_of(triangle).all(is_inner_edge);
    }
    Ok(patch)
}
