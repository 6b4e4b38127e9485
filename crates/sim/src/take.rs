//! A take: a simulation that has been played once and kept. That is how it finds its own length, and plays backwards.

use std::ops::ControlFlow;
use std::sync::Arc;

use flinders_job::text::grouped;
use flinders_job::{Context, Result, bail};
use flinders_mesh::rig::Deformation;
use flinders_mesh::{Actor, Assembly, Attachment, BondLine, Clip, Frame, Pose, Puff, Summary};
use flinders_value::Timeline;

use crate::live_shot::LiveShot;
use crate::settling::{Settling, note_unsettled};
use crate::setup::Entry;
use crate::simulation::Simulation;
use crate::timing::Timing;

/// A shot that does not settle ends after this many seconds.
const LONGEST_SHOT: f64 = 20.0;
/// In slow motion it lasts this long instead, and the hit comes after the lead.
const SLOW_SHOT: f64 = 4.0;
const SLOW_LEAD: f64 = 0.5;

/// The clip of some rules. Unless it runs until rest or plays backwards, nothing runs until it is played.
pub fn simulation_clip(
    entries: Vec<Entry>,
    mut timeline: Timeline,
    timing: &Timing,
    context: Context,
) -> Result<Arc<dyn Clip>> {
    let slow_scale = timing.steady_scale().filter(|&scale| scale < 1.0);
    let finds_length = timing.runs_until_rest && timeline.is_open_ended;
    if finds_length {
        let seconds = if slow_scale.is_some() { SLOW_SHOT } else { LONGEST_SHOT };
        let last = ((seconds * timeline.fps) as usize).min(context.limits.frames.saturating_sub(1));
        timeline = Timeline { last: last as u32, is_open_ended: false, ..timeline };
    }
    if timing.is_reversed && timeline.still {
        bail!("`reverse` needs a range of frames to play backwards, not one frame");
    }
    let mut simulation = Simulation::new(entries, timeline, timing, context)?;
    // One frame is a frame of that same shot.
    if let Some(scale) = slow_scale
        && (finds_length || (timing.runs_until_rest && timeline.still))
    {
        simulation.begin_just_before_hit(SLOW_LEAD, scale)?;
    }
    // A shot is kept even if its frames are given, since a picture of it plays it three times.
    if timeline.still || !(timing.runs_until_rest || timing.is_reversed) {
        return Ok(Arc::new(simulation));
    }
    let settles = finds_length && slow_scale.is_none();
    // A viewport keeps the frames itself, and shows each as it comes.
    if simulation.setup.context.draft && !timing.is_reversed {
        return Ok(if settles { Arc::new(LiveShot::new(simulation)) } else { Arc::new(simulation) });
    }
    let settling = settles.then(Settling::default);
    Ok(Arc::new(Take::record(simulation, settling, timing.is_reversed)?))
}

/// What changes about an actor from frame to frame.
#[derive(Clone)]
struct ActorState {
    pose: Pose,
    shown: bool,
    attachment: Attachment,
    sensor: Option<f64>,
    stress: Option<f32>,
    puff: Option<Puff>,
    deformation: Option<Arc<Deformation>>,
}

impl ActorState {
    fn of(actor: &Actor) -> Self {
        let Actor { pose, shown, attachment, sensor, stress, puff, .. } = *actor;
        Self { pose, shown, attachment, sensor, stress, puff, deformation: actor.deformation.clone() }
    }

    fn given_to(&self, actor: &Actor) -> Actor {
        let Self { pose, shown, attachment, sensor, stress, puff, deformation } = self.clone();
        Actor { pose, shown, attachment, sensor, stress, puff, deformation, ..actor.clone() }
    }
}

struct Take {
    simulation: Simulation,
    timeline: Timeline,
    is_reversed: bool,
    /// Each as it stands in the first frame that lists it, but hidden.
    actors: Vec<Actor>,
    /// In the order in which they were simulated. Each has the actors that there were by then.
    frames: Vec<Vec<ActorState>>,
    summary: Arc<Summary>,
}

