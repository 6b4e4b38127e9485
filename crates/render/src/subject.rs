//! What the camera sees, as instances of shapes in each frame.

use std::collections::HashMap;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::{Actor, Attachment, BondLine, Clip, Frame, Mesh, Shape, Shapes, Summary};
use flinders_value::Timeline;
use glam::{DAffine3, DVec3};

/// A shape with faces, where it shows in one frame.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub shape: Shape,
    /// From the coordinates of the shape's set to the world's.
    pub matrix: DAffine3,
    /// The same in every frame.
    pub id: u64,
    /// It is, or is part of, what remains of a source.
    pub is_attached: bool,
    /// For a fragment: the sensor value that decides when it breaks off.
    pub sensor: Option<f64>,
    /// For a fragment: the time at which it breaks off, in seconds.
    pub birth: Option<f64>,
    /// For a piece whose bonds carry load: its stress, as a share of its strength.
    pub stress: Option<f32>,
    /// The camera need not keep it in the picture.
    pub is_incidental: bool,
}

/// A puff of dust, in the world.
#[derive(Clone, Copy)]
pub(crate) struct Cloudlet {
    pub id: u64,
    pub centre: DVec3,
    pub radius: f64,
    pub opacity: f32,
    /// Linear.
    pub color: [f64; 3],
}

/// All that shows in one frame.
#[derive(Default)]
pub(crate) struct Contents {
    pub instances: Vec<Instance>,
    pub dust: Vec<Cloudlet>,
    pub bonds: Vec<BondLine>,
}

impl Instance {
    /// A whole mesh, where it is.
    pub fn of_mesh(mesh: &Mesh) -> Self {
        let shape = Shapes::centred(mesh.clone());
        Self {
            shape,
            matrix: DAffine3::IDENTITY,
            id: 0,
            is_attached: true,
            sensor: None,
            birth: None,
            stress: None,
            is_incidental: false,
        }
    }

    /// What tells it from the others in all frames. A fragment, which has a sensor value, may have the ID of a whole object.
    pub fn identity(&self) -> (u64, bool) {
        (self.id, self.sensor.is_some())
    }
}

/// Is called with a frame's number and its contents.
type Visit<'a> = &'a mut dyn FnMut(u32, &Contents) -> Result<()>;

/// What is rendered.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Mesh(&'a Mesh),
    Clip {
        clip: &'a dyn Clip,
        /// Show a source as its fragments even while it is whole.
        cracked: bool,
        with_bonds: bool,
    },
}

impl Subject<'_> {
    /// Nothing, if it does not move.
    pub(crate) fn timeline(self) -> Option<Timeline> {
        match self {
            Self::Mesh(_) => None,
            Self::Clip { clip, .. } => Some(clip.timeline()),
        }
    }

    /// Visits each frame in turn. A mesh has one, frame 0.
    pub(crate) fn play(self, visit: Visit) -> Result<()> {
        match self {
            Self::Mesh(mesh) if mesh.face_count() == 0 => visit(0, &Contents::default()),
            Self::Mesh(mesh) => {
                visit(0, &Contents { instances: vec![Instance::of_mesh(mesh)], ..Contents::default() })
            }
            Self::Clip { clip, cracked, with_bonds } => play_clip(clip, cracked, with_bonds, visit),
        }
    }

    /// What is known apart from the frames.
    pub(crate) fn summary(self) -> Result<Arc<Summary>> {
        match self {
            Self::Mesh(_) => Ok(Arc::default()),
            Self::Clip { clip, .. } => clip.summary(),
        }
    }
}

fn play_clip(clip: &dyn Clip, cracked: bool, with_bonds: bool, visit: Visit) -> Result<()> {
    let birth_times: HashMap<u64, f64> =
        clip.summary()?.births.iter().map(|birth| (birth.id, birth.time)).collect();
    clip.play(&mut |frame| {
        let mut instances = Vec::new();
        let visible =
            frame.actors().iter().filter(|actor| actor.puff.is_none() && is_visible(actor, cracked));
        for actor in Actor::as_shown(visible) {
            instances.push(Instance {
                shape: actor.shape.clone(),
                matrix: actor.matrix(),
                id: actor.id,
                is_attached: actor.attachment != Attachment::Free,
                sensor: actor.sensor,
                birth: birth_times.get(&actor.id).copied(),
                stress: actor.stress,
                is_incidental: actor.is_in_swarm() || actor.kind == Actor::PROJECTILE,
            });
        }
        let bonds = if with_bonds { frame.bonds()? } else { Vec::new() };
        visit(frame.number(), &Contents { instances, dust: dust_of(frame), bonds })
    })
}

fn dust_of(frame: &dyn Frame) -> Vec<Cloudlet> {
    let cloudlet = |actor: &Actor| {
        let puff = actor.puff?;
        let color = actor.shape.set.mesh.materials.first()?.color;
        Some(Cloudlet {
            id: actor.id,
            centre: actor.pose.position,
            radius: puff.radius.into(),
            opacity: puff.opacity,
            color,
        })
    };
    frame.actors().iter().filter(|actor| actor.shown).filter_map(cloudlet).collect()
}

fn is_visible(actor: &Actor, cracked: bool) -> bool {
    if actor.shape.faces().is_empty() || !actor.has_size() {
        return false;
    }
    match actor.attachment {
        Attachment::Whole => !cracked,
        Attachment::InWhole => cracked,
        Attachment::Free | Attachment::Object | Attachment::Attached => actor.shown,
    }
}
