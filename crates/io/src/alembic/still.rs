//! Writes a still: a transform with a mesh for each part, placed at its pivot.

use std::path::Path;

use flinders_job::Result;
use flinders_mesh::Assembly;
use flinders_value::Timeline;
use glam::DAffine3;

use super::archive::Archive;
use super::schemas::{Shape, lose_unwritable, poly_mesh, xform};
use crate::Exporter;
use crate::objects::{keep_apart_in_objects, object_name, objects, pivots_of};
use crate::polygon_lists::{Layers, PolygonLists};
use crate::scene::Winding;

pub(crate) fn write_still(assembly: Assembly, path: &Path, exporter: &mut Exporter) -> Result<()> {
    let (groups, parts) = objects(&assembly.mesh);
    let pivots = pivots_of(&assembly, &groups, &parts);
    let mut mesh = assembly.mesh;
    keep_apart_in_objects(&mut mesh, &groups, &pivots);
    lose_unwritable(&mesh, exporter);
    let layers = Layers::new(&mesh);
    let mut archive = Archive::create(path, exporter)?;
    let written = archive.add_each(groups.len(), exporter, |index| {
        let name = object_name(&mesh, parts[index]);
        let polygons = PolygonLists::new(&layers, groups.get(index), Winding::Clockwise);
        let (normals, table) = polygons.normals();
        let shape =
            Shape { points: polygons.positions().map(|point| point - pivots[index]).collect(), normals };
        let own_mesh = poly_mesh(format!("{name}Shape"), &polygons, &table, &[&shape]);
        xform(
            name.to_owned(),
            &[DAffine3::from_translation(pivots[index])],
            exporter.extras.get(name),
            vec![own_mesh],
        )
    })?;
    archive.finish(written, Timeline { last: 0, ..Timeline::default() })
}
