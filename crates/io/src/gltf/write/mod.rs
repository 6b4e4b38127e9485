//! Writes glTF: a still with a node for each part, or a clip with a node for each actor.

mod clip;
mod document;
mod geometry;
mod material;
mod track;

use std::path::Path;

pub(crate) use clip::write_clip;
use document::{Document, Numbers, quoted};
use flinders_mesh::{Assembly, Bounds};
use flinders_value::Result;
use geometry::{Geometry, Object};
use glam::DVec3;
use material::Materials;

use crate::export::{object_name, objects};
use crate::precision::{is_far, keep_points_apart};
use crate::{Exporter, Format};

pub(crate) fn write_still(
    Assembly { mut mesh, pivots }: Assembly,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let (groups, parts) = objects(&mesh);
    let pivots = groups.map(|at, faces| {
        pivots.get(parts[at] as usize).copied().or(mesh.pivot).unwrap_or_else(|| {
            // An object far from the origin keeps its detail by having an origin of its own.
            let bounds = Bounds::of(faces.iter().flat_map(|&face| mesh.face_positions(face as usize)));
            if is_far(&bounds, DVec3::ZERO) { bounds.centre() } else { DVec3::ZERO }
        })
    });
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
    let mut document = Document::default();
    Geometry::new(&mesh).add(groups.len(), object, &mut document, &mut Materials::default());
    for (at, Object { name, pivot, .. }) in (0..groups.len()).map(object).enumerate() {
        let moved = if pivot == DVec3::ZERO {
            String::new()
        } else {
            format!(r#","translation":[{}]"#, Numbers(&pivot.to_array()))
        };
        document.nodes.push(format_args!(r#"{{"name":{},"mesh":{at}{moved}}}"#, quoted(&name)));
        document.roots.push(format_args!("{at}"));
    }
    document.stage(path, format, exporter.staging)
}
