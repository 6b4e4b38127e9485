//! A shot that finds its length while it is first played. Its frames are those of a take, but none is waited for.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use flinders_job::Result;
use flinders_mesh::{Clip, Frame, Summary};
use flinders_value::Timeline;

use crate::settling::{Settling, note_unsettled};
use crate::simulation::Simulation;

pub(crate) struct LiveShot {
    simulation: Simulation,
    /// The latest frame that has been played.
    reached: AtomicU32,
    summary: OnceLock<Arc<Summary>>,
}

impl LiveShot {
    pub fn new(simulation: Simulation) -> Self {
        Self { simulation, reached: AtomicU32::new(0), summary: OnceLock::new() }
    }

    fn run(&self, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<Arc<Summary>> {
        let setup = &self.simulation.setup;
        let mut settling = Settling::default();
        let mut has_settled = false;
        let mut summary = self.simulation.run_while(|run, time| {
            self.reached.fetch_max(time.frame, Ordering::Relaxed);
            run.show(setup, time, visit)?;
            has_settled = settling.is_over(&run.world, time.seconds, setup.timeline.seconds(time.frame));
            Ok(if has_settled { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        if !has_settled {
            note_unsettled(&mut summary, setup.timeline.last);
        }
        Ok(self.summary.get_or_init(|| Arc::new(summary)).clone())
    }
}

impl Clip for LiveShot {
    /// Until the shot has ended, its last frame is a guess that stays ahead of the play.
    fn timeline(&self) -> Timeline {
        const USUAL_SECONDS: f64 = 4.0;
        let longest = self.simulation.setup.timeline;
        let reached = self.reached.load(Ordering::Relaxed);
        let guess = (reached + 1).max((USUAL_SECONDS * longest.fps) as u32).min(longest.last);
        Timeline { last: if self.summary.get().is_some() { reached } else { guess }, ..longest }
    }

    fn play(&self, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        self.run(visit).map(drop)
    }

    fn scrub(&self, frame: u32, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        self.simulation.scrub(frame, visit)
    }

    fn summary(&self) -> Result<Arc<Summary>> {
        match self.summary.get() {
            Some(summary) => Ok(summary.clone()),
            None => self.run(&mut |_| Ok(())),
        }
    }
}
