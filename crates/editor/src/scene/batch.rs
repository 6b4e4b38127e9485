//! A mesh as blobs for the graphics card, with the JSON that lists them and describes its materials.
//!
//! A vertex holds the number of its point, not the position. The points are a blob apart, so that moving them changes
//! nothing else.

use std::sync::Arc;

use axum::body::Bytes;
use flinders_job::{Context, Result};
use flinders_mesh::{Alpha, Bounds, Material, Mesh, Slot, names, tabulate};
use glam::DVec4;
use serde_json::{Value, json};

use super::blobs::{Blob, BlobKey, BlobStore};
use super::layout::{Layout, LayoutKey, Slots};
use super::shared::{Address, AttributeAddress, into_bytes};

#[derive(Clone)]
pub(super) struct Batch {
    pub json: Value,
    pub layout: Arc<Layout>,
    /// Every blob whose number is in `json`.
    pub blobs: Vec<Arc<Blob>>,
}

/// What a batch's blobs are made from, once the page asks for them.
struct Source {
    mesh: Mesh,
    slots: Slots,
    layout: Arc<Layout>,
}

/// Registers the blobs of one batch, and collects them.
struct Builder<'a> {
    source: Arc<Source>,
    store: &'a BlobStore,
    blobs: Vec<Arc<Blob>>,
}

impl Batch {
    pub fn new(mesh: &Mesh, slots: Slots, store: &BlobStore, context: &Context) -> Result<Self> {
        let layout =
            store.layout(LayoutKey::of(mesh, &slots), || Layout::new(mesh, slots.clone(), context))?;
        let source = Arc::new(Source { mesh: mesh.clone(), slots, layout: layout.clone() });
        let mut builder = Builder { source, store, blobs: Vec::new() };
        let mut json = builder.geometry();

        let plain = Arc::new(Material::plain(""));
        let mut runs = Vec::new();
        for run in &layout.runs {
            let material = mesh.materials.get(run.material as usize).unwrap_or(&plain);
            runs.push(json!({ "triangles": run.triangles, "paint": builder.material(material) }));
        }
        json["runs"] = runs.into();
        Ok(Self { json, layout, blobs: builder.blobs })
    }
}

impl Builder<'_> {
    /// Returns the blob's number.
    fn add(&mut self, key: BlobKey, make: fn(&Source, &Context) -> Result<Bytes>) -> u64 {
        let source = self.source.clone();
        let blob = self.store.blob(key, move |context| make(&source, context));
        let number = blob.number;
        self.blobs.push(blob);
        number
    }

    fn geometry(&mut self) -> Value {
        let source = self.source.clone();
        let layout = Address::of(&source.layout);
        let positions = Address::of(&source.mesh.positions);
        let materials = Address::of(&source.mesh.materials);
        let address_of = |name: &str| source.mesh.attribute(name).map(AttributeAddress::of);

        let mut json = json!({
            "slots": source.layout.faces_by_slot.len(),
            "points": self.add(BlobKey::Points { layout, positions }, Source::points),
            "measures": self.add(BlobKey::Measures { layout, positions }, Source::measures),
            "corners": self.add(BlobKey::Corners { layout }, Source::corners),
            "normals": null,
            "uvs": null,
            "colors": null,
        });
        if let Some(attribute) = address_of(names::NORMAL) {
            json["normals"] = self.add(BlobKey::Normals { layout, attribute }, Source::normals).into();
        }
        if let Some(attribute) = address_of(&names::uv(0)) {
            json["uvs"] = self.add(BlobKey::Uvs { layout, attribute, materials }, Source::uvs).into();
        }
        if let Some(attribute) = address_of(&names::color(0)) {
            json["colors"] = self.add(BlobKey::Colors { layout, attribute }, Source::colors).into();
        }
        json
    }

    /// A material as the viewport draws it. Of its maps, only that of the colour is sent.
    fn material(&mut self, material: &Material) -> Value {
        /// The page blends whatever has an opacity below 1.
        const MOST_BLENDED_OPACITY: f64 = 0.999;
        /// The page adds reflections at a slant, but has no refraction by which clearer glass would show.
        const LEAST_GLASS_OPACITY: f64 = 0.25;

        let color_map = material.map(Slot::Color);
        let mut image_number = None;
        if let Some(map) = color_map {
            let image = map.image.clone();
            let key = BlobKey::Image { image: Address::of(&image) };
            let blob = self.store.blob(key, move |_| Ok(image.bytes.clone().into()));
            image_number = Some(blob.number);
            self.blobs.push(blob);
        }
        let wrap = color_map.map(|map| map.wrap).unwrap_or_default();
        // These two are factors of their maps. Without the map, they would apply to all of the surface.
        let emission = if material.map(Slot::Emission).is_some() { [0.0; 3] } else { material.emission };
        let metal = if material.map(Slot::Metal).is_some() { 0.0 } else { material.metal };
        let is_blended = material.alpha == Alpha::Blend || material.transmission.is_some();
        let least_opacity = if material.transmission.is_some() { LEAST_GLASS_OPACITY } else { 0.0 };
        json!({
            "color": material.color,
            "emission": emission,
            "opacity": if is_blended { material.plain_opacity().clamp(least_opacity, MOST_BLENDED_OPACITY) } else { 1.0 },
            "cutoff": if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 },
            "is_glass": material.transmission.is_some(),
            "metal": metal,
            "roughness": material.roughness,
            "image": image_number,
            "wrap": wrap.map(|wrap| wrap as u8),
        })
    }
}

