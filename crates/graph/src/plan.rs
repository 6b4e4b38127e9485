//! Checks a graph against the declarations. Each error points at its line.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use flinders_job::text::suggestion;
use flinders_job::{Error, Limits, Notes, Result};
use flinders_value::Timeline;
use toml_edit::Table;

use crate::declare::BYPASS;
use crate::file::{FORMAT, Place, tables};
use crate::groups::check_groups;
use crate::setting::Context;
use crate::value::Value;
use crate::wire::Offer;
use crate::{Graph, Kind, Param, Params, TIMELINE, Work};

/// A node or a rule with checked values.
pub(crate) struct Member {
    pub place: Place,
    pub id: String,
    pub kind: &'static Kind,
    pub params: Params,
    pub rules: Vec<Member>,
    /// It is later than that of all that it is wired to.
    pub turn: usize,
    /// Its result reaches a simulation.
    pub is_simulated: bool,
    pub is_bypassed: bool,
}

impl Member {
    /// The nodes that it or its rules are wired to.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.params.wires().chain(self.rules.iter().flat_map(|rule| rule.params.wires()))
    }

    /// The files that it or its rules name as inputs.
    pub fn files_read(&self) -> impl Iterator<Item = &PathBuf> {
        let own = self.params.paths().filter(|_| !matches!(self.kind.work, Work::Sink(_)));
        own.chain(self.rules.iter().flat_map(|rule| rule.params.paths()))
    }
}

pub(crate) struct Plan {
    pub timeline: Timeline,
    pub nodes: Vec<Member>,
    /// The nodes' places, each after its inputs.
    pub order: Vec<usize>,
    pub notes: Notes,
    /// What is wrong with single nodes and rules. The values at fault are unset.
    pub faults: Vec<Error>,
}

pub(crate) struct Checker<'a> {
    pub graph: &'a Graph,
    limits: &'a Limits,
    fps: f64,
    pub ids: BTreeMap<&'a str, (Place, &'static Kind)>,
    /// Of the rules that have been read.
    pub offers: BTreeMap<Place, Offer>,
    pub bypassed_helpers: BTreeSet<&'a str>,
    notes: Notes,
    faults: Vec<Error>,
}

impl Plan {
    pub fn of(graph: &Graph, limits: &Limits) -> Result<Self> {
        let plan = Self::with_faults(graph, limits)?;
        plan.faults.first().cloned().map_or(Ok(plan), Err)
    }

    /// For each node, whether it is wanted or one that is wanted needs it.
    pub fn needed(&self, is_wanted: impl Fn(&Member) -> bool) -> Vec<bool> {
        let mut needed: Vec<bool> = self.nodes.iter().map(is_wanted).collect();
        for &at in self.order.iter().rev() {
            if needed[at] {
                self.nodes[at].inputs().for_each(|input| needed[input] = true);
            }
        }
        needed
    }

    /// It fails only for faults of the whole: its format, its timeline, its kinds and IDs, or a cycle.
    pub fn with_faults(graph: &Graph, limits: &Limits) -> Result<Self> {
        let (ids, offers, bypassed_helpers, notes, faults) = Default::default();
        let mut checker = Checker { graph, limits, fps: 24.0, ids, offers, bypassed_helpers, notes, faults };
        let top = graph.document.as_table();
        let timeline = checker.timeline(top)?;
        checker.fps = timeline.fps;
        // All IDs first, so that a wire may point down the file.
        let found =
            tables(top).skip(1).map(|(place, table)| Ok((place, table, checker.identify(place, table)?)));
        let found = found.collect::<Result<Vec<_>>>()?;
        // Each is read after those that it is wired to, since the unit of a helper's output is that of its values.
        let mut members: Vec<Option<Member>> = found.iter().map(|_| None).collect();
        for (turn, at) in checker.order(&found)?.into_iter().enumerate() {
            let (place, table, (id, kind)) = found[at];
            members[at] = Some(Member { turn, ..checker.member(place, table, id, kind) });
        }
        let mut nodes: Vec<Member> = Vec::new();
        for member in members.into_iter().flatten() {
            match (member.place, nodes.last_mut()) {
                (Place::Rule(..), Some(node)) => node.rules.push(member),
                _ => nodes.push(member),
            }
        }
        checker.faults.extend(nodes.iter().filter_map(|node| check_groups(graph, node).err()));
        let mut order: Vec<usize> = (0..nodes.len()).collect();
        order.sort_by_key(|&at| nodes[at].turn);
        for &at in order.iter().rev() {
            if nodes[at].is_simulated || !nodes[at].rules.is_empty() {
                nodes[at]
                    .inputs()
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|input| nodes[input].is_simulated = true);
            }
        }
        Ok(Self { timeline, order, nodes, notes: checker.notes, faults: checker.faults })
    }
}

