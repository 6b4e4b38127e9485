//! The operators and functions: the types that each takes and gives, and the steps that compute it.

use flinders_job::text::suggestion;
use flinders_job::{Error, Result};
use glam::DVec3;

use super::program::{BinaryFunction, Step, UnaryFunction};
use super::types::Type::{Bool, Number, Vector};
use super::types::{Measure, Type};
use crate::units::{Dim, Unit};

const FUNCTIONS: [&str; 21] = [
    "abs",
    "ceil",
    "clamp",
    "cos",
    "cross",
    "dot",
    "exp",
    "floor",
    "if",
    "length",
    "log",
    "max",
    "min",
    "mod",
    "normalize",
    "random",
    "round",
    "sin",
    "sqrt",
    "tan",
    "vector",
];

/// An operator or a function, resolved for the types of its arguments.
pub(super) struct Operation {
    /// They follow the steps of the arguments.
    pub steps: Vec<Step>,
    pub result: Type,
}

impl Operation {
    fn unary(function: UnaryFunction, result: Type) -> Self {
        Self { steps: vec![Step::Unary(function)], result }
    }

    fn binary(function: BinaryFunction, result: Type) -> Self {
        Self { steps: vec![Step::Binary(function)], result }
    }
}

/// Resolves the operator or function `name`. `last_literal` is the value of the last argument, if that is a literal.
pub(super) fn resolve(name: &str, arguments: &[Type], last_literal: Option<f64>) -> Result<Operation> {
    let operation = match *arguments {
        [] if name == "random" => Some(Operation { steps: vec![Step::Random], result: Type::PLAIN }),
        [argument] => resolve_unary(name, argument),
        [base, exponent] if name == "^" => resolve_power(base, exponent, last_literal),
        [left, right] => resolve_binary(name, left, right),
        [first, second, third] => resolve_ternary(name, first, second, third),
        _ => None,
    };
    operation.ok_or_else(|| mismatch(name, arguments))
}

fn mismatch(name: &str, arguments: &[Type]) -> Error {
    let is_function = name.starts_with(char::is_alphabetic) && !["and", "or", "not"].contains(&name);
    if is_function && !FUNCTIONS.contains(&name) {
        return Error::new(format!("unknown function `{name}`{}", suggestion(name, FUNCTIONS)));
    }
    let types: Vec<&str> = arguments.iter().map(|argument| argument.describe()).collect();
    let given = if types.is_empty() { "nothing".to_owned() } else { types.join(" and ") };
    Error::new(format!("`{name}` can't take {given}"))
}

fn resolve_unary(name: &str, argument: Type) -> Option<Operation> {
    let is_numeric = argument.measure().is_some();
    let is_angle = argument.common(Type::number(Unit::Angle)).is_some();
    let unary = Operation::unary;
    Some(match (name, argument) {
        ("not" | "!", Bool) => unary(not, Bool),
        ("-", _) if is_numeric => unary(|a| -a, argument),
        ("abs", _) if is_numeric => unary(DVec3::abs, argument),
        ("floor", _) if is_numeric => unary(DVec3::floor, argument),
        ("ceil", _) if is_numeric => unary(DVec3::ceil, argument),
        ("round", _) if is_numeric => unary(DVec3::round, argument),
        ("sin", _) if is_angle => unary(|a| DVec3::splat(libm::sin(a.x.to_radians())), Type::PLAIN),
        ("cos", _) if is_angle => unary(|a| DVec3::splat(libm::cos(a.x.to_radians())), Type::PLAIN),
        ("tan", _) if is_angle => unary(|a| DVec3::splat(libm::tan(a.x.to_radians())), Type::PLAIN),
        ("exp", Number(_)) => unary(|a| a.map(libm::exp), Type::PLAIN),
        ("log", Number(_)) => unary(|a| a.map(libm::log), Type::PLAIN),
        ("sqrt", Number(measure)) => unary(|a| a.map(f64::sqrt), square_root_type(measure)),
        ("length", Vector(measure)) => unary(|a| DVec3::splat(a.length()), Number(measure)),
        ("normalize", Vector(_)) => unary(DVec3::normalize_or_zero, Vector(Measure::Bare)),
        (".x", Vector(measure)) => unary(|a| DVec3::splat(a.x), Number(measure)),
        (".y", Vector(measure)) => unary(|a| DVec3::splat(a.y), Number(measure)),
        (".z", Vector(measure)) => unary(|a| DVec3::splat(a.z), Number(measure)),
        _ => return None,
    })
}

