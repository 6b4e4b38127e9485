//! The sensors that order a break. Each fragment has a value from 0 to 1, the highest of its points, and goes when
//! that is above the threshold. Values come from lights, from a mask, or else from a ramp across the source.

use std::sync::Arc;

use flinders_geom::cut::Cut;
use flinders_geom::mask::{Mask, Masked};
use flinders_job::{Notes, Result, bail};
use flinders_mesh::{Bounds, Light, Pose};
use flinders_value::{Gradient, choice};
use rayon::prelude::*;

use super::light::{Lighting, Lit};
use super::sensed::Sensed;
use crate::{Given, Input};

choice! {
    /// The ramp is 1 at the first side, and 0 at the other.
    pub enum FromTo {
        BottomTop = ("bottom_top", "Bottom to top"),
        TopBottom = ("top_bottom", "Top to bottom"),
        BackFront = ("back_front", "Back to front"),
        FrontBack = ("front_back", "Front to back"),
        LeftRight = ("left_right", "Left to right"),
        RightLeft = ("right_left", "Right to left"),
    }
}

/// The parameters of the sensors.
pub struct Breaking {
    /// Without one, 1 while lights or helpers are on, and otherwise 0.
    pub threshold: Option<Input>,
    /// A [`FromTo`].
    pub from_to: Input,
    pub mask_on: Input,
    pub mask: Option<Given<Mask>>,
    /// Remaps the values of the ramp and of the mask.
    pub gradient: Given<Gradient>,
    pub lighting: Lighting,
    /// How far apart masks and lights are sampled.
    pub spacing: Input,
    /// Each fragment's value is lowered by a random share, up to this.
    pub variation: Input,
}

/// All that the values depend on, as read in one tick. They are measured again whenever it changes.
#[derive(Clone, PartialEq)]
struct SensorSettings {
    from_to: FromTo,
    mask: Option<Mask>,
    gradient: Gradient,
    /// In the cut's coordinates.
    spacing: f64,
    variation: f64,
    lighting: Option<LightSettings>,
}

#[derive(Clone, PartialEq)]
struct LightSettings {
    lights: Vec<Light>,
    /// Light on the back of a face counts too.
    backs: bool,
    source_pose: Pose,
    clip_time: Option<f64>,
    /// No value under it is looked for.
    threshold: f64,
    /// The attached fragments cast shadows, so the values change whenever one goes.
    attached_count: usize,
}

/// The sensors of one source.
#[derive(Clone, Default)]
pub(super) struct Sensors {
    measured_with: Option<SensorSettings>,
    masked: Option<Masked>,
    /// For each fragment. It is empty until the first measurement.
    values: Arc<Vec<f64>>,
    /// The fragments that have not fired, with the highest value last.
    waiting: Vec<u32>,
    /// Sources are measured in parallel, so their notes wait here to be raised in order.
    notes: Notes,
}

impl Breaking {
    fn read(&self, source: &Sensed, threshold: f64) -> Result<SensorSettings> {
        let scope = &source.scope;
        let streams = scope.step.streams;
        let mut mask = None;
        if scope.switch(&self.mask_on)? {
            let Some(given) = &self.mask else { bail!("`mask_on` is on, but there is no `mask`") };
            mask = streams.mask(given).cloned();
        }
        let lighting = self.lighting.read(scope)?.map(|(lights, backs)| LightSettings {
            lights,
            backs,
            source_pose: source.motion.pose,
            clip_time: source.clip_time,
            threshold,
            attached_count: source.remains.count(),
        });
        Ok(SensorSettings {
            from_to: scope.choice(&self.from_to)?,
            mask,
            gradient: streams.gradient(&self.gradient),
            spacing: source.length(&self.spacing)? / source.scale(),
            variation: scope.number(&self.variation)?,
            lighting,
        })
    }
}

impl Sensors {
    pub fn value(&self, fragment: usize) -> Option<f64> {
        self.values.get(fragment).copied()
    }

    pub fn take_notes(&mut self) -> Notes {
        std::mem::take(&mut self.notes)
    }

    /// The attached fragments whose values are above `threshold`, each only once. At 0, that is all of them.
    pub fn fire(&mut self, rule: &Breaking, source: &Sensed, threshold: f64) -> Result<Vec<usize>> {
        let settings = rule.read(source, threshold)?;
        if self.measured_with.as_ref() != Some(&settings) {
            self.measure(&settings, source)?;
            self.measured_with = Some(settings);
        }
        let stays = |&fragment: &u32| threshold > 0.0 && self.values[fragment as usize] <= threshold;
        let first_going = self.waiting.partition_point(stays);
        let going = self.waiting.drain(first_going..).map(|fragment| fragment as usize);
        Ok(going.filter(|&fragment| source.is_attached(fragment)).collect())
    }

