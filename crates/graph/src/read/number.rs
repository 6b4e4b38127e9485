//! Reads the value of a numeric parameter as an [`Input`]: a constant, a curve, an expression or a stream.

use flinders_job::{Limits, Result, bail};
use flinders_sim::{Feed, Input, Reading, Stream};
use flinders_value::expr::{self, Datum, Expr};
use flinders_value::{Curve, Random, Unit};
use toml_edit::Value as Toml;

use super::literal::{Literal, check_range, read_literal};
use super::syntax::plain_text;
use crate::declare::param::Param;
use crate::declare::types::{Sort, Type};

/// What the reading of a number depends on.
pub(crate) struct NumberReader<'a> {
    /// It gives the length of the unit `f`.
    pub fps: f64,
    pub limits: &'a Limits,
    /// The parameter is a rule's, so its value may vary with time and from particle to particle.
    pub in_rule: bool,
    /// The rule's own values that its expressions can use.
    pub variables: Vec<Input>,
}

impl NumberReader<'_> {
    /// Reads a literal. For a parameter of any unit, the text may also be an expression.
    pub fn number(&self, param: &Param, text: &str) -> Result<Input> {
        if !param.ty.is_open() {
            let Literal { value, ty } = read_literal(param, text, self.fps)?;
            return Ok(input(param, Feed::Constant(value), ty));
        }
        let error = match self.expression(param, text) {
            Ok(input) => return Ok(input),
            Err(error) => error,
        };
        // A vector such as `0,1,0` is an expression once it has brackets.
        self.expression(param, &format!("({text})")).or(Err(error))
    }

    /// Reads a list of keys, each a time and a value.
    pub fn curve(&self, param: &Param, written: &Toml) -> Result<Input> {
        let Some(written_keys) = written.as_array() else {
            bail!("`keys` is a list, such as [[\"0s\", 1], [\"2s\", 0]]")
        };
        // The keys of a value of any unit may go by another such value, instead of by the time.
        let time_type = if param.ty.is_open() { Type::Open(Sort::Number) } else { Type::Number(Unit::Time) };
        let time_param = Param::required(param.key, "", time_type, "");

        let mut keys = Vec::new();
        let mut curve_type = None;
        for key in written_keys {
            let pair: Vec<&Toml> = key.as_array().into_iter().flatten().collect();
            let [time, value] = pair[..] else { bail!("a key is a time and a value, such as [\"2s\", 0]") };
            let Literal { value, ty } = self.constant(param, value)?;
            let time = self.constant(&time_param, time)?.value.lanes.x;
            keys.push((time, value));
            curve_type = Some(match curve_type {
                Some(earlier) => common_key_type(param, earlier, ty)?,
                None => ty,
            });
        }

        let curve = Curve::new(keys)?;
        let curve_type = curve_type.unwrap_or(expr::Type::PLAIN);
        let is_discrete = curve_type == expr::Type::Bool || matches!(param.ty, Type::Choice(_));
        let feed = if is_discrete { Feed::Steps(curve) } else { Feed::Curve(curve) };
        Ok(input(param, feed, curve_type))
    }

    /// Reads the time or the value of a key.
    fn constant(&self, param: &Param, written: &Toml) -> Result<Literal> {
        let text = plain_text(written)?;
        let input = self.number(param, &text)?;
        let Feed::Constant(value) = input.feed else { bail!("a key can't vary, as `{text}` does") };
        Ok(Literal { value, ty: input.given })
    }

    /// Compiles an expression. One that cannot vary is evaluated at once, and becomes a constant.
    pub fn expression(&self, param: &Param, text: &str) -> Result<Input> {
        let own_variables = if param.is_variable { &[] } else { &self.variables[..] };
        let mut variables = if self.in_rule { flinders_sim::variables() } else { Vec::new() };
        variables.extend(own_variables.iter().map(|input| (input.key, input.given)));

        let expression = Expr::compile(text, &variables, self.fps, self.limits)?;
        let given = expression.result();
        if !param.takes(given) {
            bail!("the expression gives {}, not {}", given.describe(), param.describe_type());
        }
        let reading = reading(param, given);
        let uses_variables = (0..variables.len()).any(|index| expression.uses(index));
        if self.in_rule && (uses_variables || expression.is_random()) {
            return Ok(input(param, Feed::Expression(expression, own_variables.to_vec(), reading), given));
        }

        let random = Random::new(0).named(param.key);
        let mut value = reading.apply(expression.finite(random, |_| Datum::number(0.0))?);
        if matches!(param.ty, Type::Whole | Type::Choice(_)) {
            value.lanes = value.lanes.round();
        }
        check_range(param, value, text)?;
        Ok(input(param, Feed::Constant(value), given))
    }
}

/// The value of a parameter that is wired to a stream of numbers of the type `given`.
pub(super) fn stream_input(param: &Param, stream: Stream, given: expr::Type) -> Input {
    input(param, Feed::Stream(stream, reading(param, given)), given)
}

fn input(param: &Param, feed: Feed, given: expr::Type) -> Input {
    Input { key: param.key, feed, given, range: (param.least, param.most) }
}

/// How the parameter interprets a number of the type `given`: as it is, or as a percentage.
fn reading(param: &Param, given: expr::Type) -> Reading {
    let takes_shares = param.share_of.is_some();
    Reading::of(given, param.ty.unit(), takes_shares)
}

/// The type of a curve whose keys so far have the type `earlier`, with one more of the type `next`.
fn common_key_type(param: &Param, earlier: expr::Type, next: expr::Type) -> Result<expr::Type> {
    if let Some(common) = earlier.common(next) {
        return Ok(common);
    }
    if param.ty.is_open() {
        bail!("one key is {} and another {}", earlier.describe(), next.describe());
    }
    // The parameter takes a number or a vector, and the curve has both. It is then a curve of vectors.
    Ok(if matches!(earlier, expr::Type::Vector(_)) { earlier } else { next })
}
