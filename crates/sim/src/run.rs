//! One run of a simulation: its state, a tick, and the frame that it shows.

use flinders_mesh::{Actor, Assembly, Frame, Standing};
use flinders_value::{Result, bail};

use crate::particles::{Id, Tick};
use crate::play::Simulation;
use crate::rule::{Rule, Stage, Step, View};
use crate::stream::Streams;
use crate::world::World;

/// All that changes. A clone is a checkpoint.
#[derive(Clone)]
pub(crate) struct Run {
    rules: Vec<Rule>,
    streams: Streams,
    pub world: World,
    pub next_tick: Tick,
}

impl Run {
    pub fn new(simulation: &Simulation) -> Self {
        let rules: Vec<_> = simulation.entries.iter().map(|entry| entry.rule.clone()).collect();
        Self {
            streams: Streams(vec![Vec::new(); rules.len()]),
            rules,
            world: World::default(),
            next_tick: Tick(0),
        }
    }

    pub fn tick(&mut self, simulation: &Simulation) -> Result<()> {
        let Simulation { entries, turns, timeline, rate, start, surroundings, .. } = simulation;
        surroundings.progress.check()?;
        let (tick, seconds, world) = (self.next_tick, 1.0 / rate, &mut self.world);
        let (time, born_before) = (start + tick.0 as f64 / rate, world.births.len());
        if !world.particles.advance(seconds) {
            bail!(
                "at {time:.3} s a particle has flown out of range: a speed, a spin or a force is far too large"
            );
        }
        world.ghosts.values_mut().for_each(|ghost| ghost.advance(seconds));
        world.hits.iter_mut().for_each(Vec::clear);
        world.barriers.clear();
        for &(phase, place) in turns {
            let (rule, streams, fps) = (&mut self.rules[place].0, &self.streams, timeline.fps);
            let (rows, idle) = Default::default();
            let mut step = Step {
                tick,
                time,
                seconds,
                fps,
                entries,
                place,
                rows,
                idle,
                on: true,
                streams,
                surroundings,
            };
            let done = match phase == rule.phase() {
                true => step.select(world).and_then(|()| rule.tick(world, &step)).map(Some),
                false => rule.steer(world, &step).map(|()| None),
            };
            let id = &entries[place].id;
            if let Some(batches) =
                done.map_err(|error| error.about(format_args!("rule `{id}`")).of_member(id, ""))?
            {
                self.streams.0[place] = batches;
            }
        }
        settle_births(world, born_before, tick, seconds);
        world.particles.bury(tick);
        world.remains.retain(|(source, _), _| world.particles.row(*source).is_some());
        self.next_tick.0 += 1;
        Ok(())
    }

    /// Shows a frame that lies `between` the last two ticks, or else on the last.
    pub fn show(
        &mut self,
        number: u32,
        between: Option<f64>,
        visit: &mut dyn FnMut(&dyn Frame) -> Result<()>,
    ) -> Result<()> {
        let mut cast = std::mem::take(&mut self.world.cast);
        self.stage(&mut cast, between, View::Rigid)?;
        self.world.cast = cast;
        visit(&Moment { run: self, number, between })
    }

    fn stage(&self, actors: &mut [Actor], between: Option<f64>, view: View) -> Result<()> {
        actors.iter_mut().for_each(|actor| (actor.shown, actor.standing) = (false, Standing::Free));
        for (facts, motion) in self.world.particles.facts.iter().zip(&self.world.particles.motion) {
            let (actor, share) =
                (&mut actors[facts.actor], between.filter(|_| motion.previous != motion.pose));
            actor.pose = share.map_or(motion.pose, |share| motion.previous.towards(&motion.pose, share));
            (actor.shown, actor.standing) =
                (true, if facts.is_object { Standing::Object } else { Standing::Free });
        }
        let world = &self.world;
        self.rules
            .iter()
            .enumerate()
            .try_for_each(|(place, rule)| rule.0.stage(actors, &Stage { world, place, view }))
    }
}

/// Brings this tick's records up to date with what later rules have done to the newborn.
fn settle_births(world: &mut World, first: usize, tick: Tick, seconds: f64) {
    let particles = &world.particles;
    for birth in &mut world.births[first..] {
        let Some(row) = particles.row(Id(birth.id as u32)) else { continue };
        let (motion, death) = (&particles.motion[row], particles.death[row]);
        birth.group = particles.group_names[particles.group[row].0 as usize].clone();
        (birth.mass, birth.centre, birth.velocity) =
            (particles.facts[row].mass, motion.pose.position, motion.velocity);
        if death != tick.after(birth.life, seconds) {
            birth.life = (death != Tick::NEVER).then(|| (death.0 - tick.0) as f64 * seconds);
        }
    }
}

struct Moment<'a> {
    run: &'a Run,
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
