//! Flags, made from the declarations of nodes, and the way from a flag back into a graph.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use flinders_graph::{Graph, Kind, Param, TIMELINE, Type};
use flinders_job::{Limits, Result};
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

pub fn kind(name: &str) -> Option<&'static Kind> {
    flinders::KINDS.iter().copied().find(|kind| kind.name == name)
}

impl Flag {
    /// A flag for each parameter of a kind, but for its wires and those in `except`.
    pub fn of_kind(name: &str, except: &[&str]) -> Vec<Self> {
        let params = kind(name).into_iter().flat_map(|kind| kind.params);
        let is_wire = |param: &Param| param.ty.is_wire() && param.key != "helper_group";
        params.filter(|param| !is_wire(param) && !except.contains(&param.key)).map(Self::of).collect()
    }

    pub fn only(kind: &str, keys: &[&str]) -> Vec<Self> {
        Self::of_kind(kind, &[]).into_iter().filter(|flag| keys.contains(&flag.name)).collect()
    }

    pub fn of(param: &'static Param) -> Self {
        Self { name: param.key, param, preset: None }
    }

    /// `--unit`, `--up`, `--weld` and `--pose`.
    pub fn reading() -> Vec<Self> {
        Self::of_kind("import", &["path"])
    }

    /// `--fps`, `--frames` and `--frame`.
    pub fn timing() -> Vec<Self> {
        TIMELINE.iter().map(Self::of).collect()
    }

    pub fn long(&self) -> String {
        self.name.replace('_', "-")
    }

    pub fn arg(&self, heading: &'static str) -> Arg {
        let help = describe(self.param, self.preset.or(self.param.default));
        let arg = Arg::new(self.name).long(self.long()).help(help).help_heading(heading);
        match self.param.ty {
            Type::Switch => {
                arg.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("false")
            }
            ty => arg.value_name(placeholder(ty)).allow_hyphen_values(ty.is_numeric() || ty == Type::Points),
        }
    }

    pub fn given<'a>(&self, matches: &'a ArgMatches) -> Option<&'a String> {
        matches.get_one::<String>(self.name)
    }
}

/// Whether a parameter's switch was given, and is not plainly off.
pub fn may_be_on(matches: &ArgMatches, name: &str) -> bool {
    let is_off = |text: &String| ["false", "off", "no", "0"].contains(&text.trim().to_lowercase().as_str());
    matches.get_one::<String>(name).is_some_and(|text| !is_off(text))
}

/// Sets each of `flags` that was given, or has a preset, on the node or rule `id`.
pub fn apply(flags: &[Flag], matches: &ArgMatches, graph: &mut Graph, id: &str) -> Result<()> {
    flags.iter().try_for_each(|flag| match (flag.given(matches), flag.preset) {
        (Some(text), _) => graph
            .set(id, flag.param.key, text)
            .map_err(|error| error.about(format_args!("--{}", flag.long()))),
        (None, Some(preset)) => graph.preset(id, flag.param.key, preset),
        (None, None) => Ok(()),
    })
}

pub fn args(flags: &[Flag], heading: &'static str) -> Vec<Arg> {
    flags.iter().map(|flag| flag.arg(heading)).collect()
}

/// Under their parameters' own headings, and before the first of those, under `heading`.
pub fn args_under_headings(flags: &[Flag], mut heading: &'static str) -> Vec<Arg> {
    let arg = |flag: &Flag| {
        heading = flag.param.heading.unwrap_or(heading);
        flag.arg(heading)
    };
    flags.iter().map(arg).collect()
}

/// What a value of this type is called.
pub fn placeholder(ty: Type) -> String {
    match ty {
        Type::Whole | Type::Number(Unit::Plain) => "N".into(),
        Type::Vector(_) => "X,Y,Z".into(),
        Type::Number(unit) | Type::NumberOrVector(unit) => {
            format!("{unit:?}").to_uppercase().replace("PLAIN", "N")
        }
        Type::Path | Type::Map => "FILE".into(),
        other => other.name().to_uppercase(),
    }
}

