//! One run of a simulation: its state, a tick, and the frame that it shows.

use flinders_job::{Result, bail};
use flinders_mesh::{Actor, Assembly, Attachment, BondLine, Frame, Pose, Shapes};
use rayon::prelude::*;

use crate::deferred::{DeferredUpdates, Need};
use crate::ids::{ActorId, Id, Interval, RuleId, Tick};
use crate::island_frame::bond_lines;
use crate::rule::{Posing, Rule, View};
use crate::setup::{FrameTime, Setup, Turn};
use crate::step::Streams;
use crate::world::World;

/// All that changes. A clone is a checkpoint.
#[derive(Clone)]
pub(crate) struct Run {
    rules: Vec<Rule>,
    streams: Streams,
    pub world: World,
    /// The last tick that it has made, and the next.
    pub last: Option<Interval>,
    next: Interval,
    deferred: DeferredUpdates,
    /// In free flight, no particle dies before this.
    next_death: Tick,
}

impl Run {
    pub fn new(setup: &Setup) -> Self {
        Self {
            rules: setup.rules.clone(),
            streams: Streams { by_rule: vec![Vec::new(); setup.rules.len()] },
            world: World::default(),
            last: None,
            next: Interval::FIRST,
            deferred: DeferredUpdates::default(),
            next_death: Tick(0),
        }
    }

    /// Whether its last tick is at or after `tick`.
    pub fn has_reached(&self, tick: Tick) -> bool {
        self.last.is_some_and(|last| last.end >= tick)
    }

    /// The earliest moment that it can still show.
    pub fn earliest(&self) -> Tick {
        self.last.map_or(Tick(0), Interval::start)
    }

    /// Brings the particles up to the last tick, which has been made or is being made.
    pub fn flush(&mut self, setup: &Setup) -> Result<()> {
        if !self.deferred.flush(&mut self.world.particles) {
            bail!(
                "at {:.3} s a particle has flown out of range: a speed, a spin or a force is far too large",
                setup.time_of(self.last.unwrap_or(self.next).end)
            );
        }
        Ok(())
    }

    /// Makes the next tick: moves the particles, runs the rules, and removes the dead.
    pub fn tick(&mut self, setup: &Setup) -> Result<()> {
        setup.context.check()?;
        self.last = Some(self.next);
        let tick = self.next.end;
        let seconds = setup.tick_length() * self.next.length();
        let earlier_births = self.world.births.len();

        let free_flight_needs = self.free_flight_needs(setup);
        self.deferred.push_flight(seconds);
        if free_flight_needs.is_none() || self.deferred.is_full() {
            self.flush(setup)?;
        }
        self.world.in_free_flight = free_flight_needs.is_some();
        self.world.begin_tick(seconds);

        for &turn in &setup.schedule {
            if let Some(needs) = &free_flight_needs
                && let Need::Deferred(update) = &needs[turn.rule.index()]
            {
                self.deferred.push(update.clone());
            } else {
                let id = &setup.controls[turn.rule.index()].id;
                self.take_turn(setup, turn)
                    .map_err(|error| error.about(format_args!("rule `{id}`")).of_member(id, ""))?;
            }
        }

        update_birth_records(&mut self.world, earlier_births, tick, setup.tick_length());
        if !self.world.in_free_flight || tick >= self.next_death {
            self.next_death = self.world.particles.remove_dead(tick);
        }
        self.world.breakables.remove_dead(&self.world.particles);
        let longest = self.world.longest_tick.take().unwrap_or(f64::INFINITY);
        self.next = self.next.next(longest / setup.tick_length());
        Ok(())
    }

    /// What each rule needs in the next tick, unless one needs the particles up to date.
    fn free_flight_needs(&self, setup: &Setup) -> Option<Vec<Need>> {
        let mut needs = Vec::with_capacity(self.rules.len());
        for (index, rule) in self.rules.iter().enumerate() {
            let step = setup.step(self.next, RuleId(index), &self.streams);
            match rule.behaviour.need(&self.world, &step) {
                Need::CurrentParticles => return None,
                need @ (Need::Nothing | Need::Deferred(_)) => needs.push(need),
            }
        }
        Some(needs)
    }

    fn take_turn(&mut self, setup: &Setup, turn: Turn) -> Result<()> {
        let behaviour = &mut self.rules[turn.rule.index()].behaviour;
        let mut step = setup.step(self.next, turn.rule, &self.streams);
        if turn.phase < behaviour.phase() {
            return behaviour.early_tick(&mut self.world, &step);
        }
        if !self.world.in_free_flight {
            step.select_rows(&self.world)?;
        }
        if turn.phase > behaviour.phase() {
            return behaviour.late_tick(turn.phase, &mut self.world, &step);
        }
        let batches = behaviour.tick(&mut self.world, &step)?;
        self.streams.by_rule[turn.rule.index()] = batches;
        Ok(())
    }

