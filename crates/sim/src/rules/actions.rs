//! Actions: rules that change the particles that they run on.

use flinders_job::Result;
use flinders_mesh::math::rotation;
use flinders_value::Gradient;

use crate::rule::{Behaviour, Phase, Step};
use crate::scope::Scope;
use crate::stream::{Batch, Given};
use crate::world::World;
use crate::{Input, Rule};

/// A rule with settings, no state and no outputs.
#[derive(Clone)]
struct Action<T>(T, fn(&T, &mut World, &Step) -> Result<()>);

impl<T: Clone + Send + Sync + 'static> Behaviour for Action<T> {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        self.1(&self.0, world, step).map(|()| Vec::new())
    }
}

/// Sets each value that is given.
#[derive(Clone)]
pub struct SetData {
    pub position: Option<Input>,
    pub rotation: Option<Input>,
    pub velocity: Option<Input>,
    pub spin: Option<Input>,
    pub scale: Option<Input>,
    pub mass: Option<Input>,
    /// Counted from its birth.
    pub life_span: Option<Input>,
}

impl From<SetData> for Rule {
    fn from(settings: SetData) -> Self {
        Self::new(Action(settings, set_data))
    }
}

fn set_data(set: &SetData, world: &mut World, step: &Step) -> Result<()> {
    // All are read before any is set, so that no value depends on the order.
    let values = step.map(world, &step.rows, |scope| {
        let (vector, number) =
            (|input| scope.optional(input, Scope::vector), |input| scope.optional(input, Scope::number));
        let vectors = [
            vector(&set.position)?,
            vector(&set.rotation)?,
            vector(&set.velocity)?,
            scope.optional(&set.spin, Scope::spin)?,
        ];
        Ok((vectors, [number(&set.scale)?, number(&set.mass)?, number(&set.life_span)?]))
    })?;
    let particles = &mut world.particles;
    for (&row, ([position, angles, velocity, spin], [scale, mass, life])) in step.rows.iter().zip(values) {
        let (facts, motion) = (&mut particles.facts[row as usize], &mut particles.motion[row as usize]);
        let before = motion.pose;
        motion.pose.position = position.unwrap_or(before.position);
        if let Some(angles) = angles {
            facts.turn(&mut motion.pose, rotation(angles), step.tick);
        }
        if let Some(scale) = scale {
            (facts.scale, motion.pose.scale) = (scale, scale);
        }
        (motion.velocity, motion.spin) = (velocity.unwrap_or(motion.velocity), spin.unwrap_or(motion.spin));
        facts.mass = mass.unwrap_or(facts.mass);
        if motion.pose != before {
            motion.held = false;
            // A newborn did not come from anywhere.
            if facts.birth == step.tick {
                motion.previous = motion.pose;
            }
        }
        if life.is_some() {
            particles.death[row as usize] = facts.birth.after(life, step.seconds).max(step.tick);
        }
    }
    Ok(())
}

#[derive(Clone)]
pub struct MoveToGroup {
    pub group: String,
}

impl From<MoveToGroup> for Rule {
    fn from(settings: MoveToGroup) -> Self {
        Self::new(Action(settings, |settings, world, step| {
            let group = world.particles.group_named(&settings.group);
            step.rows.iter().for_each(|&row| world.particles.group[row as usize] = group);
            Ok(())
        }))
    }
}

#[derive(Clone)]
pub struct Die {
    pub delay: Input,
}

impl From<Die> for Rule {
    fn from(settings: Die) -> Self {
        Self::new(Action(settings, |settings, world, step| {
            let delays = step.each(world, [&settings.delay], |scope| scope.number(&settings.delay))?;
            for (at, &row) in step.rows.iter().enumerate() {
                let death = &mut world.particles.death[row as usize];
                *death = step.tick.after(Some(*delays.get(at)), step.seconds).min(*death);
            }
            Ok(())
        }))
    }
}

#[derive(Clone)]
pub struct ScaleOverLife {
    pub gradient: Given<Gradient>,
    /// Without one, the life span.
    pub duration: Option<Input>,
}

impl From<ScaleOverLife> for Rule {
    fn from(settings: ScaleOverLife) -> Self {
        Self::new(Action(settings, scale_over_life))
    }
}

fn scale_over_life(settings: &ScaleOverLife, world: &mut World, step: &Step) -> Result<()> {
    let gradient = step.streams.gradient(&settings.gradient);
    let shares = step.map(world, &step.rows, |scope| {
        let duration = scope.optional(&settings.duration, Scope::number)?;
        Ok(scope
            .seen()
            .map_or(0.0, |seen| duration.map_or(seen.life(), |all| seen.age() / all.max(step.seconds))))
    })?;
    let is_ageless = |&row: &u32| world.particles.death[row as usize] == crate::particles::Tick::NEVER;
    if settings.duration.is_none() && !step.rows.is_empty() && step.rows.iter().all(is_ageless) {
        let text = format!(
            "`{}` runs on particles that live for ever; give them a `life_span`, or it a `duration`",
            step.entry().id
        );
        world.notes.add("no_effect", text);
    }
    world.particles.update(&step.rows, |at, facts, motion| {
        let scale = facts.scale * gradient.at(shares[at]);
        motion.held &= scale == std::mem::replace(&mut motion.pose.scale, scale);
        None::<()>
    });
    Ok(())
}
