//! Writes materials as Phong shaders, with their images embedded. Roughness and metal are stored as Blender stores them.

use std::collections::HashMap;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::math::with_v_flipped;
use flinders_mesh::{Image, Map, Material, Mesh, Slot, Wrap, names};
use flinders_value::{linear_from_srgb, srgb_from_linear};
use glam::DAffine2;

use super::document::{Id, Section};
use super::record::Records;
use super::record::Value::{Bytes, Double, Int, Text};
use crate::pattern::safe_name;
use crate::polygon_lists::Layers;
use crate::{Exporter, images};

/// The materials of one mesh.
pub(super) struct MeshMaterials {
    ids: Vec<Id>,
    /// That of the faces which have none, where others do.
    plain: Id,
}

impl MeshMaterials {
    pub const NONE: Self = Self { ids: Vec::new(), plain: Id::ROOT };

    pub fn id_of(&self, label: i32) -> Id {
        self.ids.get(label as usize).copied().unwrap_or(self.plain)
    }
}

/// What has been added to the file so far.
#[derive(Default)]
pub(super) struct Materials {
    /// By its address. It is held, so that no other material gets that.
    known: HashMap<usize, (Arc<Material>, Id)>,
    plain: Option<Id>,
    videos: Vec<Video>,
}

/// An embedded image.
struct Video {
    image: Arc<Image>,
    file_name: String,
    id: Id,
}

impl Materials {
    /// Adds those of `mesh` that are new, and records as lost the attributes that FBX has no place for.
    pub fn of(
        &mut self,
        mesh: &Mesh,
        section: &mut Section,
        exporter: &mut Exporter,
    ) -> Result<MeshMaterials> {
        // Pieces that are objects have their numbers in their names.
        let has_named_pieces = !exporter.extras.is_empty();
        let is_in_extras = |name: &str| has_named_pieces && [names::PIECE, names::CLUSTER].contains(&name);
        exporter.lose_attributes(mesh, |attribute| Layers::holds(attribute) || is_in_extras(&attribute.name));
        let mut materials = MeshMaterials::NONE;
        for material in mesh.materials.iter() {
            exporter.context.check()?;
            let address = Arc::as_ptr(material).addr();
            if !self.known.contains_key(&address) {
                let id = self.add(material, section, exporter);
                self.known.insert(address, (material.clone(), id));
            }
            materials.ids.push(self.known[&address].1);
        }
        if !mesh.materials.is_empty()
            && mesh.labels(names::MATERIAL).is_some_and(|labels| labels.contains(&-1))
        {
            materials.plain =
                self.plain.unwrap_or_else(|| self.add(&Material::plain("plain"), section, exporter));
            self.plain = Some(materials.plain);
        }
        Ok(materials)
    }

    fn add(&mut self, material: &Material, section: &mut Section, exporter: &mut Exporter) -> Id {
        exporter.lose_gltf_features(material);
        let id = section.add(["Material", "Material", ""], &material.name, |record| {
            record.add("Version", &[Int(102)]);
            record.add("ShadingModel", &[Text("phong")]);
            record.add("MultiLayer", &[Int(0)]);
            record.properties(|properties| add_values(material, properties));
        });
        for (slot, map) in &material.maps {
            let Some(image) = image_for(*slot, map, material) else {
                exporter.lost.add(format!("{} textures", images::extension(map.image.format).to_uppercase()));
                continue;
            };
            if map.wrap.contains(&Wrap::Mirror) {
                exporter.lost.add("mirrored tiling");
            }
            let property = match slot {
                Slot::Color => "DiffuseColor",
                Slot::Opacity => "TransparentColor",
                Slot::Metal => "ReflectionFactor",
                Slot::Roughness => "ShininessExponent",
                Slot::Emission => "EmissiveColor",
                Slot::Normal => "NormalMap",
            };
            let texture = add_texture(map, self.video_of(image, section), section);
            section.connect_to_property(texture, id, property);
        }
        id
    }

