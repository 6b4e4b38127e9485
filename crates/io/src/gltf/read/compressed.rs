//! Unpacks meshopt and Draco data into buffers of their own, after which the file reads as any other.

use flinders_job::{Error, Limits, Result, bail, guarded};
use meshopt_rs::index::{buffer::decode_index_buffer, sequence::decode_index_sequence};
use meshopt_rs::vertex::{buffer::decode_vertex_buffer, filter};

use super::container::File;
use super::schema::{Accessor, Draco, Meshopt, Primitive, View, item};

fn damaged(cause: impl std::fmt::Debug) -> Error {
    Error::new(format!("its compressed data is damaged: {cause:?}"))
}

fn vertices<const WORDS: usize>(words: &mut [u32], packed: &[u8]) -> Result<()> {
    decode_vertex_buffer(words.as_chunks_mut::<WORDS>().0, packed).map_err(damaged)
}

type Decode = fn(&mut [u32], &[u8]) -> Result<()>;

/// The library wants the size of an element when it is compiled.
const VERTICES: [Decode; 16] = [
    vertices::<1>,
    vertices::<2>,
    vertices::<3>,
    vertices::<4>,
    vertices::<5>,
    vertices::<6>,
    vertices::<7>,
    vertices::<8>,
    vertices::<9>,
    vertices::<10>,
    vertices::<11>,
    vertices::<12>,
    vertices::<13>,
    vertices::<14>,
    vertices::<15>,
    vertices::<16>,
];

fn meshopt(own: &Meshopt, packed: &[u8]) -> Result<Vec<u8>> {
    /// No stream packs tighter.
    const MOST_RATIO: usize = 1024;
    let Meshopt { count, byte_stride: stride, .. } = *own;
    if count.saturating_mul(stride) / MOST_RATIO > packed.len() {
        bail!("it declares {count} elements, more than its data could hold");
    }
    if own.mode != "ATTRIBUTES" {
        if ![2, 4].contains(&stride) || (own.mode == "TRIANGLES" && !count.is_multiple_of(3)) {
            bail!("its stride or its count does not suit indices");
        }
        let mut indices = vec![0u32; count];
        (if own.mode == "TRIANGLES" {
            decode_index_buffer(&mut indices, packed)
        } else {
            decode_index_sequence(&mut indices, packed)
        })
        .map_err(damaged)?;
        return Ok(indices
            .into_iter()
            .flat_map(|index| index.to_le_bytes().into_iter().take(stride))
            .collect());
    }
    let Some(decode) = VERTICES.get((stride / 4).wrapping_sub(1)).filter(|_| stride.is_multiple_of(4)) else {
        bail!("its stride of {stride} is not 4, 8 and so on up to 64")
    };
    let mut words = vec![0u32; count * stride / 4];
    decode(&mut words, packed)?;
    match (own.filter.as_str(), stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => filter::decode_filter_oct_8(bytemuck::cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => filter::decode_filter_oct_16(bytemuck::cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => filter::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => filter::decode_filter_exp(&mut words),
        (other, _) => bail!("the filter {other} is unknown, or does not suit its stride"),
    }
    Ok(bytemuck::cast_slice(&words).to_vec())
}

impl File<'_> {
    fn hold(&mut self, bytes: Vec<u8>, limits: &Limits) -> Result<View> {
        limits.check_unpacked(self.size().saturating_add(bytes.len()))?;
        let view = View { buffer: self.buffers.len(), byte_length: bytes.len(), ..View::default() };
        self.buffers.push(bytes.into());
        Ok(view)
    }

    /// Adds an accessor of 32-bit numbers, and returns its index.
    fn add_accessor(
        &mut self,
        words: &[u8],
        component_type: u32,
        count: usize,
        kind: &str,
        limits: &Limits,
    ) -> Result<usize> {
        let view = self.hold(words.to_vec(), limits)?;
        let buffer_view = Some(self.document.buffer_views.len());
        self.document.buffer_views.push(view);
        self.document.accessors.push(Accessor {
            buffer_view,
            component_type,
            count,
            kind: kind.into(),
            ..Accessor::default()
        });
        Ok(self.document.accessors.len() - 1)
    }

    fn draco(&mut self, own: &Draco, primitive: &mut Primitive, limits: &Limits) -> Result<()> {
        let (mut mesh, packed) = (draco_core::Mesh::new(), self.view(own.buffer_view)?.0);
        let mut most = draco_core::DecodeLimits::default();
        (most.max_faces, most.max_points, most.max_decoded_bytes) =
            (limits.faces as u64, (limits.faces as u64).saturating_mul(3), limits.unpacked as u64);
        let decode = || {
            draco_core::MeshDecoder::new()
                .decode(&mut draco_core::DecoderBuffer::new(packed).with_limits(most), &mut mesh)
        };
        guarded("the Draco decoder", decode)?.map_err(|error| damaged(format_args!("{error}")))?;
        let corners: Vec<u32> = mesh.faces().iter().flatten().map(|point| point.0).collect();
        (primitive.indices, primitive.mode) = (
            Some(self.add_accessor(bytemuck::cast_slice(&corners), 5125, corners.len(), "SCALAR", limits)?),
            None,
        );
        for (semantic, accessor) in
            primitive.attributes.iter_mut().filter(|attribute| own.attributes.contains_key(attribute.0))
        {
            let Some(attribute) = mesh.attribute_by_unique_id(own.attributes[semantic] as u32) else {
                bail!("its Draco data has no `{semantic}`")
            };
            let declared = item(&self.document.accessors, *accessor, "accessor")?;
            let (kind, full) = (declared.kind.clone(), super::accessor::full_scale(declared)?);
            let mut values =
                attribute.read_f32s(mesh.num_points(), super::accessor::width(declared).unwrap_or(1));
            values.iter_mut().for_each(|value| *value /= full as f32);
            *accessor =
                self.add_accessor(bytemuck::cast_slice(&values), 5126, mesh.num_points(), &kind, limits)?;
        }
        Ok(())
    }

    pub(super) fn unpack(&mut self, limits: &Limits) -> Result<()> {
        for index in 0..self.document.buffer_views.len() {
            let Some(own) = self.document.buffer_views[index].extensions.meshopt.take() else { continue };
            let named = |error: Error| error.about(format_args!("buffer view {index}"));
            let rest = item(&self.buffers, own.buffer, "buffer")?.get(own.byte_offset..).unwrap_or_default();
            let packed = rest
                .get(..own.byte_length)
                .ok_or_else(|| named(Error::new("it runs past the end of its buffer")))?;
            let bytes = guarded("the meshopt decoder", || meshopt(&own, packed)).flatten().map_err(named)?;
            self.document.buffer_views[index] = View {
                byte_stride: self.document.buffer_views[index].byte_stride,
                ..self.hold(bytes, limits)?
            };
        }
        let mut meshes = std::mem::take(&mut self.document.meshes);
        for (index, mesh) in meshes.iter_mut().enumerate() {
            for primitive in &mut mesh.primitives {
                let Some(own) = primitive.extensions.draco.take() else { continue };
                self.draco(&own, primitive, limits)
                    .map_err(|error| error.about(format_args!("mesh {index}")))?;
            }
        }
        self.document.meshes = meshes;
        Ok(())
    }
}
