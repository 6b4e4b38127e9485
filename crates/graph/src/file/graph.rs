//! Loads a graph file, finds things in it, and points errors at its lines.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use flinders_files::{folder_of, read_text};
use flinders_job::{Error, Result};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::tables::{all_tables, children, member_tables, string, table_at};
use crate::declare::kind::Kind;
use crate::declare::registry::Registry;
use crate::place::{NodeIndex, Place};
use crate::read::syntax::source_id;
use crate::read::syntax::{parse_toml, with_plain_line_ends};

/// The version of the file format that this release writes.
pub(crate) const FORMAT: i64 = 1;

/// Nodes, their parameters and their wires. It keeps the file's comments and order.
///
/// It need not be valid: its nodes and their values are checked when it is run.
#[derive(Clone)]
pub struct Graph {
    pub(crate) kinds: &'static Registry,
    pub(crate) document: DocumentMut,
    /// What its paths are relative to.
    pub(crate) folder: PathBuf,
    pub(crate) file: Option<PathBuf>,
    /// The text that it was parsed from, for errors to quote.
    source: String,
    /// Where each key stands in `source`. A table's own header has the empty key.
    offsets: BTreeMap<(Place, String), usize>,
    /// The keys that the user has set since it was loaded.
    overrides: BTreeSet<(Place, String)>,
}

/// A node or a rule whose table has an ID and a known kind.
#[derive(Clone, Copy)]
pub(crate) struct MemberTable<'a> {
    pub place: Place,
    pub table: &'a Table,
    pub id: &'a str,
    pub kind: &'static Kind,
}

impl Graph {
    /// A graph without nodes, whose paths are relative to the current folder.
    pub fn new(kinds: &'static Registry) -> Self {
        let mut document = DocumentMut::new();
        document.insert("format", toml_edit::value(FORMAT));
        Self {
            kinds,
            document,
            folder: PathBuf::new(),
            file: None,
            source: String::new(),
            offsets: BTreeMap::new(),
            overrides: BTreeSet::new(),
        }
    }

    pub fn load(path: &Path, kinds: &'static Registry) -> Result<Self> {
        let text = read_text(path)?;
        let graph = Self::parse(&text, folder_of(path), kinds).map_err(|error| error.in_file(path))?;
        Ok(graph.in_file(path))
    }

    /// Names its file, for errors to point at and for outputs to keep clear of.
    pub fn in_file(self, path: &Path) -> Self {
        Self { file: Some(path.to_owned()), ..self }
    }

    /// Reads the TOML of a graph whose paths are relative to `folder`.
    pub fn parse(text: &str, folder: &Path, kinds: &'static Registry) -> Result<Self> {
        let source = with_plain_line_ends(text);
        let parsed = parse_toml(&source)?;
        // An editable document has no spans, so they are noted first.
        let mut top = parsed.as_table().clone();
        let mut offsets = unfold_rule_lists(&mut top);
        offsets.extend(key_offsets(&top));
        let mut document = parsed.into_mut();
        unfold_rule_lists(&mut document);
        Ok(Self { document, folder: folder.to_owned(), source, offsets, ..Self::new(kinds) })
    }

    /// The text as it would be saved in its own folder.
    pub fn text(&self) -> String {
        self.document.to_string()
    }

