//! Wavefront OBJ, with MTL. The format shares points between faces, so its indices are used as they are, with no weld.

mod mtl_read;
mod mtl_write;
mod parse;
mod read;
mod state;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
