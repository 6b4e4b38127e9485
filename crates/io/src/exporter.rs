//! What every format's writer works with: the user's options, the staged outputs, the textures written so far, and a
//! record of what the format cannot hold. The choice of a writer is in `export`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::{Attribute, Image, Material, Meaning, Mesh, Up, names};
use flinders_value::choice;

use crate::extras::{Colliders, ExtrasByName};
use crate::files::is_standard;
use crate::format::Format;
use crate::images;
use crate::leftovers::Leftovers;
use crate::pattern::{Pattern, safe_name};
use crate::staging::Staging;

choice! {
    /// How a clip moves in glTF.
    #[derive(Default)]
    pub enum Layout {
        /// By an animated node for each fragment.
        #[default]
        Nodes = ("nodes", "Nodes"),
        /// As one skinned mesh, with a joint for each fragment.
        Skin = ("skin", "Skin"),
        /// By vertex-animation textures beside the file.
        Textures = ("vat", "Vertex-animation textures"),
    }
}

choice! {
    /// What the objects of pieces are named after.
    pub enum Names {
        Piece = ("piece", "Piece number"),
        Part = ("part", "Part"),
    }
}

#[derive(Clone, Default)]
pub struct ExportOptions {
    /// Without one, the path's extension decides.
    pub format: Option<Format>,
    /// An object for each piece, instead of each part.
    pub split: bool,
    /// Without one, a clip's actors keep their names, and a mesh's pieces are named by number.
    pub names: Option<Names>,
    /// The length of the file's unit, in metres.
    pub unit: Option<f64>,
    pub up: Option<Up>,
    pub layout: Layout,
    /// Pack glTF's buffers with meshopt.
    pub compress: bool,
    pub colliders: Option<Colliders>,
}

/// Writes a [mesh](Self::mesh) or a [clip](Self::clip) to one output path, which may be a [`Pattern`].
pub struct Exporter<'a> {
    pub(crate) path: &'a Path,
    pub(crate) options: ExportOptions,
    pub(crate) staging: &'a mut Staging,
    pub(crate) context: &'a Context,
    /// What the format cannot hold.
    pub(crate) lost: Leftovers,
    /// The extra data of the objects in the file that is being written.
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
        staging.cancel_with(context);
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

    /// Records as lost each attribute for which `is_held` is false. Parts and materials are left to the writer.
    pub(crate) fn lose_attributes(&mut self, mesh: &Mesh, is_held: impl Fn(&Attribute) -> bool) {
        for attribute in &mesh.attributes {
            let name = attribute.name.as_str();
            if is_held(attribute) || name == names::PART || name == names::MATERIAL {
                continue;
            }
            if name == names::PIECE {
                self.lost.add("piece numbers");
                continue;
            }
            match attribute.meaning {
                Meaning::Normal => self.lost.add("smooth normals"),
                Meaning::Tangent => self.lost.add("tangents"),
                Meaning::Uv => self.lost.add(format!("the UV set `{name}`")),
                Meaning::Plain | Meaning::Color | Meaning::Category => {
                    self.lost.add(format!("the attribute `{name}`"))
                }
            }
        }
    }

    /// Records as lost what only a material from glTF has.
    pub(crate) fn lose_gltf_features(&mut self, material: &Material) {
        let Some(native) = &material.native else { return };
        if !native.json["occlusionTexture"].is_null() {
            self.lost.add("occlusion maps");
        }
        if let Some(extensions) = native.json["extensions"].as_object() {
            for name in extensions.keys() {
                self.lost.add(name);
            }
        }
    }

    /// Stages a texture beside `model`, once, and returns its file name. One that can't be written is recorded as lost.
    pub(crate) fn texture(&mut self, model: &Path, image: &Arc<Image>) -> Result<Option<String>> {
        self.context.check()?;
        if is_standard(model) {
            self.lost.add("textures on standard output");
            return Ok(None);
        }
        let Some(image) = images::portable(image) else {
            self.lost.add(format!("{} textures", images::extension(image.format).to_uppercase()));
            return Ok(None);
        };
        let stem = format!("{}_{}", Pattern(self.path).stem(), safe_name(&image.name, "texture"));
        let extension = images::extension(image.format);
        // Different images of one name are numbered from 2.
        let mut number = 1;
        loop {
            let suffix = if number == 1 { String::new() } else { format!("_{number}") };
            // In lower case, so that two names are not one file on Windows.
            let name = format!("{stem}{suffix}.{extension}").to_lowercase();
            let path = model.with_file_name(&name);
            let Some(written) = self.textures.get(&path) else {
                self.staging.write(&path, |out| out.write_all(&image.bytes))?;
                self.textures.insert(path, image);
                return Ok(Some(name));
            };
            if Arc::ptr_eq(written, &image) || written.bytes == image.bytes {
                return Ok(Some(name));
            }
            number += 1;
        }
    }
}
