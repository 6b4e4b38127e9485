//! A clip in which each frame follows from its time alone, such as an exploded view.

use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_value::Timeline;

use crate::clip::{Actor, Assembly, Clip, Frame};
use crate::mesh::Mesh;
use crate::outcome::Summary;

pub struct PosedClip<F> {
    pub timeline: Timeline,
    /// See [`Clip::pieces`].
    pub pieces: Option<Mesh>,
    /// The same actors in the same order, as they stand at a time in seconds.
    pub actors_at: F,
}

impl<F: Fn(f64) -> Vec<Actor> + Send + Sync> Clip for PosedClip<F> {
    fn timeline(&self) -> Timeline {
        self.timeline
    }

    fn pieces(&self) -> Option<&Mesh> {
        self.pieces.as_ref()
    }

    fn play(&self, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        self.timeline.frames().try_for_each(|frame| self.scrub(frame, visit))
    }

    fn scrub(&self, frame: u32, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        let Timeline { first, last, .. } = self.timeline;
        if !self.timeline.frames().contains(&frame) {
            bail!("frame {frame} is outside the frames {first}..{last}");
        }
        visit(&PosedFrame { number: frame, actors: (self.actors_at)(self.timeline.seconds(frame)) })
    }

    fn summary(&self) -> Result<Arc<Summary>> {
        Ok(Arc::default())
    }
}

/// A frame that is no more than its actors.
pub struct PosedFrame {
    pub number: u32,
    pub actors: Vec<Actor>,
}

impl Frame for PosedFrame {
    fn number(&self) -> u32 {
        self.number
    }

    fn actors(&self) -> &[Actor] {
        &self.actors
    }

    fn still(&self) -> Result<Assembly> {
        Ok(Assembly::of(&self.actors))
    }
}
