//! Reads a model in any format, and brings it to our space and our idea of a point.

use std::path::Path;
use std::sync::Arc;

use flinders_geom::weld::weld;
use flinders_job::text::rounded;
use flinders_job::{Context, Result, bail, guarded};
use flinders_mesh::{Bounds, Mesh, names, tabulate};
use glam::DVec3;

use crate::reading::{ImportOptions, Reading, Weld, mend_directions};
use crate::scene::Scene;
use crate::{Format, Stamp};

pub struct Imported {
    pub mesh: Mesh,
    /// Every file that was read.
    pub files: Vec<Stamp>,
}

pub fn import(path: &Path, options: &ImportOptions, context: &Context) -> Result<Imported> {
    let mut reading = Reading::new(path, options, context);
    let mesh = read(&mut reading, options).map_err(|error| error.in_file(path))?;
    let Reading { ignored, files, .. } = reading;
    ignored.note(
        context,
        "not_read",
        &format!("left out of {}", path.file_name().unwrap_or_default().display()),
    );
    Ok(Imported { mesh, files })
}

/// For the formats that are read by way of a scene.
pub(crate) fn scene_of(bytes: &[u8], format: Format, reading: &mut Reading) -> Result<Option<Scene>> {
    let read = match format {
        Format::Fbx => crate::fbx::read,
        Format::ThreeMf => crate::threemf::read,
        _ if format.is_usd() => crate::usd::read,
        _ => return Ok(None),
    };
    guarded(&format!("reading it as {}", format.name()), || read(bytes, reading))?.map(Some)
}

fn read(reading: &mut Reading, options: &ImportOptions) -> Result<Mesh> {
    let bytes = reading.read_model()?;
    if bytes.is_empty() {
        bail!("the file is empty");
    }
    let format = Format::detect(reading.path, &bytes)?;
    let raw = match (scene_of(&bytes, format, reading)?, format) {
        (Some(scene), _) => scene.into_mesh(reading),
        (_, Format::Obj) => crate::obj::read(&bytes, reading),
        (_, Format::Ply) => crate::ply::read(&bytes, reading),
        (_, Format::Stl) => crate::stl::read(&bytes, reading),
        _ => crate::gltf::read(&bytes, format, options.objects, reading),
    }?;
    if options.pose.is_some() && !(format.is_gltf() || format.is_usd() || format == Format::Fbx) {
        reading
            .context
            .note("no_effect", format!("`pose` has no effect: {} has no animation", format.name()));
    }
    drop(bytes);
    let mut mesh = raw.without_loose_points();
    reading.ignored.count(raw.positions.len() - mesh.positions.len(), "loose point");
    drop(raw);
    mend_directions(&mut mesh, reading.context);
    if format == Format::Stl && options.weld != Weld::None {
        snap_to_zero(&mut mesh);
    }
    let space = reading.space();
    mesh = mesh.transformed(&space.inward());
    (mesh.space, mesh.colors_were_srgb) = (Some(space), !format.is_gltf() && !format.is_usd());
    mesh.is_unitless = options.unit.is_none() && reading.stated.is_none() && !format.is_gltf();
    mesh.check_positions()?;
    match (options.weld, format) {
        (Weld::None, _) => {}
        (Weld::Auto, _) if !format.repeats_points() => {}
        (Weld::Auto, _) => mesh = weld_parts(&mesh, 0.0, reading.context)?,
        (Weld::Within(distance), _) => mesh = weld_parts(&mesh, distance, reading.context)?,
    }
    if let Some(pieces) = mesh.labels(names::PIECE).cloned() {
        mesh.set_pieces(pieces);
    }

    let size = mesh.bounds().size();
    if size > 100.0 && mesh.is_unitless {
        let text = format!(
            "the model is {} m across; if its numbers are not metres, say so: --unit mm",
            rounded(size)
        );
        reading.context.note("large_model", text);
    }
    if mesh.face_count() >= 4 && 20 * mesh.positions.len() >= 19 * mesh.topology.corners().len() {
        let text = "nearly every face is a piece of its own; --weld exact or --weld 0.1mm joins their points";
        reading.context.note("unwelded", text);
    }
    Ok(mesh)
}

/// Welds within each part, and never across two values of `piece`.
fn weld_parts(mesh: &Mesh, distance: f64, context: &Context) -> Result<Mesh> {
    let (parts, pieces) =
        (mesh.labels(names::PART).filter(|_| mesh.parts.len() > 1), mesh.labels(names::PIECE));
    if parts.is_none() && pieces.is_none() {
        return weld(mesh, distance, |_| 0, context);
    }
    let mut classes = vec![0; mesh.positions.len()];
    for face in 0..mesh.face_count() {
        let [part, piece] =
            [parts, pieces].map(|labels| labels.map_or(0, |labels| u64::from(labels[face] as u32)));
        mesh.topology.face(face).iter().for_each(|&point| classes[point as usize] = part << 32 | piece);
    }
    weld(mesh, distance, |point| classes[point], context)
}

/// CAD programs write 1e-17 for 0 in some corners of an STL and not in others.
fn snap_to_zero(mesh: &mut Mesh) {
    let Some(parts) = mesh.labels(names::PART) else { return };
    // An STL's parts are runs of faces, and each corner is a point of its own.
    let (mut ends, mut tiny, mut face) = (Vec::new(), Vec::new(), 0);
    for run in parts.chunk_by(|a, b| a == b) {
        let points = mesh.topology.start(face)..mesh.topology.start(face + run.len());
        face += run.len();
        ends.push(points.end);
        tiny.push(DVec3::splat(1e-10 * Bounds::of(mesh.positions[points].iter().copied()).size()));
    }
    mesh.positions = Arc::new(tabulate(mesh.positions.len(), |point| {
        let position = mesh.positions[point];
        DVec3::select(
            position.abs().cmplt(tiny[ends.partition_point(|&end| end <= point)]),
            DVec3::ZERO,
            position,
        )
    }));
}
