//! The numeric values of rules. Each is an [`Input`], which is fed by a constant, a curve, an expression or another
//! rule's output. `Scope` evaluates one for a given particle and time.
//!
//! Numbers, vectors, switches and choices all travel as three floats, called lanes. A number fills all three, a
//! switch is 0 or 1, and a choice is the index of its option.

use flinders_value::expr::{Expr, Measure, Type};
use flinders_value::{Amount, Curve, Unit};
use glam::DVec3;
use serde::Serialize;

use crate::variables::{CLOCK_VARIABLES, VARIABLES};
use crate::wire::Stream;

/// The value of an input at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Quantity {
    /// A vector, or a number in all three lanes.
    pub lanes: DVec3,
    /// For a length: a fraction of some size, such as the source's, which is added once that size is known.
    pub share: f64,
}

impl Quantity {
    pub fn vector(lanes: DVec3) -> Self {
        Self { lanes, share: 0.0 }
    }

    pub fn amount(self) -> Amount {
        Amount { fixed: self.lanes.x, share: self.share }
    }

    /// Interpolates linearly, from `self` at a `fraction` of 0 to `other` at 1.
    pub(crate) fn lerp(self, other: Self, fraction: f64) -> Self {
        Self {
            lanes: self.lanes + (other.lanes - self.lanes) * fraction,
            share: self.share + (other.share - self.share) * fraction,
        }
    }
}

impl From<Amount> for Quantity {
    fn from(amount: Amount) -> Self {
        Self { lanes: DVec3::splat(amount.fixed), share: amount.share }
    }
}

/// How an input converts the result of an expression or a stream to its own unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Reading {
    /// No conversion.
    Same,
    /// The input is a percentage and the result has no unit, so 50 means 0.5.
    Hundredths,
    /// The input is a length and the result is a percentage, so it is a fraction of a size.
    ShareOfSize,
}

impl Reading {
    /// The conversion of a `result` for an input in `unit`. `takes_shares` says whether the input accepts a
    /// percentage of a size.
    pub fn of(result: Type, unit: Unit, takes_shares: bool) -> Self {
        if result == Type::Number(Measure::Share) && takes_shares {
            Self::ShareOfSize
        } else if result == Type::Number(Measure::Bare) && unit == Unit::Percent {
            Self::Hundredths
        } else {
            Self::Same
        }
    }

    pub fn apply(self, lanes: DVec3) -> Quantity {
        match self {
            Self::Same => Quantity::vector(lanes),
            Self::Hundredths => Quantity::vector(lanes / 100.0),
            Self::ShareOfSize => Amount::share(lanes.x).into(),
        }
    }
}

/// Where an input's value comes from.
#[derive(Clone, Debug, Serialize)]
pub enum Feed {
    Constant(Quantity),
    /// Keys over time, interpolated linearly.
    Curve(Curve<Quantity>),
    /// Keys over time, each of which holds until the next. Switches and choices are animated so.
    Steps(Curve<Quantity>),
    /// An expression and its arguments. Its variables are those of [`crate::variables()`], followed by one for each
    /// argument.
    Expression(Expr, Vec<Input>, Reading),
    /// An output of another rule.
    Stream(Stream, Reading),
}

/// A numeric value of a rule.
#[derive(Clone, Debug, Serialize)]
pub struct Input {
    /// The parameter's key. It names the input in errors, and labels its random numbers.
    pub key: &'static str,
    pub feed: Feed,
    /// The type of what the feed gives.
    pub given: Type,
    /// The least and the greatest value. The result of an expression or a stream is clamped to them.
    pub range: (f64, f64),
}

impl Input {
    pub fn constant(key: &'static str, number: f64) -> Self {
        Self {
            key,
            feed: Feed::Constant(Amount::fixed(number).into()),
            given: Type::PLAIN,
            range: (number, number),
        }
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.given, Type::Vector(_))
    }

    pub(crate) fn is_constant(&self) -> bool {
        matches!(self.feed, Feed::Constant(_))
    }

    /// Whether it is sure to be the same for every particle, so that it can be evaluated once for all of them.
    pub(crate) fn is_uniform(&self) -> bool {
        match &self.feed {
            Feed::Constant(_) | Feed::Curve(_) | Feed::Steps(_) => true,
            Feed::Expression(expr, arguments, _) => {
                let mut per_particle = CLOCK_VARIABLES..VARIABLES.len() + arguments.len();
                !expr.is_random() && !per_particle.any(|index| expr.uses(index))
            }
            Feed::Stream(..) => false,
        }
    }

    /// Whether it may change as time goes by, for a particle that does not change.
    pub(crate) fn is_animated(&self) -> bool {
        match &self.feed {
            Feed::Constant(_) => false,
            Feed::Curve(_) | Feed::Steps(_) | Feed::Stream(..) => true,
            Feed::Expression(expr, ..) => {
                let mut variables = VARIABLES.iter().enumerate();
                variables.any(|(index, variable)| variable.follows_time() && expr.uses(index))
            }
        }
    }
}
