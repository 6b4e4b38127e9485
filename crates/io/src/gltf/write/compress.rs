//! Compresses buffer views as EXT_meshopt_compression.
//!
//! Only directions are rounded. All else is lossless, except that a triangle may start at another corner.

use optimesh::indexcodec::{encode_index_buffer, encode_index_buffer_bound};
use optimesh::vertexcodec::{encode_vertex_buffer_bound, encode_vertex_buffer_level};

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
    match usage {
        Usage::Image => None,
        Usage::Indices => compress_triangles(&bytemuck::pod_collect_to_vec(bytes)),
        Usage::Vertices { width: width @ 2..=4 } | Usage::Keys { width: width @ 3..=4 } => {
            compress_elements(bytes, 4 * width)
        }
        Usage::Vertices { .. } | Usage::Keys { .. } => compress_elements(bytes, 4),
    }
}

fn compress_triangles(indices: &[u32]) -> Option<Compressed> {
    let vertex_count = *indices.iter().max()? as usize + 1;
    let mut bytes = vec![0; encode_index_buffer_bound(indices.len(), vertex_count)];
    let length = encode_index_buffer(&mut bytes, indices);
    bytes.truncate(length);
    (length > 0).then_some(Compressed { bytes, stride: 4, mode: "TRIANGLES" })
}

fn compress_elements(elements: &[u8], stride: usize) -> Option<Compressed> {
    /// The extension has only the first version of the codec, to which levels make no difference.
    const VERSION: i32 = 0;
    let count = elements.len() / stride;
    let mut bytes = vec![0; encode_vertex_buffer_bound(count, stride)];
    let length = encode_vertex_buffer_level(&mut bytes, elements, count, stride, 0, VERSION);
    bytes.truncate(length);
    (length > 0).then_some(Compressed { bytes, stride, mode: "ATTRIBUTES" })
}
