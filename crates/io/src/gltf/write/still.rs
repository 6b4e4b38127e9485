//! Writes a still: a node and a mesh for each part.

use std::path::Path;

use flinders_job::Result;
use flinders_mesh::Assembly;
use glam::DVec3;
use rayon::prelude::*;

use super::document::{Document, children_member};
use super::extras::{add_colliders, extras_member};
use super::geometry::{Geometry, Object};
use super::json::{Floats, quoted};
use super::material::Materials;
use super::stage::stage;
use crate::objects::{keep_apart_in_objects, object_name, objects, pivots_of};
use crate::{Exporter, Format};

/// The text of this many nodes is made in parallel, and held until it is appended.
const NODES_AT_ONCE: usize = 4096;

pub(crate) fn write_still(
    assembly: Assembly,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let context = exporter.context;
    let (groups, parts) = objects(&assembly.mesh);
    let pivots = pivots_of(&assembly, &groups, &parts);
    let mut mesh = assembly.mesh;
    context.check()?;
    keep_apart_in_objects(&mut mesh, &groups, &pivots);

    let name = |index: usize| object_name(&mesh, parts[index]);
    let object = |index: usize| Object {
        name: name(index).to_owned(),
        faces: groups.get(index),
        pivot: pivots[index],
    };
    // The objects' meshes are the document's first, so each has its object's index.
    let extras = &exporter.extras;
    let node_members = |index: usize| {
        let translation = translation_member(pivots[index]);
        let extras = extras_member(name(index), extras);
        format!(r#""name":{},"mesh":{index}{translation}{extras}"#, quoted(name(index)))
    };

    let mut document = Document::new(&exporter.options);
    let geometry = Geometry::new(&mesh, context)?;
    geometry.add_meshes(groups.len(), object, &mut document, &mut Materials::default())?;
    for start in (0..groups.len()).step_by(NODES_AT_ONCE) {
        context.check()?;
        let batch = start..groups.len().min(start + NODES_AT_ONCE);
        let texts: Vec<String> = batch.clone().into_par_iter().map(node_members).collect();
        for (index, members) in batch.zip(texts) {
            let children = children_member(&add_colliders(name(index), exporter, &mut document)?);
            let node = document.add_node(format_args!("{{{members}{children}}}"));
            document.add_root(node);
        }
    }
    stage(document, path, format, exporter.staging, context)
}

fn translation_member(translation: DVec3) -> String {
    if translation == DVec3::ZERO {
        return String::new();
    }
    format!(r#","translation":[{}]"#, Floats(&translation.to_array()))
}
