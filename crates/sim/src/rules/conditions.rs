//! Conditions: rules that test each of their particles, and give those that pass as a stream.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::Pose;
use flinders_value::choice;
use glam::DVec3;

use crate::ids::Id;
use crate::input::Input;
use crate::placement::Placement;
use crate::prop::Props;
use crate::rule::{Behaviour, Phase, Rule};
use crate::step::{Batch, Scope, Step};
use crate::world::World;

/// The part in which the conditions differ.
trait Test: Send + Sync + 'static {
    /// Whether the condition holds for the particle of `scope`.
    fn holds(&self, scope: &Scope) -> Result<bool>;

    /// The switch by which the condition holds only in the tick in which the test turns true.
    fn once(&self) -> &Input;
}

/// Runs a [`Test`] in each tick. A rule without particles runs it once, for no particle.
///
/// It has three outputs: the particles for which it holds, the others, and a switch for whether it holds. For a
/// particle that was not tested, the switch says whether it holds for any.
#[derive(Clone)]
struct Condition {
    test: Arc<dyn Test>,
    /// The particles that passed the test in the last tick, ascending. `None` is the test for no particle.
    passed: Vec<Option<Id>>,
}

/// The result of one test.
struct Outcome {
    particle: Option<Id>,
    holds: bool,
    once: bool,
}

impl Condition {
    fn rule(test: impl Test) -> Rule {
        Rule::new(Self { test: Arc::new(test), passed: Vec::new() })
    }

    fn outcome(&self, scope: &Scope) -> Result<Outcome> {
        Ok(Outcome {
            particle: scope.info().map(|info| info.id),
            holds: self.test.holds(scope)?,
            once: scope.switch(self.test.once())?,
        })
    }
}

impl Behaviour for Condition {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let mut outcomes = if step.controls().particle.is_none() && step.on {
            vec![self.outcome(&step.scope(world, None))?]
        } else {
            step.map(world, &step.rows, |scope| self.outcome(scope))?
        };
        outcomes.sort_unstable_by_key(|outcome| outcome.particle);

        let passed_before = std::mem::take(&mut self.passed);
        for (index, outcome) in outcomes.iter_mut().enumerate() {
            step.context.check_at(index)?;
            if outcome.holds {
                self.passed.push(outcome.particle);
                if outcome.once && passed_before.binary_search(&outcome.particle).is_ok() {
                    outcome.holds = false;
                }
            }
        }
        Ok(outputs(&outcomes))
    }
}

/// The three outputs of a [`Condition`], from `outcomes` that ascend by particle.
fn outputs(outcomes: &[Outcome]) -> Vec<Batch> {
    let switch = |holds: bool| DVec3::splat(holds.into());
    let mut chosen = Vec::new();
    let mut others = Vec::new();
    let mut switches = Vec::with_capacity(outcomes.len());
    for outcome in outcomes {
        let Some(id) = outcome.particle else { continue };
        if outcome.holds {
            chosen.push(id);
        } else {
            others.push(id);
        }
        switches.push((id, switch(outcome.holds)));
    }
    let holds_for_any = outcomes.iter().any(|outcome| outcome.holds);
    vec![
        Batch::Particles(chosen),
        Batch::Particles(others),
        Batch::Values { each: Arc::new(switches), otherwise: switch(holds_for_any) },
    ]
}

/// Holds once a particle has reached an age.
pub struct Age {
    pub age: Input,
    pub once: Input,
}

impl Test for Age {
    fn holds(&self, scope: &Scope) -> Result<bool> {
        /// In seconds. Without it, rounding could make an age that falls exactly on a tick come one tick late.
        const TOLERANCE: f64 = 1e-9;
        let age = scope.seen().map_or(0.0, |particle| particle.age());
        Ok(age >= scope.number(&self.age)? - TOLERANCE)
    }

    fn once(&self) -> &Input {
        &self.once
    }
}

impl From<Age> for Rule {
    fn from(settings: Age) -> Self {
        Condition::rule(settings)
    }
}

/// Holds while a value is strictly within the bounds that are given. A vector counts by its length.
pub struct Threshold {
    pub value: Input,
    pub above: Option<Input>,
    pub below: Option<Input>,
    pub once: Input,
}

fn number_or_length(scope: &Scope, input: &Input) -> Result<f64> {
    if input.is_vector() { Ok(scope.vector(input)?.length()) } else { scope.number(input) }
}

impl Test for Threshold {
    fn holds(&self, scope: &Scope) -> Result<bool> {
        let value = number_or_length(scope, &self.value)?;
        let above = scope.optional(&self.above, number_or_length)?;
        let below = scope.optional(&self.below, number_or_length)?;
        Ok(above.is_none_or(|above| value > above) && below.is_none_or(|below| value < below))
    }

    fn once(&self) -> &Input {
        &self.once
    }
}

impl From<Threshold> for Rule {
    fn from(settings: Threshold) -> Self {
        Condition::rule(settings)
    }
}

choice! {
    /// The shape of a volume that has no mesh.
    pub enum VolumeShape {
        Box = ("box", "Box"),
        Sphere = ("sphere", "Sphere"),
    }
}

/// Holds while a particle's centre is inside a volume.
pub struct InVolume {
    /// A closed mesh. It takes the place of `shape` and `size`.
    pub mesh: Option<Props>,
    /// A [`VolumeShape`].
    pub shape: Input,
    /// The extent along each axis, so that a sphere can be an ellipsoid.
    pub size: Input,
    pub placement: Placement,
    pub once: Input,
}

impl Test for InVolume {
    fn holds(&self, scope: &Scope) -> Result<bool> {
        let centre = scope.seen().map_or(DVec3::ZERO, |particle| particle.motion.pose.position);
        if let Some(props) = &self.mesh {
            let posed = props.volumes(&self.placement, scope)?;
            return Ok(posed.iter().any(|(prop, pose)| prop.rays().encloses(prop.local(pose, centre))));
        }
        let pose = self.placement.applied_to(Pose::default(), scope)?;
        let half_size = scope.vector(&self.size)? / 2.0;
        // In these coordinates the shape reaches from −1 to 1 along each axis.
        let local = pose.offset_of(centre) / half_size;
        let distance = match scope.choice(&self.shape)? {
            VolumeShape::Box => local.abs().max_element(),
            VolumeShape::Sphere => local.length(),
        };
        Ok(distance <= 1.0)
    }

    fn once(&self) -> &Input {
        &self.once
    }
}

impl From<InVolume> for Rule {
    fn from(settings: InVolume) -> Self {
        Condition::rule(settings)
    }
}

/// Tests nothing. Its two outputs are the particles that it runs on, and their count.
#[derive(Clone)]
pub struct Group;

impl From<Group> for Rule {
    fn from(group: Group) -> Self {
        Self::new(group)
    }
}

impl Behaviour for Group {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let ids = step.rows.iter().map(|&row| world.particles.info[row as usize].id).collect();
        let count = DVec3::splat(step.rows.len() as f64);
        Ok(vec![Batch::Particles(ids), Batch::Values { each: Arc::default(), otherwise: count }])
    }
}
