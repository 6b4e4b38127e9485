//! The edits that the editor makes to a graph's text.
//!
//! They leave the rest of the text as it is, and check nothing but the structure: a wrong value is stored, and shows as
//! an error when the graph is cooked. A simulation's rules may be `[[node.rule]]` tables or a list with a rule on each
//! line, and stay so.

use flinders_job::{Result, bail};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use toml_edit::{ArrayOfTables, InlineTable, Item, Table};

use super::splice::{self, has_comment};
use crate::read::syntax::{parse_toml, with_plain_line_ends};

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

/// The `text` of a graph after `edits`, with plain line ends.
pub fn edited(text: &str, edits: &[Edit]) -> Result<String> {
    let text = with_plain_line_ends(text);
    let mut document = parse_toml(&text)?.into_mut();
    for edit in edits {
        edit.apply(document.as_item_mut())?;
    }
    Ok(document.to_string())
}

impl Edit {
    fn apply(&self, top: &mut Item) -> Result<()> {
        match self {
            Self::Add { id, kind, owner } => {
                if id.is_empty() || entry_of(top, id).is_ok() {
                    bail!("the ID `{id}` is taken");
                }
                let owner = owner.as_deref().unwrap_or("");
                append(table_of(top, owner)?, if owner.is_empty() { "node" } else { "rule" }, id, kind);
            }
            Self::Put { id, key, value } => splice::put(table_of(top, id)?, key, value)?,
            Self::Remove { id } => match entry_of(top, id)? {
                Entry { list: Item::ArrayOfTables(tables), index } => _ = tables.remove(index),
                Entry { list, index } => splice::remove_item(list, index),
            },
            Self::Place { id, at } => set_layout(top, id, *at)?,
            Self::Shift { id, later } => {
                let Entry { list, index } = entry_of(top, id)?;
                if let Some(first_of_pair) = if *later { Some(index) } else { index.checked_sub(1) } {
                    swap_with_next(list, first_of_pair);
                }
            }
        }
        Ok(())
    }
}

/// A node or a rule, in the list that holds it.
struct Entry<'a> {
    list: &'a mut Item,
    index: usize,
}

fn members<'a>(owner: &'a Item, key: &'a str) -> impl Iterator<Item = &'a Item> {
    (0..).map_while(move |index: usize| owner.get(key)?.get(index))
}

/// The first node or rule with this ID, whatever its kind.
fn entry_of<'a>(top: &'a mut Item, id: &str) -> Result<Entry<'a>> {
    let has_id = |member: &Item| member.get("id").and_then(Item::as_str) == Some(id);
    let holds_it = |node: &Item| has_id(node) || members(node, "rule").any(has_id);
    let Some(node) = members(top, "node").position(holds_it) else {
        bail!("the graph has no node or rule `{id}`")
    };
    let nodes = &mut top["node"];
    let rule = members(&nodes[node], "rule").position(has_id);
    Ok(match rule {
        Some(index) if !has_id(&nodes[node]) => Entry { list: &mut nodes[node]["rule"], index },
        _ => Entry { list: nodes, index: node },
    })
}

/// The top has no ID, so an empty one finds it.
fn table_of<'a>(top: &'a mut Item, id: &str) -> Result<&'a mut Item> {
    if id.is_empty() {
        return Ok(top);
    }
    let Entry { list, index } = entry_of(top, id)?;
    Ok(&mut list[index])
}

fn append(owner: &mut Item, key: &str, id: &str, kind: &str) {
    let Some(owner) = owner.as_table_mut() else { return };
    let entries = [("id", id), ("kind", kind)];
    match owner.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
        Item::ArrayOfTables(tables) => tables.push(Table::from_iter(entries)),
        list => splice::insert_item(list, usize::MAX, InlineTable::from_iter(entries).into()),
    }
}

fn set_layout(top: &mut Item, id: &str, position: Option<[i64; 2]>) -> Result<()> {
    /// Tables are written in the order of their positions, and the layout comes last.
    const END_OF_FILE: isize = isize::MAX;
    let layout = top["layout"].or_insert(toml_edit::table());
    splice::put(layout, id, &json!(position))?;
    if let Some(layout) = layout.as_table_mut() {
        // An implicit table without keys is not written.
        let decor = layout.decor();
        layout
            .set_implicit(layout.is_empty() && !has_comment(decor.prefix()) && !has_comment(decor.suffix()));
        if layout.position().is_none() {
            layout.set_position(Some(END_OF_FILE));
        }
    }
    Ok(())
}

fn swap_with_next(list: &mut Item, index: usize) {
    let Some([first, second]) =
        list.get(index).cloned().zip(list.get(index + 1).cloned()).map(<[Item; 2]>::from)
    else {
        return;
    };
    for (place, mut newcomer) in [(index, second), (index + 1, first)] {
        // A table carries its position in the file, and a list's item its indent. Those must stay behind.
        match (&list[place], &mut newcomer) {
            (Item::Table(old), Item::Table(new)) => new.set_position(old.position()),
            (Item::Value(old), Item::Value(new)) => *new.decor_mut() = old.decor().clone(),
            _ => {}
        }
        list[place] = newcomer;
    }
}
