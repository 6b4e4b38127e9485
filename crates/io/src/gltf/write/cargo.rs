//! A node's extras, and its colliders as nodes below it.

use super::document::{Document, quoted};
use super::geometry::{Geometry, Object};
use super::material::Materials;
use crate::Exporter;

/// Further members for the node `name`, each after a comma; and the nodes that are to be its children.
pub(super) fn load(name: &str, exporter: &Exporter, document: &mut Document) -> (String, Vec<usize>) {
    let Some(cargo) = exporter.cargo.get(name) else { return Default::default() };
    let mut extras: Vec<String> =
        cargo.numbers().map(|(name, value)| format!(r#""{name}":{}"#, serde_json::json!(value))).collect();
    if !cargo.neighbours.is_empty() {
        let (ids, areas): (Vec<u64>, Vec<f64>) = cargo.neighbours.iter().copied().unzip();
        extras.push(format!(
            r#""neighbours":{},"shared_areas":{}"#,
            serde_json::json!(ids),
            serde_json::json!(areas)
        ));
    }
    let engine = exporter.options.colliders.as_ref().map(|colliders| colliders.engine);
    let children = engine
        .into_iter()
        .flat_map(|engine| {
            cargo.colliders.iter().enumerate().map(move |(at, hull)| (engine.collider_name(name, at), hull))
        })
        .map(|(name, hull)| {
            let faces: Vec<u32> = (0..hull.face_count() as u32).collect();
            let object = |_| Object { name: name.clone(), faces: &faces, pivot: Default::default() };
            let mesh = Geometry::new(hull).add(1, object, document, &mut Materials::default());
            document.nodes.push(format_args!(r#"{{"name":{},"mesh":{mesh}}}"#, quoted(&name)))
        });
    (
        if extras.is_empty() { String::new() } else { format!(r#","extras":{{{}}}"#, extras.join(",")) },
        children.collect(),
    )
}

pub(super) fn children_member(children: &[usize]) -> String {
    if children.is_empty() {
        String::new()
    } else {
        format!(r#","children":{}"#, serde_json::json!(children))
    }
}
