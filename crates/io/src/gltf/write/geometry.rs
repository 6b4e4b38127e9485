//! Writes sets of faces as glTF meshes: a primitive for each material.

use std::fmt::Write as _;

use flinders_geom::each_triangle;
use flinders_mesh::{Attribute, Meaning, Mesh, by_chunks, names};
use glam::{DVec3, DVec4};
use rayon::prelude::*;

use super::document::{Document, Usage, quoted};
use super::material::Materials;
use crate::vertices::{Channel, vertices};

/// The label of the joint that each face follows.
pub(super) const JOINT: &str = "\0joint";

/// One object of a file.
pub(super) struct Object<'a> {
    pub name: String,
    pub faces: &'a [u32],
    /// The origin of its coordinates.
    pub pivot: DVec3,
}

struct Primitive {
    material: i32,
    indices: Vec<u32>,
    positions: Vec<f32>,
    /// The values of each channel, or nothing where the primitive has none.
    streams: Vec<Vec<f32>>,
}

/// A mesh's attributes under their glTF names.
pub(super) struct Geometry<'a> {
    mesh: &'a Mesh,
    channels: Vec<(String, Channel)>,
}

impl<'a> Geometry<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let mut named: Vec<(String, &Attribute)> = Vec::new();
        for (meaning, prefix) in [(Meaning::Uv, "TEXCOORD"), (Meaning::Color, "COLOR")] {
            let mut sets: Vec<_> = mesh.attributes_meaning(meaning).collect();
            sets.sort_by_key(|set| (set.name.len(), &set.name));
            named.extend(
                sets.into_iter().enumerate().map(|(set, attribute)| (format!("{prefix}_{set}"), attribute)),
            );
        }
        for attribute in &mesh.attributes {
            let mut semantic = match (attribute.meaning, attribute.name.as_str()) {
                (Meaning::Uv | Meaning::Color, _) | (_, names::PART | names::MATERIAL) => continue,
                (_, JOINT) => "JOINTS_0".to_owned(),
                (Meaning::Tangent, _) if mesh.attribute(names::NORMAL).is_none() => continue,
                (Meaning::Normal | Meaning::Tangent, name) => name.to_uppercase(),
                (_, name) if name.starts_with('_') => name.to_owned(),
                (_, name) => format!("_{}", name.to_uppercase()),
            };
            while named.iter().any(|known| known.0 == semantic) {
                semantic.push('_');
            }
            named.push((semantic, attribute));
        }
        Self {
            mesh,
            channels: named
                .into_iter()
                .map(|(semantic, attribute)| (quoted(&semantic), Channel::new(mesh, attribute)))
                .collect(),
        }
    }

    /// Adds a glTF mesh for each of `count` objects, none of them empty, and returns the first one's index.
    pub fn add<'o>(
        &self,
        count: usize,
        object: impl Fn(usize) -> Object<'o> + Sync,
        document: &mut Document,
        materials: &mut Materials,
    ) -> usize {
        /// Objects are encoded this many at a time, to bound the memory.
        const BATCH: usize = 2048;
        let first = document.meshes.len();
        let batch = |start: usize| -> Vec<_> {
            let objects = (start..count.min(start + BATCH)).into_par_iter().map(&object);
            objects.map(|object| (quoted(&object.name), self.primitives(&object))).collect()
        };
        let mut ready = batch(0);
        for start in (0..count).step_by(BATCH) {
            let append = || {
                for (name, primitives) in ready {
                    let primitives: Vec<String> =
                        primitives.iter().map(|one| self.describe(one, document, materials)).collect();
                    document
                        .meshes
                        .push(format_args!(r#"{{"name":{name},"primitives":[{}]}}"#, primitives.join(",")));
                }
            };
            ready = rayon::join(append, || batch(start + BATCH)).1;
        }
        first
    }

    fn primitives(&self, object: &Object) -> Vec<Primitive> {
        let labels = self.mesh.labels(names::MATERIAL);
        let material = |face: &u32| labels.map_or(-1, |labels| labels[*face as usize]);
        let mut faces = std::borrow::Cow::Borrowed(object.faces);
        if !faces.is_sorted_by_key(material) {
            faces.to_mut().sort_by_key(material);
        }
        faces
            .chunk_by(|a, b| material(a) == material(b))
            .map(|faces| self.primitive(faces, material(&faces[0]), object.pivot))
            .collect()
    }

    fn primitive(&self, faces: &[u32], material: i32, pivot: DVec3) -> Primitive {
        let corners = by_chunks(faces.len(), |range| {
            let mut corners = Vec::with_capacity(3 * range.len());
            faces[range].iter().for_each(|&face| {
                each_triangle(self.mesh, face as usize, |three| corners.extend(three.map(|at| at as u32)))
            });
            corners
        })
        .concat();
        let channels: Vec<&Channel> = self.channels.iter().map(|channel| &channel.1).collect();
        let (indices, firsts) = vertices(self.mesh, &channels, corners.len(), |at| corners[at]);
        let stream = |width: usize, value: &(dyn Fn(usize) -> DVec4 + Sync)| {
            let floats = |range: std::ops::Range<usize>| {
                let mut floats = Vec::with_capacity(width * range.len());
                firsts[range]
                    .iter()
                    .for_each(|&corner| floats.extend(&value(corner as usize).as_vec4().to_array()[..width]));
                floats
            };
            by_chunks(firsts.len(), floats).concat()
        };
        let streams = channels.iter().map(|Channel { attribute, .. }| match attribute.meaning {
            Meaning::Tangent
                if firsts.iter().any(|&corner| attribute.get(corner as usize).truncate() == DVec3::ZERO) =>
            {
                Vec::new()
            }
            Meaning::Color => stream(4, &|corner| attribute.get(corner).clamp(DVec4::ZERO, DVec4::ONE)),
            // glTF has no NaN.
            Meaning::Plain => stream(attribute.width, &|corner| {
                attribute.get(corner).map(|v| if (v as f32).is_finite() { v } else { 0.0 })
            }),
            _ => stream(attribute.width, &|corner| attribute.get(corner)),
        });
        let positions = stream(3, &|corner| (self.mesh.corner_position(corner) - pivot).extend(0.0));
        Primitive { material, indices, positions, streams: streams.collect() }
    }

    fn describe(&self, primitive: &Primitive, document: &mut Document, materials: &mut Materials) -> String {
        let count = primitive.positions.len() / 3;
        let mut text = String::with_capacity(128);
        _ = write!(
            text,
            r#"{{"attributes":{{"POSITION":{}"#,
            document.floats(Usage::Vertices(3), &primitive.positions, 3, true)
        );
        for ((semantic, channel), values) in
            self.channels.iter().zip(&primitive.streams).filter(|(_, values)| !values.is_empty())
        {
            if channel.attribute.name == JOINT {
                let [joints, weights] = document.joints(values);
                _ = write!(text, r#",{semantic}:{joints},"WEIGHTS_0":{weights}"#);
                continue;
            }
            let width = values.len() / count;
            let is_direction = channel.attribute.meaning.is_direction();
            let coarse = (is_direction && document.compresses).then(|| super::compress::coarse(values));
            let accessor =
                document.floats(Usage::Vertices(width), coarse.as_ref().unwrap_or(values), width, false);
            _ = write!(text, ",{semantic}:{accessor}");
        }
        let material = self
            .mesh
            .materials
            .get(primitive.material as usize)
            .map(|material| materials.add(material, document));
        // A texture on faces without UVs shows one texel, but the file must still have the set.
        for set in
            self.mesh.attributes_meaning(Meaning::Uv).count()..material.map_or(0, |material| material.uv_sets)
        {
            _ = write!(
                text,
                r#","TEXCOORD_{set}":{}"#,
                document.floats(Usage::Vertices(2), &vec![0.0; 2 * count], 2, false)
            );
        }
        _ = write!(text, r#"}},"indices":{}"#, document.indices(&primitive.indices, count));
        material.iter().for_each(|material| _ = write!(text, r#","material":{}"#, material.index));
        text + "}"
    }
}
