//! A simulation as a clip: plays it from the start, or scrubs it from checkpoints.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use flinders_job::{Context, Result, bail, locked};
use flinders_mesh::{Clip, Frame, Story};
use flinders_value::Timeline;

use crate::particles::Tick;
use crate::rule::{Entry, Phase};
use crate::run::Run;
use crate::world::{Level, World};

/// Rules and a clock. Nothing runs until it is played.
pub struct Simulation {
    pub(crate) entries: Vec<Entry>,
    /// The phases and the places of the rules, in the order in which they run.
    pub(crate) turns: Vec<(Phase, usize)>,
    pub(crate) timeline: Timeline,
    /// Ticks a second.
    pub(crate) rate: f64,
    /// The time of the first tick, in seconds.
    pub(crate) start: f64,
    pub(crate) context: Context,
    story: OnceLock<Arc<Story>>,
    checkpoints: Mutex<Checkpoints>,
}

/// Runs that scrubbing has left, by their next tick.
#[derive(Default)]
struct Checkpoints {
    spaced: BTreeMap<Tick, Run>,
    latest: Option<Run>,
}

impl Checkpoints {
    /// Over the whole timeline there are no more than this, and fewer if they would hold more actors than that.
    const MOST: usize = 24;
    const MOST_ACTORS: usize = 1_000_000;

    /// The run that is nearest to having made `tick`, without having passed it.
    fn before(&mut self, tick: Tick) -> Option<Run> {
        let spaced = self.spaced.range(..=Tick(tick.0 + 1)).next_back().map(|entry| entry.1);
        let earliest = spaced.map_or(0, |run| run.next_tick.0);
        self.latest
            .take()
            .filter(|run| (earliest..=tick.0 + 1).contains(&run.next_tick.0))
            .or_else(|| spaced.cloned())
    }

    fn offer(&mut self, run: &Run, last: Tick) {
        let room = (Self::MOST_ACTORS / run.world.cast.len().max(1)).min(Self::MOST) as u64;
        let since = self.spaced.range(..=run.next_tick).next_back().map_or(0, |entry| entry.0.0);
        if room > 0 && run.next_tick.0 - since > last.0 / room {
            self.spaced.insert(run.next_tick, run.clone());
        }
    }
}

impl Simulation {
    pub fn new(
        entries: Vec<Entry>,
        timeline: Timeline,
        rate: f64,
        start: f64,
        context: Context,
    ) -> Result<Self> {
        /// The ticks that the limit on frames allows for each frame.
        const TICKS_PER_FRAME: f64 = 100.0;
        let length = timeline.seconds(timeline.last) - start;
        context.limits.check_frames(timeline.frame_count().max((length * timeline.fps) as usize))?;
        if length * rate > context.limits.frames as f64 * TICKS_PER_FRAME {
            bail!(
                "{length:.0} s at a `rate` of {rate} are too many ticks; lower the rate, or raise --max-frames"
            );
        }
        let phases = |(place, entry): (usize, &Entry)| {
            [Some(entry.rule.0.phase()), entry.rule.0.steering()]
                .into_iter()
                .flatten()
                .map(move |phase| (phase, place))
        };
        let mut turns: Vec<_> = entries.iter().enumerate().flat_map(phases).collect();
        turns.sort_by_key(|&(phase, place)| (phase, entries[place].turn));
        let (story, checkpoints) = Default::default();
        Ok(Self { entries, turns, timeline, rate, start, context, story, checkpoints })
    }

    pub(crate) fn time_of(&self, tick: Tick) -> f64 {
        self.start + tick.0 as f64 / self.rate
    }

    /// The first tick at or after a frame. If the frame lies before it, also how far it is from the tick before.
    fn tick_of(&self, frame: u32) -> (Tick, Option<f64>) {
        let exact = ((self.timeline.seconds(frame) - self.start) * self.rate).max(0.0);
        let tick = (exact - 1e-6).ceil().max(0.0);
        (Tick(tick as u64), (tick - exact > 1e-6).then_some(1.0 - (tick - exact)))
    }

    /// Makes the ticks up to `frame`, and settles the run. Returns how far that frame is between the last two.
    fn reach(&self, run: &mut Run, frame: u32, after_tick: impl Fn(&Run)) -> Result<Option<f64>> {
        let (tick, between) = self.tick_of(frame);
        while run.next_tick <= tick {
            run.tick(self)?;
            after_tick(run);
        }
        run.settle(self, tick).map(|()| between)
    }

    fn run(&self, mut visit: impl FnMut(&mut Run, u32, Option<f64>) -> Result<()>) -> Result<Arc<Story>> {
        let (mut run, mut levels) = (Run::new(self), Vec::new());
        for frame in self.timeline.frames() {
            let between = self.reach(&mut run, frame, |_| {})?;
            levels.push(run.world.level);
            visit(&mut run, frame, between)?;
            self.context.report("Simulating", levels.len(), self.timeline.frame_count());
        }
        let World { births, home, notes, level: Level { area, .. }, .. } = run.world;
        // A source counts from the start, as whole, however late it is cut.
        let share = |then: &Level| {
            Level { area, attached_area: then.attached_area + (area - then.area), ..*then }.share()
        };
        let levels = levels.iter().map(share).collect();
        Ok(self.story.get_or_init(|| Arc::new(Story { births, levels, home, notes })).clone())
    }
}

impl Clip for Simulation {
    fn timeline(&self) -> Timeline {
        self.timeline
    }

    fn play(&self, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        self.run(|run, number, between| run.show(number, between, visit)).map(drop)
    }

    fn scrub(&self, frame: u32, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        if !self.timeline.frames().contains(&frame) {
            bail!("frame {frame} is outside the frames {}..{}", self.timeline.first, self.timeline.last);
        }
        // The lock is not held while the rules run, since they wait on a pool that may scrub too.
        let checkpoints = || locked(&self.checkpoints);
        let [tick, last] = [frame, self.timeline.last].map(|frame| self.tick_of(frame).0);
        let mut run = checkpoints().before(tick).unwrap_or_else(|| Run::new(self));
        let between = self.reach(&mut run, frame, |run| checkpoints().offer(run, last))?;
        run.show(frame, between, visit)?;
        checkpoints().latest = Some(run);
        Ok(())
    }

    fn story(&self) -> Result<Arc<Story>> {
        self.story.get().cloned().map_or_else(|| self.run(|_, _, _| Ok(())), Ok)
    }
}
