//! The one mechanism behind every value of a rule: a constant, a curve, an expression or a stream.

use flinders_value::expr::{Datum, Expr, Measure, Type};
use flinders_value::{Amount, Curve, Random, Result, Unit, bail};
use glam::DVec3;

use crate::rule::Step;
use crate::stream::Stream;
use crate::world::World;

/// A number in all three lanes, or a vector; and a share of a size, for lengths.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quantity {
    pub lanes: DVec3,
    pub share: f64,
}

impl Quantity {
    pub fn vector(lanes: DVec3) -> Self {
        Self { lanes, share: 0.0 }
    }

    pub fn amount(self) -> Amount {
        Amount { fixed: self.lanes.x, share: self.share }
    }

    /// The result of an expression of the type `result`, for a value that is measured in `unit`.
    pub fn of_result(lanes: DVec3, result: Type, unit: Unit) -> Self {
        match result {
            Type::Number(Measure::Share) if unit != Unit::Percent => Amount::share(lanes.x).into(),
            Type::Number(Measure::Bare) => Amount::fixed(unit.bare(lanes.x)).into(),
            _ => Self::vector(lanes),
        }
    }
}

impl From<Amount> for Quantity {
    fn from(amount: Amount) -> Self {
        Self { lanes: DVec3::splat(amount.fixed), share: amount.share }
    }
}

/// Where a value comes from.
#[derive(Clone, Debug)]
pub enum Source {
    Constant(Quantity),
    Curve(Curve<Quantity>),
    /// A curve that jumps at its keys, for switches and choices.
    Steps(Curve<Quantity>),
    /// It was compiled with [`variables`].
    Expression(Expr, Unit),
    Stream(Stream),
}

/// A value of a rule.
#[derive(Clone, Debug)]
pub struct Input {
    pub key: &'static str,
    pub source: Source,
    pub is_vector: bool,
    /// What an expression or a stream gives is held within this.
    pub range: (f64, f64),
}

/// What a rule's expressions can use. From `id` on, they are of the particle: for values read at birth, the fragment.
pub fn variables() -> [(&'static str, Type); 12] {
    [
        ("time", Type::number(Unit::Time)),
        ("frame", Type::PLAIN),
        ("id", Type::PLAIN),
        ("generation", Type::PLAIN),
        ("age", Type::number(Unit::Time)),
        ("centre", Type::vector(Unit::Length)),
        ("center", Type::vector(Unit::Length)),
        ("velocity", Type::vector(Unit::Speed)),
        ("normal", Type::Vector(Measure::Bare)),
        ("area", Type::number(Unit::Area)),
        ("volume", Type::number(Unit::Volume)),
        ("size", Type::number(Unit::Length)),
    ]
}

/// The moment and the particle for which values are read.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub world: &'a World,
    pub step: &'a Step<'a>,
    pub row: Option<usize>,
    /// The root of the rule's random numbers.
    pub random: Random,
}

impl Scope<'_> {
    /// The particle's own branch of random numbers for a `purpose`. It is the same in every tick.
    pub fn draw(&self, purpose: &str) -> Random {
        self.random.named(purpose).with(self.row.map_or(0, |row| self.world.particles.facts[row].id.0.into()))
    }

    fn variable(&self, index: usize) -> DVec3 {
        let (step, particles) = (self.step, &self.world.particles);
        let particle = self.row.map(|row| (&particles.facts[row], &particles.motion[row]));
        DVec3::splat(match (index, particle) {
            (0, _) => step.time,
            (1, _) => step.time * step.fps,
            (_, None) => 0.0,
            (2, Some((facts, _))) => facts.id.0.into(),
            (3, Some((facts, _))) => facts.generation.into(),
            (4, Some((facts, _))) => (step.tick.0 - facts.birth.0) as f64 * step.seconds,
            (5 | 6, Some((_, motion))) => return motion.pose.position,
            (7, Some((_, motion))) => return motion.velocity,
            (8, Some((facts, motion))) => return motion.pose.rotation * facts.body.build().skin.outward,
            (9, Some((facts, _))) => facts.body.build().skin.area,
            (10, Some((facts, _))) => facts.body.build().volume,
            (_, Some((facts, _))) => facts.body.build().size,
        })
    }

    fn read(&self, input: &Input) -> Result<Quantity> {
        let found = match &input.source {
            Source::Constant(quantity) => return Ok(*quantity),
            Source::Steps(curve) => return Ok(*curve.around(self.step.time).0),
            Source::Curve(curve) => {
                let (from, to, share) = curve.around(self.step.time);
                let lanes = from.lanes + (to.lanes - from.lanes) * share;
                return Ok(Quantity { lanes, share: from.share + (to.share - from.share) * share });
            }
            Source::Expression(expr, unit) => {
                let lanes = expr.evaluate(self.draw(input.key), |index| Datum::Lanes(self.variable(index)));
                Quantity::of_result(lanes, expr.result(), *unit)
            }
            Source::Stream(stream) => {
                let particle = self.row.map(|row| &self.world.particles.facts[row]);
                Quantity::vector(self.step.streams.value(*stream, particle))
            }
        };
        if !(found.lanes.is_finite() && found.share.is_finite()) {
            bail!(
                "`{}` has no finite value at {:.3} s; is it a division by zero?",
                input.key,
                self.step.time
            );
        }
        let (least, most) = input.range;
        Ok(Quantity { lanes: found.lanes.map(|lane| lane.clamp(least, most)), share: found.share.max(0.0) })
    }

    pub fn number(&self, input: &Input) -> Result<f64> {
        Ok(self.read(input)?.lanes.x)
    }

    /// A length, where percentages are of `size`.
    pub fn length(&self, input: &Input, size: f64) -> Result<f64> {
        Ok(self.read(input)?.amount().of(size))
    }

    /// A count, or the index of a choice.
    pub fn whole(&self, input: &Input) -> Result<usize> {
        Ok(self.number(input)?.round() as usize)
    }

    pub fn switch(&self, input: &Input) -> Result<bool> {
        Ok(self.number(input)? != 0.0)
    }

    pub fn vector(&self, input: &Input) -> Result<DVec3> {
        Ok(self.read(input)?.lanes)
    }

    /// An angular velocity in radians a second. A single number is a rate about a random axis.
    pub fn spin(&self, input: &Input) -> Result<DVec3> {
        let axis = if input.is_vector { DVec3::ONE } else { self.draw("spin axis").direction() };
        Ok(self.vector(input)? * axis * 1f64.to_radians())
    }
}

impl Input {
    /// Whether it is the same for every particle.
    pub(crate) fn is_uniform(&self) -> bool {
        !matches!(self.source, Source::Expression(..) | Source::Stream(_))
    }
}
