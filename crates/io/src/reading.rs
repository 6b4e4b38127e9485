//! What every format's reader works with: the user's options, the job's context, and a record of what was read.

use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use flinders_job::{Context, Error, Result};
use flinders_mesh::rig::ClipInfo;
use flinders_mesh::{Mesh, Space, Up};
use glam::DVec4;

use crate::files::{STANDARD, Stamp, folder_or_current, is_standard, read_file_with};
use crate::leftovers::Leftovers;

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
    /// The length of the file's unit, in metres.
    pub unit: Option<f64>,
    pub up: Option<Up>,
    pub weld: Weld,
    /// Also read the objects of the scene, with their animation and lights.
    pub objects: bool,
    /// The time of its animation at which to read it, in seconds. Without one, at rest.
    pub pose: Option<f64>,
    /// The clip by which the mesh is to deform.
    pub clip: Option<ClipChoice>,
    /// Keep the skeleton, the weights, the morph targets and all the clips, to be written again.
    pub keeps_rig: bool,
}

#[derive(Clone, Debug)]
pub struct ClipChoice {
    /// Or its number, from 0.
    pub name: String,
    /// The time in the clip that shows at time 0.
    pub start: f64,
    pub speed: f64,
    pub loops: bool,
}

impl ImportOptions {
    /// Whether meshes are read in their bind poses, with what deforms them.
    pub(crate) fn reads_rig(&self) -> bool {
        self.clip.is_some() || (self.keeps_rig && !self.objects)
    }

    /// The time at which a reader is to pose its scene. With a rig, that is done afterwards.
    pub(crate) fn readers_pose(&self) -> Option<f64> {
        self.pose.filter(|_| !self.reads_rig())
    }
}

/// The state of one import.
pub(crate) struct Reading<'a> {
    /// The model's file.
    pub path: &'a Path,
    pub context: &'a Context,
    pub options: &'a ImportOptions,
    /// The unit and the up axis that the file gives.
    pub stated: Option<Space>,
    /// What the file holds and the mesh will not.
    pub ignored: Leftovers,
    /// The file's clips, and whether it has a skin or morph targets that they could move.
    pub clips: Vec<ClipInfo>,
    pub can_deform: bool,
    /// Every file read so far.
    pub files: Vec<Stamp>,
}

impl<'a> Reading<'a> {
    pub fn new(path: &'a Path, options: &'a ImportOptions, context: &'a Context) -> Self {
        Self {
            path,
            context,
            options,
            stated: None,
            ignored: Leftovers::default(),
            clips: Vec::new(),
            can_deform: false,
            files: Vec::new(),
        }
    }

    /// The unit and the up axis of the file's numbers: as the user says, or else as the file does.
    pub fn space(&self) -> Space {
        let stated = self.stated.unwrap_or_default();
        Space { unit: self.options.unit.unwrap_or(stated.unit), up: self.options.up.unwrap_or(stated.up) }
    }

    /// The bytes of the model's file, or of standard input.
    pub fn read_model(&mut self) -> Result<Vec<u8>> {
        if is_standard(self.path) { standard_input() } else { self.read(self.path) }
    }

    /// The bytes of the model's file or of one that it names, if the path policy allows it.
    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.context.paths.check_companion(self.path, path)?;
        self.files.push(Stamp::of(path));
        read_file_with(path, self.context)
    }

    /// The model's folder.
    pub fn folder(&self) -> &'a Path {
        folder_or_current(self.path)
    }

    /// The name for a part that the file does not name.
    pub fn stem(&self) -> String {
        match self.path.file_stem() {
            Some(stem) if stem != STANDARD => stem.to_string_lossy().into_owned(),
            _ => "model".to_owned(),
        }
    }
}

/// All of standard input. It is kept, because a job may read its model more than once. It is not cancelled either,
/// because what was taken from a pipe can't be read again.
fn standard_input() -> Result<Vec<u8>> {
    static CONTENT: OnceLock<Result<Vec<u8>>> = OnceLock::new();
    let content = CONTENT.get_or_init(|| {
        let mut bytes = Vec::new();
        match std::io::stdin().read_to_end(&mut bytes) {
            Ok(_) => Ok(bytes),
            Err(error) => Err(Error::io("read", Path::new(STANDARD), &error)),
        }
    });
    content.clone()
}

/// Makes normals and tangents unit vectors. Exporters often write NaN for those of faces without area, which is
/// no reason to refuse a model: such a direction becomes zero, which stands for a missing one.
pub(crate) fn mend_directions(mesh: &mut Mesh, context: &Context) {
    for attribute in mesh.attributes.iter_mut().filter(|attribute| attribute.meaning.is_direction()) {
        let values = &attribute.values;
        if (0..values.len()).any(|index| !values.get(index).is_finite()) {
            let text = format!("some values of `{}` are NaN or infinite, and were left out", attribute.name);
            context.note("bad_normals", text);
        }
        *attribute = attribute.with_rows(attribute.row_count(), |row| normalised(attribute.row(row)));
    }
}

/// A unit vector or zero, and in `w` a handedness of 1 or −1. A vector that is unit within rounding keeps its bits.
#[inline]
fn normalised(value: DVec4) -> DVec4 {
    const TOLERANCE: f64 = 1e-5;
    let direction = value.truncate();
    let is_unit = (direction.length_squared() - 1.0).abs() < TOLERANCE;
    let unit = if is_unit { direction } else { direction.normalize_or_zero() };
    let handedness = if value.w < 0.0 { -1.0 } else { 1.0 };
    unit.extend(handedness)
}
