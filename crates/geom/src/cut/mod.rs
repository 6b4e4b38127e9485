//! Cuts a surface into fragments.
//!
//! The cut works on an oriented, manifold copy of the source (`orient`), subdivides it where it must (`split`),
//! and gives each triangle to one fragment (`count`, `smooth`). Each triangle remembers where in the source it lies.

mod cluster;
mod count;
mod faces;
mod facet;
mod orient;
mod smooth;
mod split;
mod surface;
mod units;
mod walk;

use std::sync::OnceLock;

use flinders_job::{Context, Notes, Result};
use flinders_mesh::{Bounds, Mesh, NONE, tabulate};
use flinders_value::{Angle, Random};
use glam::DVec3;

pub(crate) use faces::Triangle;
pub use facet::Facet;
pub(crate) use orient::{Base, orient, part_double_edges};
pub(crate) use surface::{Surface, fans, next, quality};
use units::Units;

use crate::pieces::piece_labels;
use crate::{Groups, Rays};

/// Where the cracks run.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Pattern {
    /// Around each triangle.
    Faces,
    /// Around patches that cross no sharper bend than `angle`, and reach `radius` metres from their first face.
    Smooth { angle: Angle, radius: f64, clean_edges: bool },
    /// Around `count` patches of comparable area. With `clean_edges` they run straight across the faces.
    Count { count: usize, clean_edges: bool },
    /// Around the pieces that the mesh has already.
    Pieces,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Settings {
    pub pattern: Pattern,
    /// No crack follows a diagonal inside a polygon.
    pub visible_edges_only: bool,
    pub random: Random,
}

/// The outer faces of one fragment.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub area: f64,
    /// The sum of the faces' normals, each as long as its area.
    pub area_vector: DVec3,
    pub bounds: Bounds,
    pub closed: bool,
}

/// A source, and the fragment of each of its triangles. It does not depend on thickness or on time.
pub struct Cut {
    pub source: Mesh,
    pub patches: Vec<Patch>,
    pub notes: Notes,
    pub(crate) base: Base,
    pub(crate) surface: Surface,
    /// The fragment of each triangle of `surface`, and the triangles of each fragment.
    pub(crate) labels: Vec<u32>,
    pub(crate) fragments: Groups,
    rays: OnceLock<Rays<'static>>,
}

impl Cut {
    pub fn new(source: &Mesh, settings: &Settings, context: &Context) -> Result<Self> {
        let pieces = (settings.pattern == Pattern::Pieces).then(|| piece_labels(source));
        let (base, surface) = orient(source, pieces.as_ref().map(|labels| &labels[..]));
        let mut notes = Notes::default();
        let polygons = settings.visible_edges_only && pieces.is_none();
        if polygons && source.topology.is_triangles() && base.polygons.is_none() {
            let text = "the mesh has only triangles, so every edge is visible; an Auto Edge node pairs them into quads";
            notes.add("only_triangles", text);
        }
        let (surface, mut labels) = match (settings.pattern, pieces) {
            (Pattern::Count { count, clean_edges }, _) => {
                let plan = count::Plan { count, clean_edges, polygons, random: settings.random };
                count::patches(&base, surface, &plan, context)?
            }
            (Pattern::Smooth { angle, radius, clean_edges: true }, _) if radius > 0.0 && !polygons => {
                smooth::clean_patches(surface, angle, radius, settings.random, context)?
            }
            (Pattern::Smooth { angle, radius, .. }, _) => {
                let labels = smooth::patches(
                    &surface,
                    &Units::new(&base, &surface, polygons),
                    angle,
                    radius,
                    settings.random,
                );
                (surface, labels)
            }
            (_, Some(pieces)) => {
                let of_triangle =
                    tabulate(surface.len(), |at| pieces[base.source_of(&surface, at).face as usize]);
                (surface, Groups::by_label(&of_triangle).0.labels(of_triangle.len()))
            }
            _ => {
                let labels = Units::new(&base, &surface, polygons).of_triangle;
                (surface, labels)
            }
        };
        absorb_empty(&surface, &mut labels);
        let fragments = Groups::by_label(&tabulate(labels.len(), |at| labels[at] as i32)).0;
        let labels = fragments.labels(surface.len());
        let patches = fragments.map(|_, triangles| measure(&surface, &labels, triangles));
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
        self.base.shells.iter().all(|shell| shell.closed) && self.base.turned() == 0
    }

    /// Says what was mended to make closed solids of the source.
    pub fn note_repairs(&self, context: &Context) {
        self.base.note_repairs("fragments", context);
    }

    pub fn bytes(&self) -> usize {
        100 * (self.surface.len() + self.base.triangles.len() + self.patches.len())
    }
}

/// Gives the triangles of fragments that have no area to a neighbour that has.
fn absorb_empty(surface: &Surface, labels: &mut [u32]) {
    let mut has_area = vec![false; labels.iter().max().map_or(0, |last| *last as usize + 1)];
    for (triangle, &label) in labels.iter().enumerate() {
        has_area[label as usize] = has_area[label as usize] || !surface::is_empty(surface.corners(triangle));
    }
    let is_settled = |label: u32| has_area[label as usize];
    let borders_empty = |at: usize| surface.neighbours(at).any(|other| !is_settled(labels[other]));
    let mut front =
        flinders_mesh::indices_where(labels.len(), |at| is_settled(labels[at]) && borders_empty(at));
    while let Some(triangle) = front.pop() {
        for other in surface.neighbours(triangle as usize) {
            if !is_settled(labels[other]) {
                labels[other] = labels[triangle as usize];
                front.push(other as u32);
            }
        }
    }
}

fn measure(surface: &Surface, labels: &[u32], triangles: &[u32]) -> Patch {
    let mut patch = Patch { area: 0.0, area_vector: DVec3::ZERO, bounds: Bounds::EMPTY, closed: true };
    for triangle in triangles.iter().map(|&triangle| triangle as usize) {
        let area_vector = surface.area_vector(triangle);
        patch.area += area_vector.length();
        patch.area_vector += area_vector;
        patch.bounds = surface.corners(triangle).into_iter().fold(patch.bounds, Bounds::with);
        let is_inside = |&twin: &u32| twin != NONE && labels[twin as usize / 3] == labels[triangle];
        patch.closed &= surface.twins[3 * triangle..][..3].iter().all(is_inside);
    }
    patch
}
