//! Builds and changes a graph, and saves it.

use std::path::{Component, Path, PathBuf};

use flinders_io::folder_of;
use flinders_job::text::suggestion;
use flinders_job::{Error, Limits, Result, bail};
use flinders_sim::Input;
use toml_edit::{ArrayOfTables, Item, Table};

use crate::declare::BYPASS;
use crate::file::Place;
use crate::setting::Context;
use crate::{Graph, Param, TIMELINE};

impl Graph {
    pub(crate) fn table_mut(&mut self, place: Place) -> Option<&mut Table> {
        fn child<'a>(table: &'a mut Table, key: &str, index: usize) -> Option<&'a mut Table> {
            table.get_mut(key)?.as_array_of_tables_mut()?.get_mut(index)
        }
        let top = self.document.as_table_mut();
        match place {
            Place::Top => Some(top),
            Place::Node(node) => child(top, "node", node),
            Place::Rule(node, rule) => child(child(top, "node", node)?, "rule", rule),
        }
    }

    /// Appends a node; or a rule, to the last node.
    pub fn add(&mut self, id: &str, kind: &str) {
        let last_node =
            self.members().filter(|member| !member.2.is_rule()).last().map_or(Place::Top, |member| member.0);
        let is_rule = self.kind_named(kind).is_some_and(|kind| kind.is_rule());
        self.append(if is_rule { last_node } else { Place::Top }, id, kind);
    }

    pub(crate) fn append(&mut self, owner: Place, id: &str, kind: &str) {
        let key = if owner == Place::Top { "node" } else { "rule" };
        let list = self
            .table_mut(owner)
            .map(|owner| owner.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new())));
        if let Some(list) = list.and_then(Item::as_array_of_tables_mut) {
            list.push(Table::from_iter([("id", id), ("kind", kind)]));
        }
    }

    /// Sets a parameter as the user would with a flag. A path is relative to the current folder. An empty `id`
    /// means the top of the graph. If the value turns out to have no effect, the run has a note.
    pub fn set(&mut self, id: &str, key: &str, text: &str) -> Result<()> {
        let place = self.write(id, key, text).map_err(Error::usage)?;
        self.overrides.insert((place, key.to_owned()));
        Ok(())
    }

    /// Sets a parameter that the user did not give.
    pub fn preset(&mut self, id: &str, key: &str, text: &str) -> Result<()> {
        self.write(id, key, text).map(drop)
    }

    fn write(&mut self, id: &str, key: &str, text: &str) -> Result<Place> {
        let (place, params, in_rule) = match self.members().find(|member| member.1 == id) {
            Some((place, _, kind)) => (place, kind.params, kind.is_rule()),
            None if id.is_empty() => (Place::Top, TIMELINE, false),
            None => bail!(
                "the graph has no node or rule `{id}`{}",
                suggestion(id, self.members().map(|member| member.1))
            ),
        };
        let bypass = (place != Place::Top).then_some(&BYPASS);
        let Some(param) = params.iter().chain(bypass).find(|param| param.key == key) else {
            bail!("unknown key `{key}`{}", suggestion(key, params.iter().map(|param| param.key)));
        };
        // The run checks it again, with the real frame rate and limits.
        let limits = Limits { expression_depth: usize::MAX, ..Limits::default() };
        let wire = |_: &str, _: &Param| bail!("it can't be wired here");
        let variables = params
            .iter()
            .filter(|param| param.is_variable)
            .map(|param| Input::constant(param.key, 0.0))
            .collect();
        let context =
            Context { fps: 24.0, limits: &limits, folder: &self.folder, in_rule, variables, wire: &wire };
        let value = match param.is_file(text) {
            true if !self.folder.as_os_str().is_empty() => {
                let whole =
                    std::path::absolute(text).map_err(|error| Error::io("find", Path::new(text), &error))?;
                whole.to_string_lossy().as_ref().into()
            }
            _ => context.spell(param, text)?,
        };
        if key == "frames" && place == Place::Top {
            flinders_value::Timeline::parse_range(text)?;
        }
        if let Some(table) = self.table_mut(place) {
            table[key] = toml_edit::value(value);
        }
        Ok(place)
    }

    /// Whether `text` would be the name of a file, as the value of this parameter.
    pub fn is_file(&self, id: &str, key: &str, text: &str) -> bool {
        self.members()
            .any(|(_, own, kind)| own == id && kind.param(key).is_some_and(|param| param.is_file(text)))
    }

    /// Removes a key from the top of the graph.
    pub fn unset(&mut self, key: &str) {
        self.document.remove(key);
    }

    /// The graph's text, with its paths as a file in `folder` needs them.
    pub fn to_toml(&self, folder: &Path) -> String {
        let mut moved = self.clone();
        for (place, _, kind) in self.members() {
            for param in kind.params {
                if let Some(item) = moved.table_mut(place).and_then(|table| table.get_mut(param.key))
                    && let Some(path) = item.as_str().filter(|path| param.is_file(path))
                {
                    let new = relative(&self.folder.join(path), folder);
                    if new != path {
                        *item = toml_edit::value(new);
                    }
                }
            }
        }
        moved.document.to_string()
    }
}

/// `path` as seen from `folder`, where both are relative to the current folder.
fn relative(path: &Path, folder: &Path) -> String {
    if folder.as_os_str().is_empty() {
        return path.to_string_lossy().into_owned();
    }
    // Links are followed, since `..` would go by where they lead.
    let real = |folder: &Path| {
        Path::new(".")
            .join(folder)
            .canonicalize()
            .or_else(|_| std::path::absolute(folder))
            .unwrap_or_default()
    };
    let (from, to) = (real(folder), real(folder_of(path)).join(path.file_name().unwrap_or_default()));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let steps =
        from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared));
    let found = if shared == 0 { to.clone() } else { steps.collect::<PathBuf>() };
    found.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
