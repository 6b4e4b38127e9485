//! Writes meshes and clips: which files, which objects in each, and in what space.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_job::{Context, Error, Result};
use flinders_mesh::{Assembly, Clip, Image, Meaning, Mesh, Selection, Space, Up, names};
use flinders_value::Timeline;

use crate::extras::{self, ExtrasByName};
use crate::leftovers::Leftovers;
use crate::objects::{piece_groups, split};
use crate::pattern::safe_name;
use crate::{Colliders, Format, Pattern, STANDARD, Staging, images};

/// How a clip moves in glTF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    #[default]
    Nodes,
    Skin,
    /// By vertex-animation textures beside the file.
    Textures,
}

#[derive(Clone, Default)]
pub struct ExportOptions {
    /// Without one, the path's extension decides.
    pub format: Option<Format>,
    /// An object for each piece, instead of each part.
    pub split: bool,
    /// The length of the file's 1, in metres.
    pub unit: Option<f64>,
    pub up: Option<Up>,
    pub layout: Layout,
    pub compress: bool,
    pub colliders: Option<Colliders>,
}

/// The format for `path`, or the `chosen` one, if it can take a mesh, or with a `timeline`, a clip.
pub fn check_output(path: &Path, chosen: Option<Format>, timeline: Option<&Timeline>) -> Result<Format> {
    let (pattern, refuse) = (Pattern(path), |cause: String| Err(Error::new(cause).in_file(path)));
    let is_standard = path == Path::new(STANDARD);
    let format = match chosen.or(Format::of_path(path)) {
        Some(Format::Fbx) => {
            return refuse("flinders reads FBX, but does not write it; write .glb or .usdz".into());
        }
        Some(Format::Gltf) if is_standard => {
            return refuse("glTF is two files, and standard output takes one; give --format glb".into());
        }
        Some(format) => format,
        None if is_standard => return refuse("standard output needs --format".into()),
        None => {
            return refuse(
                "the name must end in .glb, .gltf, .obj, .ply, .stl, .3mf, .usd, .usda, .usdc or .usdz"
                    .into(),
            );
        }
    };
    match timeline {
        Some(_) if pattern.has_pieces() => refuse("{piece} is for meshes; this is an animation".into()),
        Some(timeline)
            if !(timeline.still || pattern.has_frames() || format.is_gltf() || format.is_usd()) =>
        {
            let (name, extension) = (format.name(), format.name().to_lowercase());
            refuse(format!(
                "{name} can't hold motion; write .glb, a file a frame (out.####.{extension}), or one --frame"
            ))
        }
        _ => Ok(format),
    }
}

/// Writes to one output path, which may be a pattern.
pub struct Exporter<'a> {
    path: &'a Path,
    pub(crate) options: ExportOptions,
    pub(crate) staging: &'a mut Staging,
    pub(crate) context: &'a Context,
    /// What the format cannot hold.
    pub(crate) lost: Leftovers,
    /// For the file that is being written.
    pub(crate) extras: ExtrasByName,
    /// The textures written so far, which the files of a pattern share.
    textures: BTreeMap<PathBuf, Arc<Image>>,
}

impl<'a> Exporter<'a> {
    pub fn new(
        path: &'a Path,
        options: ExportOptions,
        staging: &'a mut Staging,
        context: &'a Context,
    ) -> Self {
        Self {
            path,
            options,
            staging,
            context,
            lost: Leftovers::default(),
            extras: ExtrasByName::default(),
            textures: BTreeMap::new(),
        }
    }

    pub fn mesh(mut self, mesh: &Mesh) -> Result<()> {
        let (format, pattern) = (check_output(self.path, self.options.format, None)?, Pattern(self.path));
        self.context.report("Writing", 0, 0);
        self.lose_selections(mesh, format);
        self.note_idle_options(format, false);
        if pattern.has_pieces() {
            let (groups, numbers) = piece_groups(mesh);
            for (at, &number) in numbers.iter().enumerate() {
                let mut piece = mesh.subset(groups.get(at).to_vec());
                piece.set_pieces(Arc::new(vec![number; piece.face_count()]));
                self.pieces(&piece, false, &pattern.piece(number)?, format)?;
                self.context.report("Writing", at + 1, numbers.len());
                self.context.check()?;
            }
        } else if self.options.split || self.options.colliders.is_some() {
            self.pieces(mesh, true, self.path, format)?;
        } else {
            self.objects(Assembly { mesh: mesh.clone(), pivots: Vec::new() }, self.path, format)?;
        }
        self.finish(format);
        Ok(())
    }

    pub fn clip(mut self, clip: &dyn Clip) -> Result<()> {
        let (format, pattern) =
            (check_output(self.path, self.options.format, Some(&clip.timeline()))?, Pattern(self.path));
        if !pattern.has_frames() {
            // Better to hear of a wrong folder before the simulation than after it.
            crate::staging::target(self.path).map_err(|error| error.in_file(self.path))?;
        }
        let (path, space, moves) =
            (self.path, self.space(None), !clip.timeline().still && !pattern.has_frames());
        self.note_idle_options(format, moves);
        match (moves, self.options.layout) {
            (false, _) => {
                clip.play(&mut |frame| self.objects(frame.still()?, &pattern.frame(frame.number())?, format))?
            }
            _ if format.is_usd() => crate::usd::write_clip(clip, space, path, format, &mut self)?,
            (_, Layout::Textures) => crate::vat::write(clip, space, path, format, &mut self)?,
            _ => crate::gltf::write_clip(clip, space, path, format, &mut self)?,
        }
        self.finish(format);
        Ok(())
    }

