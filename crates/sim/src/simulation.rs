//! A simulation as a clip: plays it from the start, or scrubs it from checkpoints.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, OnceLock};

use flinders_job::{Context, Result, bail, locked};
use flinders_mesh::{Clip, Frame, Loading, Summary};
use flinders_value::Timeline;

use crate::checkpoints::Checkpoints;
use crate::run::Run;
use crate::setup::{Entry, FrameTime, Setup};
use crate::timing::Timing;
use crate::world::World;

/// Rules and a clock. Nothing runs until it is played.
pub(crate) struct Simulation {
    pub(crate) setup: Setup,
    summary: OnceLock<Arc<Summary>>,
    checkpoints: Mutex<Checkpoints>,
}

impl Simulation {
    pub(crate) fn new(
        entries: Vec<Entry>,
        timeline: Timeline,
        timing: &Timing,
        context: Context,
    ) -> Result<Self> {
        let setup = Setup::new(entries, timeline, timing, context)?;
        Ok(Self { setup, summary: OnceLock::new(), checkpoints: Mutex::default() })
    }

    /// Moves frame 0 to `lead` seconds of output before the staged hit, if there is one and it comes later than that.
    pub(crate) fn begin_just_before_hit(&mut self, lead: f64, time_scale: f64) -> Result<()> {
        let mut run = Run::new(&self.setup);
        run.tick(&self.setup)?;
        if let Some(hit) = run.world.staged_hit {
            self.setup.time_map.offset = (hit - lead * time_scale).max(0.0);
        }
        Ok(())
    }

    /// Makes the ticks up to a frame, and leaves the particles up to date.
    fn advance_to(&self, run: &mut Run, time: FrameTime, after_tick: impl Fn(&Run)) -> Result<()> {
        while !run.has_reached(time.tick) {
            run.tick(&self.setup)?;
            after_tick(run);
        }
        run.flush(&self.setup)
    }

    /// Runs it from the start, and calls `at_frame` at each frame until that ends it.
    pub(crate) fn run_while(
        &self,
        mut at_frame: impl FnMut(&mut Run, FrameTime) -> Result<ControlFlow<()>>,
    ) -> Result<Summary> {
        let Setup { timeline, time_map, context, .. } = &self.setup;
        let mut run = Run::new(&self.setup);
        let mut levels = Vec::new();
        for frame in timeline.frames() {
            let time = self.setup.frame_time(frame);
            self.advance_to(&mut run, time, |_| {})?;
            levels.push(run.world.level);
            if at_frame(&mut run, time)?.is_break() {
                break;
            }
            context.report("Simulating", levels.len(), timeline.frame_count());
        }
        let World {
            mut births,
            initial_bounds,
            path,
            floor,
            notes,
            level: final_level,
            loading,
            staged_hit,
            ..
        } = run.world;
        let levels = levels.iter().map(|level| level.share_of(final_level.area)).collect();
        for birth in &mut births {
            birth.life = birth.life.map(|life| time_map.output_span(birth.time, life));
            birth.time = time_map.output_time(birth.time);
        }
        let loading = loading.map(|own| Loading {
            first_break: own.first_break.map(|time| time_map.output_time(time)),
            ..own
        });
        Ok(Summary {
            births,
            levels,
            initial_bounds,
            path,
            floor,
            loading,
            is_staged: staged_hit.is_some(),
            notes,
        })
    }

    fn run_all(&self, mut at_frame: impl FnMut(&mut Run, FrameTime) -> Result<()>) -> Result<Arc<Summary>> {
        let summary = self.run_while(|run, time| at_frame(run, time).map(ControlFlow::Continue))?;
        Ok(self.summary.get_or_init(|| Arc::new(summary)).clone())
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
