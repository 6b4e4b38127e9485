//! The declarations as a JSON Schema, with which a text editor completes and checks a graph's TOML.
//!
//! It checks kinds, keys and choices. Units, wires and ranges are checked when the graph runs.

use serde_json::{Map, Value, json};

use super::graph::FORMAT;
use crate::declare::kind::Kind;
use crate::declare::param::{BYPASS, Param, TIMELINE};
use crate::declare::types::Type;

/// The schema of a graph file that uses `kinds`.
pub fn schema(kinds: &[&Kind]) -> Value {
    let (rules, nodes): (Vec<&Kind>, Vec<&Kind>) = kinds.iter().copied().partition(|kind| kind.is_rule());
    let mut keys: Map<_, _> = TIMELINE.iter().map(param_schema).collect();
    keys.insert("format".into(), json!({ "const": FORMAT }));
    keys.insert("layout".into(), json!({ "type": "object" }));
    keys.insert("node".into(), list_schema(&nodes, &rules));
    // A value that is written as a table has exactly one of these keys.
    let form = json!({
        "type": "object",
        "properties": { "from": { "type": "string" }, "keys": { "type": "array" }, "expr": {}, "group": {} },
        "additionalProperties": false,
        "minProperties": 1,
        "maxProperties": 1,
    });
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

/// A list of tables, each of one of `kinds`. A simulation among them holds a list of `rules`.
fn list_schema(kinds: &[&Kind], rules: &[&Kind]) -> Value {
    let names: Vec<&str> = kinds.iter().map(|kind| kind.name).collect();
    let conditions: Vec<Value> = kinds.iter().map(|kind| kind_schema(kind, rules)).collect();
    json!({
        "type": "array",
        "items": {
            "type": "object",
            "required": ["id", "kind"],
            "properties": { "kind": { "enum": names } },
            "allOf": conditions,
        },
    })
}

/// The keys that a table has if it is of this kind.
fn kind_schema(kind: &Kind, rules: &[&Kind]) -> Value {
    let mut keys: Map<_, _> = kind.params.iter().chain([&BYPASS]).map(param_schema).collect();
    keys.insert("id".into(), json!({ "type": "string" }));
    keys.insert("kind".into(), json!({ "description": kind.help }));
    if kind.holds_rules() {
        keys.insert("rule".into(), list_schema(rules, &[]));
    }
    let required: Vec<&str> =
        kind.params.iter().filter(|param| param.default.is_none()).map(|param| param.key).collect();
    json!({
        "if": { "properties": { "kind": { "const": kind.name } } },
        "then": { "properties": keys, "required": required, "additionalProperties": false },
    })
}

/// The key of a parameter, and the schema of its value.
fn param_schema(param: &Param) -> (String, Value) {
    let form = json!({ "$ref": "#/definitions/form" });
    let plain = if let Type::Choice(options) = param.ty {
        let names = options.iter().map(|(name, _label)| Value::from(*name));
        let indices = (0..options.len()).map(Value::from);
        json!({ "enum": names.chain(indices).collect::<Vec<_>>() })
    } else if param.ty == Type::Switch {
        json!({ "type": ["boolean", "integer", "string"] })
    } else if matches!(param.ty, Type::Mesh | Type::Scene | Type::Footage) {
        form.clone()
    } else {
        json!({ "type": ["number", "string", "boolean", "array"] })
    };
    let schema = json!({ "title": param.label, "description": param.help, "anyOf": [plain, form] });
    (param.key.into(), schema)
}
