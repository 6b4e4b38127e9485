//! STL, binary and ASCII. Each `solid` of an ASCII file is a part. The normals in a file are not trusted.

mod ascii;
mod binary;
mod read;
mod write;

pub(crate) use binary::has_binary_size;
pub(crate) use read::read;
pub(crate) use write::write;
