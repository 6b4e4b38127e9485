//! Writes an object's extras, and its colliders as child nodes.

use std::fmt::Write as _;

use flinders_job::Result;
use serde_json::json;

use super::document::{Document, NodeId};
use super::geometry::Geometry;
use super::json::quoted;
use super::material::Materials;
use crate::Exporter;
use crate::extras::{Engine, ExtrasByName};

/// The member `extras` of the node that has this `name`.
pub(super) fn extras_member(name: &str, by_name: &ExtrasByName) -> String {
    let Some(extras) = by_name.get(name) else { return String::new() };
    let mut text = String::from(r#","extras":{"#);
    for (key, value) in extras.numbers() {
        _ = write!(text, r#""{key}":{},"#, json!(value));
    }
    if !extras.neighbours.is_empty() {
        let ids: Vec<u64> = extras.neighbours.iter().map(|neighbour| neighbour.id).collect();
        let areas: Vec<f64> = extras.neighbours.iter().map(|neighbour| neighbour.shared_area).collect();
        _ = write!(text, r#""neighbours":{},"shared_areas":{}"#, json!(ids), json!(areas));
    }
    if text.ends_with(',') {
        text.pop();
    }
    text + "}"
}

/// Adds a mesh and a node for each collider of the object that has this `name`, and returns those nodes.
pub(super) fn add_colliders(name: &str, exporter: &Exporter, document: &mut Document) -> Result<Vec<NodeId>> {
    let mut nodes = Vec::new();
    let Some(colliders) = &exporter.options.colliders else { return Ok(nodes) };
    let Some(extras) = exporter.extras.get(name) else { return Ok(nodes) };
    for (index, hull) in extras.colliders.iter().enumerate() {
        let name = colliders.engine.unwrap_or(Engine::Godot).collider_name(name, index);
        let geometry = Geometry::new(hull, exporter.context)?;
        let mesh = geometry.add_whole(&name, document, &mut Materials::default())?;
        nodes.push(document.add_node(format_args!(r#"{{"name":{},"mesh":{mesh}}}"#, quoted(&name))));
    }
    Ok(nodes)
}
