//! Expressions with units and vectors: `piece >= 3 and area < 1cm2`, `normal * (2 + 3 * random())`.
//!
//! An expression is checked when it is compiled, so that evaluating it cannot meet a wrong type.

mod check;
mod parse;
mod token;

use glam::DVec3;
use serde::Serialize;

use flinders_job::{Limits, Result, bail};

use crate::{Dim, Random, Unit};

/// What a number or a vector measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Measure {
    /// No unit was written. It takes the unit of whatever it meets.
    Bare,
    /// A percentage, held as a fraction.
    Share,
    Of(Dim),
}

impl Measure {
    pub fn of(unit: Unit) -> Self {
        match unit {
            Unit::Plain => Self::Bare,
            Unit::Percent => Self::Share,
            unit => Self::Of(unit.dim()),
        }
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
    pub const PLAIN: Self = Self::Number(Measure::Bare);

    pub fn number(unit: Unit) -> Self {
        Self::Number(Measure::Of(unit.dim()))
    }

    pub fn vector(unit: Unit) -> Self {
        Self::Vector(Measure::Of(unit.dim()))
    }

    /// The type of a sum of the two, if they can be added.
    pub fn common(self, other: Self) -> Option<Self> {
        check::common(self, other)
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

/// A value during evaluation. A number fills all three lanes, and true is 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Datum<'a> {
    Lanes(DVec3),
    Text(&'a str),
}

impl Datum<'_> {
    pub fn number(number: f64) -> Self {
        Self::Lanes(DVec3::splat(number))
    }

    fn lanes(self) -> DVec3 {
        match self {
            Self::Lanes(lanes) => lanes,
            Self::Text(_) => DVec3::ZERO,
        }
    }
}

/// One step of a postfix program, which needs no recursion however long the expression is.
#[derive(Clone, Debug, Serialize)]
enum Step {
    Number(f64),
    Text(String),
    Variable(usize),
    Random,
    Equal,
    Choose,
    Vector,
    One(#[serde(skip)] fn(DVec3) -> DVec3),
    Two(#[serde(skip)] fn(DVec3, DVec3) -> DVec3),
}

/// A checked expression.
#[derive(Clone, Debug, Serialize)]
pub struct Expr {
    /// In a cache key, the text stands in for the functions of the steps, which cannot be serialised.
    text: String,
    steps: Vec<Step>,
    /// Where each step up to the last operator stands in the text.
    columns: Vec<usize>,
    result: Type,
}

impl Expr {
    /// Compiles `text`, which may use the named `variables`. An error gives the column.
    pub fn compile(text: &str, variables: &[(&str, Type)], fps: f64, limits: &Limits) -> Result<Self> {
        parse::parse(text, variables, fps, limits)
    }

    pub fn result(&self) -> Type {
        self.result
    }

    /// Whether it reads the variable at `index` of the list that it was compiled with.
    pub fn uses(&self, index: usize) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Variable(used) if *used == index))
    }

    pub fn is_random(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Random))
    }

    /// The result's lanes. `variable` gives each variable by its index; each `random()` branches `random`.
    pub fn evaluate<'a>(&'a self, random: Random, variable: impl Fn(usize) -> Datum<'a>) -> DVec3 {
        self.run(random, variable, |_, _| {})
    }

    /// The same, for a result that must be finite. An error gives the column at which it stopped being so.
    pub fn finite<'a>(&'a self, random: Random, variable: impl Fn(usize) -> Datum<'a>) -> Result<DVec3> {
        let result = self.evaluate(random, &variable);
        if result.is_finite() {
            return Ok(result);
        }
        let mut column = None;
        self.run(random, variable, |step, lanes| {
            if !lanes.is_finite() {
                column = column.or(self.columns.get(step));
            }
        });
        bail!("column {}: this has no finite value; is it a division by zero?", column.unwrap_or(&1))
    }

    fn run<'a>(
        &'a self,
        random: Random,
        variable: impl Fn(usize) -> Datum<'a>,
        mut watch: impl FnMut(usize, DVec3),
    ) -> DVec3 {
        let mut stack = Vec::with_capacity(8);
        for (index, step) in self.steps.iter().enumerate() {
            let mut pop = || stack.pop().unwrap_or(Datum::number(0.0));
            let value = match step {
                Step::Number(number) => Datum::number(*number),
                Step::Text(text) => Datum::Text(text),
                Step::Variable(index) => variable(*index),
                Step::Random => Datum::number(random.with(index as u64).unit()),
                Step::Equal => Datum::number(f64::from(pop() == pop())),
                Step::Choose => {
                    let (otherwise, then) = (pop(), pop());
                    if pop().lanes().x != 0.0 { then } else { otherwise }
                }
                Step::Vector => {
                    let (z, y, x) = (pop().lanes().x, pop().lanes().x, pop().lanes().x);
                    Datum::Lanes(DVec3::new(x, y, z))
                }
                Step::One(function) => Datum::Lanes(function(pop().lanes())),
                Step::Two(function) => {
                    let right = pop().lanes();
                    Datum::Lanes(function(pop().lanes(), right))
                }
            };
            watch(index, value.lanes());
            stack.push(value);
        }
        stack.pop().map_or(DVec3::ZERO, Datum::lanes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(text: &str) -> Result<DVec3> {
        let variables =
            [("area", Type::number(Unit::Area)), ("part", Type::Text), ("up", Type::Vector(Measure::Bare))];
        let values = [Datum::number(0.5e-4), Datum::Text("Lid"), Datum::Lanes(DVec3::Y)];
        let expr = Expr::compile(text, &variables, 24.0, &Limits::default())?;
        expr.finite(Random::new(0), |index| values[index])
    }

    #[test]
    fn arithmetic_follows_precedence_and_units() {
        for (text, expected) in [
            ("2 + 3 * 4", 14.0),
            ("-2 ^ 2", -4.0),
            ("10 - 3 - 2", 5.0),
            ("1m + 20cm", 1.2),
            ("6m/s * 12f", 3.0),
            ("6m/2", 3.0),
            ("50% * 4m", 2.0),
            ("sin(30deg) + cos(60)", 1.0),
            ("sqrt(4m2)", 2.0),
            ("length((3, 4, 0)) + up.y", 6.0),
            ("if(1 < 2, 5, 1 / 0)", 5.0),
            ("clamp(7, 0, 2) + mod(7, 4)", 5.0),
        ] {
            assert!((run(text).unwrap().x - expected).abs() < 1e-12, "{text}");
        }
        assert_eq!(run("up * 2 + (1, 0, 0)").unwrap(), DVec3::new(1.0, 2.0, 0.0));
    }

    #[test]
    fn conditions_compare_numbers_and_text() {
        assert_eq!(run("area < 1cm2 and part = \"Lid\"").unwrap().x, 1.0);
        assert_eq!(run("not area < 1cm2 or part != 'Lid'").unwrap().x, 0.0);
    }

    #[test]
    fn expressions_that_differ_only_in_an_operator_have_different_keys() {
        let key = |text| {
            let expr = Expr::compile(text, &[], 24.0, &Limits::default()).unwrap();
            flinders_job::Key::default().with(expr)
        };
        assert_eq!(key("1 + 2"), key("1 + 2"));
        assert_ne!(key("1 + 2"), key("1 - 2"));
    }

    #[test]
    fn each_random_is_a_draw_of_its_own() {
        assert_ne!(run("random() - random()").unwrap().x, 0.0);
        assert!((5.0..6.0).contains(&run("random(5, 6)").unwrap().x));
    }

    #[test]
    fn an_error_gives_the_column_and_the_cause() {
        for (text, message) in [
            ("1 + aera", "column 5: unknown name `aera`; did you mean `area`?"),
            ("area < 1cm", "column 6: `<` can't take an area and a length"),
            ("(1 + 2", "column 7: expected `)`"),
            ("3 parsecs", "column 3: unexpected `parsecs`"),
            ("3pc", "column 1: unknown unit `pc`"),
            ("2 * (3 + 1 / up.x)", "column 12: this has no finite value"),
            ("part = \"Lid", "column 8: this quote is never closed"),
        ] {
            assert!(run(text).unwrap_err().to_string().starts_with(message), "{:?}", run(text));
        }
    }

    #[test]
    fn depth_is_limited_but_length_is_not() {
        assert!(run(&"(".repeat(100_000)).unwrap_err().to_string().contains("--max-expression-depth"));
        assert!(run(&"-".repeat(100_000)).unwrap_err().to_string().contains("--max-expression-depth"));
        assert_eq!(run(&vec!["1"; 100_000].join("+")).unwrap().x, 100_000.0);
    }
}
