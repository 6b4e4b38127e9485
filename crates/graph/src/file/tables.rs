//! Finds the tables of nodes and rules in a TOML document. Nothing here assumes that the graph is valid.

use toml_edit::{ArrayOfTables, Item, Table};

use crate::place::{NodeIndex, Place};

/// The tables of `[[key]]` in `table`.
pub(crate) fn children<'a>(table: &'a Table, key: &str) -> impl Iterator<Item = &'a Table> + use<'a> {
    table.get(key).and_then(Item::as_array_of_tables).into_iter().flatten()
}

/// The value of `key`, if it is a string.
pub(crate) fn string<'a>(table: &'a Table, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}

/// The table of every node, each followed by those of its rules.
pub(crate) fn member_tables(top: &Table) -> impl Iterator<Item = (Place, &Table)> {
    children(top, "node").enumerate().flat_map(|(index, table)| node_and_rules(NodeIndex(index), table))
}

fn node_and_rules(node: NodeIndex, table: &Table) -> impl Iterator<Item = (Place, &Table)> {
    let rules = children(table, "rule").enumerate();
    let rules = rules.map(move |(rule, table)| (Place::Rule { node, rule }, table));
    std::iter::once((Place::Node(node), table)).chain(rules)
}

/// The top table, and then those of the nodes and rules.
pub(crate) fn all_tables(top: &Table) -> impl Iterator<Item = (Place, &Table)> {
    std::iter::once((Place::Top, top)).chain(member_tables(top))
}

pub(crate) fn table_at(top: &Table, place: Place) -> Option<&Table> {
    match place {
        Place::Top => Some(top),
        Place::Node(NodeIndex(node)) => top.get("node")?.as_array_of_tables()?.get(node),
        Place::Rule { node, rule } => {
            table_at(top, Place::Node(node))?.get("rule")?.as_array_of_tables()?.get(rule)
        }
    }
}

pub(crate) fn table_at_mut(top: &mut Table, place: Place) -> Option<&mut Table> {
    if place == Place::Top {
        return Some(top);
    }
    let (list, index) = list_holding(top, place)?;
    list.get_mut(index)
}

/// The list that holds the node or rule at `place`, and its index there.
fn list_holding(top: &mut Table, place: Place) -> Option<(&mut ArrayOfTables, usize)> {
    match place {
        Place::Top => None,
        Place::Node(NodeIndex(node)) => Some((top.get_mut("node")?.as_array_of_tables_mut()?, node)),
        Place::Rule { node, rule } => {
            let owner = table_at_mut(top, Place::Node(node))?;
            Some((owner.get_mut("rule")?.as_array_of_tables_mut()?, rule))
        }
    }
}

/// Appends a rule to the node at `owner`, or a node if `owner` is the top.
pub(crate) fn append(top: &mut Table, owner: Place, id: &str, kind: &str) {
    let Some(owner_table) = table_at_mut(top, owner) else { return };
    let key = if owner == Place::Top { "node" } else { "rule" };
    let list = owner_table.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    if let Some(list) = list.as_array_of_tables_mut() {
        list.push(Table::from_iter([("id", id), ("kind", kind)]));
    }
}
