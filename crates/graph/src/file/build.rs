//! Builds a graph, and sets its parameters from text, as the commands and the Python package do.

use std::path::Path;

use flinders_job::text::suggestion;
use flinders_job::{Error, Limits, Result, bail};
use flinders_sim::Input;
use flinders_value::Timeline;
use toml_edit::Value as Toml;

use super::graph::Graph;
use super::tables::{append, table_at_mut};
use crate::declare::kind::Kind;
use crate::declare::param::{BYPASS, Param, TIMELINE};
use crate::place::Place;
use crate::read::flag::toml_for_flag;
use crate::read::number::NumberReader;
use crate::read::value::ValueReader;

/// The table in which a parameter is set.
struct Target {
    place: Place,
    params: &'static [Param],
    is_rule: bool,
}

impl Target {
    fn param(&self, key: &str) -> Result<&'static Param> {
        if let Some(param) = self.params.iter().find(|param| param.key == key) {
            return Ok(param);
        }
        if key == BYPASS.key && self.place != Place::Top {
            return Ok(&BYPASS);
        }
        bail!("unknown key `{key}`{}", suggestion(key, self.params.iter().map(|param| param.key)))
    }
}

impl Graph {
    /// Appends a node. If `kind` is a rule, it appends that to the last node.
    pub fn add(&mut self, id: &str, kind: &str) {
        let mut owner = Place::Top;
        if self.kinds.named(kind).is_some_and(Kind::is_rule)
            && let Some(last_node) = self.members().filter(|member| !member.kind.is_rule()).last()
        {
            owner = last_node.place;
        }
        append(&mut self.document, owner, id, kind);
    }

    /// Sets a parameter as the user would with a flag. A path is relative to the current folder. An empty `id`
    /// means the top of the graph. If the value turns out to have no effect, the run has a note.
    pub fn set(&mut self, id: &str, key: &str, text: &str) -> Result<()> {
        let place = self.write(id, key, text).map_err(Error::usage)?;
        self.mark_overridden(place, key);
        Ok(())
    }

    /// Sets a parameter that the user did not give.
    pub fn preset(&mut self, id: &str, key: &str, text: &str) -> Result<()> {
        self.write(id, key, text)?;
        Ok(())
    }

    /// Removes a key from the top of the graph.
    pub fn unset(&mut self, key: &str) {
        self.document.remove(key);
    }

    /// Whether `text` would be the name of a file, as the value of this parameter.
    pub fn is_file(&self, id: &str, key: &str, text: &str) -> bool {
        let members = self.members().filter(|member| member.id == id);
        members.filter_map(|member| member.kind.param(key)).any(|param| param.is_file(text))
    }

    /// Writes the value into the document, and returns the table that it went into.
    fn write(&mut self, id: &str, key: &str, text: &str) -> Result<Place> {
        let target = self.target(id)?;
        let value = self.value_for(&target, target.param(key)?, text)?;
        if key == "frames" && target.place == Place::Top {
            Timeline::parse_range(text)?;
        }
        if let Some(table) = table_at_mut(&mut self.document, target.place) {
            table[key] = toml_edit::value(value);
        }
        Ok(target.place)
    }

    fn target(&self, id: &str) -> Result<Target> {
        if let Some(member) = self.members().find(|member| member.id == id) {
            let kind = member.kind;
            return Ok(Target { place: member.place, params: kind.params, is_rule: kind.is_rule() });
        }
        if id.is_empty() {
            return Ok(Target { place: Place::Top, params: TIMELINE, is_rule: false });
        }
        let hint = suggestion(id, self.members().map(|member| member.id));
        bail!("the graph has no node or rule `{id}`{hint}")
    }

    fn value_for(&self, target: &Target, param: &Param, text: &str) -> Result<Toml> {
        let has_own_folder = !self.folder.as_os_str().is_empty();
        if has_own_folder && param.is_file(text) {
            // The flag's path is relative to the current folder, which need not be the graph's.
            let absolute =
                std::path::absolute(text).map_err(|error| Error::io("find", Path::new(text), &error))?;
            return Ok(absolute.to_string_lossy().as_ref().into());
        }
        if has_own_folder && param.file_ending.is_some() && !text.starts_with('[') {
            let absolute =
                |file: &str| std::path::absolute(file).unwrap_or_else(|_| file.into()).display().to_string();
            return Ok(param.with_files(text, absolute).into());
        }
        // This is only an early check. The run makes it again, with the real frame rate, limits and variables.
        let variables = target.params.iter().filter(|param| param.is_variable);
        let numbers = NumberReader {
            fps: Timeline::default().fps,
            limits: &Limits { expression_depth: usize::MAX, ..Limits::default() },
            in_rule: target.is_rule,
            variables: variables.map(|param| Input::constant(param.key, 0.0)).collect(),
        };
        let find_source = |_: &str, _: &Param| bail!("it can't be wired here");
        toml_for_flag(&ValueReader { numbers, folder: &self.folder, find_source: &find_source }, param, text)
    }
}
