//! Reads what was written for one parameter: a literal, a curve, an expression or a wire.

use std::path::Path;

use flinders_sim::{Input, Quantity, Selector, Source, Stream};
use flinders_value::expr::{self, Datum, Expr, Measure};
use flinders_value::text::suggestion;
use flinders_value::{Amount, Curve, Limits, Random, Result, Unit, bail};
use glam::DVec3;
use toml_edit::{Array, InlineTable, Value as Toml};

use crate::value::Value;
use crate::{Param, Type};

/// Where a wire comes from.
pub(crate) enum End {
    Node(usize),
    Stream(Stream),
}

/// What reading a value depends on.
pub(crate) struct Context<'a> {
    pub fps: f64,
    pub limits: &'a Limits,
    pub folder: &'a Path,
    /// Values may vary with time and from particle to particle.
    pub in_rule: bool,
    /// Finds `id` or `id.output`, for a parameter of this type.
    pub wire: &'a dyn Fn(&str, Type) -> Result<End>,
}

/// A literal as a flag would give it.
fn plain_text(value: &Toml) -> Result<String> {
    Ok(match value {
        Toml::String(text) => text.value().clone(),
        Toml::Integer(number) => number.value().to_string(),
        Toml::Float(number) => number.value().to_string(),
        Toml::Boolean(switch) => switch.value().to_string(),
        Toml::Array(items) if !items.iter().any(Toml::is_array) => {
            items.iter().map(plain_text).collect::<Result<Vec<_>>>()?.join(",")
        }
        _ => bail!("`{}` is not a plain value", value.to_string().trim()),
    })
}

fn texts(value: &Toml) -> Result<Vec<String>> {
    match value {
        Toml::Array(items) => items.iter().map(plain_text).collect(),
        _ => Ok(plain_text(value)?
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect()),
    }
}

/// The one key of a table such as `{ from = "id" }`, and its value.
fn form(table: &InlineTable) -> Result<(&str, &Toml)> {
    const FORMS: [&str; 4] = ["from", "keys", "expr", "group"];
    if let Some((key, _)) = table.iter().find(|(key, _)| !FORMS.contains(key)) {
        bail!("unknown key `{key}`{}", suggestion(key, FORMS));
    }
    match table.iter().collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        _ => bail!("give exactly one of `from`, `keys`, `expr` and `group`"),
    }
}

