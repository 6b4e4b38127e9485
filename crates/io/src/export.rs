//! Writes meshes and clips: which files, which objects in each, and in what space.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_geom::pieces::{By, Pieces};
use flinders_mesh::{Assembly, Bounds, Clip, Image, Meaning, Mesh, Selection, Space, Up, names};
use flinders_value::{Error, Notes, Progress, Result, Timeline};

use crate::leftovers::Leftovers;
use crate::pattern::safe_name;
use crate::{Format, Pattern, Staging, images};

#[derive(Clone, Copy, Debug, Default)]
pub struct ExportOptions {
    /// An object for each piece, instead of each part.
    pub split: bool,
    /// The length of the file's 1, in metres.
    pub unit: Option<f64>,
    pub up: Option<Up>,
}

/// The format for `path`, if it can take a mesh, or with a `timeline`, a clip.
pub fn check_output(path: &Path, timeline: Option<&Timeline>) -> Result<Format> {
    let (pattern, refuse) = (Pattern(path), |cause: String| Err(Error::new(cause).in_file(path)));
    let Some(format) = Format::of_path(path) else {
        return refuse("the name must end in .glb, .gltf, .obj, .ply or .stl".into());
    };
    match timeline {
        Some(_) if pattern.has_pieces() => refuse("{piece} is for meshes; this is an animation".into()),
        Some(timeline) if !(timeline.still || pattern.has_frames() || format.is_gltf()) => {
            let (name, extension) = (format.name(), format.name().to_lowercase());
            refuse(format!(
                "{name} can't hold motion; write .glb, a file a frame (out.####.{extension}), or one --frame"
            ))
        }
        _ => Ok(format),
    }
}

/// The faces of each piece, and its number. A mesh without numbers is taken apart by connection.
pub(crate) fn piece_groups(mesh: &Mesh) -> (Groups, Vec<i32>) {
    Groups::by_label(
        &mesh.labels(names::PIECE).cloned().unwrap_or_else(|| Pieces::find(mesh, By::Connected).labels),
    )
}

/// Writes to one output path, which may be a pattern.
pub struct Exporter<'a> {
    path: &'a Path,
    pub(crate) options: ExportOptions,
    pub(crate) staging: &'a mut Staging,
    pub(crate) progress: &'a dyn Progress,
    /// What the format cannot hold.
    pub(crate) lost: Leftovers,
    /// The textures written so far, which the files of a pattern share.
    textures: BTreeMap<PathBuf, Arc<Image>>,
}

impl<'a> Exporter<'a> {
    pub fn new(
        path: &'a Path,
        options: ExportOptions,
        staging: &'a mut Staging,
        progress: &'a dyn Progress,
    ) -> Self {
        Self { path, options, staging, progress, lost: Leftovers::default(), textures: BTreeMap::new() }
    }

    pub fn mesh(mut self, mesh: &Mesh, notes: &mut Notes) -> Result<()> {
        let (format, pattern) = (check_output(self.path, None)?, Pattern(self.path));
        self.progress.report("Writing", 0, 0);
        self.lose_selections(mesh, format);
        if pattern.has_pieces() {
            let (groups, numbers) = piece_groups(mesh);
            for (at, &number) in numbers.iter().enumerate() {
                let mut piece = mesh.subset(groups.get(at).to_vec());
                piece.set_pieces(Arc::new(vec![number; piece.face_count()]));
                self.still(split(&piece), &pattern.piece(number)?, format)?;
                self.progress.report("Writing", at + 1, numbers.len());
                self.progress.check()?;
            }
        } else if self.options.split {
            self.still(split(mesh), self.path, format)?;
        } else {
            self.still(Assembly { mesh: mesh.clone(), pivots: Vec::new() }, self.path, format)?;
        }
        self.finish(format, notes);
        Ok(())
    }

    pub fn clip(mut self, clip: &dyn Clip, notes: &mut Notes) -> Result<()> {
        let (format, pattern) = (check_output(self.path, Some(&clip.timeline()))?, Pattern(self.path));
        if !pattern.has_frames() {
            // Better to hear of a wrong folder before the simulation than after it.
            crate::staging::target(self.path).map_err(|error| error.in_file(self.path))?;
        }
        if clip.timeline().still || pattern.has_frames() {
            clip.play(&mut |frame| self.still(frame.still()?, &pattern.frame(frame.number())?, format))?;
        } else {
            let (path, space) = (self.path, self.space(None));
            crate::gltf::write_clip(clip, space, path, format, &mut self)?;
        }
        self.finish(format, notes);
        Ok(())
    }

    fn finish(self, format: Format, notes: &mut Notes) {
        self.lost.note(notes, "not_written", &format!("{} can't hold", format.name()));
    }

    fn space(&self, input: Option<Space>) -> Space {
        let input = input.unwrap_or_default();
        Space { unit: self.options.unit.unwrap_or(input.unit), up: self.options.up.unwrap_or(input.up) }
    }