impl Source {
    /// Each point's position from the pivot of its slot, as a texel of four floats.
    fn points(&self, context: &Context) -> Result<Bytes> {
        let positions = &self.mesh.positions;
        let texel = |point: usize, slot: usize| {
            (positions[point] - self.slots.pivot(slot)).as_vec3().extend(0.0).to_array()
        };
        let set = match &self.slots {
            Slots::Shapes(set) => set,
            // All pieces have the pivot of the first.
            Slots::Pieces { .. } => {
                return Ok(into_bytes(tabulate(positions.len(), |point| texel(point, 0))));
            }
        };
        let mut texels = vec![[0.0; 4]; positions.len()];
        for slot in 0..set.pivots.len() {
            for face in set.faces(slot) {
                context.check_at(face)?;
                for &point in self.mesh.topology.face(face) {
                    texels[point as usize] = texel(point as usize, slot);
                }
            }
        }
        Ok(into_bytes(texels))
    }

    /// For each slot: its count of faces, the diagonal of its box, and the box's centre from its pivot.
    fn measures(&self, context: &Context) -> Result<Bytes> {
        let measures = self.layout.faces_by_slot.map(|slot, faces| {
            context.check()?;
            let bounds = Bounds::of(faces.iter().flat_map(|&face| self.mesh.face_positions(face as usize)));
            let centre = bounds.centre() - self.slots.pivot(slot);
            Ok([faces.len() as f64, bounds.size(), centre.x, centre.y, centre.z].map(|value| value as f32))
        });
        Ok(into_bytes(measures.into_iter().collect::<Result<_>>()?))
    }

    fn corners(&self, context: &Context) -> Result<Bytes> {
        self.layout.corners(context)
    }

    /// Four signed, normalised bytes for each vertex.
    fn normals(&self, context: &Context) -> Result<Bytes> {
        let Some(normals) = self.mesh.attribute(names::NORMAL) else { return Ok(Bytes::new()) };
        let to_snorm8 = |value: f64| (f64::from(i8::MAX) * value + 0.5f64.copysign(value)) as i8;
        let encode = |face, normal: DVec4| {
            // Zero stands for the normal of the face.
            let normal = if normal == DVec4::ZERO { self.mesh.face_normal(face).extend(0.0) } else { normal };
            normal.to_array().map(to_snorm8)
        };
        self.layout.attribute(normals, encode, context)
    }

    /// Two floats for each vertex.
    fn uvs(&self, context: &Context) -> Result<Bytes> {
        let Some(uvs) = flinders_io::texture_uvs(&self.mesh) else { return Ok(Bytes::new()) };
        self.layout.attribute(&uvs, |_, uv| [uv.x as f32, uv.y as f32], context)
    }

    /// Four unsigned, normalised 16-bit numbers for each vertex.
    fn colors(&self, context: &Context) -> Result<Bytes> {
        let Some(colors) = self.mesh.attribute(&names::color(0)) else { return Ok(Bytes::new()) };
        let to_unorm16 = |value: f64| (f64::from(u16::MAX) * value) as u16;
        self.layout.attribute(colors, |_, color| color.to_array().map(to_unorm16), context)
    }
}

#[cfg(test)]
mod tests {
    use flinders_job::testing::assert_cancellable;
    use flinders_mesh::{Shapes, Topology};
    use glam::DVec3;

    use super::*;

    #[test]
    fn making_a_batch_and_its_blobs_can_be_cancelled() {
        const FACES: usize = 100 * 1024;
        let mesh =
            Mesh::new(vec![DVec3::X, DVec3::Y, DVec3::Z], Topology::triangles([0, 1, 2].repeat(FACES)));
        let set = Shapes::whole(mesh.clone(), DVec3::ZERO).set;
        assert_cancellable(FACES / 1024, |context| {
            let batch = Batch::new(&mesh, Slots::Shapes(set.clone()), &BlobStore::default(), context)?;
            batch.blobs.iter().map(|blob| blob.bytes(context)).collect::<Result<Vec<_>>>()
        });
    }
}
