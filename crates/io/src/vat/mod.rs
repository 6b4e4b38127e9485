//! Rigid vertex-animation textures (VAT): a still glTF mesh whose second UV set says which actor each vertex belongs
//! to, and two float images with a texel for each actor in each frame. A vertex shader moves the mesh by them.

mod image;
mod members;
mod size;
mod textures;

use std::path::Path;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::{Actor, Assembly, Attribute, Clip, Meaning, Mesh, Space, names};
use glam::DVec3;
use members::{Member, members};
use size::TextureSize;
use textures::Textures;

use crate::track::mesh_at_origin;
use crate::{Exporter, Format};

/// The extension and the text of each shader that is written beside the model, to play it.
const PLAYERS: [(&str, &str); 2] =
    [("vat.js", include_str!("vat.js")), ("vat.gdshader", include_str!("vat.gdshader"))];

/// Writes the mesh to `path`, and beside it the two images, a JSON description and the players.
pub(crate) fn write(
    clip: &dyn Clip,
    space: Space,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let context = exporter.context;
    let members = members(clip, context)?;
    let timeline = clip.timeline();
    let size = TextureSize::new(members.len(), timeline.frame_count());
    context.limits.check_image_size(size.height).map_err(|error| error.in_file(path))?;

    let textures = Textures {
        members: &members,
        size,
        space,
        positions_path: path.with_extension("positions.exr"),
        rotations_path: path.with_extension("rotations.exr"),
    };
    let bounds = textures.write(clip, exporter.staging, context)?;

    let mesh = mesh_with_texel_uvs(&members, size, space, exporter)?;
    crate::gltf::write_still(Assembly { mesh, pivots: vec![DVec3::ZERO] }, path, format, exporter)?;

    let file_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let corners = (!bounds.is_empty()).then(|| [bounds.min.to_array(), bounds.max.to_array()]);
    let description = serde_json::json!({
        "mesh": file_name(path),
        "positions": file_name(&textures.positions_path),
        "rotations": file_name(&textures.rotations_path),
        "count": members.len(),
        "width": size.width,
        "height": size.height,
        "rows_per_frame": size.rows_per_frame,
        "frames": timeline.frame_count(),
        "first_frame": timeline.first,
        "fps": timeline.fps,
        "bounds": corners,
    });
    exporter.staging.write(&path.with_extension("vat.json"), |out| writeln!(out, "{description:#}"))?;
    for (extension, text) in PLAYERS {
        exporter.staging.write(&path.with_extension(extension), |out| out.write_all(text.as_bytes()))?;
    }
    Ok(())
}

/// All shapes about the origin. Their second UV set points at the centre of their texel in the first frame.
fn mesh_with_texel_uvs(
    members: &[Member],
    size: TextureSize,
    space: Space,
    exporter: &mut Exporter,
) -> Result<Mesh> {
    let actor =
        |member: &Member| Actor::hidden(Actor::FRAGMENT, member.actor_index as u64, member.shape.clone());
    let mut mesh =
        mesh_at_origin(members.iter().map(actor).collect(), exporter.context)?.transformed(&space.outward());
    exporter.context.check()?;
    let member_of_face = mesh.labels(names::PART).cloned().unwrap_or_default();
    let member_of_corner =
        mesh.topology.corner_faces().iter().map(|&face| member_of_face[face as usize] as u32).collect();
    let texel_centre = |member: usize| {
        let column = (member % size.width) as f32;
        let row = (member / size.width) as f32;
        [(column + 0.5) / size.width as f32, (row + 0.5) / size.height as f32]
    };
    let uvs = (0..members.len()).flat_map(texel_centre).collect();

    if mesh.attribute(&names::uv(1)).is_some() {
        exporter.lost.add("the second UV set, beside that of the textures");
    }
    // glTF numbers its sets from 0, so the second needs a first.
    mesh.ensure_table(&names::uv(0), Meaning::Uv, 2);
    mesh.set_attribute(Attribute::table(names::uv(1), Meaning::Uv, 2, uvs, Arc::new(member_of_corner)));
    mesh.set_part("fragments");
    Ok(mesh)
}
