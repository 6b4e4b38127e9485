//! Lists the nodes and rules of a graph by ID, and orders them by their wires, before any value is read.

use std::collections::BTreeMap;

use flinders_job::text::suggestion;
use flinders_job::{Error, Result};
use toml_edit::{Item, Table};

use super::order::{Cycle, topological_order};
use crate::declare::kind::Kind;
use crate::file::graph::{Graph, MemberTable};
use crate::file::tables::{member_tables, string};
use crate::place::Place;
use crate::read::syntax::{source_id, wire_sources};

/// Every node and rule of a graph. Each has a valid ID of its own, and a kind that may stand where it does.
#[derive(Default)]
pub(super) struct Listing<'a> {
    /// In the order of the file, so each node is followed by its rules.
    members: Vec<MemberTable<'a>>,
    /// Positions in `members`.
    by_id: BTreeMap<&'a str, usize>,
}

impl<'a> Listing<'a> {
    pub fn of(graph: &'a Graph) -> Result<Self> {
        let mut listing = Self::default();
        for (place, table) in member_tables(&graph.document) {
            let id = required_string(graph, place, table, "id")?;
            let kind = find_kind(graph, place, required_string(graph, place, table, "kind")?)?;
            // These characters separate the parts of `--set ID.KEY=VALUE` and of a list of wires.
            if id.is_empty() || id.contains(['.', '=', ',']) {
                return Err(graph.error_at(place, "id", "an ID can't be empty or hold `.`, `=` or `,`"));
            }
            if listing.by_id.insert(id, listing.members.len()).is_some() {
                return Err(graph.error_at(place, "id", format!("the ID `{id}` is used twice")));
            }
            listing.members.push(MemberTable { place, table, id, kind });
        }
        Ok(listing)
    }

    pub fn get(&self, id: &str) -> Option<MemberTable<'a>> {
        self.by_id.get(id).map(|&position| self.members[position])
    }

    pub fn ids(&self) -> impl Iterator<Item = &'a str> {
        self.by_id.keys().copied()
    }

    /// The members as they are listed, except that each is preceded by those that it is wired to, and a simulation by
    /// its rules.
    pub fn in_wire_order(&self, graph: &Graph) -> Result<Vec<MemberTable<'a>>> {
        let mut inputs: Vec<Vec<usize>> = Vec::new();
        let mut latest_node = 0;
        for (position, member) in self.members.iter().enumerate() {
            let sources = sources_in(member.table).into_iter();
            let mut own_inputs: Vec<usize> =
                sources.filter_map(|source| self.by_id.get(source_id(source))).copied().collect();
            if member.place.is_rule() {
                // No rule takes a clip, so a wire from its own simulation is refused for its type, not as a cycle.
                own_inputs.retain(|&input| input != latest_node);
                inputs[latest_node].push(position);
            } else {
                latest_node = position;
            }
            inputs.push(own_inputs);
        }
        let order = topological_order(&inputs).map_err(|cycle| self.cycle_error(graph, &cycle))?;
        Ok(order.into_iter().map(|position| self.members[position]).collect())
    }

    fn cycle_error(&self, graph: &Graph, cycle: &Cycle) -> Error {
        const MOST_SHOWN: usize = 8;
        let MemberTable { id, place, .. } = self.members[cycle.items[0]];
        let mut message = format!("`{id}` is part of a cycle of wires: `{id}`");
        // In reverse, the members are in the order in which the data would flow.
        for &position in cycle.items.iter().rev().take(MOST_SHOWN) {
            message += &format!(" → `{}`", self.members[position].id);
        }
        if cycle.items.len() > MOST_SHOWN {
            message += " → …";
        }
        graph.error_at(place, "id", message)
    }
}

fn noun_for(place: Place) -> &'static str {
    if place.is_rule() { "rule" } else { "node" }
}

fn required_string<'a>(graph: &Graph, place: Place, table: &'a Table, key: &str) -> Result<&'a str> {
    let missing = || graph.error_at(place, key, format!("this {} needs `{key} = \"...\"`", noun_for(place)));
    string(table, key).ok_or_else(missing)
}

/// The kind called `name`, if it may stand at `place`.
fn find_kind(graph: &Graph, place: Place, name: &str) -> Result<&'static Kind> {
    let cause = match graph.kinds.named(name) {
        Some(kind) if kind.is_rule() == place.is_rule() => return Ok(kind),
        Some(_) if place.is_rule() => format!("`{name}` is a node; put it under [[node]]"),
        Some(_) => format!("`{name}` is a rule; put it under [[node.rule]], after a simulation"),
        None => {
            let possible = graph.kinds.iter().filter(|kind| kind.is_rule() == place.is_rule());
            let hint = suggestion(name, possible.map(|kind| kind.name));
            format!("unknown kind of {} `{name}`{hint}", noun_for(place))
        }
    };
    Err(graph.error_at(place, "kind", cause))
}

/// The `id` or `id.output` of every wire in a table, in whichever way TOML allows it to be written.
fn sources_in(table: &Table) -> Vec<&str> {
    let mut sources = Vec::new();
    for (_, item) in table {
        match item {
            Item::Value(value) => sources.extend(wire_sources(value)),
            Item::Table(wire) => sources.extend(string(wire, "from")),
            Item::ArrayOfTables(wires) => {
                sources.extend(wires.iter().filter_map(|wire| string(wire, "from")))
            }
            Item::None => {}
        }
    }
    sources
}
