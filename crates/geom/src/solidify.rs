//! Makes the closed bodies that Shatter and Slice cut, and numbers the pieces that they make of them.

use std::sync::Arc;

use flinders_job::{Context, Key, Result};
use flinders_mesh::{Attribute, FaceSet, Meaning, Mesh, names, tabulate};
use flinders_value::Amount;
use serde::Serialize;

use crate::fuse::Heap;
use crate::hollow::hollow;
use crate::pieces::{By, Pieces};
use crate::solid::bodies::Bodies;
use crate::solid::inside::{INNER, InsideLook, selection};
use crate::solid::mend::{Open, mend};
use crate::solid::overlap::note_overlaps;

/// A scratch attribute that is 1 on the faces of [`Solidify::faces`], and 0 on the others.
pub(crate) const SELECTED: &str = "selected";

/// How a mesh becomes a solid.
#[derive(Clone)]
pub struct Solidify {
    /// Stands for the mesh in the cache. Without it, nothing is cached.
    pub key: Option<Key>,
    /// The faces to work on. Bodies that have none of them stay as they are.
    pub faces: FaceSet,
    pub method: Method,
    /// The thickness that sheets are given. A share is of each one's size.
    pub thickness: Amount,
    /// Over 1, the inner faces of hollow walls are less exact, and fewer.
    pub coarseness: f64,
    pub inside: InsideLook,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Method {
    /// Each shell is closed by itself.
    EachShell(Open),
    /// The shells are replaced by their union.
    Fuse,
    /// The union gets walls of this thickness.
    Hollow(f64),
}

impl Solidify {
    /// Closes each shell of all of `mesh`.
    pub fn plain(mesh: &Mesh) -> Self {
        let mut faces = FaceSet::with_capacity(mesh.face_count());
        faces.insert_range(..);
        let method = Method::EachShell(Open::Auto);
        Self {
            key: None,
            faces,
            method,
            thickness: Amount::share(0.02),
            coarseness: 1.0,
            inside: InsideLook::default(),
        }
    }

    fn cached(
        &self,
        part: impl Serialize,
        context: &Context,
        make: impl FnOnce(&Context) -> Result<Source>,
    ) -> Result<Source> {
        let Some(key) = self.key else { return make(context) };
        let key =
            key.with(("solid", &self.faces, self.thickness, self.needs_uvs(), context.limits)).with(part);
        context.cached_with_notes(
            key,
            |source: &Source| {
                source.bodies.bytes() + source.heap.as_ref().map_or(0, |heap| heap.shells.bytes())
            },
            make,
        )
    }

    fn needs_uvs(&self) -> bool {
        self.inside.grain.is_some()
            || self.inside.outside.is_some()
            || self.inside.material.as_ref().is_some_and(|material| !material.maps.is_empty())
    }
}

/// A mesh, ready to be cut.
#[derive(Clone)]
pub(crate) struct Source {
    pub bodies: Arc<Bodies>,
    /// The shells that were fused, if they were.
    pub heap: Option<Arc<Heap>>,
    /// The bodies that have no selected face.
    others: Option<Mesh>,
}

/// The solid of `mesh` as it is, with a piece for each body.
pub fn solidify(mesh: &Mesh, settings: &Solidify, context: &Context) -> Result<Mesh> {
    let source = Source::new(mesh, settings, context)?;
    if source.is_empty() {
        return Source::uncut(mesh, context);
    }
    let mut solid = source.bodies.mesh.clone();
    let inner = selection(&solid, INNER);
    settings.inside.paint(&mut solid, &inner);
    source.with_others(solid, source.bodies.body_of_face(), mesh, context)
}

impl Source {
    pub fn new(mesh: &Mesh, settings: &Solidify, context: &Context) -> Result<Self> {
        let closed_by = |method: Method| {
            settings.cached(method, context, |context| Self::closed(mesh, method, settings, context))
        };
        match settings.method {
            method @ (Method::EachShell(_) | Method::Fuse) => closed_by(method),
            Method::Hollow(wall) => {
                let fused = closed_by(Method::Fuse)?;
                let uv_size = settings.inside.uv_size;
                settings.cached((settings.method, settings.coarseness, uv_size), context, |context| {
                    Ok(Self {
                        bodies: Arc::new(hollow(&fused.bodies, wall, settings.coarseness, uv_size, context)?),
                        ..fused
                    })
                })
            }
        }
    }

    fn closed(mesh: &Mesh, method: Method, settings: &Solidify, context: &Context) -> Result<Self> {
        let SelectedBodies { mut selected, others } = select_bodies(mesh, &settings.faces, context)?;
        if settings.needs_uvs() {
            selected.ensure_table(&names::uv(0), Meaning::Uv, 2);
        }
        // The cut faces fill this table.
        if selected.attribute(names::NORMAL).is_some() && selected.attribute(&names::uv(0)).is_some() {
            selected.ensure_table(names::TANGENT, Meaning::Tangent, 4);
        }
        let mut heap = None;
        let bodies = match method {
            Method::EachShell(open) => {
                let bodies = mend(&selected, open, settings.thickness, context)?;
                note_overlaps(&bodies, context)?;
                bodies
            }
            Method::Fuse | Method::Hollow(_) => {
                heap.insert(Arc::new(Heap::new(&selected, settings.thickness, context)?)).union(context)?
            }
        };
        Ok(Self { bodies: Arc::new(bodies), heap, others })
    }

    pub fn is_empty(&self) -> bool {
        self.bodies.members.is_empty()
    }

    /// The result for a `mesh` that has nothing to cut.
    pub fn uncut(mesh: &Mesh, context: &Context) -> Result<Mesh> {
        context.note("no_area", "there is no face with any area to make a solid of");
        number_pieces(mesh.clone(), Vec::new(), context)
    }

    /// The result: the `pieces` of `original`, and its other bodies.
    pub fn with_others(
        &self,
        mut pieces: Mesh,
        piece_of_face: Vec<i32>,
        original: &Mesh,
        context: &Context,
    ) -> Result<Mesh> {
        pieces.remove_scratch(SELECTED);
        context.check()?;
        if let Some(others) = &self.others {
            pieces = Mesh::merge(&[pieces, others.clone()]);
        }
        pieces.gap = original.gap;
        pieces.objects = original.objects.clone();
        number_pieces(pieces, piece_of_face, context)
    }
}

/// A mesh, split by whether its bodies are to be worked on.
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

/// Gives the pieces their final numbers. `piece_of_face` covers the faces that were cut, which come first.
/// Among the rest, each body is a piece.
fn number_pieces(mut mesh: Mesh, mut piece_of_face: Vec<i32>, context: &Context) -> Result<Mesh> {
    let cut_faces = piece_of_face.len();
    if cut_faces < mesh.face_count() {
        let next_piece = piece_of_face.iter().max().map_or(0, |last| last + 1);
        let rest = mesh.filter(|face| face >= cut_faces);
        let bodies = Pieces::find(&rest, By::Body, context)?;
        piece_of_face.extend(bodies.labels.iter().map(|body| next_piece + body));
    }
    let pieces = Pieces::of_labels(&mesh, piece_of_face, context)?;
    mesh.set_pieces(pieces.labels);
    Ok(mesh)
}
