//! A simulation as a clip: plays it from the start, or scrubs it from checkpoints.

use std::sync::{Arc, Mutex, OnceLock};

use flinders_job::{Context, Result, bail, locked};
use flinders_mesh::{Clip, Frame, Summary};
use flinders_value::Timeline;

use crate::checkpoints::Checkpoints;
use crate::run::Run;
use crate::setup::{Entry, FrameTime, Setup};
use crate::world::World;

/// Rules and a clock. Nothing runs until it is played.
pub struct Simulation {
    setup: Setup,
    summary: OnceLock<Arc<Summary>>,
    checkpoints: Mutex<Checkpoints>,
}

impl Simulation {
    /// It makes `rate` ticks a second, the first at `start` seconds.
    pub fn new(
        entries: Vec<Entry>,
        timeline: Timeline,
        rate: f64,
        start: f64,
        context: Context,
    ) -> Result<Self> {
        let setup = Setup::new(entries, timeline, rate, start, context)?;
        Ok(Self { setup, summary: OnceLock::new(), checkpoints: Mutex::default() })
    }

    /// Makes the ticks up to a frame, and leaves the particles up to date.
    fn advance_to(&self, run: &mut Run, time: FrameTime, after_tick: impl Fn(&Run)) -> Result<()> {
        while run.next_tick <= time.tick {
            run.tick(&self.setup)?;
            after_tick(run);
        }
        run.flush(&self.setup, time.tick)
    }

    /// Runs it from the start, and calls `at_frame` at each frame.
    fn run_all(&self, mut at_frame: impl FnMut(&mut Run, FrameTime) -> Result<()>) -> Result<Arc<Summary>> {
        let Setup { timeline, context, .. } = &self.setup;
        let mut run = Run::new(&self.setup);
        let mut levels = Vec::new();
        for frame in timeline.frames() {
            let time = self.setup.frame_time(frame);
            self.advance_to(&mut run, time, |_| {})?;
            levels.push(run.world.level);
            at_frame(&mut run, time)?;
            context.report("Simulating", levels.len(), timeline.frame_count());
        }
        let World { births, initial_bounds, floor, notes, level: final_level, .. } = run.world;
        let levels = levels.iter().map(|level| level.share_of(final_level.area)).collect();
        Ok(self
            .summary
            .get_or_init(|| Arc::new(Summary { births, levels, initial_bounds, floor, notes }))
            .clone())
    }
}

impl Clip for Simulation {
    fn timeline(&self) -> Timeline {
        self.setup.timeline
    }

    fn play(&self, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        self.run_all(|run, time| run.show(&self.setup, time, visit))?;
        Ok(())
    }

    fn scrub(&self, frame: u32, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        let timeline = self.setup.timeline;
        if !timeline.frames().contains(&frame) {
            bail!("frame {frame} is outside the frames {}..{}", timeline.first, timeline.last);
        }
        let time = self.setup.frame_time(frame);
        let last_tick = self.setup.frame_time(timeline.last).tick;
        // The lock is not held while the rules run, since they wait on a pool that may scrub too.
        let checkpoint = locked(&self.checkpoints).take_before(time.tick);
        let mut run = checkpoint.unwrap_or_else(|| Run::new(&self.setup));
        self.advance_to(&mut run, time, |run| locked(&self.checkpoints).offer(run, last_tick))?;
        run.show(&self.setup, time, visit)?;
        locked(&self.checkpoints).latest = Some(run);
        Ok(())
    }

    fn summary(&self) -> Result<Arc<Summary>> {
        match self.summary.get() {
            Some(summary) => Ok(summary.clone()),
            None => self.run_all(|_, _| Ok(())),
        }
    }
}
