//! A node's extras, and its colliders as nodes below it.

use std::fmt::Write as _;

use flinders_mesh::Mesh;

use super::document::{Document, quoted};
use super::geometry::{Geometry, Object};
use super::material::Materials;
use crate::Exporter;
use crate::extras::ExtrasByName;

/// The member `extras` of the node `name`, after a comma.
pub(super) fn member(name: &str, by_name: &ExtrasByName) -> String {
    let Some(extras) = by_name.get(name) else { return String::new() };
    let mut text = String::from(r#","extras":{"#);
    extras.numbers().for_each(|(name, value)| _ = write!(text, r#""{name}":{},"#, serde_json::json!(value)));
    if !extras.neighbours.is_empty() {
        let (ids, areas): (Vec<u64>, Vec<f64>) = extras.neighbours.iter().copied().unzip();
        _ = write!(
            text,
            r#""neighbours":{},"shared_areas":{}"#,
            serde_json::json!(ids),
            serde_json::json!(areas)
        );
    }
    text.truncate(text.trim_end_matches(',').len());
    text + "}"
}

/// Adds the colliders of the node `name`, and returns their nodes.
pub(super) fn colliders(name: &str, exporter: &Exporter, document: &mut Document) -> Vec<usize> {
    let found = exporter
        .options
        .colliders
        .as_ref()
        .and_then(|colliders| Some((colliders.engine, exporter.extras.get(name)?)));
    let Some((engine, extras)) = found else { return Vec::new() };
    let add = |(at, hull): (usize, &Mesh)| {
        let (name, faces) = (engine.collider_name(name, at), Vec::from_iter(0..hull.face_count() as u32));
        let object = |_| Object { name: name.clone(), faces: &faces, pivot: Default::default() };
        let mesh = Geometry::new(hull).add(1, object, document, &mut Materials::default());
        document.nodes.push(format_args!(r#"{{"name":{},"mesh":{mesh}}}"#, quoted(&name)))
    };
    extras.colliders.iter().enumerate().map(add).collect()
}

pub(super) fn children_member(children: &[usize]) -> String {
    if children.is_empty() {
        String::new()
    } else {
        format!(r#","children":{}"#, serde_json::json!(children))
    }
}
