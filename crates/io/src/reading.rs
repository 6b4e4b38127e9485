//! What every format's reader works with: the user's options, the job's context, and a record of what was read.

use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use flinders_job::{Context, Error, Result};
use flinders_mesh::{Mesh, Space, Up};
use glam::DVec4;

use crate::leftovers::Leftovers;
use crate::{STANDARD, Stamp, read_file};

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
}

/// What a format's reader works with.
pub(crate) struct Reading<'a> {
    pub path: &'a Path,
    pub context: &'a Context,
    pub options: &'a ImportOptions,
    /// The unit and the up axis that the file gives.
    pub stated: Option<Space>,
    pub ignored: Leftovers,
    pub files: Vec<Stamp>,
}

impl<'a> Reading<'a> {
    pub fn new(path: &'a Path, options: &'a ImportOptions, context: &'a Context) -> Self {
        Self { path, context, options, stated: None, ignored: Leftovers::default(), files: Vec::new() }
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
        self.context.paths.check_companion(self.path, path)?;
        self.files.push(Stamp::of(path));
        read_file(path)
    }
}

/// Makes normals and tangents unit vectors. Exporters often write NaN for those of faces without area, which is
/// no reason to refuse a model: such a one counts as missing.
pub(crate) fn mend_directions(mesh: &mut Mesh, context: &Context) {
    for old in mesh.attributes.iter_mut().filter(|old| old.meaning.is_direction()) {
        if (0..old.values.len()).any(|at| !old.values.get(at).is_finite()) {
            context.note(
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