    fn measure(&mut self, settings: &SensorSettings, source: &Sensed) -> Result<()> {
        let cut = source.cut;
        let has_new_mask = self.measured_with.as_ref().is_none_or(|old| old.mask != settings.mask);
        if has_new_mask {
            self.masked = match &settings.mask {
                Some(mask) => Some(mask.on(&cut.source).map_err(|error| error.about("`mask`"))?),
                None => None,
            };
        }
        if settings.mask.is_some() || settings.lighting.is_some() {
            check_sample_count(source, settings.spacing)?;
        }
        let field = match (&settings.lighting, &self.masked) {
            (Some(lighting), _) => Field::Light {
                lit: Lit::new(source, &lighting.lights, lighting.backs),
                threshold: lighting.threshold,
            },
            (None, Some(masked)) => Field::Mask(masked),
            (None, None) => Field::Ramp(Ramp::new(source, settings.from_to, &mut self.notes)),
        };

        let context = source.scope.step.context;
        let random = source.scope.random.named("variation");
        let gradient = &settings.gradient;
        let value_of = |fragment: usize| {
            // A cancelled job skips the rest, and fails below.
            if !source.may_break(fragment) || context.check().is_err() {
                return 0.0;
            }
            let factor = 1.0 - settings.variation * random.with(fragment as u64).unit();
            let highest = match &field {
                Field::Light { lit, threshold } => {
                    let mask = self.masked.as_ref().map(|masked| (masked, gradient));
                    lit.brightest(fragment, threshold / factor, settings.spacing, mask)
                }
                Field::Mask(masked) => highest_in_mask(cut, fragment, masked, settings),
                Field::Ramp(ramp) => ramp.highest_in(cut.patches[fragment].bounds, gradient),
            };
            factor * highest
        };
        let values: Vec<f64> =
            (0..source.fragment_count()).into_par_iter().with_min_len(8).map(value_of).collect();
        context.check()?;

        self.waiting = flinders_mesh::indices_where(values.len(), |fragment| source.is_attached(fragment));
        self.waiting.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
        self.values = Arc::new(values);
        Ok(())
    }
}

/// Where the values come from.
enum Field<'a> {
    /// The light on a point, times any mask.
    Light {
        lit: Lit<'a>,
        threshold: f64,
    },
    Mask(&'a Masked),
    Ramp(Ramp),
}

/// Refuses a spacing at which the surface would have more samples than a mesh may have faces.
fn check_sample_count(source: &Sensed, spacing: f64) -> Result<()> {
    // The second term is for a surface that is thinner than the spacing.
    let samples = (source.area + source.cut.source.bounds().size() * spacing) / (spacing * spacing);
    if samples.is_nan() || samples > source.scope.step.context.limits.faces as f64 {
        bail!("`sensor_spacing` is so small that it gives more points than the limit on faces; raise it");
    }
    Ok(())
}

fn highest_in_mask(cut: &Cut, fragment: usize, masked: &Masked, settings: &SensorSettings) -> f64 {
    let mut highest = 0.0;
    for facet in cut.facets(fragment) {
        let level_at = masked.across(&facet);
        let values = facet.samples(settings.spacing).map(|weights| settings.gradient.at(level_at(weights)));
        highest = values.fold(highest, f64::max);
    }
    highest
}

/// A value that falls from 1 at one side of the box of what may break to 0 at the opposite side.
struct Ramp {
    bounds: Bounds,
    axis: usize,
    /// It is 1 at the side with the higher coordinate.
    starts_high: bool,
}

impl Ramp {
    fn new(source: &Sensed, from_to: FromTo, notes: &mut Notes) -> Self {
        const AXIS_NAMES: [&str; 3] = ["X", "Y", "Z"];
        let selected = (0..source.cut.patches.len()).filter(|&fragment| source.is_selected(fragment));
        let bounds = Bounds::around(selected.map(|fragment| source.cut.patches[fragment].bounds));
        let mut axis = match from_to {
            FromTo::LeftRight | FromTo::RightLeft => 0,
            FromTo::BottomTop | FromTo::TopBottom => 1,
            FromTo::BackFront | FromTo::FrontBack => 2,
        };
        let starts_high = match from_to {
            FromTo::RightLeft | FromTo::TopBottom | FromTo::FrontBack => true,
            FromTo::LeftRight | FromTo::BottomTop | FromTo::BackFront => false,
        };
        if bounds.extent()[axis] <= 1e-6 * bounds.size() && !bounds.is_empty() {
            let flat = AXIS_NAMES[axis];
            axis = bounds.extent().max_position();
            let longest = AXIS_NAMES[axis];
            notes.add(
                "flat_source",
                format!("the source is flat along {flat}, so it breaks along {longest} instead"),
            );
        }
        Self { bounds, axis, starts_high }
    }

    fn at(&self, coordinate: f64) -> f64 {
        let from_zero = if self.starts_high {
            coordinate - self.bounds.min[self.axis]
        } else {
            self.bounds.max[self.axis] - coordinate
        };
        from_zero / self.bounds.extent()[self.axis]
    }

    /// The highest value of `gradient` over the ramp's values in a fragment's box.
    fn highest_in(&self, fragment: Bounds, gradient: &Gradient) -> f64 {
        let at_min = self.at(fragment.min[self.axis]);
        let at_max = self.at(fragment.max[self.axis]);
        gradient.highest(at_min.min(at_max), at_min.max(at_max))
    }
}
