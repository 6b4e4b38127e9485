//! Reads one table of a graph at a time: the timeline at its top, a node, or a rule.
//!
//! A fault in a node or a rule is recorded and the reading goes on, so that the editor can show them all.

use std::borrow::Cow;

use flinders_job::text::suggestion;
use flinders_job::{Error, Limits, Notes, Result, bail};
use flinders_value::Timeline;
use toml_edit::{Item, Table, Value as Toml};

use super::listing::Listing;
use super::member::Member;
use super::wiring::Wiring;
use crate::declare::kind::Kind;
use crate::declare::param::{BYPASS, Param, TIMELINE};
use crate::declare::params::{Params, Value};
use crate::file::graph::{FORMAT, Graph, MemberTable};
use crate::place::Place;
use crate::read::number::NumberReader;
use crate::read::value::ValueReader;

/// A table whose keys are read.
#[derive(Clone, Copy)]
struct Section<'a> {
    place: Place,
    table: &'a Table,
    /// The top of the graph has none.
    id: Option<&'a str>,
}

pub(super) struct Checker<'a> {
    graph: &'a Graph,
    limits: &'a Limits,
    fps: f64,
    wiring: Wiring<'a>,
    pub notes: Notes,
    pub faults: Vec<Error>,
}

/// Checks the keys at the top of the graph, and reads the timeline from them.
pub(super) fn read_timeline(graph: &Graph, limits: &Limits) -> Result<Timeline> {
    check_format(graph)?;
    let top = Section { place: Place::Top, table: &graph.document, id: None };
    let nothing_to_wire = Listing::default();
    let mut checker = Checker::new(graph, &nothing_to_wire, limits, Timeline::default().fps);
    checker.check_keys(top, TIMELINE, &["format", "node", "layout"])?;
    let params = checker.read_params(top, TIMELINE);
    if let Some(fault) = checker.faults.into_iter().next() {
        return Err(fault);
    }

    let fps = params.number("fps");
    let (first, last) = Timeline::parse_range(params.text("frames"))
        .map_err(|error| graph.locate(error, Place::Top, "frames"))?;
    if let Some(frame) = params.optional_number("frame") {
        let frame = frame as u32;
        return Ok(Timeline { fps, first: frame, last: frame, still: true, is_open_ended: false });
    }
    Ok(Timeline { fps, first, last, still: false, is_open_ended: !top.table.contains_key("frames") })
}

fn check_format(graph: &Graph) -> Result<()> {
    let cause = match graph.document.get("format").and_then(Item::as_integer) {
        Some(FORMAT) => return Ok(()),
        Some(newer) if newer > FORMAT => {
            format!("this graph is in format {newer}; it needs a newer flinders")
        }
        _ => format!("a graph begins with `format = {FORMAT}`"),
    };
    Err(graph.error_at(Place::Top, "format", cause))
}

impl<'a> Checker<'a> {
    pub fn new(graph: &'a Graph, listing: &'a Listing<'a>, limits: &'a Limits, fps: f64) -> Self {
        Self { graph, limits, fps, wiring: Wiring::new(listing), notes: Notes::default(), faults: Vec::new() }
    }

    /// Reads a node or a rule, and records its faults. All that it is wired to must have been read.
    pub fn read_member(&mut self, member: MemberTable<'a>, turn: usize) -> Member {
        let MemberTable { place, table, id, kind } = member;
        let section = Section { place, table, id: Some(id) };
        let other_keys: &[&str] =
            if kind.holds_rules() { &["id", "kind", "bypass", "rule"] } else { &["id", "kind", "bypass"] };
        if let Err(fault) = self.check_keys(section, kind.params, other_keys) {
            self.faults.push(fault);
        }

        let is_bypassed = self.read_params(section, &[BYPASS]).switch(BYPASS.key);
        let mut table = Cow::Borrowed(table);
        let mut declared = kind.params;
        if is_bypassed {
            if kind.is_helper() {
                self.wiring.bypass_helper(id);
            } else if kind.is_rule() {
                table.to_mut().insert("on", toml_edit::value(false));
            } else {
                declared = passed_input(kind);
            }
        }
        let params = self.read_params(Section { table: &table, ..section }, declared);
        if let Err(error) = self.wiring.record_rule(place, kind, &params) {
            self.faults.push(self.graph.locate(error.about(format_args!("`{id}`")), place, "id"));
        }
        Member {
            place,
            id: id.to_owned(),
            kind,
            params,
            rules: Vec::new(),
            turn,
            is_simulated: false,
            is_bypassed,
        }
    }

