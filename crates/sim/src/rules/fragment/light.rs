//! Light as a sensor value: by intensity, angle, cone and falloff, with shadows from the attached faces.

use flinders_geom::mask::Masked;
use flinders_job::{Result, bail};
use flinders_mesh::{Light, Object};
use flinders_value::Gradient;
use glam::{DAffine3, DVec3};

use super::source::Sensed;
use crate::rules::sensing::lights_of;
use crate::scope::Scope;
use crate::{Input, Stream};

#[derive(Clone)]
pub struct Lighting {
    pub on: Input,
    pub streams: Vec<Stream>,
    /// Lights of a file.
    pub objects: Vec<Object>,
    /// Light on the back of a face counts too.
    pub backs: Input,
}

impl Lighting {
    /// The lights and whether backs count, if lights are on.
    pub(super) fn read(&self, scope: &Scope) -> Result<Option<(Vec<Light>, bool)>> {
        if !scope.switch(&self.on)? {
            return Ok(None);
        }
        if self.streams.is_empty() && self.objects.is_empty() {
            bail!("`use_lights` is on, but `lights` is empty and the model's file has no light");
        }
        let wired = self.streams.iter().flat_map(|&stream| scope.step.streams.lights(stream)).copied();
        Ok(Some((
            wired.chain(lights_of(&self.objects, scope.step.time)).collect(),
            scope.switch(&self.backs)?,
        )))
    }
}

type Field<'a> = Box<dyn Fn(DVec3) -> f64 + Sync + 'a>;
type Ceiling<'a> = Box<dyn Fn(DVec3, f64) -> f64 + Sync + 'a>;

/// One source under lights.
pub(super) struct Lit<'a> {
    source: &'a Sensed<'a>,
    lights: Vec<(Light, Field<'a>, Ceiling<'a>)>,
    backs: bool,
    /// From the cut's coordinates to the world's.
    matrix: DAffine3,
}

impl<'a> Lit<'a> {
    pub fn new(source: &'a Sensed<'a>, lights: &[Light], backs: bool) -> Self {
        let lights = lights
            .iter()
            .map(|&light| (light, Box::new(light.field()) as Field, Box::new(light.ceiling()) as Ceiling));
        Self {
            source,
            lights: lights.collect(),
            backs,
            matrix: source.body.shape().matrix(&source.motion.pose),
        }
    }

    /// Whether any point within `radius` of `centre`, in the cut's coordinates, could get more than `level`.
    fn may_pass(&self, level: f64, centre: DVec3, radius: f64) -> bool {
        let (centre, radius) = (self.matrix.transform_point3(centre), radius * self.source.scale());
        self.lights.iter().map(|(_, _, ceiling)| ceiling(centre, radius)).sum::<f64>() > level
    }

    fn is_shaded(&self, place: DVec3, way: DVec3, distance: f64) -> bool {
        let Sensed { cut, remains, motion, .. } = self.source;
        let (size, mut is_shaded) = (self.source.body.build().size, false);
        let reach = (distance / self.source.scale()).min(2.0 * size);
        cut.rays().cast(place, motion.pose.rotation.inverse() * way, reach, |hit| {
            is_shaded |= hit.distance > 1e-6 * size && remains.attached[cut.fragment_of(hit.triangle)];
        });
        is_shaded
    }

    /// The highest value on a fragment, or 0 if none is above `least`. A mask and its gradient multiply the light.
    pub fn brightest(
        &self,
        fragment: usize,
        least: f64,
        spacing: f64,
        mask: Option<(&Masked, &Gradient)>,
    ) -> f64 {
        let (bounds, most) =
            (self.source.cut.patches[fragment].bounds, mask.map_or(1.0, |mask| mask.1.highest(0.0, 1.0)));
        let mut best = least;
        if !self.may_pass(best / most, bounds.centre(), bounds.size() / 2.0) {
            return 0.0;
        }
        for facet in self.source.cut.facets(fragment) {
            let (middle, normal) =
                (facet.at(DVec3::splat(1.0 / 3.0)), self.source.motion.pose.rotation * facet.normal());
            let radius = facet.corners.iter().map(|corner| corner.distance(middle)).fold(0.0, f64::max);
            if !self.may_pass(best / most, middle, radius) {
                continue;
            }
            let level = mask.map(|(masked, gradient)| (masked.across(&facet), gradient));
            for weights in facet.samples(spacing) {
                let (place, share) =
                    (facet.at(weights), level.as_ref().map_or(1.0, |(level, ramp)| ramp.at(level(weights))));
                let point = self.matrix.transform_point3(place);
                let sum = |with_shadows: bool| {
                    let each = self.lights.iter().map(|(light, field, _)| {
                        let (way, distance) = light.way_from(point);
                        let value =
                            field(point) * if self.backs { way.dot(normal).abs() } else { way.dot(normal) };
                        if value > 0.0 && !(with_shadows && self.is_shaded(place, way, distance)) {
                            value
                        } else {
                            0.0
                        }
                    });
                    each.sum::<f64>() * share
                };
                // Rays are dear, so they are sent only from a point that could be the brightest.
                if sum(false) > best {
                    best = best.max(sum(true));
                }
            }
        }
        if best > least { best } else { 0.0 }
    }
}
