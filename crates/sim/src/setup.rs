//! What never changes in a simulation: its rules as they start, the order in which they run, and its clock.

use flinders_job::{Context, Result, bail};
use flinders_value::Timeline;

use crate::controls::{Controls, Selector};
use crate::ids::{RuleId, Tick};
use crate::input::Input;
use crate::rule::{Phase, Rule};
use crate::step::{Step, Streams};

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
    /// The first tick at or after it.
    pub tick: Tick,
    /// If it lies before that tick: its share of the way from the tick before.
    pub blend: Option<f64>,
}

pub(crate) struct Setup {
    pub rules: Vec<Rule>,
    pub controls: Vec<Controls>,
    pub schedule: Vec<Turn>,
    pub timeline: Timeline,
    /// Ticks a second.
    rate: f64,
    /// The time of the first tick, in seconds.
    start: f64,
    pub context: Context,
}

impl Setup {
    pub fn new(
        entries: Vec<Entry>,
        timeline: Timeline,
        rate: f64,
        start: f64,
        context: Context,
    ) -> Result<Self> {
        let length = timeline.seconds(timeline.last) - start;
        context.limits.check_frames(timeline.frame_count().max((length * timeline.fps) as usize))?;
        if length * rate > context.limits.frames as f64 * TICKS_PER_FRAME {
            bail!(
                "{length:.0} s at a `rate` of {rate} are too many ticks; lower the rate, or raise --max-frames"
            );
        }

        let mut schedule = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let behaviour = &entry.rule.behaviour;
            schedule.push(Turn { phase: behaviour.phase(), rule: RuleId(index) });
            if let Some(phase) = behaviour.early_phase() {
                schedule.push(Turn { phase, rule: RuleId(index) });
            }
        }
        schedule.sort_by_key(|turn| (turn.phase, entries[turn.rule.index()].turn));

        let mut rules = Vec::new();
        let mut controls = Vec::new();
        for Entry { id, rule, particle, on, time, wired, .. } in entries {
            rules.push(rule);
            controls.push(Controls { id, particle, on, time, wired });
        }
        Ok(Self { rules, controls, schedule, timeline, rate, start, context })
    }

    /// The length of a tick, in seconds.
    pub fn tick_length(&self) -> f64 {
        1.0 / self.rate
    }

    pub fn time_of(&self, tick: Tick) -> f64 {
        self.start + tick.0 as f64 / self.rate
    }

    pub fn frame_time(&self, frame: u32) -> FrameTime {
        let exact = ((self.timeline.seconds(frame) - self.start) * self.rate).max(0.0);
        let tick = (exact - ON_THE_TICK).ceil().max(0.0);
        let short_by = tick - exact;
        FrameTime {
            frame,
            tick: Tick(tick as u64),
            blend: (short_by > ON_THE_TICK).then_some(1.0 - short_by),
        }
    }

    /// The step of `rule` in `tick`, with no rows yet.
    pub fn step<'a>(&'a self, tick: Tick, rule: RuleId, streams: &'a Streams) -> Step<'a> {
        Step {
            tick,
            time: self.time_of(tick),
            seconds: self.tick_length(),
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