    /// Fails at the first key that is neither a `declared` parameter nor one of `other_keys`.
    fn check_keys(&self, section: Section, declared: &[Param], other_keys: &[&str]) -> Result<()> {
        let known: Vec<&str> =
            declared.iter().map(|param| param.key).chain(other_keys.iter().copied()).collect();
        for (key, item) in section.table {
            let cause = if !known.contains(&key) {
                let owner = section.id.map(|id| format!(" in `{id}`")).unwrap_or_default();
                format!("unknown key `{key}`{owner}{}", suggestion(key, &known))
            } else if key == "node" && !item.is_array_of_tables() {
                "write each node under [[node]]".to_owned()
            } else if key == "rule" && !item.is_array_of_tables() {
                "write each rule under [[node.rule]]".to_owned()
            } else {
                continue;
            };
            return Err(self.graph.error_at(section.place, key, cause));
        }
        Ok(())
    }

    /// Reads the `declared` parameters. One that is at fault is recorded, and left unset.
    fn read_params(&mut self, section: Section, declared: &'static [Param]) -> Params {
        let wiring = &self.wiring;
        let find_source = |source: &str, param: &Param| wiring.find_source(section.place, source, param);
        let numbers = NumberReader {
            fps: self.fps,
            limits: self.limits,
            in_rule: section.place.is_rule(),
            variables: Vec::new(),
        };
        let mut reader = ValueReader { numbers, folder: &self.graph.folder, find_source: &find_source };

        let mut values = Vec::with_capacity(declared.len());
        for param in declared {
            let written = written_or_default(wiring, section.table, param);
            let value = match written.and_then(|written| reader.read(param, &written)) {
                Ok(value) => value,
                Err(error) => {
                    let fault = self.graph.locate(
                        error.about(qualified_key(section, param)),
                        section.place,
                        param.key,
                    );
                    self.faults.push(fault);
                    Value::Unset
                }
            };
            if param.is_variable
                && let Value::Numeric(input) = &value
            {
                reader.numbers.variables.push(input.clone());
            }
            values.push(value);
        }
        let is_given =
            |param: &Param| section.table.get(param.key).is_some_and(|item| item.as_str() != Some(""));
        let params = Params::new(declared, values, declared.iter().map(is_given).collect());
        self.note_ineffective_overrides(section.place, &params);
        params
    }

    /// Warns of each value that the user has set although another parameter hides it.
    fn note_ineffective_overrides(&mut self, place: Place, params: &Params) {
        for (param, _) in params.iter() {
            if let Some((key, values)) = param.shown_when
                && self.graph.is_overridden(place, param.key)
                && !params.is_shown(param)
            {
                let text = format!("`{}` has no effect unless `{key}` is {}", param.key, values.join(" or "));
                self.notes.add("no_effect", text);
            }
        }
    }
}

/// The only parameter that a bypassed node reads: the input that it passes on. The list is empty if it has none.
fn passed_input(kind: &Kind) -> &'static [Param] {
    let starts_with_wire = kind.params.first().is_some_and(|param| param.ty.is_wire());
    if starts_with_wire && !kind.outputs.is_empty() { &kind.params[..1] } else { &[] }
}

fn written_or_default(wiring: &Wiring, table: &Table, param: &Param) -> Result<Toml> {
    if let Some(item) = table.get(param.key)
        && let Ok(value) = item.clone().into_value()
        && let Some(written) = wiring.without_bypassed(value)
    {
        return Ok(written);
    }
    if param.implied_by.iter().any(|key| table.contains_key(key)) {
        return Ok("true".into());
    }
    match param.default {
        Some(default) => Ok(default.into()),
        None if param.ty.is_wire() => bail!("it must be wired"),
        None => bail!("it is required"),
    }
}

/// How a message names a parameter: `` `id.key` ``.
fn qualified_key(section: Section, param: &Param) -> String {
    match section.id {
        Some(id) => format!("`{id}.{}`", param.key),
        None => format!("`{}`", param.key),
    }
}
