//! Packs buffer views as EXT_meshopt_compression. Only directions are rounded; a triangle may start at another corner.

use meshopt_rs::index::IndexEncodingVersion;
use meshopt_rs::index::buffer::{encode_index_buffer, encode_index_buffer_bound};
use meshopt_rs::vertex::VertexEncodingVersion;
use meshopt_rs::vertex::buffer::{encode_vertex_buffer, encode_vertex_buffer_bound};

use super::document::Usage;

pub(super) struct Packed {
    pub bytes: Vec<u8>,
    pub stride: usize,
    pub mode: &'static str,
}

/// The coordinates of unit vectors in steps of 1/4096, which is 0.014°. That leaves their low bits 0, and cheap.
pub(super) fn coarse(values: &[f32]) -> Vec<f32> {
    values.iter().map(|value| (value * 4096.0).round() / 4096.0 + 0.0).collect()
}

fn attributes<const WORDS: usize>(words: &[u32]) -> Option<Packed> {
    let mut bytes = vec![0; encode_vertex_buffer_bound(words.len() / WORDS, 4 * WORDS)];
    let length = encode_vertex_buffer(&mut bytes, words.as_chunks::<WORDS>().0, VertexEncodingVersion::V0)?;
    bytes.truncate(length);
    Some(Packed { bytes, stride: 4 * WORDS, mode: "ATTRIBUTES" })
}

/// Indices must be 32-bit. Nothing, for a view that stays as it is.
pub(super) fn pack(usage: Usage, bytes: &[u8]) -> Option<Packed> {
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    match usage {
        Usage::Image => None,
        Usage::Indices => {
            let mut bytes =
                vec![0; encode_index_buffer_bound(words.len(), *words.iter().max()? as usize + 1)];
            let length = encode_index_buffer(&mut bytes, &words, IndexEncodingVersion::V1)?;
            bytes.truncate(length);
            Some(Packed { bytes, stride: 4, mode: "TRIANGLES" })
        }
        Usage::Vertices(2) => attributes::<2>(&words),
        Usage::Vertices(3) | Usage::Keys(3) => attributes::<3>(&words),
        Usage::Vertices(4) | Usage::Keys(4) => attributes::<4>(&words),
        _ => attributes::<1>(&words),
    }
}
