//! The operators and functions: the types that each takes and gives, and what it computes.

use glam::DVec3;

use super::Type::{Bool, Number, Vector};
use super::{Measure, Step, Type};
use flinders_job::text::suggestion;
use flinders_job::{Result, bail};

use crate::{Dim, Unit};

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

/// Appends the steps of `name` applied to `arguments`, and returns the type of its result.
pub(super) fn apply(name: &str, arguments: &[Type], steps: &mut Vec<Step>) -> Result<Type> {
    let exponent = if let Some(Step::Number(number)) = steps.last() { Some(*number) } else { None };
    let found = match *arguments {
        [] => (name == "random").then(|| (vec![Step::Random], Type::PLAIN)),
        [a] => one(name, a).map(|(function, result)| (vec![Step::One(function)], result)),
        [a, b] if name == "^" => power(a, b, exponent)
            .map(|result| (vec![Step::Two(|a, b| DVec3::splat(libm::pow(a.x, b.x)))], result)),
        [a, b] => two(name, a, b),
        [a, b, c] => three(name, a, b, c),
        _ => None,
    };
    let Some((more, result)) = found else {
        let is_function = name.starts_with(char::is_alphabetic) && !["and", "or", "not"].contains(&name);
        if is_function && !FUNCTIONS.contains(&name) {
            bail!("unknown function `{name}`{}", suggestion(name, FUNCTIONS));
        }
        let given: Vec<_> = arguments.iter().map(|argument| argument.describe()).collect();
        bail!(
            "`{name}` can't take {}",
            if given.is_empty() { "nothing".into() } else { given.join(" and ") }
        );
    };
    steps.extend(more);
    Ok(result)
}

fn measure(of: Type) -> Option<Measure> {
    match of {
        Number(measure) | Vector(measure) => Some(measure),
        _ => None,
    }
}

pub(super) fn common(a: Type, b: Type) -> Option<Type> {
    let (m, n) = match (a, b) {
        (Number(m), Number(n)) | (Vector(m), Vector(n)) => (m, n),
        _ => return (a == b).then_some(a),
    };
    let measure = match (m, n) {
        (Measure::Bare, other) | (other, Measure::Bare) => other,
        _ => (m == n).then_some(m)?,
    };
    Some(if matches!(a, Vector(_)) { Vector(measure) } else { Number(measure) })
}

fn of_dim(dim: Dim) -> Measure {
    if dim == Dim::NONE { Measure::Bare } else { Measure::Of(dim) }
}

/// The measure of `a × b^power`.
fn product(a: Measure, b: Measure, power: i8) -> Measure {
    let dim = |measure| if let Measure::Of(dim) = measure { dim } else { Dim::NONE };
    match (a, b, of_dim(dim(a).times(dim(b), power))) {
        (Measure::Share, Measure::Share, _) if power < 0 => Measure::Bare,
        (Measure::Share, _, Measure::Bare) => Measure::Share,
        (_, Measure::Share, Measure::Bare) if power > 0 => Measure::Share,
        (.., measure) => measure,
    }
}

fn power(base: Type, exponent_type: Type, exponent: Option<f64>) -> Option<Type> {
    match (base, exponent_type) {
        (Number(Measure::Of(dim)), Type::PLAIN) => {
            let whole = exponent.filter(|exponent| exponent.fract() == 0.0)?;
            Some(Number(of_dim(Dim::NONE.times(dim, whole as i8))))
        }
        (Number(_), Type::PLAIN) => Some(base),
        _ => None,
    }
}

type Unary = fn(DVec3) -> DVec3;

