//! A scene in time: shapes, placed anew in each frame. A simulation is a [`Clip`], and so is a file's own animation.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use flinders_job::Result;
use flinders_value::Timeline;
use glam::{DAffine3, DVec3};

use crate::rig::Deformation;
use crate::{Mesh, Pose, Summary, tabulate};

/// Many shapes as runs of the faces of one mesh, each with its pivot.
#[derive(Debug)]
pub struct Shapes {
    pub mesh: Mesh,
    /// Where each run starts, and where the last ends.
    pub offsets: Vec<u32>,
    pub pivots: Vec<DVec3>,
}

impl Shapes {
    /// A whole mesh as the only shape.
    pub fn whole(mesh: Mesh, pivot: DVec3) -> Shape {
        let offsets = vec![0, mesh.face_count() as u32];
        Shape { set: Arc::new(Self { mesh, offsets, pivots: vec![pivot] }), index: 0 }
    }

    /// The same, about the centre of its box.
    pub fn centred(mesh: Mesh) -> Shape {
        let centre = mesh.bounds().centre();
        Self::whole(mesh, centre)
    }

    pub fn faces(&self, index: usize) -> Range<usize> {
        self.offsets[index] as usize..self.offsets[index + 1] as usize
    }
}

/// One of a set of shapes.
#[derive(Clone, Debug)]
pub struct Shape {
    pub set: Arc<Shapes>,
    pub index: usize,
}

impl Shape {
    pub fn faces(&self) -> Range<usize> {
        self.set.faces(self.index)
    }

    pub fn pivot(&self) -> DVec3 {
        self.set.pivots[self.index]
    }

    /// Takes the set's coordinates to the world's.
    pub fn matrix(&self, pose: &Pose) -> DAffine3 {
        let origin = pose.carry(-self.pivot()).position;
        DAffine3::from_scale_rotation_translation(DVec3::splat(pose.scale), pose.rotation, origin)
    }

    /// Its faces alone, in the set's coordinates.
    pub fn mesh(&self) -> Mesh {
        match self.faces() {
            faces if faces.len() == self.set.mesh.face_count() => self.set.mesh.clone(),
            faces => self.set.mesh.subset(faces.map(|face| face as u32).collect()),
        }
    }
}

/// A named shape, as it stands in one frame.
#[derive(Clone, Debug)]
pub struct Actor {
    /// The first word of its name, such as `fragment`.
    pub kind: &'static str,
    /// The rest of its name.
    pub id: u64,
    pub shape: Shape,
    pub pose: Pose,
    /// A file can scale a shape unevenly, shear it or mirror it. Then this places it, and `pose` only comes near.
    pub exact_matrix: Option<Box<DAffine3>>,
    pub shown: bool,
    pub attachment: Attachment,
    /// For a fragment or its slab: the value that decides when it breaks off.
    pub sensor: Option<f64>,
    /// For a piece whose bonds carry load: its stress, as a share of its strength.
    pub stress: Option<f32>,
    /// For dust. Its shape and pose stand in for this where opacity can't change, and fade by shrinking.
    pub puff: Option<Puff>,
    /// For what follows a skin or morph targets. Its shape is then that at rest, and an actor has one in all frames.
    pub deformation: Option<Arc<Deformation>>,
    /// Its whole name, in place of its kind and its ID.
    pub own_name: Option<Arc<String>>,
}

/// A soft ball of dust.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Puff {
    pub radius: f32,
    /// Through its middle.
    pub opacity: f32,
}

/// A bond that holds, for showing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BondLine {
    /// The centres of its two pieces. For an anchor, that of its piece and that of the anchored face.
    pub ends: [DVec3; 2],
    pub is_anchor: bool,
}

/// How an actor relates to a source that is being broken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Attachment {
    /// It is loose debris, or hidden.
    #[default]
    Free,
    /// It is an object that is not being broken, or the core of one that is.
    Object,
    /// It shows for all of a source from which nothing has broken off yet.
    Whole,
    /// It is hidden only because the whole shows in its place.
    InWhole,
    /// It shows as a part of what remains.
    Attached,
}

impl Actor {
    pub const FRAGMENT: &str = "fragment";
    pub const PIECE: &str = "piece";
    pub const PROJECTILE: &str = "projectile";
    pub const DUST: &str = "dust";
    pub const GRIT: &str = "grit";
    /// The kinds whose many actors are written together, as one object.
    pub const SWARMS: [&str; 2] = [Self::GRIT, Self::DUST];

    /// An actor that does not show yet.
    pub fn hidden(kind: &'static str, id: u64, shape: Shape) -> Self {
        Self {
            kind,
            id,
            shape,
            pose: Pose::default(),
            exact_matrix: None,
            shown: false,
            attachment: Attachment::Free,
            sensor: None,
            stress: None,
            puff: None,
            deformation: None,
            own_name: None,
        }
    }

    /// An object of a file, shown under `matrix`.
    pub fn placed(id: u64, shape: Shape, matrix: DAffine3, attachment: Attachment) -> Self {
        Self {
            pose: Pose::under(&matrix, shape.pivot()),
            exact_matrix: Some(Box::new(matrix)),
            shown: true,
            attachment,
            ..Self::hidden("object", id, shape)
        }
    }

