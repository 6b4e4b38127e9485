//! The cache key of a node: a digest of all that it reads.
//!
//! A wire counts by the key of the result that it carries, so the keys form a Merkle tree over the graph.

use flinders_job::{Key, Limits};
use flinders_sim::Selector;

use crate::declare::data::Results;
use crate::declare::params::Value;
use crate::plan::member::Member;

/// The key of a node or a rule whose inputs are in `results`. It does not cover the content of files.
///
/// Hidden parameters are left out, so changing one cooks nothing.
pub(super) fn member_key(member: &Member, results: &Results, limits: &Limits) -> Key {
    // A node that reads a file reads its animation too if the result reaches a simulation.
    let starts_from_file = member.inputs().next().is_none() && member.params.paths().next().is_some();
    let reads_animation = member.is_simulated && starts_from_file;
    let mut key = Key::default().with((member.kind.name, member.is_bypassed, limits, reads_animation));
    for rule in &member.rules {
        key = key.with((&rule.id, rule.turn, member_key(rule, results, limits)));
    }
    for (param, value) in member.params.iter() {
        if member.params.is_shown(param) {
            key = with_value(key, value, results);
        }
        if param.preset_by.is_some() || member.kind.is_rule() {
            key = key.with(member.params.is_given(param.key));
        }
    }
    key
}

/// Each variant has a tag of its own, so that values of different variants never give the same bytes.
fn with_value(key: Key, value: &Value, results: &Results) -> Key {
    match value {
        Value::Unset => key.with("unset"),
        Value::Numeric(input) => key.with(("numeric", input)),
        Value::Text(text) => key.with(("text", text)),
        Value::Names(names) => key.with(("names", names)),
        Value::Path(path) => key.with(("path", path.as_os_str().as_encoded_bytes())),
        Value::Particles(Selector::Groups(names)) => key.with(("groups", names)),
        Value::Particles(Selector::Stream(stream)) => key.with(("particle stream", stream)),
        Value::Particles(Selector::Free) => key.with("free"),
        Value::Stream(stream) => key.with(("stream", stream)),
        Value::Gradient(gradient) => key.with(("gradient", gradient)),
        Value::Wires(nodes) => {
            let input_keys: Vec<Option<Key>> =
                nodes.iter().map(|&node| Some(results[node].as_ref()?.key)).collect();
            key.with(("wires", input_keys))
        }
        Value::List(items) => {
            let start = key.with(("list", items.len()));
            items.iter().fold(start, |key, item| with_value(key, item, results))
        }
    }
}
