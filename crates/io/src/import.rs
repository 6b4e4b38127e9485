//! Reads a model in any format, and brings it to our space and our idea of a point.

use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use flinders_geom::weld::weld;
use flinders_mesh::{Bounds, Mesh, Space, Up, names, tabulate};
use flinders_value::text::rounded;
use flinders_value::{Error, Fence, Limits, Notes, Result, bail, guarded};
use glam::{DVec3, DVec4};

use crate::leftovers::Leftovers;
use crate::scene::Scene;
use crate::{Format, STANDARD, Stamp, read_file};

/// Which of a part's vertices are one point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Weld {
    /// In formats that repeat points, those at exactly one position.
    #[default]
    Auto,
    None,
    /// Those within this many metres; at 0, at exactly one position.
    Within(f64),
}

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// The length of the file's 1, in metres.
    pub unit: Option<f64>,
    pub up: Option<Up>,
    pub weld: Weld,
    /// Also read the objects of the scene, with their animation and lights.
    pub objects: bool,
    /// The time of its animation at which to read it, in seconds. Without one, at rest.
    pub pose: Option<f64>,
    pub limits: Limits,
    /// It is for the files that the model names.
    pub fence: Arc<Fence>,
}

pub struct Imported {
    pub mesh: Mesh,
    pub notes: Notes,
    /// Every file that was read.
    pub files: Vec<Stamp>,
}

/// What a format's reader works with.
pub(crate) struct Reading<'a> {
    pub path: &'a Path,
    pub limits: &'a Limits,
    pub options: &'a ImportOptions,
    /// The unit and the up axis that the file gives.
    pub stated: Option<Space>,
    pub notes: Notes,
    pub ignored: Leftovers,
    pub files: Vec<Stamp>,
}

impl<'a> Reading<'a> {
    pub fn new(path: &'a Path, options: &'a ImportOptions) -> Self {
        Self {
            path,
            limits: &options.limits,
            options,
            stated: None,
            notes: Notes::default(),
            ignored: Leftovers::default(),
            files: Vec::new(),
        }
    }

    /// As the user says, or else the file.
    pub fn space(&self) -> Space {
        let stated = self.stated.unwrap_or_default();
        Space { unit: self.options.unit.unwrap_or(stated.unit), up: self.options.up.unwrap_or(stated.up) }
    }

    pub fn read_model(&mut self) -> Result<Vec<u8>> {
        /// A job may read its model more than once.
        static STANDARD_INPUT: OnceLock<Result<Vec<u8>>> = OnceLock::new();
        if self.path != Path::new(STANDARD) {
            return self.read(self.path);
        }
        let read = || {
            let mut bytes = Vec::new();
            std::io::stdin()
                .read_to_end(&mut bytes)
                .map(|_| bytes)
                .map_err(|error| Error::io("read", self.path, &error))
        };
        STANDARD_INPUT.get_or_init(read).clone()
    }

    /// The model's folder.
    pub fn folder(&self) -> &'a Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// The name of a part that the file does not name.
    pub fn stem(&self) -> String {
        self.path
            .file_stem()
            .filter(|stem| *stem != STANDARD)
            .map_or("model".into(), |stem| stem.to_string_lossy().into_owned())
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.options.fence.check_companion(self.path, path)?;
        self.files.push(Stamp::of(path));
        read_file(path)
    }
}

pub fn import(path: &Path, options: &ImportOptions) -> Result<Imported> {
    let mut reading = Reading::new(path, options);
    let mesh = read(&mut reading, options).map_err(|error| error.in_file(path))?;
    let Reading { mut notes, ignored, files, .. } = reading;
    ignored.note(
        &mut notes,
        "not_read",
        &format!("left out of {}", path.file_name().unwrap_or_default().display()),
    );
    Ok(Imported { mesh, notes, files })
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
        reading.notes.add("no_effect", format!("`pose` has no effect: {} has no animation", format.name()));
    }
    drop(bytes);
    let mut mesh = raw.without_loose_points();
    reading.ignored.count(raw.positions.len() - mesh.positions.len(), "loose point");
    drop(raw);
    mend_directions(&mut mesh, &mut reading.notes);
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
        (Weld::Auto, _) => mesh = weld_parts(&mesh, 0.0),
        (Weld::Within(distance), _) => mesh = weld_parts(&mesh, distance),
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
        reading.notes.add("large_model", text);
    }
    if mesh.face_count() >= 4 && 20 * mesh.positions.len() >= 19 * mesh.topology.corners().len() {
        let text = "nearly every face is a piece of its own; --weld exact or --weld 0.1mm joins their points";
        reading.notes.add("unwelded", text);
    }
    Ok(mesh)
}

/// Welds within each part, and never across two values of `piece`.
fn weld_parts(mesh: &Mesh, distance: f64) -> Mesh {
    let (parts, pieces) =
        (mesh.labels(names::PART).filter(|_| mesh.parts.len() > 1), mesh.labels(names::PIECE));
    if parts.is_none() && pieces.is_none() {
        return weld(mesh, distance, |_| 0);
    }
    let mut classes = vec![0; mesh.positions.len()];
    for face in 0..mesh.face_count() {
        let [part, piece] =
            [parts, pieces].map(|labels| labels.map_or(0, |labels| u64::from(labels[face] as u32)));
        mesh.topology.face(face).iter().for_each(|&point| classes[point as usize] = part << 32 | piece);
    }
    weld(mesh, distance, |point| classes[point])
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

/// Makes normals and tangents unit vectors. Exporters often write NaN for those of faces without area, which is
/// no reason to refuse a model: such a one counts as missing.
pub(crate) fn mend_directions(mesh: &mut Mesh, notes: &mut Notes) {
    for old in mesh.attributes.iter_mut().filter(|old| old.meaning.is_direction()) {
        if (0..old.values.len()).any(|at| !old.values.get(at).is_finite()) {
            notes.add(
                "bad_normals",
                format!("some values of `{}` are NaN or infinite, and were left out", old.name),
            );
        }
        *old = old.with_rows(old.row_count(), |row| {
            let (direction, handedness) =
                (old.row(row).truncate(), if old.row(row).w < 0.0 { -1.0 } else { 1.0 });
            let is_unit = (direction.length_squared() - 1.0).abs() < 1e-5;
            DVec4::from((if is_unit { direction } else { direction.normalize_or_zero() }, handedness))
        });
    }
}
