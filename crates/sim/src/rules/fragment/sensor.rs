//! When fragments break off: each has the highest sensor value of its points, and goes when that passes the threshold.

use std::sync::Arc;

use flinders_geom::cut::Cut;
use flinders_geom::mask::{Mask, Masked};
use flinders_job::{Notes, Result, bail};
use flinders_mesh::{Bounds, Light, Pose};
use flinders_value::{Gradient, Random};
use rayon::prelude::*;

use super::light::{Lighting, Lit};
use super::source::Sensed;
use crate::{Given, Input};

#[derive(Clone)]
pub struct Breaking {
    /// Without one, 1 while lights or helpers are on, and otherwise 0.
    pub threshold: Option<Input>,
    /// The side at which the value is 1: bottom, top, back, front, left, right.
    pub from_to: Input,
    pub mask_on: Input,
    pub mask: Option<Given<Mask>>,
    pub gradient: Given<Gradient>,
    pub lighting: Lighting,
    /// How far apart masks and lights are sampled.
    pub spacing: Input,
    pub variation: Input,
}

/// What the values come from. They are found again whenever it changes.
#[derive(Clone, PartialEq)]
struct Basis {
    from_to: usize,
    mask: Option<Mask>,
    gradient: Gradient,
    spacing: f64,
    variation: f64,
    lighting: Option<LightBasis>,
}

#[derive(Clone, PartialEq)]
struct LightBasis {
    lights: Vec<Light>,
    backs: bool,
    pose: Pose,
    /// No value under it is looked for.
    threshold: f64,
    /// How many fragments cast shadows.
    attached: usize,
}

#[derive(Clone, Default)]
pub(super) struct Sensors {
    basis: Option<Basis>,
    masked: Option<Masked>,
    pub values: Arc<Vec<f64>>,
    /// The fragments that have not fired, with the highest value last.
    waiting: Vec<u32>,
}

impl Breaking {
    fn basis(&self, source: &Sensed, threshold: f64) -> Result<Basis> {
        let (scope, streams) = (&source.scope, source.scope.step.streams);
        let mask = match (scope.switch(&self.mask_on)?, &self.mask) {
            (true, None) => bail!("`mask_on` is on, but there is no `mask`"),
            (is_on, mask) => mask.as_ref().filter(|_| is_on).and_then(|mask| streams.mask(mask)).cloned(),
        };
        let lighting = self.lighting.read(scope)?.map(|(lights, backs)| LightBasis {
            lights,
            backs,
            pose: source.motion.pose,
            threshold,
            attached: source.remains.count,
        });
        Ok(Basis {
            from_to: scope.whole(&self.from_to)?,
            mask,
            gradient: streams.gradient(&self.gradient),
            spacing: source.length(&self.spacing)? / source.scale(),
            variation: scope.number(&self.variation)?,
            lighting,
        })
    }
}

impl Sensors {
    /// Takes out the fragments that break at `threshold`. At 0, that is all of them.
    pub fn fire(
        &mut self,
        rule: &Breaking,
        source: &Sensed,
        threshold: f64,
        notes: &mut Notes,
    ) -> Result<Vec<usize>> {
        let (basis, attached) = (rule.basis(source, threshold)?, &source.remains.attached);
        if self.basis.as_ref() != Some(&basis) {
            self.measure(&basis, source, notes)?;
            self.basis = Some(basis);
        }
        let staying = self
            .waiting
            .partition_point(|&fragment| threshold > 0.0 && self.values[fragment as usize] <= threshold);
        Ok(self
            .waiting
            .drain(staying..)
            .map(|fragment| fragment as usize)
            .filter(|&fragment| attached[fragment])
            .collect())
    }

    fn measure(&mut self, basis: &Basis, source: &Sensed, notes: &mut Notes) -> Result<()> {
        let (cut, attached) = (source.cut, &source.remains.attached);
        if self.basis.as_ref().map(|old| &old.mask) != Some(&basis.mask) {
            let masked = basis.mask.as_ref().map(|mask| mask.on(&cut.source)).transpose();
            self.masked = masked.map_err(|error| error.about("`mask`"))?;
        }
        if basis.mask.is_some() || basis.lighting.is_some() {
            let samples =
                (source.area + cut.source.bounds().size() * basis.spacing) / (basis.spacing * basis.spacing);
            if samples.is_nan() || samples > source.scope.step.context.limits.faces as f64 {
                bail!(
                    "`sensor_spacing` is so small that it gives more points than the limit on faces; raise it"
                );
            }
        }
        let lit = basis.lighting.as_ref().map(|own| Lit::new(source, &own.lights, own.backs));
        let ramp = (basis.mask.is_none() && lit.is_none()).then(|| ramp(cut, basis.from_to, notes));
        let (masked, random) = (self.masked.as_ref(), source.scope.random.named("variation"));
        let value = |fragment: usize| {
            let kept = kept(random, fragment, basis.variation);
            kept * match (&basis.lighting, &lit, &ramp, masked) {
                _ if !attached[fragment] => 0.0,
                (Some(own), Some(lit), ..) => {
                    let mask = masked.map(|masked| (masked, &basis.gradient));
                    lit.brightest(fragment, own.threshold / kept, basis.spacing, mask)
                }
                (.., Some(ramp), _) => ramp(cut.patches[fragment].bounds, &basis.gradient),
                (.., masked) => masked.map_or(0.0, |masked| whitest(cut, fragment, masked, basis)),
            }
        };
        let values: Vec<f64> = (0..attached.len()).into_par_iter().with_min_len(8).map(value).collect();
        self.waiting = flinders_mesh::indices_where(values.len(), |fragment| attached[fragment]);
        self.waiting.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
        self.values = Arc::new(values);
        Ok(())
    }
}

/// The share of its values that variation leaves a fragment.
fn kept(random: Random, fragment: usize, variation: f64) -> f64 {
    1.0 - variation * random.with(fragment as u64).unit()
}

fn whitest(cut: &Cut, fragment: usize, masked: &Masked, basis: &Basis) -> f64 {
    let of_facet = |facet| {
        let level = masked.across(&facet);
        facet.samples(basis.spacing).map(|weights| basis.gradient.at(level(weights))).fold(0.0, f64::max)
    };
    cut.facets(fragment).map(of_facet).fold(0.0, f64::max)
}

/// A function for the highest value in a box, where values fall from 1 on one side of the source to 0 on the other.
fn ramp(cut: &Cut, choice: usize, notes: &mut Notes) -> impl Fn(Bounds, &Gradient) -> f64 + use<> {
    let bounds = Bounds::around(cut.patches.iter().map(|patch| patch.bounds));
    let (mut axis, from_high) = ([1, 2, 0][choice / 2], choice % 2 == 1);
    if bounds.extent()[axis] <= 1e-6 * bounds.size() && !cut.patches.is_empty() {
        let (flat, longest) = (axis, bounds.extent().max_position());
        let [flat, used] = [flat, longest].map(|axis| ["X", "Y", "Z"][axis]);
        notes.add(
            "flat_source",
            format!("the source is flat along {flat}, so it breaks along {used} instead"),
        );
        axis = longest;
    }
    move |own, gradient| {
        let value = |place: f64| if from_high { place - bounds.min[axis] } else { bounds.max[axis] - place };
        let [a, b] = [own.min[axis], own.max[axis]].map(|place| value(place) / bounds.extent()[axis]);
        gradient.highest(a.min(b), a.max(b))
    }
}
