//! Actions: rules that change the particles that they run on. They have no state and no outputs.

use flinders_job::Result;
use flinders_mesh::math::rotation;
use flinders_value::Gradient;
use glam::DVec3;

use crate::ids::Tick;
use crate::input::Input;
use crate::particles::Particles;
use crate::rule::{Behaviour, Phase, Rule};
use crate::step::{Batch, Scope, Step};
use crate::wire::Given;
use crate::world::World;

/// Sets those of a particle's values that are given, and leaves the others.
#[derive(Clone)]
pub struct SetData {
    pub position: Option<Input>,
    pub rotation: Option<Input>,
    pub velocity: Option<Input>,
    pub spin: Option<Input>,
    pub scale: Option<Input>,
    pub mass: Option<Input>,
    /// It is counted from the particle's birth.
    pub life_span: Option<Input>,
}

/// The inputs of [`SetData`], evaluated for one particle.
struct NewData {
    position: Option<DVec3>,
    angles: Option<DVec3>,
    velocity: Option<DVec3>,
    spin: Option<DVec3>,
    scale: Option<f64>,
    mass: Option<f64>,
    life_span: Option<f64>,
}

impl SetData {
    fn read(&self, scope: &Scope) -> Result<NewData> {
        Ok(NewData {
            position: scope.optional(&self.position, Scope::vector)?,
            angles: scope.optional(&self.rotation, Scope::vector)?,
            velocity: scope.optional(&self.velocity, Scope::vector)?,
            spin: scope.optional(&self.spin, Scope::spin)?,
            scale: scope.optional(&self.scale, Scope::number)?,
            mass: scope.optional(&self.mass, Scope::number)?,
            life_span: scope.optional(&self.life_span, Scope::number)?,
        })
    }
}

impl NewData {
    fn apply(&self, particles: &mut Particles, row: usize, step: &Step) {
        let info = &mut particles.info[row];
        let motion = &mut particles.motion[row];
        let old_pose = motion.pose;
        if let Some(position) = self.position {
            motion.pose.position = position;
        }
        if let Some(angles) = self.angles {
            info.turn(&mut motion.pose, rotation(angles), step.tick);
        }
        if let Some(scale) = self.scale {
            info.scale = scale;
            motion.pose.scale = scale;
        }
        if motion.pose != old_pose {
            motion.held = false;
            // A particle that is placed at birth has not travelled there, so nothing on the way may stop it.
            if info.birth == step.tick {
                motion.previous = motion.pose;
            }
        }
        if let Some(velocity) = self.velocity {
            motion.velocity = velocity;
        }
        if let Some(spin) = self.spin {
            motion.spin = spin;
        }
        if let Some(mass) = self.mass {
            info.mass = mass;
        }
        if self.life_span.is_some() {
            particles.death[row] = info.birth.after(self.life_span, step.whole_seconds).max(step.tick);
        }
    }
}

impl From<SetData> for Rule {
    fn from(settings: SetData) -> Self {
        Self::new(settings)
    }
}

impl Behaviour for SetData {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        // All values are read before any is set, so that none depends on the order of the particles.
        let new_data = step.map(world, &step.rows, |scope| self.read(scope))?;
        for (index, (&row, data)) in step.rows.iter().zip(&new_data).enumerate() {
            step.context.check_at(index)?;
            data.apply(&mut world.particles, row as usize, step);
        }
        Ok(Vec::new())
    }
}

/// Puts particles in another group.
#[derive(Clone)]
pub struct MoveToGroup {
    pub group: String,
}

impl From<MoveToGroup> for Rule {
    fn from(settings: MoveToGroup) -> Self {
        Self::new(settings)
    }
}

impl Behaviour for MoveToGroup {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let group = world.particles.group_named(&self.group);
        for &row in &step.rows {
            world.particles.group[row as usize] = group;
        }
        Ok(Vec::new())
    }
}

/// Removes particles after a delay, unless they would die sooner anyway.
#[derive(Clone)]
pub struct Die {
    pub delay: Input,
}

impl From<Die> for Rule {
    fn from(settings: Die) -> Self {
        Self::new(settings)
    }
}

impl Behaviour for Die {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let delays = step.each(world, [&self.delay], |scope| scope.number(&self.delay))?;
        for (index, &row) in step.rows.iter().enumerate() {
            let after_delay = step.tick.after(Some(*delays.get(index)), step.whole_seconds);
            let death = &mut world.particles.death[row as usize];
            *death = after_delay.min(*death);
        }
        Ok(Vec::new())
    }
}

/// Multiplies each particle's scale by a gradient, which it runs through as it ages.
#[derive(Clone)]
pub struct ScaleOverLife {
    pub gradient: Given<Gradient>,
    /// The age at which the gradient ends. Without one, it ends with the particle's life span.
    pub duration: Option<Input>,
}

impl ScaleOverLife {
    /// How far through the gradient the particle of `scope` is.
    fn progress(&self, scope: &Scope) -> Result<f64> {
        let duration = scope.optional(&self.duration, Scope::number)?;
        let Some(particle) = scope.seen() else { return Ok(0.0) };
        Ok(match duration {
            Some(duration) => particle.age() / duration.max(scope.step.seconds),
            None => particle.life(),
        })
    }

    /// Whether there are particles, and none of them will ever move through the gradient.
    fn has_no_effect(&self, particles: &Particles, rows: &[u32]) -> bool {
        let lives_for_ever = |&row: &u32| particles.death[row as usize] == Tick::NEVER;
        self.duration.is_none() && !rows.is_empty() && rows.iter().all(lives_for_ever)
    }
}

impl From<ScaleOverLife> for Rule {
    fn from(settings: ScaleOverLife) -> Self {
        Self::new(settings)
    }
}

impl Behaviour for ScaleOverLife {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let gradient = step.streams.gradient(&self.gradient);
        let progress = step.map(world, &step.rows, |scope| self.progress(scope))?;
        if self.has_no_effect(&world.particles, &step.rows) {
            let text = format!(
                "`{}` runs on particles that live for ever; give them a `life_span`, or it a `duration`",
                step.controls().id
            );
            world.notes.add("no_effect", text);
        }
        world.particles.update(&step.rows, |index, info, motion| {
            let scale = info.scale * gradient.at(progress[index]);
            // A body that sleeps on the floor must wake when its size changes, or it would float or sink.
            if scale != motion.pose.scale {
                motion.held = false;
            }
            motion.pose.scale = scale;
            None::<()>
        });
        Ok(Vec::new())
    }
}
