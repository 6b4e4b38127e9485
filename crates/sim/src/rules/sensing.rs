//! Helpers that give what Fragment's sensors read: lights and maps.

use std::sync::Arc;

use flinders_geom::mask::{Decode, Grey, Mask};
use flinders_job::{Error, Result};
use flinders_mesh::{Beam, Light, Object};
use flinders_value::Random;
use glam::DVec3;

use crate::rule::{Behaviour, Phase, Step};
use crate::scope::Scope;
use crate::stream::Batch;
use crate::world::World;
use crate::{Input, Rule};

/// A light that is made in the graph.
#[derive(Clone)]
pub struct Lamp {
    /// Point, spot or directional.
    pub kind: Input,
    pub position: Input,
    pub direction: Input,
    /// A point to aim at, instead of the direction.
    pub target: Option<Input>,
    /// The whole angle of a spot's cone, and the share of it over which it fades.
    pub cone: Input,
    pub softness: Input,
    pub falloff: Input,
    pub range: Option<Input>,
}

/// The lights of a file's `objects`, or if there are none, the `lamp`.
#[derive(Clone)]
pub struct Lights {
    pub objects: Vec<Object>,
    pub lamp: Lamp,
    /// Without one, that of the file, or 2.
    pub intensity: Option<Input>,
}

impl From<Lights> for Rule {
    fn from(lights: Lights) -> Self {
        Self::new(lights)
    }
}

/// The lights of `objects`, where they are at `time`.
pub(super) fn lights_of(objects: &[Object], time: f64) -> impl Iterator<Item = Light> {
    objects.iter().filter_map(move |object| Some(object.light?.transformed(&object.matrix(time))))
}

impl Lamp {
    fn light(&self, scope: &Scope) -> Result<Light> {
        let (position, outer) = (scope.vector(&self.position)?, scope.number(&self.cone)?.to_radians() / 2.0);
        let aim = scope.optional(&self.target, Scope::vector)?.map(|target| target - position);
        Ok(Light {
            beam: [
                Beam::Point,
                Beam::Spot(outer * (1.0 - scope.number(&self.softness)?), outer),
                Beam::Directional,
            ][scope.whole(&self.kind)?],
            position,
            direction: aim.map_or_else(|| scope.vector(&self.direction), Ok)?.normalize_or(DVec3::NEG_Y),
            intensity: 2.0,
            falloff: scope.whole(&self.falloff)? as u32,
            range: scope.optional(&self.range, Scope::number)?.unwrap_or(f64::INFINITY),
        })
    }
}

impl Behaviour for Lights {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let scope = step.scope(world, None);
        let mut lights = match self.objects.is_empty() {
            _ if !step.on => Vec::new(),
            true => vec![self.lamp.light(&scope)?],
            false => lights_of(&self.objects, step.time).collect(),
        };
        if let Some(intensity) = scope.optional(&self.intensity, Scope::number)? {
            lights.iter_mut().for_each(|light| light.intensity = intensity);
        }
        Ok(vec![Batch::Lights(lights)])
    }
}

#[derive(Clone)]
pub struct Map {
    /// Image, checker, noise, radial, texture or attribute.
    pub kind: Input,
    pub image: Option<Arc<Grey>>,
    pub uv_set: Input,
    pub decode: Arc<Decode>,
    pub attribute: String,
    pub size: Input,
    pub seed: Input,
    pub radius: Input,
    pub centre: Option<Input>,
}

impl From<Map> for Rule {
    fn from(map: Map) -> Self {
        Self::new(map)
    }
}

impl Behaviour for Map {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let scope = step.scope(world, None);
        let image = || self.image.clone().ok_or_else(|| Error::new("an image map needs a `path`"));
        Ok(vec![Batch::Mask(match scope.whole(&self.kind)? {
            0 => Mask::Image(image()?, scope.whole(&self.uv_set)?),
            1 => Mask::Checker(scope.amount(&self.size)?),
            2 => Mask::Noise(scope.amount(&self.size)?, Random::new(scope.whole(&self.seed)? as u64)),
            3 => Mask::Radial(scope.amount(&self.radius)?, scope.optional(&self.centre, Scope::vector)?),
            4 => Mask::Texture(self.decode.clone()),
            _ => Mask::Attribute(self.attribute.clone()),
        })])
    }
}
