//! A graph as its TOML file: loading it, finding things in it, and pointing at its lines.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use flinders_io::{folder_of, read_text};
use flinders_job::{Error, Result};
use toml_edit::{Document, DocumentMut, Item, Table};

use crate::{Kind, Work};

/// The version of the file format that this release writes.
pub(crate) const FORMAT: i64 = 1;

/// A table of the file: its top, a node, or a rule of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    Top,
    Node(usize),
    Rule(usize, usize),
}

/// Nodes, their parameters and their wires. It keeps the file's comments and order.
#[derive(Clone)]
pub struct Graph {
    pub(crate) kinds: &'static [&'static Kind],
    pub(crate) document: DocumentMut,
    /// What its paths are relative to.
    pub(crate) folder: PathBuf,
    pub(crate) file: Option<PathBuf>,
    text: String,
    /// Where each key stands in `text`. The key of a table itself is empty.
    offsets: BTreeMap<(Place, String), usize>,
    /// The keys that the user has set since it was loaded.
    pub(crate) overrides: BTreeSet<(Place, String)>,
}

/// The tables of `[[key]]` in `table`.
pub(crate) fn children<'a>(table: &'a Table, key: &str) -> impl Iterator<Item = &'a Table> + use<'a> {
    table.get(key).and_then(Item::as_array_of_tables).into_iter().flatten()
}

/// Every table of a document, each node followed by its rules.
pub(crate) fn tables(top: &Table) -> impl Iterator<Item = (Place, &Table)> {
    let nodes = children(top, "node").enumerate().flat_map(|(node, table)| {
        let rules =
            children(table, "rule").enumerate().map(move |(rule, table)| (Place::Rule(node, rule), table));
        [(Place::Node(node), table)].into_iter().chain(rules)
    });
    [(Place::Top, top)].into_iter().chain(nodes)
}

/// The ID of what is wired to a node's `input`.
fn wired_input(node: &Table) -> Option<&str> {
    node.get("input")?.get("from")?.as_str()?.split('.').next()
}

impl Graph {
    /// A graph without nodes, whose paths are relative to the current folder.
    pub fn new(kinds: &'static [&'static Kind]) -> Self {
        let mut document = DocumentMut::new();
        document.insert("format", toml_edit::value(FORMAT));
        let (offsets, overrides) = Default::default();
        Self { kinds, document, folder: PathBuf::new(), file: None, text: String::new(), offsets, overrides }
    }

    pub fn load(path: &Path, kinds: &'static [&'static Kind]) -> Result<Self> {
        let text = read_text(path)?;
        let graph = Self::parse(&text, folder_of(path), kinds).map_err(|error| error.in_file(path))?;
        Ok(graph.in_file(path))
    }

    /// Names its file, for errors to point at and for outputs to keep clear of.
    pub fn in_file(self, path: &Path) -> Self {
        Self { file: Some(path.to_owned()), ..self }
    }

    /// Reads the TOML. Nodes and their values are checked when the graph is run.
    pub fn parse(text: &str, folder: &Path, kinds: &'static [&'static Kind]) -> Result<Self> {
        // TOML knows no lone CR.
        let text = text.trim_end_matches(['\0', '\x1a']).replace("\r\n", "\n").replace('\r', "\n");
        let parsed = Document::parse(text.as_str()).map_err(|error| {
            Error::new(format!("this is not valid TOML: {}", error.message()))
                .at_line(text.as_bytes(), error.span().map_or(0, |span| span.start))
        })?;
        let mut offsets = BTreeMap::new();
        for (place, table) in tables(parsed.as_table()) {
            let keys = table.iter().map(|(key, _)| (key, table.key(key).and_then(|key| key.span())));
            let spans = keys.chain([("", table.span())]);
            offsets.extend(spans.filter_map(|(key, span)| Some(((place, key.to_owned()), span?.start))));
        }
        let document = parsed.into_mut();
        Ok(Self { document, folder: folder.to_owned(), text, offsets, ..Self::new(kinds) })
    }

    pub(crate) fn kind_named(&self, name: &str) -> Option<&'static Kind> {
        self.kinds.iter().copied().find(|kind| kind.name == name)
    }

    /// The place, ID and kind of each node and rule that has both.
    pub(crate) fn members(&self) -> impl Iterator<Item = (Place, &str, &'static Kind)> {
        tables(self.document.as_table()).skip(1).filter_map(|(place, table)| {
            Some((place, table.get("id")?.as_str()?, self.kind_named(table.get("kind")?.as_str()?)?))
        })
    }

    /// The IDs of the nodes, not rules, for whose kind `is_wanted` holds.
    pub fn node_ids(&self, is_wanted: impl Fn(&Kind) -> bool) -> Vec<String> {
        self.members()
            .filter(|(_, _, kind)| !kind.is_rule() && is_wanted(kind))
            .map(|(_, id, _)| id.to_owned())
            .collect()
    }

    /// The ID of the node that stands for the graph: what its last end takes, or else its last node.
    pub fn result_id(&self) -> Option<String> {
        let wired = tables(self.document.as_table()).filter_map(|(_, table)| {
            let is_end = matches!(self.kind_named(table.get("kind")?.as_str()?)?.work, Work::Sink(_));
            wired_input(table).filter(|_| is_end)
        });
        wired.last().map(str::to_owned).or_else(|| self.node_ids(|kind| !kind.outputs.is_empty()).pop())
    }

    /// The node that is wired to the `input` of the node `id`.
    pub fn input_of(&self, id: &str) -> Option<String> {
        let own = children(&self.document, "node")
            .find(|node| node.get("id").and_then(Item::as_str) == Some(id))?;
        wired_input(own).map(str::to_owned)
    }

    /// The simulation that holds the rule `id`.
    pub fn node_of(&self, id: &str) -> Option<&str> {
        let holds = |node: &&Table| {
            children(node, "rule").any(|rule| rule.get("id").and_then(Item::as_str) == Some(id))
        };
        children(&self.document, "node").find(holds)?.get("id")?.as_str()
    }

    /// As it would be saved in its own folder.
    pub fn text(&self) -> String {
        self.document.to_string()
    }

    /// Points `error` at a key, or at its table if it is not written there. One that the user set is their fault.
    pub(crate) fn blame(&self, error: Error, place: Place, key: &str) -> Error {
        let table = tables(self.document.as_table()).find(|table| table.0 == place);
        let error =
            error.of_member(table.and_then(|table| table.1.get("id")?.as_str()).unwrap_or_default(), key);
        if error.has_file() {
            return error;
        }
        if self.overrides.contains(&(place, key.to_owned())) {
            return error.usage();
        }
        let offset = [key, ""].into_iter().find_map(|key| self.offsets.get(&(place, key.to_owned())));
        let error =
            offset.into_iter().fold(error, |error, &offset| error.at_line(self.text.as_bytes(), offset));
        self.file.iter().fold(error, |error, file| error.in_file(file))
    }
}
