//! Turns the text of a flag into what a graph file holds.

use flinders_job::Result;
use flinders_value::Unit;
use toml_edit::{Array, InlineTable, Value as Toml};

use crate::setting::Context;
use crate::wire::ends;
use crate::{Param, Type};

fn table(key: &str, value: impl Into<Toml>) -> Toml {
    InlineTable::from_iter([(key, value)]).into()
}

impl Context<'_> {
    /// What to write in a graph for `text` from a flag. It is checked, unless that needs the rest of the graph.
    pub fn spell(&self, param: &Param, text: &str) -> Result<Toml> {
        let as_toml =
            text.parse::<Toml>().ok().filter(|_| text.starts_with(['{', '[']) && !param.is_file(text));
        let spelled = match (as_toml, param.ty) {
            (Some(toml), _) => toml,
            _ if text.is_empty() => text.into(),
            (_, Type::Particles) => table("group", text),
            (_, Type::Meshes) => text.split(',').map(|id| table("from", id.trim())).collect(),
            (_, ty) if ty.is_wire() => table("from", text),
            (_, Type::Points) => {
                let point = Param { ty: Type::Vector(Unit::Length), ..*param };
                Some(self.spell_number(&point, text))
                    .filter(|one| self.read(&point, one).is_ok())
                    .unwrap_or(text.into())
            }
            (_, ty) if ty.is_numeric() => self.spell_number(param, text),
            _ => text.into(),
        };
        let has_own_variables = !self.variables.is_empty() && !param.is_variable;
        if ends(&spelled).is_empty() && !has_own_variables {
            self.read(param, &spelled)?;
        }
        Ok(spelled)
    }

    fn spell_number(&self, param: &Param, text: &str) -> Toml {
        let (has_operator, compiles) =
            (text.contains(['(', '*', '<', '>']), || self.expression(param, text).is_ok());
        match curve_keys(text) {
            Some(keys) => table("keys", keys),
            None if param.takes_names && has_operator && compiles() => table("expr", text),
            None if self.read(param, &text.into()).is_ok() => native(text),
            None if has_operator || compiles() => table("expr", text),
            None => text.into(),
        }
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
