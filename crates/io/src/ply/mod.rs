//! PLY, in ASCII and both byte orders. A file is one part.

mod body;
mod header;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
