//! Writes meshes and clips: decides on the files, the objects in each and their space, and calls the format's writer.

use std::path::Path;
use std::sync::Arc;

use flinders_geom::pieces::names_from_parts;
use flinders_geom::solid::{CHIPS, DOWELS, INNER, INSIDE};
use flinders_job::{Error, Result, bail};
use flinders_mesh::{Actor, Assembly, Birth, Clip, Mesh, Selection, Space, names};
use flinders_value::Timeline;

use crate::adapters::{Numbered, Stiffened};
use crate::exporter::{Exporter, Layout, Names};
use crate::files::is_standard;
use crate::format::Format;
use crate::objects::{Pieces, without_working_attributes};
use crate::pattern::Pattern;
use crate::staging::resolve_target;
use crate::{alembic, extras, fbx, gltf, obj, ply, stl, threemf, usd, vat};

/// The format for `path`, or the `chosen` one, if it can take a mesh, or with a `timeline`, a clip.
pub fn check_output(path: &Path, chosen: Option<Format>, timeline: Option<&Timeline>) -> Result<Format> {
    let format = writable_format(path, chosen).map_err(|error| error.in_file(path))?;
    if let Some(timeline) = timeline {
        check_holds_clip(path, format, timeline).map_err(|error| error.in_file(path))?;
    }
    Ok(format)
}

fn writable_format(path: &Path, chosen: Option<Format>) -> Result<Format> {
    let Some(format) = chosen.or(Format::of_path(path)) else {
        if is_standard(path) {
            bail!("standard output needs --format");
        }
        bail!(
            "the name must end in .glb, .gltf, .fbx, .abc, .obj, .ply, .stl, .3mf, .usd, .usda, .usdc or .usdz"
        );
    };
    if format == Format::Gltf && is_standard(path) {
        bail!("glTF is two files, and standard output takes one; give --format glb");
    }
    Ok(format)
}

fn check_holds_clip(path: &Path, format: Format, timeline: &Timeline) -> Result<()> {
    let pattern = Pattern(path);
    if pattern.has_pieces() {
        return Err(Error::new("{piece} is for meshes; this is an animation"));
    }
    if !(timeline.still || pattern.has_frames() || format.is_written_as_scene()) {
        let name = format.name();
        let extension = name.to_lowercase();
        bail!("{name} can't hold motion; write .glb, a file a frame (out.####.{extension}), or one --frame");
    }
    Ok(())
}

/// What each file of an output holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Still,
    Animation,
}

/// One frame of a clip, with the actors that show in it.
struct StillFrame {
    number: u32,
    assembly: Assembly,
    actors: Vec<Actor>,
}