    fn video_of(&mut self, image: Arc<Image>, section: &mut Section) -> &Video {
        if let Some(index) = self.videos.iter().position(|known| known.image.bytes == image.bytes) {
            return &self.videos[index];
        }
        // Readers tell images apart by their file names.
        let stem = safe_name(&image.name, "texture");
        let file_name = format!("{stem}_{}.{}", self.videos.len(), images::extension(image.format));
        let id = section.add(["Video", "Video", "Clip"], &file_name, |video| {
            video.add("Type", &[Text("Clip")]);
            video.properties(|properties| {
                properties.property(["Path", "KString", "XRefUrl", ""], &[Text(&file_name)])
            });
            video.add("UseMipMap", &[Int(0)]);
            video.add("Filename", &[Text(&file_name)]);
            video.add("RelativeFilename", &[Text(&file_name)]);
            video.add("Content", &[Bytes(&image.bytes)]);
        });
        self.videos.push_mut(Video { image, file_name, id })
    }
}

fn add_values(material: &Material, properties: &mut Records) {
    let opacity = material.plain_opacity();
    let shininess = 100.0 * (1.0 - material.roughness) * (1.0 - material.roughness);
    let colors = [
        ("DiffuseColor", material.color),
        ("EmissiveColor", material.emission),
        ("AmbientColor", [0.0; 3]),
        ("SpecularColor", [1.0; 3]),
        ("TransparentColor", [1.0; 3]),
    ];
    for (name, color) in colors {
        properties.property([name, "Color", "", "A"], &color.map(Double));
    }
    let numbers = [
        ("DiffuseFactor", 1.0),
        ("EmissiveFactor", 1.0),
        ("SpecularFactor", 0.25),
        ("TransparencyFactor", 1.0 - opacity),
        ("Opacity", opacity),
        ("Shininess", shininess),
        ("ShininessExponent", shininess),
        ("ReflectionFactor", material.metal),
    ];
    for (name, number) in numbers {
        properties.property([name, "Number", "", "A"], &[Double(number)]);
    }
}

/// In FBX a texture replaces the value that ours multiplies, so that value goes into the image.
fn image_for(slot: Slot, map: &Map, material: &Material) -> Option<Arc<Image>> {
    let (factors, is_srgb) = match slot {
        Slot::Color => (material.color, true),
        Slot::Emission => (material.emission, true),
        Slot::Metal => ([material.metal; 3], false),
        Slot::Roughness => ([material.roughness; 3], false),
        // Readers look for opacity in the alpha channel.
        Slot::Opacity | Slot::Normal => return images::portable(&map.image),
    };
    let image =
        images::portable(&images::unpacked(map, if slot == Slot::Metal { "metal" } else { "roughness" }))?;
    if factors == [1.0; 3] {
        return Some(image);
    }
    images::changed(&image, &image.name, |channel, level| {
        if is_srgb {
            srgb_from_linear(factors[channel] * linear_from_srgb(level))
        } else {
            factors[channel] * level
        }
    })
}

fn add_texture(map: &Map, video: &Video, section: &mut Section) -> Id {
    let name = &video.file_name;
    let texture = section.add(["Texture", "Texture", ""], name, |texture| {
        texture.add("Type", &[Text("TextureVideoClip")]);
        texture.add("Version", &[Int(202)]);
        texture.add("TextureName", &[Text(&format!("{name}\0\x01Texture"))]);
        texture.properties(|properties| {
            properties.property(["UVSet", "KString", "", ""], &[Text(&names::uv(map.uv_set))]);
            properties.property(["UseMaterial", "bool", "", ""], &[Int(1)]);
            for (name, wrap) in ["WrapModeU", "WrapModeV"].into_iter().zip(map.wrap) {
                properties.property([name, "enum", "", ""], &[Int((wrap == Wrap::Clamp).into())]);
            }
            if map.transform != DAffine2::IDENTITY {
                let (scale, angle, offset) = with_v_flipped(map.transform).to_scale_angle_translation();
                properties
                    .property(["Translation", "Vector", "", "A"], &[offset.x, offset.y, 0.0].map(Double));
                properties
                    .property(["Rotation", "Vector", "", "A"], &[0.0, 0.0, angle.to_degrees()].map(Double));
                properties.property(["Scaling", "Vector", "", "A"], &[scale.x, scale.y, 1.0].map(Double));
            }
        });
        texture.add("Media", &[Text(&format!("{name}\0\x01Video"))]);
        texture.add("FileName", &[Text(name)]);
        texture.add("RelativeFilename", &[Text(name)]);
    });
    section.connect(video.id, texture);
    texture
}
