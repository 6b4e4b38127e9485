//! Assembles the text of a whole layer, and stages it as text, as binary or in a package.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use flinders_job::{Context, Error, Result, guarded};
use flinders_mesh::{Image, Meaning, Slot, Space, Up, names};
use rayon::prelude::*;

use super::binary::{LibraryError, parse_prim, to_binary};
use super::material::Materials;
use super::prim::{Object, OtherPrim};
use super::text::{SiblingNames, line_to};
use crate::cancellable::write_all;
use crate::{Exporter, Format, images};

/// A layer whose root prim, `World`, holds a scope of materials and a prim for each object.
pub(super) struct Layer {
    pub objects: Vec<Object>,
    pub others: Vec<OtherPrim>,
    pub space: Space,
    /// Further lines of the layer's metadata.
    pub metadata: String,
    /// The lines that give the transform of `World`.
    pub root_placement: String,
}

impl Layer {
    pub fn stage(self, path: &Path, format: Format, exporter: &mut Exporter) -> Result<()> {
        let context = exporter.context;
        let up_axis = match self.space.up {
            Up::X => return Err(Error::new("USD has only y or z for up").usage().in_file(path)),
            Up::Y => "Y",
            Up::Z => "Z",
        };
        let mut package = (format == Format::Usdz).then(Package::default);
        let materials = self.collect_materials(path, package.as_mut(), exporter)?;
        let names = self.prim_names(context)?;
        let extras = &exporter.extras;
        let prims = self.objects.par_iter().zip(&names);
        let prims =
            prims.map(|(object, name)| object.prim_text(name, extras.get(&object.name), &materials, context));

        let encoded = guarded("the USD writer", || {
            if format == Format::Usda {
                let prims = prims.collect::<Result<_>>()?;
                return Ok(self.text(up_axis, prims, &materials, context)?.into_bytes());
            }
            // Each prim is parsed as soon as it is made, since the text of all is several times as large as the file.
            let parsed = prims.map(|text| parse_prim(&text?)).collect::<Result<_, LibraryError>>()?;
            let stubs = names.iter().map(|name| format!("def \"{name}\"\n{{\n}}\n")).collect();
            let binary = to_binary(&self.text(up_axis, stubs, &materials, context)?, parsed, context)?;
            match package {
                Some(package) => package.zip(&binary),
                None => Ok(binary),
            }
        })?;
        context.check()?;
        let bytes = encoded.map_err(|error| Error::new(format!("can't write it: {error}")).in_file(path))?;
        exporter.staging.write(path, |out| write_all(out, &bytes, context))
    }

    /// Makes a prim for each material of the objects. Its images go in the `package`, or else beside `path`.
    fn collect_materials(
        &self,
        path: &Path,
        mut package: Option<&mut Package>,
        exporter: &mut Exporter,
    ) -> Result<Materials> {
        let context = exporter.context;
        let mut materials = Materials::default();
        // Objects that were cut from one mesh share its list of materials, so the first stands for them all.
        let objects: Vec<&Object> =
            self.objects.iter().chain(self.others.iter().flat_map(|other| &other.prototypes)).collect();
        for run in objects.chunk_by(|a, b| Arc::ptr_eq(&a.mesh.materials, &b.mesh.materials)) {
            let mesh = &run[0].mesh;
            exporter.lose_attributes(mesh, |attribute| attribute.meaning != Meaning::Tangent);
            let has_colors = mesh.attribute(&names::color(0)).is_some();
            if has_colors && mesh.materials.iter().any(|material| material.map(Slot::Color).is_some()) {
                exporter.lost.add("the tint of vertex colours on a texture");
            }
            let mut store_image = |image: &Arc<Image>| match &mut package {
                Some(package) => Ok(package.add_image(image)),
                None => exporter.texture(path, image),
            };
            for material in mesh.materials.iter() {
                context.check()?;
                materials.add(material, has_colors, &mut store_image)?;
            }
        }
        Ok(materials)
    }

    /// The whole layer, around the `prims` of its objects.
    fn text(
        &self,
        up_axis: &str,
        prims: Vec<String>,
        materials: &Materials,
        context: &Context,
    ) -> Result<String> {
        let mut text = String::new();
        line_to!(text, "#usda 1.0\n(");
        line_to!(text, r#"defaultPrim = "World""#);
        line_to!(text, "metersPerUnit = {:?}", self.space.unit);
        line_to!(text, r#"upAxis = "{up_axis}""#);
        line_to!(text, "{})", self.metadata);
        line_to!(text, "def Xform \"World\"\n{{");
        text += &self.root_placement;
        line_to!(text, "def Scope \"Materials\"\n{{\n{}}}", materials.text);
        const END: &str = "}\n";
        text.reserve(prims.iter().map(String::len).sum::<usize>() + END.len());
        for (index, prim) in prims.into_iter().enumerate() {
            context.check_at(index)?;
            text += &prim;
        }
        for other in &self.others {
            line_to!(text, "def {} \"{}\"\n{{\n{}", other.type_name, other.name, other.properties);
            for prototype in &other.prototypes {
                text += &prototype.prim_text(&prototype.name, None, materials, context)?;
            }
            text += END;
        }
        Ok(text + END)
    }

    fn prim_names(&self, context: &Context) -> Result<Vec<String>> {
        let mut siblings = SiblingNames::default();
        siblings.claim("Materials");
        let mut names = Vec::with_capacity(self.objects.len());
        for object in &self.objects {
            context.check_at(names.len())?;
            names.push(siblings.claim(&object.name));
        }
        Ok(names)
    }
}

/// The images of a USDZ package.
#[derive(Default)]
struct Package {
    images: Vec<PackagedImage>,
}

struct PackagedImage {
    path: String,
    image: Arc<Image>,
}

impl Package {
    /// Adds an image unless an equal one is there, and gives its path. It must be convertible to PNG or JPEG.
    fn add_image(&mut self, image: &Arc<Image>) -> Option<String> {
        let image = images::portable(image)?;
        if let Some(known) = self.images.iter().find(|known| known.image.bytes == image.bytes) {
            return Some(known.path.clone());
        }
        let path = format!("textures/{}.{}", self.images.len(), images::extension(image.format));
        self.images.push(PackagedImage { path: path.clone(), image });
        Some(path)
    }

    fn zip(&self, binary_layer: &[u8]) -> Result<Vec<u8>, LibraryError> {
        let mut archive = openusd::usdz::ArchiveWriter::new(Cursor::new(Vec::new()));
        archive.add_layer("model.usdc", binary_layer)?;
        for PackagedImage { path, image } in &self.images {
            archive.add_layer(path, &image.bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    }
}
