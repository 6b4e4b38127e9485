//! Reads what was written for one parameter: a literal, a curve, an expression, a wire or a list.

use std::path::Path;

use flinders_job::text::suggestion;
use flinders_job::{Limits, Result, bail};
use flinders_sim::{Feed, Input, Selector, Stream};
use flinders_value::{Gradient, Unit, expr};
use toml_edit::{InlineTable, Value as Toml};

use crate::value::Value;
use crate::{Param, Type};

/// Where a wire comes from.
pub(crate) enum End {
    Node(usize),
    /// With its type, if it carries numbers.
    Stream(Stream, Option<expr::Type>),
}

/// What reading a value depends on.
pub(crate) struct Context<'a> {
    pub fps: f64,
    pub limits: &'a Limits,
    pub folder: &'a Path,
    /// Values may vary with time and from particle to particle.
    pub in_rule: bool,
    /// The rule's own values that its expressions can use.
    pub variables: Vec<Input>,
    /// Finds `id` or `id.output`, for a parameter.
    pub wire: &'a dyn Fn(&str, &Param) -> Result<End>,
}

/// A literal as a flag would give it.
pub(crate) fn plain_text(value: &Toml) -> Result<String> {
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

/// Stops as text, or as a list of levels or of pairs.
fn gradient(written: &Toml) -> Result<Value> {
    let stop = |stop: &Toml| Ok(if stop.is_array() { texts(stop)?.join("=") } else { plain_text(stop)? });
    let stops =
        written.as_array().map_or_else(|| texts(written), |stops| stops.iter().map(stop).collect())?;
    Gradient::parse(&stops.join(",")).map(Value::Gradient)
}

impl Context<'_> {
    pub fn read(&self, param: &Param, written: &Toml) -> Result<Value> {
        if written.as_str() == Some("") {
            return if param.default == Some("") { Ok(Value::Unset) } else { bail!("it can't be empty") };
        }
        if matches!(param.ty, Type::Points | Type::Lights) {
            return self.list(param, written);
        }
        let Toml::InlineTable(table) = written else { return self.plain(param, written) };
        Ok(match (form(table)?, param.ty) {
            (("from", end), _) => self.wired(param, end)?,
            (("group", names), Type::Particles) => Value::Particles(Selector::Groups(texts(names)?)),
            (("keys", stops), Type::Gradient) => gradient(stops)?,
            (("expr", text), Type::Condition) => Value::Text(plain_text(text)?),
            (("expr", text), ty) if ty.is_numeric() => {
                Value::Numeric(self.expression(param, &plain_text(text)?)?)
            }
            (("keys", keys), ty) if ty.is_numeric() && self.in_rule => {
                Value::Numeric(self.curve(param, keys)?)
            }
            (("keys", _), _) => {
                bail!("it can't change over time: only the numbers of a simulation's rules can")
            }
            ((key, _), _) => bail!("it can't be given by `{key}`"),
        })
    }

    fn wired(&self, param: &Param, end: &Toml) -> Result<Value> {
        Ok(match (self.wire)(&plain_text(end)?, param)? {
            End::Node(node) => Value::Wires(vec![node]),
            End::Stream(stream, Some(given)) => {
                Value::Numeric(param.input(Feed::Stream(stream, param.reading(given)), given))
            }
            End::Stream(stream, _) if param.ty == Type::Particles => {
                Value::Particles(Selector::Stream(stream))
            }
            End::Stream(stream, _) => Value::Stream(stream),
        })
    }

    /// What is no table.
    fn plain(&self, param: &Param, written: &Toml) -> Result<Value> {
        Ok(match param.ty {
            Type::Meshes if written.is_array() => {
                let mut wires = Vec::new();
                for item in written.as_array().into_iter().flatten() {
                    if let Value::Wires(one) = self.read(&Param { ty: Type::Mesh, ..*param }, item)? {
                        wires.extend(one);
                    }
                }
                Value::Wires(wires)
            }
            Type::Particles => Value::Particles(Selector::Groups(texts(written)?)),
            ty if ty.is_wire() => bail!("give a wire, as {{ from = \"id\" }}"),
            Type::Names => Value::Names(texts(written)?),
            Type::Gradient => gradient(written)?,
            ty => match plain_text(written)? {
                text if text.is_empty() => bail!("it can't be empty"),
                text if param.words.contains(&text.to_lowercase().as_str()) => {
                    Value::Text(text.to_lowercase())
                }
                text if param.takes_names && text.parse::<f64>().is_err() => Value::Text(text),
                text if ty.is_numeric() => Value::Numeric(self.number(param, &text)?),
                text if ty == Type::Path && text == flinders_io::STANDARD => Value::Path(text.into()),
                text if matches!(ty, Type::Path | Type::Map) => {
                    Value::Path(self.folder.join(text.replace('\\', "/")))
                }
                text => param.check.map_or(Ok(()), |check| check(&text)).map(|()| Value::Text(text))?,
            },
        })
    }

    /// Points or lights, and after them the names among them.
    fn list(&self, param: &Param, written: &Toml) -> Result<Value> {
        let point = Param { ty: Type::Vector(Unit::Length), ..*param };
        let starts_as_number = |text: String| {
            text.trim_start_matches(['-', '+', '.']).starts_with(|first: char| first.is_ascii_digit())
        };
        let is_point = |item: &Toml| {
            param.ty == Type::Points
                && plain_text(item).is_ok_and(|text| text.contains(',') && starts_as_number(text))
        };
        let is_one = |items: &toml_edit::Array| {
            items.iter().all(|item| plain_text(item).is_ok_and(|text| !text.contains(',')))
                && is_point(written)
        };
        let items = written
            .as_array()
            .filter(|items| !is_one(items))
            .map_or(vec![written], |items| items.iter().collect());
        let (mut values, mut names) = (Vec::new(), Vec::new());
        for item in items {
            match (item.as_inline_table().map(form).transpose()?, param.ty) {
                (None, _) if !is_point(item) => names.extend(texts(item)?),
                (_, Type::Points) => values.push(self.read(&point, item)?),
                (Some(("from", end)), _) => values.push(self.wired(param, end)?),
                _ => bail!("give a wire, as {{ from = \"id\" }}, or the name of a light"),
            }
        }
        values.push(Value::Names(names));
        Ok(Value::List(values))
    }
}