    fn still(&mut self, mut assembly: Assembly, path: &Path, format: Format) -> Result<()> {
        // Formats without a unit go back to the input's numbers, so that the result lies over the original.
        let outward = self.space(assembly.mesh.space.filter(|_| !format.is_gltf())).outward();
        assembly.mesh = assembly.mesh.transformed(&outward);
        assembly.mesh.check_positions().map_err(|error| error.in_file(path))?;
        assembly.pivots.iter_mut().for_each(|pivot| *pivot = outward.transform_point3(*pivot));
        match format {
            Format::Glb | Format::Gltf => crate::gltf::write_still(assembly, path, format, self),
            Format::Obj => crate::obj::write(assembly, path, self),
            Format::Ply => crate::ply::write(assembly, path, self),
            Format::Stl => crate::stl::write(assembly, path, self),
        }
    }

    fn lose_selections(&mut self, mesh: &Mesh, format: Format) {
        let as_groups = format == Format::Obj && mesh.labels(names::PIECE).is_none();
        let is_ours = |selection: &Selection| match selection {
            Selection::One { name, .. } => mesh.made_solid && name == flinders_geom::shatter::INSIDE,
            other => matches!(other, Selection::Numbered { .. }),
        };
        if !as_groups && !mesh.selections.0.iter().all(is_ours) {
            self.lost.add(if format == Format::Obj { "groups other than the pieces" } else { "selections" });
        }
    }

    /// Names the attributes other than parts and materials for which `is_held` is false.
    pub(crate) fn lose_attributes(
        &mut self,
        mesh: &Mesh,
        is_held: impl Fn(&flinders_mesh::Attribute) -> bool,
    ) {
        for attribute in mesh.attributes.iter().filter(|attribute| !is_held(attribute)) {
            match (attribute.meaning, attribute.name.as_str()) {
                (_, names::PART | names::MATERIAL) => {}
                (_, names::PIECE) => self.lost.add("piece numbers"),
                (Meaning::Normal, _) => self.lost.add("smooth normals"),
                (Meaning::Tangent, _) => self.lost.add("tangents"),
                (Meaning::Uv, name) => self.lost.add(format!("the UV set `{name}`")),
                (_, name) => self.lost.add(format!("the attribute `{name}`")),
            }
        }
    }

    /// Stages a texture beside `model`, once, and returns its file name.
    pub(crate) fn texture(&mut self, model: &Path, image: &Arc<Image>) -> Result<Option<String>> {
        let Some(image) = images::portable(image) else {
            self.lost.add(format!("{} textures", images::extension(image.format).to_uppercase()));
            return Ok(None);
        };
        let stem = format!("{}_{}", Pattern(self.path).stem(), safe_name(&image.name, "texture"));
        for suffix in (1..).map(|copy| if copy == 1 { String::new() } else { format!("_{copy}") }) {
            // In lower case, so that two names are not one file on Windows.
            let name = format!("{stem}{suffix}.{}", images::extension(image.format)).to_lowercase();
            let path = model.with_file_name(&name);
            match self.textures.get(&path) {
                Some(known) if !Arc::ptr_eq(known, &image) && known.bytes != image.bytes => continue,
                Some(_) => {}
                None => self.staging.write(&path, |out| out.write_all(&image.bytes))?,
            }
            self.textures.insert(path, image);
            return Ok(Some(name));
        }
        Ok(None)
    }
}

/// The mesh with a part for each piece, whose pivot is the centre of its box.
fn split(mesh: &Mesh) -> Assembly {
    let (groups, numbers) = piece_groups(mesh);
    let names =
        numbers.iter().map(|&number| if number < 0 { "other".into() } else { format!("piece_{number}") });
    let mut parted = mesh.clone();
    parted.set_parts(names.collect(), bytemuck::cast_vec(groups.labels(mesh.face_count())));
    let centre = |_, faces: &[u32]| {
        Bounds::of(faces.iter().flat_map(|&face| mesh.face_positions(face as usize))).centre()
    };
    Assembly { mesh: parted, pivots: groups.map(centre) }
}

/// The objects of a file: the faces of each part that has any, and its index. Faces of no part have −1.
pub(crate) fn objects(mesh: &Mesh) -> (Groups, Vec<i32>) {
    Groups::by_label(
        &mesh.labels(names::PART).cloned().unwrap_or_else(|| Arc::new(vec![-1; mesh.face_count()])),
    )
}

pub(crate) fn object_name(mesh: &Mesh, part: i32) -> &str {
    usize::try_from(part).map_or("mesh", |part| &mesh.parts[part])
}

/// Writes what `encode` makes of each run of `0..count`, in order. Runs are encoded in parallel, a few at a time.
pub(crate) fn write_in_parallel(
    out: &mut dyn std::io::Write,
    count: usize,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync + Send,
) -> std::io::Result<()> {
    const AT_ONCE: usize = 64 * flinders_mesh::CHUNK;
    for start in (0..count).step_by(AT_ONCE) {
        let runs = flinders_mesh::by_chunks(AT_ONCE.min(count - start), |range| {
            let mut bytes = Vec::with_capacity(32 * range.len());
            range.for_each(|at| encode(start + at, &mut bytes));
            bytes
        });
        runs.iter().try_for_each(|bytes| out.write_all(bytes))?;
    }
    Ok(())
}
