//! Writes sets of faces as glTF meshes, with a primitive of indexed triangles for each material.
//!
//! Primitives are encoded in parallel, but added to the document in order, so the bytes do not depend on the threads.

use std::borrow::Cow;
use std::fmt::Write as _;

use flinders_geom::each_triangle;
use flinders_job::{Context, Result};
use flinders_mesh::{Attribute, Meaning, Mesh, names};
use glam::{DVec3, DVec4};
use rayon::prelude::*;

use super::buffer::SkinAccessors;
use super::compress::quantize_directions;
use super::document::{Document, MeshId};
use super::json::quoted;
use super::material::Materials;
use super::skinned::Skin;
use crate::cancellable::concat_chunks;
use crate::vertices::{Channel, vertices};

/// The faces that become one glTF mesh.
pub(super) struct Object<'a> {
    pub name: String,
    pub faces: &'a [u32],
    /// The origin of its coordinates.
    pub pivot: DVec3,
}

/// An attribute of the mesh under its glTF name.
struct VertexAttribute {
    /// The name as a JSON string, such as `"TEXCOORD_0"`.
    quoted_semantic: String,
    channel: Channel,
    /// Whether its values are the joints of a skin, which are written as integers and with weights.
    is_joint: bool,
}

/// A glTF mesh that is ready to be added to the document.
struct EncodedMesh {
    quoted_name: String,
    primitives: Vec<Primitive>,
}

struct Primitive {
    /// An index into the mesh's materials, or −1.
    material: i32,
    indices: Vec<u32>,
    positions: Vec<f32>,
    /// The mesh's point at each vertex, if it is skinned.
    points: Vec<u32>,
    /// The values of each vertex attribute. They are empty where this primitive goes without one.
    attribute_values: Vec<Vec<f32>>,
}

/// A mesh whose attributes are prepared for writing any sets of its faces.
pub(super) struct Geometry<'a> {
    mesh: &'a Mesh,
    attributes: Vec<VertexAttribute>,
    skin: Option<&'a Skin<'a>>,
    context: &'a Context,
}

impl<'a> Geometry<'a> {
    pub fn new(mesh: &'a Mesh, context: &'a Context) -> Result<Self> {
        let mut attributes = Vec::new();
        for (semantic, attribute) in semantics(mesh) {
            context.check()?;
            let channel = Channel::new(mesh, attribute);
            attributes.push(VertexAttribute { quoted_semantic: quoted(&semantic), channel, is_joint: false });
        }
        Ok(Self { mesh, attributes, skin: None, context })
    }

    /// Binds each face to the joint of a skin that the face attribute `joints` gives.
    pub fn with_joints(mut self, joints: &Attribute) -> Self {
        let channel = Channel::new(self.mesh, joints);
        self.attributes.push(VertexAttribute {
            quoted_semantic: quoted("JOINTS_0"),
            channel,
            is_joint: true,
        });
        self
    }

    pub fn with_skin(self, skin: &'a Skin<'a>) -> Self {
        Self { skin: Some(skin), ..self }
    }

    /// Adds all the faces as one glTF mesh.
    pub fn add_whole(
        &self,
        name: &str,
        document: &mut Document,
        materials: &mut Materials,
    ) -> Result<MeshId> {
        let faces: Vec<u32> = (0..self.mesh.face_count() as u32).collect();
        let object = |_| Object { name: name.to_owned(), faces: &faces, pivot: DVec3::ZERO };
        self.add_meshes(1, object, document, materials)
    }

