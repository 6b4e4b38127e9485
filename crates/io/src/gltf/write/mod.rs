//! Writes glTF: a still with a node for each part, or a clip with a node for each actor.

mod clip;
mod compress;
mod document;
mod extras;
mod geometry;
mod material;

use std::path::Path;

pub(crate) use clip::write_clip;
use document::{Document, Numbers, quoted};
use flinders_job::Result;
use flinders_mesh::Assembly;
use geometry::{Geometry, Object};
use glam::DVec3;
use material::Materials;

use crate::objects::{object_name, objects, pivots_of};
use crate::precision::keep_points_apart;
use crate::{Exporter, Format};

pub(crate) fn write_still(
    assembly: Assembly,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let (groups, parts) = objects(&assembly.mesh);
    let (pivots, mut mesh) = (pivots_of(&assembly, &groups, &parts), assembly.mesh);
    if mesh.made_solid {
        let mut object_of = vec![0; mesh.positions.len()];
        for (faces, object) in groups.iter().zip(0..) {
            faces
                .iter()
                .flat_map(|&face| mesh.topology.face(face as usize))
                .for_each(|&point| object_of[point as usize] = object);
        }
        keep_points_apart(&mut mesh, |point| (object_of[point], pivots[object_of[point] as usize]));
    }
    let object = |at: usize| Object {
        name: object_name(&mesh, parts[at]).to_owned(),
        faces: groups.get(at),
        pivot: pivots[at],
    };
    let mut document = Document::new(exporter.options.compress);
    let (by_name, geometry) = (&exporter.extras, Geometry::new(&mesh));
    let members = |at: usize| {
        let Object { name, pivot, .. } = object(at);
        let moved = match pivot {
            DVec3::ZERO => String::new(),
            _ => format!(r#","translation":[{}]"#, Numbers(&pivot.to_array())),
        };
        format!(r#""name":{},"mesh":{at}{moved}{}"#, quoted(&name), extras::member(&name, by_name))
    };
    let (_, nodes) = rayon::join(
        || geometry.add(groups.len(), object, &mut document, &mut Materials::default()),
        || flinders_mesh::tabulate(groups.len(), members),
    );
    for (members, &part) in nodes.into_iter().zip(&parts) {
        let children =
            extras::children_member(&extras::colliders(object_name(&mesh, part), exporter, &mut document));
        let node = document.nodes.push(format_args!("{{{members}{children}}}"));
        document.roots.push(format_args!("{node}"));
    }
    document.stage(path, format, exporter.staging)
}
