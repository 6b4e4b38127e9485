//! Light as a sensor value. A fragment's value is that of the most brightly lit sample on its faces.
//!
//! A sample gets each light's intensity times the cosine of its angle of incidence (Lambert's law), unless a shadow ray
//! finds an attached fragment in between. The search is branch and bound: a fragment or a triangle is skipped when an
//! upper bound on its light is no more than the best so far.

use flinders_geom::cut::Facet;
use flinders_geom::mask::Masked;
use flinders_job::{Result, bail};
use flinders_mesh::{Light, Object};
use flinders_value::Gradient;
use glam::{DAffine3, DVec3};

use super::sensed::Sensed;
use crate::input::Input;
use crate::rules::light::lights_of;
use crate::step::Scope;
use crate::wire::Stream;

/// Fragment's settings for breaking by light.
#[derive(Clone)]
pub struct Lighting {
    pub on: Input,
    /// The outputs of the Light rules that are wired to it.
    pub streams: Vec<Stream>,
    /// The lights of a file.
    pub objects: Vec<Object>,
    /// While true, light on the back of a face counts too.
    pub backs: Input,
}

impl Lighting {
    /// The lights as they are in this tick, and whether backs count. It is `None` while lights are off.
    pub(super) fn read(&self, scope: &Scope) -> Result<Option<(Vec<Light>, bool)>> {
        if !scope.switch(&self.on)? {
            return Ok(None);
        }
        if self.streams.is_empty() && self.objects.is_empty() {
            bail!("`use_lights` is on, but `lights` is empty and the model's file has no light");
        }
        let mut lights = Vec::new();
        for &stream in &self.streams {
            lights.extend(scope.step.streams.lights(stream));
        }
        lights.extend(lights_of(&self.objects, scope.step.time));
        let backs = scope.switch(&self.backs)?;
        Ok(Some((lights, backs)))
    }
}

/// A light, with its functions prepared for many samples. They take the world's coordinates.
struct PreparedLight {
    light: Light,
    /// What a face at a point gets if it faces the light.
    intensity_at: Box<dyn Fn(DVec3) -> f64 + Sync>,
    /// An upper bound on that, within a radius of a centre.
    most_within: Box<dyn Fn(DVec3, f64) -> f64 + Sync>,
}

/// A point on the source's surface.
struct Sample {
    /// In the cut's coordinates.
    local: DVec3,
    /// In the world's coordinates.
    point: DVec3,
    /// In the world's axes.
    normal: DVec3,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shadows {
    Ignored,
    Traced,
}

/// One source under the lights of one tick.
pub(super) struct Lit<'a> {
    source: &'a Sensed<'a>,
    lights: Vec<PreparedLight>,
    /// Light on the back of a face counts too.
    backs: bool,
    /// From the cut's coordinates to the world's.
    to_world: DAffine3,
}

impl<'a> Lit<'a> {
    pub fn new(source: &'a Sensed<'a>, lights: &[Light], backs: bool) -> Self {
        if source.clip_time.is_some() {
            // The tree is built here, before the fragments are measured in parallel.
            source.outside.rays();
        }
        let prepare = |&light: &Light| PreparedLight {
            light,
            intensity_at: Box::new(light.field()),
            most_within: Box::new(light.ceiling()),
        };
        Self {
            source,
            lights: lights.iter().map(prepare).collect(),
            backs,
            to_world: source.body.shape().matrix(&source.motion.pose),
        }
    }

    /// The highest value on a fragment, or 0 if none is above `least`. Samples are `spacing` apart. If there is a
    /// `mask`, its level is mapped through its gradient, and multiplies the light.
    pub fn brightest(
        &self,
        fragment: usize,
        least: f64,
        spacing: f64,
        mask: Option<(&Masked, &Gradient)>,
    ) -> f64 {
        let largest_factor = mask.map_or(1.0, |(_, gradient)| gradient.highest(0.0, 1.0));
        let bounds = self.source.outside.bounds_of(fragment);
        if !self.may_exceed(least / largest_factor, bounds.centre(), bounds.size() / 2.0) {
            return 0.0;
        }
        let mut best = least;
        for at_rest in self.source.cut.facets(fragment) {
            let facet = self.source.outside.place(at_rest);
            let centroid = facet.at(DVec3::splat(1.0 / 3.0));
            let radius = facet.corners.iter().map(|corner| corner.distance(centroid)).fold(0.0, f64::max);
            if self.may_exceed(best / largest_factor, centroid, radius) {
                best = self.brightest_on_facet(&at_rest, best, spacing, mask);
            }
        }
        if best > least { best } else { 0.0 }
    }

    /// The highest value on one triangle, or `best` if that is higher.
    fn brightest_on_facet(
        &self,
        at_rest: &Facet,
        mut best: f64,
        spacing: f64,
        mask: Option<(&Masked, &Gradient)>,
    ) -> f64 {
        let facet = self.source.outside.place(*at_rest);
        let normal = self.source.motion.pose.rotation * facet.normal();
        let mask = mask.map(|(masked, gradient)| (masked.across(at_rest), gradient));
        for weights in facet.samples(spacing) {
            let local = facet.at(weights);
            let sample = Sample { local, point: self.to_world.transform_point3(local), normal };
            let factor = match &mask {
                Some((level_at, gradient)) => gradient.at(level_at(weights)),
                None => 1.0,
            };
            // Shadow rays are slow, so they are cast only from a sample that could be the brightest.
            if self.total_light(&sample, Shadows::Ignored) * factor > best {
                best = best.max(self.total_light(&sample, Shadows::Traced) * factor);
            }
        }
        best
    }

    /// Whether any point within `radius` of `centre`, in the cut's coordinates, could get more light than `level`.
    fn may_exceed(&self, level: f64, centre: DVec3, radius: f64) -> bool {
        let centre = self.to_world.transform_point3(centre);
        let radius = radius * self.source.scale();
        let upper_bound: f64 = self.lights.iter().map(|light| (light.most_within)(centre, radius)).sum();
        upper_bound > level
    }

    #[inline]
    fn total_light(&self, sample: &Sample, shadows: Shadows) -> f64 {
        self.lights.iter().map(|light| self.light_from(light, sample, shadows)).sum()
    }

    #[inline]
    fn light_from(&self, prepared: &PreparedLight, sample: &Sample, shadows: Shadows) -> f64 {
        let (to_light, distance) = prepared.light.way_from(sample.point);
        let cosine = to_light.dot(sample.normal);
        let value = (prepared.intensity_at)(sample.point) * if self.backs { cosine.abs() } else { cosine };
        let arrives =
            value > 0.0 && (shadows == Shadows::Ignored || !self.is_in_shadow(sample, to_light, distance));
        if arrives { value } else { 0.0 }
    }

    /// Whether an attached fragment lies between `sample` and a light that is `distance` away along `to_light`.
    fn is_in_shadow(&self, sample: &Sample, to_light: DVec3, distance: f64) -> bool {
        /// Hits that are nearer than this fraction of the source's size are the sample's own face.
        const BIAS: f64 = 1e-6;
        let source = self.source;
        let size = source.body.properties().size;
        let direction = source.motion.pose.rotation.inverse() * to_light;
        // A directional light is infinitely far away, but no ray needs to be longer than the source.
        let length = (distance / source.scale()).min(2.0 * size);
        let mut is_blocked = false;
        source.outside.rays().cast(sample.local, direction, length, |hit| {
            if hit.distance > BIAS * size && source.is_attached(source.cut.fragment_of(hit.triangle)) {
                is_blocked = true;
            }
        });
        is_blocked
    }
}
