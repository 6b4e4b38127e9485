//! A graph as JSON, and the edits that an interface makes to it. They keep the file's comments and order, and check
//! nothing but the structure: a wrong value is stored, and shows as an error when the graph is cooked.

use flinders_job::{Error, Result, bail};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use toml_edit::{ArrayOfTables, InlineTable, Item, Table, Value as Toml};

use crate::Graph;
use crate::file::{Place, children, tables};

#[derive(Debug, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Edit {
    /// A node at the end, or a rule at the end of the node `owner`.
    Add {
        id: String,
        kind: String,
        owner: Option<String>,
    },
    /// Null removes the key. An empty `id` is the top of the graph.
    Put {
        id: String,
        key: String,
        value: Json,
    },
    Remove {
        id: String,
    },
    Place {
        id: String,
        at: Option<[i64; 2]>,
    },
    /// Swaps a rule with its neighbour.
    Shift {
        id: String,
        later: bool,
    },
}

fn to_json(value: &Toml) -> Json {
    match value {
        Toml::String(text) => json!(text.value()),
        Toml::Integer(number) => json!(number.value()),
        Toml::Float(number) if number.value().is_finite() => json!(number.value()),
        Toml::Boolean(switch) => json!(switch.value()),
        Toml::Array(items) => items.iter().map(to_json).collect(),
        Toml::InlineTable(table) => {
            Json::Object(table.iter().map(|(key, value)| (key.into(), to_json(value))).collect())
        }
        other => json!(other.clone().decorated("", "").to_string()),
    }
}

fn to_toml(value: &Json) -> Result<Toml> {
    Ok(match value {
        Json::Null => bail!("a value can't hold null"),
        Json::Bool(switch) => (*switch).into(),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or(0.0).into(), Into::into)
        }
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(to_toml).collect::<Result<_>>()?,
        Json::Object(members) => members
            .iter()
            .map(|(key, value)| Ok((key, to_toml(value)?)))
            .collect::<Result<InlineTable>>()?
            .into(),
    })
}

fn values(table: &Table, except: &[&str]) -> Map<String, Json> {
    let own = table.iter().filter(|(key, _)| !except.contains(key));
    own.filter_map(|(key, item)| Some((key.to_owned(), to_json(&item.clone().into_value().ok()?)))).collect()
}

fn member(table: &Table) -> Json {
    let text = |key| table.get(key).and_then(Item::as_str).unwrap_or_default();
    let rules: Vec<Json> = children(table, "rule").map(member).collect();
    json!({ "id": text("id"), "kind": text("kind"), "values": values(table, &["id", "kind", "rule"]), "rules": rules })
}

impl Graph {
    /// Its top `values`, its `nodes` with their `rules`, and its `layout`.
    pub fn outline(&self) -> Map<String, Json> {
        let top = self.document.as_table();
        let places =
            top.get("layout").and_then(Item::as_table_like).into_iter().flat_map(|layout| layout.iter());
        let layout = places.filter_map(|(id, at)| {
            Some((id.to_owned(), json!(serde_json::from_value::<[f64; 2]>(to_json(at.as_value()?)).ok()?)))
        });
        Map::from_iter([
            ("values".into(), values(top, &["format", "node", "layout"]).into()),
            ("nodes".into(), children(top, "node").map(member).collect()),
            ("layout".into(), Json::Object(layout.collect())),
        ])
    }

    fn place_of(&self, id: &str) -> Result<Place> {
        let has_id =
            |(_, table): &(Place, &Table)| table.get("id").and_then(Item::as_str).unwrap_or_default() == id;
        let found = tables(self.document.as_table()).find(has_id);
        found.map(|found| found.0).ok_or_else(|| Error::new(format!("the graph has no node or rule `{id}`")))
    }

    /// The list that holds the node or rule at `place`, and its index there.
    fn siblings(&mut self, place: Place) -> Option<(&mut ArrayOfTables, usize)> {
        let (owner, key, index) = match place {
            Place::Top => return None,
            Place::Node(node) => (Place::Top, "node", node),
            Place::Rule(node, rule) => (Place::Node(node), "rule", rule),
        };
        Some((self.table_mut(owner)?.get_mut(key)?.as_array_of_tables_mut()?, index))
    }

    pub fn apply(&mut self, edit: &Edit) -> Result<()> {
        match edit {
            Edit::Add { id, .. } if self.place_of(id).is_ok() => bail!("the ID `{id}` is taken"),
            Edit::Add { id, kind, owner } => {
                self.append(self.place_of(owner.as_deref().unwrap_or(""))?, id, kind)
            }
            Edit::Put { id, key, value } => {
                let value = (!value.is_null()).then(|| to_toml(value)).transpose()?;
                let place = self.place_of(id)?;
                self.table_mut(place).into_iter().for_each(|table| put(table, key, value.clone()));
            }
            Edit::Remove { id } => {
                let place = self.place_of(id)?;
                self.siblings(place).into_iter().for_each(|(list, index)| _ = list.remove(index));
            }
            Edit::Place { id, at } => {
                let is_new = !self.document.contains_key("layout");
                let layout = self.document.entry("layout").or_insert_with(toml_edit::table);
                if let Some(layout) = layout.as_table_mut() {
                    put(layout, id, at.map(Toml::from_iter));
                    layout.set_implicit(layout.is_empty() && layout.decor().prefix().is_none_or(is_blank));
                    layout.set_position(layout.position().filter(|_| !is_new).or(Some(isize::MAX)));
                }
            }
            Edit::Shift { id, later } => {
                let place = self.place_of(id)?;
                if let (Place::Rule(..), Some((list, index))) = (place, self.siblings(place)) {
                    let mut pair = list.iter_mut().skip(if *later { index } else { index.wrapping_sub(1) });
                    if let (Some(first), Some(second)) = (pair.next(), pair.next()) {
                        let positions = (first.position(), second.position());
                        std::mem::swap(first, second);
                        first.set_position(positions.0);
                        second.set_position(positions.1);
                    }
                }
            }
        }
        Ok(())
    }
}

fn is_blank(text: &toml_edit::RawString) -> bool {
    text.as_str().is_some_and(|text| text.trim().is_empty())
}

/// A value keeps the comments above it and after it.
fn put(table: &mut Table, key: &str, value: Option<Toml>) {
    match (value, table.get_mut(key).and_then(Item::as_value_mut)) {
        (None, _) => _ = table.remove(key),
        (Some(mut value), Some(old)) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        (Some(value), None) => _ = table.insert(key, Item::Value(value)),
    }
}
