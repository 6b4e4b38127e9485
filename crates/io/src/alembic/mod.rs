//! Writes Alembic. `ogawa` is the container, `archive` the objects and the sampled properties in it, and `schemas` the
//! properties that make an object a transform, a mesh or points.

mod archive;
mod clip;
mod ogawa;
mod schemas;
mod still;

pub(crate) use clip::write_clip;
pub(crate) use still::write_still;