impl Exporter<'_> {
    /// Stages the file of a mesh, or a file for each of its pieces.
    pub fn mesh(mut self, mesh: &Mesh) -> Result<()> {
        let format = check_output(self.path, self.options.format, None)?;
        self.context.report("Writing", 0, 0);
        self.lose_selections(mesh, format);
        let is_split =
            Pattern(self.path).has_pieces() || self.options.split || self.options.colliders.is_some();
        if self.options.names.is_some() && !is_split {
            self.context
                .note("no_effect", "`names` has no effect without `split`, since parts keep their names");
        }
        self.drop_idle_options(format, Content::Still);
        if mesh.rig.is_some() && format.takes_rigs() && self.options.colliders.take().is_some() {
            self.context.note("no_effect", "`colliders` has no effect on a model that keeps its rig");
            self.options.split = true;
        }
        if Pattern(self.path).has_pieces() {
            self.write_piece_files(mesh, format)?;
        } else if self.options.split || self.options.colliders.is_some() {
            self.write_pieces_as_objects(mesh, format)?;
        } else {
            self.write_still(Assembly { mesh: mesh.clone(), pivots: Vec::new() }, self.path, format)?;
        }
        self.note_losses(format);
        Ok(())
    }

    /// Stages the animated file of a clip, or a still for each of its frames.
    pub fn clip(mut self, clip: &dyn Clip) -> Result<()> {
        let path = self.path;
        let timeline = clip.timeline();
        let format = check_output(path, self.options.format, Some(&timeline))?;
        let pattern = Pattern(path);
        if !pattern.has_frames() {
            // A wrong folder is better reported before the simulation than after it.
            resolve_target(path).map_err(|error| error.in_file(path))?;
        }
        let content =
            if timeline.still || pattern.has_frames() { Content::Still } else { Content::Animation };
        self.drop_idle_options(format, content);
        let numbered = Numbered(clip);
        let clip = if self.options.names == Some(Names::Piece) { &numbered } else { clip };
        match content {
            Content::Still => self.write_frames(clip, format)?,
            Content::Animation => self.write_animation(clip, format)?,
        }
        self.note_losses(format);
        Ok(())
    }

    /// Writes a file for each frame, or for the only one.
    fn write_frames(&mut self, clip: &dyn Clip, format: Format) -> Result<()> {
        let is_single = clip.timeline().still;
        // The extras of fragments need the births, which are known only after a play. One frame can wait for that.
        let takes_extras = format.is_written_as_scene();
        let mut waiting = None;
        let summary = if takes_extras && !is_single { clip.summary()? } else { Arc::default() };
        clip.play(&mut |frame| {
            let actors = frame.actors().iter().filter(|actor| takes_extras && actor.shown).cloned().collect();
            let still = StillFrame { number: frame.number(), assembly: frame.still()?, actors };
            if is_single {
                waiting = Some(still);
                return Ok(());
            }
            self.write_frame(still, &summary.births, self.options.colliders.is_some(), format)
        })?;
        let Some(still) = waiting else { return Ok(()) };
        let births = if takes_extras { &clip.summary()?.births[..] } else { &[] };
        self.write_frame(still, births, true, format)
    }

    fn write_frame(
        &mut self,
        mut still: StillFrame,
        births: &[Birth],
        with_neighbours: bool,
        format: Format,
    ) -> Result<()> {
        self.extras = extras::of_fragments(still.actors.iter(), births, None, with_neighbours, self.context)?;
        self.add_colliders(&mut still.assembly)?;
        self.write_still(still.assembly, &Pattern(self.path).frame(still.number)?, format)
    }

    /// `format` is one that holds motion, since [`check_output`] has refused the others.
    fn write_animation(&mut self, clip: &dyn Clip, format: Format) -> Result<()> {
        let path = self.path;
        let space = self.space_or(Space::default());
        if format == Format::Fbx {
            return fbx::write_clip(clip, self.space_or(fbx::DEFAULT_SPACE), path, self);
        }
        if format == Format::Abc {
            return alembic::write_clip(clip, space, path, self);
        }
        if format.is_usd() {
            return usd::write_clip(clip, space, path, format, self);
        }
        match self.options.layout {
            Layout::Nodes | Layout::Skin => gltf::write_clip(clip, space, path, format, self),
            Layout::Textures => {
                vat::write(&Stiffened { clip, context: self.context }, space, path, format, self)
            }
        }
    }

    fn write_piece_files(&mut self, mesh: &Mesh, format: Format) -> Result<()> {
        let pieces = Pieces::of(mesh);
        for (index, &number) in pieces.numbers.iter().enumerate() {
            let mut piece = mesh.subset(pieces.faces.get(index).to_vec());
            piece.set_pieces(Arc::new(vec![number; piece.face_count()]));
            let path = Pattern(self.path).piece(number)?;
            let assembly = self.assemble_pieces(&piece, &Pieces::of(&piece), format)?;
            self.write_still(assembly, &path, format)?;
            self.context.report("Writing", index + 1, pieces.numbers.len());
        }
        Ok(())
    }

    /// Writes one file with an object for each piece. With colliders it also gets the unbroken model, which a game
    /// shows until the pieces take its place.
    fn write_pieces_as_objects(&mut self, mesh: &Mesh, format: Format) -> Result<()> {
        let pieces = Pieces::of(mesh);
        self.context.check()?;
        if format.is_written_as_scene() && !pieces.faces.items.is_sorted() {
            // Scattered faces would miss the CPU's cache in each later pass, so they are brought together once.
            return self.write_pieces_as_objects(&sorted_by_piece(mesh, &pieces), format);
        }
        let mut assembly = self.assemble_pieces(mesh, &pieces, format)?;
        if self.options.colliders.is_some() {
            assembly.mesh = Mesh::merge(&[assembly.mesh, intact_model(mesh)]);
        }
        self.write_still(assembly, self.path, format)
    }

    /// `mesh` with a part for each piece. It also finds their extra data, if the format can hold that.
    fn assemble_pieces(&mut self, mesh: &Mesh, pieces: &Pieces, format: Format) -> Result<Assembly> {
        self.context.check()?;
        if format.is_written_as_scene() {
            let with_neighbours =
                pieces.faces.len() > 1 && (mesh.made_solid || self.options.colliders.is_some());
            self.extras =
                extras::of_pieces(mesh, &pieces.faces, &pieces.numbers, with_neighbours, self.context)?;
        }
        let mut assembly = pieces.as_parts(mesh);
        if self.options.names == Some(Names::Part) {
            let by_part = names_from_parts(mesh, &pieces.faces);
            let mut extras = std::mem::take(&mut self.extras);
            for (old, new) in assembly.mesh.parts.iter().zip(&by_part) {
                self.extras.extend(extras.swap_remove(old).map(|own| (new.clone(), own)));
            }
            assembly.mesh.parts = Arc::new(by_part);
        }
        self.add_colliders(&mut assembly)?;
        Ok(assembly)
    }

    fn add_colliders(&mut self, assembly: &mut Assembly) -> Result<()> {
        if let Some(colliders) = &self.options.colliders {
            extras::add_colliders(assembly, colliders, &mut self.extras, self.context)?;
        }
        Ok(())
    }

    /// Writes one file, with an object for each part.
    fn write_still(&mut self, mut assembly: Assembly, path: &Path, format: Format) -> Result<()> {
        self.context.check()?;
        // 3MF must state a unit. A model that never had one keeps its numbers, and they are called millimetres.
        let keeps_numbers = assembly.mesh.is_unitless && self.options.unit.is_none();
        let input_space = assembly.mesh.space.unwrap_or_default();
        let space = self.space_or(match format {
            // Formats without a unit go back to the input's numbers, so that the result lies over the original.
            Format::Obj | Format::Ply | Format::Stl => input_space,
            Format::Fbx => fbx::DEFAULT_SPACE,
            Format::ThreeMf if keeps_numbers => input_space,
            Format::ThreeMf => threemf::DEFAULT_SPACE,
            Format::Glb
            | Format::Gltf
            | Format::Usd
            | Format::Usda
            | Format::Usdc
            | Format::Usdz
            | Format::Abc => Space::default(),
        });
        self.remove_unwritable(&mut assembly.mesh, format);
        self.convert_to(space, &mut assembly);
        assembly.mesh.check_positions().map_err(|error| error.in_file(path))?;
        self.context.check()?;
        match format {
            Format::Glb | Format::Gltf if assembly.mesh.rig.is_some() => {
                gltf::write_rigged(&assembly.mesh, path, format, self)
            }
            Format::Glb | Format::Gltf => gltf::write_still(assembly, path, format, self),
            Format::Obj => obj::write(assembly, path, self),
            Format::Ply => ply::write(assembly.mesh, path, self),
            Format::Stl => stl::write(assembly.mesh, path, self),
            Format::ThreeMf => {
                let stated_unit = if keeps_numbers { threemf::DEFAULT_SPACE.unit } else { space.unit };
                threemf::write(assembly.mesh, stated_unit, path, self)
            }
            Format::Usd | Format::Usda | Format::Usdc | Format::Usdz => {
                usd::write_still(assembly, space, path, format, self)
            }
            Format::Fbx => fbx::write_still(assembly, space, path, self),
            Format::Abc => alembic::write_still(assembly, path, self),
        }
    }

    /// The unit and the up axis of the output: as the user says, or else as in `default`.
    fn space_or(&self, default: Space) -> Space {
        Space { unit: self.options.unit.unwrap_or(default.unit), up: self.options.up.unwrap_or(default.up) }
    }

    /// Takes the mesh, its pivots and its colliders from metres with Y up to `space`.
    fn convert_to(&mut self, space: Space, assembly: &mut Assembly) {
        let outward = space.outward();
        assembly.mesh = assembly.mesh.transformed(&outward);
        for pivot in &mut assembly.pivots {
            *pivot = outward.transform_point3(*pivot);
        }
        for hull in self.extras.values_mut().flat_map(|extras| &mut extras.colliders) {
            *hull = hull.transformed(&outward);
        }
    }

    /// Removes what no writer could write to this output, and records it as lost.
    fn remove_unwritable(&mut self, mesh: &mut Mesh, format: Format) {
        if mesh.attribute(names::POLYGON).is_some() {
            self.lost.add("hidden edges");
            mesh.remove_attribute(names::POLYGON);
        }
        if (!format.takes_rigs() || mesh.rig.is_none()) && mesh.take_rig().is_some() {
            self.lost.add("the skeleton, its weights, morph targets and clips");
        }
        *mesh = without_working_attributes(mesh);
        // OBJ's materials are a second file.
        if format == Format::Obj && is_standard(self.path) && !mesh.materials.is_empty() {
            self.lost.add("materials on standard output");
            mesh.materials = Arc::default();
            mesh.remove_attribute(names::MATERIAL);
        }
    }

    /// Records the user's selections as lost. Only OBJ has groups for them, and only if the pieces don't take those.
    fn lose_selections(&mut self, mesh: &Mesh, format: Format) {
        if format == Format::Obj && mesh.labels(names::PIECE).is_none() {
            return;
        }
        let is_made_by_us = |selection: &Selection| match selection {
            Selection::One { name, .. } => {
                mesh.made_solid && [INSIDE, INNER, DOWELS, CHIPS].contains(&name.as_str())
            }
            Selection::Numbered { .. } => true,
            // Those of a rig are its joints.
            Selection::Listed { .. } => mesh.rig.is_some(),
        };
        if !mesh.selections.0.iter().all(is_made_by_us) {
            self.lost.add(if format == Format::Obj { "groups other than the pieces" } else { "selections" });
        }
    }

    /// Drops the options that this output has no use for, each with a note.
    fn drop_idle_options(&mut self, format: Format, content: Content) {
        let options = &mut self.options;
        let takes_layout = content == Content::Animation
            && (format.is_gltf() || (format == Format::Fbx && options.layout == Layout::Skin));
        if options.layout != Layout::Nodes && !takes_layout {
            self.context
                .note("no_effect", "`layout` has no effect but on an animation in glTF, or as `skin` in FBX");
            options.layout = Layout::Nodes;
        }
        if options.compress && !format.is_gltf() {
            self.context.note("no_effect", "`compress` has no effect but on glTF");
        }
        let takes_colliders =
            format.is_written_as_scene() && format != Format::Abc && options.layout != Layout::Textures;
        if options.colliders.is_some() && !takes_colliders {
            self.context
                .note("no_effect", "`colliders` has no effect but on the objects of glTF, FBX and USD");
            options.colliders = None;
        }
    }

    fn note_losses(&self, format: Format) {
        self.staging.note_earlier_files(&Pattern(self.path), self.context);
        self.lost.note(self.context, "not_written", &format!("{} can't hold", format.name()));
    }
}

/// `mesh` with the faces of each piece together.
fn sorted_by_piece(mesh: &Mesh, pieces: &Pieces) -> Mesh {
    let mut sorted = mesh.subset(pieces.faces.items.clone());
    let mut numbers = Vec::with_capacity(sorted.face_count());
    for (faces, &number) in pieces.faces.iter().zip(&pieces.numbers) {
        numbers.extend(std::iter::repeat_n(number, faces.len()));
    }
    sorted.set_pieces(Arc::new(numbers));
    sorted
}

/// The model as it was before it broke: one part, without the faces that the cuts made, or inner walls that can't be seen.
fn intact_model(mesh: &Mesh) -> Mesh {
    let selected = |name: &str| mesh.select(&[name.into()]).unwrap_or_default();
    let mut hidden = selected(INSIDE);
    if mesh.materials.iter().all(|material| material.is_opaque()) {
        hidden.union_with(&selected(INNER));
    }
    let mut intact = mesh.filter(|face| !hidden.contains(face));
    intact.set_part("intact");
    intact.remove_attribute(names::PIECE);
    intact
}
