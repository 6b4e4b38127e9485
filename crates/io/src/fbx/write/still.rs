//! Writes a still: a node with a mesh for each part, placed at its pivot.

use std::path::Path;

use flinders_job::Result;
use flinders_mesh::{Assembly, Space};

use super::document::{Document, Id, Node, NodeKind};
use super::geometry::{Geometry, add_colliders};
use super::material::Materials;
use super::rigged::add_rigged;
use crate::Exporter;
use crate::objects::{keep_apart_in_objects, object_name, objects, pivots_of};
use crate::polygon_lists::{Layers, PolygonLists};
use crate::scene::Winding;

/// `assembly` is in `space` already.
pub(crate) fn write_still(
    assembly: Assembly,
    space: Space,
    path: &Path,
    exporter: &mut Exporter,
) -> Result<()> {
    let mut document = Document::new();
    match &assembly.mesh.rig {
        Some(rig) => add_rigged(&assembly.mesh, rig, &mut document, exporter)?,
        None => add_parts(assembly, &mut document, exporter)?,
    }
    document.stage(space, path, exporter)
}

fn add_parts(assembly: Assembly, document: &mut Document, exporter: &mut Exporter) -> Result<()> {
    let (groups, parts) = objects(&assembly.mesh);
    let pivots = pivots_of(&assembly, &groups, &parts);
    let mut mesh = assembly.mesh;
    keep_apart_in_objects(&mut mesh, &groups, &pivots);
    let materials = Materials::default().of(&mesh, &mut document.main, exporter)?;
    let layers = Layers::new(&mesh);
    let exporter = &*exporter;
    document.add_each(groups.len(), exporter.context, |index, section| {
        let name = object_name(&mesh, parts[index]);
        let node = Node { extras: exporter.extras.get(name), ..Node::new(name, NodeKind::Mesh, Id::ROOT) };
        let node = section.add_node(&node.at(pivots[index]));
        let polygons = PolygonLists::new(&layers, groups.get(index), Winding::Counterclockwise);
        Geometry::add(name, &polygons, pivots[index], &materials, section).show_on(node, section);
        add_colliders(name, node, exporter, section);
    })?;
    Ok(())
}
