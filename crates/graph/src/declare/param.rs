//! The declaration of one parameter. The builder methods are `const`, so that a kind can be a `static`.

use flinders_job::Result;
use flinders_value::Unit;
use flinders_value::expr::{self, Measure};

use super::types::{Pick, Sort, Type};

/// A parameter of a node or a rule.
#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// Its name in a graph file.
    pub key: &'static str,
    /// Its name in the editor.
    pub label: &'static str,
    pub ty: Type,
    /// The default as a flag would give it; an empty text means no value. Without one, the parameter is required.
    pub default: Option<&'static str>,
    pub help: &'static str,
    /// The smallest value, in SI units and degrees.
    pub least: f64,
    /// The largest value, in the same units.
    pub most: f64,
    /// What a percentage is of, where one is accepted.
    pub share_of: Option<&'static str>,
    /// Words that it accepts besides values of its type, such as `forever`.
    pub words: &'static [&'static str],
    /// The unit in which an interface shows it.
    pub shown_in: Option<&'static str>,
    /// The key of another parameter, and the values of that one with which this one has an effect.
    pub shown_when: Option<(&'static str, &'static [&'static str])>,
    /// Validates text that has a syntax of its own.
    pub check: Option<fn(&str) -> Result<()>>,
    /// Text that is not a number is taken as a name.
    pub takes_names: bool,
    /// Its key is a variable in the expressions of the parameters after it.
    pub is_variable: bool,
    /// It is a node's, and yet may be a curve over time.
    pub takes_curves: bool,
    /// A switch is on by default if any of these keys is given.
    pub implied_by: &'static [&'static str],
    /// The key of a parameter that names presets. Unless this one is given, they may set it.
    pub preset_by: Option<&'static str>,
    /// Of its names, those with this ending are files, also after a `=`.
    pub file_ending: Option<&'static str>,
    /// It is the first of the parameters under this heading.
    pub heading: Option<&'static str>,
    pub picks: Option<Pick>,
    /// It is an index from 0, and this fact of its node says how many things there are.
    pub runs_over: Option<&'static str>,
}

impl Param {
    /// No value may pass this, so that no sum or product of values overflows.
    pub const LARGEST: f64 = 1e15;

    /// A parameter without a default.
    pub const fn required(key: &'static str, label: &'static str, ty: Type, help: &'static str) -> Self {
        let param = Self {
            key,
            label,
            ty,
            default: None,
            help,
            least: -Self::LARGEST,
            most: Self::LARGEST,
            share_of: None,
            words: &[],
            shown_in: None,
            shown_when: None,
            check: None,
            takes_names: false,
            is_variable: false,
            takes_curves: false,
            implied_by: &[],
            preset_by: None,
            file_ending: None,
            heading: None,
            picks: None,
            runs_over: None,
        };
        if let Type::Choice(options) = ty { param.within(0.0, options.len() as f64 - 1.0) } else { param }
    }

    pub const fn new(
        key: &'static str,
        label: &'static str,
        ty: Type,
        default: &'static str,
        help: &'static str,
    ) -> Self {
        Self { default: Some(default), ..Self::required(key, label, ty, help) }
    }

    pub const fn within(self, least: f64, most: f64) -> Self {
        Self { least, most, ..self }
    }

    pub const fn at_least(self, least: f64) -> Self {
        self.within(least, Self::LARGEST)
    }

    pub const fn or_share_of(self, whole: &'static str) -> Self {
        Self { share_of: Some(whole), ..self }
    }

