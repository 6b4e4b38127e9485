//! Reads a glTF scene as one mesh, with a part for each node and every transform applied.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::Mesh;
use glam::DMat3;

use super::animation::{list_clips, pose_nodes, read_tracks};
use super::file::File;
use super::hierarchy::{Hierarchy, instance_matrices};
use super::meshes::{MeshNode, MeshReader, check_face_count, is_collider, mesh_nodes};
use super::objects::read_objects;
use super::open::open;
use super::schema::{Document, Node};
use crate::Format;
use crate::reading::Reading;

/// With `with_objects`, the mesh also gets the scene's nodes, with their animation and lights.
pub(crate) fn read(bytes: &[u8], format: Format, with_objects: bool, reading: &mut Reading) -> Result<Mesh> {
    let mut file = open(bytes, format, reading)?;
    place_library(&mut file.document);
    if let Some(time) = reading.options.pose {
        let tracks = read_tracks(&file)?;
        pose_nodes(&tracks, &mut file.document.nodes, time, file.context)?;
    }

    let document = &file.document;
    let hierarchy = Hierarchy::of(document, file.context)?;
    let mut visible = mesh_nodes(document, &hierarchy);
    let is_hidden_mesh = |&node: &usize| {
        hierarchy.is_hidden[node] && document.nodes[node].mesh.is_some() && !is_collider(document, node)
    };
    let in_scene = visible.len() + (0..document.nodes.len()).filter(is_hidden_mesh).count();
    // glTF also hides a node by a scale of zero.
    visible.retain(|mesh_node| hierarchy.mesh_matrix(document, mesh_node.node).matrix3 != DMat3::ZERO);
    check_face_count(&file, &visible)?;

    let mut reader = MeshReader::default();
    let parts = read_parts(&file, &hierarchy, &visible, &mut reader, reading)?;

    let in_file = document.nodes.iter().filter(|node| node.mesh.is_some()).count();
    reading.ignored.count(in_scene - visible.len(), "hidden object");
    let colliders = hierarchy.scene_nodes.iter().filter(|&&node| is_collider(document, node)).count();
    reading.ignored.count(colliders, "collider");
    reading.ignored.count(in_file - in_scene - colliders, "out-of-scene object");
    count_ignored_features(document, with_objects, reading);
    describe_motion(&file, reading);

    let objects = if with_objects { read_objects(&file, &hierarchy)? } else { Vec::new() };
    let mut mesh = Mesh::merge(&parts);
    reader.restore_material_order(&mut mesh);
    mesh.objects = Arc::new(objects);
    Ok(mesh)
}

/// Gives a node to each mesh of a file that is a library of them, with no scene to place them.
pub(super) fn place_library(document: &mut Document) {
    if document.nodes.is_empty() {
        let node_for = |mesh| Node { mesh: Some(mesh), ..Node::default() };
        document.nodes = (0..document.meshes.len()).map(node_for).collect();
    }
}

/// A mesh in world coordinates for each instance of each of `mesh_nodes`.
fn read_parts(
    file: &File,
    hierarchy: &Hierarchy,
    mesh_nodes: &[MeshNode],
    reader: &mut MeshReader,
    reading: &mut Reading,
) -> Result<Vec<Mesh>> {
    let mut parts = Vec::new();
    for &mesh_node in mesh_nodes {
        let MeshNode { node, mesh } = mesh_node;
        let local = reader
            .read(file, hierarchy, mesh_node, reading)
            .map_err(|error| error.about(format_args!("mesh {mesh}")))?;
        let instances = instance_matrices(file, &file.document.nodes[node])
            .map_err(|error| error.about(format_args!("node {node}")))?;
        if local.face_count() == 0 {
            continue;
        }
        let name = file.document.name_of(node);
        let matrix = hierarchy.mesh_matrix(&file.document, node);
        for instance in instances {
            file.context.check()?;
            let mut part = local.transformed(&(matrix * instance));
            part.set_part(&name);
            parts.push(part);
        }
    }
    Ok(parts)
}

pub(super) fn describe_motion(file: &File, reading: &mut Reading) {
    let document = &file.document;
    let mut primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    reading.can_deform = !document.skins.is_empty() || primitives.any(|own| !own.targets.is_empty());
    reading.clips = list_clips(file);
}

pub(super) fn count_ignored_features(document: &Document, with_objects: bool, reading: &mut Reading) {
    let ignored = &mut reading.ignored;
    let reads_rig = reading.options.reads_rig();
    if !with_objects && reading.options.pose.is_none() && !reads_rig {
        ignored.count(document.animations.len(), "animation");
    }
    if !reads_rig {
        ignored.count(document.skins.len(), "skin");
    }
    ignored.count(document.cameras.len(), "camera");
    if !with_objects {
        let lights = document.nodes.iter().filter(|node| node.extensions.light.is_some()).count();
        ignored.count(lights, "light");
    }
    if document.extensions_used.iter().any(|name| name == "KHR_materials_variants") {
        ignored.add("material variants");
    }
}