    /// Each node and rule that has an ID and a known kind.
    pub(crate) fn members(&self) -> impl Iterator<Item = MemberTable<'_>> {
        member_tables(&self.document).filter_map(|(place, table)| {
            Some(MemberTable { place, table, id: string(table, "id")?, kind: self.kind_of(table)? })
        })
    }

    fn kind_of(&self, table: &Table) -> Option<&'static Kind> {
        self.kinds.named(string(table, "kind")?)
    }

    /// The IDs of the nodes, not rules, for whose kind `is_wanted` holds.
    pub fn node_ids(&self, is_wanted: impl Fn(&Kind) -> bool) -> Vec<String> {
        self.members()
            .filter(|member| !member.kind.is_rule() && is_wanted(member.kind))
            .map(|member| member.id.to_owned())
            .collect()
    }

    /// The ID of the node that stands for the graph: the input of its last end, or else its last node with an output.
    pub fn result_id(&self) -> Option<String> {
        let tables = all_tables(&self.document).map(|(_, table)| table);
        let ends = tables.filter(|table| self.kind_of(table).is_some_and(Kind::is_sink));
        match ends.filter_map(wired_input).last() {
            Some(id) => Some(id.to_owned()),
            None => self.node_ids(|kind| !kind.outputs.is_empty()).pop(),
        }
    }

    /// The ID of the node that is wired to the `input` of the node `id`.
    pub fn input_of(&self, id: &str) -> Option<String> {
        let node = children(&self.document, "node").find(|node| string(node, "id") == Some(id))?;
        wired_input(node).map(str::to_owned)
    }

    /// The ID of the simulation that holds the rule `id`.
    pub fn node_of(&self, id: &str) -> Option<&str> {
        for node in children(&self.document, "node") {
            if children(node, "rule").any(|rule| string(rule, "id") == Some(id)) {
                return string(node, "id");
            }
        }
        None
    }

    /// Records that the user has set this key, so that its value is not the file's.
    pub(crate) fn mark_overridden(&mut self, place: Place, key: &str) {
        self.overrides.insert((place, key.to_owned()));
    }

    pub(crate) fn is_overridden(&self, place: Place, key: &str) -> bool {
        self.overrides.contains(&(place, key.to_owned()))
    }

    /// A new error that points at a key, as [`locate`](Self::locate) does.
    pub(crate) fn error_at(&self, place: Place, key: &str, cause: impl Into<String>) -> Error {
        self.locate(Error::new(cause), place, key)
    }

    /// Points `error` at the line of a key, or at its table if the key is not written there. If the user has set the
    /// key, the error is one of usage instead. An error that is about another file keeps its place.
    pub(crate) fn locate(&self, error: Error, place: Place, key: &str) -> Error {
        let id = table_at(&self.document, place).and_then(|table| string(table, "id"));
        let mut error = error.of_member(id.unwrap_or_default(), key);
        if error.has_file() {
            return error;
        }
        if self.is_overridden(place, key) {
            return error.usage();
        }
        let offset_of = |key: &str| self.offsets.get(&(place, key.to_owned()));
        if let Some(&offset) = offset_of(key).or_else(|| offset_of("")) {
            error = error.at_line(self.source.as_bytes(), offset);
        }
        self.name_file(error)
    }

    /// Names the graph's file in `error`, if it has one.
    pub(crate) fn name_file(&self, error: Error) -> Error {
        match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        }
    }
}

/// The ID of what is wired to a node's `input`.
fn wired_input(node: &Table) -> Option<&str> {
    node.get("input")?.get("from")?.as_str().map(source_id)
}

/// Turns each `rule = [{ … }, { … }]`, which has a rule on a line, into `[[node.rule]]` tables. Returns the offset of
/// each such rule, under the empty key.
fn unfold_rule_lists(top: &mut Table) -> BTreeMap<(Place, String), usize> {
    let mut offsets = BTreeMap::new();
    let nodes = top.get_mut("node").and_then(Item::as_array_of_tables_mut);
    for (index, node) in nodes.into_iter().flat_map(ArrayOfTables::iter_mut).enumerate() {
        let Some(list) = node.get("rule").and_then(Item::as_array) else { continue };
        let Some(rules) = list.iter().map(|rule| rule.as_inline_table()).collect::<Option<Vec<_>>>() else {
            continue;
        };
        let mut tables = ArrayOfTables::new();
        for (rule, inline) in rules.into_iter().enumerate() {
            if let Some(span) = inline.span() {
                offsets.insert((Place::Rule { node: NodeIndex(index), rule }, String::new()), span.start);
            }
            tables.push(inline.clone().into_table());
        }
        node.insert("rule", Item::ArrayOfTables(tables));
    }
    offsets
}

/// The offset of each key of each table, and under the empty key that of the table itself.
fn key_offsets(top: &Table) -> BTreeMap<(Place, String), usize> {
    let mut offsets = BTreeMap::new();
    for (place, table) in all_tables(top) {
        for (key, _) in table {
            if let Some(span) = table.key(key).and_then(|key| key.span()) {
                offsets.insert((place, key.to_owned()), span.start);
            }
        }
        if let Some(span) = table.span() {
            offsets.insert((place, String::new()), span.start);
        }
    }
    offsets
}
