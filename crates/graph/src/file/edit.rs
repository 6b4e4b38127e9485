//! The edits that the editor makes to a graph.
//!
//! They keep the file's comments and order, and check nothing but the structure: a wrong value is stored, and shows as
//! an error when the graph is cooked.

use flinders_job::{Result, bail};
use serde::Deserialize;
use serde_json::Value as Json;
use toml_edit::{InlineTable, Item, RawString, Table, Value as Toml};

use super::graph::Graph;
use super::tables::{all_tables, append, list_holding, string, table_at_mut};
use crate::place::Place;

/// One change to a graph.
#[derive(Debug, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Edit {
    /// Appends a node, or a rule to the node `owner`.
    Add { id: String, kind: String, owner: Option<String> },
    /// Sets a key, or removes it if `value` is null. An empty `id` is the top of the graph.
    Put { id: String, key: String, value: Json },
    /// Removes a node or a rule.
    Remove { id: String },
    /// Sets or forgets where the editor draws a node.
    Place { id: String, at: Option<[i64; 2]> },
    /// Swaps a rule with the one after it, or else with the one before it.
    Shift { id: String, later: bool },
}

impl Graph {
    pub fn apply(&mut self, edit: &Edit) -> Result<()> {
        let top = self.document.as_table_mut();
        match edit {
            Edit::Add { id, kind, owner } => {
                if place_of(top, id).is_ok() {
                    bail!("the ID `{id}` is taken");
                }
                let owner = place_of(top, owner.as_deref().unwrap_or(""))?;
                append(top, owner, id, kind);
            }
            Edit::Put { id, key, value } => {
                let value = if value.is_null() { None } else { Some(to_toml(value)?) };
                let place = place_of(top, id)?;
                if let Some(table) = table_at_mut(top, place) {
                    put(table, key, value);
                }
            }
            Edit::Remove { id } => {
                let place = place_of(top, id)?;
                if let Some((list, index)) = list_holding(top, place) {
                    list.remove(index);
                }
            }
            Edit::Place { id, at } => set_layout(top, id, *at),
            Edit::Shift { id, later } => {
                if let Place::Rule { node, rule } = place_of(top, id)? {
                    let first_of_pair = if *later { Some(rule) } else { rule.checked_sub(1) };
                    if let Some(rule) = first_of_pair {
                        swap_with_next(top, Place::Rule { node, rule });
                    }
                }
            }
        }
        Ok(())
    }
}

/// The first table with this ID, whatever its kind. The top has no ID, so an empty one finds it.
fn place_of(top: &Table, id: &str) -> Result<Place> {
    match all_tables(top).find(|(_, table)| string(table, "id").unwrap_or_default() == id) {
        Some((place, _)) => Ok(place),
        None => bail!("the graph has no node or rule `{id}`"),
    }
}

/// Sets or removes a key. A value that is replaced keeps the comments above it and after it.
fn put(table: &mut Table, key: &str, value: Option<Toml>) {
    let Some(mut value) = value else {
        table.remove(key);
        return;
    };
    if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
        *value.decor_mut() = old.decor().clone();
        *old = value;
    } else {
        table.insert(key, Item::Value(value));
    }
}

fn set_layout(top: &mut Table, id: &str, position: Option<[i64; 2]>) {
    /// Tables are written in the order of their positions, and the layout comes last.
    const END_OF_FILE: isize = isize::MAX;
    let Some(layout) = top.entry("layout").or_insert_with(toml_edit::table).as_table_mut() else { return };
    put(layout, id, position.map(Toml::from_iter));
    // An implicit table without keys is not written.
    let has_comment = layout.decor().prefix().is_some_and(|prefix| !is_blank(prefix));
    layout.set_implicit(layout.is_empty() && !has_comment);
    if layout.position().is_none() {
        layout.set_position(Some(END_OF_FILE));
    }
}

fn is_blank(text: &RawString) -> bool {
    text.as_str().is_some_and(|text| text.trim().is_empty())
}

fn swap_with_next(top: &mut Table, place: Place) {
    let Some((list, index)) = list_holding(top, place) else { return };
    let mut tables = list.iter_mut().skip(index);
    let Some(first) = tables.next() else { return };
    let Some(second) = tables.next() else { return };
    // A table carries its position in the file, which must stay behind.
    let first_position = first.position();
    let second_position = second.position();
    std::mem::swap(first, second);
    first.set_position(first_position);
    second.set_position(second_position);
}

fn to_toml(value: &Json) -> Result<Toml> {
    Ok(match value {
        Json::Null => bail!("a value can't hold null"),
        Json::Bool(switch) => (*switch).into(),
        Json::Number(number) => match number.as_i64() {
            Some(integer) => integer.into(),
            None => number.as_f64().unwrap_or(0.0).into(),
        },
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(to_toml).collect::<Result<_>>()?,
        Json::Object(members) => {
            let entries = members.iter().map(|(key, value)| Ok((key, to_toml(value)?)));
            entries.collect::<Result<InlineTable>>()?.into()
        }
    })
}