    /// Drops the options that this output has no use for, with a note.
    fn note_idle_options(&mut self, format: Format, moves: bool) {
        let options = &mut self.options;
        if options.layout != Layout::Nodes && !(moves && format.is_gltf()) {
            self.context.note("no_effect", "`layout` has no effect but on an animation in glTF");
            options.layout = Layout::Nodes;
        }
        if options.compress && !format.is_gltf() {
            self.context.note("no_effect", "`compress` has no effect but on glTF");
        }
        if options
            .colliders
            .take_if(|_| options.layout == Layout::Textures || !(format.is_gltf() || format.is_usd()))
            .is_some()
        {
            self.context.note("no_effect", "`colliders` has no effect but on the objects of glTF and USD");
        }
    }

    /// Writes an object for each piece. With colliders, the model `may_be_intact` beside them.
    fn pieces(&mut self, mesh: &Mesh, may_be_intact: bool, path: &Path, format: Format) -> Result<()> {
        let ((groups, numbers), has_colliders) = (piece_groups(mesh), self.options.colliders.is_some());
        let has_extras = format.is_gltf() || format.is_usd();
        if has_extras && !groups.items.is_sorted() {
            // Scattered faces would miss the cache in each of the passes below, so they are brought together once.
            let mut gathered = mesh.subset(groups.items.clone());
            gathered.set_pieces(Arc::new(
                groups
                    .iter()
                    .zip(numbers)
                    .flat_map(|(faces, number)| faces.iter().map(move |_| number))
                    .collect(),
            ));
            return self.pieces(&gathered, may_be_intact, path, format);
        }
        if has_extras {
            self.extras = extras::of_pieces(
                mesh,
                &groups,
                &numbers,
                groups.len() > 1 && (mesh.made_solid || has_colliders),
                self.context,
            )?;
        }
        let mut assembly = split(mesh, &groups, &numbers);
        if let Some(colliders) = &self.options.colliders {
            extras::add_colliders(&mut assembly, colliders, &mut self.extras, self.context)?;
        }
        if has_colliders && may_be_intact {
            let inside = mesh.select(&[flinders_geom::shatter::INSIDE.into()]).unwrap_or_default();
            let mut intact = mesh.filter(|face| !inside.contains(face));
            intact.set_part("intact");
            intact.remove_attribute(names::PIECE);
            assembly.mesh = Mesh::merge(&[assembly.mesh, intact]);
        }
        self.still(assembly, path, format)
    }

    /// Writes an object for each part.
    fn objects(&mut self, mut assembly: Assembly, path: &Path, format: Format) -> Result<()> {
        if let Some(colliders) = &self.options.colliders {
            extras::add_colliders(&mut assembly, colliders, &mut self.extras, self.context)?;
        }
        self.still(assembly, path, format)
    }

    fn finish(self, format: Format) {
        self.lost.note(self.context, "not_written", &format!("{} can't hold", format.name()));
    }

    fn space(&self, input: Option<Space>) -> Space {
        let input = input.unwrap_or_default();
        Space { unit: self.options.unit.unwrap_or(input.unit), up: self.options.up.unwrap_or(input.up) }
    }

    fn still(&mut self, mut assembly: Assembly, path: &Path, format: Format) -> Result<()> {
        // Formats without a unit go back to the input's numbers, so that the result lies over the original.
        let keeps_numbers =
            format == Format::ThreeMf && assembly.mesh.is_unitless && self.options.unit.is_none();
        let space = self.space(match format {
            Format::ThreeMf if !keeps_numbers => Some(crate::threemf::SPACE),
            _ => assembly.mesh.space.filter(|_| !format.is_gltf() && !format.is_usd()),
        });
        let outward = space.outward();
        self.extras
            .values_mut()
            .flat_map(|extras| &mut extras.colliders)
            .for_each(|hull| *hull = hull.transformed(&outward));
        if assembly.mesh.attribute(names::POLYGON).is_some() {
            self.lost.add("hidden edges");
            assembly.mesh.remove_attribute(names::POLYGON);
        }
        if self.path == Path::new(STANDARD) && format == Format::Obj && !assembly.mesh.materials.is_empty() {
            self.lost.add("materials on standard output");
            assembly.mesh.materials = Arc::default();
            assembly.mesh.remove_attribute(names::MATERIAL);
        }
        assembly.mesh = assembly.mesh.transformed(&outward);
        assembly.mesh.check_positions().map_err(|error| error.in_file(path))?;
        assembly.pivots.iter_mut().for_each(|pivot| *pivot = outward.transform_point3(*pivot));
        match format {
            Format::Glb | Format::Gltf => crate::gltf::write_still(assembly, path, format, self),
            Format::Obj => crate::obj::write(assembly, path, self),
            Format::Ply => crate::ply::write(assembly, path, self),
            Format::Stl => crate::stl::write(assembly, path, self),
            Format::ThreeMf => crate::threemf::write(
                assembly,
                if keeps_numbers { crate::threemf::SPACE.unit } else { space.unit },
                path,
                self,
            ),
            _ => crate::usd::write_still(assembly, space, path, format, self),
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
        if model == Path::new(STANDARD) {
            self.lost.add("textures on standard output");
            return Ok(None);
        }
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
