//! Decodes meshopt and Draco data into buffers of their own, after which the file reads like any other.

use flinders_job::{Error, Result, bail, guarded};
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter as filter;

use super::accessor::{element_width, full_scale};
use super::file::File;
use super::schema::{Accessor, Draco, Meshopt, Primitive, View, item};
use crate::gltf::codes::{FLOAT, UNSIGNED_INT};

/// Replaces every compressed view and primitive of `file` by a plain one.
pub(super) fn decompress(file: &mut File) -> Result<()> {
    for index in 0..file.document.buffer_views.len() {
        let Some(meshopt) = file.document.buffer_views[index].extensions.meshopt.take() else { continue };
        file.context.check()?;
        decompress_view(file, index, &meshopt)?;
    }
    // The meshes are taken out for a while, because decoding adds to the rest of the document.
    let mut meshes = std::mem::take(&mut file.document.meshes);
    for (index, mesh) in meshes.iter_mut().enumerate() {
        for primitive in &mut mesh.primitives {
            let Some(draco) = primitive.extensions.draco.take() else { continue };
            file.context.check()?;
            decompress_primitive(file, primitive, &draco)
                .map_err(|error| error.about(format_args!("mesh {index}")))?;
        }
    }
    file.document.meshes = meshes;
    Ok(())
}

/// The meshopt library's errors have only a `Debug` form.
fn damaged(cause: impl std::fmt::Debug) -> Error {
    Error::new(format!("its compressed data is damaged: {cause:?}"))
}

/// Adds `bytes` to the file as a buffer, and returns a view of all of it.
fn add_buffer(file: &mut File, bytes: Vec<u8>) -> Result<View> {
    file.context.limits.check_unpacked(file.size().saturating_add(bytes.len()))?;
    let view = View { buffer: file.buffers.len(), byte_length: bytes.len(), ..View::default() };
    file.buffers.push(bytes.into());
    Ok(view)
}

/// Adds `accessor` to the file, with `bytes` as its data, and returns its index.
fn add_accessor(file: &mut File, mut accessor: Accessor, bytes: &[u8]) -> Result<usize> {
    let view = add_buffer(file, bytes.to_vec())?;
    accessor.buffer_view = Some(file.document.buffer_views.len());
    file.document.buffer_views.push(view);
    file.document.accessors.push(accessor);
    Ok(file.document.accessors.len() - 1)
}

fn decompress_view(file: &mut File, index: usize, meshopt: &Meshopt) -> Result<()> {
    let about_view = |error: Error| error.about(format_args!("buffer view {index}"));
    let buffer = item(&file.buffers, meshopt.buffer, "buffer")?;
    let Some(encoded) = buffer.get(meshopt.byte_offset..).unwrap_or_default().get(..meshopt.byte_length)
    else {
        return Err(about_view(Error::new("it runs past the end of its buffer")));
    };
    let bytes =
        guarded("the meshopt decoder", || decode_meshopt(meshopt, encoded)).flatten().map_err(about_view)?;
    let byte_stride = file.document.buffer_views[index].byte_stride;
    file.document.buffer_views[index] = View { byte_stride, ..add_buffer(file, bytes)? };
    Ok(())
}

fn decode_meshopt(meshopt: &Meshopt, encoded: &[u8]) -> Result<Vec<u8>> {
    /// No valid stream is compressed by more than this.
    const MAX_RATIO: usize = 1024;
    if meshopt.count.saturating_mul(meshopt.byte_stride) / MAX_RATIO > encoded.len() {
        bail!("it declares {} elements, more than its data could hold", meshopt.count);
    }
    if meshopt.mode == "ATTRIBUTES" {
        decode_attributes(meshopt, encoded)
    } else {
        decode_indices(meshopt, encoded)
    }
}

