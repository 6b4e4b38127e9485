//! The shapes of TOML that a parameter's value can have, whatever its type.

use flinders_job::text::suggestion;
use flinders_job::{Result, bail};
use flinders_value::{Choice, choice};
use toml_edit::{InlineTable, Value as Toml};

choice! {
    /// The key of a value that is written as a table, such as `{ from = "id" }`.
    pub(crate) enum Form {
        Wire = ("from", "Wire"),
        Curve = ("keys", "Curve"),
        Expression = ("expr", "Expression"),
        Group = ("group", "Group"),
    }
}

impl Form {
    /// The form of `table`, and the value under its one key.
    pub fn of(table: &InlineTable) -> Result<(Self, &Toml)> {
        let mut found = Vec::new();
        for (key, value) in table {
            let Some(&form) = Self::ALL.iter().find(|form| form.name() == key) else {
                bail!("unknown key `{key}`{}", suggestion(key, Self::ALL.iter().map(|form| form.name())));
            };
            found.push((form, value));
        }
        let [only] = found[..] else { bail!("give exactly one of `from`, `keys`, `expr` and `group`") };
        Ok(only)
    }

    /// A table of this form that holds `value`.
    pub fn holding(self, value: impl Into<Toml>) -> Toml {
        InlineTable::from_iter([(self.name(), value)]).into()
    }
}

/// A literal as a flag would give it. The items of a flat list are joined by commas.
pub(crate) fn plain_text(value: &Toml) -> Result<String> {
    Ok(match value {
        Toml::String(text) => text.value().clone(),
        Toml::Integer(number) => number.value().to_string(),
        Toml::Float(number) => number.value().to_string(),
        Toml::Boolean(switch) => switch.value().to_string(),
        Toml::Array(items) if !items.iter().any(Toml::is_array) => plain_texts(value)?.join(","),
        Toml::Array(_) | Toml::InlineTable(_) | Toml::Datetime(_) => {
            bail!("`{}` is not a plain value", value.to_string().trim())
        }
    })
}

/// The items of a list, or the parts of a text between its commas.
pub(crate) fn plain_texts(value: &Toml) -> Result<Vec<String>> {
    if let Toml::Array(items) = value {
        return items.iter().map(plain_text).collect();
    }
    let text = plain_text(value)?;
    Ok(text.split(',').map(str::trim).filter(|part| !part.is_empty()).map(str::to_owned).collect())
}

/// TOML allows neither the padding and end-of-file mark that old tools leave, nor a lone CR.
pub(crate) fn with_plain_line_ends(text: &str) -> String {
    text.trim_end_matches(['\0', '\x1a']).replace("\r\n", "\n").replace('\r', "\n")
}

/// The error gives the line.
pub(crate) fn parse_toml(source: &str) -> Result<toml_edit::Document<&str>> {
    toml_edit::Document::parse(source).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        flinders_job::Error::new(format!("this is not valid TOML: {}", error.message()))
            .at_line(source.as_bytes(), offset)
    })
}

/// The `id` or `id.output` that `value` names, if it is a wire.
pub(crate) fn wire_source(value: &Toml) -> Option<&str> {
    value.as_inline_table()?.get("from")?.as_str()
}

/// The same for a value that may be a list of wires.
pub(crate) fn wire_sources(value: &Toml) -> Vec<&str> {
    match value.as_array() {
        Some(items) => items.iter().filter_map(wire_source).collect(),
        None => wire_source(value).into_iter().collect(),
    }
}

/// The `id` in `id` or `id.output`.
pub(crate) fn source_id(source: &str) -> &str {
    source.split_once('.').map_or(source, |(id, _output)| id)
}
