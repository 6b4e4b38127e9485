//! What never changes in a simulation: its rules as they start, the order in which they run, and its clock.

use flinders_job::{Context, Result, bail};
use flinders_value::Timeline;

use crate::controls::{Controls, Selector};
use crate::ids::{Interval, RuleId, Tick};
use crate::input::Input;
use crate::rule::{Phase, Rule};
use crate::step::{Step, Streams};
use crate::timing::{TimeMap, Timing};
use crate::wire::Stream;

/// The ticks that the limit on frames allows for each frame.
const TICKS_PER_FRAME: f64 = 100.0;

/// A frame that is within this share of a tick from one lies on it.
const ON_THE_TICK: f64 = 1e-6;

/// A rule as a graph hands it to a simulation.
pub struct Entry {
    /// Its ID in the graph.
    pub id: String,
    pub rule: Rule,
    /// Its turn within its phase.
    pub turn: usize,
    pub particle: Option<Selector>,
    /// While false, the rule is suspended: for one particle, if it varies with them.
    pub on: Option<Input>,
    /// Replaces the clock for the rule's values.
    pub time: Option<Input>,
    /// The indices of the outputs that are wired to anything.
    pub wired: Vec<usize>,
}

/// One call of a rule in each tick.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub phase: Phase,
    pub rule: RuleId,
}

/// Where a frame lies among the ticks.
#[derive(Clone, Copy)]
pub(crate) struct FrameTime {
    pub frame: u32,
    /// The first moment at or after it. It shows the first tick from then on.
    pub tick: Tick,
    /// In whole ticks from the start.
    exact: f64,
    /// In simulated seconds.
    pub seconds: f64,
}

impl FrameTime {
    /// If it lies before the end of `interval`: its share of the way through that.
    pub fn blend(&self, interval: Interval) -> Option<f64> {
        let short_by = interval.end.since(Tick(0)) - self.exact;
        (short_by > ON_THE_TICK).then_some(1.0 - short_by / interval.length())
    }
}

pub(crate) struct Setup {
    pub rules: Vec<Rule>,
    pub controls: Vec<Controls>,
    pub schedule: Vec<Turn>,
    pub timeline: Timeline,
    pub time_map: TimeMap,
    /// Whole ticks a second.
    rate: f64,
    /// The time of the first tick, in seconds.
    start: f64,
    pub context: Context,
}

impl Setup {
    pub fn new(
        mut entries: Vec<Entry>,
        timeline: Timeline,
        timing: &Timing,
        context: Context,
    ) -> Result<Self> {
        let Timing { rate, start, .. } = *timing;
        let frames_from_start = (timeline.seconds(timeline.last) - start) * timeline.fps;
        context.limits.check_frames(timeline.frame_count().max(frames_from_start as usize))?;
        if timing.steady_scale().is_none() {
            context.limits.check_frames(timeline.last as usize)?;
        }
        let time_map = TimeMap::new(timing, &timeline);
        let length = time_map.simulated_time(timeline.last) - start;
        if length * rate > context.limits.frames as f64 * TICKS_PER_FRAME {
            bail!(
                "{length:.0} s at a `rate` of {rate} are too many ticks; lower the rate, or raise --max-frames"
            );
        }

        add_companions(&mut entries);
        let mut schedule = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let behaviour = &entry.rule.behaviour;
            schedule.push(Turn { phase: behaviour.phase(), rule: RuleId(index) });
            for &phase in behaviour.early_phase().iter().chain(behaviour.late_phases()) {
                schedule.push(Turn { phase, rule: RuleId(index) });
            }
        }
        schedule.sort_by_key(|turn| (turn.phase, entries[turn.rule.index()].turn));

        let mut rules = Vec::new();
        let mut controls = Vec::new();
        for Entry { id, rule, particle, on, time, wired, .. } in entries {
            let particle = particle.or(rule.behaviour.takes_all_by_default().then_some(Selector::Free));
            rules.push(rule);
            controls.push(Controls { id, particle, on, time, wired });
        }
        Ok(Self { rules, controls, schedule, timeline, time_map, rate, start, context })
    }

    /// The length of a whole tick, in seconds.
    pub fn tick_length(&self) -> f64 {
        1.0 / self.rate
    }

    pub fn time_of(&self, tick: Tick) -> f64 {
        self.start + tick.since(Tick(0)) / self.rate
    }

    pub fn frame_time(&self, frame: u32) -> FrameTime {
        let seconds = self.time_map.simulated_time(frame);
        let exact = ((seconds - self.start) * self.rate).max(0.0);
        let tick = Tick(((exact - ON_THE_TICK) * Tick::PARTS as f64).ceil().max(0.0) as u64);
        FrameTime { frame, tick, exact, seconds }
    }

    /// The step of `rule` at the end of `interval`, with no rows yet.
    pub fn step<'a>(&'a self, interval: Interval, rule: RuleId, streams: &'a Streams) -> Step<'a> {
        Step {
            tick: interval.end,
            time: self.time_of(interval.end),
            last_tick: Tick(interval.end.0.saturating_sub(interval.parts)),
            seconds: self.tick_length() * interval.length(),
            whole_seconds: self.tick_length(),
            fps: self.timeline.fps,
            rule,
            all_controls: &self.controls,
            rows: Vec::new(),
            idle: Vec::new(),
            on: true,
            streams,
            context: &self.context,
        }
    }
}

/// Appends the rules that others bring along. Each runs on the particles of its owner's first output.
fn add_companions(entries: &mut Vec<Entry>) {
    for owner in 0..entries.len() {
        for rule in std::mem::take(&mut entries[owner].rule.companions) {
            entries.push(Entry {
                id: entries[owner].id.clone(),
                rule,
                turn: entries[owner].turn,
                particle: Some(Selector::Stream(Stream { rule: owner, output: 0 })),
                on: None,
                time: None,
                wired: Vec::new(),
            });
        }
    }
}