/// The root of an area is a length. Where the root has no whole dimension, it is a bare number.
fn square_root_type(measure: Measure) -> Type {
    if let Measure::Of(dim) = measure
        && let Some(root) = dim.square_root()
    {
        return Number(Measure::of_dim(root));
    }
    Type::PLAIN
}

/// A base with a unit needs a literal whole exponent, because the unit of the result must be known now.
fn resolve_power(base: Type, exponent: Type, literal_exponent: Option<f64>) -> Option<Operation> {
    let Number(measure) = base else { return None };
    if exponent != Type::PLAIN {
        return None;
    }
    let mut result = base;
    if let Measure::Of(dim) = measure {
        let whole = literal_exponent.filter(|exponent| exponent.fract() == 0.0)?;
        result = Number(Measure::of_dim(Dim::NONE.times(dim, whole as i8)));
    }
    Some(Operation::binary(|a, b| DVec3::splat(libm::pow(a.x, b.x)), result))
}

fn resolve_binary(name: &str, left: Type, right: Type) -> Option<Operation> {
    let common = left.common(right);
    let sum = common.filter(|sum| sum.measure().is_some());
    let are_ordered = matches!(common, Some(Number(_)));
    let binary = Operation::binary;
    Some(match (name, left, right) {
        ("=" | "==", ..) if common.is_some() => Operation { steps: vec![Step::Equal], result: Bool },
        ("!=", ..) if common.is_some() => {
            Operation { steps: vec![Step::Equal, Step::Unary(not)], result: Bool }
        }
        ("and" | "&&", Bool, Bool) => binary(DVec3::min, Bool),
        ("or" | "||", Bool, Bool) => binary(DVec3::max, Bool),
        ("<", ..) if are_ordered => binary(|a, b| truth(a.x < b.x), Bool),
        ("<=", ..) if are_ordered => binary(|a, b| truth(a.x <= b.x), Bool),
        (">", ..) if are_ordered => binary(|a, b| truth(a.x > b.x), Bool),
        (">=", ..) if are_ordered => binary(|a, b| truth(a.x >= b.x), Bool),
        ("+", ..) => binary(|a, b| a + b, sum?),
        ("-", ..) => binary(|a, b| a - b, sum?),
        ("min", ..) => binary(DVec3::min, sum?),
        ("max", ..) => binary(DVec3::max, sum?),
        ("mod", ..) => binary(|a, b| a - b * (a / b).floor(), sum?),
        ("*", ..) => binary(|a, b| a * b, product_type(left, right, Measure::times)?),
        ("/", ..) => binary(|a, b| a / b, product_type(left, right, Measure::over)?),
        ("dot", Vector(m), Vector(n)) => binary(|a, b| DVec3::splat(a.dot(b)), Number(m.times(n))),
        ("cross", Vector(m), Vector(n)) => binary(DVec3::cross, Vector(m.times(n))),
        ("random", Number(_), Number(_)) => {
            Operation { steps: vec![Step::Random, Step::Vector, Step::Unary(interpolate)], result: sum? }
        }
        _ => return None,
    })
}

/// The type of a product or a quotient, whose measure `combine` gives. It is a vector if either side is.
fn product_type(left: Type, right: Type, combine: fn(Measure, Measure) -> Measure) -> Option<Type> {
    let measure = combine(left.measure()?, right.measure()?);
    let has_vector = matches!(left, Vector(_)) || matches!(right, Vector(_));
    Some(if has_vector { Vector(measure) } else { Number(measure) })
}

fn resolve_ternary(name: &str, first: Type, second: Type, third: Type) -> Option<Operation> {
    if name == "if" && first == Bool {
        return Some(Operation { steps: vec![Step::Choose], result: second.common(third)? });
    }
    let Number(measure) = first.common(second)?.common(third)? else { return None };
    match name {
        "vector" => Some(Operation { steps: vec![Step::Vector], result: Vector(measure) }),
        "clamp" => Some(Operation { steps: vec![Step::Vector, Step::Unary(clamp)], result: Number(measure) }),
        _ => None,
    }
}

fn truth(holds: bool) -> DVec3 {
    DVec3::splat(f64::from(holds))
}

fn not(condition: DVec3) -> DVec3 {
    1.0 - condition
}

/// A step has at most two arguments, so the three of this function come packed in one vector.
fn interpolate(arguments: DVec3) -> DVec3 {
    let [from, to, share] = arguments.to_array();
    DVec3::splat(from + (to - from) * share)
}

/// Its arguments are packed in the same way. Unlike `f64::clamp`, it allows bounds in the wrong order.
fn clamp(arguments: DVec3) -> DVec3 {
    let [value, least, most] = arguments.to_array();
    DVec3::splat(value.max(least).min(most))
}
