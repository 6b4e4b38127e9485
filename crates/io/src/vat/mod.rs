//! Rigid vertex-animation textures: one mesh whose second UVs say which actor a vertex belongs to, and two float
//! images with a texel for each actor in each frame.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use flinders_mesh::{Assembly, Attribute, Bounds, Clip, Meaning, Pose, Space, names};
use flinders_value::{Error, Result};
use glam::{DQuat, DVec3};

use crate::track::{at_rest, bake};
use crate::{Exporter, Format};

/// Every graphics card takes an image this wide.
const MOST_COLUMNS: usize = 8192;
const PLAYERS: [(&str, &str); 2] =
    [("vat.js", include_str!("vat.js")), ("vat.gdshader", include_str!("vat.gdshader"))];

fn exr(texels: &[[f32; 4]], width: usize) -> std::io::Result<Vec<u8>> {
    use exr::prelude::{Encoding, Image, Layer, LayerAttributes, SpecificChannels, Vec2, WritableImage};
    let channels =
        SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| <(f32, f32, f32, f32)>::from(texels[y * width + x]));
    let (layer, mut bytes) = (
        Layer::new(
            (width, texels.len() / width),
            LayerAttributes::default(),
            Encoding::SMALL_LOSSLESS,
            channels,
        ),
        Cursor::new(Vec::new()),
    );
    Image::from_layer(layer).write().non_parallel().to_buffered(&mut bytes).map_err(std::io::Error::other)?;
    Ok(bytes.into_inner())
}

pub(crate) fn write(
    clip: &dyn Clip,
    space: Space,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let (tracks, timeline, outward) = (bake(clip, exporter)?, clip.timeline(), space.outward());
    let width = tracks.len().clamp(1, MOST_COLUMNS);
    let rows = tracks.len().div_ceil(width).max(1);
    let height = rows * timeline.frame_count();
    exporter.options.limits.check_image_size(height).map_err(|error: Error| error.in_file(path))?;

    let (turn, mut bounds) = (DQuat::from_mat3(&(outward.matrix3 * space.unit)), Bounds::EMPTY);
    let (mut places, mut turns) = (Vec::with_capacity(width * height), Vec::with_capacity(width * height));
    clip.play(&mut |frame| {
        for at in 0..width * rows {
            let found =
                tracks.get(at).and_then(|track| Some((frame.actors().get(track.place)?, track.radius)));
            let (pose, radius) =
                found.map_or((Pose { scale: 0.0, ..Pose::default() }, 0.0), |(actor, radius)| {
                    (Pose { scale: actor.pose.scale * f64::from(actor.shown), ..actor.pose }, radius)
                });
            let (place, reach) = (outward.transform_point3(pose.position), radius * pose.scale / space.unit);
            bounds = if reach > 0.0 { bounds.with(place - reach).with(place + reach) } else { bounds };
            places.push(place.extend(pose.scale).as_vec4().to_array());
            turns.push((turn * pose.rotation * turn.inverse()).as_quat().to_array());
        }
        Ok(())
    })?;

    let mut mesh = at_rest(&tracks).transformed(&outward);
    let owners = mesh.labels(names::PART).cloned().unwrap_or_default();
    let texel =
        |at: usize| [((at % width) as f32 + 0.5) / width as f32, ((at / width) as f32 + 0.5) / height as f32];
    let index = mesh.topology.corner_faces().iter().map(|&face| owners[face as usize] as u32).collect();
    if mesh.attribute(&names::uv(1)).is_some() {
        exporter.lost.add("the second UV set, beside that of the textures");
    }
    if mesh.attribute(&names::uv(0)).is_none() {
        mesh.set_attribute(Attribute::table(
            names::uv(0),
            Meaning::Uv,
            2,
            vec![0.0; 2],
            Arc::new(vec![0; mesh.topology.corners().len()]),
        ));
    }
    mesh.set_attribute(Attribute::table(
        names::uv(1),
        Meaning::Uv,
        2,
        (0..tracks.len()).flat_map(texel).collect(),
        Arc::new(index),
    ));
    mesh.set_part("fragments");
    crate::gltf::write_still(Assembly { mesh, pivots: vec![DVec3::ZERO] }, path, format, exporter)?;

    let [place_file, turn_file] = ["positions.exr", "rotations.exr"].map(|end| path.with_extension(end));
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let about = serde_json::json!({
        "mesh": name(path), "positions": name(&place_file), "rotations": name(&turn_file),
        "count": tracks.len(), "width": width, "height": height, "rows_per_frame": rows,
        "frames": timeline.frame_count(), "first_frame": timeline.first, "fps": timeline.fps,
        "bounds": (!bounds.is_empty()).then(|| [bounds.min.to_array(), bounds.max.to_array()]),
    });
    exporter.staging.write(&place_file, |out| out.write_all(&exr(&places, width)?))?;
    exporter.staging.write(&turn_file, |out| out.write_all(&exr(&turns, width)?))?;
    exporter.staging.write(&path.with_extension("vat.json"), |out| writeln!(out, "{about:#}"))?;
    PLAYERS.iter().try_for_each(|(end, text)| {
        exporter.staging.write(&path.with_extension(end), |out| out.write_all(text.as_bytes()))
    })
}
