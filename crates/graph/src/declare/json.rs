//! The declarations as JSON, for `flinders nodes --json`, the editor and the Python package.

use serde_json::{Value, json};

use super::data::Facts;
use super::kind::{Kind, Output};
use super::param::Param;
use super::types::{Pick, Type};

impl Kind {
    pub fn to_json(&self) -> Facts {
        Facts::from_iter([
            ("kind".into(), self.name.into()),
            ("label".into(), self.label.into()),
            ("help".into(), self.help.into()),
            ("rule".into(), self.is_rule().into()),
            ("params".into(), self.params.iter().map(Param::to_json).collect()),
            ("outputs".into(), self.outputs.iter().map(output_to_json).collect()),
        ])
    }
}

fn output_to_json(output: &Output) -> Value {
    json!({
        "name": output.name,
        "type": output.ty.name(),
        "unit": output.ty.unit().name(),
        "help": output.help,
    })
}

impl Param {
    pub fn to_json(&self) -> Value {
        let choices: Vec<Value> =
            self.ty.options().iter().map(|(name, label)| json!({ "name": name, "label": label })).collect();
        json!({
            "key": self.key,
            "label": self.label,
            "type": self.ty.name(),
            "unit": self.ty.unit().name(),
            "default": self.default,
            "help": self.help,
            "min": declared_limit(self.least),
            "max": declared_limit(self.most),
            "choices": choices,
            "words": self.words,
            "percent_of": self.share_of,
            "shown_in": self.shown_in,
            "heading": self.heading,
            "shown_when": self.shown_when.map(|(key, values)| json!({ "key": key, "values": values })),
            "implied_by": self.implied_by,
            "preset_by": self.preset_by,
            "runs_over": self.runs_over,
            "takes_curves": self.takes_curves,
            "picks": picker(self),
        })
    }
}

/// An end of a parameter's range, unless it is only the one that all parameters have.
fn declared_limit(limit: f64) -> Option<f64> {
    (limit.abs() < Param::LARGEST).then_some(limit)
}

/// The picker that the parameter's type implies, or else the one that it declares.
fn picker(param: &Param) -> Option<Pick> {
    if param.ty == Type::Lights {
        Some(Pick::Lights)
    } else if param.ty == Type::Points {
        Some(Pick::Objects)
    } else if param.ty == Type::Map {
        Some(Pick::Images)
    } else {
        param.picks
    }
}
