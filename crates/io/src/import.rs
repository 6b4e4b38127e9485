//! Reads a model in any format, and does what all formats have in common: it drops loose points, converts to metres
//! with Y up, and welds the points that the format repeats.

use std::path::Path;
use std::sync::Arc;

use flinders_geom::hash_of;
use flinders_geom::weld::weld;
use flinders_job::text::rounded;
use flinders_job::{Context, Result, bail, guarded};
use flinders_mesh::{Bounds, Mesh, names, tabulate};
use glam::DVec3;

use crate::files::Stamp;
use crate::format::Format;
use crate::reading::{ImportOptions, Reading, Weld, mend_directions};
use crate::rigging::{motion_class, note_rig, rigged_mesh};
use crate::scene::Scene;
use crate::{fbx, gltf, obj, ply, stl, threemf, usd};

pub struct Imported {
    pub mesh: Mesh,
    /// Every file that was read.
    pub files: Vec<Stamp>,
}

pub fn import(path: &Path, options: &ImportOptions, context: &Context) -> Result<Imported> {
    let mut reading = Reading::new(path, options, context);
    let mesh = read(&mut reading);
    // A cancellation is no fault of the file, whatever a reader or its library has made of it.
    context.check()?;
    let mesh = mesh.map_err(|error| error.in_file(path))?;
    let lead = format!("left out of {}", path.file_name().unwrap_or_default().display());
    reading.ignored.note(context, "not_read", &lead);
    Ok(Imported { mesh, files: reading.files })
}

type Read<T> = fn(&[u8], &mut Reading) -> Result<T>;

/// How a format is read.
enum Reader {
    Mesh(Read<Mesh>),
    /// By way of a scene, which is then flattened.
    Scene(Read<Scene>),
    Gltf,
    Obj,
}

impl Reader {
    fn of(format: Format) -> Self {
        match format {
            Format::Glb | Format::Gltf => Self::Gltf,
            Format::Obj => Self::Obj,
            Format::Ply => Self::Mesh(ply::read),
            Format::Stl => Self::Mesh(stl::read),
            Format::Fbx => Self::Scene(fbx::read),
            Format::ThreeMf => Self::Scene(threemf::read),
            Format::Usd | Format::Usda | Format::Usdc | Format::Usdz => Self::Scene(usd::read),
            Format::Abc => Self::Mesh(|_, _| {
                bail!("flinders writes Alembic, but does not read it; export the model as USD, FBX or glTF")
            }),
        }
    }
}

/// The scene of a file, if its format is read by way of one.
pub(crate) fn scene_of(bytes: &[u8], format: Format, reading: &mut Reading) -> Result<Option<Scene>> {
    match Reader::of(format) {
        Reader::Scene(read) => read_scene(read, bytes, format, reading).map(Some),
        Reader::Mesh(_) | Reader::Gltf | Reader::Obj => Ok(None),
    }
}

/// The readers of scenes call libraries that may panic on a damaged file.
fn read_scene(read: Read<Scene>, bytes: &[u8], format: Format, reading: &mut Reading) -> Result<Scene> {
    guarded(&format!("reading it as {}", format.name()), || read(bytes, reading))?
}

fn read(reading: &mut Reading) -> Result<Mesh> {
    let options = reading.options;
    let context = reading.context;
    let mut bytes = reading.read_model()?;
    if bytes.is_empty() {
        bail!("the file is empty");
    }
    let format = Format::detect(reading.path, &bytes)?;
    let as_in_file = match Reader::of(format) {
        Reader::Scene(read) if options.reads_rig() => {
            rigged_mesh(read_scene(read, &bytes, format, reading)?, reading)?
        }
        Reader::Gltf if options.reads_rig() => {
            rigged_mesh(gltf::read_scene(&bytes, format, reading)?, reading)?
        }
        Reader::Mesh(_) | Reader::Obj if options.clip.is_some() => {
            bail!("{} has no clips to play", format.name())
        }
        Reader::Mesh(read) => read(&bytes, reading)?,
        Reader::Obj => obj::read(std::mem::take(&mut bytes), reading)?,
        Reader::Scene(read) => read_scene(read, &bytes, format, reading)?.into_mesh(reading)?,
        Reader::Gltf => gltf::read(&bytes, format, options.objects, reading)?,
    };
    drop(bytes);
    if options.pose.is_some() && !format.has_animation() {
        context.note("no_effect", format!("`pose` has no effect: {} has no animation", format.name()));
    }

    note_rig(&as_in_file, reading);

    context.check()?;
    let mut mesh = as_in_file.without_loose_points();
    reading.ignored.count(as_in_file.positions.len() - mesh.positions.len(), "loose point");
    drop(as_in_file);
    context.check()?;
    mend_directions(&mut mesh, context);
    if format == Format::Stl && options.weld != Weld::None {
        snap_to_zero(&mut mesh);
    }

    context.check()?;
    let space = reading.space();
    mesh = mesh.transformed(&space.inward());
    mesh.space = Some(space);
    mesh.clips = Arc::new(std::mem::take(&mut reading.clips));
    mesh.colors_were_srgb = format.has_srgb_colors();
    // glTF states no unit because it is always in metres.
    mesh.is_unitless = options.unit.is_none() && reading.stated.is_none() && !format.is_gltf();
    mesh.check_positions()?;

    match options.weld {
        Weld::Auto if format.repeats_points() => mesh = weld_parts(&mesh, 0.0, context)?,
        Weld::Within(distance) => mesh = weld_parts(&mesh, distance, context)?,
        Weld::Auto | Weld::None => {}
    }
    // A file holds only the numbers. This makes the `piece_N` selections of them.
    if let Some(pieces) = mesh.labels(names::PIECE).cloned() {
        mesh.set_pieces(pieces);
    }
    note_likely_mistakes(&mesh, context);
    Ok(mesh)
}

