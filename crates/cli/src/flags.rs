//! Flags, made from the declarations of nodes, and the way from a flag back into a graph.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use flinders_graph::{Graph, Kind, Param, TIMELINE, Type};
use flinders_job::Result;
use flinders_value::Unit;

/// A flag that sets one parameter.
#[derive(Clone, Copy)]
pub struct Flag {
    /// With underscores. It is the parameter's key, unless that would be unclear or taken.
    pub name: &'static str,
    pub param: &'static Param,
    /// What the command sets where the user sets nothing.
    pub preset: Option<&'static str>,
}

/// The kind of node or rule with this name.
pub fn kind(name: &str) -> Option<&'static Kind> {
    flinders::KINDS.iter().copied().find(|kind| kind.name == name)
}

impl Flag {
    pub fn of(param: &'static Param) -> Self {
        Self { name: param.key, param, preset: None }
    }

    /// A flag for each parameter of a kind, but for its wires and those in `except`.
    pub fn of_kind(name: &str, except: &[&str]) -> Vec<Self> {
        let Some(kind) = kind(name) else { return Vec::new() };
        // `helper_group` may be wired, but also takes the name of a group.
        let needs_wire = |param: &Param| param.ty.is_wire() && param.key != "helper_group";
        kind.params
            .iter()
            .filter(|param| !needs_wire(param) && !except.contains(&param.key))
            .map(Self::of)
            .collect()
    }

    /// A flag for each of these `keys` of a kind, in the kind's order.
    pub fn only(kind: &str, keys: &[&str]) -> Vec<Self> {
        Self::of_kind(kind, &[]).into_iter().filter(|flag| keys.contains(&flag.name)).collect()
    }

    /// The flag for one `key` of a kind, under another `name`.
    pub fn renamed(kind: &str, key: &str, name: &'static str) -> Vec<Self> {
        Self::only(kind, &[key]).into_iter().map(|flag| Self { name, ..flag }).collect()
    }

    /// Those of the Import node, such as `--unit` and `--clip`.
    pub fn reading() -> Vec<Self> {
        Self::of_kind("import", &["path"])
    }

    /// Those of the Export node, such as `--format`.
    pub fn writing() -> Vec<Self> {
        Self::of_kind("export", &["path"])
    }

    /// `--fps`, `--frames` and `--frame`.
    pub fn timing() -> Vec<Self> {
        TIMELINE.iter().map(Self::of).collect()
    }

    /// Its name as it is typed, without the two dashes.
    pub fn long(&self) -> String {
        self.name.replace('_', "-")
    }

    fn arg(&self, heading: &'static str) -> Arg {
        let help = describe(self.param, self.preset.or(self.param.default));
        let arg = Arg::new(self.name).long(self.long()).help(help).help_heading(heading);
        let ty = self.param.ty;
        if ty == Type::Switch {
            return as_switch(arg);
        }
        let may_be_negative = ty.is_numeric() || ty == Type::Points || self.name == "camera";
        let action = if ty == Type::Points { ArgAction::Append } else { ArgAction::Set };
        arg.value_name(placeholder(ty)).allow_hyphen_values(may_be_negative).action(action)
    }

    /// The text that the user gave it, if any.
    pub fn given<'a>(&self, matches: &'a ArgMatches) -> Option<&'a String> {
        matches.get_one::<String>(self.name)
    }
}

/// Those of `flags` that the user gave.
pub fn given(flags: &[Flag], matches: &ArgMatches) -> Vec<Flag> {
    flags.iter().copied().filter(|flag| flag.given(matches).is_some()).collect()
}

/// Whether a parameter's switch was given, and is not plainly off. It may be a curve or an expression.
pub fn may_be_on(matches: &ArgMatches, name: &str) -> bool {
    let Some(text) = matches.get_one::<String>(name) else { return false };
    !["false", "off", "no", "0"].contains(&text.trim().to_lowercase().as_str())
}

