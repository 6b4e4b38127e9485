//! Wavefront OBJ, with MTL. Its points are real: their indices are used as they are.

mod mtl_read;
mod mtl_write;
mod parse;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
