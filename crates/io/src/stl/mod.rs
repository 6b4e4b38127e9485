//! STL, binary and ASCII. Each `solid` of an ASCII file is a part. The normals in a file are not trusted.

mod read;
mod write;

pub(crate) use read::{has_binary_size, read};
pub(crate) use write::write;

/// The bytes before the first triangle of a binary file, and those of each triangle.
const HEADER: usize = 84;
const RECORD: usize = 50;