impl<'a> Checker<'a> {
    fn fault<T>(&self, place: Place, key: &str, cause: String) -> Result<T> {
        Err(self.graph.blame(Error::new(cause), place, key))
    }

    fn timeline(&mut self, top: &Table) -> Result<Timeline> {
        match top.get("format").map(|format| format.as_integer()) {
            Some(Some(FORMAT)) => {}
            Some(Some(newer)) if newer > FORMAT => {
                return self.fault(
                    Place::Top,
                    "format",
                    format!("this graph is in format {newer}; it needs a newer flinders"),
                );
            }
            _ => return self.fault(Place::Top, "format", format!("a graph begins with `format = {FORMAT}`")),
        }
        self.check_keys(Place::Top, top, TIMELINE, &["format", "node", "layout"], "")?;
        let params = self.params(Place::Top, top, TIMELINE, "");
        self.faults.first().cloned().map_or(Ok(()), Err)?;
        let range = Timeline::parse_range(params.text("frames"))
            .map_err(|error| self.graph.blame(error, Place::Top, "frames"))?;
        let still = params.optional_number("frame").map(|frame| frame as u32);
        let (first, last) = still.map_or(range, |frame| (frame, frame));
        let is_open_ended = still.is_none() && !top.contains_key("frames");
        Ok(Timeline { fps: params.number("fps"), first, last, still: still.is_some(), is_open_ended })
    }

    fn identify(&mut self, place: Place, table: &'a Table) -> Result<(&'a str, &'static Kind)> {
        let (is_rule, graph) = (matches!(place, Place::Rule(..)), self.graph);
        let what = if is_rule { "rule" } else { "node" };
        let text = |key: &str| match table.get(key).and_then(|item| item.as_str()) {
            Some(text) => Ok(text),
            None => self.fault(place, key, format!("this {what} needs `{key} = \"...\"`")),
        };
        let (id, name) = (text("id")?, text("kind")?);
        let kind = match graph.kind_named(name) {
            Some(kind) if kind.is_rule() == is_rule => kind,
            Some(_) if is_rule => {
                return self.fault(place, "kind", format!("`{name}` is a node; put it under [[node]]"));
            }
            Some(_) => {
                return self.fault(
                    place,
                    "kind",
                    format!("`{name}` is a rule; put it under [[node.rule]], after a simulation"),
                );
            }
            None => {
                let hint = suggestion(
                    name,
                    graph.kinds.iter().filter(|kind| kind.is_rule() == is_rule).map(|kind| kind.name),
                );
                return self.fault(place, "kind", format!("unknown kind of {what} `{name}`{hint}"));
            }
        };
        if id.is_empty() || id.contains(['.', '=', ',']) {
            return self.fault(place, "id", "an ID can't be empty or hold `.`, `=` or `,`".into());
        }
        if self.ids.insert(id, (place, kind)).is_some() {
            return self.fault(place, "id", format!("the ID `{id}` is used twice"));
        }
        Ok((id, kind))
    }

