//! How the time of the output maps to that of the simulation.

use flinders_value::Timeline;

use crate::input::{Feed, Input};

/// The Simulation's own settings.
#[derive(Clone)]
pub struct Timing {
    /// Whole ticks a second.
    pub rate: f64,
    /// The time of the first tick, in simulated seconds.
    pub start: f64,
    /// Simulated seconds for each second of output: a constant, or a curve over the output's time.
    pub time_scale: Input,
    /// Unless frames are given, the shot finds its own length.
    pub runs_until_rest: bool,
    pub is_reversed: bool,
}

impl Timing {
    /// At full speed, from time 0.
    pub fn plain(rate: f64) -> Self {
        let time_scale = Input::constant("time_scale", 1.0);
        Self { rate, start: 0.0, time_scale, runs_until_rest: false, is_reversed: false }
    }

    /// The time scale, unless it varies.
    pub(crate) fn steady_scale(&self) -> Option<f64> {
        if let Feed::Constant(scale) = self.time_scale.feed { Some(scale.lanes.x) } else { None }
    }
}

/// The simulated time of each frame.
#[derive(Clone)]
pub(crate) struct TimeMap {
    fps: f64,
    /// The simulated time at frame 0.
    pub offset: f64,
    pace: Pace,
}

#[derive(Clone)]
enum Pace {
    Steady(f64),
    /// The simulated seconds from frame 0 to each frame. There are at least two.
    Ramped(Vec<f64>),
}

impl TimeMap {
    pub fn new(timing: &Timing, timeline: &Timeline) -> Self {
        /// The curve is integrated by the midpoint rule, in this many steps a frame.
        const STEPS: u32 = 16;
        let pace = if let Feed::Curve(curve) = &timing.time_scale.feed {
            let mut elapsed = vec![0.0];
            for frame in 0..timeline.last.max(1) {
                let scale_at = |step: u32| {
                    let moment = f64::from(frame) + (f64::from(step) + 0.5) / f64::from(STEPS);
                    let (before, after, fraction) = curve.around(timeline.seconds(moment));
                    before.lerp(*after, fraction).lanes.x
                };
                let mean_scale = (0..STEPS).map(scale_at).sum::<f64>() / f64::from(STEPS);
                elapsed.push(elapsed[frame as usize] + mean_scale / timeline.fps);
            }
            Pace::Ramped(elapsed)
        } else {
            Pace::Steady(timing.steady_scale().unwrap_or(1.0))
        };
        Self { fps: timeline.fps, offset: 0.0, pace }
    }

    /// `frame` is on the timeline.
    pub fn simulated_time(&self, frame: u32) -> f64 {
        self.offset
            + match &self.pace {
                Pace::Steady(scale) => f64::from(frame) / self.fps * scale,
                Pace::Ramped(elapsed) => elapsed[frame as usize],
            }
    }

    /// The time of the output at which the simulation has reached `time`.
    pub fn output_time(&self, time: f64) -> f64 {
        let time = time - self.offset;
        match &self.pace {
            Pace::Steady(scale) => time / scale,
            Pace::Ramped(elapsed) => {
                let after = elapsed.partition_point(|&own| own < time).clamp(1, elapsed.len() - 1);
                let share = (time - elapsed[after - 1]) / (elapsed[after] - elapsed[after - 1]);
                ((after - 1) as f64 + share) / self.fps
            }
        }
    }

    /// How long in the output a `span` of simulated time lasts, from `time` on.
    pub fn output_span(&self, time: f64, span: f64) -> f64 {
        match self.pace {
            Pace::Steady(scale) => span / scale,
            Pace::Ramped(_) => self.output_time(time + span) - self.output_time(time),
        }
    }
}
