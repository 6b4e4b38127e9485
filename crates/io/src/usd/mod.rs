//! USD as text, binary or package, through `openusd`. Each mesh prim is a part, once for each instance.

mod crate_format;
mod preview_surface;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::{write_clip, write_still};
