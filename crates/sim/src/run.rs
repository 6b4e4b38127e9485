//! One run of a simulation: its state, a tick, and the frame that it shows.

use flinders_job::{Result, bail};
use flinders_mesh::{Actor, Assembly, Frame, NONE, Standing};
use rayon::prelude::*;

use crate::coast::{Backlog, Need};
use crate::particles::{Id, Particles, Tick};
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
    backlog: Backlog,
    next_death: Tick,
}

impl Run {
    pub fn new(simulation: &Simulation) -> Self {
        let rules: Vec<_> = simulation.entries.iter().map(|entry| entry.rule.clone()).collect();
        Self {
            streams: Streams(vec![Vec::new(); rules.len()]),
            rules,
            world: World::default(),
            next_tick: Tick(0),
            backlog: Backlog::default(),
            next_death: Tick(0),
        }
    }

    /// Brings the particles up to `tick`, which has been made or is being made.
    pub fn settle(&mut self, simulation: &Simulation, tick: Tick) -> Result<()> {
        if !self.backlog.settle(&mut self.world.particles) {
            bail!(
                "at {:.3} s a particle has flown out of range: a speed, a spin or a force is far too large",
                simulation.time_of(tick)
            );
        }
        Ok(())
    }

    pub fn tick(&mut self, simulation: &Simulation) -> Result<()> {
        let Simulation { entries, turns, rate, context, .. } = simulation;
        context.check()?;
        let (tick, seconds, born_before) = (self.next_tick, 1.0 / rate, self.world.births.len());

        let need = |(place, rule): (usize, &Rule)| {
            let need = rule.0.need(&self.world, &Step::new(simulation, tick, place, &self.streams));
            (!matches!(need, Need::Present)).then_some(need)
        };
        let coasting: Option<Vec<Need>> = self.rules.iter().enumerate().map(need).collect();
        self.backlog.advance(seconds);
        if coasting.is_none() || self.backlog.0.len() > Backlog::LONGEST {
            self.settle(simulation, tick)?;
        }
        let world = &mut self.world;
        world.coasted = coasting.is_some();
        world.ghosts.values_mut().for_each(|ghost| ghost.advance(seconds));
        world.hits.iter_mut().for_each(Vec::clear);
        world.barriers.clear();
        for &(phase, place) in turns {
            if let Some(Need::Later(change)) = coasting.as_ref().map(|needs| &needs[place]) {
                self.backlog.0.push(change.clone());
                continue;
            }
            let (rule, mut step) =
                (&mut self.rules[place].0, Step::new(simulation, tick, place, &self.streams));
            let done = match phase == rule.phase() {
                true if world.coasted => rule.tick(world, &step).map(Some),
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
        if !world.coasted || tick >= self.next_death {
            self.next_death = world.particles.bury(tick);
        }
        world.remains.retain(|(source, _), _| world.particles.row(*source).is_some());
        self.next_tick.0 += 1;
        Ok(())
    }

    /// Shows a frame that lies `between` the last two ticks, or else on the last. The run must be settled.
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
        let Particles { roles, motion, .. } = &self.world.particles;
        actors.par_iter_mut().enumerate().with_min_len(1024).for_each(|(place, actor)| {
            let (row, is_object) = roles.get(place).copied().unwrap_or((NONE, false));
            actor.shown = row != NONE;
            actor.standing = if actor.shown && is_object { Standing::Object } else { Standing::Free };
            if let Some(motion) = motion.get(row as usize) {
                let share = between.filter(|_| motion.previous != motion.pose);
                actor.pose = share.map_or(motion.pose, |share| motion.previous.towards(&motion.pose, share));
            }
        });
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