fn decode_indices(meshopt: &Meshopt, encoded: &[u8]) -> Result<Vec<u8>> {
    let stride = meshopt.byte_stride;
    let are_triangles = meshopt.mode == "TRIANGLES";
    if ![2, 4].contains(&stride) || (are_triangles && !meshopt.count.is_multiple_of(3)) {
        bail!("its stride or its count does not suit indices");
    }
    let mut indices = vec![0u32; meshopt.count];
    if are_triangles {
        decode_index_buffer(&mut indices, encoded).map_err(damaged)?;
    } else {
        decode_index_sequence(&mut indices, encoded).map_err(damaged)?;
    }
    Ok(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

fn decode_attributes(meshopt: &Meshopt, encoded: &[u8]) -> Result<Vec<u8>> {
    use bytemuck::cast_slice_mut;
    let stride = meshopt.byte_stride;
    if !(4..=256).contains(&stride) || !stride.is_multiple_of(4) {
        bail!("its stride of {stride} is not 4, 8 and so on up to 256");
    }
    let mut words = vec![0u32; meshopt.count * stride / 4];
    decode_vertex_buffer(cast_slice_mut(&mut words), meshopt.count, stride, encoded).map_err(damaged)?;
    match (meshopt.filter.as_str(), stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => filter::decode_filter_oct8(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => filter::decode_filter_oct16(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => filter::decode_filter_quat(cast_slice_mut(&mut words)),
        ("COLOR", 4) => filter::decode_filter_color8(cast_slice_mut(&mut words)),
        ("COLOR", 8) => filter::decode_filter_color16(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => filter::decode_filter_exp(&mut words),
        (other, _) => bail!("the filter {other} is unknown, or does not suit its stride"),
    }
    Ok(bytemuck::cast_slice(&words).to_vec())
}

fn decode_draco(file: &File, draco: &Draco) -> Result<draco_core::Mesh> {
    let limits = &file.context.limits;
    let mut decode_limits = draco_core::DecodeLimits::default();
    decode_limits.max_faces = limits.faces as u64;
    decode_limits.max_points = (limits.faces as u64).saturating_mul(3);
    decode_limits.max_decoded_bytes = limits.unpacked as u64;

    let encoded = file.view(draco.buffer_view)?.bytes;
    let mut mesh = draco_core::Mesh::new();
    let decoded = guarded("the Draco decoder", || {
        let mut source = draco_core::DecoderBuffer::new(encoded).with_limits(decode_limits);
        draco_core::MeshDecoder::new().decode(&mut source, &mut mesh)
    })?;
    decoded.map_err(|error| damaged(format_args!("{error}")))?;
    Ok(mesh)
}

/// Points the indices and the attributes of `primitive` at new accessors that hold its decoded Draco data.
fn decompress_primitive(file: &mut File, primitive: &mut Primitive, draco: &Draco) -> Result<()> {
    let mesh = decode_draco(file, draco)?;
    let indices: Vec<u32> = mesh.faces().iter().flatten().map(|point| point.0).collect();
    let accessor = Accessor {
        component_type: UNSIGNED_INT,
        count: indices.len(),
        kind: "SCALAR".into(),
        ..Accessor::default()
    };
    primitive.indices = Some(add_accessor(file, accessor, bytemuck::cast_slice(&indices))?);
    // Draco always gives a list of triangles, which is the default mode.
    primitive.mode = None;

    for (semantic, accessor_index) in &mut primitive.attributes {
        let Some(&id) = draco.attributes.get(semantic) else { continue };
        file.context.check()?;
        let Some(attribute) = mesh.attribute_by_unique_id(id as u32) else {
            bail!("its Draco data has no `{semantic}`");
        };
        let declared = item(&file.document.accessors, *accessor_index, "accessor")?;
        let full_scale = full_scale(declared)? as f32;
        let mut values = attribute.read_f32s(mesh.num_points(), element_width(declared).unwrap_or(1));
        for value in &mut values {
            *value /= full_scale;
        }
        let kind = declared.kind.clone();
        let accessor =
            Accessor { component_type: FLOAT, count: mesh.num_points(), kind, ..Accessor::default() };
        *accessor_index = add_accessor(file, accessor, bytemuck::cast_slice(&values))?;
    }
    Ok(())
}