    /// Takes the coordinates of its shape's set to the world's.
    pub fn matrix(&self) -> DAffine3 {
        match &self.exact_matrix {
            Some(matrix) => **matrix,
            None => self.shape.matrix(&self.pose),
        }
    }

    /// Whether it has not shrunk to a point.
    pub fn has_size(&self) -> bool {
        self.pose.scale > 0.0 || self.exact_matrix.is_some()
    }

    pub fn is_in_swarm(&self) -> bool {
        Self::SWARMS.contains(&self.kind)
    }

    pub fn name(&self) -> String {
        match &self.own_name {
            Some(name) => name.to_string(),
            None => format!("{}_{}", self.kind, self.id),
        }
    }

    /// `actors`, with each that deforms given the shape that it has in their frame.
    pub fn as_shown<'a>(actors: impl Iterator<Item = &'a Self>) -> Vec<Cow<'a, Self>> {
        let mut bent_sets = HashMap::new();
        let mut shown = Vec::new();
        for actor in actors {
            let Some(deformation) = &actor.deformation else {
                shown.push(Cow::Borrowed(actor));
                continue;
            };
            let at_rest = &actor.shape.set;
            let bend = || {
                let mesh = deformation.binding.deformed(&at_rest.mesh, &deformation.pose);
                Arc::new(Shapes { mesh, offsets: at_rest.offsets.clone(), pivots: at_rest.pivots.clone() })
            };
            let key = (Arc::as_ptr(at_rest), Arc::as_ptr(&deformation.pose.rig));
            let shape =
                Shape { set: bent_sets.entry(key).or_insert_with(bend).clone(), index: actor.shape.index };
            shown.push(Cow::Owned(Self { shape, deformation: None, ..actor.clone() }));
        }
        shown
    }
}

/// A mesh whose parts are the objects of a file.
#[derive(Clone, Debug, Default)]
pub struct Assembly {
    pub mesh: Mesh,
    /// The pivot of each part. Empty if they have none of their own.
    pub pivots: Vec<DVec3>,
}

impl Assembly {
    /// The actors that are shown, each a part, where they stand.
    pub fn of(actors: &[Actor]) -> Self {
        let shown = Actor::as_shown(actors.iter().filter(|actor| actor.shown && actor.has_size()));
        let mut meshes = Vec::new();
        // A shape that shows twice needs its points twice, so it starts a new run.
        for run in
            shown.chunk_by(|a, b| Arc::ptr_eq(&a.shape.set, &b.shape.set) && a.shape.index < b.shape.index)
        {
            let owners: Vec<i32> =
                run.iter().zip(0..).flat_map(|(actor, at)| actor.shape.faces().map(move |_| at)).collect();
            let faces = run.iter().flat_map(|actor| actor.shape.faces()).map(|face| face as u32).collect();
            let matrices = tabulate(run.len(), |at| run[at].matrix());
            let mut mesh =
                run[0].shape.set.mesh.subset(faces).moved(&matrices, |face| Some(owners[face] as usize));
            mesh.set_parts(run.iter().map(|actor| actor.name()).collect(), owners);
            meshes.push(mesh);
        }
        Self { mesh: Mesh::merge(&meshes), pivots: shown.iter().map(|actor| actor.pose.position).collect() }
    }
}

/// One moment of a clip.
pub trait Frame {
    fn number(&self) -> u32;

    /// The scene as shapes. In a [rigid](Clip::is_rigid) clip, an actor keeps its place in this list in every later
    /// frame, and one that is not shown yet has the pose from which it will appear.
    fn actors(&self) -> &[Actor];

    /// The scene exactly, for a still: what remains of a source is one shell, not slabs.
    fn still(&self) -> Result<Assembly>;

    /// The bonds and anchors that hold.
    fn bonds(&self) -> Result<Vec<BondLine>> {
        Ok(Vec::new())
    }
}

impl Deformation {
    /// See [`Binding::rigid_fit`](crate::rig::Binding::rigid_fit).
    pub fn rigid_fit(&self, shape: &Shape) -> DAffine3 {
        self.binding.rigid_fit(&shape.set.mesh, shape.faces(), &self.pose)
    }
}

/// Yields its frames on demand, so that memory does not grow with their number.
pub trait Clip: Send + Sync {
    fn timeline(&self) -> Timeline;

    /// Whether each actor keeps its shape, and its pose and its deformation place it exactly. Such a clip can be baked to
    /// keys. A simulation is rigid. A file's animation need not be, since it may have new shapes in each frame.
    fn is_rigid(&self) -> bool {
        true
    }

    /// If its actors are the pieces of a mesh, as in an exploded view: that mesh, with the pieces apart.
    fn pieces(&self) -> Option<&Mesh> {
        None
    }

    /// Calls `visit` with each frame in turn. Every play gives the same frames.
    fn play(&self, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()>;

    /// Calls `visit` with one frame, which is the same as in a play. It keeps checkpoints, so that later
    /// calls are quick.
    fn scrub(&self, frame: u32, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()>;

    /// Plays the clip if that has not been done yet.
    fn summary(&self) -> Result<Arc<Summary>>;
}