impl Context<'_> {
    pub fn read(&self, param: &Param, written: &Toml) -> Result<Value> {
        let numeric = |(source, is_vector)| {
            Value::Numeric(Input { key: param.key, source, is_vector, range: param.range })
        };
        let Toml::InlineTable(table) = written else {
            return Ok(match param.ty {
                Type::Meshes if written.is_array() => {
                    let mut wires = Vec::new();
                    for item in written.as_array().into_iter().flatten() {
                        if let Value::Wires(one) = self.read(&Param { ty: Type::Mesh, ..*param }, item)? {
                            wires.extend(one);
                        }
                    }
                    Value::Wires(wires)
                }
                Type::Particles => {
                    bail!("give a group, as {{ group = \"name\" }}, or a wire, as {{ from = \"id.born\" }}")
                }
                ty if ty.is_wire() => bail!("give a wire, as {{ from = \"id\" }}"),
                Type::Names => Value::Names(texts(written)?),
                ty => match plain_text(written)? {
                    text if text.is_empty() && param.default == Some("") => Value::Unset,
                    text if text.is_empty() => bail!("it can't be empty"),
                    text if param.words.contains(&text.to_lowercase().as_str()) => {
                        Value::Text(text.to_lowercase())
                    }
                    text if ty.is_numeric() => self
                        .literal(param, &text)
                        .map(|(one, is_vector)| numeric((Source::Constant(one), is_vector)))?,
                    text if ty == Type::Path => Value::Path(self.folder.join(text.replace('\\', "/"))),
                    text => param.check.map_or(Ok(()), |check| check(&text)).map(|()| Value::Text(text))?,
                },
            });
        };
        Ok(match (form(table)?, param.ty) {
            (("from", end), ty) => match (self.wire)(&plain_text(end)?, ty)? {
                End::Node(node) => Value::Wires(vec![node]),
                End::Stream(stream) if ty == Type::Particles => Value::Particles(Selector::Stream(stream)),
                End::Stream(stream) => numeric((Source::Stream(stream), false)),
            },
            (("group", names), Type::Particles) => Value::Particles(Selector::Groups(texts(names)?)),
            (("expr", text), Type::Condition) => Value::Text(plain_text(text)?),
            (("expr", text), ty) if ty.is_numeric() => numeric(self.expression(param, &plain_text(text)?)?),
            (("keys", keys), ty) if ty.is_numeric() && self.in_rule => numeric(self.curve(param, keys)?),
            (("keys", _), _) => {
                bail!("it can't change over time: only the numbers of a simulation's rules can")
            }
            ((key, _), _) => bail!("it can't be given by `{key}`"),
        })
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
                .map_err(|error| flinders_value::Error::new(format!("{error}{}", or_words(param))))?,
        };
        Ok((check_range(param, number.into(), text)?, false))
    }

    fn curve(&self, param: &Param, keys: &Toml) -> Result<(Source, bool)> {
        let (mut all, mut is_vector) = (Vec::new(), false);
        let Some(keys) = keys.as_array() else {
            bail!("`keys` is a list, such as [[\"0s\", 1], [\"2s\", 0]]")
        };
        for key in keys {
            let pair: Vec<&Toml> = key.as_array().into_iter().flatten().collect();
            let [time, value] = pair[..] else { bail!("a key is a time and a value, such as [\"2s\", 0]") };
            let (value, has_lanes) = self.literal(param, &plain_text(value)?)?;
            all.push((Amount::parse(&plain_text(time)?, Unit::Time, false, self.fps)?.fixed, value));
            is_vector |= has_lanes;
        }
        let jumps = matches!(param.ty, Type::Switch | Type::Choice(_));
        Ok((if jumps { Source::Steps(Curve::new(all)?) } else { Source::Curve(Curve::new(all)?) }, is_vector))
    }

    fn expression(&self, param: &Param, text: &str) -> Result<(Source, bool)> {
        let variables = flinders_sim::variables();
        let expr = Expr::compile(text, if self.in_rule { &variables } else { &[] }, self.fps, self.limits)?;
        let (unit, result) = (param.ty.unit(), expr.result());
        let suits = |measure| match measure {
            Measure::Bare => true,
            Measure::Share => unit == Unit::Percent || param.share_of.is_some(),
            Measure::Of(dim) => dim == unit.dim(),
        };
        let (fits, wanted) = match (param.ty, result) {
            (Type::Switch, result) => (result == expr::Type::Bool, "true or false"),
            // A direction may be any vector.
            (Type::Vector(_) | Type::NumberOrVector(_), expr::Type::Vector(of)) => {
                (suits(of) || unit == Unit::Plain, unit.describe())
            }
            (Type::Vector(_), _) => (false, "a vector"),
            (_, result) => (matches!(result, expr::Type::Number(of) if suits(of)), unit.describe()),
        };
        if !fits {
            bail!("the expression gives {}, not {wanted}", result.describe());
        }
        let is_vector = matches!(result, expr::Type::Vector(_));
        if self.in_rule {
            return Ok((Source::Expression(expr, unit), is_vector));
        }
        let mut found = Quantity::of_result(
            expr.evaluate(Random::new(0).named(param.key), |_| Datum::number(0.0)),
            result,
            unit,
        );
        if !(found.lanes.is_finite() && found.share.is_finite()) {
            bail!("`{text}` has no finite value; is it a division by zero?");
        }
        if matches!(param.ty, Type::Whole | Type::Choice(_)) {
            found.lanes = found.lanes.round();
        }
        Ok((Source::Constant(check_range(param, found, text)?), is_vector))
    }

    /// What to write in a graph for `text` from a flag. It is checked, but for its wires.
    pub fn spell(&self, param: &Param, text: &str) -> Result<Toml> {
        let table = |key: &str, value: Toml| Toml::from(InlineTable::from_iter([(key, value)]));
        let as_toml =
            text.parse::<Toml>().ok().filter(|_| text.starts_with(['{', '[']) && param.ty != Type::Path);
        let spelled = match (as_toml, param.ty) {
            (Some(toml), _) => toml,
            (_, Type::Particles) => table("group", text.into()),
            (_, Type::Meshes) => text.split(',').map(|id| table("from", id.trim().into())).collect(),
            (_, ty) if ty.is_wire() => table("from", text.into()),
            (_, ty) if !ty.is_numeric() => text.into(),
            _ => match curve_keys(text) {
                Some(keys) => table("keys", keys.into()),
                None if self.read(param, &text.into()).is_ok() => native(text),
                None if text.contains(['(', '*', '<', '>']) || self.expression(param, text).is_ok() => {
                    table("expr", text.into())
                }
                None => text.into(),
            },
        };
        if !spelled.as_inline_table().is_some_and(|table| table.contains_key("from"))
            && param.ty != Type::Meshes
        {
            self.read(param, &spelled)?;
        }
        Ok(spelled)
    }
}

/// A number or a switch as TOML's own; anything else as a string.
fn native(text: &str) -> Toml {
    let is_plain = |toml: &Toml| toml.is_integer() || toml.is_float() || toml.is_bool();
    text.parse::<Toml>().ok().filter(is_plain).unwrap_or_else(|| text.into())
}

/// `0s=1,2s=0` as keys. A value may be a vector, so a key starts at each `=`.
fn curve_keys(text: &str) -> Option<Array> {
    let mut keys: Vec<(&str, String)> = Vec::new();
    for part in text.split(',') {
        match part.split_once('=') {
            Some((time, _))
                if time.contains(['<', '>', '!', '(']) || time.trim().starts_with(char::is_alphabetic) =>
            {
                return None;
            }
            Some((time, value)) => keys.push((time.trim(), value.trim().to_owned())),
            None => keys.last_mut()?.1 += &format!(",{part}"),
        }
    }
    Some(keys.iter().map(|(time, value)| Toml::from_iter([native(time), native(value)])).collect())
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
