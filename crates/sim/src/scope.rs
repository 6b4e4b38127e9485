//! Reads a rule's values, for one moment and one particle.

use flinders_job::{Result, bail};
use flinders_value::expr::Datum;
use flinders_value::{Amount, Choice, Random};
use glam::DVec3;

use crate::input::{Feed, Input, Quantity};
use crate::particles::Facts;
use crate::rule::Step;
use crate::variables::{OF_CLOCK, Read, Seen, VARIABLES};
use crate::world::{Grip, World};

/// What curves and `time` go by.
#[derive(Clone, Copy)]
pub(crate) enum Clock<'a> {
    At(f64),
    /// A value of the rule, which goes by the simulation's own time.
    Set(&'a Input),
}

#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub world: &'a World,
    pub step: &'a Step<'a>,
    pub row: Option<usize>,
    /// The root of the rule's random numbers.
    pub random: Random,
    pub clock: Clock<'a>,
}

impl<'a> Scope<'a> {
    /// The same for another particle.
    pub fn of(&self, row: usize) -> Self {
        Self { row: Some(row), ..*self }
    }

    /// The same at another time.
    pub fn at(&self, time: f64) -> Self {
        Self { clock: Clock::At(time), ..*self }
    }

    pub fn time(&self) -> Result<f64> {
        match self.clock {
            Clock::At(time) => Ok(time),
            Clock::Set(input) => self.at(self.step.time).number(input),
        }
    }

    pub fn facts(&self) -> Option<&'a Facts> {
        self.row.map(|row| &self.world.particles.facts[row])
    }

    pub fn seen(&self) -> Option<Seen<'a>> {
        let (particles, step) = (&self.world.particles, self.step);
        self.row.map(|row| Seen {
            facts: &particles.facts[row],
            motion: &particles.motion[row],
            death: particles.death[row],
            step,
        })
    }

    /// The particle's own branch of random numbers for a `purpose`. It is the same in every tick.
    pub fn draw(&self, purpose: &str) -> Random {
        self.random.named(purpose).with(self.facts().map_or(0, |facts| facts.id.0.into()))
    }

    /// One of [`VARIABLES`] at `time`. Without a particle, those of a particle are 0.
    pub fn variable(&self, index: usize, time: f64) -> DVec3 {
        match (&VARIABLES[index].read, self.seen()) {
            (Read::Clock { in_frames }, _) => {
                DVec3::splat(if *in_frames { time * self.step.fps } else { time })
            }
            (Read::Number(read), Some(seen)) => DVec3::splat(read(&seen)),
            (Read::Vector(read), Some(seen)) => read(&seen),
            (_, None) => DVec3::ZERO,
        }
    }

    fn read(&self, input: &Input) -> Result<Quantity> {
        let found = match &input.feed {
            Feed::Constant(quantity) => return Ok(*quantity),
            Feed::Steps(curve) => return Ok(*curve.around(self.time()?).0),
            Feed::Curve(curve) => {
                let (from, to, share) = curve.around(self.time()?);
                let lanes = from.lanes + (to.lanes - from.lanes) * share;
                return Ok(Quantity { lanes, share: from.share + (to.share - from.share) * share });
            }
            Feed::Expression(expr, own, reading) => {
                let time = if (0..OF_CLOCK).any(|index| expr.uses(index)) { self.time()? } else { 0.0 };
                let used = |(at, input)| {
                    if expr.uses(VARIABLES.len() + at) { self.vector(input) } else { Ok(DVec3::ZERO) }
                };
                let own = own.iter().enumerate().map(used).collect::<Result<Vec<_>>>()?;
                let variable = |index: usize| {
                    Datum::Lanes(
                        index
                            .checked_sub(VARIABLES.len())
                            .map_or_else(|| self.variable(index, time), |at| own[at]),
                    )
                };
                let lanes = expr.finite(self.draw(input.key), variable);
                reading.apply(lanes.map_err(|error| {
                    error.about(format_args!("`{}` at {:.3} s", input.key, self.step.time))
                })?)
            }
            Feed::Stream(stream, reading) => reading.apply(self.step.streams.value(*stream, self)?),
        };
        if !(found.lanes.is_finite() && found.share.is_finite()) {
            bail!("`{}` has no finite value at {:.3} s", input.key, self.step.time);
        }
        let (least, most) = input.range;
        Ok(Quantity {
            lanes: found.lanes.map(|lane| lane.clamp(least, most)),
            share: found.share.clamp(0.0, 1e15),
        })
    }

    pub fn number(&self, input: &Input) -> Result<f64> {
        Ok(self.read(input)?.lanes.x)
    }

    /// A length that may be a percentage of a size.
    pub fn amount(&self, input: &Input) -> Result<Amount> {
        Ok(self.read(input)?.amount())
    }

    /// A length, where percentages are of `size`.
    pub fn length(&self, input: &Input, size: f64) -> Result<f64> {
        Ok(self.amount(input)?.of(size))
    }

    /// A count, or the index of a choice.
    pub fn whole(&self, input: &Input) -> Result<usize> {
        Ok(self.number(input)?.round() as usize)
    }

    /// The option that a choice has.
    pub fn choice<T: Choice>(&self, input: &Input) -> Result<T> {
        Ok(T::from_index(self.whole(input)?))
    }

    pub fn switch(&self, input: &Input) -> Result<bool> {
        Ok(self.number(input)? != 0.0)
    }

    pub fn vector(&self, input: &Input) -> Result<DVec3> {
        Ok(self.read(input)?.lanes)
    }

    /// An angular velocity in radians a second. A single number is a rate about a random axis.
    pub fn spin(&self, input: &Input) -> Result<DVec3> {
        let axis = if input.is_vector() { DVec3::ONE } else { self.draw("spin axis").direction() };
        Ok(self.vector(input)? * axis * 1f64.to_radians())
    }

    pub fn grip(&self, friction: &Input, bounce: &Input) -> Result<Grip> {
        Ok(Grip { friction: self.number(friction)?, bounce: self.number(bounce)? })
    }

    /// `read` for an input that may be missing.
    pub fn optional<T>(
        &self,
        input: &Option<Input>,
        read: impl Fn(&Self, &Input) -> Result<T>,
    ) -> Result<Option<T>> {
        input.as_ref().map(|input| read(self, input)).transpose()
    }
}
