//! FBX. It is read through `ufbx`, and written in its binary form.

mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::{DEFAULT_SPACE, write_clip, write_still};

/// What our files give as their creator.
const CREATOR: &str = "flinders";
