//! The types of expressions, and the rules by which their units combine.

use serde::Serialize;

use crate::units::{Dim, Unit};

/// What a number or a vector measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Measure {
    /// No unit was written. It takes the unit of whatever it is added to or compared with.
    Bare,
    /// A percentage, held as a fraction.
    Share,
    Of(Dim),
}

impl Measure {
    pub fn of(unit: Unit) -> Self {
        if unit == Unit::Percent { Self::Share } else { Self::of_dim(unit.dim()) }
    }

    /// Where the units have cancelled, the number is bare.
    pub(super) fn of_dim(dim: Dim) -> Self {
        if dim == Dim::NONE { Self::Bare } else { Self::Of(dim) }
    }

    fn dim(self) -> Dim {
        match self {
            Self::Of(dim) => dim,
            Self::Bare | Self::Share => Dim::NONE,
        }
    }

    /// The measure of a sum, if the two can be added.
    fn common(self, other: Self) -> Option<Self> {
        if self == Self::Bare {
            Some(other)
        } else if other == Self::Bare || other == self {
            Some(self)
        } else {
            None
        }
    }

    /// The measure of a product. A percentage of a bare number or of a percentage is a percentage.
    pub(super) fn times(self, other: Self) -> Self {
        let product = Self::of_dim(self.dim().times(other.dim(), 1));
        let has_share = self == Self::Share || other == Self::Share;
        if product == Self::Bare && has_share { Self::Share } else { product }
    }

    /// The measure of a quotient. A percentage stays one unless it is divided by another, or by a unit.
    pub(super) fn over(self, divisor: Self) -> Self {
        let quotient = Self::of_dim(self.dim().times(divisor.dim(), -1));
        let keeps_share = self == Self::Share && divisor != Self::Share;
        if quotient == Self::Bare && keeps_share { Self::Share } else { quotient }
    }
}

/// The type of a variable or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Type {
    Number(Measure),
    Vector(Measure),
    Bool,
    Text,
}

impl Type {
    /// A number without a unit.
    pub const PLAIN: Self = Self::Number(Measure::Bare);

    pub fn number(unit: Unit) -> Self {
        Self::Number(Measure::Of(unit.dim()))
    }

    pub fn vector(unit: Unit) -> Self {
        Self::Vector(Measure::Of(unit.dim()))
    }

    /// What it measures, if it is a number or a vector.
    pub(super) fn measure(self) -> Option<Measure> {
        match self {
            Self::Number(measure) | Self::Vector(measure) => Some(measure),
            Self::Bool | Self::Text => None,
        }
    }

    /// The one type that both can have, as the two sides of a sum or a comparison must.
    pub fn common(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Number(own), Self::Number(others)) => own.common(others).map(Self::Number),
            (Self::Vector(own), Self::Vector(others)) => own.common(others).map(Self::Vector),
            _ => (self == other).then_some(self),
        }
    }

    /// Its name with an article, for a message.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Number(Measure::Bare) => "a number",
            Self::Number(Measure::Share) => "a percentage",
            Self::Number(Measure::Of(dim)) => dim.describe(),
            Self::Vector(_) => "a vector",
            Self::Bool => "true or false",
            Self::Text => "text",
        }
    }
}