    /// Reads a node or a rule, and records its faults.
    fn member(&mut self, place: Place, table: &Table, id: &'a str, kind: &'static Kind) -> Member {
        let own_keys =
            &["id", "kind", "bypass", "rule"][..3 + usize::from(matches!(kind.work, Work::Simulation(_)))];
        let misspelt = self.check_keys(place, table, kind.params, own_keys, id).err();
        self.faults.extend(misspelt);
        let is_bypassed = self.params(place, table, &[BYPASS], id).switch("bypass");
        let mut table = std::borrow::Cow::Borrowed(table);
        if is_bypassed && kind.is_helper() {
            self.bypassed_helpers.insert(id);
        } else if is_bypassed && kind.is_rule() {
            table.to_mut().insert("on", toml_edit::value(false));
        }
        // A bypassed node reads only the input that it passes on.
        let is_input =
            kind.params.first().is_some_and(|param| param.ty.is_wire()) && !kind.outputs.is_empty();
        let read =
            if is_bypassed && !kind.is_rule() { &kind.params[..usize::from(is_input)] } else { kind.params };
        let params = self.params(place, &table, read, id);
        if let Err(error) = self.offer(place, kind, &params) {
            self.faults.push(self.graph.blame(error.about(format_args!("`{id}`")), place, "id"));
        }
        let (rules, turn, is_simulated) = Default::default();
        Member { place, id: id.to_owned(), kind, params, rules, turn, is_simulated, is_bypassed }
    }

    /// `own_keys` are the table's keys that are not parameters.
    fn check_keys(
        &self,
        place: Place,
        table: &Table,
        declared: &[Param],
        own_keys: &[&str],
        id: &str,
    ) -> Result<()> {
        let known = || declared.iter().map(|param| param.key).chain(own_keys.iter().copied());
        for (key, item) in table {
            if !known().any(|known| known == key) {
                let owner = if id.is_empty() { String::new() } else { format!(" in `{id}`") };
                return self.fault(
                    place,
                    key,
                    format!("unknown key `{key}`{owner}{}", suggestion(key, known())),
                );
            }
            if ["node", "rule"].contains(&key) && !item.is_array_of_tables() {
                return self.fault(
                    place,
                    key,
                    format!("write each {key} under [[{}]]", if key == "rule" { "node.rule" } else { key }),
                );
            }
        }
        Ok(())
    }

    fn params(&mut self, place: Place, table: &Table, declared: &'static [Param], id: &str) -> Params {
        let mut faults = Vec::new();
        let wire = |end: &str, param: &Param| self.wire(place, end, param);
        let mut context = Context {
            fps: self.fps,
            limits: self.limits,
            folder: &self.graph.folder,
            in_rule: matches!(place, Place::Rule(..)),
            variables: Vec::new(),
            wire: &wire,
        };
        let name = |param: &Param| {
            if id.is_empty() { format!("`{}`", param.key) } else { format!("`{id}.{}`", param.key) }
        };
        let read = |param: &Param| {
            let written =
                table.get(param.key).and_then(|item| self.without_bypassed(item.clone().into_value().ok()?));
            let is_implied = param.implied_by.iter().any(|key| table.contains_key(key));
            let value = match written
                .or(if is_implied { Some("true") } else { param.default }.map(Into::into))
            {
                Some(written) => context.read(param, &written),
                None => {
                    Err(Error::new(if param.ty.is_wire() { "it must be wired" } else { "it is required" }))
                }
            };
            if let (Ok(Value::Numeric(input)), true) = (&value, param.is_variable) {
                context.variables.push(input.clone());
            }
            value.unwrap_or_else(|error| {
                faults.push(self.graph.blame(error.about(name(param)), place, param.key));
                Value::Unset
            })
        };
        let params = Params { declared, values: declared.iter().map(read).collect() };
        self.faults.extend(faults);
        for param in
            declared.iter().filter(|param| self.graph.overrides.contains(&(place, param.key.to_owned())))
        {
            if let Some((key, values)) = param.shown_when.filter(|_| !params.is_shown(param)) {
                self.notes.add(
                    "no_effect",
                    format!("`{}` has no effect unless `{key}` is {}", param.key, values.join(" or ")),
                );
            }
        }
        params
    }
}
