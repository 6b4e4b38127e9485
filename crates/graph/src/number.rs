//! Reads the numbers of a parameter: literals with their units, curves and expressions.

use flinders_job::text::suggestion;
use flinders_job::{Result, bail};
use flinders_sim::{Feed, Input, Quantity, Reading};
use flinders_value::expr::{self, Datum, Expr, Measure};
use flinders_value::{Amount, Curve, Random, Unit};
use glam::DVec3;
use toml_edit::Value as Toml;

use crate::setting::{Context, plain_text};
use crate::{Param, Sort, Type};

impl Param {
    pub(crate) fn input(&self, feed: Feed, given: expr::Type) -> Input {
        Input { key: self.key, feed, given, range: self.range }
    }

    pub(crate) fn reading(&self, given: expr::Type) -> Reading {
        Reading::of(given, self.ty.unit(), self.share_of.is_some())
    }

    /// Whether an expression of the type `given` can be its value.
    pub(crate) fn takes(&self, given: expr::Type) -> bool {
        let unit = self.ty.unit();
        let suits = |measure| match measure {
            Measure::Bare => true,
            Measure::Share => matches!(unit, Unit::Percent | Unit::Plain) || self.share_of.is_some(),
            Measure::Of(dim) => dim == unit.dim(),
        };
        match (self.ty, given) {
            (Type::Open(Sort::Any), given) => given != expr::Type::Text,
            (Type::Open(sort), expr::Type::Number(_)) => sort == Sort::Number,
            (Type::Open(sort), expr::Type::Vector(_)) => sort == Sort::Vector,
            (Type::Switch, given) => given == expr::Type::Bool,
            // A direction may be any vector.
            (Type::Vector(_) | Type::NumberOrVector(_), expr::Type::Vector(of)) => {
                suits(of) || unit == Unit::Plain
            }
            (Type::Vector(_), _) => false,
            (ty, expr::Type::Number(of)) => ty.is_numeric() && suits(of),
            _ => false,
        }
    }

    /// What it takes, for a message.
    pub(crate) fn wanted(&self) -> String {
        match self.ty {
            Type::Switch => "true or false".into(),
            Type::Vector(Unit::Plain) | Type::Open(Sort::Vector) => "a vector".into(),
            Type::Vector(unit) => format!("a vector, each part {}", unit.describe()),
            ty if ty.is_numeric() => ty.unit().describe().into(),
            ty => ty.name().replace('_', " "),
        }
    }
}

