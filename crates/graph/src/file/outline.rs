//! A graph as JSON, for the editor to draw. The values are as they were written, whether they are valid or not.

use serde_json::{Map, Value as Json, json};
use toml_edit::{Item, Table, Value as Toml};

use super::graph::Graph;
use super::tables::{children, string};

impl Graph {
    /// Its top `values`, its `nodes` with their `rules`, and its `layout`.
    pub fn outline(&self) -> Map<String, Json> {
        let top = self.document.as_table();
        Map::from_iter([
            ("values".into(), values_except(top, &["format", "node", "layout"]).into()),
            ("nodes".into(), children(top, "node").map(member_to_json).collect()),
            ("layout".into(), layout(top).into()),
        ])
    }
}

/// The position of each node that has a valid one, by its ID.
fn layout(top: &Table) -> Map<String, Json> {
    let mut positions = Map::new();
    let Some(layout) = top.get("layout").and_then(Item::as_table_like) else { return positions };
    for (id, item) in layout.iter() {
        if let Some(value) = item.as_value()
            && let Ok(position) = serde_json::from_value::<[f64; 2]>(to_json(value))
        {
            positions.insert(id.to_owned(), json!(position));
        }
    }
    positions
}

fn member_to_json(table: &Table) -> Json {
    let rules: Vec<Json> = children(table, "rule").map(member_to_json).collect();
    json!({
        "id": string(table, "id").unwrap_or_default(),
        "kind": string(table, "kind").unwrap_or_default(),
        "values": values_except(table, &["id", "kind", "rule"]),
        "rules": rules,
    })
}

fn values_except(table: &Table, left_out: &[&str]) -> Map<String, Json> {
    let mut values = Map::new();
    for (key, item) in table {
        if !left_out.contains(&key)
            && let Ok(value) = item.clone().into_value()
        {
            values.insert(key.to_owned(), to_json(&value));
        }
    }
    values
}

pub(super) fn to_json(value: &Toml) -> Json {
    match value {
        Toml::String(text) => json!(text.value()),
        Toml::Integer(number) => json!(number.value()),
        Toml::Float(number) if number.value().is_finite() => json!(number.value()),
        Toml::Boolean(switch) => json!(switch.value()),
        Toml::Array(items) => items.iter().map(to_json).collect(),
        Toml::InlineTable(table) => {
            Json::Object(table.iter().map(|(key, value)| (key.into(), to_json(value))).collect())
        }
        // JSON has no infinity, NaN or date, so they go as their TOML text, without the comments around them.
        Toml::Float(_) | Toml::Datetime(_) => json!(value.clone().decorated("", "").to_string()),
    }
}