/// A parameter's help, with what it accepts and its default.
pub fn describe(param: &Param, default: Option<&str>) -> String {
    let mut asides = Vec::new();
    if let Type::Choice(options) = param.ty {
        asides.push(options.iter().map(|option| option.0).collect::<Vec<_>>().join(", "));
    }
    asides.extend(param.share_of.map(|whole| format!("or a % of {whole}")));
    if param.words.iter().any(|word| Some(*word) != default) {
        asides.push(format!("or {}", param.words.join(", ")));
    }
    asides.extend(param.shown_when.map(|(key, values)| format!("when {key} is {}", values.join(" or "))));
    if !param.implied_by.is_empty() {
        asides.push(format!("implied by {}", param.implied_by.join(", ")));
    }
    match default {
        None => asides.push("required".into()),
        Some("" | "false") => {}
        Some(default) => asides.push(format!("default: {default}")),
    }
    if asides.is_empty() { param.help.to_owned() } else { format!("{} [{}]", param.help, asides.join("; ")) }
}

type Limit = (&'static str, &'static str, fn(&mut Limits) -> &mut usize);

const LIMITS: [Limit; 7] = [
    ("max-faces", "faces, after instancing and subdivision", |limits| &mut limits.faces),
    ("max-particles", "particles", |limits| &mut limits.particles),
    ("max-frames", "frames", |limits| &mut limits.frames),
    ("max-image-size", "pixels along an image's side", |limits| &mut limits.image_size),
    ("max-nesting", "levels of nodes in a file", |limits| &mut limits.nesting),
    ("max-unpacked", "bytes that an archive or compressed data unpacks to", |limits| &mut limits.unpacked),
    ("max-expression-depth", "levels in an expression", |limits| &mut limits.expression_depth),
];

pub fn limits(matches: &ArgMatches) -> Limits {
    let mut limits = Limits::default();
    for (name, _, field) in LIMITS {
        if let Some(&limit) = matches.get_one::<usize>(name) {
            *field(&mut limits) = limit;
        }
    }
    limits
}

/// The flags for limits that were given.
pub fn given_limits(matches: &ArgMatches) -> impl Iterator<Item = String> {
    LIMITS.into_iter().filter_map(|(name, ..)| Some(format!("--{name}={}", matches.get_one::<usize>(name)?)))
}

/// A switch that is not a node's parameter. Like those, it is `--name` or `--name=false`.
pub fn switch(name: &'static str, default: bool, help: &'static str) -> Arg {
    let arg = Arg::new(name).long(name).help(help).num_args(0..=1).require_equals(true).value_name("false");
    let parser = clap::builder::BoolishValueParser::new();
    arg.value_parser(parser)
        .default_missing_value("true")
        .default_value(default.to_string())
        .hide_default_value(!default)
        .hide_possible_values(true)
}

pub fn is_set(matches: &ArgMatches, name: &str) -> bool {
    matches.try_get_one::<bool>(name).is_ok_and(|value| value == Some(&true))
}

pub fn path(name: &'static str, placeholder: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .value_name(placeholder)
        .help(help)
        .value_parser(value_parser!(PathBuf))
        .action(ArgAction::Set)
}

/// The flags of every command.
pub fn everywhere() -> Vec<Arg> {
    let general = [
        switch("json", false, "Print the result as one JSON object"),
        switch("quiet", false, "Print no notes, progress or summary").short('q'),
        switch("timings", false, "Print where the time and the memory went, node by node"),
        Arg::new("threads")
            .long("threads")
            .value_name("N")
            .value_parser(value_parser!(u16).range(0..=1024))
            .help("How many threads to use. The result is the same [default: 0, one for each core]"),
    ];
    let limits = LIMITS.map(|(name, what, field)| {
        let help = format!("The most {what} [default: {}]", field(&mut Limits::default()));
        Arg::new(name)
            .long(name)
            .value_name("N")
            .value_parser(value_parser!(usize))
            .help(help)
            .help_heading("Limits")
            .hide_short_help(true)
    });
    let all = args(&Flag::reading(), "Reading")
        .into_iter()
        .chain(general.map(|arg| arg.help_heading("General")))
        .chain(limits);
    // After each command's own flags.
    all.enumerate().map(|(at, arg)| arg.global(true).display_order(1000 + at)).collect()
}
