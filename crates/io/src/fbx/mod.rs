//! FBX. It is read through `ufbx`, and written in its binary form.

mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::{DEFAULT_SPACE, write_clip, write_still};

/// What our files give as their creator.
const CREATOR: &str = "flinders";

/// The scale of what is hidden in our files. At 0, Autodesk's reader can't find a node's rotation, and gives NaN.
const HIDDEN_SCALE: f64 = 1e-7;