impl Context<'_> {
    /// A literal. One of any unit may be an expression too.
    pub fn number(&self, param: &Param, text: &str) -> Result<Input> {
        if matches!(param.ty, Type::Open(_)) {
            let vector = |error| self.expression(param, &format!("({text})")).map_err(|_| error);
            return self.expression(param, text).or_else(vector);
        }
        let (value, is_vector) = self.literal(param, text)?;
        let measure = Measure::of(param.ty.unit());
        let given = if is_vector { Some(expr::Type::Vector(measure)) } else { param.ty.in_expressions() };
        Ok(param.input(Feed::Constant(value), given.unwrap_or(expr::Type::PLAIN)))
    }

    /// The value of `text`, and whether it is a vector.
    fn literal(&self, param: &Param, text: &str) -> Result<(Quantity, bool)> {
        let amount = |text: &str| Amount::parse(text, param.ty.unit(), param.share_of.is_some(), self.fps);
        let (text, lanes): (&str, Vec<&str>) = (text.trim(), text.split(',').collect());
        let number = match (param.ty, &lanes[..]) {
            (Type::Vector(_) | Type::NumberOrVector(_), &[x, y, z]) => {
                let vector =
                    Quantity::vector(DVec3::new(amount(x)?.fixed, amount(y)?.fixed, amount(z)?.fixed));
                return Ok((check_range(param, vector, text)?, true));
            }
            (Type::Vector(_), _) => bail!("`{text}` is not a vector such as 0,1,0{}", or_words(param)),
            (Type::Switch, _) => match text.to_lowercase().as_str() {
                "true" | "on" | "yes" | "1" => Amount::fixed(1.0),
                "false" | "off" | "no" | "0" => Amount::fixed(0.0),
                _ => bail!("`{text}` is not true or false"),
            },
            (Type::Choice(options), _) => {
                let (name, names) =
                    (text.to_lowercase().replace('-', "_"), options.iter().map(|option| option.0));
                match names
                    .clone()
                    .position(|known| known == name)
                    .or(text.parse().ok().filter(|&at| at < options.len()))
                {
                    Some(at) => Amount::fixed(at as f64),
                    None => bail!(
                        "`{text}` is not one of {}{}",
                        names.clone().collect::<Vec<_>>().join(", "),
                        suggestion(text, names)
                    ),
                }
            }
            (Type::Whole, _) => match text.replace('_', "").parse::<f64>() {
                Ok(number) if number.fract() == 0.0 => Amount::fixed(number),
                _ => bail!("`{text}` is not a whole number"),
            },
            (Type::FileUnit, _) if text.starts_with(char::is_alphabetic) => {
                match Unit::lookup(text, self.fps) {
                    Some((size, dim)) if dim == Unit::Length.dim() => Amount::fixed(size),
                    _ => bail!("`{text}` is not a unit of length: mm, cm, m, km, in or ft"),
                }
            }
            _ => amount(text)
                .map_err(|error| flinders_job::Error::new(format!("{error}{}", or_words(param))))?,
        };
        Ok((check_range(param, number.into(), text)?, false))
    }

    pub fn curve(&self, param: &Param, keys: &Toml) -> Result<Input> {
        let (mut all, mut given) = (Vec::new(), None::<expr::Type>);
        let Some(keys) = keys.as_array() else {
            bail!("`keys` is a list, such as [[\"0s\", 1], [\"2s\", 0]]")
        };
        let constant = |param: &Param, written: &Toml| match self.number(param, &plain_text(written)?)? {
            Input { feed: Feed::Constant(value), given, .. } => Ok((value, given)),
            _ => bail!("a key can't vary, as `{}` does", plain_text(written)?),
        };
        // The keys of a value of any unit may go by another such value, instead of by the time.
        let axis = if matches!(param.ty, Type::Open(_)) {
            Type::Open(Sort::Number)
        } else {
            Type::Number(Unit::Time)
        };
        for key in keys {
            let pair: Vec<&Toml> = key.as_array().into_iter().flatten().collect();
            let [time, value] = pair[..] else { bail!("a key is a time and a value, such as [\"2s\", 0]") };
            let (value, own) = constant(param, value)?;
            all.push((constant(&Param::required(param.key, "", axis, ""), time)?.0.lanes.x, value));
            given = Some(match given.map(|earlier| (earlier, earlier.common(own))) {
                Some((_, Some(common))) => common,
                Some((earlier, None)) if matches!(param.ty, Type::Open(_)) => {
                    bail!("one key is {} and another {}", earlier.describe(), own.describe())
                }
                Some((earlier @ expr::Type::Vector(_), None)) => earlier,
                _ => own,
            });
        }
        let (curve, given) = (Curve::new(all)?, given.unwrap_or(expr::Type::PLAIN));
        let jumps = given == expr::Type::Bool || matches!(param.ty, Type::Choice(_));
        Ok(param.input(if jumps { Feed::Steps(curve) } else { Feed::Curve(curve) }, given))
    }

    pub fn expression(&self, param: &Param, text: &str) -> Result<Input> {
        let mut variables = if self.in_rule { flinders_sim::variables() } else { Vec::new() };
        let own = if param.is_variable { &[] } else { &self.variables[..] };
        variables.extend(own.iter().map(|input| (input.key, input.given)));
        let expr = Expr::compile(text, &variables, self.fps, self.limits)?;
        let (given, reading) = (expr.result(), param.reading(expr.result()));
        if !param.takes(given) {
            bail!("the expression gives {}, not {}", given.describe(), param.wanted());
        }
        if self.in_rule && (expr.is_random() || (0..variables.len()).any(|index| expr.uses(index))) {
            return Ok(param.input(Feed::Expression(expr, own.to_vec(), reading), given));
        }
        let mut found = reading.apply(expr.finite(Random::new(0).named(param.key), |_| Datum::number(0.0))?);
        if matches!(param.ty, Type::Whole | Type::Choice(_)) {
            found.lanes = found.lanes.round();
        }
        Ok(param.input(Feed::Constant(check_range(param, found, text)?), given))
    }
}

fn or_words(param: &Param) -> String {
    param.words.iter().map(|word| format!(", or `{word}`")).collect()
}

fn check_range(param: &Param, value: Quantity, text: &str) -> Result<Quantity> {
    let (least, most) = param.range;
    let show = |limit: f64| {
        if param.ty.unit() == Unit::Percent { format!("{}%", 100.0 * limit) } else { limit.to_string() }
    };
    if (value.lanes.min_element() < least && value.share == 0.0) || value.share < 0.0 {
        bail!("`{text}` is too small: the least is {}", show(least));
    }
    if value.lanes.max_element() > most || value.share > Param::LARGEST {
        bail!("`{text}` is too large: the most is {}", show(most));
    }
    Ok(value)
}
