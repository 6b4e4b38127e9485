//! FBX. It is read through `ufbx`, and written in its binary form.

mod conventions;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::{DEFAULT_SPACE, write_clip, write_still};
