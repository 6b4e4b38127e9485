//! What a camera sees: shapes under any matrix, frame by frame. Meshes, clips and animated files can all be footage.

use std::collections::HashMap;

use flinders_job::Result;
use flinders_value::Timeline;
use glam::DAffine3;

use crate::{Bounds, Clip, Mesh, Shape, Shapes, Standing};

/// A shape with faces, where it shows in one frame.
#[derive(Clone, Debug)]
pub struct Instance {
    pub shape: Shape,
    /// From the coordinates of the shape's set to the world's.
    pub matrix: DAffine3,
    /// The same in every frame.
    pub id: u64,
    /// It is, or is part of, what remains of a source.
    pub is_attached: bool,
    /// For a fragment: the sensor value that decides when it breaks off, and the time at which it does.
    pub sensor: Option<f64>,
    pub birth: Option<f64>,
}

impl Instance {
    pub fn new(shape: Shape, matrix: DAffine3, id: u64, is_attached: bool) -> Self {
        Self { shape, matrix, id, is_attached, sensor: None, birth: None }
    }
}

/// Is called with each frame's number and instances.
pub type Viewer<'a> = &'a mut dyn FnMut(u32, &[Instance]) -> Result<()>;

pub trait Footage: Send + Sync {
    /// Nothing, if it does not move.
    fn timeline(&self) -> Option<Timeline>;

    /// Shows each frame in turn; or once, as frame 0, if it does not move.
    fn roll(&self, view: Viewer) -> Result<()>;

    /// The box of the model before anything happens to it, if that is known apart from the frames.
    fn home(&self) -> Result<Option<Bounds>> {
        Ok(None)
    }
}

impl Footage for Mesh {
    fn timeline(&self) -> Option<Timeline> {
        None
    }

    fn roll(&self, view: Viewer) -> Result<()> {
        let whole = Instance::new(Shapes::centred(self.clone()), DAffine3::IDENTITY, 0, true);
        view(0, &[whole][..usize::from(self.face_count() > 0)])
    }
}

/// A clip as footage.
pub struct Filmed<'a> {
    pub clip: &'a dyn Clip,
    /// Show a source as its fragments even while it is whole.
    pub cracked: bool,
}

impl Footage for Filmed<'_> {
    fn timeline(&self) -> Option<Timeline> {
        Some(self.clip.timeline())
    }

    fn roll(&self, view: Viewer) -> Result<()> {
        let births: HashMap<u64, f64> =
            self.clip.story()?.births.iter().map(|birth| (birth.id, birth.time)).collect();
        self.clip.play(&mut |frame| {
            let shown = frame.actors().iter().filter(|actor| match actor.standing {
                _ if actor.shape.faces().is_empty() || actor.pose.scale <= 0.0 => false,
                Standing::Whole => !self.cracked,
                Standing::InWhole => self.cracked,
                _ => actor.shown,
            });
            let instances = shown.map(|actor| {
                let is_attached = actor.standing != Standing::Free;
                let plain = Instance::new(
                    actor.shape.clone(),
                    actor.shape.matrix(&actor.pose),
                    actor.id,
                    is_attached,
                );
                Instance { sensor: actor.sensor, birth: births.get(&actor.id).copied(), ..plain }
            });
            view(frame.number(), &instances.collect::<Vec<_>>())
        })
    }

    fn home(&self) -> Result<Option<Bounds>> {
        Ok(self.clip.story()?.home)
    }
}
