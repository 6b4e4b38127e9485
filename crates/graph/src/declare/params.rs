//! Checked parameter values, as nodes and rules read them.

use std::path::{Path, PathBuf};

use flinders_sim::{Feed, Given, Input, Quantity, Selector, Stream};
use flinders_value::{Amount, Choice, Gradient};
use glam::DVec3;

use super::param::Param;
use super::types::Type;
use crate::place::NodeIndex;

/// The checked value of one parameter.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// An optional parameter that was left empty, or one whose value is at fault.
    Unset,
    /// Outside rules, it is always a constant.
    Numeric(Input),
    /// Text, or one of the parameter's words.
    Text(String),
    Names(Vec<String>),
    Path(PathBuf),
    /// Wires from these nodes.
    Wires(Vec<NodeIndex>),
    Particles(Selector),
    /// A wire from a rule that gives lights, a map or a gradient.
    Stream(Stream),
    Gradient(Gradient),
    /// Points, lights or files. The last item holds the names that were among them.
    List(Vec<Value>),
}

impl Value {
    /// The items of a list, or else the value itself.
    fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    fn input(&self) -> Option<&Input> {
        if let Self::Numeric(input) = self { Some(input) } else { None }
    }

    fn constant(&self) -> Option<Quantity> {
        if let Feed::Constant(quantity) = self.input()?.feed { Some(quantity) } else { None }
    }

    fn path(&self) -> Option<&PathBuf> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    /// The nodes that it is wired to.
    pub fn wires(&self) -> &[NodeIndex] {
        if let Self::Wires(nodes) = self { nodes } else { &[] }
    }

    /// The output of a rule that it is wired to.
    fn stream(&self) -> Option<Stream> {
        if let Self::Stream(stream) | Self::Particles(Selector::Stream(stream)) = self {
            return Some(*stream);
        }
        if let Feed::Stream(stream, _) = self.input()?.feed { Some(stream) } else { None }
    }
}

/// A value for each declared parameter of a node or a rule.
///
/// Asking for a key that is not declared is a bug. A debug build panics, and a release gives an empty value.
#[derive(Clone, Debug)]
pub struct Params {
    declared: &'static [Param],
    /// In the order of `declared`.
    values: Vec<Value>,
    /// Whether each was written, and is no default.
    given: Vec<bool>,
}

impl Params {
    pub(crate) fn new(declared: &'static [Param], values: Vec<Value>, given: Vec<bool>) -> Self {
        Self { declared, values, given }
    }

    /// Whether `key` has a value that is not its default.
    pub fn is_given(&self, key: &str) -> bool {
        self.declared.iter().zip(&self.given).any(|(param, &is_given)| is_given && param.key == key)
    }

    /// These, with the values of `preset` for those that it may set and that are not given. All those then count as given.
    pub fn with_preset(&self, preset: &Self) -> Self {
        let mut merged = self.clone();
        for (index, param) in self.declared.iter().enumerate().filter(|(_, param)| param.preset_by.is_some())
        {
            if !self.given[index] && preset.is_given(param.key) {
                merged.values[index] = preset.get(param.key).clone();
            }
            merged.given[index] = true;
        }
        merged
    }

    /// Whether a preset decides the value of `key`.
    fn is_preset(&self, key: &str) -> bool {
        let chooser = self.declared.iter().find(|param| param.key == key).and_then(|param| param.preset_by);
        chooser.is_some_and(|chooser| !self.names(chooser).is_empty()) && !self.is_given(key)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Param, &Value)> {
        self.declared.iter().zip(&self.values)
    }

    pub(crate) fn get(&self, key: &str) -> &Value {
        let index = self.declared.iter().position(|param| param.key == key);
        debug_assert!(index.is_some(), "`{key}` is not declared");
        index.map_or(&Value::Unset, |index| &self.values[index])
    }

    fn type_of(&self, key: &str) -> Option<Type> {
        self.declared.iter().find(|param| param.key == key).map(|param| param.ty)
    }

    /// A rule's value, unless it is unset or one of the parameter's words.
    pub fn optional_input(&self, key: &str) -> Option<Input> {
        self.get(key).input().cloned()
    }

    /// A rule's value, or the constant 0.
    pub fn input(&self, key: &'static str) -> Input {
        self.optional_input(key).unwrap_or_else(|| Input::constant(key, 0.0))
    }

    /// The numeric values in a list.
    pub fn inputs(&self, key: &str) -> Vec<Input> {
        self.get(key).items().iter().filter_map(Value::input).cloned().collect()
    }

    /// The constant vectors in a list.
    pub fn vectors(&self, key: &str) -> impl Iterator<Item = DVec3> {
        self.get(key).items().iter().filter_map(Value::constant).map(|quantity| quantity.lanes)
    }

