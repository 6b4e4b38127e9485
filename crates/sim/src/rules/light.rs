//! Light: a rule that gives the lights which Fragment's sensors read. They are made in the graph, or come from a file.

use flinders_job::Result;
use flinders_mesh::{Beam, Light, Object};
use flinders_value::choice;
use glam::DVec3;

use crate::input::Input;
use crate::rule::{Behaviour, Phase, Rule};
use crate::step::{Batch, Scope, Step};
use crate::world::World;

/// The intensity of a lamp whose rule gives none.
const DEFAULT_INTENSITY: f64 = 2.0;

choice! {
    pub enum LightType {
        Point = ("point", "Point"),
        Spot = ("spot", "Spot"),
        Directional = ("directional", "Directional"),
    }
}

choice! {
    /// How a light weakens with distance.
    pub enum Falloff {
        None = ("none", "None"),
        Inverse = ("inverse", "Inverse"),
        InverseSquare = ("inverse_square", "Inverse square"),
    }
}

impl Falloff {
    /// The power of the distance by which the intensity is divided.
    fn exponent(self) -> u32 {
        match self {
            Self::None => 0,
            Self::Inverse => 1,
            Self::InverseSquare => 2,
        }
    }
}

/// A light that is made in the graph.
#[derive(Clone)]
pub struct Lamp {
    /// A [`LightType`].
    pub kind: Input,
    pub position: Input,
    pub direction: Input,
    /// A point to aim at. It takes the place of `direction`.
    pub target: Option<Input>,
    /// The whole angle of a spot's cone.
    pub cone: Input,
    /// The fraction of that angle over which the spot fades out.
    pub softness: Input,
    /// A [`Falloff`].
    pub falloff: Input,
    /// The distance at which it has faded out. Without one, it never does.
    pub range: Option<Input>,
}

impl Lamp {
    fn light(&self, scope: &Scope) -> Result<Light> {
        let position = scope.vector(&self.position)?;
        let outer_angle = scope.number(&self.cone)?.to_radians() / 2.0;
        let target = scope.optional(&self.target, Scope::vector)?;
        let inner_angle = outer_angle * (1.0 - scope.number(&self.softness)?);
        let beam = match scope.choice(&self.kind)? {
            LightType::Point => Beam::Point,
            LightType::Spot => Beam::Spot(inner_angle, outer_angle),
            LightType::Directional => Beam::Directional,
        };
        let direction = match target {
            Some(target) => target - position,
            None => scope.vector(&self.direction)?,
        };
        Ok(Light {
            beam,
            position,
            direction: direction.normalize_or(DVec3::NEG_Y),
            intensity: DEFAULT_INTENSITY,
            falloff: scope.choice::<Falloff>(&self.falloff)?.exponent(),
            range: scope.optional(&self.range, Scope::number)?.unwrap_or(f64::INFINITY),
        })
    }
}

/// Its one output is the lights of `objects`, or if there are no objects, the `lamp`.
#[derive(Clone)]
pub struct Lights {
    pub objects: Vec<Object>,
    pub lamp: Lamp,
    /// It replaces the intensity of each light.
    pub intensity: Option<Input>,
}

impl From<Lights> for Rule {
    fn from(lights: Lights) -> Self {
        Self::new(lights)
    }
}

impl Behaviour for Lights {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let scope = step.scope(world, None);
        let mut lights = if !step.on {
            Vec::new()
        } else if self.objects.is_empty() {
            vec![self.lamp.light(&scope)?]
        } else {
            lights_of(&self.objects, step.time).collect()
        };
        if let Some(intensity) = scope.optional(&self.intensity, Scope::number)? {
            for light in &mut lights {
                light.intensity = intensity;
            }
        }
        Ok(vec![Batch::Lights(lights)])
    }
}

/// The lights among `objects`, in the world's coordinates at `time`.
pub(super) fn lights_of(objects: &[Object], time: f64) -> impl Iterator<Item = Light> {
    objects.iter().filter_map(move |object| Some(object.light?.transformed(&object.matrix(time))))
}
