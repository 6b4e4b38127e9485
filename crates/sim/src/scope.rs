//! Evaluates the inputs of a rule, for one moment and at most one particle.
//!
//! Evaluation changes nothing, and its random numbers are hashes of the rule, the purpose and the particle's ID. So
//! inputs can be read in any order and on any thread, with the same results.

use flinders_job::{Result, bail};
use flinders_value::expr::{Datum, Expr};
use flinders_value::{Amount, Choice, Random};
use glam::DVec3;

use crate::input::{Feed, Input, Quantity};
use crate::particles::ParticleInfo;
use crate::step::{Clock, Scope};
use crate::variables::{CLOCK_VARIABLES, Getter, ParticleView, VARIABLES, Variable};
use crate::world::ContactMaterial;

/// The largest fraction of a size that an expression or a stream can give. It keeps the length finite.
const LARGEST_SHARE: f64 = 1e15;

impl<'a> Scope<'a> {
    /// The same scope for the particle in `row`.
    pub fn of(&self, row: usize) -> Self {
        Self { row: Some(row), ..*self }
    }

    /// The same scope at another time.
    pub fn at(&self, time: f64) -> Self {
        Self { clock: Clock::At(time), ..*self }
    }

    /// What the clock shows, in seconds.
    pub fn time(&self) -> Result<f64> {
        match self.clock {
            Clock::At(time) => Ok(time),
            Clock::Set(input) => self.at(self.step.time).number(input),
        }
    }

    pub fn info(&self) -> Option<&'a ParticleInfo> {
        self.row.map(|row| &self.world.particles.info[row])
    }

    /// The scope's particle, if it has one.
    pub fn seen(&self) -> Option<ParticleView<'a>> {
        let row = self.row?;
        let particles = &self.world.particles;
        Some(ParticleView {
            info: &particles.info[row],
            motion: &particles.motion[row],
            death: particles.death[row],
            now: self.step.tick,
            tick_seconds: self.step.whole_seconds,
        })
    }

    /// The particle's own random numbers for a `purpose`. They are the same in every tick.
    pub fn draw(&self, purpose: &str) -> Random {
        let id = self.info().map_or(0, |info| info.id.0.into());
        self.random.named(purpose).with(id)
    }

    /// The value of `variable`, where the clock shows `time`. Without a particle, a particle's variables are 0.
    pub fn variable(&self, variable: &Variable, time: f64) -> DVec3 {
        match variable.getter {
            Getter::Seconds => DVec3::splat(time),
            Getter::Frames => DVec3::splat(time * self.step.fps),
            Getter::Number(get) => DVec3::splat(self.seen().map_or(0.0, |particle| get(&particle))),
            Getter::Vector(get) => self.seen().map_or(DVec3::ZERO, |particle| get(&particle)),
        }
    }

    fn evaluate(&self, input: &Input) -> Result<Quantity> {
        match &input.feed {
            Feed::Constant(quantity) => Ok(*quantity),
            Feed::Steps(curve) => {
                let (before, _, _) = curve.around(self.time()?);
                Ok(*before)
            }
            Feed::Curve(curve) => {
                let (before, after, fraction) = curve.around(self.time()?);
                Ok(before.lerp(*after, fraction))
            }
            Feed::Expression(expr, arguments, reading) => {
                let lanes = self.evaluate_expression(input.key, expr, arguments)?;
                self.clamp_to_range(reading.apply(lanes), input)
            }
            Feed::Stream(stream, reading) => {
                let lanes = self.step.streams.value(*stream, self)?;
                self.clamp_to_range(reading.apply(lanes), input)
            }
        }
    }

    /// The clock and the arguments are evaluated only if `expr` uses them, since they can be slow and can fail.
    fn evaluate_expression(&self, key: &str, expr: &Expr, arguments: &[Input]) -> Result<DVec3> {
        let uses_clock = (0..CLOCK_VARIABLES).any(|index| expr.uses(index));
        let time = if uses_clock { self.time()? } else { 0.0 };

        let mut argument_values = Vec::with_capacity(arguments.len());
        for (index, argument) in arguments.iter().enumerate() {
            let is_used = expr.uses(VARIABLES.len() + index);
            argument_values.push(if is_used { self.vector(argument)? } else { DVec3::ZERO });
        }

        let look_up = |index: usize| match VARIABLES.get(index) {
            Some(variable) => Datum::Lanes(self.variable(variable, time)),
            None => Datum::Lanes(argument_values[index - VARIABLES.len()]),
        };
        expr.finite(self.draw(key), look_up)
            .map_err(|error| error.about(format_args!("`{key}` at {:.3} s", self.step.time)))
    }

    /// Constants and keys are checked when the graph is read, but a computed value can only be checked here.
    fn clamp_to_range(&self, value: Quantity, input: &Input) -> Result<Quantity> {
        if !(value.lanes.is_finite() && value.share.is_finite()) {
            bail!("`{}` has no finite value at {:.3} s", input.key, self.step.time);
        }
        let (least, most) = input.range;
        Ok(Quantity {
            lanes: value.lanes.map(|lane| lane.clamp(least, most)),
            share: value.share.clamp(0.0, LARGEST_SHARE),
        })
    }

    pub fn number(&self, input: &Input) -> Result<f64> {
        Ok(self.evaluate(input)?.lanes.x)
    }

    /// A length that may be a percentage of a size which is not known yet.
    pub fn amount(&self, input: &Input) -> Result<Amount> {
        Ok(self.evaluate(input)?.amount())
    }

    /// A length, where a percentage is of `size`.
    pub fn length(&self, input: &Input, size: f64) -> Result<f64> {
        Ok(self.amount(input)?.of(size))
    }

    /// The nearest whole number that is not negative.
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

    /// A vector. A single number fills all three lanes.
    pub fn vector(&self, input: &Input) -> Result<DVec3> {
        Ok(self.evaluate(input)?.lanes)
    }

    /// An angular velocity in radians a second. A single number is a rate about a random axis.
    pub fn spin(&self, input: &Input) -> Result<DVec3> {
        let axis = if input.is_vector() { DVec3::ONE } else { self.draw("spin axis").direction() };
        let radians_per_degree = 1f64.to_radians();
        Ok(self.vector(input)? * axis * radians_per_degree)
    }

    /// The friction and the bounce of a surface.
    pub fn contact_material(&self, friction: &Input, bounce: &Input) -> Result<ContactMaterial> {
        Ok(ContactMaterial { friction: self.number(friction)?, bounce: self.number(bounce)? })
    }

    /// Reads an input that may be missing, with one of the methods above: `scope.optional(input, Scope::number)`.
    pub fn optional<T>(
        &self,
        input: &Option<Input>,
        read: impl Fn(&Self, &Input) -> Result<T>,
    ) -> Result<Option<T>> {
        match input {
            Some(input) => read(self, input).map(Some),
            None => Ok(None),
        }
    }
}
