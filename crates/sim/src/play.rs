//! Runs the rules tick by tick, and shows the result frame by frame.

use std::sync::{Arc, OnceLock};

use flinders_mesh::{Actor, Assembly, Clip, Frame, Standing, Story};
use flinders_value::{Cache, Limits, Progress, Result, Timeline, bail};

use crate::particles::Tick;
use crate::rule::{Behaviour, Entry, Step, View};
use crate::stream::Streams;
use crate::world::World;

/// What a job shares among its parts.
#[derive(Clone)]
pub struct Surroundings {
    pub limits: Limits,
    pub cache: Arc<Cache>,
    pub progress: Arc<dyn Progress>,
}

/// Rules and a clock. Nothing runs until it is played.
pub struct Simulation {
    entries: Vec<Entry>,
    timeline: Timeline,
    /// Ticks a second.
    rate: f64,
    /// The time of the first tick, in seconds.
    start: f64,
    surroundings: Surroundings,
    story: OnceLock<Arc<Story>>,
}

impl Simulation {
    pub fn new(
        entries: Vec<Entry>,
        timeline: Timeline,
        rate: f64,
        start: f64,
        surroundings: Surroundings,
    ) -> Result<Self> {
        /// The ticks that the limit on frames allows for each frame.
        const TICKS_PER_FRAME: f64 = 100.0;
        let length = timeline.seconds(timeline.last) - start;
        surroundings.limits.check_frames(timeline.frame_count().max((length * timeline.fps) as usize))?;
        if length * rate > surroundings.limits.frames as f64 * TICKS_PER_FRAME {
            bail!(
                "{length:.0} s at a `rate` of {rate} are too many ticks; lower the rate, or raise --max-frames"
            );
        }
        Ok(Self { entries, timeline, rate, start, surroundings, story: OnceLock::new() })
    }

    fn run(&self, mut visit: impl FnMut(&mut Run, u32, Option<f64>) -> Result<()>) -> Result<Arc<Story>> {
        let mut run = Run::new(self);
        let mut levels = Vec::new();
        for frame in self.timeline.frames() {
            // A frame between two ticks shows the way from one to the other.
            let exact = ((self.timeline.seconds(frame) - self.start) * self.rate).max(0.0);
            let tick = (exact - 1e-6).ceil().max(0.0);
            while run.next_tick <= Tick(tick as u64) {
                run.tick()?;
            }
            levels.push(run.world.level.share());
            visit(&mut run, frame, (tick - exact > 1e-6).then_some(1.0 - (tick - exact)))?;
            self.surroundings.progress.report("Simulating", levels.len(), self.timeline.frame_count());
        }
        let World { births, home, notes, .. } = run.world;
        Ok(self.story.get_or_init(|| Arc::new(Story { births, levels, home, notes })).clone())
    }
}

impl Clip for Simulation {
    fn timeline(&self) -> Timeline {
        self.timeline
    }

    fn play(&self, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        self.run(|run, number, between| {
            let mut cast = std::mem::take(&mut run.world.cast);
            run.stage(&mut cast, between, View::Rigid)?;
            run.world.cast = cast;
            visit(&Moment { run, number, between })
        })?;
        Ok(())
    }

    fn story(&self) -> Result<Arc<Story>> {
        self.story.get().cloned().map_or_else(|| self.run(|_, _, _| Ok(())), Ok)
    }
}

/// One play of a simulation.
struct Run<'a> {
    simulation: &'a Simulation,
    rules: Vec<Box<dyn Behaviour>>,
    /// The rules' places, in the order in which they run.
    order: Vec<usize>,
    streams: Streams,
    world: World,
    next_tick: Tick,
}

impl<'a> Run<'a> {
    fn new(simulation: &'a Simulation) -> Self {
        let rules: Vec<_> = simulation.entries.iter().map(|entry| entry.rule.0.boxed_clone()).collect();
        let mut order: Vec<usize> = (0..rules.len()).collect();
        order.sort_by_key(|&at| rules[at].phase());
        let streams = Streams(vec![Vec::new(); rules.len()]);
        Self { simulation, rules, order, streams, world: World::default(), next_tick: Tick(0) }
    }

    fn tick(&mut self) -> Result<()> {
        let Simulation { entries, timeline, rate, start, surroundings, .. } = self.simulation;
        let (tick, seconds) = (self.next_tick, 1.0 / rate);
        let time = start + tick.0 as f64 / rate;
        if !self.world.particles.advance(seconds) {
            bail!(
                "at {time:.3} s a particle has flown out of range: a speed, a spin or a force is far too large"
            );
        }
        for &at in &self.order {
            let (entry, streams, fps) = (&entries[at], &self.streams, timeline.fps);
            let mut step = Step {
                tick,
                time,
                seconds,
                fps,
                rule_id: &entry.id,
                rows: Vec::new(),
                on: true,
                streams,
                surroundings,
            };
            let batches =
                step.select(entry, &self.world).and_then(|()| self.rules[at].tick(&mut self.world, &step));
            self.streams.0[at] = batches.map_err(|error| error.about(format_args!("rule `{}`", entry.id)))?;
        }
        self.world.particles.bury(tick);
        self.next_tick.0 += 1;
        Ok(())
    }

    /// Shows the living particles, `between` their previous poses and their present ones.
    fn stage(&self, actors: &mut [Actor], between: Option<f64>, view: View) -> Result<()> {
        actors.iter_mut().for_each(|actor| (actor.shown, actor.standing) = (false, Standing::Free));
        for (facts, motion) in self.world.particles.facts.iter().zip(&self.world.particles.motion) {
            let share = between.filter(|_| motion.previous != motion.pose);
            actors[facts.actor].pose =
                share.map_or(motion.pose, |share| motion.previous.towards(&motion.pose, share));
            actors[facts.actor].shown = true;
        }
        self.rules.iter().try_for_each(|rule| rule.stage(actors, view, &self.simulation.surroundings))
    }
}

struct Moment<'a> {
    run: &'a Run<'a>,
    number: u32,
    between: Option<f64>,
}

impl Frame for Moment<'_> {
    fn number(&self) -> u32 {
        self.number
    }

    fn actors(&self) -> &[Actor] {
        &self.run.world.cast
    }

    fn still(&self) -> Result<Assembly> {
        let mut actors = self.run.world.cast.clone();
        self.run.stage(&mut actors, self.between, View::Still)?;
        let mut assembly = Assembly::of(&actors);
        // A frame in which nothing shows is still in its file's space.
        assembly.mesh.space = actors.iter().find_map(|actor| actor.shape.set.mesh.space);
        Ok(assembly)
    }
}
