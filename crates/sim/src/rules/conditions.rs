//! Conditions: rules that sort their particles into those for which something holds, and the others.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::Pose;
use flinders_value::choice;
use glam::DVec3;

use crate::particles::Id;
use crate::rule::{Behaviour, Phase, Step};
use crate::scope::Scope;
use crate::stream::Batch;
use crate::world::World;
use crate::{Input, Placement, Props, Rule};

type Test = dyn Fn(&Scope) -> Result<bool> + Send + Sync;

/// Its outputs are the particles for which the test holds, the others, and whether it holds: for a particle that
/// was not tested, whether it does for any.
#[derive(Clone)]
struct Condition {
    test: Arc<Test>,
    /// Only the tick in which the test turns true counts.
    once: Input,
    /// Those for which it held in the last tick, ascending. `None` stands for a test without particles.
    held: Vec<Option<Id>>,
}

fn condition(once: Input, test: impl Fn(&Scope) -> Result<bool> + Send + Sync + 'static) -> Rule {
    Rule::new(Condition { test: Arc::new(test), once, held: Vec::new() })
}

impl Behaviour for Condition {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let test = |scope: &Scope| {
            Ok((scope.facts().map(|facts| facts.id), (self.test)(scope)?, scope.switch(&self.once)?))
        };
        let mut found = match step.entry().particle {
            None if step.on => vec![test(&step.scope(world, None))?],
            _ => step.map(world, &step.rows, test)?,
        };
        found.sort_unstable_by_key(|one| one.0);
        let held = found.iter().filter(|one| one.1).map(|one| one.0).collect();
        let before = std::mem::replace(&mut self.held, held);
        found.iter_mut().for_each(|(id, holds, once)| *holds &= !(*once && before.binary_search(id).is_ok()));
        let those = |wanted: bool| {
            Batch::Particles(found.iter().filter(|one| one.1 == wanted).filter_map(|one| one.0).collect())
        };
        let each = found.iter().filter_map(|one| Some((one.0?, DVec3::splat(one.1.into())))).collect();
        let otherwise = DVec3::splat(found.iter().any(|one| one.1).into());
        Ok(vec![those(true), those(false), Batch::Values { each: Arc::new(each), otherwise }])
    }
}

/// Holds from an age on.
pub struct Age {
    pub age: Input,
    pub once: Input,
}

impl From<Age> for Rule {
    fn from(Age { age, once }: Age) -> Self {
        condition(once, move |scope| {
            Ok(scope.seen().map_or(0.0, |seen| seen.age()) >= scope.number(&age)? - 1e-9)
        })
    }
}

/// Holds while a value, or a vector's length, is within the bounds that are given.
pub struct Threshold {
    pub value: Input,
    pub above: Option<Input>,
    pub below: Option<Input>,
    pub once: Input,
}

impl From<Threshold> for Rule {
    fn from(Threshold { value, above, below, once }: Threshold) -> Self {
        condition(once, move |scope| {
            let size = |scope: &Scope, input: &Input| {
                Ok(if input.is_vector() { scope.vector(input)?.length() } else { scope.number(input)? })
            };
            let (value, above, below) =
                (size(scope, &value)?, scope.optional(&above, size)?, scope.optional(&below, size)?);
            Ok(above.is_none_or(|above| value > above) && below.is_none_or(|below| value < below))
        })
    }
}

choice! {
    /// The shape of a volume that has no mesh.
    pub enum VolumeShape {
        Box = ("box", "Box"),
        Sphere = ("sphere", "Sphere"),
    }
}

/// Holds while a particle's centre is inside.
pub struct InVolume {
    /// Without one, it is a box or an ellipsoid.
    pub mesh: Option<Props>,
    /// Box or sphere.
    pub shape: Input,
    pub size: Input,
    pub placement: Placement,
    pub once: Input,
}

impl From<InVolume> for Rule {
    fn from(InVolume { mesh, shape, size, placement, once }: InVolume) -> Self {
        condition(once, move |scope| {
            let point = scope.seen().map_or(DVec3::ZERO, |seen| seen.motion.pose.position);
            if let Some(props) = &mesh {
                let posed = props.posed(&placement, scope)?;
                return Ok(posed.iter().any(|(prop, pose)| prop.rays().encloses(prop.local(pose, point))));
            }
            let place =
                placement.over(Pose::default(), scope)?.offset_of(point) / (scope.vector(&size)? / 2.0);
            let distance = match scope.choice(&shape)? {
                VolumeShape::Box => place.abs().max_element(),
                VolumeShape::Sphere => place.length(),
            };
            Ok(distance <= 1.0)
        })
    }
}

/// Its outputs are its particles as a stream, and their count.
#[derive(Clone)]
pub struct Group;

impl From<Group> for Rule {
    fn from(group: Group) -> Self {
        Self::new(group)
    }
}

impl Behaviour for Group {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let ids = step.rows.iter().map(|&row| world.particles.facts[row as usize].id).collect();
        let count = Batch::Values { each: Arc::default(), otherwise: DVec3::splat(step.rows.len() as f64) };
        Ok(vec![Batch::Particles(ids), count])
    }
}