impl Take {
    /// With `settling`, it ends once all has come to rest.
    fn record(simulation: Simulation, mut settling: Option<Settling>, is_reversed: bool) -> Result<Self> {
        let setup = &simulation.setup;
        let mut actors: Vec<Actor> = Vec::new();
        let mut frames: Vec<Vec<ActorState>> = Vec::new();
        let mut pose_count = 0;
        let mut has_settled = false;
        let mut summary = simulation.run_while(|run, time| {
            run.show(setup, time, &mut |_| Ok(()))?;
            let posed = &run.world.actors;
            pose_count += posed.len();
            if pose_count / 2 > setup.context.limits.particles {
                bail!(
                    "{} objects are too many to keep for so many frames; give fewer --frames, or raise --max-particles",
                    grouped(posed.len())
                );
            }
            let hidden = |actor: &Actor| Actor { shown: false, attachment: Attachment::Free, puff: None, ..actor.clone() };
            actors.extend(posed[actors.len()..].iter().map(hidden));
            frames.push(posed.iter().map(ActorState::of).collect());
            let output_time = setup.timeline.seconds(time.frame);
            has_settled = settling.as_mut().is_some_and(|own| own.is_over(&run.world, time.seconds, output_time));
            Ok(if has_settled { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;

        let timeline = Timeline { last: setup.timeline.first + frames.len() as u32 - 1, ..setup.timeline };
        if settling.is_some() && !has_settled {
            note_unsettled(&mut summary, timeline.last);
        }
        if is_reversed {
            reverse(&mut summary, &timeline);
        }
        Ok(Self { simulation, timeline, is_reversed, actors, frames, summary: Arc::new(summary) })
    }
}

/// Mirrors the times of `summary`. A birth is then the moment at which a fragment takes its place.
fn reverse(summary: &mut Summary, timeline: &Timeline) {
    let mirrored = |time: f64| timeline.seconds(timeline.first) + timeline.seconds(timeline.last) - time;
    summary.levels.reverse();
    for birth in &mut summary.births {
        birth.time = mirrored(birth.time);
    }
    if let Some(loading) = &mut summary.loading {
        loading.first_break = loading.first_break.map(mirrored);
    }
}

impl Clip for Take {
    fn timeline(&self) -> Timeline {
        self.timeline
    }

    fn play(&self, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        self.timeline.frames().try_for_each(|frame| self.scrub(frame, visit))
    }

    fn scrub(&self, frame: u32, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        let Timeline { first, last, .. } = self.timeline;
        if !self.timeline.frames().contains(&frame) {
            bail!("frame {frame} is outside the frames {first}..{last}");
        }
        self.simulation.setup.context.check()?;
        let simulated = if self.is_reversed { last - (frame - first) } else { frame };
        let states = &self.frames[(simulated - first) as usize];
        let mut actors: Vec<Actor> =
            states.iter().zip(&self.actors).map(|(state, actor)| state.given_to(actor)).collect();
        actors.extend_from_slice(&self.actors[states.len()..]);
        visit(&TakeFrame { simulation: &self.simulation, number: frame, simulated, actors })
    }

    fn summary(&self) -> Result<Arc<Summary>> {
        Ok(self.summary.clone())
    }
}

struct TakeFrame<'a> {
    simulation: &'a Simulation,
    number: u32,
    /// The frame of the simulation that it shows.
    simulated: u32,
    actors: Vec<Actor>,
}

impl TakeFrame<'_> {
    /// Simulates the frame again, for what a take does not keep.
    fn ask<T: Default>(&self, question: impl Fn(&dyn Frame) -> Result<T>) -> Result<T> {
        let mut answer = T::default();
        self.simulation.scrub(self.simulated, &mut |frame| {
            answer = question(frame)?;
            Ok(())
        })?;
        Ok(answer)
    }
}

impl Frame for TakeFrame<'_> {
    fn number(&self) -> u32 {
        self.number
    }

    fn actors(&self) -> &[Actor] {
        &self.actors
    }

    fn still(&self) -> Result<Assembly> {
        self.ask(|frame| frame.still())
    }

    fn bonds(&self) -> Result<Vec<BondLine>> {
        self.ask(|frame| frame.bonds())
    }
}
