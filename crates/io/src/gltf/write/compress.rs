//! Compresses buffer views as EXT_meshopt_compression.
//!
//! Only directions are rounded. All else is lossless, except that a triangle may start at another corner.

use meshopt_rs::index::IndexEncodingVersion;
use meshopt_rs::index::buffer::{encode_index_buffer, encode_index_buffer_bound};
use meshopt_rs::vertex::VertexEncodingVersion;
use meshopt_rs::vertex::buffer::{encode_vertex_buffer, encode_vertex_buffer_bound};

use super::usage::Usage;

/// A compressed view, with the `byteStride` and the `mode` that the extension needs to decode it.
pub(super) struct Compressed {
    pub bytes: Vec<u8>,
    pub stride: usize,
    pub mode: &'static str,
}

/// Rounds the coordinates of unit vectors to steps of 0.014°. Their low bits are then 0, which compresses well.
pub(super) fn quantize_directions(values: &[f32]) -> Vec<f32> {
    const STEPS: f32 = 4096.0;
    // Adding zero turns -0 into +0.
    values.iter().map(|value| (value * STEPS).round() / STEPS + 0.0).collect()
}

/// Compresses a view, or gives `None` if it must stay as it is. Indices must have 32 bits.
pub(super) fn compress(usage: Usage, bytes: &[u8]) -> Option<Compressed> {
    let words = || -> Vec<u32> {
        let (words, _) = bytes.as_chunks();
        words.iter().map(|&word| u32::from_le_bytes(word)).collect()
    };
    match usage {
        Usage::Image => None,
        Usage::Indices => compress_triangles(&words()),
        Usage::Vertices { width: 2 } => compress_elements::<2>(&words()),
        Usage::Vertices { width: 3 } | Usage::Keys { width: 3 } => compress_elements::<3>(&words()),
        Usage::Vertices { width: 4 } | Usage::Keys { width: 4 } => compress_elements::<4>(&words()),
        Usage::Vertices { .. } | Usage::Keys { .. } => compress_elements::<1>(&words()),
    }
}

fn compress_triangles(indices: &[u32]) -> Option<Compressed> {
    let vertex_count = *indices.iter().max()? as usize + 1;
    let mut bytes = vec![0; encode_index_buffer_bound(indices.len(), vertex_count)];
    let length = encode_index_buffer(&mut bytes, indices, IndexEncodingVersion::V1)?;
    bytes.truncate(length);
    Some(Compressed { bytes, stride: 4, mode: "TRIANGLES" })
}

fn compress_elements<const WIDTH: usize>(words: &[u32]) -> Option<Compressed> {
    let (elements, _) = words.as_chunks::<WIDTH>();
    let stride = 4 * WIDTH;
    let mut bytes = vec![0; encode_vertex_buffer_bound(elements.len(), stride)];
    let length = encode_vertex_buffer(&mut bytes, elements, VertexEncodingVersion::V0)?;
    bytes.truncate(length);
    Some(Compressed { bytes, stride, mode: "ATTRIBUTES" })
}
