//! Reads a preset: a TOML file of values for some declared parameters, spelled as in a graph.

use std::path::Path;

use flinders_job::text::suggestion;
use flinders_job::{Error, Limits, Result, bail};
use flinders_value::Timeline;
use toml_edit::Document;

use super::number::NumberReader;
use super::syntax::{parse_toml, with_plain_line_ends};
use super::value::ValueReader;
use crate::declare::param::Param;
use crate::declare::params::{Params, Value};

/// A key that is not `declared`, or a wrong value, is an error that gives its line.
pub fn read_preset(text: &str, declared: &'static [Param]) -> Result<Params> {
    let source = with_plain_line_ends(text);
    let document: Document<&str> = parse_toml(&source)?;
    let at_key = |error: Error, key: &str| {
        let span = document.as_table().key(key).and_then(|key| key.span());
        error.at_line(source.as_bytes(), span.map_or(0, |span| span.start))
    };
    for (key, _) in document.iter() {
        if declared.iter().all(|param| param.key != key) {
            let hint = suggestion(key, declared.iter().map(|param| param.key));
            return Err(at_key(Error::new(format!("there is no key `{key}`{hint}")), key));
        }
    }

    let limits = Limits::default();
    let numbers =
        NumberReader { fps: Timeline::default().fps, limits: &limits, in_rule: false, variables: Vec::new() };
    let reader =
        ValueReader { numbers, folder: Path::new(""), find_source: &|_, _| bail!("it can't be wired here") };
    let read = |param: &Param| -> Result<Value> {
        match (document.get(param.key), param.default) {
            (Some(item), _) => {
                reader.read(param, item.as_value().ok_or_else(|| Error::new("give a value, not a table"))?)
            }
            (None, Some(default)) => reader.read(param, &default.into()),
            (None, None) => bail!("it is required"),
        }
    };
    let mut values = Vec::new();
    for param in declared {
        values.push(read(param).map_err(|error| at_key(error.about(format!("`{}`", param.key)), param.key))?);
    }
    Ok(Params::new(declared, values, declared.iter().map(|param| document.contains_key(param.key)).collect()))
}
