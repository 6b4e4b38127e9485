//! Expressions with units and vectors: `piece >= 3 and area < 1cm2`, `normal * (2 + 3 * random())`.
//!
//! The text is split into tokens (`token`) and parsed (`parse`) into a program for a stack machine (`program`). The
//! parser checks types and units as it goes (`types`, `operators`), so evaluation cannot meet a wrong type.

mod operators;
mod parse;
mod program;
mod token;
mod types;

use flinders_job::{Limits, Result, bail};
use glam::DVec3;

pub use self::program::Datum;
use self::program::{Program, Step};
pub use self::types::{Measure, Type};
use crate::random::Random;

/// A checked expression.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Expr {
    /// In a cache key, the text stands in for the functions of the steps, which cannot be serialised.
    text: String,
    program: Program,
    result: Type,
}

impl Expr {
    /// Compiles `text`, which may use the named `variables`. An error gives the column.
    pub fn compile(text: &str, variables: &[(&str, Type)], fps: f64, limits: &Limits) -> Result<Self> {
        let (program, result) = parse::parse(text, variables, fps, limits)?;
        Ok(Self { text: text.to_owned(), program, result })
    }

    /// The type of its value.
    pub fn result(&self) -> Type {
        self.result
    }

    /// Whether it reads the variable at `index` of the list that it was compiled with.
    pub fn uses(&self, index: usize) -> bool {
        self.program.steps().iter().any(|step| matches!(step, Step::Variable(used) if *used == index))
    }

    pub fn is_random(&self) -> bool {
        self.program.steps().iter().any(|step| matches!(step, Step::Random))
    }

    /// The value, held as in a [`Datum`]. `variable` gives each variable by its index. Each `random()` draws from a
    /// branch of `random` of its own.
    pub fn evaluate<'a>(&'a self, random: Random, variable: impl Fn(usize) -> Datum<'a>) -> DVec3 {
        self.program.run(random, variable, |_, _| {})
    }

    /// The same, for a value that must be finite. An error gives the column at which it stopped being so.
    pub fn finite<'a>(&'a self, random: Random, variable: impl Fn(usize) -> Datum<'a>) -> Result<DVec3> {
        let value = self.evaluate(random, &variable);
        if value.is_finite() {
            return Ok(value);
        }
        // Only a failure pays for watching each step.
        let mut first_column = None;
        self.program.run(random, variable, |step, value| {
            if first_column.is_none() && !value.is_finite() {
                first_column = Some(self.program.column(step));
            }
        });
        bail!("column {}: this has no finite value; is it a division by zero?", first_column.unwrap_or(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::Unit;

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
