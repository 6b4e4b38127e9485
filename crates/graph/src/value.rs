//! Checked parameter values, as nodes and rules read them.

use std::path::{Path, PathBuf};

use flinders_sim::{Feed, Given, Input, Quantity, Selector, Stream};
use flinders_value::{Amount, Choice, Gradient};
use glam::DVec3;

use crate::{Param, Type};

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Unset,
    /// Outside rules it is always a constant.
    Numeric(Input),
    /// Also one of the parameter's words.
    Text(String),
    Names(Vec<String>),
    Path(PathBuf),
    /// The places of nodes in the graph.
    Wires(Vec<usize>),
    Particles(Selector),
    /// From a rule that gives lights, a map or a gradient.
    Stream(Stream),
    Gradient(Gradient),
    List(Vec<Value>),
}

impl Value {
    /// Its items, or itself.
    fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    fn stream(&self) -> Option<Stream> {
        match self {
            Self::Stream(stream)
            | Self::Particles(Selector::Stream(stream))
            | Self::Numeric(Input { feed: Feed::Stream(stream, _), .. }) => Some(*stream),
            _ => None,
        }
    }
}

/// A value for each declared parameter. Asking for a key that is not declared gives an empty value.
#[derive(Clone, Debug)]
pub struct Params {
    pub(crate) declared: &'static [Param],
    pub(crate) values: Vec<Value>,
}

impl Params {
    pub(crate) fn get(&self, key: &str) -> &Value {
        let at = self.declared.iter().position(|param| param.key == key);
        debug_assert!(at.is_some(), "`{key}` is not declared");
        at.map_or(&Value::Unset, |at| &self.values[at])
    }

    /// A rule's value, unless it is unset or one of the parameter's words.
    pub fn optional_input(&self, key: &str) -> Option<Input> {
        if let Value::Numeric(input) = self.get(key) { Some(input.clone()) } else { None }
    }

    pub fn input(&self, key: &'static str) -> Input {
        self.optional_input(key).unwrap_or_else(|| Input::constant(key, 0.0))
    }

    /// The numeric values in a list.
    pub fn inputs(&self, key: &str) -> Vec<Input> {
        let input = |item: &Value| if let Value::Numeric(input) = item { Some(input.clone()) } else { None };
        self.get(key).items().iter().filter_map(input).collect()
    }

    /// The constant vectors in a list.
    pub fn vectors(&self, key: &str) -> impl Iterator<Item = DVec3> {
        self.inputs(key)
            .into_iter()
            .filter_map(|input| if let Feed::Constant(value) = input.feed { Some(value.lanes) } else { None })
    }

    /// The streams that are wired to it.
    pub fn streams(&self, key: &str) -> Vec<Stream> {
        self.get(key).items().iter().filter_map(Value::stream).collect()
    }

    pub fn particles(&self, key: &str) -> Option<Selector> {
        if let Value::Particles(selector) = self.get(key) { Some(selector.clone()) } else { None }
    }

    pub fn gradient(&self, key: &str) -> Given<Gradient> {
        match self.get(key) {
            Value::Stream(stream) => Given::Stream(*stream),
            Value::Gradient(gradient) => Given::Here(gradient.clone()),
            _ => Given::Here(Gradient::default()),
        }
    }

    fn constant(&self, key: &str) -> Option<Quantity> {
        match self.get(key) {
            Value::Numeric(Input { feed: Feed::Constant(quantity), .. }) => Some(*quantity),
            _ => None,
        }
    }

    pub fn optional_number(&self, key: &str) -> Option<f64> {
        self.constant(key).map(|quantity| quantity.lanes.x)
    }

    pub fn number(&self, key: &str) -> f64 {
        self.optional_number(key).unwrap_or(0.0)
    }

    pub fn amount(&self, key: &str) -> Amount {
        self.constant(key).unwrap_or_default().amount()
    }

    pub fn whole(&self, key: &str) -> usize {
        self.number(key) as usize
    }

    /// The option that was chosen, unless the parameter has no value.
    pub fn optional_choice<T: Choice>(&self, key: &str) -> Option<T> {
        self.optional_number(key).map(|index| T::from_index(index as usize))
    }

    pub fn choice<T: Choice>(&self, key: &str) -> T {
        T::from_index(self.whole(key))
    }

    pub fn switch(&self, key: &str) -> bool {
        self.number(key) != 0.0
    }

    /// A single number fills all three lanes.
    pub fn vector(&self, key: &str) -> DVec3 {
        self.constant(key).unwrap_or_default().lanes
    }

    /// Text, the name of a choice, or the word that was given instead of a value; otherwise empty.
    pub fn text(&self, key: &str) -> &str {
        let ty = self.declared.iter().find(|param| param.key == key).map(|param| param.ty);
        match (self.get(key), ty, self.optional_number(key)) {
            (Value::Text(text), ..) => text,
            (_, Some(Type::Choice(options)), Some(chosen)) => options[chosen as usize].0,
            _ => "",
        }
    }

    /// In a list, the names come last.
    pub fn names(&self, key: &str) -> &[String] {
        if let Some(Value::Names(names)) = self.get(key).items().last() { names } else { &[] }
    }

    pub fn path(&self, key: &str) -> Option<&Path> {
        if let Value::Path(path) = self.get(key) { Some(path) } else { None }
    }

    /// The same for a parameter that is required.
    pub fn required_path(&self, key: &str) -> &Path {
        self.path(key).unwrap_or(Path::new(""))
    }

    /// Whether a parameter can have an effect. One that depends on a value that varies always can.
    pub(crate) fn is_shown(&self, param: &Param) -> bool {
        let Some((key, values)) = param.shown_when else { return true };
        let is_switch = self.declared.iter().any(|other| other.key == key && other.ty == Type::Switch);
        let current =
            if is_switch { ["false", "true"][usize::from(self.switch(key))] } else { self.text(key) };
        values.contains(&current)
            || (matches!(self.get(key), Value::Numeric(_)) && self.constant(key).is_none())
    }

    pub(crate) fn all_streams(&self) -> impl Iterator<Item = Stream> {
        self.values.iter().flat_map(Value::items).filter_map(Value::stream)
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.values.iter().filter_map(|value| if let Value::Path(path) = value { Some(path) } else { None })
    }

    /// The places of the nodes that its wires come from.
    pub(crate) fn wires(&self) -> impl Iterator<Item = usize> {
        self.values
            .iter()
            .flat_map(|value| if let Value::Wires(wires) = value { &wires[..] } else { &[] })
            .copied()
    }
}
