//! Turns the text of a flag into the TOML that a graph file holds for the same value.

use flinders_job::Result;
use toml_edit::{Array, Value as Toml};

use super::syntax::{Form, wire_sources};
use super::value::ValueReader;
use crate::declare::param::Param;
use crate::declare::types::Type;

/// What to write in a graph for `text` from a flag. It is checked, unless that needs the rest of the graph.
pub(crate) fn toml_for_flag(reader: &ValueReader, param: &Param, text: &str) -> Result<Toml> {
    let toml = convert(reader, param, text);
    let is_wired = !wire_sources(&toml).is_empty();
    // The units of the rule's own variables are known only once the whole rule is read.
    let may_use_own_variables = !reader.numbers.variables.is_empty() && !param.is_variable;
    if !is_wired && !may_use_own_variables {
        reader.read(param, &toml)?;
    }
    Ok(toml)
}

fn convert(reader: &ValueReader, param: &Param, text: &str) -> Toml {
    if text.starts_with(['{', '['])
        && !param.is_file(text)
        && let Ok(toml) = text.parse()
    {
        toml
    } else if text.is_empty() {
        text.into()
    } else if param.ty == Type::Particles {
        Form::Group.holding(text)
    } else if param.ty == Type::Meshes {
        text.split(',').map(|id| Form::Wire.holding(id.trim())).collect()
    } else if param.ty.is_wire() {
        Form::Wire.holding(text)
    } else if param.ty == Type::Points {
        convert_points(reader, param, text)
    } else if param.ty.is_numeric() {
        convert_number(reader, param, text)
    } else {
        text.into()
    }
}

/// One point or a list of them, if `text` can be read so. Otherwise it holds names.
///
/// Points follow each other after a semicolon, or after each third number.
fn convert_points(reader: &ValueReader, param: &Param, text: &str) -> Toml {
    let point_param = param.as_point();
    let as_point = |text: &str| {
        let point = convert_number(reader, &point_param, text.trim());
        reader.read(&point_param, &point).is_ok().then_some(point)
    };
    let as_points = |part: &str| match as_point(part) {
        Some(point) => Some(vec![point]),
        None => {
            let numbers: Vec<&str> = part.split(',').collect();
            let (triples, []) = numbers.as_chunks::<3>() else { return None };
            triples.iter().map(|triple| as_point(&triple.join(","))).collect()
        }
    };
    let Some(parts) = text.split(';').map(as_points).collect::<Option<Vec<_>>>() else {
        return text.into();
    };
    let mut points = parts.concat();
    if points.len() == 1 { points.remove(0) } else { points.into_iter().collect() }
}

/// A curve, a literal or an expression, whichever `text` is. Text that is none of them is left for the check to refuse.
fn convert_number(reader: &ValueReader, param: &Param, text: &str) -> Toml {
    if let Some(keys) = curve_keys(text) {
        let curve = Form::Curve.holding(keys);
        // A name such as `2=wet` only looks like one.
        if !param.takes_names || reader.read(param, &curve).is_ok() {
            return curve;
        }
    }
    let has_operator = text.contains(['(', '*', '<', '>']);
    let compiles = || reader.numbers.expression(param, text).is_ok();
    // Any text would pass as a name, so for such a parameter the expression is tried first.
    if param.takes_names && has_operator && compiles() {
        Form::Expression.holding(text)
    } else if reader.read(param, &text.into()).is_ok() {
        literal(text)
    } else if has_operator || compiles() {
        Form::Expression.holding(text)
    } else {
        text.into()
    }
}

/// A number or a switch as TOML's own type, and anything else as a string.
fn literal(text: &str) -> Toml {
    match text.parse::<Toml>() {
        Ok(toml) if toml.is_integer() || toml.is_float() || toml.is_bool() => toml,
        _ => text.into(),
    }
}

/// The keys of a curve such as `0s=1,2s=0`. A value may be a vector, so only a part with `=` starts a new key.
fn curve_keys(text: &str) -> Option<Array> {
    let mut keys: Vec<(&str, String)> = Vec::new();
    for part in text.split(',') {
        if let Some((time, value)) = part.split_once('=') {
            let is_comparison =
                time.contains(['<', '>', '!', '(']) || time.trim().starts_with(char::is_alphabetic);
            if is_comparison {
                return None;
            }
            keys.push((time.trim(), value.trim().to_owned()));
        } else {
            let (_time, value) = keys.last_mut()?;
            value.push(',');
            value.push_str(part);
        }
    }
    Some(keys.iter().map(|(time, value)| Toml::from_iter([literal(time), literal(value)])).collect())
}
