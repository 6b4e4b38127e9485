//! Reads the TOML that was written for one parameter: a literal, a curve, an expression, a wire or a list.

use std::path::Path;

use flinders_job::{Result, bail};
use flinders_sim::{Selector, Stream};
use flinders_value::{Choice, Gradient, expr};
use toml_edit::{InlineTable, Value as Toml};

use super::number::{NumberReader, stream_input};
use super::syntax::{Form, plain_text, plain_texts};
use crate::declare::param::Param;
use crate::declare::params::Value;
use crate::declare::types::Type;
use crate::place::NodeIndex;

/// Where a wire comes from.
pub(crate) enum Source {
    Node(NodeIndex),
    /// An output of a rule. `numbers` is its type in expressions, if it carries numbers.
    Rule {
        stream: Stream,
        numbers: Option<expr::Type>,
    },
}

/// What the reading of a value depends on.
pub(crate) struct ValueReader<'a> {
    pub numbers: NumberReader<'a>,
    /// What paths are relative to.
    pub folder: &'a Path,
    /// Finds `id` or `id.output`, and checks that it can be wired to the parameter.
    pub find_source: &'a dyn Fn(&str, &Param) -> Result<Source>,
}

impl ValueReader<'_> {
    pub fn read(&self, param: &Param, written: &Toml) -> Result<Value> {
        if written.as_str() == Some("") {
            let is_optional = param.default == Some("");
            return if is_optional { Ok(Value::Unset) } else { bail!("it can't be empty") };
        }
        if matches!(param.ty, Type::Points | Type::Lights) {
            return self.read_list(param, written);
        }
        match written.as_inline_table() {
            Some(table) => self.read_table(param, table),
            None => self.read_plain(param, written),
        }
    }

    /// Reads a value such as `{ expr = "2 * time" }`.
    fn read_table(&self, param: &Param, table: &InlineTable) -> Result<Value> {
        let (form, content) = Form::of(table)?;
        let is_numeric = param.ty.is_numeric();
        match form {
            Form::Wire => self.read_wire(param, content),
            Form::Curve if param.ty == Type::Gradient => read_gradient(content),
            Form::Curve if is_numeric && (self.numbers.in_rule || param.takes_curves) => {
                self.numbers.curve(param, content).map(Value::Numeric)
            }
            Form::Curve => bail!("it can't change over time: only the numbers of a simulation's rules can"),
            Form::Expression if param.ty == Type::Condition => plain_text(content).map(Value::Text),
            Form::Expression if is_numeric => {
                self.numbers.expression(param, &plain_text(content)?).map(Value::Numeric)
            }
            Form::Group if param.ty == Type::Particles => read_groups(content),
            Form::Expression | Form::Group => bail!("it can't be given by `{}`", form.name()),
        }
    }

    fn read_wire(&self, param: &Param, source: &Toml) -> Result<Value> {
        Ok(match (self.find_source)(&plain_text(source)?, param)? {
            Source::Node(node) => Value::Wires(vec![node]),
            Source::Rule { stream, numbers: Some(given) } => {
                Value::Numeric(stream_input(param, stream, given))
            }
            Source::Rule { stream, numbers: None } if param.ty == Type::Particles => {
                Value::Particles(Selector::Stream(stream))
            }
            Source::Rule { stream, numbers: None } => Value::Stream(stream),
        })
    }

    /// Reads a value that is not a table.
    fn read_plain(&self, param: &Param, written: &Toml) -> Result<Value> {
        if param.ty == Type::Meshes
            && let Some(items) = written.as_array()
        {
            let one_mesh = Param { ty: Type::Mesh, ..*param };
            let mut nodes = Vec::new();
            for item in items {
                nodes.extend_from_slice(self.read(&one_mesh, item)?.wires());
            }
            Ok(Value::Wires(nodes))
        } else if param.ty == Type::Particles {
            read_groups(written)
        } else if param.ty.is_wire() {
            bail!("give a wire, as {{ from = \"id\" }}")
        } else if param.ty == Type::Names {
            let names = plain_texts(written)?;
            let files = names.iter().filter_map(|name| param.file_in(name));
            let mut items: Vec<Value> = files.map(|file| Value::Path(self.folder.join(file))).collect();
            if items.is_empty() {
                return Ok(Value::Names(names));
            }
            items.push(Value::Names(names));
            Ok(Value::List(items))
        } else if param.ty == Type::Gradient {
            read_gradient(written)
        } else {
            self.read_text(param, plain_text(written)?)
        }
    }

    /// Reads a single literal: a word, a name, a number, a path or text.
    fn read_text(&self, param: &Param, text: String) -> Result<Value> {
        if text.is_empty() {
            bail!("it can't be empty");
        }
        if param.has_word(&text) {
            return Ok(Value::Text(text.to_lowercase()));
        }
        if param.takes_names && text.parse::<f64>().is_err() {
            return Ok(Value::Text(text));
        }
        if param.ty.is_numeric() {
            return self.numbers.number(param, &text).map(Value::Numeric);
        }
        if param.ty == Type::Path && text == flinders_files::STANDARD {
            return Ok(Value::Path(text.into()));
        }
        if matches!(param.ty, Type::Path | Type::Map) {
            // A graph that was written on Windows must open anywhere.
            return Ok(Value::Path(self.folder.join(text.replace('\\', "/"))));
        }
        if let Some(check) = param.check {
            check(&text)?;
        }
        Ok(Value::Text(text))
    }

    /// Reads a list of points or of lights. The names among its items are gathered into a last item.
    fn read_list(&self, param: &Param, written: &Toml) -> Result<Value> {
        let takes_points = param.ty == Type::Points;
        let items: Vec<&Toml> = match written.as_array() {
            Some(items) if !(takes_points && is_single_point(written)) => items.iter().collect(),
            _ => vec![written],
        };
        let mut values = Vec::new();
        let mut names = Vec::new();
        for item in items {
            if takes_points && (item.is_inline_table() || is_point(item)) {
                values.push(self.read(&param.as_point(), item)?);
            } else if let Some(table) = item.as_inline_table() {
                let (Form::Wire, source) = Form::of(table)? else {
                    bail!("give a wire, as {{ from = \"id\" }}, or the name of a light")
                };
                values.push(self.read_wire(param, source)?);
            } else {
                names.extend(plain_texts(item)?);
            }
        }
        values.push(Value::Names(names));
        Ok(Value::List(values))
    }
}

