//! The one mechanism behind every value of a rule: a constant, a curve, an expression or a stream.

use flinders_value::expr::{Expr, Measure, Type};
use flinders_value::{Amount, Curve, Unit};
use glam::DVec3;
use serde::Serialize;

use crate::stream::Stream;
use crate::variables::{OF_CLOCK, VARIABLES};

/// A number in all three lanes, or a vector; and a share of a size, for lengths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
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
}

impl From<Amount> for Quantity {
    fn from(amount: Amount) -> Self {
        Self { lanes: DVec3::splat(amount.fixed), share: amount.share }
    }
}

/// What the number that an expression or a stream gives means to the value that takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Reading {
    Same,
    Hundredths,
    ShareOfSize,
}

impl Reading {
    /// For a `result` that is given to a value in `unit`, which may take shares of a size.
    pub fn of(result: Type, unit: Unit, takes_shares: bool) -> Self {
        match result {
            Type::Number(Measure::Share) if takes_shares => Self::ShareOfSize,
            Type::Number(Measure::Bare) if unit == Unit::Percent => Self::Hundredths,
            _ => Self::Same,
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

/// Where a value comes from.
#[derive(Clone, Debug, Serialize)]
pub enum Feed {
    Constant(Quantity),
    Curve(Curve<Quantity>),
    /// A curve that jumps at its keys, for switches and choices.
    Steps(Curve<Quantity>),
    /// It was compiled with [`crate::variables`], and then a variable for each of these inputs.
    Expression(Expr, Vec<Input>, Reading),
    Stream(Stream, Reading),
}

/// A value of a rule.
#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub key: &'static str,
    pub feed: Feed,
    /// The type of what its feed gives.
    pub given: Type,
    /// What an expression or a stream gives is held within this.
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

    /// Whether it is the same for every particle.
    pub(crate) fn is_uniform(&self) -> bool {
        match &self.feed {
            Feed::Expression(expr, own, _) => {
                !expr.is_random() && !(OF_CLOCK..VARIABLES.len() + own.len()).any(|index| expr.uses(index))
            }
            feed => !matches!(feed, Feed::Stream(..)),
        }
    }

    /// Whether it may change as time goes by, for a particle that does not change.
    pub(crate) fn is_animated(&self) -> bool {
        match &self.feed {
            Feed::Expression(expr, ..) => {
                let is_timed = |index: usize| index < OF_CLOCK || VARIABLES[index].name == "age";
                (0..VARIABLES.len()).any(|index| is_timed(index) && expr.uses(index))
            }
            _ => !self.is_constant(),
        }
    }
}