    /// Adds a glTF mesh for each of `count` objects, none of which may be empty. Returns the first.
    pub fn add_meshes<'o>(
        &self,
        count: usize,
        object: impl Fn(usize) -> Object<'o> + Sync,
        document: &mut Document,
        materials: &mut Materials,
    ) -> Result<MeshId> {
        /// Objects are encoded this many at a time, to bound the memory.
        const BATCH: usize = 2048;
        let encode_batch = |start: usize| -> Result<Vec<EncodedMesh>> {
            let indices = (start..count.min(start + BATCH)).into_par_iter();
            let encoded: Vec<_> = indices.map(|index| self.encode_mesh(&object(index))).collect();
            encoded.into_iter().collect()
        };
        let first = MeshId(document.meshes.len());
        let mut ready = encode_batch(0)?;
        for start in (0..count).step_by(BATCH) {
            // The next batch is encoded while this one is appended.
            let (appended, next) =
                rayon::join(|| self.append(ready, document, materials), || encode_batch(start + BATCH));
            appended?;
            ready = next?;
        }
        Ok(first)
    }

    fn encode_mesh(&self, object: &Object) -> Result<EncodedMesh> {
        let labels = self.mesh.labels(names::MATERIAL);
        let material = |&face: &u32| labels.map_or(-1, |labels| labels[face as usize]);
        let mut faces = Cow::Borrowed(object.faces);
        if !faces.is_sorted_by_key(material) {
            faces.to_mut().sort_by_key(material);
        }
        let primitives = faces
            .chunk_by(|a, b| material(a) == material(b))
            .map(|faces| self.encode_primitive(faces, material(&faces[0]), object.pivot))
            .collect::<Result<_>>()?;
        Ok(EncodedMesh { quoted_name: quoted(&object.name), primitives })
    }

    fn encode_primitive(&self, faces: &[u32], material: i32, pivot: DVec3) -> Result<Primitive> {
        let triangle_corners = concat_chunks(faces.len(), self.context, |range| {
            let mut corners = Vec::with_capacity(3 * range.len());
            for &face in &faces[range] {
                each_triangle(self.mesh, face as usize, |triangle| {
                    corners.extend(triangle.map(|corner| corner as u32));
                });
            }
            corners
        })?;
        let channels: Vec<&Channel> = self.attributes.iter().map(|attribute| &attribute.channel).collect();
        let (indices, corner_of_vertex) =
            vertices(self.mesh, &channels, triangle_corners.len(), |entry| triangle_corners[entry]);

        let position = |corner| (self.mesh.corner_position(corner) - pivot).extend(0.0);
        let positions = self.gather(&corner_of_vertex, 3, &position)?;
        let mut attribute_values = Vec::with_capacity(channels.len());
        for channel in channels {
            attribute_values.push(self.attribute_values(&channel.attribute, &corner_of_vertex)?);
        }
        let mut points = Vec::new();
        if self.skin.is_some() {
            points
                .extend(corner_of_vertex.iter().map(|&corner| self.mesh.topology.corners()[corner as usize]));
        }
        Ok(Primitive { material, indices, positions, points, attribute_values })
    }

    /// The values of `attribute` at `corners`, within what glTF allows.
    fn attribute_values(&self, attribute: &Attribute, corners: &[u32]) -> Result<Vec<f32>> {
        let lacks_direction = |&corner: &u32| attribute.get(corner as usize).truncate() == DVec3::ZERO;
        let finite = |value: f64| if (value as f32).is_finite() { value } else { 0.0 };
        match attribute.meaning {
            // Tangents must be unit vectors at every vertex, or be left out.
            Meaning::Tangent if corners.iter().any(lacks_direction) => Ok(Vec::new()),
            Meaning::Color => {
                self.gather(corners, 4, &|corner| attribute.get(corner).clamp(DVec4::ZERO, DVec4::ONE))
            }
            Meaning::Plain => {
                self.gather(corners, attribute.width, &|corner| attribute.get(corner).map(finite))
            }
            Meaning::Normal | Meaning::Tangent | Meaning::Uv | Meaning::Category => {
                self.gather(corners, attribute.width, &|corner| attribute.get(corner))
            }
        }
    }

    /// The first `width` components of `value` at each of `corners`.
    fn gather(
        &self,
        corners: &[u32],
        width: usize,
        value: &(dyn Fn(usize) -> DVec4 + Sync),
    ) -> Result<Vec<f32>> {
        concat_chunks(corners.len(), self.context, |range| {
            let mut floats = Vec::with_capacity(width * range.len());
            for &corner in &corners[range] {
                floats.extend(&value(corner as usize).as_vec4().to_array()[..width]);
            }
            floats
        })
    }

    fn append(
        &self,
        meshes: Vec<EncodedMesh>,
        document: &mut Document,
        materials: &mut Materials,
    ) -> Result<()> {
        for mesh in meshes {
            let mut primitives = Vec::with_capacity(mesh.primitives.len());
            for primitive in &mesh.primitives {
                self.context.check()?;
                primitives.push(self.append_primitive(primitive, document, materials));
            }
            let primitives = primitives.join(",");
            let morphs = self.skin.map(Skin::mesh_members).unwrap_or_default();
            let name = mesh.quoted_name;
            document.meshes.push(format_args!(r#"{{"name":{name},"primitives":[{primitives}]{morphs}}}"#));
        }
        Ok(())
    }

    /// Adds a primitive's accessors and its material to the document, and returns its JSON.
    fn append_primitive(
        &self,
        primitive: &Primitive,
        document: &mut Document,
        materials: &mut Materials,
    ) -> String {
        let vertex_count = primitive.positions.len() / 3;
        let mut json = String::with_capacity(128);
        let positions = document.buffer.add_positions(&primitive.positions);
        _ = write!(json, r#"{{"attributes":{{"POSITION":{positions}"#);

        for (attribute, values) in self.attributes.iter().zip(&primitive.attribute_values) {
            if values.is_empty() {
                continue;
            }
            let semantic = &attribute.quoted_semantic;
            if attribute.is_joint {
                let SkinAccessors { joints, weights } = document.buffer.add_rigid_binding(values);
                _ = write!(json, r#",{semantic}:{joints},"WEIGHTS_0":{weights}"#);
                continue;
            }
            let width = values.len() / vertex_count;
            let accessor =
                if document.buffer.is_compressed && attribute.channel.attribute.meaning.is_direction() {
                    document.buffer.add_attribute(&quantize_directions(values), width)
                } else {
                    document.buffer.add_attribute(values, width)
                };
            _ = write!(json, ",{semantic}:{accessor}");
        }

        let material = self.mesh.materials.get(primitive.material as usize);
        let material = material.map(|material| materials.add(material, document));
        // A texture on faces without UVs shows one texel, but the file must still have the set.
        let present_sets = self.mesh.attributes_meaning(Meaning::Uv).count();
        let needed_sets = material.map_or(0, |material| material.uv_sets);
        for set in present_sets..needed_sets {
            let zeros = document.buffer.add_attribute(&vec![0.0; 2 * vertex_count], 2);
            _ = write!(json, r#","TEXCOORD_{set}":{zeros}"#);
        }

        let mut targets = String::new();
        if let Some(skin) = self.skin {
            json += &skin.add_weights(&primitive.points, &mut document.buffer);
            targets = skin.add_targets(&primitive.points, &mut document.buffer);
        }
        let indices = document.buffer.add_indices(&primitive.indices, vertex_count);
        _ = write!(json, r#"}},"indices":{indices}{targets}"#);
        if let Some(material) = material {
            _ = write!(json, r#","material":{}"#, material.index);
        }
        json + "}"
    }
}

/// Each attribute that is written, after its unique glTF name.
fn semantics(mesh: &Mesh) -> Vec<(String, &Attribute)> {
    let mut named = Vec::new();
    for (meaning, prefix) in [(Meaning::Uv, "TEXCOORD"), (Meaning::Color, "COLOR")] {
        let mut sets: Vec<&Attribute> = mesh.attributes_meaning(meaning).collect();
        // Shorter names come first, so that `uv10` follows `uv9`.
        sets.sort_by_key(|set| (set.name.len(), &set.name));
        for (set, attribute) in sets.into_iter().enumerate() {
            named.push((format!("{prefix}_{set}"), attribute));
        }
    }
    for attribute in &mesh.attributes {
        let name = attribute.name.as_str();
        if [names::PART, names::MATERIAL, names::REST_POINT].contains(&name) {
            continue;
        }
        let mut semantic = match attribute.meaning {
            Meaning::Uv | Meaning::Color => continue,
            // Viewers ignore tangents that come without normals.
            Meaning::Tangent if mesh.attribute(names::NORMAL).is_none() => continue,
            Meaning::Normal | Meaning::Tangent => name.to_uppercase(),
            // The name of a custom attribute must start with an underscore.
            Meaning::Plain | Meaning::Category if name.starts_with('_') => name.to_owned(),
            Meaning::Plain | Meaning::Category => format!("_{}", name.to_uppercase()),
        };
        while named.iter().any(|(taken, _)| *taken == semantic) {
            semantic.push('_');
        }
        named.push((semantic, attribute));
    }
    named
}
