//! The declarations as a JSON Schema, with which an editor completes and checks a graph's TOML.
//!
//! It checks kinds, keys and choices. Units, wires and ranges are checked when the graph runs.

use serde_json::{Map, Value, json};

use crate::declare::BYPASS;
use crate::file::FORMAT;
use crate::{Kind, Param, TIMELINE, Type, Work};

fn of_param(param: &Param) -> (String, Value) {
    let form = json!({ "$ref": "#/definitions/form" });
    let plain = match param.ty {
        Type::Choice(options) => {
            let places = (0..options.len()).map(Value::from);
            json!({ "enum": options.iter().map(|option| option.0.into()).chain(places).collect::<Vec<_>>() })
        }
        Type::Switch => json!({ "type": ["boolean", "integer", "string"] }),
        Type::Mesh | Type::Scene | Type::Footage => form.clone(),
        _ => json!({ "type": ["number", "string", "boolean", "array"] }),
    };
    (param.key.into(), json!({ "title": param.label, "description": param.help, "anyOf": [plain, form] }))
}

/// A list of nodes, or of rules.
fn members(kinds: &[&Kind], are_rules: bool) -> Value {
    let own = || kinds.iter().filter(|kind| kind.is_rule() == are_rules);
    let of_kind = |kind: &&Kind| {
        let mut keys: Map<_, _> = kind.params.iter().chain([&BYPASS]).map(of_param).collect();
        keys.extend([
            ("id".into(), json!({ "type": "string" })),
            ("kind".into(), json!({ "description": kind.help })),
        ]);
        if matches!(kind.work, Work::Simulation(_)) {
            keys.insert("rule".into(), members(kinds, true));
        }
        let required: Vec<_> =
            kind.params.iter().filter(|param| param.default.is_none()).map(|param| param.key).collect();
        json!({
            "if": { "properties": { "kind": { "const": kind.name } } },
            "then": { "properties": keys, "required": required, "additionalProperties": false },
        })
    };
    let (names, shapes): (Vec<_>, Vec<_>) = own().map(|kind| (kind.name, of_kind(kind))).unzip();
    let item = json!({ "type": "object", "required": ["id", "kind"], "properties": { "kind": { "enum": names } }, "allOf": shapes });
    json!({ "type": "array", "items": item })
}

pub fn schema(kinds: &[&Kind]) -> Value {
    let mut keys: Map<_, _> = TIMELINE.iter().map(of_param).collect();
    keys.insert("format".into(), json!({ "const": FORMAT }));
    keys.insert("layout".into(), json!({ "type": "object" }));
    keys.insert("node".into(), members(kinds, false));
    let forms = json!({ "from": { "type": "string" }, "keys": { "type": "array" }, "expr": {}, "group": {} });
    let form = json!({ "type": "object", "properties": forms, "additionalProperties": false, "minProperties": 1, "maxProperties": 1 });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A flinders graph",
        "type": "object",
        "required": ["format"],
        "properties": keys,
        "additionalProperties": false,
        "definitions": { "form": form },
    })
}
