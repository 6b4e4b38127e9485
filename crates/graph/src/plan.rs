//! Checks a graph against the declarations. Each error points at its line.

use std::collections::BTreeMap;

use flinders_sim::{Selector, Stream};
use flinders_value::text::suggestion;
use flinders_value::{Error, Limits, Notes, Result, Timeline, bail};
use toml_edit::Table;

use crate::file::{FORMAT, Place, tables};
use crate::setting::{Context, End};
use crate::value::Value;
use crate::{Graph, Kind, Param, Params, TIMELINE, Type, Work};

/// A node or a rule with checked values.
pub(crate) struct Member {
    pub place: Place,
    pub id: String,
    pub kind: &'static Kind,
    pub params: Params,
    pub rules: Vec<Member>,
}

impl Member {
    /// The nodes that it or its rules are wired to.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.params.wires().chain(self.rules.iter().flat_map(|rule| rule.params.wires()))
    }
}

pub(crate) struct Plan {
    pub timeline: Timeline,
    pub nodes: Vec<Member>,
    /// The nodes' places, each after its inputs.
    pub order: Vec<usize>,
    pub notes: Notes,
}

struct Checker<'a> {
    graph: &'a Graph,
    limits: &'a Limits,
    fps: f64,
    ids: BTreeMap<&'a str, (Place, &'static Kind)>,
    notes: Notes,
}