/// Sets each of `flags` that was given, or has a preset, on the node or rule `id`.
pub fn apply(flags: &[Flag], matches: &ArgMatches, graph: &mut Graph, id: &str) -> Result<()> {
    for flag in flags {
        let key = flag.param.key;
        if let Some(texts) = matches.get_many::<String>(flag.name) {
            // Only a list of points can be given more than once.
            let text = texts.map(String::as_str).collect::<Vec<_>>().join(";");
            graph.set(id, key, &text).map_err(|error| error.about(format_args!("--{}", flag.long())))?;
        } else if let Some(preset) = flag.preset {
            graph.preset(id, key, preset)?;
        }
    }
    Ok(())
}

/// The flags as arguments, under one `heading` in the help.
pub fn args(flags: &[Flag], heading: &'static str) -> Vec<Arg> {
    flags.iter().map(|flag| flag.arg(heading)).collect()
}

/// The flags as arguments under their parameters' own headings. Those before the first go under `first_heading`.
pub fn args_under_headings(flags: &[Flag], first_heading: &'static str) -> Vec<Arg> {
    let mut heading = first_heading;
    let mut args = Vec::new();
    for flag in flags {
        heading = flag.param.heading.unwrap_or(heading);
        args.push(flag.arg(heading));
    }
    args
}

/// What the help calls a value of this type.
pub fn placeholder(ty: Type) -> String {
    match ty {
        Type::Whole | Type::Number(Unit::Plain) | Type::NumberOrVector(Unit::Plain) => "N".into(),
        Type::Number(unit) | Type::NumberOrVector(unit) => flinders_editor::unit_name(unit).to_uppercase(),
        Type::Vector(_) => "X,Y,Z".into(),
        Type::Path | Type::Map => "FILE".into(),
        Type::Switch
        | Type::Open(_)
        | Type::Choice(_)
        | Type::FileUnit
        | Type::Text
        | Type::Group
        | Type::Names
        | Type::Condition
        | Type::Mesh
        | Type::Meshes
        | Type::Scene
        | Type::Footage
        | Type::Particles
        | Type::Points
        | Type::Lights
        | Type::Gradient => ty.name().to_uppercase(),
    }
}

/// A parameter's help, with what it accepts and its default.
pub fn describe(param: &Param, default: Option<&str>) -> String {
    let mut remarks = Vec::new();
    if let Type::Choice(options) = param.ty {
        let names: Vec<&str> = options.iter().map(|(name, _label)| *name).collect();
        remarks.push(names.join(", "));
    }
    if let Some(whole) = param.share_of {
        remarks.push(format!("or a % of {whole}"));
    }
    if param.words.iter().any(|word| Some(*word) != default) {
        remarks.push(format!("or {}", param.words.join(", ")));
    }
    if let Some((key, values)) = param.shown_when {
        remarks.push(format!("when {key} is {}", values.join(" or ")));
    }
    if !param.implied_by.is_empty() {
        remarks.push(format!("implied by {}", param.implied_by.join(", ")));
    }
    if let Some(key) = param.preset_by {
        remarks.push(format!("set by {key}"));
    }
    match default {
        None => remarks.push("required".into()),
        Some("" | "false") => {}
        Some(default) => remarks.push(format!("default: {default}")),
    }
    if remarks.is_empty() {
        param.help.to_owned()
    } else {
        format!("{} [{}]", param.help, remarks.join("; "))
    }
}

/// Makes an argument take `--name` or `--name=false`, and never the word after it.
fn as_switch(arg: Arg) -> Arg {
    arg.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("false")
}

/// A switch that is not a node's parameter, and is off unless it is given.
pub fn switch(name: &'static str, help: &'static str) -> Arg {
    as_switch(Arg::new(name).long(name).help(help))
        .value_parser(BoolishValueParser::new())
        .default_value("false")
        .hide_default_value(true)
        .hide_possible_values(true)
}

/// The same, for one that is on unless it is given as `--name=false`.
pub fn switch_on_by_default(name: &'static str, help: &'static str) -> Arg {
    switch(name, help).default_value("true").hide_default_value(false)
}

/// Whether a [`switch`] is on. One that the subcommand does not have is off.
pub fn is_set(matches: &ArgMatches, name: &str) -> bool {
    matches!(matches.try_get_one::<bool>(name), Ok(Some(true)))
}

/// An argument that takes a path. It is positional unless it is given a long name.
pub fn path(name: &'static str, placeholder: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .value_name(placeholder)
        .help(help)
        .value_parser(value_parser!(PathBuf))
        .action(ArgAction::Set)
}
