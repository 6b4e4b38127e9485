//! The declarations as JSON.

use serde_json::{Value, json};

use crate::{Facts, Kind, Param, Pick, Type};

fn word(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

impl Kind {
    pub fn to_json(&self) -> Facts {
        let outputs = self.outputs.iter().map(|output| {
            json!({ "name": output.name, "type": output.ty.name(), "unit": word(output.ty.unit()), "help": output.help })
        });
        let members: [(&str, Value); 6] = [
            ("kind", self.name.into()),
            ("label", self.label.into()),
            ("help", self.help.into()),
            ("rule", self.is_rule().into()),
            ("params", self.params.iter().map(Param::to_json).collect()),
            ("outputs", outputs.collect()),
        ];
        members.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

impl Param {
    pub fn to_json(&self) -> Value {
        let options = if let Type::Choice(options) = self.ty { options } else { &[] };
        let [min, max] =
            [self.range.0, self.range.1].map(|limit| (limit.abs() < Self::LARGEST).then_some(limit));
        let picks = match self.ty {
            Type::Lights => Some(Pick::Lights),
            Type::Points => Some(Pick::Objects),
            Type::Map => Some(Pick::Images),
            _ => self.picks,
        };
        json!({
            "key": self.key,
            "label": self.label,
            "type": self.ty.name(),
            "unit": word(self.ty.unit()),
            "default": self.default,
            "help": self.help,
            "min": min,
            "max": max,
            "choices": options.iter().map(|(name, label)| json!({ "name": name, "label": label })).collect::<Vec<_>>(),
            "words": self.words,
            "percent_of": self.share_of,
            "shown_in": self.shown_in,
            "heading": self.heading,
            "shown_when": self.shown_when.map(|(key, values)| json!({ "key": key, "values": values })),
            "implied_by": self.implied_by,
            "runs_over": self.runs_over,
            "picks": picks.map(word),
        })
    }
}