impl Plan {
    pub fn of(graph: &Graph, limits: &Limits) -> Result<Self> {
        let mut checker = Checker { graph, limits, fps: 24.0, ids: BTreeMap::new(), notes: Notes::default() };
        let top = graph.document.as_table();
        let timeline = checker.timeline(top)?;
        checker.fps = timeline.fps;
        // All IDs first, so that a wire may point down the file.
        let found =
            tables(top).skip(1).map(|(place, table)| Ok((place, table, checker.identify(place, table)?)));
        let mut nodes: Vec<Member> = Vec::new();
        for (place, table, (id, kind)) in found.collect::<Result<Vec<_>>>()? {
            let own_keys: &[&str] = if matches!(kind.work, Work::Simulation(_)) {
                &["id", "kind", "rule"]
            } else {
                &["id", "kind"]
            };
            let params = checker.params(place, table, kind.params, own_keys, id)?;
            let member = Member { place, id: id.to_owned(), kind, params, rules: Vec::new() };
            match (place, nodes.last_mut()) {
                (Place::Rule(..), Some(node)) => node.rules.push(member),
                _ => nodes.push(member),
            }
        }
        nodes.iter().try_for_each(|node| check_groups(graph, node))?;
        Ok(Self { timeline, order: order(graph, &nodes)?, nodes, notes: checker.notes })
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
        let params = self.params(Place::Top, top, TIMELINE, &["format", "node", "layout"], "")?;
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

    /// `own_keys` are the table's keys that are not parameters.
    fn params(
        &mut self,
        place: Place,
        table: &Table,
        declared: &'static [Param],
        own_keys: &[&str],
        id: &str,
    ) -> Result<Params> {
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
        let wire = |end: &str, ty: Type| self.wire(place, end, ty);
        let context = Context {
            fps: self.fps,
            limits: self.limits,
            folder: &self.graph.folder,
            in_rule: matches!(place, Place::Rule(..)),
            wire: &wire,
        };
        let name = |param: &Param| {
            if id.is_empty() { format!("`{}`", param.key) } else { format!("`{id}.{}`", param.key) }
        };
        let read = |param: &Param| {
            let written = table.get(param.key).and_then(|item| item.clone().into_value().ok());
            let value = match written.or(param.default.map(Into::into)) {
                Some(written) => context.read(param, &written),
                None => {
                    Err(Error::new(if param.ty.is_wire() { "it must be wired" } else { "it is required" }))
                }
            };
            value.map_err(|error| self.graph.blame(error.about(name(param)), place, param.key))
        };
        let params = Params { declared, values: declared.iter().map(read).collect::<Result<_>>()? };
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
        Ok(params)
    }

    /// Where the wire to `end` comes from, for a parameter of the type `wanted` at `place`.
    fn wire(&self, place: Place, end: &str, wanted: Type) -> Result<End> {
        let (id, output) = end.split_once('.').map_or((end, None), |(id, output)| (id, Some(output)));
        let Some(&(from, kind)) = self.ids.get(id) else {
            bail!("there is no node or rule `{id}`{}", suggestion(id, self.ids.keys()))
        };
        let Some(at) = kind.outputs.iter().position(|known| output.is_none_or(|name| name == known.name))
        else {
            let hint = suggestion(output.unwrap_or_default(), kind.outputs.iter().map(|known| known.name));
            bail!(
                "`{id}` has no output{}{hint}",
                output.map(|name| format!(" `{name}`")).unwrap_or_default()
            );
        };
        let given = kind.outputs[at].ty;
        let fits = match wanted {
            Type::Mesh | Type::Meshes => given == Type::Mesh,
            Type::Scene => matches!(given, Type::Mesh | Type::Scene),
            Type::Footage => matches!(given, Type::Mesh | Type::Scene | Type::Footage),
            Type::Particles => given == Type::Particles,
            Type::Vector(_) => false,
            _ => wanted.is_numeric() && given.is_numeric(),
        };
        if !fits {
            let given = if given == Type::Scene { "clip" } else { given.name() };
            bail!(
                "the wire from `{end}` carries the type {given}, but this takes {}",
                wanted.name().replace('_', " ")
            );
        }
        match (from, place) {
            (Place::Node(node), _) => Ok(End::Node(node)),
            (Place::Rule(node, rule), Place::Rule(own_node, own)) if node == own_node && rule < own => {
                Ok(End::Stream(Stream { rule, output: at }))
            }
            _ => bail!("`{id}` must be an earlier rule of the same simulation"),
        }
    }
}

/// Each group that a rule runs on must be one that a rule fills, and not the rule itself.
fn check_groups(graph: &Graph, node: &Member) -> Result<()> {
    fn filled(rule: &Member) -> impl Iterator<Item = &str> {
        rule.kind
            .params
            .iter()
            .filter(|param| param.ty == Type::Group)
            .map(|param| rule.params.text(param.key))
    }
    for rule in &node.rules {
        for (param, value) in rule.kind.params.iter().zip(&rule.params.values) {
            let Value::Particles(Selector::Groups(names)) = value else { continue };
            for name in names {
                let cause = if filled(rule).any(|own| own == name) {
                    format!("it puts particles in the group `{name}` that it runs on, which would never end")
                } else if !node.rules.iter().flat_map(filled).any(|known| known == name) {
                    format!(
                        "no rule fills the group `{name}`{}",
                        suggestion(name, node.rules.iter().flat_map(filled))
                    )
                } else {
                    continue;
                };
                return Err(graph.blame(
                    Error::new(cause).about(format_args!("`{}`", rule.id)),
                    rule.place,
                    param.key,
                ));
            }
        }
    }
    Ok(())
}

/// Kahn's topological sort, which needs no recursion however long the chain.
fn order(graph: &Graph, nodes: &[Member]) -> Result<Vec<usize>> {
    let mut waiting: Vec<usize> = nodes.iter().map(|node| node.inputs().count()).collect();
    let mut users = vec![Vec::new(); nodes.len()];
    nodes.iter().enumerate().for_each(|(at, node)| node.inputs().for_each(|input| users[input].push(at)));
    let mut order: Vec<usize> = (0..nodes.len()).filter(|&at| waiting[at] == 0).collect();
    let mut done = 0;
    while let Some(&at) = order.get(done) {
        for &user in &users[at] {
            waiting[user] -= 1;
            order.extend((waiting[user] == 0).then_some(user));
        }
        done += 1;
    }
    // Going back along unmet inputs for long enough ends up on the cycle.
    let Some(stuck) = waiting.iter().position(|&count| count > 0) else { return Ok(order) };
    let node = &nodes[(0..nodes.len())
        .fold(stuck, |at, _| nodes[at].inputs().find(|&input| waiting[input] > 0).unwrap_or(at))];
    Err(graph.blame(Error::new(format!("`{}` is part of a cycle of wires", node.id)), node.place, "id"))
}