/// Whether `written` looks like coordinates, such as `"0,1,0"` or `[0, 1, 0]`, and not like names.
fn is_point(written: &Toml) -> bool {
    let Ok(text) = plain_text(written) else { return false };
    let unsigned = text.trim_start_matches(['-', '+', '.']);
    text.contains(',') && unsigned.starts_with(|first: char| first.is_ascii_digit())
}

/// Whether the list `written` holds the coordinates of one point, and is not a list of points.
fn is_single_point(written: &Toml) -> bool {
    let is_coordinate = |item| plain_text(item).is_ok_and(|text| !text.contains(','));
    written.as_array().into_iter().flatten().all(is_coordinate) && is_point(written)
}

fn read_groups(written: &Toml) -> Result<Value> {
    Ok(Value::Particles(Selector::Groups(plain_texts(written)?)))
}

/// Reads the stops of a gradient from text, or from a list of levels or of `[place, level]` pairs.
fn read_gradient(written: &Toml) -> Result<Value> {
    let stops = match written.as_array() {
        Some(stops) => stops.iter().map(stop_as_text).collect::<Result<_>>()?,
        None => plain_texts(written)?,
    };
    Gradient::parse(&stops.join(",")).map(Value::Gradient)
}

fn stop_as_text(stop: &Toml) -> Result<String> {
    if stop.is_array() { Ok(plain_texts(stop)?.join("=")) } else { plain_text(stop) }
}
