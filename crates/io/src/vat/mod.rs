//! Rigid vertex-animation textures: one mesh whose second UVs say which actor a vertex belongs to, and two float
//! images with a texel for each actor in each frame.

mod image;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::ScopedJoinHandle;

use flinders_job::{Error, Result};
use flinders_mesh::{Actor, Assembly, Attribute, Bounds, Clip, Meaning, Space, names};
use glam::{DQuat, DVec3};
use rayon::prelude::*;

use crate::track::{Track, at_rest, bake};
use crate::{Exporter, Format, Staging};

/// Every graphics card takes an image this wide.
const MOST_COLUMNS: usize = 8192;
const PLAYERS: [(&str, &str); 2] =
    [("vat.js", include_str!("vat.js")), ("vat.gdshader", include_str!("vat.gdshader"))];

/// The texels of one frame: places with scales, and rotations. Widens `bounds` by what shows.
fn texels(
    actors: &[Actor],
    tracks: &[Track],
    count: usize,
    space: Space,
    bounds: &mut Bounds,
) -> [Vec<[f32; 4]>; 2] {
    let outward = space.outward();
    let turn = DQuat::from_mat3(&(outward.matrix3 * space.unit));
    let (mut places, mut turns) = (vec![[0.0; 4]; count], vec![[0.0, 0.0, 0.0, 1.0]; count]);
    let fill = |((track, place), rotation): ((&Track, &mut [f32; 4]), &mut [f32; 4])| {
        let actor = actors.get(track.place)?;
        let (centre, scale) =
            (outward.transform_point3(actor.pose.position), actor.pose.scale * f64::from(actor.shown));
        *place = centre.extend(scale).as_vec4().to_array();
        *rotation = (turn * actor.pose.rotation * turn.inverse()).as_quat().to_array();
        let reach = track.radius * scale / space.unit;
        (reach > 0.0).then(|| Bounds::of([centre - reach, centre + reach]))
    };
    let boxes = tracks.par_iter().zip(&mut places).zip(&mut turns).filter_map(fill);
    *bounds = bounds.union(boxes.reduce(|| Bounds::EMPTY, Bounds::union));
    [places, turns]
}

/// Plays the clip into the two images, each of which is packed by a thread of its own. Returns the box of all frames.
fn write_images(
    clip: &dyn Clip,
    tracks: &[Track],
    size: (usize, usize),
    space: Space,
    files: &[PathBuf; 2],
    staging: &mut Staging,
) -> Result<Bounds> {
    let (staged, mut bounds) = ([staging.reserve(&files[0])?, staging.reserve(&files[1])?], Bounds::EMPTY);
    std::thread::scope(|scope| {
        let [places, turns] = staged.each_ref().map(|path| {
            let (sender, frames) = std::sync::mpsc::sync_channel::<Vec<[f32; 4]>>(1);
            (sender, scope.spawn(move || image::write(path, size, frames.into_iter().flatten())))
        });
        let (senders, count) = ([places.0, turns.0], size.0 * size.1 / clip.timeline().frame_count());
        let played = clip.play(&mut |frame| {
            // A writer that has stopped says why below.
            senders
                .iter()
                .zip(texels(frame.actors(), tracks, count, space, &mut bounds))
                .for_each(|(sender, texels)| _ = sender.send(texels));
            Ok(())
        });
        drop(senders);
        let finish = |(writer, file): (ScopedJoinHandle<exr::error::UnitResult>, &PathBuf)| {
            let written = writer.join().unwrap_or(Err(exr::error::Error::Aborted));
            written.map_err(|error| Error::new(format!("can't write it: {error}")).in_file(file))
        };
        played.and_then(|()| [places.1, turns.1].into_iter().zip(files).try_for_each(finish))
    })?;
    Ok(bounds)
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
    exporter.context.limits.check_image_size(height).map_err(|error: Error| error.in_file(path))?;

    let files = ["positions.exr", "rotations.exr"].map(|end| path.with_extension(end));
    let bounds = write_images(clip, &tracks, (width, height), space, &files, exporter.staging)?;

    let mut mesh = at_rest(&tracks).transformed(&outward);
    let owners = mesh.labels(names::PART).cloned().unwrap_or_default();
    let texel =
        |at: usize| [((at % width) as f32 + 0.5) / width as f32, ((at / width) as f32 + 0.5) / height as f32];
    let index = mesh.topology.corner_faces().iter().map(|&face| owners[face as usize] as u32).collect();
    if mesh.attribute(&names::uv(1)).is_some() {
        exporter.lost.add("the second UV set, beside that of the textures");
    }
    mesh.ensure_table(&names::uv(0), Meaning::Uv, 2);
    mesh.set_attribute(Attribute::table(
        names::uv(1),
        Meaning::Uv,
        2,
        (0..tracks.len()).flat_map(texel).collect(),
        Arc::new(index),
    ));
    mesh.set_part("fragments");
    crate::gltf::write_still(Assembly { mesh, pivots: vec![DVec3::ZERO] }, path, format, exporter)?;

    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let about = serde_json::json!({
        "mesh": name(path), "positions": name(&files[0]), "rotations": name(&files[1]),
        "count": tracks.len(), "width": width, "height": height, "rows_per_frame": rows,
        "frames": timeline.frame_count(), "first_frame": timeline.first, "fps": timeline.fps,
        "bounds": (!bounds.is_empty()).then(|| [bounds.min.to_array(), bounds.max.to_array()]),
    });
    exporter.staging.write(&path.with_extension("vat.json"), |out| writeln!(out, "{about:#}"))?;
    PLAYERS.iter().try_for_each(|(end, text)| {
        exporter.staging.write(&path.with_extension(end), |out| out.write_all(text.as_bytes()))
    })
}