fn one(name: &str, a: Type) -> Option<(Unary, Type)> {
    let numeric = measure(a).is_some();
    let angle = common(a, Type::number(Unit::Angle)).is_some();
    Some(match (name, a) {
        ("not" | "!", Bool) => (|a| 1.0 - a, Bool),
        ("-", _) if numeric => (|a| -a, a),
        ("abs", _) if numeric => (DVec3::abs, a),
        ("floor", _) if numeric => (DVec3::floor, a),
        ("ceil", _) if numeric => (DVec3::ceil, a),
        ("round", _) if numeric => (DVec3::round, a),
        ("sin", _) if angle => (|a| DVec3::splat(libm::sin(a.x.to_radians())), Type::PLAIN),
        ("cos", _) if angle => (|a| DVec3::splat(libm::cos(a.x.to_radians())), Type::PLAIN),
        ("tan", _) if angle => (|a| DVec3::splat(libm::tan(a.x.to_radians())), Type::PLAIN),
        ("exp", Number(_)) => (|a| a.map(libm::exp), Type::PLAIN),
        ("log", Number(_)) => (|a| a.map(libm::log), Type::PLAIN),
        ("sqrt", Number(Measure::Of(Dim(powers)))) if powers.iter().all(|power| power % 2 == 0) => {
            (|a| a.map(f64::sqrt), Number(of_dim(Dim(powers.map(|power| power / 2)))))
        }
        ("sqrt", Number(_)) => (|a| a.map(f64::sqrt), Type::PLAIN),
        ("length", Vector(measure)) => (|a| DVec3::splat(a.length()), Number(measure)),
        ("normalize", Vector(_)) => (DVec3::normalize_or_zero, Vector(Measure::Bare)),
        (".x", Vector(measure)) => (|a| DVec3::splat(a.x), Number(measure)),
        (".y", Vector(measure)) => (|a| DVec3::splat(a.y), Number(measure)),
        (".z", Vector(measure)) => (|a| DVec3::splat(a.z), Number(measure)),
        _ => return None,
    })
}

fn truth(holds: bool) -> DVec3 {
    DVec3::splat(f64::from(holds))
}

fn two(name: &str, a: Type, b: Type) -> Option<(Vec<Step>, Type)> {
    let sum = || common(a, b).filter(|sum| measure(*sum).is_some());
    let ordered = || matches!(common(a, b)?, Number(_)).then_some(Bool);
    let scaled = |power| {
        let measure = product(measure(a)?, measure(b)?, power);
        Some(if matches!((a, b), (Number(_), Number(_))) { Number(measure) } else { Vector(measure) })
    };
    let (function, result): (fn(DVec3, DVec3) -> DVec3, Type) = match (name, a, b) {
        ("=" | "==", ..) => return common(a, b).map(|_| (vec![Step::Equal], Bool)),
        ("!=", ..) => return common(a, b).map(|_| (vec![Step::Equal, Step::One(|a| 1.0 - a)], Bool)),
        ("random", Number(_), Number(_)) => {
            // The two ends ride in the lanes of one vector, with the draw in the third.
            let between = Step::One(|v| DVec3::splat(v.x + (v.y - v.x) * v.z));
            return Some((vec![Step::Random, Step::Vector, between], sum()?));
        }
        ("and" | "&&", Bool, Bool) => (DVec3::min, Bool),
        ("or" | "||", Bool, Bool) => (DVec3::max, Bool),
        ("<", ..) => (|a, b| truth(a.x < b.x), ordered()?),
        ("<=", ..) => (|a, b| truth(a.x <= b.x), ordered()?),
        (">", ..) => (|a, b| truth(a.x > b.x), ordered()?),
        (">=", ..) => (|a, b| truth(a.x >= b.x), ordered()?),
        ("+", ..) => (|a, b| a + b, sum()?),
        ("-", ..) => (|a, b| a - b, sum()?),
        ("min", ..) => (DVec3::min, sum()?),
        ("max", ..) => (DVec3::max, sum()?),
        ("mod", ..) => (|a, b| a - b * (a / b).floor(), sum()?),
        ("*", ..) => (|a, b| a * b, scaled(1)?),
        ("/", ..) => (|a, b| a / b, scaled(-1)?),
        ("dot", Vector(m), Vector(n)) => (|a, b| DVec3::splat(a.dot(b)), Number(product(m, n, 1))),
        ("cross", Vector(m), Vector(n)) => (DVec3::cross, Vector(product(m, n, 1))),
        _ => return None,
    };
    Some((vec![Step::Two(function)], result))
}

fn three(name: &str, a: Type, b: Type, c: Type) -> Option<(Vec<Step>, Type)> {
    if name == "if" && a == Bool {
        return Some((vec![Step::Choose], common(b, c)?));
    }
    match (name, common(common(a, b)?, c)?) {
        ("vector", Number(measure)) => Some((vec![Step::Vector], Vector(measure))),
        ("clamp", result @ Number(_)) => {
            Some((vec![Step::Vector, Step::One(|v| DVec3::splat(v.x.max(v.y).min(v.z)))], result))
        }
        _ => None,
    }
}