    /// Poses the actors for a frame, and calls `visit` with it. The run must be flushed up to the frame's tick.
    pub fn show(
        &mut self,
        setup: &Setup,
        time: FrameTime,
        visit: &mut dyn FnMut(&dyn Frame) -> Result<()>,
    ) -> Result<()> {
        // The rules read the world while they change its actors, so those are taken out meanwhile.
        let mut actors = std::mem::take(&mut self.world.actors);
        self.pose_actors(setup, &mut actors, time, View::Rigid)?;
        self.world.actors = actors;
        visit(&RunFrame { run: self, setup, time })
    }

    fn pose_actors(&self, setup: &Setup, actors: &mut [Actor], time: FrameTime, view: View) -> Result<()> {
        let particles = &self.world.particles;
        let blend = self.last.and_then(|last| time.blend(last));
        actors.par_iter_mut().enumerate().with_min_len(1024).for_each(|(index, actor)| {
            let particle = particles.shown_by(ActorId(index));
            let row = particle.row.get();
            actor.shown = row.is_some();
            actor.attachment =
                if actor.shown && particle.is_object { Attachment::Object } else { Attachment::Free };
            if let Some(row) = row {
                let motion = &particles.motion[row];
                actor.pose = match blend {
                    Some(blend) if motion.previous != motion.pose => {
                        motion.previous.towards(&motion.pose, blend)
                    }
                    _ => motion.pose,
                };
            }
        });
        let posing = Posing { world: &self.world, view, time: time.seconds, context: &setup.context };
        for rule in &self.rules {
            rule.behaviour.pose_actors(actors, &posing)?;
        }
        for (run, deformer) in &self.world.deforming_actors {
            let needing = actors[run.clone()].iter_mut().filter(|actor| actor.shown || view == View::Rigid);
            deformer.deform(needing, time.seconds, &setup.context)?;
        }
        Ok(())
    }
}

/// Brings the records from `first` on up to date with what later rules of their tick have done to the newborn.
fn update_birth_records(world: &mut World, first: usize, tick: Tick, seconds: f64) {
    let particles = &world.particles;
    for birth in &mut world.births[first..] {
        let Some(row) = particles.row(Id(birth.id as u32)) else { continue };
        birth.group = particles.group_names[particles.group[row].index()].clone();
        birth.mass = particles.info[row].mass;
        birth.centre = particles.motion[row].pose.position;
        birth.velocity = particles.motion[row].velocity;
        let death = particles.death[row];
        if death != tick.after(birth.life, seconds) {
            birth.life = (death != Tick::NEVER).then(|| death.since(tick) * seconds);
        }
    }
}

/// A run whose actors are posed for a frame.
struct RunFrame<'a> {
    run: &'a Run,
    setup: &'a Setup,
    time: FrameTime,
}

impl Frame for RunFrame<'_> {
    fn number(&self) -> u32 {
        self.time.frame
    }

    fn actors(&self) -> &[Actor] {
        &self.run.world.actors
    }

    fn still(&self) -> Result<Assembly> {
        let mut actors = self.run.world.actors.clone();
        self.run.pose_actors(self.setup, &mut actors, self.time, View::Still)?;
        gather_swarms(&mut actors);
        let mut assembly = Assembly::of(&actors);
        // A frame in which nothing shows is still in its file's space.
        assembly.mesh.space = actors.iter().find_map(|actor| actor.shape.set.mesh.space);
        Ok(assembly)
    }

    fn bonds(&self) -> Result<Vec<BondLine>> {
        let World { breakables, particles, .. } = &self.run.world;
        let blend = self.run.last.and_then(|last| self.time.blend(last));
        Ok(breakables.iter().flat_map(|(_, breakable)| bond_lines(breakable, particles, blend)).collect())
    }
}

/// Makes one actor of all the grit, and leaves out the dust, which is no surface.
fn gather_swarms(actors: &mut Vec<Actor>) {
    let grit: Vec<Actor> =
        actors.iter().filter(|actor| actor.kind == Actor::GRIT && actor.shown).cloned().collect();
    actors.retain(|actor| !actor.is_in_swarm());
    if !grit.is_empty() {
        let shape = Shapes::centred(Assembly::of(&grit).mesh);
        actors.push(Actor {
            pose: Pose::at(shape.pivot()),
            shown: true,
            ..Actor::hidden(Actor::GRIT, 0, shape)
        });
    }
}