    pub const fn or_words(self, words: &'static [&'static str]) -> Self {
        Self { words, ..self }
    }

    pub const fn or_name(self) -> Self {
        Self { takes_names: true, ..self }
    }

    pub const fn or_curve(self) -> Self {
        Self { takes_curves: true, ..self }
    }

    pub const fn heading(self, heading: &'static str) -> Self {
        Self { heading: Some(heading), ..self }
    }

    pub const fn picks(self, picks: Pick) -> Self {
        Self { picks: Some(picks), ..self }
    }

    pub const fn runs_over(self, fact: &'static str) -> Self {
        Self { runs_over: Some(fact), ..self }
    }

    pub const fn variable(self) -> Self {
        Self { is_variable: true, ..self }
    }

    pub const fn implied_by(self, keys: &'static [&'static str]) -> Self {
        Self { implied_by: keys, ..self }
    }

    pub const fn preset_by(self, key: &'static str) -> Self {
        Self { preset_by: Some(key), ..self }
    }

    pub const fn or_files(self, ending: &'static str) -> Self {
        Self { file_ending: Some(ending), ..self }
    }

    pub const fn checked_by(self, check: fn(&str) -> Result<()>) -> Self {
        Self { check: Some(check), ..self }
    }

    pub const fn shown_in(self, unit: &'static str) -> Self {
        Self { shown_in: Some(unit), ..self }
    }

    pub const fn shown_when(self, key: &'static str, values: &'static [&'static str]) -> Self {
        Self { shown_when: Some((key, values)), ..self }
    }

    /// The declaration by which one item of a list of points is read.
    pub(crate) fn as_point(&self) -> Self {
        Self { ty: Type::Vector(Unit::Length), ..*self }
    }

    /// Whether `text` is one of its words, in any case.
    pub(crate) fn has_word(&self, text: &str) -> bool {
        self.words.contains(&text.to_lowercase().as_str())
    }

    /// Whether `text`, as its value, is the name of a file.
    pub(crate) fn is_file(&self, text: &str) -> bool {
        let takes_files = matches!(self.ty, Type::Path | Type::Map);
        let is_wire = self.ty == Type::Map && text.starts_with('{');
        takes_files
            && !text.is_empty()
            && text != flinders_files::STANDARD
            && !is_wire
            && !self.has_word(text)
    }

    /// The file in one of its names, if there is one.
    pub fn file_in<'a>(&self, name: &'a str) -> Option<&'a str> {
        let last = name.rsplit('=').next()?.trim();
        last.to_lowercase().ends_with(self.file_ending?).then_some(last)
    }

    /// A list of its names, with the path of each file among them changed.
    pub(crate) fn with_files(&self, names: &str, change: impl Fn(&str) -> String) -> String {
        let changed = |name: &str| match self.file_in(name) {
            Some(file) => format!("{}{}", name.trim_end().trim_end_matches(file), change(file)),
            None => name.to_owned(),
        };
        names.split(',').map(changed).collect::<Vec<_>>().join(",")
    }

    /// Whether an expression of the type `given` can be its value.
    pub(crate) fn takes(&self, given: expr::Type) -> bool {
        match given {
            expr::Type::Text => false,
            expr::Type::Bool => matches!(self.ty, Type::Switch | Type::Open(Sort::Any)),
            expr::Type::Number(measure) => self.takes_number(measure),
            expr::Type::Vector(measure) => self.takes_vector(measure),
        }
    }

    fn takes_number(&self, measure: Measure) -> bool {
        if let Type::Open(sort) = self.ty {
            return sort != Sort::Vector;
        }
        let is_number = self.ty.is_numeric() && !matches!(self.ty, Type::Switch | Type::Vector(_));
        is_number && self.takes_measure(measure)
    }

    fn takes_vector(&self, measure: Measure) -> bool {
        if let Type::Open(sort) = self.ty {
            return sort != Sort::Number;
        }
        let is_vector = matches!(self.ty, Type::Vector(_) | Type::NumberOrVector(_));
        // A vector without a unit is a direction, which a vector of any unit can give.
        is_vector && (self.ty.unit() == Unit::Plain || self.takes_measure(measure))
    }

    fn takes_measure(&self, measure: Measure) -> bool {
        let unit = self.ty.unit();
        match measure {
            Measure::Bare => true,
            Measure::Share => matches!(unit, Unit::Percent | Unit::Plain) || self.share_of.is_some(),
            Measure::Of(dim) => dim == unit.dim(),
        }
    }

    /// What it takes, in words for a message.
    pub(crate) fn describe_type(&self) -> String {
        if self.ty == Type::Switch {
            "true or false".into()
        } else if matches!(self.ty, Type::Vector(Unit::Plain) | Type::Open(Sort::Vector)) {
            "a vector".into()
        } else if let Type::Vector(unit) = self.ty {
            format!("a vector, each part {}", unit.describe())
        } else if self.ty.is_numeric() {
            self.ty.unit().describe().into()
        } else {
            self.ty.name().replace('_', " ")
        }
    }
}

/// The keys at the top of a graph that say which frames it has.
pub const TIMELINE: &[Param] = &[
    Param::new("fps", "Frame rate", Type::Number(Unit::Plain), "24", "Frames a second")
        .within(0.01, 100_000.0),
    Param::new("frames", "Frames", Type::Text, "0..96", "The first and the last frame. Frame 0 is time 0"),
    Param::new("frame", "Frame", Type::Whole, "", "Make this frame alone, as a still")
        .within(0.0, u32::MAX as f64),
];

/// A key of every node and rule.
pub(crate) const BYPASS: Param = Param::new("bypass", "Bypass", Type::Switch, "false", "Leave it out");
