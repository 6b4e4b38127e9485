//! The facts of a node, as lines for the terminal.

use flinders_graph::Facts;
use flinders_job::text::{counted, grouped, printable, rounded};
use serde_json::Value;

/// The lines for a node of any kind, which is told by its facts.
pub fn of_node(facts: &Facts) -> Vec<String> {
    if facts.contains_key("level") {
        vec![of_simulation(facts)]
    } else if facts.contains_key("camera") {
        vec![of_render(facts)]
    } else if facts.contains_key("bounds") {
        of_info(facts)
    } else if let Some(Value::String(status)) = facts.get("status") {
        vec![status.clone()]
    } else {
        Vec::new()
    }
}

pub fn of_simulation(facts: &Facts) -> String {
    let levels = list(&facts["level"]);
    let fragments = counted(count(&facts["fragments"]), "fragment");
    let mut line = format!("{fragments} · {}", counted(levels.len(), "frame"));
    let attached_share = levels.last().map_or(0.0, number);
    if attached_share > 0.0 {
        line += &format!(" · {}% still attached", rounded(100.0 * attached_share));
    }
    line
}

pub fn of_render(facts: &Facts) -> String {
    let frames = match list(&facts["frames"]) {
        [only] => format!("Frame {only}"),
        all => counted(all.len(), "frame"),
    };
    let width = &facts["size"][0];
    let height = &facts["size"][1];
    format!("{frames} · {width}x{height}")
}

pub fn of_info(facts: &Facts) -> Vec<String> {
    let row = |name: &str, value: &str| format!("{name:10} {value}");
    let mut rows = Vec::new();
    for name in ["faces", "triangles", "points", "parts", "pieces", "materials"] {
        let names = match name {
            "parts" => first_names(&facts["part_names"]),
            "materials" => first_names(&facts["material_names"]),
            _ => String::new(),
        };
        rows.push(row(name, &(grouped(count(&facts[name])) + &names)));
    }

    let min = vector(&facts["bounds"]["min"]);
    let max = vector(&facts["bounds"]["max"]);
    let size = std::array::from_fn(|axis| max[axis] - min[axis]);
    rows.push(row("size", &format!("{} m", joined(size, " × "))));
    rows.push(row("bounds", &format!("{} to {}", joined(min, ", "), joined(max, ", "))));
    rows.push(row("area", &format!("{} m²", rounded(number(&facts["area"])))));

    if facts["closed"] == true {
        rows.push(row("volume", &format!("{} m³", rounded(number(&facts["volume"])))));
        rows.push(row("closed", "yes"));
    } else {
        rows.push(row("closed", &why_not_closed(facts)));
    }
    for (index, clip) in list(&facts["clips"]).iter().enumerate() {
        let name = printable(clip["name"].as_str().unwrap_or_default());
        rows.push(row(&format!("clip {index}"), &format!("{name}, {} s", rounded(number(&clip["seconds"])))));
    }
    rows
}

/// The start of a list of names, to follow their count.
fn first_names(names: &Value) -> String {
    const MOST: usize = 8;
    let names = list(names);
    if names.is_empty() {
        return String::new();
    }
    let first: Vec<_> =
        names.iter().take(MOST).map(|name| printable(name.as_str().unwrap_or_default())).collect();
    format!(": {}{}", first.join(", "), if names.len() > MOST { ", … (--json has all)" } else { "" })
}

fn why_not_closed(facts: &Facts) -> String {
    let nouns = [
        ("open_edges", "open edge"),
        ("non_manifold_edges", "non-manifold edge"),
        ("flipped_edges", "flipped edge"),
    ];
    let mut text = "no".to_owned();
    for (fact, noun) in nouns {
        let edges = count(&facts[fact]);
        if edges > 0 {
            text += &format!(", {}", counted(edges, noun));
        }
    }
    text
}

fn count(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(0.0)
}

fn vector(value: &Value) -> [f64; 3] {
    std::array::from_fn(|axis| number(&value[axis]))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

fn joined(vector: [f64; 3], separator: &str) -> String {
    vector.map(|value| rounded(value).to_string()).join(separator)
}