    /// Whether a node is wired to `key`.
    pub fn is_wired(&self, key: &str) -> bool {
        !self.get(key).wires().is_empty()
    }

    /// The streams that are wired to `key`.
    pub fn streams(&self, key: &str) -> Vec<Stream> {
        self.get(key).items().iter().filter_map(Value::stream).collect()
    }

    pub fn particles(&self, key: &str) -> Option<Selector> {
        if let Value::Particles(selector) = self.get(key) { Some(selector.clone()) } else { None }
    }

    pub fn gradient(&self, key: &str) -> Given<Gradient> {
        let value = self.get(key);
        if let Value::Stream(stream) = value {
            Given::Stream(*stream)
        } else if let Value::Gradient(gradient) = value {
            Given::Here(gradient.clone())
        } else {
            Given::Here(Gradient::default())
        }
    }

    /// The number, unless it is unset, is one of the parameter's words, or varies.
    pub fn optional_number(&self, key: &str) -> Option<f64> {
        self.get(key).constant().map(|quantity| quantity.lanes.x)
    }

    /// The number, or 0 where [`optional_number`](Self::optional_number) has none.
    pub fn number(&self, key: &str) -> f64 {
        self.optional_number(key).unwrap_or(0.0)
    }

    /// A number that may be a percentage of something.
    pub fn amount(&self, key: &str) -> Amount {
        self.get(key).constant().unwrap_or_default().amount()
    }

    pub fn whole(&self, key: &str) -> usize {
        self.number(key) as usize
    }

    /// The option that was chosen, unless the parameter has no value or varies.
    pub fn optional_choice<T: Choice>(&self, key: &str) -> Option<T> {
        self.optional_number(key).map(|index| T::from_index(index as usize))
    }

    pub fn choice<T: Choice>(&self, key: &str) -> T {
        T::from_index(self.whole(key))
    }

    /// Whether the switch is on. One that varies counts as off.
    pub fn switch(&self, key: &str) -> bool {
        self.number(key) != 0.0
    }

    /// A single number fills all three components.
    pub fn vector(&self, key: &str) -> DVec3 {
        self.get(key).constant().unwrap_or_default().lanes
    }

    /// Text, the name of a chosen option, or the word that was given instead of a value. Otherwise it is empty.
    pub fn text(&self, key: &str) -> &str {
        if let Value::Text(text) = self.get(key) {
            return text;
        }
        if let Some(Type::Choice(options)) = self.type_of(key)
            && let Some(index) = self.optional_number(key)
        {
            let (name, _label) = options[index as usize];
            return name;
        }
        ""
    }

    /// The names, also those in a list of points or lights.
    pub fn names(&self, key: &str) -> &[String] {
        if let Some(Value::Names(names)) = self.get(key).items().last() { names } else { &[] }
    }

    pub fn path(&self, key: &str) -> Option<&Path> {
        self.get(key).path().map(PathBuf::as_path)
    }

    /// The files among the names of `key`, in order.
    pub fn files(&self, key: &str) -> impl Iterator<Item = &Path> {
        self.get(key).items().iter().filter_map(Value::path).map(PathBuf::as_path)
    }

    /// The path of a parameter that is required.
    pub fn required_path(&self, key: &str) -> &Path {
        self.path(key).unwrap_or(Path::new(""))
    }

    /// Whether the parameter `key` can have an effect, given the value of the one that it is shown for.
    pub fn has_effect(&self, key: &str) -> bool {
        self.declared.iter().any(|param| param.key == key && self.is_shown(param))
    }

    /// The same for a declaration. A parameter that depends on a value that varies, or that a preset decides, is always
    /// shown.
    pub(crate) fn is_shown(&self, param: &Param) -> bool {
        let Some((key, values)) = param.shown_when else { return true };
        let controlling = self.get(key);
        let varies = controlling.input().is_some() && controlling.constant().is_none();
        if varies || self.is_preset(key) {
            return true;
        }
        if self.type_of(key) == Some(Type::Switch) {
            return values.contains(&if self.switch(key) { "true" } else { "false" });
        }
        values.contains(&self.text(key))
    }

    /// The streams that are wired to any of the parameters.
    pub(crate) fn all_streams(&self) -> impl Iterator<Item = Stream> {
        self.values.iter().flat_map(Value::items).filter_map(Value::stream)
    }

    /// The files that any of the parameters name.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.values.iter().flat_map(Value::items).filter_map(Value::path)
    }

    /// The nodes that are wired to any of the parameters.
    pub(crate) fn wires(&self) -> impl Iterator<Item = NodeIndex> {
        self.values.iter().flat_map(Value::wires).copied()
    }
}
