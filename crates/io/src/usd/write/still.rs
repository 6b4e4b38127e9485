//! Writes a still: a prim for each part, placed at its pivot.

use std::path::Path;

use flinders_job::Result;
use flinders_mesh::{Assembly, Space};

use super::layer::Layer;
use super::prim::Object;
use super::text::{double3, line_to};
use crate::objects::{object_name, objects, pivots_of};
use crate::{Exporter, Format};

/// `assembly` is in `space` already.
pub(crate) fn write_still(
    assembly: Assembly,
    space: Space,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let context = exporter.context;
    let (groups, parts) = objects(&assembly.mesh);
    let pivots = pivots_of(&assembly, &groups, &parts);
    let objects = groups.map(|index, faces| {
        context.check()?;
        let mut placement = String::new();
        line_to!(placement, "double3 xformOp:translate = {}", double3(pivots[index]));
        line_to!(placement, r#"uniform token[] xformOpOrder = ["xformOp:translate"]"#);
        Ok(Object {
            name: object_name(&assembly.mesh, parts[index]).to_owned(),
            mesh: assembly.mesh.subset(faces.to_vec()),
            pivot: pivots[index],
            placement,
            is_animated: false,
            skin: None,
        })
    });
    let objects = objects.into_iter().collect::<Result<_>>()?;
    Layer { others: Vec::new(), objects, space, metadata: String::new(), root_placement: String::new() }
        .stage(path, format, exporter)
}
