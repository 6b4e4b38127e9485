//! What the writer does in its own way, and the reader knows our files by.

/// What our files give as their creator.
pub(super) const CREATOR: &str = "flinders";

/// The scale of what is hidden in our files. At 0, Autodesk's reader can't find a node's rotation, and gives NaN.
pub(super) const HIDDEN_SCALE: f64 = 1e-7;