/// Points out the two options that are most often forgotten: the unit and the weld.
fn note_likely_mistakes(mesh: &Mesh, context: &Context) {
    /// In metres.
    const LARGE: f64 = 100.0;
    let size = mesh.bounds().size();
    if size > LARGE && mesh.is_unitless {
        let size = rounded(size);
        let text = format!("the model is {size} m across; if its numbers are not metres, say so: --unit mm");
        context.note("large_model", text);
    }
    // That is, 95 % of the corners have a point to themselves.
    let is_unwelded = 20 * mesh.positions.len() >= 19 * mesh.topology.corners().len();
    if mesh.face_count() >= 4 && is_unwelded {
        let text = "nearly every face is a piece of its own; --weld exact or --weld 0.1mm joins their points";
        context.note("unwelded", text);
    }
}

/// Welds within each part, and never across two values of `piece`, nor points that deform apart, as lips do.
fn weld_parts(mesh: &Mesh, distance: f64, context: &Context) -> Result<Mesh> {
    let parts = if mesh.parts.len() > 1 { mesh.labels(names::PART) } else { None };
    let pieces = mesh.labels(names::PIECE);
    if parts.is_none() && pieces.is_none() && mesh.rig.is_none() {
        return weld(mesh, distance, |_| 0, context);
    }
    // Only points of one class are welded. A class holds the part and the piece in 32 bits each.
    let mut class_of_point = vec![0; mesh.positions.len()];
    for face in 0..mesh.face_count() {
        context.check_at(face)?;
        let part = parts.map_or(0, |parts| parts[face] as u32);
        let piece = pieces.map_or(0, |pieces| pieces[face] as u32);
        for &point in mesh.topology.face(face) {
            class_of_point[point as usize] = u64::from(part) << 32 | u64::from(piece);
        }
    }
    if let Some(rig) = &mesh.rig {
        for (point, class) in class_of_point.iter_mut().enumerate() {
            *class = hash_of((*class, motion_class(&rig.character.binding, point)));
        }
    }
    weld(mesh, distance, |point| class_of_point[point], context)
}

/// Makes negligible coordinates of an STL zero. CAD programs write 1e-17 for 0 in some corners and not in others,
/// which an exact weld would leave apart.
fn snap_to_zero(mesh: &mut Mesh) {
    /// As a share of the part's size.
    const NEGLIGIBLE: f64 = 1e-10;
    /// An STL's parts are runs of faces, and each corner is a point of its own. So a part is a run of points.
    struct Run {
        end: usize,
        threshold: DVec3,
    }
    let Some(parts) = mesh.labels(names::PART) else { return };
    let mut runs = Vec::new();
    let mut face = 0;
    for part in parts.chunk_by(|a, b| a == b) {
        let start = mesh.topology.start(face);
        face += part.len();
        let end = mesh.topology.start(face);
        let size = Bounds::of(mesh.positions[start..end].iter().copied()).size();
        runs.push(Run { end, threshold: DVec3::splat(NEGLIGIBLE * size) });
    }
    mesh.positions = Arc::new(tabulate(mesh.positions.len(), |point| {
        let run = &runs[runs.partition_point(|run| run.end <= point)];
        let position = mesh.positions[point];
        DVec3::select(position.abs().cmplt(run.threshold), DVec3::ZERO, position)
    }));
}
